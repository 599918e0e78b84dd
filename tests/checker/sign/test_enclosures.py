"""The bounds on a sum of waves hold for arbitrary waves and cuts, not only for good ones."""

import random

import numpy as np
import pytest
from flint import fmpq

from polycert_checker.arithmetic import balls, witnesses
from polycert_checker.arithmetic.weights import Weight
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
            witnesses.wave_term(power, number(-30, 30), number(1, 30), number(3, 40), number(0, 90))
            for _ in range(rng.randint(1, 5))
        ]
        height = float(witnesses.wave_height(terms, cuts))
        area = float(witnesses.wave_area(Weight(node(1), node(rate), fmpq(0), power), terms, cuts))
    u = np.linspace(0, 12, 40_001) ** 2
    values = np.abs(
        sum((complex(a) * np.exp(complex(-float(d), float(f)) * u)).real for a, d, f in terms)
    )
    lengths = np.diff((u / float(rate)) ** float(1 / power))
    assert values.max() <= height * (1 + 1e-12)
    assert np.minimum(values[1:], values[:-1]) @ lengths <= area
