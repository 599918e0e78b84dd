"""Short ways for a test to prove and check one claim, and to run a command."""

import json
import operator
import os
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

from polycert import search
from polycert.certify import certify
from polycert.proof_text import show_proof
from polycert.side_conditions import completed, stated
from polycert_checker import limits
from polycert_checker.kernel import Context
from polycert_grammar.parser import HEADER, parse_claim, parse_file

ROOT = Path(__file__).parents[1]
RELATIONS = {
    "<=": operator.le,
    "<": operator.lt,
    ">=": operator.ge,
    ">": operator.gt,
    "==": operator.eq,
    "!=": operator.ne,
}


def check(claim, proof, **lemmas):
    """Run `proof` (text such as "sandwich { ... }") on `claim`. Raises Rejected if it fails."""
    [parsed] = parse_file(f"{HEADER}\nclaim it: {claim}\nproof {proof}").claims
    with limits.metered(limits.Limits()):
        context = Context({name: parse_claim(text) for name, text in lemmas.items()})
        return context.settle(parsed.formula, parsed.proof.step, parsed.proof.refutes)


def run_typed(claim, proof, **lemmas):
    """Run `proof`, with the conditions that it needs proved on the way."""
    [parsed] = parse_file(f"{HEADER}\nclaim it: {claim}\nproof {proof}").claims
    with search.after({name: parse_claim(text) for name, text in lemmas.items()}):
        completed(parsed.formula, parsed.proof.step)


def proof_of(claim):
    """The text of the prover's proof, which starts with `not` if it refutes. Raises Unproved."""
    with limits.metered(limits.Limits()):
        finding = search.settle(formula := parse_claim(claim))
        step = stated(formula, finding)
        return show_proof(step, not finding.holds).removeprefix("proof ")


def holds(claim):
    """Whether the claim is true, by a proof or a refutation that the checker has accepted."""
    proof = proof_of(claim)
    check(claim, proof)
    return not proof.startswith("not ")


def filled(claim, digits=12):
    """The value that `prove` puts in the claim's hole, and the names of the verified claims."""
    certificate = certify(f"claim it: {claim}", digits=digits)
    statuses = [verdict.status for verdict in certificate.verdicts]
    assert set(statuses) == {"verified"}, certificate.verdicts
    return certificate.verdicts[0].value, [verdict.name for verdict in certificate.verdicts]


class Ran(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def report(self):
        return json.loads(self.out)

    @property
    def statuses(self):
        return {claim["name"]: claim["status"] for claim in self.report["claims"]}


def run(*line, stdin="", env=None):
    """Run an installed command, such as run("polycert", "check", path), in the current folder."""
    command = [Path(sys.executable).with_name(line[0]), *map(str, line[1:])]
    variables = {**os.environ, "GITHUB_ACTIONS": "", **(env or {})}
    done = subprocess.run(
        command, input=stdin, capture_output=True, encoding="utf-8", env=variables, timeout=600
    )
    return Ran(done.returncode, done.stdout, done.stderr)
