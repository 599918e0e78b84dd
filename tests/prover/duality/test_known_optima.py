"""Optima over the reals that have a closed form, each met from both sides."""

from math import e, log, pi, sqrt

import pytest
from numpy.polynomial.hermite_e import hermegauss

from support import filled, holds

ABOVE = "(forall x in R: q(x) >= sgn(x))"
BELOW = "(forall x in R: q(x) <= sgn(x))"


def central_mass(count):
    """By Chebyshev, Markov and Stieltjes it is the error of the best sandwich of sgn."""
    return hermegauss(count)[1][count // 2] / sqrt(2 * pi)


@pytest.mark.parametrize(
    ("degree", "demands", "value"),
    [
        (6, "forall x in [-1, 1]: abs(q(x) - x^7) <= ?", 2**-6),
        (1, "sup(abs(exp(x) - q(x)), x in [0, 1]) <= ?", (2 - e + (e - 1) * log(e - 1)) / 2),
        (9, "forall x in [-1, 1]: abs(q(x) - 1/(2 - x)) <= ?", (2 - sqrt(3)) ** 9 / 3),
        (0, "forall x in [1, 2] union [3, 9]: abs(q(x)/x - 1) <= ?", 0.8),
        (8, f"{ABOVE} and E[q(x) - sgn(x), x ~ normal] <= ?", central_mass(5)),
        (11, f"{ABOVE} and E[q(x), x ~ normal] <= ?", central_mass(5)),
        (12, f"E[abs(q(x) - sgn(x)), x ~ normal] <= ? and {BELOW}", central_mass(7)),
        (2, "(forall x in R: q(x) >= abs(x)) and E[q(x), x ~ laplace] <= ?", sqrt(2)),
        (2, "(forall x in R: q(x) >= sgn(x^2 - 2)) and E[q(x) + 1, x ~ normal] <= ?", 1),
        (1, "E[(q(x) - sgn(x))^2, x ~ normal] <= ?", 1 - 2 / pi),
        (1, "E[(q(j) - j^2)^2, j ~ poisson(3)] <= ?", 18),
        (1, "integral((q(2*x - 1) - x^2)^2, x in [0, 1]) <= ?", 1 / 180),
        (3, "forall x in [0, 1]: abs(q(x) - x^2) <= ?", 0),
    ],
)
def test_the_best_bound(degree, demands, value):
    found, names = filled(f"exists q in poly({degree}): {demands}", digits=8)
    assert float(found) == pytest.approx(value, rel=2e-7)
    assert names[1:] == ["it_sharp"]


@pytest.mark.parametrize(
    ("demands", "degree"),
    [
        ("forall j in 0..12: abs(q(j) - (-1)^j) <= 1/3", "12"),
        ("forall x in [-1, 1]: abs(q(x) - x^7) <= 1/64", "5"),
        ("q(1) == 1 and (forall x in [-1/2, 1/2]: abs(q(x)) <= 1/98)", "5"),  # T_4(2) is 97
        (f"{ABOVE} and E[q(x), x ~ normal] <= 1/2", "12"),
    ],
)
def test_the_least_degree(demands, degree):
    assert filled(f"exists q in poly(?): {demands}") == (degree, ["it", "it_sharp"])


def test_no_line_lies_above_the_absolute_value():
    assert not holds(
        "exists q in poly(1): (forall x in R: q(x) >= abs(x)) and E[q(x), x ~ normal] < 9"
    )


def test_a_bound_that_is_the_very_optimum():
    error = "sup(abs(q(x) - x^2), x in [0, 1])"
    assert holds(f"exists q in poly(1): {error} <= 1/8")
    assert not holds(f"exists q in poly(1): {error} < 1/8")
