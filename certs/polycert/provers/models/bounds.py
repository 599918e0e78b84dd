"""What the provers of the models have in common: bounds from both sides, each with its proof."""

from collections.abc import Callable
from typing import NamedTuple

from flint import fmpq

from polycert.numerics.rounding import approximate
from polycert.provers.tails.comparisons import break_even
from polycert.provers.tails.optimum import optimum
from polycert.provers.tails.proofs import SMALL_BINOMIAL
from polycert_checker.rules.tails.events import Runs
from polycert_checker.rules.tails.statement import Bits, Comparison
from polycert_grammar.tree import Node, Step

BITS = 400  # to which an irrational number is known here
LARGEST_LAW = 1024  # the highest order below n at which a law of bits is found
STAND_IN_ORDER = 64  # its least probability stands in for a long binomial sum


class UpperBound(NamedTuple):
    """Under every law, the covered event has probability at most `bound`."""

    bound: Node
    proof: Callable[[], Step]

    @property
    def value(self) -> fmpq:
        return approximate(self.bound, BITS)


class LowerBound(NamedTuple):
    """Under some law it has probability `value`. `proof` shows a body by that law, if it can."""

    value: fmpq
    proof: Callable[[Node], Step | None]


def attained(bits: Bits, runs: Runs) -> fmpq | None:
    """A probability that some law of the bits reaches or passes: the largest, if that is cheap."""
    if LARGEST_LAW < bits.k < bits.n:
        return None
    if bits.k >= bits.n > SMALL_BINOMIAL:
        return optimum(bits._replace(k=STAND_IN_ORDER), runs, upper=False).value
    return optimum(bits, runs).value


def allowance(comparison: Comparison) -> fmpq:
    """The probability of the covered event at which the comparison turns."""
    turn = approximate(break_even(comparison), BITS)
    return turn if comparison.is_upper_bound() else 1 - turn
