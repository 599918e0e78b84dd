"""Tail bounds in closed form: for all values of some variables, or at a k too large to solve."""

from polycert.search import Finding, Guess, mentions
from polycert_grammar.tree import Bind, Node


def owns(claim: Node) -> bool:
    return isinstance(claim, Bind) and mentions(claim, "kwise", "kwise_bounded", "weighted_signs")


def settle(claim: Node) -> Finding | None:
    from polycert.provers.tail_bounds import deciding

    return deciding.settle(claim)


def guess(claim: Node, digits: int) -> Guess | None:
    from polycert.provers.tail_bounds import brackets

    return brackets.guess(claim, digits)
