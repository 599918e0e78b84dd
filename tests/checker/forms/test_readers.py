"""The readers of products and affine forms keep the value, whatever else is a variable."""

import pytest
from flint import fmpq

from polycert_checker.errors import Undefined, Unsupported
from polycert_checker.forms.affine import affine
from polycert_checker.forms.products import NO_VARIABLE, is_constant, split_constant, split_factors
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
