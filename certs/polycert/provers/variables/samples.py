"""A few points of a scope, which tell quickly which side claims are worth an attempt."""

import math
from functools import lru_cache
from itertools import islice
from random import Random

from flint import arb, fmpq

from polycert.numerics.compiled import compiled
from polycert.provers.variables.charts import charts, gauge
from polycert.provers.variables.problem import Problem
from polycert_checker.errors import Rejected
from polycert_checker.forms import sets
from polycert_checker.forms.examples import TRUE
from polycert_checker.forms.scopes import Scope
from polycert_checker.numbers import balls
from polycert_grammar.tree import Node, Number

BITS = 320
LARGEST_FLOOR = 1000
SIMPLE, DRAWN, MOST_TRIES = 16, 48, 300


@lru_cache(maxsize=256)
def _points(scope: Scope) -> list[list[arb]]:
    found: list[list[arb]] = []
    whole = charts(scope, TRUE)
    for chart in whole:
        random, order = Random(0), [chart.names.index(variable.name) for variable in scope]
        drawn = (chart.drawn(random) for _ in range(MOST_TRIES))
        for points, count in ((islice(chart.simple_points(), MOST_TRIES), SIMPLE), (drawn, DRAWN)):
            inside = (point for point in points if point and not chart.shortfalls(point)[0])
            found += ([point[k] for k in order] for point in islice(inside, count))
    return found


def values(scope: Scope, tree: Node) -> list[arb]:
    """Balls, of which those at points where the tree seems undefined are not finite."""
    with balls.precision(BITS):
        function = compiled(tree, [variable.name for variable in scope])
        return [function(point) for point in _points(scope)]


def signs(scope: Scope, tree: Node) -> set[int]:
    return {(value > 0) - (value < 0) for value in values(scope, tree) if value.is_finite()}


def sign(scope: Scope, tree: Node) -> int:
    """1 if it seems never negative, -1 if it seems never positive, and else 0."""
    seen = signs(scope, tree)
    return 1 if -1 not in seen else -1 if 1 not in seen else 0


def is_plausible(claim: Node) -> bool:
    """Whether no point is against it. Overflow spoils a few values, so only many count."""
    scope, body = problem = Problem.of(claim)
    try:
        with balls.precision(BITS):
            measure = gauge(body, problem.names)
            misses = [measure(point)[0] for point in (_points(scope) if scope else [[]])]
    except Rejected:
        return True
    lost = misses.count(float("inf"))
    return sum(miss > 0 for miss in misses) == lost and 2 * lost <= len(misses)


def has_room(problem: Problem) -> bool:
    """Whether several variables may be bounded, and the sides are nowhere seen to meet."""
    pieces = [piece for each in problem.scope for piece in sets.pieces(each.domain)]
    is_bounded = problem.hypotheses or not any(None in piece[:2] for piece in pieces)
    if len(problem.scope) < 2 or not is_bounded:
        return False
    try:
        return problem.gap is None or 0 not in signs(problem.scope, problem.gap)
    except Rejected:
        return True


def floors(scope: Scope, tree: Node) -> list[Number]:
    """Short numbers that the tree seems to stay above, the highest first."""
    seen = [value for value in values(scope, tree) if value.is_finite()]
    if not seen or not abs(least := min(seen, key=arb.mid)) < LARGEST_FLOOR:
        return []
    found = [fmpq(math.floor(float(least) * parts + 1e-9), parts) for parts in (12, 2, 1)]
    return [Number(each) for each in dict.fromkeys(found)]
