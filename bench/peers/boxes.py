"""Freshly drawn box problems in 2 to 8 variables, beside z3 and CoqInterval."""

import re
import shutil
import subprocess
import tempfile
import time
from collections.abc import Iterator
from fractions import Fraction
from pathlib import Path
from random import Random

import z3

from audit.peers import in_z3
from bench.draws.boxes import OnBox, polynomial, transcendental
from bench.measure import Row, prove_seconds
from polycert.certify import certify
from polycert_grammar.parser import parse_claim

CAP = 5  # seconds, at which a peer that has not finished is counted
COUNTS = range(2, 9)


def bounds(problem: OnBox) -> list[str]:
    """Below the minimum by a relative 1e-6, and by 1e-12."""
    [found, *_] = certify(f"claim it: {problem.claim('?')}", digits=15).verdicts
    least = Fraction(found.value)
    size = abs(least) or Fraction(1)
    near = (least - size / 10**power for power in (6, 12))
    return [str(each.limit_denominator(10**p)) for each, p in zip(near, (6, 12), strict=True)]


def z3_seconds(claim: str) -> float:
    solver = z3.SolverFor("QF_NRA")
    solver.set(timeout=1000 * CAP)
    solver.add(in_z3(parse_claim(claim)))
    start = time.perf_counter()
    verdict = solver.check()
    if verdict == z3.sat:
        raise RuntimeError(f"z3 refutes {claim}")
    return min(time.perf_counter() - start, CAP) if verdict == z3.unsat else CAP


def coq_seconds(problem: OnBox, bound: str) -> float | None:
    """The time of the tactic alone, without `Qed`."""
    if shutil.which("coqc") is None:
        return None
    names = [f"x{k}" for k in range(1, len(problem.ends) + 1)]
    ranges = [f"{a} <= {x} <= {b} ->" for x, (a, b) in zip(names, problem.ends, strict=True)]
    options = ", ".join(f"i_bisect {name}" for name in names)
    script = f"""Require Import Reals. From Interval Require Import Tactic. Open Scope R_scope.
        Goal forall x, 0 <= x <= 1 -> exp x <= 3. intros. interval. Qed.
        Goal forall {" ".join(names)}, {" ".join(ranges)} {bound} <= {problem.function}.
        intros. Timeout {CAP} Time interval with ({options}, i_autodiff x1, i_depth 200).
        Abort."""
    with tempfile.TemporaryDirectory() as folder:
        (source := Path(folder, "bound.v")).write_text(script)
        done = subprocess.run(["coqc", source], capture_output=True, text=True, timeout=120)
    if "Timeout" in done.stderr:
        return CAP
    done.check_returncode()
    return float(re.findall(r"transaction in ([\d.]+) secs", done.stdout)[0])


def rows() -> Iterator[Row]:
    rng, by_z3, by_coq, by_margin = Random(), [], [], []
    for count in COUNTS:
        for draw in (polynomial, transcendental):
            problem, name = draw(rng, count), f"{draw.__name__} in {count} variables"
            wide, thin = bounds(problem)
            ours, finer = (prove_seconds(f"claim it: {problem.claim(b)}") for b in (wide, thin))
            by_margin.append(Row(name, finer, "", ours))
            if draw is polynomial:
                by_z3.append(Row(name, ours, "z3", z3_seconds(problem.claim(wide))))
            by_coq.append(Row(name, ours, "CoqInterval", coq_seconds(problem, wide)))
            for row in [*by_z3[-1:] * (draw is polynomial), by_coq[-1]]:
                yield row._replace(remark="stopped unfinished" * (row.theirs == CAP))
    yield _total("The polynomial ones together", by_z3, "z3", 2)
    yield _total("All together", by_coq, "CoqInterval", 10)
    yield _total("All at a margin of 1e-12", by_margin, "polycert at 1e-6", 1 / 5)


def _total(name: str, parts: list[Row], peer: str, target: float) -> Row:
    theirs = sum(row.theirs or 0 for row in parts)
    return Row(name, sum(row.ours for row in parts), peer, theirs or None, target)
