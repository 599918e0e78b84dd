"""Solving a comparison for its hole."""

from collections.abc import Iterable
from contextlib import suppress

from flint import fmpq

from polycert.numerics.rounding import magnitude, outward
from polycert.search import Guess
from polycert_checker.errors import Rejected
from polycert_checker.forms.truth import holds_at
from polycert_checker.numbers import exact, patterns
from polycert_checker.numbers.functions import TABLE
from polycert_grammar.tree import HOLE, Node, Number, Op, minus, node, op, replace, substitute, walk


def is_linear(tree: Node) -> bool:
    """Whether `tree` is a + b·hole by its form."""
    if HOLE not in walk(tree) or tree == HOLE:
        return True
    match tree:
        case Op("+" | "neg", parts):
            return all(map(is_linear, parts))
        case Op("*", parts):
            return sum(HOLE in walk(part) for part in parts) == 1 and all(map(is_linear, parts))
        case Op("/", (top, bottom)):
            return is_linear(top) and HOLE not in walk(bottom)
    return False


def solution(relation: Node) -> Node | None:
    """A value of the hole at which the sides of an inequality meet. Roots are taken positive."""
    if not (isinstance(relation, Op) and relation.head in ("<", "<=", ">", ">=")):
        return None
    if sum(part == HOLE for part in walk(relation)) == 1:
        return _inverted(*sorted(relation.args, key=lambda side: HOLE not in walk(side)))
    if not is_linear(difference := minus(*relation.args)):
        return None
    start, after = (replace(difference, HOLE, node(value)) for value in (0, 1))
    return op("/", start, minus(start, after))


def _inverted(side: Node, target: Node) -> Node | None:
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
    return _inverted(side.args[place], target)


def is_rising(relation: Node, value: fmpq, scope: exact.Values = exact.NO_VALUES) -> bool | None:
    """Whether the relation holds just above this value of its hole, if it turns there."""
    nudge = magnitude(value) / 2**20
    with suppress(Rejected):
        below, above = (
            holds_at(replace(relation, HOLE, Number(near)), scope)
            for near in (value - nudge, value + nudge)
        )
        return above if above != below else None
    return None


def around(number: Node, bits: int, rising: bool) -> Guess:
    return Guess(outward(number, bits, up=False), outward(number, bits, up=True), rising)


def turn_of(relations: Iterable[Node], bits: int) -> Guess | None:
    """Where comparisons of constants turn, if all turn the same way.

    They are one claim, with each bound on what it leaves to a family: a probability, a sup, a norm.
    """
    ends, ways = [], set()
    for relation in relations:
        if (root := solution(relation)) is None:
            return None
        try:
            low, high = (outward(root, bits, up) for up in (False, True))
        except Rejected:
            return None
        ends += [low, high]
        ways.add(is_rising(relation, fmpq(0) if low <= 0 <= high else low))
    return Guess(min(ends), max(ends), True in ways) if ways in ({True}, {False}) else None
