"""Claims that compare two norms of every polynomial of a degree."""

from polycert.search import Finding, Guess, earlier, mentions, ranges_over
from polycert_grammar.tree import SETS, Node


def owns(claim: Node) -> bool:
    if ranges_over(claim, "kwise"):
        # A lower bound on k may follow from comparisons of norms that stand above it.
        return any(ranges_over(lemma, "poly") for lemma in earlier().values())
    return ranges_over(claim, "poly") or (ranges_over(claim, *SETS) and mentions(claim, "poly"))


def settle(claim: Node) -> Finding | None:
    from polycert.provers.norms import claims

    return claims.settle(claim)


def guess(claim: Node, digits: int) -> Guess | None:
    from polycert.provers.norms import claims

    return claims.guess(claim, digits)
