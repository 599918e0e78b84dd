"""The name of a binder changes no verdict, wherever a rule moves that binder."""

import pytest

from polycert_checker.errors import InSideClaim, Rejected
from polycert_checker.kernel import Context
from polycert_checker.numbers import constants
from polycert_checker.rules.laws.half_lines import half_lines
from polycert_checker.rules.tails.events import integer_runs, read_event
from polycert_grammar.parser import parse_claim, parse_expression
from polycert_grammar.tree import Bind, Name, op, replace
from support import check

EXACTLY = "enclosures { each = [closed_form { crossings = [[], []] }] }"


@pytest.mark.parametrize("inner", ["x", "j"])
def test_a_number_with_the_name_of_a_vector_is_no_vector(inner):
    """In the law q takes a number, so it cannot take a point of the plane in the mean."""
    claim = f"exists q in poly(0): E[q(x), x ~ exppower(sum(q({inner}), {inner} in 1..1))^N] == 1"
    proof = f"polynomial {{ coefficients = [1], by = {EXACTLY} }}"
    check(claim.replace("N", "1"), proof)
    with pytest.raises(Rejected, match="the arguments of q differ in dimension"):
        check(claim.replace("N", "2"), proof)


@pytest.mark.parametrize("name", ["S", "j"])
@pytest.mark.parametrize(("term", "total", "first"), [("abs(j)", 6, 6), ("j^2", 10, 4)])
def test_a_bound_name_in_an_event_is_not_its_variable(name, term, total, first):
    body = replace(parse_expression(term, "j"), Name("j"), Name(name))
    end = Bind("sum", name, op("..", -2, 2), body)
    event = op(">=", replace(body, Name(name), Name("S")), end)
    assert integer_runs(read_event(event, "S"), 20) == [(first, 20)]
    [line] = half_lines(op(">=", Name("S"), end), "S", op("normal"), ())
    assert constants.rational(line.end) == total


def test_a_hypothesis_says_nothing_of_an_inner_variable_of_the_same_name():
    def claim(first):
        outer = parse_claim("forall x in R where x > 0: 1 > 0")
        total = Bind("sum", "x", op("..", first, 1), op("/", 1, Name("x")))
        body = op("implies", outer.body.args[0], op(">", total, 0))
        return Bind("forall", "x", outer.domain, body)

    Context().require_defined(claim(1))
    with pytest.raises(InSideClaim, match="x_ != 0"):
        Context().require_defined(claim(-1))
