"""The shifts for a bound by curvature make the matrix definite, and cost little."""

import numpy as np
import pytest
from flint import arb, fmpq

from polycert.provers.variables.shifts import cheapest_shifts


def shifts_of(matrix, radii):
    return cheapest_shifts([[arb(float(entry)) for entry in row] for row in matrix], radii)


@pytest.mark.parametrize("seed", range(10))
def test_shifts_are_enough_and_cost_about_as_little_as_even_ones(seed):
    random = np.random.default_rng(seed)
    matrix = (half := random.normal(size=(7, 7))) + half.T
    radii = [fmpq(1, 2 ** int(k)) for k in random.integers(0, 4, size=7)]
    shifts, sizes = (np.array([*map(float, each)]) for each in (shifts_of(matrix, radii), radii))
    assert np.linalg.eigvalsh(matrix + np.diag(shifts))[0] > 0
    even = -np.linalg.eigvalsh(matrix * np.outer(sizes, sizes))[0]
    assert shifts @ sizes**2 < 1.1 * 7 * even


def test_only_the_concave_variable_pays():
    first, *others = map(float, shifts_of(np.diag([-2, 1, 3, 5, 4]), [fmpq(1)] * 5))
    assert 2 < first < 2.2
    assert sum(others) < 0.05


@pytest.mark.parametrize("corner", [0, 1, float("inf")])
def test_a_matrix_that_floats_do_not_show_to_need_shifts_gets_none(corner):
    assert shifts_of(np.diag([corner, 1]), [fmpq(1)] * 2) is None
