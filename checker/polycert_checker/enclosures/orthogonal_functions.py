"""Enclosures for functions that are exactly orthogonal to polynomials: steps, and waves."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import reduce
from itertools import pairwise
from typing import NamedTuple

from flint import acb, acb_mat, arb, arb_mat, ctx, fmpq, fmpq_poly

from polycert_checker import limits
from polycert_checker.enclosures.weight_moments import Weight, moments
from polycert_checker.errors import Undecided
from polycert_checker.numbers import balls, constants, exact

Pieces = Sequence[tuple[fmpq | None, fmpq | None, fmpq_poly]]
# A stretch is sampled on GRID² cells, by one product of matrices.
GRID = 12


def largest(values: Sequence[arb]) -> arb:
    """An exact upper bound on the absolute values."""
    return balls.finite(reduce(arb.max, [value.abs_upper() for value in values]))


def _seen_from(poly: fmpq_poly, centre: fmpq, side: int) -> fmpq_poly:
    """poly(centre + side·y)."""
    line = fmpq_poly([centre, side])
    exact.apply_to_polynomials("^", [line, fmpq_poly([poly.length()])])  # pays for the size
    limits.spend(poly.length() ** 2)
    return fmpq_poly(poly(line))


def step_levels(weight: Weight, ends: list[fmpq], fixed: set[int]) -> list[arb]:
    """Levels between the ends: (-1)^i where fixed, and the others cancel one moment each."""
    free = [index for index in range(len(ends) + 1) if index not in fixed]
    balls.spend(3 * len(free) ** 3)
    rows = moments(weight, [None, *ends, None], len(free) - 1).tolist()
    # Moments grow so fast with their order that each equation is scaled to about 1 first.
    sizes = [largest(column) for column in zip(*rows, strict=True)]
    rows = [[moment / size for moment, size in zip(row, sizes, strict=True)] for row in rows]
    known = arb_mat([[(-1) ** index for index in fixed]]) * arb_mat([rows[i] for i in fixed])
    try:
        matrix = arb_mat([rows[index] for index in free]).transpose()
        solved = matrix.solve(-known.transpose(), algorithm="precond")
    except ZeroDivisionError:
        raise Undecided(f"the levels cannot be found with {ctx.prec} bits") from None
    found = dict(zip(free, solved.entries(), strict=True))
    return [found.get(index, arb((-1) ** index)) for index in range(len(ends) + 1)]


def step_correlation(weight: Weight, ends: list[fmpq], levels: list[arb], target: Pieces) -> arb:
    """The integral of target·level·weight."""
    breaks = [low for low, _, _ in target if low is not None]
    polys = [_seen_from(poly, weight.centre, 1) for _, _, poly in target]
    cuts, degree = sorted([*ends, *breaks]), max(0, *(poly.degree() for poly in polys))
    rows = moments(weight, [None, *cuts, None], degree).tolist()
    total = arb(0)
    for low, row in zip([None, *cuts], rows, strict=True):
        level = levels[0 if low is None else bisect_right(ends, low)]
        poly = polys[0 if low is None else bisect_right(breaks, low)]
        total += level * sum(moment * poly[k] for k, moment in enumerate(row))
    return total


class Term(NamedTuple):
    """The function Re(amplitude·exp(-(1 + decay - i·frequency)·u)) of u >= 0."""

    amplitude: acb
    decay: fmpq
    frequency: arb


def wave_term(power: fmpq, real: fmpq, imaginary: fmpq, near: fmpq, far: fmpq) -> Term:
    """One side of exp(-c·(-iy)^power), with the c that gives the two sides these decays."""
    balls.spend(200)
    sine, cosine = arb.sin_cos_pi_fmpq(power)
    return Term(acb(arb(real), arb(imaginary)), near, (1 + far - (1 + near) * cosine) / sine)


def onsets(target: Pieces, centre: fmpq, side: int) -> list[tuple[fmpq, fmpq_poly]]:
    """Pairs (start, p): for y > 0, target(centre + side·y) is the sum of the p with start < y."""
    found, before = [], fmpq_poly()
    for low, high, poly in target[::side]:
        near, far = (low, high)[::side]
        if far is None or side * (far - centre) > 0:
            start = fmpq(0) if near is None else max(side * (near - centre), fmpq(0))
            found.append((start, _seen_from(poly - before, centre, side)))
            before = poly
    return found


def half_line_integral(weight: Weight, term: Term, target: list[tuple[fmpq, fmpq_poly]]) -> acb:
    """The integral over y > 0 of the onsets times the complex term, at u = rate·y^power."""
    exponent = acb(arb(1 + term.decay), -term.frequency) * constants.enclose(weight.rate, ctx.prec)
    total = acb(0)
    for start, poly in target:
        z = exponent * arb(start) ** arb(weight.power) if start != 0 else acb(0)
        for k, coefficient in enumerate(poly.coeffs()):
            if coefficient != 0:
                s = (k + 1) / weight.power
                limits.spend((300 + s.ceil()) * (1 + ctx.prec // 256) ** 2)
                total += z.gamma_upper(acb(arb(s))) / exponent ** arb(s) * arb(coefficient)
    return term.amplitude * total / arb(weight.power)


def wave_correlation(weight: Weight, right: list[Term], left: list[Term], target: Pieces) -> arb:
    """The integral of the target times the terms on each side of the centre."""
    total = arb(0)
    for side, terms in (1, right), (-1, left):
        starts = onsets(target, weight.centre, side)
        total += sum(half_line_integral(weight, term, starts).real for term in terms)
    return total


def _size(term: Term, u: arb) -> arb:
    """A bound on the term over exp(-u), from u on."""
    return abs(term.amplitude) * (-term.decay * u).exp()


def _powers(first: acb, ratio: acb) -> list[acb]:
    values = [first]
    for _ in range(GRID):
        values.append(values[-1] * ratio)
    return values


def _cell_bounds(terms: list[Term], cuts: list[fmpq]) -> Iterator[tuple[arb, arb]]:
    """For each cell up to the last cut, its right end and a bound on G = exp(u)·(sum of terms).

    G is within h⁴·max|G''''|/384 of the cubic with its values and slopes at the cell's ends,
    and that cubic lies between its Bézier points: G, G + h·G'/3, G - h·G'/3, G.
    """
    for low, high in pairwise([fmpq(0), *cuts]):
        limits.spend(1000 + 100 * len(terms) + (low.height_bits() + high.height_bits()) // 20)
        width, u, error = arb(high - low) / GRID**2, arb(low), arb(0)
        coarse, fine = [], []
        sizes = [_size(term, u) for term in terms]
        negligible = largest(sizes) / 2**20
        for term, size in zip(terms, sizes, strict=True):
            growth = acb(arb(-term.decay), term.frequency)
            stride = growth * width
            if size < negligible:
                error += size
                continue
            error += size * abs(stride * stride * stride * stride) / 384
            first = term.amplitude * (growth * u).exp()
            coarse.append(_powers(first, (stride * GRID).exp())[:GRID])
            fine.append(_powers(acb(1), stride.exp()) + _powers(stride / 3, stride.exp()))
        for row in (acb_mat(coarse).transpose() * acb_mat(fine)).real.tolist():
            for (start, rise), (end, fall) in pairwise(zip(row, row[GRID + 1 :], strict=False)):
                u += width
                yield u, largest([start, start + rise, end - fall, end]) + error


def wave_height(terms: list[Term], cuts: list[fmpq]) -> arb:
    """A bound on |G| for u >= 0."""
    last = arb(cuts[-1] if cuts else 0)
    beyond = sum((_size(term, last) for term in terms), arb(0))
    return largest([beyond, *(bound for _, bound in _cell_bounds(terms, cuts))])


def wave_area(weight: Weight, terms: list[Term], cuts: list[fmpq]) -> arb:
    """A bound on the integral of |G| over y > 0, at u = rate·y^power. Decays must be positive."""
    rate, s = constants.enclose(weight.rate, ctx.prec), arb(1 / weight.power)
    total, reached, last = arb(0), arb(0), arb(cuts[-1] if cuts else 0)
    for high, bound in _cell_bounds(terms, cuts):
        total += bound * (high**s - reached)
        reached = high**s
    for term in terms:
        limits.spend(300 + (1 / weight.power).ceil())
        tail = (term.decay * last).gamma_upper(s)
        total += abs(term.amplitude) * tail * s / arb(term.decay) ** s
    return largest([total / rate**s])
