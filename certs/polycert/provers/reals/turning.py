"""The best value of a `?`: solve for it at each point, and take the worst point."""

from contextlib import suppress

from flint import arb, fmpq

from polycert import search
from polycert.numerics.rounding import approximate
from polycert.provers.reals.extremes import Height, Objective, grid, span
from polycert.provers.reals.split_points import PLACE_BITS, PointInspector
from polycert.search import Guess
from polycert.turning.grids import Decimals, Integers
from polycert.turning.margins import Search
from polycert.turning.solving import is_rising, solution, turn_of
from polycert.turning.worst_points import corrected, keeps_growing
from polycert_checker.errors import Rejected
from polycert_checker.forms import sets
from polycert_checker.numbers import balls
from polycert_checker.rules.reals.cells import Statement
from polycert_grammar.numerals import decimal
from polycert_grammar.tree import (
    HOLE,
    Bind,
    Node,
    Number,
    children,
    op,
    walk,
)


def _holed_relation(formula: Node) -> Node:
    """The one part of an `and` that has the hole, or else the whole."""
    holed = [part for part in children(formula) if HOLE in walk(part)]
    is_part = search.has_head(formula, "and") and len(holed) == 1
    return _holed_relation(holed[0]) if is_part else formula


def _rational(value: arb) -> fmpq:
    """Zero for a value that is too small to write out."""
    return fmpq(0) if abs(value) < arb(2) ** -300_000 else balls.midpoint(value)


def of_comparison(claim: Node, digits: int) -> Guess | None:
    return turn_of([claim], 4 * digits + 32)


def in_formula(claim: Bind, universal: Bind, digits: int) -> Guess | None:
    """`universal` is the claim, or its negation if that is the `forall`."""
    if (threshold := solution(relation := _holed_relation(universal.body))) is None:
        return None
    variable = claim.variable
    pieces, accuracy = sets.pieces(claim.domain), 4 * digits + 8
    objective, rising = Objective(threshold, variable, accuracy), None
    points = grid(pieces[0], 7)
    for point in sorted(points[len(points) // 4 :], key=fmpq.height_bits)[:12]:
        if rising is None and (peak := objective.at(point)) is not None:
            with suppress(Rejected):
                rising = is_rising(relation, _rational(peak.value), {variable: point})
    if rising is None:
        return None
    objective = objective if rising else Objective(op("neg", threshold), variable, accuracy)

    def needed(peak: Height | None) -> fmpq | None:
        if peak is None:
            return None
        if peak.growing:
            raise keeps_growing(f"{variable} = {decimal(peak.point, 3)}")
        with balls.precision(accuracy + 64):
            reached = _rational(peak.value - abs(peak.value) / 2 ** (accuracy - 2))
        return reached if rising else -reached

    def needed_near(point: list[Node]) -> fmpq | None:
        piece = next(each for each in pieces if each.contains(point[0]))
        return needed(objective.climb(approximate(point[0], PLACE_BITS), piece))

    first = needed(max(filter(None, map(objective.highest, pieces)), default=None))
    return None if first is None else corrected(claim, digits, first, rising, needed_near)


def at_end(claim: Bind, universal: Bind, digits: int) -> Guess | None:
    """A hole that is an end of the set lies where the formula first fails."""
    [piece, *others] = sets.pieces(claim.domain)
    if others or HOLE in walk(claim.body) or piece[:2].count(HOLE) != 1:
        return None
    upwards = piece.high == HOLE
    piece = piece._replace(high=None) if upwards else piece._replace(low=None)
    inspector = PointInspector(
        Statement(Bind("forall", claim.variable, op("[]", 0, 0), universal.body)), piece, []
    )

    def fails(point: fmpq) -> bool:
        return inspector.glance(Number(point))[0] is False

    points = grid(piece, 0)[:: 1 if upwards else -1]

    def last_before(bad: fmpq | None) -> fmpq | None:
        """The last point that is seen to hold, on the way to one that fails."""
        if bad is None or bad in span(piece):
            return None
        earlier = [point for point in points if point != bad and (point < bad) == upwards]
        if not earlier:
            return None
        finer = Integers() if piece.integers else Decimals(digits + 2)
        turn = Search(lambda point: -1 if fails(point) else 1, finer)
        turn.margins |= {earlier[-1]: 1, bad: -1}
        turn.close_in(not upwards)
        return turn.edge(True, not upwards)

    def needed_near(point: list[Node]) -> fmpq | None:
        return last_before(approximate(point[0], PLACE_BITS))

    first = last_before(next(filter(fails, points), None))
    return None if first is None else corrected(claim, digits, first, not upwards, needed_near)
