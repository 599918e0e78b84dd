"""Whether a polynomial of a degree meets given bounds: linear programs, solved on both sides."""

from polycert.search import Finding, Guess, mentions, ranges_over
from polycert_grammar.tree import MODELS, Bind, Node, children


def owns(claim: Node) -> bool:
    has_degree = isinstance(claim, Bind) and bool(children(claim.domain))
    return has_degree and ranges_over(claim, "poly") and not mentions(claim, *MODELS)


def settle(claim: Node) -> Finding | None:
    from polycert.provers.duality import deciding

    return deciding.settle(claim) if isinstance(claim, Bind) else None


def guess(claim: Node, digits: int) -> Guess | None:
    from polycert.provers.duality import turning

    return turning.guess(claim, digits) if isinstance(claim, Bind) else None
