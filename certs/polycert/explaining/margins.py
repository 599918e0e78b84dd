"""The sides of an inequality in one variable at sample points. Sampling proves nothing."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

from flint import arb, fmpq

from polycert.explaining.traces import Trace
from polycert.numerics.evaluation import Function
from polycert.numerics.peaks import NOWHERE, climb
from polycert.numerics.rounding import approximate
from polycert_checker.errors import Rejected
from polycert_checker.forms import scopes, sets
from polycert_checker.forms.scopes import Variable
from polycert_checker.forms.truth import holds_at
from polycert_checker.formulas import SIGNS
from polycert_checker.numbers import balls
from polycert_grammar.tree import (
    INTERVALS,
    Bind,
    Node,
    Op,
    free_names,
    minus,
    op,
    substitute,
    walk,
)

POINTS = 200
REACH = 6  # how far an infinite end is followed
WIDE = 500  # a positive range whose ends have this ratio is sampled geometrically
TOLERANCE = fmpq(1, 10**7)  # of the least margin
LONGEST_SUM = 200  # how far a variable is followed if it is the length of a sum
SIZE_OF_LOG = 12


class Link(NamedTuple):
    """One relation, of which the claim wants `small` below `large`."""

    small: Node
    large: Node


class Margins(NamedTuple):
    variable: str
    links: list[Link]
    stretches: list[list[fmpq]]  # the sample points, for each piece of the set
    partial: bool  # whether the set goes on beyond them
    relative: bool  # whether the margin is divided by the size of the smaller side
    values: dict[fmpq, arb | None]

    def ends(self) -> tuple[fmpq, fmpq]:
        return min(self.values), max(self.values)

    def least(self) -> tuple[fmpq, arb] | None:
        known = [(x, value.mid()) for x, value in self.values.items() if value is not None]
        return min(known, key=lambda pair: pair[1], default=None)


def sampled(tree: Node, variable: str, points: Sequence[fmpq]) -> list[arb | None]:
    """The values at the points, with None where the expression is undefined."""
    function = Function(tree, variable)
    return [function.accurately(point, bits=40) for point in points]


def spread(low: fmpq, high: fmpq, integers: bool = False, points: int = POINTS) -> list[fmpq]:
    """Increasing points from `low` to `high`, even in size if the range is wide and positive."""
    if integers and high - low <= points:
        return [fmpq(j) for j in range(int(low.ceil()), int(high.floor()) + 1)]
    if low > 0 and high > WIDE * low:
        with balls.precision(40):
            ratio = arb(high / low) ** (arb(1) / points)
            inner = [low * balls.midpoint(ratio**j) for j in range(1, points)]
    else:
        inner = [low + (high - low) * j / points for j in range(1, points)]
    found = {low, *inner, high}
    return sorted({fmpq(max(x.floor(), low.ceil())) for x in found} if integers else found)


def window(piece: sets.Piece, marks: Sequence[fmpq] = ()) -> tuple[fmpq, fmpq]:
    """The ends of a piece, where an infinite one is cut off somewhat beyond the `marks`."""
    low, high = (None if end is None else approximate(end) for end in (piece.low, piece.high))
    known = [end for end in (low, high, *marks) if end is not None] or [fmpq(0)]
    reach = max(fmpq(REACH * (10 if piece.integers else 1)), *(2 * abs(end) for end in known))
    return min(known) - reach if low is None else low, max(known) + reach if high is None else high


def margin_of(formula: Node) -> Node:
    """An expression that is positive where the formula holds with room to spare."""
    if isinstance(formula, Op) and formula.head in ("and", "or"):
        return op("min" if formula.head == "and" else "max", *map(margin_of, formula.args))
    small, large = next(_links(formula))
    gap = minus(large, small)
    if isinstance(formula, Op) and formula.head in ("==", "!="):
        return op("abs", gap) if formula.head == "!=" else op("neg", op("abs", gap))
    return gap


def _links(formula: Node) -> Iterator[Link]:
    for part in walk(formula):
        if isinstance(part, Op) and part.head in SIGNS:
            yield Link(*(part.args[::-1] if ">" in part.head else part.args))


def _has_no_scale(link: Link, variable: str, points: list[fmpq]) -> bool:
    """Whether the sides are positive and so far from 1 that a difference would say nothing."""
    probes = sorted({*points[:: len(points) // 8 + 1], *points[-1:]})
    values = [value for side in link for value in sampled(side, variable, probes)]
    sizes = [value for value in values if value is not None and value > 0]
    logs = [value.log().mid() for value in sizes[len(probes) :]]
    is_positive = len(sizes) == len(values) > 0
    return is_positive and (max(logs) > SIZE_OF_LOG or max(logs) - min(logs) > SIZE_OF_LOG)


def _meets(variable: Variable, value: fmpq) -> bool:
    with suppress(Rejected):
        return all(holds_at(each, {variable.name: value}, 256) for each in variable.where)
    return False


def is_in_one_variable(claim: Node) -> bool:
    return (
        isinstance(claim, Bind)
        and isinstance(claim.domain, Op)
        and claim.domain.head in (*INTERVALS, "..", "union")
        and all(part.head in ("sum", "prod") for part in walk(claim.body) if isinstance(part, Bind))
    )


def point_of(trace: Trace) -> fmpq | None:
    """The example or counterexample that a proof names."""
    return approximate(trace.fields.expression("value")) if trace.rule == "witness" else None


@lru_cache(maxsize=2)
def margins(claim: Bind, mark: fmpq | None) -> Margins:
    """The margin of a `forall` on a grid, with the `mark`, and more finely around its least."""
    marks = [] if mark is None else [mark]
    scope, body = scopes.opened(claim)
    pieces, margin = sets.pieces(claim.domain), margin_of(body)
    stretches, each, is_partial = [], max(POINTS // len(pieces), 2), False
    sums = [part for part in walk(claim.body) if isinstance(part, Bind)]
    has_sum = any(claim.variable in free_names(part.domain) for part in sums)
    for piece in pieces:
        low, high = window(piece, marks)
        is_partial |= piece.low is None or piece.high is None
        if has_sum and piece.integers and high > low + LONGEST_SUM:
            high, is_partial = low + LONGEST_SUM, True
        chosen = {*spread(low, high, piece.integers, each), *(x for x in marks if low <= x <= high)}
        ends = (low, piece.low, piece.low_open), (high, piece.high, piece.high_open)
        chosen -= {x for x, end, is_open in ends if is_open and end is not None}
        stretches.append(sorted(chosen))
    links = list(_links(body))
    if relative := len(links) == 1 and _has_no_scale(links[0], claim.variable, stretches[0]):
        margin = op("/", margin, op("abs", links[0].small))
    xs = [x for points in stretches for x in points]
    values = dict(zip(xs, sampled(margin, claim.variable, xs), strict=True))
    values |= {x: None for x in xs if not _meets(scope[0], x)}
    found = Margins(claim.variable, links, stretches, is_partial, relative, values)
    for piece, points in zip(pieces, stretches, strict=True):
        if scope[0].where:  # a finer look could leave the hypotheses
            break
        # An end such as pi/2 is taken as it is, and not as a fraction near it.
        for end in filter(None, (piece.low, piece.high)):
            if (x := approximate(end)) in found.values:
                [values[x]] = sampled(substitute(margin, claim.variable, end), claim.variable, [x])
        if (least := found.least()) is not None and least[1] != 0 and least[0] in points[1:-1]:
            _zoom(found, margin, points, piece.integers)
    return found


def _zoom(found: Margins, margin: Node, points: list[fmpq], integers: bool) -> None:
    """Add the points of a descent to the least margin."""
    function = Function(margin, found.variable)

    def depth(x: fmpq) -> arb:
        value = found.values[x] = function.accurately(x, bits=64)
        return NOWHERE if value is None else -value

    place = points.index(least[0]) if (least := found.least()) else 0
    low, start, high = points[place - 1 : place + 2]
    with balls.precision(128):
        climb(depth, low, (depth(start), start), high, integers, TOLERANCE)
    points[:] = sorted({*points, *(x for x in found.values if low < x < high)})
