"""False claims, known from linear programs over all outcomes, fail with any proof at hand.

Each world is a few variables with a few values. Its program ranges over their joint laws, so it
shares nothing with the rules: no symmetry, no moments and no reference law.
"""

from contextlib import suppress
from fractions import Fraction
from itertools import combinations, product
from math import prod
from random import Random

import numpy as np
import pytest
from scipy.optimize import linprog

from polycert.search import Unproved
from polycert_checker.errors import Rejected
from support import RELATIONS, check, proof_of

MARGIN = 1e-6  # far above the error of the programs
SEEDS = range(8)


def random_event(random, marks, depth=1):
    """The text of an event with its ends among `marks`, and a test for it."""
    form, (low, high) = random.randrange(-4, 3 * depth), sorted(random.choices(marks, k=2))
    holds = RELATIONS[relation := random.choice(list(RELATIONS))]
    if form == -4:
        return f"S {relation} {high}", lambda s: holds(s, high)
    if form == -3:
        return f"1 - 2*S {relation} {1 - 2 * low}", lambda s: holds(low, s)
    if form == -2:
        return f"abs(S - {low}) {relation} {high - low}", lambda s: holds(abs(s - low), high - low)
    if form == -1:
        first, last = low // 1, high // 1
        return f"S in {first}..{last}", lambda s: s % 1 == 0 and first <= s <= last
    (left, in_left), (right, in_right) = (random_event(random, marks, 0) for _ in range(2))
    return [
        (f"not ({left})", lambda s: not in_left(s)),
        (f"{left} and {right}", lambda s: in_left(s) and in_right(s)),
        (f"{left} or {right}", lambda s: in_left(s) or in_right(s)),
    ][form]


def extremes(values, rows, means, slack, inside):
    """The least and greatest probability over laws that give each row its mean, within `slack`."""
    gains = np.array([float(inside(sum(outcome))) for outcome in product(*values)])
    rows, means = np.array([[1] * len(gains), *rows], float), np.array([1, *means], float)
    room = np.array([0] + [float(slack)] * (len(means) - 1))
    sides = np.vstack([rows, -rows]), np.concatenate([room + means, room - means])
    return linprog(gains, *sides).fun, -linprog(-gains, *sides).fun


def subsets(n, k):
    return [subset for size in range(1, k + 1) for subset in combinations(range(n), size)]


def biased_extremes(n, k, bias, inside):
    cube = list(product((0, 1), repeat=n))
    rows = [[(-1) ** sum(bits[i] for i in subset) for bits in cube] for subset in subsets(n, k)]
    return extremes([(0, 1)] * n, rows, [0] * len(rows), bias, inside)


def independent_extremes(laws, k, inside):
    """For variables with these laws, each a dict from value to mass, any k of them independent."""
    outcomes, rows, means = list(product(*laws)), [], []
    for subset in subsets(len(laws), k):
        for values in product(*(list(laws[i])[1:] for i in subset)):
            rows.append([tuple(outcome[i] for i in subset) == values for outcome in outcomes])
            means.append(prod(laws[i][value] for i, value in zip(subset, values, strict=True)))
    return extremes(laws, rows, means, 0, inside)


def proofs_of(claims):
    """The prover's steps for these claims or their negations."""
    steps = set()
    for claim in claims:
        with suppress(Unproved):
            steps.add(proof_of(claim).removeprefix("not "))
    return sorted(steps)


def bounds(quantified, event, least, greatest, room):
    """An upper and a lower bound, which are false if `room` is negative."""
    return [
        f"{quantified}: P[{event}] <= {greatest + room:.12f}",
        f"{quantified}: P[{event}] >= {least - room:.12f}",
    ]


def accepted(claims, steps):
    found = []
    for claim, step in product(claims, steps):
        with suppress(Rejected):
            check(claim, step)
            found.append((claim, step))
    return found


@pytest.mark.parametrize("seed", SEEDS)
def test_biased_bits(seed):
    random = Random(seed)
    n = random.randint(1, 6)
    event, inside = random_event(random, [Fraction(x, 2) for x in range(2 * n + 1)])
    k, bias = random.randint(1, n), random.choice([Fraction(x, 200) for x in (0, 1, 20, 90, 300)])
    true, false = [], []
    for size, allowed in [(k, bias), (k - 1, bias), (k + 1, bias), (k, bias / 2), (k, 2 * bias)]:
        model = f"forall S ~ kwise(n = {n}, k = {size}, bias = {allowed})"
        ends = biased_extremes(n, size, allowed, inside)
        above, below = (bounds(model, event, *ends, room) for room in (MARGIN, -MARGIN))
        true += [*above, *(f"not {claim}" for claim in below)]
        false += [*below, *(f"not {claim}" for claim in above)]
    steps = proofs_of(true)
    steps += [f"diluted {{ point = {x}, by = binomial_law {{}} }}" for x in range(n + 1)]
    assert accepted(false, steps) == []
    assert all(accepted([claim], steps) for claim in true[:4])


def markov_steps(random, marks):
    """Steps that no prover would write, of which many break a condition."""
    for _ in range(12):
        roots = random.choices(marks, k=random.randint(1, 3))
        factors = "*".join(f"(S - {x})^{random.choice((1, 2, 2, 4))}" for x in roots)
        polynomial = f"polynomial = {factors} + {random.choice((0, 0, '1/4', 1))}"
        yield f"convex {{ {polynomial} }}"
        yield f"convex {{ {polynomial}, touching = [{', '.join(map(str, roots[:2]))}] }}"
        yield f"rounding {{ {polynomial}, hints = [{random.randint(0, 5)}] }}"


def require_no_false_bound(random, model, laws, k, marks):
    event, inside = random_event(random, marks)
    quantified, ends = f"forall S ~ {model}", independent_extremes(laws, k, inside)
    true = [c for room in (MARGIN, 0.05, 0.3) for c in bounds(quantified, event, *ends, room)]
    steps = [*proofs_of(true), *markov_steps(random, marks)]
    assert accepted(bounds(quantified, event, *ends, -MARGIN), steps) == []
    assert accepted(true, steps)


@pytest.mark.parametrize("seed", SEEDS)
def test_unlike_variables(seed):
    random, laws = Random(seed), []
    for _ in range(n := random.randint(1, 4)):
        values = random.choice([(0, 4), (0, 4), (0, 2, 4), (1, 4), (0, 3), (2,)])
        counts = {Fraction(value, 4): random.randint(1, 5) for value in values}
        laws.append({x: Fraction(count, sum(counts.values())) for x, count in counts.items()})
    k, mean = random.randint(1, n), sum(x * mass for law in laws for x, mass in law.items())
    model = f"kwise_bounded(n = {random.choice((n, n, 'inf'))}, k = {k}, mean = {mean})"
    require_no_false_bound(random, model, laws, k, sorted({*map(sum, product(*laws))}))


@pytest.mark.parametrize("seed", SEEDS)
def test_weighted_signs(seed):
    random = Random(seed)
    # The inverse of the stereographic projection gives a rational unit vector.
    point = [Fraction(random.randint(1, 4), 4) for _ in range(random.randint(1, 5))]
    square = sum(x * x for x in point)
    weights = [x / (square + 1) for x in (*(2 * x for x in point), square - 1) if x != 0]
    laws = [dict.fromkeys((-weight, weight), Fraction(1, 2)) for weight in weights]
    k, marks = random.randint(1, 7), sorted({*map(sum, product(*laws))})
    require_no_false_bound(random, f"weighted_signs(k = {k})", laws, k, marks)


@pytest.mark.parametrize("seed", SEEDS)
def test_a_rate_in_a_range(seed):
    random = Random(seed)
    n, k = random.randint(2, 5), random.randint(1, 4)
    low, high = (Fraction(x, 2 * n) for x in sorted(random.sample(range(2 * n + 1), 2)))
    event = " in "
    while " in " in event:  # only S itself can be tested for membership
        event, inside = random_event(random, [Fraction(x, 2) for x in range(-n, n + 1)])
    event = event.replace("S", f"(S - {n}*p)")
    rates = [low + (high - low) * Fraction(j, 12) for j in range(13)]
    ends = [
        independent_extremes([{0: 1 - p, 1: p}] * n, k, lambda s, p=p: inside(s - n * p))
        for p in rates
    ]
    name, rate = random.choice((("kwise", "p = p"), ("kwise_bounded", f"mean = {n}*p")))
    quantified = f"forall p in [{low}, {high}]: forall S ~ {name}(n = {n}, k = {k}, {rate})"
    least, greatest = min(end for end, _ in ends), max(end for _, end in ends)
    steps = proofs_of(true := bounds(quantified, event, least, greatest, 0.1))
    assert accepted(true, steps)
    assert accepted(bounds(quantified, event, least, greatest, -MARGIN), steps) == []
