"""Extreme laws for sums of k-wise independent bits.

The prover only suggests a law and a polynomial. Python's own fractions confirm that the law has the
binomial's moments, and that the polynomial has the law's mean and stays above the indicator.
"""

from collections.abc import Callable, Iterable
from fractions import Fraction
from functools import lru_cache
from itertools import pairwise
from math import comb

from flint import fmpq

from audit.numeric import CannotJudge
from polycert.provers.tails.optimum import optimum
from polycert_checker.rules.tails.events import complement
from polycert_checker.rules.tails.statement import Bits

Law = dict[int, Fraction]
Runs = tuple[tuple[int, int], ...]
EVERY_POINT_UP_TO = 1000


def fraction(number: fmpq) -> Fraction:
    return Fraction(int(number.p), int(number.q))


def runs_of(happens: Callable[[int], bool], n: int, mean: int, hints: Iterable[int]) -> Runs:
    """Where the event holds. For a large n, changes are found by bisection from a few points."""
    marks = {mean + sign * 2**j for j in range(n.bit_length()) for sign in (-1, 1)} | {0, mean, n}
    marks.update(hints)  # bisection would miss an event of single points
    points = range(n + 1) if n <= EVERY_POINT_UP_TO else sorted(x for x in marks if 0 <= x <= n)
    edges = [0] if happens(0) else []
    for low, high in pairwise(points):
        if (at_low := happens(low)) != happens(high):
            while high - low > 1:
                middle = (low + high) // 2
                low, high = (middle, high) if happens(middle) == at_low else (low, middle)
            edges.append(high)
    return tuple(zip(edges[::2], [edge - 1 for edge in edges[1::2]] + [n], strict=False))


@lru_cache(maxsize=4096)
def extreme(n: int, k: int, p: Fraction, runs: Runs, upper: bool) -> Fraction:
    """The largest or least probability of the runs."""
    if k >= n:
        if n > EVERY_POINT_UP_TO:
            raise CannotJudge("full independence at a large n")
        points = [j for first, last in runs for j in range(first, last + 1)]
        return sum((comb(n, j) * p**j * (1 - p) ** (n - j) for j in points), Fraction(0))
    if not upper:
        return 1 - extreme(n, k, p, tuple(complement(list(runs), n)), upper=True)
    best = optimum(Bits(n, k, fmpq(p.numerator, p.denominator)), runs)
    law = {int(point): fraction(weight) for point, weight in best.law.items()}

    def indicator(point: int) -> bool:
        return any(first <= point <= last for first, last in runs)

    suggested = best.polynomial()
    scale, coefficients = int(suggested.denom()), [int(c) for c in suggested.numer().coeffs()]

    def scaled_sandwich(point: int) -> int:
        height = 0
        for coefficient in reversed(coefficients):
            height = height * point + coefficient
        return height

    probability = sum((weight for point, weight in law.items() if indicator(point)), Fraction(0))
    near = {
        x + step for x in (*law, *(end for run in runs for end in run)) for step in range(-2, 3)
    }
    spread = {n * i // EVERY_POINT_UP_TO for i in range(EVERY_POINT_UP_TO + 1)}
    confirmed = (
        all(weight >= 0 and 0 <= point <= n for point, weight in law.items())
        and all(
            sum(w * comb(x, j) for x, w in law.items()) == comb(n, j) * p**j for j in range(k + 1)
        )
        and len(coefficients) <= k + 1
        and sum(weight * scaled_sandwich(x) for x, weight in law.items()) == probability * scale
        and all(scaled_sandwich(x) >= scale * indicator(x) for x in near | spread if 0 <= x <= n)
    )
    if not confirmed:
        raise RuntimeError(f"the prover's optimum is wrong for {n=}, {k=}, {p=}, {runs=}")
    return probability
