"""Fresh comparisons of two norms of every polynomial of a degree."""

import random
from collections.abc import Callable

POWERS = ("1/4", "1/2", "2/3", "0.9", "1", "3/2", "2", "3", "4")


def _degree(draw: random.Random, scale: int) -> int:
    return draw.randint(2 * scale, 5 * scale)


def _compared(draw: random.Random, degree: int, left: str, right: str, *constants: str) -> str:
    """A hole half of the time, and else one of the constants, in one of several spellings."""
    constant = draw.choice(("?", draw.choice(constants)))
    return draw.choice(
        (
            f"forall q in poly({degree}): {left} <= {constant} * {right}",
            f"forall q in poly({degree}): {right} * {constant} >= {left}",
            f"exists q in poly({degree}): {left} > {constant} * {right}",
        )
    )


def evenly_spaced(draw: random.Random, scale: int) -> str:
    degree = _degree(draw, scale)
    gaps, start = draw.randint(degree, 3 * degree**2), draw.choice((0, 0, -7, 1000))
    left = f"sup(abs(q(x)), x in [{start}, {start + gaps}])"
    right = f"sup(abs(q(j)), j in {start}..{start + gaps})"
    if draw.random() < 0.3:
        left, right = "sup(abs(q(x)), x in [0, 1])", f"sup(abs(q(j/{gaps})), j in 0..{gaps})"
    return _compared(draw, degree, left, right, "1.01", "1.05", "1.2", "2", "10")


def few_points(draw: random.Random, scale: int) -> str:
    degree = _degree(draw, scale)
    gaps = draw.randint(degree, 2 * degree)
    left, right = f"sup(abs(q(x)), x in [0, {gaps}])", f"sup(abs(q(j)), j in 0..{gaps})"
    return _compared(draw, degree, left, right, "2", "1e3", "1e9")


def finite_range(draw: random.Random, scale: int) -> str:
    degree, power = _degree(draw, scale), draw.choice(POWERS)
    centre = draw.choice((0, 0, 3, -250))
    size = f"abs(q(x))*exp(-abs(x - {centre})^({power}))"
    radius, factor = f"{degree}^(1/({power}))", draw.choice(("1.1", "3/2", "2", "5"))
    outside = f"[{centre} + {factor}*{radius}, inf)"
    if draw.random() < 0.5:
        outside = f"(-inf, {centre} - {factor}*{radius}] union {outside}"
    right = f"sup({size}, x in [{centre} - {radius}, {centre} + {radius}])"
    return _compared(draw, degree, f"sup({size}, x in {outside})", right, "1e-9", "1e-3", "1", "50")


def slope_at_a_point(draw: random.Random, scale: int) -> str:
    law = draw.choice(("normal", "laplace", *(f"exppower({power})" for power in POWERS)))
    function, point = draw.choice(("q", "q'", "q'")), draw.choice(("0", "0", "1/3", "-2"))
    left, right = f"abs({function}({point}))", f"E[abs(q(x)), x ~ {law}]"
    return _compared(draw, _degree(draw, scale), left, right, "0.01", "0.21", "2", "30")


def slope_everywhere(draw: random.Random, scale: int) -> str:
    weight = f"exp(-abs(x)^({draw.choice(POWERS)}))"
    left, right = f"sup(abs(q'(x))*{weight}, x in R)", f"integral(abs(q(x))*{weight}, x in R)"
    return _compared(draw, draw.randint(scale + 1, 2 * scale + 3), left, right, "0.05", "1", "9")


def binomial_mean(draw: random.Random, scale: int) -> str:
    count, rate = draw.randint(30 * scale, 100 * scale), draw.choice(("1/2", "1/3", "0.1"))
    left, right = f"abs(q({draw.randint(0, count)}))", f"E[abs(q(j)), j ~ binom({count}, {rate})]"
    return _compared(draw, draw.randint(scale, 2 * scale + 3), left, right, "10", "1e4", "1e9")


def with_variables(draw: random.Random, scale: int) -> str:
    """A theorem with a drawn constant, which is either safe or too small."""
    room, power = draw.randint(1, 3 * scale), draw.choice(POWERS[:4])
    grid = "sup(abs(q(x)), x in [0, m]) <= {} * sup(abs(q(j)), j in 0..m)"
    size = f"sup(abs(q(x))*exp(-x^2/{room}), x in {{}})"
    far, near = size.format(f"[2*sqrt({room}*d), inf)"), size.format("R")
    weight = "exp(-abs(x)^g)"
    slope, mean = f"sup(abs(q'(x))*{weight}, x in R)", f"integral(abs(q(x))*{weight}, x in R)"
    return draw.choice(
        (
            f"forall d in 1..inf, m in 1..inf where {room}*d^2 <= m: forall q in poly(d): "
            + grid.format(draw.choice(("1", f"1 + 1/{4 * room**2}"))),
            "forall d in 1..inf: forall q in poly(d): "
            f"{far} <= {draw.choice((5, 8, 99))}^-d*{near}",
            f"forall g in [1/5, {power}]: forall q in poly: "
            f"{slope} <= {draw.choice(('1e-3', '30'))} * {mean}",
        )
    )


KINDS: dict[str, Callable[[random.Random, int], str]] = {
    "evenly spaced points": evenly_spaced,
    "few evenly spaced points": few_points,
    "infinite-finite range": finite_range,
    "slope at a point": slope_at_a_point,
    "slope everywhere": slope_everywhere,
    "binomial mean": binomial_mean,
    "with variables": with_variables,
}
