"""The truth of a formula about numbers."""

from collections.abc import Callable

from polycert_checker.errors import Unsupported
from polycert_checker.formulas import SIGNS
from polycert_checker.numbers import constants
from polycert_checker.numbers.exact import NO_VALUES, Values
from polycert_grammar.tree import Node, Op, minus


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


def holds_at(
    formula: Node,
    values: Values = NO_VALUES,
    max_bits: int | None = None,
    blocks: constants.Blocks | None = None,
) -> bool:
    return holds(formula, lambda *sides: constants.sign(minus(*sides), values, max_bits, blocks))
