"""The best L1 error for the sign function, against an uncertified discrete fit in HiGHS."""

import math
from collections.abc import Iterator
from functools import partial
from itertools import pairwise
from pathlib import Path
from tempfile import NamedTemporaryFile

import highspy
import numpy as np

from bench.measure import (
    Row,
    certificate_of,
    command_seconds,
    installed,
    peak_megabytes,
    prove_seconds,
    seconds,
)
from polycert.provers.approximation.results import errors_by_degree
from polycert_grammar.parser import parse_claim

LIBRARY = Path(__file__).parents[2] / "certs" / "library"
PROBLEMS = (21, 1, 2), (9, 99, 100), (31, 2, 1), (101, 1, 2)  # degree, and γ as a fraction
GRIDS = [round(1000 * math.sqrt(2) ** step) for step in range(12)]
PEER_ERROR = 5e-7  # relative, on a grid and on the next finer, as one alone may be lucky


def discrete_error(degree: int, power: float, points: int) -> float:
    """The fit at its best: odd polynomials on a half line, an orthonormal basis, the dual form."""
    roots = (np.arange(points) + 0.5) / points
    u = (40 + 2.5 * degree / power) * roots**2
    x, mass = u ** (1 / power), np.exp(-u) * u ** (1 / power) / roots
    mass /= mass.sum()
    basis = [x * mass / np.linalg.norm(x * mass)]
    for _ in range(degree // 2):
        column, earlier = basis[-1] * x * x, np.array(basis)
        for _ in range(2):
            column -= (earlier @ column) @ earlier
        basis.append(column / np.linalg.norm(column))
    solver, ones, rows = highspy.Highs(), np.ones(points), len(basis)
    solver.setOptionValue("output_flag", False)
    solver.setOptionValue("presolve", "off")
    solver.addVars(points, -ones, ones)
    solver.changeColsCost(points, np.arange(points), -mass * points)
    starts, columns = np.arange(rows) * points, np.tile(np.arange(points), rows)
    solver.addRows(
        rows, np.zeros(rows), np.zeros(rows), len(columns), starts, columns, np.ravel(basis)
    )
    solver.run()
    return float(-solver.getObjectiveValue() / points)


def rows() -> Iterator[Row]:
    yield from _against_highs()
    yield from _library()


def _library() -> Iterator[Row]:
    """A certificate may take ten times as long to check as the checker takes to start."""
    with NamedTemporaryFile("w", suffix=".cert") as small:
        print(certificate_of("claim small: 1 < 2"), file=small, flush=True)
        start_up = command_seconds([installed("polycert-check"), small.name], 5)
    for path in [*sorted(LIBRARY.glob("sign_*.cert")), LIBRARY / "bernstein_problem.cert"]:
        line = [installed("polycert-check"), str(path)]
        remark = f"{peak_megabytes(line):.0f} MB"
        yield Row(f"check {path.name}", command_seconds(line, 3), "start-up", start_up, 0.1, remark)


def _against_highs() -> Iterator[Row]:
    for degree, top, bottom in PROBLEMS:
        power, error = top / bottom, f"E[abs(q(x) - sgn(x)), x ~ exppower({top}/{bottom})]"
        claim = f"forall q in poly({degree}): {error} >= ?"
        [exact] = errors_by_degree(parse_claim(claim), [degree])
        errors = ((grid, abs(discrete_error(degree, power, grid) / exact - 1)) for grid in GRIDS)
        for (points, reached), (_, after) in pairwise(errors):  # noqa: B007
            if max(reached, after) < PEER_ERROR:
                break
        yield Row(
            f"L1 error of sgn, degree {degree}, γ = {power:g}",
            prove_seconds(f"claim best: {claim}", digits=8),
            "HiGHS",
            seconds(partial(discrete_error, degree, power, points)),
            target=2 if degree == 21 else None,
            remark=f"8 certified digits, both sides; HiGHS is off by {reached:.0e} at n = {points}",
        )
