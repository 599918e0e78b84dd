"""The truth of a formula about numbers."""

from collections.abc import Callable

from flint import fmpq

from polycert_checker import limits
from polycert_checker.errors import Unsupported
from polycert_checker.formulas import SIGNS
from polycert_checker.numbers import constants
from polycert_checker.numbers.exact import NO_VALUES, Values
from polycert_grammar.tree import Node, Number, Op, minus

SHORT_BITS = 256


def holds(formula: Node, compare: Callable[[Node, Node], int]) -> bool:
    """Relations joined by `and` and `or`, where `compare` gives the sign of left - right.

    Every part is evaluated, so that all are shown to be defined.
    """
    match formula:
        case Op("and" | "or" as head, parts):
            truths = [holds(part, compare) for part in parts]
            return all(truths) if head == "and" else any(truths)
        case Op(relation, (left, right)) if relation in SIGNS:
            return compare(left, right) in SIGNS[relation]
    raise Unsupported(
        "expected comparisons joined by `and` and `or`; only one variable is supported"
    )


def _short(tree: Node) -> fmpq | None:
    """The value of a short numeral, or of one over another."""
    match tree:
        case Number(value) if value.height_bits() <= SHORT_BITS:
            return value
        case Op("/", (Number() as above, Number() as below)):
            x, y = _short(above), _short(below)
            return None if x is None or y is None or y == 0 else x / y
    return None


def holds_at_a_glance(formula: Node) -> bool:
    """A true comparison of short rationals, as most conditions are. False says nothing."""
    limits.spend(2)
    match formula:
        case Op("==", (left, Op("floor", (inner,)))):
            return (x := _short(left)) is not None and x.q == 1 and inner == left
        case Op(relation, (left, right)) if relation in SIGNS:
            x, y = _short(left), _short(right)
            return x is not None and y is not None and (x > y) - (x < y) in SIGNS[relation]
    return False


def holds_at(
    formula: Node,
    values: Values = NO_VALUES,
    max_bits: int | None = None,
    blocks: constants.Blocks | None = None,
) -> bool:
    if holds_at_a_glance(formula):
        return True
    return holds(formula, lambda *sides: constants.sign(minus(*sides), values, max_bits, blocks))
