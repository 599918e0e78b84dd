"""Best polynomials, proved from both sides, beside Sollya's remez and a linear program in HiGHS."""

import re
import shutil
import subprocess
from collections.abc import Iterator
from typing import NamedTuple

import highspy
import numpy as np

from bench.measure import Row, prove_seconds, seconds


class Problem(NamedTuple):
    function: str
    low: str
    high: str
    degree: int
    relative: bool
    bits: int = 165  # Sollya's default precision, or what the degree needs


PROBLEMS = [
    Problem("exp(x)", "0", "1/2", 5, True),
    Problem("sqrt(x)", "1", "4", 7, True),
    Problem("log(1 + x)", "0", "1", 10, False),
    Problem("cos(x)", "0", "3/2", 12, False),
    Problem("atan(x)", "0", "1", 16, False),
    Problem("erf(x)", "1/2", "3", 20, True),
    Problem("exp(sin(x))", "0", "2", 24, True),
    Problem("tanh(x)", "0", "4", 30, False),
    Problem("asin(x)", "0", "3/4", 35, False, 300),
    Problem("exp(x)", "-4", "4", 40, True, 300),
]
OR_SIZE, OR_DEGREE = 10**4, 80
CAP = 10  # seconds, at which a peer that has not finished is counted


def goal(problem: Problem) -> str:
    function, low, high, degree, relative, _ = problem
    error = f"q(x)/{function} - 1" if relative else f"q(x) - {function}"
    return f"claim it: exists q in poly({degree}): forall x in [{low}, {high}]: abs({error}) <= ?"


def sollya_seconds(problem: Problem) -> float | None:
    """By Sollya's own clock, to about four digits. It bounds the error of its polynomial only."""
    if shutil.which("sollya") is None:
        return None
    function, low, high, degree, relative, bits = problem
    target, weight = ("1", f"1/{function}") if relative else (function, "1")
    script = f"""prec = {bits}!; I = [{low}; {high}];
        t = time(p = remez({target}, {degree}, I, {weight}, 1e-4));
        u = time(r = supnorm(p, {function}, I, {"relative" if relative else "absolute"}, 2^-13));
        if sup(r) < 1 then print("seconds", round(t + u, 30, RN)); quit;"""
    try:
        runs = [
            subprocess.run(
                ["sollya"], input=script, capture_output=True, text=True, timeout=CAP
            ).stdout
            for _ in range(2)
        ]
    except subprocess.TimeoutExpired:
        return CAP
    return min(float(re.findall(r"seconds (\S+)", output)[0]) for output in runs)


def or_error(n: int, degree: int) -> float:
    """The dual program, which has few rows, in Chebyshev's basis."""
    basis = np.polynomial.chebyshev.chebvander(np.linspace(-1, 1, n + 1), degree).T
    matrix = np.vstack([np.hstack([basis, -basis]), np.ones(2 * n + 2)])
    values, totals = np.minimum(np.arange(n + 1), 1.0), np.eye(degree + 2)[-1]
    solver, (rows, columns) = highspy.Highs(), matrix.shape
    solver.setOptionValue("output_flag", False)
    solver.setOptionValue("presolve", "off")
    solver.setOptionValue("time_limit", float(CAP))
    solver.addVars(columns, np.zeros(columns), np.full(columns, np.inf))
    solver.changeColsCost(columns, np.arange(columns), np.hstack([-values, values]))
    starts, places = np.arange(rows) * columns, np.tile(np.arange(columns), rows)
    solver.addRows(rows, totals, totals, matrix.size, starts, places, matrix.ravel())
    solver.run()
    return float(-solver.getObjectiveValue())


def or_goal(n: int, degree: int) -> str:
    return f"claim it: forall q in poly({degree}): sup(abs(q(j) - min(j, 1)), j in 0..{n}) >= ?"


def rows() -> Iterator[Row]:
    for problem in PROBLEMS:
        kind = ("absolute", "relative")[problem.relative]
        name = f"best error of {problem.function}, degree {problem.degree}, {kind}"
        ours, sollya = prove_seconds(goal(problem), 4), sollya_seconds(problem)
        yield Row(name, ours, "Sollya", sollya, 2, "stopped unfinished" * (sollya == CAP))
    ours = prove_seconds(or_goal(OR_SIZE, OR_DEGREE), 7)
    theirs = seconds(lambda: or_error(OR_SIZE, OR_DEGREE))
    remark = "stopped unfinished" * (theirs >= CAP)
    yield Row(f"OR on 10^4 bits, degree {OR_DEGREE}", ours, "HiGHS", theirs, 2, remark)
    large = prove_seconds(or_goal(10**6, OR_DEGREE), 7)
    yield Row(f"OR on 10^6 bits, degree {OR_DEGREE}", large, "polycert on 10^4", ours)
