"""Short rationals: near a number, or inside an interval. They keep proofs small and quick.

Where a function takes `up`, True rounds towards +inf, False towards -inf, and None to the nearest.
A ball stands for its midpoint.
"""

import math
from typing import TypeAlias

from flint import arb, fmpq

from polycert_checker.numbers import balls, constants, exact
from polycert_grammar.numerals import leading_digits
from polycert_grammar.tree import Node

Real: TypeAlias = fmpq | arb | float
_MOST_EXPONENT = 2**40


def as_rational(value: Real) -> fmpq:
    if isinstance(value, fmpq):
        return value
    return balls.midpoint(value if isinstance(value, arb) else arb(value))


def approximate(constant: Node, bits: int = 128) -> fmpq:
    """The value itself if it is rational."""
    value = constants.rational(constant)
    return balls.midpoint(constants.enclose(constant, bits)) if value is None else value


def outward(constant: Node, bits: int, up: bool) -> fmpq:
    """A rational that is certainly at or above the constant, or at or below it."""
    if (value := exact.rational(constant)) is not None:
        return value
    with balls.precision(bits):
        return (balls.upper if up else balls.lower)(constants.enclose(constant, bits))


def exponent(value: fmpq) -> int:
    """log2 of the size of a nonzero rational, to within 1."""
    return int(value.p.bit_length() - value.q.bit_length())


def ball_exponent(value: arb) -> int:
    """log2 of the greatest size in a finite ball, to within 1; very negative for zero."""
    mantissa, power = value.abs_upper().man_exp()
    size = -_MOST_EXPONENT if mantissa == 0 else int(power) + mantissa.bit_length()
    return max(min(size, _MOST_EXPONENT), -_MOST_EXPONENT)


def rarity(value: fmpq) -> int:
    """About log2(1/|value|), or 0 if that is negative."""
    return max(-exponent(value), 0)


def log_size(ratio: fmpq) -> int:
    """|log(ratio)|, scaled to a positive integer."""
    with balls.precision(192):
        return 1 + int(abs(balls.midpoint(arb(ratio).log()) * 2**64).floor())


def magnitude(value: fmpq) -> fmpq:
    """The scale against which nearness to `value` is measured."""
    return abs(value) if value != 0 else fmpq(1)


def to_multiple(value: Real, unit: fmpq | int = 1, up: bool | None = None) -> fmpq:
    count = as_rational(value) / unit
    if up is None:
        count += fmpq(1, 2)
    return fmpq(count.ceil() if up else count.floor()) * unit


def to_bits(value: Real, bits: int, up: bool | None = None) -> fmpq:
    """A dyadic of about `bits` significant bits."""
    value = as_rational(value)
    return to_multiple(value, fmpq(2) ** (exponent(value) - bits), up)


def to_digits(value: Real, digits: int, up: bool | None = None) -> fmpq:
    """A decimal of `digits` significant digits."""
    if (value := as_rational(value)) == 0:
        return value
    return to_multiple(value, fmpq(10) ** leading_digits(value, digits, up=False)[1], up)


def to_tolerance(value: Real, tolerance: fmpq | arb) -> fmpq:
    """A decimal with about the fewest places that keep it within `tolerance`."""
    mantissa, power = balls.ball(tolerance).mid().man_exp()
    decade = (mantissa.bit_length() + int(power) - 1) * 30103 // 100000
    return to_multiple(value, fmpq(10) ** decade)


def simplest(low: fmpq, high: fmpq) -> fmpq:
    """The fraction with the least numerator and denominator in [low, high]."""
    if low <= 0:
        return fmpq(0) if high >= 0 else -simplest(-high, -low)
    wholes = []
    while low.ceil() > high:
        wholes.append(whole := low.floor())
        low, high = 1 / (high - whole), 1 / (low - whole)
    value = fmpq(low.ceil())
    for whole in reversed(wholes):
        value = whole + 1 / value
    return value


def roundest(low: fmpq, high: fmpq) -> fmpq:
    """The multiple of the largest power of two that has one in [low, high], for low < high."""
    if low <= 0 <= high:
        return fmpq(0)
    unit = fmpq(2) ** (exponent(high - low) - 1)
    while to_multiple(low, 2 * unit, up=True) <= high:
        unit *= 2
    return to_multiple(low, unit, up=True)


def halfway(low: fmpq, high: fmpq, integers: bool = False) -> fmpq:
    """A short decimal near the middle, or the floor of the middle."""
    middle = (low + high) / 2
    return fmpq(middle.floor()) if integers else to_tolerance(middle, (high - low) / 8)


def halfway_in_scale(near: fmpq, far: fmpq) -> fmpq:
    """A power of two near the geometric mean of the sizes, with the sign of `far`.

    It is strictly between ends of one sign, if `far` is at least 16 times as large.
    """
    return fmpq(2) ** ((exponent(near) + exponent(far)) // 2) * (1 if far > 0 else -1)


def chebyshev_mesh(low: fmpq, high: fmpq, count: int) -> list[fmpq]:
    """The ends and `count` - 1 decimals between them, closer together near the ends."""
    if low == high:
        return [low]
    unit = to_tolerance((high - low) / (8 * count**2), (high - low) / (8 * count**2))
    start, steps = (low / unit).ceil(), float((high - low) / unit)
    shares = (math.sin(math.pi * k / (2 * count)) ** 2 for k in range(1, count))
    return [low, *((start + int(share * steps)) * unit for share in shares), high]
