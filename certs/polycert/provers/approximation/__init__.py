"""How near polynomials can come to the sign function, and to others with kinks, under a weight."""

from polycert.search import Finding, Guess, mentions
from polycert_checker.formulas import QUANTITIES
from polycert_grammar.tree import MODELS, Node, Op


def owns(claim: Node) -> bool:
    is_joined = isinstance(claim, Op) and claim.head in ("and", "or")
    return mentions(claim, "poly", *QUANTITIES) and not (is_joined or mentions(claim, *MODELS))


def settle(claim: Node) -> Finding | None:
    from polycert.provers.approximation import deciding

    return deciding.settle(claim)


def guess(claim: Node, digits: int) -> Guess | None:
    from polycert.provers.approximation import turning

    return turning.guess(claim, digits)
