"""The points from which the search for a sandwich starts."""

from math import prod

import numpy as np
from flint import arb, fmpq
from numpy.polynomial.hermite_e import hermegauss

from polycert.provers.duality.meshes import gauss_nodes
from polycert_checker.numbers import balls

NORMAL = [0 if k % 2 else prod(range(1, k, 2)) for k in range(20)]


def nodes(moments):
    with balls.precision(256):
        return 0.75 + 2 * np.array(gauss_nodes([*map(arb, moments)], fmpq(3, 4), fmpq(2)))


def test_an_even_count_of_moments_gives_the_rule_of_gauss():
    assert np.allclose(nodes(NORMAL), hermegauss(10)[0])


def test_an_odd_count_is_met_with_one_point_at_the_centre():
    found = nodes(NORMAL[:9])
    powers = np.vander(found, 9, increasing=True).T
    assert np.isclose(found, 0.75).any()
    assert np.allclose(powers @ np.linalg.solve(powers[:5], NORMAL[:5]), NORMAL[:9])


def test_moments_of_no_law_give_no_points():
    assert nodes([1, 0, -1, 0]).size == 0
