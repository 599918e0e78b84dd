"""Remez polynomials beside Sollya's supnorm and CoqInterval, and the cost of a huge range."""

import math
import re
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from flint import arb, arb_mat, arb_poly, fmpq

from bench.measure import Row, certificate_of, check_seconds, prove_seconds
from polycert.numerics.evaluation import Evaluator
from polycert_checker.enclosures.terms import Terms
from polycert_checker.numbers import balls
from polycert_grammar.numerals import leading_digits
from polycert_grammar.parser import parse_expression

MARGIN_BITS = 10  # each bound is about 2^-10 above the true error, the accuracy asked of Sollya
COQ_SECONDS = 8


class Problem(NamedTuple):
    function: str
    low: str
    high: str
    degree: int
    relative: bool
    in_coq: str | None = None


PROBLEMS = [
    Problem("exp(x)", "-1/4", "1/4", 3, False, "exp x"),
    Problem("sqrt(x)", "1", "2", 5, True, "sqrt x"),
    Problem("log(1 + x)", "-1/8", "1/4", 7, False, "ln (1 + x)"),
    Problem("cos(x)", "0", "3/4", 8, True, "cos x"),
    Problem("atan(x)", "0", "1/2", 11, False, "atan x"),
    Problem("erf(x)", "1/2", "2", 13, True),
    Problem("exp(sin(x))", "0", "1", 15, True, "exp (sin x)"),
    Problem("tan(x)", "0", "1/2", 18, False),
    Problem("asin(x)", "1/4", "1/2", 21, True),
    Problem("exp(x)", "-1", "1", 25, True, "exp x"),
]


def remez(problem: Problem) -> tuple[list[tuple[int, int]], float]:
    """Coefficients (m, k) for m*2^k of a nearly best polynomial, and its largest error."""
    terms, count = Terms(), problem.degree + 2
    function = terms.read(parse_expression(problem.function, "x"), {"x": terms.variable})
    with balls.precision(500):
        low, high = arb(fmpq(problem.low)), arb(fmpq(problem.high))
        steps = 200 * (count - 1)
        grid = [
            low + (high - low) * (1 - math.cos(math.pi * k / steps)) / 2 for k in range(steps + 1)
        ]
        evaluator = Evaluator([function], [terms.variable])
        values = [evaluator.values(x)[function] for x in grid]
        weights = [value if problem.relative else arb(1) for value in values]

        def errors(poly: arb_poly) -> list[float]:
            return [float((poly(x) - y) / w) for x, y, w in zip(grid, values, weights, strict=True)]

        nodes = list(range(0, steps + 1, 200))
        for _ in range(4):
            powers = [[balls.integer_power(grid[k], j) for j in range(count - 1)] for k in nodes]
            matrix = [[*powers[i], (-1) ** i * weights[k]] for i, k in enumerate(nodes)]
            *found, level = arb_mat(matrix).solve(arb_mat([[values[k]] for k in nodes])).entries()
            sizes = [abs(error) for error in errors(arb_poly(found))]
            near = [range(max(k - 60, 0), min(k + 60, steps) + 1) for k in nodes]
            nodes = [max(window, key=sizes.__getitem__) for window in near]
        bits = max(24, 24 - int(math.log2(abs(float(level)))))
        with balls.precision(bits):
            rounded = [(+each).mid() for each in found]
        worst = max(map(abs, errors(arb_poly(rounded))))
    return [(int(m), int(k)) for m, k in map(arb.man_exp, rounded)], worst


def horner(coefficients: list[str]) -> str:
    return " + x*(".join(coefficients) + ")" * (len(coefficients) - 1)


def bound(worst: float) -> str:
    mantissa, exponent = leading_digits(balls.midpoint(arb(worst * (1 + 2**-MARGIN_BITS))), 5, True)
    return f"{mantissa}e{exponent}"


def error_of(problem: Problem, polynomial: str, function: str) -> str:
    difference = f"({polynomial}) - {function}"
    return f"({difference})/({function})" if problem.relative else difference


def goal(problem: Problem, coefficients: list[tuple[int, int]], worst: float) -> str:
    error = error_of(problem, horner([f"{m:#x}p{k}" for m, k in coefficients]), problem.function)
    return f"claim it: forall x in [{problem.low}, {problem.high}]: abs({error}) <= {bound(worst)}"


def sollya_seconds(problem: Problem, coefficients: list[tuple[int, int]]) -> float | None:
    """The best of three runs, by Sollya's own clock."""
    if shutil.which("sollya") is None:
        return None
    script = f"""prec = 300!; p = {horner([f"{m}b{k}" for m, k in coefficients])}; prec = 165!;
        t = time(r = supnorm(p, {problem.function}, [{problem.low}; {problem.high}],
            {"relative" if problem.relative else "absolute"}, 2^-{MARGIN_BITS}));
        if sup(r) < 1 then print("seconds", round(t, 30, RN)); quit;"""
    runs = [
        subprocess.run(["sollya"], input=script, capture_output=True, text=True, timeout=60).stdout
        for _ in range(3)
    ]
    return min(float(re.findall(r"seconds (\S+)", output)[0]) for output in runs)


def coq_seconds(
    problem: Problem, coefficients: list[tuple[int, int]], worst: float
) -> float | None:
    """The time of the tactic alone, without `Qed`, and COQ_SECONDS if it needs more."""
    if shutil.which("coqc") is None or problem.in_coq is None:
        return None
    polynomial = horner([f"({m * fmpq(2) ** k})" for m, k in coefficients])
    options = f"i_degree {problem.degree + 3}, i_prec {40 - int(math.log2(worst))}, i_depth 30"
    script = f"""Require Import Reals. From Interval Require Import Tactic. Open Scope R_scope.
        Goal forall x, 0 <= x <= 1 -> exp x <= 3.
        intros. interval with (i_taylor x, i_prec 60). Qed.
        Goal forall x, {problem.low} <= x <= {problem.high} ->
            Rabs ({error_of(problem, polynomial, problem.in_coq)}) <= {bound(worst)}.
        intros. Timeout {COQ_SECONDS} Time interval with (i_bisect x, i_taylor x, {options}).
        Abort."""
    with tempfile.TemporaryDirectory() as folder:
        (source := Path(folder, "bound.v")).write_text(script)
        done = subprocess.run(["coqc", source], capture_output=True, text=True, timeout=120)
    if "Timeout" in done.stderr:
        return COQ_SECONDS
    done.check_returncode()
    return float(re.findall(r"transaction in ([\d.]+) secs", done.stdout)[0])


def anticoncentration(n: str) -> str:
    return (
        f"claim it: forall j in 0..{n}: "
        f"binomial({n}, j) >= 2^({n} - 6*(j - {n}/2)^2/{n}) / ({n} + 1)"
    )


def rows() -> Iterator[Row]:
    times = []
    for problem in PROBLEMS:
        coefficients, worst = remez(problem)
        text, kind = goal(problem, coefficients, worst), ("absolute", "relative")[problem.relative]
        name = f"{problem.function}, degree {problem.degree}, {kind}"
        proving, checking = prove_seconds(text), check_seconds(certificate_of(text))
        sollya = sollya_seconds(problem, coefficients)
        times.append((proving, checking, sollya or 0))
        yield Row(f"{name}: prove and check", proving, "Sollya", sollya, 2)
        yield Row(f"{name}: check", checking, "Sollya", sollya, 10)
        if problem.in_coq is not None:
            coq = coq_seconds(problem, coefficients, worst)
            remark = "stopped unfinished" if coq == COQ_SECONDS else ""
            yield Row(f"{name}: check", checking, "CoqInterval", coq, 30, remark)
    proving, checking, sollya = map(sum, zip(*times, strict=True))
    yield Row("All of these together: prove and check", proving, "Sollya", sollya or None, 10)
    yield Row("All of these together: check", checking, "Sollya", sollya or None, 10)
    small, large = (prove_seconds(anticoncentration(n)) for n in ("10^3", "10^12"))
    yield Row("anti-concentration at n = 10^12", large, "polycert at n = 10^3", small, 1 / 10)
