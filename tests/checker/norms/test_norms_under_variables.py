"""Each condition of a rule on norms must hold for all values of the variables."""

import re

import pytest
from flint import fmpq, fmpz_poly

from polycert.provers.sampled_scope import SampledScope
from polycert.search import Unproved
from polycert_checker.errors import Rejected
from polycert_checker.forms.truth import holds_at
from polycert_checker.numbers import constants
from polycert_checker.rules.norms import classical
from polycert_checker.rules.norms.domination import domination_claims
from polycert_checker.rules.norms.statement import read_comparison
from polycert_grammar.parser import parse_claim
from polycert_grammar.tree import Name, minus, node, substitute
from support import run_typed

UNIT = "sup(abs(q(t)), t in [-1, 1])"
POINTWISE = "pointwise { by = [evident {}] }"


def grid(where):
    left, right = "sup(abs(q(x)), x in [0, m])", "sup(abs(q(j)), j in 0..m)"
    return f"forall {where}: forall q in poly(d): {left} <= 3/2*{right}"


def inner(where, end="b", factor="1"):
    return f"forall {where}: forall q in poly: sup(abs(q(x)), x in [0, {end}]) <= {factor}*{UNIT}"


def slope(where, constant="d^2"):
    return f"forall {where}: forall q in poly(d): abs(q'(1)) <= {constant}*{UNIT}"


def linear_slope(where):
    return slope(where, "d")


def outer(where, point="r"):
    return f"forall {where}: forall q in poly(2): abs(q({point})) <= (2*{point}^2 - 1)*{UNIT}"


def heavy(where):
    size = "sup(abs(q(x))*exp(-a*abs(x)^g), x in R)"
    left = size.replace("q(", "q'(")
    return f"forall {where}: forall q in poly: {left} <= 9^(1/g)*{size}"


def gaussian(where):
    size = "sup(abs(q(x))*exp(-a*x^2), x in {})"
    return f"forall {where}: forall q in poly(d): {size.format('R')} <= {size.format('[-3, 3]')}"


POISSON = f"poisson_growth {{ base = 9, by = {POINTWISE} }}"
GAUSSIAN = f"gaussian_growth {{ radius = 3, reach = 1, by = {POINTWISE} }}"
# A claim, its proof, the variables for which that holds, others, and why those fail.
CASES = [
    (grid, "ehlich_zeller {}", "d in 0..3, m in 6..inf", "d in 0..3, m in 5..inf", "m = 5"),
    (grid, "ehlich_zeller {}", "d in 0..1, m in 1..9", "d in 0..1, m in 0..9", "m = 0"),
    (grid, "ehlich_zeller {}", "d in 0..1, m in 1..9", "d in 0..1, m in [1, 2]", "floor(m)"),
    (grid, "ehlich_zeller {}", "d in 0..1, m in 1..9", "d in [0, 1], m in 1..9", "floor(d)"),
    (inner, POINTWISE, "b in [0, 1]", "b in [0, 2]", "b <= 1"),
    (inner, POINTWISE, "b in [0, 1]", "b in [-1, 1]", "0 <= b"),
    (slope, "chebyshev { reach = 1 }", "d in 1..inf", "d in 0..inf", "d = 0"),
    (linear_slope, "chebyshev { reach = 1 }", "d in 1..1", "d in 1..2", "d >= d^2"),
    (outer, "chebyshev { reach = r }", "r >= 1", "r >= 0.9", "r >= 1"),
    (heavy, POISSON, "g in [1/3, 1/2], a in (0, 1]", "g in [1/3, 1], a in (0, 1]", "g < 1"),
    (heavy, POISSON, "g in [1/3, 1/2], a in (0, 1]", "g in [1/3, 1/2], a in [0, 1]", "a = 0"),
    (heavy, POISSON, "g in [1/3, 1/2], a in (0, 1]", "g in [1/3, 1/2], a in (0, 6]", "9 >="),
    (gaussian, GAUSSIAN, "d in 0..9, a >= 1", "d in 0..10, a >= 1", "d = 10"),
]


@pytest.mark.parametrize(("claim", "proof", "good", "bad", "reason"), CASES)
def test_a_condition_that_fails_somewhere_stops_the_proof(claim, proof, good, bad, reason):
    run_typed(claim(good), proof)
    with pytest.raises(Unproved, match=re.escape(reason)) as caught:
        run_typed(claim(bad), proof)
    assert "which fails" in str(caught.value)


@pytest.mark.parametrize("reach", ["a", "a/a", "2 - 1"])
def test_a_reach_that_only_equals_1_does_not_cancel_the_slope(reach):
    """The closed form of T'(r) is 0/0 at r = 1, which tidying must not make 0."""
    with pytest.raises((Rejected, Unproved), match=r"division by zero|!= 0"):
        run_typed(slope("a in [1, 1], d in 1..3", "1/2"), f"chebyshev {{ reach = {reach} }}")


def test_the_point_of_a_value_does_not_depend_on_the_polynomial():
    claim = "forall a in [0, 1]: forall q in poly: abs(q({})) <= " + UNIT
    run_typed(claim.format("a"), POINTWISE)
    with pytest.raises(Rejected, match="the supported form"):
        run_typed(claim.format("q(a)"), POINTWISE)


def test_a_variable_named_x_or_q_is_not_captured():
    weighted = "sup(abs(p(t))*x, t in [0, 1]) <= sup(abs(p(t))*t, t in [0, 1])"
    with pytest.raises(Rejected, match="side claim"):
        run_typed(f"forall x in (0, 1]: forall p in poly: {weighted}", POINTWISE)
    run_typed(
        inner("q in [0, 1]", "q").replace("q(", "p(").replace("q in poly", "p in poly"), POINTWISE
    )


def test_a_slope_with_variables_must_be_positive():
    claim = "forall a in {}: forall q in poly: sup(abs(q(a*x)), x in [0, 2]) <= " + UNIT
    run_typed(claim.format("(0, 1/2]"), POINTWISE)
    with pytest.raises(Unproved, match="a slope with variables needs"):
        run_typed(claim.format("[-9, 0)"), POINTWISE)


def test_a_quotient_of_weights_keeps_its_zero():
    """Cancelled, the quotient would add to 0, though the sum is a·|q(1)|."""
    left, right = "sum(abs(q(x))*x*a*(2*x - 1), x in 0..1)", "sup(abs(q(x))*x, x in 0..1)"
    comparison = read_comparison(
        parse_claim(f"forall q in poly: {left.replace('*a', '')} <= {right}")
    )
    scope = SampledScope(parse_claim(f"forall a in [1, 2]: forall q in poly: {left} <= {right}"))
    [side] = domination_claims(comparison, comparison.left.pieces, scope)
    with pytest.raises(Rejected):
        holds_at(side)


def test_via_takes_terms_for_the_variables_of_its_lemma():
    steps = f"slope = 1, shift = 0, factor = 1, before = {POINTWISE}, after = {POINTWISE}"

    def attempt(where, term):
        proof = f"via {{ claim = markov, at = [{term}], {steps} }}"
        run_typed(slope(where, "81"), proof, markov=slope("d in 1..20"))

    attempt("d in 0..9", 9)
    with pytest.raises(Unproved, match="d <= 9, which fails at d = 10"):
        attempt("d in 0..10", 9)
    with pytest.raises(Rejected, match="a variable of the lemma"):
        attempt("d in 0..9", 21)


@pytest.mark.parametrize("reach", [fmpq(1), fmpq(101, 100), fmpq(3)])
@pytest.mark.parametrize("function", ["q", "q'"])
def test_chebyshev_at_a_variable_degree_has_the_polynomials_values(function, reach):
    fixed = read_comparison(parse_claim(f"forall q in poly(1): abs({function}(1)) <= {UNIT}"))
    bound = classical.chebyshev_bound(fixed._replace(degree=Name("d")), node(reach))
    for degree in range(12):
        poly = fmpz_poly.chebyshev_t(degree)
        value = (poly if function == "q" else poly.derivative())(reach)
        assert abs(constants.enclose(minus(substitute(bound, "d", node(degree)), value), 30)) < 1e-9


def test_a_later_variable_named_x_is_not_captured_either():
    weighted = "sup(abs(p(t))*x, t in [0, 1]) <= sup(abs(p(t))*t, t in [0, 1])"
    with pytest.raises(Rejected, match="side claim"):
        run_typed(f"forall a in [0, 1], x in (0, 1]: forall p in poly: {weighted}", POINTWISE)


def test_a_weight_with_variables_needs_its_sign():
    def claim(weight):
        left, right = (f"sum(abs(q(x))*{weight}, x in 0..{last})" for last in (1, 2))
        return f"forall a in [0, 1]: forall q in poly: {left} <= {right}"

    run_typed(claim("(x - a)^2"), POINTWISE)
    with pytest.raises(Rejected, match="signs"):
        run_typed(claim("(a - x)"), POINTWISE)
