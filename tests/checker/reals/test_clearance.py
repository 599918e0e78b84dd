"""Bernstein's test, in integers and in balls, and the answers that it keeps."""

import random
from fractions import Fraction
from math import comb

import pytest
from flint import arb, arb_poly, fmpq

from polycert_checker import limits
from polycert_checker.enclosures.taylor import Clearance
from polycert_checker.numbers import balls

ZERO, ONE = fmpq(0), fmpq(1)


def least_coefficient(coefficients, low, high):
    """Of Bernstein's, by the textbook's formula."""
    n = len(coefficients) - 1
    moved = [
        sum(c * comb(j, k) * low ** (j - k) for j, c in enumerate(coefficients) if j >= k)
        * (high - low) ** k
        for k in range(n + 1)
    ]
    return min(
        sum(Fraction(comb(i, k), comb(n, k)) * moved[k] for k in range(i + 1)) for i in range(n + 1)
    )


# A long end, or a tiny error beside the coefficients, is too long for integers.
@pytest.mark.parametrize(("end_bits", "error_bits"), [(6, 3), (2500, 3), (6, 5000)])
def test_it_agrees_with_the_textbook(end_bits, error_bits):
    draw, answers = random.Random(end_bits), []
    for _ in range(150):
        whole = [draw.randint(-20, 60), *(draw.randint(-99, 99) for _ in range(draw.randrange(3)))]
        coefficients = [Fraction(c, 2 ** draw.randrange(4)) for c in (*whole, draw.choice([-7, 5]))]
        ends = [Fraction(draw.randint(-(2**end_bits), 2**end_bits), 2**end_bits + 1) for _ in "ab"]
        least = least_coefficient(coefficients, *ends) - Fraction(1, 2**error_bits)
        with balls.precision(128):
            clearance = Clearance(arb_poly([float(c) for c in coefficients]), arb((1, -error_bits)))
            answers.append(clearance.holds(*(fmpq(*end.as_integer_ratio()) for end in ends)))
        assert answers[-1] == (least > 0)
    assert 30 < sum(answers) < 120


@pytest.mark.parametrize("coefficients", [[], [1], [1, 1], [2, -1], [1, 0, 1]])
def test_to_meet_the_error_is_not_to_exceed_it(coefficients):
    assert not Clearance(arb_poly(coefficients), arb(1)).holds(ZERO, ONE)
    assert not Clearance(arb_poly([]), arb(0)).holds(ZERO, ONE)


def test_an_answer_is_kept_only_for_its_own_question():
    assert Clearance(arb_poly([3, -1]), arb(1)).holds(ZERO, ONE)
    assert not Clearance(arb_poly([3, -1]), arb(2)).holds(ZERO, ONE)
    assert not Clearance(arb_poly([3, -2]), arb(1)).holds(ZERO, ONE)
    assert not Clearance(arb_poly([3, -1]), arb(1)).holds(ZERO, fmpq(2))
    assert not Clearance(arb_poly([3, -1]), arb(1)).holds(fmpq(2), ONE)


def test_a_kept_answer_costs_the_same_work():
    costs = []
    for _ in range(2):
        with limits.metered(limits.Limits()):
            assert Clearance(arb_poly([1234, 5, 6]), arb(7)).holds(ZERO, ONE)
            costs.append(limits.spent())
    assert costs[0] == costs[1] > 0
