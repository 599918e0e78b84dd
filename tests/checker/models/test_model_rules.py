"""Each side condition of the wider models' rules, met by a proof and then broken."""

import re

import pytest
from flint import arb, ctx

from polycert_checker.errors import LimitReached, Rejected
from support import check, proof_of

BIASED = "S ~ kwise(n = 4, k = 2, bias = 1/10)"
UNLIKE = "S ~ kwise_bounded(n = 10, k = 4, mean = 5)"
ANY = "S ~ kwise_bounded(n = inf, k = 4, mean = 1)"
PAIR = "S ~ kwise_bounded(n = 2, k = 2, mean = 1)"
SIGNS = "S ~ weighted_signs(k = 6)"
RATE = "forall p in [1/4, 1/2]: forall S ~ kwise(n = 4, k = 1, p = p)"
SIDES = "both { parts = [sign_table {}, sign_table {}] }"


def parities(coefficients):
    return f"parities {{ coefficients = [{coefficients}], hints = [] }}"


def law(weights, points="0, 1, 2, 3, 4"):
    return f"biased_law {{ points = [{points}], weights = [{weights}] }}"


def diluted(point, by="binomial_law {}"):
    return f"diluted {{ point = {point}, by = {by} }}"


def convex(polynomial, touching=None):
    return (
        f"convex {{ polynomial = {polynomial}{f', touching = [{touching}]' if touching else ''} }}"
    )


def rounding(polynomial, hints="3"):
    return f"rounding {{ polynomial = {polynomial}, hints = [{hints}] }}"


def bits(count, shift=0, scale=1, by="binomial_law {}"):
    return f"from_bits {{ bits = {count}, shift = {shift}, scale = {scale}, by = {by} }}"


def on_points(points, weights):
    return f"moments {{ points = [{points}], weights = [{weights}] }}"


def fixed(ends="4", nodes="0, 4", upper=1):
    return f"fixed_sandwich {{ upper = {upper}, ends = [{ends}], nodes = [{nodes}], by = {SIDES} }}"


def moving(polynomial="S^2", ends="1", scale="t", upper=1, edge=0):
    fields = f"upper = {upper}, ends = [{ends}], scale = {scale}, polynomial = {polynomial}"
    fields += f", edge = {edge}" if edge else ""
    return f"moving_sandwich {{ {fields}, by = {SIDES} }}"


def moved(body, model="weighted_signs(k = 6)"):
    return f"forall t in [2, 3]: forall S ~ {model}: {body}"


BINOMIAL = "1/16, 4/16, 6/16, 4/16, 1/16"
EIGHT = "kwise(n = 8, k = 1)"
LARGE = "S ~ kwise(n = 1000, k = 1, bias = 1/10)"
ACCEPTED = [
    (f"forall {BIASED}: P[S == 4] <= 0.55", parities("1/2, -1/2")),
    (f"forall {BIASED}: P[S < 4] >= 0.45", parities("1/2, -1/2")),
    (f"forall {LARGE}: P[S == 1000] <= 0.55", parities("1/2, -1/2")),
    (f"exists {BIASED}: P[S == 4] == 1/16", law(BINOMIAL)),
    ("exists S ~ kwise(n = 1, k = 9, bias = 1/10): P[S == 1] == 0.55", law("0.45, 0.55", "0, 1")),
    (f"exists {BIASED}: P[S == 4] == 0.9/16 + 0.1 and P[S == 0] == 0.9/16", diluted(4)),
    ("exists S ~ kwise(n = 4, k = 9, bias = 2): P[S == 0] == 1", diluted(0)),
    (f"forall {UNLIKE}: P[S >= 9] <= 2.5/16", convex("(S - 5)^2")),
    (f"forall {UNLIKE}: P[abs(S - 5) < 4] >= 1 - 2.5/16", convex("(S - 5)^2", "5")),
    (f"forall {UNLIKE}: P[S > 10 or S < 0] <= 0", convex("1")),
    (f"forall {UNLIKE}: P[S in 9..10] <= 5/9", convex("S")),
    (f"forall {ANY}: P[S >= 1 + sqrt(7)] <= 1/7", convex("(S - 1)^2")),
    ("forall S ~ kwise_bounded(n = 2, k = 2, mean = 1): P[S >= 2] <= 1/2", convex("(S - 1)^4")),
    ("forall S ~ kwise_bounded(n = 2, k = 1, mean = 2): P[S < 2] <= 0", convex("1")),
    (f"forall {SIGNS}: P[abs(S) >= 5] <= 1/289", convex("(S^2 - 11/12)^2")),
    (f"forall {ANY}: P[S >= 4] <= 1/12", rounding("S*(S - 1)")),
    (f"forall {ANY}: P[S >= 4.5] <= 1/16", rounding("S*(S - 1)")),
    (f"exists {UNLIKE}: P[S == 10] == 2^-10", bits(10)),
    (f"exists {UNLIKE}: P[S == 5.25] == 1/2", bits(1, 4.75, 0.5)),
    (f"exists {SIGNS}: P[S >= 2] == 1/16", "from_bits { bits = 4, by = binomial_law {} }"),
    (f"{RATE}: P[S > 3] <= p", fixed()),
    (f"{RATE}: P[S > 3] <= p", fixed("3.5")),
    (f"{RATE}: P[not S > 3] >= 1 - p", fixed(upper=0)),
    (moved("P[S > t] <= 1/t^2"), moving()),
    (moved("P[S >= t] <= 1/t^2"), moving(ends="1, 1, 1")),
    (moved("P[S > 4 + t] <= 2/t^2", "kwise(n = 8, k = 2)"), moving()),
    (moved("P[S > 4 + t] <= 2/3", EIGHT), moving("2 + S", edge=-2)),
    (moved("P[not S > 4 - t] <= 2/3", EIGHT), moving("2 - S", "-1", edge=2)),
]
REJECTED = [
    (f"exists {BIASED}: P[S == 4] <= 1", parities("1"), "must start with `forall"),
    (f"forall {BIASED}: P[S == 4] >= 1/16", law(BINOMIAL), "must start with `exists"),
    ("forall S ~ kwise(n = 4, k = 2, p = 0.6, bias = 0): P[S > 4] <= 1", parities("1"), "p = 1/2"),
    ("forall S ~ kwise(n = 4, k = 2, bias = -1): P[S > 4] <= 1", parities("1"), "at least 0"),
    (f"forall {BIASED}: P[S == 4] <= 1", parities("1, 0, 0, 0"), "coefficients, not 4"),
    (f"forall {BIASED}: P[S == 4] <= 1", parities(""), "coefficients, not 0"),
    (f"forall {BIASED}: P[S >= 3] <= 1", parities("1/2, -1/2"), "below the indicator at 3"),
    (f"forall {BIASED}: P[S == 4] <= 1", parities("0.4, -0.6"), "below the indicator at 0"),
    (f"forall {BIASED}: P[S == 4] <= 1", parities("0.49, -0.49"), "below the indicator at 4"),
    (f"forall {LARGE}: P[S >= 999] <= 1", parities("1/2, -1/2"), "below the indicator at 999"),
    (f"forall {BIASED}: P[S == 4] < 0.55", parities("1/2, -1/2"), "at most 11/20, which"),
    (f"forall {BIASED}: P[S < 4] > 0.45", parities("1/2, -1/2"), "at least 9/20, which"),
    (f"exists {BIASED}: P[S == 4] >= 0", law("1"), "a weight >= 0 for each"),
    (f"exists {BIASED}: P[S == 4] >= 0", law("1/2, 1/2", "2"), "a weight >= 0 for each"),
    (f"exists {BIASED}: P[S == 4] >= 0", law("1/2, 1/2", "-1, 5"), "increasing integers"),
    (f"exists {BIASED}: P[S == 4] >= 0", law("-1/8, 1, -3/4, 1, -1/8"), "a weight >= 0 for each"),
    (f"exists {BIASED}: P[S == 4] >= 0", law("1/8, 4/8, 6/8, 4/8, 1/8"), "add up to 1"),
    (f"exists {BIASED}: P[S == 4] >= 0", law("1", "3"), "size 1 have mean -1/2"),
    (f"exists {BIASED}: P[S == 4] >= 0", law("1/2, 1/2", "0, 4"), "size 2 have mean 1,"),
    (f"exists {BIASED}: P[S == 4] > 1/16", law(BINOMIAL), "does not give"),
    (f"forall {BIASED}: P[S == 4] > 0.1", diluted(4), "must start with `exists"),
    (f"exists {BIASED}: P[S == 4] < 1/16", diluted(5), "point must be"),
    (f"exists {BIASED}: P[S == 4] < 1/16", diluted(-1), "point must be"),
    (f"exists {BIASED}: P[S == 4] > 0.9/16 + 0.1", diluted(4), "does not give"),
    (f"exists {BIASED}: P[S == 4] > 0.5", diluted(4, on_points("0, 4", "0.5, 0.5")), "moment 2"),
    (f"exists {BIASED}: P[S == 4] > 1/16", diluted(3), "does not give"),
    ("exists S ~ kwise(n = 4, k = 4, bias = 2): P[S == 0] > 1", diluted(0), "does not give"),
    (f"exists {UNLIKE}: P[S >= 9] <= 1", convex("1"), "must start with `forall"),
    ("forall S ~ kwise(n = 4, k = 2): P[S >= 9] <= 1", convex("1"), "must start with `forall"),
    (f"forall {BIASED}: P[S >= 9] <= 1", convex("1"), "the model must be"),
    ("forall S ~ kwise_bounded(n = 2, k = 2, mean = 3): P[S > 2] <= 1", convex("1"), "[0, n]"),
    ("forall S ~ kwise_bounded(n = inf, k = 2, mean = -1): P[S > 2] <= 1", convex("1"), "[0, n]"),
    ("forall S ~ kwise_bounded(n = inf, k = 2, mean = e): P[S > 2] <= 1", convex("1"), "[0, n]"),
    (f"forall {UNLIKE}: P[S >= 9] <= 1", convex("exp(S)"), "must be a polynomial"),
    (f"forall {UNLIKE}: P[S >= 9] <= 1", convex("S^5"), "degree 5, which is above k = 4"),
    (f"forall {UNLIKE}: P[S >= 9] <= 1", convex("((S - 5)^2 - 1)^2"), "order 2 is negative"),
    (f"forall {SIGNS}: P[S >= 9] <= 1", convex("S^2*(S^2 - 1)^2"), "order 4 is negative"),
    (f"forall {UNLIKE}: P[S >= 9] <= 1", convex("(S - 5)^2 - 1"), "tangent is negative"),
    (f"forall {UNLIKE}: P[S >= 9] <= 1", convex("(S - 5)^2 - 1", "6"), "tangent is negative"),
    (f"forall {UNLIKE}: P[S >= 9] <= 1", convex("S", "11"), "touching must be 1"),
    (f"forall {UNLIKE}: P[S >= 9] <= 1", convex("S", "-1"), "touching must be 1"),
    (f"forall {SIGNS}: P[S >= 9] <= 1", convex("S^2", "0"), "touching must be 2"),
    (f"forall {UNLIKE}: P[S >= 9] <= 1", convex("S^4 - 1", "2, 3"), "touching must be 1"),
    (f"forall {SIGNS}: P[S >= 1] <= 1", convex("(S^2 - 4)^2"), "falls as it goes outward"),
    (f"forall {SIGNS}: P[S <= -1] <= 1", convex("(S^2 - 4)^2"), "falls as it goes outward"),
    (f"forall {UNLIKE}: P[S >= 6] <= 1", convex("(S - 6)^2"), "not positive where"),
    (f"forall {UNLIKE}: P[S % 2 == 0] <= 1", convex("1"), "`%` needs a sum of bits"),
    (f"forall {UNLIKE}: P[S >= 9] < 2.5/16", convex("(S - 5)^2"), "at most 5/32, which"),
    (f"forall {UNLIKE}: P[S > 8] < 2.5/9", convex("(S - 5)^2"), "at most 5/18, which"),
    (f"forall {UNLIKE}: P[S >= 10] < 2.5/25", convex("(S - 5)^2"), "at most 1/10, which"),
    (f"forall {UNLIKE}: P[S <= 0] < 2.5/25", convex("(S - 5)^2"), "at most 1/10, which"),
    (f"forall {UNLIKE}: P[S <= 2 or S >= 9] < 2.5/9", convex("(S - 5)^2"), "at most 5/18, which"),
    (f"forall {UNLIKE}: P[S <= 1 or S >= 8] < 2.5/9", convex("(S - 5)^2"), "at most 5/18, which"),
    (f"forall {UNLIKE}: P[S < 1 or S == 2] < 2.5/9", convex("(S - 5)^2"), "at most 5/18, which"),
    (f"forall {UNLIKE}: P[S > 9 or S == 8] < 2.5/9", convex("(S - 5)^2"), "at most 5/18, which"),
    (f"forall {UNLIKE}: P[S in 9..10] <= 0", convex("S"), "at most 5/9, which"),
    (f"forall {SIGNS}: P[S > pi/2^300] <= 1", convex("(S - 2^-280)^2"), "falls as it goes"),
    (f"forall {PAIR.replace('k = 2', 'k = 1')}: P[S >= 2] <= 1/4", convex("S^2"), "above k = 1"),
    (f"forall {UNLIKE}: P[S == 5] < 1", convex("1"), "at most 1, which"),
    (f"forall {UNLIKE}: P[not S in 0..10] < 1", convex("1"), "at most 1, which"),
    (f"forall {SIGNS}: P[S >= 4] <= 1", rounding("S^2"), "must be kwise_bounded"),
    (f"forall {UNLIKE}: P[S >= 9] <= 1", rounding("S*(S - 2)"), "polynomial is negative at 1"),
    (f"forall {UNLIKE}: P[S <= 1] <= 1", rounding("9 - S"), "polynomial is negative at 10"),
    (f"forall {UNLIKE}: P[S >= 9] <= 1", rounding("S*(20 - S)"), "difference is negative at 0"),
    (f"forall {UNLIKE}: P[S >= 9] <= 1", rounding("S^2*(26 - S)"), "difference is negative at 8"),
    (f"forall {ANY}: P[S >= 9] <= 1", rounding("(S - 9)*(S - 11)"), "negative at or next to"),
    (f"forall {ANY}: P[S >= 9] <= 1", rounding("S*(S - 2)"), "polynomial is negative at 1"),
    (f"forall {PAIR}: P[S >= 1] <= 1", rounding("S*(2 - S)"), "difference is negative at 0"),
    (f"forall {ANY}: P[S >= 9] <= 1", rounding("S^2*(99 - S)"), "negative at or next to"),
    (f"forall {ANY}: P[S >= 9] <= 1", rounding("S^5"), "degree 5, which is above k = 4"),
    (f"forall {ANY}: P[S % 2 == 0] <= 1", rounding("1"), "`%` needs a sum of bits"),
    (f"forall {ANY}: P[S <= 1/2] <= 1", rounding("S*(S - 1)"), "not positive where"),
    (f"forall {ANY}: P[S >= 4.5] < 1/16", rounding("S*(S - 1)"), "at most 1/16, which"),
    (f"forall {UNLIKE}: P[S == 10] >= 2^-10", bits(10), "must start with `exists"),
    (f"exists {UNLIKE}: P[S == 10] >= 0", bits(0), "at least 1"),
    (f"exists {UNLIKE}: P[S == 10] >= 0", bits(5, 0, 2), "it takes"),
    (f"exists {UNLIKE}: P[S == 10] >= 0", bits(5, 5, 0), "it takes"),
    (f"exists {UNLIKE}: P[S == 10] >= 0", bits(10, -1), "it takes"),
    (f"exists {UNLIKE}: P[S == 10] >= 0", bits(2, 6), "it takes"),
    (f"exists {UNLIKE}: P[S == 10] >= 0", bits(4), "it takes"),
    (f"exists {UNLIKE}: P[S == 10] >= 0", bits(11, 0, 0.5), "above n"),
    (f"exists {UNLIKE}: P[S == 10] >= 0", bits(10, 0.5), "above n"),
    (f"exists {UNLIKE}: P[S == 10] > 2^-10", bits(10), "does not give"),
    (f"exists {PAIR}: P[S == 1] == 1", bits(2, by=on_points("1", "1")), "moment 2"),
    (
        "exists S ~ kwise_bounded(n = 2, k = 0, mean = 1): P[S == 2] == 1",
        bits(2, by=on_points("2", "1")),
        "moment 1",
    ),
    (f"exists {UNLIKE}: P[S == 1] > 0", bits(2, 4), "does not give"),
    (f"exists {UNLIKE}: P[S == 10] > 0", bits(10, 0, 0.75), "does not give"),
    ("exists x in [0, 1]: x >= 0", "cases { cuts = [], by = [] }", "supported form"),
    ("forall x in [0, inf): x >= 0", "cases { cuts = [], by = [] }", "must be bounded"),
    ("forall x in (-inf, 0]: x <= 0", "cases { cuts = [], by = [] }", "must be bounded"),
    ("forall x in [0, 3]: x >= 0", "cases { cuts = [2, 1], by = [] }", "cuts must increase"),
    ("forall x in [0, 3): x >= 0", "cases { cuts = [1, 5], by = [] }", "list 4, not 0"),
    ("forall x in [1, 1]: x >= 0", "cases { cuts = [], by = [compare {}, compare {}] }", "not 2"),
    ("forall x in 0..3 union (5, 6): x >= 0", "cases { cuts = [1], by = [] }", "list 5, not 0"),
    (
        "forall x in (0, 2): (x - 1)^2 > 0",
        "cases { cuts = [1], by = [compare {}, sign_table {}, sign_table {}] }",
        "side claim (1 - 1)^2 > 0",
    ),
    (f"forall T ~ kwise(n = 1, k = 1): forall {SIGNS}: P[S > 3] <= 1", moving(), "must range over"),
    (f"{RATE}: P[S > 3] != 1/8", fixed(), "supported form"),
    (f"{RATE.replace('forall S', 'exists S')}: P[S > 3] <= 1", fixed(), "supported form"),
    (moved("P[S > 3] <= 1"), fixed(), "must be kwise(n, k, p)"),
    (moved("P[S > 3] <= 1", UNLIKE[4:]), fixed(), "must be kwise(n, k, p)"),
    (f"{RATE}: P[S > 3] <= p", fixed(upper=2), "upper must be"),
    (f"{RATE}: P[S > 3] <= p", fixed("4, 4"), "1 half-lines, but there are 2"),
    (f"{RATE}: P[S > 3] <= p", fixed(nodes="0, 1, 4"), "3 nodes"),
    (f"{RATE}: P[S > 3] <= p", fixed(nodes="1, 4"), "below the indicator at 0"),
    (f"{RATE}: P[S > 3] < p", fixed(), "side claim"),
    (f"{RATE}: P[S > 3] >= p", fixed(), "side claim"),
    (f"{RATE}: P[S > 6*p] <= p", fixed(), "side claim"),
    (f"{RATE}: P[S > 2] <= p", fixed("3.5"), "side claim"),
    (f"{RATE}: P[S > 3] <= p", fixed(nodes="4, 0"), "increasing integers"),
    (f"{RATE}: P[S in [3, inf)] <= p", fixed(), "side claim"),
    (f"{RATE}: P[not S > 1] <= 1 - p", fixed("1"), "side claim"),
    (f"{RATE}: P[not S in [1.5, inf)] <= 1 - p", fixed("1"), "side claim"),
    (f"{RATE.replace('1/2', '2')}: P[S > 3] <= p", fixed(), "side claim"),
    (f"{RATE.replace('1/4', '-1')}: P[S > 3] <= 2", fixed(), "side claim"),
    (moved("P[S > t] <= 1"), moving("S^8"), "degree 8"),
    (moved("P[S > t] <= 1"), moving("S^2 - 1/2"), "the polynomial is negative"),
    (moved("P[S > t] <= 1"), moving("S^2*(S^2 - 1)^2", "2", "1"), "order 4 is negative"),
    (moved("P[S > t] <= 1/4"), moving(ends="2"), "side claim"),
    (moved("P[not S > -t] <= 1/4"), moving(ends="-2"), "side claim"),
    (moved("P[S > -t] <= 1"), moving(scale="-t"), "side claim"),
    (moved("P[S > t] <= 1"), moving("(S^2 - 4)^2"), "falls as it goes outward"),
    (moved("P[S > t] <= 1"), moving(ends="0"), "not positive where"),
    (moved("P[S % 2 > t] <= 1"), moving(), "`%` needs a sum of bits"),
    (moved("P[S > t] >= 10^-9"), moving(), "side claim"),
    (moved("P[S > t] < 1/t^2"), moving(), "side claim"),
    (moved("P[S > 4 + t] <= 2/3", EIGHT), moving("2 + S"), "the polynomial is negative"),
    (moved("P[S > 4 + t] <= 2/3", EIGHT), moving("2 + S", edge=-3), "the polynomial is negative"),
    (moved("P[S > 4 + t] <= 2/3", EIGHT), moving("2 + S", edge=2), "the polynomial is negative"),
    (moved("P[S > 4 + t] <= 1/2", EIGHT), moving("1 + S", edge=-1), "side claim"),
    (moved("P[not S > 4 - t] <= 1/2", EIGHT), moving("1 - S", "-1", edge=1), "side claim"),
    (moved("P[S > t] <= 1/2"), moving("1 + S", edge=-1), "with an edge"),
]


@pytest.mark.parametrize(("claim", "proof"), ACCEPTED)
def test_a_proof_that_meets_every_condition_is_accepted(claim, proof):
    check(claim, proof)
    with pytest.raises(Rejected):
        check(f"not {claim}", proof)


@pytest.mark.parametrize(("claim", "proof", "reason"), REJECTED)
def test_a_broken_condition_is_named(claim, proof, reason):
    with pytest.raises(Rejected, match=re.escape(reason)):
        check(claim, proof)


def test_an_irrational_bias_is_rounded_to_the_safe_side():
    model = "S ~ kwise(n = 1, k = 1, bias = 1/pi)"
    with pytest.raises(Rejected, match="does not give"):
        check(f"forall {model}: P[S == 1] < (1 + 1/pi)/2", parities("1/2, -1/2"))
    with ctx.workprec(500):
        beyond = f"{(2**400 / arb.pi()).ceil().unique_fmpz()}/2^401"
    with pytest.raises(Rejected, match="beyond"):
        check(f"exists {model}: P[S == 1] > 0", law(f"1/2 - {beyond}, 1/2 + {beyond}", "0, 1"))


def test_a_huge_order_is_refused_before_any_work():
    with pytest.raises(LimitReached):
        check("exists S ~ kwise(n = 2^40, k = 2^30, bias = 1): P[S == 0] > 0", law("1", "0"))


def test_a_range_proof_does_not_carry_over_to_a_wider_range():
    claim = "forall p in [0.1, {}]: forall S ~ kwise(n = 100, k = 4, p = p): P[S >= 60] <= 0.0012"
    with pytest.raises(Rejected):
        check(claim.format("0.35"), proof_of(claim.format("0.3")))
