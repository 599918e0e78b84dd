"""The reader of piecewise expressions. Each branch is chosen by `kept_branch`.

`Resolver` takes the branches on a given cell. `branches` finds the cells too, where the kinks are
those of linear terms.
"""

from collections.abc import Callable, Iterator
from itertools import combinations
from math import factorial
from typing import NamedTuple, cast

from flint import fmpq, fmpq_poly

from polycert_checker import limits
from polycert_checker.enclosures.intervals import Interval, Ranges
from polycert_checker.enclosures.terms import Term, Terms
from polycert_checker.numbers import balls, exact
from polycert_checker.numbers.branches import KINKED, kept_branch
from polycert_grammar.tree import Node, Op, node

_MAX_FALLING_FACTORS = 64


class Resolver:
    """`signs` are those that a term may take on a cell, and `inside` is a point of the cell."""

    def __init__(self, terms: Terms, signs: Callable[[Term], set[int]], inside: fmpq) -> None:
        self._terms, self._signs, self._inside = terms, signs, inside
        self._resolved: dict[Term, Term] = {}

    def resolved(self, term: Term) -> Term:
        """An equal term, less the piecewise parts that keep to one branch on the cell."""
        if term.args and term.poly is None and term not in self._resolved:
            found = self._make(term.head, [*map(self.resolved, term.args)])
            if found.head in KINKED:
                number = self._terms.number
                found = kept_branch(found.head, found.args, self._signs, self._make, number)
            elif found.head in ("floor", "ceil"):
                found = self._whole_part(found)
            self._resolved[term] = self._falling(found) if found.head == "binomial" else found
        return self._resolved.get(term, term)

    def _make(self, head: str, parts: list[Term]) -> Term:
        return self._terms.make(head, *parts)

    def _at_point(self, term: Term) -> Interval:
        return Ranges(self._inside, self._inside).range(term)

    def _falling(self, term: Term) -> Term:
        """binomial(n, k) is a polynomial in n >= 0, if k is a small natural number."""
        terms, n, k = self._terms, term.args[0], term.args[1].rational()
        if k is None or k not in range(1, _MAX_FALLING_FACTORS + 1) or -1 in self._signs(n):
            return term
        factors = [terms.minus(n, terms.number(j)) for j in range(int(k))]
        return terms.times(terms.number(fmpq(1, factorial(int(k)))), *factors)

    def _whole_part(self, term: Term) -> Term:
        """floor(x) is k if k <= x < k + 1, and ceil(x) is k if k - 1 < x <= k."""
        terms, x, side = self._terms, term.args[0], 1 if term.head == "floor" else -1
        k = (balls.midpoint(self._at_point(term).ball()) + fmpq(1, 2)).floor()
        from_k = self._signs(terms.minus(x, terms.number(fmpq(k))))
        from_next = self._signs(terms.minus(x, terms.number(fmpq(k + side))))
        return terms.number(fmpq(k)) if from_k <= {0, side} and from_next == {-side} else term


class PolynomialPiece(NamedTuple):
    """A polynomial on the open interval (low, high). An end that is None is infinite."""

    low: fmpq | None
    high: fmpq | None
    poly: fmpq_poly


def inside(low: fmpq | None, high: fmpq | None) -> fmpq:
    """Some point of (low, high)."""
    if low is None:
        return fmpq(0) if high is None else high - 1
    return low + 1 if high is None else (low + high) / 2


def within(point: fmpq, low: fmpq | None, high: fmpq | None) -> bool:
    return (low is None or low < point) and (high is None or point < high)


def _branch(tree: Node, variable: str, point: fmpq, kinks: set[fmpq]) -> Node:
    """What `tree` is on the stretch around `point` that holds none of the `kinks`, added here."""
    if not isinstance(tree, Op):
        return tree
    limits.spend(3)
    parts = tuple([_branch(part, variable, point, kinks) for part in tree.args])
    if tree.head not in KINKED:
        return Op(tree.head, parts)
    polys = [exact.polynomial(part, variable) for part in parts]
    lines = [line for line in polys if line is not None and line.degree() <= 1]
    if len(lines) < len(parts):
        return Op(tree.head, parts)
    limits.spend(5 * len(lines) ** 2)
    gaps = [first - second for first, second in combinations(lines, 2)] or lines
    kinks |= {-gap[0] / gap[1] for gap in gaps if gap.degree() == 1}

    def signs(line: Node) -> set[int]:
        value = cast(fmpq_poly, exact.polynomial(line, variable))(point)
        return {(value > 0) - (value < 0)}

    return kept_branch(tree.head, parts, signs, lambda head, args: Op(head, tuple(args)), node)


def branches(
    tree: Node, variable: str, low: fmpq | None, high: fmpq | None
) -> Iterator[tuple[fmpq | None, fmpq | None, Node]]:
    """Open intervals from `low` to `high`, each with an expression that equals `tree` there."""
    pending = [(low, high)]
    while pending:
        low, high = pending.pop()
        kinks: set[fmpq] = set()
        branch = _branch(tree, variable, inside(low, high), kinks)
        if cuts := sorted(kink for kink in kinks if within(kink, low, high)):
            pending += reversed(list(zip([low, *cuts], [*cuts, high], strict=True)))
        else:
            yield low, high, branch


def stretches(
    tree: Node, variable: str, low: fmpq | None = None, high: fmpq | None = None
) -> list[PolynomialPiece] | None:
    """`tree` on (low, high), from left to right, or None if it is no piecewise polynomial."""
    if (poly := exact.polynomial(tree, variable)) is not None:
        return [PolynomialPiece(low, high, poly)]
    found = []
    for left, right, branch in branches(tree, variable, low, high):
        if (poly := exact.polynomial(branch, variable)) is None:
            return None
        found.append(PolynomialPiece(left, right, poly))
    return found
