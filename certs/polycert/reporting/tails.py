"""The figure of a tail bound: the sandwich over the event's indicator, and the worst-case law."""

from collections.abc import Mapping
from itertools import pairwise

from flint import fmpq

from polycert.explaining.margins import window
from polycert.explaining.prose import Real, Text, brief, count, joined, say
from polycert.explaining.slack import universal
from polycert.explaining.subjects import Subject
from polycert.explaining.traces import Trace, replay
from polycert.numerics.rounding import approximate
from polycert.reporting.charts import Chart, Colour, Panel, Series, lowest_arch, name_of
from polycert.reporting.sandwiches import (
    FEW,
    Curve,
    Picture,
    edges_of,
    of_bits,
    of_wider_model,
    polygon,
    stretch,
)
from polycert.search import settle
from polycert_checker.forms import sets
from polycert_checker.rules.tails import events
from polycert_grammar.tree import MODELS, Bind, Name, Node, Op, node, substitute, walk

COLUMNS = 400
ATOMS: tuple[tuple[str, Colour], ...] = (("outside the event", "blue"), ("in the event", "red"))


def _inside(picture: Picture, xs: list[fmpq]) -> list[int]:
    """The event's indicator at increasing points."""
    if picture.integers:
        runs = picture.comparison.runs(int(xs[-1].ceil()))
        return [int(events.contains(runs, int(x.floor()))) for x in xs]

    def first_index(line: Op) -> int:
        end = approximate(line.args[0])
        return sum(x < end or (x == end and line.head == ">") for x in xs)

    runs = events.integer_runs(picture.comparison.event, len(xs) - 1, first_index)
    return [int(events.contains(runs, place)) for place in range(len(xs))]


def _sandwich(picture: Picture, curve: Curve, low: fmpq, high: fmpq) -> list[Series]:
    atoms = sorted(picture.law or ())
    marks = [*atoms, *edges_of(picture.comparison.event)]
    if picture.integers:
        marks = [fmpq(x.floor() + step) for x in marks for step in (-1, 0, 1)]
    middles = [(a + b) / 2 for a, b in pairwise(atoms)]
    marks += [fmpq(x.floor()) for x in middles] if picture.integers else middles
    even = [low + (high - low) * j / COLUMNS for j in range(COLUMNS + 1)]
    grid = [fmpq(x.floor()) for x in even] if picture.integers else even
    xs = sorted({*grid, *(x for x in marks if low <= x <= high)})
    if picture.is_polygon:
        xs = sorted({*xs, *(fmpq(x.floor()) for x in xs if x.floor() >= low)})
    levels, values = _inside(picture, xs), polygon(curve, xs) if picture.is_polygon else curve(xs)
    if picture.integers and high - low <= FEW:
        between = curve(even)
        is_wild = max(abs(y).mid() for y in between) > 2 * max(abs(y).mid() for y in values)
        return [
            Series("indicator of the event", "stems", "grey", xs, levels),
            Series("polynomial", "line", "blue", *((xs, values) if is_wild else (even, between))),
            Series("", "dots", "blue", xs, values),
        ]
    return [
        Series("indicator of the event", "area", "grey", xs, levels),
        Series("polynomial", "line", "blue", xs, values),
    ]


def _masses(picture: Picture, law: Mapping[fmpq, Real], low: fmpq, high: fmpq) -> list[Series]:
    xs = sorted(x for x in law if low <= x <= high)
    atoms = list(zip(xs, _inside(picture, xs), strict=True))
    series = [Series("", "line", "grey", [low, high], [None, None])]  # as wide as the other panel
    for wanted, (label, colour) in enumerate(ATOMS):
        if chosen := [x for x, inside in atoms if inside == wanted]:
            series.append(Series(label, "stems", colour, chosen, [law[x] for x in chosen]))
    return series


def _chart(picture: Picture, remark: Text) -> Chart | None:
    (low, high), panels, said = stretch(picture), [], [remark]
    blank = Panel(name_of(picture.variable), "value", [], origin=fmpq(picture.mean.floor()))
    if picture.curve is not None and low < high:
        panel = blank._replace(series=_sandwich(picture, picture.curve, low, high))
        if upper := picture.comparison.is_upper_bound():
            panels.append(panel._replace(heights="auto", finest=lowest_arch(panel.series[-1])))
        else:
            panels.append(panel._replace(clip=(-1.5, 1.2)))
        lies = f"lies {'above' if upper else 'below'} the event's indicator"
        where = " at every integer" * picture.integers
        how = ", drawn straight between the integers," * picture.is_polygon
        said.append([f"{picture.curve_source.capitalize()}{how} {lies}{where}."])
    if picture.law and (shown := sum(low <= x <= high for x in picture.law)):
        series = _masses(picture, picture.law, low, high)
        panels.append(blank._replace(up="mass", series=series, heights="log"))
        left_out = len(picture.law) - shown
        beyond = f", less {count(left_out, 'point')} beyond the figure" * (left_out > 0)
        said.append([f"{'Below' if panels[1:] else 'This'} is {picture.law_source}{beyond}."])
    return Chart(panels, joined(said)) if panels else None


def _at(claim: Bind, value: Node) -> Text:
    return say("Here {x} is {value}.", x=Name(claim.variable), value=brief(value))


def _at_middle(claim: Bind, subject: Subject) -> Chart | None:
    """Of a range of rates, the middle one."""
    piece = sets.pieces(claim.domain)[0]
    middle = sum(window(piece)) / fmpq(2)
    value = node(middle.floor() if piece.integers else middle)
    match substitute(claim.body, claim.variable, value):
        case Bind("forall", _, Op("kwise")) as inner:
            return _chart(of_bits(inner, None), _at(claim, value))
        case Bind("forall", _, Op(model)) as inner if model in MODELS:
            if (finding := settle(inner)).holds:
                trace = replay(inner, finding.step, {})
                picture = of_wider_model(inner, trace._replace(claim=inner), subject)
                source = "the prover's polynomial"
                return _chart(picture._replace(curve_source=source), _at(claim, value))
    return None


def has_model(claim: Node) -> bool:
    return any(isinstance(part, Op) and part.head == "P" for part in walk(claim))


def tail(trace: Trace, subject: Subject) -> Chart | None:
    remark: Text = []
    if trace.rule == "witness" and isinstance(trace.claim, Bind):
        remark, trace = _at(trace.claim, trace.fields.expression("value")), trace.by()
    match claim := universal(trace.claim):
        case Bind(_, _, _, Bind()):
            return _at_middle(claim, subject)
        case Bind(_, _, Op("kwise")):
            return _chart(of_bits(claim, trace), remark)
        case Bind():
            return _chart(of_wider_model(claim, trace, subject), remark)
    return None
