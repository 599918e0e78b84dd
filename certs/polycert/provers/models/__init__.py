"""Biased bits, unlike variables in [0, 1], weighted signs, and rates known only within a range."""

from polycert.provers.logic import guess_by_forall
from polycert.search import Finding, Guess, mentions, ranges_over
from polycert_grammar.tree import MODELS, Bind, Node


def owns(claim: Node) -> bool:
    return isinstance(claim, Bind) and mentions(claim, *MODELS) and not ranges_over(claim, "kwise")


def settle(claim: Node) -> Finding | None:
    from polycert.provers.models import closed, ranges

    if closed.is_about_wider_model(claim):
        return closed.settle(claim)
    return ranges.settle(claim) if ranges.has_parameter(claim) else None


def guess(claim: Node, digits: int) -> Guess | None:
    from polycert.provers.models import closed, range_turning, ranges, turning

    if not (closed.is_about_wider_model(claim) or ranges.has_parameter(claim)):
        return None
    family = range_turning if ranges.has_parameter(claim) else turning
    return guess_by_forall(claim, digits, family.for_all)
