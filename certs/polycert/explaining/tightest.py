"""Where an inequality in several variables has least room, by a search. That proves nothing."""

from functools import lru_cache
from typing import NamedTuple

from flint import arb, fmpq

from polycert.explaining.margins import margin_of
from polycert.explaining.prose import Text, equation, joined
from polycert.explaining.traces import Trace
from polycert.numerics.compiled import compiled
from polycert.numerics.rounding import approximate, as_rational, to_digits
from polycert.search import mentions
from polycert_checker.forms import scopes
from polycert_checker.numbers import balls
from polycert_grammar.tree import Bind, Node, walk

BITS = 256
NEGLIGIBLE = fmpq(1, 2**80)


class Tightest(NamedTuple):
    margin: arb
    point: dict[str, fmpq]

    def place(self) -> Text:
        return joined([[equation(name, value)] for name, value in self.point.items()], ", ")


def is_in_several_variables(claim: Node) -> bool:
    scope, body = scopes.opened(claim)
    is_plain = all(part.head == "sum" for part in walk(body) if isinstance(part, Bind))
    return len(scope) > 1 and is_plain and not mentions(body, "P", "mean")


def named_point(trace: Trace) -> dict[str, fmpq]:
    """The values that a chain of witnesses gives."""
    point = {}
    while isinstance(trace.claim, Bind) and trace.rule == "witness":
        point[trace.claim.variable] = approximate(trace.fields.expression("value"), BITS)
        trace = trace.by()
        while trace.rule == "both" and trace.owed:  # past a hypothesis
            trace = trace.owed[-1]
    return point


def at_point(claim: Node, point: dict[str, fmpq]) -> Tightest:
    with balls.precision(BITS):
        margin = compiled(margin_of(scopes.opened(claim)[1]), list(point))
        return Tightest(margin([*map(arb, point.values())]), point)


@lru_cache(maxsize=2)  # the figure asks for it next
def tightest(claim: Node) -> Tightest | None:
    from polycert.provers.variables.extremes import Lowest

    scope, body = scopes.opened(claim)
    with balls.precision(BITS):
        if (low := Lowest(scope, margin_of(body), 44).anywhere()) is None:
            return None
    exact = {variable.name: as_rational(low.point[variable.name]) for variable in scope}
    point = {name: x if x.q == 1 else to_digits(x, 6) for name, x in exact.items()}
    return Tightest(arb(0) if abs(low.value) < NEGLIGIBLE else low.value, point)
