"""The primal simplex method for any event, on ever finer grids, so that it never walks over 0..n.

The point that enters is in the middle of a dip of the interpolant beside a node, and at least one
grid step from it, or is the nearest point of the event to such a dip. It is found on a fixed-point
copy of the interpolant; only the last word is exact.
"""

from bisect import bisect_left, bisect_right
from math import isqrt

from polycert.provers.tails.basis import Basis
from polycert.provers.tails.fixed_point_interpolant import FixedPointInterpolant
from polycert.provers.tails.newton import jump
from polycert_checker.rules.tails.events import Runs, contains
from polycert_checker.rules.tails.interpolant import Interpolant
from polycert_checker.rules.tails.statement import Bits

# On a finer grid than this, the pivots that are left cost less than Newton's method.
WORTH_A_JUMP = 8
STEPWISE = 0  # the grid on which a node near the mean gives way only to its neighbour


class _Simplex:
    def __init__(self, bits: Bits, basis: Basis, runs: Runs, accuracy: int) -> None:
        self.basis, self.runs, self.pivots = basis, runs, 0
        self.interpolant = FixedPointInterpolant(bits, basis.nodes, runs, accuracy)

    def pivot(self, entering: int) -> int:
        """Weight moves to `entering` from every second node, until the one returned has none."""
        nodes, tops = self.basis.nodes, self.basis.tops
        place = bisect_left(nodes, entering)
        losing = [*range(place - 1, -1, -2), *range(place, len(nodes), 2)]
        ratios = [abs(tops[index] * (entering - nodes[index])) for index in losing]
        least = min(ratios)
        tied = [index for index, ratio in zip(losing, ratios, strict=True) if ratio == least]
        self.pivots += 1  # ties are broken erratically, so that degenerate pivots do not cycle
        leaving: int = nodes[min(tied, key=lambda index: hash((self.pivots, index)))]
        self.basis.exchange(leaving, entering)
        self.interpolant.remove(leaving)
        self.interpolant.add(entering)
        return leaving

    def _dip(self, node: int, limit: int, grid: int) -> int | None:
        """About the middle of a stretch from `node` towards `limit` below the node's own level."""
        interpolant = self.interpolant
        start, side = interpolant.place(node), 1 if limit > node else -1
        least = grid * interpolant.unit if grid > 1 else abs(interpolant.place(node + side) - start)
        room = abs(interpolant.place(limit) - start)
        level = interpolant.one * contains(self.runs, node) - interpolant.tolerance

        def is_past(doublings: int) -> bool:
            return (
                interpolant.height(interpolant.point_at(start + side * (least << doublings)))
                >= level
            )

        if room < least * min(grid, 2) or is_past(0):
            return None
        if grid == STEPWISE and not interpolant.is_far(node):
            return node + side
        past = least << bisect_left(range((room // least).bit_length()), True, 1, key=is_past)
        if past > room and grid <= 1 and limit in self.basis:
            left, right = sorted((node, limit))  # a wide pair closes on the atom that it stands for
            if (atom := self.basis.balance_point(left, right)) is not None and left <= atom < right:
                return max(atom, left + 1)
        stride = room // 2 if past > room else 3 * past // 8
        return interpolant.point_at(start + side * max(stride, least))

    def _best_in(self, gap: int, grid: int) -> int | None:
        """The best point to enter that a local search finds just before the node of index `gap`."""
        nodes, n = self.basis.nodes, self.basis.n
        left, right = nodes[gap - 1] if gap else -1, nodes[gap] if gap < len(nodes) else n + 1
        if right - left == 1:
            return None
        sides = [(left, min(right, n)), (right, max(left, 0))]
        dips = {self._dip(node, limit, grid) for node, limit in sides if 0 <= node <= n}
        points = {0, n}
        for dip in (left, right, *(dip for dip in dips if dip is not None)):
            after = bisect_right(self.runs, dip, key=lambda run: run[0])
            points.update([dip], *self.runs[max(after - 2, 0) : after + 1])
        depths = [
            (self.interpolant.depth(point), point) for point in points if left < point < right
        ]
        return max((each for each in depths if each[0] is not None), default=(0, None))[1]

    def is_sure(self) -> bool:
        pairs = zip(self.basis.nodes, self.basis.tops, strict=True)
        return all(top == 0 or contains(self.runs, node) for node, top in pairs)

    def sweep(self, grid: int) -> bool:
        """Try each gap, for at most as many pivots. True if there were any.

        A node that leaves has mostly been half of a pair, and the next dip is past its partner.
        """
        before, gaps = self.pivots, range(len(self.basis.nodes) + 1)
        pending = list(gaps)
        while pending and self.pivots < before + len(gaps) and not self.is_sure():
            if (entering := self._best_in(pending.pop(), grid)) is not None:
                vacated = self.basis.index(self.pivot(entering))
                pending += [gap for gap in (vacated - 1, vacated + 1) if gap in gaps]
        return self.pivots > before

    def reach(self) -> int:
        """How far from a node the interpolant still dips below the indicator; 0 if nowhere."""
        distances, nodes = [0], self.basis.nodes
        for gap in range(len(nodes) + 1):
            if (point := self._best_in(gap, 1)) is not None:
                ends = nodes[max(gap - 1, 0) : gap + 1]
                distances.append(min(self.interpolant.distance(point, end) for end in ends))
        return max(distances)


def maximise(bits: Bits, basis: Basis, runs: Runs, accuracy: int) -> Basis:
    """Pivot a law until it gives the event its largest probability.

    The accuracy doubles when the exact test finds a dip of less than about 2^-accuracy.
    """
    simplex = _Simplex(bits, basis, runs, accuracy)
    grid = 4 * isqrt(int((bits.n * bits.p * (1 - bits.p) / bits.k).floor())) + 1
    fresh = True
    while not simplex.is_sure():
        reach, better = simplex.reach(), None
        if reach == 0:
            if (entering := Interpolant(simplex.basis.nodes, runs).violation(bits.n)) is None:
                break
            if simplex.interpolant.depth(entering) is None:  # as when the event is nearly sure
                accuracy *= 2
                simplex.interpolant = FixedPointInterpolant(
                    bits, simplex.basis.nodes, runs, accuracy
                )
            else:
                simplex.pivot(entering)
        elif reach <= 2 * bits.k and simplex.pivots == 0:  # as when atoms were just rounded
            simplex.sweep(STEPWISE)
        elif fresh and reach >= WORTH_A_JUMP:
            better = jump(bits, simplex.basis, simplex.interpolant, 1)
        else:
            grid, before = max(min(grid // 2, reach), 1), simplex.pivots
            while simplex.sweep(grid):
                pass
            if grid >= WORTH_A_JUMP and simplex.pivots > before and not simplex.is_sure():
                better = jump(bits, simplex.basis, simplex.interpolant, grid)
        if better and better.mass(runs) > simplex.basis.mass(runs):  # rounding may lose ground
            simplex = _Simplex(bits, better, runs, accuracy)
        fresh = False
    return simplex.basis
