"""A `?` under several variables, against values that calculus gives."""

import pytest

from polycert.certify import certify
from support import filled


@pytest.mark.parametrize(
    ("claim", "value"),
    [
        ("forall x in [-2, 2], y in [-2, 2]: x^2 + x*y + y^2 - x >= ?", "-0.333333333334"),
        ("forall x in R, y in R: x*y <= ?*(x^2 + 2*y^2)", "0.353553390594"),
        ("forall a >= 0, b >= 0, c >= 0: a^3 + b^3 + c^3 >= ?*a*b*c", "3"),
        ("forall x in R, y in R where x^2 + y^2 <= 1: x + y <= ?", "1.41421356238"),
        ("forall x in [0, ?], y in [0, 1]: x*y + x^2 <= 1", "0.618033988749"),
        ("forall x in [0, 1], y in [0, 1] where x + y <= ?: x*y <= 1/8", "0.707106781186"),
        ("exists x in [0, 1], y in [0, 1]: x*y*(1 - x)*(1 - y^2) >= ?", "0.0962250448649"),
        ("exists n in 1..?, k in 1..n: binomial(n, k) >= 2^30", "33"),
    ],
)
def test_the_best_value_is_found_and_sharp(claim, value):
    assert filled(claim) == (value, ["it", "it_sharp"])


def test_a_constant_without_bound_is_reported():
    [verdict] = certify("claim it: forall x > 0, y > 0: x + y <= ?*x*y").verdicts
    assert verdict.status == "unproved"
    assert "keeps growing" in verdict.detail
