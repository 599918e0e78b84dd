"""Where to cut a cell of an integral: at a singularity, around a kink, or in the middle."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import pairwise

from flint import fmpq

from polycert.numerics.roots import bracket
from polycert.numerics.rounding import as_rational, halfway_in_scale, magnitude, simplest
from polycert.provers.algebra.algebraic_roots import narrowed, radical
from polycert_checker.enclosures.intervals import End, Ranges, is_finite
from polycert_checker.enclosures.terms import Term
from polycert_checker.errors import Rejected
from polycert_checker.numbers import balls, constants, roots
from polycert_checker.numbers.functions import PIECEWISE
from polycert_checker.numbers.roots import middle
from polycert_checker.rules.quantities.quadrature import CellEnd, CellFunction, mark
from polycert_checker.rules.quantities.statement import intervals
from polycert_grammar.tree import Node, node, op

# Past so many splits, a point that has not been named yet has no short name.
NAMING_DEPTH = 40


def _halfway(low: fmpq, high: fmpq) -> fmpq:
    """The middle, in exponent if the ends have one sign and differ much in size."""
    if high < 0:
        return -_halfway(-high, -low)
    if 0 < 16 * low < high:
        return halfway_in_scale(low, high)
    return middle(low, high)


def _value(term: Term, level: fmpq, point: fmpq) -> fmpq:
    return as_rational(Ranges(point, point).range(term).low) - level


def short_names(term: Term, low: fmpq, high: fmpq) -> Iterator[Node]:
    """Points of the cell with short names: roots of polynomials, fractions, and multiples of pi."""
    margin = (high - low) / 2**20
    low, high = low + margin, high - margin
    for part in term.parts():
        if part.poly is not None and 0 < part.poly.degree() <= 8:
            simple = roots.squarefree(part.poly)
            for ends in roots.isolate(simple, low, high):
                left, right = narrowed(simple, ends, 8)
                if (root := node(left) if left == right else radical(simple, ends)) is not None:
                    yield root
    yield node(simplest(low, high))
    pi = as_rational(constants.value(op("pi")))
    if (turns := simplest(low / pi, high / pi)) != 0 and turns.q <= 24:
        yield op("*", turns, op("pi"))


def _is_tame(term: Term) -> bool:
    """Whether no root or logarithm is taken of a piecewise part."""
    steep = [part for part in term.parts() if part.head in ("sqrt", "^", "log", "log2", "xlogy")]
    return not any(inner.head in PIECEWISE for part in steep for inner in part.parts())


class Cutter:
    """Chooses cuts for an accuracy of `bits`, and records the `singular` points among them."""

    def __init__(self, function: CellFunction, bits: int) -> None:
        self.function, self.bits = function, bits
        self.singular: set[Node] = set()
        self._tried: set[tuple[Node, tuple[int, ...]]] = set()

    def between_kinks(self) -> list[tuple[CellEnd, CellEnd]]:
        """The intervals of the set, cut at the kinks of linear terms."""
        kinks = [mark(node(low)) for low, _, _ in self.function.branches if low is not None]
        cells: list[tuple[CellEnd, CellEnd]] = []
        for low, high in (map(mark, ends) for ends in intervals(self.function.quantity.domain)):
            inner = [kink for kink in kinks if low.value < kink.value < high.value]
            cells += pairwise([low, *inner, high])
        return cells

    def _rough(self, low: End, high: End) -> Term | None:
        """The integrand on a cell, unless it is seen to be smooth there."""
        term = self.function.term(low, high)
        with suppress(Rejected), balls.precision(balls.bits(), 6):
            cell, term = self.function.across(low, high)
            return None if cell.is_analytic(term) else term
        return term

    def examine(self, point: CellEnd, sides: tuple[int, ...] = (-1, 1)) -> bool:
        """Whether the integrand fails to be smooth at a point, seen from one of `sides`."""
        if is_finite(point.value) and (point.written, sides) not in self._tried:
            self._tried.add((point.written, sides))
            nudge = fmpq(1, 2 ** (balls.bits() // 2)) * magnitude(as_rational(point.value))
            cells = [(point.value, point.value + side * nudge)[::side] for side in sides]
            if any(self._rough(*ends) is not None for ends in cells):
                self.singular.add(point.written)
        return point.written in self.singular

    def is_special(self, end: CellEnd) -> bool:
        return not is_finite(end.value) or end.written in self.singular

    def _towards(self, end: CellEnd, side: int, other: fmpq, depth: int) -> list[fmpq]:
        """Cuts from `other` towards a singular end, each at half the distance of the last."""
        count = 2 + min(depth, 16) // 4
        if is_finite(end.value):
            anchor = as_rational(end.value)
            steps = [anchor + (other - anchor) * fmpq(2, 3) / 2**k for k in range(count + 1)]
            return [middle(*sorted(pair)) for pair in pairwise(steps)]
        first = max(side * other, fmpq(0)).floor().bit_length()
        return [side * fmpq(2) ** (first + k) for k in range(count)]

    def _around_kink(self, term: Term, low: fmpq, high: fmpq) -> list[fmpq]:
        """Cuts just before and after a point at which a piecewise part changes its branch."""
        for part in (part for part in term.parts() if part.head in PIECEWISE):
            gap, level = part.args[0], fmpq(0)
            # The error on a cell of width w is about w for a jump, and w^2 for a kink.
            depth = self.bits // 2 + 8 if part.head in ("abs", "min", "max") else self.bits + 8
            width = (high - low) / 2**depth
            with suppress(Rejected):
                if part.head in ("min", "max"):
                    gap = self.function.terms.minus(gap, part.args[-1])
                elif part.head in ("floor", "ceil"):
                    level += ((_value(gap, level, low) + _value(gap, level, high) + 1) / 2).floor()
                value = partial(_value, gap, level)
                if value(low) * value(high) < 0:
                    root, _ = bracket(value, low, high, width / 4)
                    return [middle(root + k * width, root + (k + 1) * width) for k in (-2, 1)]
        return []

    def cuts(self, low: CellEnd, high: CellEnd, depth: int, bounded: bool) -> list[CellEnd]:
        """Increasing cuts inside a cell, which has a finite range already if it is `bounded`."""
        if not (is_finite(low.value) or is_finite(high.value)):
            self.examine(zero := mark(node(0)))
            return [zero]
        special = [end for end in (high, low) if self.is_special(end)]
        if len(special) == 1 or not (is_finite(low.value) and is_finite(high.value)):
            end = min(special, key=lambda each: is_finite(each.value))
            side, other = (1, low) if end is high else (-1, high)
            points = self._towards(end, side, as_rational(other.value), depth)[::side]
        else:
            left, right = as_rational(low.value), as_rational(high.value)
            points = []
            if not special and depth < NAMING_DEPTH and (term := self._rough(left, right)):
                if bounded and _is_tame(term):
                    points = self._around_kink(term, left, right)
                for name in () if points else map(mark, short_names(term, left, right)):
                    if low.value < name.value < high.value and self.examine(name):
                        return [name]
            points = [x for x in points if left < x < right] or [_halfway(left, right)]
        return [mark(node(point)) for point in points if low.value < point < high.value]
