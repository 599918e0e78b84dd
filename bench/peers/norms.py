"""Comparisons of norms, beside what is done without a proof: one floating-point LP for each gap."""

import tempfile
import time
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path

from bench.measure import (
    Row,
    certificate_of,
    check_seconds,
    installed,
    peak_megabytes,
    prove_seconds,
)


def _grid(degree: int, gaps: int, constant: str = "?") -> str:
    sups = f"sup(abs(q(x)), x in [0, {gaps}])", f"sup(abs(q(j)), j in 0..{gaps})"
    return f"claim it: forall q in poly({degree}): {sups[0]} <= {constant} * {sups[1]}"


REACH = {
    "evenly spaced, d = 40, m = 400, best constant": _grid(40, 400),
    "evenly spaced, d = 1000, constant 3/2": _grid(1000, 1_500_000, "3/2"),
    "infinite-finite range, d = 100, best constant": (
        "def w(x) = exp(-x^2)\n"
        "claim it: forall q in poly(100): sup(abs(q(x))*w(x), x in (-inf, -20] union [20, inf))"
        " <= ? * sup(abs(q(x))*w(x), x in [-10, 10])"
    ),
    "slope at 0, d = 41, best constant": (
        "claim it: forall q in poly(41): abs(q'(0)) <= ? * E[abs(q(x)), x ~ exppower(1/2)]"
    ),
}


def by_linear_programs(degree: int, gaps: int) -> tuple[float, float]:
    """The largest q at the middle of a gap, and the seconds taken.

    HiGHS gets the Chebyshev basis, half of the gaps as the rest are their mirror images, and one
    model whose last basis starts the next solve.
    """
    import highspy
    import numpy as np
    from numpy.polynomial.chebyshev import chebvander

    start, size = time.perf_counter(), degree + 1
    solver, columns = highspy.Highs(), np.arange(size, dtype=np.int32)
    solver.setOptionValue("output_flag", False)
    solver.addVars(size, np.full(size, -np.inf), np.full(size, np.inf))
    for row in chebvander(np.linspace(-1, 1, gaps + 1), degree):
        solver.addRow(-1, 1, size, columns, row)
    best = 0.0
    for costs in chebvander((2 * np.arange((gaps + 1) // 2) + 1) / gaps - 1, degree):
        solver.changeColsCost(size, columns, -costs)
        solver.run()
        best = max(best, -solver.getObjectiveValue())
    return best, time.perf_counter() - start


def rows() -> Iterator[Row]:
    best, theirs = by_linear_programs(20, 600) if find_spec("highspy") else (0.0, None)
    remark = f"12 digits, both sides proved; 300 warm-started LPs give {best:.8f}, unproved"
    ours = prove_seconds(_grid(20, 600))
    yield Row("evenly spaced, d = 20, m = 600, best constant", ours, "HiGHS", theirs, 5, remark)
    for problem, goals in REACH.items():
        certificate = certificate_of(goals)
        with tempfile.TemporaryDirectory() as folder:
            (path := Path(folder, "it.cert")).write_text(certificate)
            memory = peak_megabytes([installed("polycert-check"), path])
        remark = f"certificate {len(certificate) / 1000:.1f} kB, checked in {memory:.0f} MB"
        ours, proving = check_seconds(certificate), prove_seconds(goals)
        yield Row(f"checking: {problem}", ours, "proving it", proving, 1, remark)
