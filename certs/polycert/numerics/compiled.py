"""Expressions as plain functions of balls, for searches that evaluate them thousands of times.

Nothing is checked or metered, and an undefined value is mostly nan. What a search finds with them
is only a candidate.
"""

from collections.abc import Callable, Sequence
from functools import partial, reduce
from operator import add, itemgetter, mul, neg, sub, truediv
from typing import TypeAlias

from flint import arb

from polycert_checker.errors import Rejected, Unsupported
from polycert_checker.formulas import ARITHMETIC
from polycert_checker.numbers import balls, constants
from polycert_grammar.tree import Bind, Name, Node, Number, Op, free_names

Compiled: TypeAlias = Callable[[Sequence[arb]], arb]
MOST_TERMS = 200  # of a sum
_HUGE = arb(2) ** 200
_UNARY: dict[str, Callable[[arb], arb]] = {"neg": neg, "abs": abs}
_UNARY |= {name: getattr(arb, name) for name in ("log", "sqrt", "atan", "floor", "ceil")}
_BINARY: dict[str, Callable[[arb, arb], arb]] = {"+": add, "*": mul, "/": truediv}


def compiled(tree: Node, names: Sequence[str]) -> Compiled:
    """A function of one ball for each name. Constants are rounded now, at the working precision."""
    if not free_names(tree):
        value = balls.ball(constants.value(tree))
        return lambda _: value
    match tree:
        case Name(name):
            return itemgetter(names.index(name))
        case Op("^", (base, Number(power))) if power.q == 1 and 0 < power < 2**30:
            return partial(_power, compiled(base, names), int(power))
        case Op("+", (left, Op("neg", (right,)))):
            return _joined(sub, compiled(left, names), compiled(right, names))
        case Op(head, arguments) if head in ARITHMETIC:
            return _operation(head, [compiled(argument, names) for argument in arguments])
        case Bind("sum" | "prod" as head, index, Op("..", ends), body):
            first, last = (compiled(end, names) for end in ends)
            return partial(_series, head == "sum", first, last, compiled(body, [*names, index]))
    raise Unsupported("only arithmetic and finite sums are evaluated at points")


def _joined(operation: Callable[[arb, arb], arb], left: Compiled, right: Compiled) -> Compiled:
    return lambda point: operation(left(point), right(point))


def _operation(head: str, parts: list[Compiled]) -> Compiled:
    first = parts[0]
    if head in _BINARY:
        return reduce(partial(_joined, _BINARY[head]), parts)
    if unary := _UNARY.get(head):
        return lambda point: unary(first(point))
    if head in ("exp", "sin", "cos"):
        method = getattr(arb, head)
        return lambda point: method(x) if abs(x := first(point)) < _HUGE else arb.nan()

    def guarded(point: Sequence[arb]) -> arb:
        arguments = [part(point) for part in parts]
        if head == "^" and arguments[0] > 0 and abs(arguments[1]) < _HUGE:
            return arguments[0] ** arguments[1]
        try:
            return balls.apply(head, arguments)
        except Rejected:
            return arb.nan()

    return guarded


def _power(base: Compiled, count: int, point: Sequence[arb]) -> arb:
    value = base(point)
    if count == 2:
        return value * value
    return value**count if value != 0 else value * value.abs_upper() ** (count - 1)


def _series(adds: bool, first: Compiled, last: Compiled, term: Compiled, at: Sequence[arb]) -> arb:
    start, end = first(at), last(at)
    if not (start.is_integer() and end.is_integer() and end - start < MOST_TERMS):
        return arb.nan()
    count = int(max(float(end - start) + 1, 0))
    terms = (term([*at, start + offset]) for offset in range(count))
    return reduce(add if adds else mul, terms, arb(0 if adds else 1))
