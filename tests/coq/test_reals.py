"""Inequalities, integrals and lower bounds on degree: true ones pass, and false twins fail."""

import re

import mpmath
import pytest

from polycert.coq import statements
from polycert.coq.protocol import NotExported
from polycert.coq.theorems import theorem
from polycert_checker import limits
from polycert_checker.formulas import normal_form
from polycert_grammar.parser import parse_claim

# A claim, with what makes it true and what makes it false.
INEQUALITIES = [
    ("forall x in [{}, 3]: log(x) <= 0", "pi", "e"),
    ("exp(190530846200) {} 35", ">=", "<="),
    ("atan(0) + cosh(0) {} 1", "==", "!="),
    ("forall x in [0, 1]: abs(exp(x) - 1 - x - 0.7*x^2) <= {}", "0.031", "0.03"),
    ("forall x in [-1, 0) union (0, 1]: abs(sin(x)/x - 1 + x^2/6) <= {}", "0.00814", "0.00813"),
    ("forall x in R: 1 + x {} exp(x)", "<=", "<"),
    ("forall x in {}0, 1]: sin(x) < x", "(", "["),
    ("forall x in (0, pi/2{}: x < tan(x)", ")", "]"),
    ("forall x in R: exp(x) <= x + exp({}*x^2)", "1", "0.5"),
    ("forall t in R: cos(t) >= 1 - t^2/{}", "2", "2.001"),
    ("forall x > 0: x*log(x) >= -1/e + {}", "0", "1e-30"),
    ("forall x in [0, pi/2]: {}*x/pi <= sin(x)", "2", "2.0001"),
    ("forall x in {}0, 9]: log(x, 3) <= 2", "(", "["),
    ("forall x >= 1: log(1 + 1/x) >= 1/(x + {})", "1", "0.4"),
    ("forall x in [0, {}]: sqrt(x) >= x", "1", "1.001"),
    ("forall x in [0, 1/2]: 1 - x >= {}^(-x)", "4", "3.99"),
    ("forall x in [-1, 1] where x {} 0: (exp(x) - 1)/x >= 1 + x/2", "!=", ">="),
    ("forall x in [0, 2]: x <= 1 {} x^2 >= x", "or", "and"),
    ("forall x in [0, 0.9]: min(asin(x), 1) <= {}*max(sinh(x), tanh(x))", "1.1", "1"),
    ("forall n in 1..inf: (1 + 1/n)^n <= {}", "3", "2.7"),
    ("forall x in R: (x^2 - 2)^2 {} 0", ">=", ">"),
    ("forall a > 0, H in R: {}*a*H <= a^2 + H^2", "2", "3"),
    ("forall x in [0, 1], y in [0, 2]: sin(x + y) - x*y <= {}", "1.01", "0.99"),
    ("forall x in [0, 1], y in [0, 1]: exp(x*y) + x <= e + {}", "1", "0.999"),
]
CERTIFIED = [
    ("not forall x in [0, 1]: exp(x) <= {} + x", "1.7", "2"),
    ("integral(exp(-x^2), x in [0, 1]) <= {}", "0.7468241329", "0.7468241328"),
    ("4*integral(t^t, t in [1, 2]) > {}", "8.2017", "8.2018"),
    ("integral(1/(1 + x^2), x in [0, 1]) {} integral(cos(x), x in [0, pi/2])", "<", ">"),
    ("integral(abs(x), x in [{}]) < 3", "-1, 2", "2, -1"),
    ("not exists q in poly({}): forall j in 0..100: abs(q(j) - min(j, 1)) <= 1/3", "6", "7"),
    ("forall q in poly(1): sup(abs(q(x) - x^2), x in [0, 1]) {} 1/8", ">=", ">"),
    ("forall p in poly(3): sup(abs(exp(t) - p(t)), t in [0, 1]) > {}", "5e-4", "6e-4"),
    (
        "forall q in poly(3): sup(abs(q(x) - sgn(x)), x in [-1, -0.5] union [0.5, {}]) > 0.07",
        "1",
        "0.6",
    ),
    (
        "not exists q in poly(2): (forall x in [0, 1]: q(x) >= sqrt(x)) "
        "and (forall x in [0, 1]: q(x) - sqrt(x) <= {})",
        "0.1",
        "0.2",
    ),
]


def without_certificate(claim):
    with limits.metered(limits.Limits()):
        return theorem("it", normal_form(parse_claim(claim)), None, {})


def stated(claim):
    return statements.proposition(statements.guarded(normal_form(parse_claim(claim))))


def restated(text, claim):
    """The same proof under another theorem."""
    return re.sub(r"(?s)(?<=Theorem it :).*?(?=\.\nProof\.)", lambda _: f" {stated(claim)}", text)


@pytest.mark.coq
@pytest.mark.parametrize("twins", [INEQUALITIES, CERTIFIED], ids=["inequalities", "certified"])
def test_a_proof_serves_its_claim_and_not_the_false_twin(twins, exported, accepted):
    export, texts = without_certificate if twins is INEQUALITIES else exported, {}
    for claim, true, false in twins:
        text = export(claim.format(true))
        assert restated(text, claim.format(true)).split() == text.split()
        texts[claim.format(true), True] = text
        texts[claim.format(false), False] = restated(text, claim.format(false))
    verdicts = zip(texts, accepted([*texts.values()]), strict=True)
    assert [claim for (claim, is_true), passed in verdicts if passed != is_true] == []


@pytest.mark.coq
def test_integrals_have_the_values_that_mpmath_gives(exported, accepted):
    texts = []
    for body, low, high in [("x^3 - x", -2, 1), ("sin(x)/(3 - x)", -1, 2), ("2^-x*atan(x)", 0, 3)]:
        function = eval(f"lambda x: {body.replace('^', '**')}", vars(mpmath).copy())
        value = float(mpmath.quad(function, [low, high]))
        texts.append(exported(f"abs(integral({body}, x in [{low}, {high}]) - {value:.9f}) < 1e-8"))
    assert accepted(texts) == [True] * 3


def test_an_integral_is_stated_to_exist_and_its_integrand_to_be_defined():
    assert " ".join(stated("integral(1/x, x in [1, e]) < 2").split()) == (
        "1 <= exp 1 /\\ (forall x : R, 1 <= x <= exp 1 -> x <> 0) /\\ (exists integral_1, "
        "is_integral (fun x => 1 / x) 1 (exp 1) integral_1 /\\ integral_1 < 2)"
    )
    assert stated("integral(x, x in (1, 1]) < 2").startswith("1 < 1 /")


@pytest.mark.parametrize(
    ("divisor", "is_stated"), [("2^53", False), ("2^-3", False), ("0^3", True), ("(1 - 1)^2", True)]
)
def test_only_a_plainly_positive_divisor_needs_no_condition(divisor, is_stated):
    assert ("<> 0" in stated(f"1/{divisor} > 0")) == is_stated


@pytest.mark.parametrize(
    ("claim", "reason"),
    [
        ("forall x in [0, 1]: erf(x) <= 1", "no translation of erf"),
        ("forall x in [0, 1]: floor(x) <= 1", "cannot enclose floor"),
        ("forall x in [0, 1]: asin(x) <= 2", "away from the edge of its domain"),
        ("forall x in [0, 1], y in [0, x]: y <= 1", "constant ends"),
        ("forall x in R, y in R: exp(x) + exp(y) >= 2 + x + y", "bounded box"),
        ("forall x in [0, 1]: exp(x) <= 2", "negative somewhere"),
        ("integral(exp(-x), x in [0, inf)) <= 2", "one bounded interval"),
        ("integral(x, x in [0, 1] union [2, 3]) <= 9", "one bounded interval"),
        ("integral(log(x), x in (0, 1]) <= 0", "continuous up to the ends"),
        ("integral(x, x in [0, 1]) == 1/2", "only estimates"),
        ("forall q in poly(1): sup(abs(q(x) - x^2), x in [0, 1]) >= 0", "dual_polynomial"),
    ],
)
def test_what_is_not_exported_has_its_reason(claim, reason):
    with pytest.raises(NotExported, match=reason):
        without_certificate(claim)
