"""Expressions as `field` sees them: quotients of polynomials in atoms, such as x and exp(x)."""

from collections.abc import Iterator
from typing import TypeAlias

from flint import fmpq, fmpq_mpoly, fmpq_mpoly_ctx

from polycert.coq.protocol import NotExported
from polycert.coq.statements import LONGEST_POWER, integer_numeral
from polycert_checker.forms.derivatives import derivative
from polycert_checker.forms.products import product
from polycert_checker.numbers import exact
from polycert_checker.numbers.constants import whole_number
from polycert_grammar.tree import Node, Number, Op, free_names, map_children, node, op

Powers: TypeAlias = list[tuple[Node, int]]
MOST_TERMS = 2000
MOST_DEGREE = 200


def _operands(tree: Node) -> tuple[Node, ...] | None:
    """None for an atom."""
    match tree:
        case Number():
            return ()
        case Op("+" | "*" | "/" | "neg", parts):
            return parts
        case Op("^", (base, exponent)) if integer_numeral(exponent) is not None:
            return (base,)
    return None


def atoms(tree: Node) -> Iterator[Node]:
    if (parts := _operands(tree)) is None:
        yield tree
    for part in parts or ():
        yield from atoms(part)


def numeral(tree: Node) -> fmpq | None:
    """The value, if arithmetic alone gives it. To `field`, exp(0) is not 1."""
    return None if any(atoms(tree)) else exact.rational(tree)


def raised(base: Node, count: int) -> Node:
    return base if count == 1 else op("^", base, count)


class Fraction:
    """An expression in lowest terms."""

    def __init__(self, tree: Node) -> None:
        self._atoms = list(dict.fromkeys(atoms(tree)))
        self._ring = fmpq_mpoly_ctx.get(("a", max(len(self._atoms), 1)))
        self.top, self.bottom = self._read(tree)

    def _read(self, tree: Node) -> tuple[fmpq_mpoly, fmpq_mpoly]:
        one = self._ring.constant(1)
        if isinstance(tree, Number):
            return one * tree.value, one
        if not (isinstance(tree, Op) and (parts := _operands(tree))):
            return self._ring.gen(self._atoms.index(tree)), one
        (top, bottom), *others = map(self._read, parts)
        if tree.head == "neg":
            top = -top
        elif tree.head == "^":
            count = integer_numeral(tree.args[1]) or 0
            size = len(top) + len(bottom) - 1
            if size > 1 and abs(count) > MOST_DEGREE / (size - 1):
                raise NotExported("a power is too large to multiply out")
            top, bottom = (top, bottom) if count >= 0 else (bottom, top)
            top, bottom = top ** abs(count), bottom ** abs(count)
        for above, below in others:
            if tree.head == "/":
                above, below = below, above
            top = top * below + above * bottom if tree.head == "+" else top * above
            bottom *= below
            if len(top) + len(bottom) > MOST_TERMS:
                raise NotExported("an expression is too large to multiply out")
        if bottom.is_zero():
            raise NotExported("a divisor is 0")
        common = top.gcd(bottom)
        common *= (bottom / common).leading_coefficient()
        return top / common, bottom / common

    def _written(self, poly: fmpq_mpoly) -> Node:
        terms = []
        for counts, scale in zip(poly.monoms(), poly.coeffs(), strict=True):
            factors = [raised(x, int(k)) for x, k in zip(self._atoms, counts, strict=False) if k]
            terms.append(product(*[node(scale)] * (scale != 1 or not factors), *factors))
        return op("+", *terms) if len(terms) > 1 else terms[0] if terms else node(0)

    def written(self) -> Node:
        top = self._written(self.top)
        return top if self.bottom.is_one() else op("/", top, self._written(self.bottom))

    def factored(self) -> tuple[fmpq, Powers]:
        """A number, and the powers of irreducible factors. Those of the divisor are negative."""
        (above, tops), (below, bottoms) = self.top.factor(), self.bottom.factor()
        powers = [(self._written(poly), int(count)) for poly, count in tops]
        powers += [(self._written(poly), -int(count)) for poly, count in bottoms]
        return above / below, powers


def are_equal(left: Node, right: Node) -> bool:
    return Fraction(op("+", left, op("neg", right))).top.is_zero()


def factors(tree: Node) -> Iterator[Node]:
    """The parts of a product or quotient as it is written, but for numbers."""
    match tree:
        case Op("*" | "/" | "neg" | "^"):
            for part in _operands(tree) or ():
                yield from factors(part)
        case _ if free_names(tree) or any(atoms(tree)):
            yield tree


def _with_numeral_powers(tree: Node) -> Node:
    tree = map_children(tree, _with_numeral_powers)
    match tree:
        case Op("^", (base, exponent)) if integer_numeral(exponent) is None:
            return raised(base, whole_number(exponent, "an exponent", -LONGEST_POWER - 1))
    return tree


def slope_of(tree: Node, name: str) -> Node:
    """The derivative, with x for x^(2 - 1), so that it has no new atoms but functions."""
    return _with_numeral_powers(derivative(tree, name))
