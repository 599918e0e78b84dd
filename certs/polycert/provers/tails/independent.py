"""Probabilities under full independence, estimated where the exact sum is long."""

from flint import arb, fmpq

from polycert_checker import limits
from polycert_checker.numbers import balls
from polycert_checker.rules.tails.events import Runs, complement, contains

ESTIMATE_BITS = 128


def is_summable(n: int, p: fmpq) -> bool:
    """Whether the checker's exact sum is within the limits."""
    return p in (0, 1) or n * (n.bit_length() + p.q.bit_length()) <= limits.current().bits


def _falling_sum(n: int, p: fmpq, first: int, last: int) -> arb:
    """The mass of a run that lies above the mode, without the terms that are too small to count."""
    term = total = arb.bin_uiui(n, first) * arb(p) ** first * arb(1 - p) ** (n - first)
    odds, negligible = arb(p / (1 - p)), term / (n << ESTIMATE_BITS)
    for j in range(first, last):
        if (term := term * odds * (n - j) / (j + 1)) < negligible:
            break
        total += term
    return total


def estimate(n: int, p: fmpq, runs: Runs) -> tuple[fmpq, fmpq]:
    """Bounds on the probability of `runs`, for 0 < p < 1. A rare complement keeps its digits."""
    mode = int(((n + 1) * p).floor())
    if contains(runs, mode):
        low, high = estimate(n, p, complement(runs, n))
        return 1 - high, 1 - low
    limits.spend(1000 * len(runs))
    with balls.precision(ESTIMATE_BITS + 64):
        masses = [
            _falling_sum(n, p, a, b) if a > mode else _falling_sum(n, 1 - p, n - b, n - a)
            for a, b in runs
        ]
        mass = balls.midpoint(sum(masses, arb(0)))
    error = mass / 2 ** (ESTIMATE_BITS - 1)
    return mass - error, mass + error
