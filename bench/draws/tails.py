"""Claims about sums of k-wise independent bits. Scale multiplies n by its fourth power."""

from collections.abc import Callable
from math import isqrt
from random import Random
from typing import NamedTuple


class _Sum(NamedTuple):
    n: int
    k: int
    buckets: int  # p is its inverse

    def at(self, deviations: float) -> int:
        return self.n // self.buckets + round(deviations * isqrt(self.n // self.buckets))

    def claim(self, body: str, quantifier: str = "forall", k: str = "") -> str:
        return (
            f"{quantifier} S ~ kwise(n = {self.n}, k = {k or self.k}, p = 1/{self.buckets}): {body}"
        )


def _sum(random: Random, scale: int) -> _Sum:
    n = random.randint(2_000, 20_000) * scale**4
    return _Sum(n, random.randint(8, 16) + scale, random.choice((2, 2, 3, 10, 16)))


def _bounded(random: Random, bits: _Sum, event: str, bound: str) -> str:
    quantifier, relation = random.choice((("forall", "<="), ("forall", "<"), ("exists", ">=")))
    return bits.claim(f"P[{event}] {relation} {random.choice(('?', bound))}", quantifier)


def _one_tail(random: Random, scale: int) -> str:
    bits, far = _sum(random, scale), random.uniform(2, 12)
    event = random.choice((f"S >= {bits.at(far)}", f"S < {bits.at(-far)}"))
    return _bounded(random, bits, event, f"2^-{random.randint(5, 40)}")


def _near_the_mean(random: Random, scale: int) -> str:
    bits = _sum(random, scale)
    return _bounded(random, bits, f"S >= {bits.at(random.uniform(-1, 1))}", "0.7")


def _two_tails(random: Random, scale: int) -> str:
    bits = _sum(random, scale)
    event = f"abs(S - {bits.n}/{bits.buckets}) >= {bits.at(random.uniform(3, 12)) - bits.at(0)}"
    return _bounded(random, bits, event, f"2^-{random.randint(5, 40)}")


def _runs(random: Random, scale: int) -> str:
    bits = _sum(random, scale)
    a, b, c = sorted(bits.at(random.uniform(-3, 3)) for _ in range(3))
    events = (f"S in {a}..{b}", f"S <= {a} or S >= {c}", f"S <= {a} or S in {b}..{c}")
    return _bounded(random, bits, random.choice(events), "1/2")


def _rare_bits(random: Random, scale: int) -> str:
    n, k, _ = _sum(random, scale)
    bits, count = _Sum(n, k, n // random.randint(1, 3)), random.randint(1, 20)
    event = random.choice((f"S >= {count}", f"S == {count // 4}", f"S == 0 or S > {count}"))
    return _bounded(random, bits, event, "1e-6")


def _remainders(random: Random, scale: int) -> str:
    bits, modulus = (
        _Sum(random.randint(20, 60) * scale, random.randint(4, 10), 2),
        random.randint(2, 7),
    )
    return _bounded(random, bits, f"S % {modulus} == {random.randrange(modulus)}", "0.9")


def _least_k(random: Random, scale: int) -> str:
    bits = _sum(random, scale)
    far = bits.at(random.uniform(10, 20))
    event = random.choice((f"S >= {far}", f"abs(S - {bits.at(0)}) >= {far - bits.at(0)}"))
    return bits.claim(f"P[{event}] <= 2^-{random.randint(20, 50)}", k="?")


def _threshold(random: Random, scale: int) -> str:
    bits = _sum(random, scale)
    mean = bits.at(0)
    event = random.choice(("S >= ?", f"abs(S - {mean}) > ?", f"S >= (1 + ?)*{mean}"))
    return bits.claim(f"P[{event}] <= 2^-{random.randint(10, 30)}")


KINDS: dict[str, Callable[[Random, int], str]] = {
    "one tail": _one_tail,
    "a threshold near the mean": _near_the_mean,
    "two tails": _two_tails,
    "unions of runs": _runs,
    "rare bits": _rare_bits,
    "remainders": _remainders,
    "least k": _least_k,
    "least threshold": _threshold,
}
