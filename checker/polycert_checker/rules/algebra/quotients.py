"""Expressions as quotients of polynomials, at a point where the signs of polynomials are known."""

from collections.abc import Callable
from functools import reduce
from typing import NamedTuple

from flint import fmpq, fmpq_poly

from polycert_checker import limits
from polycert_checker.errors import Undefined, Unsupported
from polycert_checker.forms.truth import holds
from polycert_checker.numbers import exact
from polycert_checker.numbers.branches import kept_branch
from polycert_grammar.tree import Node, Op

Signs = Callable[[fmpq_poly], int]
ONE = fmpq_poly([1])
FORM = "expected rational functions with rational coefficients, and abs, sgn, min or max of them"


class Quotient(NamedTuple):
    top: fmpq_poly
    bottom: fmpq_poly = ONE

    def sign(self, signs: Signs) -> int:
        return signs(self.top) * signs(self.bottom)


def _apply(head: str, *parts: fmpq_poly) -> fmpq_poly:
    if (result := exact.apply_to_polynomials(head, parts)) is None:
        raise Unsupported(FORM)
    return result


def _reduced(top: fmpq_poly, bottom: fmpq_poly) -> Quotient:
    if bottom.degree() < 1:
        return Quotient(top, bottom)
    height = top.numer().height_bits() + bottom.numer().height_bits()
    limits.spend(10 + top.length() * bottom.length() * (1 + height // 64) // 100)
    common = top.gcd(bottom)
    return Quotient(top // common, bottom // common)


def add(left: Quotient, right: Quotient, sign: int = 1) -> Quotient:
    top = _apply("*", left.top, right.bottom) + sign * _apply("*", right.top, left.bottom)
    return _reduced(top, _apply("*", left.bottom, right.bottom))


def _multiply(left: Quotient, right: Quotient) -> Quotient:
    return _reduced(_apply("*", left.top, right.top), _apply("*", left.bottom, right.bottom))


def _arithmetic(head: str, parts: list[Quotient]) -> Quotient:
    if head == "neg":
        return Quotient(-parts[0].top, parts[0].bottom)
    return reduce(add if head == "+" else _multiply, parts)


def _number(value: fmpq) -> Quotient:
    return Quotient(ONE * value)


class Reader:
    """Reads the expressions of one claim, at one point after another."""

    def __init__(self, variable: str) -> None:
        self.variable = variable
        self._polynomials: dict[int, tuple[Node, fmpq_poly | None]] = {}

    def value(self, tree: Node, signs: Signs) -> Quotient:
        """`tree` wherever the polynomials asked about have these signs; its bottom is not 0."""
        limits.spend(10)
        if id(tree) not in self._polynomials:
            self._polynomials[id(tree)] = tree, exact.polynomial(tree, self.variable)
        if (poly := self._polynomials[id(tree)][1]) is not None:
            return Quotient(poly)
        if not (isinstance(tree, Op) and tree.args):
            raise Unsupported(FORM)

        def inverse(quotient: Quotient) -> Quotient:
            if signs(quotient.top) == 0:
                raise Undefined("division by zero")
            return Quotient(quotient.bottom, quotient.top)

        parts = [self.value(argument, signs) for argument in tree.args]
        match head := tree.head:
            case "+" | "*" | "neg":
                return _arithmetic(head, parts)
            case "/":
                return _multiply(parts[0], inverse(parts[1]))
            case "^" if (power := exact.rational(tree.args[1])) is not None and power.q == 1:
                base = inverse(parts[0]) if power < 0 else parts[0]
                return Quotient(*(_apply("^", part, fmpq_poly([abs(power)])) for part in base))
            case "abs" | "sgn" | "min" | "max":
                return kept_branch(head, parts, lambda x: {x.sign(signs)}, _arithmetic, _number)
        raise Unsupported(FORM)

    def truth(self, formula: Node, signs: Signs) -> bool:
        def compare(left: Node, right: Node) -> int:
            return add(self.value(left, signs), self.value(right, signs), -1).sign(signs)

        return holds(formula, compare)
