"""On small sets, claims turn where a linear program in fractions says that they do."""

from fractions import Fraction
from itertools import combinations
from math import comb, prod
from random import Random

import pytest

from support import holds

NEAR = Fraction(1, 10**9)


def maximum(gains, rows, totals):
    """The largest gains·y for y >= 0 with rows·y = totals, by Bland's rule and a large penalty."""
    size, count = len(gains), len(rows)
    table = [
        [Fraction(v) * (-1 if total < 0 else 1) for v in (*row, *[0] * count, total)]
        for row, total in zip(rows, totals, strict=True)
    ]
    for i, row in enumerate(table):
        row[size + i] = Fraction(1)
    gains, basis = [*gains, *[-(10**30)] * count], list(range(size, size + count))
    while True:
        pairs = list(zip(basis, table, strict=True))
        better = (j for j in range(size) if gains[j] > sum(gains[b] * r[j] for b, r in pairs))
        if (j := next(better, None)) is None:
            assert all(r[-1] == 0 for b, r in pairs if b >= size)
            return sum(gains[b] * r[-1] for b, r in pairs)
        *_, i = min((r[-1] / r[j], b, i) for i, (b, r) in enumerate(pairs) if r[j] > 0)
        pivot = [v / table[i][j] for v in table[i]]
        table = [[v - r[j] * p for v, p in zip(r, pivot, strict=True)] for r in table]
        table[i], basis[i] = pivot, j


def instance(seed):
    """A degree, a law on 0..n with its masses, and a function with its values."""
    random = Random(seed)
    n, p = random.randint(6, 11), Fraction(random.randint(2, 5), 7)
    a, b, slope = random.randint(1, n - 1), random.randint(1, n), random.randint(0, 2)
    text = f"(sgn(j - {a}) + {slope}*abs(j - {b})/5)"
    values = [(1 if j >= a else -1) + Fraction(slope * abs(j - b), 5) for j in range(n + 1)]
    masses = [comb(n, j) * p**j * (1 - p) ** (n - j) for j in range(n + 1)]
    return random.randint(0, 4), n, f"binom({n}, {p})", masses, text, values


def turns_at(claim, value, rising=True):
    assert holds(claim.format(value + NEAR)) == rising
    assert holds(claim.format(value - NEAR)) != rising


@pytest.mark.parametrize("seed", range(12))
def test_the_least_weighted_uniform_error(seed):
    degree, n, _, _, text, values = instance(seed)
    radii = [1 + j * (seed % 2) for j in range(n + 1)]
    rows = [[side * j**k for side in (1, -1) for j in range(n + 1)] for k in range(degree + 1)]
    best = maximum(values + [-v for v in values], [*rows, radii * 2], [0] * len(rows) + [1])
    claim = f"exists q in poly({degree}): forall j in 0..{n}: abs(q(j) - {text}) <= "
    turns_at(claim + f"({{}})*(1 + {seed % 2}*j)", best)
    assert holds(claim + f"({best})*(1 + {seed % 2}*j)")


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.parametrize("side", [1, -1])
def test_the_best_sandwich(seed, side):
    degree, n, law, masses, text, values = instance(seed)
    rows = [[j**k for j in range(n + 1)] for k in range(degree + 1)]
    moments = [sum(m * v for m, v in zip(masses, row, strict=True)) for row in rows]
    best = side * maximum([side * v for v in values], rows, moments)
    above, below = (">=", "<=")[::side]
    pointwise = f"forall j in 0..{n}: q(j) {above} {text}"
    claim = f"exists q in poly({degree}): ({pointwise}) and E[q(j), j ~ {law}] {below} {{}}"
    turns_at(claim, best, rising=side == 1)


@pytest.mark.parametrize("seed", range(12))
def test_the_least_mean_absolute_error(seed):
    """Some best polynomial meets the function at d + 1 points, so all of those are tried."""
    degree, n, law, masses, text, values = instance(seed)

    def error(nodes):
        def at(j):
            shares = [prod(Fraction(j - b, a - b) for b in nodes if b != a) for a in nodes]
            return sum(share * values[a] for share, a in zip(shares, nodes, strict=True))

        return sum(masses[j] * abs(at(j) - values[j]) for j in range(n + 1))

    best = min(map(error, combinations(range(n + 1), degree + 1)))
    turns_at(f"exists q in poly({degree}): E[abs(q(j) - {text}), j ~ {law}] <= {{}}", best)


@pytest.mark.parametrize("seed", range(12))
def test_the_least_mean_squared_error(seed):
    degree, n, law, masses, text, values = instance(seed)

    def inner(left, right):
        return sum(map(prod, zip(masses, left, right, strict=True)))

    def less(vector, basis):
        for other in basis:
            share = inner(vector, other) / inner(other, other)
            vector = [v - share * o for v, o in zip(vector, other, strict=True)]
        return vector

    basis = []
    for k in range(degree + 1):
        basis.append(less([j**k for j in range(n + 1)], basis))
    best = inner(*[less(values, basis)] * 2)
    turns_at(f"exists q in poly({degree}): E[(q(j) - {text})^2, j ~ {law}] <= {{}}", best)
