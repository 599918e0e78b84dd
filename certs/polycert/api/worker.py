"""Worker processes that stay alive between calls, with their modules loaded and caches warm.

They are fresh interpreters. A fork would inherit the caller's threads, open files and address
space, and `multiprocessing` would run an unguarded script again.
"""

import atexit
import os
import subprocess
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from multiprocessing import Pipe

from polycert_checker.command.workers import LONGEST_WAIT, Task, Worker
from polycert_checker.limits import Limits
from polycert_checker.verdicts import Verdict

PROGRAM = """\
import sys
_, descriptor, memory, *sys.path = sys.argv
from multiprocessing.connection import Connection
from polycert_checker.command.workers import Limits, serve
serve(Connection(int(descriptor)), Limits(memory=int(memory)))
"""
_idle: list["_Interpreter"] = []


class _Interpreter(Worker):
    def _start(self) -> None:
        self.connection, other_end = Pipe()
        arguments = map(str, (other_end.fileno(), self.limits.memory, *sys.path))
        with other_end:
            self.child = subprocess.Popen(
                [sys.executable, "-c", PROGRAM, *arguments],
                stdin=subprocess.DEVNULL,
                pass_fds=[other_end.fileno()],
                env={**os.environ, "OPENBLAS_NUM_THREADS": "1"},
            )

    def stop(self) -> None:
        self.child.kill()
        self.child.wait()
        self.connection.close()


def _take(limits: Limits) -> _Interpreter:
    with suppress(IndexError):
        while (worker := _idle.pop()).child.poll() is not None or (
            worker.limits.memory != limits.memory
        ):
            worker.stop()
        worker.limits = limits
        return worker
    return _Interpreter(limits)


def run(tasks: Iterable[Task], limits: Limits) -> Iterator[list[Verdict]]:
    """Each task's verdicts. Threads that call at once get a worker each."""
    for task in tasks:
        worker = _take(limits)
        try:
            worker.assign(0, task, [])
            while not worker.advance(
                worker.connection.poll(min(worker.deadline - time.monotonic(), LONGEST_WAIT))
            ):
                pass
        except BaseException:  # an interruption must not leave it at work
            worker.stop()
            raise
        verdicts = worker.done  # read before another thread may take the worker
        _idle.append(worker)
        yield verdicts


@atexit.register
def _stop_all() -> None:
    while _idle:
        _idle.pop().stop()


os.register_at_fork(after_in_child=_idle.clear)  # they answer to the parent alone
