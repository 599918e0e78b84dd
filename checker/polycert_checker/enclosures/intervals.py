"""Plain interval arithmetic, which knows exact ranges such as |cos| <= 1.

An end is a rational, a ball around a true bound, or infinite where there is no bound.
"""

from collections.abc import Sequence
from functools import reduce
from typing import NamedTuple, TypeAlias

from flint import arb, fmpq

from polycert_checker.enclosures.terms import Term
from polycert_checker.errors import Undecided
from polycert_checker.numbers import balls, constants, patterns
from polycert_checker.numbers.functions import TABLE, Function

End: TypeAlias = fmpq | arb
INFINITE = arb.pos_inf()
_ZERO, _ONE = fmpq(0), fmpq(1)


class Interval(NamedTuple):
    low: End
    high: End

    def signs(self) -> set[int]:
        ruled_out = {-1: self.low >= 0, 0: self.low > 0 or self.high < 0, 1: self.high <= 0}
        return {sign for sign, is_out in ruled_out.items() if not is_out}

    def ball(self) -> arb:
        return balls.finite(balls.between(*self))


def point(value: End) -> Interval:
    return Interval(value, value)


def _whole_range(function: Function) -> Interval:
    low, high = function.range
    return Interval(
        -INFINITE if low is None else fmpq(low), INFINITE if high is None else fmpq(high)
    )


_RANGES = {name: _whole_range(function) for name, function in TABLE.items()}


def is_finite(end: End) -> bool:
    return isinstance(end, fmpq) or end.is_finite()


def around(ball: arb) -> Interval:
    return Interval(balls.finite(ball).lower(), ball.upper())


def _least(first: End, second: End) -> End:
    if first <= second or second <= first:
        return first if first <= second else second
    if is_finite(first) and is_finite(second):
        return balls.ball(first).min(balls.ball(second))
    return arb.nan()


def _greatest(first: End, second: End) -> End:
    return -_least(-first, -second)


def _times(first: End, second: End) -> End:
    if first == 0 or second == 0:
        return _ZERO
    if is_finite(first) and is_finite(second):
        return first * second
    sides = [1 if end > 0 else -1 if end < 0 else 0 for end in (first, second)]
    return INFINITE * (sides[0] * sides[1]) if all(sides) else arb.nan()


def _tidy(end: End, no_bound: End) -> End:
    if isinstance(end, fmpq):
        return end if end.height_bits() < 4096 + balls.bits() else arb(end)
    return end if end.is_finite() else no_bound


def apply(head: str, arguments: Sequence[Interval]) -> Interval:
    """One operation of the language. It returns only if it is defined all over its arguments."""
    balls.spend(100 * len(arguments))
    if head in ("+", "*", "min", "max") and len(arguments) != 2:
        return reduce(lambda x, y: apply(head, [x, y]), arguments)
    low, high = _apply(head, arguments[0], arguments[-1])
    least, most = _RANGES[head]
    return Interval(_greatest(_tidy(low, least), least), _least(_tidy(high, most), most))


def _apply(head: str, x: Interval, y: Interval) -> tuple[End, End]:
    match head:
        case "+":
            return x.low + y.low, x.high + y.high
        case "neg":
            return -x.high, -x.low
        case "*":
            corners = [_times(a, b) for a in x for b in y]
            return reduce(_least, corners), reduce(_greatest, corners)
        case "/" if 0 not in y.signs():
            low, high = (1 / end if is_finite(end) else _ZERO for end in (y.high, y.low))
            return apply("*", [x, Interval(low, high)])
        case "min" | "max":
            choose = _least if head == "min" else _greatest
            return choose(x.low, y.low), choose(x.high, y.high)
        case "abs":
            return _greatest(_greatest(x.low, -x.high), _ZERO), _greatest(-x.low, x.high)
        case "^":
            return _power(x, y)
        case "cosh":
            low, high = apply("abs", [x])
            return _at(head, low), _at(head, high)
        case "sin" | "cos" if not x.high - x.low < 7:
            return _RANGES[head]
        case "lgamma" if 0 < x.low < 2 and x.high - x.low > fmpq(1, 4):
            return fmpq(-1, 8), _greatest(_at(head, x.low), _at(head, x.high))
        case "binomial" if y.low >= 0 and x.low >= y.high:
            return _rewritten(head, x, y)
        case "xlogy":
            return x if x.low == x.high == 0 and y.low >= 0 else _rewritten(head, x, y)
    function = TABLE[head]
    if function.direction:
        if _lies_in(x, function.monotone_where or function.domain):
            low, high = x[:: function.direction]
            return _at(head, low), _at(head, high)
        if not function.monotone_where:
            raise Undecided(f"{head} may be undefined")
    return around(balls.apply(head, [x.ball(), y.ball()]))


def _lies_in(x: Interval, condition: str) -> bool:
    """Whether x lies in the interval on which the condition holds."""
    if not balls.is_shown(condition, [x.low]):
        return False
    return balls.is_shown(condition, [x.high]) or balls.is_shown(condition, [INFINITE])


def _rewritten(head: str, *arguments: Interval) -> Interval:
    return patterns.evaluate(patterns.expression(TABLE[head].rewriting), arguments, apply, point)


def _at(head: str, *ends: End) -> End:
    """The value at the ends of a monotone function that is defined there, or no bound."""
    try:
        return constants.apply(head, list(ends)) if all(map(is_finite, ends)) else INFINITE
    except Undecided:
        return INFINITE


def _power(base: Interval, exponent: Interval) -> tuple[End, End]:
    power = exponent.low
    if isinstance(power, fmpq) and power == exponent.high and power.q == 1:
        if power < 0:
            positive = apply("^", [base, point(-power)])
            return apply("/", [point(_ONE), positive])
        base = base if power.p % 2 == 1 else apply("abs", [base])
        return _at("^", base.low, power), _at("^", base.high, power)
    if base.low >= 0 and exponent.low > 0 and (base.low == 0 or power == exponent.high):
        highs = [_at("^", base.high, end) for end in exponent]
        return _at("^", base.low, power), reduce(_greatest, highs)
    return _rewritten("^", base, exponent)


class Ranges:
    """The range of each term while the variable is in one closed interval."""

    def __init__(self, low: End, high: End) -> None:
        self._variable = Interval(low, high)
        self._known: dict[Term, Interval] = {}

    def range(self, term: Term) -> Interval:
        if term not in self._known:
            if term.head in ("variable", "error"):
                return self._variable if term.head == "variable" else Interval(-_ONE, _ONE)
            if term.head == "constant":
                return point(term.value())
            self._known[term] = apply(term.head, [self.range(part) for part in term.args])
        return self._known[term]

    def signs(self, term: Term, thorough: bool = False) -> set[int]:
        return self.range(term).signs()

    def is_analytic(self, term: Term) -> bool:
        return False
