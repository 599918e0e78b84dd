"""Each record in the table of functions is complete, and mpmath agrees with each of its facts."""

from itertools import pairwise, product

import mpmath
import pytest
from flint import arb, fmpq

from mpmath_oracle import ORACLE, real
from polycert_checker.enclosures import asymptotics, intervals
from polycert_checker.enclosures.taylor import Taylor
from polycert_checker.enclosures.terms import Terms
from polycert_checker.errors import Rejected, Undefined
from polycert_checker.numbers import balls, constants, patterns
from polycert_checker.numbers.functions import OPERATORS, PIECEWISE, TABLE
from polycert_grammar.parser import parse_expression
from polycert_grammar.tree import FUNCTIONS, Name, Number, op

POINTS = [fmpq(k, 4) for k in (-12, -9, -4, -3, -1, 0, 1, 2, 4, 5, 8, 11, 12, 40)]
SMOOTH = sorted(FUNCTIONS.keys() - PIECEWISE)


@pytest.fixture(autouse=True)
def many_digits():
    with mpmath.workdps(80), balls.precision(200, 8):
        yield


def truth(head, arguments):
    """mpmath's value, or None where it has no real one."""
    if any(argument is None for argument in arguments):
        return None
    try:
        found = (ORACLE.get(head) or getattr(mpmath, head))(*arguments)
    except (ZeroDivisionError, ValueError):
        return None
    return found if isinstance(found, mpmath.mpf) and mpmath.isfinite(found) else None


def fact(text, arguments, theta=0):
    tree = patterns.expression(text.replace("theta", f"({theta})"))
    return patterns.evaluate(tree, arguments, truth, real)


def arity(head):
    return 1 if head == "neg" else FUNCTIONS.get(head) or 2


def samples(head):
    for point in product(POINTS, repeat=arity(head)):
        arguments = [*map(real, point)]
        if (value := truth(head, arguments)) is not None:
            yield arguments, value


def having(part):
    return [head for head, function in TABLE.items() if getattr(function, part)]


def close(first, second):
    return abs(first - second) <= 1e-20 * (1 + abs(second))


def holds(ball, value):
    return ball.is_finite() and ball.overlaps(arb(mpmath.nstr(value, 70)) + arb(0, 1e-50))


def test_the_table_has_the_functions_of_the_language():
    assert TABLE.keys() - OPERATORS.keys() == FUNCTIONS.keys()


@pytest.mark.parametrize("head", TABLE)
def test_the_domain_holds_just_where_there_is_a_value(head):
    for point in product(POINTS, repeat=arity(head)):
        is_defined = truth(head, [*map(real, point)]) is not None
        assert balls.is_shown(TABLE[head].domain, point, is_defined), point
        assert not balls.is_shown(TABLE[head].domain, point, not is_defined), point
        if not is_defined:
            with pytest.raises(Undefined):
                constants.apply(head, list(point))


@pytest.mark.parametrize("head", sorted(TABLE.keys() - PIECEWISE - {"digamma"}))
def test_derivatives(head):
    assert len(TABLE[head].derivatives) == arity(head)
    for place, text in enumerate(TABLE[head].derivatives):
        checked = 0
        for arguments, value in samples(head):
            if (slope := fact(text, arguments)) is not None:
                step = mpmath.mpf(10) ** -50
                moved = [x + step * (k == place) for k, x in enumerate(arguments)]
                assert abs((truth(head, moved) - value) / step - slope) < 1e-9, arguments
                checked += 1
        assert checked > 2


@pytest.mark.parametrize("part", ["definition", "rewriting", "logarithm"])
def test_equal_expressions(part):
    for head in having(part):
        checked = 0
        for point in product(map(real, POINTS), repeat=arity(head)):
            found, value = fact(getattr(TABLE[head], part), point), truth(head, point)
            if found is not None:
                assert close(mpmath.exp(found) if part == "logarithm" else found, value), head
                checked += 1
            assert found is not None or value is None or part != "definition", head
        assert checked > 2


@pytest.mark.parametrize("part", ["envelope", "at_infinity", "near_singularity"])
def test_expressions_with_an_error_term(part):
    points = [*map(real, POINTS), *map(mpmath.mpf, (-0.367879, -0.36, 2.72, 4, 41, 1e4))]
    for head in having(part):
        text = TABLE[head].near_singularity[1] if "near" in part else getattr(TABLE[head], part)
        checked = 0
        for u in points + [mpmath.mpf(10) ** 300] * (head == "lambertw"):
            ends = [fact(text, [u], theta) for theta in (-1, 1)]
            if None not in ends and (u > 0 or part != "at_infinity"):
                value = truth(head, [u])
                slack = 1e-70 * (1 + abs(value))
                assert min(ends) - slack <= value <= max(ends) + slack, (head, u)
                checked += 1
        assert checked > 2


@pytest.mark.parametrize("head", [head for head in TABLE if arity(head) == 1])
def test_values_range_direction_symmetry_and_inverse(head):
    function, found = TABLE[head], [(u, value) for (u,), value in samples(head)]
    low, high = (None if end is None else real(fmpq(end)) for end in function.range)
    for u, value in function.values.items():
        assert truth(head, [mpmath.mpf(u)]) == value
    for u, value in found:
        assert (low is None or low <= value) and (high is None or value <= high)
        assert not function.is_odd or close(truth(head, [-u]), -value)
        if function.inverse:
            assert close(truth(head, [fact(function.inverse, [value, value])]), value)
    where = function.monotone_where or function.domain
    values = [value for u, value in found if balls.is_shown(where, [fmpq(int(4 * u), 4)])]
    assert all(function.direction * (second - first) >= 0 for first, second in pairwise(values))


@pytest.mark.parametrize("head", having("maclaurin"))
def test_maclaurin_series(head):
    function, small = TABLE[head], mpmath.mpf(1) / 1000
    total = sum(real(function.maclaurin(k)) * small**k for k in range(12))
    value = truth(head, [small + (head == "log")])
    assert close(total * fact(function.maclaurin_factor, []), value)


def call(head):
    """The function of x, as a term."""
    terms, arguments = Terms(), [Name("x"), Number(fmpq(1, 5))][: arity(head)]
    return terms, terms.read(op(head, *arguments), {"x": terms.variable})


@pytest.mark.parametrize("head", SMOOTH)
def test_no_method_lacks_a_function(head):
    """Each gives a sharp answer, and not the plain range to which it can fall back."""
    (terms, term), x, width = call(head), fmpq(2, 7), fmpq(1, 10**6)
    arguments = [x, fmpq(1, 5)][: arity(head)]
    value = truth(head, [*map(real, arguments)])
    taylor = Taylor(terms, x - width, x + width)
    near = asymptotics.Germs(terms, terms.number(x + width), 1, arb(2 * width), 3)
    for ball in (
        balls.apply(head, [*map(arb, arguments)]),
        constants.symbol(op(head, *arguments)).ball(),
        intervals.Ranges(x - width, x + width).range(term).ball(),
        taylor.expansion(term).at[0],
        near.folded(near.germ(term).items(), asymptotics.UNIT),
    ):
        assert holds(ball, value) and ball.rad() < 1e-3
    assert taylor.is_analytic(term) and near.is_analytic(term)


@pytest.mark.parametrize("head", sorted({*SMOOTH} - {"asin", "acos", "tan"}))
def test_no_function_lacks_an_expansion_at_infinity(head):
    terms, term = call(head)
    tail = asymptotics.Germs(terms, None, 1, arb(fmpq(1, 100)), 3)
    assert tail.germ(term) and tail.is_analytic(term)


@pytest.mark.parametrize("x", [fmpq(-5, 2), fmpq(-1, 3), fmpq(1, 3), fmpq(30)])
def test_the_series_of_digamma_is_whole(x):
    terms, term = call("digamma")
    series = Taylor(terms, x - fmpq(1, 64), x + fmpq(1, 64)).expansion(term).at
    assert series.prec == 8
    for k in range(8):
        assert holds(series[k], mpmath.psi(k, real(x)) / mpmath.factorial(k) / 64**k)


@pytest.mark.parametrize(
    ("text", "low"),
    [("xlogy(x, x)", 0), ("xlogy(0, x)", -1), ("xlogy(1, x)", 0), ("lambertw(x)", -1)],
)
def test_a_range_that_leaves_the_domain_is_refused(text, low):
    terms = Terms()
    term = terms.read(parse_expression(text, "x"), {"x": terms.variable})
    assert intervals.Ranges(fmpq(1, 2), fmpq(1)).range(term).ball().is_finite()
    with pytest.raises(Rejected):
        intervals.Ranges(fmpq(low), fmpq(1)).range(term)


@pytest.mark.parametrize(
    ("text", "sign"),
    [
        ("lambertw(-1/e) + 1", 0),
        ("lambertw(3*exp(3)) - 3", 0),
        ("lambertw(-2*exp(-2)) + 2", 1),
        ("digamma(pi + 1) - digamma(pi) - 1/pi", 0),
        ("xlogy(sin(pi), 0)", 0),
    ],
)
def test_exact_values(text, sign):
    tree = parse_expression(text)
    assert constants.sign(tree) == sign
    assert constants.symbol(tree).is_zero() == (sign == 0)
