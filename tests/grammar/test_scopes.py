"""Names mean what a reader takes them to, and no short text spells a huge tree unnoticed."""

import random

import pytest

from polycert_checker.limits import metered
from polycert_checker.numbers import exact
from polycert_grammar.errors import Malformed
from polycert_grammar.limits import LimitReached, Limits
from polycert_grammar.parser import parse_claim, parse_expression, parse_file
from polycert_grammar.printer import show
from polycert_grammar.tree import replace, substitute, unshadowed, walk

NAMES = ["j", "j_", "j_2", "k"]


def expression(draw, visible, functions, depth):
    """The same random expression in the claim language and in Python."""
    form = draw.randrange(4) if depth else 0
    unused = [name for name in NAMES if name not in visible]
    if form == 0 or (form == 2 and not unused) or (form == 3 and not functions):
        return (draw.choice([*visible, *visible, "2", "3", *["c"] * ("g" in functions)]),) * 2
    a, python_a = expression(draw, visible, functions, depth - 1)
    inner = [*visible, draw.choice(unused)] if form == 2 else visible
    b, python_b = expression(draw, inner, functions, depth - 1)
    if form == 2:
        python = f"sum({python_b} for {inner[-1]} in [{python_a}, {python_a} + 1])"
        return f"sum({b}, {inner[-1]} in {a}..{a} + 1)", python
    shape = draw.choice(["({} - {})", "({}*{})"]) if form == 1 else f"{functions[-1]}({{}}, {{}})"
    return shape.format(a, b), shape.format(python_a, python_b)


def scope_trials(seed, count):
    draw = random.Random(seed)
    for _ in range(count):
        first, second = draw.sample(NAMES, 2), draw.sample(NAMES, 2)
        c, f = expression(draw, [], [], 2), expression(draw, first, [], 2)
        g, body = expression(draw, second, ["f"], 2), expression(draw, [], ["f", "g"], 3)
        first, second = ", ".join(first), ", ".join(second)
        text = f"let c = {c[0]} def f({first}) = {f[0]} def g({second}) = {g[0]}"
        python = {}
        exec(f"c = {c[1]}\nf = lambda {first}: {f[1]}\ng = lambda {second}: {g[1]}", python)
        formula = parse_file(f"{text} claim a: {body[0]} > 0").claims[0].formula
        with metered(Limits()):
            assert exact.rational(formula.args[0]) == eval(body[1], python), (text, body[0])
        assert parse_claim(show(formula)) == formula


def test_definitions_are_scoped_as_in_python_and_the_statement_reads_back():
    scope_trials(seed=1, count=150)


def test_a_value_shadows_no_name_where_it_is_put():
    tree, value = parse_expression("x + sum(j*t, j in 1..2)", "x", "t"), "sum({0}, {0} in 1..3)"
    for name in ("x", "j"):
        filled = substitute(tree, "t", parse_expression(value.format(name)))
        assert show(filled) == f"x + sum(j*{value.format(name + '_')}, j in 1..2)"


@pytest.mark.parametrize(
    ("tree", "old", "new", "replaced"),
    [
        ("abs(x) + sum(abs(x)*j, j in 1..2)", "abs(x)", "-x", "-x + sum((-x)*j, j in 1..2)"),
        ("sum(abs(j), j in abs(x)..2)", "abs(j)", "j", "sum(abs(j), j in abs(x)..2)"),
        ("sum(abs(x)*j*j_, j in 1..abs(x))", "abs(x)", "j", "sum(j*j_2*j_, j_2 in 1..j)"),
    ],
    ids=["free", "bound", "captured"],
)
def test_a_replacement_keeps_bound_and_free_names_apart(tree, old, new, replaced):
    parts = parse_expression(old, "x", "j"), parse_expression(new, "x", "j")
    found = replace(parse_expression(tree, "x", "j_"), *parts)
    assert found == parse_expression(replaced, "x", "j_", *["j"] * ("j_2" in replaced))


def test_binders_side_by_side_keep_their_names():
    tree = parse_expression("sum(j, j in 1..2) + sum(j, j in 1..3)")
    assert unshadowed(tree) == tree


@pytest.mark.parametrize(
    "text",
    [
        f"def f(q, a) = q(a) + q(a) claim c: forall q in poly(1): {'f(q, ' * 12}1{')' * 12} > 0",
        f"claim c: {'P[0 <= ' * 12}1{' <= 1]' * 12} > 0",
        f"def f(x) = {'(' * 100}x{')' * 100} claim c: {'f(1) + ' * 20}1 > 0",
    ],
    ids=["arguments", "chains", "parentheses"],
)
def test_every_copy_counts_towards_the_limit_on_expansion(text):
    with pytest.raises(LimitReached, match="--max-expansion"):
        parse_file(text, Limits(expansion=1000))


def test_an_argument_counts_only_where_it_is_used():
    [claim] = parse_file(f"def f(x) = 1 + 1/x claim c: {'f(' * 60}1{')' * 60} > 0").claims
    assert len(list(walk(claim.formula))) == 4 * 60 + 3


def test_a_polynomial_is_not_an_argument():
    with pytest.raises(Malformed, match="expected a number, but this is a polynomial"):
        parse_claim("forall q in poly(1): q(q) > 0")


@pytest.mark.parametrize("zero", ["0e99999", "0.00e-99999", "0x0.0p99999"])
def test_zero_with_a_long_exponent(zero):
    assert parse_expression(zero).value == 0
