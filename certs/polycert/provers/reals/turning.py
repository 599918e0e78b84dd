"""The best value of a `?`: solve for it at each point, and take the worst point."""

from contextlib import suppress

from flint import arb, fmpq

from polycert import search
from polycert.numerics.rounding import approximate
from polycert.provers.reals.extremes import Height, Objective, grid, span
from polycert.provers.reals.split_points import PLACE_BITS, PointInspector
from polycert.search import Guess, Unproved
from polycert.turning.grids import grid_of, literal
from polycert.turning.solving import is_rising, solution, turn_of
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
    Op,
    children,
    op,
    replace,
    walk,
)

_ROUNDS = 12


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


def _witness(claim: Node, value: Node) -> Node | None:
    """The point that decides the claim. The search by proofs will find this trial cached."""
    with suppress(Unproved):
        point = search.settle(replace(claim, HOLE, value)).step.fields.get("value")
        return point if isinstance(point, Number | Op) else None
    return None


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
    best: Height | None = max(filter(None, map(objective.highest, pieces)), default=None)
    values = grid_of(claim, digits)
    for _ in range(_ROUNDS):
        if best is None:
            return None
        if best.growing:
            raise Unproved(
                f"no value seems to fill the `?`: the one that is needed keeps growing near "
                f"{variable} = {decimal(best.point, 3)}"
            )
        with balls.precision(accuracy + 64):
            reached = _rational(best.value - abs(best.value) / 2 ** (accuracy - 2))
        reached = reached if rising else -reached
        value = values.round(reached, up=rising)
        guess = Guess(min(reached, value), max(reached, value), rising == (claim is universal))
        if (witness := _witness(claim, literal(values, value))) is None:
            return guess
        piece = next(each for each in pieces if each.contains(witness))
        better = objective.climb(approximate(witness, PLACE_BITS), piece)
        if better is None or not better.value > best.value:
            return guess if better is not None else None
        best = better
    return None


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

    points, values = grid(piece, 0)[:: 1 if upwards else -1], grid_of(claim, digits)
    bad = next(filter(fails, points), None)
    for _ in range(_ROUNDS):
        if bad is None or bad in span(piece):
            return None
        earlier = [point for point in points if point != bad and (point < bad) == upwards]
        if not earlier:
            return None
        good = earlier[-1]
        while abs(bad - good) > (1 if piece.integers else values.spacing(bad) / 64):
            middle = fmpq(((good + bad) / 2).floor()) if piece.integers else (good + bad) / 2
            good, bad = (good, middle) if fails(middle) else (middle, bad)
        witness = _witness(claim, literal(values, value := values.round(good, up=not upwards)))
        if witness is None or approximate(witness, PLACE_BITS) == value:
            return Guess(min(good, bad), max(good, bad), upwards != (claim is universal))
        bad = approximate(witness, PLACE_BITS)
    return None
