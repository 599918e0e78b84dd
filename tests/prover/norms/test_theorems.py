"""Theorems on polynomials in other wordings than the library's, and their explanations."""

import pytest

from polycert.certify import certify
from support import filled, holds

TRUE = [
    (
        "forall d in 1..inf, m in 1..inf where d^2 <= m: forall p in poly(d): 6/5*sup(abs(p(j)), "
        "j in 0..m) >= sup(abs(p(t)), t in [0, m])"
    ),
    (
        "forall d in 1..inf: forall q in poly(d): forall x in [0, 2*d^2]: abs(q(x)) <= "
        "1.1*sup(abs(q(j)), j in 0..2*d^2)"
    ),
    (
        "forall d in 0..10: forall q in poly(d): sup(abs(q(x)), x in [0, 150]) <= "
        "3/2*sup(abs(q(j)), j in 0..150)"
    ),
    (
        "forall n in 1..inf, a in R, b > a: forall q in poly(n): sup(abs(q'(x)), x in [a, b]) <= "
        "2*n^2/(b-a)*sup(abs(q(x)), x in [a, b])"
    ),
    (
        "forall d in 1..inf: forall q in poly(d): sup(abs(q(x))*exp(-x^2), x in [2*sqrt(d), inf))"
        " <= 2^(-3*d)*sup(abs(q(x))*exp(-x^2), x in [-sqrt(d), sqrt(d)])"
    ),
    (
        "forall d in 1..inf, a > 0, s in R: forall q in poly(d): sup(abs(q(x))*exp(-a*(x-s)^2), x"
        " in R) <= sup(abs(q(x))*exp(-a*(x-s)^2), x in [s-sqrt(d/a), s+sqrt(d/a)])"
    ),
    (
        "forall B >= 2: forall q in poly(20): sup(abs(q(x))*exp(-x^2), x in [B*sqrt(20), inf)) <="
        " 3e-19*sup(abs(q(x))*exp(-x^2), x in [-sqrt(20), sqrt(20)])"
    ),
    (
        "forall q in poly(10000): sup(abs(q(x))*exp(-x^2), x in [200, inf)) <= "
        "1e-9000*sup(abs(q(x))*exp(-x^2), x in [-100, 100])"
    ),
    (
        "forall q in poly: sup(abs(q'(x))*exp(-sqrt(abs(x))), x in R) <= "
        "3.7*sup(abs(q(x))*exp(-sqrt(abs(x))), x in R)"
    ),
    ("forall q in poly: abs(q'(0)) <= 30*E[abs(q(x)), x ~ exppower(1/2)]"),
    (
        "forall g in [1/4, 1/2]: forall q in poly: sup(abs(q'(x))*exp(-abs(x)^g), x in R) <= "
        "4*sup(abs(q(x))*exp(-abs(x)^g), x in R)"
    ),
    (
        "forall g in (0, 1): forall q in poly: abs(q'(0)) <= "
        "(e*g/cos(pi*g/2))^(1/g)*sup(abs(q(x))*exp(-abs(x)^g), x in R)"
    ),
    (
        "forall g in (0, 1): forall q in poly: sup(abs(q'(x))*exp(-abs(x)^g), x in R) <= "
        "(3*g/cos(g*pi/2))^(1/g)*2*sup(abs(q(x))*exp(-abs(x)^g), x in R)"
    ),
    (
        "forall g in (0, 1): exists M > 0: forall q in poly: sup(abs(q'(x))*exp(-abs(x)^g), x in "
        "R) <= M*integral(abs(q(x))*exp(-abs(x)^g), x in R)"
    ),
    (
        "forall g in (0, 1): exists eps > 0: forall q in poly: E[abs(q(x) - sgn(x)), x ~ "
        "exppower(g)] > eps"
    ),
    (
        "forall g in (0, 1), d in 0..inf: forall q in poly(d): E[abs(q(x) - sgn(x)), x ~ "
        "exppower(g)] > 0"
    ),
    (
        "forall a > 0, s in R: forall q in poly: integral(abs(q(x) - "
        "sgn(x-s))*exp(-a*sqrt(abs(x-s))), x in R) >= 2/a^2"
    ),
    (
        "forall n in 1..inf, i in 1..n: forall q in poly: E[abs(q(x) - sgn(x[i])), x ~ "
        "exppower(1/2)^n] >= 1/2"
    ),
    (
        "forall g in (0,1), n in 1..inf: forall q in poly: integral(abs(q(x) - "
        "sgn(x[1]))*exp(-norm(x)^g), x in R^n) >= (2*gamma(1+1/g))^n*cos(pi*g/2)^(1/g)"
    ),
    ("forall p > 1: forall q in poly: integral(abs(q(x) - sgn(x))/(1+abs(x))^p, x in R) >= 2/p^2"),
    (
        "forall s > 0: forall q in poly: integral(abs(q(x) - "
        "sgn(x))*exp(-log(1+abs(x))^2/(2*s^2)), x in R) >= s^4"
    ),
    ("forall eps > 0, n in 1..inf: exists q in poly: E[abs(q(x) - sgn(x[1])), x ~ normal^n] < eps"),
    ("forall t in R, eps > 0: exists q in poly: E[abs(q(x) - sgn(x - t)), x ~ laplace] <= eps"),
]
ERROR = "E[abs(q(x) - sgn(x)), x ~ exppower(g)]"
UNIT = "sup(abs(q(x)), x in [-1, 1])"


@pytest.mark.parametrize("claim", TRUE, ids=range(len(TRUE)))
def test_a_theorem_is_proved(claim):
    assert holds(claim)


def test_the_denial_of_a_theorem_is_refuted():
    assert not holds(f"exists g in (0, 1/2): exists q in poly: {ERROR} < 0.49")


@pytest.mark.parametrize(
    ("claim", "place"),
    [
        (f"forall g in [0, 1): forall q in poly: {ERROR} >= 0", "at g = 0"),
        (f"forall d in [1, 5]: forall q in poly(d): abs(q'(1)) <= d^2*{UNIT}", "at d = "),
    ],
)
def test_an_ill_formed_instance_is_named(claim, place):
    [verdict] = certify(f"claim it: {claim}").verdicts
    assert verdict.status == "unproved"
    assert place in verdict.detail


def test_a_lemma_with_variables_is_used_on_another_interval():
    lemma = (
        "forall q in poly(3): sup(abs(q(x)), x in [0, 1]) <= 5*integral(abs(q(x)), x in [-1, 2])"
    )
    moved = "sup(abs(q(x)), x in [0, a]) <= 5/a*integral(abs(q(x)), x in [-a, 2*a])"
    certificate = certify(
        f"claim unit: {lemma}\nclaim it: forall a > 0: forall q in poly(3): {moved}"
    )
    assert [verdict.status for verdict in certificate.verdicts] == ["verified"] * 2
    assert "via" in certificate.verdicts[1].text


def test_a_constant_for_every_degree_is_bracketed():
    value, names = filled("forall q in poly: abs(q'(0)) <= ? * E[abs(q(x)), x ~ exppower(1/2)]", 4)
    assert (value, names) == ("1.428", ["it", "it_bracket"])


@pytest.mark.parametrize(("floor", "is_true"), [("0.49", True), ("0.75", False)])
@pytest.mark.parametrize("outer", ["", "forall c in [1, 2] where c > 1:"])
def test_the_polynomial_may_come_before_the_numbers(outer, floor, is_true):
    claim = f"{outer} forall q in poly: forall g in (0, 1) where g <= 1/2: {ERROR} >= {floor}"
    assert holds(claim) == is_true


def test_a_fixed_weight_keeps_its_best_floor_at_any_degree_and_dimension():
    error = "E[abs(q(x) - sgn(x[1])), x ~ exppower(1/2)^n]"
    assert holds(f"forall n in 1..inf, d in 0..inf: forall q in poly(d): {error} >= 0.6")
