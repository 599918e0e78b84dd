"""Each condition of a rule on distances, and of `witness`, must hold for all values."""

import re

import pytest

from polycert.search import Unproved
from polycert_checker.errors import Rejected
from support import run_typed

ERROR = "E[abs(q(x) - sgn(x)), x ~ exppower(g)]"
FLOOR = f"forall q in poly: {ERROR} >= cos(pi*g/2)^(1/g)"
DENSE = f"exists q in poly: {ERROR} <= c"
SCALED = DENSE.replace("q(x)", "k*q(x)")
RATE = "forall q in poly: integral(abs(q(x) - sgn(x - s))*c*exp(-a*sqrt(abs(x - s))), x in R) >= 1"
PRODUCT = "forall q in poly: c*E[abs(q(x) - sgn(x[i])), x ~ exppower(1/2)^n] >= c/2"
RADIAL = "forall q in poly(0): integral(abs(q(x) - sgn(x[1]))*exp(-norm(x)^g), x in R^n) >= 1"
WAVE = "oscillation {}"
DOMINATE, MARGINAL = (f"{rule} {{ by = {WAVE} }}" for rule in ("dominate", "marginal"))


@pytest.mark.parametrize(
    ("body", "proof", "good", "bad", "reason"),
    [
        (FLOOR, WAVE, "g in (0, 1)", "g in (0, 1]", "g = 1"),
        (FLOOR, WAVE, "g in (0, 1)", "g in [0, 1)", "g = 0"),
        (f"forall q in poly: {ERROR} >= 0.49", WAVE, "g in [1/4, 1/2]", "g in [1/4, 0.6]", "floor"),
        (RATE, WAVE, "a in (0, 1], c >= 1, s in R", "a in [0, 1], c >= 1, s in R", "a = 0"),
        (RATE, WAVE, "a in (0, 1], c >= 1, s in R", "a in (0, 1], c >= 0, s in R", "c = 0"),
        (RATE, WAVE, "a in (0, 1], c >= 1, s in R", "a in (0, 2], c >= 1, s in R", "floor"),
        (DENSE, "dense {}", "g >= 1, c > 0", "g >= 0.99, c > 0", "g >= 1"),
        (DENSE, "dense {}", "g >= 1, c > 0", "g >= 1, c >= 0", "c = 0"),
        (SCALED, "dense {}", "g >= 1, c > 0, k in [1, 2]", "g >= 1, c > 0, k in [0, 2]", "k != 0"),
        (PRODUCT, MARGINAL, "n in 1..9, i in 1..n, c > 0", "n in 1..9, i in 1..n, c < 0", "c > 0"),
        (PRODUCT, MARGINAL, "n in 1..9, i in 1..n, c > 0", "n in 1..9, i in 1..9, c > 0", "i <= n"),
        (RADIAL, DOMINATE, "n in 1..2, g in [1, 2]", "n in 1..2, g in [1, 3]", "g <= 2"),
    ],
)
def test_a_condition_that_fails_somewhere_stops_the_proof(body, proof, good, bad, reason):
    run_typed(f"forall {good}: {body}", proof)
    with pytest.raises(Unproved, match=re.escape(reason)) as caught:
        run_typed(f"forall {bad}: {body}", proof)
    assert "which fails" in str(caught.value)


@pytest.mark.parametrize(
    ("claim", "proof", "reason"),
    [
        (f"forall g >= 1, c > 0, d in 0..9: {DENSE.replace('poly', 'poly(d)')}", "dense {}", "deg"),
        (f"forall q in poly: {ERROR.replace('exppower(g)', 'chi2(2)')} >= 0", WAVE, "all of R"),
        (f"forall q in poly: {ERROR.replace('exppower(g)', 'table(0: 1)')} >= 0", WAVE, "all of R"),
        (f"forall q in poly: 0*{ERROR.replace('(g)', '(1/2)')} >= 0", WAVE, "K > 0"),
        ("forall q in poly: sum(abs(q(x) - sgn(x)), x in 0..1) >= 0", WAVE, "K > 0"),
        (f"forall a > 0, c > 0, s in R: {RATE.replace('sgn(x - s)', 'sgn(x)')}", WAVE, "piecewise"),
        (f"forall g in (0, 1): {FLOOR.replace('sgn(x)', 'sgn(x - 1)')}", WAVE, "at the centre"),
        (f"forall g >= 1, c > 0: {DENSE.replace('sgn(x)', 'exp(x^2)')}", "dense {}", "piecewise"),
    ],
)
def test_rejects(claim, proof, reason):
    with pytest.raises(Rejected, match=reason):
        run_typed(claim, proof)


@pytest.mark.parametrize(
    ("domain", "value", "reason"),
    [("(1, inf)", "a", "c = a needs"), ("1..inf", "a", "floor"), ("R", "1/(a - 1)", "a - 1 != 0")],
)
def test_a_witness_with_variables_is_defined_and_in_its_set(domain, value, reason):
    claim = f"forall a in {{}}: exists c in {domain}: 1 > 0"
    proof = f"witness {{ value = {value}, by = evident {{}} }}"
    run_typed(claim.format("2..3"), proof)
    with pytest.raises(Unproved, match=re.escape(reason)):
        run_typed(claim.format("[1, 2]"), proof)
