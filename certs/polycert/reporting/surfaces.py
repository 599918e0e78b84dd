"""The margin of an inequality over two variables, as bands of colour."""

import math
from collections.abc import Callable
from itertools import groupby, pairwise

from flint import arb, fmpq

from polycert.explaining.margins import WIDE, margin_of, spread, window
from polycert.explaining.prose import Text, listed, number, say
from polycert.explaining.tightest import BITS, Tightest, at_point, named_point, tightest
from polycert.explaining.traces import Trace
from polycert.numerics.compiled import compiled
from polycert.numerics.rounding import to_digits
from polycert.provers.variables.charts import gauge
from polycert.reporting.charts import SHADES, Chart, Colour, Panel, Series, Spacing, name_of
from polycert.reporting.inequalities import BEYOND
from polycert_checker.forms import scopes, sets
from polycert_checker.forms.examples import TRUE
from polycert_checker.forms.scopes import Scope
from polycert_checker.numbers import balls
from polycert_checker.rules.variables.boxes import Region
from polycert_grammar.tree import Name, Node, node, op

COLUMNS, ROWS = 72, 48
SHARES = (0.06, 0.25, 0.6)  # of the samples, below each of the lines between the bands


def surface(trace: Trace, claim: Node) -> Chart | None:
    """`claim` is the `forall` that the trace proves or denies. Further variables are held fixed."""
    scope, body = scopes.opened(claim)
    named = named_point(trace)
    mark = at_point(claim, named) if len(named) == len(scope) else tightest(claim)
    if mark is None:
        return None
    across, up = scope[0].name, scope[1].name
    with balls.precision(BITS):
        region = Region(tuple(each._replace(where=()) for each in scope), TRUE)
        xs, ys = (_samples(region, k, mark, count) for k, count in enumerate((COLUMNS, ROWS)))
        margin = _sampler(scope, body, [*map(arb, mark.point.values())][2:])
        coarse = [(x, y) for x in xs[::2] for y in ys[::2] if margin(x, y) is not None]
        if coarse and scopes.hypotheses(scope):
            xs = _around(xs, [x for x, _ in coarse], region.integers[0])
            ys = _around(ys, [y for _, y in coarse], region.integers[1])
        rows = [[margin(x, y) for x in xs] for y in ys]
    if sum(value is not None for row in rows for value in row) < min(len(xs), len(ys)) + 2:
        return None
    edges = [_edges(points, region.integers[k]) for k, points in enumerate((xs, ys))]
    series = _bands(rows, *edges)
    series.append(Series("", "mark", "red", [mark.point[across]], [mark.point[up]]))
    widths: Spacing = "log" if 0 < WIDE * xs[0] < xs[-1] else "linear"
    heights: Spacing = "log" if 0 < WIDE * ys[0] < ys[-1] else "linear"
    caption = say(
        "The margin at sample points{fixed}. The diamond is {which}, {margin}, at {place}.{rest}",
        fixed=say(", with {names} as at the diamond", names=_names(scope[2:])) if scope[2:] else [],
        which="that of the proof" if named else "the least that was found",
        margin=number(mark.margin, 3),
        place=mark.place(),
        rest=BEYOND * any(None in span for span in region.box.spans[:2]),
    )
    return Chart([Panel(name_of(across), name_of(up), series, heights, widths)], caption)


def _names(scope: Scope) -> Text:
    return listed([say("{name}", name=Name(variable.name)) for variable in scope])


def _samples(region: Region, place: int, mark: Tightest, count: int) -> list[fmpq]:
    low, high = (None if end is None else node(end) for end in region.box.spans[place])
    piece = sets.Piece(low, high, False, False, region.integers[place])
    marked = [*mark.point.values()][place]
    return spread(*window(piece, [marked] * (abs(marked) < 10**6)), piece.integers, count)


def _around(points: list[fmpq], met: list[fmpq], integers: bool) -> list[fmpq]:
    """As many points, on the stretch where the hypotheses were seen to hold."""
    first, last = max(points.index(min(met)) - 2, 0), points.index(max(met)) + 2
    return spread(points[first], points[: last + 1][-1], integers, len(points))


def _sampler(scope: Scope, body: Node, fixed: list[arb]) -> Callable[[fmpq, fmpq], arb | None]:
    """The margin at a point of the plane, or None if the claim says nothing there."""
    names = [variable.name for variable in scope]
    within = [
        op("or", *[op("and", TRUE, *piece.bounds(Name(name))) for piece in sets.pieces(domain)])
        for name, domain, _ in scope
    ]
    inside = gauge(op("and", *within, *scopes.hypotheses(scope)), names)
    margin = compiled(margin_of(body), names)

    def at(x: fmpq, y: fmpq) -> arb | None:
        point = [arb(x), arb(y), *fixed]
        if inside(point)[0] > 0 or not (value := margin(point)).is_finite():
            return None
        return arb(0) if value.contains(0) else value

    return at


def _edges(points: list[fmpq], integers: bool) -> list[fmpq]:
    """The ends of the cells around the points."""
    overhang = fmpq(integers and len(points) > points[-1] - points[0], 2)
    return [
        points[0] - overhang,
        *((a + b) / 2 for a, b in pairwise(points)),
        points[-1] + overhang,
    ]


def _bands(rows: list[list[arb | None]], xs: list[fmpq], ys: list[fmpq]) -> list[Series]:
    """A series for each band, which lists two opposite corners of each run of its cells."""
    sizes = sorted(v.mid() for row in rows for v in row if v is not None and v > 0)
    picked = [sizes[math.floor(share * len(sizes))] for share in SHARES if sizes]
    lines = sorted({to_digits(size, 1) for size in picked if 1e-300 < size < 1e300})
    labels = [
        "< 0",
        *(f"< {number(arb(line), 1).plain}" for line in lines),
        "more" if lines else "≥ 0",
    ]
    colours: list[Colour] = ["salmon", *SHADES[: len(lines)], SHADES[-1]]

    def band(value: arb | None) -> int | None:
        return None if value is None else sum(not value < line for line in (fmpq(0), *lines))

    corners: dict[int, list[tuple[fmpq, fmpq]]] = {}
    for row, (low, high) in zip(rows, pairwise(ys), strict=True):
        start = 0
        for index, run in groupby(map(band, row)):
            end = start + len(list(run))
            if index is not None:
                corners.setdefault(index, []).extend([(xs[start], low), (xs[end], high)])
            start = end
    return [
        Series(labels[k], "cells", colours[k], [x for x, _ in found], [y for _, y in found])
        for k, found in sorted(corners.items())
    ]
