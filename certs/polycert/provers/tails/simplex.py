"""The primal simplex method for any event, on ever finer grids, so that it never walks over 0..n.

The point that enters is a local minimum of the interpolant on the grid, or the nearest point of the
event to one. It is found on a sketch of the interpolant; only the last word is exact.
"""

from bisect import bisect_left, bisect_right
from itertools import pairwise
from math import isqrt

from polycert.provers.tails.basis import Basis
from polycert.provers.tails.newton import jump
from polycert.provers.tails.sketch import Sketch
from polycert_checker.tails.events import Runs, contains
from polycert_checker.tails.interpolant import Interpolant
from polycert_checker.tails.statement import Bits

# On a finer grid than this, the pivots that are left cost less than Newton's method.
WORTH_A_JUMP = 8


class _Simplex:
    def __init__(self, bits: Bits, basis: Basis, runs: Runs, accuracy: int) -> None:
        self.basis, self.runs, self.pivots = basis, runs, 0
        self.sketch = Sketch(bits, basis.nodes, runs, accuracy)

    def pivot(self, entering: int) -> None:
        """Weight moves to `entering` from every second node, counting from its neighbours."""
        nodes, tops = self.basis.nodes, self.basis.tops
        place = bisect_left(nodes, entering)
        losing = [*range(place - 1, -1, -2), *range(place, len(nodes), 2)]
        ratios = [abs(tops[index] * (entering - nodes[index])) for index in losing]
        least = min(ratios)
        tied = [index for index, ratio in zip(losing, ratios, strict=True) if ratio == least]
        self.pivots += 1  # ties are broken erratically, so that degenerate pivots do not cycle
        leaving = nodes[min(tied, key=lambda index: hash((self.pivots, index)))]
        self.basis.exchange(leaving, entering)
        self.sketch.remove(leaving)
        self.sketch.add(entering)

    def _dip(self, start: int, stride: int, room: int) -> int:
        """About where the interpolant stops falling, within `room` strides of `start`."""

        def falls(distance: int) -> bool:
            point = start + stride * distance
            return self.sketch.height(point + stride) < self.sketch.height(point)

        if room == 0 or not falls(0):
            return start
        near, far = 0, room
        while far - near > 1 + near // 8:
            middle = min(2 * near + 1, (near + far) // 2)
            if near >= 3 and far > 8 * near:
                middle = isqrt(near * far)
            near, far = (middle, far) if falls(middle) else (near, middle)
        return start + stride * far

    def _best_between(self, left: int, right: int, grid: int) -> int | None:
        """The point furthest below the indicator that a local search finds between two nodes."""
        low, high = left // grid * grid + grid, (right - 1) // grid * grid
        room = (high - low) // grid
        dips = {self._dip(low, grid, room), self._dip(high, -grid, room)} if room >= 0 else set()
        points = {0, self.basis.n, *dips}
        for dip in (left, *dips, right):
            after = bisect_right(self.runs, dip, key=lambda run: run[0])
            points.update(end for run in self.runs[max(after - 2, 0) : after + 1] for end in run)
        slacks = [(self.sketch.slack(point), point) for point in points if left < point < right]
        return min(slacks)[1] if slacks and min(slacks)[0] < -self.sketch.tolerance else None

    def _gaps(self) -> list[tuple[int, int]]:
        ends = pairwise([-1, *self.basis.nodes, self.basis.n + 1])
        return [(left, right) for left, right in ends if right - left > 1]

    def is_sure(self) -> bool:
        pairs = zip(self.basis.nodes, self.basis.tops, strict=True)
        return all(top == 0 or contains(self.runs, node) for node, top in pairs)

    def sweep(self, grid: int) -> bool:
        """Try each gap once. True if any gave a pivot."""
        before = self.pivots
        for left, right in self._gaps():
            if (entering := self._best_between(left, right, grid)) is not None:
                self.pivot(entering)
        return self.pivots > before

    def reach(self) -> int:
        """How far from a node the interpolant still dips below the indicator; 0 if nowhere."""
        distances = [0]
        for left, right in self._gaps():
            if (point := self._best_between(left, right, 1)) is not None:
                ends = [end for end in (left, right) if end in self.basis]
                distances.append(min(self.sketch.distance(point, end) for end in ends))
        return max(distances)


def maximise(bits: Bits, basis: Basis, runs: Runs, accuracy: int) -> Basis:
    """Pivot a law until it gives the event its largest probability.

    Dips of the interpolant by less than about 2^-accuracy are left to the exact test.
    """
    simplex = _Simplex(bits, basis, runs, accuracy)
    grid = 4 * isqrt(int((bits.n * bits.p * (1 - bits.p) / bits.k).floor())) + 1
    fresh = True
    while not simplex.is_sure():
        reach = simplex.reach()
        if fresh and reach >= WORTH_A_JUMP and (better := jump(bits, basis, simplex.sketch, 1)):
            simplex = _Simplex(bits, better, runs, accuracy)
            reach = simplex.reach()
        fresh = False
        if reach == 0:
            if (entering := Interpolant(simplex.basis.nodes, runs).violation(bits.n)) is None:
                break
            simplex.pivot(entering)
            continue
        grid, before = 1 << max(min(grid // 2, reach).bit_length() - 1, 0), simplex.pivots
        while simplex.sweep(grid) and not simplex.is_sure():
            pass
        promising = grid >= WORTH_A_JUMP and simplex.pivots > before and not simplex.is_sure()
        if promising and (better := jump(bits, simplex.basis, simplex.sketch, grid)):
            simplex = _Simplex(bits, better, runs, accuracy)
    return simplex.basis
