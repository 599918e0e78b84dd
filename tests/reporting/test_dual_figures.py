"""The weights that the API returns, and the figures that draw them."""

from fractions import Fraction
from math import comb

import pytest

import polycert
from polycert.certify import certify
from polycert.explaining.slack import slack
from polycert.explaining.subjects import File
from polycert.reporting.figures import chart_of
from polycert_checker.files import check_text
from polycert_checker.limits import Limits, metered
from polycert_grammar.parser import parse_file

OR = "sup(abs(q(j) - min(j, 1)), j in 0..100)"
ABOVE = "(forall j in 0..20: q(j) >= (1 + sgn(j - 15))/2) and E[q(j), j ~ binom(20, 1/2)]"


def shown(claim, show):
    text = certify(f"claim it: {claim}").text
    with metered(Limits()):
        return show(File(parse_file(text), check_text(text), Limits()).subjects["it"])


def moment(weights, k):
    return sum(weight * x**k for x, weight in weights.items())


def test_the_dual_polynomial_of_a_least_degree():
    result = polycert.prove(f"exists q in poly(?): {OR} <= 1/3")
    assert (result.value, result.polynomial.as_poly().degree()) == (7, 7)
    assert [moment(result.dual, k) for k in range(7)] == [0] * 7
    assert sum(map(abs, result.dual.values())) == 1
    assert sum(weight for j, weight in result.dual.items() if j > 0) > Fraction(1, 3)


def test_a_sandwich_and_the_law_that_it_meets():
    result = polycert.prove(f"exists q in poly(4): {ABOVE} <= ?")
    binomial = {j: Fraction(comb(20, j), 2**20) for j in range(21)}
    assert all(moment(result.dual, k) == moment(binomial, k) for k in range(5))
    assert min(result.dual.values()) >= 0
    tail = sum(weight for j, weight in result.dual.items() if j >= 15)
    assert tail == pytest.approx(result.value, rel=1e-10)
    poly = result.polynomial.as_poly()
    assert all(poly(j) >= int(j >= 15) for j in range(21))


def test_the_figure_of_a_dual_polynomial():
    top, bottom = shown(f"forall q in poly(6): {OR} >= 0.35", chart_of).panels
    target, poly = top.series
    errors = [abs(float(a) - float(b)) for a, b in zip(target.ys, poly.ys, strict=True)]
    assert max(errors) == pytest.approx(0.354823, rel=1e-3)
    [stems] = bottom.series
    assert [weight > 0 for weight in stems.ys] == [False, True] * 4


@pytest.mark.parametrize(
    ("claim", "panels"),
    [
        (f"exists q in poly(4): {ABOVE} <= 0.2", 1),
        (f"exists q in poly(4): {ABOVE} <= 0.02", 2),
        ("exists q in poly(6): (forall x in R: q(x) <= sgn(x)) and E[q(x), x ~ normal] >= 0", 2),
        ("forall q in poly(3): E[abs(q(j) - sgn(j - 10.5)), j ~ binom(21, 1/2)] >= 0.3", 2),
        ("forall q in poly(3): E[(q(x) - abs(x))^2, x ~ laplace] >= 0.01", 1),
        ("exists q in poly(2): q(0) == 0 and (forall j in 1..30: 2/3 <= q(j) <= 1)", 1),
    ],
)
def test_each_kind_has_a_figure(claim, panels):
    assert len(shown(claim, chart_of).panels) == panels


def test_the_slack_is_estimated():
    assert "from the best" in shown(f"forall q in poly(6): {OR} >= 0.3", slack).headline
