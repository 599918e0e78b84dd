"""A `?` in a bound, an event or a law, against scipy where it is accurate; and the descriptions."""

import pytest
from scipy import stats

from polycert.certify import certify
from support import filled, run


@pytest.mark.parametrize(
    ("claim", "expected"),
    [
        ("P[S >= 74, S ~ binom(111, 1/3)] <= ?", stats.binom.sf(73, 111, 1 / 3)),
        ("P[S > ?, S ~ poisson(1000)] <= 1e-9", stats.poisson.isf(1e-9, 1000)),
        ("P[X + Y > ?, X ~ poisson(30), Y ~ poisson(5)] <= 1e-6", stats.poisson.isf(1e-6, 35)),
        ("P[S >= 74, S ~ binom(111, ?)] <= 1e-6", stats.beta.ppf(1e-6, 74, 38)),
        ("forall S ~ poisson(?): P[S >= 20] <= 1e-9", stats.gamma.ppf(1e-9, 20)),
        ("P[abs(X) > ?, X ~ normal] <= 0.05", stats.norm.isf(0.025)),
        ("P[X > ?, X ~ chi2(10)] <= 0.05", stats.chi2.isf(0.05, 10)),
        ("P[S > 0, S ~ hypergeom(100, 1, ?)] >= 0.255", 26),
        ("P[S > 0, S ~ hypergeom(?, 1, 1)] <= 0.01", 100),
        ("P[S == 0, S ~ iid_sum(?, uniform(0..2))] <= 1/81", None),
        ("P[S < 1, S ~ iid_sum(?, uniform(0..2))] <= 1/81", 4),
    ],
)
def test_best_values(claim, expected):
    value, names = filled(claim)
    assert names == ["it", "it_nearby" if expected is None else "it_sharp"]
    assert float(value) == pytest.approx(expected or 4, rel=1e-9)


def test_equal_sides_with_no_exact_value_end_with_a_reason():
    [verdict] = certify("claim it: P[X > 1, X ~ normal] == P[X < -1, X ~ normal]").verdicts
    assert verdict.status == "unproved" and "could not be told apart" in verdict.detail


def test_laws_are_explained_and_drawn(write):
    goals = """
    claim urn: P[S >= 86, S ~ hypergeom(300000, 100000, 128)] <= 1e-14
    claim far: P[abs(X/99 - 1) >= 2, X ~ chi2(99)] <= 1e-9
    claim dice: P[X + Y > 80, X ~ iid_sum(15, uniform(1..6)), Y ~ table(0: 1/2, 2: 1/2)] <= 1e-3
    claim mean: E[2^j, j ~ poisson(1)] <= 3
    """
    write("laws.cert", certify(goals).text)
    said = " ".join(run("polycert", "explain", "laws.cert").out.split())
    for words in ("without replacement", "chi-squared", "independently", "rounded down", "Poisson"):
        assert words in said
    assert run("polycert", "report", "laws.cert", "-o", "laws.html").code == 0
    with open("laws.html", encoding="utf-8") as page:
        text = page.read()
    assert text.count("and outside it.</figcaption>") == 3 and "internal error" not in text
