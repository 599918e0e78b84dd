"""Running coqc: several files at once, each within its limits."""

import os
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Generator, Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from polycert_checker.command.paths import UsageError
from polycert_checker.limits import Limits

INSTALL = (
    "install Coq 8.16 with Bignums and Interval; "
    "on Debian or Ubuntu, `apt-get install coq libcoq-bignums libcoq-interval`"
)
NAMESPACE, CLAIMS = "Polycert", "Claims"  # of the library, and of the theorems
TICK = 0.01  # seconds between looks at the processes


class Compilation(NamedTuple):
    """A file to compile in its own folder, and the folders with the library that it loads."""

    file: Path
    library: Sequence[Path]
    doing: str
    namespace: str = CLAIMS


class Outcome(NamedTuple):
    printed: str
    error: str = ""  # empty only if coqc accepted the file
    limit: bool = False


def find_coqc() -> str:
    if (path := shutil.which("coqc")) is None:
        raise UsageError(f"coqc was not found; {INSTALL}")
    return os.path.abspath(path)


class _Process:
    def __init__(self, coqc: str, task: Compilation, limits: Limits) -> None:
        self.task, self.limits, self.begun = task, limits, time.monotonic()
        paths = [word for folder in task.library for word in ("-Q", str(folder), NAMESPACE)]
        paths += ["-Q", ".", task.namespace]
        self._logs = task.file.with_suffix(".out"), task.file.with_suffix(".err")
        with self._logs[0].open("wb") as printed, self._logs[1].open("wb") as errors:
            self._child = subprocess.Popen(
                [coqc, "-q", "-noglob", "-w", "-all", *paths, task.file.name],
                cwd=task.file.parent,
                stdin=subprocess.DEVNULL,
                stdout=printed,
                stderr=errors,
            )
        if sys.platform == "linux":
            import resource

            # The second limit ends a coqc whose parent was killed.
            for kind, most in (
                (resource.RLIMIT_AS, limits.memory * 2**20),
                (resource.RLIMIT_CPU, limits.seconds + 1),
                (resource.RLIMIT_CORE, 0),
            ):
                with suppress(OSError, ValueError, OverflowError):  # it ended, or has a lower one
                    resource.prlimit(self._child.pid, kind, (most, most))

    def stop(self) -> None:
        self._child.kill()
        self._child.wait()

    def outcome(self) -> Outcome | None:
        if (code := self._child.poll()) is None:
            if time.monotonic() < self.begun + self.limits.seconds:
                return None
            self.stop()
            return Outcome("", str(self.limits.reached("seconds")), limit=True)
        printed, errors = (log.read_text("utf-8", "replace") for log in self._logs)
        if code == 0 and self.task.file.with_suffix(".vo").is_file():
            return Outcome(printed)
        if "out of memory" in errors.lower() or "not enough memory" in errors.lower():
            return Outcome(printed, str(self.limits.reached("memory")), limit=True)
        return Outcome(printed, " ".join(errors.split()) or f"coqc ended with code {code}")


def compile_all(
    coqc: str,
    tasks: Iterable[Compilation],
    limits: Limits,
    jobs: int = 1,
    watch: Callable[[str, float], None] | None = None,
) -> Generator[Outcome, None, None]:
    """Each task's outcome, in the order of the tasks."""
    waiting = enumerate(tasks)
    running: dict[int, _Process] = {}
    finished: dict[int, Outcome] = {}
    due = 0
    try:
        while True:
            while due in finished:  # first, so that the caller may use the place that is free
                yield finished.pop(due)
                due += 1
            while len(running) < jobs and (entry := next(waiting, None)):
                running[entry[0]] = _Process(coqc, entry[1], limits)
            if not running:
                return
            if watch:
                oldest = running[min(running)]
                watch(oldest.task.doing, time.monotonic() - oldest.begun)
            time.sleep(TICK)
            for index, process in list(running.items()):
                if (outcome := process.outcome()) is not None:
                    finished[index] = outcome
                    del running[index]
    finally:
        for process in running.values():
            process.stop()
