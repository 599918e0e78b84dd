"""Tidying keeps values, and a weight with variables is read as what it is."""

import random

import pytest
from flint import fmpq

from polycert.provers.sampled_scope import SampledScope
from polycert.search import put
from polycert_checker.errors import Rejected, Undefined
from polycert_checker.forms.parameters import tidied
from polycert_checker.forms.weights import read_exponential
from polycert_checker.numbers import constants
from polycert_grammar.parser import parse_claim
from polycert_grammar.tree import Name, minus, node, op

SCOPE = "forall a > 0, g > 0, s in R, x in R: {} > 0"


def drawn_tree(draw, depth):
    if depth == 0:
        return draw.choice([Name("a"), Name("b"), *map(node, (0, 1, -1, 2, fmpq(2, 3)))])
    head = draw.choice(("+", "+", "*", "*", "/", "neg", "^", "abs"))
    parts = [drawn_tree(draw, draw.randrange(depth)) for _ in range(3)]
    if head == "^":
        return op("^", draw.choice((parts[0], op("sqrt", parts[0]))), draw.choice((1, 2, -1)))
    return op(head, *parts[: {"neg": 1, "abs": 1, "/": 2}.get(head, draw.choice((2, 3)))])


def test_tidying_keeps_every_value():
    draw, compared = random.Random(0), 0
    for _ in range(1500):
        tree = drawn_tree(draw, 4)
        point = {name: node(draw.choice((0, 1, 4, -3, fmpq(1, 4)))) for name in "ab"}
        try:
            value = constants.enclose(put(tree, point), 60)
        except Rejected:
            continue
        assert abs(value - constants.enclose(put(tidied(tree), point), 60)) < 1e-9, tree
        compared += 1
    assert compared > 800


def test_tidying_cancels():
    left, right = SampledScope(parse_claim(SCOPE.format("2*a*sqrt(g)^2/(g*a) + s - s"))).body.args
    assert tidied(minus(left, right)) == node(2)
    with pytest.raises(Undefined):
        tidied(op("/", Name("a"), minus(Name("b"), Name("b"))))


@pytest.mark.parametrize(
    "weight",
    [
        "exp(-abs(x)^g)",
        "a*exp(-a*(x - s)^2/2 + g)",
        "exp(-abs((x + s)/a)^g)/3",
        "2^(-sqrt(abs(2*x - 1))*a)",
        "1/exp((x^2)^g)^a",
        "exp(-((x - s)/a)^4)",
    ],
)
def test_a_weight_with_variables_equals_its_reading(weight):
    scope = SampledScope(parse_claim(SCOPE.format(weight)))
    tree = scope.body.args[0]
    scale, rate, centre, power = read_exponential(tree, "x", scope)
    size = op("^", op("abs", minus(Name("x"), centre)), power)
    ratio = op("/", tree, op("*", scale, op("exp", op("neg", op("*", rate, size)))))
    for x in -2, fmpq(1, 3), 3:
        point = {"a": node(3), "g": node(fmpq(2, 3)), "s": node(-1), "x": node(x)}
        assert abs(constants.enclose(put(ratio, point), 60) - 1) < 1e-12


@pytest.mark.parametrize("weight", ["exp(-x^g)", "exp(-(x - s)^3)", "exp(-abs(x)^x)", "exp(-a*x)"])
def test_other_weights_are_refused(weight):
    scope = SampledScope(parse_claim(SCOPE.format(weight)))
    with pytest.raises(Rejected, match="the weight must be"):
        read_exponential(scope.body.args[0], "x", scope)
