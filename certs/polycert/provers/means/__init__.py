"""E[f] under a model, and formulas that are not affine in one probability."""

from polycert.provers.logic import as_forall, guess_by_forall
from polycert.search import Finding, Guess, Unproved, mentions, ranges_over
from polycert_grammar.tree import MODELS, Bind, Node


def _lacks_model(claim: Node) -> bool:
    return mentions(claim, "mean") and not mentions(claim, *MODELS)


def owns(claim: Node) -> bool:
    return ranges_over(claim, *MODELS) or _lacks_model(claim)


def settle(claim: Node) -> Finding | None:
    from polycert.provers.means.shape import is_for_others

    if _lacks_model(claim):
        raise Unproved("E[f] needs a model around it; for a law, write E[f, x ~ LAW]")
    if not isinstance(claim, Bind) or is_for_others(claim):
        return None
    from polycert.provers.means import formulas

    if (found := formulas.settle(as_forall(claim))) is None:
        return None
    return found._replace(holds=found.holds == (claim.head == "forall"))


def guess(claim: Node, digits: int) -> Guess | None:
    from polycert.provers.means.shape import is_for_others

    if not isinstance(claim, Bind) or _lacks_model(claim) or is_for_others(claim):
        return None
    from polycert.provers.means import formulas

    return guess_by_forall(claim, digits, formulas.guess)
