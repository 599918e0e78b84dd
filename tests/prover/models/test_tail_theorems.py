"""Tail bounds for all values of their variables, and the brackets that they give at a huge k."""

from fractions import Fraction

import pytest
from flint import fmpq

from polycert.provers.tail_bounds.brackets import bracket
from polycert.search import Unproved
from polycert_checker import limits
from polycert_grammar.parser import parse_claim
from support import filled, holds, run

SIGNS = "forall n in 1..inf, m in 1..inf, T > 0: forall S ~ kwise(n = n, k = 2*m + 1):"
WEIGHTED = "forall m in 1..inf, T > 0: forall Z ~ weighted_signs(k = 2*m):"
RATES = "forall n in 1..inf, p in [0, 1], t > 0: forall S ~ kwise(n = n, k = 2, p = p):"
SOME = "forall n in 1..inf, k in 1..inf{}: exists S ~ kwise(n = n, k = k):"


@pytest.mark.parametrize(
    "claim",
    [
        f"{SIGNS} P[abs(S - n/2) > T] < 2*(m*n/(2*e*T^2))^m",
        f"{SIGNS} P[abs(S/n - 1/2) < T] >= 1 - (m/(2*n*T^2))^m",
        f"{SIGNS} 0 <= P[n - 2*S >= T*sqrt(n)] <= (2*m/T^2)^m",
        f"{WEIGHTED} P[Z^2 >= T] <= (2*m/T)^m",
        f"{WEIGHTED} P[Z >= T or Z <= -T] <= factorial(2*m)/(2^m*factorial(m)*T^(2*m))",
        f"{WEIGHTED} P[abs(Z) >= T] <= min(1, sqrt(2)*(2*m/(e*T^2))^m)",
        f"{RATES} P[abs(S - n*p) >= t] <= n*p*(1 - p)/t^2",
        f"{RATES} P[S <= n*p - t] <= n*p*(1 - p)/(n*p*(1 - p) + t^2)",
        "forall n in 1..inf: forall S ~ kwise(n = n, k = 4): forall T > 0: "
        "P[abs(2*S - n) >= T] <= (3*n^2 - 2*n)/T^4",
        "forall n in 1..inf, m in 1..inf, T > 0 where T^2 >= 8*m*n: "
        "forall S ~ kwise(n = n, k = 2*m): P[2*S - n >= T] <= factorial(m)*(2*n/T^2)^m",
        "forall n in 1..inf, m in 2..inf, mu in [0, n], a > 0: "
        "forall S ~ kwise_bounded(n = n, k = 2*m, mean = mu): P[abs(S - mu) >= a] <= (m*n/a^2)^m",
        "forall n in 1..inf, L >= 1: forall S ~ kwise(n = n, k = 2*ceil(L)): "
        "P[abs(2*S - n) >= 3*sqrt(n*L)] <= exp(-L)",
        SOME.format(", t in 0..floor(n/2)")
        + " P[S <= t] >= (k*n/(e*(2*(n - 2*t)^2 + k*n)))^(k/2)/2",
        SOME.format(", T in [0, n]") + " P[2*S - n >= T] > (k*n/(e*(2*(T + 2)^2 + k*n)))^(k/2)/3",
        "forall k in 1..inf: exists S ~ kwise(n = 1000, k = k): "
        "P[S >= 600] >= (k/(3*(80 + k)))^(k/2)/2",
    ],
)
def test_a_theorem_is_proved_in_any_wording(claim):
    assert holds(claim)


@pytest.mark.parametrize(
    "claim",
    [
        f"{SIGNS} P[abs(2*S - n) >= T] <= (2*m*n/(e*T^2))^m",
        f"{RATES} P[abs(S - n*p) >= t] <= n*p*(1 - p)/(n*p*(1 - p) + t^2)",
        SOME.format("") + " P[S == n] >= 1/(k + 2)",
    ],
)
def test_a_false_theorem_is_refuted(claim):
    assert not holds(claim)


@pytest.mark.parametrize(
    ("variables", "named"),
    [
        ("n > 1, p in [0, 1]", r"floor\(n\), which fails at n = "),
        ("n in 1..inf, p in [0, 2]", "p = 2"),
    ],
)
def test_an_ill_formed_instance_is_named(variables, named):
    with pytest.raises(Unproved, match=named):
        holds(f"forall {variables}, t > 0: {RATES.partition('0: ')[2]} P[S >= n*p + t] <= n/t^2")


@pytest.mark.parametrize("event", ["S >= 640", "S < 330.5", "abs(2*S - 1000) > 100*pi"])
def test_the_closed_forms_enclose_the_exact_worst_case(event):
    claim = f"forall S ~ kwise(n = 1000, k = 10): P[{event}] <= ?"
    exact = fmpq(*Fraction(filled(claim)[0]).as_integer_ratio())
    with limits.metered(limits.Limits()):
        low, high = bracket(parse_claim(claim.replace("?", "1")))
    assert exact / 100 < low < exact < high < 100 * exact


@pytest.mark.parametrize(
    "question",
    [
        "forall S ~ kwise(n = 2^40, k = 6000): P[abs(2*S - 2^40) >= 2^32] <= ?",
        "forall S ~ kwise(n = 2^40, k = ?): P[abs(2*S - 2^40) >= 2^32] <= 2^-50000",
        "forall S ~ kwise(n = 2^40, k = 6000): P[S <= ?] <= 2^-50000",
    ],
)
def test_a_k_too_large_to_solve_gets_a_bracket(question):
    assert filled(question)[1] == ["it", "it_bracket"]


def test_tail_falls_back_on_the_closed_forms_when_the_work_runs_out():
    line = "--n 2^40 --k 260 --signs 2^28 --max-work 100000 --json"
    [answer] = run("polycert", "tail", *line.split()).report["answers"]
    assert (answer["status"], answer["sharp"]) == ("verified", False)
    low, high = map(Fraction, answer["closed_forms"])
    assert low <= Fraction(answer["refuted_at"]) < Fraction(answer["value"]) <= high


def test_a_report_has_the_closed_forms(tmp_path):
    goals = tmp_path / "tail.claims"
    goals.write_text("claim it: forall S ~ kwise(n = 1000, k = 16): P[S >= 580] <= 2e-6")
    assert run("polycert", "prove", goals).code == 0
    for command in (["explain"], ["report", "-o", "-"]):
        assert "the closed forms" in run("polycert", *command, goals.with_suffix(".cert")).out
