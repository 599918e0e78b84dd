"""Decide a claim for all values in the range of a series, which narrows until that works."""

from polycert import search
from polycert.provers.series.ranges import estimate
from polycert.search import Finding, Guess, Unproved
from polycert.turning.solving import solution, turn_of
from polycert_checker.formulas import negate
from polycert_checker.rules.quantities import series
from polycert_checker.rules.quantities.comparison import describe
from polycert_grammar.tree import HOLE, INFINITY, Bind, Node, Step, node, op, replace, walk

LEVELS = (20, 48, 100)  # accuracies, in bits
MOST_SERIES = 4


def settle(claim: Node, whole: Bind) -> Finding:
    place = node(series.closed_series(claim).index(whole) + 1)
    for bits in LEVELS:
        low, high, found = estimate(whole, bits)
        fields = {"place": place, **found.fields}
        if claim == op("<", whole, INFINITY):
            return Finding(True, Step("series", fields))
        for holds, side in (True, claim), (False, negate(claim)):
            try:
                by = search.prove(series.for_values(side, whole, (low, high)))
            except Unproved:
                continue
            return Finding(holds, Step("series", {**fields, "by": by}))
    raise Unproved(f"the {whole.head} {describe((low, high))}, which does not decide the claim")


def guess(claim: Node, found: list[Bind], digits: int) -> Guess | None:
    """Solve for a hole outside the series, at each end of their ranges."""
    if len(found) > MOST_SERIES or any(HOLE in walk(each) for each in found):
        return None
    if solution(claim) is None:
        return None
    bits, corners = next((each for each in LEVELS if each > 3.4 * digits), LEVELS[-1]), [claim]
    for whole in found:
        ends = estimate(whole, bits)[:2]
        corners = [replace(each, whole, end) for each in corners for end in ends]
    return turn_of(corners, 4 * digits + 32)
