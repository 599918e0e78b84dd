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
_MINUS_ONE = Number(fmpq(-1))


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
    """The value of a short numeral, of its negative, or of one over another."""
    if isinstance(tree, Number):
        return tree.value if tree.value.height_bits() <= SHORT_BITS else None
    if not isinstance(tree, Op) or tree.head not in ("neg", "/"):
        return None
    above, below = tree.args if tree.head == "/" else (*tree.args, _MINUS_ONE)
    if not isinstance(above, Number) or not isinstance(below, Number):
        return None
    x, y = short_value(above), short_value(below)
    return None if x is None or y is None or y == 0 else x / y


def holds_at_a_glance(formula: Node) -> bool:
    """A true comparison of short rationals, as most conditions are. False says nothing."""
    limits.spend(2)
    if not isinstance(formula, Op) or formula.head not in SIGNS:
        return False
    left, right = formula.args
    if (x := short_value(left)) is None:
        return False
    if isinstance(right, Op) and right.head == "floor":
        return formula.head == "==" and x.q == 1 and right.args == (left,)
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
