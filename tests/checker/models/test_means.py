"""The rules `majorant` and `between`, means under exhibited laws, and polynomials in events."""

import random

import pytest
from flint import fmpq

from polycert_checker.errors import Rejected
from polycert_checker.forms.truth import holds_at
from polycert_checker.rules.tails.events import contains, integer_runs, read_event
from polycert_grammar.parser import parse_claim
from support import check, proof_of, run_typed

BITS, SIGNS = "forall S ~ kwise(n = 4, k = 2)", "forall S ~ weighted_signs(k = 4)"
BOUNDED = "forall S ~ kwise_bounded(n = 4, k = 2, mean = 2)"
BIASED = "forall S ~ kwise(n = 4, k = 2, bias = 1/10)"
CENTRAL = "majorant { polynomial = (S^2 - 3)^2/4 }"  # at least 1 on [-1, 1], of mean 3/2
LAW = "moments { points = [0, 2, 4] }"  # with the weights 1/8, 3/4 and 1/8


def majorant(polynomial):
    return f"majorant {{ polynomial = {polynomial}, by = polynomial {{}} }}"


def by_prover(polynomial, side):
    return f"majorant {{ polynomial = {polynomial}, by = {proof_of(side)} }}"


def same(polynomial, values):
    return by_prover(polynomial, f"forall S in {values}: {polynomial} <= {polynomial}")


@pytest.mark.parametrize(
    ("model", "values", "polynomial", "greatest"),
    [
        (BITS, "0..4", "S^2", "5"),
        (BIASED, "0..4", "S^2", "5 + (8 + 3)/10"),  # S^2 = 5 - 8·κ_1 + 3·κ_2
        (BOUNDED, "[0, 4]", "S^2", "5"),
        (SIGNS, "R", "S^4", "3"),
    ],
)
def test_a_mean_is_bounded_by_that_of_the_model_and_no_less(model, values, polynomial, greatest):
    proof = same(polynomial, values)
    check(f"{model}: E[{polynomial}] <= {greatest}", proof)
    check(f"{model}: -2*E[{polynomial}] >= -2*({greatest})", proof)
    with pytest.raises(Rejected, match="does not give"):
        check(f"{model}: E[{polynomial}] < {greatest}", proof)


@pytest.mark.parametrize(
    ("claim", "polynomial", "reason"),
    [
        ("exists S ~ kwise(n = 4, k = 2): E[S] <= 2", "S", "must start with `forall"),
        ("forall S in [0, 1]: S <= 2", "S", "must start with `forall"),
        (f"{BITS}: E[S] == 2", "S", "supported form"),
        (f"{BITS}: E[S]^2 <= 4", "S", "cannot read"),
        (f"{BITS}: E[S] + P[S >= 1] <= 4", "S", "supported form"),
        (f"{BITS}: E[S] <= 9", "abs(S)", "must be a polynomial"),
        (f"{BITS}: E[S^3] <= 99", "S^3", "degree 3"),
        (f"{BIASED}: E[S^3] <= 99", "S^3", "degree 3"),
        (f"{SIGNS}: E[S^6] <= 99", "S^6", "degree 6"),
        (f"{BOUNDED}: E[S^2] >= 5", "S^2", "derivative of order 2"),
        (f"{SIGNS}: E[S^4] >= 3", "S^4", "derivative of order 4"),
        (f"{BIASED}: E[S^2] >= 4", "S^2", "at least 39/10"),
        (f"{BITS}: E[S^2] <= 2", "S", "in the side claim"),
        (f"{BITS}: E[S] >= 5", "S^2", "in the side claim"),
    ],
)
def test_each_condition_on_a_mean(claim, polynomial, reason):
    with pytest.raises(Rejected, match=reason):
        check(claim, majorant(polynomial))


def test_a_scale_multiplies_the_bound_and_the_polynomial():
    def scaled(scale):
        by = proof_of("forall S in 0..4: S <= sqrt(2)*(1*S)")
        return f"majorant {{ polynomial = S, scale = {scale}, by = {by} }}"

    check(f"{BITS}: E[S] <= sqrt(8)", scaled("sqrt(2)"))
    for bound, scale, reason in [
        ("2.8", "sqrt(2)", "does not give"),
        ("9", "sqrt(1/2)", "in the side claim"),
        ("9", "-1", "must be positive"),
        ("9", "0", "must be positive"),
    ]:
        with pytest.raises(Rejected, match=reason):
            check(f"{BITS}: E[S] <= {bound}", scaled(scale))


def test_a_central_event():
    check(f"{SIGNS}: P[abs(S) <= 1] <= 3/2", CENTRAL)
    check(f"{SIGNS}: P[S^2 > 1] >= -1/2", CENTRAL)


@pytest.mark.parametrize(
    ("claim", "proof", "reason"),
    [
        (f"{BITS}: P[S <= 1] <= 9", CENTRAL, "must start with"),
        (f"{SIGNS}: P[S^3 - S >= 1] <= 9", CENTRAL, "quadratic or one power"),
        (f"{SIGNS}: P[abs(S) <= 1] <= 9", "majorant { polynomial = 2 - S^2 }", "below 0"),
        (f"{SIGNS}: P[abs(S) <= 1.001] <= 9", CENTRAL, "below 1"),
        (f"{SIGNS}: P[S <= 1] <= 9", CENTRAL, "below 1"),
        (f"{SIGNS}: P[S >= -1] <= 9", CENTRAL, "below 1"),
        (f"{SIGNS}: P[S == sqrt(3)] <= 9", CENTRAL, "below 1"),
        (f"{SIGNS}: P[abs(S) <= 1] >= 0", CENTRAL, "below 1"),
        (f"{SIGNS}: P[abs(S) <= 1] < 3/2", CENTRAL, "does not give"),
    ],
)
def test_each_condition_on_a_probability(claim, proof, reason):
    with pytest.raises(Rejected, match=reason):
        check(claim, proof)


def between(ends):
    sides = [proof_of(f"{BITS}: P[S >= 4] {side}") for side in (">= 0", "<= 1/6")]
    by = proof_of("forall v in [0, 1/6]: abs(v - 1/2) <= 1/2")
    return f"between {{ ends = {ends}, bounds = [{', '.join(sides)}], by = {by} }}"


def test_each_condition_of_between():
    body = "abs(P[S >= 4] - 1/2) <= 1/2"
    check(f"{BITS}: {body}", between("[0, 1/6]"))
    for claim, ends, reason in [
        (f"exists S ~ kwise(n = 4, k = 2): {body}", "[0, 1/6]", "must start with `forall"),
        (f"{BITS}: {body}", "[0]", "ends must list 2"),
        (f"{BITS}: {body} + P[S >= 1]", "[0, 1/6]", "ends must list 4"),
        (f"{BITS}: {body}", "[0.01, 1/6]", "at least 0"),
        (f"{BITS}: {body}", "[0, 1/7]", "at most 1/6"),
        (f"{BITS}: abs(P[S >= 4] - 1/2) <= 0.49", "[0, 1/6]", "side claim forall v"),
    ]:
        with pytest.raises(Rejected, match=reason):
            check(claim, between(ends))


def test_a_binder_in_an_end_of_between_captures_no_unknown():
    """The last end is 1, but would be 0 with the first unknown's name, v_, put in it."""
    claim = "forall S ~ kwise(n = 4, k = 4): P[1 > 0]*P[S >= 4] <= "
    bounds = ", ".join(["binomial_law {}"] * 4)
    proof = f"between {{ ends = [1, 1, 0, END], bounds = [{bounds}], by = evident {{}} }}"
    check(claim + "1", proof.replace("END", "sum(1, v_ in 0..0)"))
    with pytest.raises(Rejected, match="needs one model"):
        check(claim + "0", proof.replace("END", "sum(P[1 > 0], v_ in 0..0)"))


@pytest.mark.parametrize(
    ("model", "proof", "value"),
    [
        ("kwise(n = 4, k = 2)", LAW, "1/2"),
        ("kwise(n = 4, k = 2)", "binomial_law {}", "3/4"),
        ("kwise(n = 4, k = 2, bias = 1/10)", f"diluted {{ point = 0, by = {LAW} }}", "13/20"),
        ("kwise(n = 4, k = 1, bias = 1)", "biased_law { points = [1], weights = [1] }", "1"),
        ("weighted_signs(k = 2)", f"from_bits {{ bits = 4, by = {LAW} }}", "2"),
    ],
)
def test_the_mean_under_an_exhibited_law(model, proof, value):
    check(f"exists S ~ {model}: E[abs(S - 2)] == {value}", proof)
    with pytest.raises(Rejected, match="does not give"):
        check(f"exists S ~ {model}: E[abs(S - 2)] != {value}", proof)


@pytest.mark.parametrize(
    "body", ["E[1/(S - 1)] <= 9", "E[E[S]] <= 9", "P[(1/(S - 1))^2 >= -1] <= 9"]
)
def test_what_is_undefined_off_the_law_is_refused(body):
    with pytest.raises(Rejected):
        check(f"exists S ~ kwise(n = 4, k = 2): {body}", LAW)


ENCLOSED = "binomial_law { bits = 64 }"


@pytest.mark.parametrize(
    ("model", "proof", "undefined", "defined"),
    [
        ("kwise(n = 100000, k = 2)", ENCLOSED, "1/S", "1/(S + 1)"),
        ("kwise(n = 4, k = 2, p = 0)", ENCLOSED, "log(3 - S)", "log(5 - S)"),
        (
            "weighted_signs(k = 2)",
            f"from_bits {{ bits = 3, by = {ENCLOSED} }}",
            "1/S",
            "1/(S^2 + 1)",
        ),
        (
            "kwise_bounded(n = 4, k = 2, mean = 2)",
            f"from_bits {{ bits = 4, shift = 0, scale = 1, by = {ENCLOSED} }}",
            "1/(S - 1/2)",
            "1/(S^2 + 1/2)",
        ),
    ],
)
def test_an_event_is_defined_at_values_that_the_law_misses(model, proof, undefined, defined):
    check(f"exists S ~ {model}: P[{defined} >= 0] <= 2", proof)
    with pytest.raises(Rejected, match="needs forall S in"):
        check(f"exists S ~ {model}: P[{undefined} >= 0] <= 2", proof)


def test_bits_give_no_meaning_to_the_remainder_of_a_real_sum():
    claim = "exists S ~ {}: P[S % 2 == 0] == 1"
    check(claim.format("kwise(n = 4, k = 2)"), LAW)
    with pytest.raises(Rejected, match="needs a value that is an integer"):
        check(
            claim.format("kwise_bounded(n = 4, k = 2, mean = 2)"),
            f"from_bits {{ bits = 4, shift = 0, scale = 1, by = {LAW} }}",
        )


def test_a_mean_that_may_diverge_is_refused():
    claim = "exists S ~ kwise_bounded(n = {}, k = 2, mean = 2): E[exp(S)] >= 0"
    proof = f"from_bits {{ bits = 4, shift = 0, scale = 1, by = {LAW} }}"
    run_typed(claim.format(4), proof)
    with pytest.raises(Rejected, match="not shown to be finite"):
        run_typed(claim.format("inf"), proof)


def test_polynomial_events_agree_with_evaluation_at_each_integer():
    draw = random.Random(4)
    shapes = [
        "{a}*(S - {b})^2",
        "({a}*S + {b})^3",
        "(S - {b})^4*{a}",
        "(S + {a})*({b} - S)",
        "S^2 + {a}*S*S + {b}*S",
        "S^3 + {a}*S^2 - {b}*S",
        "((S - {b})^2 + {a})^2",
        "abs(S - {b})^2*S + {a}",
        "sqrt(2)*S*(S - {b}) + {a}",
    ]
    for shape in shapes * 25:
        left = shape.format(a=f"({draw.randint(-3, 3)})", b=draw.randint(0, 9))
        right = draw.choice([-8, -1, 0, 1, 4, 16, 27, 30])
        text = f"{left} {draw.choice(['<', '<=', '==', '!=', '>=', '>'])} {right}"
        event = parse_claim(f"forall S in 0..12: {text}").body
        runs = integer_runs(read_event(event, "S"), 12)
        for x in range(13):
            assert contains(runs, x) == holds_at(event, {"S": fmpq(x)}), (text, x)
