"""Every enclosure of a random expression holds mpmath's value, at any precision."""

import random
from contextlib import suppress
from itertools import product

import mpmath
import pytest
from flint import arb, fmpq

from mpmath_oracle import ORACLE, real
from polycert_checker import limits
from polycert_checker.enclosures import asymptotics, intervals
from polycert_checker.enclosures.taylor import Taylor
from polycert_checker.enclosures.terms import Terms
from polycert_checker.errors import LimitReached, Rejected
from polycert_checker.numbers import balls, constants
from polycert_checker.rules.reals.cell_signs import Judge
from polycert_grammar.parser import parse_expression
from polycert_grammar.printer import show
from polycert_grammar.tree import FUNCTIONS, Name, Number, minus, node, op, substitute

ROUNDS = 700
X = Name("x")
BITS = (2, 3, 5, 8, 16, 53, 200)
EXPONENTS = [fmpq(text) for text in ("2", "3", "-1", "-2", "1/2", "1/3", "-3/2", "0")]
TOLERANCE = mpmath.mpf(10) ** -90


class NoValue(Exception):
    pass


class OracleUnsure(Exception):
    """The value is huge, or rounding might put an argument on the wrong side of an edge."""


@pytest.fixture(autouse=True)
def many_digits():
    with mpmath.workdps(250), limits.metered(limits.Limits(work=10**12)):
        yield


def truth(tree, x=None):
    if isinstance(tree, Number | Name):
        return real(x if tree == X else tree.value)
    parts = [truth(part, x) for part in tree.args]
    for part in parts:
        if abs(part) > 10**9 or 0 < abs(part - mpmath.nint(part)) < TOLERANCE:
            raise OracleUnsure
    try:
        found = (ORACLE.get(tree.head) or getattr(mpmath, tree.head))(*parts)
    except (ZeroDivisionError, ValueError):
        found = mpmath.nan
    if not (isinstance(found, mpmath.mpf) and mpmath.isfinite(found)):
        raise NoValue
    if abs(found) > 10**60 or (found in (1, -1, 2) and tree.head in ("erf", "erfc", "tanh")):
        raise OracleUnsure
    return found


def expression(rng, depth):
    if depth == 0:
        small = fmpq(rng.randint(-6, 6), rng.choice((1, 1, 2, 3)))
        return rng.choice((X, X, X, op("+", X, small), op("*", small, X), node(small), op("pi")))
    head = rng.choice([*FUNCTIONS, *"++++***//^^^", "neg"])
    first, second = expression(rng, depth - 1), expression(rng, rng.randrange(depth))
    if head == "^" and rng.random() < 0.7:
        return op(head, first, rng.choice(EXPONENTS))
    return op(head, first) if FUNCTIONS.get(head) == 1 or head == "neg" else op(head, first, second)


def contains(low, high, value):
    slack = TOLERANCE * (1 + abs(value))
    with balls.precision(900):
        below, above = (arb(mpmath.nstr(value + side * slack, 200)) for side in (-1, 1))
        return not (low > above or high < below)


def sweep(seed, enclosures, needed):
    """`enclosures` yields a point, and the ends of an interval that must hold the value there."""
    rng, checked = random.Random(seed), 0
    for _ in range(ROUNDS):
        tree = expression(rng, rng.randint(1, 3))
        with suppress(Rejected, OracleUnsure, LimitReached):
            for x, low, high in list(enclosures(rng, tree)):
                assert contains(low, high, truth(tree, x)), (show(tree), x, low, high)
                checked += 1
    assert checked > needed


def cell(rng):
    low = fmpq(rng.randint(-9, 9), rng.choice((1, 2, 3)))
    return low, low + fmpq(rng.choice((1, 1, 3, 10)), rng.choice((1, 4, 7, 100, 10**6)))


def shares(rng):
    return [fmpq(1), fmpq(1, 10**5), *(fmpq(rng.randint(1, 96), 97) for _ in range(2))]


def test_values_at_points():
    def enclosures(rng, tree):
        with balls.precision(rng.choice(BITS)):
            found = constants.value(tree, {"x": (x := cell(rng)[0])})
        yield x, found, found

    sweep(1, enclosures, ROUNDS // 2)


def test_closed_forms():
    def enclosures(rng, tree):
        with balls.precision(200):
            constants.value(tree, values := {"x": (x := cell(rng)[0])})
            found = constants.symbol(tree, values).ball()
        yield x, found, found

    sweep(2, enclosures, ROUNDS // 2)


def test_ranges():
    def enclosures(rng, tree):
        (low, high), terms = cell(rng), Terms()
        ends = rng.choice(((low, high), (low, intervals.INFINITE), (-intervals.INFINITE, high)))
        with balls.precision(rng.choice(BITS)):
            found = intervals.Ranges(*ends).range(terms.read(tree, {"x": terms.variable}))
        far = [low + 1000] * (ends[1] is not high) + [high - 1000] * (ends[0] is not low)
        for x in [low, *(low + (high - low) * share for share in shares(rng)), *far]:
            yield x, *found

    sweep(3, enclosures, ROUNDS)


def test_taylor_models():
    def enclosures(rng, tree):
        (low, high), terms, end = cell(rng), Terms(), rng.choice((-1, 0, 1))
        with balls.precision(rng.choice(BITS), rng.choice((2, 3, 5, 12))):
            taylor = Taylor(terms, low, high, end)
            term = terms.read(tree, {"x": terms.variable})
            expansion = taylor.expansion(Judge(terms, taylor, (low + high) / 2).resolved(term))
            (poly, slack), whole = taylor.model(expansion), taylor.ball(expansion)
        for s in shares(rng):
            s = -s if end == 0 and rng.random() < 0.5 else s
            with balls.precision(400):
                found = poly(arb(s)) + slack
            yield taylor.centre + taylor.radius * s, found, found
            yield taylor.centre + taylor.radius * s, whole, whole

    sweep(4, enclosures, 2 * ROUNDS)


@pytest.mark.parametrize(
    "outer",
    [
        *("lgamma({})", "gamma({})", "log(erfc({}))", "log(x*erfc({}))"),
        *("(x^x - 3*exp(x))/gamma({})", "-exp(-x^2)/erfc({})", "log(x)/factorial({})"),
    ],
)
def test_series_that_are_bounded_by_their_ends(outer):
    rng, terms = random.Random(outer), Terms()
    for _ in range(40):
        tree = parse_expression(outer.format(rng.choice(("x", "x^2/2", "sqrt(x)"))), "x")
        width = fmpq(1, rng.choice((2, 10, 40, 1000)))
        low = rng.choice((fmpq(1, 2), fmpq(14616, 10000) - width / 2, fmpq(3)))
        with balls.precision(rng.choice((12, 100)), rng.choice((2, 3, 8))):
            taylor = Taylor(terms, low, low + width)
            expansion = taylor.expansion(terms.read(tree, {"x": terms.variable}))
            (poly, slack), plain = taylor.model(expansion), expansion.over[0]
        for s in (fmpq(-1), fmpq(0), fmpq(1, 3), fmpq(1)):
            value, found = truth(tree, taylor.centre + taylor.radius * s), poly(arb(s)) + slack
            assert contains(found, found, value) and contains(plain, plain, value)


def scale_at(scale, t):
    log = -arb(t).log()
    growth = sum((scale_at(inner, t) * factor.ball() for inner, factor in scale.growth), arb(0))
    power, logs = (fmpq(k.numerator, k.denominator) for k in scale[:2])
    if scale.loglogs:
        growth += log.log().log() * fmpq(scale.loglogs.numerator, scale.loglogs.denominator)
    return (growth - log * power + log.log() * logs).exp()


def test_expansions_at_an_end():
    def enclosures(rng, tree):
        terms, end, width = Terms(), rng.choice((-1, 1)), fmpq(1, rng.choice((2, 5, 64)))
        anchor = rng.choice((None, None, fmpq(0), fmpq(0), fmpq(1), cell(rng)[0]))

        def point(t):
            return end / t if anchor is None else anchor - end * t

        with balls.precision(rng.choice(BITS), (order := rng.choice((0, 1, 3, 6))) + 2):
            at = None if anchor is None else terms.number(anchor)
            near = asymptotics.Germs(terms, at, end, arb(width), order)
            term = terms.read(tree, {"x": terms.variable})
            germ = near.germ(Judge(terms, near, point(width / 2)).resolved(term))
            signs = near.signs(term)
        for t in (width * share for share in shares(rng)):
            with balls.precision(400):
                found = sum((asymptotics.ball(c) * scale_at(s, t) for s, c in germ.items()), arb(0))
            yield point(t), found, found
            yield point(t), -intervals.INFINITE if -1 in signs else 0, intervals.INFINITE
            yield point(t), -intervals.INFINITE, intervals.INFINITE if 1 in signs else 0

    sweep(5, enclosures, 2 * ROUNDS)


@pytest.mark.parametrize(
    "text", ["lgamma(x)", "erf(x)", "atan(x)", "lgamma(pi + 1/x)", "digamma(x)"]
)
def test_the_series_for_large_arguments(text):
    tree, terms = parse_expression(text, "x"), Terms()
    with balls.precision(200, 22):
        near = asymptotics.Germs(terms, None, 1, arb(0.5), 20)
        germ = near.germ(terms.read(tree, {"x": terms.variable}))
        for x in (2, 5, 11):
            found = sum(asymptotics.ball(c) * scale_at(s, fmpq(1, x)) for s, c in germ.items())
            assert contains(found, found, truth(tree, fmpq(x)))


@pytest.mark.parametrize("text", ["W", "log(W)", "exp(W)", "W^(-3/2)", "log(log(W))"])
def test_scales_with_a_logarithm_of_a_logarithm(text):
    tree, terms = parse_expression(text.replace("W", "lambertw(x)"), "x"), Terms()
    term = terms.read(tree, {"x": terms.variable})
    with balls.precision(200, 6):
        germ = asymptotics.Germs(terms, None, 1, arb(2) ** -300, 4).germ(term)
        assert any(scale.loglogs or scale.growth for scale in germ)
        for x in (fmpq(2) ** 300, fmpq(2) ** 3000):
            found = sum(asymptotics.ball(c) * scale_at(s, 1 / x) for s, c in germ.items())
            assert found.overlaps(constants.value(tree, {"x": x}))


def test_closed_forms_of_a_function_of_its_inverse():
    for outer, inner, u in product(("sin", "cos", "tan"), ("asin", "acos", "atan"), (-7, 2, 9)):
        angle = op(inner, op("/", u, op("^", op("pi"), 2)))
        for tree in (op(outer, op("*", k, angle)) for k in (1, -2, 3, fmpq(1, 2))):
            with balls.precision(200):
                assert contains(*[constants.symbol(tree).ball()] * 2, truth(tree)), show(tree)


def test_forms_that_are_called_zero_are_zero():
    rng, zeros = random.Random(6), 0
    angles = [op("/", op("*", k, op("pi")), 12) for k in range(-30, 30)]
    for angle in angles:
        for head in ("sin", "cos"):
            tree = op(head, op("+", angle, rng.choice((0, 0, 1, fmpq(-5, 3)))))
            with balls.precision(200):
                assert contains(*[constants.symbol(tree).ball()] * 2, truth(tree))
    for _ in range(ROUNDS):
        point = rng.choice((node(0), node(1), op("pi"), op("sqrt", 2)))
        tree = substitute(minus(expression(rng, 1), expression(rng, 1)), "x", point)
        with suppress(Rejected, OracleUnsure, LimitReached):
            sign, value = constants.sign(tree, max_bits=256), truth(tree)
            assert abs(value) < TOLERANCE if sign == 0 else value * sign > 0, show(tree)
            zeros += sign == 0
    assert zeros > 10
