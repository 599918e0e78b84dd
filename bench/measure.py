"""Timing, and the rows in which a peer and polycert stand side by side."""

import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from polycert.certify import certify
from polycert_checker.files import check_text

ENOUGH_SECONDS = 2.0


class Row(NamedTuple):
    """`ours` and `theirs` are seconds. The target is a floor on theirs / ours."""

    problem: str
    ours: float
    peer: str
    theirs: float | None  # None if the peer is not installed
    target: float | None = None
    remark: str = ""


def seconds(action: Callable[[], object], repeats: int = 15) -> float:
    """The best time of `action`, from empty caches, over fewer runs if it is slow."""
    times: list[float] = []
    while len(times) < repeats and sum(times) < ENOUGH_SECONDS:
        forget()
        start = time.perf_counter()
        action()
        times.append(time.perf_counter() - start)
    return min(times)


def forget() -> None:
    """Empty polycert's caches of results, so that a repeat does all the work again."""
    for name, module in list(sys.modules.items()):
        if name.startswith(("polycert.", "polycert_checker.")):
            for member in vars(module).values():
                if hasattr(member, "cache_clear") and member.cache_info().maxsize is not None:
                    member.cache_clear()


def certificate_of(goals: str, digits: int = 12) -> str:
    """Parse, prove, print and check in this process. Every claim must be verified."""
    certificate = certify(goals, digits=digits)
    if failed := [each for each in certificate.verdicts if each.status != "verified"]:
        raise RuntimeError(f"{failed[0].statement} is {failed[0].status}: {failed[0].detail}")
    return certificate.text


def prove_seconds(goals: str, digits: int = 12) -> float:
    certificate_of(goals, digits)  # loads the family's modules
    return seconds(lambda: certificate_of(goals, digits))


def check_seconds(certificate: str) -> float:
    def check() -> None:
        if {verdict.status for verdict in check_text(certificate)} != {"verified"}:
            raise RuntimeError("the certificate does not verify")

    check()
    return seconds(check)


def installed(command: str) -> str:
    """The path of one of polycert's commands in this environment."""
    return str(Path(sys.executable).with_name(command))


def command_seconds(line: Sequence[str | Path], repeats: int = 15) -> float:
    return seconds(lambda: subprocess.run(line, check=True, capture_output=True), repeats)


def peak_megabytes(line: Sequence[str | Path]) -> float:
    """The largest resident size of a command or any of its workers."""
    script = (
        "import resource, subprocess, sys; subprocess.run(sys.argv[1:], capture_output=True);"
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    size = int(subprocess.check_output([sys.executable, "-c", script, *line]))
    return size / (2**20 if sys.platform == "darwin" else 2**10)


def duration(time: float) -> str:
    return f"{time:.3g} s" if time >= 0.9995 else f"{1000 * time:.3g} ms"


def print_table(title: str, columns: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    print(f"\n### {title}\n\n| {' | '.join(columns)} |\n{'|---' * len(columns)}|")
    for row in rows:
        print("| " + " | ".join(cell.replace("|", "\\|") for cell in row) + " |", flush=True)
