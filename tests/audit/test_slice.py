"""A quick seeded slice of `make audit`, and proof that each part of it can fail."""

import random
import shutil
from collections import Counter

import pytest

from audit import fuzz, mutate, oracle, peers, tamper
from polycert_checker.kernel import Context
from polycert_grammar.parser import parse_claim
from support import ROOT

FROZEN = ROOT / "tests" / "frozen" / "format-1"


@pytest.mark.parametrize("name", ["logic", "tails", "models", "reals", "norms", "sign", "boxes"])
def test_no_tampered_certificate_proves_a_false_claim(name):
    tally, false_claims = tamper.tamper(FROZEN / f"{name}.cert", seed=1, share=0.02)
    assert false_claims == []
    assert tally["stopped"] > 0


def test_tampering_exposes_a_checker_that_accepts_everything(monkeypatch, write):
    path = write("weak.cert", "polycert 1\nclaim c: pi < 3.2\nproof compare {}\n")
    monkeypatch.setattr(Context, "establish", lambda *_: None)
    monkeypatch.setattr(tamper, "_refuted_afresh", lambda _: False)
    _, false_claims = tamper.tamper(path, seed=1)
    assert "weak.cert: c: pi < 3.1" in false_claims


def test_mangled_certificates_get_a_verdict_and_no_crash():
    rng = random.Random(1)
    texts = [fuzz.mangle(rng.choice(fuzz.seeds()), rng) for _ in range(1500)]
    assert set(Counter(map(fuzz.check, texts))) >= {"verified", "rejected", "malformed", "limit"}


@pytest.mark.parametrize(("peer", "rounds"), [("z3", 60), ("z3_several", 12), ("sollya", 8)])
def test_a_peer_agrees(peer, rounds):
    if peer == "sollya" and not shutil.which("sollya"):
        pytest.skip("Sollya is not installed")
    tally, disputed = peers.compare(peer, seed=1, rounds=rounds)
    assert disputed == []
    assert tally["agreed true"] > 0
    assert tally["agreed false"] > 0


def test_the_tests_kill_mutants_of_the_rules_of_logic():
    for mutant in random.Random(1).sample(list(mutate.mutants("rules/logic.py")), 5):
        assert not mutate.survives(mutant, ["tests/checker/core/test_logic.py"]), mutant.name


def test_a_mutant_survives_tests_that_do_not_look_at_it():
    assert mutate.survives(next(mutate.mutants("rules/logic.py")), ["tests/grammar/test_tables.py"])


def test_each_mutant_that_is_listed_as_harmless_exists():
    files = {name.split()[0] for name in mutate.equivalent()}
    names = {mutant.name for file in files for mutant in mutate.mutants(file)}
    assert set(mutate.equivalent()) - names == set()


@pytest.mark.parametrize(
    ("claim", "is_false"),
    [
        ("forall x in [0, 1], y in [0, x]: x*y*(1 - y) <= 0.2501", False),
        ("forall x in [0, 1], y in [0, x]: x*y*(1 - y) <= 0.2499", True),
        ("forall x in R, y in R where x^2 + y^2 <= 1: x + y <= 1.42", False),
        ("forall x in R, y in R where x^2 + y^2 <= 1: x + y <= 1.3", True),
        ("forall n in 1..inf, k in 1..n: binomial(n, k) <= (2*n/k)^k", True),
        ("forall x in [-1, 1] where x != 0: sin(x)/x < 1", False),
    ],
)
def test_the_oracle_judges_several_variables(claim, is_false):
    assert oracle.contradicts(parse_claim(claim)) == is_false
