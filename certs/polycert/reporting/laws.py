"""The figure of a probability under ordinary laws: the masses, in the event and outside it."""

from collections.abc import Mapping

from flint import fmpq

from polycert.explaining.margins import spread
from polycert.explaining.prose import Real
from polycert.numerics.rounding import approximate
from polycert.reporting.charts import Chart, Panel, Series, name_of
from polycert.reporting.tails import ATOMS
from polycert_checker.errors import Unsupported
from polycert_checker.forms import laws, sets
from polycert_checker.forms.truth import holds_at
from polycert_checker.numbers import balls, constants
from polycert_checker.rules.laws import cuts, finite, named
from polycert_checker.rules.laws.tables import tables_of
from polycert_grammar.tree import Bind, Node, Op, draws, free_names, op, walk

POINTS = 120
DEVIATIONS = 4
BITS = 256  # the least mass that a finite law is drawn to


def _by_formula(event: Node, variable: str, law: Op) -> dict[fmpq, Real]:
    """From some deviations around the mean to a little past the ends of the event."""
    record = laws.LAWS[law.head]
    support, density = laws.read_law(law, variable)
    mean = approximate(record.mean(*law.args))
    deviation = approximate(op("sqrt", record.variance(*law.args)))
    try:
        marks = [end for end, _ in cuts.brackets(event, variable)]
    except Unsupported:
        marks = []
    low = min([mean - DEVIATIONS * deviation, *marks]) - deviation
    high = max([mean + DEVIATIONS * deviation, *marks]) + deviation
    [piece] = sets.pieces(support)
    low = low if piece.low is None else max(low, approximate(piece.low))
    high = high if piece.high is None else min(high, approximate(piece.high))
    points = (low + x for x in spread(fmpq(0), high - low, points=POINTS))
    places = {fmpq(x.floor()) if record.discrete else x for x in points}
    with balls.precision(64 + named.guard_bits(law)):
        inside = (x for x in places if piece.contains(op("+", x)))
        return {x: constants.value(density, {variable: x}) for x in inside}


def _by_table(table: finite.Table) -> dict[fmpq, Real]:
    keys = sorted(table.weights)
    shown = keys[:: len(keys) // POINTS + 1]
    return {fmpq(key, table.unit): fmpq(table.weights[key], table.total) for key in shown}


def _chart(event: Node, variable: str, heights: Mapping[fmpq, Real], up: str) -> Chart:
    series = []
    for wanted, (label, colour) in enumerate(ATOMS):
        if xs := [x for x in sorted(heights) if holds_at(event, {variable: x}) == wanted]:
            series.append(Series(label, "stems", colour, xs, [heights[x] for x in xs]))
    name = name_of(variable) if variable.isidentifier() else "the combination of the draws"
    middle = fmpq(((min(heights) + max(heights)) / 2).floor())
    panel = Panel(name, up, series, heights="auto", origin=middle)
    return Chart([panel], [f"The {up} at sample points, in the event and outside it."])


def masses(claim: Node) -> Chart | None:
    """Of the first probability, if its event turns on one number."""
    found = (part for part in walk(claim) if isinstance(part, Bind) and part.head == "Pr")
    if (probability := next(found, None)) is None or free_names(probability):
        return None
    drawn, event = draws(probability)
    event, law = cuts.plain(event), probability.domain
    if len(drawn) == 1 and isinstance(law, Op) and laws.find(law):
        heights = _by_formula(event, probability.variable, law)
        up = "mass" if laws.is_discrete(law) else "density"
        return _chart(event, probability.variable, heights, up)
    with balls.precision(BITS):
        tables = tables_of(drawn)
        event = finite.merged(event, tables)
    if len(names := list(free_names(event))) != 1:
        return None
    return _chart(event, names[0], _by_table(tables[names[0]]), "mass")
