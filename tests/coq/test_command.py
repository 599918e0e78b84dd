"""`polycert coq` as a user runs it, its cache, and the assumptions that it allows."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from polycert.coq import assumptions, cache, project
from polycert.coq.verdicts import confirmed
from polycert_checker.limits import Limits
from polycert_checker.verdicts import Verdict
from support import ROOT, run

LIBRARY = sorted((ROOT / "certs" / "polycert" / "coq" / "library").glob("*.v"))
ONE = "polycert 1\nclaim small: 1 < 2\nproof compare {}\n"
MIXED = """polycert 1
claim bound: forall S ~ kwise(n = 100, k = 2): P[S >= 70] <= 1/17
proof sandwich { polynomial = (S - 48.75)^2/21.25^2 }
claim cited: forall Y ~ kwise(n = 100, k = 2): 1/17 >= P[Y >= 70]
proof cite { claim = bound }
claim refuted: 2 < 1
proof not compare {}
claim foreign: digamma(2) > 0
proof compare {}
claim wrong: 3 < 1
proof compare {}
claim open: 1 < 3
"""


def fake_coqc(write, script):
    """An environment in which coqc is a shell script, with a cache of its own."""
    path = write("bin/coqc", f'#!/bin/sh\n[ "$1" = -where ] && exit\n{script}\n')
    path.chmod(0o755)
    folder = str(path.parent)
    return {"PATH": folder + os.pathsep + os.environ["PATH"], "XDG_CACHE_HOME": folder}


@pytest.mark.coq
def test_each_claim_gets_its_status_and_make_builds_the_project(write):
    write("a.cert", MIXED)
    ran = run("polycert", "coq", "a.cert", "--json", "-o", "my proofs", "--jobs", 2)
    assert (ran.code, ran.report["ok"]) == (1, False)
    assert ran.statuses == {
        **dict.fromkeys(("bound", "cited", "refuted"), "confirmed"),
        "foreign": "unsupported",
        **dict.fromkeys(("wrong", "open"), "failed"),
    }
    claims = {claim["name"]: claim for claim in ran.report["claims"]}
    assert claims["refuted"]["statement"] == "not 2 < 1"
    assert "digamma" in claims["foreign"]["detail"] and "rejected" in claims["wrong"]["detail"]
    made = subprocess.run(["make", "-C", "my proofs"], capture_output=True, encoding="utf-8")
    assert (made.returncode, made.stdout.count("Axioms:")) == (0, 3), made.stderr
    ran = run("polycert", "coq", "a.cert", "--only", "cited", "-o", "my proofs")
    assert (ran.code, ran.out.splitlines()[-1]) == (0, "1 confirmed")


@pytest.mark.coq
def test_names_and_comments_stay_text(write):
    name = '1 *) Axiom a : False. (* "$(x)\n#.cert'
    body = "# *) Admitted.\nclaim Qed: exists Theorem in [0, 1]: Theorem > 0\n"
    write(name, f"polycert 1\n{body}proof witness {{ value = 1, by = compare {{}} }}\n")
    assert run("polycert", "coq", name, "--json", "-o", "out").statuses == {"Qed": "confirmed"}
    [file] = Path("out/claims").iterdir()
    assert re.fullmatch(r"[A-Za-z]\w*\.v", file.name)
    assert "Axiom" not in re.sub(r"\(\*.*?\*\)", "", file.read_text())


@pytest.mark.coq
def test_only_the_theorems_with_an_unlisted_assumption_fail():
    proofs = {
        "sound": "Theorem sound : True. Proof. easy. Qed.",
        "assumed": "Axiom classic : False. Theorem assumed : False. Proof. exact classic. Qed.",
        "admitted": "Theorem admitted : False. Admitted.",
        "wrong": "Theorem wrong : False. Proof. easy. Qed.",
    }
    verdicts = [
        Verdict("a.cert", name, "verified", text=f"{text}\nPrint Assumptions {name}.\n")
        for name, text in proofs.items()
    ]
    together, alone = confirmed(shutil.which("coqc"), [verdicts, verdicts[1:2]], Limits())
    assert [each.word for each in together + alone] == ["confirmed", *["failed"] * 4]
    assert "assumes" in together[1].detail and "refused" in together[3].detail


@pytest.mark.coq
def test_the_library_is_built_once_and_again_if_it_is_damaged(write, tmp_path):
    write("a.cert", ONE)
    env = {"XDG_CACHE_HOME": str(tmp_path / "cache")}

    def built():
        assert run("polycert", "coq", "a.cert", env=env).code == 0
        return {file: file.stat().st_mtime_ns for file in tmp_path.glob("cache/**/*.vo")}

    first = built()
    assert first and built() == first
    damaged = next(file for file in first if file.stem == "Constants")
    damaged.write_bytes(b"")
    assert {file for file, time in built().items() if time != first[file]} == {damaged}


@pytest.mark.coq
@pytest.mark.install
def test_it_works_from_a_wheel(write):
    write("a.cert", ONE)
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--target", "site", ROOT]
    subprocess.run(pip, check=True)
    assert {x.name for x in Path("site").rglob("*.v")} == {x.name for x in LIBRARY}
    ran = run("polycert", "coq", "a.cert", env={"PYTHONPATH": str(Path("site").resolve())})
    assert ran.code == 0, ran.err


def test_a_cache_that_others_can_write_is_not_used(write, tmp_path):
    write("a.cert", ONE)
    env = fake_coqc(write, 'for last; do :; done; : > "${last}o"')
    (shared := tmp_path / "bin" / "polycert" / "coq").mkdir(parents=True)
    shared.chmod(0o777)
    run("polycert", "coq", "a.cert", env=env)
    assert not list(shared.iterdir())
    shared.chmod(0o700)
    run("polycert", "coq", "a.cert", env=env)
    assert list(shared.iterdir())


@pytest.mark.parametrize(
    ("script", "code", "reason"),
    [
        ("exec sleep 60", 3, "--max-seconds"),
        ("exit 0", 1, "refused"),
        (": > a_small.vo", 1, "list"),
    ],
)
def test_a_coq_that_hangs_or_says_nothing_confirms_nothing(write, script, code, reason):
    write("a.cert", ONE)
    library = 'for last; do :; done; [ "$last" = a_small.v ] || { : > "${last}o"; exit; }'
    env = fake_coqc(write, f"{library}\n{script}")
    ran = run("polycert", "coq", "a.cert", "--json", "--max-seconds", 3, env=env)
    assert (ran.code, ran.statuses) == (code, {"small": "failed"})
    assert reason in ran.report["claims"][0]["detail"]


def test_without_coq_it_says_how_to_install_it(write, tmp_path):
    write("a.cert", ONE)
    ran = run("polycert", "coq", "a.cert", "--json", env={"PATH": str(tmp_path)})
    assert (ran.code, ran.report["ok"]) == (2, False) and "apt-get install coq" in ran.err


@pytest.mark.parametrize(
    "arguments",
    [["missing.cert"], ["bad.cert"], ["a.cert", "--only", "x"], ["a.cert", "-o", "a.cert"]],
)
def test_bad_input_exits_with_2(write, arguments):
    write("a.cert", ONE), write("bad.cert", "claim ((")
    ran = run("polycert", "coq", *arguments, env=fake_coqc(write, "exit 1"))
    assert ran.code == 2 and arguments[-1] in ran.err


@pytest.mark.parametrize("name", ["Makefile", "library/Definitions.v", "claims/a_small.v"])
def test_a_file_of_the_users_is_not_replaced(write, name):
    write("a.cert", ONE)
    mine, env = write(f"out/{name}", "mine"), fake_coqc(write, "exit 1")
    ran = run("polycert", "coq", "a.cert", "-o", "out", env=env)
    assert ran.code == 2 and "--force" in ran.err and mine.read_text() == "mine"
    assert [file for file in Path("out").resolve().rglob("*") if file.is_file()] == [mine]
    run("polycert", "coq", "a.cert", "-o", "out", "--force", env=env)
    assert project.MARK in mine.read_text()


def test_files_get_distinct_names():
    places = [("a.cert", "b_c"), ("a_b.cert", "c"), ("x/A.cert", "b_c"), ("a.cert", "b_c_2")]
    names = project.file_names(Verdict(file, name, "verified") for file, name in places)
    assert len({name.lower() for name in names}) == len(places)


@pytest.mark.parametrize(
    ("printed", "allowed"),
    [
        ("Closed under the global context\n", True),
        ("Axioms:\nClassical_Prop.classic\n  : forall P,\n P\nPrimInt63.int : Set\n", True),
        ("Axioms:\nClassical_Prop.classic : P\nclassic : False\n", False),
        ("Axioms:\nloop is assumed to be guarded.\n", False),
        ("Axioms:\nPrimInt63.int : Set\nTheory:\nType hierarchy is collapsed\n", False),
        ("", False),
    ],
)
def test_only_listed_assumptions_are_allowed(printed, allowed):
    assert (assumptions.objection(printed) is None) == allowed


def test_the_manual_lists_what_is_allowed():
    manual = (ROOT / "docs" / "trust.md").read_text(encoding="utf-8")
    assert all(f"`{name}`" in manual for name in assumptions.AXIOMS + assumptions.PRIMITIVES)


@pytest.mark.parametrize("file", LIBRARY, ids=lambda file: file.stem)
def test_the_library_assumes_nothing(file):
    code = re.sub(r"\(\*.*?\*\)", "", cache.source(file.stem), flags=re.DOTALL)
    assert not re.search(r"\b(Axioms?|Parameters?|Conjecture|Admitted|admit|Unset|Declare)\b", code)
