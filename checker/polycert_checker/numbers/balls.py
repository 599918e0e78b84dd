"""Arb's balls behind guards: scoped precision, safe conversions, and a domain test at every step.

A comparison of balls is True only when it is certain, so never negate one.
"""

from collections.abc import Sequence
from typing import TypeAlias

from flint import arb, ctx, fmpq, fmpz

from polycert_checker import limits
from polycert_checker.errors import Undecided, Undefined, Unsupported
from polycert_checker.numbers import patterns
from polycert_checker.numbers.functions import EVERYWHERE, TABLE

Ball: TypeAlias = arb
# Arb takes binary exponents modulo 2^38 when it makes a rational, so stay far below that.
_MAX_EXPONENT = 2**22
_HUGE = arb((1, _MAX_EXPONENT))
_TINY = arb((1, -_MAX_EXPONENT))


class TooLarge(Undecided):
    """No precision would help."""


class precision:  # a class, as a generator would cost more than most of the blocks that it guards
    """Work with `bits` bits, and if given, with series of `terms` terms."""

    def __init__(self, bits: int, terms: int | None = None) -> None:
        self._bits, self._terms = bits, terms

    def __enter__(self) -> None:
        self._outer = ctx.prec, ctx.cap
        bits = limits.cap("precision", max(self._bits, 2))
        if self._terms is not None:
            ctx.cap = limits.cap("degree", max(self._terms, 1))
        ctx.prec = bits

    def __exit__(self, *failure: object) -> None:
        ctx.prec, ctx.cap = self._outer


def bits() -> int:
    return int(ctx.prec)


def spend(multiplications: int) -> None:
    """Pay for so many multiplications at the working precision."""
    words = ctx.prec // 64
    limits.spend(1 + multiplications * (10 + words * min(words, 64) // 4) // 100)


def ball(value: arb | fmpq | fmpz | int) -> arb:
    return value if isinstance(value, arb) else arb(value)


def between(low: arb | fmpq | int, high: arb | fmpq | int) -> arb:
    """A ball that holds both ends, and a little more."""
    return ball(low).union(ball(high))


def finite(value: arb, what: str = "a value") -> arb:
    if not value.is_finite():
        raise Undecided(f"{what} has no finite enclosure: it is undefined, or nearly, or too large")
    return value


def midpoint(value: arb) -> fmpq:
    mantissa, exponent = finite(value).mid().man_exp()
    if abs(exponent) > _MAX_EXPONENT:
        raise Undecided("a value is too large or too small to write as a fraction")
    return fmpq(mantissa) * fmpq(2) ** int(exponent)


def lower(value: arb) -> fmpq:
    """A rational at or below the ball, rounded at the working precision."""
    end = finite(value).lower()
    if abs(end) < _TINY:
        return fmpq(0) if end >= 0 else -midpoint(_TINY)
    return midpoint(end)


def upper(value: arb) -> fmpq:
    """A rational at or above the ball, rounded at the working precision."""
    return -lower(-value)


def show(value: arb | fmpq, digits: int = 20) -> str:
    """About `digits` digits, for a message. It is not a bound."""
    if isinstance(value, fmpq) and value.height_bits() <= 32:
        return str(value)
    with precision(4 * digits + 10):
        value = ball(value)
        if value.is_finite() and not abs(value.mid().man_exp()[1]) < 2**200:
            return "a number with an enormous exponent"
        return value.str(digits, radius=False)


def integer_power(base: arb, exponent: int | fmpz) -> arb:
    """Arb's own power is nan when the midpoint is 0."""
    spend(2 * exponent.bit_length())
    if exponent == 0:
        return arb(1)
    if exponent.bit_length() > 64 and abs(base) > 0:
        size = apply("exp", [abs(base).log() * exponent])
        return -size if base < 0 and exponent % 2 else size
    limits.cap("precision", exponent.bit_length())
    if base > 0 or base < 0 or exponent < 0:
        return finite(base ** arb(exponent), "a power")
    return finite(base.abs_upper() ** arb(exponent) * arb(0, 1), "a power")


def apply(head: str, arguments: Sequence[arb]) -> arb:
    """One operation of the language. It returns only if it is defined all over its arguments."""
    return finite(_apply(head, arguments), "a quotient" if head == "/" else head)


def _apply(head: str, arguments: Sequence[arb]) -> arb:
    spend(10 * len(arguments))
    if head in ("pi", "e"):
        return arb.pi() if head == "pi" else arb.const_e()
    if not arguments:
        raise Unsupported(f"{head} is not a number")
    x, y = arguments[0], arguments[-1]
    match head:
        case "+":
            return sum(arguments[1:], x)
        case "*" | "min" | "max":
            for other in arguments[1:]:
                x = x * other if head == "*" else x.min(other) if head == "min" else x.max(other)
            return x
        case "neg":
            return -x
        case "/":
            return x / y
        case "abs":
            return abs(x)
        case "sgn":
            return arb(1) if x >= 0 else arb(-1) if x < 0 else arb(0, 1)
        case "^":
            return _power(x, y)
        case "xlogy" if x.is_zero() and y >= 0:
            return x
        case "binomial":
            spend(2 * (100 + ctx.prec))
            below = _moderate(head, y + 1).rgamma() * _moderate(head, x - y + 1).rgamma()
            return apply("gamma", [x + 1]) * below
    return _function(head, arguments)


def _power(base: arb, exponent: arb) -> arb:
    if exponent.is_integer() and abs(exponent) < _HUGE:
        return integer_power(base, midpoint(exponent).p)
    if base > 0:
        return apply("exp", [exponent * apply("log", [base])])
    if base.is_zero() and exponent > 0:
        return base
    if (base.is_zero() and exponent < 0) or (base < 0 and not exponent.contains_integer()):
        raise Undefined("a^b needs a > 0, or a = 0 and b >= 0, or a < 0 and an integer b")
    return arb.nan()


def is_shown(condition: str, arguments: Sequence[arb | fmpq], truth: bool = True) -> bool:
    """Whether a condition of the table certainly has this truth value, all over the arguments."""
    return truth if condition == EVERYWHERE else patterns.test(condition, truth)(arguments, _side)


def _side(head: str, parts: list[arb | fmpq]) -> arb | fmpq:
    """An operation in a condition. It keeps -1 exact, and lets a nan fail the comparison."""
    return -parts[0] if head == "neg" else _apply(head, [ball(part) for part in parts])


def _moderate(head: str, x: arb) -> arb:
    if x.abs_upper() > _HUGE:
        kind = TooLarge if abs(x) > _HUGE else Undecided
        raise kind(f"the argument of {head} is too large")
    return x


def _function(head: str, arguments: Sequence[arb]) -> arb:
    if head not in TABLE:
        raise Unsupported(f"{head} is not a function of numbers")
    function, x = TABLE[head], arguments[0]
    spend(100 + ctx.prec if function.is_special else 50)
    if not is_shown(function.domain, arguments):
        if is_shown(function.domain, arguments, truth=False):
            raise Undefined(f"{head} is undefined at {', '.join(map(show, arguments))}")
        return arb.nan()
    if function.in_arb == "nothing":
        equal = patterns.expression(function.definition or function.rewriting)
        return patterns.evaluate(equal, arguments, apply, arb)
    value: arb = getattr(x if head in ("log", "sqrt", "atan") else _moderate(head, x), head)()
    return value
