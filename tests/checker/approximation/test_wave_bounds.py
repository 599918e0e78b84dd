"""The bounds on a sum of waves hold for arbitrary waves and cuts, not only for good ones."""

import random

import numpy as np
import pytest
from flint import acb, arb, fmpq

from polycert_checker.enclosures import orthogonal_functions
from polycert_checker.enclosures.weight_moments import Weight
from polycert_checker.errors import Undecided
from polycert_checker.numbers import balls
from polycert_grammar.tree import node


@pytest.mark.parametrize("seed", range(40))
def test_height_and_area_are_upper_bounds(seed):
    rng = random.Random(seed)
    power, rate = fmpq(rng.randint(2, 9), 10), fmpq(rng.randint(1, 9), 3)
    cuts = [fmpq(cut, 2) for cut in sorted(rng.sample(range(1, 120), rng.randint(0, 3)))]

    def number(low, high):
        return fmpq(rng.randint(low, high), 10)

    with balls.precision(64):
        terms = [
            orthogonal_functions.wave_term(
                power, number(-30, 30), number(1, 30), number(3, 40), number(0, 90)
            )
            for _ in range(rng.randint(1, 5))
        ]
        height = float(orthogonal_functions.wave_height(terms, cuts))
        area = float(
            orthogonal_functions.wave_area(Weight(node(1), node(rate), fmpq(0), power), terms, cuts)
        )
    u = np.linspace(0, 12, 40_001) ** 2
    values = np.abs(
        sum((complex(a) * np.exp(complex(-float(d), float(f)) * u)).real for a, d, f in terms)
    )
    lengths = np.diff((u / float(rate)) ** float(1 / power))
    assert values.max() <= height * (1 + 1e-12)
    assert np.minimum(values[1:], values[:-1]) @ lengths <= area


def test_largest_covers_the_far_end_of_a_ball():
    assert orthogonal_functions.largest([arb(2), arb(-1, 2)]) >= 3


@pytest.mark.parametrize("broken", [arb.nan(), arb(0, "inf"), arb("-inf")])
def test_largest_hides_no_unbounded_ball(broken):
    for values in [broken], [broken, arb(1)], [arb(1), broken]:
        with pytest.raises(Undecided):
            orthogonal_functions.largest(values)


def height(terms, cut):
    """Each term is an amplitude, a decay and a frequency."""
    with balls.precision(64):
        made = [
            orthogonal_functions.Term(acb(a), fmpq(decay), arb(turn)) for a, decay, turn in terms
        ]
        return orthogonal_functions.wave_height(made, [fmpq(cut)])


@pytest.mark.parametrize("turn", [1, 2, 3, 5, 2 * np.pi, 12])
def test_a_peak_between_samples_is_covered(turn):
    """Cells have width 1, and the wave has died down by the end of the stretch."""
    u = np.linspace(0, 3, 30_001)
    wave = (1j * np.exp((1j * turn - 1 / 8) * u)).real
    assert height([(1j, fmpq(1, 8), turn)], 144) >= np.abs(wave).max()


def test_a_term_that_is_left_out_still_counts():
    assert height([(1, 1, 0), (2**-21, 1, 0)], 1) >= 1 + 2**-21


def test_a_peak_that_no_value_or_slope_shows_is_covered():
    """exp(-u/8)·(1 - cos(2πu)) is flat and 0 at the end of every cell."""
    assert height([(1, fmpq(1, 8), 0), (-1, fmpq(1, 8), 2 * np.pi)], 144) >= 2 * np.exp(-1 / 16)
