"""Symbolic derivatives, by the chain rule and the table of functions."""

from collections.abc import Iterator

from polycert_checker import limits
from polycert_checker.errors import Unsupported
from polycert_checker.forms.products import ONE
from polycert_checker.messages import brief
from polycert_checker.numbers import functions, patterns
from polycert_grammar.tree import Name, Node, Op, free_names, node, op, walk


def derivative(tree: Node, name: str) -> Node:
    """The derivative in `name`, wherever the result is defined and `tree` is defined nearby."""
    return _derivative(tree, name)[0] or node(0)


def _derivative(tree: Node, name: str) -> tuple[Node | None, int]:
    """None if the name is absent, and the size of the tree. Nothing else is simplified away."""
    if tree == Name(name):
        return ONE, 1
    if not (isinstance(tree, Op) and tree.head in functions.TABLE):
        if name in free_names(tree):
            raise Unsupported(f"{brief(tree)} has no derivative here")
        return None, sum(1 for _ in walk(tree))
    inner = [_derivative(argument, name) for argument in tree.args]
    size, terms = 1 + sum(size for _, size in inner), []
    for place, (slope, _) in enumerate(inner):
        if slope is not None:
            limits.spend(1 if tree.head == "+" else size)
            terms.append(_joined("*", [_partial(tree, place), slope]))
    return _joined("+", terms) if terms else None, size


def _partial(tree: Op, place: int) -> Node:
    if tree.head == "+":
        return ONE
    if tree.head == "*":
        return _joined("*", [*tree.args[:place], *tree.args[place + 1 :]])
    if not (partials := functions.TABLE[tree.head].derivatives):
        raise Unsupported(f"{brief(tree)} has no derivative here")
    return patterns.filled(patterns.expression(partials[place]), tree.args)


def _joined(head: str, parts: list[Node]) -> Node:
    parts = [part for part in parts if head == "+" or part != ONE] or [ONE]
    return parts[0] if len(parts) == 1 else op(head, *parts)


def continuity(tree: Node, name: str) -> Iterator[Node]:
    """Conditions under which a tree that has a derivative is continuous in `name` where defined.

    Only two such functions jump inside their domains: u^v and xlogy(u, v), both at u = v = 0.
    """
    for part in walk(tree):
        match part:
            case Op("^", (base, exponent)) if name in free_names(exponent):
                yield op("or", op(">", base, 0), op(">", exponent, 0))
            case Op("xlogy", (u, v)) if u != v and name in free_names(u) & free_names(v):
                yield op(">", v, 0)
