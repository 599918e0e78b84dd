"""Claims under ordinary laws. Scale multiplies the size of a named law by its sixth power."""

from collections.abc import Callable
from math import isqrt
from random import Random


def _named(random: Random, scale: int) -> tuple[str, int]:
    """A law and its mean."""
    n, share = random.randint(100, 5000) * scale**6, random.choice((2, 3, 10))
    laws = [f"binom({n * share}, 1/{share})", f"poisson({n})", f"chi2({n})"]
    return random.choice([*laws, f"hypergeom({n * share * 20}, {n * 20}, {n * share})"]), n


def _tail(random: Random, scale: int) -> str:
    law, mean = _named(random, scale)
    far = round(random.uniform(0, 9) * isqrt(mean))
    event = random.choice((f"S >= {mean + far}", f"S < {mean - far}", f"abs(S - {mean}) > {far}"))
    return f"P[{event}, S ~ {law}] <= ?"


def _threshold(random: Random, scale: int) -> str:
    return f"forall S ~ {_named(random, scale)[0]}: P[S > ?] <= 2^-{random.randint(3, 128)}"


def _rate(random: Random, scale: int) -> str:
    n = random.randint(50, 500) * scale**2
    return f"P[S >= {n // random.randint(2, 9)}, S ~ binom({n}, ?)] <= 2^-{random.randint(3, 80)}"


def _mean(random: Random, scale: int) -> str:
    functions = ("log(1 + j)", f"(1 - (63/64)^j)^{random.randint(2, 9)}", "max(j - 20, 0)")
    return f"E[{random.choice(functions)}, j ~ poisson({random.randint(5, 50) * scale})] <= ?"


def _sums(random: Random, scale: int) -> str:
    n, weight = random.randint(20, 100) * scale, random.randint(2, 7)
    term = "law(a*b, a ~ uniform(-2..2), b ~ table(-1: 1/4, 0: 1/2, 1: 1/4))"
    event = f"abs(X + {weight}*Y) >= {random.randint(2, 9) * isqrt(n) + 9 * weight}"
    return f"P[{event}, X ~ iid_sum({n}, {term}), Y ~ binom(9, 1/3)] <= ?"


def _size(random: Random, scale: int) -> str:
    excess = f"{random.randint(10, 60)}/{100 * scale}"
    law = random.choice(("binom(3*n, 1/3)", "poisson(n)", "chi2(n)"))
    event = random.choice((f"S >= (1 + {excess})*n", f"abs(S/n - 1) > {excess}"))
    sizes = random.choice(("exists n in 1..?", "forall n in ?..inf"))
    return f"{sizes}: P[{event}, S ~ {law}] <= 2^-{random.randint(5, 80)}"


KINDS: dict[str, Callable[[Random, int], str]] = {
    "a tail": _tail,
    "a threshold": _threshold,
    "a rate": _rate,
    "a mean": _mean,
    "a size": _size,
    "sums of finite laws": _sums,
}
