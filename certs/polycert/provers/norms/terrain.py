"""Where a weight lives on a set: rational ends, kinks, and a mesh that sees every hill."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from flint import fmpq

from polycert.provers.norms import curves
from polycert.provers.norms.curves import logarithm, nearest
from polycert_checker.arithmetic import balls, constants, exact
from polycert_checker.norms.statement import X
from polycert_checker.sets import Piece
from polycert_grammar.numerals import leading_digits
from polycert_grammar.tree import Node, Op, free_names, walk

# Distances from a landmark: each twice the last, and then ever faster, as far as doubles go.
_LADDER = [fmpq(2) ** k for k in (*range(-40, -12, 4), *range(-12, 24))] + [
    fmpq(2) ** round(24 * 1.08**k) for k in range(48)
]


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
            value = (balls.upper if up else balls.lower)(constants.enclose(end, 2 * accuracy))
        nudge = (abs(value) if value != 0 else 1) / fmpq(4) ** accuracy
        mantissa, exponent = leading_digits(
            value + (nudge if up else -nudge), accuracy // 3 + 4, up
        )
        return mantissa * fmpq(10) ** exponent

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


def chebyshev_mesh(low: fmpq, high: fmpq, count: int) -> list[fmpq]:
    """About `count` points from low to high, closer together near the ends."""
    if low == high:
        return [low]
    unit = nearest((high - low) / (8 * count**2), (high - low) / (8 * count**2))
    start, steps = (low / unit).ceil(), float((high - low) / unit)
    shares = (math.sin(math.pi * k / (2 * count)) ** 2 for k in range(1, count))
    return [low, *((start + int(share * steps)) * unit for share in shares), high]


def within(mesh: Sequence[fmpq], span: Span) -> Sequence[fmpq]:
    first = 0 if span.low is None else bisect_left(mesh, span.low)
    return mesh[first : len(mesh) if span.high is None else bisect_right(mesh, span.high)]


class Terrain:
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
        return curves.summit(self.weight, mesh, integers, fmpq(1, 1000)).place

    def _edge(self, side: int, drop: float) -> fmpq:
        end = self.span.high if side > 0 else self.span.low
        if end is not None and (self.flat or end == self.mode):
            return end
        steps = [step for step in _LADDER if step >= 1 or not self.span.integers]
        steps = [step for step in steps if self.span.reaches(self.mode + side * step)]
        heights = [
            logarithm(self.weight(self.mode + side * step)) + self.degree * math.log(step)
            for step in steps
        ]
        least = max(heights, default=0) - drop
        count = max((i + 1 for i, height in enumerate(heights) if height > least), default=0)
        if count == len(steps):
            if end is not None:
                return end
            if heights[-1] > heights[-2] + 1e-6:
                raise Unbounded
            count = steps.index(fmpq(2) ** 24)
        near, far = steps[max(count - 1, 0)], steps[count]
        while far > near * fmpq(9, 8) + int(self.span.integers):
            middle = (
                near * 2 ** ((far / near).floor().bit_length() // 2) if far > 4 * near else None
            )
            middle = curves.halfway(near, far, self.span.integers) if middle is None else middle
            height = logarithm(self.weight(self.mode + side * middle))
            near, far = (
                (middle, far) if height + self.degree * math.log(middle) > least else (near, middle)
            )
        return self.mode + side * far

    def mesh(self, count: int) -> list[fmpq]:
        """`count` points between landmarks, and a ladder that leads away from each kink."""
        if self.span.integers and self.high - self.low <= count:
            return self.span.mesh(self.low + j for j in range(int(self.high - self.low) + 1))
        inner = [] if self.flat else [*self.kinks, self.mode]
        marks = sorted({self.low, self.high, *inner})
        places = [x for pair in pairwise(marks) for x in chebyshev_mesh(*pair, count)]
        first, last = (self.high - self.low) / count**2, (self.high - self.low) / 2**40
        for mark in inner:
            steps = [step for step in _LADDER if min(last, fmpq(1, 64)) < step < first][-count:]
            places += [mark + side * step for step in steps for side in (-1, 1)]
        return self.span.mesh([*marks, *places])

    @cached_property
    def coarse(self) -> list[fmpq]:
        return self.mesh(8)

    @cached_property
    def fine(self) -> list[fmpq]:
        return self.mesh(2 * self.degree + 12)


def leja_points(terrains: Sequence[Terrain], count: int) -> list[fmpq]:
    """Points chosen in turn where the weight times the distances to the others is largest.

    They are spread as the peaks and the zeros of extremal polynomials are. There may be too few.
    """
    origin = terrains[0].mode
    pairs = {x: terrain for terrain in terrains for x in terrain.mesh(6 * count + 12)}
    places, offsets = list(pairs), [float(x - origin) for x in pairs]
    scores, chosen = [logarithm(terrain.weight(x)) for x, terrain in pairs.items()], list[fmpq]()
    log, never = math.log, -math.inf
    while len(chosen) < count and (top := max(scores)) > never:
        chosen.append(places[best := scores.index(top)])
        at = offsets[best]
        pairings = zip(scores, offsets, strict=True)
        scores = [score + log(abs(x - at)) if x != at else never for score, x in pairings]
    return sorted(chosen)
