"""`kept_branch` against plain evaluation, with a function given by its values at three points."""

from itertools import product
from random import Random

import pytest

from polycert_checker.numbers.branches import KINKED, kept_branch

PLAIN = {
    "+": sum,
    "min": min,
    "max": max,
    "neg": lambda x: -x[0],
    "abs": lambda x: abs(x[0]),
    "sgn": lambda x: 1 if x[0] >= 0 else -1,
}


def plainly(head, parts):
    return tuple(map(PLAIN[head], zip(*parts, strict=True)))


def resolved(head, arguments):
    """The values of the branch, and the arguments of a piecewise part that is left in it."""
    left = []

    def apply(head, parts):
        left.extend(parts if head in KINKED else [])
        return plainly(head, parts)

    def signs(values):
        return {(x > 0) - (x < 0) for x in values}

    return kept_branch(head, arguments, signs, apply, lambda x: (int(x),) * 3), left


@pytest.mark.parametrize("head", ["abs", "sgn"])
def test_a_sign_is_resolved_just_where_one_branch_serves(head):
    for x in product((-2, 0, 2), repeat=3):
        values, left = resolved(head, [x])
        assert values == plainly(head, [x])
        assert bool(left) == (min(x) < 0 and max(x) >= (head == "abs"))


@pytest.mark.parametrize("head", ["min", "max"])
def test_an_extreme_keeps_its_values_and_no_beaten_argument(head):
    random = Random(1)
    for _ in range(2000):
        parts = [tuple(random.choices(range(3), k=3)) for _ in range(random.randint(2, 5))]
        values, left = resolved(head, parts)
        assert values == plainly(head, parts)
        assert bool(left) == (values not in parts)
        assert all(
            plainly(head, [x, y]) not in (x, y) for x, y in product(left, left) if x is not y
        )
