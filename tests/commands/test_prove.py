import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from support import run

GOALS = """# π, from above
let top = 22/7

claim a:
  pi  ≤ top  # Archimedes

claim b: pi > top
# end"""
CERTIFICATE = """polycert 1

# π, from above
let top = 22/7

claim a:
  pi  ≤ top  # Archimedes
proof compare {}

claim b: pi > top
proof not compare {}
# end
"""
SLOW = "claim slow: sum(sum(gamma(1 + 1/(i + j)), i in 1..9000), j in 1..9000) > 0\n"
UNLIMITED = ("--max-work", str(10**13))


def prove(*arguments, **more):
    return run("polycert", "prove", *arguments, **more)


def test_the_certificate_is_the_goals_with_a_header_and_proofs(write):
    write("g.claims", GOALS)
    done = prove("g.claims", "--json")
    assert (done.code, done.statuses) == (1, {"a": "verified", "b": "refuted"})
    assert Path("g.cert").read_text(encoding="utf-8") == CERTIFICATE
    assert sorted(os.listdir()) == ["g.cert", "g.claims"]
    assert prove("g.cert").code == 1
    assert Path("g.cert").read_text(encoding="utf-8") == CERTIFICATE


def test_standard_streams():
    done = prove("-", stdin=GOALS, env={"PYTHONIOENCODING": "ascii"})
    assert (done.out, "1 verified, 1 refuted" in done.err) == (CERTIFICATE, True)
    assert prove("-", "--json", stdin=GOALS).report["certificate"] == CERTIFICATE


def test_a_folder_of_goals(write):
    write("goals/a.claims", "claim a: 1 < 2"), write("goals/sub/a.claims", "claim b: 1 < 2")
    assert prove("goals", "-o", "certs", "--jobs", "2").code == 0
    done = run("polycert-check", "certs", "--expect", "goals", "--json")
    assert (done.code, list(done.statuses)) == (0, ["a", "b"])
    assert prove("goals/a.claims", "goals/sub/a.claims", "-o", "certs").code == 2


def test_an_earlier_proof_is_kept_only_while_it_serves(write):
    proof = "proof   compare { }"
    write(
        "g.cert", f"polycert 1 claim a: 1 < 2 {proof} claim b: 1 < 3 {proof} claim c: 2 < 1 {proof}"
    )
    write("g.claims", "claim a: 1 < 2\nclaim b: 1 < 4\nclaim c: 2 < 1\n")
    prove("g.claims")
    proofs = [line for line in Path("g.cert").read_text().splitlines() if line.startswith("proof")]
    assert proofs == [proof, "proof compare {}", "proof not compare {}"]


def test_a_typed_proof_that_fails_is_reported_and_not_lost():
    done = prove("-", stdin="# mine\npolycert 1\nclaim a: 1 < 2\nproof both {\n  parts = [] }\n")
    assert done.code == 0
    assert done.out.startswith("polycert 1\n")
    assert "# mine" in done.out
    assert "# proof both {\n#   parts = [] }\nproof compare {}\n" in done.out
    assert "typed proof" in done.err


def test_malformed_goals_leave_the_old_certificate(write):
    write("g.claims", "claim a: 1 <"), write("g.cert", "old")
    assert (prove("g.claims").code, Path("g.cert").read_text()) == (2, "old")


def test_an_overrun_costs_one_claim(write):
    write("g.claims", f"claim a: pi <= ?\n{SLOW}claim b: 1 < 2\n")
    done = prove("g.claims", "--max-seconds", "2", *UNLIMITED, "--json")
    assert done.code == 3
    assert done.statuses == {
        "a": "verified",
        "a_sharp": "verified",
        "slow": "limit",
        "b": "verified",
    }
    assert run("polycert-check", "g.cert", "--json").statuses == {
        **done.statuses,
        "slow": "unproved",
    }


@pytest.mark.skipif(sys.platform != "linux", reason="reads the process tree from /proc")
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_an_interruption_stops_the_worker_and_leaves_the_old_output(write, stop):
    write("g.claims", SLOW), write("g.cert", "old")
    command = [Path(sys.executable).with_name("polycert"), "prove", "g.claims", *UNLIMITED]
    process = subprocess.Popen(
        command,
        stderr=subprocess.PIPE,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    while len(session_of(process.pid)) < 2 and process.poll() is None:
        time.sleep(0.05)
    time.sleep(0.2)
    process.send_signal(stop)
    assert process.communicate(timeout=30)[1] == b"polycert: interrupted\n"
    assert (process.returncode, session_of(process.pid)) == (130, [])
    assert (Path("g.cert").read_text(), sorted(os.listdir())) == ("old", ["g.cert", "g.claims"])


def session_of(leader):
    members = []
    for name in filter(str.isdigit, os.listdir("/proc")):
        try:
            members += [name] * (os.getsid(int(name)) == leader)
        except ProcessLookupError:
            continue
    return members
