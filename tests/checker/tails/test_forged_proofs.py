"""False claims that once verified, and forged proofs judged against every vertex of the model."""

import random
from fractions import Fraction
from functools import cache
from itertools import combinations
from math import comb, prod

import pytest

from polycert_checker.errors import Rejected
from polycert_checker.files import check_text
from polycert_checker.limits import Limits
from support import RELATIONS, check

SIX = "sum(abs(S), S in -3..-1)"
SURE = "sandwich { polynomial = 1 }"


@pytest.mark.parametrize(
    "text",
    [
        f"let t = {SIX} claim a: forall S ~ kwise(n = 9, k = 2): P[S >= t] >= 1 proof {SURE}",
        "claim a: exists t in [6, 7]: forall S ~ kwise(n = 9, k = 2): P[S >= t] >= 1 "
        f"proof witness {{ value = {SIX}, by = {SURE} }}",
    ],
)
def test_the_index_of_a_sum_is_not_the_random_variable(text):
    [verdict] = check_text(f"polycert 1 {text}")
    assert verdict.status == "rejected"
    assert "above the event's indicator" in verdict.detail


@pytest.mark.parametrize(
    ("quantifier", "n", "body", "proof"),
    [
        ("forall", "2^50000", "P[S % 2^49990 == 0] <= 1", SURE),
        ("forall", 4000, f"P[{'S == 1 or (' * 150}S % 2 == 0{')' * 150}] <= 1", SURE),
        (
            "exists",
            1000,
            f"{'P[S < 0] + ' * 200}1 > 0",
            f"moments {{ points = {list(range(1000))}, weights = [{'1/1000,' * 1000}] }}",
        ),
    ],
    ids=["long runs", "nested unions", "many events"],
)
def test_runs_and_points_are_paid_for_each_time(quantifier, n, body, proof):
    text = f"polycert 1 claim a: {quantifier} S ~ kwise(n = {n}, k = 0): {body} proof {proof}"
    assert check_text(text)[0].status == "verified"
    assert check_text(text, Limits(work=300_000))[0].status == "limit"


@cache
def vertices(n, k, p):
    """Each law on min(k, n) + 1 points with the binomial's moments, by Lagrange's formula."""
    masses = [comb(n, s) * p**s * (1 - p) ** (n - s) for s in range(n + 1)]

    def weight(x, points):
        others = [y for y in points if y != x]
        return sum(m * prod(Fraction(s - y, x - y) for y in others) for s, m in enumerate(masses))

    supports = combinations(range(n + 1), min(k, n) + 1)
    laws = [{x: weight(x, points) for x in points} for points in supports]
    return [law for law in laws if min(law.values()) >= 0]


def random_event(draw, n):
    a, b, m = draw.randint(-1, n + 1), draw.randint(0, n), draw.randint(1, 4)
    relation = draw.choice(list(RELATIONS))
    holds = RELATIONS[relation]
    return draw.choice(
        [
            (f"S {relation} {a}", lambda s: holds(s, a)),
            (f"{b} {relation} abs({a} - 2*S)", lambda s: holds(b, abs(a - 2 * s))),
            (f"S % {m} {relation} 1", lambda s: holds(s % m, 1)),
            (f"not S in ({a}, {a + m}] or S == {b}", lambda s: not a < s <= a + m or s == b),
        ]
    )


def random_proof(draw, n, k, laws):
    points = sorted(draw.sample(range(n + 1), draw.randint(1, min(k + 2, n + 1))))
    law = draw.choice(laws)
    weights = ", ".join(str(w + draw.choice([0] * 9 + [Fraction(1, 999)])) for w in law.values())
    factors = "*".join(f"(S - {point})" for point in points[1:]) or "1"
    nodes = f"sandwich {{ nodes = {draw.choice([points, list(law)])} }}"
    other = f"sandwich {{ nodes = {list(draw.choice(laws))} }}"
    return draw.choice(
        [
            nodes,
            nodes,
            f"sandwich {{ polynomial = {draw.randint(0, 1)} + {factors}/{draw.choice([-2, 2])} }}",
            f"moments {{ points = {draw.choice([points, list(law)])} }}",
            f"moments {{ points = {list(law)}, weights = [{weights}] }}",
            "binomial_law {}",
            f"nonempty {{ by = sandwich {{ nodes = {points} }} }}",
            f"distribute {{ by = both {{ parts = [{nodes}, {other}] }} }}",
            f"distribute {{ by = either {{ part = {draw.randint(1, 2)}, by = {nodes} }} }}",
        ]
    )


def forged_trials(seed, count):
    """How many random proofs are accepted. Each must be of a true statement."""
    draw, accepted = random.Random(seed), 0
    for _ in range(count):
        n, k, p = draw.randint(0, 7), draw.randint(0, 5), Fraction(draw.randint(0, 4), 4)
        laws, (event, inside) = vertices(n, k, p), random_event(draw, n)
        values = [sum(w for x, w in law.items() if inside(x)) for law in laws]
        low, high = min(values), max(values)
        bound = draw.choice([low, high, draw.choice(values)]) + Fraction(draw.randint(-1, 1), 10**9)
        relation, scale = draw.choice(list(RELATIONS)), draw.choice([1, -3, 0])
        reached = [low, high, min(max(bound, low), high)]
        truths = [RELATIONS[relation](scale * value, scale * bound) for value in reached]
        quantifier, combine = draw.choice([("forall", all), ("exists", any)])
        claim = (
            f"{quantifier} S ~ kwise(n = {n}, k = {k}, p = {p}): "
            f"{scale}*P[{event}] {relation} {scale * bound}"
        )
        proof = random_proof(draw, n, k, laws)
        for prefix in ("", "not "):
            try:
                check(claim, prefix + proof)
            except Rejected:
                continue
            assert combine(truths) == (not prefix), (claim, prefix + proof)
            accepted += 1
    return accepted


def test_a_forged_proof_is_accepted_only_for_a_true_claim():
    assert forged_trials(seed=1, count=500) > 50
