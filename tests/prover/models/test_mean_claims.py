"""Means and formulas under the models, against an exact linear program and known values."""

import random
from fractions import Fraction
from itertools import combinations
from math import comb, prod

import pytest

import polycert
from polycert.certify import certify
from polycert.search import Unproved
from support import filled, holds

SIGNS = "forall Z ~ weighted_signs(k = 4)"
FUNCTIONS = {
    "abs(S - {c})": lambda s, c: abs(s - c),
    "max(S - {c}, 0)^2": lambda s, c: max(s - c, 0) ** 2,
    "1/(S + {c})": lambda s, c: Fraction(1, s + c),
    "min(S, {c})": min,
    "(S - {c})^6": lambda s, c: (s - c) ** 6,
}


def extremes(n, k, p, function):
    """The least and greatest mean, over every vertex of the polytope of laws."""
    masses = [comb(n, s) * p**s * (1 - p) ** (n - s) for s in range(n + 1)]
    means = []
    for points in combinations(range(n + 1), k + 1):
        weights = {
            x: sum(
                mass * prod(Fraction(s - y, x - y) for y in points if y != x)
                for s, mass in enumerate(masses)
            )
            for x in points
        }
        if min(weights.values()) >= 0:
            means.append(sum(weight * function(x) for x, weight in weights.items()))
    return min(means), max(means)


def drawn(seed):
    draw = random.Random(seed)
    n, k, p = draw.randint(5, 9), draw.randint(1, 4), Fraction(draw.randint(1, 4), 5)
    return draw, (n, k, p), f"forall S ~ kwise(n = {n}, k = {k}, p = {p})"


@pytest.mark.parametrize("seed", range(20))
def test_a_mean_turns_exactly_at_the_optimum_of_the_linear_program(seed):
    draw, bits, model = drawn(seed)
    (text, function), c = draw.choice(list(FUNCTIONS.items())), draw.randint(1, 4)
    low, high = extremes(*bits, lambda s: function(s, c))
    mean = f"{model}: E[{text.format(c=c)}]"
    assert holds(f"{mean} <= {high}") and holds(f"{mean} >= {low}")
    assert not holds(f"{mean} < {high}") and not holds(f"{mean} > {low}")


@pytest.mark.parametrize("seed", range(10))
def test_the_distance_of_a_probability_turns_exactly_there_too(seed):
    draw, bits, model = drawn(seed)
    c = draw.randint(1, 12)
    ends = extremes(*bits, lambda s: s * (s - 3) >= c)
    error = max(abs(end - Fraction(1, 3)) for end in ends)
    distance = f"{model}: abs(P[S*(S - 3) >= {c}] - 1/3)"
    assert holds(f"{distance} <= {error}")
    assert not holds(f"{distance} < {error}")


@pytest.mark.parametrize(
    ("true", "false"),
    [
        (f"{SIGNS}: E[abs(Z)] >= 1/sqrt(3)", f"{SIGNS}: E[abs(Z)] >= 0.5774"),
        (f"{SIGNS}: E[abs(Z)] <= 1", f"{SIGNS}: E[abs(Z)] < 1"),
        (f"{SIGNS}: 1 <= E[Z^4] <= 3", f"{SIGNS}: 1 <= E[Z^4] <= 2.999"),
        (f"{SIGNS}: P[Z^2 > 1/4] >= 3/16", f"{SIGNS}: P[Z^2 > 1/4] >= 0.26"),
        (f"{SIGNS}: P[Z > 0]^2 >= 0.0277", f"{SIGNS}: P[Z > 0]^2 >= 0.0278"),
        (
            "forall S ~ kwise_bounded(n = inf, k = 2, mean = 5): 25 <= E[S^2] <= 30",
            "forall S ~ kwise_bounded(n = inf, k = 2, mean = 5): E[S^2] <= 29.99",
        ),
        (
            "forall S ~ kwise(n = 40, k = 2, bias = 0.01): E[(S - 20)^2] <= 13.9",
            "forall S ~ kwise(n = 40, k = 2, bias = 0.01): E[(S - 20)^2] < 13.9",
        ),
        (
            "exists S ~ kwise(n = 100, k = 4): E[abs(S - 50)] == 4",
            "exists S ~ kwise(n = 100, k = 4): E[abs(S - 50)] == 5",
        ),
    ],
)
def test_known_values(true, false):
    assert holds(true)
    assert not holds(false)


def test_no_k_is_enough_if_full_independence_is_not():
    claim = "claim it: forall S ~ kwise(n = 1000, k = ?): E[abs(2*S - 1000)] >= 26"
    assert [verdict.status for verdict in certify(claim).verdicts] == ["refuted"]


def test_the_api_returns_the_polynomial_and_the_law_of_a_mean():
    result = polycert.prove("forall S ~ kwise(n = 10, k = 2): E[abs(S - 5)] <= ?")
    assert all(result.polynomial.subs("S", s) >= abs(s - 5) for s in range(11))
    assert sum(mass * abs(s - 5) for s, mass in result.law.items()) == Fraction(3, 2)


def test_paley_zygmund_is_improved_to_a_sharp_value():
    value, names = filled(f"{SIGNS}: P[abs(Z) >= 1/3] >= ?", digits=6)
    assert (str(value), names) == ("0.283185", ["it", "it_sharp"])


@pytest.mark.parametrize(
    ("claim", "reason"),
    [
        ("forall S ~ kwise(n = 100, k = 4): log(P[S >= 80]) <= -6", "undefined"),
        ("forall S ~ kwise(n = 100, k = 4): E[1/S] <= 1", "undefined"),
        ("forall S ~ kwise(n = 100, k = 4): E[(S - E[S])^2] <= 25", "no P or E around it"),
        ("forall x in [0, 1]: E[x] <= 1", "needs a model"),
    ],
)
def test_an_undefined_claim_is_told_why(claim, reason):
    with pytest.raises(Unproved, match=reason):
        holds(claim)
