"""The search for the value at which a claim turns, driven by a margin.

A margin is positive just where the claim holds, and None where that is not known. A family whose
margin varies smoothly gets secant steps; the 1 and -1 of whole proofs get bisection.
"""

from collections.abc import Callable, Iterator

from flint import fmpq

from polycert.numerics.roots import crossing
from polycert.numerics.rounding import magnitude
from polycert.search import Guess, Unproved
from polycert.turning.grids import NEGLIGIBLE, Grid, Integers

PATIENCE = 12  # undecided values, each of which may have been slow, before the search gives up
RETREATS = 8  # tenfold steps away from a guess that does not bear a proof
FAR = [side * fmpq(10) ** power for power in (1000, 10_000) for side in (1, -1)]


class Meaningless(Exception):
    """Raised by a margin at a value that leaves a set or a model empty."""


class Search:
    """What is known of the claim at each value tried."""

    def __init__(self, margin: Callable[[fmpq], fmpq | int | None], grid: Grid) -> None:
        self.margin, self.grid = margin, grid
        self.margins: dict[fmpq, fmpq | int | None] = {}
        self.meaningless: set[fmpq] = set()
        self.undecided = 0

    def holds(self, value: fmpq) -> bool | None:
        if value not in self.margins:
            try:
                self.margins[value] = self.margin(value)
                self.undecided += self.margins[value] is None
            except Meaningless:
                self.margins[value] = None
                self.meaningless.add(value)
        return _truth(self.margins[value])

    def where(self, truth: bool | None) -> list[fmpq]:
        return [value for value, margin in self.margins.items() if _truth(margin) == truth]

    def edge(self, truth: bool, rising: bool) -> fmpq | None:
        """Of the values where the claim is known to be `truth`, the nearest to where it turns."""
        return (min if truth == rising else max)(self.where(truth), default=None)

    def locate(self) -> Guess | None:
        """Values on both sides of the turn, with no hint of where it is."""
        if (rising := self.explore(None)) is None:
            return None
        self.close_in(rising)
        return Guess(self.edge(not rising, rising), self.edge(rising, rising), rising)

    def follow(self, guess: Guess) -> None:
        """Try the values on both sides of a guess, and those within it if they are few."""
        grid, (low, high, rising) = self.grid, guess
        narrow = low is not None and high is not None and high - low <= grid.spacing(high)
        if low is not None and high is not None:
            if low <= 0 <= high and grid.is_sharp(low, high):
                low, high = (fmpq(0), fmpq(0)) if self.holds(fmpq(0)) else (low, high)
            elif narrow and grid.round(low, True) <= high:
                self.holds(grid.round(low, True))
        for truth in (True, False):
            if (end := high if truth == rising else low) is not None:
                self._retreat(end, truth, upwards=truth == rising)
        if narrow and not self.undecided and not low == high == 0:  # 0 has no nearest neighbour
            self.close_in(rising)

    def _retreat(self, end: fmpq, truth: bool, upwards: bool) -> None:
        """Move away from `end` in growing steps until the claim is shown to be `truth`."""
        grid = self.grid
        value, growth = grid.round(end, upwards), 2 if isinstance(grid, Integers) else 10
        for attempt in range(RETREATS + 2):
            if self.where(truth) or self.holds(value) == truth:
                return
            if value in self.meaningless and attempt:
                return
            if attempt < 2:
                value = grid.neighbour(value, upwards)
            else:
                stride = grid.spacing(value) * growth ** (attempt - 1)
                value = grid.round(value + stride if upwards else value - stride, upwards)

    def _probes(self, rising: bool | None) -> Iterator[fmpq]:
        """The grid's, with the negative ones last if 0 is undecided: `1/?` turns there too."""
        postponed = []
        for value in self.grid.probes():
            if value < 0 and self.holds(fmpq(0)) is None:
                postponed.append(value)
            else:
                yield value
        yield from postponed
        if rising is not None and not isinstance(self.grid, Integers) and not self.undecided:
            yield from FAR

    def explore(self, rising: bool | None) -> bool | None:
        """Find where the claim turns or loses its meaning, and return whether it is rising.

        `rising` is that answer if the claim's form gives it. None is returned if nothing is found.
        """
        for value in self._probes(rising):
            if rising is None or not self._is_implied(value, rising):
                self.holds(value)
            if rising is not None and self._meets_end(rising):
                return rising if self.where(True) else None
            if (self.where(True) and self.where(False)) or self.undecided >= PATIENCE:
                break
        for way in (True, False) if rising is None else ():
            if self._meets_end(way) and self.where(True) and not self.where(False):
                return way
        good, bad = self.where(True), self.where(False)
        if good and bad and min(good) < max(bad) and min(bad) < max(good):
            raise Unproved("the claim is not monotone in its `?`")
        return good[0] > bad[0] if good and bad else None

    def _is_implied(self, value: fmpq, rising: bool) -> bool:
        """Whether a monotone claim is already known at this value."""
        above, below = self.edge(rising, rising), self.edge(not rising, rising)
        return (above is not None and value > above) or (below is not None and value < below)

    def _meets_end(self, rising: bool) -> bool:
        """With one truth seen so far, go towards the other as far as the claim has a meaning.

        An integer at which a claim that held is undecided, as where it is undefined, is an end too.
        """
        truth = bool(self.where(True))
        if (truth and self.where(False)) or (near := self.edge(truth, rising)) is None:
            return False
        ends = self.where(None) if truth and isinstance(self.grid, Integers) else self.meaningless
        if not (ahead := [value for value in ends if (value < near) == (truth == rising)]):
            return False
        self._approach(near, min(ahead, key=lambda value: abs(value - near)), truth)
        return True

    def close_in(self, rising: bool) -> None:
        """Close in from both sides, around any stretch of values that stay undecided."""
        for truth in (True, False):
            near, far = self.edge(truth, rising), self.edge(not truth, rising)
            if near is not None and far is not None:
                self._approach(near, far, truth)

    def _approach(self, near: fmpq, far: fmpq, truth: bool) -> None:
        """Find the last value from `near` towards `far` at which the claim is shown `truth`."""
        grid, allowed = self.grid, self.undecided + PATIENCE

        def lead(value: fmpq) -> fmpq | int:
            """The margin, so signed that it is positive on the side of `near`."""
            if self.undecided >= allowed and value not in self.margins:
                return -1
            side = 1 if self.holds(value) == truth else -1
            return side * magnitude(fmpq(self.margins[value] or 0))

        while (middle := _between_in_scale(grid, *sorted((near, far)))) is not None:
            near, far = (middle, far) if lead(middle) > 0 else (near, middle)
        if isinstance(grid, Integers) or near * far > 0:
            unit = grid.spacing(min(abs(near), abs(far)))
            ends = sorted(int((end / unit).floor()) for end in (near, far))
            crossing(lambda steps: lead(grid.round(steps * unit, False)), *ends)


def _truth(margin: fmpq | int | None) -> bool | None:
    return None if margin is None else margin > 0


def _between_in_scale(grid: Grid, low: fmpq, high: fmpq) -> fmpq | None:
    """A value halfway in size, if the two differ in sign or are far apart in size."""
    if low < 0 < high:
        return fmpq(0)
    if high <= 0:
        mirrored = _between_in_scale(grid, -high, -low)
        return None if mirrored is None else -mirrored
    if low > 0 and high > 16 * low:
        return grid.round(low * 2 ** ((high / low).floor().bit_length() // 2), False)
    if low == 0 and not isinstance(grid, Integers) and high > NEGLIGIBLE:
        return grid.round(min(high / 10, high * high), False)
    return None
