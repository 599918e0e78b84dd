"""Proofs about a sup, an integral or an expectation, and by an explicit polynomial."""

from polycert.provers.quantities import comparisons
from polycert.search import Finding
from polycert_checker.formulas import SIGNS
from polycert_checker.quantities.statement import quantities
from polycert_grammar.tree import Node, Op


def settle(claim: Node) -> Finding | None:
    if isinstance(claim, Op) and claim.head in SIGNS and quantities(claim):
        return comparisons.settle(claim)
    return None
