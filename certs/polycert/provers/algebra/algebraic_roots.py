"""Narrow brackets and closed forms for the roots of a polynomial."""

from flint import fmpq, fmpq_poly, fmpz_poly

from polycert_checker.numbers import roots
from polycert_checker.numbers.roots import Bracket
from polycert_grammar.tree import Node, Number, node, op


def narrowed(simple: fmpz_poly, bracket: Bracket, bits: int) -> Bracket:
    """A bracket from `roots.isolate`, shrunk until its ends agree to `bits` bits."""
    low, high = bracket
    if low <= 0 <= high and simple[0] == 0:
        return fmpq(0), fmpq(0)
    while high - low > (width := max(-low, high) / 2**bits):
        low, high = roots.refine(simple, (low, high), width / 2)
    return low, high


def radical(simple: fmpz_poly, bracket: Bracket) -> Node | None:
    """The root in the bracket as an expression, if it solves a quadratic in a power of x."""
    low, high = bracket
    for factor, _ in simple.factor()[1]:
        if factor(low) * factor(high) >= 0:
            continue
        inner, power = factor.deflation()
        if inner.degree() == 1 and power == 1:
            return node(fmpq(-inner[0], inner[1]))
        low, high = narrowed(factor, bracket, 2)
        if inner.degree() > 2:
            return None
        value: Node = node(fmpq(-inner[0], inner[1])) if inner.degree() == 1 else node(0)
        side = 1 if low > 0 else -1
        if inner.degree() == 2:
            # The greater root is the one at which the quadratic rises.
            rises = (factor(high) > 0) == (side > 0 or power % 2 == 1)
            value = _quadratic_root(fmpq_poly(inner) / inner[2], greater=rises == (inner[2] > 0))
        if power > 1:
            if side < 0 and power % 2:
                value = node(-value.value) if isinstance(value, Number) else op("neg", value)
            root = op("sqrt", value) if power == 2 else op("^", value, fmpq(1, power))
            value = root if side > 0 else op("neg", root)
        return value
    return None


def _quadratic_root(monic: fmpq_poly, greater: bool) -> Node:
    middle = -monic[1] / 2
    offset = op("sqrt", middle**2 - monic[0])
    return op("+", middle, offset if greater else op("neg", offset))
