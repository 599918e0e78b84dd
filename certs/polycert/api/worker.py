"""Worker processes that stay alive between calls, with their modules loaded and caches warm.

They are fresh interpreters. A fork would inherit the caller's threads, open files and address
space, and `multiprocessing` would run an unguarded script again.
"""

import atexit
import os
import pickle
import subprocess
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from queue import Empty, SimpleQueue
from threading import Thread
from typing import IO, Any

from polycert_checker.command.workers import TICK, Task, Watch, Worker, serve
from polycert_checker.limits import Limits
from polycert_checker.verdicts import Verdict

# Whatever Python's start-up prints comes before this line.
GREETING = b"polycert worker\n"
PROGRAM = """\
import sys
_, memory, *sys.path = sys.argv
from polycert.api.worker import main
main(int(memory))
"""
_idle: list["_Interpreter"] = []


class _Channel:
    """Messages over a child's standard streams, which every system can hand to a child.

    Windows cannot wait on a pipe with a time-out, so a thread reads while others wait for it.
    """

    def __init__(self, incoming: IO[bytes], outgoing: IO[bytes]) -> None:
        self.incoming, self.outgoing = incoming, outgoing
        self.inbox: SimpleQueue[Any] = SimpleQueue()

    def send(self, message: object) -> None:
        content = pickle.dumps(message)
        self.outgoing.write(len(content).to_bytes(8) + content)
        self.outgoing.flush()

    def read(self) -> bytes | None:
        """The next message, still pickled; None if the other end is gone."""
        length = int.from_bytes(self.incoming.read(8))
        content = self.incoming.read(length)
        return content if 0 < length == len(content) else None


class _ToCaller(_Channel):
    def listen(self) -> None:
        with suppress(MemoryError):  # returning ends the worker, which the caller reports
            while (message := self.read()) is not None:
                self.inbox.put(message)

    def recv(self) -> Any:
        return pickle.loads(self.inbox.get())


class _ToWorker(_Channel):
    greeted = False

    def send(self, message: object) -> None:
        # It ends with the job, so that between calls the caller has no thread of ours.
        Thread(target=self._listen, daemon=True).start()
        super().send(message)

    def _listen(self) -> None:
        try:
            self.greeted = self.greeted or any(line.endswith(GREETING) for line in self.incoming)
            while (content := self.read()) is not None:
                _, running = message = pickle.loads(content)
                self.inbox.put(message)
                if running is None:
                    return
        except Exception as error:
            self.inbox.put(error)
        else:
            self.inbox.put(EOFError())

    def poll(self, seconds: float) -> bool:
        try:
            self.news = self.inbox.get(timeout=seconds)
        except Empty:
            return False
        return True

    def recv(self) -> Any:
        if isinstance(self.news, Exception):
            raise self.news
        return self.news

    def close(self) -> None:
        with suppress(OSError):  # a message may be left unsent
            self.outgoing.close()
        self.incoming.close()


def main(memory: int) -> None:
    """The worker's side."""
    channel: Any = _ToCaller(os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb"))
    channel.outgoing.write(GREETING)
    try:
        serve(channel, Limits(memory=memory), channel.listen)
    finally:
        os._exit(1)  # a clean exit would wait for the stream that is being read


class _Interpreter(Worker):
    connection: Any

    def _start(self) -> None:
        child: Any = subprocess.Popen(
            [sys.executable, "-c", PROGRAM, *map(str, (self.limits.memory, *sys.path))],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={**os.environ, "OPENBLAS_NUM_THREADS": "1"},
        )
        self.child, self.connection = child, _ToWorker(child.stdout, child.stdin)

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


def run(
    tasks: Iterable[Task], limits: Limits, watch: Watch | None = None
) -> Iterator[list[Verdict]]:
    """Each task's verdicts. Threads that call at once get a worker each."""
    for task in tasks:
        worker = _take(limits)
        try:
            worker.assign(0, task, [])
            while not worker.advance(worker.connection.poll(TICK)):
                if watch:
                    watch(worker.running, time.monotonic() - worker.begun)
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


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_idle.clear)  # they answer to the parent alone
