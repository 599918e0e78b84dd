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
from multiprocessing.connection import Connection, wait
from typing import NamedTuple

from polycert_checker.limits import Limits
from polycert_checker.verdicts import Job, Verdict

LONGEST_WAIT = 3600  # seconds; the system call refuses a huge time-out


class Task(NamedTuple):
    file: str
    job: Job


def serve(connection: Connection, limits: Limits, *inherited: Connection) -> None:
    for parents_end in inherited:
        parents_end.close()  # or the parent's death would go unseen
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    silence = os.open(os.devnull, os.O_WRONLY)
    for stream in (1, 2):  # FLINT prints its last words on standard output
        os.dup2(silence, stream)
    if sys.platform == "linux":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        with suppress(ValueError, OverflowError):  # the system's own limit is lower
            resource.setrlimit(resource.RLIMIT_AS, (limits.memory * 2**20,) * 2)
    while True:
        job, done = connection.recv()
        reached: list[Verdict] = []
        for verdict in job(done):
            if verdict.status == "running":
                connection.send((reached, verdict))
                reached = []
            else:
                reached.append(verdict)
        connection.send((reached, None))


class Worker:
    def __init__(self, limits: Limits) -> None:
        self.limits = limits
        self._start()

    def _start(self) -> None:
        # A fork starts at once, with every module loaded. Elsewhere than Linux it is not safe.
        context = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
        self.connection, other_end = context.Pipe()
        arguments = (other_end, self.limits, self.connection)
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
            self.connection.send((task.job, done))

    def _expect(self, running: Verdict) -> None:
        self.running = running
        self.deadline = time.monotonic() + self.limits.seconds

    def advance(self, has_news: bool) -> bool:
        """Take in a message, a death or an overrun. Returns whether the task is finished."""
        if not has_news:
            overdue = time.monotonic() > self.deadline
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
    watch: Callable[[Verdict], None] = lambda running: None,
) -> Iterator[list[Verdict]]:
    """Each task's verdicts, in the order of the tasks. `watch` sees each claim as it is begun."""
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
            patience = min(worker.deadline for worker in busy) - time.monotonic()
            ready = wait([worker.connection for worker in busy], min(patience, LONGEST_WAIT))
            for worker in list(busy):
                if worker.advance(worker.connection in ready):
                    finished[worker.index] = worker.done
                    idle.append(worker)
                    busy.remove(worker)
                else:
                    watch(worker.running)
    finally:
        for worker in idle + busy:
            worker.stop()
