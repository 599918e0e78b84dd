"""Claims at k >= n, and at orders past the limits, against sums of binomial terms."""

from fractions import Fraction
from math import comb
from random import Random

import mpmath
import pytest
from flint import fmpq

from polycert.certify import certify
from polycert.provers.tails import optimum
from polycert.provers.tails.independent import estimate
from polycert_checker.limits import Limits
from polycert_checker.rules.tails.events import union
from support import filled, holds


def tail(n, p, first):
    """P[S >= first], for a `first` above the mean."""
    with mpmath.workdps(40):
        p = mpmath.mpf(p.numerator) / p.denominator
        term, total = mpmath.binomial(n, first) * p**first * (1 - p) ** (n - first), 0
        while term > total * 1e-20:
            total += term
            term, first = term * (n - first) * p / ((first + 1) * (1 - p)), first + 1
        return float(total)


def test_an_estimate_encloses_the_sum_and_keeps_the_digits_of_its_smaller_side():
    random = Random(1)
    for _ in range(60):
        n, p = random.randint(1, 400), Fraction(random.choice((1, 20, 50, 99)), 100)
        runs = union(sorted(random.choices(range(n + 1), k=2)) for _ in range(random.randint(0, 3)))
        points = [s for first, last in runs for s in range(first, last + 1)]
        mass = sum(comb(n, s) * p**s * (1 - p) ** (n - s) for s in points)
        mass = fmpq(*mass.as_integer_ratio())
        low, high = estimate(n, fmpq(*p.as_integer_ratio()), runs)
        assert low <= mass <= high and high - low <= min(mass, 1 - mass) / 2**110


def test_a_threshold_is_found_without_an_exact_sum_by_the_prover(monkeypatch):
    monkeypatch.delattr(optimum, "binomial_probability")
    value, names = filled("forall S ~ kwise(n = 30000, k = 30000, p = 1/3): P[S >= ?] <= 1e-5")
    at, before = (tail(30000, Fraction(1, 3), int(value) - step) for step in (0, 1))
    assert at <= 1e-5 < before and names == ["it", "it_sharp"]


def test_a_hopeless_load_is_refuted_without_the_long_sum():
    assert tail(2**20, Fraction(1, 2**14), 97) > 2**-40
    goal = "claim it: forall S ~ kwise(n = 2^20, k = ?, p = 2^-14): P[S >= 97] <= 2^-40"
    [verdict] = certify(goal, limits=Limits(work=10**6)).verdicts
    assert verdict.status == "refuted"


def test_a_tie_is_left_to_the_exact_sum():
    claim = "forall S ~ kwise(n = 30001, k = 30001): P[S > 15000]"
    assert holds(f"{claim} == 1/2") and not holds(f"{claim} < 1/2")


@pytest.mark.parametrize("k", [10**6, 10**9])
def test_rare_bits_past_the_limits_are_sharp(k):
    value, names = filled(f"forall S ~ kwise(n = 10^9, k = {k}, p = 1e-9): P[S >= 10] <= ?")
    assert float(value) == pytest.approx(tail(10**9, Fraction(1, 10**9), 10), rel=1e-11)
    assert names == ["it", "it_sharp"]


@pytest.mark.parametrize("first", [5006000, 5020000])
def test_many_independent_bits_are_sharp(first):
    value, names = filled(f"forall S ~ kwise(n = 10^7, k = 10^7): P[S >= {first}] <= ?")
    assert float(value) == pytest.approx(tail(10**7, Fraction(1, 2), first), rel=1e-11)
    assert names == ["it", "it_sharp"]


def test_other_bits_past_the_limits_get_a_bracket():
    value, names = filled("forall S ~ kwise(n = 10^7, k = 10^6): P[S >= 5006000] <= ?")
    assert 1 < float(value) / tail(10**7, Fraction(1, 2), 5006000) < 2
    assert names == ["it", "it_bracket"]


def test_a_far_tail_past_the_limits_is_not_called_sharp():
    assert filled("forall S ~ kwise(n = 10^7, k = 10^6): P[S >= 5600000] <= ?")[1] == ["it"]
