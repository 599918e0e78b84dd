"""Jobs in worker processes, since FLINT can abort and cannot be interrupted.

A worker that dies, or overruns time or memory, costs only the claim that it was on: a new worker
takes up the rest of the file.
"""

import multiprocessing
import os
import signal
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import chain
from multiprocessing.connection import Connection, wait
from threading import Thread
from typing import NamedTuple

from polycert_checker.limits import Limits, forget
from polycert_checker.verdicts import Job, Verdict

TICK = 0.25  # seconds between looks at the clock
LONGEST_ALARM = 10**8  # seconds; the system call refuses a huge time
Watch = Callable[[Verdict, float], None]  # sees the oldest claim in hand, and its seconds so far


class Task(NamedTuple):
    file: str
    job: Job


def _alarm(seconds: float) -> None:
    """End this process after that long, even inside FLINT; 0 cancels."""
    if hasattr(signal, "setitimer"):
        signal.setitimer(signal.ITIMER_REAL, min(seconds, LONGEST_ALARM))


def _make_room(limits: Limits) -> None:
    """What is recalled of earlier claims must not take the memory that the next one is allowed."""
    if sys.platform == "linux":
        import resource

        if resource.getrusage(resource.RUSAGE_SELF).ru_maxrss > limits.memory * 2**10 // 8:
            forget()


def serve(connection: Connection, limits: Limits, await_orphaning: Callable[[], object]) -> None:
    def end_with_parent() -> None:
        await_orphaning()
        os._exit(1)

    Thread(target=end_with_parent, daemon=True).start()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    silence = os.open(os.devnull, os.O_RDWR)
    for stream in (0, 1, 2):  # FLINT prints its last words on standard output
        os.dup2(silence, stream)
    if sys.platform == "linux":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        with suppress(ValueError, OverflowError):  # the system's own limit is lower
            resource.setrlimit(resource.RLIMIT_AS, (limits.memory * 2**20,) * 2)
    while True:
        job, done, seconds = connection.recv()
        reached: list[Verdict] = []
        _alarm(seconds + 1)  # a live parent acts first
        for verdict in chain(job(done), [None]):
            if verdict is None or verdict.status == "running":
                _make_room(limits)
                _alarm(0)  # waiting for the parent to read is not work
                connection.send((reached, verdict))
                _alarm(seconds + 1 if verdict else 0)
                reached = []
            else:
                reached.append(verdict)


def _await_orphaning() -> None:
    multiprocessing.parent_process().join()  # type: ignore[union-attr]


class Worker:
    def __init__(self, limits: Limits) -> None:
        self.limits = limits
        self._start()

    def _start(self) -> None:
        # A fork starts at once, with every module loaded. Elsewhere than Linux it is not safe.
        context = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
        self.connection, other_end = context.Pipe()
        arguments = (other_end, self.limits, _await_orphaning)
        self.process = context.Process(target=serve, args=arguments, daemon=True)  # type: ignore[attr-defined]
        self.process.start()
        other_end.close()

    def stop(self) -> None:
        self.process.kill()
        self.process.join()
        self.connection.close()

    def assign(self, index: int, task: Task, done: list[Verdict]) -> None:
        self.index, self.task, self.done = index, task, done
        self._expect(Verdict(task.file, "", "running"))
        with suppress(OSError):  # a death shows at the next reading
            self.connection.send((task.job, done, self.limits.seconds))

    def _expect(self, running: Verdict) -> None:
        self.running, self.begun = running, time.monotonic()

    def advance(self, has_news: bool) -> bool:
        """Take in a message, a death or an overrun. Returns whether the task is finished."""
        if not has_news:
            overdue = time.monotonic() > self.begun + self.limits.seconds
            return overdue and self._replace(str(self.limits.reached("seconds")))
        try:
            reached, running = self.connection.recv()
        except (EOFError, OSError):
            return self._replace(f"the worker died, most likely {self.limits.reached('memory')}")
        self.done.extend(reached)
        if running is not None:
            self._expect(running)
        return running is None

    def _replace(self, reason: str) -> bool:
        self.stop()
        self._start()
        self.done.append(self.running._replace(status="limit", detail=reason))
        if not self.running.name:
            return True
        self.assign(self.index, self.task, self.done)
        return False


def run(
    tasks: Iterable[Task],
    limits: Limits,
    jobs: int = 1,
    watch: Watch | None = None,
) -> Iterator[list[Verdict]]:
    """Each task's verdicts, in the order of the tasks."""
    waiting = enumerate(tasks)
    idle: list[Worker] = []
    busy: list[Worker] = []
    finished: dict[int, list[Verdict]] = {}
    due = 0
    try:
        while True:
            while len(busy) < jobs and (entry := next(waiting, None)):
                busy.append(idle.pop() if idle else Worker(limits))
                busy[-1].assign(*entry, [])
            while due in finished:
                yield finished.pop(due)
                due += 1
            if not busy:
                return
            ready = wait([worker.connection for worker in busy], TICK)
            for worker in list(busy):
                if worker.advance(worker.connection in ready):
                    finished[worker.index] = worker.done
                    idle.append(worker)
                    busy.remove(worker)
            if watch and busy:
                oldest = min(busy, key=lambda worker: worker.begun)
                watch(oldest.running, time.monotonic() - oldest.begun)
    finally:
        for worker in idle + busy:
            worker.stop()
