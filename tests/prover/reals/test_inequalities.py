"""Known inequalities are proved, their false twins refuted, and no proof fits a twin."""

import pytest

from polycert.search import Unproved
from polycert_checker.errors import Rejected
from support import check, holds, proof_of

COS_KERNEL = (
    "1 + x^2*(-0x1.ffffffd0c5e81p-2 + x^2*(0x1.55553e1053a42p-5"
    " + x^2*(-0x1.6c087e80f1e27p-10 + x^2*0x1.99342e0ee5069p-16)))"
)
# A claim, and the text that goes at its {} to make it true and to make it false.
TWINS = [
    ("binomial(10^18, 10^18/2)/2^(10^18) <= {}/sqrt(pi*10^18/2)", "1", "(1 - 1e-18)"),
    ("sum(binomial(300, j), j in 0..300) {} 2^300", "==", "<"),
    (f"forall x in [0, 0.785398]: abs({COS_KERNEL} - cos(x)) <= {{}}", "2^-34.1", "2^-34.2"),
    (
        "forall x in [-1/8, 0) union (0, 1/8]: abs((x + x^2/2)/(exp(x) - 1) - 1) <= {}",
        "3e-3",
        "2e-3",
    ),
    ("forall x in [0, 1]: exp(-10^12*(x - 0.31415926)^2) <= {}", "1", "0.999"),
    ("forall x in [0, 3]: sin(x) <= 1 + {}", "1e-60", "-1e-60"),
    ("forall x in (0, inf): digamma(x) >= log(x) - {}/x", "1", "0.99"),
    ("forall x in (-1, 0): x*(x + 1)*digamma(x) <= {}", "1.01", "0.99"),
    ("forall x in (0, 9]: digamma(x + 1) - digamma(x) == {}/x", "1", "1.001"),
    ("forall x in [e, inf): lambertw(x) >= log(x) - {}*log(log(x))", "1", "0.99"),
    ("forall x in [-1/e, 0]: lambertw(x) >= {}*sqrt(e*x + 1) - 1", "1", "1.01"),
    ("forall x in [0, 5]: lambertw(x)*exp(lambertw(x)) == {}*x", "1", "1.001"),
    ("forall x in [0, inf): xlogy(x, x) >= {}", "-1/e", "-0.3678"),
    ("forall x in (-exp(700), -1]: log(-x) < {}", "700", "699.9"),
    ("forall x in R: 1 + x {} exp(x)", "<=", "<"),
    ("forall x in R: 1 - x^2/2 + {} <= cos(x)", "0", "1e-30"),
    ("forall x in [0, inf): 8*sqrt(3)*x/(3*sqrt(3) + sqrt({} + 80*x^2)) <= atan(x)", "75", "74.9"),
    ("forall x in (0, inf): log(x) {} x/e", "<=", "<"),
    ("forall x in (0, inf): log(1 + sqrt(1 + x^2)) <= {}/x + log(x)", "1", "0.999999"),
    ("forall x in [0, pi/2]: {}*x/pi <= sin(x) <= x", "2", "2.000001"),
    ("forall x in (0, pi/2): tan(x)/x < pi^2/(pi^2 - {}*x^2)", "4", "3.999"),
    ("forall x in [0, 1]: asin(x) <= {}*x/(2 + sqrt(1 - x^2))", "pi", "3.14159"),
    ("forall x in (0, 1]: (sin(x) - x + x^3/6)/x^5 < {}", "1/120", "0.008333"),
    ("forall x in (1/3, 1]: sin(3*x - 1)/(3*x - 1) < {}", "1", "0.999999"),
    ("forall x in [0, inf): x^x {} exp(-1/e)", ">=", ">"),
    ("forall x in (-inf, 1): exp(-x/(1 - x)) {} 1 - x", "<=", "<"),
    ("forall x in (0, inf): erfc(x) < {}*exp(-x^2)/(x*sqrt(pi))", "1", "0.9999"),
    ("forall x in (0, inf): gamma(x + 1/2)/gamma(x) < {}*sqrt(x)", "1", "0.9999"),
    ("forall x in (-3, -2): gamma(x) < {}", "-0.888", "-0.889"),
    ("forall x in [1, inf): log(x) <= {}", "100*x^0.01", "1000"),
    ("forall x in [0, 10^6]: cosh(x) <= {}*exp(x)", "1", "0.99"),
    ("forall x in R: {}*exp(-abs(x)^(9/10)) <= (1 + x^2)^-3", "0.002416368", "0.002416369"),
    ("forall x in R: abs(exp(x) - 1) {} exp(abs(x)) - 1", "<=", "<"),
    ("forall x in R: sin(x)^2 + cos({}*x)^2 == 1", "1", "2"),
    ("forall x in R: sqrt(x^2) == {}", "abs(x)", "x"),
    ("forall x in [100, inf): sin(x) + cos(x) {} sqrt(2)", "<=", "<"),
    ("forall x in [1, inf): floor(x)/x > {}", "1/2", "0.501"),
    ("forall x in [0, 3]: sgn(x)*exp(x) {} 1", ">=", ">"),
    ("forall x in R: x {} 0 or exp(x) > 1", "<=", "<"),
    ("exists x in [0, 4]: sin(x) {} 1", ">=", ">"),
    ("exists x in [0, {}]: cos(x) == x", "1", "0.739"),
    ("exists x in [0, 9]: log(x + 1) > {}", "2.3", "2.31"),
    (
        "forall j in 0..10^9: binomial(10^9, j) >= 2^(10^9 - {}*(j - 10^9/2)^2/10^9)/10^9",
        "4",
        "3.9",
    ),
    ("forall n in 1..inf: factorial(n) <= sqrt(2*pi*n)*(n/e)^n*exp(1/({}*n))", "12", "12.01"),
    ("forall j in 0..10^6: binomial(10^6, j) > {}", "0", "1"),
    ("forall x in [0, inf): sqrt(1 + cos(x)) <= x + {}", "1.5", "1.4"),
    ("forall x in [0, 3]: atan(x) <= pi/4 + (x - 1)/{}", "2", "2.0001"),
    ("forall x in [0, 3]: erf(x) <= erf(1) + {}*(x - 1)/(e*sqrt(pi))", "2", "2.0001"),
    ("forall x in R: 3*sin(x) + 4*cos(x) {} 5", "<=", "<"),
    ("forall x in R: 2*cosh(x) - sinh(x) {} sqrt(3)", ">=", ">"),
    ("forall x in (0, inf): sqrt(x) + 1/x {} 3/4^(1/3)", ">=", ">"),
    ("forall x in (0, 1): gamma(x)*gamma(1 - x) {} pi", ">=", ">"),
    ("forall x in [-1, 1]: cos(3*acos(x)) == 4*x^3 - {}*x", "3", "3.001"),
    (
        "forall x in [33, 171]: abs(sqrt(2*pi/x)*(x/e)^x*(1 + 1/(12*x) + 1/(288*x^2)"
        " - 139/(51840*x^3) - 571/(2488320*x^4))/gamma(x) - 1) <= {}",
        "2.1e-11",
        "2e-11",
    ),
    ("forall x in [1, 2]: abs(sin(x)^2 + cos(x)^2 - {}) <= 1e-100", "1", "(1 + 2e-100)"),
    ("sqrt(3 + 2*sqrt(2)) == {} + sqrt(2)", "1", "-1"),
    ("forall n in {}..10^30: 2^n >= n^2", "4", "3"),
    ("forall n in 1..10^12: binomial(n, floor(n/2)) >= 2^n/{}", "(n + 1)", "10^5"),
    ("forall n in 1..10^9: (-1)^n/n <= {}", "1/2", "1/3"),
    ("forall n in 1..10^9: sum(1/j^2, j in 1..n) <= {}", "1.645", "1.64"),
    ("forall n in 0..10^6: sum(j^3, j in 1..n) == (n*(n + {})/2)^2", "1", "2"),
    ("forall n in 0..30: sum(binomial(n, j), j in {}..n) == 2^n", "0", "1"),
]


@pytest.mark.parametrize(("claim", "true", "false"), TWINS)
def test_twins(claim, true, false):
    true, false = claim.format(true), claim.format(false)
    proof = proof_of(true)
    assert not proof.startswith("not ")
    check(true, proof)
    assert not holds(false)
    with pytest.raises(Rejected):
        check(false, proof)


@pytest.mark.parametrize(
    ("claim", "reason"),
    [
        ("forall x in [0, 1]: sin(x)/x <= 1", r"undefined at x = 0 .* open end"),
        ("forall x in [0, 2]: abs(tan(x)) >= 0", "undefined at x = pi/2"),
        ("forall x in [0, 1]: exp(-1/(x - 1/3)^2) <= 1", "undefined at x = 1/3"),
        ("forall j in -3..3: exp(-1/j^2) <= 1", "undefined at j = 0"),
        ("forall x in [0, 1]: exp(-1/(cos(x) - x)^2) <= 1", "near x = 0.739085"),
    ],
)
def test_an_undefined_point_is_named(claim, reason):
    with pytest.raises(Unproved, match=reason):
        proof_of(claim)


def test_a_counterexample_shows_both_sides():
    claim = "forall x in [0, 1]: exp(x) <= 1 + x + x^2/2"
    assert check(claim, proof_of(claim)) == "at x = 1: 2.71828182846 > 5/2"
