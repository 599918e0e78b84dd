"""Bounds on partial sums by induction, for ranges that are too long to run through."""

from collections.abc import Iterator
from contextlib import suppress

from flint import fmpq

from polycert import search
from polycert.provers.reals.cover import cover
from polycert.provers.reals.split_points import Counterexample
from polycert.search import Unproved, step
from polycert_checker.errors import Rejected
from polycert_checker.forms.truth import holds_at
from polycert_checker.numbers import constants
from polycert_checker.rules.reals.cells import Statement
from polycert_checker.rules.reals.reductions import PartialSums, read_partial_sums
from polycert_grammar.tree import Bind, Name, Node, Number, Step, children, minus, op

_SHORT = 64
_MAX_SUMMED = 2**16


def _bounds(sums: PartialSums) -> Iterator[Node]:
    """The other side, and that less the likely sizes of what the sum has yet to gain."""
    yield sums.other
    if sums.relation != "==":
        term, n = sums.term(), Name(sums.variable)
        for multiple in (fmpq(1), fmpq(1, 2), fmpq(2), fmpq(10)):
            yield minus(sums.other, op("*", multiple, n, term))
            yield minus(sums.other, op("*", multiple, term))
            yield op("+", sums.other, op("*", multiple, term))


def _is_plausible(claims: dict[str, Node], sums: PartialSums, start: int) -> bool:
    far = [start + 2**k for k in (0, 1, 3, 6, 9) if start + 2**k <= (sums.last or 2**99)]
    bodies = [claim.body for key in ("step", "finish") if isinstance(claim := claims[key], Bind)]
    return holds_at(claims["base"], max_bits=1024) and all(
        holds_at(body, {sums.variable: fmpq(n)}, 1024)
        for body in bodies
        for n in far
        if n >= sums.first
    )


def telescoped(claim: Bind) -> Step | None:
    """Raises Counterexample if the claim fails at a power of two."""
    try:
        sums = read_partial_sums(claim)
    except Rejected:
        return None
    if sums.last is not None and sums.last - sums.first < _SHORT and sums.last < _MAX_SUMMED:
        return None
    lowest = int(constants.floor(children(sums.total.domain)[0])) - sums.shift
    first = max(min(sums.first, lowest + _SHORT), lowest)
    for start in (first, first + 4, first + 32, first + 256, first + 2048):
        if sums.last is not None and start >= sums.last:
            break
        _try(claim, sums, start)
        for bound in _bounds(sums):
            claims = sums.claims(start, bound)
            with suppress(Rejected, Unproved):
                if _is_plausible(claims, sums, start):
                    proofs = {key: search.prove(claims[key]) for key in ("base", "step", "finish")}
                    before = cover(Statement(claims["before"]))
                    return step("telescope", start=start, bound=bound, before=before, **proofs)
    for power in range(10, _MAX_SUMMED.bit_length()):
        _try(claim, sums, min(first + 2**power, sums.last or 2**99))
    return None


def _try(claim: Bind, sums: PartialSums, n: int) -> None:
    with suppress(Rejected):
        if n >= sums.first and not holds_at(claim.body, {claim.variable: fmpq(n)}, 1024):
            raise Counterexample(Number(fmpq(n)))
