"""Rules tidy their conditions, which cancels parts. No infinite or undefined part may get by so."""

import pytest

from polycert.search import Unproved
from polycert_checker.errors import Rejected
from support import run_typed

ENDLESS = "sup(y*t, y in [0, inf))"
# Each is tidied to 1, and is undefined at t = 1.
CANCELLED = [
    f"{ENDLESS} - {ENDLESS} + 1",
    f"{ENDLESS}/{ENDLESS}",
    f"0*{ENDLESS} + 1",
    "(t - 1)/(t - 1)",
    "1 + 0/(t - 1)",
    "1^log(-t)",
    "sqrt(-t)^2 + t + 1",
]
RATES = "forall t in [1, 2]:"
DEGREES = "forall d in 1..inf, t in [1, 2]: forall q in poly(d):"
UNIT = "sup(abs(q(x)), x in [-1, 1])"
BELL = "abs(q(x))*exp(-x^2)"
ERROR = "abs(q(x) - sgn(x))"
EVIDENT = "pointwise { by = [evident {}] }"
LEMMA = f"forall n in 0..inf, r >= 1: forall q in poly(n): abs(q(0)) <= r*{UNIT}"


def via(term="1", factor="1", slope="1", shift="0"):
    fields = f"at = [d, {term}], factor = {factor}, slope = {slope}, shift = {shift}"
    return f"via {{ claim = lemma, {fields}, before = {EVIDENT}, after = {EVIDENT} }}"


def refused(claim, proof):
    with pytest.raises((Rejected, Unproved)):
        run_typed(claim, proof, lemma=LEMMA)


@pytest.mark.parametrize(
    ("claim", "proof"),
    [
        (f"{DEGREES} abs(q(0)) <= (@)*{UNIT}", EVIDENT),
        (f"{DEGREES} abs(q(@)) <= {UNIT}", EVIDENT),
        (f"{DEGREES} abs(q'(0)) <= (@)*d^2*{UNIT}", "chebyshev { reach = 1 }"),
        (f"{DEGREES} abs(q(0)) <= sup(abs(q(x))*(@), x in [-1, 1])", EVIDENT),
        (f"{RATES} forall q in poly: E[{ERROR}, x ~ exppower(1/2)] >= (@)/4", "oscillation {}"),
        (f"{RATES} forall q in poly: E[{ERROR}, x ~ exppower((@)/2)] >= 1/4", "oscillation {}"),
        (f"{RATES} exists q in poly: E[{ERROR}, x ~ laplace] <= @", "dense {}"),
        (f"{RATES} P[S >= 9*(@), S ~ poisson(t)] <= 1/2", "blocks { cuts = [1, 2] }"),
        (f"{RATES} (@)*P[S >= 9, S ~ poisson(t)] <= 1/2", "blocks { cuts = [1, 2] }"),
        (f"{RATES} P[S >= 9, S ~ poisson(t)] <= @", "blocks { cuts = [1, 2] }"),
    ],
)
def test_a_claim_that_is_undefined_is_not_tidied_into_a_true_one(claim, proof):
    run_typed(claim.replace("@", "t/t"), proof)
    for part in CANCELLED:
        refused(claim.replace("@", part), proof)


@pytest.mark.parametrize(
    ("claim", "true", "false", "proof"),
    [
        (f"abs(q'(0)) <= #*{UNIT}", "d^2", "d/9", "chebyshev { reach = @ }"),
        (f"abs(q(#)) <= {UNIT}", "1", "t", "chebyshev { reach = @ }"),
        (
            f"sup({BELL}, x in R) <= sup({BELL}, x in #)",
            "R",
            "(-t, t)",
            f"gaussian_growth {{ radius = sqrt(d)*(@), reach = 1, by = {EVIDENT} }}",
        ),
        (
            "abs(q'(0)) <= #*sup(abs(q(x))*exp(-sqrt(abs(x))), x in R)",
            "9",
            "1/99",
            f"poisson_growth {{ base = 2*(@), by = {EVIDENT} }}",
        ),
        *(
            (f"abs(q(0)) <= #*{UNIT}", "1", "1/2", proof)
            for proof in (via(term="@"), via(factor="@"), via(slope="@"), via(shift="@ - 1"))
        ),
    ],
)
def test_no_field_makes_a_false_comparison_verify(claim, true, false, proof):
    run_typed(f"{DEGREES} {claim.replace('#', true)}", proof.replace("@", "1"), lemma=LEMMA)
    for part in ("1", ENDLESS, f"1/{ENDLESS}", f"sqrt({ENDLESS})^2", *CANCELLED):
        refused(f"{DEGREES} {claim.replace('#', false)}", proof.replace("@", part))
