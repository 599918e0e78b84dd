"""The points of a scope, as charts: one piece of each set, with equations solved for a variable."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import combinations, islice, product
from math import inf
from random import Random
from typing import NamedTuple

from flint import arb

from polycert.numerics.compiled import Compiled, compiled
from polycert.provers.terms import size
from polycert.provers.variables.axes import Axis, Ends
from polycert.provers.variables.equations import solutions
from polycert_checker import limits
from polycert_checker.errors import Rejected, Unsupported
from polycert_checker.forms import sets
from polycert_checker.forms.scopes import Scope, hypotheses
from polycert_checker.formulas import SIGNS
from polycert_grammar.tree import Name, Node, Op, free_names, op, substitute

MOST_CHARTS = 12
LARGEST_SOLUTION = 3000  # nodes
# How far a relation is from holding is measured in three ways, as each has its own flat places.
MEASURES = BY_SIDES, BY_ADDENDS, ABSOLUTE = range(3)
Shortfalls = tuple[float, ...]  # by measure; negative if it holds, and zero if the sides seem equal
Gauge = Callable[[Sequence[arb]], Shortfalls]
NOWHERE: Shortfalls = (inf,) * len(MEASURES)
_LEAST = 1e-300


def joined_by(head: str, formula: Node) -> list[Node]:
    if isinstance(formula, Op) and formula.head == head:
        return [found for part in formula.args for found in joined_by(head, part)]
    return [formula]


def gauge(formula: Node, names: Sequence[str]) -> Gauge:
    """Sides that seem equal fall short by nothing if that would do, and else without limit."""
    match formula:
        case Op("and" | "or" as head, parts):
            gauges, pick = [gauge(part, names) for part in parts], max if head == "and" else min
            return lambda point: pick([each(point) for each in gauges])
        case Op(relation, sides) if relation in SIGNS:
            left, right = ([compiled(a, names) for a in joined_by("+", side)] for side in sides)
            return partial(_shortfalls, SIGNS[relation], left, right, 30 + size(formula))
    raise Unsupported("only comparisons joined by `and` and `or` are evaluated at points")


def _shortfalls(
    signs: set[int], left: list[Compiled], right: list[Compiled], cost: int, point: Sequence[arb]
) -> Shortfalls:
    limits.spend(cost)
    firsts, seconds = [each(point) for each in left], [each(point) for each in right]
    first, second = sum(firsts[1:], firsts[0]), sum(seconds[1:], seconds[0])
    gap = first - second
    if not (gap > 0 or gap < 0):
        return (0.0,) * len(MEASURES) if 0 in signs and gap.is_finite() else NOWHERE
    side = -1 if (1 if gap > 0 else -1) in signs else 1
    gap, addends = abs(gap), sum(map(abs, firsts + seconds))
    # Each ratio has the smaller part below, so that it keeps growing where one part dominates.
    by_sides, by_addends = gap / abs(first).min(abs(second)), gap / (addends - gap)
    absolute = _size(gap, 0.0)
    sizes = _size(by_sides, 1e3 + absolute), _size(by_addends, 1e3 + absolute), absolute
    return side * sizes[0], side * sizes[1], side * sizes[2]


def _size(ratio: arb, otherwise: float) -> float:
    return max(float(ratio.log1p()), _LEAST) if ratio > 0 else max(otherwise, _LEAST)


class Solved(NamedTuple):
    """Variables that equations give in terms of the others, and the conditions that remain."""

    values: dict[str, Node]
    conditions: list[Node]


class Chart:
    """A point lists the free variables, and then the solved ones."""

    def __init__(self, free: dict[str, sets.Piece], solved: Solved, goal: Node) -> None:
        names = list(free)
        self.free, self.solved, self.names = names, solved.values, [*names, *solved.values]
        self.axes = [Axis(free[name], names[:place]) for place, name in enumerate(names)]
        self._solutions = [compiled(value, names) for value in solved.values.values()]
        self._conditions = [gauge(each, self.names) for each in solved.conditions]
        self._goal = gauge(goal, self.names)

    def point(self, choose: Callable[[int, Axis, Ends, list[arb]], arb]) -> list[arb] | None:
        """The point of the chosen values, or None if one is outside its set."""
        point: list[arb] = []
        for place, axis in enumerate(self.axes):
            ends = axis.ends(point)
            if not axis.holds(ends, value := choose(place, axis, ends, point)):
                return None
            point.append(value)
        return point + [solution(point) for solution in self._solutions]

    def at(self, coordinates: Sequence[float]) -> list[arb] | None:
        return self.point(lambda place, axis, ends, _: axis.value(ends, coordinates[place]))

    def of(self, values: Sequence[arb]) -> list[arb] | None:
        return self.point(lambda place, *_: values[place])

    def drawn(self, random: Random) -> list[arb] | None:
        return self.point(lambda _, axis, ends, earlier: axis.drawn(ends, earlier, random))

    def coordinates(self, point: Sequence[arb]) -> list[float]:
        return [axis.coordinate(axis.ends(point), point[k]) for k, axis in enumerate(self.axes)]

    def simple_points(self) -> Iterator[list[arb]]:
        """All points of simple values, by the sum of those values' ranks."""
        choices: dict[tuple[int, ...], list[arb]] = {}

        def ranked(ranks: tuple[int, ...], point: list[arb], left: int) -> Iterator[list[arb]]:
            if len(point) == len(self.axes):
                yield from [] if left else [point + [each(point) for each in self._solutions]]
                return
            if ranks not in choices:
                axis = self.axes[len(point)]
                ends = axis.ends(point)
                values = {float(x): x for x in axis.simple(ends) if axis.holds(ends, x)}
                choices[ranks] = list(values.values())
            for rank, value in enumerate(choices[ranks][: left + 1]):
                yield from ranked((*ranks, rank), [*point, value], left - rank)

        for total in range(20 if len(self.axes) < 5 else 6):
            yield from ranked((), [], total)

    def shortfalls(self, point: Sequence[arb] | None) -> tuple[float, Shortfalls]:
        """How far the conditions are from being met, and once they are, how far the goal is."""
        if point is None:
            return inf, NOWHERE
        missed = sum(max(each(point)[ABSOLUTE], 0) for each in self._conditions)
        return missed, NOWHERE if missed else self._goal(point)


def charts(scope: Scope, goal: Node, faces: bool = False) -> list[Chart]:
    """Charts of the whole scope, or of the `faces` on which hypotheses hold as equations."""
    conditions = [part for each in hypotheses(scope) for part in joined_by("and", each)]
    goals = joined_by("and", goal)
    equations = [each for each in conditions + goals if _is(each, "==") and free_names(each)]
    bounds = [each for each in conditions if _is(each, "<=", ">=", "<", ">")]
    tight = [chosen for count in (1, 2) for chosen in combinations(bounds, count)]

    def every() -> Iterator[Chart]:
        for chosen in tight if faces else [()]:
            kept = Solved({}, [each for each in conditions if each not in chosen])
            for pieces in product(*(sets.pieces(variable.domain) for variable in scope)):
                ranges = {each.name: piece for each, piece in zip(scope, pieces, strict=True)}
                for solved in _solving([*equations, *chosen], ranges, kept):
                    free = {name: ranges[name] for name in ranges if name not in solved.values}
                    if not solved.values and not faces:
                        yield Chart(free, solved, goal)
                    elif solved.values:
                        with suppress(Rejected):  # a constant solution may be undefined
                            yield Chart(free, solved, goal)

    return list(islice(every(), MOST_CHARTS))


def _is(formula: Node, *heads: str) -> bool:
    return isinstance(formula, Op) and formula.head in heads


def _solving(pending: list[Node], ranges: dict[str, sets.Piece], done: Solved) -> Iterator[Solved]:
    """Each way to solve the relations as equations. One that cannot be solved is a condition."""
    if not pending:
        yield done
        return
    equation, *rest = pending
    for name, value in done.values.items():
        equation = substitute(equation, name, value)
    ends = [end for piece in ranges.values() for end in piece[:2] if end is not None]
    movable = free_names(equation).difference(*map(free_names, ends))
    options = [
        (name, found)
        for name in reversed(ranges)
        if name in movable
        and isinstance(equation, Op)
        and (found := solutions(equation.args[0], equation.args[1], name))
        and size(found[0]) < LARGEST_SOLUTION
    ]
    if not options:
        bound = [] if _is(equation, "==") else [equation]  # of a face: no condition has it yet
        yield from _solving(rest, ranges, done._replace(conditions=done.conditions + bound))
        return
    # The second choice serves where the first divides by zero.
    for name, found in sorted(options, key=lambda each: (ranges[each[0]].integers, len(each[1])))[
        :2
    ]:
        within = ranges[name].bounds(Name(name))
        within += [op("==", Name(name), op("floor", Name(name)))] * ranges[name].integers
        for value in found:
            values = {key: substitute(old, name, value) for key, old in done.values.items()}
            solved = Solved(values | {name: value}, done.conditions + within)
            yield from _solving(rest, ranges, solved)
