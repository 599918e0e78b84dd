import random
from fractions import Fraction

import pytest
import sympy
from flint import fmpq
from sympy import Interval, Le, Rational, Symbol, exp, log, oo, sin, sqrt

import polycert
from polycert.symbolic import claim_text
from polycert_checker.limits import Limits, metered
from polycert_checker.numbers import constants
from polycert_grammar.parser import parse_claim

x, j = Symbol("x"), Symbol("j", integer=True)
t = Symbol("t", positive=True)


@pytest.mark.parametrize(
    ("inequality", "over", "statement"),
    [
        (exp(x) >= 1 + x, {}, "forall x in R: exp(x) >= x + 1"),
        (log(t) <= t - 1, {}, "forall t in (0, inf): log(t) <= t - 1"),
        (sin(x) / x <= 1, {x: Interval.Lopen(0, 1)}, "forall x in (0, 1]: sin(x)/x <= 1"),
        (x**2 <= x, {"x": (0, Fraction(1, 2))}, "forall x in [0, 1/2]: x^2 <= x"),
        (x**2 <= x, {x: ("1/3", "2^-1")}, "forall x in [1/3, 2^-1]: x^2 <= x"),
        (x**2 >= x, {x: (1, float("inf"))}, "forall x in [1, inf): x^2 >= x"),
        (x**2 <= x, {x: "[0, 1)"}, "forall x in [0, 1): x^2 <= x"),
        (2**j > j, {j: range(50)}, "forall j in 0..49: 2^j > j"),
        (Symbol("gamma") ** 2 >= 0, {}, "forall gamma_ in R: gamma_^2 >= 0"),
        (sympy.digamma(t) < log(t), {}, "forall t in (0, inf): digamma(t) < log(t)"),
        (sympy.LambertW(t) < t, {}, "forall t in (0, inf): lambertw(t) < t"),
        (sympy.Function("xlogy")(x, x) <= 0, {x: (0, 1)}, "forall x in [0, 1]: xlogy(x, x) <= 0"),
        (sympy.Lt(sympy.EulerGamma, 1, evaluate=False), {}, "-digamma(1) < 1"),
        (Le(sympy.Sum(1 / j, (j, 1, 3)), 2, evaluate=False), {}, "sum(1/j, j in 1..3) <= 2"),
        (
            Le(sympy.Integral(exp(-x), (x, 0, oo)), 2, evaluate=False),
            {},
            "integral(exp(-x), x in (0, inf)) <= 2",
        ),
    ],
)
def test_an_inequality_becomes_a_claim(inequality, over, statement):
    assert polycert.prove(inequality, over=over).require()[0].statement == statement


def test_a_symbol_named_question_mark_is_a_hole():
    assert polycert.prove(x * (1 - x) <= Symbol("?"), over={x: (0, 1)}).value == Fraction(1, 4)


def test_sign_is_zero_at_zero_as_in_sympy():
    assert polycert.prove(abs(sympy.sign(x)) >= 1).status == "refuted"


def test_symbols_that_share_a_name_stay_apart():
    claim = parse_claim(claim_text(Symbol("t") <= t, {}))
    assert claim.variable != claim.body.variable


def random_expression(draw, depth):
    if depth == 0:
        return draw.choice([x, x, Rational(draw.randint(-5, 5), draw.randint(1, 4)), sympy.pi])
    a, b = random_expression(draw, depth - 1), random_expression(draw, depth - 1)
    return draw.choice(
        [a + b, a - b, a * b, -a / (b**2 + 1), sin(a), 1 / sqrt(a**2 + 1), (b**2 + 2) ** -sin(a)]
    )


def test_random_expressions_keep_their_values():
    draw = random.Random(1)
    for _ in range(100):
        expression = random_expression(draw, 3) + x**5
        side = parse_claim(claim_text(Le(expression, 0, evaluate=False), {})).body.args[0]
        with metered(Limits()):
            value = float(constants.enclose(side, 64, {"x": fmpq(3, 7)}))
        assert value == pytest.approx(float(expression.subs(x, Rational(3, 7))), abs=1e-12)


@pytest.mark.parametrize(
    ("inequality", "over", "error", "message"),
    [
        (x <= 0.1, {}, polycert.FloatError, r"write sympy.Rational\('0.1'\)"),
        (x <= 2.0**-40, {}, polycert.FloatError, r"write sympy.S\(2\)\*\*-40"),
        (x <= 1, {x: (0, 0.5)}, polycert.FloatError, 'write "0.5"'),
        (x <= 1, {t: (0, 1)}, polycert.InputError, "over has t"),
        (x <= 1, {x: range(0, 9, 2)}, polycert.InputError, "no counterpart"),
        (j <= 1, {}, polycert.InputError, "give the integers"),
        (sympy.pi > 3, {}, polycert.InputError, "already evaluated to True"),
        (x + 1, {}, polycert.InputError, "not this Add"),
        (sympy.besselj(0, x) <= 1, {}, polycert.InputError, "besselj.* has no counterpart"),
        (Le(sympy.Sum(j, (j, 5, 1)), x, evaluate=False), {}, polycert.InputError, "counterpart"),
    ],
)
def test_what_cannot_be_read_exactly_is_refused(inequality, over, error, message):
    with pytest.raises(error, match=message):
        polycert.prove(inequality, over=over)


@pytest.mark.parametrize("other", [sympy.LambertW(x, -1), sympy.polygamma(1, x)])
def test_another_branch_or_order_is_not_taken_for_a_built_in(other):
    with pytest.raises(polycert.InputError, match="no counterpart"):
        polycert.prove(Le(other, 1, evaluate=False))


def test_several_symbols_are_bound_in_the_order_that_their_sets_need():
    k, n = sympy.symbols("k n", integer=True, positive=True)
    found = polycert.prove(k * x <= n, over={k: sympy.Range(1, n + 1), x: (0, 1)})
    assert found.status == "verified"
    assert "forall n in 1..inf, k in 1..n, x in [0, 1]: x*k <= n" in found.text
    with pytest.raises(polycert.InputError, match=r"depends on [xt] itself"):
        polycert.prove(x <= t, over={x: (0, t), t: (x, 1)})


def test_an_implication_is_a_hypothesis():
    assert polycert.prove(sympy.Implies(x**2 + t**2 <= 1, x + t <= 2)).status == "verified"
    assert polycert.prove(sympy.Implies(x**2 + t**2 <= 4, x + t <= 2)).status == "refuted"
