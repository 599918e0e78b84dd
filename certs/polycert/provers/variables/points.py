"""The search for a point of a scope at which a formula holds: a counterexample, or a witness.

It tries simple values, then random ones on every scale, and then descends from the best of them.
"""

from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from heapq import nsmallest
from itertools import islice
from math import inf
from random import Random
from typing import NamedTuple

from flint import arb

from polycert import search
from polycert.numerics.descent import Height, nelder_mead
from polycert.provers.variables.charts import MEASURES, Chart, Shortfalls, charts
from polycert.provers.variables.short_values import Point, exact_point, roundings, seems_met
from polycert.search import Unproved, put, step
from polycert_checker.errors import Rejected
from polycert_checker.forms import scopes, sets
from polycert_checker.forms.scopes import Scope
from polycert_checker.forms.truth import holds_at
from polycert_checker.formulas import negate
from polycert_checker.numbers import balls
from polycert_grammar.tree import Bind, Node, Number, Op, Step, substitute, walk

MOST_CHECKS = 40  # exact ones, of points that only seem to do
CHECK_BITS = 4096


class Effort(NamedTuple):
    simple: int  # points
    drawn: int
    descents: int  # for each measure
    moves: int  # of a descent, for each variable


HINTS_ONLY = Effort(simple=0, drawn=0, descents=0, moves=0)
QUICK = Effort(simple=40, drawn=120, descents=0, moves=0)
BRIEF = Effort(simple=80, drawn=300, descents=1, moves=40)
THOROUGH = Effort(simple=400, drawn=2500, descents=6, moves=70)
_remembered: deque[Mapping[str, arb]] = deque(maxlen=2)


def remember(point: Mapping[str, arb]) -> None:
    """A point at which a claim is tightest. Later searches in the same variables look there too."""
    _remembered.append(point)


def counterexample(claim: Node, effort: Effort = THOROUGH) -> Step | None:
    """A proof of the negation of a claim that starts with `forall`s over numbers."""
    scope, body = scopes.opened(claim)
    point = find(scope, negate(body), effort) if scope else None
    return None if point is None else witnessed(negate(claim), point)


def witnessed(claim: Node, point: Point, last: Step | None = None) -> Step:
    """A proof of a claim that starts with `exists`, from values for those variables.

    `last` proves what is left, with the values put in. By default that is searched for.
    """
    match claim:
        case Bind("exists", name, _, body) if name in point:
            rest = {other: value for other, value in point.items() if other != name}
            inner = witnessed(substitute(body, name, point[name]), rest, last)
            return step("witness", value=point[name], by=inner)
        case Op("meets", (hypothesis, body)):
            return step("both", parts=[search.prove(hypothesis), witnessed(body, point, last)])
    return last or search.prove(claim)


def is_met(scope: Scope, goal: Node, point: Point) -> bool:
    """Whether the checker can tell that the point meets the scope and the goal."""
    with suppress(Rejected, Unproved):
        return all(
            sets.contains(put(domain, point), point[name])
            and all(holds_at(put(each, point), max_bits=CHECK_BITS) for each in where)
            for name, domain, where in scope
        ) and holds_at(put(goal, point), max_bits=CHECK_BITS)
    return False


def working_bits(claim: Node) -> int:
    """Enough to see a margin as thin as the claim's own numbers are long."""
    heights = [part.value.height_bits() for part in walk(claim) if isinstance(part, Number)]
    return 192 + min(2 * max(heights, default=0), CHECK_BITS)


def find(
    scope: Scope, goal: Node, effort: Effort = THOROUGH, hints: Sequence[Mapping[str, arb]] = ()
) -> Point | None:
    """Exact values that meet the scope and the goal. `hints` are points to look near first."""
    with suppress(Rejected), balls.precision(working_bits(scopes.close(scope, goal))):
        candidates = _candidates(scope, goal, effort, hints)
        for point in islice(candidates, MOST_CHECKS):
            if is_met(scope, goal, point):
                return point
    return None


def _candidates(
    scope: Scope, goal: Node, effort: Effort, hints: Sequence[Mapping[str, arb]]
) -> Iterator[Point]:
    whole = charts(scope, goal)
    searches = [_Search(chart, effort, len(whole)) for chart in whole]
    for hint in hints:
        yield from _near(whole, hint)
    for stage in (_Search.sampled, _Search.descended):
        for each in searches:
            for point in stage(each):
                yield from _exact(each.chart, point)
    remembered = [each for each in _remembered if each.keys() == {v.name for v in scope}]
    faces = charts(scope, goal, faces=True) if effort.descents or remembered else []
    for hint in remembered:
        yield from _near(whole + faces, hint)
    for face in faces if effort.descents else ():
        each = _Search(face, effort, 1 + len(faces))
        for stage in (_Search.sampled, _Search.descended):
            for point in stage(each):
                # Rationals just inside are shorter than a point of the face.
                yield from _near([*whole, face], dict(zip(face.names, point, strict=True)))


def _near(among: list[Chart], point: Mapping[str, arb]) -> Iterator[Point]:
    for chart in among:
        yield from _exact(chart, [point[name] for name in chart.names])


def _exact(chart: Chart, point: Sequence[arb]) -> Iterator[Point]:
    with suppress(Rejected):
        for values in islice(roundings(chart, point), 2):
            yield exact_point(chart, values)


class _Search:
    """Points of one chart that seem to do, or that may once they are rounded."""

    def __init__(self, chart: Chart, effort: Effort, shared_by: int) -> None:
        self.chart, self._effort, self._shared_by = chart, effort, min(shared_by, 4)
        self._seen: list[tuple[float, Shortfalls, list[arb]]] = []

    def sampled(self) -> Iterator[list[arb]]:
        chart, random, ties = self.chart, Random(0), 0
        count = self._effort.drawn // self._shared_by if chart.axes else 0
        drawn = (chart.drawn(random) for _ in range(count))
        for points in (islice(chart.simple_points(), self._effort.simple), drawn):
            for point in filter(None, points):
                missed, shortfalls = chart.shortfalls(point)
                if not missed and (shortfalls[0] < 0 or (shortfalls[0] == 0 and ties < 6)):
                    ties += shortfalls[0] == 0
                    yield point
                elif missed < inf and (missed or 0 < shortfalls[0] < inf):
                    self._seen.append((missed, shortfalls, point))

    def descended(self) -> Iterator[list[arb]]:
        count = -(-self._effort.descents // self._shared_by) if self.chart.axes else 0
        starts = [self._starts(measure, count) for measure in MEASURES]
        for rank in range(count):
            for measure in MEASURES:
                for start in starts[measure][rank : rank + 1]:
                    if (point := self._descent(measure, start)) is not None:
                        yield point

    def _starts(self, measure: int, count: int) -> list[list[float]]:
        """The best of several batches. Most batches leave out extreme points, which mislead."""
        placed = [(seen, self.chart.coordinates(seen[2])) for seen in self._seen[: 300 * count]]
        moderate = [each for each in placed if all(1e-2 < abs(t) < 5 for t in each[1])]
        batches = [moderate, placed, moderate[:12], placed[1::7], moderate[12:24], moderate[24:28]]
        return [
            coordinates
            for batch in batches[:count]
            for _, coordinates in nsmallest(1, batch, key=lambda e: (e[0][0], e[0][1][measure]))
        ]

    def _descent(self, measure: int, start: list[float]) -> list[arb] | None:
        chart = self.chart

        def height(coordinates: list[float]) -> Height:
            missed, shortfalls = chart.shortfalls(chart.at(coordinates))
            return missed, shortfalls[measure]

        best, lowest = start, height(start)
        for size in (0.7, 0.05):  # a fresh simplex gets past where the first one collapsed
            moves = self._effort.moves * len(start) // 2
            before = lowest
            for reached in islice(nelder_mead(height, best, [size] * len(start)), moves):
                lowest, best = reached
                if lowest < (0, -1e-3):
                    break
            if not lowest < before:
                break
        point = chart.at(best)
        is_close = lowest < (0, 1e-4)
        return point if point and (is_close or seems_met(chart, point)) else None
