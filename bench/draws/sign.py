"""Claims about approximating the sign function, at one degree and at all of them."""

import math
import random
from collections.abc import Callable
from fractions import Fraction

LAWS = ("normal", "laplace", "exppower(1/2)", "exppower(3/4)", "exppower(1/4)", "exppower(3/2)")


def _heavy_power(rng: random.Random) -> Fraction:
    return rng.choice([Fraction(rng.randint(1, 19), 20), Fraction(1, 50), Fraction(99, 100)])


def _law(rng: random.Random) -> str:
    return rng.choice([*LAWS, f"exppower({Fraction(rng.randint(2, 60), 20)})"])


def _sign(rng: random.Random) -> str:
    return rng.choice(
        ["sgn(x)", f"sgn(x - {rng.randint(1, 30) / 10})", f"sgn(x + 1/{rng.randint(2, 9)})"]
    )


def _compared(rng: random.Random, space: str, error: str, bound: object) -> str:
    return rng.choice(
        [
            f"forall q in {space}: {error} >= {bound}",
            f"forall q in {space}: {bound} < {error}",
            f"exists q in {space}: {error} <= {bound}",
        ]
    )


def _degree(rng: random.Random, scale: int) -> str:
    return f"poly({rng.randint(3 * scale, 10 * scale)})"


def _closed_form(power: Fraction) -> float:
    return float(math.cos(math.pi * power / 2) ** (1 / power))


def one_degree(rng: random.Random, scale: int) -> str:
    error = f"E[abs(q(x) - {_sign(rng)}), x ~ {_law(rng)}]"
    return _compared(rng, _degree(rng, scale), error, rng.randint(1, 90) / 100)


def error_hole(rng: random.Random, scale: int) -> str:
    return _compared(rng, _degree(rng, scale), f"E[abs(q(x) - {_sign(rng)}), x ~ {_law(rng)}]", "?")


def degree_hole(rng: random.Random, scale: int) -> str:
    bound = rng.uniform(0.28, 0.6) / math.sqrt(scale)
    return f"exists q in poly(?): E[abs(q(x) - {_sign(rng)}), x ~ normal] <= {bound:.3f}"


def _product_error(rng: random.Random, power: Fraction, size: int) -> str:
    return f"E[abs(q(x) - sgn(x[{rng.randint(1, size)}])), x ~ exppower({power})^{size}]"


def every_degree(rng: random.Random, scale: int) -> str:
    """Below the closed form, or above the error of a line."""
    power = _heavy_power(rng)
    floor = _closed_form(power)
    bound = rng.choice([floor * rng.uniform(0.5, 0.999), 0.65 + 0.4 * floor])
    return _compared(rng, "poly", _product_error(rng, power, scale), f"{bound:.4g}")


def beyond_closed_form(rng: random.Random, scale: int) -> str:
    power = _heavy_power(rng)
    bound = _closed_form(power) ** rng.uniform(0.95, 0.99)
    return _compared(rng, "poly", _product_error(rng, power, scale), f"{bound:.6g}")


def every_degree_hole(rng: random.Random, scale: int) -> str:
    target = f"sgn(x - {rng.randint(0, 2 * scale)})"
    return _compared(
        rng, "poly", f"E[abs(q(x) - {target}), x ~ exppower({_heavy_power(rng)})]", "?"
    )


def heavier_tail(rng: random.Random, scale: int) -> str:
    size = rng.randint(1, 3) + scale // 2
    weight = rng.choice(
        [
            f"/ (1 + x^2)^{size}",
            f"/ (1 + abs(x))^{size + 1}",
            f"* exp(-log(1 + abs(x))^2 * {size}/8)",
        ]
    )
    error = f"integral(abs(q(x) - sgn(x)) {weight}, x in R)"
    return _compared(rng, "poly", error, rng.choice([f"1e-{2 * size + 2}", 100]))


def radial(rng: random.Random, scale: int) -> str:
    size, power = rng.randint(2, 3 * scale), Fraction(rng.randint(2, 9), 10)
    line = 2 * math.gamma(1 + 1 / power)
    whole = math.lgamma(size / power + 1) + size / 2 * math.log(math.pi) - math.lgamma(size / 2 + 1)
    bounds = f"{0.99 * _closed_form(power):.4g} * {line:.6g}^{size}", f"exp({whole + 0.01:.4f})"
    error = f"integral(abs(q(x) - sgn(x[{size}])) * exp(-norm(x)^({power})), x in R^{size})"
    return _compared(rng, "poly", error, rng.choice(bounds))


def bernstein(rng: random.Random, scale: int) -> str:
    edge, power = rng.randint(1, 2 * scale), Fraction(rng.randint(2, 7), 10)
    target = rng.choice(
        [f"max(-1, min(1, x/{edge}))", f"min(1, abs(x)/{edge})", f"max(0, 1 - abs(x)/{edge})"]
    )
    error = f"sup(abs(q(x) - {target}) * exp(-abs(x)^({power})), x in R)"
    return _compared(rng, "poly", error, rng.choice([f"1e-{3 + scale // 2}", 1.01]))


KINDS: dict[str, Callable[[random.Random, int], str]] = {
    kind.__name__: kind
    for kind in (
        one_degree,
        error_hole,
        degree_hole,
        every_degree,
        beyond_closed_form,
        every_degree_hole,
        heavier_tail,
        radial,
        bernstein,
    )
}
