"""The primal simplex method in balls, for two edges and a start that is near the optimum.

There a pivot splits a pair, and the next point to enter is beyond the node that is left alone. So
a pivot prices a point or two, in O(k) short products, and the checker's test has the last word.
"""

from bisect import bisect_left
from functools import reduce
from operator import mul

from flint import arb

from polycert.provers.tails.basis import EnclosedBasis
from polycert_checker import limits
from polycert_checker.numbers import balls
from polycert_checker.rules.tails.events import Runs, contains
from polycert_checker.rules.tails.interpolant import Interpolant, slopes
from polycert_checker.rules.tails.weights import far_side

FULL_TESTS = 40
PATIENCE = 4  # single steps of one atom, before its strides grow


def loosen(basis: EnclosedBasis, single: int, cells: list[int]) -> None:
    """Make the atom that moves most readily the single node, and the former single a pair.

    That atom's rounding disturbs the others least.
    """
    if not cells or single + 1 in basis or single == basis.n:
        return
    tops = dict(zip(basis.nodes, basis.tops, strict=True))
    # When the single moves by 1, a pair moves by its top over this.
    stiffness = {cell: abs((tops[cell + 1] - tops[cell]) * (cell - single)) for cell in cells}
    loosest = min(cells, key=lambda cell: stiffness[cell].mid())
    if not stiffness[loosest] < abs(tops[single]):
        return
    with balls.precision(basis.precision):
        basis.exchange(loosest + 1, single + 1)
    cells[cells.index(loosest)] = single


class Walk:
    """`_terms` has 1/ω'(x) at each node x on the far side, where ω vanishes at all nodes."""

    def __init__(self, runs: Runs, pivots: int) -> None:
        self._runs, self._pivots, self._tests = runs, pivots, FULL_TESTS
        self._terms: dict[int, arb] = {}
        self._optimal: list[int] = []

    def _is_far(self, basis: EnclosedBasis, point: int) -> bool:
        return contains(self._runs, point) != contains(self._runs, basis.axis.centre)

    def _is_below(self, basis: EnclosedBasis, point: int) -> bool:
        """Whether the interpolant is seen to be below the indicator at a point that is no node."""
        # The far side's interpolant less its indicator, over ω(point).
        excess = sum((term / (point - x) for x, term in self._terms.items()), arb(0))
        if self._is_far(basis, point):
            excess -= 1 / reduce(mul, (point - x for x in basis.nodes), arb(1))
        flips = len(basis.nodes) - basis.index(point) + contains(self._runs, basis.axis.centre)
        return excess > 0 if flips % 2 else excess < 0

    def _beyond(self, basis: EnclosedBasis, start: int, stride: int) -> int | None:
        """A point to enter, up to `stride` past the block of nodes that has or adjoins `start`."""
        n, p, _ = basis.axis
        for step in (-1, 1):
            last = start
            while last + step in basis:
                last += step
            if last in basis and 0 <= last + step <= basis.n and self._is_below(basis, last + step):
                # An atom at a far y acts on the others through 1/y.
                stride = max(
                    stride, int((last - n * p) ** 2 / (16 * len(basis.nodes) * n * p * (1 - p) + 1))
                )
                for halvings in range(stride.bit_length() - 1):
                    point = last + step * (stride >> halvings)
                    is_in_gap = point not in basis and basis.index(point) == basis.index(
                        last + step
                    )
                    if is_in_gap and 0 <= point <= basis.n and self._is_below(basis, point):
                        return point
                return last + step
        return None

    def _pivot(self, basis: EnclosedBasis, entering: int) -> int | None:
        """The node that gives way to `entering`, or None if the balls do not single it out."""
        nodes, place = basis.nodes, bisect_left(basis.nodes, entering)
        limits.spend(2 * len(nodes))
        losing = [*range(place - 1, -1, -2), *range(place, len(nodes), 2)]
        ratios = {nodes[i]: abs(basis.tops[i] * (entering - nodes[i])) for i in losing}
        leaving: int = min(ratios, key=ratios.__getitem__)
        least = ratios.pop(leaving)
        if not all(least < ratio for ratio in ratios.values()):
            return None
        basis.exchange(leaving, entering)
        self._terms.pop(leaving, None)
        self._terms = {x: y * (x - leaving) / (x - entering) for x, y in self._terms.items()}
        if self._is_far(basis, entering):
            others = (entering - x for x in basis.nodes if x != entering)
            self._terms[entering] = 1 / reduce(mul, others, arb(1))
        return leaving

    def __call__(self, basis: EnclosedBasis) -> bool:
        """Pivot a law. True if it has become the best."""
        self._terms, far = {}, far_side(basis.n, basis.axis.p, basis.nodes, self._runs)
        pending, stride, streak = list[int](), 1, 0
        while basis.nodes != self._optimal:
            if pending:
                if (entering := self._beyond(basis, pending.pop(), stride)) is None:
                    continue
            elif self._tests == 0:
                return False
            else:
                self._tests -= 1
                if (entering := Interpolant(basis.nodes, self._runs).violation(basis.n)) is None:
                    self._optimal = list(basis.nodes)
                    break
            if far:
                found = slopes(basis.nodes, far, arb(1))
                self._terms, far = {x: 1 / y for x, y in zip(far, found, strict=True)}, []
            self._pivots -= 1
            if self._pivots < 0 or (left := self._pivot(basis, entering)) is None:
                return False
            # An atom that moves by itself, as a far one does, takes ever longer strides.
            is_alone = basis.index(left) - basis.index(entering) in (0, 1)
            pending += [entering] if is_alone else [entering, left] if stride > 1 else [left]
            streak = streak + 1 if is_alone else 0
            stride = 2 * abs(entering - left) if streak > PATIENCE else 1
        return True
