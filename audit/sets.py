"""Sets of numbers, and searches along them."""

import math
from collections.abc import Callable, Iterable
from fractions import Fraction
from itertools import pairwise
from typing import NamedTuple

from audit.arithmetic import Real, is_exact, is_infinite, order, plainest, rounded

Height = Callable[[Real], Real]
SIMPLE = [0, *(Fraction(a, b) for b in (1, 2, 3, 4) for a in (1, -1, 2, -2, 3, -3))]
FAR = [1e12, 1e20, 1e40]
CLOSE = [1e-6, 1e-9, 1e-12]
GOLDEN = (math.sqrt(5) - 1) / 2


class Stretch(NamedTuple):
    low: Real
    high: Real
    kind: str  # the head of an interval, or `..`

    def holds(self, x: Real) -> bool:
        if is_infinite(x) or (self.kind == ".." and type(x) is not int):
            return False
        above, below = order(x, self.low), order(self.high, x)
        return above >= (self.kind[0] == "(") and below >= (self.kind[1] == ")")

    def floats(self) -> tuple[float, float]:
        return float(rounded(self.low)), float(rounded(self.high))

    def count(self) -> float:
        """How many points it has."""
        if self.kind != ".." or is_infinite(self.low) or is_infinite(self.high):
            return math.inf
        return max(0, self.high - self.low + 1)

    def marks(self) -> list[Real]:
        """Exact points, at which a pole or an equality is most likely: the ends come first."""
        ends = [end for end in (self.low, self.high) if is_exact(end)]
        middle = [Fraction(sum(ends), 2)] * (len(ends) == 2)
        points = map(plainest, [*ends, *middle, *SIMPLE])
        return [x for x in dict.fromkeys(points) if self.holds(x)]

    def grid(self, size: int) -> list[Real]:
        """Floats or integers in order, that crowd towards finite ends and 0, and reach far out."""
        if self.count() <= 8 * size:
            return list(range(self.low, self.high + 1))
        low, high = self.floats()
        points, width = [], high - low
        if width < math.inf:
            shares = [math.sin(math.pi / 2 * i / size) ** 2 for i in range(1, size)]
            shares += [*CLOSE, *(1 - share for share in CLOSE)]
            points += [low + width * share for share in shares]
        if width > size:
            steps = [math.sinh(12 * i / size) for i in range(size // 3)]
            steps += [27 * 4e6 ** (6 * i / size) for i in range(size // 6)] + CLOSE + FAR
            starts = {x for x in (low, high, 0.0) if low <= x <= high and math.isfinite(x)}
            points += [x + sign * step for x in starts for step in steps for sign in (-1, 1)]
        inside = {x for x in points if low < x < high}
        return sorted({*map(round, inside), *self.marks()} if self.kind == ".." else inside)


def largest(f: Height, stretch: Stretch, size: int, peaks: int) -> tuple[Real, Real]:
    """The most that `f` was seen to be and where: on a grid, and up the best peaks from there."""
    points = stretch.grid(size)
    seen = [(f(x), x) for x in points]
    if len(points) < stretch.count():
        around = {i: (max(i - 1, 0), min(i + 1, len(points) - 1)) for i in range(len(points))}
        tops = [i for i, near in around.items() if seen[i][0] >= max(seen[j][0] for j in near)]
        climb = _climb_integers if stretch.kind == ".." else _climb
        tops = sorted(tops, key=seen.__getitem__)[-peaks:]
        first = [climb(f, *(points[i] for i in around[top]), 10) for top in tops]
        seen += [climb(f, low, high, 30)[0] for _, low, high in sorted(first)[-3:]]
    return max(seen, default=(-math.inf, None))


def _climb(f: Height, low: float, high: float, steps: int) -> tuple[tuple, float, float]:
    """Golden section: the best height with its point, and the interval that is left."""

    def probe(start: float, end: float) -> tuple[Real, float]:
        x = min(max(start + GOLDEN * (end - start), low), high)
        return f(x), x

    left, right = probe(high, low), probe(low, high)
    for _ in range(steps):
        if left < right:
            low, left = left[1], right
            right = probe(low, high)
        else:
            high, right = right[1], left
            left = probe(high, low)
    return max(left, right), low, high


def _climb_integers(f: Height, low: int, high: int, steps: int) -> tuple[tuple, int, int]:
    for _ in range(steps):
        if low < high:
            middle = (low + high) // 2
            low, high = (middle + 1, high) if f(middle) < f(middle + 1) else (low, middle)
    return (f(low), low), low, high


def with_crossings(f: Height, points: Iterable[Real], halvings: float = math.inf) -> list[Real]:
    """The points, with a close pair around each change of sign between them."""
    found = set(points)

    def signed(x: Real) -> tuple[Real, int]:
        return x, order(f(x), 0)

    pending = [(*pair, 0) for pair in pairwise(map(signed, sorted(found)))]
    for (low, at_low), (high, at_high), depth in pending:
        if at_low != at_high:
            middle = (low + high) // 2 if type(low) is int else (low + high) / 2
            if depth < halvings and low < middle < high:
                between = signed(middle)
                pending.append(((low, at_low), between, depth + 1))
                pending.append((between, (high, at_high), depth + 1))
            else:
                found.update((low, high))
    return sorted(found)


def roots(f: Height, points: list[float]) -> list[float]:
    """Where `f` changes sign. Cells near a change are halved for as long as more changes show."""
    signs = {x: f(x) > 0 for x in points}
    cells: list[tuple[float, float]] = []
    for _ in range(6):
        every = list(pairwise(sorted(signs)))
        places = [i for i, (low, high) in enumerate(every) if signs[low] != signs[high]]
        is_same, cells = len(places) == len(cells), [every[i] for i in places]
        if is_same or len(cells) < 3:
            break
        for low, high in {cell for i in places for cell in every[max(i - 4, 0) : i + 5]}:
            signs[(low + high) / 2] = f((low + high) / 2) > 0
    found = []
    for low, high in cells:
        at_low = signs[low]
        for _ in range(20):
            middle = (low + high) / 2
            low, high = (middle, high) if (f(middle) > 0) == at_low else (low, middle)
        found.append((low + high) / 2)
    return found
