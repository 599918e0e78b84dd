"""A sum that is written as a long polynomial is evaluated whole, and no other sum is."""

from fractions import Fraction
from random import Random

import pytest
from flint import fmpq

from polycert_checker.errors import Undefined
from polycert_checker.numbers import balls, constants
from polycert_grammar.tree import Name, op

X = Name("x")


def written(terms):
    """The sum of c*argument^k, with each term as `polynomial_node` writes it."""
    parts = [c if k == 0 else op("*", c, at if k == 1 else op("^", at, k)) for c, at, k in terms]
    return op("+", *parts)


def value(tree, x):
    with balls.precision(64):
        return constants.value(tree, {"x": fmpq(x), "y": fmpq(5)})


def test_a_long_polynomial_is_exact_at_a_low_precision():
    random = Random(0)
    pairs = [(random.randint(-(10**60), 10**60), 10 ** (3 * k)) for k in range(200)]
    tree = written((fmpq(*pair), op("/", X, 3), k) for k, pair in enumerate(pairs))
    known = sum(Fraction(*pair) * Fraction(701, 3) ** k for k, pair in enumerate(pairs))
    assert value(tree, 701) == fmpq(known.numerator, known.denominator)


@pytest.mark.parametrize(
    ("term", "worth"),
    [
        ((7, X, 12), 7 * 4**12),
        ((7, X, 3), 7 * 4**3),
        ((7, X, 0), 7),
        ((7, X, 100), 7 * 4**100),
        ((7, X, -2), fmpq(7, 16)),
        ((7, X, fmpq(25, 2)), 7 * 2**25),
        ((7, Name("y"), 12), 7 * 5**12),
    ],
)
def test_one_more_term_adds_its_own_value(term, worth):
    terms = [(k + 1, X, k) for k in range(12)]
    assert value(written([*terms, term]), 4) == sum((k + 1) * 4**k for k in range(12)) + worth


def test_an_undefined_argument_is_not_lost_with_a_zero_coefficient():
    terms = [(1, X, k) for k in range(12)]
    for tree in (
        written([(0, op("/", 1, X), 1), *terms]),
        written((1, op("/", 1, X), k) for k in range(12)),
    ):
        with pytest.raises(Undefined):
            value(tree, 0)
