"""A chart as SVG, by matplotlib. The same chart and salt give the same bytes.

Each panel is put together from lines and text: matplotlib's `Axes` take several times as long.
"""

import io
import math
import re
from collections.abc import Iterator, Sequence
from typing import Any
from xml.etree import ElementTree

import matplotlib.style
from flint import arb
from matplotlib.artist import Artist
from matplotlib.backends.backend_svg import FigureCanvasSVG
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import PathPatch, Polygon
from matplotlib.path import Path
from matplotlib.text import Text
from matplotlib.transforms import Bbox, BboxTransform, TransformedBbox

from polycert.explaining.prose import as_plain, number
from polycert.reporting.charts import Chart, Panel, Series
from polycert.reporting.scales import Scale, fit, written
from polycert.search import Unproved

COLOURS = {
    "blue": "#1f62ab",
    "red": "#c8401e",
    "grey": "#9aa1a9",
    "black": "#22262b",
    "green": "#1c7c54",
    "salmon": "#f2a58e",
    "mid": "#6b9fd4",
    "light": "#aecbe8",
    "pale": "#e0ebf7",
}
SETTINGS = {
    "font.size": 9.5,
    "font.family": "DejaVu Sans",
    "svg.fonttype": "none",
    "text.parse_math": False,
    "lines.linewidth": 1.4,
    "path.simplify_threshold": 0.15,
}
# In inches.
WIDTH, LEFT, RIGHT = 5.0, 0.85, 0.2
ABOVE, HEIGHT, BELOW = 0.34, 1.3, 0.48
MAP_HEIGHT = 2.7
TICK, LETTER, SAMPLE = 0.05, 0.078, 0.17  # a tick, an average letter, a line in the legend
WIDEST_TICK = 6  # letters that leave room for the name of the axis
NAMESPACE = "http://www.w3.org/2000/svg"
LINK = "{http://www.w3.org/1999/xlink}href"


def _style(series: Series) -> dict[str, Any]:
    styles: dict[str, dict[str, Any]] = {
        "line": {},
        "area": {},
        "cells": {"linestyle": "", "marker": "s", "markersize": 8},
        "dashes": {"linestyle": "--", "linewidth": 1},
        "mark": {"linestyle": "", "marker": "D", "markersize": 5, "zorder": 4},
    }
    size = 3.4 if len(series.xs) < 60 else 1.8
    dots = {"linestyle": "", "marker": "o", "markersize": size, "zorder": 3}
    return {"color": COLOURS[series.colour], **styles.get(series.kind, dots)}


def _marks(series: Series, xs: list[float], ys: list[float], ground: float) -> Iterator[Artist]:
    colour = COLOURS[series.colour]
    if series.kind == "cells":
        sides = zip(xs[::2], ys[::2], xs[1::2], ys[1::2], strict=True)
        cells = [Path([(a, b), (c, b), (c, d), (a, d)]) for a, b, c, d in sides]
        # A thin outline hides the seams between rows.
        yield PathPatch(Path.make_compound_path(*cells), color=colour, linewidth=0.3)
        return
    if series.kind == "stems":
        ends = [end for y in ys for end in (ground, y, math.nan)]
        yield Line2D([x for x in xs for _ in range(3)], ends, color=colour, linewidth=0.9)
    if series.kind == "area" and xs:
        outline = [(x, ground if math.isnan(y) else y) for x, y in zip(xs, ys, strict=True)]
        corners = [(xs[0], ground), *outline, (xs[-1], ground)]
        yield Polygon(corners, color=colour, alpha=0.18, linewidth=0)
    yield Line2D(xs, ys, **_style(series))


def _shifted(name: str, scale: Scale) -> str:
    if scale.origin is None:
        return name
    size = abs(scale.origin)
    is_short = size.q == 1 and size.p.bit_length() <= 50
    shown = number(size, 16).plain if is_short or size < 10**6 else f"c, with c ≈ {written(size)}"
    return f"{name} {'−' if scale.origin > 0 else '+'} {shown}"


def _width(label: str) -> float:
    return sum(1 if character.isascii() and character != "." else 0.6 for character in label)


def _padded(places: Sequence[float], share: float) -> tuple[float, float]:
    low, high = min(places), max(places)
    pad = (high - low) * share or abs(low) / 20 or 0.05
    return low - pad, high + pad


def _legend(panel: Panel, height: float) -> Iterator[Artist]:
    entries = [(each, LETTER * len(each.label) + 2 * SAMPLE) for each in panel.series if each.label]
    left = (WIDTH + LEFT / 2 - sum(width for _, width in entries)) / 2
    for series, width in entries:
        xs = [left + SAMPLE / 2] if "marker" in (style := _style(series)) else [left, left + SAMPLE]
        yield Line2D(xs, [height] * len(xs), **style)
        yield Text(left + SAMPLE + TICK, height, series.label, verticalalignment="center_baseline")
        left += width


def _axes(panel: Panel, across: Scale, up: Scale, view: Bbox, box: Bbox) -> Iterator[Artist]:
    """The two lines with their ticks and names, in inches."""
    inches, (left, bottom, right, top) = BboxTransform(view, box), box.extents
    path = [(left, top), (left, bottom), (right, bottom)]
    for place, label in across.ticks(view.x0, view.x1):
        x, _ = inches.transform((place, 0))
        path += [(math.nan, math.nan), (x, bottom), (x, bottom - TICK)]
        yield Text(x, bottom - 0.2, label, horizontalalignment="center")
    for place, label in (ticks := up.ticks(view.y0, view.y1)):
        _, y = inches.transform((0, place))
        path += [(math.nan, math.nan), (left, y), (left - TICK, y)]
        yield Text(left - 2 * TICK, y - TICK, label, horizontalalignment="right")
    yield Line2D([x for x, _ in path], [y for _, y in path], color="#6b727a", linewidth=0.8)
    name = _shifted(panel.across, across) + across.remark
    yield Text((left + right) / 2, bottom - 0.38, name, horizontalalignment="center")
    if all(_width(label) <= WIDEST_TICK for _, label in ticks):
        upright: dict[str, Any] = {"rotation": 90, "rotation_mode": "anchor", "ha": "center"}
        yield Text(0.18, (bottom + top) / 2, panel.up + up.remark, **upright)


def _panel(figure: Figure, panel: Panel, box: Bbox) -> None:
    heights = [y for series in panel.series for y in series.ys if y is not None]
    if not heights:
        raise Unproved("no sample point has a value")
    across = fit([x for series in panel.series for x in series.xs], panel.widths, panel.origin)
    up = fit([*map(arb, panel.clip)] if panel.clip else heights, panel.heights, None, panel.finest)
    xs = [[*map(across.place, each.xs)] for each in panel.series]
    ys = [[math.nan if y is None else up.place(y) for y in each.ys] for each in panel.series]
    places = [y for each in ys for y in each if math.isfinite(y)]
    if math.isnan(ground := up.place(0)):
        ground, _ = _padded(places, 0.12)
    places += [ground for each in panel.series if each.kind in ("stems", "area")]
    low, high = [up.place(arb(end)) for end in panel.clip or ()] or _padded(places, 0.08)
    first, last = _padded([x for each in xs for x in each], 1 / 40)
    view, frame = Bbox([[first, low], [last, high]]), TransformedBbox(box, figure.dpi_scale_trans)
    for series, widths, levels in zip(panel.series, xs, ys, strict=True):
        for mark in _marks(series, widths, levels, ground):
            mark.set_transform(BboxTransform(view, frame))
            figure.add_artist(mark).set_clip_box(frame)
    for part in (*_axes(panel, across, up, view, box), *_legend(panel, box.y1 + 0.13)):
        part.set_transform(figure.dpi_scale_trans)
        figure.add_artist(part)


def _compact(group: ElementTree.Element) -> list[ElementTree.Element]:
    """The children, less the groups that only name things and the digits that nobody sees."""
    kept = []
    for child in group:
        child.tag, child.tail = child.tag.partition("}")[2], None
        if child.tag in ("metadata", "style"):
            continue
        child[:] = _compact(child)
        if LINK in child.attrib:
            child.set("href", child.attrib.pop(LINK))
        for key in child.attrib.keys() & {"d", "x", "y", "transform"}:
            rounded = re.sub(r"(\.[0-9]{2})[0-9]+", r"\1", child.attrib[key])
            child.set(key, " ".join(rounded.split()))
        if child.tag == "text":
            anchor = re.search(r"text-anchor: \w+", child.attrib.pop("style"))
            child.attrib.update({"style": anchor[0]} if anchor else {})
        else:
            child.text = None
        is_plain_group = child.tag == "g" and child.attrib.keys() <= {"id"}
        kept += list(child) if is_plain_group else [child]
    return kept


def draw(chart: Chart, salt: str) -> str:
    """Figures on one page need different salts, from which their ids are made."""
    is_map = any(each.kind == "cells" for panel in chart.panels for each in panel.series)
    height = MAP_HEIGHT if is_map else HEIGHT
    row = ABOVE + height + BELOW
    total = row * len(chart.panels)
    with matplotlib.style.context(["default", {**SETTINGS, "svg.hashsalt": salt}]):
        figure = Figure((WIDTH, total))
        for place, panel in enumerate(reversed(chart.panels)):
            box = Bbox.from_bounds(LEFT, place * row + BELOW, WIDTH - LEFT - RIGHT, height)
            _panel(figure, panel, box)
        FigureCanvasSVG(figure).print_svg(stream := io.StringIO())  # type: ignore[no-untyped-call]
    drawn = ElementTree.fromstring(stream.getvalue())
    root = ElementTree.Element(
        "svg",
        {
            "xmlns": NAMESPACE,
            "viewBox": drawn.attrib["viewBox"],
            "width": f"{120 * WIDTH:.0f}",
            "role": "img",
            "aria-label": as_plain(chart.caption),
            "font-family": "DejaVu Sans, Verdana, sans-serif",
            "font-size": "9.5",
            "stroke-linejoin": "round",
        },
    )
    root.extend(_compact(drawn))
    return ElementTree.tostring(root, encoding="unicode")
