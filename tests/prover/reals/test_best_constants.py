"""A hole gets the value that a closed form or mpmath gives, rounded to the safe side."""

import mpmath
import pytest
from mpmath import mpf

from polycert.certify import certify
from polycert.provers import reals
from support import filled


@pytest.mark.parametrize(
    ("claim", "best", "side"),
    [
        ("2^? >= 10", lambda: mpmath.log(10, 2), 1),
        ("forall x in [0, 1]: x*exp(-3*x) <= ?", lambda: 1 / (3 * mpmath.e), 1),
        ("forall x in R: cos(x) >= 1 - ?*x^2", lambda: mpf(1) / 2, 1),
        ("forall x in R: atan(x) <= ?", lambda: mpmath.pi / 2, 1),
        ("forall x in (0, 1]: x^x >= ?", lambda: mpmath.exp(-1 / mpmath.e), -1),
        ("forall x in R: exp(-2*x) >= ?*exp(-x^2)", lambda: 1 / mpmath.e, -1),
        ("forall x in (0, inf): log(x) <= x^?", lambda: 1 / mpmath.e, 1),
        ("forall x in [0, 1]: exp(-10^12*(x - 0.31415926)^2) <= ?", lambda: mpf(1), 1),
        ("exists x in [0, 1]: min(sin(x), cos(x)) >= ?", lambda: mpmath.sqrt(0.5), -1),
        ("forall x in [?, inf): x^10 <= exp(x)", lambda: -10 * mpmath.lambertw(-0.1, -1), 1),
        ("forall n in ?..10^9: n^10 <= 2^n", lambda: mpf(59), 1),
        (
            "forall j in 0..1000: binomial(1000, j) >= 2^(1000 - ?*(j - 500)^2/1000)/1001",
            lambda: 4 - mpmath.log(1001, 2) / 250,
            1,
        ),
    ],
)
def test_best_constant(claim, best, side):
    reals.settle.cache_clear()
    value, names = filled(claim)
    assert names == ["it", "it_sharp"]
    assert 0 <= side * (mpf(value) - best()) <= 1e-11 * best()
    assert reals.settle.cache_info().misses <= 8


def test_an_unbounded_function_has_no_bound():
    [verdict] = certify("claim it: forall x in (0, 1]: -log(x) <= ?").verdicts
    assert verdict.status == "unproved"
    assert "keeps growing" in verdict.detail


@pytest.mark.parametrize(
    "claim", ["forall x in [-1, ?]: sin(x) <= 0", "forall x in [?, 1]: exp(x) >= 1"]
)
def test_a_set_may_end_at_zero(claim):
    assert filled(claim) == ("0", ["it", "it_sharp"])
