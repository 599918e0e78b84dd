"""Exact worst cases for sums of k-wise independent bits."""

from polycert.search import Finding, Guess, ranges_over
from polycert_grammar.tree import Node


def owns(claim: Node) -> bool:
    return ranges_over(claim, "kwise")


def settle(claim: Node) -> Finding | None:
    from polycert.provers.tails import proofs

    return proofs.settle(claim)


def guess(claim: Node, digits: int) -> Guess | None:
    from polycert.provers.tails import turning

    return turning.guess(claim, digits)
