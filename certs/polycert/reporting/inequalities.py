"""Figures for an inequality in one variable, and for a sup, an integral or a mean."""

from collections.abc import Callable
from functools import partial

from flint import arb, fmpq

from polycert.explaining.margins import WIDE, Margins, margins, point_of, sampled, spread, window
from polycert.explaining.prose import number, say
from polycert.explaining.traces import Trace
from polycert.numerics.rounding import approximate
from polycert.reporting.charts import (
    Chart,
    Colour,
    Kind,
    Panel,
    Series,
    Spacing,
    label_of,
    level,
    name_of,
)
from polycert_checker.forms import laws, scopes, sets
from polycert_checker.formulas import negate, quantities
from polycert_checker.numbers import constants
from polycert_checker.rules.quantities import statement
from polycert_grammar.printer import show
from polycert_grammar.tree import Bind, Node, children

COLOURS: tuple[Colour, ...] = ("blue", "black", "green")
BEYOND = " The set goes on beyond the figure."
FEW = 64  # integers that are drawn as dots


def _curves(
    found: Margins, label: str, colour: Colour, at: Callable[[list[fmpq]], list[arb | None]]
) -> list[Series]:
    kind: Kind = "dots" if len(found.values) <= FEW else "line"
    return [
        Series("" if place else label, kind, colour, xs, at(xs))
        for place, xs in enumerate(found.stretches)
    ]


def _sides(found: Margins, relation: Node) -> list[Series]:
    sides, names = [side for link in found.links for side in link], ["first", "second", "third"]
    if len(found.links) == 1:
        sides, names = list(children(relation)), ["left side", "right side"]
    sides = list(dict.fromkeys(sides))
    labels = [label_of(side, name, len(sides)) for side, name in zip(sides, names, strict=False)]
    return [
        series
        for side, label, colour in zip(sides, labels, COLOURS, strict=False)
        for series in _curves(found, label, colour, partial(sampled, side, found.variable))
    ]


def _fitted(panel: Panel) -> Panel:
    """Sides that go below 0 are drawn to scale, and one that dwarfs the other leaves the figure."""
    heights = [[arb(y).mid() for y in each.ys if y is not None] for each in panel.series]
    ranges = [(float(min(ys)), float(max(ys))) for ys in heights if ys]
    if all(low >= 0 for low, _ in ranges):
        return panel
    low, high = min(ranges, key=lambda ends: ends[1] - ends[0])
    is_dwarfed = (
        0 < 10 * (high - low) < max(b - a for a, b in ranges) and abs(high) + abs(low) < 1e300
    )
    clip = (
        (low - (high - low) / 4, high + (high - low) / 4)
        if is_dwarfed and len(ranges) == 2
        else None
    )
    return panel._replace(heights="linear", clip=clip)


def margin(trace: Trace, claim: Bind, is_sought: bool) -> Chart:
    """`claim` is the `forall` that the trace proves or denies.

    If the user sought an example, the margin is that of the relation as they wrote it.
    """
    found = margins(claim, point := point_of(trace))
    _, body = scopes.opened(claim)
    relation, sign = (negate(body), -1) if is_sought else (body, 1)
    values = {x: None if y is None else sign * y for x, y in found.values.items()}
    xs, known = sorted(values), [y for y in values.values() if y is not None]
    lower = [] if all(y > 0 for y in known) else [level("", "grey", xs, 0)]
    lower += _curves(found, "", "blue", lambda points: [values[x] for x in points])
    label, finest = "at the proof's point", None
    if point not in values and (least := found.least()):
        label, point = f"{'largest' if is_sought else 'least'} sampled", least[0]
    if point is not None and (marked := values.get(point)) is not None:
        lower.append(
            Series(f"{label}: {number(marked, 3).plain}", "mark", "red", [point], [marked])
        )
        finest = marked if marked < 0 else None  # a narrow failure must still show
    widths: Spacing = "log" if 0 < WIDE * xs[0] < xs[-1] else "linear"
    heights: Spacing = "auto" if finest is not None or all(y >= 0 for y in known) else "linear"
    blank = Panel(name_of(found.variable), "", [], "auto", widths, fmpq(xs[0].floor()))
    panels = [
        _fitted(blank._replace(up="value", series=_sides(found, relation))),
        blank._replace(up="margin", series=lower, heights=heights, finest=finest),
    ]
    caption = say(
        "The sides of {relation} at sample points, and the {relative}margin{sign}.{beyond}",
        relation=relation if len(show(relation)) < 40 else "the relation",
        relative="relative " * found.relative,
        sign=", which is negative where it fails" * any(y < 0 for y in known),
        beyond=BEYOND * found.partial,
    )
    return Chart(panels, caption)


def quantity(trace: Trace) -> Chart | None:
    """The function under the first sup, integral or mean of a comparison."""
    first = quantities(trace.claim)[0]
    plain, marks = statement.as_integral(statement.on_line(first)), []
    if (law := laws.find(first.domain)) and law.discrete:
        parameters = children(first.domain)
        reach = 6 * (approximate(law.variance(*parameters)).ceil().isqrt() + 1)
        middle = fmpq(approximate(law.mean(*parameters)).floor())
        low, high = sets.pieces(plain.domain)[0].integer_span()
        marks = [
            middle - reach if low is None else max(low, middle - reach),
            middle + reach if high is None else min(high, middle + reach),
        ]
    series, is_sup = [], plain.head == "sup"
    noun = "the function" if is_sup else "the terms" if marks else "the integrand"
    pieces, label = sets.pieces(plain.domain), label_of(plain.body, noun)
    for place, piece in enumerate(pieces):
        low, high = marks or window(piece)
        xs = spread(low, high, piece.integers, max(200 // len(pieces), 2))
        ys = sampled(plain.body, plain.variable, xs)
        is_sparse = piece.integers and len(xs) <= FEW
        kind: Kind = "stems" if is_sparse else "line" if is_sup else "area"
        series.append(Series("" if place else label, kind, "blue", xs, ys))
    xs = sorted(x for each in series for x in each.xs)
    others = [side for side in children(trace.claim) if side != first]
    if is_sup and len(others) == 1 and not quantities(others[0]):
        series.append(level("the bound", "red", xs, constants.enclose(others[0], 30)))
    panel = Panel(name_of(plain.variable), "value", series, origin=fmpq(xs[len(xs) // 2].floor()))
    is_cut = any(piece.low is None or piece.high is None for piece in pieces)
    what = "supremum" if is_sup else "sum" if marks else "integral"
    caption = f"The function whose {what} is enclosed."
    return Chart([panel], [caption + BEYOND * is_cut])
