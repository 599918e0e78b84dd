"""The readers of products and affine forms keep the value, whatever else is a variable."""

import pytest
from flint import fmpq

from polycert_checker.errors import Rejected, Undefined, Unsupported
from polycert_checker.forms import sets
from polycert_checker.forms.affine import affine
from polycert_checker.forms.evident import Evident
from polycert_checker.forms.products import NO_VARIABLE, is_constant, split_constant, split_factors
from polycert_checker.forms.supports import has_finitely_many_values
from polycert_checker.forms.truth import holds_at
from polycert_checker.forms.weights import read_weight
from polycert_checker.formulas import normal_form
from polycert_checker.numbers import exact
from polycert_grammar.parser import parse_claim
from polycert_grammar.tree import Name, free_names, op

POINTS = [{"a": fmpq(a), "x": fmpq(x, 7)} for a in (-3, 5) for x in (-4, 9)]


def expression(text):
    return parse_claim(f"forall a in [0, 1]: forall x in [0, 1]: {text} > 0").body.body.args[0]


def values(tree):
    found = [exact.rational(tree, point) for point in POINTS]
    assert None not in found
    return found


@pytest.mark.parametrize(
    ("text", "rest"),
    [
        ("a*x*3", "x"),
        ("-(a*x)/(a + 1)", "x"),
        ("abs(-a*(x + a))*x*2", "abs(x + a)*x"),
        ("a/x", "a/x"),
        ("a^2", "1"),
    ],
)
def test_a_product_is_its_constant_times_its_rest(text, rest):
    tree = expression(text)
    scale, found = split_constant(tree, "x")
    assert found == expression(rest)
    assert "x" not in free_names(scale)
    assert values(op("*", scale, found)) == values(tree)
    factors, found = split_factors(tree, "x")
    assert found == expression(rest)
    assert values(op("*", *factors, found)) == values(tree)


def test_what_is_constant():
    assert is_constant(expression("a + pi"), "x")
    assert not is_constant(expression("a + x"), "x")
    assert is_constant(expression("a + x"), NO_VARIABLE)
    assert is_constant(expression("pi"))
    assert not is_constant(expression("a"))
    assert not is_constant(expression("sup(t, t in [0, inf))"), "x")


def test_an_undefined_factor_is_kept():
    scale, _ = split_constant(expression("0*x/(1 - 1)"), "x")
    with pytest.raises(Undefined):
        exact.rational(scale)


@pytest.mark.parametrize("text", ["x", "a", "a*(x - a)/3 - x", "-(2*x*a + a^2)"])
def test_an_affine_form_keeps_the_value(text):
    slope, offset = affine(expression(text), Name("x"), "x", "")
    assert "x" not in free_names(slope) | free_names(offset)
    assert values(op("+", op("*", slope, Name("x")), offset)) == values(expression(text))


@pytest.mark.parametrize("text", ["x*x", "a/x", "x/x", "abs(x)", "x^1"])
def test_other_forms_are_refused(text):
    with pytest.raises(Unsupported, match="cannot read"):
        affine(expression(text), Name("x"), "x", "")


def test_a_set_a_claim_and_a_relation_are_known_by_their_heads():
    with pytest.raises(Unsupported, match="intervals or integers"):
        sets.pieces(op("binom", 3, 1))
    with pytest.raises(Rejected, match="not a claim"):
        normal_form(op("+", 1, 2))
    with pytest.raises(Unsupported, match="expected comparisons"):
        holds_at(op("implies", op("<", 0, 1), op("<", 1, 2)))


def test_a_name_without_a_set_is_no_integer():
    assert not Evident(()).is_integer(Name("x"))


@pytest.mark.parametrize(("power", "is_read"), [("3/2", True), ("pi", False), ("0", False)])
def test_the_power_in_a_weight_is_a_positive_fraction(power, is_read):
    assert (read_weight(expression(f"exp(-abs(x)^({power}))"), "x") is not None) == is_read


@pytest.mark.parametrize(("law", "is_finite"), [("binom(3, 1/2)", True), ("poisson(1)", False)])
def test_one_endless_draw_gives_a_law_endless_values(law, is_finite):
    mean = expression(f"E[S, S ~ law(k/(1 + j), j ~ {law}, k ~ uniform(0..1))]")
    assert has_finitely_many_values(mean.domain) == is_finite
