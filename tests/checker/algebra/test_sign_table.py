"""The rule `sign_table`: each condition, and agreement with the truth at all the known roots."""

import operator
import random
from fractions import Fraction
from itertools import pairwise
from math import prod

import pytest
from flint import fmpz_poly

from polycert_checker.errors import Rejected
from polycert_checker.rules.algebra import table
from polycert_grammar.tree import op
from support import check

TABLE = "sign_table {}"
RELATIONS = {"<=": operator.le, "<": operator.lt, ">=": operator.ge, ">": operator.gt}
RELATIONS |= {"==": operator.eq, "!=": operator.ne}


def accepted(claim):
    try:
        check(claim, TABLE)
    except Rejected:
        return False
    return True


@pytest.mark.parametrize(
    "claim",
    [
        "forall x in R: (x^2 - 2)^2 >= 0",
        "exists x in R: (x^5 - x - 1)^2 <= 0",
        "forall x in [0, sqrt(2)): x^2 < 2",
        "forall x in (sqrt(2), pi]: x^2 > 2",
        "exists x in [0, sqrt(2)]: x^2 == 2",
        "forall x in [-1, 0) union (0, 1]: 1/x^2 >= 1",
        "forall x in (0, 1]: x^-2 >= x^-1",
        "forall x in R: sgn(x)*x == abs(x) and min(x, 1, -x) <= 0",
        "forall x in [0, 0]: sgn(x) == 1 and x^0 == 1",
        "forall x in R: x < 1/2 or max(x^2, 1/5) >= 1/4",
        "forall j in 0..10^30: (j - 1/3)*(j - 2/3) > 0",
        "exists j in -10^30..10^30: j^2 == 10^40",
    ],
)
def test_true_claims(claim):
    check(claim, TABLE)


@pytest.mark.parametrize(
    ("claim", "reason"),
    [
        ("1 <= 2", "must start with `forall` or `exists`"),
        ("forall x in [0, 1]: exp(x) >= 0", "expected rational functions"),
        ("forall x in [0, 1]: x^(1/2) >= 0", "expected rational functions"),
        ("forall x in [0, 1]: pi*x >= 0", "expected rational functions"),
        ("forall x in [0, 1]: floor(x) >= 0", "expected rational functions"),
        ("forall x in [0, 1]: forall y in [0, 1]: x + y >= 0", "expected comparisons"),
        ("forall x in (1, 1): x < 0", "is empty"),
        ("forall x in [0, 1] union (2, 2): x < 9", "is empty"),
        ("sum(x, x in 0..1) <= 2 or 1 < 0", "must start with"),
        ("forall x in [0, 1]: x >= 0 and x < 1", "false at x = 1"),
        ("forall x in [sqrt(2), sqrt(2)]: x < 0", "too close to be told apart"),
        ("forall x in [-1, 1]: x^2/x^2 == 1", "undefined at x = 0"),
        ("forall x in [-1, 1]: x^-2 > 0", "undefined at x = 0"),
        ("forall x in [1, 2]: 1/(x^2 - 2)^2 > 0", "undefined at x near 1.414213562"),
        ("forall x in [-1, 1]: x < 2 or 1/x > 0", "undefined at x = 0"),
        ("forall x in R: (x^2 - 2)^2 > 0", "false at x near -1.414213562"),
        ("forall x in [0, sqrt(2)]: x^2 < 2", "false at x near 1.414213562"),
        ("forall x in (sqrt(2), 2]: x^2 >= 2 + 10^-60", "false at x"),
        ("forall x in (0, 1]: x^3 >= 10^-9", "false at x"),
        ("forall x in [-1, 0): x^3 <= -10^-9", "false at x"),
        ("forall x in (0, inf): (2*x^2 + 2*x + 5)*(2*x)^3 - 2 >= 0", "false at x"),
        ("forall x in R: x <= 10^100", "false at x"),
        ("forall x in R: x >= -10^100", "false at x"),
        ("forall x in [0, 1] union [3, 4]: x < 4", "false at x = 4"),
        ("forall j in 0..10^9: (j - 7/2)*(j - 9/2) > 0", "false at j = 4"),
        ("forall j in 0..3: j < 3", "false at j = 3"),
        ("exists x in [0, sqrt(2)): x^2 == 2", "holds nowhere"),
        ("exists x in (0, 1): x <= 0 or x >= 1", "holds nowhere"),
        ("exists x in R: x/x == 2 or 0*x/x + x == 0", "holds nowhere"),
        ("exists j in 0..10^9: 2*j == 7", "holds nowhere"),
        ("exists j in 5..10^9: j == 4 or j == 10^9 + 1", "holds nowhere"),
    ],
)
def test_each_condition(claim, reason):
    with pytest.raises(Rejected, match=reason):
        check(claim, TABLE)


def test_it_agrees_with_the_values_at_and_between_known_roots():
    rng = random.Random(3)
    for _ in range(400):
        pool = [Fraction(rng.randint(-30, 30), rng.choice([1, 2, 3])) for _ in range(4)]
        zeros, poles = (
            rng.choices(pool, k=rng.randint(1, 4)),
            rng.choices(pool, k=rng.randint(0, 1)),
        )
        low, high = sorted(rng.sample(sorted({*pool, -40, 40}), 2))
        opening, closing, integers = rng.choice("[("), rng.choice("])"), rng.random() < 0.3
        marks = sorted({low, high, *pool})
        points = marks + [(left + right) / Fraction(2) for left, right in pairwise(marks)]
        domain = f"{opening}{low}, {high}{closing}"
        left_out = [low] * (opening == "(") + [high] * (closing == ")")
        if integers:
            low, high, left_out = int(low) - 1, int(high) + 1, []
            domain, points = f"{low}..{high}", range(low, high + 1)
        relation = rng.choice(list(RELATIONS))
        truths = [
            x not in poles
            and RELATIONS[relation](prod(x - r for r in zeros) / prod(x - r for r in poles), 0)
            for x in points
            if low <= x <= high and x not in left_out
        ]
        top, bottom = ("*".join(["1", *(f"(x - ({r}))" for r in rs)]) for rs in (zeros, poles))
        body = f"x in {domain}: {top}/({bottom}) {relation} 0"
        assert accepted(f"forall {body}") == all(truths), body
        assert accepted(f"exists {body}") == any(truths), body


def test_a_root_just_past_an_irrational_end_is_in_the_set():
    for digits in range(17, 30):
        assert not accepted(f"forall x in (10^6*pi, 10^7): x >= {above_million_pi(digits)}")
        assert not accepted(f"forall x in [-10^7, -10^6*pi): x <= -{above_million_pi(digits)}")


def above_million_pi(digits):
    return Fraction(
        31415926535897932384626433832795028841 // 10 ** (37 - digits) + 1, 10 ** (digits - 6)
    )


def test_an_open_end_on_the_bracket_of_the_other_end_is_refused():
    _, above_pi = table._locate(op("pi"), fmpz_poly([1]))
    with pytest.raises(Rejected, match="too close to be told apart"):
        check(f"forall x in (pi, {above_pi}): 1 < 0", TABLE)


@pytest.mark.parametrize("power", ["x^(1/2)", "sgn(x)^(1/2)", "sgn(x)^x"])
def test_an_exponent_is_an_integer(power):
    with pytest.raises(Rejected, match="expected rational functions"):
        check(f"forall x in [1, 2]: {power} >= 1", "sign_table {}")
