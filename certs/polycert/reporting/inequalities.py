"""Figures for an inequality in one variable, and for a sup, an integral or a mean."""

from collections.abc import Callable
from functools import partial

from flint import arb, fmpq

from polycert.explaining.margins import (
    WIDE,
    Margins,
    margins,
    point_of,
    rational_near,
    spread,
    value_at,
    window,
)
from polycert.explaining.prose import Real, say
from polycert.explaining.traces import Trace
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
from polycert_checker import sets
from polycert_checker.arithmetic import constants
from polycert_checker.quantities import statement
from polycert_grammar.printer import show
from polycert_grammar.tree import Bind, Op, children

COLOURS: tuple[Colour, ...] = ("blue", "black", "green")
BEYOND = " The set goes on beyond the figure."
FEW = 60  # integers that are drawn as dots


def _curves(
    found: Margins, label: str, colour: Colour, at: Callable[[fmpq], Real | None]
) -> list[Series]:
    kind: Kind = "dots" if len(found.values) <= FEW else "line"
    return [
        Series("" if place else label, kind, colour, xs, [at(x) for x in xs])
        for place, xs in enumerate(found.stretches)
    ]


def _sides(found: Margins) -> list[Series]:
    sides = list(dict.fromkeys(side for link in found.links for side in link))
    names = ["smaller side", "larger side"] if len(sides) == 2 else ["first", "second", "third"]
    labels = [label_of(side, name, len(sides)) for side, name in zip(sides, names, strict=False)]
    return [
        series
        for side, label, colour in zip(sides, labels, COLOURS, strict=False)
        for series in _curves(found, label, colour, partial(value_at, side, found.variable))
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


def margin(trace: Trace, claim: Bind) -> Chart:
    """`claim` is the `forall` that the trace proves or refutes."""
    found = margins(claim, point := point_of(trace))
    xs, known = sorted(found.values), [y for y in found.values.values() if y is not None]
    lower = [] if all(y > 0 for y in known) else [level("", "grey", xs, 0)]
    lower += _curves(found, "", "blue", found.values.get)
    if point is not None and point in found.values:
        lower.append(Series("the proof's point", "mark", "red", [point], [found.values[point]]))
    elif least := found.least():
        lower.append(Series("least sampled margin", "mark", "red", [least[0]], [least[1]]))
    widths: Spacing = "log" if 0 < WIDE * xs[0] < xs[-1] else "linear"
    blank = Panel(name_of(found.variable), "", [], "auto", widths, fmpq(xs[0].floor()))
    panels = [
        _fitted(blank._replace(up="value", series=_sides(found))),
        blank._replace(
            up="margin", series=lower, heights="auto" if all(y >= 0 for y in known) else "linear"
        ),
    ]
    caption = say(
        "The sides of {relation} at sample points, and the margin{relative}{sign}.{beyond}",
        relation=claim.body if len(show(claim.body)) < 40 else "the relation",
        relative=" as a share of the smaller side" * found.relative,
        sign=", which is negative where it fails" * (claim is not trace.claim),
        beyond=BEYOND * found.partial,
    )
    return Chart(panels, caption)


def quantity(trace: Trace) -> Chart | None:
    """The function under the first sup, integral or mean of a comparison."""
    first = statement.quantities(trace.claim)[0]
    plain, marks = statement.as_integral(statement.on_line(first)), []
    if isinstance(first.domain, Op) and first.domain.head == "binom":
        n, p = map(rational_near, first.domain.args)
        reach = 6 * ((n * p * (1 - p)).ceil().isqrt() + 1)
        middle = fmpq((n * p).floor())
        marks = [max(middle - reach, fmpq(0)), min(n, middle + reach)]
    series, is_sup = [], plain.head == "sup"
    pieces = sets.pieces(plain.domain)
    for place, piece in enumerate(pieces):
        low, high = marks or window(piece)
        xs = spread(low, high, piece.integers, max(200 // len(pieces), 2))
        ys = [value_at(plain.body, plain.variable, x) for x in xs]
        label = (
            ""
            if place
            else label_of(
                plain.body, "the function" if is_sup else "the terms" if marks else "the integrand"
            )
        )
        is_sparse = piece.integers and len(xs) <= FEW
        series.append(
            Series(label, "stems" if is_sparse else "line" if is_sup else "area", "blue", xs, ys)
        )
    xs = sorted(x for each in series for x in each.xs)
    others = [side for side in children(trace.claim) if side != first]
    if is_sup and len(others) == 1 and not statement.quantities(others[0]):
        series.append(level("the bound", "red", xs, constants.enclose(others[0], 30)))
    panel = Panel(name_of(plain.variable), "value", series, origin=fmpq(xs[len(xs) // 2].floor()))
    is_cut = any(piece.low is None or piece.high is None for piece in pieces)
    what = "supremum" if is_sup else "sum" if marks else "integral"
    caption = f"The function whose {what} is enclosed."
    return Chart([panel], [caption + BEYOND * is_cut])
