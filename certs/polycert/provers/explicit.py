"""Claims over polynomials that one explicit polynomial decides."""

from polycert.search import Finding, Guess, ranges_over
from polycert_grammar.tree import Bind, Node


def owns(claim: Node) -> bool:
    return ranges_over(claim, "poly")


def settle(claim: Node) -> Finding | None:
    from polycert.provers.quantities import polynomials

    return polynomials.settle(claim) if isinstance(claim, Bind) else None


def guess(claim: Node, digits: int) -> Guess | None:
    return None
