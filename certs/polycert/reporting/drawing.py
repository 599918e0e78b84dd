"""A chart as SVG, by matplotlib. The same chart and salt give the same bytes."""

import io
import math
import re
from xml.etree import ElementTree

import matplotlib.style
from flint import arb
from matplotlib.axes import Axes
from matplotlib.backends.backend_svg import FigureCanvasSVG
from matplotlib.figure import Figure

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
}
SETTINGS = {
    "font.size": 9.5,
    "font.family": "DejaVu Sans",
    "svg.fonttype": "none",
    "text.parse_math": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": "#6b727a",
    "axes.ymargin": 0.08,
    "lines.linewidth": 1.4,
    "path.simplify_threshold": 0.15,
}
# In inches. A fixed layout is several times quicker than one that measures the text.
WIDTH, LEFT, RIGHT = 5.0, 0.85, 0.2
ABOVE, HEIGHT, BELOW = 0.34, 1.3, 0.48
WIDEST_TICK = 6  # characters that leave room for the name of the axis
NAMESPACE = "http://www.w3.org/2000/svg"
LINK = "{http://www.w3.org/1999/xlink}href"


def _plot(axes: Axes, series: Series, across: Scale, up: Scale, ground: float) -> None:
    xs = [across.place(x) for x in series.xs]
    ys = [math.nan if y is None else up.place(y) for y in series.ys]
    colour, label = COLOURS[series.colour], series.label
    if series.kind == "stems":
        ends = [end for y in ys for end in (ground, y, math.nan)]
        axes.plot([x for x in xs for _ in range(3)], ends, color=colour, linewidth=0.9)
    if series.kind == "area":
        axes.fill_between(xs, ys, ground, color=colour, alpha=0.18, linewidth=0)
    if series.kind in ("line", "area", "dashes"):
        style = "--" if series.kind == "dashes" else "-"
        axes.plot(xs, ys, style, color=colour, label=label, linewidth=1 if style == "--" else 1.4)
    elif series.kind == "mark":
        axes.plot(xs, ys, "D", color=colour, label=label, markersize=5, zorder=4)
    else:
        size = 3.4 if len(xs) < 60 else 1.8
        axes.plot(xs, ys, "o", color=colour, label=label, markersize=size, zorder=3)


def _shifted(name: str, scale: Scale) -> str:
    if scale.origin is None:
        return name
    size = abs(scale.origin)
    is_short = size.q == 1 and size.p.bit_length() <= 50
    shown = number(size, 16).plain if is_short or size < 10**6 else f"c, with c ≈ {written(size)}"
    return f"{name} {'−' if scale.origin > 0 else '+'} {shown}"


def _width(label: str) -> float:
    return sum(1 if character.isascii() and character != "." else 0.6 for character in label)


def _panel(axes: Axes, panel: Panel) -> None:
    heights = [y for series in panel.series for y in series.ys if y is not None]
    if not heights:
        raise Unproved("no sample point has a value")
    xs = [x for series in panel.series for x in series.xs]
    across = fit(xs, panel.widths, panel.origin)
    up = fit([*map(arb, panel.clip)] if panel.clip else heights, panel.heights, None, panel.finest)
    if math.isnan(ground := up.place(0)):
        places = [place for y in heights if not math.isnan(place := up.place(y))]
        ground = min(places) - 0.12 * (max(places) - min(places))
    for series in panel.series:
        _plot(axes, series, across, up, ground)
    if (first := across.place(min(xs))) < (last := across.place(max(xs))):
        axes.set_xlim(first - (last - first) / 40, last + (last - first) / 40)
    if panel.clip:
        axes.set_ylim(*(up.place(arb(end)) for end in panel.clip))
    for axis, scale, limits in (
        (axes.xaxis, across, axes.get_xlim()),
        (axes.yaxis, up, axes.get_ylim()),
    ):
        ticks = scale.ticks(*limits)
        axis.set_ticks([place for place, _ in ticks], [label for _, label in ticks])
    axes.set_xlabel(_shifted(panel.across, across) + across.remark)
    has_room = all(_width(label) <= WIDEST_TICK for _, label in ticks)
    axes.set_ylabel((panel.up + up.remark) * has_room)
    # Fixed places, so that nothing is measured.
    axes.xaxis.set_label_coords(0.5, -0.21)
    axes.yaxis.set_label_coords(-0.17, 0.5)
    axes.set_title("", y=1)
    if any(series.label for series in panel.series):
        axes.legend(
            loc="lower center",
            bbox_to_anchor=(0.44, 1),
            ncols=4,
            frameon=False,
            borderaxespad=0,
            columnspacing=1,
            handlelength=1.3,
            handletextpad=0.4,
        )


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
    row = ABOVE + HEIGHT + BELOW
    total = row * len(chart.panels)
    with matplotlib.style.context(["default", {**SETTINGS, "svg.hashsalt": salt}]):
        figure = Figure((WIDTH, total))
        for place, panel in enumerate(reversed(chart.panels)):
            box = (
                LEFT / WIDTH,
                (place * row + BELOW) / total,
                1 - (LEFT + RIGHT) / WIDTH,
                HEIGHT / total,
            )
            _panel(figure.add_axes(box), panel)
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
