"""Proofs about numbers, and about one real or integer variable."""

from functools import lru_cache

from polycert.search import Finding, step
from polycert_checker import sets
from polycert_checker.errors import Unsupported
from polycert_checker.formulas import SIGNS, negate
from polycert_checker.reals.numbers import holds_at
from polycert_grammar.tree import Bind, Node, Op, Step, substitute, walk


def is_about_one_variable(claim: Node) -> bool:
    if not (isinstance(claim, Bind) and claim.head in ("forall", "exists")):
        return False
    try:
        sets.pieces(claim.domain)
    except Unsupported:
        return False
    return all(part.head == "sum" for part in walk(claim.body) if isinstance(part, Bind))


@lru_cache(maxsize=16)
def settle(claim: Node) -> Finding | None:
    if isinstance(claim, Op) and claim.head in SIGNS:
        return Finding(holds_at(claim, max_bits=16384), step("compare"))
    if not is_about_one_variable(claim):
        return None
    from polycert.provers.reals.cover import cover
    from polycert.provers.reals.marks import Counterexample
    from polycert_checker.reals.cells import Statement

    is_forall = claim.head == "forall"
    universal = claim if is_forall else negate(claim)
    try:
        return Finding(is_forall, cover(Statement(universal)))
    except Counterexample as found:
        from polycert import search

        body = substitute(negate(universal.body), claim.variable, found.point)
        return Finding(not is_forall, step("witness", value=found.point, by=search.prove(body)))
