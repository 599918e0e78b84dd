"""A proof by the table of signs, or by a point of it."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial
from itertools import chain

from flint import fmpq, fmpz_poly

from polycert import search
from polycert.numerics.rounding import to_digits
from polycert.provers.algebra import algebraic_roots
from polycert.provers.algebra.shape import EASY_DEGREE, degree
from polycert.search import Finding, Unproved, step
from polycert_checker import limits
from polycert_checker.errors import Rejected, Unsupported
from polycert_checker.forms import sets
from polycert_checker.formulas import negate
from polycert_checker.numbers.roots import Bracket
from polycert_checker.rules.algebra.quotients import Reader
from polycert_checker.rules.algebra.table import describe, tabulate
from polycert_grammar.numerals import decimal
from polycert_grammar.printer import show
from polycert_grammar.tree import Bind, Node, Number, Step, node, substitute


def settle(claim: Node) -> Finding | None:
    if not isinstance(claim, Bind) or (size := degree(claim.body)) is None:
        return None
    if size > limits.current().degree:
        return None
    if size > EASY_DEGREE:
        from polycert.provers import reals

        with suppress(Unproved, Rejected):
            return reals.settle(claim)
    truth = partial(Reader(claim.variable).truth, claim.body)
    try:
        critical, table = tabulate(claim.domain, truth)
    except Unsupported:
        return None
    deciding = claim.head == "exists"  # one true point decides it, and one false point a forall
    if found := [point for point, holds in table if holds == deciding]:
        existential = claim if deciding else negate(claim)
        if isinstance(existential, Bind):
            return Finding(deciding, _witness(existential, critical, found))
    if undefined := [point for point, holds in table if holds is None]:
        place = describe(claim.variable, critical, undefined[0])
        if (name := algebraic_roots.radical(critical, undefined[0])) is not None:
            place = f"{claim.variable} = {show(name)}"
        raise Unproved(
            f"division by zero at {place}; "
            "leave that point out of the set, with an open end or a union"
        )
    return Finding(not deciding, step("sign_table"))


def _roundings(value: fmpq) -> Iterator[Node]:
    """Decimals near `value`, where they are shorter than it."""
    for digits in (1, 2, 4, 8, 16):
        if 7 * digits < value.height_bits():
            for up in (False, True):
                yield Number(to_digits(value, digits, up), decimal(value, digits, up))


def _witness(claim: Bind, critical: fmpz_poly, found: list[Bracket]) -> Step:
    """Name a point if one can be written, so that the reader sees both sides' values there."""
    names: Iterable[Node | None]
    if rationals := [low for low, high in found if low == high]:
        value = min(rationals, key=fmpq.height_bits)
        names = chain(_roundings(value), [node(value)])
    else:
        ends = [end for piece in sets.pieces(claim.domain) for end in (piece.low, piece.high)]
        names = chain((algebraic_roots.radical(critical, point) for point in found[:4]), ends)
    for name in names:
        with suppress(Rejected, Unproved):
            if name is not None and sets.contains(claim.domain, name):
                by = search.prove(substitute(claim.body, claim.variable, name))
                return step("witness", value=name, by=by)
    return step("sign_table")
