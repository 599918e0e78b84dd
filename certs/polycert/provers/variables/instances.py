"""Refuting a claim by its instances, when what follows its variables is no plain comparison."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice
from random import Random

from polycert import search
from polycert.provers.variables import points
from polycert.provers.variables.charts import charts
from polycert.provers.variables.short_values import Point, exact_point, roundings
from polycert.search import Finding, Unproved, put
from polycert_checker import limits
from polycert_checker.errors import Rejected
from polycert_checker.forms import scopes
from polycert_checker.forms.examples import TRUE
from polycert_checker.forms.scopes import Scope
from polycert_checker.formulas import negate
from polycert_checker.numbers import balls
from polycert_grammar.tree import Node, Step

_BITS = 192
_SIMPLE, _DRAWN = 2000, 2000  # points that are looked at, of which few may meet the hypotheses


def candidates(scope: Scope, simple: int = 60, drawn: int = 20) -> list[Point]:
    """Distinct points that meet the scope: the simplest first, then some of every size."""
    found: list[Point] = []

    def take(offered: Iterator[Point], count: int) -> None:
        enough = len(found) + count
        while len(found) < enough and (point := next(offered, None)) is not None:
            if point not in found and points.is_met(scope, TRUE, point):
                found.append(point)

    with suppress(Rejected), balls.precision(_BITS):
        whole, random = charts(scope, TRUE), Random(0)
        for chart in whole:
            plain = islice(chart.simple_points(), _SIMPLE)
            met = (point for point in plain if not chart.shortfalls(point)[0])
            take((exact_point(chart, point) for point in met), -(-simple // len(whole)))
        for chart in whole:
            anywhere = filter(None, (chart.drawn(random) for _ in range(_DRAWN)))
            met = (point for point in anywhere if not chart.shortfalls(point)[0])
            rounded = chain.from_iterable(islice(roundings(chart, p, False), 1) for p in met)
            take((exact_point(chart, point) for point in rounded), -(-drawn // len(whole)))
    return found or list(filter(None, [points.find(scope, TRUE)]))


def refutation(
    claim: Node,
    work: int = 3_000_000,
    tried: Iterable[Point] | None = None,
    settle: Callable[[Node], Finding | None] = search.settle,
) -> Step | None:
    """A proof of the claim's negation, from the first instance that `settle` refutes.

    No instance is begun after so much work. By default the `candidates` are tried.
    """
    scope, body = scopes.opened(claim)
    end = limits.spent() + work
    for point in candidates(scope) if tried is None else tried:
        if limits.spent() > end:
            break
        with suppress(Rejected, Unproved):
            if (finding := settle(put(body, point))) is not None and not finding.holds:
                return points.witnessed(negate(claim), point, finding.step)
    return None
