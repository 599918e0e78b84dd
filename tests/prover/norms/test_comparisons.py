"""Comparisons end to end, against known constants and independent computations."""

import math
import random
from fractions import Fraction

import mpmath
import numpy as np
import pytest
from numpy.polynomial.chebyshev import chebval, chebvander
from scipy.optimize import linprog

from polycert.certify import certify
from polycert.provers.norms.extremal import extremal
from polycert.search import Unproved
from polycert_grammar.parser import parse_claim
from support import filled, holds, proof_of


def compared(degree, left, right, constant="?"):
    return f"forall q in poly({degree}): {left} <= {constant} * {right}"


def grid(degree, gaps, constant="?"):
    sups = f"sup(abs(q(x)), x in [0, {gaps}])", f"sup(abs(q(j)), j in 0..{gaps})"
    return compared(degree, *sups, constant)


def sharp(claim, digits=12):
    value, names = filled(claim, digits)
    assert names == ["it", "it_sharp"]
    return float(Fraction(value))


UNIT = "sup(abs(q(x)), x in [-1, 1])"
AREA = "integral(abs(q(x))*exp(-x^2), x in {})"
GAUSSIAN = "sup(abs(q(x))*exp(-x^2), x in {})"


@pytest.mark.parametrize(
    ("claim", "known"),
    [
        (grid(2, 2), 5 / 4),
        (grid(0, 5), 1),
        (grid(3, 3), (7 + 14 * math.sqrt(7)) / 27),  # the Lebesgue constant of four points
        (grid(10, 150), 1.02329777851),
        (compared(7, "abs(q(2))", UNIT), 5042),  # Chebyshev
        (compared(7, "sup(abs(q'(x)), x in [-1, 1])", UNIT), 49),  # A. Markov
        (compared(8, "abs(q'(0))", UNIT), 7),  # Bernstein, at an even degree
        (compared(3, UNIT, "sup(abs(q(x))*sqrt(1 - x^2), x in [-1, 1])"), 4),  # Schur
        (compared(2, "abs(q'(0))", "E[abs(q(x)), x ~ normal]"), math.sqrt(math.pi / 2)),
        (compared(1, "abs(q(0))", "E[abs(q(x)), x ~ laplace]"), 1),
        (compared(4, "abs(q(1))", "E[abs(q(j)), j ~ binom(4, 1/3)]"), 81 / 32),
        (
            compared(
                20,
                GAUSSIAN.format("(-inf, -2*sqrt(20)] union [2*sqrt(20), inf)"),
                GAUSSIAN.format("[-sqrt(20), sqrt(20)]"),
            ),
            1.29767826721e-19,
        ),
    ],
)
def test_known_constants(claim, known):
    assert sharp(claim) == pytest.approx(known, rel=2e-11)


@pytest.mark.parametrize(
    "claim",
    [
        grid(47, 65),  # most neighbouring integers are samples
        compared(
            24,
            "abs(q(1003))",
            "sup(abs(q(x))*exp(-(x - 1000)^2), x in [998, 1002])",
        ),  # the coefficients cancel heavily
    ],
)
def test_awkward_constants_are_sharp(claim):
    assert sharp(claim) > 1


def test_more_digits_than_a_double_has():
    value, _ = filled(grid(3, 3), digits=40)
    with mpmath.workdps(60):
        assert 0 < mpmath.mpf(value) - (7 + 14 * mpmath.sqrt(7)) / 27 < 1e-39


@pytest.mark.parametrize("seed", range(8))
def test_a_point_against_a_weighted_range_agrees_with_a_linear_program(seed):
    draw = random.Random(seed)
    degree, gaps, order = draw.randint(1, 6), draw.randint(8, 30), seed % 2
    at, by_sum = draw.randint(-4, 2 * gaps + 4) / 2, seed % 4 > 1
    weights = 1 / (1 + np.arange(gaps + 1) / 7)
    rows = chebvander(np.linspace(-1, 1, gaps + 1), degree) * weights[:, None]
    basis = np.polynomial.chebyshev.chebder(np.eye(degree + 1), order, scl=2 / gaps)
    target = chebval(2 * at / gaps - 1, basis)
    # The dual: write the functional as a combination of the samples, of least size.
    if by_sum:
        box = np.block([[sign * np.eye(gaps + 1), -np.ones((gaps + 1, 1))] for sign in (1, -1)])
        equal, costs = np.c_[rows.T, np.zeros(degree + 1)], [0] * (gaps + 1) + [1]
        best = linprog(costs, box, np.zeros(len(box)), equal, target, bounds=(None, None))
    else:
        best = linprog(np.ones(2 * gaps + 2), A_eq=np.c_[rows.T, -rows.T], b_eq=target)
    right = f"{'sum' if by_sum else 'sup'}(abs(q(j))/(1 + j/7), j in 0..{gaps})"
    left = "abs(q" + "'" * order + f"({at}))"
    assert sharp(compared(degree, left, right)) == pytest.approx(best.fun, rel=1e-7)


@pytest.mark.parametrize(("degree", "power", "order"), [(4, 1.5, 1), (3, 0.5, 1), (5, 2, 0)])
def test_no_polynomial_beats_a_certified_constant_and_the_extremal_one_meets_it(
    degree, power, order
):
    weight = f"exp(-abs(x)^{power})"
    left = "sup(abs(q" + "'" * order + f"(x))*{weight}, x in R)"
    claim = compared(degree, left, f"integral(abs(q(x))*{weight}, x in R)")
    constant, draw = sharp(claim, 6), np.random.default_rng(degree)
    best = np.array([float(c) for c in extremal(parse_claim(claim), 6).polynomial.coeffs()])
    u = np.linspace(-1, 1, 40_001)
    x = u**3 * 60 ** (1 / power)
    w = np.exp(-(np.abs(x) ** power))

    def ratio(coefficients):
        q = np.polynomial.Polynomial(coefficients)
        return np.max(np.abs(q.deriv(order)(x)) * w) / np.trapezoid(np.abs(q(x)) * w, x)

    assert ratio(best) == pytest.approx(constant, rel=1e-4)
    for spread in (1e-3, 1e-2, 0.1, 1, 10) * 6:
        assert ratio(best * (1 + spread * draw.normal(size=len(best)))) < constant * (1 + 1e-5)


def test_no_random_polynomial_beats_the_constant_on_evenly_spaced_points():
    constant, draw = sharp(grid(6, 20)), np.random.default_rng(1)
    fine = chebvander(np.linspace(-1, 1, 2001), 6) @ draw.normal(size=(7, 2000))
    assert 1.05 < np.max(np.abs(fine).max(axis=0) / np.abs(fine[::100]).max(axis=0)) <= constant


SMALL, POINTS = "sup(abs(q(x)), x in [0, 10])", "sup(abs(q(j)), j in 0..10)"


@pytest.mark.parametrize(
    ("claim", "truth"),
    [
        (grid(1000, 1_500_000, "3/2"), True),
        (grid(1000, 1_500_000, "0.999"), False),
        (grid(1000, 700_000, "3"), True),
        (grid(10, 9, "1e100"), False),
        (grid(5, 10, "0"), False),
        (f"forall q in poly(5): {SMALL} < 100 * {POINTS}", False),
        (f"forall q in poly(5): {POINTS} >= {SMALL}/1.35", True),
        (f"exists q in poly(5): {SMALL} > 1.34 * {POINTS}", True),
        (f"exists q in poly(5): {SMALL} > 1.35 * {POINTS}", False),
        (f"forall q in poly(5): forall x in [0, 10]: abs(q(x)) <= 1.34 * {POINTS}", False),
        (f"forall q in poly: {SMALL} <= 1e6 * {POINTS}", False),
        (f"forall q in poly: {POINTS} <= {SMALL}", True),
        (f"forall q in poly: abs(q(2)) <= 1000 * {UNIT}", False),
        (compared(5, "sup(abs(q(x)), x in R)", POINTS, "1e9"), False),
        (compared(3, "abs(q(0))", "sup(abs(q'(x)), x in [0, 1])", "9"), False),
        (
            compared(5, "sup(abs(q(x)), x in [0, 1])", "sup(abs(q(1 - j/10)), j in 0..10)", "1.35"),
            True,
        ),
        (
            compared(6, "sup(abs(q'(x)), x in [0, 10])", "sup(abs(q'(j)), j in 0..10)", "1.34"),
            False,
        ),
        (compared(6, GAUSSIAN.format("R"), GAUSSIAN.format("[-3, 3]"), "1"), True),
        (compared(4, "E[abs(q(x)), x ~ normal]", UNIT, "18"), True),
        (compared(4, "E[abs(q(x)), x ~ normal]", UNIT, "15"), False),
        (compared(4, AREA.format("R"), AREA.format("[-3, 3]"), "1.05"), True),
        (compared(4, AREA.format("R"), AREA.format("[-3, 3]"), "1.001"), False),
        (compared(4, "abs(q(0))", "integral(abs(q(x))/(1 + x^2), x in [-2, 2])", "0.81"), True),
        (compared(4, "abs(q(0))", "integral(abs(q(x))/(1 + x^2), x in [-2, 2])", "0.8"), False),
        (compared(9, "abs(q'(0))", "E[abs(q(x)), x ~ exppower(1/50)]", "1e-9"), True),
    ],
)
def test_verdicts(claim, truth):
    assert holds(claim) == truth


def test_shifting_and_scaling_leave_the_constant():
    shifted = "integral(abs(q(x))*exp(-(x - 100)^2/50), x in R)"
    plain = sharp(compared(5, "abs(q'(0))", "E[abs(q(x)), x ~ normal]"))
    moved = sharp(compared(5, "abs(q'(100))", shifted))
    assert moved * 25 * math.sqrt(2 * math.pi) == pytest.approx(plain, rel=1e-10)


@pytest.mark.parametrize(
    ("claim", "value"),
    [
        (grid("?", 600, "3/2"), "42"),
        (grid("?", 6, "1000"), "6"),
        (compared(2, "? * sup(abs(q(x)), x in [0, 2])", "sup(abs(q(j)), j in 0..2)", "1"), "0.8"),
        (compared(2, "sup(abs(q(x)), x in [0, ?])", UNIT, "17"), "3"),
    ],
)
def test_other_holes(claim, value):
    assert filled(claim) == (value, ["it", "it_sharp"])


def test_the_right_side_may_use_the_point():
    claim = f"forall q in poly(6): forall y in [1, inf): abs(q(y)) <= (2*y)^6 * {UNIT}"
    assert holds(claim)


def test_no_constant_fills_the_hole_when_there_are_too_few_points():
    assert [each.status for each in certify(f"claim it: {grid(6, 5)}").verdicts] == ["refuted"]


@pytest.mark.parametrize(
    ("claim", "advice"),
    [
        ("forall q in poly: abs(q'(0)) <= E[abs(q(x)), x ~ exppower(1/2)]", r"poly\(d\)"),
        (f"forall q in poly(5): {SMALL}/{POINTS} <= 2", "undefined at q = 0"),
        (compared(4, "abs(q'(0))", "sup(abs(q(x))/(1 + x^2), x in R)", "99"), "infinite"),
        (compared(5, "abs(q'(0))", UNIT, "5"), "leave some room"),
        (compared(2, "abs(q(0))", "integral(abs(q(x))*(cosh(x) - x), x in R)", "30"), "too large"),
    ],
)
def test_what_is_not_decided_says_why(claim, advice):
    with pytest.raises(Unproved, match=advice):
        proof_of(claim)


def test_the_extremal_polynomial_outside_an_interval_is_chebyshevs():
    best = extremal(parse_claim(compared(3, "abs(q(2))", UNIT)))
    assert [float(c) for c in best.polynomial.coeffs()] == pytest.approx([0, -3, 0, 4], abs=1e-9)
    assert [float(x) for x in best.samples] == pytest.approx([-1, -0.5, 0.5, 1], abs=1e-6)
    assert best.place == 2


def test_a_proof_does_not_depend_on_what_was_proved_before():
    from bench.measure import forget

    forget()
    first = proof_of(grid(6, 40, "1.2"))
    forget()
    filled(grid(6, 40))
    assert proof_of(grid(6, 40, "1.2")) == first


@pytest.mark.parametrize("weight", ["exp(-x^2)", "exp(-(x - 1/3)^2)"])
def test_a_sup_on_a_symmetric_set_is_the_larger_of_its_halves(weight):
    halves = "[-3, -1/2)", "(1/2, 3]"
    left = f"sup(abs(q'(x))*{weight}, x in {{}})".format
    each = [sharp(compared(3, left(half), AREA.format("R")), 6) for half in halves]
    assert sharp(compared(3, left(" union ".join(halves)), AREA.format("R")), 6) == max(each)
