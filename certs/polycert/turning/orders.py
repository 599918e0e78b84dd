"""The search for the least degree, or the least independence k, that is enough.

The cost of one trial grows quickly with the order, so the search climbs from below.
"""

from collections.abc import Callable
from typing import NamedTuple

from flint import fmpq

from polycert import search
from polycert.numerics.roots import crossing
from polycert.search import Guess, NoValue
from polycert_grammar.tree import HOLE, Bind, node, replace

NEVER = 2**200


class Climb(NamedTuple):
    """The state of the search, at an order that is not enough."""

    previous: int
    order: int
    needed: int  # how much higher the order must be, at the latest rate of gain
    is_stalled: bool


def least_order(
    margin: Callable[[int], int | fmpq], review: Callable[[Climb], int | None], last: int = NEVER
) -> int:
    """The least order with a positive margin. An odd one often adds little, so even ones are tried.

    `review` may name the next order to try. It ends the climb by raising, as it must at `last`.
    """
    low, high, gain = 0, 0, fmpq(0)
    while (short := -margin(high)) >= 0:
        earlier, gain = gain, fmpq(margin(high) - margin(low))
        needed = 2 * int((short * (high - low) / gain / 2).floor()) + 2 if gain > 0 else NEVER
        # Once a doubling gains less than the one before, all later ones add about as much.
        is_stalled = high >= last or (high >= 32 and gain <= earlier and 4 * gain < short)
        named = review(Climb(low, high, needed, is_stalled))
        following = named or min(high + min(needed, max(high, 2)), last)
        low, high = high, following + following % 2
    least = 2 * crossing(lambda half: margin(2 * half), low // 2, high // 2) + 2 if high else 0
    return least - (least > 0 and margin(least - 1) > 0)


def from_degree(claim: Bind, least: int) -> Guess:
    """For a claim over `poly(?)`: from that degree on, `exists` holds and `forall` fails."""
    if least == 0 and claim.head == "forall":
        constant = replace(claim, HOLE, node(0))
        if not (finding := search.settle(constant)).holds:
            raise NoValue(constant, finding)
    return Guess(fmpq(max(least - 1, 0)), fmpq(least), rising=claim.head == "exists")
