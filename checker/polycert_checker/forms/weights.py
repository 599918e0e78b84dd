"""Recognise scale·exp(-rate·|x - centre|^power), however it is spelled."""

from typing import NamedTuple

from flint import fmpq, fmpq_poly

from polycert_checker.enclosures.weight_moments import Weight
from polycert_checker.errors import Unsupported
from polycert_checker.forms.parameters import NUMBERS, Parameters, require, tidied
from polycert_checker.forms.products import ONE, is_constant, product, split_constant
from polycert_checker.numbers import constants, exact
from polycert_grammar.tree import Name, Node, Number, Op, children, free_names, node, op

FLAT = Weight(ONE, ONE, fmpq(0), fmpq(0))


class Power(NamedTuple):
    """factor·|x - centre|^power + offset."""

    factor: Node
    centre: Node
    power: Node
    offset: Node | None = None


class Exponential(NamedTuple):
    """A weight whose constants may hold variables. All but the centre are positive."""

    scale: Node
    rate: Node
    centre: Node
    power: Node


def _polynomial_power(poly: fmpq_poly, start: fmpq | None, signed: bool) -> Power | None:
    degree, leading = poly.degree(), poly.leading_coefficient()
    if degree < 1:
        return None
    centre = -poly[degree - 1] / (degree * leading)
    if degree == 1 and signed and start is not None:
        centre = min(centre, start)
    one_sided = start is not None and start >= centre
    if signed and degree % 2 and not one_sided:
        return None
    # Only c·(x - centre)^d + offset has a derivative with this property.
    slope = poly.derivative()
    if slope.derivative() * fmpq_poly([-centre, 1]) != slope * (degree - 1):
        return None
    offset = poly(centre)
    return Power(node(leading), node(centre), node(degree), None if offset == 0 else node(offset))


def _read_power(tree: Node, variable: str, start: fmpq | None, signed: bool = True) -> Power | None:
    """`tree` as a Power for x >= start. Unless `signed`, only absolute values need agree."""
    if (poly := exact.polynomial(tree, variable)) is not None:
        return _polynomial_power(poly, start, signed)
    scale, rest = split_constant(tree, variable)
    has_parameters = bool(free_names(rest) - {variable})
    match rest:
        case _ if scale != ONE:
            if (inner := _read_power(rest, variable, start, signed)) is None:
                return None
            offset = inner.offset and product(scale, inner.offset)
            return inner._replace(factor=product(scale, inner.factor), offset=offset)
        case Op("abs", (base,)):
            exponent, inner = ONE, _read_power(base, variable, start, signed=False)
            inner = inner and inner._replace(factor=op("abs", inner.factor))
        case Op("sqrt", (base,)):
            exponent, inner = node(fmpq(1, 2)), _read_power(base, variable, start)
        case Op("^", (base, exponent)) if (
            is_constant(exponent, variable) or not free_names(exponent)  # such as a finite sum
        ):
            is_even = isinstance(exponent, Number) and (exponent.value / 2).q == 1
            inner = _read_power(base, variable, start, signed=not (is_even and has_parameters))
        case Op("+") if has_parameters and not signed:
            centre = tidied(op("+", Name(variable), *(op("neg", term) for term in rest.args)))
            return Power(ONE, centre, ONE) if is_constant(centre, variable) else None
        case _:
            return None
    if inner is None or inner.offset is not None:
        return None
    if not free_names(exponent):
        if (power := exact.rational(exponent)) is None or power <= 0:
            return None
        exponent = node(power)
    factor = op("^", inner.factor, exponent)
    return Power(factor, inner.centre, tidied(op("*", inner.power, exponent)))


def _split_exponent(tree: Node, variable: str) -> tuple[Node, list[Node]]:
    """A rest and terms with tree = rest·exp(sum of the terms)."""
    match tree:
        case _ if is_constant(tree, variable):
            return tree, []
        case Op("exp", (exponent,)) | Op("^", (Op("e"), exponent)):
            return ONE, [exponent]
        case Op("^", (base, exponent)) if is_constant(base) and constants.sign(base) > 0:
            return ONE, [op("*", op("log", base), exponent)]
        case Op("*", factors):
            rests, terms = zip(*(_split_exponent(each, variable) for each in factors), strict=True)
            return product(*rests), [term for some in terms for term in some]
        case Op("/", (top, bottom)):
            above, plus = _split_exponent(top, variable)
            below, less = _split_exponent(bottom, variable)
            rest = above if below == ONE else op("/", above, below)
            return rest, plus + [op("neg", term) for term in less]
        case Op("abs" | "neg" | "sqrt" | "^" as head, (base, *others)):
            power = {"^": product(*others), "sqrt": node(fmpq(1, 2))}.get(head, ONE)
            if is_constant(power, variable):
                rest, exponents = _split_exponent(base, variable)
                return op(head, rest, *others), [product(power, term) for term in exponents]
    return tree, []


def _summands(tree: Node, variable: str) -> list[Node]:
    scale, rest = split_constant(tree, variable)
    if isinstance(rest, Op) and rest.head == "+":
        return [product(scale, term) for inner in rest.args for term in _summands(inner, variable)]
    return [tree]


def _split_decay(tree: Node, variable: str, start: fmpq | None) -> tuple[Node, Exponential] | None:
    """A rest and a weight, whose signs are still to be checked, with the product `tree`."""
    rest, exponents = _split_exponent(tree, variable)
    terms = [term for exponent in exponents for term in _summands(exponent, variable)]
    offsets = [term for term in terms if is_constant(term, variable)]
    varying = [term for term in terms if not is_constant(term, variable)]
    if len(varying) > 1 and exact.polynomial(op("+", *varying), variable) is not None:
        varying = [op("+", *varying)]
    powers = [power for term in varying if (power := _read_power(term, variable, start))]
    if len(powers) != len(varying) or len({(p.centre, p.power) for p in powers}) != 1:
        return None
    rate = op("neg", op("+", 0, *(power.factor for power in powers)))
    offsets += [power.offset for power in powers if power.offset is not None]
    scale = op("exp", op("+", 0, *offsets)) if offsets else ONE
    return rest, Exponential(scale, rate, powers[0].centre, powers[0].power)


def split_weight(tree: Node, variable: str, start: fmpq | None = None) -> tuple[Node, Weight]:
    """A rest and a weight whose product is `tree`, for x >= start if that is given.

    Unless the exponential factors together make a weight, they all stay in the rest.
    """
    weight = FLAT
    match _split_decay(tree, variable, start):
        case rest, Exponential(scale, rate, Number(centre), Number(power)) if (
            power > 0 and constants.sign(rate) > 0
        ):
            for offset in children(scale):
                constants.enclose(offset, 8)  # raises if it is undefined
            weight, tree = Weight(scale, rate, centre, power), rest
    scale, rest = split_constant(tree, variable)
    if constants.sign(scale) <= 0:
        return tree, weight
    return rest, weight._replace(scale=product(scale, weight.scale))


def read_weight(tree: Node, variable: str, start: fmpq | None = None) -> Weight | None:
    """`tree` as a weight, if it is nothing else."""
    rest, weight = split_weight(tree, variable, start)
    return weight if rest == ONE else None


def read_exponential(tree: Node, variable: str, parameters: Parameters = NUMBERS) -> Exponential:
    """`tree` as a weight that is not flat, for all values of the parameters."""
    wrong = Unsupported("the weight must be c*exp(-a*abs(x - s)^g), with rational s and g")
    if (found := _split_decay(tree, variable, None)) is None or not is_constant(found[0], variable):
        raise wrong
    weight = found[1]._replace(scale=product(found[0], found[1].scale))
    for constant in weight.scale, weight.rate, weight.power:
        require(parameters, op(">", constant, 0), wrong)
    return weight
