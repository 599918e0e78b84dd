"""The rule `combine`, and its normal form against mpmath."""

import random
from contextlib import suppress
from itertools import product

import mpmath
import pytest

from polycert_checker.errors import LimitReached, Rejected
from polycert_checker.forms import scopes
from polycert_checker.rules.variables.combining import read
from polycert_grammar.parser import parse_claim, parse_expression
from polycert_grammar.tree import Name, Number
from support import check

PLANE = "forall x in R, y in R"
QUADRANT = "forall x > 0, y > 0"
CLOSED = "forall x >= 0, y >= 0"
OFF_AXIS = "forall x in R, y in (-inf, 0) union (0, inf)"
IDENTITY, SIGNS = "the identity fails", "do not give the sign"

ACCEPTED = [
    (f"{PLANE}: (x + y)^(10^9) == (y + x)^(10^9)", ""),
    ("log(6) == log(2) + log(3)", ""),
    (f"{PLANE}: x^2 + y^2 >= 2*x*y", "equals = (x - y)^2"),
    (f"{PLANE}: 2*x*y < x^2 + y^2 + 1", "equals = (x - y)^2 + 1"),
    (f"{PLANE}: x^2 + y^2 + 1 != 2*x*y", "equals = (x - y)^2 + 1"),
    (f"{QUADRANT}: x/y + y/x >= 2", "times = x*y, equals = (x - y)^2"),
    (f"{PLANE} where x >= y + 1: 2*x >= 2*y", "equals = 2*(x - y - 1) + 2"),
    (f"{PLANE} where x == y: x^2 == y^2", "equals = (x + y)*(x - y)"),
    (f"{PLANE} where x > y, y > x: x >= 7", "times = 0, equals = (x - y) + (y - x)"),
    ("forall n in 0..inf, k in 0..inf where n > k: n >= k + 1", "equals = n - k - 1"),
    ("forall x > 0, y in [0, x]: x^2 >= y^2", "equals = (x - y)*(x + y)"),
    (f"{PLANE}: abs(x) >= x", "equals = abs(x) - x, equal = [[x*y, y*x, combine {}]]"),
    (f"{OFF_AXIS} where x*y > 0, x/y > 0: sqrt(x/y)*abs(y) == sqrt(x*y)", ""),
    (f"{PLANE}: floor(x + y) > x + y - 1", "equals = floor(x + y) - x - y + 1"),
    (
        f"{PLANE}: sqrt(x^2 + y^2) >= x",
        "times = 2*sqrt(x^2 + y^2), equals = y^2 + (sqrt(x^2 + y^2) - x)^2",
    ),
    (
        f"{PLANE}: x^2 + y^2 + 1 > 2*x*y",
        "equals = (x^2 + y^2 - 2*x*y) + 1,"
        "at_least = [[x^2 + y^2, 2*x*y, combine { equals = (x - y)^2 }]]",
    ),
]
REFUSED = [
    (f"{PLANE}: x >= x", "at_least = [[x, x, combine {}, 1]]", "left, right, step"),
    (f"{PLANE}: x >= x and y >= y", "", "one comparison"),
    (f"{PLANE}: x < inf", "", "one comparison"),
    (f"{PLANE}: x >= y", "equals = x - y, at_least = [[x, y, combine {}]]", "side claim"),
    (f"{PLANE}: x > x", "times = 0, above = [[x, x, combine {}]]", "side claim"),
    (f"{PLANE}: x == y", "equals = x - y, equal = [[x, y, combine {}]]", "side claim"),
    (f"{PLANE}: x >= y", "at_least = [[x, y]]", "left, right, step"),
    (f"{PLANE}: x/y >= x/y", "", "needs"),
    (f"{PLANE}: x >= 0", "equals = sqrt(x)^2", "needs"),
    (f"{PLANE}: x >= 0", "times = 1/x, equals = 1", "needs"),
    (f"{PLANE}: x >= 0", "equals = x + z - z", "not defined"),
    ("sup(x, x in R) == sup(x, x in R)", "", "needs"),
    (f"{PLANE}: x^2 + y^2 >= 3*x*y", "equals = (x - y)^2", IDENTITY),
    (f"{PLANE}: x^2 + y^2 > 2*x*y", "equals = (x - y)^2", SIGNS),
    (f"{PLANE}: x^2 + y^2 == 2*x*y", "equals = (x - y)^2", SIGNS),
    (f"{PLANE}: x^2 + y^2 <= 2*x*y", "times = -1, equals = (x - y)^2", SIGNS),
    (f"{PLANE}: x >= y", "times = 0", SIGNS),
    (f"{PLANE}: x >= y", "times = x - y, equals = (x - y)^2", SIGNS),
    (f"{PLANE} where x > y or y > 0: x >= y", "equals = x - y", SIGNS),
    (f"{PLANE} where x > y: x >= y + 1", "equals = x - y - 1", SIGNS),
    ("forall x >= 0, y in R where x*y >= 0: y >= 0", "equals = y", SIGNS),
    (f"{PLANE} where x*y^2 >= 0: x >= 0", "equals = x", SIGNS),
    ("forall x in R, y > 0 where x^2*y > 0: x > 0", "equals = x", SIGNS),
    (f"{CLOSED} where x*y >= 0: x > 0", "equals = x", SIGNS),
    ("forall x in R, y in [-2, -1] union [1, 2] where x/y > 0: x > 0", "equals = x", SIGNS),
    ("forall x in R, y < 0 where x/y > 0: x > 0", "equals = x", SIGNS),
    ("forall x > 0, y < 0: x/y > 0", "equals = x/y", SIGNS),
    (f"{PLANE} where y > 0 or x == 0 and y == 0: y != 0", "equals = y + 0*xlogy(x, y)", SIGNS),
    ("forall n in 0..9, k in 0..9 where n >= k: n >= k + 1", "equals = n - k - 1", SIGNS),
    (f"{PLANE}: ceil(x) > x", "equals = ceil(x) - x", SIGNS),
    (f"{PLANE}: abs(x) > x", "equals = abs(x) - x", SIGNS),
    (f"{CLOSED}: sqrt(x) > 0", "equals = sqrt(x)", SIGNS),
    ("forall x in (-2, -1) where x != floor(x): factorial(x) > 0", "equals = factorial(x)", SIGNS),
    # Definedness gives no sign to the base of a whole power, nor to a divisor.
    (f"{PLANE}: x >= 0", "equals = x + 0*x^3", SIGNS),
    (f"{PLANE}: x != 0", "equals = x + 0*x^0", SIGNS),
    ("forall x < 0: x > 0", "equals = x + 0/x", SIGNS),
    ("forall x in [-2, -1] union [1, 2], y > 0: x <= -1", "equals = -1 - x", SIGNS),
]
# An identity, a scope on which it holds, and a wider one on which it may not be used.
IDENTITIES = [
    ("sqrt(x^2) == x", CLOSED, PLANE),
    ("(x^2)^(3/2) == x^3", CLOSED, PLANE),
    ("abs(x*y) == x*y", CLOSED, PLANE),
    ("max(x, x + y) == x + y", CLOSED, PLANE),
    ("sgn(-x) == -1", QUADRANT, CLOSED),
    ("exp(log(x^2)/2) == x", QUADRANT, "forall x < 0, y > 0"),
    ("(x^2)^n == x^(2*n)", "forall x > 0, n in 0..9", "forall x in R, n in 0..9"),
    ("0^x == 0", QUADRANT, CLOSED),
    ("floor(n) == n", "forall n in 0..9", "forall n in [0, 9]"),
    ("prod(2, j in 1..n) == 2*prod(2, j in 1..n - 1)", "forall n in 1..9", "forall n in 0..9"),
    (
        "binomial(x, y)*factorial(y)*factorial(x - y) == factorial(x)",
        "forall x >= 0, y in [0, x]",
        "forall x in [1/4, 1/3], y in [-3/2, -4/3]",
    ),
    (
        "binomial(x, y)*factorial(y)*factorial(x - y) == factorial(x)",
        "forall x in [1/4, 1/3], y in [1/2, 1]",
        "forall x in [1/4, 1/3], y in [3/2, 8/5]",
    ),
    (
        "sum(j, j in 1..n + 1) == sum(k, k in 1..n) + n + 1",
        "forall n in 0..inf",
        "forall n in -2..inf",
    ),
]
POSITIVE_IDENTITIES = [
    "exp(x/2 + y)^2 == exp(x)*e^(2*y)",
    "log(4*x^3/y) == 2*log(2) + 3*log(x) - log(y)",
    "(x*y)^(y + 1) == x*y*x^y*y^y",
    "sqrt(8*x/y)*y^(1/6) == 2*sqrt(2)*sqrt(x)/y^(1/3)",
    "gamma(x + 2) == (x + 1)*factorial(x)",
    "binomial(x + y, x) == factorial(x + y)/(factorial(x)*factorial(y))",
    "prod(x + j, j in 1..2) == (x + 1)*(x + 2)",
    "binomial(x, 2) == x*(x - 1)/2",
    "cosh(x)^2 - sinh(x)^2 == sin(y)^2 + cos(y)^2",
    "xlogy(x, y) == x*log2(y)*log(2)",
]


def combined(claim, fields=""):
    """As the refutation of its negation, which needs no point that meets the hypotheses."""
    check(f"not ({claim})", f"not combine {{ {fields} }}")


@pytest.mark.parametrize(("claim", "fields"), ACCEPTED)
def test_a_right_identity_is_accepted(claim, fields):
    combined(claim, fields)


@pytest.mark.parametrize(("claim", "fields", "reason"), REFUSED)
def test_each_condition_refuses(claim, fields, reason):
    with pytest.raises(Rejected, match=reason):
        combined(claim, fields)


@pytest.mark.parametrize(("identity", "narrow", "wide"), IDENTITIES)
def test_a_row_of_the_normal_form_needs_its_condition(identity, narrow, wide):
    combined(f"{narrow}: {identity}")
    with pytest.raises(Rejected, match=IDENTITY):
        combined(f"{wide}: {identity}")


@pytest.mark.parametrize("identity", POSITIVE_IDENTITIES)
def test_the_normal_form_knows(identity):
    combined(f"{QUADRANT}: {identity}")
    with pytest.raises(Rejected, match=IDENTITY):
        combined(f"{QUADRANT}: {identity} + 1e-30")


def test_infinite_sides_give_no_contradiction():
    """Both hypotheses are true, and would exclude each other for a finite number."""
    top = "sup(t, t in R)"
    claim = f"forall x > 0 where {top} > 0, {top} == 2*{top}: x < 0"
    with pytest.raises(Rejected, match=SIGNS):
        combined(claim, "equals = -x")
    facts = f"above = [[{top}, 0, evident {{}}]], equal = [[{top}, 2*{top}, evident {{}}]]"
    with pytest.raises(Rejected, match="< inf"):
        combined(claim, f"equals = -x, {facts}")


def test_a_huge_expansion_meets_a_limit():
    with pytest.raises(LimitReached):
        combined(f"{PLANE}: ((x + y + 3)^1000)^1000 >= 0")


def _power(u, v):
    if (u == 0 and v < 0) or (u < 0 and v != int(v)):
        raise ValueError
    return u**v


def _log(u):
    if u <= 0:
        raise ValueError
    return mpmath.log(u)


SAME_NAMES = ("exp", "floor", "ceil", "factorial", "sin", "cos", "tanh", "cosh")
FUNCTIONS = {
    "+": lambda *terms: mpmath.fsum(terms),
    "*": lambda *factors: mpmath.fprod(factors),
    "neg": lambda u: -u,
    "/": lambda u, v: u / v,
    "^": _power,
    "sqrt": lambda u: _power(u, 0.5),
    "log": _log,
    "e": lambda: +mpmath.e,
    "abs": abs,
    "min": min,
    "max": max,
    "sgn": lambda u: 1 if u >= 0 else -1,
    "binomial": lambda n, k: mpmath.gamma(n + 1) * mpmath.rgamma(k + 1) * mpmath.rgamma(n - k + 1),
    **{name: getattr(mpmath, name) for name in SAME_NAMES},
}
FORMS = [
    *("({} + {})", "({} - {})", "({}*{})", "({}/{})") * 2,
    *("({})^({})", "max({}, {})", "min({}, {})", "binomial({}, {})", "({})^2", "({})^(-1)"),
    *("({})^(1/3)", "({})^(-3/2)", "exp({}/2)"),
    *("sqrt({})", "log({})", "abs({})") * 2,
    "sgn({})",
    *(f"{name}({{}})" for name in SAME_NAMES),
]
POINTS = {
    "R": (-2, -0.5, 0, 1, 1.5),
    "[0, inf)": (0, 0.5, 1, 3),
    "(0, inf)": (0.25, 1, 2),
    "(-inf, 0]": (-3, -1, -0.5, 0),
    "0..inf": (0, 1, 2, 3),
}


def _value(tree, point):
    """Snapped to a near multiple of 1/64, so that zeros and jumps are met exactly."""
    if isinstance(tree, Number):
        return mpmath.mpf(int(tree.value.p)) / int(tree.value.q)
    if isinstance(tree, Name):
        return mpmath.mpf(point[tree.id])
    value = FUNCTIONS[tree.head](*(_value(part, point) for part in tree.args))
    if value and not 1e-20 < abs(value) < 1e20 and abs(value) > 1e-60:
        raise OverflowError
    near = mpmath.nint(64 * value) / 64
    return near if abs(value - near) < 1e-60 else value


def _drawn(rng, depth):
    if depth == 0 or rng.random() < 0.1:
        return rng.choice(["x", "y", "x", "y", "(x + 1)", "(-y)", "2", "(1/2)", "(x*y)", "(x - y)"])
    return rng.choice(FORMS).format(_drawn(rng, depth - 1), _drawn(rng, depth - 1))


@mpmath.workdps(120)
def test_the_normal_form_and_the_known_signs_agree_with_mpmath(count=120):
    rng, compared = random.Random(14), 0
    for _ in range(count):
        first, second = rng.choices(list(POINTS), k=2)
        scope, _ = scopes.opened(parse_claim(f"forall x in {first}, y in {second}: 0 == 0"))
        tree = parse_expression(text := _drawn(rng, 3), "x", "y")
        try:
            ring = read(scope, [], [tree])
        except (Rejected, LimitReached):
            continue
        for x, y in product(POINTS[first], POINTS[second]):
            point, place = {"x": x, "y": y}, f"{text} at {x}, {y} in {first}, {second}"
            try:
                expected = _value(tree, point)
            except (ValueError, ZeroDivisionError, OverflowError):
                continue
            with suppress(OverflowError):
                found = _value(ring.tree(ring.value(tree)), point)
                assert mpmath.almosteq(found, expected, 1e-30, 1e-30), place
                for poly, signs in ring.known.values():
                    assert mpmath.sign(_value(ring.tree(poly), point)) in signs, place
                compared += 1
    assert compared > 5 * count


def test_a_divisor_that_is_0_in_the_normal_form_is_refused():
    """Under this hypothesis the quotient is defined, as no x meets it."""
    with pytest.raises(Rejected, match="division by zero"):
        check("exists x >= 0 where sqrt(x)^2 - x > 0: x/(sqrt(x)^2 - x) > 0", "not combine {}")
