"""What a search asks of a comparison that is affine in one probability."""

from polycert_checker.rules.tails.statement import Comparison
from polycert_grammar.tree import Node, Operand, minus, op


def break_even(comparison: Comparison) -> Node:
    """The probability at which both sides are equal."""
    return op("/", op("neg", comparison.offset), comparison.slope)


def is_enough(comparison: Comparison, bound: Operand) -> bool:
    """Whether the comparison follows from this bound on the covered event's probability."""
    return comparison.holds_at(bound if comparison.is_upper_bound() else minus(1, bound))
