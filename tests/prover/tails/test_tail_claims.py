"""Whole claims: their logic, published values, and holes."""

from math import log, log2, sqrt

import pytest

from polycert import search
from polycert.certify import certify
from polycert.provers.tails.optimum import _largest
from polycert_grammar.parser import parse_claim
from support import filled, holds

# Under this model P[S >= 21] ranges from 38113/166320 to 128207/166320, by QSopt_ex.
MODEL = "S ~ kwise(n = 41, k = 6): "
HUGE = "S ~ kwise(n = 2^40, k = 2^40): P[S >= 2^39 + 2^21]"  # four deviations: about 3.2e-5


@pytest.mark.parametrize(
    ("claim", "truth"),
    [
        (f"forall {MODEL} 38113/166320 <= P[S >= 21] <= 128207/166320", True),
        (f"forall {MODEL} 0.23 <= P[S >= 21] <= 0.8", False),
        (f"forall {MODEL} 0.8 > P[S >= 21] and P[S < 21] <= 0.8 <= 1", True),
        (f"forall {MODEL} P[S >= 21] == 1/2", False),
        (f"forall {MODEL} P[S > 41] == 0", True),
        (f"forall {MODEL} 1 - 2*P[S > 20.5] > -log(2)", True),
        (f"forall {MODEL} 0*P[S >= 21] < 0", False),
        (f"forall {MODEL} P[S >= 21] < exp(exp(20))", True),
        (f"exists {MODEL} P[S >= 21] == 1/pi", True),
        (f"exists {MODEL} P[S >= 21] == 0.8", False),
        (f"exists {MODEL} 0.3 < P[S >= 21] < 0.3 + 1e-30", True),
        (f"exists {MODEL} 0.3 <= P[S >= 21] <= 0.3", True),
        (f"exists {MODEL} 0.8 <= P[S >= 21] <= 0.9", False),
        (f"not exists {MODEL} P[S >= 21] < 0.2 or P[S >= 21] > 0.8", True),
        (f"forall {HUGE} <= 1e-3", True),
        (f"forall {HUGE} <= 1e-7", False),
        ("forall S ~ kwise(n = 10^9, k = 3, p = 0): P[S > 0] == 0", True),
        ("exists S ~ kwise(n = 10^9, k = 0): P[S == 7] == 1", True),
        # Ramachandra and Natarajan, arXiv 2006.00516.
        ("exists S ~ kwise(n = 100, k = 2, p = 1/10): P[S >= 25] >= 3/80", True),
        ("exists S ~ kwise(n = 100, k = 2, p = 1/10): P[S >= 25] > 3/80", False),
    ],
)
def test_truth(claim, truth):
    assert holds(claim) == truth


def test_two_probabilities_in_one_comparison_are_bounded_each_by_itself():
    assert holds("forall S ~ kwise(n = 4, k = 2): P[S >= 4] + P[S <= 0] <= 1/3")


@pytest.mark.parametrize(
    ("claim", "value"),
    [
        ("forall S ~ kwise(n = 1000, k = 16): P[S >= 580] <= ?", "1.98160225412e-6"),
        ("exists S ~ kwise(n = 1000, k = 16): P[S >= 580] > ?", "1.98160225411e-6"),
        ("forall S ~ kwise(n = 1000, k = 16): ? * P[S >= 580] <= 1", "504642.138917"),
        ("forall S ~ kwise(n = 1000, k = 16): P[S >= 580] <= 2^-?", "18.9449011545"),
        ("forall S ~ kwise(n = 1000, k = 16): P[S >= 580] <= 1/?", "504642.138917"),
        ("forall S ~ kwise(n = 2^64, k = 2): P[S >= 2^63 + 2^40] <= 1/?", "262145"),  # Cantelli
        (f"forall {MODEL} ? <= P[S >= 21] <= 1", "0.229154641654"),
        ("forall S ~ kwise(n = 10^6, k = ?): P[abs(2*S - 10^6) >= 13321] <= 2^-64", "28"),
        ("exists S ~ kwise(n = 10^6, k = ?): P[abs(2*S - 10^6) >= 13321] > 2^-64", "27"),
        ("forall S ~ kwise(n = 25, k = ?, p = 1/5): P[S >= 10] <= 1/2", "1"),
        ("forall S ~ kwise(n = 12, k = ?): P[S == 12] <= 2^-12", "12"),
        ("forall S ~ kwise(n = 1000, k = 16): P[S >= ?] <= 2e-6", "580"),
        ("forall S ~ kwise(n = 1000, k = 16): P[S < ?] <= 2e-6", "421"),
        ("forall S ~ kwise(n = 1000, k = 16): P[S in 0..?] >= 1 - 2e-6", "579"),
        ("exists S ~ kwise(n = 1000, k = 16): P[S >= ?] > 2e-6", "579"),
        ("forall S ~ kwise(n = 1000, k = 16): P[S > (1 + ?)*500] <= 2e-6", "0.158"),
        ("forall S ~ kwise(n = 1000, k = 16): P[S > 500 + ?*sqrt(1000)] <= 2e-6", "2.49819935154"),
        ("forall S ~ kwise(n = ?, k = 16): P[S >= 580] <= 2e-6", "1000"),
    ],
)
def test_holes_are_filled_sharply(claim, value):
    assert filled(claim) == (value, ["it", "it_sharp"])


@pytest.mark.parametrize(
    ("body", "turn", "rising"),
    [
        ("P[S == 4] <= 2^-?", log2(6), False),
        ("P[S == 4] <= exp(-?^2/2)", sqrt(2 * log(6)), False),
        ("P[S == 4]/? < 2", 1 / 12, True),
        ("P[S == 4] <= ?^-2", sqrt(6), False),
        ("P[S < 4] >= 1 - (1/2)^(1 - 3*?)", (1 - log2(6)) / 3, True),
    ],
)
def test_a_bound_is_solved_for_its_hole(body, turn, rising):
    """The worst case of S == 4 is 1/6."""
    found = search.guess(parse_claim(f"forall S ~ kwise(n = 4, k = 2): {body}"), 12)
    assert [float(found.low), float(found.high)] == pytest.approx([turn, turn], rel=1e-14)
    assert found.rising == rising


def test_an_impossible_event_needs_no_independence():
    assert filled("forall S ~ kwise(n = 25, k = ?): P[S >= 26] <= 0") == ("0", ["it"])


@pytest.mark.parametrize("n", [1000, 10**5, 2**40])
def test_no_order_beats_full_independence(n):
    goal = f"claim it: forall S ~ kwise(n = {n}, k = ?): P[S >= {n}/2 + sqrt({n})] <= 2^-20"
    assert [verdict.status for verdict in certify(goal).verdicts] == ["refuted"]


def test_a_threshold_among_2_to_the_128_takes_few_solves():
    _largest.cache_clear()
    filled("forall S ~ kwise(n = 2^128, k = 20): P[abs(2*S - 2^128) >= ?] <= 2^-64")
    assert _largest.cache_info().misses <= 20
