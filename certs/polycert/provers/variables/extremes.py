"""The least value of an expression on a scope, as far as a search can find it."""

from collections.abc import Sequence
from heapq import nsmallest
from itertools import chain, islice
from math import inf
from operator import itemgetter
from random import Random
from typing import NamedTuple

from flint import arb

from polycert.numerics.compiled import compiled
from polycert.numerics.descent import Height, nelder_mead
from polycert.provers.variables.axes import AT_END
from polycert.provers.variables.charts import Chart, charts
from polycert_checker.forms.examples import TRUE
from polycert_checker.forms.scopes import Scope
from polycert_grammar.tree import Node

SIMPLE, DRAWN, STARTS, ROUNDS = 60, 300, 4, 12
MOVES = 40  # of a descent, for each variable


class Low(NamedTuple):
    value: arb  # at or above the expression's value at the point
    point: dict[str, arb]


class Lowest:
    """Values are found to about `bits` bits, and need a working precision well above that."""

    def __init__(self, scope: Scope, tree: Node, bits: int) -> None:
        both = charts(scope, TRUE) + charts(scope, TRUE, faces=True)
        self._valleys = [_Valley(chart, tree, bits) for chart in both]

    def anywhere(self) -> Low | None:
        return _least([valley.anywhere() for valley in self._valleys])

    def near(self, point: dict[str, arb]) -> Low | None:
        return _least([valley.near(point) for valley in self._valleys])


def _least(found: list[Low | None]) -> Low | None:
    return min(filter(None, found), key=lambda low: low.value, default=None)


class _Valley:
    def __init__(self, chart: Chart, tree: Node, bits: int) -> None:
        self._chart, self._function, self._bits = chart, compiled(tree, chart.names), bits

    def _height(self, point: Sequence[arb] | None, level: arb) -> Height:
        """Counted from a level near the least, so that a float can tell the last digits."""
        if point is None or (missed := self._chart.shortfalls(point)[0]):
            return inf if point is None else missed, inf
        value = self._function(point)
        is_accurate = value.rel_accuracy_bits() >= self._bits or value.rad() < 2.0 ** (
            -2 * self._bits
        )
        return 0, float((value.upper() - level).asinh()) if is_accurate else inf

    def _at(self, level: arb, coordinates: list[float]) -> Height:
        return self._height(self._chart.at(coordinates), level)

    def _descended(self, start: list[float], level: arb, size: float) -> tuple[Height, list[float]]:
        """One descent, after which each variable that is better off at an end goes there."""
        moving = [k for k, coordinate in enumerate(start) if abs(coordinate) != AT_END]

        def whole(values: list[float]) -> list[float]:
            moved = dict(zip(moving, values, strict=True))
            return [moved.get(k, coordinate) for k, coordinate in enumerate(start)]

        moves = nelder_mead(
            lambda values: self._at(level, whole(values)),
            [start[k] for k in moving],
            [size] * len(moving),
        )
        *_, (lowest, values) = islice(moves, MOVES * len(moving) + 1)
        best = whole(values)
        for k in moving:
            trial = [*best[:k], AT_END if best[k] > 0 else -AT_END, *best[k + 1 :]]
            if (height := self._at(level, trial)) < lowest:
                lowest, best = height, trial
        return lowest, best

    def anywhere(self) -> Low | None:
        chart, random, zero = self._chart, Random(0), arb(0)
        drawn = (chart.drawn(random) for _ in range(DRAWN if chart.axes else 0))
        points = list(filter(None, chain(islice(chart.simple_points(), SIMPLE), drawn)))
        seen = [(self._height(point, zero), point) for point in points]
        batches = [seen[k :: STARTS - 1] for k in range(STARTS - 1)] + [seen[-8:]]
        starts = [point for batch in batches for _, point in nsmallest(1, batch, key=itemgetter(0))]
        ends = [self._descended(chart.coordinates(start), zero, 0.7) for start in starts]
        exact = [self._low(point) for _, point in nsmallest(1, seen, key=itemgetter(0))]
        return _least([*exact, self._polished(min(ends)[1])]) if ends else None

    def near(self, named: dict[str, arb]) -> Low | None:
        if (point := self._chart.of([named[name] for name in self._chart.free])) is None:
            return None
        start = self._descended(self._chart.coordinates(point), arb(0), 0.01)[1]
        return _least([self._low(point), self._polished(start)])

    def _polished(self, best: list[float]) -> Low | None:
        for count in range(ROUNDS):
            if (low := self._low(self._chart.at(best))) is None:
                return None
            (_, gain), best = self._descended(best, low.value, 0.3 / 6 ** (count % 6))
            if count and not -gain > abs(low.value) / 2**self._bits:
                break
        return self._low(self._chart.at(best))

    def _low(self, point: Sequence[arb] | None) -> Low | None:
        if point is None or not self._height(point, arb(0)) < (0, inf):
            return None
        return Low(self._function(point).upper(), dict(zip(self._chart.names, point, strict=True)))
