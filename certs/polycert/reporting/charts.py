"""What a figure shows, in exact numbers and balls, before anything is drawn."""

from collections.abc import Sequence
from typing import Literal, NamedTuple, TypeAlias

from flint import arb, fmpq, fmpq_poly

from polycert.explaining.prose import Real, Text
from polycert_checker import limits
from polycert_checker.numbers import balls
from polycert_grammar.errors import shorten
from polycert_grammar.printer import show
from polycert_grammar.tree import Node

Kind: TypeAlias = Literal["line", "dashes", "area", "dots", "stems", "mark", "cells"]
Colour: TypeAlias = Literal[
    "blue", "red", "grey", "black", "green", "salmon", "mid", "light", "pale"
]
Spacing: TypeAlias = Literal["linear", "log", "auto"]
SHADES: tuple[Colour, ...] = ("blue", "mid", "light", "pale")
LEGEND_WIDTH = 46  # characters


class Series(NamedTuple):
    """A height of None leaves a gap. An empty label stays out of the legend.

    Of `cells`, each two points are opposite corners of a rectangle.
    """

    label: str
    kind: Kind
    colour: Colour
    xs: Sequence[fmpq]
    ys: Sequence[Real | None]


class Panel(NamedTuple):
    """`auto` is logarithmic if the sizes call for it."""

    across: str
    up: str
    series: list[Series]
    heights: Spacing = "linear"
    widths: Spacing = "linear"
    origin: fmpq | None = None  # where a narrow range of x is counted from
    clip: tuple[float, float] | None = None  # heights beyond these leave the figure
    finest: Real | None = None  # the least height that must be told from 0


class Chart(NamedTuple):
    panels: list[Panel]
    caption: Text


def level(label: str, colour: Colour, xs: Sequence[fmpq], height: Real) -> Series:
    return Series(label, "dashes", colour, [xs[0], xs[-1]], [height, height])


def label_of(tree: Node, otherwise: str, sharing: int = 2) -> str:
    """The expression, if it fits in a legend of so many entries."""
    return text if len(text := show(tree)) <= LEGEND_WIDTH // sharing else otherwise


def name_of(variable: str) -> str:
    return shorten(variable, 15)


def values_of(poly: fmpq_poly, xs: Sequence[fmpq]) -> list[arb]:
    """Exact, and then rounded: in floating point the terms of a high degree cancel."""
    size = poly.numer().height_bits() + poly.length() * max(x.height_bits() for x in xs)
    limits.spend(len(xs) * poly.length() * (1 + size // 20_000))
    top, bottom = fmpq_poly(poly.numer()), balls.ball(poly.denom())
    return [balls.ball(top(x)) / bottom for x in xs]


def lowest_arch(series: Series) -> arb | None:
    """The least local maximum of the size, which a linear axis would flatten."""
    sizes = [abs(arb(y)).mid() for y in series.ys if y is not None]
    triples = zip(sizes, sizes[1:], sizes[2:], strict=False)
    return min((here for before, here, after in triples if before < here >= after), default=None)
