"""Tests marked `coq` need Coq. `make test` leaves them out, and `make test-coq` runs them."""

import re
import shutil
import subprocess

import pytest

from polycert.coq.cache import Library
from polycert.coq.theorems import theorem
from polycert_checker import limits
from polycert_checker.formulas import normal_form
from polycert_grammar.parser import HEADER, parse_claim, parse_file
from support import ROOT, proof_of


@pytest.fixture(autouse=True)
def _shared_cache(request, monkeypatch):
    if request.node.get_closest_marker("coq") and not shutil.which("coqc"):
        pytest.skip("Coq is not installed")
    monkeypatch.setenv("XDG_CACHE_HOME", str(ROOT / "build" / "cache"))


@pytest.fixture
def exported():
    """exported(claim, proved_as): the Coq file for a claim, from the prover's proof of another."""

    def export(claim, proved_as=None):
        [twin] = parse_file(
            f"{HEADER}\nclaim it: {proved_as or claim}\nproof {proof_of(proved_as or claim)}"
        ).claims
        assert not twin.proof.refutes, f"{proved_as or claim} is false"
        with limits.metered(limits.Limits()):
            return theorem("it", normal_form(parse_claim(claim)), twin.proof.step, {})

    return export


@pytest.fixture
def accepted(tmp_path):
    """accepted(texts): whether Coq accepts the theorem `it` of each. One process reads them all."""

    def judge(texts):
        loads = sorted({line for text in texts for line in re.findall(r"^From .*", text, re.M)})
        folders = Library(shutil.which("coqc"), tmp_path).folders("\n".join(loads))
        script = [*loads]
        for index, text in enumerate(texts):
            body = re.sub(r"^(From|Print Assumptions) .*", "", text, flags=re.M)
            statement = re.search(r"Theorem it :(.*?)\sProof\.", body, re.DOTALL)[1]
            script += [f"Module Case{index}.", f"Definition read : Prop := {statement}", body]
            script += ["Abort All.", f"End Case{index}."]
            script += [f"Locate Case{index}.read.", f"Locate Case{index}.it."]
        paths = [word for folder in folders for word in ("-Q", str(folder), "Polycert")]
        done = subprocess.run(
            ["coqtop", "-q", *paths],
            input="\n".join(script) + "\n",
            capture_output=True,
            encoding="utf-8",
            cwd=tmp_path,
            timeout=600,
        )
        # A refusal must be Coq's judgement of a theorem that it could read.
        assert "Syntax error" not in done.stderr, done.stderr
        assert len(re.findall(r"Constant Top\.Case\d+\.read", done.stdout)) == len(texts)
        answers = re.findall(r"(Constant|No object of suffix) (?:Top\.)?Case\d+\.it", done.stdout)
        assert len(answers) == len(texts), done.stdout + done.stderr
        return [answer == "Constant" for answer in answers]

    return judge
