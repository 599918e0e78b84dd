"""Weights in balls, and weights by few holes, against Lagrange's formula in fractions."""

from fractions import Fraction
from math import comb, prod
from random import Random

import pytest
from flint import arb, fmpq

from polycert_checker import limits
from polycert_checker.errors import LimitReached, Rejected, Undecided
from polycert_checker.numbers import balls
from polycert_checker.rules.tails.binomial import binomial_moments
from polycert_checker.rules.tails.interpolant import Interpolant
from polycert_checker.rules.tails.weights import enclosed_weights, exact_weights, has_few_holes
from support import check


def by_lagrange(n, p, nodes):
    masses = [comb(n, s) * p**s * (1 - p) ** (n - s) for s in range(n + 1)]
    return [
        sum(m * prod(fmpq(s - y, x - y) for y in nodes if y != x) for s, m in enumerate(masses))
        for x in nodes
    ]


def encloses(ball, value):
    middle, radius = balls.midpoint(ball), balls.midpoint(ball.rad())
    return abs(value - middle) <= radius


def test_weights_are_those_of_lagranges_formula():
    random, near_binomial = Random(1), 0
    for _ in range(150):
        n, p = random.randint(0, 24), fmpq(random.randint(0, 6), 6)
        count = random.choice([random.randint(1, n + 1), max(n + 1 - random.randint(0, 2), 1)])
        nodes = sorted(random.sample(range(n + 1), count))
        wanted = by_lagrange(n, p, nodes)
        near_binomial += has_few_holes(n, count)
        with limits.metered(limits.Limits()), balls.precision(200):
            assert exact_weights(n, p, nodes, nodes) == wanted
            found = enclosed_weights(n, p, nodes, nodes).values()
            assert all(map(encloses, found, wanted))
            assert all(ball.rad() < arb(2) ** -100 for ball in found)
    assert 30 < near_binomial < 120


@pytest.mark.parametrize("bits", [2, 9, 53, 150, 900])
def test_balls_hold_the_weights_at_any_precision(bits):
    random, finite = Random(bits), 0
    for _ in range(40):
        n = random.choice([200, 10**6 + 1, 2**100])
        p = random.choice([fmpq(1, 2), fmpq(1, 3), fmpq(5, n), 1 - fmpq(1, 2**70)])
        near = {
            int((n * p).floor()) + random.randint(-99, 99) for _ in range(random.randint(0, 80))
        }
        nodes = sorted({x for x in near if 0 <= x <= n} | {random.randint(0, n), n})
        with limits.metered(limits.Limits()), balls.precision(bits):
            wanted = binomial_moments(n, p, len(nodes) - 1).weights(nodes, nodes)
            try:
                found = enclosed_weights(n, p, nodes, nodes).values()
            except Undecided:
                continue
            assert all(map(encloses, found, wanted))
            finite += 1
    assert finite >= (20 if bits > 2 else 1)


def test_signs_in_balls_are_those_of_the_exact_polynomial():
    random, below = Random(5), []
    for _ in range(25):
        n = random.choice([400, 2**40])
        half = sorted(random.sample(range(n // 2), 45))
        nodes = half + [n - x - (random.random() < 0.02) for x in half[:0:-1]]
        runs = [(0, half[9]), (n - half[9] - 1, n)]
        with limits.metered(limits.Limits()):
            interpolant = Interpolant(nodes := sorted({*nodes}), runs)
            poly = interpolant.polynomial()
            for y in {n - half[0], *(x + 1 for x in nodes[::9])} - {*nodes}:
                level = int(not half[9] < y < runs[1][0])
                below.append(interpolant.is_below(level, y))
                assert below[-1] == (poly(y) < level)
    assert 0.2 < sum(below) / len(below) < 0.8


ALL, SOME = "forall S ~ kwise(n = 4, k = 2): ", "exists S ~ kwise(n = 4, k = 2): "
NODES, LAW = (
    "sandwich { nodes = [1, 2, 4], bits = 99 }",
    "moments { points = [1, 2, 4], bits = 99 }",
)
# The law 1/8, 3/4, 1/8 on 0, 2, 4 has three moments right, so 3 weighs nothing.
THIRD, SPARE = "exists S ~ kwise(n = 4, k = 3", "moments { points = [0, 2, 3, 4], bits = 99 }"


@pytest.mark.parametrize(
    ("claim", "proof"),
    [
        (ALL + "P[S >= 4] <= 1/6 + 1e-20", NODES),
        (ALL + "P[S < 4] >= 5/6 - 1e-20", NODES),
        (SOME + "1/6 - 1e-20 < P[S >= 4] < 1/6 + 1e-20", LAW),
        (SOME + "P[S < 4] > 1 or P[S == 2] != 1/3", LAW),
        (THIRD + "): P[S == 4] > 0.124", SPARE),
        # The event ends at the integer below the mean.
        (
            "exists S ~ kwise(n = 5, k = 1): P[S <= 2] > 0.83",
            "moments { points = [2, 5], bits = 99 }",
        ),
    ],
)
def test_accepts(claim, proof):
    check(claim, proof)


@pytest.mark.parametrize(
    ("claim", "proof", "reason"),
    [
        (ALL + "P[S >= 4] <= 1/6 - 1e-40", NODES, "does not give"),
        (ALL + "P[S < 4] >= 5/6 + 1e-40", NODES, "does not give"),
        (ALL + "P[S >= 4] <= 1/6 + 1e-40", NODES, "does not give"),
        (ALL + "P[S >= 3] <= 1", NODES, "below the event's indicator"),
        (ALL + "P[S >= 4] <= 1", "sandwich { polynomial = 1, bits = 99 }", "bits does not belong"),
        (SOME + "P[S >= 4] > 1/5", LAW, "does not give"),
        (SOME + "P[S >= 4] >= 1/6 + 1e-40", LAW, "99 bits do not decide"),
        (SOME + "1/6 != P[S >= 4]", LAW, "99 bits do not decide"),
        (SOME + "P[S >= 4] > 0", "moments { points = [0, 1, 2, 4], bits = 99 }", "points, not 4"),
        # The others are odd in number, but not symmetric.
        (
            "exists S ~ kwise(n = 8, k = 3): P[S == 4] < 0",
            "moments { points = [3, 4, 5, 6], bits = 99 }",
            "weight of 4 is not",
        ),
        (SOME + "P[S >= 4] != 1/6", LAW, "99 bits do not decide"),
        (SOME + "(P[S >= 4] - 1/6)^2 > 0", LAW, "cannot read"),
        (SOME + "P[S >= 4] > 0 or 1/0 > 0", LAW, "division by zero"),
        (SOME + "P[S >= 4] > 0", "moments { points = [1, 4], bits = 99 }", "points, not 2"),
        (SOME + "P[S >= 4] > 0", "moments { points = [2, 3, 4], bits = 99 }", "weight of 3 is not"),
        (SOME + "P[S >= 4] > 0", LAW.replace("}", ", weights = [1] }"), "weights does not belong"),
        (THIRD + ", p = 0.51): P[S == 4] > 0", SPARE.replace("2, 3", "1, 2"), "weight of 1 is not"),
        # The others are symmetric, but even in number.
        (
            "exists S ~ kwise(n = 8, k = 2): P[S == 4] < 9",
            "moments { points = [3, 4, 5], bits = 99 }",
            "weight of 4 is not",
        ),
    ],
)
def test_rejects(claim, proof, reason):
    with pytest.raises(Rejected, match=reason):
        check(claim, proof)


def test_a_near_tie_is_never_decided_wrongly():
    model, points = "S ~ kwise(n = 40, k = 4)", [16, 17, 22, 23, 36]
    value, outcomes = Fraction(str(by_lagrange(40, fmpq(1, 2), points)[-1])), set()
    for bits in (-5, 2, 8, 20, 40, 64, 128):
        for gap in (sign * Fraction(1, 2**places) for sign in (1, -1) for places in (14, 50, 300)):
            for quantifier, relation, proof in (
                ("forall", "<=", f"sandwich {{ nodes = {points}, bits = {bits} }}"),
                ("exists", ">=", f"moments {{ points = {points}, bits = {bits} }}"),
            ):
                try:
                    check(f"{quantifier} {model}: P[S >= 36] {relation} {value + gap}", proof)
                except Rejected:
                    continue
                assert (gap > 0) == (quantifier == "forall")
                outcomes.add((quantifier, abs(gap)))
    assert len(outcomes) == 4


def test_a_huge_denominator_is_refused():
    claim = "forall S ~ kwise(n = 999, k = 999, p = 2^-100000): P[S >= 4] <= 1"
    with pytest.raises(LimitReached, match="bits in an exact number"):
        check(claim, f"sandwich {{ nodes = {list(range(1000))}, bits = 99 }}")


def test_a_huge_precision_is_refused():
    with pytest.raises(LimitReached):
        check(ALL + "P[S >= 4] <= 1", NODES.replace("99", "10^12"))
