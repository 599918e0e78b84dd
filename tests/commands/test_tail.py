import csv
import io
import os
import pty
import shlex
import subprocess
import sys
from fractions import Fraction
from pathlib import Path

import pytest

import polycert
from polycert.cli import COMMANDS
from polycert.commands import tail as command
from polycert_checker.command import frame
from polycert_checker.command.paths import UsageError
from support import run


def tail(line):
    return run("polycert", "tail", *shlex.split(line))


@pytest.mark.parametrize(
    ("question", "k", "by_moments"),
    [
        ("--n 1e6 --signs 13321 --delta 2^-64", 28, "34"),
        ("-n 1_000_000 --imbalance 33303 -d 2**-64 --k", 16, "18"),
        ("--n 2^40 --signs 15802930 --delta 2^-128 --k ?", 68, "96"),
    ],
)
def test_the_least_k(question, k, by_moments):
    done = tail(f"{question} --json")
    [answer] = done.report["answers"]
    assert (done.code, done.report["ok"], done.err) == (0, True, "")
    assert (answer["k"], answer["sharp"], answer["refuted_at"]) == (k, True, str(k - 1))
    assert answer["comparisons"]["k-th moment"] == by_moments
    assert done.report["claims"][0]["value"] == str(k)
    assert 0 <= Fraction(answer["worst_case"]) / Fraction(answer["exact"]) - 1 < 1e-11


def test_the_command_and_the_api_say_the_same(write):
    done = tail("--keys 2^20 --buckets 2^14 --k 16 --delta 2^-30 -o load.cert")
    answer = polycert.tail(keys=2**20, buckets=2**14, k=16, delta="2^-30")
    assert (done.code, done.out, done.err) == (0, f"{answer!r}\n", "wrote load.cert\n")
    assert "what is sharp is the bound for one bucket" in done.out
    assert Path("load.cert").read_text() == answer.certificate.text
    assert run("polycert-check", "load.cert").code == 0


def test_a_certificate_on_standard_output_stands_alone():
    done = tail("--n 20 --k 2 --event 'S <= 3 or S >= ?' --delta .2 -o -")
    assert done.err.startswith("threshold = 15\n")
    assert run("polycert-check", "-", stdin=done.out).code == 0
    in_json = tail("--n 20 --k 2 --event 'S <= 3 or S >= ?' --delta .2 -o - --json")
    assert in_json.report["certificate"] == done.out


def test_a_long_fraction_is_printed_only_if_asked():
    question = "--n 1e6 --k 16 --at-least 503000"
    assert "exactly" not in tail(question).out
    exact = polycert.tail(n=10**6, k=16, at_least=503000).exact
    assert f" {exact}\n" in tail(f"{question} --exact").out


@pytest.mark.parametrize(
    ("question", "code", "status"),
    [
        ("--n 20 --k 2 --at-least 15 --delta 1/6", 0, "verified"),
        ("--n 20 --k 2 --at-least 15 --delta 16%", 1, "refuted"),
        ("--n 20 --at-least 15 --delta 1e-9", 1, "refuted"),
        ("--n 20 --k 2 --event 'sin(S) > 0' --delta 1/2", 1, "unproved"),
        ("--n 1e9 --k 100 --at-least 6e8 --max-degree 50", 3, "limit"),
    ],
)
def test_exit_codes(question, code, status):
    done, in_json = tail(question), tail(f"{question} --json")
    assert (done.code, in_json.code, in_json.report["ok"]) == (code, code, code == 0)
    assert in_json.statuses["tail"] == status
    assert f"\n  {status} " in done.out


def test_a_bound_at_a_large_k_is_proved_without_its_worst_case():
    done = tail("--n 1e9 --k 1000 --at-least 6e8 --delta 1e-9 --json")
    assert (done.code, done.report["answers"][0]["worst_case"]) == (0, None)


def test_a_limit_in_the_worst_case_does_not_spoil_the_answer():
    done = tail("--n 20 --k 2 --at-least 15 --delta 1/5 --digits 1000 --max-literal 100 --json")
    assert (done.code, done.statuses) == (0, {"tail": "verified"})


def test_bad_usage_still_prints_json():
    done = tail("--n 10,5 --k 2 --at-least 3 --json")
    assert (done.code, done.report["ok"], done.report["claims"]) == (2, False, [])
    assert "has a comma" in done.err


@pytest.mark.parametrize(
    ("question", "message"),
    [
        ("", "give the number of bits as --n"),
        ("--n 100 --k 2", "give one event"),
        (
            "--n 100 --k 2 --at-least 60 --at-most 40",
            "only one event, out of --at-least, --at-most",
        ),
        ("--n 100 --at-least 60", "at least two of --k, --delta and the threshold"),
        ("--n 100 --k 2 --event 'S > ?'", "at least two of"),
        ("--n 100 --k 2 --k 4 --at-least 60", "given twice"),
        ("--n --k 2 --at-least 60", "--n needs a value"),
        ("--n 100.5 --k 2 --at-least 60", "--n must be a whole number, at least 1, not 100.5"),
        ("--n 1,000 --k 2 --at-least 60", "--n '1,000' has a comma"),
        ("--n 1,000,000 --k 2 --at-least 60", "has a comma"),
        ("--n 1 000 --k 2 --at-least 60", "space among its digits"),
        ("--n 1M --k 2 --at-least 60", "--n '1M' cannot be read"),
        ("--n 100#1 --k 2 --at-least 60", "cannot be read"),
        ("--n inf --k 2 --at-least 60", "inf only with --mean"),
        ("--n 100 --k -1 --at-least 60", "--k must be a whole number, at least 0"),
        ("--n 100 --delta 0,01 --at-least 60", "write a decimal with a point"),
        ("--n 100 --delta 64 --at-least 60", r"probability from 0 to 1, such as 2\^-64"),
        ("--n 100 --k 2 --at-least 1/0", "division by zero"),
        ("--n 100 --k 2 --p 2 --at-least 60", "--p must be a rational number, from 0 to 1"),
        ("--n 100 --k 2 --p 1/pi --at-least 60", "--p must be a rational"),
        ("--n 100 --k 2 --p 0.6..0.4 --at-least 60", "range for --p is empty"),
        ("--n 100 --k 2 --p 0.1 0.2..0.3 --at-least 60", "needs a step"),
        ("--n 100 --k 2 --p 1/3 --bias 0.1 --at-least 60", "--p does not go with --bias"),
        ("--n 100 --k 2 --mean 200 --at-least 60", "--mean must be .* from 0 to 100"),
        ("--mean 10 --k 2 --signs 60", "--signs has no meaning here"),
        ("--keys 100 --k 2 --at-least 60", "--keys needs --buckets"),
        ("--buckets 10 --k 2 --at-least 60", "needs one count"),
        ("--n 100 --k 2 --event 'X > 1'", "`X` is not defined"),
        ("--n 100 --k 2 --event 'S > 1] <= 1 or P[S > 2'", "only what stands inside"),
        ("--n 1..1e9 --k 2 --at-least 60", "over 2000 values; give a step"),
        ("--n 1..100 --k 1..100 --at-least 60", "over 2000 rows"),
        ("--n 100 --k 2..8:0 --at-least 60", "must not be 0"),
        ("--n 100 --k 0..8:x2 --at-least 60", "ends above 0"),
        ("--n 100 --k 2 --at-least 60 --plot a.png", "--plot needs a range"),
        ("--n 100 --k 2 4 --at-least 60 --plot a.txt", r"ends in \.png"),
    ],
)
def test_bad_usage_names_its_cause(question, message):
    parser = frame.Parser("polycert tail", COMMANDS["tail"])
    command.configure(parser)
    with pytest.raises(UsageError, match=message):
        command.run(parser.parse_intermixed_args(shlex.split(question)))


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ("2..4", [2, 3, 4]),
        ("2..9:3", [2, 5, 8]),
        ("16..2:x2", [16, 8, 4, 2]),
        ("2,4,6", [2, 4, 6]),
        ("2 10..11", [2, 10, 11]),
    ],
)
def test_a_sweep_as_csv(values, expected):
    done = tail(f"--n 1000 --k {values} --at-least 580 --csv --jobs 2")
    rows = list(csv.DictReader(io.StringIO(done.out)))
    assert [int(row["k"]) for row in rows] == expected
    for row in rows:
        assert Fraction(row["delta"]) == polycert.tail(n=1000, k=row["k"], at_least=580).delta
        assert float(row["Chebyshev (comparison)"]) == 0.03907


def test_a_sweep_in_each_form(write):
    question = "--n 100 2^20 --relative 0.1 --delta 2^-20"
    done = tail(f"{question} -o rows.cert --plot figures/k.svg")
    assert done.code == 1  # no k is enough for 100 bits
    assert [line.split()[:3] for line in done.out.splitlines()[:3]] == [
        ["n", "k", "status"],
        ["100", "none", "refuted"],
        ["2^20", "4", "sharp"],
    ]
    assert "<svg" in Path("figures/k.svg").read_text()
    assert run("polycert", "check", "rows.cert", "--json").statuses["tail_2_sharp"] == "verified"
    assert "\n$2^{20}$ & $4$ & sharp & " in tail(f"{question} --latex").out
    assert [each["k"] for each in tail(f"{question} --json").report["answers"]] == [None, 4]


def test_a_sweep_shows_progress_on_a_terminal_only():
    line = [Path(sys.executable).with_name("polycert"), "tail", "--n=99", "--k=2..4", "--above=60"]
    ours, terminal = pty.openpty()
    subprocess.run(line, stdout=subprocess.DEVNULL, stderr=terminal, check=True)
    assert b"0/3 rows  k = 2" in os.read(ours, 4096)
    os.close(ours)
    os.close(terminal)
    assert subprocess.run(line, capture_output=True).stderr == b""


def test_a_plain_question_loads_no_heavy_library():
    done = run(
        "polycert",
        "tail",
        "--n=1000",
        "--k=16",
        "--above=579",
        "--json",
        env={"PYTHONPROFILEIMPORTTIME": "1"},
    )
    assert "polycert.api.tails.textbook" in done.err
    assert not [name for name in ("numpy", "sympy", "mpmath", "matplotlib") if name in done.err]
