"""Polynomials that lie above the indicator of an event on the real line, and what they give."""

from functools import cmp_to_key
from itertools import pairwise
from math import prod

from flint import fmpq, fmpq_poly

from polycert_checker.errors import Rejected, Unsupported
from polycert_checker.forms.sets import Span
from polycert_checker.messages import about
from polycert_checker.numbers import constants, exact, roots
from polycert_checker.rules.tails.binomial import pay
from polycert_checker.rules.tails.events import Runs, integer_runs
from polycert_grammar.tree import Node, Op, minus, node, op, replace, walk

FINE = fmpq(2) ** 256  # an irrational end is rounded to a multiple of 1/FINE, to the safe side


def require_nonnegative(poly: fmpq_poly, span: Span, name: str) -> None:
    """Square factors are dropped first, which changes the sign only at their roots."""
    pay(8 * poly.length() ** 2, poly.numer().height_bits())
    constant, factors = poly.numer().factor_squarefree()
    odd = prod(
        (fmpq_poly(factor) for factor, power in factors if power % 2), start=fmpq_poly([constant])
    )
    if (point := roots.negative_point(odd, *span)) is not None:
        raise Rejected(f"{name} is negative at or next to {about(point)}")


def _compare(left: Node, right: Node) -> int:
    return constants.sign(minus(left, right))


def _cells(event: Op, centre: fmpq, span: Span) -> tuple[list[Node], Runs, int]:
    """The ends in order, the cells of the event in `span`, and the cell of `centre`.

    The ends cut the line into cells, of which cell 2i + 1 is the i-th end. Whether S is an integer
    is taken to be unknown.
    """
    low, high = span
    event = event if low is None else op("and", event, op(">=", low))
    event = event if high is None else op("and", event, op("not", op(">", high)))
    leaves = [part for part in walk(event) if isinstance(part, Op)]
    if any(leaf.head == "%" for leaf in leaves):
        raise Unsupported("`%` needs a sum of bits; here an event is made of comparisons")
    if any(leaf.head == "positive" for leaf in leaves):
        raise Unsupported("here a polynomial in an event must be a quadratic or one power")
    ends = dict.fromkeys([node(centre), *(x.args[0] for x in leaves if x.head in (">=", ">"))])
    ordered = sorted(ends, key=cmp_to_key(_compare))
    marks, cell = ordered[:1], {ordered[0]: 1}
    for before, end in pairwise(ordered):
        marks += [end] * (_compare(end, before) > 0)
        cell[end] = 2 * len(marks) - 1
    either = op("or", *(replace(event, Op("whole"), Op(truth)) for truth in ("and", "or")))
    runs = integer_runs(either, 2 * len(marks), lambda x: cell[x.args[0]] + (x.head == ">"))
    return marks, runs, cell[node(centre)]


def closure(event: Op, centre: fmpq, span: Span) -> list[Span]:
    """Closed intervals that cover the event in `span`. Irrational ends are rounded outward."""
    marks, runs, _ = _cells(event, centre, span)
    lows = [None, *(_rounded(mark, 1) for mark in marks)]
    highs = [*(_rounded(mark, -1) for mark in marks), None]
    return [(lows[(first + 1) // 2], highs[last // 2]) for first, last in runs]


def _rounded(end: Node, side: int) -> fmpq:
    """A rational at or below `end` if `side` is 1, and at or above it if -1."""
    known = exact.rational(end)
    return side * constants.floor(op("*", side * FINE, end)) / FINE if known is None else known


def nearest_ends(event: Op, centre: fmpq, span: Span) -> dict[int, Node]:
    """On each side of `centre`, -1 and 1, that the event reaches in `span`: its closure's start."""
    marks, runs, middle = _cells(event, centre, span)
    below = [marks[min(last, middle) // 2] for first, last in runs if first <= middle]
    above = [marks[(max(first, middle) - 1) // 2] for first, last in runs if last >= middle]
    return {side: found[0] for side, found in ((-1, below[::-1]), (1, above)) if found}


def least_height(poly: fmpq_poly, event: Op, centre: fmpq, span: Span) -> Node | None:
    """A positive number that `poly` is at least, all over the event; None if the event is empty.

    The polynomial must not fall as it goes outward from the event's nearest ends.
    """
    heights = []
    for side, end in nearest_ends(event, centre, span).items():
        known, inner = exact.rational(end), _rounded(end, side)
        outward = (inner, span[1]) if side > 0 else (span[0], inner)
        if (point := roots.negative_point(side * poly.derivative(), *outward)) is not None:
            raise Rejected(f"the polynomial falls as it goes outward, at {about(point)}")
        heights.append(exact.polynomial_node(poly, end) if known is None else node(poly(known)))
    return least_positive(heights)


def least_positive(heights: list[Node]) -> Node | None:
    """The lesser of at most two heights, which must be positive."""
    if any(constants.sign(height) <= 0 for height in heights):
        raise Rejected("the polynomial is not positive where the event starts")
    if len(heights) == 2 and _compare(*heights) > 0:
        return heights[1]
    return heights[0] if heights else None
