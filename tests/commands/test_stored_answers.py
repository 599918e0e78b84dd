"""Proving again never makes the answer to a `?` worse."""

import os
from pathlib import Path

import pytest

import polycert
from polycert.best_value import claims
from polycert.certify import Certify, certify
from polycert.search import Unproved
from polycert_checker.files import check_text
from polycert_checker.sources import Source
from polycert_checker.verdicts import finish
from support import run

TOP = "let end = 3\nclaim a: forall x in [0, end]: x*exp(-x) <= ?  # the peak\n\nclaim b: 1 < 2\n"


def again(goals, old, digits=12):
    verdicts = finish(Certify(Source("goals", goals), Source("old", old), digits).job)
    text = "".join(verdict.text for verdict in verdicts)
    assert [each.status for each in check_text(text)] == [each.status for each in verdicts]
    return verdicts, text


@pytest.mark.parametrize("work", [1, 100])
def test_a_low_limit_leaves_the_answer_in_the_file(write, work):
    write("g.claims", TOP)
    assert run("polycert", "prove", "g.claims").code == 0
    before = Path("g.cert").read_text()
    done = run("polycert", "prove", "g.claims", "--max-work", work)
    assert "--max-work" in done.out
    assert (Path("g.cert").read_text(), sorted(os.listdir())) == (before, ["g.cert", "g.claims"])


def test_a_worker_that_is_killed_leaves_the_answer():
    old = certify(TOP).text
    running = next(Certify(Source("goals", TOP), Source("old", old)).job([]))
    assert running.status == "running"
    assert "a_sharp" in running.text
    assert old.startswith(running.text)


@pytest.mark.parametrize(
    "claim",
    [
        "pi <= ?",
        "? <= pi",
        "-pi >= ?",
        "2*? >= -pi",
        "1 - ? < -pi",
        "exp(-100) <= 3*?",
        "not pi > ?",
    ],
)
def test_more_digits_are_kept_unless_fewer_are_asked_for(claim):
    goals = f"claim a: {claim}\n"
    fine, coarse = certify(goals, digits=30), certify(goals, digits=4)
    verdicts, text = again(goals, fine.text)
    assert (text, verdicts[0].value) == (fine.text, fine.verdicts[0].value)
    assert "kept" in verdicts[0].detail
    assert again(goals, fine.text, digits=4)[1] == coarse.text
    assert again(goals, coarse.text)[1] == certify(goals).text


@pytest.mark.parametrize(
    "goals", [TOP, "claim a: forall S ~ kwise(n = 100, k = ?): P[S >= 70] <= 2^-8\n"]
)
def test_a_search_that_fails_leaves_the_answer_verified(goals, monkeypatch):
    old = certify(goals).text

    def give_up(*arguments):
        raise Unproved("no luck")

    monkeypatch.setattr(claims, "fill", give_up)
    verdicts, text = again(goals, old)
    assert (text, {verdict.status for verdict in verdicts}) == (old, {"verified"})
    assert "no luck" in verdicts[0].detail


@pytest.mark.parametrize("stored", ["pi <= 3", "e <= 2.8", "pi <= 3.2", "pi <= sqrt(10)"])
def test_an_answer_that_is_false_or_worse_or_to_another_goal_is_replaced(stored):
    goals = "claim a: pi <= ?\n"
    assert (
        again(goals, f"polycert 1 claim a: {stored} proof compare {{}}")[1] == certify(goals).text
    )


def test_a_companion_that_no_longer_verifies_is_dropped():
    goals = "claim a: pi <= ?\n# end\n"
    answer = "polycert 1\n\nclaim a: pi <= 3.14159265358979324\nproof compare {}\n"
    old = f"{answer}claim a_sharp: not pi <= 3.141592653589793239 proof compare {{}}"
    assert again(goals, old)[1] == answer + "# end\n"


@pytest.mark.parametrize(
    ("claim", "worse", "better"), [("pi <= {}", "4", "3.2"), ("{} <= pi", "2", "3")]
)
def test_answers_without_companions_are_compared_by_the_form_of_the_claim(
    claim, worse, better, monkeypatch
):
    goals, real = f"claim a: {claim.format('?')}\n", claims.fill
    for stored, found in ((worse, better), (better, worse)):
        monkeypatch.setattr(
            claims, "fill", lambda *given, v=found: real(*given)._replace(value=v, beyond=None)
        )
        old = certify(f"claim a: {claim.format(stored)}\n").text
        assert again(goals, old)[0][0].value == better


def test_answers_that_refute_all_better_values_at_once_are_compared():
    goals = "def f(t) = t^3 - 3*t\nclaim a: f(?) >= 5\n"
    fine, coarse = certify(goals, digits=20).text, certify(goals, digits=4).text
    assert "exists" in fine
    assert again(goals, fine)[1] == fine
    assert again(goals, coarse)[1] == certify(goals).text


def test_the_api_keeps_an_answer(write):
    fine = polycert.prove("pi <= ?", digits=30, output="a.cert")
    assert polycert.prove("pi <= ?", output="a.cert").value == fine.value
