"""A sweep as a figure: the certified answers beside the textbook ones."""

import math
from collections import defaultdict
from importlib.util import find_spec
from typing import TYPE_CHECKING

from polycert.api.tails.question import SHAPES
from polycert.api.tails.solution import Solution
from polycert.api.tails.tables import BOUNDS, Table, described
from polycert.api.tails.textbook import FULLY_INDEPENDENT
from polycert.api.tails.wording import log2
from polycert.errors import InputError, in_caller
from polycert.numerics.rounding import approximate
from polycert_checker.limits import Limits
from polycert_grammar.parser import parse_expression
from polycert_grammar.tree import INFINITY, Node

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.axis import Axis
    from matplotlib.figure import Figure

FORMATS = ("png", "svg", "pdf")
# Values that span more than this factor are drawn by their exponents, which also fit a float.
WIDE = 100


def require_matplotlib() -> None:
    if find_spec("matplotlib") is None:
        raise InputError("a plot needs matplotlib; install it, or polycert's extra `plot`")


def _is_wide(numbers: list[Node | None]) -> bool:
    sizes = [approximate(each) for each in numbers if each is not None and each != INFINITY]
    return bool(sizes) and min(sizes) > 0 and max(sizes) > WIDE * min(sizes)


def _placed(number: Node | None, by_exponent: bool) -> float:
    if number is None or number == INFINITY:
        return math.nan
    value = approximate(number)
    if by_exponent:
        return log2(value) if value > 0 else math.nan
    return float(value) if abs(value) < 10**300 else math.nan


def _mark(axis: "Axis", label: str, by_exponent: bool) -> None:
    from matplotlib.ticker import MaxNLocator

    axis.set_label_text(label.replace("_", " ").replace("delta", "δ"))
    axis.set_major_locator(MaxNLocator(8, integer=True, steps=[1, 2, 4, 5, 10]))
    if by_exponent:
        axis.set_major_formatter(lambda exponent, _: f"$2^{{{exponent:g}}}$")


def figure(table: Table) -> "Figure":
    """Other swept arguments give a curve each, and leave no room for the comparisons."""
    require_matplotlib()
    if not table.swept:
        raise InputError("a plot needs a range for k, n, the threshold or delta")
    with in_caller(Limits()):
        return _drawn(table)


def _drawn(table: Table) -> "Figure":
    from matplotlib.figure import Figure

    asked, across = table.answers[0].asked or "delta", table.swept[-1]
    found = [_number(each.value_text if each.asked else each.worst_text) for each in table.answers]
    wide_x = _is_wide([place[-1] for place in table.places])
    wide_y = asked == "delta" or _is_wide(found)
    xs = [_placed(place[-1], wide_x) for place in table.places]
    curves = defaultdict(list)
    for row in sorted(range(len(table.answers)), key=xs.__getitem__):
        curves[described(table.swept[:-1], table.places[row][:-1])].append(row)
    drawing = Figure(figsize=(7, 4.5), layout="constrained")
    axes = drawing.add_subplot()
    for label, rows in curves.items():
        x, y = [xs[row] for row in rows], [_placed(found[row], wide_y) for row in rows]
        if label:
            axes.plot(x, y, "o-", markersize=4, label=label)
        else:
            _draw_beside_textbook(axes, [table.answers[row] for row in rows], x, y, wide_y)
    _mark(axes.xaxis, f"threshold ({across})" if across in SHAPES else across, wide_x)
    _mark(axes.yaxis, asked, wide_y)
    axes.grid(alpha=0.3)
    axes.legend(frameon=False, fontsize="small")
    return drawing


def _number(text: str | None) -> Node | None:
    return None if text is None else parse_expression(text)


def _draw_beside_textbook(
    axes: "Axes", answers: list[Solution], x: list[float], y: list[float], by_exponent: bool
) -> None:
    asked = answers[0].asked
    is_exact = all(each.sharp if asked else each.is_worst_case_sharp for each in answers if each)
    label = "polycert, " + ("sharp" if is_exact else "certified bound")
    axes.plot(x, y, "o-", markersize=4, color="black", label=label)
    if asked and not is_exact:
        refuted = [_placed(_number(each.refuted_text), by_exponent) for each in answers]
        axes.fill_between(x, y, refuted, color="0.85", label="bracket")
    # These are so far off that they would flatten the other curves.
    left_out = {"k": FULLY_INDEPENDENT, "threshold": ("Chebyshev",)}.get(asked or "", ())
    for colour, name in enumerate(BOUNDS):
        values = [_placed(each.textbook.get(name), by_exponent) for each in answers]
        if name not in left_out and not all(map(math.isnan, values)):
            is_full = name in FULLY_INDEPENDENT
            label = name + " (full independence)" * is_full
            axes.plot(x, values, ":" if is_full else ".--", color=f"C{colour}", label=label)
