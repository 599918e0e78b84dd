"""A sweep as a figure: the certified answers beside the textbook ones."""

import math
from collections import defaultdict
from importlib.util import find_spec
from typing import TYPE_CHECKING

from polycert.errors import InputError, in_caller
from polycert.questions.tables import compared
from polycert.questions.textbook import FULLY_INDEPENDENT
from polycert.questions.typed import approximate
from polycert.questions.wording import log2
from polycert_checker.limits import Limits
from polycert_grammar.parser import parse_expression
from polycert_grammar.printer import show
from polycert_grammar.tree import INFINITY, Node

if TYPE_CHECKING:
    from matplotlib.axis import Axis
    from matplotlib.figure import Figure

    from polycert.questions.sweeps import Sweep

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


def figure(sweep: "Sweep") -> "Figure":
    """Other swept arguments give a curve each, and leave no room for the comparisons."""
    require_matplotlib()
    if not sweep.swept:
        raise InputError("a plot needs a range for k, n, the threshold or delta")
    with in_caller(Limits()):
        return _drawn(sweep)


def _drawn(sweep: "Sweep") -> "Figure":
    from matplotlib.figure import Figure

    asked = sweep[0].asked or "delta"
    texts = [answer.value_text if answer.asked else answer.worst_text for answer in sweep]
    found = [None if text is None else parse_expression(text) for text in texts]
    wide_x, wide_y = _is_wide([place[-1] for place in sweep.places]), _is_wide(found)
    wide_y |= asked == "delta"
    xs = [_placed(place[-1], wide_x) for place in sweep.places]
    ys = [_placed(number, wide_y) for number in found]
    curves = defaultdict(list)
    for row, place in enumerate(sweep.places):
        named = [f"{name} = {show(value)}" for name, value in zip(sweep.swept, place, strict=True)]
        curves[", ".join(named[:-1])].append(row)
    drawing = Figure(figsize=(7, 4.5), layout="constrained")
    axes = drawing.add_subplot()
    for label, rows in curves.items():
        rows.sort(key=xs.__getitem__)
        is_sharp = all(sweep[row].sharp for row in rows if sweep[row])
        own = "polycert, " + ("exact" if is_sharp else "certified bound")
        line = [xs[row] for row in rows], [ys[row] for row in rows]
        axes.plot(*line, "o-", markersize=4, label=label or own, color=None if label else "black")
        if label:
            continue
        if any(brackets := [a.refuted_text if not a.sharp else None for a in sweep]):
            others = [
                _placed(parse_expression(text), wide_y) if text else y
                for text, y in zip(brackets, ys, strict=True)
            ]
            axes.fill_between(*line, [others[row] for row in rows], color="0.85", label="bracket")
        for name in compared(sweep):
            is_full = name in FULLY_INDEPENDENT
            values = [_placed(sweep[row].textbook.get(name), wide_y) for row in rows]
            if not (is_full and asked == "k") and not all(map(math.isnan, values)):
                legend = name + " (full independence)" * is_full
                # Chebyshev's threshold may be so far off that it would flatten the other curves.
                scales = not (asked == "threshold" and name == "Chebyshev")
                limits = axes.dataLim.frozen()
                axes.plot(line[0], values, ":" if is_full else ".--", label=legend)
                if not scales:
                    axes.dataLim.set(limits)
    _mark(axes.xaxis, sweep.swept[-1], wide_x)
    _mark(axes.yaxis, asked, wide_y)
    axes.grid(alpha=0.3)
    axes.legend(frameon=False, fontsize="small")
    return drawing
