"""The value of a hole in a comparison of quantities."""

from itertools import product

from flint import fmpq

from polycert import search
from polycert.provers.algebra.turning import is_linear
from polycert.provers.quantities.estimates import value
from polycert.provers.quantities.ranges import outward
from polycert.search import Guess, NoValue
from polycert_checker.numbers import constants
from polycert_checker.rules.quantities.comparison import distinct_quantities
from polycert_grammar.tree import HOLE, INFINITY, Node, Op, minus, node, op, replace, walk

MOST_QUANTITIES = 6


def guess(claim: Op, digits: int) -> Guess | None:
    """Solve for a hole that enters linearly, outside the quantities, at each end of their ranges.

    For any other hole the driver bisects, which is quick too, as estimates are cached.
    """
    found = distinct_quantities(claim)
    excess = minus(*(claim.args if "<" in claim.head else claim.args[::-1]))
    if claim.head in ("==", "!=") or not is_linear(excess) or len(found) > MOST_QUANTITIES:
        return None
    if any(HOLE in walk(quantity) for quantity in found):
        return None
    ranges = [value(quantity, digits) for quantity in found]
    if ranges == [(None, None)] and excess == minus(found[0], HOLE):
        is_finite = op("<", found[0], INFINITY)
        raise NoValue(is_finite, search.settle(is_finite))
    turns: list[fmpq | None] = []
    slopes = set()
    for corner in product(*ranges):
        line: Node = excess
        for quantity, end in zip(found, corner, strict=True):
            if end is None:
                return None
            line = replace(line, quantity, node(end))
        start = replace(line, HOLE, node(0))
        fall = minus(start, replace(line, HOLE, node(1)))
        slopes.add(slope := constants.sign(fall))
        if slope != 0:
            turns += [outward(op("/", start, fall), 4 * digits + 32, up) for up in (False, True)]
    if slopes not in ({1}, {-1}):
        return None
    known = [turn for turn in turns if turn is not None]
    return Guess(min(known), max(known), rising=slopes == {1})
