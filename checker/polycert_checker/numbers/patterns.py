"""Expressions and formulas in u and v, the form in which the table of functions states facts."""

from collections.abc import Callable, Sequence
from functools import cache
from operator import eq, ge, gt, le, lt, ne
from typing import TypeAlias, TypeVar, cast

from flint import arb, fmpq

from polycert_grammar.parser import parse_claim, parse_expression
from polycert_grammar.tree import Bind, Name, Node, Number, Op, map_children, node

Value = TypeVar("Value")
Real: TypeAlias = fmpq | arb
Test: TypeAlias = Callable[[Sequence[Real], Callable[[str, list[Real]], Real]], bool]
# For each relation, the test that shows it and the test that refutes it. On balls both may fail.
TESTS = {">": (gt, le), ">=": (ge, lt), "<": (lt, ge), "<=": (le, gt)}
TESTS |= {"==": (eq, ne), "!=": (ne, eq)}


@cache
def expression(text: str, names: tuple[str, ...] = ("u", "v", "theta")) -> Node:
    return parse_expression(text, *names)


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


def filled(pattern: Node, arguments: Sequence[Node], names: Sequence[str] = ("u", "v")) -> Node:
    """The pattern as a tree, with these trees for its names."""
    if isinstance(pattern, Name):
        return arguments[names.index(pattern.id)]
    return map_children(pattern, lambda part: filled(part, arguments, names))


def template(text: str) -> Callable[..., Node]:
    """A text such as "n, p: n*p", which has no binder, as a function from trees to a tree."""
    head, body = text.split(": ")
    names = tuple(head.split(", "))
    return lambda *arguments: filled(expression(body, names), [*map(node, arguments)], names)


@cache
def test(condition: str, truth: bool) -> Test:
    """Whether the condition certainly has this truth value, given arguments and an arithmetic."""
    return _test(cast(Op, formula(condition)), truth)


def _test(condition: Op, truth: bool) -> Test:
    if condition.head not in TESTS:
        parts = [_test(cast(Op, part), truth) for part in condition.args]
        combine = all if (condition.head == "and") == truth else any
        return lambda arguments, apply: combine(part(arguments, apply) for part in parts)
    compare, (left, right) = TESTS[condition.head][not truth], condition.args
    if left == Name("u") and isinstance(right, Number):  # most domains, tested at every step
        return lambda arguments, _: compare(arguments[0], right.value)
    return lambda arguments, apply: compare(
        evaluate(left, arguments, apply, fmpq), evaluate(right, arguments, apply, fmpq)
    )
