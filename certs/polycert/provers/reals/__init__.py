"""Proofs about numbers, and about one real or integer variable."""

from functools import lru_cache

from polycert.search import Finding, Guess, mentions, step
from polycert_checker.errors import Unsupported
from polycert_checker.forms import sets
from polycert_checker.formulas import QUANTITIES, SIGNS, negate
from polycert_grammar.tree import HOLE, JOINS, MODELS, Bind, Node, Op, bound_names, walk


def owns(claim: Node) -> bool:
    is_joined = isinstance(claim, Op) and claim.head not in SIGNS
    return not (is_joined or mentions(claim, "poly", *QUANTITIES, *MODELS))


def _universal(claim: Node) -> Bind | None:
    """The claim or its negation, whichever is a `forall` about one number."""
    if not isinstance(claim, Bind):
        return None
    try:
        sets.pieces(claim.domain)
    except Unsupported:
        return None
    universal = claim if claim.head == "forall" else negate(claim)
    parts = walk(claim.body) if bound_names(claim.body) else ()
    is_plain = all(part.head in JOINS for part in parts if isinstance(part, Bind))
    return universal if is_plain and isinstance(universal, Bind) else None


@lru_cache(maxsize=16)
def settle(claim: Node) -> Finding | None:
    from polycert_checker.forms.truth import holds_at

    if isinstance(claim, Op) and claim.head in SIGNS:
        return Finding(holds_at(claim, max_bits=16384), step("compare"))
    if (universal := _universal(claim)) is None:
        return None
    from polycert.provers.reals.quantifiers import decide

    finding = decide(universal)
    return Finding(finding.holds == (claim is universal), finding.step)


def guess(claim: Node, digits: int) -> Guess | None:
    from polycert.provers.reals import turning

    if not isinstance(claim, Bind):
        return turning.of_comparison(claim, digits)
    if (universal := _universal(claim)) is None:
        return None
    find = turning.at_end if HOLE in walk(claim.domain) else turning.in_formula
    return find(claim, universal, digits)
