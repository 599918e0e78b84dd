"""The figure of a tail bound: the sandwich over the event's indicator, and the worst-case law."""

from collections.abc import Mapping
from contextlib import suppress
from itertools import pairwise
from typing import NamedTuple

from flint import arb, fmpq, fmpq_poly

from polycert.explaining.companions import companion
from polycert.explaining.margins import rational_near, spread, window
from polycert.explaining.prose import Real, Text, brief, count, joined, say
from polycert.explaining.slack import universal
from polycert.explaining.subjects import Subject
from polycert.explaining.traces import Trace
from polycert.provers.models import reading
from polycert.provers.tails.proofs import worst
from polycert.provers.tails.reading import polynomial_of
from polycert.reporting.charts import Chart, Colour, Panel, Series, name_of, values_of
from polycert.search import Unproved
from polycert_checker import sets
from polycert_checker.arithmetic import balls
from polycert_checker.errors import LimitReached
from polycert_checker.models import biased, sums
from polycert_checker.tails import events
from polycert_checker.tails.statement import Bits, Comparison, read_comparison, read_statement
from polycert_grammar.tree import Bind, Name, Node, Op, node, substitute, walk

COLUMNS = 400
FEW = 60  # integers, between which the polynomial is drawn as well
ATOMS: tuple[tuple[str, Colour], ...] = (("outside the event", "blue"), ("in the event", "red"))
FAR = 3  # how many times the distance to the event the figure may reach


class Picture(NamedTuple):
    variable: str
    comparison: Comparison
    mean: fmpq
    deviation: fmpq
    ends: tuple[fmpq | None, fmpq | None]
    integers: bool
    poly: fmpq_poly | None = None
    law: Mapping[fmpq, Real] | None = None
    poly_source: str = "the proof's polynomial"
    law_source: str = "the proof's law"


def _deviation(variance: fmpq) -> fmpq:
    return balls.midpoint(arb(variance).sqrt()) if variance > 0 else fmpq(1)


def _on_bits(bits: Bits, claim: Bind) -> Picture:
    n, _, p = bits
    comparison, deviation = read_comparison(claim.body, claim.variable), _deviation(n * p * (1 - p))
    return Picture(claim.variable, comparison, n * p, deviation, (fmpq(0), fmpq(n)), True)


def _keyed(law: Mapping[int, fmpq] | Mapping[fmpq, fmpq]) -> dict[fmpq, Real]:
    return {fmpq(point): weight for point, weight in law.items() if weight > 0}


def _binomial_masses(bits: Bits, picture: Picture) -> dict[fmpq, Real]:
    n, _, p = bits
    if p in (0, 1):
        return {n * p: 1}
    with balls.precision(2 * n.bit_length() + 64):
        one, zero, whole = arb(p).log(), arb(1 - p).log(), arb(n + 1).lgamma()
        return {
            j: (
                whole - arb(j + 1).lgamma() - arb(n - j + 1).lgamma() + j * one + (n - j) * zero
            ).exp()
            for j in spread(*_window(picture), True, FEW)
        }


def _kwise(claim: Bind, trace: Trace | None) -> Picture:
    bits = read_statement(claim, "forall").bits
    picture = _on_bits(bits, claim)
    if trace is not None and trace.rule in ("binomial_law", "nonempty"):
        law = _binomial_masses(bits, picture)
        return picture._replace(law=law, law_source="the binomial law, at some of its points")
    if trace is not None:
        law = _keyed(reading.law_of(trace.claim, trace.step) or {})
        picture = picture._replace(poly=polynomial_of(trace.claim, trace.step), law=law)
    with suppress(LimitReached, Unproved):
        best = worst(bits, picture.comparison)
        if not picture.law:
            source = "the worst-case law, as the prover finds it"
            picture = picture._replace(law=_keyed(best.law), law_source=source)
        if picture.poly is None:
            source = "the best polynomial, as the prover finds it,"
            picture = picture._replace(poly=best.polynomial(), poly_source=source)
    return picture


def _wider(claim: Bind, trace: Trace, subject: Subject) -> Picture:
    """In the other models, the companion supplies the half that the proof lacks."""
    if isinstance(claim.domain, Op) and claim.domain.head == "kwise_biased":
        picture = _on_bits(biased.read_biased(claim, "forall")[0].bits, claim)
    else:
        model, mean, _ = sums.read_closed(claim, "forall")
        comparison, span = read_comparison(claim.body, claim.variable), sums.support(model, mean)
        deviation = _deviation(
            fmpq(1) if model.order == 4 else mean * (1 - mean / model.n if model.n else 1)
        )
        picture = Picture(claim.variable, comparison, mean, deviation, span, False)
    bounding, example = (trace, None) if claim is trace.claim else (None, trace)
    if (paired := companion(subject)) and _model(other := paired.subject.trace) == claim.domain:
        if bounding is None:
            bounding, picture = other, picture._replace(poly_source="the companion's polynomial")
        else:
            example, picture = other, picture._replace(law_source="the companion's law")
    if bounding is not None:
        picture = picture._replace(poly=reading.polynomial_of(bounding.claim, bounding.step))
    if example is not None:
        picture = picture._replace(law=_keyed(reading.law_of(example.claim, example.step) or {}))
    return picture


def _model(trace: Trace) -> Node | None:
    return trace.claim.domain if isinstance(trace.claim, Bind) else None


def _edges(event: Op) -> list[fmpq]:
    """Where the event's half-lines start, but for those of a remainder."""
    if event.head in (">=", ">"):
        return [rational_near(event.args[0])]
    parts = [part for part in event.args if isinstance(part, Op)] * (event.head != "%")
    return [edge for part in parts for edge in _edges(part)]


def _window(picture: Picture) -> tuple[fmpq, fmpq]:
    mean, (first, last) = picture.mean, picture.ends
    edges = [
        edge
        for edge in _edges(picture.comparison.event)
        if (first is None or first <= edge) and (last is None or edge <= last)
    ]
    reach = max([3 * picture.deviation, *(abs(edge - mean) for edge in edges)])
    atoms = [point for point in picture.law or () if abs(point - mean) <= FAR * reach]
    marks = [mean - 3 * picture.deviation, mean + 3 * picture.deviation, *edges, *atoms]
    pad = (max(marks) - min(marks)) / 12
    low, high = min(marks) - pad, max(marks) + pad
    if picture.integers:
        low, high = fmpq(low.floor()), fmpq(high.ceil())
    return low if first is None else max(low, first), high if last is None else min(high, last)


def _inside(picture: Picture, xs: list[fmpq]) -> list[int]:
    """The event's indicator at increasing points."""
    if picture.integers:
        runs = picture.comparison.runs(int(xs[-1].ceil()))
        return [int(events.contains(runs, int(x.floor()))) for x in xs]

    def first_index(line: Op) -> int:
        end = rational_near(line.args[0])
        return sum(x < end or (x == end and line.head == ">") for x in xs)

    runs = events.integer_runs(picture.comparison.event, len(xs) - 1, first_index)
    return [int(events.contains(runs, place)) for place in range(len(xs))]


def _sandwich(picture: Picture, poly: fmpq_poly, low: fmpq, high: fmpq) -> list[Series]:
    atoms = sorted(picture.law or ())
    marks = [*atoms, *_edges(picture.comparison.event)]
    if picture.integers:
        marks = [fmpq(x.floor() + step) for x in marks for step in (-1, 0, 1)]
    middles = [(a + b) / 2 for a, b in pairwise(atoms)]
    marks += [fmpq(x.floor()) for x in middles] if picture.integers else middles
    even = [low + (high - low) * j / COLUMNS for j in range(COLUMNS + 1)]
    grid = [fmpq(x.floor()) for x in even] if picture.integers else even
    xs = sorted({*grid, *(x for x in marks if low <= x <= high)})
    levels, values = _inside(picture, xs), values_of(poly, xs)
    if picture.integers and high - low <= FEW:
        return [
            Series("indicator of the event", "stems", "grey", xs, levels),
            Series("polynomial", "line", "blue", even, values_of(poly, even)),
            Series("", "dots", "blue", xs, values),
        ]
    return [
        Series("indicator of the event", "area", "grey", xs, levels),
        Series("polynomial", "line", "blue", xs, values),
    ]


def _lowest_arch(series: Series) -> Real | None:
    """The least local maximum, which a linear axis would flatten."""
    ys = [arb(y).mid() for y in series.ys if y is not None]
    return min(
        (b for a, b, c in zip(ys, ys[1:], ys[2:], strict=False) if 0 <= a < b >= c), default=None
    )


def _masses(picture: Picture, law: Mapping[fmpq, Real], low: fmpq, high: fmpq) -> list[Series]:
    xs = sorted(x for x in law if low <= x <= high)
    atoms = list(zip(xs, _inside(picture, xs), strict=True))
    series = [Series("", "line", "grey", [low, high], [None, None])]  # as wide as the other panel
    for wanted, (label, colour) in enumerate(ATOMS):
        if chosen := [x for x, inside in atoms if inside == wanted]:
            series.append(Series(label, "stems", colour, chosen, [law[x] for x in chosen]))
    return series


def _chart(picture: Picture, remark: Text) -> Chart | None:
    (low, high), panels, said = _window(picture), [], [remark]
    blank = Panel(name_of(picture.variable), "value", [], origin=fmpq(picture.mean.floor()))
    if picture.poly is not None and low < high:
        panel = blank._replace(series=_sandwich(picture, picture.poly, low, high))
        if upper := picture.comparison.is_upper_bound():
            panels.append(panel._replace(heights="auto", finest=_lowest_arch(panel.series[-1])))
        else:
            panels.append(panel._replace(clip=(-1.5, 1.2)))
        lies = f"lies {'above' if upper else 'below'} the event's indicator"
        where = " at every integer" * picture.integers
        said.append([f"{picture.poly_source.capitalize()} {lies}{where}."])
    if picture.law and (shown := sum(low <= x <= high for x in picture.law)):
        series = _masses(picture, picture.law, low, high)
        panels.append(blank._replace(up="mass", series=series, heights="log"))
        left_out = len(picture.law) - shown
        beyond = f", less {count(left_out, 'point')} beyond the figure" * (left_out > 0)
        said.append([f"{'Below' if panels[1:] else 'This'} is {picture.law_source}{beyond}."])
    return Chart(panels, joined(said)) if panels else None


def _at(claim: Bind, value: Node) -> Text:
    return say("This is at {x} = {value}.", x=Name(claim.variable), value=brief(value))


def _at_middle(claim: Bind) -> Chart | None:
    """Of a range of rates, the middle one."""
    piece = sets.pieces(claim.domain)[0]
    middle = sum(window(piece)) / fmpq(2)
    value = node(middle.floor() if piece.integers else middle)
    match substitute(claim.body, claim.variable, value):
        case Bind("forall", _, Op("kwise")) as inner:
            return _chart(_kwise(inner, None), _at(claim, value))
    return None


def has_model(claim: Node) -> bool:
    return any(isinstance(part, Op) and part.head == "P" for part in walk(claim))


def tail(trace: Trace, subject: Subject) -> Chart | None:
    remark: Text = []
    if trace.rule == "witness" and isinstance(trace.claim, Bind):
        remark, trace = _at(trace.claim, trace.fields.expression("value")), trace.by()
    match claim := universal(trace.claim):
        case Bind(_, _, _, Bind()):
            return _at_middle(claim)
        case Bind(_, _, Op("kwise")):
            return _chart(_kwise(claim, trace), remark)
        case Bind():
            return _chart(_wider(claim, trace, subject), remark)
    return None
