"""Random claims about numbers and about one variable."""

import math
from collections.abc import Callable
from random import Random


def _decimal(rng: Random, low: float, high: float) -> str:
    return f"{rng.uniform(low, high):.3f}"


def _smooth(rng: Random, depth: int) -> str:
    """An expression that is defined for all x."""
    if depth == 0:
        return f"({_decimal(rng, 0.2, 2)}*x + {_decimal(rng, -1, 1)})"
    inner = _smooth(rng, depth - 1)
    shapes = ("sin({})", "cos({})", "atan({})", "tanh({})", "erf({})", "exp(-({})^2)")
    return rng.choice((*shapes, "log(1 + ({})^2)", "sqrt(2 + sin({}))")).format(inner)


def _mixture(rng: Random, count: int) -> str:
    return " + ".join(f"{_decimal(rng, -1, 1)}*{_smooth(rng, 2)}" for _ in range(count))


def numbers(rng: Random, scale: int) -> str:
    n = rng.randrange(10 ** (2 * scale), 10 ** (2 * scale + 1))
    j = n // 2 + rng.randrange(1, math.isqrt(n))
    return f"binomial({n}, {j}) {rng.choice('<>')} 2^{n} * {_decimal(rng, 0, 1)}/sqrt({n})"


def bounded(rng: Random, scale: int) -> str:
    relation = rng.choice(("<=", "<", ">=", ">"))
    return f"forall x in [-2, 2]: {_mixture(rng, 2 * scale)} {relation} {_decimal(rng, -2, 2)}"


def best_bound(rng: Random, scale: int) -> str:
    return f"forall x in [-2, 2]: {_mixture(rng, 2 * scale)} {rng.choice(('<=', '>='))} ?"


def kinks(rng: Random, scale: int) -> str:
    shapes = ("abs({})", "max({}, 0.3)", "min({}, x)", "floor(2*{})/4", "sqrt(abs({}))")
    parts = [rng.choice(shapes).format(_smooth(rng, 1)) for _ in range(scale + 1)]
    return f"forall x in [-2, 2]: {' + '.join(parts)} {rng.choice(('<=', '>='))} ?"


def tangent(rng: Random, scale: int) -> str:
    """A Taylor polynomial of exp at a point, of odd degree, which touches it there from below."""
    point, degree = _decimal(rng, -2, 2), 2 * rng.randrange(scale // 2, scale + 1) + 1
    series = f"sum((x - {point})^j/factorial(j), j in 0..{degree})"
    domain = rng.choice(("R", f"[{point}, inf)", "[-3, 3]"))
    return f"forall x in {domain}: exp({point})*{series} <= exp(x)"


def tails(rng: Random, scale: int) -> str:
    degree = rng.randrange(2 * scale, 4 * scale)
    poly = " + ".join(f"{_decimal(rng, -1, 1)}*x^{k}/factorial({k})" for k in range(degree + 1))
    return f"forall x in R: abs({poly})*exp(-abs(x)^{_decimal(rng, 0.5, 2)}) <= ?"


def spike(rng: Random, scale: int) -> str:
    peak = f"exp(-10^{rng.randrange(4, 8) + 2 * scale}*(x - {rng.random():.9f})^2)"
    return f"forall x in [0, 1]: {peak} + sin(x)/8 <= ?"


def integers(rng: Random, scale: int) -> str:
    n, constant = rng.randrange(500, 1000) * 10**scale, rng.choice(("?", _decimal(rng, 3, 7)))
    floor = f"2^({n} - {constant}*(j - {n}/2)^2/{n})/({n} + 1)"
    return f"forall j in 0..{n}: binomial({n}, j) >= {floor}"


def partial_sums(rng: Random, scale: int) -> str:
    power = rng.uniform(0.1, 0.9)
    return (
        f"forall n in 1..10^{2 + scale}: sum(j^-{power:.2f}, j in 1..n) "
        f"<= n^(1 - {power:.2f})/(1 - {power:.2f}) + {_decimal(rng, -1, 1)}"
    )


KINDS: dict[str, Callable[[Random, int], str]] = {
    draw.__name__: draw
    for draw in (numbers, bounded, best_bound, kinks, tangent, tails, spike, integers, partial_sums)
}
