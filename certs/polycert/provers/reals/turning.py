"""The best value of a `?`: solve for it at each point, and take the worst point."""

from contextlib import suppress

from flint import arb, fmpq

from polycert import search
from polycert.best_value.grids import grid_of
from polycert.numerics.rounding import approximate
from polycert.provers.reals.extremes import Landscape, Peak, grid, span
from polycert.provers.reals.split_points import PLACE_BITS, Surveyor
from polycert.search import Finding, Guess, Unproved
from polycert_checker.errors import Rejected
from polycert_checker.forms import sets
from polycert_checker.numbers import balls, constants, exact, patterns
from polycert_checker.numbers.functions import TABLE
from polycert_checker.rules.reals.cells import Statement
from polycert_checker.rules.reals.numbers import holds_at
from polycert_grammar.numerals import decimal
from polycert_grammar.tree import HOLE, Bind, Node, Number, Op, minus, op, replace, substitute, walk

_ROUNDS = 12


def _solved(side: Node, target: Node) -> Node | None:
    """The value of the one hole in `side` at which it equals `target`."""
    if side == HOLE or not isinstance(side, Op):
        return target if side == HOLE else None
    place = next(k for k, argument in enumerate(side.args) if HOLE in walk(argument))
    others = side.args[:place] + side.args[place + 1 :]
    rest = others[0] if len(others) == 1 else Op(side.head, others)
    match side.head, place:
        case "+", _:
            target = minus(target, rest)
        case "*", _:
            target = op("/", target, rest)
        case "/", _:
            target = op("/", rest, target) if place else op("*", target, rest)
        case "^", 0:
            target = op("^", target, op("/", 1, rest))
        case "^", 1:
            target = op("/", op("log", target), op("log", rest))
        case head, _ if head in TABLE and TABLE[head].inverse:
            target = substitute(patterns.expression(TABLE[head].inverse), "v", target)
        case _:
            return None
    return _solved(side.args[place], target)


def _threshold(formula: Node) -> tuple[Node, Node] | None:
    """The relation that has the hole, and the value of the hole at which its sides meet."""
    if not isinstance(formula, Op) or sum(part == HOLE for part in walk(formula)) != 1:
        return None
    side, *others = sorted(formula.args, key=lambda part: HOLE not in walk(part))
    if formula.head == "and":
        return _threshold(side)
    solved = _solved(side, others[0]) if formula.head in ("<", "<=", ">", ">=") else None
    return None if solved is None else (formula, solved)


def _rational(value: arb) -> fmpq:
    """Zero for a value that is too small to write out."""
    return fmpq(0) if abs(value) < arb(2) ** -300_000 else balls.midpoint(value)


def _is_rising(relation: Node, value: fmpq, scope: exact.Values) -> bool | None:
    nudge = (fmpq(1) if value == 0 else abs(value)) / 2**20
    with suppress(Rejected):
        below, above = (
            holds_at(replace(relation, HOLE, Number(near)), scope, 1024)
            for near in (value - nudge, value + nudge)
        )
        return above if above != below else None
    return None


def of_comparison(claim: Node, digits: int) -> Guess | None:
    if (found := _threshold(claim)) is None:
        return None
    with balls.precision(4 * digits + 64):
        value = constants.enclose(found[1], 4 * digits + 32)
        low, high = balls.lower(value), balls.upper(value)
    rising = _is_rising(claim, fmpq(0) if low <= 0 <= high else low, {})
    return None if rising is None else Guess(low, high, rising)


def _tried(claim: Node, value: fmpq) -> Finding | None:
    """The driver will ask for the same claim, and find it cached."""
    size = Number(abs(value))
    with suppress(Unproved):
        return search.settle(replace(claim, HOLE, op("neg", size) if value < 0 else size))
    return None


def _witness(finding: Finding | None) -> Node | None:
    value = finding.step.fields.get("value") if finding else None
    return value if isinstance(value, Number | Op) else None


def in_formula(claim: Bind, universal: Bind, digits: int) -> Guess | None:
    """`universal` is the claim, or its negation if that is the `forall`."""
    if (found := _threshold(universal.body)) is None:
        return None
    (relation, threshold), variable = found, claim.variable
    pieces, accuracy = sets.pieces(claim.domain), 4 * digits + 8
    landscape, rising = Landscape(threshold, variable, accuracy), None
    points = grid(pieces[0], 7)
    for point in sorted(points[len(points) // 4 :], key=fmpq.height_bits)[:12]:
        if rising is None and (peak := landscape.at(point)) is not None:
            with suppress(Rejected):
                rising = _is_rising(relation, _rational(peak.value), {variable: point})
    if rising is None:
        return None
    landscape = landscape if rising else Landscape(op("neg", threshold), variable, accuracy)
    best: Peak | None = max(filter(None, map(landscape.highest, pieces)), default=None)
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
        if (witness := _witness(_tried(claim, value))) is None:
            return guess
        piece = next(each for each in pieces if each.contains(witness))
        better = landscape.climb(approximate(witness, PLACE_BITS), piece)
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
    surveyor = Surveyor(
        Statement(Bind("forall", claim.variable, op("[]", 0, 0), universal.body)), piece, []
    )

    def fails(point: fmpq) -> bool:
        return surveyor.glance(Number(point))[0] is False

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
        witness = _witness(_tried(claim, value := values.round(good, up=not upwards)))
        if witness is None or approximate(witness, PLACE_BITS) == value:
            return Guess(min(good, bad), max(good, bad), upwards != (claim is universal))
        bad = approximate(witness, PLACE_BITS)
    return None
