"""Powers whose exponent is a variable, or is rounded."""

import pytest

from support import holds


@pytest.mark.parametrize(
    ("claim", "truth"),
    [
        ("forall a > 0, b > 0, m > 0: 2*(a/(a + 3*b))^m <= 3*(a/(a + b))^m", True),
        ("forall a > 0, b > 0, m > 0: 2*(a/(a + b))^m <= 3*(a/(a + 3*b))^m", False),
        ("forall a > 0, b > 0: (a/(a + 3*b))^40 <= (a/(a + b))^40", True),
        ("forall n in 1..inf, x > sqrt(24*n): (n/(x^2 - n))^9 <= (n/(x^2 - 24*n))^9", True),
        ("forall r > 0, L > 0: 2*(exp(-1/r)/2)^ceil(r*L) <= exp(-L)", True),
        ("forall r > 0, L > 0: 3*(exp(-1/r)/2)^ceil(r*L) <= exp(-L)", False),
        ("forall c >= 2, L >= 1: (1/c)^floor(L/log(c)) >= exp(-L)", True),
        ("forall c >= 2, L >= 1: (1/c)^floor(1 + L/log(c)) >= exp(-L)", False),
    ],
)
def test_a_power_is_compared_by_its_base_and_its_exponent(claim, truth):
    assert holds(claim) == truth
