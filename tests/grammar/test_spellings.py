"""The functions that stand for others, and numbers that start with their point."""

import mpmath
import pytest
import sympy
from sympy.codegen import cfunctions

import polycert
from polycert_grammar.errors import Malformed
from polycert_grammar.limits import LimitReached
from polycert_grammar.names import DEFINED
from polycert_grammar.parser import parse_claim, parse_expression
from polycert_grammar.printer import show

REFERENCES = {
    "ln({})": mpmath.log,
    "arcsin({})": mpmath.asin,
    "arccos({})": mpmath.acos,
    "arctan({})": mpmath.atan,
    "log({}, 3)": lambda x: mpmath.log(x, 3),
    "log(3, {})": lambda x: mpmath.log(3, x) if x not in (0, 1) else mpmath.nan,
    "log10({})": mpmath.log10,
    "log1p({})": mpmath.log1p,
    "expm1({})": mpmath.expm1,
    "sech({})": mpmath.sech,
    "asinh({})": mpmath.asinh,
    "acosh({})": mpmath.acosh,
    "atanh({})": mpmath.atanh,
    "cbrt({})": lambda x: mpmath.sign(x) * mpmath.cbrt(abs(x)),
}
POINTS = ["-1000", "-2", "-1", "-.5", "-1e-30", "0", "1e-30", ".5", "1", "2", "1000"]


def statuses(*claims):
    text = "\n".join(f"claim c{index}: {claim}" for index, claim in enumerate(claims))
    return [claim.status for claim in polycert.prove(text).claims]


def test_every_defined_function_has_a_reference():
    assert {form.partition("(")[0] for form in REFERENCES} == set(DEFINED)


@pytest.mark.parametrize("form", REFERENCES)
def test_values_and_domains_are_those_of_mpmath(form):
    inside, outside = [], []
    with mpmath.workdps(60):
        for point in POINTS:
            value, call = REFERENCES[form](mpmath.mpf(point)), form.format(point)
            if isinstance(value, mpmath.mpf) and mpmath.isfinite(value):
                inside.append(f"abs({call} - ({value})) <= 1e-40*abs({value})")
            else:
                outside.append(f"{call} < 1e9")
    assert set(statuses(*inside)) == {"verified"}
    assert not outside or set(statuses(*outside)) == {"unproved"}


@pytest.mark.parametrize(
    ("claim", "true", "false"),
    [
        ("forall x in (0, inf): ln(x) <= x - {}", "1", "1.001"),
        ("forall x in (0, 1): ln(1 + x)/arcsin(x) < {}", "1", ".9999"),
        ("forall x in R: abs(arctan(x)) <= {}*abs(x)", "1", ".999"),
        ("forall x in [-1, 1]: arccos(x) >= {}*sqrt(2 - 2*x)", "1", "1.001"),
        ("forall x in (0, {}]: log(x, 5) <= 3", "125", "125.001"),
        ("forall x in [{}, inf): log10(x) >= -3", "0.001", "0.000999"),
        ("forall x in (-1, inf): log1p(x) >= {}*x/(1 + x)", "1", "1.001"),
        ("forall x in R: expm1(x) >= x + x^2/2 + x^3/{}", "6", "5.99"),
        ("forall x in R: sech(x) >= exp(-x^2/{})", "2", "2.01"),
        ("forall x in R: abs(asinh(x) - x) <= abs(x)^3/{}", "6", "6.01"),
        ("forall x in (-inf, -1]: asinh(x) <= -log(-{}*x)", "2", "2.001"),
        ("forall x in [1, inf): acosh(x) <= sqrt({}*(x - 1))", "2", "1.999"),
        ("forall x in (-1, 1): x*atanh(x) >= x^2 + x^4/{}", "3", "2.99"),
        ("forall x in [-1, inf): cbrt(1 + x) <= 1 + x/{}", "3", "3.01"),
        ("forall x in R: cbrt(x)^3 == {}*x", "1", "-1"),
        ("cbrt(-27) == {}", "-3", "3"),
    ],
)
def test_a_tight_inequality_is_proved_and_its_twin_refuted(claim, true, false):
    assert statuses(claim.format(true), claim.format(false)) == ["verified", "refuted"]


def test_the_functions_come_from_sympy():
    x, sech = sympy.Symbol("x", positive=True), sympy.Symbol("sech", real=True)
    for inequality in (
        sympy.asinh(x) <= x,
        sympy.acosh(1 + x) <= sympy.sqrt(2 * x),
        sympy.atanh(x / (1 + x)) <= x,
        sympy.Le(sympy.sech(sech), 1, evaluate=False),
        sympy.log(x, 3) <= x,
        cfunctions.log10(x) <= x,
        cfunctions.log1p(x) <= x,
        cfunctions.expm1(x) >= x,
        sympy.real_root(sech, 3) <= 1 + abs(sech),
    ):
        assert [claim.status for claim in polycert.prove(inequality).claims] == ["verified"]


def test_a_number_may_start_with_its_point():
    assert show(parse_expression(".728 - .5e-3*.1_0")) == "0.728 - 0.5e-3*0.1_0"
    assert parse_expression(".728") == parse_expression("728e-3")
    assert show(parse_expression("sum(j, j in 1..2)")) == "sum(j, j in 1..2)"


@pytest.mark.parametrize("text", ["1...5", "1 ...5", "1....5", "1.2.3..5", "pi.5..9", "0..5."])
def test_a_point_too_many_is_refused(text):
    with pytest.raises(Malformed):
        parse_claim(f"forall j in {text}: j > 9")


@pytest.mark.parametrize("call", ["ln(2, 3)", "log(1, 2, 3)", "cbrt(q)"])
def test_a_wrong_argument_is_shown_where_it_was_typed(call):
    with pytest.raises(Malformed) as caught:
        parse_claim(f"forall q in poly(1): {call} > 0")
    assert caught.value.offset >= len("claim it: forall q in poly(1): ")


def test_a_doubled_argument_counts_towards_the_limit():
    with pytest.raises(LimitReached, match="--max-expansion"):
        parse_expression("asinh(" * 40 + "1" + ")" * 40)
