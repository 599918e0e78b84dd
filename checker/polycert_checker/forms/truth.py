"""The truth of a formula about numbers."""

from collections.abc import Callable

from flint import fmpq

from polycert_checker import limits
from polycert_checker.errors import Undefined, Unsupported
from polycert_checker.formulas import ARITHMETIC, SIGNS
from polycert_checker.numbers import constants, exact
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


def short_value(tree: Node) -> fmpq | None:
    """The value of short numerals and exact operations on them. It is then defined."""
    if isinstance(tree, Number):
        return tree.value if tree.value.height_bits() <= SHORT_BITS else None
    if not isinstance(tree, Op) or tree.head not in ARITHMETIC:
        return None
    limits.spend(1)
    parts = []
    for argument in tree.args:
        if (part := short_value(argument)) is None:
            return None
        parts.append(part)
    try:
        return exact.apply(tree.head, parts, SHORT_BITS)
    except Undefined:
        return None


def holds_at_a_glance(formula: Node) -> bool:
    """A true comparison of short rationals, as most conditions are. False says nothing."""
    limits.spend(2)
    if not isinstance(formula, Op) or formula.head not in SIGNS:
        return False
    left, right = formula.args
    if (x := short_value(left)) is None:
        return False
    return (y := short_value(right)) is not None and (x > y) - (x < y) in SIGNS[formula.head]


def holds_at(
    formula: Node,
    values: Values = NO_VALUES,
    max_bits: int | None = None,
    blocks: constants.Blocks | None = None,
) -> bool:
    if holds_at_a_glance(formula):
        return True
    return holds(formula, lambda *sides: constants.sign(minus(*sides), values, max_bits, blocks))
