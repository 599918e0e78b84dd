"""A quick seeded slice of `make audit`, and proof that each part of it can fail."""

import random
import shutil
from collections import Counter

import pytest

from audit import fuzz, mutate, peers, tamper
from polycert_checker.kernel import Context
from support import ROOT

FROZEN = ROOT / "tests" / "frozen" / "format-1"


@pytest.mark.parametrize("name", ["logic", "tails", "models", "reals", "norms", "sign"])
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


@pytest.mark.parametrize(("peer", "rounds"), [("z3", 60), ("sollya", 8)])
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
