"""Proofs about a sup, an integral or an expectation."""

from polycert.search import Finding, Guess, Unproved, mentions
from polycert_checker.formulas import QUANTITIES, SIGNS
from polycert_grammar.tree import MODELS, Bind, Node, Op


def owns(claim: Node) -> bool:
    is_joined = isinstance(claim, Op) and claim.head not in SIGNS
    return mentions(claim, *QUANTITIES) and not (is_joined or mentions(claim, "poly", *MODELS))


def settle(claim: Node) -> Finding | None:
    from polycert.provers.quantities import comparisons

    if isinstance(claim, Bind):
        raise Unproved(
            f"a sup, integral or E cannot stand under a quantifier over {claim.variable}; state "
            "the claim for one value of it, or ask for the best one with `?`"
        )
    return comparisons.settle(claim) if isinstance(claim, Op) else None


def guess(claim: Node, digits: int) -> Guess | None:
    from polycert.provers.quantities import turning

    return turning.guess(claim, digits) if isinstance(claim, Op) else None
