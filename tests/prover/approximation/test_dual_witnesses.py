"""The witnesses against numerical quadrature, and the errors against other methods."""

import math
from itertools import pairwise

import mpmath
import numpy as np
import pytest
from scipy.optimize import linprog

from polycert import search
from polycert.provers.approximation import interior_point, results
from polycert_grammar.parser import parse_claim
from support import proof_of

NODES, WEIGHTS = np.polynomial.legendre.leggauss(16)


def quadrature(power, reach, breaks=(), panels=4000):
    """Nodes and weights for dx, out to |x|^power = reach, with panels that end at the breaks."""
    radii = (reach * np.linspace(0, 1, panels) ** 2) ** (1 / power)
    cuts = np.unique(np.concatenate([-radii, radii, breaks]))
    halves = np.diff(cuts)[:, None] / 2
    return (cuts[:-1, None] + halves * (1 + NODES)).ravel(), (halves * WEIGHTS).ravel()


def proved_witness(claim):
    finding = search.settle(parse_claim(claim))
    assert finding.holds
    return results.witness(parse_claim(claim), finding.step), finding.step


def assert_orthogonal(g, x, dx, degree):
    for k in range(degree + 1):
        terms = g * dx * (x / 10) ** k
        assert abs(terms.sum()) < 1e-8 * np.abs(terms).sum(), k


@pytest.mark.parametrize(
    ("power", "degree", "threshold"),
    [(2, 8, 0), (1, 5, 0.5), (0.5, 9, 0), (0.75, 6, -2), (2, 3, 4)],
)
def test_steps_are_orthogonal_and_give_the_floor(power, degree, threshold):
    error = f"E[abs(q(x) - sgn(x - {threshold})), x ~ exppower({power})]"
    claim = f"forall q in poly({degree}): {error} > "
    [best] = results.errors_by_degree(parse_claim(claim + "?"), [degree])
    witness, proof = proved_witness(claim + f"{0.999 * best}")
    ends = [float(end.value) for end in proof.fields["ends"]]
    x, dx = quadrature(power, 100, [*ends, threshold])
    g = witness.ratio(x) * witness.weight(x)
    assert witness.weight(x) @ dx == pytest.approx(1)
    assert np.abs(witness.ratio(x)).max() <= 1
    assert_orthogonal(g, x, dx, degree)
    assert (np.sign(x - threshold) * g) @ dx == pytest.approx(witness.floor, rel=1e-6)


@pytest.mark.parametrize(
    ("power", "threshold", "bound"),
    [
        (0.5, 0, 0.5),
        (0.5, 0, 0.66),
        (0.75, 0, 0.37),
        (0.25, 0, 0.85),
        (0.5, 2, 0.41),
        (0.6, -1, 0.1),
    ],
)
def test_waves_are_orthogonal_and_give_the_floor(power, threshold, bound):
    claim = (
        f"forall q in poly: E[abs(q(x) - sgn(x - {threshold})), x ~ exppower({power})] >= {bound}"
    )
    witness, _ = proved_witness(claim)
    x, dx = quadrature(power, 160, [threshold])
    g = witness.ratio(x) * witness.weight(x)
    assert 0.99 < np.abs(witness.ratio(x)).max() <= 1
    assert_orthogonal(g, x, dx, 10)
    assert (np.sign(x - threshold) * g) @ dx == pytest.approx(witness.floor, rel=1e-6)
    assert witness.floor >= bound - 1e-15


@pytest.mark.parametrize("start", [-1, 0.5])
def test_a_sup_witness_has_the_area_that_the_checker_bounds(start):
    weight = "3*exp(-2*abs(x)^(1/2))"
    claim = f"forall q in poly: sup(abs(q(x) - max({start}, min(1, x))) * {weight}, x in R) >= ?"
    witness = results.witness(parse_claim(claim))
    x, dx = quadrature(0.5, 200, [start, 1])
    g = witness.ratio(x) * witness.weight(x)
    assert_orthogonal(g, x, dx, 8)
    floor = (np.clip(x, start, 1) * g) @ dx / (np.abs(witness.ratio(x)) @ dx)
    assert 0.9 * floor < witness.floor <= floor


def test_degree_one_under_the_normal_law_has_a_closed_form():
    # The witness changes sign at the median of |x|·w, where exp(-x²/2) = 1/2.
    expected = 2 * math.erf(math.sqrt(math.log(2))) - 1
    claim = parse_claim("forall q in poly: E[abs(q(x) - sgn(x)), x ~ normal] >= ?")
    assert results.errors_by_degree(claim, [0, 1, 2]) == pytest.approx(
        [1, expected, expected], rel=1e-11
    )


def test_the_best_polynomial_has_the_best_error():
    claim = parse_claim("exists q in poly(4): E[abs(q(x) - sgn(x - 1)), x ~ laplace] <= ?")
    coefficients = [
        mpmath.mpf(int(c.p)) / int(c.q) for c in results.best_polynomial(claim).coeffs()
    ]

    def error(x):
        return mpmath.polyval(coefficients[::-1], x) - mpmath.sign(x - 1)

    roots = [
        root.real
        for level in (1, -1)
        for root in mpmath.polyroots([*coefficients[:0:-1], coefficients[0] - level], extraprec=99)
    ]
    cuts = sorted([-mpmath.inf, mpmath.inf, 0, 1, *roots])
    total = sum(
        abs(mpmath.quad(lambda x: error(x) * mpmath.exp(-abs(x)) / 2, c)) for c in pairwise(cuts)
    )
    assert results.errors_by_degree(claim, [4]) == pytest.approx([float(total)], rel=1e-10)


def test_a_floor_of_zero_has_no_witness():
    claim = "forall q in poly: E[abs(q(x) - sgn(x)), x ~ normal] >= 0"
    assert proof_of(claim).startswith("nonnegative_error")
    with pytest.raises(search.Unproved, match="has no witness"):
        proved_witness(claim)


@pytest.mark.parametrize("seed", range(3))
def test_fits_agree_with_the_simplex(seed):
    rng = np.random.default_rng(seed)
    matrix, target, objective = rng.normal(size=(60, 5)), rng.normal(size=60), rng.normal(size=5)
    least = -linprog(-target, A_eq=matrix.T, b_eq=np.zeros(5), bounds=(-1, 1)).fun
    residual = matrix @ interior_point.least_absolute(matrix, target) - target
    assert np.abs(residual).sum() == pytest.approx(least, rel=1e-4)
    most = -linprog(-objective, np.vstack([matrix, -matrix]), np.ones(120), bounds=(None, None)).fun
    solution = interior_point.maximise_within_one(matrix, objective)
    assert objective @ solution == pytest.approx(most, rel=1e-4)
    assert np.abs(matrix @ solution).max() <= 1 + 1e-9
