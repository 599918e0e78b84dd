"""A value is called sharp only if no better one exists."""

import json
from fractions import Fraction
from math import comb

import mpmath
import pytest

import polycert
from polycert.best_value.monotonicity import BOTH, DOWN, UP, trend
from polycert.certify import certify
from polycert_checker import limits
from polycert_checker.files import check_text
from polycert_grammar.parser import parse_claim
from support import filled, run

MAJORITY = "def f(n) = sum(binomial(n, j) * (1/8)^j * (7/8)^(n - j), j in ceil(n/2)..n)\n"


def majority(n):
    return sum(Fraction(comb(n, j) * 7 ** (n - j), 8**n) for j in range((n + 1) // 2, n + 1))


def answer(goals):
    """The first verdict and the names of all, from a certificate that checks."""
    certificate = certify(goals)
    assert {each.status for each in check_text(certificate.text)} == {"verified"}
    return certificate.verdicts[0], [each.name for each in certificate.verdicts]


def test_a_sawtooth_is_not_sharp_and_the_message_offers_a_monotone_form():
    assert majority(43) <= 1e-9 < majority(44)
    first, names = answer(MAJORITY + "claim it: f(?) <= 1e-9")
    assert names == ["it", "it_nearby"]
    assert "exists n in 1..?" in first.detail


def test_the_monotone_forms_of_a_sawtooth_are_sharp():
    works = [n for n in range(1, 101) if majority(n) <= 1e-9]
    last_failure = max(set(range(1, 101)) - set(works))
    for claim, best in [("exists n in 1..?", works[0]), ("forall n in ?..100", last_failure + 1)]:
        first, names = answer(f"{MAJORITY}claim it: {claim}: f(n) <= 1e-9")
        assert (first.value, names) == (str(best), ["it", "it_sharp"])


@pytest.mark.parametrize(
    "claim",
    [
        "?^2 >= 2",
        "sin(?) >= 1/2",
        "abs(? - 1) >= 1/4",
        "1/? <= 1/4",
        "gamma(?) >= 100",
        "forall x in [0, 1]: x <= ?^2",
        "forall x in [0, 1]: x/2 <= sin(?)",
        "integral(sin(x) + 1/8, x in [-9, ?]) >= 1",
        "forall S ~ kwise(n = 20, k = 2): P[S >= 15] <= ?^2",
        "forall S ~ kwise(n = 20, k = 20): P[S == ?] <= 1/100",
    ],
)
def test_a_claim_with_a_second_crossing_is_not_sharp(claim):
    assert filled(claim)[1] == ["it", "it_nearby"]


@pytest.mark.parametrize(
    "claim",
    [
        "?^2 <= 2",
        "cosh(?) <= 2",
        "binomial(?, 3) >= 1000",
        "forall x in [0, 3]: x*(3 - x) <= ?*sin(x)",
        "forall x in [1, 2]: x <= ?*(x - 1/2)",
        "forall S ~ kwise(n = 20, k = 2, p = ?): P[S >= 15] <= 1/100",
        "E[S^2, S ~ binom(?, 1/2)] <= 100",
    ],
)
def test_a_claim_that_is_monotone_beyond_its_value_is_sharp(claim):
    assert filled(claim)[1] == ["it", "it_sharp"]


@pytest.mark.parametrize("function", ["t*exp(t)", "t*log(t)"])
def test_a_companion_may_refute_all_better_values_at_once(function, tmp_path):
    goals = f"let better = 5\ndef f(t) = {function}\nclaim it: f(?) >= better"
    first, names = answer(goals)
    assert (names, "every value beyond" in first.detail) == (["it", "it_sharp"], True)
    (path := tmp_path / "a.cert").write_text(certify(goals).text)
    assert "Sharp: " in run("polycert", "explain", path).out


@pytest.mark.parametrize("shift", ["1e-60", "-1e-60"])
def test_a_value_lost_in_cancellation_is_not_sharp(shift):
    value, names = filled(f"integral(sin(x) + {shift}, x in [-1, 1]) <= ?")
    error = Fraction(value) - 2 * Fraction(shift)
    assert error >= 0
    assert names == ["it", "it_sharp" if error < Fraction("1e-66") else "it_bracket"]


def test_a_tiny_limit_is_not_taken_for_zero():
    assert filled("forall x in [1, inf): 1/x + 1e-100 >= ?") == ("1e-100", ["it", "it_sharp"])


@pytest.mark.parametrize(
    ("claim", "value"),
    [
        ("forall m in ?..400: m^2 >= 300^2", "300"),
        ("forall m in ?..400: log(m) < 10", "1"),
        ("forall S ~ kwise(n = 5, k = 2, p = ?): P[S >= 6] <= 0", "1"),
    ],
)
def test_the_search_stays_where_the_claim_has_a_meaning(claim, value):
    assert filled(claim)[0] == value


def test_a_value_past_the_range_of_floats():
    value, names = filled("forall x in (0, ?): log(x) < 1000")
    assert 0 <= 1 - mpmath.mpf(value) / mpmath.exp(1000) < 1e-10
    assert names == ["it", "it_sharp"]


@pytest.mark.parametrize(
    ("held", "failed"),
    [
        ("1.41421356238^2 >= 2", "1.41421356237^2 >= 2"),
        ("1e-60 <= 1e-42", "1e-60 <= 0"),
    ],
)
def test_explain_and_report_do_not_trust_the_name(held, failed, tmp_path):
    path, page = tmp_path / "a.cert", tmp_path / "a.html"
    path.write_text(certify(f"claim a: {held}\nclaim a_sharp: not {failed}").text)
    explained = run("polycert", "explain", path).out
    assert "fails with" in explained
    assert "Sharp" not in explained
    assert run("polycert", "report", path, "-o", page).code == 0
    assert "fails with" in page.read_text()
    assert "Sharp" not in page.read_text()


def test_tail_and_the_api_say_what_was_shown():
    line = ["polycert", "tail", "--n", 20, "--k", 20, "--event", "S == ?", "--delta", "1/100"]
    assert "a better value may hold" in run(*line).out
    assert '"sharp": false' in json.dumps(run(*line, "--json").report)
    assert not polycert.tail(n=20, k=20, event="S == ?", delta="1/100").sharp
    assert [each.name for each in polycert.prove("?^2 >= 2").claims] == ["goal", "goal_nearby"]


@pytest.mark.parametrize(
    ("claim", "expected"),
    [
        ("exists n in 1..?: sin(n) > 0.999", UP),
        ("not forall n in ?..inf: sin(n) > 0", DOWN),
        ("forall x in [0, 1]: forall y in [0, x]: y <= ?*x", UP),
        ("forall q in poly(?): q(0) <= sup(abs(q(x)), x in [1, 2])", DOWN),
        ("forall S ~ kwise(n = ?, k = 2): P[S >= 9] <= 1/2", DOWN),
        ("forall S ~ kwise(n = ?, k = 2): P[abs(S - 9) >= 3] <= 1/2", BOTH),
        ("forall x in [-1, 1]: ?*x <= 1", BOTH),
        ("sum((-1)^j/j, j in 1..?) <= 0", BOTH),
        ("?^-1 <= 1", BOTH),
        ("? == 1", BOTH),
    ],
)
def test_the_trend_of_a_claim(claim, expected):
    with limits.metered(limits.Limits()):
        assert trend(parse_claim(claim)) == expected
