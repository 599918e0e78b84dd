"""Each condition of the rules that show that no polynomial meets its demands."""

import pytest
from flint import arb, fmpq

from polycert_checker.errors import Rejected
from polycert_checker.rules.duality import moments
from support import check, holds

SQUARE = "forall q in poly(1): sup(abs(q(x) - x^2), x in [0, 1]) >= 1/8"
ALTERNATION = "dual_polynomial { points = [0, 1/2, 1], demands = [1, 1, 1], sign = 1, bits = 64 }"
# Chebyshev's inequality for the sum of four signs, which a law on 0, 2 and 4 meets.
ABOVE = "forall j in 0..4: q(j) >= max(abs(j - 2) - 1, 0)"
TAIL = f"not exists q in poly(2): ({ABOVE}) and E[q(j), j ~ binom(4, 1/2)] < 1/4"
SUMS = "binomial_sum {}, binomial_sum {}, binomial_sum {}"
LAW = (
    f"dual_law {{ points = [0, 2, 4], demands = [1, 1, 1], moments = [{SUMS}], bits = 64, "
    "by = enclosures { each = [binomial_sum {}] } }"
)
MEDIAN = "forall q in poly(0): E[abs(q(j) - j), j ~ binom(2, 1/2)] >= 0.4999"
SIGNS = "dual_signs { ends = [0, 1, 3], points = [1], bits = 64, by = compare {} }"
VARIANCE = "forall q in poly(0): E[(q(j) - j)^2, j ~ binom(4, 1/2)] >= 1"
PROJECTION = f"projection {{ moments = [{SUMS}], bits = 64, by = compare {{}} }}"
EXAMPLES = {
    "square": (SQUARE, ALTERNATION),
    "tail": (TAIL, LAW),
    "median": (MEDIAN, SIGNS),
    "variance": (VARIANCE, PROJECTION),
}


def changed(example, old, new):
    claim, proof = EXAMPLES[example]
    assert old in claim + proof
    return claim.replace(old, new), proof.replace(old, new)


@pytest.mark.parametrize("example", EXAMPLES)
def test_the_examples_hold(example):
    assert check(*EXAMPLES[example])


@pytest.mark.parametrize(
    ("example", "old", "new"),
    [
        (
            "square",
            "sup(abs(q(x) - x^2), x in [0, 1]) >= 1/8",
            "1 <= 8*sup(abs(q(t) - t^2), t in R)",
        ),
        ("square", "abs(q(x) - x^2)", "abs(3*q(x) - 2*x^2)/2"),
        ("square", "[0, 1/2, 1]", "[1/2, 1, 0]"),
        ("square", ">= 1/8", "> 0.1249"),
        ("tail", "< 1/4", "<= 0.2499"),
        ("tail", "E[q(j), j ~ binom(4, 1/2)] < 1/4", "1 - 4*E[q(j), j ~ binom(4, 1/2)] > 0"),
        ("tail", "q(j)", "q(2*j - 4)"),
        ("tail", SUMS, "as_number {}, as_number {}, as_number {}"),
        ("median", "abs(q(j) - j)", "abs(2*j - q(j))/2"),
        ("variance", "(q(j) - j)^2", "abs(j - q(j))^2"),
        ("variance", "(q(j) - j)^2", "(q(j) - pi*j)^2"),
    ],
)
def test_other_spellings_hold(example, old, new):
    assert check(*changed(example, old, new))


@pytest.mark.parametrize(
    ("example", "old", "new", "reason"),
    [
        ("square", "poly(1)", "poly", "must start with"),
        ("square", "forall q", "exists q", "must start with"),
        ("square", "poly(1)", "poly(2)", "4 distinct points"),
        ("square", "poly(1)", "poly(0)", "2 distinct points"),
        ("square", "[1, 1, 1]", "[1, 1, 1, 1]", "a number from 1 to 1"),
        ("square", "sup(", "0*sup(", "expected bounds"),
        ("square", "sup(abs(q(x) - x^2), x in [0, 1])", "q(q(0))", "must be linear"),
        ("tail", SUMS, f"{SUMS}, binomial_sum {{}}", "must list 3"),
        ("square", "[0, 1/2, 1]", "[0, 1, 1]", "3 distinct points"),
        ("square", "[0, 1/2, 1]", "[0, 1/2, 1, 1]", "3 distinct points"),
        ("square", "[1, 1, 1]", "[1, 1]", "a number from 1 to 1"),
        ("square", "[1, 1, 1]", "[1, 0, 1]", "a number from 1 to 1"),
        ("square", "[1, 1, 1]", "[1, 2, 1]", "a number from 1 to 1"),
        ("square", "abs(q(x) - x^2)", "(q(x) - x^2)^2", "at each point"),
        ("square", "sup(", "integral(", "at each point"),
        ("square", "x in [0, 1]", "x in (0, 1]", "not in the set"),
        ("square", "x in [0, 1]", "x in 0..1", "not in the set"),
        ("square", "x in [0, 1]", "x in [0, q(1)]", "expected bounds"),
        ("square", "x^2), x in [0, 1]", "x[1]^2), x in R^1", "expected bounds"),
        ("square", "abs(q(x) - x^2)", "abs(x*q(x) - x^2)", "division by zero"),
        ("square", "abs(q(x) - x^2)", "-abs(q(x) - x^2)", "on the side needed"),
        ("square", "abs(q(x) - x^2)", "x*abs(q(x) - x^2)", "on the side needed"),
        ("square", "abs(q(x) - x^2)", "q(x) - x^2", "on the side needed"),
        ("square", "abs(q(x) - x^2)", "abs(q(x^2) - x^2)", "must be linear"),
        ("square", "abs(q(x) - x^2)", "abs(q(x) + q'(x) - x^2)", "cannot read"),
        ("square", "x^2", "x^2 + 0/(x - 1/4)", "needs"),
        ("square", "abs(q(x) - x^2)", "abs(q(sin(x)) - x^2)", "must be linear"),
        ("square", "sup(", "sup(y, y in [0, 1])*sup(", "expected bounds"),
        ("square", "sup(", "-sup(", "expected bounds"),
        ("square", ">= 1/8", "> 1/8", "not shown to contradict"),
        ("square", ">= 1/8", ">= 0.12501", "not shown to contradict"),
        ("square", "sign = 1", "sign = -1", "not shown to contradict"),
        ("square", "sign = 1", "sign = 0", "not shown to contradict"),
        ("square", ">= 1/8", ">= 1/8 and q(0) > 0", "expected bounds"),
        ("square", "abs(q(x) - x^2)", "abs(q'(x) - x^2)", "must be linear"),
        ("square", "abs(q(x) - x^2)", "abs(q(x) + q(-x) - x^2)", "cannot read"),
        ("tail", "E[q(j)", "E[q(2*j)", "the same argument"),
        ("tail", "bits = 64", "bits = 64, side = 1", "must be absolute"),
        ("tail", "poly(2)", "poly(3)", "4 distinct points"),
        ("tail", "E[q(j)", "E[abs(q(j))", "must be signed"),
        ("tail", "< 1/4", "< 1/4 and E[q(j), j ~ normal] < 1", "just one demand"),
        ("tail", "[1, 1, 1]", "[1, 2, 1]", "at each point"),
        ("tail", "[0, 2, 4]", "[0, 1, 2]", "on the side needed"),
        ("tail", "q(j) >=", "q(j) <=", "on the side needed"),
        ("tail", "in 0..4", "in 0..3", "not in the set"),
        ("tail", SUMS, "binomial_sum {}", "moments must list 3"),
        ("tail", "< 1/4", "<= 1/4", "does not show >"),
        ("tail", "< 1/4", "< 0.2501", "does not show >="),
        ("median", "abs(q(j) - j)", "(q(j) - j)^2", "must be absolute"),
        ("median", "abs(q(j) - j)", "(3 - 2*j)*abs(q(j) - j)", "the weight needs"),
        ("median", "poly(0)", "poly(1)", "2 distinct points"),
        ("median", "binom(2, 1/2)", "normal", "law on the integers"),
        ("median", "[0, 1, 3]", "[0]", "must increase"),
        ("median", "[0, 1, 3]", "[0, 1, 1, 3]", "must increase"),
        ("median", "[0, 1, 3]", "[-1, 1, 3]", "in the support"),
        ("median", "[0, 1, 3]", "[0, 1, 4]", "in the support"),
        ("median", "points = [1]", "points = [1/2]", "in the support"),
        ("median", "abs(q(j) - j)", "abs((j - 1)*q(j) - j)", "no finite enclosure"),
        ("median", "0.4999", "0.5001", "side claim"),
        ("median", "[0, 1, 3], points = [1]", "[0, 3], points = [0]", "side claim"),
        ("variance", "(q(j) - j)^2", "abs(q(j) - j)", "must be squared"),
        ("variance", "(q(j) - j)^2", "(q(j) - j)^4", "cannot read"),
        ("variance", "(q(j) - j)^2", "(3 - j)*(q(j) - j)^2", "the weight needs"),
        ("variance", "poly(0)", "poly(1)", "moments must list 6"),
        ("variance", "(q(j) - j)^2", "(0*q(j) - j)^2", "invertible"),
        ("variance", ">= 1", "> 1", "side claim"),
    ],
)
def test_each_condition_is_needed(example, old, new, reason):
    with pytest.raises(Rejected, match=reason):
        check(*changed(example, old, new))


def test_a_quantity_on_both_sides_is_not_cancelled():
    """No constant is within a finite distance of x, so the second claim says inf > inf."""
    error = "sup(abs(q(x) - x), x in R)"
    proof = "dual_polynomial { points = [-1, 1], demands = [1, 1], sign = 1, bits = 64 }"
    check(f"forall q in poly(0): 2*{error} > 1", proof)
    with pytest.raises(Rejected, match="on one side only"):
        check(f"forall q in poly(0): 2*{error} > {error}", proof)


def test_demands_at_single_points_and_equations():
    proof = "not dual_polynomial { points = [0, 1, 2], demands = [2, 3, 4], sign = 1, bits = 64 }"
    check("exists q in poly(1): q(0) == 0 and q(1) <= 1 and q(2) > 2", proof)
    with pytest.raises(Rejected, match="not shown to contradict"):
        check("exists q in poly(1): q(0) == 0 and q(1) <= 1 and q(2) >= 2", proof)


def test_a_strict_demand_without_weight_breaks_no_tie():
    claim = "exists q in poly(1): (forall j in 1..1: q(j) >= 0) and q(0) > 0 and {}"
    proof = LAW.replace("[0, 2, 4], demands = [1, 1, 1]", "[1, 0], demands = [1, 2]")
    proof = "not " + proof.replace(SUMS, "binomial_sum {}, binomial_sum {}")
    check(claim.format("E[q(j), j ~ binom(1, 1/2)] <= 0"), proof)
    with pytest.raises(Rejected, match="does not show >"):
        check(claim.format("E[q(j), j ~ binom(2, 1/2)] <= 0"), proof)


def test_an_absolute_mean_is_at_least_a_signed_one():
    def attempt(body, side):
        proof = LAW.replace("bits = 64", f"bits = 64, side = {side}")
        return check(TAIL.replace("E[q(j)", f"E[{body}"), proof)

    assert attempt("abs(q(j))", 1)
    for body, side in ("abs(q(j))/2", 2), ("-abs(q(j))", -1), ("j*abs(q(j))", 1):
        with pytest.raises(Rejected, match="side must be"):
            attempt(body, side)


def test_a_root_of_the_mean_is_bounded_by_the_square():
    claim = "forall q in poly(0): sqrt(E[(q(j) - j)^2, j ~ binom(16, 1/2)]) >= {}"
    assert holds(claim.format(2))
    with pytest.raises(Rejected, match="side claim"):
        check(claim.format(2.001), PROJECTION)


def test_a_mean_without_q_is_a_number_in_a_demand():
    proof = "not dual_polynomial { points = [0, 1], demands = [1, 2], sign = -1, bits = 64 }"
    check("exists q in poly(0): q(0) >= 2 and q(1) <= E[j, j ~ binom(2, 1/2)]", proof)


def test_a_weight_of_0_gives_no_signed_demand():
    with pytest.raises(Rejected, match="a constant above 0"):
        check(
            TAIL.replace("E[q(j)", "E[0*abs(q(j))"), LAW.replace("bits = 64", "bits = 64, side = 1")
        )


def test_a_floor_is_rounded_down():
    assert moments.below(arb(1, 0.5)).value <= fmpq(1, 2)
