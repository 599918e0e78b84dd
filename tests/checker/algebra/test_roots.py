"""Exact signs, against polynomials built from known roots and against enumeration."""

import random
from math import prod

import pytest
from flint import fmpq, fmpq_poly

from polycert_checker import limits
from polycert_checker.errors import LimitReached
from polycert_checker.numbers import roots

X = fmpq_poly([0, 1])


def from_roots(known: list[fmpq], rng: random.Random) -> fmpq_poly:
    no_real_root = (X - rng.randint(-9, 9)) ** 2 + fmpq(1, 10 ** rng.randint(0, 9))
    return prod((X - root for root in known), start=rng.choice([-3, 2]) * no_real_root)


def random_roots(rng: random.Random) -> list[fmpq]:
    pool = [fmpq(rng.randint(-40, 40), rng.choice([1, 1, 2, 3])) for _ in range(5)]
    return rng.choices(pool, k=rng.randint(0, 7))


def test_each_known_root_gets_one_bracket() -> None:
    rng = random.Random(1)
    for _ in range(300):
        known = [root * fmpq(10) ** rng.choice([0, 0, -30, 30]) for root in random_roots(rng)]
        low = rng.choice([None, fmpq(-7), fmpq(0), *known])
        high = rng.choice([None, (low or 0) + fmpq(rng.randint(0, 30))])
        simple = roots.squarefree(from_roots(known, rng))
        inside = sorted(
            {r for r in known if (low is None or low <= r) and (high is None or r <= high)}
        )
        for root, bracket in zip(inside, roots.isolate(simple, low, high), strict=True):
            for left, right in (bracket, roots.refine(simple, bracket, fmpq(1, 1000))):
                assert left == root == right or left < root < right
                assert [other for other in set(known) if left <= other <= right] == [root]


def test_the_middle_is_central_and_short_even_between_long_ends() -> None:
    rng = random.Random(4)
    for _ in range(300):
        low, high = sorted(fmpq(rng.getrandbits(200), 3**126) for _ in range(2))
        point = roots.middle(low, high)
        assert abs(point - (low + high) / 2) < (high - low) / 4
        assert point.q * (high - low) < 8


def test_negative_point_agrees_with_a_grid_finer_than_the_roots() -> None:
    rng = random.Random(2)
    for _ in range(300):
        poly = from_roots(random_roots(rng), rng)
        low = rng.randint(-30, 30)
        high = low + rng.randint(0, 12)
        point = roots.negative_point(poly, fmpq(low), fmpq(high))
        dips = any(poly(fmpq(step, 12)) < 0 for step in range(12 * low, 12 * high + 1))
        assert (point is not None) == dips
        assert point is None or (low <= point <= high and poly(point) < 0)


def test_double_roots_and_infinite_ends() -> None:
    assert roots.negative_point((X**2 - 2) ** 2, None, None) is None
    assert roots.negative_point((X**2 - 2) ** 2 - fmpq(1, 10**60), None, None) is not None
    assert roots.negative_point(10**50 - X, fmpq(0), None) is not None
    assert roots.negative_point(X + 1, fmpq(10**9), None) is None
    assert roots.negative_point(fmpq_poly([-1]), None, None) is not None


def test_integer_runs_agree_with_enumeration_whatever_the_hints() -> None:
    rng = random.Random(3)
    for _ in range(400):
        poly = from_roots(random_roots(rng), rng) * rng.choice([0, 1, 1, 1, 1, 1])
        low = rng.randint(-50, 30)
        high = low + rng.randint(-1, 70)
        hints = [rng.randint(-40, 40) for _ in range(rng.choice([0, 3, 60]))]
        runs = roots.integer_runs(poly, low, high, hints)
        signs = [sign for first, last, sign in runs for _ in range(first, last + 1)]
        assert signs == [(poly(j) > 0) - (poly(j) < 0) for j in range(low, high + 1)]


def test_dips_between_integers_of_a_huge_range() -> None:
    nodes = [2**99 + 7**20 * i + offset for i in range(8) for offset in (0, 1)]
    poly = prod((X - node for node in nodes), start=X**2 + 1)
    for hints in (nodes, []):
        assert roots.negative_integer(poly, 0, 2**100, hints) is None
        assert roots.negative_integer(poly - 1, 0, 2**100, hints) == nodes[0]


def test_work_is_metered() -> None:
    with limits.metered(limits.Limits(work=100)), pytest.raises(LimitReached):
        roots.negative_point((X**2 - 2) ** 2 - fmpq(1, 10**60), None, None)


def test_a_half_line_that_starts_past_every_root() -> None:
    start = fmpq(10**30)
    assert roots.negative_point(1 - X, start, None) >= start
    assert roots.negative_point(X - 1, start, None) is None
