"""Claims about the wider models. Scale multiplies n, and adds to k.

Where the two sides do not meet, a bound is a hole or lies well outside the bracket.
"""

from collections.abc import Callable
from math import isqrt
from random import Random


def _tail(random: Random, mean: int, deviation: int) -> str:
    far = round(random.uniform(3, 10) * deviation)
    return random.choice(
        (
            f"S >= {mean + far}",
            f"S < {mean - far}",
            f"abs(S - {mean}) >= {far}",
            f"S > {mean + far}.5",
        )
    )


def _bounded(random: Random, model: str, event: str) -> str:
    quantifier, relation = random.choice((("forall", "<="), ("forall", "<"), ("exists", ">=")))
    bound = random.choice(("?", "?", "1/2", "1e-60"))
    return f"{quantifier} S ~ {model}: P[{event}] {relation} {bound}"


def _biased(random: Random, scale: int) -> str:
    n, k = random.randint(2_000, 20_000) * scale**2, random.randint(8, 12) + scale
    model = f"kwise(n = {n}, k = {k}, bias = 2^-{random.randint(20, 8 * k)})"
    event = _tail(random, n // 2, isqrt(n) // 2)
    return f"forall S ~ {model}: P[{event}] <= ?"


def _small_bias(random: Random, scale: int) -> str:
    n = random.randint(40, 60) + 10 * scale
    model = f"kwise(n = {n}, k = {n}, bias = 2^-{random.randint(8, 30)})"
    return f"forall S ~ {model}: P[{_tail(random, n // 2, isqrt(n) // 3)}] <= ?"


def _largest_bias(random: Random, scale: int) -> str:
    n, k = random.randint(200, 2_000) * scale, random.randint(8, 12) + scale // 2
    event = f"S >= {n // 2 + random.randint(3, 5) * isqrt(n)}"
    return f"forall S ~ kwise(n = {n}, k = {k}, bias = ?): P[{event}] <= 2^-{random.randint(4, 12)}"


def _unlike(random: Random, scale: int, k: str = "") -> tuple[str, int]:
    mean = random.randint(200, 2_000) * scale**2
    n = random.choice(("inf", 3 * mean, 1000 * mean))
    return (
        f"kwise_bounded(n = {n}, k = {k or random.randint(4, 16) + 2 * scale}, mean = {mean})",
        mean,
    )


def _unlike_bound(random: Random, scale: int) -> str:
    model, mean = _unlike(random, scale)
    return _bounded(random, model, _tail(random, mean, isqrt(mean)))


def _unlike_order(random: Random, scale: int) -> str:
    model, mean = _unlike(random, scale, "?")
    event = f"abs(S - {mean}) >= {random.randint(10, 14) * isqrt(mean)}"
    return f"forall S ~ {model}: P[{event}] <= 2^-{random.randint(20, 40) + scale}"


def _unlike_threshold(random: Random, scale: int) -> str:
    model, mean = _unlike(random, scale)
    event = random.choice(("S >= ?", f"abs(S - {mean}) > ?", f"S >= (1 + ?)*{mean}"))
    return f"forall S ~ {model}: P[{event}] <= 2^-{random.randint(5, 30)}"


def _signs(random: Random, scale: int) -> str:
    far = round(random.uniform(1.2, 12), 2)
    event = random.choice((f"abs(S) >= {far}", f"S > {far}", f"S <= -sqrt({round(far**2)})"))
    return _bounded(random, f"weighted_signs(k = {random.randint(4, 16) + 2 * scale})", event)


def _rate(random: Random, scale: int) -> str:
    n, low = random.randint(500, 2_000) * scale, random.randint(5, 40)
    high, far = low + random.randint(1, 20), random.randint(2, 4) * isqrt(n)
    event = random.choice(
        (f"S >= {n * high // 100 + far}", f"abs(S - {n}*p) >= {far}", f"S >= {n}*p + {far}")
    )
    model = f"kwise(n = {n}, k = {random.randint(4, 8) + scale // 5}, p = p)"
    bound = random.choice(("?", "?", "1/2", "1e-60"))
    return f"forall p in [{low}/100, {high}/100]: forall S ~ {model}: P[{event}] <= {bound}"


def _mean(random: Random, scale: int) -> str:
    n, k = random.randint(50, 2_000) * scale, random.randint(2, 10)
    function = random.choice((f"abs(2*S - {n})", f"max(S - {n // 2 + isqrt(n)}, 0)", "sqrt(S)"))
    return f"forall S ~ kwise(n = {n}, k = {k}): E[{function}] {random.choice(('<=', '>='))} ?"


def _fooling(random: Random, scale: int) -> str:
    half, error = random.randint(50, 1_000) * scale, random.randint(10, 30)
    return f"forall S ~ kwise(n = {2 * half + 1}, k = ?): abs(P[S > {half}] - 1/2) <= {error}/100"


def _central(random: Random, scale: int) -> str:
    model = f"weighted_signs(k = {random.randint(4, 8)})"
    return f"forall S ~ {model}: P[abs(S) >= {random.randint(1, 90)}/100] >= ?"


KINDS: dict[str, Callable[[Random, int], str]] = {
    "almost independent": _biased,
    "small bias": _small_bias,
    "largest bias": _largest_bias,
    "unlike variables": _unlike_bound,
    "unlike variables, least k": _unlike_order,
    "unlike variables, threshold": _unlike_threshold,
    "weighted signs": _signs,
    "mean of a function": _mean,
    "fooling majority": _fooling,
    "central event of signs": _central,
    "rate in a range": _rate,
}
