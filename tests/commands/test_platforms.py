"""Workers whose parent is killed or kept waiting, a Python without POSIX, and repeated runs."""

import os
import pty
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import pytest

from support import run

SLOW = "polycert 1\nclaim slow: sum(sin(j), j in 1..10^9) < 5\nproof compare {}\n"
CHECK = [Path(sys.executable).with_name("polycert-check"), "--max-work", str(2**46)]
IN_API = "import polycert; polycert.check('a.cert', limits=polycert.Limits(work=2**46))"
# One call that never lets go of the interpreter, as a long one of FLINT's does not.
STUCK = """
from polycert_checker.command import workers
def job(done):
    yield sum(range(10**15))
list(workers.run([workers.Task("f", job)], workers.Limits(seconds=2)))
"""
# Every interpreter loads this as it starts. The standard library keeps what it needs to run here.
NOT_POSIX = """
import multiprocessing.popen_spawn_posix, os, random, signal, subprocess, sys, sysconfig, uuid
import concurrent.futures.thread, logging
sysconfig.get_config_vars()
for name in "fork register_at_fork killpg setsid getuid fchmod fchown mkfifo".split():
    delattr(os, name)
for name in "alarm setitimer SIGALRM SIGHUP SIGPIPE pthread_kill".split():
    delattr(signal, name)
sys.modules.update(resource=None, fcntl=None, pwd=None, termios=None)
def refusing(self, *arguments, start=subprocess.Popen.__init__, **options):
    assert not options.keys() & {"pass_fds", "preexec_fn"}
    start(self, *arguments, **options)
subprocess.Popen.__init__ = refusing
import flint, highspy, multiprocessing.connection, multiprocessing.resource_tracker, numpy
sys.platform = "unknown"  # as "win32", the standard library would look for Windows' own modules
print("start-up noise", end="", flush=True)
"""


def within(seconds, condition):
    deadline = time.monotonic() + seconds
    while not (met := condition()) and time.monotonic() < deadline:
        time.sleep(0.05)
    return met


def living():
    """Each live process, with its parent and the clock ticks that it has computed for."""
    for path in Path("/proc").glob("[0-9]*/stat"):
        with suppress(OSError):
            fields = path.read_text().rpartition(")")[2].split()
            if fields[0] != "Z":
                yield int(path.parent.name), int(fields[1]), int(fields[11])


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
@pytest.mark.parametrize(
    ("line", "count"),
    [
        ([*CHECK, "a.cert", "b.cert", "--jobs", "2"], 2),
        ([sys.executable, "-c", IN_API], 1),
        ([sys.executable, "-c", STUCK], 1),
    ],
    ids=["command", "api", "stuck"],
)
def test_workers_do_not_outlive_a_killed_parent(write, line, count):
    write("a.cert", SLOW), write("b.cert", SLOW)
    parent, busy = subprocess.Popen(line), set()

    def are_at_work():
        least = 0 if STUCK in line else 40
        busy.update(pid for pid, above, ticks in living() if above == parent.pid and ticks > least)
        return len(busy) == count

    def left():
        return busy & {pid for pid, _, _ in living()}

    try:
        assert within(60, are_at_work)
        parent.kill()
        assert within(10, lambda: not left())
    finally:
        parent.kill()
        parent.wait()
        for pid in left():
            os.kill(pid, signal.SIGKILL)


@pytest.mark.parametrize("line", [["check"], ["explain"], ["sample"], ["prove", "-o", "-"]])
def test_a_slow_claim_shows_its_name_and_time(write, line):
    write("a.cert", SLOW)
    screen, terminal = pty.openpty()
    command = [CHECK[0].with_name("polycert"), *line, "a.cert", *CHECK[1:], "--max-seconds", "2"]
    subprocess.run(command, stderr=terminal, stdout=subprocess.DEVNULL)
    assert b"a.cert slow  1 s" in os.read(screen, 4096)
    os.close(terminal), os.close(screen)


def test_nothing_needs_posix(write):
    env = {"PYTHONPATH": str(write("site/sitecustomize.py", NOT_POSIX).parent)}
    write("slow.cert", SLOW + "claim quick: 1 < 2\nproof compare {}\n")
    script = (
        "import os, polycert\n"
        "assert not hasattr(os, 'fork')\n"
        "polycert.prove('1 < 2', output='a.cert').require()\n"
        "polycert.prove({'goal': '1 < 2', 'more': '2 < 3'}, output='a.cert').require()\n"
        "print(polycert.tail(n=20, k=2, at_least=15).exact)\n"
        "limits = polycert.Limits(work=2**46, seconds=3)\n"
        "print(*(each.status for each in polycert.check('slow.cert', limits=limits)))\n"
    )
    ran = run("python", "-c", script, env=env)
    assert (ran.out.endswith("1/6\nlimit verified\n"), ran.err) == (True, "")
    write("b.claims", "claim b: 1 < 2")
    assert run("polycert", "prove", "b.claims", env=env).code == 0
    assert run("polycert-check", "a.cert", "b.cert", "--jobs", "2", env=env).code == 0


def test_one_installation_gives_the_same_bytes():
    goals = """
        claim fit: exists q in poly(9): E[abs(q(x) - sgn(x)), x ~ normal] <= ?
        claim tail: forall S ~ kwise(n = 60, k = 6, bias = 1/1000): P[S >= 45] <= ?
        claim real: forall x in [0, 1]: exp(x)*sin(x) <= ?
    """
    first, second = (
        run("polycert", "prove", "-", stdin=goals, env={"PYTHONHASHSEED": seed}) for seed in "12"
    )
    assert (first.code, "proof" in first.out, first.out) == (0, True, second.out)
