"""Proofs that must fail: of claims that have no meaning, or that take far more work than text."""

import pytest

from polycert_checker.errors import LimitReached, Rejected
from polycert_checker.forms.weights import read_weight
from polycert_grammar.parser import parse_expression
from support import check

NO_CELLS = "enclosures { each = [closed_form { crossings = [], bits = 64 }] }"


def at_zero(bits):
    fields = f"bits = {bits}, order = 2, terms = 1, singular = [0], cuts = []"
    return f"enclosures {{ each = [quadrature {{ {fields} }}] }}"


def identity(by):
    return f"polynomial {{ coefficients = [0, 1], by = {by} }}"


@pytest.mark.parametrize(
    ("side", "true", "false"),
    [
        ("Q/2", "1/2", "2"),
        ("Q/(1/100)", "100", "1/100"),
        ("3*Q/2/5", "3/10", "30"),
        ("Q/pi*2", "2/pi", "2*pi"),
        ("-(-Q/4)", "1/4", "4"),
        ("Q/(-4)", "-1/4", "-4"),
    ],
)
def test_a_divisor_of_a_quantity_divides_its_range(side, true, false):
    side = side.replace("Q", "integral(1, x in [0, 1])")
    proof = "enclosures { each = [closed_form { crossings = [[]] }] }"
    assert check(f"{side} == {true}", proof)
    with pytest.raises(Rejected, match="does not show"):
        check(f"{side} == {false}", proof)


def test_a_vector_of_vectors_has_no_density_to_excuse_a_pole():
    claim = "abs(E[sgn(1/norm(x)), x ~ {}^2]) >= 0"
    check(claim.format("normal"), "evident {}")
    with pytest.raises(Rejected, match="must be numbers"):
        check(claim.format("(binom(1, 1/2)^1)"), "evident {}")


def test_a_zero_factor_does_not_hide_an_undefined_weight():
    assert check("integral((x - x)*exp(log(2) - x^2), x in R) <= 1", NO_CELLS)
    with pytest.raises(Rejected, match="log is undefined"):
        check("integral((x - x)*exp(log(-1) - x^2), x in R) <= 1", NO_CELLS)


@pytest.mark.parametrize("text", ["exp(1/0 - x^2)", "exp(-x^2)/e^(x^2 + 1/0)", "exp(-x^2)*(1/0)"])
def test_a_weight_that_is_read_is_defined(text):
    with pytest.raises(Rejected, match="division by zero"):
        read_weight(parse_expression(text, "x"), "x")


def test_a_polynomial_has_no_value_at_an_infinite_quantity():
    claim = "exists q in poly(1): q(integral({}, x in (0, 1/2])) >= 1"
    assert check(claim.format("1/sqrt(x)"), identity(at_zero(64)))
    with pytest.raises(Rejected, match="only be scaled"):
        check(claim.format("1/x"), identity(at_zero(64)))


@pytest.mark.parametrize("other", ["q(3)", "q'(3)", "E[q(y), y ~ normal^3]"])
def test_a_polynomial_has_one_number_of_variables(other):
    with pytest.raises(Rejected, match="differ in dimension"):
        check(f"exists q in poly(1): E[q(x), x ~ normal^2] <= {other}", identity(NO_CELLS))


def test_a_slow_incomplete_gamma_is_paid_for():
    with pytest.raises(LimitReached, match="work"):
        check("integral((-log(x))^-3*x^5000, x in (0, 1/2]) >= 0", at_zero(20000))


def test_crossings_beyond_the_degree_are_paid_for():
    crossings = ", ".join(f"{k}/4001" for k in range(1, 4000))
    method = f"closed_form {{ crossings = [[{crossings}]], bits = 64 }}"
    with pytest.raises(LimitReached, match="bits"):
        check("integral(1, x in [0, 1]) <= 9", f"enclosures {{ each = [{method}] }}")


def test_the_precision_of_a_binomial_sum_is_paid_for():
    method = "binomial_sum { first = 0, last = 10^7, bits = 60000 }"
    with pytest.raises(LimitReached, match="work"):
        check("E[j, j ~ binom(10^7, 1/3)] <= 10^7", f"enclosures {{ each = [{method}] }}")
