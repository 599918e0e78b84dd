"""Every method's range holds mpmath's value, whatever its fields, down to very low precision."""

import random
from contextlib import suppress
from fractions import Fraction
from math import comb

import mpmath as mp
import pytest
from flint import fmpq

from polycert.search import step
from polycert_checker import limits
from polycert_checker.enclosures.intervals import Interval
from polycert_checker.errors import Rejected
from polycert_checker.formulas import INFINITIES
from polycert_checker.kernel import Context
from polycert_checker.numbers import balls, constants
from polycert_checker.rules.quantities.closed_integrals import read_integral
from polycert_checker.rules.quantities.comparison import measure
from polycert_checker.rules.quantities.quadrature import total
from polycert_grammar.parser import parse_claim

NAMES = {**vars(mp), "abs": abs, "max": max, "min": min, "sgn": lambda x: 1 if x >= 0 else -1}
# Each with its centre, and where it may start if it is one-sided.
WEIGHTS = [
    ("exp(-x^2/2)", 0, None),
    ("3*exp(-2*abs(x - 1))", 1, None),
    ("exp(-sqrt(abs(x)))/2", 0, None),
    ("exp(1 - (2*x - 2)^2)", 1, None),
    ("exp(x)/exp(x^2/2)", 1, None),
    ("sqrt(exp(-abs(x + 2)^(3/2)))", -2, None),
    ("-exp(-abs(-2*x)^3)", 0, None),
    ("e^(-x^4)", 0, None),
    ("exp(-3*x + 1)", 0, -3),
    ("exp(-sqrt(x + 3))", 0, -3),
]


def function(text):
    """Python's own reading of an expression, in mpmath's numbers."""
    code = compile(text.replace("^", "**"), "expression", "eval")
    return lambda x: eval(code, NAMES, {"x": mp.mpf(x)})


def quantity(text):
    return parse_claim(f"{text} <= 0").args[0]


def range_of(text, method):
    """None if the method is rejected."""
    with suppress(Rejected), limits.metered(limits.Limits()):
        ends = measure(quantity(text), method, Context())
        return [
            mp.inf * INFINITIES[end]
            if end in INFINITIES
            else mp.mpf(constants.enclose(end, 80).mid())
            for end in ends
        ]
    return None


def require_inside(value, ends, text):
    slack = 1e-9 * (1 + abs(value))
    assert ends[0] - slack <= value <= ends[1] + slack, text


def random_polynomial(rng, zeros):
    return "*".join([str(rng.choice([-2, 1, 3])), *(f"(x - {zero})" for zero in zeros)])


def test_closed_forms_with_rough_crossings():
    rng, accepted = random.Random(1), 0
    for _ in range(60):
        weight, centre, start = rng.choice(WEIGHTS)
        zeros = rng.sample(range(-3, 4), rng.randint(2, 3))
        outer = rng.choice(["1", "x", "sgn(x - 1)", "max(x, 1 - x, 2)", "abs(x - 2)^2", "abs(x)^3"])
        body = f"{outer}*abs({random_polynomial(rng, zeros)})*({weight})"
        low, high = start or rng.choice([-mp.inf, -2, 1]), rng.choice([2, 5, mp.inf])
        text = f"integral({body}, x in ({low}, {high}))".replace("+inf", "inf")
        cells = read_integral(quantity(text)).cells
        shift = {"exp(-3*x + 1)": -3, "exp(-sqrt(x + 3))": -3}.get(weight, centre)
        error = fmpq(rng.choice([0, 1, -1]), 2 ** rng.randint(3, 30))
        crossings = [[zero - shift + error for zero in zeros] for _ in cells]
        method = step("closed_form", crossings=crossings, bits=rng.choice([4, 20, 64]))
        if (ends := range_of(text, method)) is not None:
            marks = [low, *(x for x in (*range(-3, 4), 30, 300, -30, -300) if low < x < high), high]
            require_inside(mp.quad(function(body), sorted(marks)), ends, text)
            accepted += 1
    assert accepted > 40


@pytest.mark.parametrize(
    ("body", "low", "high", "value"),
    [
        ("exp(sin(3*x))", "-2", "sqrt(2)", lambda f: mp.quad(f, [-2, 0, mp.sqrt(2)])),
        ("abs(x^2 - 2)*sgn(x - 1)", "0", "3", lambda f: mp.quad(f, [0, 1, mp.sqrt(2), 3])),
        ("floor(x^2)", "0", "2", lambda f: 5 - mp.sqrt(2) - mp.sqrt(3)),
        ("log(x)^2/sqrt(x)", "0", "1", lambda f: 16),
        ("sqrt(abs(x))/(1 + x^2)", "-inf", "inf", lambda f: mp.pi * mp.sqrt(2)),
        ("1/(x*log(x)^2)", "2", "inf", lambda f: 1 / mp.log(2)),
        ("cos(x)*exp(-x)/sqrt(x)", "0", "inf", lambda f: mp.re(mp.sqrt(mp.pi / (1 + 1j)))),
        (
            "exp(-sqrt(-log(x)))/sqrt(x)",
            "0",
            "1/2",
            lambda f: mp.quad(lambda t: f(t * t) * 2 * t, [0, 0.5**0.5]),
        ),
        ("x^3*exp(x)", "-inf", "0", lambda f: -6),
        ("sin(x)^2/x^2", "-inf", "inf", lambda f: mp.pi),
    ],
)
def test_quadrature_with_any_cuts(body, low, high, value):
    rng, accepted = random.Random(body), 0
    text, truth = f"integral({body}, x in ({low}, {high}))", value(function(body))
    for _ in range(20):
        sizes = [fmpq(2) ** k * fmpq(rng.randint(8, 15), 8) for k in range(-rng.randint(3, 7), 6)]
        method = step(
            "quadrature",
            bits=rng.choice([6, 12, 64]),
            order=rng.choice([0, 2, 9]),
            terms=rng.randint(1, 4),
            singular=[0],
            cuts=sorted([0, *sizes, *(-size for size in sizes)]),
        )
        if (ends := range_of(text, method)) is not None:
            require_inside(truth, ends, text)
            accepted += 1
    assert accepted >= 5


def test_no_sample_is_above_the_peaks():
    rng = random.Random(2)
    for _ in range(80):
        weight, _, start = rng.choice([*WEIGHTS, ("1", 0, -3)])
        poly = random_polynomial(rng, [rng.randint(-40, 40) / 4 for _ in range(rng.randint(0, 4))])
        body = f"abs({poly} - sgn(x - 1))*abs({weight})"
        low, high, integers = (
            start or rng.choice([-60, -2, 1]),
            rng.choice([2, 60]),
            rng.random() < 0.4,
        )
        domain = f"{low}..{high}" if integers else f"[{low}, {high}]"
        bits, depth = rng.choice([(8, 2), (64, 1), (64, 30)])
        ends = range_of(f"sup({body}, x in {domain})", step("extremes", bits=bits, depth=depth))
        per_unit = 1 if integers else 4
        samples = [k / per_unit for k in range(low * per_unit, high * per_unit + 1)]
        largest = max(map(function(body), samples))
        require_inside(largest, ends, body)
        if integers and depth == 30:
            assert ends[1] <= largest * (1 + 1e-6), body


def test_windows_of_a_binomial_sum():
    rng = random.Random(3)
    for _ in range(150):
        n, p = rng.randint(1, 30), Fraction(rng.randint(1, 9), 10)
        body = rng.choice(["1", "x - 7", "abs(x - 5)", "exp(x/2)", "cos(x)", "-1/(x + 1)"])
        first, last = sorted(rng.choices(range(n + 1), k=2))
        mean = sum(
            function(body)(j) * float(comb(n, j) * p**j * (1 - p) ** (n - j)) for j in range(n + 1)
        )
        text = f"E[{body}, x ~ binom({n}, {p})]"
        window = step("binomial_sum", first=first, last=last, bits=rng.choice([10, 64]))
        for method in (window, step("binomial_sum")):
            require_inside(mean, range_of(text, method), text)


def test_the_sum_of_cells_is_rounded_outwards():
    with balls.precision(8):
        low, high = total([Interval(fmpq(1, 3), fmpq(1, 3))])
    assert low.value < fmpq(1, 3) < high.value
