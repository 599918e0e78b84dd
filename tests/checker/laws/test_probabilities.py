"""Probabilities and means: against exact fractions on small laws, and mpmath on large ones."""

from collections import Counter
from fractions import Fraction
from itertools import product
from math import comb, floor, prod
from random import Random

import pytest
from flint import arb, fmpq
from mpmath import mp

from polycert_checker import limits
from polycert_checker.numbers import balls, constants
from polycert_checker.rules.laws.log_concave import Masses
from polycert_grammar.parser import parse_claim
from support import holds


def value(text, bits):
    with limits.metered(limits.Limits()), balls.precision(bits):
        return constants.value(parse_claim(f"{text} > 0").args[0])


def encloses(text, truth, bits):
    found = value(text, bits)
    truth = fmpq(*Fraction(truth).as_integer_ratio())
    with balls.precision(4096):
        return found == truth if isinstance(found, fmpq) else found.contains(arb(truth))


def joint(laws, function):
    masses = Counter()
    for outcome in product(*(law.items() for law in laws)):
        masses[function(*(x for x, _ in outcome))] += prod(mass for _, mass in outcome)
    return masses


def small_law(random, depth=1):
    """Its text, and the mass of each value."""
    n, p = random.randint(0, 45 if depth else 5), Fraction(random.randint(0, 7), 7)
    match random.randrange(6 if depth else 4):
        case 0:
            masses = {j: comb(n, j) * p**j * (1 - p) ** (n - j) for j in range(n + 1)}
            return f"binom({n}, {p})", masses
        case 1:
            marked, draws = random.randint(0, 2 * n), random.randint(0, 2 * n)
            ways = {j: comb(marked, j) * comb(2 * n - marked, draws - j) for j in range(draws + 1)}
            masses = {j: Fraction(way, comb(2 * n, draws)) for j, way in ways.items() if way}
            return f"hypergeom({2 * n}, {marked}, {draws})", masses
        case 2:
            return f"uniform(-3..{n})", dict.fromkeys(range(-3, n + 1), Fraction(1, n + 4))
        case 3:
            a, b = (Fraction(x, 3) for x in random.sample(range(-9, 9), 2))
            return f"table({a}: {p}, {b}: {1 - p})", {a: p, b: 1 - p}
        case 4:
            (text, term), masses = small_law(random, 0), {0: Fraction(1)}
            for _ in range(n % 13):
                masses = joint([masses, term], lambda x, y: x + y)
            return f"iid_sum({n % 13}, {text})", masses
    (first, left), (second, right) = small_law(random, 0), small_law(random, 0)
    masses = joint([left, right], lambda a, b: a * b + floor(Fraction(a, 2)))
    return f"law(a*b + floor(a/2), a ~ {first}, b ~ {second})", masses


EVENTS = {
    "x >= 7": lambda x, y: x >= 7,
    "abs(2*x - 9) > 5": lambda x, y: abs(2 * x - 9) > 5,
    "x^2 - 9*x < 2 and x != 4": lambda x, y: x * x - 9 * x < 2 and x != 4,
    "x in 2..5 union (9, 20]": lambda x, y: x in range(2, 6) or 9 < x <= 20,
    "not x < pi": lambda x, y: x > 3.14159,
    "floor(x) % 3 == 1": lambda x, y: floor(x) % 3 == 1,
    "x > y": lambda x, y: x > y,
    "-2 < x/2 - 3*y + 1 <= 4": lambda x, y: -2 < Fraction(x, 2) - 3 * y + 1 <= 4,
    "x + y > 3 or x == 1": lambda x, y: x + y > 3 or x == 1,
    "x*(x + y) >= 12": lambda x, y: x * (x + y) >= 12,
    "sqrt(2)*x + y > 1/7": lambda x, y: 2**0.5 * x + y > 1 / 7,
}
FUNCTIONS = {
    "x^3 - x": lambda x, y: x**3 - x,
    "1/(1 + x^2)": lambda x, y: Fraction(1) / (1 + x * x),
    "2^floor(x)": lambda x, y: Fraction(2) ** floor(x),
    "max(x, y)": max,
    "(x - 2*y)^2/3": lambda x, y: Fraction((x - 2 * y) ** 2, 3),
}


@pytest.mark.parametrize("body", [*EVENTS, *FUNCTIONS])
def test_small_laws_agree_with_fractions_at_every_precision(body):
    random, function = Random(body), (EVENTS | FUNCTIONS)[body]
    for _ in range(20):
        (first, left), (second, right) = small_law(random), small_law(random, 0)
        truth = sum(mass * key for key, mass in joint([left, right], function).items())
        draws = f"x ~ {first}" + f", y ~ {second}" * ("y" in body)
        text = f"{'P' if body in EVENTS else 'E'}[{body}, {draws}]"
        assert all(encloses(text, truth, bits) for bits in (8, 24, 64)), text
        assert value(text, 1024) == fmpq(*Fraction(truth).as_integer_ratio()), text


def agrees(text, truth, digits=25, bits=None):
    """The ball holds mpmath's value, and has that many digits."""
    for precision in (20, bits or 4 * digits):
        found = value(text, precision)
        with balls.precision(400):
            assert found.contains(arb(mp.nstr(truth, 2 * digits))), text
    return found.rel_accuracy_bits() > 3.33 * digits


def binomial_tail(n, p, first):
    """As an integral of the beta density, which shares nothing with a sum of masses."""
    scale = mp.loggamma(n + 1) - mp.loggamma(first) - mp.loggamma(n - first + 1)

    def logarithm(t):
        return scale + (first - 1) * mp.log(t) + (n - first) * mp.log(1 - t)

    step = mp.sqrt(p * (1 - p) / n)
    points = [p - step * far for far in (24, 12, 6, 3, 1, 0)]
    area = mp.quad(lambda t: mp.exp(logarithm(t) - logarithm(p)), points, method="gauss-legendre")
    return area * mp.exp(logarithm(p))


@pytest.mark.parametrize("n", [10**4, 10**7, 10**11, 2**64])
def test_large_binomials_agree_with_mpmath(n):
    random = Random(n)
    with mp.workdps(70):
        for deviations in (-random.random(), 0, random.uniform(1, 30)):
            first = n // 3 + int(deviations * n**0.5 / 2)
            truth = binomial_tail(n, mp.mpf(1) / 3, first)
            assert agrees(f"P[S >= {first}, S ~ binom({n}, 1/3)]", truth, 20)
            assert agrees(f"P[S <= {n - first}, S ~ binom({n}, 2/3)]", truth, 20)


def test_poisson_and_chi2_agree_with_the_incomplete_gamma_function():
    random = Random(3)
    with mp.workdps(70):
        for _ in range(25):
            k, odd = int(10 ** random.uniform(0, 4.5)), random.randint(0, 1)
            x = max(1, int(k + random.uniform(-9, 9) * k**0.5))
            above = mp.gammainc(k, x, regularized=True)
            assert agrees(f"P[S < {k}, S ~ poisson({x})]", above)
            with mp.workdps(200):
                above = mp.gammainc(k + odd / 2, x, regularized=True)
                assert agrees(f"P[X > {2 * x}, X ~ chi2({2 * k + odd})]", above)
                assert agrees(f"P[X <= {2 * x}, X ~ chi2({2 * k + odd})]", 1 - above)


@pytest.mark.parametrize(
    ("text", "truth"),
    [
        ("P[X > 143, X ~ normal]", lambda: mp.ncdf(-143)),
        ("P[X in [-1, pi], X ~ normal]", lambda: mp.ncdf(mp.pi) - mp.ncdf(-1)),
        ("P[abs(X) < 1e-30, X ~ normal]", lambda: mp.erf(mp.mpf("1e-30") / mp.sqrt(2))),
        ("P[X^2 > 3 or X in 0..1, X ~ normal]", lambda: 2 * mp.ncdf(-mp.sqrt(3))),
        ("P[X < -7, X ~ laplace]", lambda: mp.exp(-7) / 2),
        ("P[X > 9, X ~ exppower(1/2)]", lambda: 2 * mp.exp(-3)),
        ("P[X > 2*Y + 1, X ~ normal, Y ~ normal]", lambda: mp.ncdf(-1 / mp.sqrt(5))),
        ("P[X + Y > 9, X ~ chi2(1/2), Y ~ chi2(3/2)]", lambda: mp.exp(-4.5)),
        ("P[X > j, X ~ laplace, j ~ poisson(2)]", lambda: mp.exp(2 / mp.e - 2) / 2),
        (
            "P[X + Y == 9, X ~ poisson(2), Y ~ poisson(pi - 2)]",
            lambda: mp.pi**9 / mp.exp(mp.pi) / 362880,
        ),
        (
            "P[S >= 10^9, S ~ iid_sum(10^9, table(-1: 1/3, 1: 2/3))]",
            lambda: (mp.mpf(2) / 3) ** 10**9,
        ),
        ("P[X > 1 and Y > 20, X ~ normal, Y ~ normal]", lambda: mp.ncdf(-1) * mp.ncdf(-20)),
        ("P[X > 1 or Y > 2, X ~ normal, Y ~ normal]", lambda: 1 - mp.ncdf(1) * mp.ncdf(2)),
        ("E[P[S == 0, S ~ binom(n, 1/4)], n ~ poisson(8)]", lambda: mp.exp(-2)),
        ("E[3^j, j ~ poisson(50)]", lambda: mp.exp(100)),
        ("E[exp(-9*j), j ~ poisson(150)]", lambda: mp.exp(150 * mp.expm1(-9))),
        ("E[j*exp(j/2), j ~ poisson(7)]", lambda: 7 * mp.exp(0.5 + 7 * mp.expm1(0.5))),
        ("E[1/(j + 1), j ~ poisson(300)]", lambda: -mp.expm1(-300) / 300),
        ("E[exp(j), j ~ binom(2000, 1/9)]", lambda: ((8 + mp.e) / 9) ** 2000),
        (
            "E[sqrt(j), j ~ poisson(3)]",
            lambda: mp.fsum(mp.sqrt(j) * 3**j / mp.fac(j) for j in range(200)) / mp.e**3,
        ),
    ],
)
def test_closed_forms(text, truth):
    with mp.workdps(70):
        assert agrees(text, truth())


def test_an_unbounded_function_of_two_draws():
    """The mean distance of two Poisson draws is known by Bessel's functions."""
    with mp.workdps(70):
        truth = 20 * mp.exp(-20) * (mp.besseli(0, 20) + mp.besseli(1, 20))
        assert agrees("E[abs(X - Y), X ~ poisson(10), Y ~ poisson(10)]", truth, bits=190)
        assert agrees("E[max(X, Y)/2, X ~ poisson(10), Y ~ poisson(10)]", 5 + truth / 4, bits=190)


@pytest.mark.parametrize("order", [2, 6, 20, 60])
def test_a_smooth_block_holds_the_sum_of_its_terms_at_any_order(order):
    """Of the hypergeometric shape, with a factorial on each side of each kind."""

    def mass(j):
        return 1 / prod(arb(x + 1).gamma() for x in (j, j + 500, 9000 - j, 7000 - j))

    masses = Masses(mass, fmpq(1), [fmpq(0), fmpq(500)], [fmpq(9000), fmpq(7000)])
    with balls.precision(200):
        block = masses._block(3900, 20, order)
        assert block.contains(sum(map(mass, range(3880, 3921))).mid())
        assert order < 60 or block.rel_accuracy_bits() > 90


def test_a_long_hypergeometric_tail_is_symmetric_and_adds_to_one():
    law = "S ~ hypergeom(2^64, 2^63, 2^62)"
    total = value(f"2*P[S > 2^61, {law}] + P[S == 2^61, {law}]", 100)
    assert total.contains(1) and total.rel_accuracy_bits() > 95


def test_hundreds_of_digits():
    with mp.workdps(520):
        truth = mp.nstr(mp.gammainc(10**4, 10**4, regularized=True), 500)
    claim = f"abs(P[S < 10^4, S ~ poisson(10^4)] - {truth}) <"
    assert holds(f"{claim} 1e-499") and not holds(f"{claim} 1e-510")


@pytest.mark.parametrize(
    "claim",
    [
        "E[(X + Y)^4, X ~ normal, Y ~ normal] == 12",
        "E[(X - Y)^2, X ~ chi2(3), Y ~ poisson(3)] == 9",
        "E[X^2*Y^2 + X, X ~ laplace, Y ~ uniform(-1..1)] == 4/3",
        "forall S ~ poisson(4): E[(S - E[S])^2] == 4",
        "E[E[y, y ~ binom(x, 1/2)], x ~ uniform(1..3)] == 1",
        "P[X > 0, X ~ normal] == 1/2",
        "P[X > -1, X ~ chi2(3)] > 0.999999",
        "P[S == 0, S ~ poisson(0)] == 1",
        "sum(P[S >= j, S ~ uniform(1..6)], j in 1..6) == 7/2",
    ],
)
def test_exact_values(claim):
    assert holds(claim) and not holds(f"not {claim}")
