"""The cells of an integral, added up."""

from collections.abc import Iterable
from itertools import pairwise

from polycert.numerics.rounding import ball_exponent
from polycert.provers.quantities.ranges import Estimate
from polycert.search import step
from polycert_checker.enclosures.intervals import Interval, is_finite
from polycert_checker.numbers import balls
from polycert_checker.rules.quantities.quadrature import CellEnd, Rules, total

MOST_TERMS = 12


def usual_terms(bits: int) -> int:
    """The length of the expansions at singular points."""
    return min(2 + bits // 24, MOST_TERMS)


def width(area: Interval) -> balls.Ball:
    return balls.ball(area.high - area.low)


def missing_bits(areas: list[Interval], bits: int) -> int:
    """About how many bits their sum lacks; 0 if it has enough, or is infinite."""
    if not all(is_finite(area.low) for area in areas):
        return 0
    lows = [balls.ball(area.low) for area in areas]
    error = balls.ball(sum(map(width, areas))).mid() * 2**bits
    value, size = balls.ball(sum(lows)), balls.ball(sum(abs(low) for low in lows))
    # An integral that cancels to nothing is measured against the size of its parts.
    goal = abs(value).max(size / 2 ** min(bits, 32)).mid()
    return 0 if error <= goal else max(ball_exponent(error) - ball_exponent(goal), 0) + 1


def added(cells: Iterable[tuple[CellEnd, CellEnd, Interval]], rules: Rules) -> Estimate:
    """The range, and the method by which the checker finds it. Call it at `rules.bits`."""
    ordered = sorted(cells, key=lambda cell: balls.ball(cell[0].value).mid())
    marks = dict.fromkeys(end.written for cell in ordered for end in cell[:2])
    sizes = {"bits": rules.bits, "order": rules.order, "terms": rules.terms}
    if rules.tolerance is not None:
        sizes["tolerance"] = rules.tolerance
    singular = [point for point in marks if point in rules.singular]
    cuts = [right[0].written for left, right in pairwise(ordered) if left[1] is right[0]]
    method = step("quadrature", **sizes, singular=singular, cuts=cuts)
    return Estimate(*total([area for _, _, area in ordered]), method)
