"""The wider models' prover against brute force, a floating-point LP and the textbook bounds."""

from fractions import Fraction
from itertools import combinations, product
from math import comb, exp, isqrt, pi, prod, sqrt
from random import Random

import numpy as np
import pytest
from flint import fmpq
from scipy.optimize import linprog

from polycert import search
from polycert.certify import certify
from polycert.provers.models import reading, simplex
from polycert.search import Unproved
from polycert_checker.rules.models.biased import Biased
from polycert_checker.rules.tails.statement import Bits
from polycert_grammar.parser import parse_claim
from support import filled, holds


def best(claim):
    value, names = filled(claim)
    return float(value), names[-1].removeprefix("it_")


def worst_over_the_cube(values, masses, k, event, slack=0.0):
    """The largest P[event(X)] over all joint laws, by an LP with a variable for each outcome."""
    outcomes = list(product(*(range(2) for _ in values)))
    rows, means = [], []
    for size in range(1, k + 1):
        for subset in combinations(range(len(values)), size):
            rows.append([(-1) ** sum(bits[i] for i in subset) for bits in outcomes])
            means.append(prod(1 - 2 * masses[i] for i in subset))
    rows, means = np.array(rows), np.array(means)
    gains = [-event(sum(v[b] for v, b in zip(values, bits, strict=True))) for bits in outcomes]
    limits = np.concatenate([means + slack, slack - means])
    return -linprog(gains, np.vstack([rows, -rows]), limits, [[1] * len(outcomes)], [1]).fun


@pytest.mark.parametrize("seed", range(12))
def test_a_biased_optimum_is_that_of_the_lp_over_the_whole_cube(seed):
    random = Random(seed)
    n, bias = random.randint(3, 7), random.choice((0.001, 0.02, 0.3))
    k, chosen = random.randint(1, n), random.sample(range(n + 1), 2)
    event = " or ".join(f"S == {x}" for x in chosen)
    value, kind = best(f"forall S ~ kwise(n = {n}, k = {k}, bias = {bias}): P[{event}] <= ?")
    truth = worst_over_the_cube([(0, 1)] * n, [0.5] * n, k, lambda s: int(s in chosen), bias)
    assert (value, kind) == (pytest.approx(truth, abs=1e-7), "sharp")


@pytest.mark.parametrize("seed", range(8))
def test_dual_pivots_reach_the_optimum_of_primal_ones(seed, monkeypatch):
    random = Random(seed)
    n, bias = random.randint(40, 60), fmpq(1, 2 ** random.randint(3, 14))
    model = Biased(Bits(n, n - random.randint(0, 3), fmpq(1, 2)), bias)
    far, period = random.randint(n // 2, n), random.randint(2, 5)
    runs = random.choice((((far, n),), tuple((x, x) for x in range(0, n + 1, period))))
    monkeypatch.setattr(simplex, "LARGEST_ORDER", simplex.FIRST_ORDER)
    dual = simplex.solved.__wrapped__(model, runs)
    monkeypatch.undo()
    monkeypatch.setattr(simplex, "FIRST_ORDER", n)
    assert dual.value == simplex.solved.__wrapped__(model, runs).value


@pytest.mark.parametrize("seed", range(25))
def test_no_unlike_variables_beat_the_bound(seed):
    random = Random(seed)
    n, k = random.randint(3, 6), random.randint(1, 5)
    values = [(random.choice((0, 0, 0.25)), random.choice((1, 1, 0.75))) for _ in range(n)]
    masses = [random.randint(1, 9) / 16 for _ in range(n)]
    mean = sum(a + (b - a) * m for (a, b), m in zip(values, masses, strict=True))
    t = random.choice([x / 4 for x in range(4 * n + 1) if x / 4 > mean])
    model = f"kwise_bounded(n = {random.choice((n, 'inf'))}, k = {k}, mean = {mean})"
    value, _ = best(f"forall S ~ {model}: P[S >= {t}] <= ?")
    assert worst_over_the_cube(values, masses, k, lambda s: int(s >= t)) <= value + 1e-7


@pytest.mark.parametrize("seed", range(10))
def test_no_weights_beat_the_bound(seed):
    random = Random(seed)
    weights, k = [random.uniform(0.5, 1) for _ in range(7)], random.randint(2, 7)
    values = [(-w / np.linalg.norm(weights), w / np.linalg.norm(weights)) for w in weights]
    t = round(random.uniform(1, 2.5), 2)
    value, _ = best(f"forall Z ~ weighted_signs(k = {k}): P[Z >= {t}] <= ?")
    assert worst_over_the_cube(values, [0.5] * 7, k, lambda z: int(z >= t)) <= value + 1e-7


@pytest.mark.parametrize("seed", range(30))
def test_never_worse_than_either_bound_of_bellare_and_rompel(seed):
    """Both are taken with their constant C_k, which is below the 8 that is usually quoted."""
    random = Random(seed)
    k, n = 2 * random.randint(2, 16), random.randint(10, 10 ** random.randint(2, 7))
    mean = random.choice((random.randint(0, n), n // 2, random.randint(1, 9)))
    far = random.randint(1, 6 * isqrt(k * mean + k * k))
    constant = 2 * sqrt(pi * k) * exp(1 / (6 * k))
    any_length = constant * (5 / (2 * exp(1))) ** (k / 2) * ((k * mean + k * k) / far**2) ** (k / 2)
    given_length = constant * exp(-k / 2) * (n * k / far**2) ** (k / 2)
    for size, bound in (("inf", any_length), (n, min(any_length, given_length))):
        model = f"kwise_bounded(n = {size}, k = {k}, mean = {mean})"
        assert holds(f"forall S ~ {model}: P[abs(S - {mean}) >= {far}] <= {bound:.17e}")


def test_a_sparse_tail_meets_the_bound_of_schmidt_siegel_and_srinivasan():
    value, kind = best("forall S ~ kwise_bounded(n = inf, k = 8, mean = 1): P[S >= 20] <= ?")
    assert (value, kind) == (pytest.approx(1 / prod(range(13, 21)), rel=1e-11), "sharp")


def test_the_worst_rate_is_found_inside_the_range():
    value, kind = best(
        "forall p in [0.1, 0.3]: forall S ~ kwise(n = 30, k = 30, p = p): P[S == 7] <= ?"
    )
    assert (value, kind) == (
        pytest.approx(comb(30, 7) * 7**7 * 23**23 / 30**30, rel=1e-11),
        "sharp",
    )


def test_a_range_is_as_bad_as_the_worst_of_a_fine_grid_of_rates():
    body = "forall S ~ kwise(n = 20, k = 2, p = {0}/20): P[abs(S - {0}) >= {0}/2] <= ?"
    value, kind = best("forall mu in [9, 11]: " + body.format("mu"))
    grid = [best(body.format(f"({j}/12)"))[0] for j in range(108, 133)]
    assert (value, kind) == (max(grid), "sharp")


@pytest.mark.parametrize(
    ("claim", "value", "kind"),
    [
        # The first two are QSopt_ex's exact optima.
        ("forall S ~ kwise(n = 40, k = 8, bias = 2^-20): P[S >= 32] <= ?", 8.59009535e-4, "sharp"),
        (
            "exists S ~ kwise(n = 30, k = 30, bias = 2^-12): P[abs(S - 15) >= 10] >= ?",
            5.78332267e-3,
            "sharp",
        ),
        (
            "forall S ~ kwise(n = 40, k = 8, bias = ?): P[S >= 32] <= 8.590095354752e-4",
            2**-20,
            "sharp",
        ),
        ("forall S ~ kwise(n = 40, k = ?, bias = 2^-20): P[S >= 32] <= 8.6e-4", 8, "sharp"),
        ("forall S ~ kwise(n = 40, k = 8, bias = 2^-20): P[S >= ?] <= 8.6e-4", 32, "sharp"),
        ("forall S ~ kwise(n = 200, k = 200, bias = ?): P[S >= 140] <= 1e-3", None, "sharp"),
        ("forall S ~ kwise(n = 10^4, k = 10^4, bias = 1e-9): P[S >= 5400] <= ?", None, "bracket"),
        ("exists S ~ kwise(n = 28, k = 12, bias = exp(-14)): P[S > 21] >= ?", None, "sharp"),
        ("forall S ~ kwise_bounded(n = 6, k = 6, mean = 2): P[S < ?] <= 0.01", 0, "sharp"),
        ("forall S ~ kwise(n = 70, k = 70, bias = 2^-90): P[S <= ?] <= 2^-69", 0, "sharp"),
        ("forall S ~ kwise_bounded(n = 10, k = 1, mean = 3): P[S >= ?] <= 0.4", 7.5, "sharp"),
        ("forall S ~ kwise_bounded(n = 100, k = 4, mean = 30): P[S > 30] <= ?", 1, "sharp"),
        ("forall S ~ kwise_bounded(n = inf, k = 2, mean = 10): P[S >= 20.5] <= ?", None, "bracket"),
        ("forall Z ~ weighted_signs(k = 3): P[Z >= 3] <= ?", 0.1, "sharp"),
        ("forall Z ~ weighted_signs(k = 4): P[abs(Z) >= ?] <= 1/289", 5, "sharp"),
        ("forall Z ~ weighted_signs(k = ?): P[abs(Z) >= 14] <= 2^-64", 28, "bracket"),
        ("forall p in [0, 1): forall S ~ kwise(n = 8, k = 8, p = p): P[S <= 2] >= ?", 0, "sharp"),
        (
            "forall p in [0.6, 0.7): forall S ~ kwise(n = 3, k = 3, p = p): P[S == 3*p] <= ?",
            4 / 9,
            "sharp",
        ),
    ],
)
def test_holes(claim, value, kind):
    found = best(claim)
    assert found == (found[0] if value is None else pytest.approx(value, rel=1e-7), kind)


@pytest.mark.parametrize(
    ("claim", "truth"),
    [
        ("forall S ~ kwise(n = 30, k = 30, bias = 1/8): P[S % 2 == 0] <= 9/16", True),
        ("forall S ~ kwise(n = 30, k = 30, bias = 1/8): P[S % 2 == 0] < 9/16", False),
        ("exists S ~ kwise(n = 100, k = 8, bias = 1e-9): P[S >= 50] == 1/2", True),
        ("forall S ~ kwise(n = 100, k = 8, bias = exp(-20)): 0.2 <= P[S >= 50] <= 0.8", True),
        ("forall S ~ kwise(n = 10^6, k = 32, bias = 2^-200): P[S >= 507000] <= 4.18e-18", False),
        (
            "forall S ~ kwise_bounded(n = inf, k = 2, mean = 10): P[abs(S-10) >= sqrt(90)] <= 1/9",
            True,
        ),
        ("forall S ~ kwise_bounded(n = 300, k = 7, mean = 100): P[S < 50] <= 9e-5", False),
        ("forall S ~ kwise_bounded(n = 10, k = 4, mean = 0): P[S > 0] <= 0", True),
        ("exists S ~ kwise_bounded(n = 100, k = 4, mean = 30): 0.001 <= P[S >= 50] <= 0.002", True),
        ("forall t in [1, inf): forall Z ~ weighted_signs(k = 4): P[abs(Z) >= t] <= 3/t^4", True),
        ("forall t in (0, inf): forall Z ~ weighted_signs(k = 4): P[abs(Z) >= t] <= 1/t^4", False),
        ("forall n in 10..30: forall S ~ kwise(n = n, k = 2): P[S == n] <= 1/n", True),
        (
            "forall m in 5..60: forall S ~ kwise(n = 100, k = 4, p = m/100): "
            "P[abs(S - m) >= 15] < 0.03",
            True,
        ),
        ("exists p in (0, 1): exists S ~ kwise(n = 100, k = 3, p = p): P[S == 60] > 0.999", False),
        ("exists p in [0, 1]: forall S ~ kwise(n = 100, k = 4, p = p): P[S >= 60] <= 0.01", True),
    ],
)
def test_claims(claim, truth):
    assert holds(claim) == truth


@pytest.mark.parametrize(
    "claim",
    [
        "forall S ~ kwise(n = 100, k = ?, bias = 2^-10): P[S >= 70] <= 1e-9",
        "forall S ~ kwise(n = 100, k = 4, bias = ?): P[S >= 70] <= 1e-9",
        "forall S ~ kwise_bounded(n = 1000, k = ?, mean = 100): P[S >= 110] <= 1e-9",
        "forall p in [0.2, 0.3]: forall S ~ kwise(n = 30, k = ?, p = p): P[S >= 10] <= 0.05",
        "forall S ~ kwise(n = 10^6, k = ?, bias = 2^-40): P[S >= 510000] <= 2^-64",
        "forall S ~ kwise(n = 10^6, k = ?, bias = 2^-400): P[S >= 501000] <= 1e-9",
        "forall S ~ kwise(n = 400, k = ?, bias = 2^-40): P[S >= 270] <= 1e-10",
        "forall S ~ kwise_bounded(n = inf, k = ?, mean = 1000): P[S >= 1100] <= 2^-64",
        "forall Z ~ weighted_signs(k = ?): P[abs(Z) >= 3] <= 1e-9",
        "forall p in [0.2, 0.3]: forall S ~ kwise(n = 10^7, k = ?, p = p): P[S > 3003000] <= 1e-9",
    ],
)
def test_a_hole_that_nothing_fills_is_refuted(claim):
    assert [verdict.status for verdict in certify(f"claim it: {claim}").verdicts] == ["refuted"]


def test_a_bound_inside_the_bracket_is_left_open_with_both_ends():
    with pytest.raises(Unproved, match=r"between 5\.08\d*e-10 and 1\.007\d*e-9"):
        holds("forall S ~ kwise_bounded(n = 10^6, k = 16, mean = 1000): P[S >= 1250] <= 7e-10")


def test_a_law_is_read_back_with_the_models_mean():
    claim = parse_claim("exists S ~ kwise_bounded(n = 10, k = 1, mean = 3): P[S >= 7.5] >= 0.4")
    law = reading.law_of(claim, search.prove(claim))
    assert law == {fmpq(0): fmpq(3, 5), fmpq(15, 2): fmpq(2, 5)}


def test_a_diluted_law_is_read_back_with_the_mass_that_was_moved():
    claim = parse_claim("exists S ~ kwise(n = 300, k = 300, bias = 1/8): P[S == 0] > 1/8")
    law = reading.law_of(claim, search.prove(claim))
    assert (law[fmpq(0)], sum(law.values())) == (fmpq(1, 8) + fmpq(7, 2**303), 1)


def test_a_threshold_over_a_range_is_at_least_that_of_each_rate():
    body = "forall S ~ kwise(n = 100, k = 4, p = {0}): P[S >= (1 + ?)*100*{0}] <= 0.01"
    value, kind = best("forall p in [0.1, 0.2]: " + body.format("p"))
    grid = [best(body.format(f"({j}/10000)"))[0] for j in range(1000, 1060, 2)]
    assert kind == "sharp"
    assert max(grid) <= value <= max(grid) + 0.005


@pytest.mark.parametrize(
    "model",
    [
        "kwise(n = 20, k = 4, bias = 1e-6)",
        "kwise_bounded(n = 20, k = 4, mean = 1)",
        "weighted_signs(k = 8)",
    ],
)
def test_a_polynomial_is_read_back_above_the_indicator(model):
    claim = parse_claim(f"forall S ~ {model}: P[S >= 18] <= 0.02")
    poly = reading.polynomial_of(claim, search.prove(claim))
    assert all(Fraction(str(poly(x))) >= (x >= 18) for x in range(21))
    assert poly(10) < 1
