import multiprocessing
import os
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

import polycert
from polycert.api import worker

SLOW = """polycert 1
claim slow: sum(sin(j), j in 1..10^9) < 5
proof compare {}
claim quick: 1 < 2
proof compare {}
"""
PATIENT = polycert.Limits(work=2**46)


def the_worker():
    assert polycert.prove("1 < 2")
    return worker._idle[-1].child


def later(action):
    threading.Timer(0.3, action).start()


def test_calls_share_one_worker():
    assert the_worker() is the_worker()


def test_an_overrun_costs_only_its_claim():
    results = polycert.check(text=SLOW, limits=PATIENT._replace(seconds=1))
    assert [each.status for each in results] == ["limit", "verified"]
    assert "1 seconds" in results[0].detail


def test_a_death_costs_only_its_claim():
    later(the_worker().kill)
    results = polycert.check(text=SLOW, limits=PATIENT)
    assert [each.status for each in results] == ["limit", "verified"]


def test_a_worker_that_died_while_idle_is_replaced():
    (child := the_worker()).kill()
    child.wait()
    assert the_worker() is not child


def test_an_interruption_stops_the_work():
    child = the_worker()
    later(lambda: signal.pthread_kill(threading.main_thread().ident, signal.SIGINT))
    with pytest.raises(KeyboardInterrupt):
        polycert.check(text=SLOW, limits=PATIENT)
    assert child.poll() is not None
    assert polycert.prove("2 < 3")


def worst_case(threshold):
    return polycert.tail(n=100, k=4, at_least=threshold).exact


def test_threads_and_forks_get_their_own_answers():
    expected = list(map(worst_case, range(60, 72)))
    with ThreadPoolExecutor(3) as threads:
        assert list(threads.map(worst_case, range(60, 72))) == expected
    with multiprocessing.get_context("fork").Pool(2) as pool:
        assert pool.map(worst_case, range(60, 72)) == expected
    assert worst_case(60) == expected[0]


def test_an_unguarded_script_with_a_large_address_space(write):
    script = write(
        "script.py",
        "import mmap, polycert\n"
        "from polycert.api import worker\n"
        "reserved = mmap.mmap(-1, 2**30)\n"
        "print(polycert.tail(n=20, k=2, at_least=15, limits=polycert.Limits(memory=500)).exact)\n"
        "print(worker._idle[0].child.pid)\n",
    )
    done = subprocess.run([sys.executable, "-Werror", script], capture_output=True, text=True)
    exact, pid = done.stdout.split()
    assert (exact, done.stderr) == ("1/6", "")
    with pytest.raises(ProcessLookupError):
        os.kill(int(pid), 0)
