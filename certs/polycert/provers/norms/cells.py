"""Stretches of the left-hand set, each with a bound from samples and a polynomial that nears it.

A cell's children depend on it alone, so every search walks the same tree and shares its work.
"""

from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from flint import arb, arb_poly, fmpq, fmpq_poly

from polycert.numerics.peaks import Curve, Peak, summit
from polycert.numerics.rounding import chebyshev_mesh, halfway, to_multiple, to_tolerance
from polycert.provers.norms import curves
from polycert.provers.norms.exchange import Extremal
from polycert.provers.norms.problem import Problem
from polycert.provers.norms.weight_mesh import Span, WeightedRegion, within
from polycert_checker.numbers import balls, exact
from polycert_checker.rules.norms import classical
from polycert_checker.rules.norms.sampling import frame_of
from polycert_grammar.tree import node

ROUGH = fmpq(1, 1000)
_DEEP = 24  # halvings
MOST_GAPS = 400  # from each end of a range of integers


class Witness(NamedTuple):
    """A polynomial of right-hand norm 1, and what the left-hand norm sees of it at x."""

    value: arb
    x: fmpq
    extremal: Extremal


class SampledCell:
    """`rows` are the samples that give `upper`; none, if the weights are compared directly."""

    def __init__(self, problem: Problem, region: WeightedRegion, span: Span) -> None:
        self.problem, self.region, self.span = problem, region, span
        self.upper = arb.pos_inf()
        self.rows: list[list[fmpq]] = []
        self.bound = fmpq_poly()
        self.witnesses: list[Witness] = []

    @cached_property
    def children(self) -> "list[SampledCell]":
        return []

    @cached_property
    def mesh(self) -> list[fmpq]:
        (low, high, _), region = self.span, self.region
        places = [] if region.flat else list(within(region.fine, self.span))
        if low is not None and high is not None:
            return self.span.mesh(places + chebyshev_mesh(low, high, 6))
        end, side = (low, 1) if low is not None else (high or fmpq(0), -1)
        reach = (region.high - region.low + abs(end - region.mode)) * side
        return self.span.mesh(places + [end + reach * fmpq(2) ** k for k in range(-10, 8)])

    def size(self, function: Curve) -> Peak:
        """The left-hand norm of a function on this cell, and where it is largest."""
        if self.problem.comparison.left.kind == "sup":
            return summit(function, self.mesh, self.span.integers, self.problem.tolerance)
        mesh = self.span.mesh([*self.mesh, *within(self.region.fine, self.span)])
        area = curves.area(function, mesh, self.span.integers)
        return Peak(area, max(self.mesh, key=function))

    def try_samples(self, *rows: list[fmpq]) -> Curve:
        bound, frame = self.problem.majorant(self.span, list(rows)), frame_of(*self.span[:2])
        scale = 1 / frame[1] if frame.degree() == 1 else fmpq(1)
        curve = curves.size_of(arb_poly(bound), self.region.weight, scale, -frame[0] * scale)
        upper = (self.size(curve).value * (1 + 4 * self.problem.tolerance)).mid()
        if upper < self.upper:
            self.upper, self.rows, self.bound = upper, list(rows), bound
        return curve

    def try_weights(self) -> None:
        problem, image = self.problem, self.problem.image(self.span)
        _, left, _, right = problem.comparison
        if problem.order or right.kind not in ("sup", left.kind):
            return
        if any(_is_inside(image, region.span) for region in problem.right):

            def ratio(x: fmpq) -> arb:
                below = problem.right[0].weight(problem.slope * x + problem.shift)
                return (self.region.weight(x) / below.max(arb(2) ** -(2**40))).mid()

            if right.kind == "sup":
                size = self.size(ratio).value
            else:
                size = summit(ratio, self.mesh, self.span.integers, problem.tolerance).value
                size /= abs(problem.slope) if right.kind == "integral" else 1
            # A tie is let through, since weights that are equal can be compared exactly.
            self.upper = (size * (1 - problem.tolerance)).mid()

    def try_polynomial(self, extremal: Extremal) -> None:
        self.witnesses.append(Witness(*self.size(self.problem.seen(extremal)), extremal))

    def mirrored(self) -> "SampledCell":
        """The same bound on the other side of 0, in a symmetric problem."""
        problem = self.problem
        region = problem.left[-1 - problem.left.index(self.region)]
        twin = SampledCell(problem, region, self.span.mirrored())
        twin.rows = [[-x for x in reversed(row)] for row in self.rows[:1] + self.rows[:0:-1]]
        twin.bound = self.bound if self.span.high is None else self.bound(fmpq_poly([1, -1]))
        return twin

    def halves(self) -> list[Span]:
        (low, high, integers), problem, region = self.span, self.problem, self.region
        if low is not None and high is not None:
            cut = halfway(low, high, integers)
            if not (integers or region.flat):
                cut = region.between(low, high)
            if not integers and any(each.span.integers for each in problem.right):
                y = problem.slope * (low + high) / 2 + problem.shift
                whole = (to_multiple(y) - problem.shift) / problem.slope
                cut = whole if low < whole < high and not problem.order else cut
        elif low is not None:
            cut = max(region.high, 2 * low - region.mode, low + 1)
        else:
            end = high or fmpq(0)
            cut = min(region.low, 2 * end - region.mode, end - 1)
        return [Span(low, cut, integers), Span(cut + int(integers), high, integers)]


def _is_inside(inner: Span, outer: Span) -> bool:
    if inner.low is not None and inner.low == inner.high:
        return outer.holds(inner.low)
    return inner.integers >= outer.integers and all(
        outer[side] is None if end is None else outer.reaches(end)
        for side, end in enumerate((inner.low, inner.high))
    )


class SettledCell(SampledCell):
    """A point, or a stretch on which one set of samples is the best throughout."""

    def __init__(
        self, problem: Problem, region: WeightedRegion, span: Span, start: Sequence[fmpq] = ()
    ) -> None:
        super().__init__(problem, region, span)
        ends = [end for end in (span.low, span.high) if end is not None]
        x = sum(ends, fmpq(0)) / len(ends) + (span.high is None) - (span.low is None)
        self.extremal = problem.solve(x, start or problem.start, problem.tolerance)
        self.try_weights()
        self.try_samples(self.extremal.samples)
        self.try_polynomial(self.extremal)


class WideCell(SampledCell):
    """Bounded by samples that suit no point in particular, and so at no cost of search."""

    def __init__(self, problem: Problem, region: WeightedRegion, span: Span, depth: int) -> None:
        super().__init__(problem, region, span)
        self.try_weights()
        self.curve, self.depth = self.try_samples(problem.anchor.samples), depth

    @cached_property
    def children(self) -> list[SampledCell]:
        problem, (low, high, _) = self.problem, self.span
        if low is not None and high is not None:
            # Halving helps until the bound is about level. After that only better samples do.
            ends, size = [self.curve(low), self.curve(high)], self.size(self.curve).value
            level = (max if self.depth > _DEEP else min)(ends)
            if size < 3 * level or not self.rows or problem.comparison.left.kind != "sup":
                extremals = [problem.solve(x, problem.anchor.points, ROUGH) for x in (low, high)]
                return [NarrowCell(problem, self.region, self.span, extremals)]
        return [cell_on(problem, self.region, half, self.depth + 1) for half in self.halves()]


class NarrowCell(SampledCell):
    """Bounded by the chord between the optima at its ends, and a term of second order."""

    def __init__(
        self, problem: Problem, region: WeightedRegion, span: Span, ends: list[Extremal]
    ) -> None:
        super().__init__(problem, region, span)
        self.ends = ends
        self.try_weights()
        self.try_samples(problem.anchor.samples, *(end.samples for end in ends))
        for end in ends:
            self.try_polynomial(end)

    def _start(self, x: fmpq) -> list[fmpq]:
        """Zeros move smoothly with x, so in a short cell they lie between those at its ends."""
        (low, high, _), (first, last) = self.span, (end.points for end in self.ends)
        moves = [b - a for a, b in zip(first, last, strict=True)]
        room = min((b - a for a, b in pairwise(first)), default=fmpq(0))
        if self.problem.comparison.right.kind != "integral" or low is None or high is None:
            return first
        if not 0 < 4 * (largest := max(map(abs, moves), default=fmpq(0))) < room:
            return first
        share, within = (x - low) / (high - low), largest**2 / room / 100
        return [
            to_tolerance(a + share * move, within) for a, move in zip(first, moves, strict=True)
        ]

    @cached_property
    def children(self) -> list[SampledCell]:
        problem, halves = self.problem, self.halves()
        lower = max(witness.value for witness in self.witnesses)
        looseness = (self.upper / lower - 1).min(arb(1)) if lower > 0 else arb(1)
        if looseness < 16 * problem.tolerance:
            return []
        tolerance = ROUGH
        while tolerance > problem.tolerance and not tolerance * 64 < looseness:
            tolerance = max(tolerance / 1000, problem.tolerance)
        known = dict(zip((self.span.low, self.span.high), self.ends, strict=True))

        def at(x: fmpq | None) -> Extremal:
            if x is not None and (x not in known or known[x].tolerance > tolerance):
                start = known[x].points if x in known else self._start(x)
                known[x] = problem.solve(x, start, tolerance)
            return known[x]

        return [
            SettledCell(problem, self.region, half, self.ends[0].points)
            if _is_settled(problem, half)
            else NarrowCell(problem, self.region, half, [at(half.low), at(half.high)])
            for half in halves
        ]


class MiddleCell(SampledCell):
    """All but `margin` gaps at each end of evenly spaced points, where Riesz's lemma is enough.

    The last gaps mirror the first, and need no cells.
    """

    def __init__(self, problem: Problem, margin: int, start: Sequence[fmpq] = ()) -> None:
        region = problem.left[0]
        super().__init__(problem, region, Span(region.low + margin, region.high - margin, False))
        self.margin, self.start, self.gaps = margin, start, int(region.high - region.low)
        self.upper = self._riesz(margin)
        if (short := ehlich_zeller_bound(problem.degree, self.gaps)) is not None:
            self.upper = self.upper.min(arb(short).mid())

    def _riesz(self, margin: int) -> arb:
        if 2 * margin >= self.gaps:
            return arb(0)
        angle = curves.number(classical.half_angle(self.problem.degree, self.gaps, margin))
        return (1 / angle.cos()).mid() if 2 * angle < arb.pi() - 1e-9 else arb.pos_inf()

    @cached_property
    def children(self) -> list[SampledCell]:
        problem, region, margin = self.problem, self.region, self.margin
        low = region.low + margin
        first = SettledCell(problem, region, Span(low, low + 1, False), self.start)
        middle = MiddleCell(problem, margin + 1, first.extremal.points)
        if not margin and self._riesz(MOST_GAPS) > first.upper:
            middle.children = []  # the sharp constant is too many gaps away
        return [first, middle] if margin < MOST_GAPS else []


def _is_settled(problem: Problem, span: Span) -> bool:
    low, high, _ = problem.image(span)
    if low is not None and high is not None and high - low <= abs(high) / 2**problem.accuracy:
        return True
    if problem.comparison.right.kind != "sup":
        return False
    spans = [region.span for region in problem.right]
    before = [high is not None and each.low is not None and high <= each.low for each in spans]
    after = [low is not None and each.high is not None and low >= each.high for each in spans]
    if problem.order:
        return all(before) or all(after)
    in_gap = low is not None and high is not None and high <= low.floor() + 1
    return all(
        a or b or (in_gap and s.integers) for a, b, s in zip(before, after, spans, strict=True)
    )


def cell_on(problem: Problem, region: WeightedRegion, span: Span, depth: int = 0) -> SampledCell:
    if _is_settled(problem, span):
        return SettledCell(problem, region, span)
    return WideCell(problem, region, span, depth)


def first_cells(problem: Problem) -> list[SampledCell]:
    """The left-hand set, cut at the ends of the right-hand set and, under a sup, at kinks.

    A symmetric problem has no cells below 0.
    """
    ends = [end for each in problem.right for end in each.span[:2] if isinstance(end, fmpq)]
    cells = []
    with balls.precision(problem.bits):
        for region in problem.left:
            low, high, integers = region.span
            cuts = [(end - problem.shift) / problem.slope for end in ends]
            cuts += region.kinks if problem.comparison.left.kind == "sup" else []
            cuts += [fmpq(0)] * problem.is_symmetric
            if integers:
                cuts += [cut - 1 for cut in cuts if cut.q == 1]
            cuts += [region.mode] * (low is None and high is None and not cuts)
            inner = [x for x in region.span.mesh(cuts) if x != high and (integers or x != low)]
            starts = [low, *(x + int(integers) for x in inner)]
            for start, end in zip(starts, [*inner, high], strict=True):
                if not problem.is_symmetric or (start is not None and start >= 0):
                    cells.append(cell_on(problem, region, Span(start, end, integers)))
    return cells


def ehlich_zeller_bound(degree: int, gaps: int) -> fmpq | None:
    whole, room = map(exact.rational, classical.ehlich_zeller_terms(node(degree), node(gaps)))
    return whole / room if whole and room and room > 0 else None
