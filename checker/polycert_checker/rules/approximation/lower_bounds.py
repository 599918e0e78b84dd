"""Floors from a witness g that is orthogonal to every q in question, so that ∫(f - q)·g = ∫f·g.

Then ∫|q - f|·w >= |∫f·g| / sup(|g|/w), and sup |q - f|·w >= |∫f·g| / ∫(|g|/w). In each rule, f is
piecewise polynomial and w is c·exp(-u), with u = a·|x - s|^γ.
"""

from itertools import pairwise

from flint import fmpq

from polycert_checker.enclosures import orthogonal_functions
from polycert_checker.enclosures.weight_moments import Weight
from polycert_checker.errors import Rejected, Unsupported
from polycert_checker.forms.evident import Evident
from polycert_checker.forms.parameters import NUMBERS, Parameters, require, tidied
from polycert_checker.forms.products import product
from polycert_checker.forms.weights import read_exponential
from polycert_checker.kernel import Context, Fields, Scoped, under_variables
from polycert_checker.messages import brief
from polycert_checker.numbers import balls, constants, exact
from polycert_checker.rules.approximation.statement import (
    Distance,
    exponential,
    mass,
    pieces,
    read,
    read_floor,
)
from polycert_grammar.tree import Name, Node, free_names, minus, node, op, substitute


def _conclude(distance: Distance, floor: Node, strict: bool = False) -> None:
    """The claim, from error >= floor, or error > floor if `strict`."""
    room = constants.sign(minus(floor, distance.bound))
    if room < 0 or (room == 0 and distance.relation == ">" and not strict):
        derived, claimed = (balls.show(constants.enclose(c, 80)) for c in (floor, distance.bound))
        raise Rejected(f"the claimed floor is {claimed}, but the witness gives {derived}")


def _increasing(values: list[fmpq], what: str) -> list[fmpq]:
    if not all(low < high for low, high in pairwise(values)):
        raise Rejected(f"{what} must increase")
    return values


def _heavy_weight(distance: Distance) -> Weight:
    weight = exponential(distance)
    if not weight.power < 1:
        raise Rejected(f"waves need an exponent below 1, not {balls.show(weight.power)}")
    return weight


def steps_floor(distance: Distance, fields: Fields) -> fmpq:
    weight = exponential(distance)
    ends, fixed = _increasing(fields.rationals("ends"), "the ends"), set(fields.integers("fixed"))
    if distance.degree is None or distance.measure != "integral":
        raise Unsupported("steps bound an E or an integral over poly(d), for one degree d")
    if not fixed or not all(0 <= index <= len(ends) for index in fixed):
        raise Rejected(f"fixed must name some of the intervals 0..{len(ends)}")
    if (free := len(ends) + 1 - len(fixed)) <= distance.degree:
        degree = balls.show(fmpq(distance.degree))
        raise Rejected(f"{free} free levels cannot cancel the moments of degree {degree}")
    with balls.precision(fields.integer("bits")):
        levels = orthogonal_functions.step_levels(weight, ends, fixed)
        correlation = orthogonal_functions.step_correlation(weight, ends, levels, pieces(distance))
        return balls.lower(abs(correlation) / orthogonal_functions.largest(levels))


def orthogonal_steps(claim: Node, fields: Fields, context: Context) -> None:
    """g is a level times w on each interval between the increasing `ends`.

    Interval i of those `fixed` has level (-1)^i. The other levels, at least d + 1, are solved for,
    so that as many moments of g are exactly 0.
    """
    distance = read_floor(claim)
    _conclude(distance, node(steps_floor(distance, fields)))


def wave_sides(
    power: fmpq, fields: Fields
) -> tuple[list[orthogonal_functions.Term], list[orthogonal_functions.Term]]:
    """The terms of g to the right and to the left of the centre."""
    columns = [fields.rationals(key) for key in ("real", "imaginary", "right", "left")]
    if len(set(map(len, columns))) != 1:
        raise Rejected("real, imaginary, right and left must be equally long")
    if min(columns[2] + columns[3], default=-1) < 0:
        raise Rejected("there must be a wave, and every decay must be at least 0")
    waves = list(zip(*columns, strict=True))
    if (mirror := fields.integer("mirror")) not in (-1, 0, 1):
        raise Rejected("mirror must be -1, 0 or 1")
    waves += [(mirror * a, -mirror * b, left, right) for a, b, right, left in waves if mirror]
    return (
        [orthogonal_functions.wave_term(power, a, b, right, left) for a, b, right, left in waves],
        [orthogonal_functions.wave_term(power, a, -b, left, right) for a, b, right, left in waves],
    )


def waves_floor(distance: Distance, fields: Fields) -> fmpq:
    weight = _heavy_weight(distance)
    cuts = _increasing([fmpq(0), *fields.rationals("cuts")], "the cuts, from 0,")[1:]
    with balls.precision(fields.integer("bits")):
        right, left = wave_sides(weight.power, fields)
        correlation = orthogonal_functions.wave_correlation(weight, right, left, pieces(distance))
    with balls.precision(64):
        distinct = [right] if fields.integer("mirror") else [right, left]
        if distance.measure == "integral":
            size = orthogonal_functions.largest(
                [orthogonal_functions.wave_height(terms, cuts) for terms in distinct]
            )
        elif all(term.decay > 0 for term in right + left):
            areas = [orthogonal_functions.wave_area(weight, terms, cuts) for terms in distinct]
            size = areas[0] + areas[-1]
        else:
            raise Rejected("under a sup, every decay must be positive")
        return balls.lower(abs(correlation) * constants.enclose(weight.scale, 64) / size)


def orthogonal_waves(claim: Node, fields: Fields, context: Context) -> None:
    """g(s + y) is h(y) + mirror·h(-y), with h the real part of a sum of A·exp(-C·(-iy)^γ).

    A is `real` + i·`imaginary`. C makes the wave decay as exp(-(1 + right)·u) for y > 0 and as
    exp(-(1 + left)·u) for y < 0. If 0 < γ < 1, it then decays in every direction of the upper
    half-plane, where it is analytic, so all its moments are 0. The size of g/w is sampled between
    the `cuts` in u, and bounded term by term beyond them.
    """
    distance = read_floor(claim)
    _conclude(distance, node(waves_floor(distance, fields)))


def is_flat(distance: Distance) -> bool:
    """Whether q and each piece of f are constants, to which sgn(x - s)·w is orthogonal."""
    return distance.degree == 0 and all(piece.poly.degree() < 1 for piece in pieces(distance))


def closed_form(distance: Distance, parameters: Parameters = NUMBERS) -> Node:
    weight, x = read_exponential(distance.weight, distance.variable, parameters), distance.variable
    if free_names(centre := weight.centre):
        moved = substitute(distance.target, x, op("+", Name(x), centre))
        distance, centre = distance._replace(target=tidied(moved)), node(0)
    if not (flat := is_flat(distance)):
        too_light = Rejected(f"waves need an exponent below 1, not {brief(weight.power)}")
        require(parameters, op("<", weight.power, 1), too_light)
    target = pieces(distance)
    jump = target[-1].poly - target[0].poly
    if len(target) != 2 or target[0].high != exact.rational(centre) or jump.degree() != 0:
        raise Unsupported("f must be a polynomial plus one jump at the centre of the weight")
    if distance.measure != "integral":
        raise Unsupported("the closed form bounds an E or an integral")
    angle = 0 if flat else op("*", op("pi"), tidied(op("/", weight.power, 2)))
    share = op("^", op("cos", angle), tidied(op("/", 1, weight.power)))
    return product(node(abs(jump[0]) / 2), weight.scale, mass(weight), share)


@under_variables
def oscillation(claim: Node, fields: Fields, scoped: Scoped) -> None:
    """The single wave g = sgn(x - s)·sin(u·tan(πγ/2))·w, for 0 < γ < 1, in closed form.

    If f jumps by J at s, the floor is |J|/2 · cos(πγ/2)^(1/γ) · ∫w. If q and the pieces of f are
    constants, then for any γ, g = sgn(x - s)·w gives |J|/2 · ∫w.
    """
    distance = read_floor(claim, scoped)
    floor = closed_form(distance, scoped)
    if free_names(enough := op(distance.relation, floor, distance.bound)):
        scoped.need(tidied(enough), "the floor")
    else:
        _conclude(distance, floor)


def nonnegative_error(claim: Node, fields: Fields, context: Context) -> None:
    """The error is at least 0, and above 0 if f has two different pieces, as no q has."""
    distance = read_floor(claim)
    exponential(distance)
    differs = any(first.poly != second.poly for first, second in pairwise(pieces(distance)))
    _conclude(distance, node(0), strict=differs)


@under_variables
def dense(claim: Node, fields: Fields, scoped: Scoped) -> str:
    """For γ >= 1 no floor exists: some q has an error below any positive bound.

    Polynomials are dense in L1(w), and under a sup among continuous f, in any dimension: a measure
    that annihilates them has an analytic Fourier transform whose derivatives at 0 all vanish.
    """
    distance = read(claim, scoped)
    if distance.relation not in ("<=", "<") or distance.degree is not None:
        raise Unsupported("the claim must be `exists q in poly: ... <= c`, at any degree")
    power = read_exponential(distance.weight, distance.variable, scoped).power
    too_heavy = Rejected("polynomials are dense under an exponent of at least 1")
    require(scoped, op(">=", power, 1), too_heavy)
    require(scoped, op(">", distance.bound, 0), Rejected("the bound must be positive"))
    note = "polynomials are dense under this weight"
    if distance.measure != "sup" and Evident(scoped.scope).values(distance.target).is_bounded():
        return note
    sides = [(cut, p.poly(cut)) for p in pieces(distance) for cut in p[:2] if cut is not None]
    for cut, limit in sides if distance.measure == "sup" else []:
        if constants.sign(minus(distance.target, limit), {distance.variable: cut}) != 0:
            raise Rejected(f"under a sup f must be continuous, but it jumps at {balls.show(cut)}")
    return note
