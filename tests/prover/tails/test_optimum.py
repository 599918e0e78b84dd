"""The optimum against an independent linear program, and at sizes that none could reach."""

from fractions import Fraction
from math import comb, isqrt
from random import Random

import pytest
from flint import fmpq

from polycert import search
from polycert.provers.tails.fixed_point_interpolant import FixedPointInterpolant
from polycert.provers.tails.optimum import optimum
from polycert.provers.tails.reading import law_of, polynomial_of
from polycert_checker import limits
from polycert_checker.rules.tails.events import union
from polycert_checker.rules.tails.statement import Bits
from polycert_grammar.numerals import decimal
from polycert_grammar.parser import parse_claim
from support import holds


def linear_program(n, k, p, gains):
    """The largest Σ gains[s]·w[s] with E binomial(S, j) = binomial(n, j)·p^j, by Bland's rule.

    The tableau starts from one artificial variable a row, each too costly to keep.
    """
    rows = [
        [Fraction(comb(s, j)) for s in range(n + 1)] + [comb(n, j) * p**j]
        for j in range(min(k, n) + 1)
    ]
    basis = [(-1, 0, n + 1 + j) for j in range(len(rows))]  # penalty, gain, variable

    def prices(column):
        return [sum(b[i] * r[column] for b, r in zip(basis, rows, strict=True)) for i in (0, 1)]

    while (s := next((s for s in range(n + 1) if prices(s) < [0, gains[s]]), None)) is not None:
        *_, leaving = min((r[-1] / r[s], basis[i][2], i) for i, r in enumerate(rows) if r[s] > 0)
        pivot = [entry / rows[leaving][s] for entry in rows[leaving]]
        rows = [[a - row[s] * b for a, b in zip(row, pivot, strict=True)] for row in rows]
        rows[leaving], basis[leaving] = pivot, (0, gains[s], s)
    penalty, value = prices(-1)
    assert penalty == 0
    return Fraction(value)


def random_instance(random):
    n = random.randint(0, 16)
    k = random.choice([random.randint(0, 7), random.randint(0, 7), random.randint(0, n + 1)])
    p = random.choice([Fraction(1, 2), Fraction(1, n + 1), Fraction(random.randint(0, 6), 6)])
    a, b, c = sorted(random.randint(-1, n + 1) for _ in range(3))
    event = random.choice(
        [
            f"S >= {b}",
            f"S < {b}",
            f"S == {b}",
            f"{a} <= S <= {c}",
            f"S <= {a} or S >= {c}",
            f"abs(2*S - {n}) >= {b}",
            f"S <= {a} or S == {b} or S > {c}",
            f"S % {random.randint(2, 4)} == 1",
        ]
    )
    return n, k, p, event


@pytest.mark.parametrize("seed", range(10))
def test_agrees_exactly_with_a_linear_program(seed):
    random = Random(seed)
    for _ in range(50):
        n, k, p, event = random_instance(random)
        sign, weak, strict = random.choice([(1, "<=", "<"), (-1, ">=", ">")])
        gains = [sign * eval(event, {"S": s}) for s in range(n + 1)]
        value = sign * linear_program(n, k, p, gains)
        claim = f"forall S ~ kwise(n = {n}, k = {k}, p = {p}): P[{event}]"
        assert holds(f"{claim} {weak} {value}"), claim
        assert not holds(f"{claim} {strict} {value}"), claim


@pytest.mark.parametrize("upper", [True, False])
def test_the_law_and_the_polynomial_both_give_the_value(upper):
    random = Random(3)
    for _ in range(80):
        n, k, fraction, event = random_instance(random)
        p, inside = fmpq(*fraction.as_integer_ratio()), [eval(event, {"S": s}) for s in range(17)]
        best = optimum(Bits(n, k, p), union((s, s) for s in range(n + 1) if inside[s]), upper)
        poly, law = best.polynomial(), best.law
        for j in range(k + 1):
            assert sum(comb(s, j) * weight for s, weight in law.items()) == comb(n, j) * p**j
        assert sum(weight for s, weight in law.items() if inside[s]) == best.value
        assert sum(weight * poly(s) for s, weight in law.items()) == best.value
        assert poly.degree() <= k and min(law.values()) > 0
        assert all((poly(s) - inside[s]) * (1 if upper else -1) >= 0 for s in range(n + 1))


@pytest.mark.parametrize(("n", "k", "p"), [(2**128, 9, fmpq(1, 2)), (2**50, 12, fmpq(1, 3))])
@pytest.mark.parametrize(
    "ends", [(0, None), (9, None), (-1, 1), (None, -9, 9, None), (-2, 0, 1, 3)]
)
def test_huge_sums_are_proved_sharp_in_little_work(n, k, p, ends):
    places = [None if z is None else int((n * p).floor()) + z * isqrt(n) // 2 for z in ends]
    runs = [(a or 0, b or n) for a, b in zip(places[::2], places[1::2], strict=True)]
    with limits.metered(limits.Limits(work=10**7)):
        value = optimum(Bits(n, k, p), runs).value
    event = " or ".join(f"S in {a}..{b}" for a, b in runs)
    claim = f"forall S ~ kwise(n = {n}, k = {k}, p = {p}): P[{event}]"
    assert holds(f"{claim} <= {value}")
    assert not holds(f"{claim} < {value}")


@pytest.mark.parametrize(
    ("n", "k", "ends", "prices"),
    [
        (2**128, 25, (20, 60), 10_000),  # an atom travels from the bulk to n
        (2**128, 14, (40, 40, 154, 154), 10_000),
        (2**40, 19, (-980, 670), 10_000),  # nearly sure, so that the dips are shallow
        (2**100, 22, (None, -140, -30, 20), 10_000),
        (2**64, 96, (None, -2500, 2000, None), 300),  # rounding leaves the start many pivots short
    ],
)
def test_no_atom_walks(n, k, ends, prices, monkeypatch):
    places = [None if z is None else n // 2 + z * isqrt(n) // 200 for z in ends]
    runs = [(a or 0, b or n) for a, b in zip(places[::2], places[1::2], strict=True)]
    height, priced = FixedPointInterpolant.height, []
    monkeypatch.setattr(
        FixedPointInterpolant, "height", lambda *args: priced.append(args) or height(*args)
    )
    value = optimum(Bits(n, k, fmpq(1, 2)), runs).value
    assert len(priced) <= prices
    event = " or ".join(f"S in {a}..{b}" for a, b in runs)
    claim = f"forall S ~ kwise(n = {n}, k = {k}): P[{event}]"
    assert holds(f"{claim} <= {decimal(value, 40, True)}")
    assert not holds(f"{claim} < {decimal(value, 40, False)}")


def test_a_step_is_read_back():
    bound = parse_claim("forall S ~ kwise(n = 4, k = 2): P[S == 4] <= 1/6")
    worst = parse_claim("exists S ~ kwise(n = 4, k = 2): P[S == 4] >= 1/6")
    assert [polynomial_of(bound, search.prove(bound))(s) for s in (1, 2, 4)] == [0, 0, 1]
    assert law_of(worst, search.prove(worst)) == {1: fmpq(1, 3), 2: fmpq(1, 2), 4: fmpq(1, 6)}
    assert law_of(bound, search.prove(bound)) is None
