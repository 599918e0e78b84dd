"""Comparisons of probabilities and means under ordinary laws, which are numbers."""

from polycert.search import Finding, Guess, has_head, mentions
from polycert_checker.formulas import SIGNS, quantities
from polycert_grammar.tree import Node

# A lone mean under one of these is left to `quantities`, which integrates and finds closed forms.
_INTEGRATED = ("normal", "exppower", "chi2", "copies", "binom")


def owns(claim: Node) -> bool:
    if not has_head(claim, *SIGNS) or mentions(claim, "P", "sup", "integral"):
        return False
    means = quantities(claim)
    is_plain = [has_head(e.body, "E") or not has_head(e.domain, *_INTEGRATED) for e in means]
    return mentions(claim, "Pr") or any(is_plain)


def settle(claim: Node) -> Finding | None:
    from polycert.provers.laws import numbers

    return numbers.settle(claim)


def guess(claim: Node, digits: int) -> Guess | None:
    from polycert.provers.laws import numbers

    return numbers.guess(claim, digits)
