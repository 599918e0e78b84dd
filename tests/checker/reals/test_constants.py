"""What the arithmetic of constants refuses, and why."""

import pytest
from flint import arb, fmpq

from polycert_checker import limits
from polycert_checker.errors import Undecided, Undefined, Unsupported
from polycert_checker.numbers import balls, closed_forms, constants, exact
from polycert_grammar.parser import parse_expression
from polycert_grammar.tree import Bind, Name, node, op


@pytest.fixture(autouse=True)
def fresh_meter():
    with limits.metered(limits.Limits(precision=1024)):
        yield


@pytest.mark.parametrize(
    ("head", "arguments"),
    [
        *[(head, [x]) for head in ("log", "log2", "lgamma") for x in (0, -1)],
        *[(head, [x]) for head in ("asin", "acos") for x in (2, -2)],
        ("sqrt", [-1]),
        ("^", [0, fmpq(-1, 2)]),
        ("^", [-2, fmpq(1, 2)]),
    ],
)
def test_rationals_and_balls_both_know_a_domain(head, arguments):
    with pytest.raises(Undefined):
        exact.apply(head, [fmpq(x) for x in arguments])
    with pytest.raises(Undefined):
        balls.apply(head, [arb(x) for x in arguments])


@pytest.mark.parametrize(
    ("text", "error", "reason"),
    [
        ("sum(j, j in 1/2..3)", Unsupported, "integer ends"),
        ("sum(j, j in 1..7/2)", Unsupported, "integer ends"),
        ("sum(j, j in 1..pi)", Undecided, "not known to be integers"),
        ("sup(j, j in 1..3)", Unsupported, "not a plain number"),
        ("sum(j, j in 1..inf)", Unsupported, "inf is not a number"),
        ("x + 1", Unsupported, "x is a variable"),
        ("pi/0", Undefined, "division by zero"),
        ("1/(gamma(1/3)*gamma(2/3) - pi/sin(pi/3))", Undecided, "no finite enclosure"),
    ],
)
def test_what_has_no_enclosure(text, error, reason):
    with pytest.raises(error, match=reason):
        constants.enclose(parse_expression(text, "x"), 8)


@pytest.mark.parametrize("domain", [op("[]", 1, 3), node(3)])
def test_a_sum_runs_over_a_range(domain):
    with pytest.raises(Unsupported, match="a sum runs over"):
        constants.value(Bind("sum", "j", domain, Name("j")))


def test_only_functions_of_the_language_reach_arb():
    with pytest.raises(Unsupported, match="not a function of numbers"):
        balls.apply("zeta", [arb(2)])


def test_a_ball_that_may_be_huge_is_refused():
    with pytest.raises(Undecided, match="too large"):
        balls.apply("sin", [arb(0, 1) * arb(2) ** 2**23])


@pytest.mark.parametrize(
    ("text", "whole"),
    [("7/2", 3), ("-7/2", -4), ("pi", 3), ("-e", -3), ("log(e^3)", 3), ("3 - exp(-200)", 2)],
)
def test_integer_parts(text, whole):
    assert constants.floor(parse_expression(text)) == whole


@pytest.mark.parametrize("side", ["", "-"])
def test_an_integer_part_is_not_read_from_a_wide_ball(side, monkeypatch):
    monkeypatch.setattr(constants, "enclose", lambda *_: arb(0, 9))
    with pytest.raises(Undecided, match="integer part"):
        constants.floor(parse_expression(f"{side}pi"))


@pytest.mark.parametrize(("side", "is_zero"), [("-", True), ("+", False)])
def test_a_conjugate_that_is_zero_shows_nothing(side, is_zero):
    form = constants.symbol(parse_expression(f"sqrt(3 + 2*sqrt(2)) {side} (1 + sqrt(2))"))
    assert form.is_zero() == is_zero


@pytest.mark.parametrize(("head", "x"), [("sqrt", "-pi"), ("log", "-pi"), ("log", "pi - pi")])
def test_no_closed_form_takes_the_size_of_a_negative_number_for_it(head, x):
    with pytest.raises((Undecided, Undefined)):
        closed_forms.apply(head, [constants.symbol(parse_expression(x))])
