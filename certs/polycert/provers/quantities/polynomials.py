"""Proofs of `exists q in poly(d)` by an explicit polynomial."""

from flint import fmpq_poly

from polycert import search
from polycert.search import step
from polycert_checker.formulas import normal_form
from polycert_checker.quantities.substitution import instantiate
from polycert_grammar.tree import Bind, Node, Step


def exhibit(claim: Node, poly: fmpq_poly, coordinate: int = 1) -> Step:
    """A proof of an `exists q` claim by `poly`, which takes that coordinate of a vector.

    Raises Unproved if the body is false for it, or cannot be proved.
    """
    claim = normal_form(claim)
    if not (isinstance(claim, Bind) and claim.head == "exists"):
        raise search.Unproved("a polynomial can only prove a claim that starts with `exists`")
    by = search.prove(instantiate(claim, poly, coordinate))
    chosen = {} if coordinate == 1 else {"coordinate": coordinate}
    return step("polynomial", coefficients=poly.coeffs(), **chosen, by=by)
