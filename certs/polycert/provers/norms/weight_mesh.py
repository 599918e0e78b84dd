"""Where a weight lives on a set: rational ends, kinks, and a mesh that sees every hill."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple

from flint import fmpq

from polycert.numerics.peaks import summit
from polycert.numerics.rounding import (
    chebyshev_mesh,
    halfway,
    halfway_in_scale,
    magnitude,
    outward,
    to_digits,
    to_tolerance,
)
from polycert.provers.norms import curves
from polycert.provers.norms.curves import logarithm
from polycert_checker.forms.sets import Piece
from polycert_checker.numbers import constants, exact
from polycert_checker.rules.norms.statement import X
from polycert_grammar.tree import Name, Node, Number, Op, children, free_names, walk

# Distances from a landmark: each twice the last, and then ever faster.
_LADDER = [fmpq(2) ** k for k in (*range(-40, -12, 4), *range(-12, 24))] + [
    fmpq(2) ** round(24 * 1.12**k) for k in range(60)
]

_FAR = fmpq(2) ** 24


def _log(size: fmpq) -> float:
    return math.log(int(size.p)) - math.log(int(size.q))


class Unbounded(Exception):
    """The weight does not hold down every polynomial of the degree."""


class Span(NamedTuple):
    low: fmpq | None
    high: fmpq | None
    integers: bool

    def reaches(self, place: fmpq) -> bool:
        return (self.low is None or self.low <= place) and (self.high is None or place <= self.high)

    def holds(self, place: fmpq) -> bool:
        return self.reaches(place) and (place.q == 1 or not self.integers)

    def mirrored(self) -> "Span":
        low, high = (None if end is None else -end for end in (self.high, self.low))
        return Span(low, high, self.integers)

    def mesh(self, places: Iterable[fmpq]) -> list[fmpq]:
        """The ends and those of `places` that are within, in order."""
        whole = (fmpq(place.floor()) for place in places) if self.integers else places
        ends = [end for end in self[:2] if isinstance(end, fmpq)]
        ordered = sorted([*filter(self.reaches, whole), *ends])
        return ordered[:1] + [after for before, after in pairwise(ordered) if before != after]


def span_of(piece: Piece, inward: bool, accuracy: int) -> Span:
    """The piece with its ends rounded, so that it is just within itself or just around itself."""

    def rounded(end: Node | None, up: bool, is_open: bool) -> fmpq | None:
        if end is None:
            return None
        value = fmpq(constants.floor(end)) if piece.integers else exact.rational(end)
        if value is not None and not (inward and is_open):
            return value
        if value is None:
            value = outward(end, 2 * accuracy, up)
        nudge = magnitude(value) / fmpq(4) ** accuracy
        return to_digits(value + (nudge if up else -nudge), accuracy // 3 + 4, up)

    low = rounded(piece.low, inward, piece.low_open)
    return Span(low, rounded(piece.high, not inward, piece.high_open), piece.integers)


def kinks(weight: Node) -> list[fmpq]:
    """The zeros of the linear expressions under abs, sgn, sqrt or a power."""
    found = []
    for part in walk(weight):
        if isinstance(part, Op) and part.head in ("abs", "sgn", "sqrt", "^"):
            line = exact.polynomial(part.args[0], X.id)
            if line is not None and line.degree() == 1:
                found.append(-line[0] / line[1])
    return sorted(set(found))


def is_even(weight: Node) -> bool:
    """Whether x occurs only in abs(x) and in even powers of x."""
    match weight:
        case Op("abs", (Name(),)):
            return True
        case Op("^", (Name(), Number(power))):
            return power.q == 1 and power.p % 2 == 0
    return weight != X and all(map(is_even, children(weight)))


def within(mesh: Sequence[fmpq], span: Span) -> Sequence[fmpq]:
    first = 0 if span.low is None else bisect_left(mesh, span.low)
    return mesh[first : len(mesh) if span.high is None else bisect_right(mesh, span.high)]


class WeightedRegion:
    """A weight on a span. Outside low..high it leaves nothing of any polynomial of the degree."""

    def __init__(self, weight: Node, span: Span, degree: int, accuracy: int) -> None:
        self.span, self.degree, self.weight = span, degree, curves.curve(weight)
        self.flat = not free_names(weight) or span.low == span.high is not None
        self.kinks = [place for place in span.mesh(kinks(weight)) if place not in span[:2]]
        self.mode = self._mode()
        self.low, self.high = (self._edge(side, degree + 1.4 * accuracy) for side in (-1, 1))

    def _mode(self) -> fmpq:
        low, high, integers = self.span
        marks = self.span.mesh([*self.kinks, fmpq(0)])
        if self.flat:
            return marks[0] if low is None or high is None else fmpq(((low + high) / 2).floor())
        steps = [side * step for step in _LADDER[7:60:2] for side in (-1, 1)]
        mesh = self.span.mesh([*marks, *(mark + step for mark in marks for step in steps)])
        return summit(self.weight, mesh, integers, fmpq(1, 1000)).place

    def _edge(self, side: int, drop: float) -> fmpq:
        """Where distance^degree·weight has fallen for good by a factor of exp(drop)."""
        end = self.span.high if side > 0 else self.span.low
        if end is not None and (self.flat or end == self.mode):
            return end

        def height(step: fmpq) -> float:
            return logarithm(self.weight(self.mode + side * step)) + self.degree * _log(step)

        steps, heights = list[fmpq](), list[float]()
        for step in (step for step in _LADDER if step >= 1 or not self.span.integers):
            if not self.span.reaches(self.mode + side * step):
                break
            steps.append(step)
            heights.append(height(step))
            if step >= _FAR and heights[-1] < max(heights) - drop:
                break
        least = max(heights, default=0) - drop
        count = max((i + 1 for i, each in enumerate(heights) if each > least), default=0)
        if count == len(steps):
            if end is not None:
                return end
            if heights[-1] > heights[-2] + 1e-6:
                raise Unbounded
            return self.mode + side * _FAR
        near, far = steps[max(count - 1, 0)], steps[count]
        while far > near * fmpq(9, 8) + int(self.span.integers):
            middle = halfway(near, far, self.span.integers)
            if far >= 16 * near:
                middle = halfway_in_scale(near, far)
            near, far = (middle, far) if height(middle) > least else (near, middle)
        return fmpq(self.mode + side * far)

    def between(self, low: fmpq, high: fmpq) -> fmpq:
        """Halfway, but in scale where a heavy tail makes the ends very unlike."""
        near, far = sorted((low - self.mode, high - self.mode), key=abs)
        if abs(far) < 64 * (unit := max(abs(near), fmpq(1))):
            return halfway(low, high)
        offset = halfway_in_scale(unit, far)
        return to_tolerance(self.mode + offset, abs(offset) / 8)

    def mesh(self, count: int) -> list[fmpq]:
        """`count` points between landmarks, and a ladder that leads away from each kink."""
        if self.span.integers and self.high - self.low <= count:
            return self.span.mesh(self.low + j for j in range(int(self.high - self.low) + 1))
        inner = [] if self.flat else [*self.kinks, self.mode]
        marks = sorted({self.low, self.high, *inner})
        places = [x for pair in pairwise(marks) for x in chebyshev_mesh(*pair, count)]
        top = _log((self.high - self.low) / count**2 + fmpq(1, 2**200)) / math.log(2)
        bottom = min(top - 8, 0 if top > 100 else -6)
        rungs = {round(bottom + (top - bottom) * k / count) for k in range(count)}
        for mark in inner:
            places += [mark + side * fmpq(2) ** rung for rung in rungs for side in (-1, 1)]
        return self.span.mesh([*marks, *places])

    @cached_property
    def coarse(self) -> list[fmpq]:
        return self.mesh(8)

    @cached_property
    def fine(self) -> list[fmpq]:
        return self.mesh(2 * self.degree + 12)


def leja_points(regions: Sequence[WeightedRegion], count: int) -> list[fmpq]:
    """Points chosen in turn where the weight times the distances to the others is largest.

    They are spread as the peaks and the zeros of extremal polynomials are. There may be too few.
    """
    origin = regions[0].mode
    pairs = {x: region for region in regions for x in region.mesh(6 * count + 12)}
    places, chosen, never = list(pairs), list[fmpq](), -math.inf
    scores = [logarithm(region.weight(x)) for x, region in pairs.items()]
    offsets: list[Any] = [x - origin for x in places]
    log: Callable[[Any], float] = _log
    if max(map(abs, offsets)) < 2**1000:
        offsets, log = list(map(float, offsets)), math.log
    while len(chosen) < count and (top := max(scores)) > never:
        chosen.append(places[best := scores.index(top)])
        at, pairings = offsets[best], zip(scores, offsets, strict=True)
        scores = [score + log(abs(x - at)) if x != at else never for score, x in pairings]
    return sorted(chosen)
