"""The polynomial with the largest value or slope at a point, among those of weighted mean size 1.

Its zeros are all real. With the others held, the best place for one zero is a weighted median. The
Hessian is diagonal in these moves, so sweeps of them converge quadratically. For a sum they are
the pivots of the simplex method, and a cut inside [j, j + 1] is a zero at j.
"""

from collections.abc import Callable
from itertools import accumulate, pairwise
from math import prod

from flint import arb, arb_mat, arb_poly, fmpq

from polycert.numerics.rounding import to_tolerance
from polycert.provers.norms.exchange import Extremal, midpoints
from polycert.provers.norms.weight_mesh import WeightedRegion
from polycert_checker.numbers import balls

_SWEEPS = 100
_NEWTON_STEPS = 60
_PATIENCE = 4  # sweeps without progress


class Medians:
    """`moments(z)` is the row of the moments about `centre`, of the weight up to z."""

    def __init__(
        self,
        regions: list[WeightedRegion],
        moments: Callable[[fmpq], arb_mat],
        whole: arb_mat,
        centre: fmpq,
    ) -> None:
        self.regions, self.moments, self.whole, self.centre = regions, moments, whole, centre
        self.integers, self.size = regions[0].span.integers, whole.ncols()
        self.low = min(region.low for region in regions)
        self.high = max(region.high for region in regions) + int(self.integers)

    def _zero(self, cut: fmpq) -> fmpq:
        return fmpq(cut.floor()) if self.integers else cut

    def _vanishing(self, cuts: list[fmpq]) -> arb_poly:
        return midpoints(arb_poly.from_roots([arb(self._zero(cut) - self.centre) for cut in cuts]))

    def _column(self, poly: arb_poly) -> arb_mat:
        return arb_mat(self.size, 1, [poly[k] for k in range(self.size)])

    def _primitive(self, rows: list[arb_mat], column: arb_mat) -> list[arb]:
        return [arb(0), *((row * column)[0, 0].mid() for row in (*rows, self.whole))]

    def _median(
        self,
        poly: arb_poly,
        others: list[tuple[fmpq, arb_mat]],
        old: tuple[fmpq, arb_mat],
        fine: fmpq,
    ) -> tuple[fmpq, arb_mat]:
        """The cut that halves ∫ ±poly·w, where the sign changes at each of the other cuts."""
        column = self._column(poly)
        values = self._primitive([row for _, row in others], column)
        steps = (a - b if i % 2 else b - a for i, (a, b) in enumerate(pairwise(values)))
        sums = [total.mid() for total in accumulate(steps, initial=arb(0))]
        half = (sums[-1] / 2).mid()
        if half.is_zero():
            return old
        i = next(i for i, total in enumerate(sums[1:]) if (total / half).mid() >= 1)
        target = values[i] + (-1) ** i * (half - sums[i])
        ends = [self.low, *(cut for cut, _ in others), self.high]
        low, high, rising = ends[i], ends[i + 1], (half > 0) == (i % 2 == 0)
        allowed = (sum((abs(b - a) for a, b in pairwise(values)), arb(0)) * fine).mid()
        (cut, row), first = old, None
        if not low < cut < high:
            row = self.moments(cut := self.regions[0].between(low, high))
        for _ in range(_NEWTON_STEPS):
            miss = ((row * column)[0, 0] - target).mid()
            first = abs(miss) if first is None else first
            if abs(miss) < allowed or (abs(miss) * 30 < first and not self.integers):
                break
            low, high = (low, cut) if (miss > 0) == rising else (cut, high)
            zero, trial = self._zero(cut), None
            weight = next((t.weight(zero) for t in self.regions if t.span.reaches(zero)), arb(0))
            slope = (weight * poly(arb(zero - self.centre))).mid()
            if ((slope > 0) if rising else (slope < 0)) and abs(miss / slope) < high - low:
                trial = to_tolerance(cut - miss / slope, allowed / abs(slope))
            cut = (
                trial
                if trial is not None and low < trial < high
                else self.regions[0].between(low, high)
            )
            row = self.moments(cut)
        return cut, row

    def _bound(self, cuts: list[tuple[fmpq, arb_mat]], functional: arb_mat) -> arb:
        """The largest level of the step function on these cuts that represents the functional."""
        rows = [self.whole * 0, *(row for _, row in cuts), self.whole]
        matrix = arb_mat([(b - a).entries() for a, b in pairwise(rows)]).transpose()
        try:
            levels = matrix.mid().solve(functional, algorithm="approx")
        except ZeroDivisionError:
            return arb.pos_inf()
        return max(abs(level.mid()) for level in levels.entries())

    def _third(self) -> fmpq:
        """A cut with about a third of the weight below it."""
        low, high = self.low, self.high
        for _ in range(_NEWTON_STEPS):
            cut = self.regions[0].between(low, high)
            if 0.2 < (share := float(self.moments(cut)[0, 0] / self.whole[0, 0])) < 0.4:
                break
            low, high = (cut, high) if share < 0.3 else (low, cut)
        return cut

    def _without_an_end(
        self, cuts: list[tuple[fmpq, arb_mat]], masses: list[arb]
    ) -> list[tuple[fmpq, arb_mat]]:
        """A zero that has left for infinity bounds nothing, and its cut may go anywhere else."""
        drops_first = masses[0] < masses[-1]
        kept = cuts[1:] if drops_first else cuts[:-1]
        inner = masses[2:-1] if drops_first else masses[1:-2]
        if inner:
            i = inner.index(max(inner))
            spare = self.regions[0].between(kept[i][0], kept[i + 1][0])
        else:
            spare = self._third()
        return sorted([*kept, (spare, self.moments(spare))], key=lambda pair: pair[0])

    def solve(self, at: fmpq, order: int, start: list[fmpq], tolerance: fmpq) -> Extremal:
        # A hair to the side, the point is never one of the zeros.
        hair = min(self.high - self.low, fmpq(1)) / 3 ** (balls.bits() // 3)
        offset = arb(at - self.centre + hair)
        powers = [prod([offset] * k, start=arb(1)) for k in range(self.size)]
        slopes = [k * powers[k - 1] for k in range(self.size)]
        functional = arb_mat(self.size, 1, slopes if order else powers).mid()

        def measured(poly: arb_poly) -> arb:
            return (poly.derivative() if order else poly)(offset).mid()

        cuts, line = [(cut, self.moments(cut)) for cut in start], arb_poly([0, 1])
        high, samples, idle, low = arb.pos_inf(), start, 0, arb(0)
        for _ in range(_SWEEPS):
            poly = self._vanishing(points := [cut for cut, _ in cuts])
            values = self._primitive([row for _, row in cuts], self._column(poly))
            masses = [abs(b - a).mid() for a, b in pairwise(values)]
            poly, before = poly * (1 / sum(masses, arb(0))), (low, high)
            low, lightest = abs(measured(poly)), (min(masses) / max(masses)).mid()
            choices = [cuts]
            if cuts and (lightest < 0.01 or self.integers):
                choices.append(self._without_an_end(cuts, masses))
            for choice in choices:
                if (bound := self._bound(choice, functional)) < high:
                    high, samples = bound, [cut for cut, _ in choice]
            moved = low > before[0] * (1 + tolerance) or high * (1 + tolerance) < before[1]
            if high <= low * (1 + tolerance) or (idle := 0 if moved else idle + 1) > _PATIENCE:
                break
            fine = tolerance / 64 * to_tolerance(size := lightest.max(arb(tolerance)), size / 4)
            for cut in points:
                old = next(pair for pair in cuts if pair[0] == cut)
                others = [pair for pair in cuts if pair is not old]
                rest = self._vanishing([cut for cut, _ in others])
                balanced = rest * arb_poly([-measured(rest * line), measured(rest)])
                new = self._median(balanced, others, old, fine)
                cuts = sorted([*others, new], key=lambda pair: pair[0])
        return Extremal(poly, self.centre, samples, points, tolerance)
