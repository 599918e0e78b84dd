"""Cells for any integral: split the least certain one until the total is narrow enough."""

import heapq
from contextlib import suppress
from itertools import count, pairwise
from typing import NamedTuple

from polycert.numerics.rounding import as_rational, ball_exponent
from polycert.provers.quantities import library_cells
from polycert.provers.quantities.cell_sums import MOST_TERMS, added, missing_bits, usual_terms
from polycert.provers.quantities.cuts import Cutter
from polycert.provers.quantities.ranges import ROUGH, USUAL, Estimate
from polycert.search import Unproved, mentions
from polycert_checker.enclosures.intervals import Interval, Ranges, is_finite
from polycert_checker.errors import Rejected, Undecided, Undefined, Unsupported
from polycert_checker.forms.piecewise import Resolver
from polycert_checker.numbers import balls, constants
from polycert_checker.numbers.functions import PIECEWISE
from polycert_checker.numbers.roots import middle
from polycert_checker.rules.quantities.quadrature import CellEnd, CellFunction, Rules, mark
from polycert_checker.rules.quantities.statement import intervals
from polycert_grammar.tree import Bind, Number, node, walk

MOST_CELLS = {ROUGH: 1500, USUAL: 6000}
LARGEST_FOR_LIBRARY = 200  # distinct parts, as equal ones are evaluated once
# Splits in a row that leave a cell without any bound, before the integral is taken not to exist.
PATIENCE = 64
UNBOUNDED, FINITE, INFINITE = range(3)


class RankedCell(NamedTuple):
    """Ordered for a heap: first the cells without a bound, the deepest first, then the widest."""

    kind: int
    rank: int
    serial: int
    low: CellEnd
    high: CellEnd
    area: Interval | None
    depth: int


class Partition:
    """The Taylor cells of one integral, at the working precision."""

    def __init__(self, integral: Bind, bits: int, terms: int) -> None:
        self.integral, self.bits = integral, bits
        self.cutter = Cutter(CellFunction(integral), bits)
        self.rules = Rules(frozenset(), balls.bits(), bits // 3 + 12, terms)
        self.heap: list[RankedCell] = []
        self._doubt, self._serials = "", count()
        cells = self.cutter.between_kinks()
        for low, high in cells:
            self.cutter.examine(low, (1,))
            self.cutter.examine(high, (-1,))
        for cell in cells:
            self._add(list(cell), 0)

    def _add(self, marks: list[CellEnd], depth: int) -> None:
        rules = self.rules._replace(singular=frozenset(self.cutter.singular))
        for low, high in pairwise(marks):
            kind, rank, area = UNBOUNDED, -depth, None
            try:
                if not (self.cutter.is_special(low) and self.cutter.is_special(high)):
                    area = rules.integral(self.cutter.function, low, high)
                    kind = FINITE if is_finite(area.high) else INFINITE
                    rank = -ball_exponent(balls.ball(area.high - area.low)) if kind == FINITE else 0
            except Undecided as doubt:
                self._doubt = str(doubt)
            heapq.heappush(
                self.heap, RankedCell(kind, rank, next(self._serials), low, high, area, depth)
            )

    def _is_enough(self) -> bool:
        areas = [cell.area for cell in self.heap if cell.area is not None]
        return len(areas) == len(self.heap) and missing_bits(areas, self.bits) <= 0

    def refine(self) -> None:
        most = MOST_CELLS.get(self.bits, 40 * self.bits)
        while len(self.heap) < most and not self._is_enough():
            for _ in range(1 + len(self.heap) // 32):
                cell = self.heap[0]
                if cell.kind == UNBOUNDED:
                    self._require_hope(cell)
                cuts = self.cutter.cuts(cell.low, cell.high, cell.depth, cell.kind == FINITE)
                if not cuts or cell.depth > 8 * self.bits + PATIENCE:
                    return
                heapq.heappop(self.heap)
                self._add([cell.low, *cuts, cell.high], cell.depth + 1)

    def _require_hope(self, cell: RankedCell) -> None:
        variable, ends = self.integral.variable, (cell.low.value, cell.high.value)
        if cell.depth > 4 and all(map(is_finite, ends)):
            point = middle(*map(as_rational, ends))
            try:
                with suppress(Undecided):
                    constants.value(self.integral.body, {variable: point})
            except Undefined as fault:
                if not self.cutter.examine(mark(node(point + (point - as_rational(ends[0])) / 3))):
                    return
                place = f"{variable} = {balls.show(point, 10)}"
                raise Unproved(f"the integrand is undefined around {place}: {fault}") from None
        special = self.cutter.is_special(cell.low) or self.cutter.is_special(cell.high)
        if cell.depth > (PATIENCE // 3 if special else PATIENCE):
            raise self.failure(cell)

    def failure(self, cell: RankedCell) -> Unproved:
        end = cell.high if self.cutter.is_special(cell.high) else cell.low
        place = balls.show(end.value, 10) if is_finite(end.value) else "-inf"[end is cell.high :]
        return Unproved(
            f"no bound was found for the integral near {self.integral.variable} = {place} "
            f"({self._doubt}); there it must converge absolutely, or have a positive integrand"
        )


def has_kinks(integral: Bind) -> bool:
    """Whether the integrand may change its branch inside the set, so that no F' equals it."""
    if not mentions(integral.body, *PIECEWISE):
        return False
    with suppress(Rejected), balls.precision(64):
        function, spans = CellFunction(integral), intervals(integral.domain)
        for low, high in ([mark(end).value for end in span] for span in spans):
            inside = as_rational(low if is_finite(low) else high if is_finite(high) else 0)
            resolver = Resolver(function.terms, Ranges(low, high).signs, inside)
            parts = resolver.resolved(function.term(low, high)).parts()
            if any(part.head in PIECEWISE for part in parts):
                return True
    return False


def estimate(integral: Bind, bits: int) -> Estimate:
    """By FLINT between singular cells, or else by Taylor's theorem."""
    if len(set(walk(integral))) <= LARGEST_FOR_LIBRARY:
        # If the integrand is undefined, the search below says where.
        with suppress(Undecided, Undefined, Unsupported):
            return library_cells.estimate(integral, bits)
    # Short expansions are much quicker, but may cancel to nothing at a singular point.
    if (terms := usual_terms(bits)) < MOST_TERMS:
        with suppress(Unproved):
            return _by_taylor(integral, bits, terms)
    return _by_taylor(integral, bits, MOST_TERMS)


def _by_taylor(integral: Bind, bits: int, terms: int) -> Estimate:
    # The terms of a polynomial of high degree cancel, so each number buys some more precision.
    numbers = sum(isinstance(part, Number) for part in walk(integral))
    with balls.precision(2 * bits + 40 + min(numbers, 1000)):
        partition = Partition(integral, bits, terms)
        partition.refine()
        if partition.heap[0].area is None:
            raise partition.failure(partition.heap[0])
        cells = [(cell.low, cell.high, cell.area) for cell in partition.heap if cell.area]
        return added(cells, partition.rules._replace(singular=frozenset(partition.cutter.singular)))
