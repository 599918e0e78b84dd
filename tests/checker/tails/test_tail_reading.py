"""Events and interpolants against brute force."""

from fractions import Fraction
from math import comb, prod
from random import Random

import pytest
from flint import fmpq

from polycert_checker import limits
from polycert_checker.errors import Unsupported
from polycert_checker.rules.tails.binomial import binomial_probability
from polycert_checker.rules.tails.events import read_event, union
from polycert_checker.rules.tails.interpolant import Interpolant
from polycert_checker.rules.tails.statement import read_comparison
from polycert_grammar.parser import parse_claim


def random_event(random, depth):
    """An event, and the same in Python."""
    a, b, c = (random.randint(-6, 12) for _ in range(3))
    relation = random.choice(["<=", "<", ">=", ">", "=="])
    if depth:
        (left, ours), (right, others) = (random_event(random, depth - 1) for _ in range(2))
        shape = random.choice(["({}) and ({})", "({}) or ({})", "not ({}) or ({})"])
        return shape.format(left, right), shape.format(ours, others)
    if random.random() < 0.2:
        return f"S in {a}..{a + abs(b)}", f"{a} <= S <= {a + abs(b)}"
    text = random.choice(
        [
            f"{a}*S + {b} {relation} {c}",
            f"{c} {relation} abs({a}*S/2 - {b})",
            f"{a} - abs(S - {b})*{c} {relation} S",
            f"S % {abs(a) + 1} {relation} {b % 4}",
            f"{a} < S <= {b}",
        ]
    )
    return text, text


def test_events_are_read_as_python_reads_them():
    random = Random(1)
    for _ in range(400):
        text, python = random_event(random, random.randint(0, 2))
        claim = parse_claim(f"forall S ~ kwise(n = 14, k = 1): P[{text}] <= 1")
        with limits.metered(limits.Limits()):
            runs = read_comparison(claim.body, "S").runs(14)
        assert runs == union((s, s) for s in range(15) if eval(python, {"S": Fraction(s)})), text


def test_violations_are_those_of_lagranges_formula():
    random, valid = Random(2), 0
    for _ in range(3000):
        n = random.randint(1, 12)
        ends = sorted(random.randint(-2, n + 2) for _ in range(random.choice([2, 2, 4, 6])))
        runs = union((max(a, 0), min(b, n)) for a, b in zip(ends[::2], ends[1::2], strict=True))
        event = {s for a, b in runs for s in range(a, b + 1)}
        nodes = sorted(random.sample(range(n + 1), random.randint(1, n + 1)))
        below = [
            y
            for y in range(n + 1)
            if sum(prod(Fraction(y - z, x - z) for z in nodes if z != x) for x in event & {*nodes})
            < (y in event)
        ]
        with limits.metered(limits.Limits()):
            found = Interpolant(nodes, runs).violation(n)
        assert found in (below or [None]), (nodes, runs)
        valid += not below
    assert 500 < valid < 2500


def test_binomial_probabilities_are_sums_of_masses():
    p = fmpq(2, 7)
    masses = [comb(30, j) * p**j * (1 - p) ** (30 - j) for j in range(31)]
    runs = [(0, 3), (9, 9), (17, 30)]
    assert binomial_probability(30, p, runs) == sum(masses[:4] + masses[9:10] + masses[17:])


@pytest.mark.parametrize(
    ("event", "reason"),
    [
        *(
            (f"{side} > 2", "cannot read")
            for side in ("1/S", "S^2/(S + 2)", "S^2*S^0", "(S + 1)^2.5")
        ),
        *(
            (f"{member} in [0, {end}]", "cannot read")
            for member, end in (("T", 1), ("A", 1), ("S", "S"))
        ),
        ("(S + 1) % 2 == 0", "cannot read"),
        ("pi*S^3 + S > 1", "rational coefficients"),
    ],
)
def test_an_event_of_another_form_is_refused(event, reason):
    start = "forall A in 0..1: forall T in 0..1: forall S ~ kwise(n = 14, k = 1)"
    [chance, _] = parse_claim(f"{start}: P[{event}] <= 1").body.body.body.args
    with pytest.raises(Unsupported, match=reason):
        read_event(chance.args[0], "S")


def test_a_dip_in_the_middle_of_a_run_is_found():
    """q = 1 - x·(x - 20)·(x - 21)/1134 is above 0 at both ends of 1..19, and below it at 7."""
    with limits.metered(limits.Limits()):
        x = Interpolant([0, 20, 21, 27], [(0, 0), (20, 21)]).violation(27)
    assert x * (x - 20) * (x - 21) > 1134
