"""Quotients of polynomials in atoms. Each atom stands for an expression that is defined on a scope.

Every denominator is nonzero all over the scope, so its factors are too, and may be cancelled.
"""

from typing import NamedTuple, TypeAlias

from flint import fmpq, fmpq_mpoly, fmpq_mpoly_ctx

from polycert_checker import limits
from polycert_checker.errors import Undefined
from polycert_checker.forms.products import product
from polycert_checker.formulas import canonical
from polycert_grammar.tree import Bind, Node, node, op, walk

Poly: TypeAlias = fmpq_mpoly
FACTORED_TERMS, FACTORED_DEGREE, FACTORED_BITS = 400, 64, 1024  # what is larger stays whole


class Quotient(NamedTuple):
    top: Poly
    bottom: Poly  # its leading coefficient is 1

    def rational(self) -> fmpq | None:
        if not (self.top.is_constant() and self.bottom.is_one()):
            return None
        return fmpq(0) if self.top.is_zero() else self.top.leading_coefficient()


class Crowded(Exception):
    """There are more atoms than generators."""


def _height(poly: Poly) -> int:
    return max((coefficient.height_bits() for coefficient in poly.coeffs()), default=0)


def _pay(first: Poly, second: Poly) -> None:
    """For a product, a remainder or a gcd."""
    limits.cap("degree", first.total_degree() + second.total_degree())
    size = len(first) * len(second) * (16 + _height(first) + _height(second))
    limits.spend(3 + len(first) + len(second) + limits.cap("bits", size) // 200)


def times(first: Poly, second: Poly) -> Poly:
    if first.is_one() or second.is_one():
        return second if first.is_one() else first
    _pay(first, second)
    return first * second


def factored(poly: Poly) -> tuple[fmpq, list[tuple[Poly, int]]]:
    """A constant and powers whose product is the polynomial, which is not zero."""
    degree = int(poly.total_degree())
    is_large = len(poly) > FACTORED_TERMS or degree > FACTORED_DEGREE
    if len(poly) > 1 and (is_large or _height(poly) > FACTORED_BITS):
        return poly.leading_coefficient(), [(poly / poly.leading_coefficient(), 1)]
    limits.spend(20 + 5 * len(poly) * min(degree, FACTORED_DEGREE) ** 2)
    constant, factors = poly.factor()
    return constant, [(factor, int(count)) for factor, count in factors]


class Quotients:
    """The arithmetic. A later atom leads in the order of terms, so `relations` reduce in turn."""

    def __init__(self, room: int) -> None:
        self.context = fmpq_mpoly_ctx.get(("a", room), "lex")
        self.one = self.context.constant(1)
        self.atoms: dict[int, Node] = {}  # by the index of the generator
        self.relations: dict[int, tuple[int, Poly]] = {}  # atom^degree, in earlier atoms
        self._indices: dict[Node, int] = {}
        self._sizes: dict[int, int] = {}

    def index(self, atom: Node) -> int:
        key = canonical(atom) if isinstance(atom, Bind) else atom
        if key not in self._indices:
            if (index := self.context.nvars() - 1 - len(self.atoms)) < 0:
                raise Crowded
            self._indices[key], self.atoms[index] = index, atom
            self._sizes[index] = sum(1 for _ in walk(atom))
        return self._indices[key]

    def atom(self, tree: Node) -> Quotient:
        return self.whole(self.context.gen(self.index(tree)))

    def lone_atom(self, poly: Poly) -> int | None:
        """The index of the atom that the polynomial is, if it is one."""
        is_lone = len(poly) == 1 and poly.total_degree() == 1 and poly.leading_coefficient() == 1
        return poly.degrees().index(1) if is_lone else None

    def whole(self, poly: Poly) -> Quotient:
        return Quotient(poly, self.one)

    def constant(self, value: fmpq | int) -> Quotient:
        return self.whole(self.context.constant(value))

    def reduced(self, poly: Poly) -> Poly:
        for index, (degree, value) in reversed(self.relations.items()):
            if (excess := poly.degrees()[index] // degree) > 0:
                _pay(poly * excess, value)
                poly %= self.context.gen(index) ** degree - value
        return poly

    def quotient(self, top: Poly, bottom: Poly) -> Quotient:
        if bottom.is_one():
            return self.whole(self.reduced(top))
        top, bottom = self.reduced(top), self.reduced(bottom)
        for index, (degree, _) in reversed(self.relations.items()):
            if (count := bottom.term_content().degrees()[index]) > 0:  # so this root is not zero
                rest = self.context.gen(index) ** (-count % degree)
                top, bottom = self.reduced(top * rest), self.reduced(bottom * rest)
        if bottom.is_zero():
            raise Undefined("division by zero")
        _pay(top, bottom)
        common = top.gcd(bottom) * bottom.leading_coefficient()
        return Quotient(top / common, bottom / common)

    def add(self, first: Quotient, second: Quotient) -> Quotient:
        limits.spend(2 + (len(first.top) + len(second.top)) // 8)
        if first.bottom == second.bottom:
            return self.quotient(first.top + second.top, first.bottom)
        top = times(first.top, second.bottom) + times(second.top, first.bottom)
        return self.quotient(top, times(first.bottom, second.bottom))

    def shifted(self, value: Quotient, amount: fmpq | int) -> Quotient:
        return self.add(value, self.constant(amount))

    def scaled(self, value: Quotient, factor: fmpq | int) -> Quotient:
        return self.multiply(value, self.constant(factor))

    def subtract(self, first: Quotient, second: Quotient) -> Quotient:
        return self.add(first, Quotient(-second.top, second.bottom))

    def multiply(self, first: Quotient, second: Quotient) -> Quotient:
        return self.quotient(times(first.top, second.top), times(first.bottom, second.bottom))

    def raised(self, value: Quotient, exponent: int) -> Quotient:
        """For a negative exponent, the value must be nonzero all over the scope."""
        if exponent < 0:
            return self.raised(self.quotient(value.bottom, value.top), -exponent)
        if exponent <= 1:
            return value if exponent else self.constant(1)
        half = self.raised(value, exponent // 2)
        square = self.multiply(half, half)
        return self.multiply(square, value) if exponent % 2 else square

    def tree(self, value: Poly | Quotient) -> Node:
        """An expression with this value."""
        if isinstance(value, Quotient):
            top = self.tree(value.top)
            return top if value.bottom.is_one() else op("/", top, self.tree(value.bottom))
        terms: list[Node] = []
        for exponents, coefficient in sorted(value.terms(), key=lambda term: term[1] < 0):
            used = [(index, count) for index, count in enumerate(exponents) if count][::-1]
            limits.spend(5 + sum(self._sizes[index] for index, _ in used))
            factors = [op("^", self.atoms[i], k) if k > 1 else self.atoms[i] for i, k in used]
            scale = [node(abs(coefficient))] if abs(coefficient) != 1 or not used else []
            term = product(*scale, *factors)
            terms.append(term if coefficient > 0 else op("neg", term))
        return op("+", *terms) if len(terms) > 1 else terms[0] if terms else node(0)
