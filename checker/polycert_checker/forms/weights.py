"""Recognise scale·exp(-rate·|x - centre|^power), however it is spelled."""

from typing import NamedTuple

from flint import fmpq, fmpq_poly

from polycert_checker.enclosures.weight_moments import Weight
from polycert_checker.forms.products import ONE, is_constant, product, split_constant
from polycert_checker.numbers import constants, exact
from polycert_grammar.tree import Node, Op, node, op

FLAT = Weight(ONE, ONE, fmpq(0), fmpq(0))


class Power(NamedTuple):
    """factor·|x - centre|^power + offset."""

    factor: Node
    centre: fmpq
    power: fmpq
    offset: Node | None = None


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
    return Power(node(leading), centre, fmpq(degree), None if offset == 0 else node(offset))


def _read_power(tree: Node, variable: str, start: fmpq | None, signed: bool = True) -> Power | None:
    """`tree` as a Power for x >= start. Unless `signed`, only absolute values need agree."""
    if (poly := exact.polynomial(tree, variable)) is not None:
        return _polynomial_power(poly, start, signed)
    scale, rest = split_constant(tree, variable)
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
        case Op("^", (base, exponent)):
            inner = _read_power(base, variable, start)
        case _:
            return None
    power = exact.rational(exponent)
    if inner is None or inner.offset is not None or power is None or power <= 0:
        return None
    return Power(op("^", inner.factor, power), inner.centre, inner.power * power)


def _split_exponent(tree: Node, variable: str) -> tuple[Node, list[Node]]:
    """A rest and terms with tree = rest·exp(sum of the terms)."""
    match tree:
        case _ if is_constant(tree, variable):
            return tree, []
        case Op("exp", (exponent,)) | Op("^", (Op("e"), exponent)):
            return ONE, [exponent]
        case Op("^", (base, exponent)) if is_constant(base, variable) and constants.sign(base) > 0:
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


def split_weight(tree: Node, variable: str, start: fmpq | None = None) -> tuple[Node, Weight]:
    """A rest and a weight whose product is `tree`, for x >= start if that is given.

    Unless the exponential factors together make a weight, they all stay in the rest.
    """
    rest, exponents = _split_exponent(tree, variable)
    terms = [term for exponent in exponents for term in _summands(exponent, variable)]
    offsets = [term for term in terms if is_constant(term, variable)]
    varying = [term for term in terms if not is_constant(term, variable)]
    if len(varying) > 1 and exact.polynomial(op("+", *varying), variable) is not None:
        varying = [op("+", *varying)]
    powers = [power for term in varying if (power := _read_power(term, variable, start))]
    weight = FLAT
    if len(powers) == len(varying) and len({(p.centre, p.power) for p in powers}) == 1:
        rate = op("neg", op("+", 0, *(power.factor for power in powers)))
        offsets += [power.offset for power in powers if power.offset is not None]
        if constants.sign(rate) > 0:
            constants.enclose(offset := op("+", 0, *offsets), 8)  # raises if it is undefined
            scale = op("exp", offset) if offsets else ONE
            weight, tree = Weight(scale, rate, powers[0].centre, powers[0].power), rest
    scale, rest = split_constant(tree, variable)
    if constants.sign(scale) <= 0:
        return tree, weight
    return rest, weight._replace(scale=product(scale, weight.scale))


def read_weight(tree: Node, variable: str, start: fmpq | None = None) -> Weight | None:
    """`tree` as a weight, if it is nothing else."""
    rest, weight = split_weight(tree, variable, start)
    return weight if rest == ONE else None
