"""Proofs about a sup, an integral or an expectation, and by an explicit polynomial."""

from typing import TypeGuard

from polycert.provers.quantities import comparisons, polynomials, turning
from polycert.search import Finding, Guess, Unproved
from polycert_checker.formulas import SIGNS
from polycert_checker.rules.quantities.statement import quantities
from polycert_grammar.tree import Bind, Node, Op


def _is_comparison(claim: Node) -> TypeGuard[Op]:
    return isinstance(claim, Op) and claim.head in SIGNS and bool(quantities(claim))


def _is_over_polynomials(claim: Node) -> TypeGuard[Bind]:
    return isinstance(claim, Bind) and isinstance(claim.domain, Op) and claim.domain.head == "poly"


def settle(claim: Node) -> Finding | None:
    if _is_comparison(claim):
        return comparisons.settle(claim)
    if _is_over_polynomials(claim):
        return polynomials.settle(claim)
    if isinstance(claim, Bind) and quantities(claim):
        raise Unproved(
            f"a sup, integral or E cannot stand under a quantifier over {claim.variable}; state "
            "the claim for one value of it, or ask for the best one with `?`"
        )
    return None


def guess(claim: Node, digits: int) -> Guess | None:
    if _is_over_polynomials(claim):
        return polynomials.guess(claim, digits)
    return turning.guess(claim, digits) if _is_comparison(claim) else None
