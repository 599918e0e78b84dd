"""Coq accepts each true claim, and refuses its false twin with the same proof."""

import pytest

pytestmark = pytest.mark.coq

GRID = "{0} q in poly({1}): sup(abs(q(x)), x in [0, {2}]) {3} {4} * sup(abs(q(j)), j in 0..{2})"
# A claim with a gap, what makes it true, and what makes it false.
TWINS = [
    ("forall S ~ kwise(n = 1000, k = 16): P[S >= 580] <= {}", "1.9817e-6", "1.9816e-6"),
    ("forall S ~ kwise(n = 1000, k = {}): P[S >= 580] <= 2e-6", "16", "15"),
    ("forall S ~ kwise(n = {}, k = 16): P[S >= 580] <= 2e-6", "1000", "1001"),
    ("forall S ~ kwise(n = 1000, k = 16, p = {}): P[S >= 580] <= 2e-6", "0.5", "0.501"),
    ("forall S ~ kwise(n = 1000, k = 16): P[S {} 579] <= 2e-6", ">", ">="),
    ("forall S ~ kwise(n = 1000, k = 16): {}*P[S >= 580] <= 2e-3", "10^3", "2^10"),
    ("forall S ~ kwise(n = 1000, k = 16): P[S >= {}] <= 2e-6", "pi*184.4", "pi*184.2"),
    ("forall S ~ kwise(n = 10^6, k = 28): P[abs(2*S - 10^6) >= 13321] <= 2^-{}", "64", "67"),
    ("forall S ~ kwise(n = 2^64, k = 8): P[S - 2^63 >= {}*sqrt(2^64)] <= 1e-4", "3", "2"),
    ("forall S ~ kwise(n = 100, k = 2*ceil(log({}))): P[S >= 70] <= 0.00055", "21", "20"),
    ("forall S ~ kwise(n = 100, k = 8): P[S >= 70] <= exp(-{})/sqrt(2)", "7.1", "7.2"),
    ("forall S ~ kwise(n = 9, k = 3, p = 1/5): P[S >= 5] {} 39/625", "<=", "<"),
    ("forall S ~ kwise(n = 8, k = 2, p = 1/8): P[S == 1] {} 1/8", ">=", ">"),
    ("forall S ~ kwise(n = 41, k = 6): {} <= P[S >= 21] <= 0.78", "0.22", "0.23"),
    ("forall S ~ kwise(n = 41, k = 6): P[S >= 21] != {}", "0.78", "0.77"),
    ("forall S ~ kwise(n = 50, k = 4): P[S % 5 == 1 and S > {}] <= 0.01", "36", "35"),
    ("forall S ~ kwise(n = 50, k = {}, p = 1): P[S < 50] == 0", "1", "0"),
    ("forall S ~ kwise(n = 12, k = 12, p = 1/3): P[S >= 7] == {}/177147", "11771", "11772"),
    ("forall S ~ kwise(n = 12, k = {}, p = 1/3): P[S >= 7] == 11771/177147", "12", "11"),
    ("exists S ~ kwise(n = 1000, k = 16): P[S >= 580] > {}", "1.9816e-6", "1.9817e-6"),
    ("exists S ~ kwise(n = 100, k = 2, p = 1/10): P[S >= 25] {} 3/80", ">=", ">"),
    ("exists S ~ kwise(n = 100, k = 2, p = 1/10): P[S >= 25] == {}", "0.03", "0.04"),
    ("exists S ~ kwise(n = 30, k = 2): P[S >= 20] > 0.1 and P[S <= 10] > {}", "0.1", "0.3"),
    ("not forall S ~ kwise(n = 200, k = 300): P[S >= 110] <= {}", "0.089", "0.09"),
    ("exists k in 1..{}: forall S ~ kwise(n = 100, k = k): P[S >= 70] <= 0.00055", "8", "7"),
    ("binomial(10, 2)*factorial(5) == {}", "5400", "5401"),
    ("forall j in 0..60: binomial(60, j) >= 2^(60 - {}*(j - 30)^2/60)/61", "3.61", "3.6"),
    ("forall j in 0..30: binomial(30, j) <= 2^30/sqrt({}*pi)", "15", "15.5"),
    ("forall k in 1..{}: factorial(k) <= 3^k", "6", "7"),
    (GRID.format("forall", "{}", 4, "<=", 1.25), "2", "4"),
    (GRID.format("forall", 7, 7, "<=", "{}"), "6.92974", "6.92973"),
    (GRID.format("exists", 7, 7, ">", "{}"), "6.92973", "6.92974"),
    (GRID.format("exists", 3, 3, ">", "sqrt({})"), "2", "3"),
    ("4^(1/2) + log2(8) + floor(pi) == {} or 1 < 0", "8", "9"),
]


def test_true_claims_are_accepted_and_their_false_twins_are_not(exported, accepted):
    trues = [claim.format(true) for claim, true, _ in TWINS]
    falses = [claim.format(false) for claim, _, false in TWINS]
    texts = [*map(exported, trues), *map(exported, falses, trues)]
    expected = dict.fromkeys(trues, True) | dict.fromkeys(falses, False)
    assert dict(zip(trues + falses, accepted(texts), strict=True)) == expected


def test_a_long_binomial_sum_gives_way_to_a_sandwich(exported, accepted):
    text = exported("exists S ~ kwise(n = 10^6, k = 10^6): P[S >= 500100] > 1e-9")
    assert "lower_bound" in text and accepted([text]) == [True]


def test_a_law_is_not_accepted_for_a_model_that_it_is_not_in(exported, accepted):
    text = exported("exists S ~ kwise(n = 100, k = 2, p = 1/10): P[S >= 25] >= 3/80")
    others = [text.replace("100 2 ", numbers) for numbers in ("100 3 ", "99 2 ")]
    assert accepted([text, *others]) == [True, False, False]
