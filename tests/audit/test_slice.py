"""A quick seeded slice of `make audit`, and proof that each part of it can fail."""

import random
import shutil
import subprocess
import sys
from collections import Counter

import pytest

from audit import fuzz, mutate, peers, respelled, tamper
from polycert_checker.formulas import quantities
from polycert_checker.kernel import Context
from polycert_checker.rules.quantities import comparison
from polycert_grammar.parser import Span, parse_claim
from polycert_grammar.printer import show
from polycert_grammar.tree import Op
from support import ROOT

FROZEN = ROOT / "tests" / "frozen" / "format-1"


def tampered(path, share=1):
    outcomes = [tamper.tamper(target, seed=1, share=share) for target in tamper.targets(path)]
    tallies, faults = zip(*outcomes, strict=True)
    return sum(tallies, Counter()), [fault for some in faults for fault in some]


@pytest.mark.parametrize("path", sorted(FROZEN.glob("*.cert")), ids=lambda path: path.stem)
def test_no_tampered_certificate_proves_a_false_claim(path):
    tally, faults = tampered(path, share=0.03)
    assert faults == []
    assert tally["changes"] > 0


def test_tampering_exposes_a_checker_that_accepts_everything(monkeypatch, write):
    path = write("weak.cert", "polycert 1\nlet b = 3.2\nclaim c: pi < 1*b\nproof compare {}\n")
    monkeypatch.setattr(Context, "establish", lambda *_: None)
    monkeypatch.setattr(tamper, "_refuted_afresh", lambda *_: False)
    tally, faults = tampered(path)
    assert "weak.cert: c: false: pi < 0*3.2" in faults
    assert "weak.cert: c: false: pi < 1*3.1" in faults
    assert any(fault.startswith("weak.cert: c: undefined: ") for fault in faults)
    assert tally["survived and judged true"] > 0


def test_the_prover_refutes_a_survivor_that_is_beyond_the_oracle():
    assert tamper._refuted_afresh(parse_claim("pi < 3.1"), seconds=10)
    assert not tamper._refuted_afresh(parse_claim("pi < 3.2"), seconds=10)


def test_each_field_of_a_proof_is_changed_however_long_the_others_are():
    text = f"proof a {{ list = [{', '.join(['1'] * 500)}], by = b {{ bits = 77 }} }}"
    found = tamper._changes_to_a_proof(text, Span(0, len(text)), random.Random(1))
    tokens = Counter(text[change.start : change.end] for change in found)
    assert tokens["1"] == tamper.PER_FIELD
    assert tokens["77"] == len(tamper.changes("77"))


def test_no_undefined_seed_of_the_fuzzer_gets_a_verdict():
    assert "rejected" in set(map(fuzz.check, fuzz.undefined_seeds()))


def test_an_undefined_claim_that_passes_fails_the_fuzzer_and_the_generators(monkeypatch):
    monkeypatch.setattr(Context, "establish", lambda *_: None)
    with pytest.raises(RuntimeError, match="an undefined claim gets a verdict"):
        list(map(fuzz.check, fuzz.undefined_seeds()))
    _, faults = peers.compare("z3", seed=1, rounds=3)
    assert any(fault.startswith("undefined: ") for fault in faults)


def test_mangled_certificates_get_a_verdict_and_no_crash():
    rng = random.Random(1)
    texts = [fuzz.mangle(rng.choice(fuzz.seeds()), rng) for _ in range(1500)]
    assert set(Counter(map(fuzz.check, texts))) >= {"verified", "rejected", "malformed", "limit"}


@pytest.mark.parametrize(
    ("peer", "rounds"),
    [
        ("z3", 30),
        ("z3_several", 12),
        ("sollya", 8),
        ("spellings", 40),
        ("laws", 25),
        ("parameters", 10),
    ],
)
def test_a_peer_agrees(peer, rounds):
    if peer == "sollya" and not shutil.which("sollya"):
        pytest.skip("Sollya is not installed")
    tally, disputed = peers.compare(peer, seed=1, rounds=rounds)
    assert disputed == []
    assert tally["agreed true"] > 0
    assert tally["agreed false"] > 0
    assert tally["undefined twins"] > 0


def test_other_spellings_expose_a_checker_that_mistakes_a_divisor(monkeypatch):
    def side_range(side, known):
        is_divided = isinstance(side, Op) and side.head == "/" and quantities(side)
        return sound(Op("*", side.args) if is_divided else side, known)

    sound, claim = comparison.side_range, parse_claim("integral(x, x in [0, 1]) == 1/2")
    monkeypatch.setattr(comparison, "side_range", side_range)
    monkeypatch.setattr("polycert.provers.quantities.comparisons.side_range", side_range)
    rng = random.Random(1)
    found = [peers.proved(show(respelled.respelled(claim, rng)), 3) for _ in range(60)]
    assert {each.proof.refutes for each in found if each} == {True, False}


LOGIC = "rules/logic.py"


def mutating(*tests):
    line = [sys.executable, "-m", "audit", "mutate", "--only", LOGIC, "--tests", *tests]
    return subprocess.run(line, cwd=ROOT, capture_output=True, text=True, timeout=600)


def test_the_tests_kill_the_mutants_of_the_rules_of_logic():
    done = mutating("tests/checker/core/test_logic.py", "tests/checker/variables/test_structure.py")
    assert f"{len(list(mutate.mutants(LOGIC)))} killed, 0 faults" in done.stdout
    assert done.returncode == 0


def test_a_mutant_survives_tests_that_do_not_look_at_it():
    done = mutating("tests/grammar/test_tables.py")
    assert all(mutant.name in done.stdout for mutant in mutate.mutants(LOGIC))
    assert done.returncode == 1


def test_a_test_that_always_fails_kills_no_mutant(write):
    broken = """from support import check

def test_both():
    check("1 < 2 < 3", "both { parts = [compare {}] }")
"""
    done = mutating(write("test_broken.py", broken), f"{ROOT}/tests/grammar/test_tables.py")
    assert "test_both fails without a mutant" in done.stdout
    assert " killed" not in done.stdout


def test_each_mutant_that_is_listed_as_harmless_exists():
    files = {name.split()[0] for name in mutate.equivalent()}
    names = {mutant.name for file in files for mutant in mutate.mutants(file)}
    assert set(mutate.equivalent()) - names == set()
