"""The search in balls against the search in integers, and the proofs that it writes."""

from math import isqrt
from random import Random

import pytest
from flint import fmpq

from polycert import search
from polycert.provers.tails import optimum as module
from polycert.provers.tails.axis import Axis
from polycert.provers.tails.optimum import optimum
from polycert.provers.tails.reading import law_of
from polycert_checker import limits
from polycert_checker.rules.tails.statement import Bits
from polycert_grammar.numerals import decimal
from polycert_grammar.parser import parse_claim
from polycert_grammar.tree import Step
from support import holds


@pytest.fixture
def enclosed_from(monkeypatch):
    def change(order):
        monkeypatch.setattr(module, "ENCLOSED_ORDER", order)
        module._largest.cache_clear()

    yield change
    module._largest.cache_clear()


def drawn(random):
    n = random.choice([random.randint(30, 90), random.randint(100, 3000), 10**6, 2**90 + 1])
    k = random.randint(16, min(44, n - 9))
    p = random.choice([fmpq(1, 2), fmpq(1, 2), fmpq(1, 3), fmpq(7, n), fmpq(99, 100)])
    mean, spread = int((n * p).floor()), isqrt(int((n * p * (1 - p)).floor())) + 1
    a, b = (mean + side * random.randint(0, spread * random.choice([1, 5, 30])) for side in (-1, 1))
    a, b = max(a, 0), min(b, n)
    events = [[(b, n)], [(0, a)], [(b, b)], [(a, n)]]
    if 2 * p == 1 and n - b + 1 < b:
        events += [[(0, n - b), (b, n)], [(n - b, b)]] * 2
    if (mirror := 2 * mean - b - 1) >= 0 and mirror + 1 < b:
        events += [[(0, mirror), (b, n)], [(0, mirror), (b, n)], [(a, b)]]
    return Bits(n, k, p), random.choice(events), random.random() < 0.7


@pytest.mark.parametrize("seed", range(3))
def test_enclosures_hold_the_exact_optimum_and_are_proved(seed, enclosed_from):
    random, enclosed = Random(seed), 0
    for _ in range(25):
        bits, runs, upper = drawn(random)
        enclosed_from(10**9)
        value = optimum(bits, runs, upper).value
        enclosed_from(16)
        best = optimum(bits, runs, upper)
        assert best.value == value
        if best.enclosure:
            enclosed += 1
            assert best.enclosure.low <= value <= best.enclosure.high
        event = " or ".join(f"S in {a}..{b}" for a, b in runs)
        claim = "forall S ~ kwise(n = {}, k = {}, p = {}): P[{}]".format(*bits, event)
        weak, strict, side = ("<=", "<", 1) if upper else (">=", ">", -1)
        for places in (60, 280, 400):
            gap = side * (min(value, 1 - value) or fmpq(1)) / 2**places
            assert holds(f"{claim} {strict} {value + gap}"), claim
            assert not holds(f"{claim} {weak} {value - gap}"), claim
        assert holds(f"{claim} {weak} {value}") and not holds(f"{claim} {strict} {value}"), claim
    assert enclosed >= 12


def test_folding_agrees_with_the_simplex_method(monkeypatch, enclosed_from):
    random = Random(4)
    for _ in range(60):
        n = random.choice([random.randint(4, 60), 1001, 10**4])
        bits = Bits(n, random.randint(1, min(n - 1, 13)), fmpq(1, 2))
        t = min(n // 2 + 1 + random.randint(0, 3 * isqrt(n)), n)
        runs, upper = [(n - t + 1, t - 1)] if 2 * t > n + 1 else [(n - t, t)], random.random() < 0.5
        folded = optimum(bits, runs, upper)
        assert min(folded.law.values()) > 0
        with monkeypatch.context() as patch:
            patch.setattr(module, "simplest_axis", lambda n, p, _: Axis(n, p))
            module._largest.cache_clear()
            assert optimum(bits, runs, upper).value == folded.value
        module._largest.cache_clear()


@pytest.mark.parametrize(
    ("bits", "runs"),
    [
        (Bits(10**6, 600, fmpq(1, 2)), [(505000, 10**6)]),
        (Bits(10**6, 601, fmpq(1, 3)), [(0, 200000)]),
        (Bits(10**6, 600, fmpq(1, 2)), [(0, 495000), (505000, 10**6)]),
        (Bits(10**6, 603, fmpq(1, 2)), [(0, 495000), (505000, 10**6)]),
        (Bits(10**6, 400, fmpq(1, 3)), [(0, 330000), (336700, 10**6)]),
        (Bits(2**128, 300, fmpq(1, 2)), [(2**127 + 2**67, 2**128)]),
        (Bits(1000, 999, fmpq(1, 2)), [(580, 1000)]),
    ],
)
def test_a_large_order_is_proved_sharp_in_little_work(bits, runs):
    event = " or ".join(f"S in {a}..{b}" for a, b in runs)
    claim = "forall S ~ kwise(n = {}, k = {}, p = {}): P[{}]".format(*bits, event)
    with limits.metered(limits.Limits(work=2_000_000)):
        best = optimum(bits, runs)
        low, high = best.enclosure[:2] if best.enclosure else (best.value, best.value)
    assert holds(f"{claim} <= {decimal(high, 30, True)}")
    assert not holds(f"{claim} < {decimal(low, 30, False)}")


def test_a_sure_event_needs_no_exact_weights():
    with limits.metered(limits.Limits(work=1_000_000)):
        assert optimum(Bits(10**6, 600, fmpq(1, 2)), [(0, 10**6 - 1)]).value == 1
    assert holds("exists S ~ kwise(n = 10^6, k = 600): P[S == 10^6] <= 0")


def test_a_short_fraction_stays_exact(enclosed_from):
    enclosed_from(16)
    best = optimum(Bits(30, 16, fmpq(1, 2)), [(30, 30)])
    assert best.enclosure is None
    claim = parse_claim("forall S ~ kwise(n = 30, k = 16): P[S == 30] <= ?")
    assert search.guess(claim, 12)[:2] == (best.value, best.value)


def test_a_symmetric_sandwich_gives_its_law_at_an_odd_order():
    bound = parse_claim("forall S ~ kwise(n = 4, k = 3): P[abs(S - 2) >= 2] <= 1/4")
    points = Step("moments", {"points": search.prove(bound).fields["nodes"]})
    assert law_of(bound, points) == {0: fmpq(1, 8), 2: fmpq(3, 4), 4: fmpq(1, 8)}
