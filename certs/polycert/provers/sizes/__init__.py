"""Tails whose law or event has variables: over ranges of sizes and rates, and for all n."""

from polycert.search import Finding, Guess, has_head, mentions, ranges_over
from polycert_grammar.tree import SETS, Bind, Node


def owns(claim: Node) -> bool:
    if not (isinstance(claim, Bind) and ranges_over(claim, *SETS)):
        return False
    is_modelled = has_head(claim.domain, "..") and ranges_over(claim.body, "kwise")
    return is_modelled or mentions(claim, "Pr")


def settle(claim: Node) -> Finding | None:
    from polycert.provers.sizes import deciding

    return deciding.settle(claim)


def guess(claim: Node, digits: int) -> Guess | None:
    from polycert.provers.sizes import deciding

    return deciding.guess(claim)
