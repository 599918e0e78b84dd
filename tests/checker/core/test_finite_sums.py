"""A finite sum of rationals may stand where a rational must, with no further step."""

import pytest

from polycert_checker.errors import Rejected
from support import check

SANDWICH = "sandwich { nodes = [0] }"


def test_a_sum_is_the_size_of_a_model():
    claim = "forall S ~ kwise(n = sum(j, j in 1..{})/2, k = 2): P[S >= 0] <= 1"
    check(claim.format(3), SANDWICH)
    with pytest.raises(Rejected, match="n must be an integer"):
        check(claim.format(2), SANDWICH)


@pytest.mark.parametrize(
    "unused", ["(-1)^(sum(j, j in 1..{})/2)", "sqrt(sum(1/3, j in 1..{}) - 1)"]
)
def test_a_condition_on_a_sum_is_decided(unused):
    claim, proof = f"1 < 2 or {unused} > 5", "either { part = 1, by = compare {} }"
    check(claim.format(3), proof)
    with pytest.raises(Rejected, match="is undefined"):
        check(claim.format(2), proof)


def test_a_sum_is_the_exponent_of_a_weight():
    claim = "integral(exp(-abs(x)^sum(2^-j, j in 1..{})), x in R) == 4"
    proof = "enclosures { each = [closed_form { crossings = [[], []] }] }"
    check(claim.format(1), proof)
    with pytest.raises(Rejected, match="does not show =="):
        check(claim.format(2), proof)
