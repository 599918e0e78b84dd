"""Proofs of `exists q in poly(d)` by an explicit polynomial."""

from collections.abc import Iterator
from contextlib import suppress

from flint import fmpq, fmpq_poly

from polycert import search
from polycert.numerics.rounding import approximate
from polycert.provers.quantities import minimax
from polycert.search import Finding, Guess, Unproved, step
from polycert_checker.errors import Rejected
from polycert_checker.fields import as_integer
from polycert_checker.formulas import negate, normal_form
from polycert_checker.numbers import balls
from polycert_checker.rules.quantities.substitution import instantiate
from polycert_grammar.tree import HOLE, Bind, Node, Step, children, node, op, replace, walk

ANY_DEGREE = 16
# The error between the points of the grid may be a little larger than on them.
MARGIN = 1 + fmpq(1, 10**8)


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
    if (found := minimax.read(existential)) and (best := minimax.best(found[0])):
        try:
            return Finding(holds, exhibit(existential, best[0]))
        except Unproved as doubt:
            reason = f"the best polynomial found has an error near {balls.show(best[1], 8)}"
            raise Unproved(f"{reason}, and {doubt}") from None
    for poly in _candidates(claim):
        with suppress(Unproved, Rejected):
            return Finding(holds, exhibit(existential, poly))
    return None


def _least_degree(claim: Bind) -> Guess | None:
    for degree in range(minimax.MOST_DEGREE + 1):
        found = minimax.read(replace(claim, HOLE, node(degree)))
        if found is None or (best := minimax.best(found[0])) is None:
            return None
        if best[1] * MARGIN <= approximate(found[1], 64):
            return Guess(None, fmpq(degree), rising=True)
    return None


def guess(claim: Bind, digits: int) -> Guess | None:
    """A uniform error or a degree that some polynomial reaches. No rule shows it to be best."""
    if claim.domain == op("poly", HOLE):
        return _least_degree(claim)
    found = None if HOLE in walk(claim.domain) else minimax.read(claim)
    if found is None or found[1] != HOLE or (best := minimax.best(found[0])) is None:
        return None
    return Guess(None, best[1] * MARGIN, rising=True)
