"""Taylor cells that find their own cuts, and say why they fail."""

from functools import lru_cache
from itertools import groupby, pairwise
from math import cos, pi
from typing import NamedTuple

from flint import arb, arb_poly, fmpq

from polycert.numerics.rounding import ball_exponent
from polycert_checker.enclosures.taylor import Clearance, Expansion, Taylor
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

    cuts: tuple[fmpq, ...] = ()
    miss: TaylorMiss | None = None
    _expansion: Expansion
    _sampled: tuple[arb_poly, list[float]] | None = None

    def model(self, expansion: Expansion) -> tuple[arb_poly, arb]:
        self._expansion = expansion
        return super().model(expansion)

    def is_positive(self, poly: arb_poly, slack: arb) -> bool:
        error = slack.upper()
        if not poly[0] > error:
            return self._missed(fmpq(0), poly[0])
        clearance = Clearance(poly, error)
        if not self.cuts and clearance.holds(self.marks[0], self.marks[-1]):
            return True
        grid = _grid(3 * poly.length() // 2 + 4, self.anchored)
        minima = self._minima(poly, error, grid)
        ends = [(poly(end).mid(), end) for end in (grid[0], grid[-1])]
        value, place = min(ends + [each[:2] for each in minima])
        if not value > error * 1.125:
            return self._missed(balls.midpoint(place), value)
        marks = [*self.marks]
        # The slope at a cut, times the width over the degree, must stay below the margin.
        gain = (poly.length() * len(minima)).bit_length() - 6
        for value, place, bend in minima:
            power = min(ball_exponent(value - error) - ball_exponent(bend) + gain, -8)
            scale = 1 << min(-power, 4 * balls.bits())
            marks.append(fmpq((place * scale + 0.5).mid().floor().fmpz(), scale))
        pending = [(low, high, 0) for low, high in pairwise(_distinct(marks))]
        while pending:
            low, high, halvings = pending.pop()
            if not clearance.holds(low, high):
                marks.append(middle := (low + high) / 2)
                if halvings == _MAX_HALVINGS or not clearance.lowest(middle) > 0:
                    return self._missed(middle, poly(middle))
                pending += [(low, middle, halvings + 1), (middle, high, halvings + 1)]
        self.cuts = _distinct([*self.cuts, *marks])[1:-1]
        return True

    def _minima(self, poly: arb_poly, error: arb, grid: list[arb]) -> list[tuple[arb, arb, arb]]:
        """The value, place and second derivative wherever the slope turns upwards on the grid."""
        slope = poly.derivative()
        bend, rises, minima = slope.derivative(), self._rises(poly, grid), []
        for k, (left, right) in enumerate(pairwise(rises)):
            if not left < 0 <= right:
                continue
            low, high, share = grid[k], grid[k + 1], left / (left - right)
            place = (low + (high - low) * (share if share >= 0 else 0.5)).mid()  # else it is nan
            for _ in range(12):  # Newton's method, until a step is small beside the margin
                rise, curvature = slope(place), bend(place)
                better = (place - (move := rise / curvature)).mid()
                is_lost = not (move.is_finite() and low <= better <= high)
                value = poly(place := place if is_lost else better).mid()
                if is_lost or abs(rise * move) < 4 * abs(value).min(abs(value - error)):
                    break
            minima.append((value, place, curvature))
        return minima

    def _rises(self, poly: arb_poly, grid: list[arb]) -> list[float]:
        """The slopes, scaled to suit floats. The two sides of an abs have opposite ones."""
        if self._sampled is not None and (poly + self._sampled[0]).length() == 1:
            return [-rise for rise in self._sampled[1]]
        self._sampled = poly, [*map(float, map(poly.derivative() * (1 / poly[0]), grid))]
        return self._sampled[1]

    def is_analytic(self, term: Term) -> bool:
        """Spares the search for an identity where there can be none."""
        is_flat = all(c.contains(0) for c in self.expansion(term).at.coeffs())
        return is_flat and super().is_analytic(term)

    def _missed(self, place: fmpq, value: arb) -> bool:
        if self.miss is None or (self.miss.expansion.frozen and not self._expansion.frozen):
            self.miss = TaylorMiss(place, value, self._expansion)
        return False


def _distinct(marks: list[fmpq]) -> tuple[fmpq, ...]:
    """In rising order. A set would be slower, as an fmpq is slow to hash."""
    return tuple([mark for mark, _ in groupby(sorted(marks))])
