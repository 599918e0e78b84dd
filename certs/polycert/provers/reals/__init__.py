"""Proofs about numbers, and about one real or integer variable."""

from polycert.search import Finding, step
from polycert_checker.formulas import SIGNS
from polycert_checker.reals.numbers import holds_at
from polycert_grammar.tree import Node, Op


def settle(claim: Node) -> Finding | None:
    if isinstance(claim, Op) and claim.head in SIGNS:
        return Finding(holds_at(claim, max_bits=16384), step("compare"))
    return None
