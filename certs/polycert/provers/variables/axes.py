"""One piece of a variable's set: its simple values, and a logarithmic coordinate along it."""

from collections.abc import Iterator, Sequence
from random import Random

from flint import arb

from polycert.numerics.compiled import compiled
from polycert_checker.forms.sets import Piece

Ends = tuple[arb | None, arb | None]
AT_END = 50.0  # from this coordinate on, a closed end is met exactly
FARTHEST = 120.0
_PLAIN = (1, 0, 2, -1, 0.5, 3, -2, 10, 4, 5, -0.5, 100)
_SHARES = (0.5, 0.25, 0.75)
_DECADES = (1, 1, 1, 2, 2, 2, 3, 3, 4, 4, 5, 6, 8, 10, 13, 20, 30)


class Axis:
    """The ends may depend on the variables before, so most methods take their values."""

    def __init__(self, piece: Piece, earlier: Sequence[str]) -> None:
        self.piece = piece
        self._ends = [None if end is None else compiled(end, earlier) for end in piece[:2]]

    def ends(self, earlier: Sequence[arb]) -> Ends:
        low, high = (None if end is None else end(earlier) for end in self._ends)
        if self.piece.integers:
            return low and low.lower().ceil(), high and high.upper().floor()
        return low, high

    def holds(self, ends: Ends, value: arb) -> bool:
        """Whether the value seems to be in the piece."""
        (low, high), piece = ends, self.piece
        if not value.is_finite() or (piece.integers and not value.is_integer()):
            return False
        if low is not None and (not value > low if piece.low_open else value < low):
            return False
        return high is None or (value < high if piece.high_open else not value > high)

    def simple(self, ends: Ends) -> Iterator[arb]:
        """Values that a person would try, the likeliest first. Some are outside the piece."""
        low, high = ends
        inside = [] if low is None or high is None else [low + s * (high - low) for s in _SHARES]
        steps = [low + step for step in (1, 2) if low is not None]
        steps += [high - step for step in (1, 2) if high is not None]
        plain = [arb(value) for value in _PLAIN]
        for value in (*plain[:2], low, high, *inside[:1], *plain[2:5], *steps, *inside, *plain[5:]):
            if value is not None:
                yield self._snapped(value)

    def drawn(self, ends: Ends, earlier: Sequence[arb], random: Random) -> arb:
        """A random value: simple, anywhere, or close to an end, to zero or to another variable."""
        kind, (low, high) = random.random(), ends
        if kind < 0.12:
            value = random.choice([low, high, *earlier]) or arb(1)
        elif kind < 0.3:
            value = arb(random.choice(_PLAIN))
            if low is not None and high is not None:
                value = low + (high - low) * random.choice((0.5, *_SHARES))
        elif kind < 0.6:
            anchor = random.choice([low, high, None, *earlier[-2:]]) or arb(0)
            decade = random.choice(_DECADES) * random.choice((-1, 1))
            decade = abs(decade) - 1 if self.piece.integers else decade
            offset = random.randint(1, 9) * arb(10) ** decade * random.choice((-1, 1))
            value = anchor + offset if self.holds(ends, anchor + offset) else anchor - offset
        else:
            value = arb.nan()
        if self.holds(ends, value := self._snapped(value)):
            return value
        return self.value(ends, random.gauss(0, 1.6 if random.random() < 0.7 else 5))

    def value(self, ends: Ends, coordinate: float) -> arb:
        low, high = ends
        if low is not None and coordinate <= -AT_END and not self.piece.low_open:
            return low
        if high is not None and coordinate >= AT_END and not self.piece.high_open:
            return high
        t = arb(max(-FARTHEST, min(coordinate, FARTHEST)))
        if low is None:
            return self._snapped(t.sinh() if high is None else high - (-t).exp())
        return self._snapped(low + (t.exp() if high is None else (high - low) / (1 + (-t).exp())))

    def coordinate(self, ends: Ends, value: arb) -> float:
        """The inverse of `value`, but an end gives a place near it, from which descent can move."""
        low, high = ends
        if low is None and high is None:
            return float(value.asinh())
        near = arb(0.4 if self.piece.integers else 2.0**-12)
        gaps = arb(1) if low is None else value - low, arb(1) if high is None else high - value
        above, below = (gap if gap > 0 else near for gap in gaps)
        return float((above / below).log())

    def _snapped(self, value: arb) -> arb:
        return (value.mid() + 0.5).mid().floor() if self.piece.integers else value
