"""Cells for any integral: split the least certain one until the total is narrow enough."""

import heapq
from contextlib import suppress
from itertools import count, pairwise
from typing import NamedTuple

from flint import acb

from polycert.numerics.rounding import as_rational, ball_exponent
from polycert.provers.quantities.cuts import Cutter
from polycert.provers.quantities.ranges import ROUGH, USUAL, Estimate
from polycert.search import Unproved, step
from polycert_checker.enclosures.complex_quadrature import GUARD_BITS, Integrand
from polycert_checker.enclosures.intervals import End, Interval, is_finite
from polycert_checker.errors import Undecided, Undefined, Unsupported
from polycert_checker.formulas import INFINITIES
from polycert_checker.numbers import balls, constants
from polycert_checker.numbers.roots import middle
from polycert_checker.rules.quantities.quadrature import (
    CellEnd,
    CellFunction,
    Integrator,
    mark,
    total,
)
from polycert_checker.rules.quantities.statement import intervals
from polycert_grammar.tree import Bind, Node, Number, Step, node, walk

MOST_CELLS = {ROUGH: 1500, USUAL: 6000}
MOST_LIBRARY_CELLS = 40
LARGEST_FOR_LIBRARY = 200  # nodes
MOST_TERMS = 12
MOST_ROUNDS = 8  # of raising the precision, for an integral that cancels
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
    """The cells of one integral, at the working precision."""

    def __init__(self, integral: Bind, bits: int, terms: int, tolerance: int | None) -> None:
        self.integral, self.bits, function = integral, bits, CellFunction(integral)
        self.cutter = Cutter(function, bits)
        order = bits // 3 + 12 if tolerance is None else 0
        self.rules = Integrator(
            function, self.cutter.singular, balls.bits(), order, terms, tolerance
        )
        self.heap: list[RankedCell] = []
        self._doubt, self._serials = "", count()
        kinks = [mark(node(low)) for low, _, _ in function.branches if low is not None]
        spans = []
        for low, high in (map(mark, ends) for ends in intervals(integral.domain)):
            inner = [kink for kink in kinks if low.value < kink.value < high.value]
            for point, sides in (low, (1,)), (high, (-1,)), *((kink, (-1, 1)) for kink in inner):
                self.cutter.examine(point, sides)
            spans.append([low, *inner, high])
        for marks in spans:
            self._add(marks, 0)

    def _add(self, marks: list[CellEnd], depth: int) -> None:
        for low, high in pairwise(marks):
            kind, rank, area = UNBOUNDED, -depth, None
            try:
                if not (self.cutter.is_special(low) and self.cutter.is_special(high)):
                    area = self.rules.integral(low, high)
                    kind = FINITE if is_finite(area.high) else INFINITE
                    rank = -ball_exponent(balls.ball(area.high - area.low)) if kind == FINITE else 0
            except Undecided as doubt:
                self._doubt = str(doubt)
            is_plain = not (self.cutter.is_special(low) or self.cutter.is_special(high))
            if is_plain and self.rules.tolerance is not None:
                _require_converged(area and area.ball(), self.rules)
            heapq.heappush(
                self.heap, RankedCell(kind, rank, next(self._serials), low, high, area, depth)
            )

    def _is_enough(self) -> bool:
        areas = [cell.area for cell in self.heap if cell.area is not None]
        if len(areas) < len(self.heap):
            return False
        if not all(is_finite(area.low) for area in areas):
            return True
        lows = [balls.ball(area.low) for area in areas]
        error = balls.ball(sum(balls.ball(area.high - area.low) for area in areas))
        value, size = balls.ball(sum(lows)), balls.ball(sum(abs(low) for low in lows))
        # An integral that cancels to nothing is measured against the size of its parts.
        goal = abs(value).max(size / 2 ** min(self.bits, 32))
        return bool(error.mid() * 2**self.bits <= goal.mid())

    def refine(self) -> None:
        most = MOST_CELLS.get(self.bits, 40 * self.bits)
        if self.rules.tolerance is not None:
            most = MOST_LIBRARY_CELLS + self.bits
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


def estimate(integral: Bind, bits: int) -> Estimate:
    """By FLINT alone; else by it between singular cells; else by Taylor's theorem."""
    with suppress(Undecided, Unproved, Unsupported):
        if sum(1 for _ in walk(integral)) > LARGEST_FOR_LIBRARY:
            raise Undecided("Taylor cells share the equal parts of a large integrand")
        if (whole := _by_library(integral, bits)) is not None:
            return whole
        found = _by_cells(integral, bits, min(2 + bits // 24, MOST_TERMS), bits + 8)
        if found.good_bits(bits) >= bits - 2:
            return found
    # Short expansions are much quicker, but may cancel to nothing at a singular point.
    if (terms := 2 + bits // 24) < MOST_TERMS:
        with suppress(Unproved):
            return _by_cells(integral, bits, terms)
    return _by_cells(integral, bits, MOST_TERMS)


def _by_library(integral: Bind, bits: int) -> Estimate | None:
    """None for a singular or an infinite end. The tolerance follows a value that is small."""
    function, spans = CellFunction(integral), intervals(integral.domain)
    if not spans or any(end in INFINITIES for span in spans for end in span):
        return None
    rules, found = Integrator(function, set(), bits + GUARD_BITS, 0, 0, bits), None
    for _ in range(MOST_ROUNDS if bits > ROUGH else 2):
        with balls.precision(rules.bits):
            cells = [[mark(end) for end in span] for span in spans]
            if not all(_is_regular(function, end.value) for cell in cells for end in cell):
                return None
            ends = total([rules.integral(*cell) for cell in cells])
            value = balls.between(*map(constants.value, ends))
        found = Estimate(*ends, _method(rules, [], []))
        if found.good_bits(bits) >= bits - 8:
            break
        _require_converged(value, rules)
        tolerance = bits + 4 - ball_exponent(value.abs_upper())
        more = tolerance - (rules.tolerance or 0) if value.contains(0) else 32
        rules = rules._replace(bits=rules.bits + min(more, 2 * bits), tolerance=tolerance)
    return found


def _require_converged(value: balls.Ball | None, rules: Integrator) -> None:
    """Where FLINT gives up, as at an inner singular point, Taylor cells do far better."""
    if value is not None:
        goal = max(ball_exponent(value) + GUARD_BITS - rules.bits, -(rules.tolerance or 0))
        if ball_exponent(value.rad()) <= goal + 16:
            return
    raise Undecided("FLINT gave up")


def _is_regular(function: CellFunction, end: End) -> bool:
    """Whether the integrand is analytic round a point, which spares FLINT a hopeless search."""
    integrand = Integrand(function.terms, function.term(end, end))
    with suppress(Undecided):
        return integrand.evaluate(acb(end), False).is_finite()
    return False


def _method(rules: Integrator, singular: list[Node], cuts: list[Node]) -> Step:
    sizes = {"bits": rules.bits, "order": rules.order, "terms": rules.terms}
    if rules.tolerance is not None:
        sizes["tolerance"] = rules.tolerance
    return step("quadrature", **sizes, singular=singular, cuts=cuts)


def _by_cells(integral: Bind, bits: int, terms: int, tolerance: int | None = None) -> Estimate:
    # The terms of a polynomial of high degree cancel, so each number buys some more precision.
    numbers = sum(isinstance(part, Number) for part in walk(integral))
    with balls.precision((2 * bits if tolerance is None else bits) + 40 + min(numbers, 1000)):
        partition = Partition(integral, bits, terms, tolerance)
        partition.refine()
        if partition.heap[0].area is None:
            raise partition.failure(partition.heap[0])
        cells = sorted(partition.heap, key=lambda cell: balls.ball(cell.low.value).mid())
        ends = total([cell.area for cell in cells if cell.area is not None])
    marks = dict.fromkeys(end.written for cell in cells for end in (cell.low, cell.high))
    singular = [point for point in marks if point in partition.rules.singular]
    cuts = [right.low.written for left, right in pairwise(cells) if left.high is right.low]
    return Estimate(*ends, _method(partition.rules, singular, cuts))
