"""Proofs about several variables, or one with hypotheses."""

from polycert.search import QUANTITIES, Finding, Guess, mentions, ranges_over
from polycert_grammar.tree import MODELS, SETS, Node


def owns(claim: Node) -> bool:
    return ranges_over(claim, *SETS) and not mentions(claim, "poly", "P", *QUANTITIES, *MODELS)


def settle(claim: Node) -> Finding | None:
    from polycert.provers.variables import strategy

    return strategy.settle(claim)


def guess(claim: Node, digits: int) -> Guess | None:
    from polycert.provers.variables import turning

    return turning.guess(claim, digits)
