"""The certificates that ship: the library, and the frozen files that every release must open."""

import pytest

from audit.oracle import steps_in
from polycert.certify import Certify, certify
from polycert_checker.files import check_text
from polycert_checker.kernel import rule_modules
from polycert_checker.sources import Source
from polycert_checker.verdicts import finish
from polycert_grammar.parser import parse_file
from support import ROOT

FROZEN = sorted((ROOT / "tests" / "frozen").rglob("*.cert"))
GOALS = sorted((ROOT / "certs" / "library").glob("*.claims"))


def text_of(path):
    return path.read_text(encoding="utf-8")


@pytest.mark.parametrize("path", FROZEN, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_a_frozen_certificate_still_verifies(path):
    verdicts = check_text(text_of(path))
    assert {verdict.status for verdict in verdicts} == {"verified"}, verdicts


def test_proving_again_adds_the_conditions_that_a_released_certificate_lacks():
    released = text_of(ROOT / "tests" / "migrations" / "conditions.cert")
    before, after = check_text(released), check_text(certify(released).text)
    assert [verdict.status for verdict in before] == ["rejected"] * 4
    assert all("`polycert prove` adds a step" in verdict.detail for verdict in before)
    assert [verdict.status for verdict in after] == ["verified"] * 4
    assert [each.statement for each in after] == [each.statement for each in before]


def test_the_frozen_certificates_use_every_rule():
    proofs = [claim.proof.step for path in FROZEN for claim in parse_file(text_of(path)).claims]
    assert set(rule_modules()) - {step.rule for step in steps_in(proofs)} == set()


@pytest.mark.parametrize("goals", GOALS, ids=lambda path: path.stem)
def test_a_library_certificate_answers_its_goals_and_is_small(goals):
    committed = text_of(goals.with_suffix(".cert"))
    verdicts = finish(Certify(Source("goals", text_of(goals)), Source("old", committed)).job)
    assert {verdict.status for verdict in verdicts} == {"verified"}
    statements = [verdict.statement for verdict in check_text(committed)]
    assert statements == [verdict.statement for verdict in verdicts]
    assert len(committed.encode()) <= 200_000
