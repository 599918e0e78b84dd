"""Exact numbers between FLINT and Python, and the refusal of floats."""

import math
import numbers
from fractions import Fraction
from typing import NamedTuple

from flint import fmpq

from polycert.errors import FloatError, InputError
from polycert_checker.numbers import exact
from polycert_grammar.parser import parse_expression
from polycert_grammar.tree import Node

MOST_DIGITS = 1000


class _LowestTerms(NamedTuple):
    numerator: int
    denominator: int


numbers.Rational.register(_LowestTerms)


def fraction(value: fmpq) -> Fraction:
    """From a Rational, `Fraction` skips its gcd, which is quadratic in the digits."""
    return Fraction(_LowestTerms(int(value.p), int(value.q)))  # type: ignore[call-overload,no-any-return]


def fraction_of(number: Node | str | None) -> Fraction | None:
    """The value of a tree or of a printed number, if there is one and it is rational."""
    tree = parse_expression(number) if isinstance(number, str) else number
    value = None if tree is None else exact.rational(tree)
    return None if value is None else fraction(value)


def spelling_of(value: float) -> str:
    """What the writer of a float most likely meant."""
    if not math.isfinite(value):
        return repr(value)
    mantissa, exponent = math.frexp(value)
    if mantissa == 0.5 and abs(exponent) > 8:
        return f"2^{exponent - 1}"
    near = Fraction(value).limit_denominator(10**6)
    return str(near) if float(near) == value and len(str(near)) < len(repr(value)) else repr(value)


def float_error(name: str, value: float) -> FloatError:
    meant = spelling_of(value)
    advice = meant if meant.isdigit() else f'"{meant}"'
    return FloatError(
        f"{name} is the float {value!r}, and an exact number is needed; write {name}={advice}"
    )


def digit_count(digits: int) -> int:
    if not isinstance(digits, int) or not 1 <= digits <= MOST_DIGITS:
        raise InputError(f"digits must be an integer from 1 to {MOST_DIGITS}")
    return digits
