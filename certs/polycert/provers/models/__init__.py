"""Biased bits, unlike variables in [0, 1], weighted signs, and rates known only within a range."""

from polycert.provers.models import closed, guesses, range_holes, ranges
from polycert.search import Finding, Guess
from polycert_grammar.tree import Node

__all__ = ["guess", "settle"]


def settle(claim: Node) -> Finding | None:
    if closed.is_about_wider_model(claim):
        return closed.settle(claim)
    return ranges.settle(claim) if ranges.has_parameter(claim) else None


def guess(claim: Node, digits: int) -> Guess | None:
    if closed.is_about_wider_model(claim):
        return guesses.guess(claim, digits)
    return range_holes.guess(claim, digits) if ranges.has_parameter(claim) else None
