import faulthandler
import multiprocessing
import os
import time
from functools import partial

import pytest
from flint import fmpz

from polycert_checker import files
from polycert_checker.command import workers
from polycert_checker.files import Check
from polycert_checker.limits import Limits
from polycert_checker.sources import Source
from polycert_checker.verdicts import Verdict
from polycert_grammar.parser import HEADER
from support import run

pytestmark = pytest.mark.skipif(os.uname().sysname != "Linux", reason="the stand-ins need a fork")
TEXT = """polycert 1
claim before: 1 < 2 proof compare {}
claim trouble: 1 < 3 proof trouble {}
claim cites_trouble: 1 < 3 proof cite { claim = trouble }
claim cites_before: 1 < 2 proof cite { claim = before }
"""


@pytest.mark.parametrize(
    ("trouble", "flag"),
    [
        (lambda: fmpz(3) ** (2**34), "--max-memory"),  # FLINT aborts
        (lambda: bytearray(2**36), "--max-memory"),
        (lambda: time.sleep(600), "--max-seconds"),
    ],
)
def test_a_lost_worker_costs_one_claim(monkeypatch, capfd, trouble, flag):
    def judge(formula, proof, verified, real=files.judge):
        faulthandler.disable()  # in the worker, or pytest would print its stack
        return trouble() if proof.step.rule == "trouble" else real(formula, proof, verified)

    monkeypatch.setattr(files, "judge", judge)
    limits = Limits(seconds=3)
    task = workers.Task("f", Check(Source("f", TEXT), limits=limits).job)
    [verdicts] = workers.run([task], limits)
    assert [each.status for each in verdicts] == ["verified", "limit", "rejected", "verified"]
    assert flag in verdicts[1].detail
    assert capfd.readouterr().out == ""
    assert not multiprocessing.active_children()


def napping(name, seconds, done):
    time.sleep(seconds)
    if name == "dies":
        os._exit(0)
    yield Verdict(name, "c", "verified", detail=str(os.getpid()))


def test_results_keep_their_order_and_a_silent_exit_is_not_a_pass():
    naps = [("slow", 0.3), ("dies", 0), ("quick", 0)]
    tasks = [workers.Task(name, partial(napping, name, seconds)) for name, seconds in naps]
    [slow], [dies], [quick] = workers.run(tasks, Limits(), jobs=2)
    assert (slow.file, quick.file) == ("slow", "quick")
    assert slow.detail != quick.detail
    assert (dies.file, dies.name, dies.status) == ("dies", "", "limit")


def test_what_earlier_claims_left_in_memory_costs_no_later_claim(tmp_path):
    """Each of the first eight keeps a table of 70 megabytes, and is then refused for its size."""
    claim = "claim c{0}: P[S*T >= 9, S ~ uniform(0..{0}), T ~ uniform(1..9)] > 0 proof compare {{}}"
    sizes = [*range(999_990, 999_998), 20]
    (path := tmp_path / "large.cert").write_text("\n".join([HEADER, *map(claim.format, sizes)]))
    *large, small = run("polycert-check", "--json", "--max-memory", 500, path).report["claims"]
    assert ["--max-bits" in each["detail"] for each in large] == [True] * 8
    assert small["status"] == "verified"
