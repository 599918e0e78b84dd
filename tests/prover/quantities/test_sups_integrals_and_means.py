"""Claims about sups, integrals and means, against known values."""

from decimal import Decimal

import mpmath as mp
import pytest
from flint import fmpq, fmpq_poly

from polycert.certify import certify
from polycert.proof_text import show_step
from polycert.provers.quantities.polynomials import exhibit
from polycert.search import Unproved
from polycert_checker.errors import Rejected
from polycert_grammar.parser import parse_claim
from support import check, filled, holds, proof_of

KNOWN = {
    # With x = w*exp(w), this is the integral of (1 + w)*exp(-w)/w from W(1) on.
    "integral(lambertw(x)/x^2, x in [1, inf))": lambda: mp.lambertw(1) + mp.e1(mp.lambertw(1)),
    "integral(abs(x)^(1/2)/(1 + x^2), x in R)": lambda: mp.pi * mp.sqrt(2),
    "integral(abs(x)^0.99/(1 + x^2), x in R)": lambda: mp.pi / mp.cospi(mp.mpf(99) / 200),
    "integral(log(sin(x)), x in (0, pi))": lambda: -mp.pi * mp.log(2),
    "integral(1/sqrt(1 - x^2), x in (-1, 1))": lambda: +mp.pi,
    "integral(1/sqrt(abs(3*x - 1)), x in [0, 1])": lambda: (2 + 2 * mp.sqrt(2)) / 3,
    "integral(sin(x)/x, x in (0, pi])": lambda: mp.si(mp.pi),
    "integral((sin(x) - x + x^3/6 - x^5/120)/x^7, x in (0, 1])": lambda: mp.nsum(
        lambda k: (-1) ** k / (mp.factorial(2 * k + 1) * (2 * k - 5)), [3, mp.inf]
    ),
    "integral(abs(sin(x)), x in [0, 10])": lambda: 7 + mp.cos(10),
    "integral(floor(x^2), x in [0, 2])": lambda: 5 - mp.sqrt(2) - mp.sqrt(3),
    "integral(x^3/(exp(x) - 1), x in (0, inf))": lambda: mp.pi**4 / 15,
    "integral(1/(x*log(x)^2), x in [2, inf))": lambda: 1 / mp.log(2),
    "integral(exp(-10^12*(x - 0.3)^2)*cos(x - 0.3), x in [0, 1])": lambda: (
        mp.sqrt(mp.pi) / 10**6 * mp.exp(-0.25e-12)
    ),
    "integral(abs(x^2 - 2), x in [0, 3])": lambda: 3 + 8 * mp.sqrt(2) / 3,
    "E[cos(x), x ~ normal]": lambda: mp.exp(-0.5),
    "E[abs(x[3] - 1), x ~ laplace^5]": lambda: 1 + mp.exp(-1),
    "E[abs(j - 5000), j ~ binom(10^4, 1/2)]": lambda: mp.binomial(10**4, 5000) * 5000 / 2**10000,
    "sup(x - x^3, x in [0, 1])": lambda: 2 / mp.sqrt(27),
    "sup(abs(x)^3*exp(-sqrt(abs(x))), x in R)": lambda: 6**6 * mp.exp(-6),
    "sup(log(x)/x, x in (0, inf))": lambda: mp.exp(-1),
}


@pytest.mark.parametrize("quantity", KNOWN)
def test_both_sides_of_a_known_value_and_no_proof_serves_the_other(quantity):
    with mp.workdps(30):
        value = KNOWN[quantity]()
        below, above = (mp.nstr(value + side * abs(value) / 10**13, 20) for side in (-1, 1))
    proof = proof_of(f"{quantity} <= {above}")
    assert not proof.startswith("not ")
    check(f"{quantity} <= {above}", proof)
    assert not holds(f"{below} >= {quantity}")
    with pytest.raises(Rejected):
        check(f"{quantity} <= {below}", proof)


@pytest.mark.parametrize(
    "claim",
    [
        "E[x^4, x ~ normal] == 3",
        "E[exp(x), x ~ normal] == sqrt(e)",
        "E[x^2, x ~ exppower(1/2)] - E[x, x ~ exppower(1/2)]^2 == 120",
        "E[abs(j - 5), j ~ binom(10, 1/2)] == 315/256",
        "E[j^2, j ~ binom(10^18, 1/2)] == (10^36 + 10^18)/4",
        "integral(abs(x^2 - 1), x in [0, 3]) == 22/3",
        "integral(abs(x)/(1 + x^2), x in R) == inf",
        "integral(abs(x)^0.9/(1 + x^2), x in R) < inf",
        "E[exp(x^2), x ~ normal] > 10^100",
        "sup(sin(x), x in R) == 1",
        "sup(x*exp(-x), x in [0, inf)) == 1/e",
        "sup(x - x^2, x in R) + sup(x/(1 + x^2), x in R) == 3/4",
        "sup(atan(x), x in R) >= pi/2",
        "not sup(x, x in [0, 1)) < 1",
        "sup(sin(x)/x, x in (0, 1]) == 1",
        "sup(1/x, x in (0, 1]) == inf",
        "2*sup(x^2, x in R) > sup(x^2, x in [0, 9])",
        "sup(abs(j^3 - 30*j), j in 0..6) < sup(abs(x^3 - 30*x), x in [0, 6])",
        "E[abs(x), x ~ laplace] <= sqrt(E[x^2, x ~ laplace])",
        "not forall q in poly(2): q(1)^2 >= 1",
    ],
)
def test_exact_infinite_and_combined_values(claim):
    assert holds(claim)


@pytest.mark.parametrize(
    ("claim", "reason"),
    [
        ("integral(1/x, x in [-1, 1]) <= 1", "near x = 0"),
        ("integral(x, x in R) >= 0", "must converge absolutely"),
        ("integral(sqrt(x), x in [-1, 1]) <= 1", "undefined around x = -"),
        ("integral(log(sin(x)), x in (0, pi)) <= -pi*log(2)", "the sides may be equal"),
        ("sup(1/x, x in [-1, 1]) >= 0", "at x = 0"),
        ("integral(1/x, x in (0, 1]) - 1 >= 0", "only be scaled and compared"),
        ("forall t in [0, 1]: integral(t*x, x in [0, 1]) <= 1", "under a quantifier over t"),
    ],
)
def test_the_reason_for_no_proof(claim, reason):
    with pytest.raises(Unproved, match=reason):
        proof_of(claim)


@pytest.mark.parametrize(
    ("claim", "value"),
    [
        ("integral(abs(x)^(1/2)/(1 + x^2), x in R) <= ?", "4.44288293816"),
        ("E[x^2, x ~ normal] <= ?", "1"),
        ("E[abs(x), x ~ normal] >= ?*sqrt(E[x^2, x ~ normal])", "0.797884560802"),
        ("integral(exp(-x^2), x in [0, ?]) >= 1/2", "0.55103942761"),
        ("sup(x/(1 + x), x in [0, inf)) <= ?", "1"),
        ("? <= sup(x*exp(-x^2), x in R)", "0.42888194248"),
    ],
)
def test_holes(claim, value):
    assert filled(claim) == (value, ["it", "it_sharp"])


def test_a_best_uniform_approximation():
    # Chebyshev: the monic polynomial of degree 5 that is least on [-1, 1] has the sup 1/16.
    value, _ = filled("exists q in poly(4): sup(abs(q(x) - x^5), x in [-1, 1]) <= ?")
    assert 0.0625 <= float(value) <= 0.0625 * (1 + 1e-6)
    assert filled("exists q in poly(?): sup(abs(q(x) - x^5), x in [-1, 1]) <= 0.07")[0] == "3"
    assert holds("exists q in poly(7): forall x in [0, 1]: abs(q(x) - exp(x)) <= 1e-9*exp(x)")
    assert not holds("exists q in poly(4): sup(abs(q(x) - x^5), x in [-1, 1]) <= 0.0624")


def test_forty_digits():
    value, _ = filled("integral(4/(1 + x^2), x in [0, 1]) >= ?", digits=40)
    assert Decimal(value) == Decimal("3.141592653589793238462643383279502884197")


def test_no_number_bounds_an_infinite_integral():
    [verdict] = certify("claim it: integral(1/x, x in [1, inf)) <= ?").verdicts
    assert verdict.status == "refuted"


def test_a_polynomial_of_high_degree_is_exhibited():
    claim = "exists q in poly(60): E[abs(q(x)), x ~ normal] >= {}"
    hermite = [fmpq_poly([1]), fmpq_poly([0, 1])]
    for k in range(1, 60):
        hermite.append(hermite[-1].left_shift(1) - k * hermite[-2])
    # The integral of |He_60| is twice the sum of |He_59| times the density at the zeros.
    with mp.workdps(40):
        zeros, _ = mp.gauss_quadrature(60, "hermite")
        total = (
            2
            * sum(abs(mp.hermite(59, x)) * mp.npdf(mp.sqrt(2) * x) for x in zeros)
            / mp.sqrt(2) ** 59
        )
        below, above = (mp.nstr(total * (1 + side * mp.mpf(10) ** -14), 20) for side in (-1, 1))
    check(claim.format(below), show_step(exhibit(parse_claim(claim.format(below)), hermite[60])))
    with pytest.raises(Unproved, match="is false"):
        exhibit(parse_claim(claim.format(above)), hermite[60])


def test_a_polynomial_in_one_coordinate_of_a_vector():
    claim = "exists q in poly(1): E[abs(q(x) - sgn(x[2])), x ~ normal^9] <= 0.62"
    proof = show_step(exhibit(parse_claim(claim), fmpq_poly([0, fmpq(1, 2)]), coordinate=2))
    check(claim, proof)
    with pytest.raises(Rejected, match="just one coordinate"):
        check(claim, proof.replace("coordinate = 2", "coordinate = 1"))


@pytest.mark.parametrize(
    ("claim", "value"),
    [
        ("integral(floor(x), x in [1, 101]) <= ?", "5050.00000001"),
        ("integral(abs(sin(x)), x in [0, 5*pi]) >= ?", "9.99999999999"),
        ("integral(abs(x*exp(x)), x in [0, 1]) <= ?", "1"),
        ("integral(abs(x^2 - 1), x in [0, 2]) <= ?", "2"),
    ],
)
def test_a_tie_is_stepped_round_only_where_no_exact_method_serves(claim, value):
    assert filled(claim) == (value, ["it", "it_sharp"])
