"""Proofs of `exists q in poly(d)` by an explicit polynomial."""

from collections.abc import Iterator
from contextlib import suppress

from flint import fmpq_poly

from polycert import search
from polycert.search import Finding, Unproved, step
from polycert_checker.errors import Rejected
from polycert_checker.fields import as_integer
from polycert_checker.formulas import negate, normal_form
from polycert_checker.rules.quantities.substitution import instantiate
from polycert_grammar.tree import Bind, Node, Step, children

ANY_DEGREE = 16


def exhibit(claim: Node, poly: fmpq_poly, coordinate: int = 1) -> Step:
    """A proof of an `exists q` claim by `poly`, which takes that coordinate of a vector.

    Raises Unproved if the body is false for it, or cannot be proved.
    """
    claim = normal_form(claim)
    if not (isinstance(claim, Bind) and claim.head == "exists"):
        raise Unproved("a polynomial can only prove a claim that starts with `exists`")
    by = search.prove(instantiate(claim, poly, coordinate))
    chosen = {} if coordinate == 1 else {"coordinate": coordinate}
    return step("polynomial", coefficients=poly.coeffs(), **chosen, by=by)


def _candidates(claim: Bind) -> Iterator[fmpq_poly]:
    degrees = [as_integer(each, "the degree") for each in children(claim.domain)]
    degree = int(min(degrees, default=ANY_DEGREE))
    if degree >= 0:
        yield from map(fmpq_poly, ([], [1], [-1]))
    if degree >= 1:
        yield from map(fmpq_poly, ([0, 1], [0, -1], [0] * min(degree, ANY_DEGREE) + [1]))


def settle(claim: Bind) -> Finding | None:
    """The last resort for a claim over polynomials: try those that are likely to decide it."""
    holds = claim.head == "exists"
    existential = claim if holds else negate(claim)
    for poly in _candidates(claim):
        with suppress(Unproved, Rejected):
            return Finding(holds, exhibit(existential, poly))
    return None
