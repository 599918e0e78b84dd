"""Probabilities under full independence, enclosed where the exact sum is long."""

from flint import arb, fmpq

from polycert_checker.numbers import balls
from polycert_checker.rules.laws import named
from polycert_checker.rules.tails.events import Runs, complement, contains
from polycert_grammar.tree import op

ESTIMATE_BITS = 128


def estimate(n: int, p: fmpq, runs: Runs, bits: int = ESTIMATE_BITS) -> tuple[fmpq, fmpq]:
    """Bounds on the probability of `runs`. A rare complement keeps its digits."""
    if contains(runs, int((n * p).floor())):
        low, high = estimate(n, p, complement(runs, n), bits)
        return 1 - high, 1 - low
    law = op("binom", n, p)
    with balls.precision(bits + named.guard_bits(law)):
        found = named.discrete(law)
        mass = sum((balls.ball(found.total(run, bits)) for run in runs), arb(0))
        return max(balls.lower(mass), fmpq(0)), balls.upper(mass)
