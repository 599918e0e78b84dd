"""The prover uses the claims above a goal, at terms that it finds by itself."""

import re

import pytest

from polycert import search
from polycert.proof_text import show_proof
from polycert.provers.variables import lemmas, strategy
from polycert.side_conditions import stated
from polycert_checker import limits
from polycert_checker.kernel import Context
from polycert_grammar.parser import HEADER, parse_claim, parse_file

LEMMAS = {
    "hoeffding": "forall p in [0, 1], t in R: log(1 - p + p*exp(t)) - p*t <= t^2/8",
    "bernoulli": "forall x > -1, r >= 1: (1 + x)^r >= 1 + r*x",
    "subadditive": "forall g in (0, 1], x >= 0, y >= 0: (x + y)^g <= x^g + y^g",
    "hyperbolic": "forall x in R: cosh(x) <= exp(x^2/2)",
    "sandwich": "forall x > 0: 2*x/(2 + x) <= log(1 + x) <= x/sqrt(1 + x)",
}
USES = [
    (
        "forall q in [0, 1], s in R, n in 1..inf: n*log(q*exp(s) + 1 - q) <= n*q*s + n*s^2/8",
        ["hoeffding"],
    ),
    ("forall t in [0, 1], p in [0, 1]: log(1 - t + t*exp(p)) <= t*p + p/8", ["hoeffding"]),
    ("forall n in 2..inf, p in (0, 1): 1 - (1 - p)^n <= n*p", ["bernoulli"]),
    (
        "forall g in (0, 1], a >= 0, b >= 0, c >= 0: (a + b + c)^g <= a^g + b^g + c^g",
        ["subadditive"] * 2,
    ),
    ("forall a in R, b in R: cosh(a)*cosh(2*b) <= exp(a^2/2 + 2*b^2)", ["hyperbolic"] * 2),
    ("forall a > 0, b > a: log(b) - log(a) >= 2*(b - a)/(a + b)", ["sandwich"]),
]


def settled(claim):
    """Whether the claim holds, and the lemmas that its printed and checked proof cites."""
    earlier = {name: parse_claim(text) for name, text in LEMMAS.items()}
    with search.after(earlier), limits.metered(limits.Limits()):
        finding = search.settle(formula := parse_claim(claim))
        text = show_proof(stated(formula, finding), not finding.holds)
        [parsed] = parse_file(f"{HEADER}\nclaim it: {claim}\n{text}").claims
        Context(earlier).settle(parsed.formula, parsed.proof.step, parsed.proof.refutes)
    return finding.holds, re.findall(r"claim = (\w+)", text)


@pytest.mark.parametrize(("claim", "cited"), USES)
def test_a_lemma_is_used_at_the_right_terms(claim, cited):
    assert settled(claim) == (True, cited)


def test_a_lemma_is_not_used_outside_its_sets():
    assert settled("forall x > -1, r >= 0.99: (1 + x)^r >= 1 + r*x") == (False, [])


def test_work_lost_on_lemmas_is_not_taken_from_the_other_tactics(monkeypatch):
    tries = []

    def in_vain(problem, earlier):
        limits.spend(2 * strategy.MOST_WORK)
        tries.append(problem)

    monkeypatch.setattr(lemmas, "_from_lemmas", in_vain)
    assert settled(LEMMAS["hoeffding"]) == (True, [])
    assert len(tries) == 1


def test_a_claim_with_a_short_proof_of_its_own_is_not_matched_against_lemmas(monkeypatch):
    tries = []
    monkeypatch.setattr(lemmas, "_ranked", lambda problem, *_: tries.append(problem) or [])
    assert settled("forall x > 0, y > 0: x*atan(y) <= x*y") == (True, [])
    assert not tries


@pytest.mark.parametrize(("claim", "cited"), USES)
def test_every_lemma_is_tried_once_the_opening_is_spent(monkeypatch, claim, cited):
    monkeypatch.setattr(strategy, "OPENING_WORK", -1)
    monkeypatch.setattr(lemmas, "from_alike", lambda problem: None)
    assert settled(claim) == (True, cited)


def test_a_lemma_is_found_among_many_of_its_kind(monkeypatch):
    for k in range(2, 8):
        monkeypatch.setitem(LEMMAS, f"tangent{k}", f"forall x > 0: log(x) <= x/{k} + {k}")
    assert settled(USES[0][0]) == (True, USES[0][1])
    assert settled(USES[3][0]) == (True, USES[3][1])
