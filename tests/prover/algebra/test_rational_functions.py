"""Exact decisions, named counterexamples and holes for rational functions."""

import random

import pytest
import sympy

from polycert.search import Unproved
from support import check, filled, holds, proof_of


@pytest.mark.parametrize(
    ("claim", "shown"),
    [
        ("forall x in R: x^2*(x - 3)^2 > 0", "at x = 0: 0 = 0"),
        ("forall x in [0, 2]: (x^2 - 2)^2 > 0", "at x = sqrt(2)"),
        ("forall x in [-3, 0]: x^3 != -2", "at x = -2^(1/3)"),
        ("forall x in [0, 3]: x^2 + x != 1", "at x = -1/2 + sqrt(5/4)"),
        ("forall x in [2, inf): -2/x <= -1e-400", "e400"),
        ("forall x in R: (x^5 - x - 1)^2 > 0", "at x near 1.167303978"),
        ("forall j in 0..10^18: (j - 10^17)^2 > 0", "at j = 1e17"),
    ],
)
def test_a_counterexample_is_named(claim, shown):
    proof = proof_of(claim)
    assert proof.startswith("not ")
    assert shown in check(claim, proof)


def test_an_undefined_point_is_named():
    with pytest.raises(Unproved, match="division by zero at x = 1/3"):
        proof_of("forall x in [0, 1]: 1/(3*x - 1)^2 >= 0")


def test_a_huge_degree_is_left_to_cells():
    assert holds("forall x in [0, 1]: (1 - x)^(10^6) >= 1 - 10^6*x")


@pytest.mark.parametrize(
    ("claim", "value"),
    [
        ("forall x in R: x^2 + 1 >= ?*abs(x)", "2"),
        ("forall x in (0, inf): x + 2/x >= ?", "2.82842712474"),
        ("forall x in (0, inf): 1/x >= ?", "0"),
        ("forall x in (0, 1]: (x + x^2)/x >= ?", "1"),
        ("exists x in [0, 1): x^2 >= ?", "0.999999999999"),
        ("forall j in 0..10^6 + 1: j*(10^6 + 1 - j) <= ?", "250000500000"),
        ("forall x in [0, ?]: x^3 - x <= 1", "1.32471795724"),
    ],
)
def test_holes(claim, value):
    assert filled(claim) == (value, ["it", "it_sharp"])


def test_signs_agree_with_sympy_s_count_of_roots():
    rng, x = random.Random(5), sympy.Symbol("x")
    for _ in range(60):
        poly = sympy.Poly([rng.randint(1, 9), *(rng.randint(-9, 9) for _ in range(5))], x)
        low = rng.randint(-3, 1)
        has_root = poly.count_roots(low, low + 2) > 0
        assert holds(f"exists x in [{low}, {low + 2}]: {poly.as_expr()} == 0") == has_root
        assert holds(f"forall x in [{low}, {low + 2}]: ({poly.as_expr()})^2 > 0") != has_root
