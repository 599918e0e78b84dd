"""The moments of a weight hold mpmath's integrals, and reading a weight keeps every value."""

import random
from contextlib import suppress
from itertools import pairwise

import mpmath as mp
import pytest
from flint import fmpq

from polycert_checker import limits
from polycert_checker.enclosures import weight_moments
from polycert_checker.errors import Rejected, Undecided
from polycert_checker.forms.weights import FLAT, split_weight
from polycert_checker.numbers import balls, constants
from polycert_grammar.parser import parse_expression
from polycert_grammar.tree import Name, minus, node, op


def real(value, infinity=None):
    return infinity if value is None else mp.mpf(int(value.p)) / int(value.q)


def is_near(ball, value):
    return abs(mp.mpf(ball.mid()) - value) <= mp.mpf(ball.rad()) + 1e-9 * (1 + abs(value))


def moment(weight, low, high, k):
    """In u = |y|^(1/2), where a weight with a small power is smoother."""
    rate, power, centre = real(weight.rate.value), real(weight.power), real(weight.centre)

    def from_centre(y):
        reach = mp.sqrt(abs(y))
        marks = [0, *(u for u in (1, 2, 4, 16, 64) if u < reach), reach]
        size = mp.quad(lambda u: 2 * u ** (2 * k + 1) * mp.exp(-rate * u ** (2 * power)), marks)
        return size * mp.sign(y) ** (k + 1)

    ends = real(low, -mp.inf), real(high, mp.inf)
    return real(weight.scale.value) * (
        from_centre(ends[1] - centre) - from_centre(ends[0] - centre)
    )


@pytest.mark.parametrize("power", [fmpq(1, 2), fmpq(1), fmpq(3, 2), fmpq(2), fmpq(100, 51)])
def test_moments_between_ends_in_any_order(power):
    weight = weight_moments.Weight(node(3), node(fmpq(3, 2)), fmpq(1, 3), power)
    ends = [None, *map(fmpq, (-2, -1, 2, 1, -1)), weight.centre, fmpq(2), None]
    for bits in (8, 64):
        with balls.precision(bits):
            rows = weight_moments.moments(weight, ends, 3).tolist()
        for (low, high), row in zip(pairwise(ends), rows, strict=True):
            assert all(is_near(row[k], moment(weight, low, high, k)) for k in (0, 3))


def test_an_end_that_may_be_on_either_side_of_the_centre_is_refused():
    weight = weight_moments.Weight(node(1), node(1), fmpq(0), fmpq(2))
    with pytest.raises(Undecided, match="cannot be told from the centre"):
        weight_moments.moments(weight, [balls.between(-1, 1), None], 1)


def test_moments_that_do_not_exist_are_refused():
    with pytest.raises(Rejected, match="unbounded interval"):
        weight_moments.moments(FLAT, [fmpq(0), None], 1)
    with pytest.raises(Rejected, match="no finite enclosure"):
        weight_moments.moments(FLAT, [fmpq(0), fmpq(1), balls.ball(1) / balls.between(-1, 1)], 1)


@pytest.mark.parametrize(
    ("power", "logs"), [(fmpq(-1, 2), fmpq(2)), (fmpq(3), fmpq(-2)), (fmpq(-1), fmpq(-3))]
)
def test_integrals_near_zero(power, logs):
    rate, order = real(power) + 1, real(logs)
    value = mp.quad(lambda log: mp.exp(-rate * log) * log**order, [mp.log(4), 10, mp.inf])
    assert is_near(weight_moments.near_zero(power, logs, balls.ball(fmpq(1, 4))), value)


@pytest.mark.parametrize(("power", "logs"), [(-1, -1), (-1, 0), (-2, -9)])
def test_a_divergent_integral_near_zero_is_refused(power, logs):
    with pytest.raises(Undecided, match="not shown to converge"):
        weight_moments.near_zero(fmpq(power), fmpq(logs), balls.ball(fmpq(1, 4)))


def spelling(rng, forms, leaf, depth):
    if depth == 0:
        return leaf()
    form = rng.choice(forms)
    return form.format(*(f"({spelling(rng, forms, leaf, rng.randrange(depth))})" for _ in "ab"))


def random_product(rng):
    inner = ["abs({})", "sqrt({})", "{}^2", "{}^3", "{}^(2/3)", "-{}", "{}*pi", "{}/-2", "{} + {}"]
    inner += ["{} + 1", "{}^0", "{}^-1", "{} + log(0)"]
    outer = ["{}*{}", "{}/{}", "abs({})", "sqrt({})", "{}^2", "{}^-1", "-{}", "x*{}", "{}*2"]

    def exponential():
        size = spelling(rng, inner, lambda: rng.choice(["x", "x", "x - 1", "2 - 2*x"]), 3)
        return rng.choice(["exp(-({}))", "exp({})", "2^-({})", "(1/3)^({})"]).format(size)

    return parse_expression(spelling(rng, outer, exponential, rng.randrange(3)), "x")


def test_a_product_equals_its_rest_times_its_weight_and_is_defined_where_they_are():
    rng, compared = random.Random(1), 0
    for _ in range(1500):
        tree, start = random_product(rng), rng.choice([None, fmpq(-1), fmpq(0), fmpq(1)])
        weight = FLAT
        with suppress(Rejected), limits.metered(limits.Limits()):
            rest, weight = split_weight(tree, "x", start)
        if weight.power == 0:
            continue
        distance = op("^", op("abs", minus(Name("x"), weight.centre)), weight.power)
        read = op("*", rest, weight.scale, op("exp", op("neg", op("*", weight.rate, distance))))
        for x in (fmpq(k, 2) for k in range(-3, 4) if start is None or k >= 2 * start):
            try:
                constants.value(rest, {"x": x})
            except Rejected:
                continue
            gap = balls.ball(constants.value(minus(tree, read), {"x": x}))
            assert gap.contains(0), (tree, start, x)
            compared += 1
    assert compared > 300
