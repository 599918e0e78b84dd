"""Limits of the expression under a sup, at the ends that its set leaves out."""

from collections.abc import Iterator
from contextlib import suppress

from flint import fmpq

from polycert.numerics.rounding import approximate, to_bits
from polycert.provers.quantities.ranges import Side
from polycert.search import Field
from polycert_checker.errors import Rejected
from polycert_checker.forms import sets
from polycert_checker.formulas import INFINITIES
from polycert_checker.numbers import balls, constants
from polycert_checker.rules.quantities.suprema import limit
from polycert_grammar.tree import INFINITY, MINUS_INFINITY, Bind, Node

# How near to an end an expansion starts, as a power of 2, and how many terms it has.
APPROACHES = (2, 2), (6, 4), (20, 6), (100, 10)


def _open_ends(sup: Bind) -> Iterator[tuple[Node, int]]:
    for piece in sets.pieces(sup.domain):
        if piece.low_open:
            yield piece.low or MINUS_INFINITY, -1
        if piece.high_open:
            yield piece.high or INFINITY, 1


def start_towards(end: Node, side: int, depth: int) -> fmpq:
    if end in INFINITIES:
        return side * fmpq(2) ** depth
    anchor = approximate(end, 2 * depth + 64)
    return to_bits(anchor - side * fmpq(1, 2**depth), depth + 4 + abs(anchor).ceil().bit_length())


def _may_tend(sup: Bind, end: Node, side: int, value: Node) -> bool:
    """A look at three points, which saves the cost of expansions that would fail."""
    with suppress(Rejected), balls.precision(512):
        scopes = [{sup.variable: start_towards(end, side, depth)} for depth in (16, 48, 144)]
        far, nearer, nearest = (balls.ball(constants.value(sup.body, each)) for each in scopes)
        if value == INFINITY:
            return not (nearest < nearer or 2 * (nearest - nearer) <= nearer - far)
        goal = constants.enclose(value, 256)
        return not 2 * abs(nearest - goal) > abs(far - goal) + fmpq(1, 2**200)
    return True


def approach(sup: Bind, value: Node) -> Side | None:
    """Show that the sup is at least `value`, which may be infinite, as a limit."""
    for end, side in (each for each in _open_ends(sup) if _may_tend(sup, *each, value)):
        for depth, terms in APPROACHES:
            with suppress(Rejected):
                limit(sup, end, start := start_towards(end, side, depth), value, terms)
                ends = {"towards": end, "limit": value}
                fields: dict[str, Field] = {k: v for k, v in ends.items() if v not in INFINITIES}
                return Side(value, {"start": start, **fields, "terms": terms})
    return None
