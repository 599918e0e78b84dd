"""The oracle's numbers: Python's fractions while they are exact, and mpmath's floats after that.

A float is believed only if it stays put when every rounded value on the way to it is shaken. That
exposes cancellation, however it arises.
"""

import math
import operator
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from fractions import Fraction
from functools import reduce
from random import Random
from typing import Any, NamedTuple

from mpmath import mp

Real = Any  # an int or a Fraction if it is exact, and else an mpf
LONGEST_EXACT = 4096  # bits in a power, and the argument of a factorial
SHAKEN_BITS = 24
LARGEST_ARGUMENT = 2**600


class CannotJudge(Exception):
    """The claim, or this instance of it, is beyond the oracle."""


class Unsteady(CannotJudge):
    """A value is lost in rounding."""


class NoValue(Exception):
    """The expression is undefined."""


class Estimate(NamedTuple):
    value: Real
    error: Real = 0


class _Shaking:
    draw: Callable[[], float] | None = None
    rounded = 0  # a count of the values that could have been shaken


def is_exact(x: Real) -> bool:
    return type(x) is int or type(x) is Fraction


def is_infinite(x: Real) -> bool:
    return not is_exact(x) and mp.isinf(x)


def rounded(x: Real) -> Real:
    return mp.mpf(x.numerator) / x.denominator if type(x) is Fraction else mp.mpf(x)


def plainest(x: Real) -> Real:
    return x.numerator if type(x) is Fraction and x.denominator == 1 else x


def alike(*numbers: Real) -> tuple[Real, ...]:
    """All exact or all rounded, as Fraction and mpf do not mix."""
    return numbers if all(map(is_exact, numbers)) else tuple(map(rounded, numbers))


def order(a: Real, b: Real) -> int:
    """The sign of a - b."""
    a, b = alike(a, b)
    return (a > b) - (a < b)


def whole(x: Real, least: float = -math.inf) -> int:
    """A count or an index."""
    if not is_exact(x) and mp.isfinite(x) and mp.almosteq(x, mp.nint(x)):
        raise Unsteady
    if type(x) is not int or x < least:
        raise NoValue
    return x


def shaken(x: Real, error: Real = 0) -> Real:
    """x, moved within its rounding and its error while `steady` tests a value."""
    if is_exact(x) and not error:
        return x
    _Shaking.rounded += 1
    if _Shaking.draw is None or is_infinite(x):
        return x
    x = rounded(x)
    return x + _Shaking.draw() * (mp.ldexp(abs(x), SHAKEN_BITS - mp.prec) + error)


@contextmanager
def shaking(draw: Callable[[], float] | None) -> Iterator[None]:
    outer, _Shaking.draw = _Shaking.draw, draw
    try:
        yield
    finally:
        _Shaking.draw = outer


def steady(compute: Callable[[], Real]) -> Real:
    """The result, or its lack, if shaking changes it by under 1%. Else raises Unsteady."""

    def reading(draw: Callable[[], float] | None) -> Real:
        try:
            with shaking(draw):
                return compute()
        except NoValue:
            return None

    before, plain = _Shaking.rounded, reading(None)
    pairs = 0 if _Shaking.rounded == before else 8 if plain is None else 2
    for seed in range(pairs):
        for sign in (1, -1):  # so a value at the edge of a domain falls on each side of it
            rng = Random(seed)
            other = reading(lambda r=rng, s=sign: s * r.choice((1, -1)) * r.uniform(0.5, 1))
            if not _agree(plain, other):
                raise Unsteady
    if plain is None:
        raise NoValue
    return plain


def _agree(plain: Real, other: Real) -> bool:
    if plain is None or other is None:
        return plain is other
    if order(plain, other) == 0:
        return True
    if (is_exact(plain) and is_exact(other)) or is_infinite(plain):
        return False
    return abs(rounded(other) - rounded(plain)) < abs(rounded(plain)) / 100


def _power(base: Real, exponent: Real) -> Real:
    if base == 0 and exponent < 0:
        raise NoValue
    if type(exponent) is int and is_exact(base):
        size = max(base.numerator.bit_length(), base.denominator.bit_length()) - 1
        if size * abs(exponent) <= LONGEST_EXACT:
            return base**exponent if exponent >= 0 else Fraction(base) ** exponent
    if type(base) is int and base in (0, 1) and exponent != 0:
        return base
    if base < 0 and type(exponent) is not int:
        whole(exponent)
    if abs(exponent) > LARGEST_ARGUMENT:
        raise CannotJudge("a huge exponent")
    return rounded(base) ** (exponent if type(exponent) is int else rounded(exponent))


def _sqrt(x: Real) -> Real:
    if is_exact(x) and x >= 0:
        root = Fraction(math.isqrt(x.numerator), math.isqrt(x.denominator))
        if root * root == x:
            return root
    return mp.sqrt(rounded(x))


def _gamma(x: Real) -> Real:
    if type(x) is int and 0 < x <= LONGEST_EXACT:
        return math.factorial(x - 1)
    return mp.gamma(rounded(x))


def _binomial(n: Real, k: Real) -> Real:
    if type(n) is int and n < 0:
        raise NoValue
    if type(n) is int and type(k) is int and min(k, n - k) <= 200:
        return math.comb(n, k) if k >= 0 else 0
    return mp.binomial(rounded(n), rounded(k))


def _rounding(exactly: Callable[[Real], int], roughly: Callable[[Real], Real], x: Real) -> int:
    if not is_exact(x) and mp.mag(x) > mp.prec:
        raise Unsteady
    return exactly(x) if is_exact(x) else int(roughly(x))


def _quotient(a: Real, b: Real) -> Real:
    return Fraction(a, b) if is_exact(a) and is_exact(b) else rounded(a) / rounded(b)


def _xlogy(x: Real, y: Real) -> Real:
    return 0 if x == 0 <= y else rounded(x) * mp.log(rounded(y))


def _lgamma(x: Real) -> Real:
    if x <= 0:
        raise NoValue
    return mp.loggamma(rounded(x))


OPERATIONS: dict[str, Callable[..., Real]] = {
    "+": lambda *terms: reduce(operator.add, alike(*terms)),
    "*": lambda *factors: reduce(operator.mul, alike(*factors)),
    "/": _quotient,
    "^": _power,
    "%": lambda a, m: whole(a) % whole(m, 1),
    "neg": operator.neg,
    "abs": abs,
    "sgn": lambda x: 1 if x >= 0 else -1,
    "min": lambda *numbers: reduce(lambda a, b: a if order(a, b) <= 0 else b, numbers),
    "max": lambda *numbers: reduce(lambda a, b: a if order(a, b) >= 0 else b, numbers),
    "floor": lambda x: _rounding(math.floor, mp.floor, x),
    "ceil": lambda x: _rounding(math.ceil, mp.ceil, x),
    "sqrt": _sqrt,
    "gamma": _gamma,
    "factorial": lambda x: _gamma(x + 1),
    "binomial": _binomial,
    "xlogy": _xlogy,
    "lgamma": _lgamma,
    "log2": lambda x: mp.log(rounded(x), 2),
    "pi": lambda: +mp.pi,
    "e": lambda: +mp.e,
}
SLOW_WHEN_LARGE = {"exp", "sinh", "cosh", "tanh", "sin", "cos", "tan", "erf", "erfc"}


def operate(head: str, *arguments: Real) -> Real:
    """An operation or a function of the language. Raises NoValue outside its domain."""
    if any(map(is_infinite, arguments)):
        return _scaled_infinity(head, arguments)
    try:
        result = OPERATIONS[head](*arguments) if head in OPERATIONS else _function(head, *arguments)
    except (ZeroDivisionError, ValueError):
        raise NoValue from None
    if not is_exact(result) and not (isinstance(result, mp.mpf) and mp.isfinite(result)):
        raise NoValue
    return shaken(plainest(result))


def _function(name: str, x: Real) -> Real:
    if name in SLOW_WHEN_LARGE and abs(x) > LARGEST_ARGUMENT:
        raise CannotJudge("a huge argument")
    result = getattr(mp, name)(rounded(x))
    return int(result) if type(x) is int and x in (0, 1) and result in (0, 1) else result


def _scaled_infinity(head: str, arguments: tuple[Real, ...]) -> Real:
    """An infinite quantity may only be multiplied or divided by positive numbers."""
    scales = head == "*" or (head == "/" and not is_infinite(arguments[1]))
    if scales and all(argument > 0 for argument in arguments):
        return mp.inf
    raise NoValue


class Polynomial(NamedTuple):
    """Integer coefficients, highest first, over one denominator. Its values never cancel."""

    numerators: tuple[int, ...]
    denominator: int = 1

    @classmethod
    def of(cls, coefficients: list[Real]) -> "Polynomial":
        """From any numbers, lowest first."""
        exact = [fraction(each) for each in reversed(coefficients)] or [Fraction(0)]
        scale = math.lcm(*(each.denominator for each in exact))
        return cls(tuple(int(each * scale) for each in exact), scale)

    @property
    def degree(self) -> int:
        return len(self.numerators) - 1

    def derivative(self) -> "Polynomial":
        slopes = [(self.degree - i) * each for i, each in enumerate(self.numerators[:-1])]
        return Polynomial(tuple(slopes) or (0,), self.denominator)

    def ratio_at(self, above: int, below: int) -> tuple[int, int]:
        height, power = self.numerators[0], 1
        for each in self.numerators[1:]:
            power *= below
            height = height * above + each * power
        return height, power * self.denominator

    def at(self, x: Real) -> Real:
        above, below = self.ratio_at(*fraction(x).as_integer_ratio())
        return plainest(Fraction(above, below)) if is_exact(x) else shaken(mp.mpf(above) / below)


def fraction(x: Real) -> Fraction:
    if is_exact(x):
        return Fraction(x)
    if is_infinite(x):
        raise NoValue
    mantissa, exponent = x.man_exp
    if abs(exponent) > LONGEST_EXACT:
        raise CannotJudge("a number too long to write out")
    return (-1 if x < 0 else 1) * abs(mantissa) * Fraction(2) ** exponent
