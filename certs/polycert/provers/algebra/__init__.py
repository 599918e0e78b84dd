"""Exact decisions on rational functions of one real or integer variable."""

from polycert.search import Finding, Guess, mentions
from polycert_checker.formulas import QUANTITIES
from polycert_grammar.tree import MODELS, Bind, Node


def owns(claim: Node) -> bool:
    return isinstance(claim, Bind) and not mentions(claim, "poly", *QUANTITIES, *MODELS)


def settle(claim: Node) -> Finding | None:
    from polycert.provers.algebra import deciding

    return deciding.settle(claim)


def guess(claim: Node, digits: int) -> Guess | None:
    from polycert.provers.algebra import turning

    return turning.guess(claim, digits)
