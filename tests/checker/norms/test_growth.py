"""The conditions of the two growth rules, and their constants against the best ones."""

import random
import re

import mpmath
import pytest
from flint import fmpq

from polycert.provers.norms import cover
from polycert_checker.errors import Rejected
from polycert_checker.numbers import balls, constants
from polycert_checker.rules.norms.statement import read_comparison
from polycert_grammar.parser import parse_claim
from support import check

BY = "by = pointwise { by = [compare {}] }"
HEAVY = "exp(-abs(x)^(1/2))"


def norm(where="R", weight="exp(-x^2)", of="q(x)", kind="sup"):
    return f"{kind}(abs({of})*{weight}, x in {where})"


def claim(left, constant, right, space="poly(4)"):
    return f"forall q in {space}: {left} <= {constant} * {right}"


def gaussian(radius=2, reach=2):
    return f"gaussian_growth {{ radius = {radius}, reach = {reach}, {BY} }}"


def poisson(base):
    return f"poisson_growth {{ base = {base}, {BY} }}"


def gaussian_instance(draw):
    """Two norms, a degree, the proof, and the constant as the specification states it."""
    degree, rate = draw.choice((0, 1, 2, 3, 7, 12)), draw.choice(("1", "1/2", "7", "1/30"))
    centre, reach = draw.choice((0, 3, -40)), fmpq(draw.choice((100, 101, 120, 200, 500)), 100)
    least = (max(degree, 0.1) / float(fmpq(rate) * (2 * reach**2 - 1))) ** 0.5
    radius = fmpq(int(1000 * least * draw.choice((1, 1.2, 2))) + 1, 1000)
    weight, far = f"exp(-{rate}*(x - {centre})^2)", reach * radius
    tail = draw.choice((f"[{centre + far}, inf)", f"(-inf, {centre - far}]"))
    right = norm(f"[{centre - radius}, {centre + radius}]", weight)
    root = f"sqrt(({reach})^2 - 1)"
    constant = f"({reach} + {root})^{degree}*exp(-{rate}*({radius})^2*{reach}*{root})"
    return norm(tail, weight), right, degree, gaussian(radius, reach), constant


def poisson_instance(draw):
    power = draw.choice(("1/5", "1/3", "1/2", "2/3", "9/10"))
    rate, slope = draw.choice(("1", "1/4", "3")), draw.choice((1, 1, 4, -2))
    weight = f"exp(-{rate}*abs(x - {draw.choice((0, 5))})^({power}))"
    order, kind = draw.choice(((1, "sup"), (0, "integral"), (1, "integral")))
    count = order + (kind == "integral")
    base = f"(2*e*{rate}*tan(pi*{power}/2)/pi/{count})^{count}"
    constant = f"({base})^(1/({power}))/{abs(slope) ** order}" + "*2/pi" * (kind == "integral")
    left = norm("R", weight, "q" + "'" * order + f"({slope}*x)")
    right = norm("R", weight, f"q({slope}*x)", kind)
    return left, right, draw.choice((0, 1, 2, 5, 9)), poisson(base), constant


def compare_with_the_best(instance):
    left, right, degree, proof, constant = instance
    check(claim(left, f"1.000001*({constant})", right, f"poly({degree})"), proof)
    with pytest.raises(Rejected, match="side claim"):
        check(claim(left, f"0.999999*({constant})", right, f"poly({degree})"), proof)
    comparison = read_comparison(
        parse_claim(claim(left, f"({constant})", right, f"poly({degree})"))
    )
    with balls.precision(128):
        attained = cover.explore(comparison, 48, fmpq(1, 1000)).lower
        share = float(attained / constants.enclose(comparison.constant, 64))
    assert share <= 1 + 1e-9
    return share


@pytest.mark.parametrize("instance", [gaussian_instance, poisson_instance])
def test_the_constant_is_as_stated_and_no_polynomial_exceeds_it(instance):
    shares = [compare_with_the_best(instance(random.Random(seed))) for seed in range(25)]
    assert max(shares) > 0.2


@pytest.mark.parametrize("power", [0.1, 0.5, 0.8])
def test_the_poisson_integral_and_its_mean_over_a_circle(power):
    def stated(angle):
        return mpmath.cos(power * (angle - mpmath.pi / 2)) / mpmath.cos(mpmath.pi * power / 2)

    x, y = mpmath.cos(1), mpmath.sin(1)

    def folded(u):  # v = ±exp(u)
        v = mpmath.exp(u)
        return v ** (1 + power) * sum(y / ((s * v - x) ** 2 + y**2) for s in (1, -1)) / mpmath.pi

    assert abs(mpmath.quad(folded, [-60, -5, -1, 0, 1, 5, 30, 200]) - stated(1)) < 1e-8
    mean = mpmath.quad(stated, [0, mpmath.pi]) / mpmath.pi
    assert abs(mean - 2 * mpmath.tan(mpmath.pi * power / 2) / (mpmath.pi * power)) < 1e-10


TAIL, MIDDLE = norm("[4, inf)"), norm("[-2, 2]")
SLOPE, SIZE = norm("R", HEAVY, "q'(x)"), norm("R", HEAVY)


def test_accepts_both_tails_the_whole_line_and_every_degree():
    check(claim(norm("(-inf, -4] union [4, 9]"), 1, norm("(-2, 2)")), gaussian())
    check(claim(norm(), 1, MIDDLE), gaussian(reach=1))
    check(claim(TAIL, 1, MIDDLE, "poly(28)").replace("<= 1", "<= 1e11"), gaussian())
    check(claim(SLOPE, 3.1, SIZE, "poly"), poisson("7/4"))


@pytest.mark.parametrize(
    ("statement", "proof", "reason"),
    [
        (claim(TAIL, 9, norm("[-2, 2]", "exp(-x^4)")), gaussian(), "c*exp(-a*(x - s)^2)"),
        (claim(TAIL, 9, norm("[-2, 2]", "exp(x^2)")), gaussian(), "the weight must be"),
        (claim(TAIL, 9, norm("[-2, 2]", "x^2*exp(-x^2)")), gaussian(), "the weight must be"),
        (claim(TAIL, 9, MIDDLE), gaussian(-2), "radius must be positive"),
        (claim(TAIL, 9, MIDDLE), gaussian(0), "radius must be positive"),
        (claim(TAIL, 9, MIDDLE), gaussian(reach=-2), "at least 1"),
        (claim(TAIL, 9, norm("[-2, 2]", kind="integral")), gaussian(), "must be a sup"),
        (claim(TAIL, 9, norm("[-1.9, 2]")), gaussian(), "within the radius"),
        (claim(TAIL, 9, norm("[-2, 1.9]")), gaussian(), "within the radius"),
        (claim(TAIL, 9, norm("-2..2")), gaussian(), "within the radius"),
        (claim(TAIL, 1e30, MIDDLE, "poly(29)"), gaussian(), "the degree must be at most"),
        (claim(norm(), 9, MIDDLE, "poly(5)"), gaussian(reach=1), "the degree must be at most"),
        (claim(TAIL, 9, MIDDLE, "poly"), gaussian(), "needs poly(d)"),
        (claim(norm("[3.9, inf)"), 9, MIDDLE), gaussian(), "not inside"),
        (claim(norm("(-inf, -3.9]"), 9, MIDDLE), gaussian(), "not inside"),
        (claim(norm("[4, inf)", of="q'(x)"), 9, MIDDLE), gaussian(), "both sides must measure"),
        (claim(SIZE, 9, SIZE), poisson(2), "the rule bounds"),
        (claim(SIZE, 9, SLOPE), poisson(2), "the rule bounds"),
        (claim(SIZE, 9, SLOPE.replace("sup", "integral")), poisson(2), "the rule bounds"),
        (claim(SLOPE, 9, norm("[0, inf)", HEAVY)), poisson(2), "the rule bounds"),
        (claim(SLOPE, 9, norm("-9..9", HEAVY, kind="sum")), poisson(2), "the rule bounds"),
        (claim(SLOPE, 9, norm("-inf..inf", HEAVY)), poisson(2), "the rule bounds"),
        (claim(SLOPE, 9, norm("R", "exp(-abs(x)^(5/2))")), poisson(2), "must be below 1"),
        (claim(SLOPE, 9, norm("R", "exp(-abs(x))")), poisson(2), "must be below 1"),
        (claim(SLOPE, 9, SIZE), poisson(1.73), "base is too small"),
        (claim(SLOPE, 3, SIZE), poisson("7/4"), "side claim"),
    ],
)
def test_rejects(statement, proof, reason):
    with pytest.raises(Rejected, match=re.escape(reason)):
        check(statement, proof)
