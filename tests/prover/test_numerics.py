"""The shared searches, roundings and evaluation, against brute force and mpmath."""

import random

import mpmath
import pytest
from flint import arb, fmpq

from polycert.numerics import rounding
from polycert.numerics.evaluation import Function
from polycert.numerics.peaks import NOWHERE, climb
from polycert.numerics.roots import bracket, crossing, crossing_from
from polycert_checker.errors import Undefined
from polycert_checker.numbers import balls
from polycert_grammar.parser import parse_expression


def function_of(text, *variables):
    return Function(parse_expression(text, *variables), *variables)


@pytest.mark.parametrize("last", [0, 1, 37, 998, 999])
def test_a_crossing_is_found_from_sizes_or_from_signs_alone(last):
    assert crossing(lambda x: x**5 - last**5, 0, 1000) == last
    assert crossing(lambda x: 1 if x <= last else -1, 0, 1000) == last
    assert crossing_from(lambda x: x - last, 500, 1) == last


def test_a_smooth_root_takes_few_evaluations():
    seen = []
    width = fmpq(1, 10**60)
    low, high = bracket(lambda x: seen.append(x) or x**3 - 2, fmpq(1, 3), fmpq(5), width)
    assert low**3 < 2 < high**3
    assert high - low <= width
    assert len(seen) < 30


def test_roundings_go_to_the_side_that_is_asked_for():
    draw = random.Random(1)
    for _ in range(200):
        value = fmpq(draw.randint(-(10**9), 10**9), draw.randint(1, 10**12))
        for rounded, share in (rounding.to_bits, fmpq(1, 8)), (rounding.to_digits, fmpq(1, 1000)):
            low, nearest, high = (rounded(value, 4, up) for up in (False, None, True))
            assert low <= value <= high <= low + abs(value) * share
            assert abs(nearest - value) == min(value - low, high - value)


def test_the_simplest_fraction_has_the_least_denominator():
    draw = random.Random(2)
    for _ in range(200):
        low = fmpq(draw.randint(-999, 999), 997)
        high = low + fmpq(1, draw.randint(1, 500))
        least = next(q for q in range(1, 999) if (low * q).ceil() <= high * q)
        assert low <= (found := rounding.simplest(low, high)) <= high
        assert found.q == least


@pytest.mark.parametrize(
    ("text", "top"),
    [
        ("x*exp(-x)", 1 / mpmath.e),
        ("x*exp(-x) - 5", 1 / mpmath.e - 5),
        ("-(x^2 - 2)^2", 0),
        ("1 - abs(x - pi/2)", 1),
        ("x - floor(x/sqrt(3))*9", mpmath.sqrt(3)),
        ("sqrt(2 - x) + x", 2.25),
        ("x", 3),
    ],
)
def test_a_climb_reaches_the_top(text, top):
    function, start = function_of(text, "x"), fmpq(5, 4)

    def height(x):
        value = function.accurately(x, bits=160)
        return NOWHERE if value is None else value

    with balls.precision(200):
        found = climb(height, fmpq(0), (height(start), start), fmpq(3), False, fmpq(1, 2**60))
    assert float(found.value) == pytest.approx(float(top), abs=1e-14)


@pytest.mark.parametrize("place", [0, 1, 17, 499, 1000])
@pytest.mark.parametrize("power", [1, 2, 4])
def test_a_climb_on_the_integers_is_exact(place, power):
    def height(x):
        return arb(-(abs(x - place) ** power))

    start = fmpq(500)
    found = climb(height, fmpq(0), (height(start), start), fmpq(1000), True, fmpq(1, 1000))
    assert found.place == place


def test_a_function_of_several_variables():
    function = function_of("erf(x*y) + (x^2 + 1)*gamma(z)/y - max(y, z)", "x", "y", "z")
    expected = mpmath.erf(0.375) + 1.25 * mpmath.gamma(2.5) / 0.75 - 2.5
    assert float(function(fmpq(1, 2), fmpq(3, 4), fmpq(5, 2))) == pytest.approx(float(expected))
    with pytest.raises(Undefined):
        function(fmpq(1), fmpq(0), fmpq(1))


def test_edges_cancellation_and_sums_of_any_length():
    assert function_of("sqrt(1/x - 1/3)", "x")(fmpq(3)) == 0
    assert function_of("sum(j, j in 1..n)", "n")(fmpq(100)) == 5050
    tiny = function_of("exp(x) - 1 - x", "x").accurately(fmpq(1, 10**100), bits=50)
    assert float(tiny * 10**200) == pytest.approx(0.5)
    assert function_of("log(x)", "x").accurately(fmpq(-1), bits=50) is None
