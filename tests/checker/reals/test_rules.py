"""Each side condition of the rules rejects a proof for its own reason."""

import random
from contextlib import suppress

import pytest

from polycert_checker.errors import Rejected
from support import check

NOT_SHOWN = "do not show the relation"
COMPARE = "compare {}"
KINDS = ("range", "taylor", "limit", "tail")


def cells(*cover):
    return f"cells {{ cover = [{', '.join(cover)}] }}"


RANGE, POINTS = cells("range {}"), cells("points {}")
TAYLOR, ANCHORED = cells("taylor { order = 9 }"), cells("taylor { order = 9, end = -1 }")
LEFT, RIGHT = cells("limit { order = 6, end = -1 }"), cells("tail { order = 6, end = 1 }")
LOGS, CLEARED = (cells(f"taylor {{ order = 9, {form} = 1 }}") for form in ("logs", "cleared"))


def telescope(start, bound):
    parts = f"before = {POINTS}, base = {COMPARE}, step = {POINTS}, finish = {POINTS}"
    return f"telescope {{ start = {start}, bound = {bound}, {parts} }}"


def periodic(period):
    return f"periodic {{ period = {period}, by = {RANGE} }}"


def residues(count):
    return f"residues {{ parts = [{', '.join([POINTS] * count)}] }}"


def crossing(low, high):
    return f"crossing {{ low = {low}, high = {high} }}"


ACCEPTED = [
    ("1/3 <= 1/3", COMPARE),
    ("forall j in 0..9: j < 5 or j > 4", POINTS),
    ("forall x in [0, 1]: x < 0 or x < 2", RANGE),
    ("forall x in [0, 1]: min(exp(x), 5, 7) == exp(x)", TAYLOR),
    ("forall x in [1/4, 3/4]: floor(x + 1)*exp(x) == exp(x)", TAYLOR),
    ("forall x in R: cos(x)/3 <= 1/3", RANGE),
    ("forall x in R: x - 1 < floor(x) <= x", RANGE),
    ("forall x in [0, 1]: exp(x) <= 2.72", TAYLOR),
    ("forall x in [0, 1]: 1 + x <= exp(x)", ANCHORED),
    ("forall x in (0, 1]: sin(x)/x < 1", ANCHORED),
    ("forall x in (0, 1/4]: x*log(x) < 0", LEFT),
    ("forall x in [100, inf): x^3 < exp(x)", RIGHT),
    ("forall x in [1, 2]: exp(x) < exp(2*x)", LOGS),
    ("forall x in [1, 2]: 1/(-x) < 0", CLEARED),
    ("forall x in [0, 1]: sin(2*x) == 2*sin(x)*cos(x)", TAYLOR),
    ("forall j in 1..5 union [7, 7]: j < 8", cells("points { to = 2 }", "range {}", "points {}")),
    ("forall x in R: sin(x) <= 1", periodic("2*pi")),
    ("exists x in [0, 1]: cos(x) == x", crossing("0.7", "0.8")),
    ("forall n in -5..9: floor(n/2) + ceil(n/2) == n*(-1)^(2*n)", residues(2)),
    ("forall n in 1..9: sum(1/j^2, j in 1..n) < 2", telescope(1, "2 - 1/n")),
]
REJECTED = [
    ("forall x in [100, inf): asin(x) <= 1", RIGHT, "asin may be undefined"),
    ("forall x in (0, 1/2]: 1/(sin(x) - sin(x)) <= 1", LEFT, "no finite enclosure"),
    ("forall x in (0, 1/2]: sqrt(sin(x - 1/8)^2) == sin(x - 1/8)", LEFT, NOT_SHOWN),
    ("forall x in (0, 1/2]: abs(sin(x - 1/8)) == sin(x - 1/8)", LEFT, NOT_SHOWN),
    ("forall x in [-1, 3]: abs(exp(x) - 1) == exp(x) - 1", TAYLOR, NOT_SHOWN),
    ("forall x in [0, 1]: exp(x) < exp(x)", RANGE, NOT_SHOWN),
    ("forall x in [pi, pi]: x < 3", POINTS, "fails at x = pi"),
    ("forall x in [0, 1]: sum(j, j in 1..floor(x)) <= 9", RANGE, "sums with rational ends"),
    ("forall n in 1..9: sum(1/j^2, j in 1..2^n) < 2", telescope(1, "2 - 1/n"), "must add a sum"),
    ("1/3 < 1/3", COMPARE, "has <, but 1/3 = 1/3"),
    ("exp(190530846200) <= 35", COMPARE, "has <=, but 1.04"),
    ("0*log(0) <= 1", COMPARE, "log is undefined at 0"),
    ("forall x in [0, 1]: x <= 1", COMPARE, "must compare two numbers"),
    ("exists x in [0, 1]: x <= 1", RANGE, "must start with `forall`"),
    ("forall x in [0, 1]: forall y in [0, 1]: x <= y", RANGE, "only one variable"),
    ("forall x in [0, 1]: x <= 1", cells(), "stop short"),
    ("forall x in [0, 2]: x <= 1", cells("range { to = 1 }"), "stop short"),
    ("forall x in [0, 1] union [2, 3]: x <= 1", RANGE, "stop short"),
    ("forall x in [0, 1]: x <= 1", cells("range {}", "range {}"), "beyond the end"),
    ("forall x in [0, 1]: x <= 3", cells("range { to = 2 }", "range {}"), "rising order"),
    ("forall j in 0..9: j <= 9", cells("range { to = 1/2 }", "range {}"), "must be an integer"),
    ("forall j in 0..9: j <= 4 or j >= 6", cells("range { to = 4 }", "range {}"), NOT_SHOWN),
    ("forall x in [0, 1]: x*(1 - x) <= 0", POINTS, "finitely many"),
    ("forall j in 0..9: 0 <= j < 9", POINTS, "fails at j = 9"),
    ("forall j in 0..inf: j < 9", POINTS, "finitely many"),
    ("forall x in (-inf, 0]: x >= 0", POINTS, "finitely many"),
    ("forall x in [0, 1]: x <= 1", cells("range { to = -1 }", "range {}"), "rising order"),
    ("forall x in [0, 1/2]: x <= 1", cells("trust { end = 1 }"), "a cell is"),
    ("1 < 2 < 3", COMPARE, "must compare two numbers"),
    ("exists x in [0, 1]: exp(x) == 1", crossing(0, 1), "change sign"),
    ("exists x in [0, 1]: cos(x) == x", crossing("0.8", "0.7"), "from low up to high"),
    ("forall j in 0..9: j < 9", POINTS, "fails at j = 9"),
    ("forall x in [0, 1]: x <= 1", cells("taylor { end = 2 }"), "from -1 to 1"),
    ("forall x in [0, 1]: x <= 1", cells("taylor { order = -1 }"), "not be negative"),
    ("forall x in [0, 1]: x <= 1", cells("taylor { cuts = [2] }"), "from -1 to 1"),
    ("forall x in [0, 1]: x <= 1", cells("range { size = 1 }"), "does not belong"),
    ("forall x in [0, 1]: x <= 1", cells("trust {}"), "a cell is"),
    ("forall x in [0, inf): exp(-x) <= 2", TAYLOR, "a bounded `taylor`"),
    ("forall x in [0, 1/2]: x <= 1", cells("limit {}"), "at a finite end"),
    ("forall x in (0, 2]: log(x) < 0", LEFT, "narrower than 1"),
    ("forall x in [-3, inf): x > 0", RIGHT, "beyond 1 or -1"),
    ("forall x in [2, inf): x^3 < exp(x)", RIGHT, "not yet falling"),
    ("forall x in [0, 1]: exp(x) <= 2.718", TAYLOR, NOT_SHOWN),
    ("forall x in [-1, 1]: 1 - x^12 > 1/2", TAYLOR, NOT_SHOWN),
    ("forall x in [-1, 1]: x^3 >= 0", TAYLOR, NOT_SHOWN),
    ("forall x in [-1, 0]: x^3 >= 0", cells("taylor { order = 9, end = 1 }"), NOT_SHOWN),
    ("forall x in [-1, 1]: 1/(1 + x^2) > 1/2", RANGE, NOT_SHOWN),
    ("forall x in [1/4, 5/4]: cos(2*pi*x) <= 1/2", RANGE, NOT_SHOWN),
    ("forall x in [0, 1]: 1 + x < exp(x)", ANCHORED, "fails at x = 0"),
    ("forall x in [0, 1]: sin(x)/x <= 1", ANCHORED, "division by zero"),
    ("forall x in [0, 1/4]: x*log(x) <= 0", LEFT, "log is undefined at 0"),
    ("forall x in [-1, 1]: 0*sqrt(x) <= 1", TAYLOR, "sqrt may be undefined"),
    ("forall x in [-1, 1]: x <= 1 or log(x) <= 1", RANGE, "log may be undefined"),
    ("forall x in [-1, 1]: max(2, 0/x) >= 1", RANGE, "no finite enclosure"),
    ("forall x in [1, 2]: atan(tan(x)) <= 2", TAYLOR, "no finite enclosure"),
    ("forall x in [-1, 0]: sgn(x) < 0", TAYLOR, NOT_SHOWN),
    ("forall x in [0, 1]: floor(x) <= 0", TAYLOR, NOT_SHOWN),
    ("forall x in R: floor(x) < x", RANGE, NOT_SHOWN),
    ("forall x in R: sin(x)^2 >= 1", RANGE, NOT_SHOWN),
    ("forall x in R: sin(x) != 0", RANGE, NOT_SHOWN),
    ("forall x in [-1, 2]: abs(x) == x", TAYLOR, NOT_SHOWN),
    ("forall x in [-1, 2]: sqrt(x^2) == x", TAYLOR, NOT_SHOWN),
    ("forall x in [3, inf): sqrt(sin(x)^2) == -sin(x)", RIGHT, NOT_SHOWN),
    ("forall x in [0, 2]: exp(x) == e", TAYLOR, NOT_SHOWN),
    ("forall x in [1, 2]: exp(log(x)) < x", TAYLOR, NOT_SHOWN),
    ("forall x in [1, 2]: -exp(x) < -exp(2*x)", LOGS, "log may be undefined"),
    ("forall x in [1, 2]: 1/(-x) > 0", CLEARED, NOT_SHOWN),
    ("forall x in [-1, 1]: 1/(1/x) <= 2", CLEARED, NOT_SHOWN),
    ("exists x in R: sin(x) <= 1", periodic("2*pi"), "must start with `forall`"),
    ("forall x in R: sin(x) <= 0", periodic(0), "must be positive"),
    ("forall x in R: sin(x) >= -1/2", periodic(1), "whole turns"),
    ("forall x in R: sin(x) + x <= 8", periodic("2*pi"), "stands outside"),
    ("forall x in R: sin(x^2) <= 1", periodic("2*pi"), "stands outside"),
    ("forall x in R: sin(x) <= 0", periodic("2*pi"), NOT_SHOWN),
    ("forall x in [0, 1]: cos(x) == x", crossing(0, 1), "must be `exists"),
    ("exists x in [0, 1] union [2, 3]: x == 3/2", crossing(1, 2), "one interval"),
    ("exists x in 0..3: x == 3/2", crossing(1, 2), "one interval"),
    ("exists x in [0, 1]: exp(x) == x", crossing(0, 1), "change sign"),
    ("exists x in [-1, 1]: sgn(x) == 0", crossing(-1, 1), "continuous"),
    ("exists x in [-1, 1]: 1/x == 0", crossing(-1, 1), "no finite enclosure"),
    ("forall n in 0..9: n < 0", residues(0), "a part for each"),
    ("forall n in [0, 9]: floor(n) == n", residues(1), "must be `forall n in a..b"),
    ("forall n in 0..9: (-1)^n == 1", residues(1), "fails at n = 1"),
    ("forall n in 0..9: floor(n/4) == floor(n/2)/2", residues(2), "fails at n = 1"),
    ("forall n in -7..9: n > -7", residues(3), "fails at n = -3"),
    ("forall n in -7..10: n < 10", residues(3), "fails at n = 3"),
    ("forall n in 1..9: sum(1, j in 1..n) != 3", telescope(1, "n"), "is not !="),
    ("forall n in [1, 9]: n <= 9", telescope(1, "n"), "must be `forall n in a..b"),
    ("forall n in 1..9: sum(n, j in 1..n) <= 99", telescope(1, "99"), "do not depend on n"),
    ("forall n in 1..9: sum(1, j in 1..2*n) <= n + 1", telescope(1, "n + 1"), r"up to n \+ k"),
    ("forall n in 1..9: sum(-1, j in 5..n) <= 1 - n", telescope(1, "1 - n"), "gain a term"),
    ("forall n in 1..9: sum(-1, j in 1..n) <= -2", telescope(2, "-2"), "fails at n = 1"),
    ("forall n in 1..9: sum(1/j^2, j in 1..n) <= 1", telescope(1, "1 - 1/n"), "has <=, but 1 > 0"),
    ("forall n in 1..9: sum(1/j, j in 1..n) <= 2", telescope(1, "2 - 1/n"), "fails at n = 3"),
    ("forall n in 1..9: sum(1/j^2, j in 1..n) <= 1.5", telescope(1, "2 - 1/n"), "fails at n = 3"),
]


@pytest.mark.parametrize(("claim", "proof"), ACCEPTED)
def test_accepted(claim, proof):
    assert check(claim, proof) != ""


@pytest.mark.parametrize(("claim", "proof", "reason"), REJECTED)
def test_rejected(claim, proof, reason):
    with pytest.raises(Rejected, match=reason):
        check(claim, proof)


def test_the_note_shows_enough_digits_to_tell_the_sides_apart():
    assert check("pi > 3.14159265358979", COMPARE).startswith("3.14159265358979323846")


@pytest.mark.parametrize(
    "claim",
    [
        "forall x in [0, 1/2]: 1 + x + 1e-30 <= exp(x)",
        "forall x in (0, 1/2]: sin(x)/x <= 1 - 1e-30",
        "forall x in (0, 1/2]: sqrt(x) <= 10^9*x",
        "forall x in [-1/4, 1/2]: abs(x) > 0",
        "forall x in [0, 1/2]: exp(-10^12*(x - 0.31415926)^2) <= 0.999",
        "forall x in [3, inf): log(x) <= x^0.01 + 50",
        "forall x in [3, inf): x*sin(x) < x",
        "forall x in [3, inf): log(log(x)) <= 1000",
    ],
)
def test_no_random_cell_proves_a_false_claim(claim):
    rng, accepted = random.Random(claim), []
    for _ in range(60):
        fields = [f"order = {rng.choice((0, 1, 4, 9))}", f"end = {rng.randint(-1, 1)}"]
        fields += rng.sample([f"bits = {rng.choice((2, 6, 200))}", "cuts = [1, -1, 1/2]"], 1)
        fields += rng.sample(["logs = 1", "cleared = 1"], rng.randint(0, 1))
        proof = cells(f"{rng.choice(KINDS)} {{ {', '.join(fields)} }}")
        with suppress(Rejected):
            check(claim, proof)
            accepted.append(proof)
    assert not accepted
