"""Exact decisions on rational functions of one real or integer variable."""

from contextlib import suppress
from functools import partial

from flint import fmpq, fmpz_poly

from polycert import search
from polycert.provers.algebra import points
from polycert.provers.algebra.holes import guess
from polycert.provers.algebra.shape import is_algebraic
from polycert.search import Finding, Unproved, step
from polycert_checker import sets
from polycert_checker.algebra.fractions import Reader
from polycert_checker.algebra.table import describe, tabulate
from polycert_checker.arithmetic.roots import Bracket
from polycert_checker.errors import Rejected, Unsupported
from polycert_checker.formulas import negate
from polycert_checker.kernel import Context
from polycert_grammar.tree import Bind, Node, Step, node, substitute

__all__ = ["guess", "settle"]


def settle(claim: Node) -> Finding | None:
    if not (isinstance(claim, Bind) and is_algebraic(claim)):
        return None
    try:
        critical, table = tabulate(claim.domain, partial(Reader(claim.variable).truth, claim.body))
    except Unsupported:
        return None
    deciding = claim.head == "exists"  # one true point decides it, and one false point a forall
    if found := [point for point, holds in table if holds == deciding]:
        existential = claim if deciding else negate(claim)
        if isinstance(existential, Bind):
            return Finding(deciding, _witness(existential, critical, found))
    if undefined := [point for point, holds in table if holds is None]:
        raise Unproved(
            f"division by zero at {describe(claim.variable, critical, undefined[0])}; "
            "leave that point out of the set, with an open end or a union"
        )
    return Finding(not deciding, step("sign_table"))


def _witness(claim: Bind, critical: fmpz_poly, found: list[Bracket]) -> Step:
    """Name a point if one can be written, so that the reader sees both sides' values there."""
    rationals = sorted((low for low, high in found if low == high), key=fmpq.height_bits)
    values: list[Node | None] = [node(value) for value in rationals[:1]]
    if not rationals:
        values = [points.radical(critical, point) for point in found[:4]]
        values += [end for piece in sets.pieces(claim.domain) for end in (piece.low, piece.high)]
    for value in values:
        with suppress(Rejected, Unproved):
            if value is not None:
                by = search.prove(substitute(claim.body, claim.variable, value))
                named = step("witness", value=value, by=by)
                if not rationals:
                    Context().establish(claim, named)
                return named
    return step("sign_table")
