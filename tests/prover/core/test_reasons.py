"""A claim that is out of reach gets the reason that bears on it."""

import pytest

from polycert.certify import certify
from support import holds


def reason(claim):
    [verdict] = certify(f"claim it: {claim}").verdicts
    assert verdict.status == "unproved"
    return verdict.detail


@pytest.mark.parametrize(
    "claim",
    [
        "forall n in 2..5: sum(1/j^n, j in 1..inf) <= 2",
        "forall n in 1..inf: sum(1/j^2, j in n..inf) <= 2/n",
        "forall n in [0, 1/2]: prod(1 + n^j, j in 1..inf) <= 3",
        "forall n in [0, 1/2]: sum(n^j, j in 1..inf) <= ?",
    ],
)
def test_a_series_may_not_use_an_outer_variable(claim):
    assert "may not use the outer variable n" in reason(claim)


def test_the_supported_form_is_given_once():
    found = reason("forall n in 1..inf: exists S ~ kwise(n = n, k = 2, p = 1/3): P[S >= 1] >= 1/4")
    assert found.count("the supported form") == 1
    assert "at p = 1/2" in found


def test_a_series_beside_a_variable_is_still_settled():
    assert holds("forall n in 2..5: sum(1/j^2, j in 1..inf) <= n")
    assert holds("forall n in 2..5: sum(1/j^n, j in 1..9) <= 2")
