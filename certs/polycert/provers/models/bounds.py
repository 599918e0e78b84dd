"""What the provers of the models have in common: bounds from both sides, each with its proof."""

from collections.abc import Callable
from typing import NamedTuple

from flint import fmpq

from polycert.provers.tails.proofs import approximate
from polycert_checker.models.sandwiches import difference_at
from polycert_checker.tails.events import affine
from polycert_checker.tails.statement import FORM, Comparison
from polycert_grammar.tree import HOLE, Name, Node, Step, replace

BITS = 400  # to which an irrational number is known here
UNKNOWN = Name("?")


class Ceiling(NamedTuple):
    """Under every law, the covered event has probability at most `bound`."""

    bound: Node
    proof: Callable[[], Step]

    @property
    def value(self) -> fmpq:
        return approximate(self.bound, BITS)


class Floor(NamedTuple):
    """Under some law it has probability `value`. `proof` shows a body by that law, if it can."""

    value: fmpq
    proof: Callable[[Node], Step | None]


def allowance(comparison: Comparison) -> fmpq:
    """The probability of the covered event at which the comparison turns."""
    turn = approximate(comparison.turning_point(), BITS)
    return turn if comparison.is_upper_bound() else 1 - turn


def rarity(value: fmpq) -> int:
    """About log2(1/|value|), or 0 if that is negative."""
    return max(value.q.bit_length() - value.p.bit_length(), 0)


def nearest(value: fmpq, parts: int = 1) -> fmpq:
    """The nearest multiple of 1/parts."""
    return fmpq((value * parts + fmpq(1, 2)).floor(), parts)


def hole_line(holed: Comparison, upper: bool, covered: fmpq) -> tuple[Node, Node]:
    """At this probability, the left side less the right is slope*hole + offset."""
    difference = replace(difference_at(holed, upper, covered), HOLE, UNKNOWN)
    return affine(difference, UNKNOWN, UNKNOWN.id, FORM)
