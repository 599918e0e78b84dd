"""Tail bounds beside two exact LP solvers, each given the rows that suit it best."""

import re
import shutil
import subprocess
import tempfile
import time
from collections.abc import Iterator
from math import comb
from pathlib import Path

from flint import fmpq

from bench.measure import Row, command_seconds, installed, peak_megabytes, prove_seconds
from polycert.provers.tails.optimum import optimum
from polycert_checker.rules.tails.statement import Bits

N, K, THRESHOLD = 1000, 16, 580
SMALL = f"claim it: forall S ~ kwise(n = {N}, k = {K}): P[S >= {THRESHOLD}] <= 2e-6"
LARGE = {
    "n = 2^64, k = 256, one tail": "kwise(n = 2^64, k = 256): P[S >= 2^63 + 10*2^32]",
    "n = 2^128, k = 256, one tail": "kwise(n = 2^128, k = 256): P[S >= 2^127 + 10*2^64]",
    "n = 2^40, k = 32, p = 1/3, two tails": (
        "kwise(n = 2^40, k = 32, p = 1/3): P[abs(S - 2^40/3) >= 2^22]"
    ),
}
LARGE_ORDERS = {
    "n = 10^6, k = 500, one tail": "kwise(n = 10^6, k = 500): P[S >= 505000]",
    "n = 10^6, k = 2000, one tail": "kwise(n = 10^6, k = 2000): P[S >= 505000]",
    "n = 10^6, k = 2000, two tails": "kwise(n = 10^6, k = 2000): P[abs(2*S - 10^6) >= 10000]",
    "n = 10^6, k = 2000, p = 1/3, two tails": (
        "kwise(n = 10^6, k = 2000, p = 1/3): P[abs(S - 10^6/3) >= 5000]"
    ),
    "n = 1000, k = 999, one tail": "kwise(n = 1000, k = 999): P[S >= 580]",
}
SOPLEX_EXACT = (
    "--readmode=1",
    "--solvemode=2",
    "--int:syncmode=1",
    "--int:checkmode=2",
    "-f0",
    "-o0",
)


def _program(rows: list[tuple[list[int], int]]) -> str:
    """The linear program in LP format, with a variable for each value of S."""
    lines = ["Maximize", " tail: " + "\n + ".join(f"w{s}" for s in range(THRESHOLD, N + 1))]
    lines.append("Subject To")
    for j, (entries, total) in enumerate(rows):
        terms = [f"{'+-'[a < 0]} {abs(a)} w{s}" for s, a in enumerate(entries) if a]
        lines.append(f" m{j}: " + "\n ".join(terms) + f" = {total}")
    return "\n".join([*lines, "End", ""])


def _binomial_moments() -> list[tuple[list[int], int]]:
    return [([comb(s, j) << j for s in range(N + 1)], comb(N, j)) for j in range(K + 1)]


def _krawtchouk() -> list[tuple[list[int], int]]:
    def value(j: int, s: int) -> int:
        return sum((-1) ** i * comb(s, i) * comb(N - s, j - i) for i in range(j + 1))

    return [([value(j, s) for s in range(N + 1)], int(j == 0)) for j in range(K + 1)]


def _solve(line: list[str], program: str, folder: Path) -> float | None:
    """A peer's time. The law that it writes to `solution` must attain our optimum exactly."""
    if shutil.which(line[0]) is None:
        return None
    (folder / "tail.lp").write_text(program)
    start = time.perf_counter()
    subprocess.run([*line, "tail.lp"], cwd=folder, check=True, capture_output=True)
    elapsed = time.perf_counter() - start
    law = (folder / "solution").read_text().split("REDUCED COST")[0]
    weights = re.findall(r"^w(\d+)[\s=]+([\d/]+)$", law, re.MULTILINE)
    theirs = sum(fmpq(weight) for s, weight in weights if int(s) >= THRESHOLD)
    if theirs != optimum(Bits(N, K, fmpq(1, 2)), [(THRESHOLD, N)]).value:
        raise RuntimeError(f"{line[0]} finds another optimum, {theirs}")
    return elapsed


def rows() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        qsopt = _solve(["esolver", "-O", "solution", "-L"], _program(_binomial_moments()), folder)
        soplex = _solve(["soplex", *SOPLEX_EXACT, "-X=solution"], _program(_krawtchouk()), folder)
        ours, small = prove_seconds(SMALL), f"Tail at n = {N}, k = {K}"
        yield Row(f"{small}, in process", ours, "QSopt_ex", qsopt, 1000)
        yield Row(f"{small}, in process", ours, "SoPlex", soplex, 1000)
        for problem, claim in LARGE_ORDERS.items():
            ours = prove_seconds(f"claim it: forall S ~ {claim} <= ?")
            remark = f"with the worst case; the peer solves n = {N}, k = {K}"
            yield Row(f"Tail at {problem}, in process", ours, "QSopt_ex", qsopt, None, remark)
        goals, certificate = folder / "tail.claims", folder / "tail.cert"
        command = [installed("polycert"), "prove", str(goals), "-o", str(certificate)]

        def afresh() -> float:
            """`prove` keeps the proofs that it finds in its output file, so this has none."""
            return command_seconds([*command[:-1], "-"], repeats=5)

        goals.write_text(SMALL)
        yield Row(f"{small}, whole command", afresh(), "QSopt_ex", qsopt, 15)
        for problem, claim in LARGE.items():
            goals.write_text(f"claim it: forall S ~ {claim} <= ?")
            certificate.unlink(missing_ok=True)
            remark = f"{peak_megabytes(command):.0f} MB, {certificate.stat().st_size / 1000:.1f} kB"
            remark += f" with the worst case; the peer solves n = {N}, k = {K}"
            target = None if "2^128" in problem else 2
            yield Row(
                f"Tail at {problem}, whole command", afresh(), "QSopt_ex", qsopt, target, remark
            )
