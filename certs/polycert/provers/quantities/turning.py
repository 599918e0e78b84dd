"""The value of a hole in a comparison of quantities."""

from polycert import search
from polycert.provers.quantities.estimates import is_inexact, value
from polycert.search import Guess, NoValue
from polycert.turning.grids import Decimals
from polycert.turning.solving import solution, turn_of
from polycert_checker.rules.quantities.comparison import distinct_quantities
from polycert_grammar.tree import HOLE, INFINITY, Node, Op, minus, node, op, replace, walk

MOST_QUANTITIES = 6
MANY_DIGITS = 10  # from which an answer is sharp with its last digit one too large


def guess(claim: Op, digits: int) -> Guess | None:
    """Solve for a hole outside the quantities, at each end of their ranges.

    Any other hole is left to a search by proofs, which is quick too, as estimates are cached.
    """
    found = distinct_quantities(claim)
    if len(found) > MOST_QUANTITIES or solution(claim) is None:
        return None
    if any(HOLE in walk(quantity) for quantity in found):
        return None
    excess = minus(*(claim.args if "<" in claim.head else claim.args[::-1]))
    ranges = [value(quantity, digits) for quantity in found]
    if ranges == [(None, None)] and excess == minus(found[0], HOLE):
        is_finite = op("<", found[0], INFINITY)
        raise NoValue(is_finite, search.settle(is_finite))
    corners: list[Node] = [claim]
    for quantity, (low, high) in zip(found, ranges, strict=True):
        if low is None or high is None:
            return None
        corners = [replace(each, quantity, node(end)) for each in corners for end in {low, high}]
    turn = turn_of(corners, 4 * digits + 32)
    if turn is not None and digits >= MANY_DIGITS and any(is_inexact(q, digits) for q in found):
        return _around_tie(turn, Decimals(digits))
    return turn


def _around_tie(turn: Guess, grid: Decimals) -> Guess:
    """A value of the grid within a narrow range is likely a tie, so go to its neighbours."""
    low, high, _ = turn
    if low is None or high is None or low <= 0 <= high or high - low > grid.spacing(high):
        return turn
    if not low < (tie := grid.round(low, up=True)) < high:
        return turn
    return turn._replace(low=grid.neighbour(tie, up=False), high=grid.neighbour(tie, up=True))
