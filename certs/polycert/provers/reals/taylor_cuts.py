"""Taylor cells that find their own cuts, and say why they fail."""

from functools import lru_cache
from itertools import pairwise
from math import cos, pi
from typing import NamedTuple

from flint import arb, arb_poly, fmpq

from polycert.numerics.rounding import ball_exponent, to_multiple
from polycert_checker.enclosures.taylor import Expansion, Taylor, bernstein
from polycert_checker.enclosures.terms import Term
from polycert_checker.numbers import balls

_MAX_HALVINGS = 10


class TaylorMiss(NamedTuple):
    """The lowest point of a Taylor polynomial that was not shown to clear its error."""

    place: fmpq
    value: arb
    expansion: Expansion

    def noise(self) -> float:
        return ball_exponent(sum([c.rad() for c in self.expansion.at.coeffs()], arb(0)))

    def remainder(self, back: int = 0) -> float:
        over = self.expansion.over
        return ball_exponent(over[max(over.prec - 1 - back, 0)])

    def decay(self) -> float:
        """The bits that each further order is likely to gain."""
        return (max(self.remainder(6), self.remainder(7)) - max(map(self.remainder, (0, 1)))) / 6


@lru_cache(maxsize=64)
def _grid(count: int, anchored: bool) -> list[arb]:
    points = [-cos(pi * k / count) for k in range(count + 1)]
    return [arb((point + 1) / 2 if anchored else point) for point in points]


class CuttingTaylor(Taylor):
    """Cuts a polynomial at its minima, between which its Bernstein coefficients are positive."""

    cuts: frozenset[fmpq] = frozenset()
    miss: TaylorMiss | None = None
    _expansion: Expansion

    def model(self, expansion: Expansion) -> tuple[arb_poly, arb]:
        self._expansion = expansion
        return super().model(expansion)

    def is_positive(self, poly: arb_poly, slack: arb) -> bool:
        error = slack.upper()
        if not poly[0] > error:
            return self._missed(fmpq(0), poly[0])
        lowest = poly - error
        if all(c > 0 for c in bernstein(lowest, self.marks[0], self.marks[-1])):
            return True
        grid = _grid(2 * poly.length(), self.anchored)
        values = [poly(point).mid() for point in grid]
        slope = poly.derivative()
        bend = slope.derivative()
        minima = [(values[0], grid[0]), (values[-1], grid[-1])]
        for k in range(len(grid)):
            before, after = max(k - 1, 0), min(k + 1, len(grid) - 1)
            if values[before] >= values[k] <= values[after]:
                place = _newton(slope, bend, grid[before], grid[k], grid[after])
                minima.append((poly(place).mid(), place))
        value, place = min(minima)
        if not value > error * 1.125:
            return self._missed(balls.midpoint(place), value)
        marks = {*self.marks}
        for value, place in minima[2:]:
            unit = fmpq(2) ** int(
                min(ball_exponent(value - error) - ball_exponent(bend(place)) - 4, -8)
            )
            marks.add(to_multiple(balls.midpoint(place), unit))
        pending = [(low, high, 0) for low, high in pairwise(sorted(marks))]
        while pending:
            low, high, halvings = pending.pop()
            if not all(c > 0 for c in bernstein(lowest, low, high)):
                marks.add(middle := (low + high) / 2)
                if halvings == _MAX_HALVINGS or not lowest(middle) > 0:
                    return self._missed(middle, poly(middle))
                pending += [(low, middle, halvings + 1), (middle, high, halvings + 1)]
        self.cuts |= marks - {*self.marks}
        return True

    def is_analytic(self, term: Term) -> bool:
        """Spares the search for an identity where there can be none."""
        is_flat = all(c.contains(0) for c in self.expansion(term).at.coeffs())
        return is_flat and super().is_analytic(term)

    def _missed(self, place: fmpq, value: arb) -> bool:
        if self.miss is None or (self.miss.expansion.frozen and not self._expansion.frozen):
            self.miss = TaylorMiss(place, value, self._expansion)
        return False


def _newton(slope: arb_poly, bend: arb_poly, low: arb, start: arb, high: arb) -> arb:
    """A zero of `slope` near `start`, or `start` if Newton's method leaves the bracket."""
    place, tolerance = start, arb(2) ** (-balls.bits() // 4)
    for _ in range(12):
        move = slope(place) / bend(place)
        place = (place - move).mid()
        if not (move.is_finite() and low <= place <= high):
            return start
        if abs(move) < tolerance:
            break
    return place
