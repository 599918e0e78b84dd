"""The judgement of definedness: each condition, with a defined twin that it lets through."""

import random
import re

import mpmath
import pytest
from flint import fmpq

from polycert.certify import certify
from polycert_checker import kernel, limits
from polycert_checker.errors import Rejected, Undecided, Undefined
from polycert_checker.files import check_text
from polycert_checker.forms import definedness
from polycert_checker.forms.evident import Evident
from polycert_checker.forms.scopes import Condition, Variable
from polycert_checker.numbers import constants
from polycert_grammar.parser import parse_claim
from support import ROOT, check, proof_of

FIRST = "either { part = 1, by = compare {} }"
SIGNS = "forall S ~ weighted_signs(k = 2)"
BITS = "forall S ~ kwise(n = 4, k = 2)"
# An undefined formula, what the refusal names, and a defined formula that is nearly the same.
PAIRS = [
    (
        "2*(sup(x, x in R) + 1) > 0",
        "< inf",
        "2*(sup(x, x in [0, 1]) + 1) > 0",
    ),
    (
        "forall a in [0, 1]: forall q in poly: a*sup(abs(q(x)), x in R) >= 0",
        "a > 0",
        "forall a in (0, 1]: forall q in poly: a*sup(abs(q(x)), x in R) >= 0",
    ),
    (
        "P[1/(S - 1/2) > 0, S ~ table(0: 1/2, 1/2: 1/2)] > 0",
        "!= 0",
        "P[1/(S - 1/2) > 0, S ~ table(0: 1/2, 1/4: 1/2)] > 0",
    ),
    (f"{BITS}: E[E[S]] > 0", "E[f] needs one model", f"{BITS}: E[S] > 0"),
    ("1/(2 - 2) > 0", "2 - 2 != 0", "1/(2 - 3) > 0"),
    ("(-8)^(1/3) > 0", "is undefined", "(-8)^3 > 0"),
    ("(pi - 4)^(1/2) > 0", "is undefined", "(pi - pi)^(1/2) > 0"),
    (
        "integral(x, x in [0, 1] union 2..3) > 0",
        "use sum",
        "integral(x, x in [0, 1] union [2, 3]) > 0",
    ),
    (
        "forall x in 0..1 union [2, 3]: (-1)^x > 0",
        "floor",
        "forall x in 0..1 union 2..3: (-1)^x > 0",
    ),
    (
        "forall x in R: 1/(min(abs(x), exp(x)) + max(0, x)) > 0",
        "!= 0",
        "forall x in R: 1/(min(1, exp(x)) + max(0, x)) > 0",
    ),
    ("0^-1 > 0", "is undefined", "0^0 > 0"),
    ("tan(pi/2) > 0", "cos(pi/2) != 0", "tan(pi/3) > 0"),
    ("gamma(-2) > 0", "is undefined", "gamma(-3/2) > 0"),
    ("integral(x, x in [0, 1])/0 > 0", "0 != 0", "integral(x, x in [0, 1])/2 > 0"),
    ("forall x in [0, 1]: log(x) < 1", "x > 0", "forall x in (0, 1]: log(x) < 1"),
    ("exists x in [0, 1]: 1/x < 1", "x != 0", "exists x in (0, 1]: 1/x < 1"),
    ("forall x in R: 1/(x^2 - x) > 0", "!= 0", "forall x in R: 1/(x^2 - x + 1) > 0"),
    ("forall x in [0, 1]: 1/(1 - x^2) > 0", "!= 0", "forall x in [0, 1): 1/(1 - x^2) > 0"),
    ("forall x in [0, 9]: (-1)^x > 0", "floor", "forall x in 0..9: (-1)^x > 0"),
    ("forall x in [0, log(0)]: x > 0", "0 > 0", "forall x in [0, log(2)]: x > 0"),
    ("sum(j, j in 0..1/2) > 0", "floor(1/2)", "sum(j, j in 0..4/2) > 0"),
    ("sum(1/j, j in 0..5) > 0", "j != 0", "sum(1/j, j in 1..5) > 0"),
    ("sum(j, j in 1..inf) > 0", "inf", "sum(j, j in 1..9) > 0"),
    ("sup(1/x, x in [0, 1]) > 0", "x != 0", "sup(1/x, x in (0, 1]) > 0"),
    ("sup(x, x in R) + 1 > 0", "< inf", "sup(sin(x), x in R) + 1 > 0"),
    ("-2*sup(x, x in R) < 0", "< inf", "2*sup(x, x in R) < 0"),
    ("0*sup(x, x in R) < 0", "< inf", "0*sup(x, x in [0, 1]) < 0"),
    ("1/sup(x, x in R) < 0", "< inf", "sup(x, x in R)/3 < 0"),
    ("integral(x, x in R) > 0", "> -inf", "integral(x^2, x in R) > 0"),
    ("integral(1, x in R) - 1 > 0", "< inf", "integral(1, x in [0, 1]) - 1 > 0"),
    ("integral(x, x in 0..3) > 0", "use sum", "integral(x, x in [0, 3]) > 0"),
    ("integral(sqrt(x), x in [-1, 1]) > 0", "> -inf", "integral(1/abs(x), x in [-1, 1]) > 0"),
    ("E[1/j, j ~ binom(3, 1/2)] > 0", "j != 0", "E[1/(j + 1), j ~ binom(3, 1/2)] > 0"),
    ("E[x^2, x ~ normal] + 1 > 0 or E[sqrt(x), x ~ normal] > 0", "inf", "E[1/x^2, x ~ normal] > 0"),
    (
        "forall n in 0..3: sup(x, x in (0, n)) > 0",
        "0 < n",
        "forall n in 0..3: sup(x, x in [0, n]) > 0",
    ),
    (
        "forall n in 0..3: sum(1/n, j in 1..n) > 0",
        "n != 0",
        "forall n in 0..3: sum(1/j, j in 1..n) > 0",
    ),
    (
        "forall p in [0, 2]: forall S ~ kwise(n = 4, k = 2, p = p): P[S > 1] > 0",
        "p <= 1",
        "forall p in [0, 1]: forall S ~ kwise(n = 4, k = 2, p = p): P[S > 1] > 0",
    ),
    (
        "forall d in [0, 2]: forall q in poly(d): q(0) > 0",
        "floor(d)",
        "forall d in 0..2: forall q in poly(d): q(0) > 0",
    ),
    (f"{SIGNS}: P[S % 2 == 0] > 2", "an integer", f"{BITS}: P[S % 2 == 0] > 2"),
    (f"{BITS}: P[S % 0 == 0] > 2", "0 >= 1", f"{BITS}: P[S % 1 == 0] > 2"),
    (f"{BITS}: P[S % 1.5 == 0] > 2", "floor", f"{BITS}: P[S % 2.0 == 0] > 2"),
    (f"{BITS}: P[1/S > 1] > 2", "S != 0", f"{BITS}: P[1/(S + 1) > 1] > 2"),
    (f"{BITS}: P[S in [0, 1/0]] > 2", "0 != 0", f"{BITS}: P[S in [0, 1/2]] > 2"),
    (f"{BITS}: log(P[S > 1]) > 2", "> 0", f"{BITS}: sqrt(P[S > 1]) > 2"),
    (f"{BITS}: S > 2", "no number", f"{BITS}: P[S > 2] > 2"),
    ("P[1 < 2] > 2", "one model", f"{BITS}: P[1 < 2] > 2"),
    (
        f"{BITS}: forall T ~ kwise(n = 4, k = 2): P[S < T] > 2",
        "one model",
        f"{BITS}: forall T ~ kwise(n = 4, k = 2): P[S < 1] > P[T < 1]",
    ),
    (f"{BITS}: P[S <= sup(x, x in R)] > 2", "< inf", f"{BITS}: P[S <= sup(x, x in [0, 1])] > 2"),
    (
        "P[S*sup(x, x in R) <= 1, S ~ chi2(9)] > 2",
        "< inf",
        "P[S*sup(x, x in [0, 1]) <= 1, S ~ chi2(9)] > 2",
    ),
    ("sup(x[3], x in R^2) > 0", "3 <= 2", "sup(x[2], x in R^2) > 0"),
    ("sup(1/norm(x), x in R^2) > 0", "!= 0", "integral(1/norm(x), x in R^2) > 0"),
    ("forall x in R^2: sqrt(x[1]) > 0", "R^2: x[1] >= 0", "forall x in R^2: sqrt(x[1]^2) > 0"),
    ("sup(1/x[1], x in R^2) > 0", "x != 0", "integral(1/x[1]^2, x in R^2) > 0"),
    ("E[1/x[1]^2, x ~ binom(3, 1/2)^2] > 0", "x^2 != 0", "E[1/x[1]^2, x ~ normal^2] > 0"),
    (
        "sup(sqrt(x[2]^3 + x[2]), x in R^2) > 0",
        ">= 0",
        "sup(sqrt(x[2]^2 - x[2] + 1), x in R^2) > 0",
    ),
    (
        "sup(sqrt(norm(x)^3 - norm(x)), x in R^2) > 0",
        ">= 0",
        "sup(sqrt(norm(x)^3 - norm(x) + 1), x in R^2) > 0",
    ),
    (
        "sup(sqrt(x[1]^2 - x[2] + 1), x in R^2) > 0",
        "forall x in R^2: x[1]^2 - x[2] + 1 >= 0",
        "sup(sqrt(x[1]^2 - x[1] + 1), x in R^2) > 0",
    ),
    (
        "forall a in [0, 1]: integral(sqrt(x - a), x in [0, 1]) > 0",
        "> -inf",
        "forall a in [0, 1]: integral(sqrt(x + a), x in [0, 1]) > 0",
    ),
    (
        "sup(sum(sqrt(x[j]^2 - x[3 - j] + 1), j in 1..2), x in R^2) > 0",
        ">= 0",
        "sup(sum(sqrt(x[1]^2 - x[1] + 1), j in 1..2), x in R^2) > 0",
    ),
    (
        "forall q in poly: integral(sqrt(q(x)), x in R^2) > 0",
        "q(x) >= 0",
        "forall q in poly: integral(sqrt(abs(q(x))), x in R^2) > 0",
    ),
    (
        "forall q in poly: sup(q(x), x in R^2) > q(1)",
        "2 == 1",
        "forall q in poly: sup(q(x), x in R^1) > q(1)",
    ),
    (
        "forall q in poly: forall n in 1..2: sup(q(x), x in R^n) > 0",
        "the dimension varies",
        "forall n in 1..2: forall q in poly: sup(q(x), x in R^n) > 0",
    ),
    (
        "forall c in [-1, 1]: c*sup(x, x in R) > 0",
        "< inf",
        "forall c in [-1, 1]: c*sup(x, x in [0, 1]) > 0",
    ),
    (
        "forall c in [0, 1]: c*sup(x, x in R) > 0",
        "< inf",
        "forall c in (0, 1]: c*sup(x, x in R) > 0",
    ),
    ("forall q in poly: q(1/0) > 0", "0 != 0", "forall q in poly: q'(1/2) > 0"),
]


@pytest.mark.parametrize(("undefined", "reason", "defined"), PAIRS)
def test_a_part_that_no_rule_looks_at_must_be_defined(undefined, reason, defined):
    with pytest.raises(Rejected, match=re.escape(reason)):
        check(f"1 < 2 or ({undefined})", FIRST)
    assert check(f"1 < 2 or ({defined})", FIRST) == "1 < 2"


def statuses(goals):
    return [verdict.status for verdict in certify(goals).verdicts]


@pytest.mark.parametrize(
    ("undefined", "defined"),
    [
        ("-(-integral(1/x, x in (0, 1])) == inf", "2*integral(1/x, x in (0, 1])/3 == inf"),
        ("abs(integral(1/x, x in (0, 1])) == inf", "-(-integral(x, x in (0, 1])) < 1"),
        ("integral(1/0, x in [1, 1]) == 0", "integral(1/x, x in [1, 1]) == 0"),
        (
            "exists n in 0..0: sum(1/0, j in 1..n) == 0",
            "exists n in 0..0: sum(1/j, j in 1..n) == 0",
        ),
        (
            "forall n in 0..3: sum(1/n, j in 1..n) <= 1",
            "forall n in 1..3: sum(1/n, j in 1..n) <= 1",
        ),
        ("1 < 2 or integral(x, x in [0, 1])/0 > 0", "1 < 2 or integral(sin(x), x in [0, 1]) > 9"),
        (
            "1 < 2 or (forall x in R: log(exp(x) - x - 1) > 9)",
            "1 < 2 or (forall x in R: log(exp(x) - x) > 9)",
        ),
        ("1 < 2 or E[exp(x^2), x ~ normal] - 1 > 0", "1 < 2 or E[x, x ~ normal] - 1 > 0"),
    ],
)
def test_the_prover_gives_an_undefined_claim_no_verdict(undefined, defined):
    goals = f"claim a: {undefined}\nclaim b: not ({undefined})\nclaim c: {defined}"
    assert statuses(goals) == ["unproved", "unproved", "verified"]


def test_a_condition_that_is_not_evident_is_proved_by_a_given_step():
    claim = "1 < 2 or (forall x in R: log(exp(x) - x) > 9)"
    proof = proof_of(claim)
    assert "given" in proof
    assert check(claim, proof)
    with pytest.raises(Rejected, match="needs forall x in R: exp"):
        check(claim, FIRST)
    with pytest.raises(Rejected, match=r"in the side claim forall x in R: exp\(x\) - x - 1 > 0"):
        check(claim.replace("- x", "- x - 1"), proof)
    with pytest.raises(Rejected, match="no condition needs"):
        check("1 < 2 or 1 < 3", proof)


def test_a_condition_shown_on_one_set_does_not_serve_for_another():
    part = "(forall x in {}: log(exp(x) - 2*x - 1) > 9)".format
    proof = proof_of(f"1 < 2 or {part('[2, 3]')}")
    assert check(f"1 < 2 or {part('[2, 3]')} or {part('[2, 3]')}", proof)
    with pytest.raises(Rejected, match=r"needs forall x in \[1, 3\]"):
        check(f"1 < 2 or {part('[2, 3]')} or {part('[1, 3]')}", proof)


def test_a_sum_of_infinite_integrals_is_not_proved_by_induction():
    area = "enclosures { each = [quadrature { bits = 64, order = 2, terms = 1, singular = [0], "
    area += "cuts = [] }] }"
    proof = (
        "telescope { start = 0, bound = 5*n, before = cells { cover = [] }, base = compare {}, "
        f"step = cases {{ cuts = [], by = [{area}, {area}] }}, "
        "finish = cells { cover = [range {}] } }"
    )
    for top in ("1", "j"):
        claim = f"forall n in 1..2: sum(integral({top}/x, x in (0, 1/2]), j in 1..n) - 5 >= 0"
        with pytest.raises(Rejected, match=r"< inf|not shown finite"):
            check(claim, proof)


@pytest.mark.parametrize(
    ("claim", "proof"),
    [
        (
            "forall x in [0, 9]: sum(1/(x - {}), j in 1..0) == 0",
            "periodic { period = 1, by = sign_table {} }",
        ),
        (
            "forall n in 0..9: (-1)^(2*n + sum(1/(n - {}), j in 1..0)) == 1",
            "residues { parts = [sign_table {}] }",
        ),
        (
            "forall n in 0..9: sum(1, j in 1..n + sum(1/(n - {}), i in 1..0)) == n",
            "telescope { start = 0, bound = n, before = cells { cover = [points {}] }, "
            "base = compare {}, step = sign_table {}, finish = sign_table {} }",
        ),
    ],
)
def test_an_empty_sum_that_no_side_claim_covers_must_be_defined(claim, proof):
    with pytest.raises(Rejected, match="- 5 != 0"):
        check(claim.format(5), proof)
    assert check(claim.format(10), proof) is None


def test_a_constant_polynomial_does_not_hide_the_variable_of_a_model():
    claim = "exists q in poly(0): forall S ~ kwise(n = 2, k = 2): {}".format
    proof = "polynomial { coefficients = [1], by = binomial_law {} }"
    with pytest.raises(Rejected, match="S is a variable"):
        check(claim("q(S) >= 0"), proof)
    assert check(claim("P[q(S) >= 0] == 1"), proof)


def test_telescope_needs_no_step_for_the_divisor_of_its_term():
    claim = "forall n in 1..inf: sum(1/(3^j - 2^j), j in 1..n) <= 2"
    assert "given" not in (proof := proof_of(claim))
    assert check(claim, proof) is None


def test_a_sup_with_an_upper_bound_may_be_negated_twice():
    proof = "enclosures { each = [extremes { bits = 64, depth = 20 }] }"
    assert check("-(-sup(x*exp(-x), x in [0, inf))) <= 3", proof)
    with pytest.raises(Rejected, match="not shown finite"):
        check("-sup(x*exp(-x), x in [0, inf)) <= -1/4", proof)


@pytest.mark.parametrize(
    ("divisor", "nonzero_on", "zero_on"),
    [
        ("exp(x) - 1", "(0, 1)", "[0, 1)"),
        ("1 - exp(-x)", "(0, inf)", "[0, inf)"),
        ("log(1/x)", "(0, 1)", "(0, 1]"),
        ("1 - sqrt(abs(x))", "(-1, 1)", "(-1, 1]"),
        ("2^x - 1", "(0, 1]", "(0, 1] union [0, 0]"),
        ("(1/2)^x - 1", "(0, 1]", "[0, 1]"),
        ("acos(x)", "[0, 1)", "[0, 1]"),
        ("sin(x)", "(0, 2]", "(0, 4]"),
        ("tan(x)", "(0, 1]", "[3, 4]"),
        ("floor(x)", "[1, 2)", "(0, 1)"),
        ("binomial(5, x)", "0..5", "0..6"),
        ("binomial(5, x)", "0..5", "-1..5"),
        ("(2*x - 5)*(x^2 - 49)", "0..6", "0..7"),
        ("x^2 - 4", "-1..1", "-9..1"),
    ],
)
def test_a_divisor_is_evident_only_where_it_has_no_zero(divisor, nonzero_on, zero_on):
    claim = f"1 < 2 or (forall x in {{}}: 1/({divisor}) > 0)".format
    assert check(claim(nonzero_on), FIRST)
    with pytest.raises(Rejected, match="!= 0"):
        check(claim(zero_on), FIRST)


def test_a_rule_that_evaluates_nothing_cannot_verify_an_undefined_claim(monkeypatch):
    monkeypatch.setattr("polycert_checker.rules.logic.either", lambda *_: None)
    text = "polycert 1\nclaim a: forall x in {}: 1/x > 0\nproof either {{}}".format
    assert [check_text(text(s))[0].status for s in ("[0, 1]", "(0, 1]")] == ["rejected", "verified"]


@pytest.mark.parametrize(
    ("defined", "undefined"),
    [
        ("x/-2", "x/-0"),
        ("x/(1/2)", "x/(0/2)"),
        ("(1/2)^x", "(-1/2)^x"),
        ("2^x", "(-2)^x"),
        ("2^-1", "0^-1"),
        ("x^(4/2)", "x^(1/2)"),
        ("x^2", "x^-2"),
    ],
)
def test_numerals_as_divisors_bases_and_exponents(defined, undefined):
    claim = "1 < 2 or (forall x in [-1, 1]: {} > 0)".format
    assert check(claim(defined), FIRST)
    with pytest.raises(Rejected, match="needs"):
        check(claim(undefined), FIRST)


def test_what_is_evident_on_one_set_is_not_taken_for_another():
    claim = "1 < 2 or (forall x in [1, 2]: 1/x > 0) or (forall x in [{}, 2]: 1/x > 0)".format
    assert check(claim("1/2"), FIRST)
    with pytest.raises(Rejected, match="!= 0"):
        check(claim("0"), FIRST)


def test_a_claim_under_variables_is_judged_once(monkeypatch):
    judged, judge = [], kernel.definedness.conditions
    monkeypatch.setattr(
        kernel.definedness, "conditions", lambda *args: judged.append(args[0]) or judge(*args)
    )
    [verdict] = check_text("polycert 1\nclaim a: forall x in [1, 2]: 1/x > 0\nproof evident {}")
    assert verdict.status == "verified"
    assert len(judged) == 1


def test_the_specification_names_the_rules_that_share_the_work():
    text = " ".join((ROOT / "grammar" / "SPEC.md").read_text(encoding="utf-8").split())
    for verb, rules in ("hand on", kernel.HANDING_ON), ("evaluate", kernel.EVALUATING):
        [listed] = re.findall(rf"The rules that \*{verb}\* are (.*?)\.", text)
        assert set(re.findall(r"`(\w+)`", listed)) == rules


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("forall x in [0, 1]: x*log(x) <= 0", "forall x in (0, 1]: x*log(x) <= 0"),
        ("forall x in R: sin(x)/x <= 1", "forall x in (-inf, 0) union (0, inf): sin(x)/x <= 1"),
        ("forall n in 0..9: 1/n <= 1", "forall n in 1..9: 1/n <= 1"),
        ("sup(x/sin(x), x in [0, 1]) <= 2", "sup(x/sin(x), x in (0, 1]) <= 2"),
        (
            "forall p in [0, 1]: p*log(p) + (1 - p)*log(1 - p) <= 0",
            "forall p in (0, 1): p*log(p) + (1 - p)*log(1 - p) <= 0",
        ),
    ],
)
def test_a_claim_undefined_at_a_point_gets_the_one_probably_meant(typed, meant):
    [verdict] = certify(f"claim it: {typed}").verdicts
    assert (verdict.status, verdict.detail.splitlines()[-1]) == (
        "unproved",
        f"you may mean: {meant}",
    )
    assert statuses(f"claim it: {meant}") == ["verified"]


def test_a_claim_undefined_on_a_stretch_gets_no_such_advice():
    [verdict] = certify("claim it: forall x in [-1, 1]: sqrt(x) <= 1").verdicts
    assert verdict.status == "unproved"
    assert "you may mean" not in verdict.detail


def drawn(rng, depth):
    if depth == 0:
        return rng.choice(["x", "x", "y", "0", "1", "2", "(1/2)", "(-1)"])
    forms = ["({}+{})", "({}-{})", "({}*{})", "({}/{})", "({}^{})", "min({},{})", "max({},{})"]
    forms += [f"{name}({{}})" for name in ("abs", "sqrt", "exp", "log", "floor", "ceil", "-")]
    forms += [f"{name}({{}})" for name in ("sin", "tan", "acos", "tanh", "gamma")]
    forms += ["binomial({},{})"]
    return rng.choice(forms).format(*(drawn(rng, rng.randrange(depth)) for _ in "ab"))


def test_what_is_evident_is_true_at_points():
    rng, narrowed = random.Random(1), 0
    points = {
        "(0, 1)": ["1/9", "1/2", "8/9"],
        "[0, 1]": ["0", "1/3", "1"],
        "(-inf, 0)": ["-5", "-1", "-1/7"],
        "-2..3": ["-2", "0", "1", "3"],
        "[-2, -1) union (1, 2]": ["-2", "-3/2", "5/4", "2"],
    }
    for _ in range(400):
        first, second = rng.choices(list(points), k=2)
        outer = parse_claim(f"forall x in {first}: forall y in {second}: {drawn(rng, 4)} > 0")
        tree = outer.body.body.args[0]
        evident = Evident((Variable("x", outer.domain), Variable("y", outer.body.domain)))
        with limits.metered(limits.Limits()):
            signs, is_integer = evident.values(tree).signs, evident.is_integer(tree)
            for x, y in ((x, y) for x in points[first] for y in points[second]):
                at = {"x": fmpq(x), "y": fmpq(y)}
                try:
                    assert constants.sign(tree, at, 256) in signs, (outer, at)
                    value = mpmath.mpf(constants.enclose(tree, 64, at).str(18, radius=False))
                except (Undefined, Undecided):
                    continue
                assert not is_integer or mpmath.isint(value), (outer, at)
                narrowed += len(signs) < 3
    assert narrowed > 1000


def test_an_evaluation_answers_only_for_a_quantity_outside_every_binder():
    body = "sup(z, z in R) + 1 > 0"
    assert not list(definedness.conditions(parse_claim(body), evaluated=True))
    assert list(definedness.conditions(parse_claim(f"forall x in R: x + {body}"), evaluated=True))


def test_a_condition_with_a_binder_is_left_to_a_given_step():
    condition = Condition((), parse_claim("sup(x, x in R) < inf"), "a test")
    assert not definedness.is_settled(condition)


def test_a_condition_on_constants_is_decided_whatever_a_rule_evaluates():
    with pytest.raises(Undefined, match="2 - 2 != 0"):
        definedness.conditions(parse_claim("1/(2 - 2) > 0"), evaluated=True)


@pytest.mark.parametrize(
    ("event", "reason", "twin"),
    [
        ("sum(1/j, j in 0..2) in R", "j != 0", "sum(1/j, j in 1..2) in R"),
        ("S in R union [0, sup(y, y in R)]", "< inf", "S in R union [0, sup(y, y in [0, 1])]"),
        ("S % sum(1/2, j in 1..3) == 0", "floor", "S % sum(1, j in 1..3) == 0"),
    ],
)
def test_an_enclosed_binomial_probability_is_spared_no_condition(event, reason, twin):
    with pytest.raises(Rejected, match=f"needs .*{reason}"):
        check(f"{BITS}: P[{event}] < 0", "not binomial_law { bits = 64 }")
    check(f"{BITS}: P[{twin}] < 0", "not binomial_law { bits = 64 }")


def test_a_condition_that_is_only_partly_on_rationals_takes_a_given_step():
    owed = definedness.conditions(parse_claim("(-2)^sup(x, x in [0, 1]) > 0"))
    assert [condition.formula.head for condition in owed] == ["or"]


def test_two_coordinates_under_one_index_are_not_taken_for_one_number():
    claim = "1 < 2 or sup(sqrt(sum({}, j in 1..2)), x in R^2) > 0".format
    with pytest.raises(Rejected, match=r"needs forall x in R\^2: sum"):
        check(claim("(-1)^j*x[j]"), FIRST)
    with pytest.raises(Rejected, match="needs forall x in R: sum"):
        check(claim("(-1)^j*x[1]"), FIRST)


def test_a_divisor_beside_an_unknown_polynomial_is_shown_to_have_no_zero():
    claim = "1 < 2 or (forall q in poly(3): integral(abs(q(x)/({} - x)), x in [0, 2]) >= 0)".format
    check(claim("exp(x)"), proof := proof_of(claim("exp(x)")))
    assert "given" in proof
    with pytest.raises(Rejected):
        check(claim("x"), proof)


# Each claim has a place for a term that is 0, and the rule whose side claims must meet that term.
PLACES = [
    ("marginal", "exists q in poly(1): E[abs(q(x) - sgn(x[1]) + {v}), x ~ normal^3] <= 3"),
    ("nearby", "forall q in poly(1): E[abs(q(x) - tanh(x) + {x}), x ~ normal] >= 0.001"),
    ("dominate", "forall q in poly: integral(abs(q(x) - sgn(x))/(1 + x^2 + {x}), x in R) >= 0.01"),
    ("dominate", "forall q in poly: integral(abs(q(x) - sgn(x) + {x})/(1 + x^2), x in R) >= 0.01"),
    (
        "diameters",
        "forall q in poly: integral(abs(q(x) - sgn(x[1]))*(cosh(norm(x)) + {n}), x in R^2) >= 1",
    ),
    (
        "pointwise",
        "forall q in poly: sup(abs(q(x))*(1 + x + {x}), x in [0, 1])"
        " <= 3*sup(abs(q(x)), x in [0, 1])",
    ),
    (
        "pointwise",
        "forall q in poly: sup(abs(q(x))*(1 + x), x in [0, 1/4])"
        " <= 3*sup(abs(q(x))*(1 + x + {x}), x in [0, 1])",
    ),
    (
        "samples",
        "forall q in poly(1): sup(abs(q(x))*(1 + x + {x}), x in [0, 1])"
        " <= 30*sup(abs(q(j)), j in 2..3)",
    ),
    (
        "samples",
        "forall q in poly(1): abs(q(0)) <= 30*sup(abs(q(x))*(1 + x + {x}), x in [1/8, 1])",
    ),
]


@pytest.mark.parametrize(("rule", "claim"), PLACES)
def test_the_side_claims_of_a_rule_on_polynomials_meet_every_term(rule, claim):
    def spelled(inner):
        term = f"0*sqrt({inner})".format
        return claim.format(x=term(x="x"), v=term(x="x[1]"), n=term(x="norm(x)"))

    defined = spelled("exp({x}) - {x}")
    check(defined, proof := proof_of(defined))
    assert proof.startswith(rule)
    assert "given" not in proof
    with pytest.raises(Rejected, match=r"side claim|sqrt is undefined"):
        check(spelled("exp({x}) - 9*{x}"), proof)


@pytest.mark.parametrize(
    ("left", "right"), [("1 + 0*sqrt({})", "1"), ("1", "1 + 0*sqrt({})")], ids=["left", "right"]
)
def test_via_hands_each_weight_to_a_side_claim(left, right):
    norm = "sup(abs(q(x))*({}), x in [0, 1])".format
    comparison = "forall q in poly: {} <= {}*{}".format
    claim = comparison(norm(left), 4, norm(right)).format
    before, after = (
        proof_of(comparison(norm(small), 2, norm(large)).format("exp(x) - x"))
        for small, large in ((left, 1), (1, right))
    )
    fields = f"claim = l, slope = 1, shift = 0, factor = 2, before = {before}, after = {after}"
    lemma = comparison(norm(1), 1, norm(1))
    check(claim("exp(x) - x"), f"via {{ {fields} }}", l=lemma)
    with pytest.raises(Rejected, match="side claim"):
        check(claim("exp(x) - 9*x"), f"via {{ {fields} }}", l=lemma)


def test_no_side_claim_shows_that_an_error_is_finite_for_every_polynomial():
    claim = "forall q in poly: {}(integral(abs(q(x) - sgn(x))/(1 + x^2), x in R)) >= 0.01".format
    check(claim(""), proof := proof_of(claim("")))
    with pytest.raises(Rejected, match="< inf"):
        check(claim("- -"), proof)


@pytest.mark.parametrize(
    "factor",
    ["1 + 0*log(-q(0)^2)", "1^log(-abs(q'(0)))", "q(0)/q(0)"],
)
def test_a_factor_that_uses_the_polynomial_is_neither_dropped_nor_spared(factor):
    claim = "exists q in poly(1): ({})*E[abs(q(x) - sgn(x[1])), x ~ normal^1] < inf".format
    area = "enclosures { each = [closed_form { crossings = [[], []], bits = 84 }] }"
    proof = f"marginal {{ by = polynomial {{ coefficients = [], by = {area} }} }}"
    check(claim("2"), proof)
    with pytest.raises(Rejected, match=r"expected K\*Q"):
        check(claim(factor), proof)
    [first, *_] = definedness.conditions(parse_claim(claim(factor)), evaluated=True)
    assert first.purpose in factor


def test_only_a_quantity_of_the_polynomial_is_taken_to_have_a_value():
    claim = "forall q in poly: abs(q(0)) <= integral({}*(exp(t) - t), t in R)".format
    assert not definedness.conditions(parse_claim(claim("abs(q(t))")), evaluated=True)
    assert definedness.conditions(parse_claim(claim("t")), evaluated=True)


def test_a_quantity_in_a_weight_must_be_finite_though_its_side_claim_allows_more():
    def verdict(times):
        weight = f"sup(t + x^2, t in {times})"
        check(
            f"forall q in poly: integral(abs(q(x) - sgn(x))*{weight}, x in R) >= 0.01",
            "dominate { weight = exp(-abs(x)^(1/2)), below = cite { claim = l },"
            " by = oscillation {} }",
            l=f"forall x in R: exp(-abs(x)^(1/2)) <= {weight}",
        )

    verdict("[0, 1]")
    with pytest.raises(Rejected, match="< inf"):
        verdict("[0, inf)")


def test_an_empty_sum_hides_no_condition_on_a_coordinate():
    claim = "E[x[1]^2 + sum(sqrt({}), j in 1..0), x ~ normal^2] <= 2".format
    assert definedness.conditions(parse_claim(claim("x[1]")), evaluated=True)
    assert not definedness.conditions(parse_claim(claim("x[1]^2")), evaluated=True)
