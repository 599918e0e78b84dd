"""The comparisons, against the formulas in mpmath with moments summed term by term."""

import random
from fractions import Fraction

import mpmath
import pytest
from mpmath import mpf

from polycert import tail


@pytest.fixture(autouse=True)
def precise():
    with mpmath.workdps(40):
        yield


def real(value):
    return mpf(value.numerator) / value.denominator


def bounds(n, mean, k, a, sides):
    """For n terms, or any number if n is None, and a deviation a on the given sides."""
    if n is None:
        law = {s: mean**s / mpmath.factorial(s) / mpmath.exp(mean) for s in range(400)}
    else:
        law = {
            s: mpmath.binomial(n, s) * mean**s * (n - mean) ** (n - s) / n**n for s in range(n + 1)
        }
    orders = range(2, k + 1, 2)
    moments = [sum(w * (s - mean) ** j for s, w in law.items()) / a**j for j in orders]

    def chernoff(x):
        if x < 0 or (n is not None and x > n):
            return 0
        rest = mpmath.exp(x - mean) if n is None else ((n - mean) / (n - x or 1)) ** (n - x)
        return (mean / (x or 1)) ** x * rest

    found = {"Chernoff": sum(chernoff(mean + side * a) for side in sides)}
    if n is not None:
        found["Hoeffding"] = len(sides) * mpmath.exp(-2 * a**2 / n)
    if k >= 2:
        found |= {"Chebyshev": moments[0], "k-th moment": min(moments)}
    if k >= 4:
        found["Bellare-Rompel"] = min(
            8 * ((j * mean + j**2) / a**2) ** (j // 2) for j in orders[1:]
        )
    return found


def assert_rounded_up(answer, expected):
    assert answer.comparisons.keys() == expected.keys()
    for name, value in answer.comparisons.items():
        if value is None:
            assert expected[name] > 1
        else:
            assert expected[name] * (1 - mpf(1e-20)) <= real(value) <= expected[name] * 1.001


def test_delta_for_bits():
    draw = random.Random(2)
    for _ in range(30):
        n, p = 10 * draw.randint(3, 20), Fraction(draw.randint(1, 9), 10)
        k, a, union = draw.randint(1, 20), draw.randint(1, 40), draw.choice([1, 7])
        shape, threshold, sides = draw.choice(
            [
                ("at_least", n * p + a - Fraction(1, 2), [1]),
                ("above", n * p + a - 1, [1]),
                ("at_most", n * p - a, [-1]),
                ("below", n * p - a + Fraction(1, 3), [-1]),
                ("deviation", a, [1, -1]),
                ("relative", a / (n * p), [1, -1]),
            ]
        )
        answer = tail(n=n, p=p, k=k, union=union, **{shape: threshold})
        expected = bounds(n, real(n * p), k, mpf(a), sides)
        assert_rounded_up(answer, {name: union * value for name, value in expected.items()})
        for name in {"Chebyshev", "k-th moment", "Bellare-Rompel"} & expected.keys():
            assert real(answer.exact) <= union * expected[name] * (1 + mpf(1e-30))


@pytest.mark.parametrize("n", [None, 150])
def test_delta_for_bounded_variables(n):
    answer = tail(n=n, mean=30, k=6, above="60.5")
    assert_rounded_up(answer, bounds(n, mpf(30), 6, mpf(30.5), [1]))


def test_delta_for_weighted_signs():
    expected = {"Chebyshev": mpf(1) / 25, "k-th moment": mpf(15) / 5**6}
    answer = tail(weighted_signs=True, k=6, deviation=5)
    assert_rounded_up(answer, expected | {"Hoeffding": 2 * mpmath.exp(-12.5)})


@pytest.mark.parametrize(
    ("shape", "deviation", "sides", "inward"),
    [
        ("at_least", lambda t: t - 100, [1], -1),
        ("above", lambda t: t + 1 - 100, [1], -1),
        ("at_most", lambda t: 100 - t, [-1], 1),
        ("signs", lambda t: t / 2, [1, -1], -1),
    ],
)
def test_each_threshold_is_the_first_that_its_bound_allows(shape, deviation, sides, inward):
    comparisons = tail(n=200, k=8, delta="1/300", **{shape: "?"}).comparisons
    assert len(comparisons) == 5
    for name, threshold in comparisons.items():
        at, before = (
            bounds(200, mpf(100), 8, real(deviation(threshold + step)), sides)[name]
            for step in (0, inward)
        )
        assert at <= mpf(1) / 300 < before


def test_each_k_is_the_least_that_its_bound_allows():
    comparisons = tail(n=300, p="1/10", at_least=110, delta="1e-4").comparisons
    assert (comparisons["Chebyshev"], comparisons["Chernoff"]) == (None, 300)
    for name in ("k-th moment", "Bellare-Rompel"):
        k = int(comparisons[name])
        at, before = (bounds(300, mpf(30), each, mpf(80), [1])[name] for each in (k, k - 1))
        assert at <= 1e-4 < before


def test_a_tie_counts_for_the_textbook():
    assert tail(n=20, deviation=5, delta="1/5").comparisons["Chebyshev"] == 2
    assert tail(n=20, k=2, deviation="?", delta="1/5").comparisons["Chebyshev"] == 5
    assert tail(n=20, k=2, deviation=5).comparisons["Chebyshev"] == Fraction(1, 5)


def test_the_moments_of_a_huge_sum_are_a_normals():
    answer = tail(n=2**128, k=40, signs=10 * 2**64)
    expected = mpmath.fac2(39) / 10**40
    assert real(answer.comparisons["k-th moment"]) == pytest.approx(expected, rel=1e-3, abs=0)


@pytest.mark.parametrize(
    "question",
    [{"at_least": 40}, {"at_most": 50}, {"signs": 30, "p": "1/3"}, {"event": "S % 2 == 0"}],
)
def test_nothing_is_compared_where_no_bound_applies(question):
    assert tail(n=100, k=4, **question).comparisons == {}
