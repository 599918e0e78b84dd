"""Counts and rates that are written with floor and ceil, as papers write them."""

import pytest

from polycert_checker.errors import Undefined, Unsupported
from polycert_checker.numbers import constants
from polycert_grammar.parser import parse_expression
from support import filled


@pytest.mark.parametrize(
    ("text", "value"),
    [("2*ceil(log(2^64))", 90), ("floor(sqrt(50))", 7), ("-ceil(-pi)", 3), ("ceil(log(e^2))", 2)],
)
def test_a_rounded_constant_is_a_whole_number(text, value):
    assert constants.whole_number(parse_expression(text), "k", value) == value


@pytest.mark.parametrize("text", ["pi", "ceil(pi)/3", "floor(-pi)", "floor(x)", "ceil(pi) + e"])
def test_nothing_else_is(text):
    with pytest.raises(Unsupported, match="k must be an integer >= 0"):
        constants.whole_number(parse_expression(text, "x"), "k", 0)


def test_an_undefined_constant_cannot_be_rounded():
    with pytest.raises(Undefined):
        constants.rational(parse_expression("0*floor(log(-pi))"))


@pytest.mark.parametrize(
    "claim",
    [
        "forall S ~ kwise(n = 10*{0}, k = {0}, p = 1/{0}): P[S >= 20] <= ?",
        "forall S ~ kwise_bounded(n = inf, k = {0}, mean = {0}): P[S >= 20] <= ?",
        "forall q in poly({0}): sup(abs(q(x)), x in [0, 9]) <= ? * sup(abs(q(j)), j in 0..9)",
        "forall q in poly({0}): E[abs(q(x) - sgn(x)), x ~ normal] >= ?",
        "E[j^3, j ~ binom({0}, 1/3)] <= ?",
    ],
)
def test_each_family_reads_it_as_that_number(claim):
    assert filled(claim.format("ceil(pi)"), 4) == filled(claim.format("4"), 4)
