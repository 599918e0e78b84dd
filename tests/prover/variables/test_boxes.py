"""Branch and bound, on problems whose least values are published."""

import math

import mpmath
import pytest

from polycert.provers.variables import boxes
from support import filled, holds, proof_of


def cube(count, low, high):
    return "forall " + ", ".join(f"x{k} in [{low}, {high}]" for k in range(1, count + 1))


# Minima from Jamil and Yang, "A literature survey of benchmark functions", 2013.
CAMEL = f"{cube(2, -3, 3)}: (4 - 2.1*x1^2 + x1^4/3)*x1^2 + x1*x2 + (4*x2^2 - 4)*x2^2"
TRID = f"{cube(6, -36, 36)}: sum_of_squares - x1*x2 - x2*x3 - x3*x4 - x4*x5 - x5*x6".replace(
    "sum_of_squares", " + ".join(f"(x{k} - 1)^2" for k in range(1, 7))
)


@pytest.mark.parametrize(
    ("claim", "true", "false"),
    [
        (f"{CAMEL} >=", "-1.0316285", "-1.0316284"),
        (f"{TRID} >=", "-50 - 1e-20", "-50 + 1e-20"),
        (f"{cube(2, 0, 1)}: sqrt(x1) + sqrt(x2) - x1 - 2*x2 <=", "0.375001", "0.374999"),
        (f"{cube(2, -1, 1)}: abs(x1 - x2) + cos(x1) + abs(x1 + 0.3) >=", "0.9553", "0.9554"),
        ("forall x in R, y in R where x^2 + y^2 <= 1: exp(x + y) <=", "4.113251", "4.11325"),
        ("forall n in 1..50, x in [0, 1]: n*x*(1 - x)^n <=", "0.3643", "0.3642"),
        ("forall x in [0, 2], y in [0, x]: sin(y) - x/2 <=", "0.342427", "0.342426"),
        ("not exists n in 40..63, k in 1..n: binomial(n, k) >=", "2^60", "2^59"),
    ],
)
def test_a_bound_is_proved_and_its_twin_refuted(claim, true, false):
    assert holds(f"{claim} {true}")
    assert not holds(f"{claim} {false}")


def test_a_thin_margin_costs_no_more_boxes():
    wide, thin = (proof_of(f"{CAMEL} >= {bound}") for bound in ("-1.03163", "-1.031628453491"))
    assert thin.count(",") < 1.2 * wide.count(",")


@pytest.mark.parametrize(
    ("hypothesis", "least"),
    [
        ("x1 + x2 + x3 + x4 >= 1", 4 * math.exp(1 / 4)),
        ("x1^2 + x2^2 + x3^2 + x4^2 <= 1", 4 * math.exp(-1 / 2)),
    ],
)
def test_one_sum_of_gaps_serves_a_whole_convex_problem(hypothesis, least):
    """By symmetry and convexity, the least value has equal coordinates."""
    claim = f"{cube(4, -1, 1)} where {hypothesis}: exp(x1) + exp(x2) + exp(x3) + exp(x4) >="
    value, _ = filled(f"{claim} ?")
    assert float(value) == pytest.approx(least, rel=1e-11)
    assert proof_of(f"{claim} {value}").count(",") < 60


def test_the_least_value_in_a_corner_that_has_no_formula():
    """The two edges meet at the lesser positive root of x^3 - 5*x + 1."""
    root = mpmath.findroot(lambda x: x**3 - 5 * x + 1, 0.2)
    claim = f"{cube(2, 0, 5)} where x1*x2 >= 1 and x1^2 + x2 <= 5: x1 + sin(x2)/100 >= ?"
    value, names = filled(claim)
    assert float(value) == pytest.approx(float(root + mpmath.sin(1 / root) / 100), rel=1e-11)
    assert names == ["it", "it_sharp"]


def test_a_sum_of_independent_parts_is_bounded_part_by_part():
    wells = " + ".join(f"(x{k}^4 - 16*x{k}^2 + 5*x{k})/2" for k in range(1, 9))
    claim = f"{cube(8, -5, 5)}: {wells} >="
    assert holds(f"{claim} -313.32933")
    assert not holds(f"{claim} -313.32932")


LINKED = (
    "x1^4 + 2*x2^2 + 3*x4^4 + x5^4 - x4/5 + 1.2*x5 - 0.7*x4*x1*x2"
    " - 1.9*sqrt(1 + (1.3*x1 + 2.6*x4)^2) - 1.2*sqrt(1 + (2.1*x2 - 1.3*x5)^2)"
)


@pytest.mark.parametrize("by_parts", [False, True])
def test_a_lone_variable_with_a_flat_minimum_changes_nothing(monkeypatch, by_parts):
    if by_parts:
        monkeypatch.setattr(boxes, "FEW_BOXES", 0)
        monkeypatch.setattr(boxes, "SOME_BOXES", 0)
    sets = cube(5, -1, 1.1)
    least, _ = filled(f"{sets.replace('x3 in [-1, 1.1], ', '')}: {LINKED} >= ?")
    proof = proof_of(f"{sets}: {LINKED} + 2*x3^4 >= {least}")
    assert ("instance" in proof) == by_parts
    assert "box" in proof
