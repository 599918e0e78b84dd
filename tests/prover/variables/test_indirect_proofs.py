"""Claims that need calculus, cases or a change of variable, and how the search fails."""

from pathlib import Path

import pytest

from polycert.provers.variables import strategy
from polycert.search import Unproved
from polycert_grammar.parser import parse_claim, parse_file
from polycert_grammar.printer import show
from support import holds

TEXTBOOK = parse_file(Path(__file__).with_name("textbook.claims").read_text(encoding="utf-8"))
# A claim, a part of it, and what makes it false in that place.
TWINS = [
    ("forall a in [0, 1], s in R: 1 - a + a*exp(s) <= exp(a*s + s^2/8)", "/8", "/8.1"),
    ("forall x >= 0, r in [0, 1]: (1 + x)^r <= 1 + r*x", "1]", "1.1]"),
    ("forall n in 1..inf, x in [0, n]: (1 - x/n)^n <= exp(-x)", "-x)", "-1.01*x)"),
    ("forall n in 0..inf, k in 0..n: binomial(n, k) <= 2^n", "2^n", "1.9^n"),
    ("forall c > 1, t > 0: 1/c^ceil(t/log(c)) <= exp(-t)", "ceil", "floor"),
    ("forall x in R, y in R: abs(sin(x) - sin(y)) <= abs(x - y)", "<= ", "<= 0.99*"),
    ("forall x in R where abs(x) <= 1: exp(x) <= 1 + x + x^2", "<= 1:", "<= 2:"),
    ("forall x in R where abs(x) > 1: log(x^2 - 1) < x^2", "< x^2", "< x^2 - 2"),
    ("forall x > 0 where x != 1: log(x)/(x - 1) <= 1/sqrt(x)", "1/sqrt", "0.99/sqrt"),
    ("forall n in 1..inf where n != 3: n^2 <= 2^n", "!= 3", "!= 4"),
    ("forall x in R, y > 0 where x < -1 or x > 1: log(x^2 + y) > 0", "x > 1", "x > 0"),
    ("forall x in (-inf, -1] union [1, inf), r >= 0: (x^2)^r >= 1", "[1,", "[0.9,"),
    ("forall a > 0, n in 1..inf: sum(a^j, j in 1..n)*(a - 1) >= a^(n + 1) - a", "- a", "- a/2"),
]


@pytest.mark.parametrize("claim", TEXTBOOK.claims, ids=lambda claim: claim.name)
def test_a_textbook_lemma_is_proved(claim):
    assert holds(show(claim.formula))


@pytest.mark.parametrize(("claim", "part", "slip"), TWINS)
def test_a_claim_is_proved_and_its_false_twin_refuted(claim, part, slip):
    assert holds(claim)
    assert not holds(claim.replace(part, slip))


def test_a_failure_names_a_side_claim_that_can_be_pasted(monkeypatch):
    monkeypatch.setattr(strategy, "MOST_WORK", 2_000_000)
    with pytest.raises(Unproved) as failure:
        holds("forall a > 0, x in R: a*(sin(x) + cos(x) + exp(-x^2)/10) <= 1.5*a")
    side = str(failure.value).partition("not settled is ")[2]
    assert parse_claim(side).variable == "x"


def test_the_search_stops_when_its_budget_is_spent(monkeypatch):
    claim = "forall q in (0, 1), s > 0: log(1 - q + q*exp(s)) - q*s <= s^2/8"
    with monkeypatch.context() as patched:
        patched.setattr(strategy, "MOST_CLAIMS", 2)
        with pytest.raises(Unproved, match="neither a proof nor a counterexample"):
            holds(claim)
    assert holds(claim)
