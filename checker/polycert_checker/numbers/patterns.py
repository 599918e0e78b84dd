"""Expressions and formulas in u and v, the form in which the table of functions states facts."""

from collections.abc import Callable, Sequence
from functools import cache
from operator import eq, ge, gt, le, lt, ne
from typing import TypeVar, cast

from flint import arb, fmpq

from polycert_grammar.parser import parse_claim, parse_expression
from polycert_grammar.tree import Bind, Name, Node, Number, Op

Value = TypeVar("Value")
# For each relation, the test that shows it and the test that refutes it. On balls both may fail.
_TESTS = {">": (gt, le), ">=": (ge, lt), "<": (lt, ge), "<=": (le, gt)}
_TESTS |= {"==": (eq, ne), "!=": (ne, eq)}


@cache
def expression(text: str) -> Node:
    return parse_expression(text, "u", "v", "theta")


@cache
def formula(text: str) -> Node:
    closed = cast(Bind, parse_claim(f"forall u in R: forall v in R: {text}"))
    return cast(Bind, closed.body).body


def evaluate(
    pattern: Node,
    arguments: Sequence[Value],
    apply: Callable[[str, list[Value]], Value],
    number: Callable[[fmpq], Value],
) -> Value:
    """The pattern at these arguments, in the arithmetic that `apply` and `number` give."""
    if isinstance(pattern, Number):
        return number(pattern.value)
    if isinstance(pattern, Name):
        return arguments[("u", "v").index(pattern.id)]
    operation = cast(Op, pattern)
    parts = [evaluate(part, arguments, apply, number) for part in operation.args]
    return apply(operation.head, parts)


def is_shown(condition: Node, truth: bool, value: Callable[[Node], fmpq | arb]) -> bool:
    """Whether the condition certainly has this truth value, given the value of each side."""
    head, parts = cast(Op, condition).head, cast(Op, condition).args
    if head in _TESTS:
        return bool(_TESTS[head][not truth](value(parts[0]), value(parts[1])))
    combine = all if (head == "and") == truth else any
    return combine(is_shown(part, truth, value) for part in parts)
