"""Blocks up to the size from which a bound in closed form takes over, and where they fail."""

from collections.abc import Iterator
from contextlib import suppress

from flint import fmpq

from polycert.numerics.rounding import outward
from polycert.provers import instances
from polycert.provers.logic import as_forall, guess_by_forall
from polycert.provers.sizes import bounding
from polycert.provers.sizes.marching import Failure, March
from polycert.search import Finding, Guess, Unproved, has_head, step
from polycert_checker.errors import Rejected, Unsupported
from polycert_checker.forms import scopes, sets
from polycert_checker.forms.scopes import Variable
from polycert_checker.numbers import constants
from polycert_grammar.tree import (
    HOLE,
    INFINITY,
    Bind,
    Node,
    children,
    free_names,
    node,
    op,
    walk,
)

LARGEST_POWER = 64  # of 2, among the sizes that are tried
REFINEMENTS = 4  # of the size from which no blocks are needed
REFUTING_WORK = 1_500_000  # the prover for variables comes next
END_BITS = 100
NO_BOUND = (
    "no size was found from which Chernoff's bound, or one by moments, gives the claim; "
    "end the range at a number"
)


def settle(claim: Node) -> Finding | None:
    if not isinstance(claim, Bind):
        return None
    scope, body = scopes.opened(universal := as_forall(claim))
    if len(scope) == 1 and not scope[0].where:
        found = _over_one_variable(scope[0], body)
    else:
        found = _over_several(universal)
    return found and Finding(found.holds == (claim.head == "forall"), found.step)


def _over_several(claim: Bind) -> Finding | None:
    scope, body = scopes.opened(claim)
    if isinstance(body, Bind):
        return None
    used = free_names(body).union(*(free_names(x) for v in scope for x in (v.domain, *v.where)))
    if any(each.name not in used and not each.where for each in scope):
        return None  # the prover for variables drops it
    with suppress(Unproved, Rejected):
        if (way := bounding.by_dominating_law(claim)) is not None:
            return Finding(True, way.proof())
    if (proof := bounding.prove(claim)) is not None:
        return Finding(True, proof)
    refutation = instances.refute(claim, work=REFUTING_WORK)
    return None if refutation is None else Finding(False, refutation)


def _refuted(failure: Failure) -> Finding:
    return Finding(False, step("witness", value=failure.value, by=failure.refutation))


def _span(piece: sets.Piece) -> sets.Span:
    if piece.integers:
        low, high = (None if end is None else fmpq(end) for end in piece.integer_span())
        return low, high
    return _rounded(piece.low, up=False), _rounded(piece.high, up=True)


def _rounded(end: Node | None, up: bool) -> fmpq | None:
    if end is None or (value := constants.rational(end)) is not None:
        return None if end is None else value
    return outward(end, END_BITS, up)


def _march(variable: Variable, body: Node) -> March:
    try:
        return March(variable, body)
    except Unsupported as reason:
        if isinstance(body, Bind):
            raise
        raise Unproved(str(reason)) from None  # the other families have less to say of a law


def _over_one_variable(variable: Variable, body: Node) -> Finding | None:
    piece, *others = sets.pieces(variable.domain)
    low, high = _span(piece)
    if others or low is None or (high is not None and high <= low):
        return None
    march, rest = _march(variable, body), None
    for value in _probes(low, high):
        if piece.contains(node(value)) and (failure := march.failure_at(value)):
            return _refuted(failure)
    if high is None:
        if proof := bounding.prove(scopes.close((variable,), body)):
            return Finding(True, proof)
        if isinstance(far := _takeover(march, low, refuting=True), Failure):
            return _refuted(far)
        if (rest := bounding.prove(_onward(march, far))) is None:
            raise Unproved(NO_BOUND)
        cover = march.cover(far - int(march.integers), low, -1)
    else:
        cover = march.cover(low, high, 1)
    if cover.failure is None:
        return Finding(True, march.proof(cover, rest))
    return _refuted(cover.failure) if piece.contains(node(cover.failure.value)) else None


def _probes(low: fmpq, high: fmpq | None) -> list[fmpq]:
    """A claim with a wrong end is false right there."""
    return [low] if high is None else [high, low]


def _onward(march: March, start: fmpq) -> Node:
    values = op(".." if march.integers else "[)", start, INFINITY)
    return Bind("forall", march.name, values, march.body)


def _powers_above(low: fmpq) -> Iterator[fmpq]:
    return (size for power in range(LARGEST_POWER + 1) if (size := fmpq(2) ** power) > low)


def _takeover(march: March, low: fmpq, refuting: bool = False) -> fmpq | Failure:
    """A size above `low` from which no blocks are needed, or if `refuting`, one that fails."""
    for size in _powers_above(low):
        if refuting and (failure := march.failure_at(size)):
            return failure
        if bounding.is_promising(_onward(march, size)):
            for power in range(2, 2 + REFINEMENTS):
                lower = size - fmpq(2) ** ((size - 1).floor().bit_length() - power)
                if lower > low and lower.q == 1 and bounding.is_promising(_onward(march, lower)):
                    size = lower
            return size
    raise Unproved(NO_BOUND)


def guess(claim: Node) -> Guess | None:
    """For a `?` that is an end of a range, the first size that fails, coming from the other end."""
    if not (isinstance(claim, Bind) and has_head(claim.domain, "..")):
        return None
    if HOLE not in children(claim.domain) or HOLE in walk(claim.body):
        return None
    return guess_by_forall(claim, 0, _first_failure)


def _first_failure(claim: Bind, digits: int) -> Guess | None:
    (low, high), one = children(claim.domain), fmpq(1)
    if scopes.opened(claim.body)[0]:
        return None
    if high == HOLE:
        march = March(Variable(claim.variable, op("..", low, INFINITY)), claim.body)
        start = fmpq(sets.ceil(low))
        failure = march.cover(start, _failing_size(march, start), 1).failure
        return failure and Guess(failure.value - 1, failure.value, False)
    try:
        march = March(Variable(claim.variable, op("..", 1, high)), claim.body)
    except Unsupported as reason:
        if high == INFINITY and not isinstance(claim.body, Bind):  # no other family reaches these
            raise Unproved(str(reason)) from None
        raise
    far = _takeover(march, one) if high == INFINITY else fmpq(constants.floor(high) + 1)
    failure = far if isinstance(far, Failure) else march.cover(far - 1, one, -1).failure
    last = fmpq(0) if failure is None else failure.value
    return Guess(last, last + 1, True)


def _failing_size(march: March, low: fmpq) -> fmpq:
    """One at which the body fails, or else loses its meaning."""
    for size in _powers_above(low):
        try:
            if march.failure_at(size):
                return size
        except Unproved:
            return size
    raise Unproved(f"the claim turns at no power of 2 up to 2^{LARGEST_POWER}; does a size exist?")
