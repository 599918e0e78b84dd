"""A claim changes its truth only at the roots of some polynomials, so a few points decide it."""

from collections.abc import Callable
from functools import partial
from itertools import pairwise
from typing import TypeVar

from flint import fmpq, fmpq_poly, fmpz_poly

from polycert_checker.errors import Rejected, Undefined, Unsupported
from polycert_checker.forms import sets
from polycert_checker.kernel import Context, Fields
from polycert_checker.numbers import balls, constants, exact, roots
from polycert_checker.numbers.roots import Bracket
from polycert_checker.rules.algebra.quotients import Reader, Signs
from polycert_grammar.tree import Bind, Node

Entry = TypeVar("Entry")


def _locate(end: Node, simple: fmpz_poly) -> Bracket:
    """A bracket for an end of a set, which holds no root of `simple` unless it is that end."""
    if (value := exact.rational(end)) is not None:
        return value, value
    is_root, bits = constants.sign(exact.polynomial_node(fmpq_poly(simple), end)) == 0, 64
    while True:
        with balls.precision(bits):
            ball, margin = constants.enclose(end, bits), fmpq(1, 2**bits)
            low, high = balls.lower(ball) - margin, balls.upper(ball) + margin
        if len(roots.isolate(simple, low, high)) == is_root:
            return low, high
        bits *= 2


def _real_points(piece: sets.Piece, simple: fmpz_poly) -> list[Bracket]:
    first, last = (None if end is None else _locate(end, simple) for end in (piece.low, piece.high))
    low, high = first[1] if first else None, last[0] if last else None
    if low is not None and high is not None and (low > high or (low == high and first != last)):
        raise Unsupported("the ends of an interval are too close to be told apart")
    found = roots.isolate(simple, low, high)
    for place, bracket in enumerate(found):
        # An open end is no sample, so the stretch from it to the nearest root needs its own.
        while bracket[0] != bracket[1] and (low in bracket or high in bracket):
            found[place] = bracket = roots.refine(simple, bracket, (bracket[1] - bracket[0]) / 2)
    marks = sorted({end for pair in (*found, (low, high)) for end in pair if end is not None})
    marks = marks or [fmpq(0)]
    marks = [marks[0] - 1] * (low is None) + marks + [marks[-1] + 1] * (high is None)
    samples = marks + [(left + right) / 2 for left, right in pairwise(marks)]
    points = {*found, *((sample, sample) for sample in samples)}
    for end, is_open in (first, piece.low_open), (last, piece.high_open):
        if end is not None:
            points = points - {end} if is_open else points | {end}
    return sorted(points)


def _integer_points(piece: sets.Piece, factors: list[fmpz_poly]) -> list[Bracket]:
    """A run of integers without a root starts or stops beside a root or at an end of the range."""
    low, high = piece.integer_span()
    if low is not None and high is not None and high - low <= 8 * sum(f.degree() for f in factors):
        return [(fmpq(j), fmpq(j)) for j in range(int(low), int(high) + 1)]
    near = {end for end in (low, high) if end is not None} or {fmpq(0)}
    for simple in factors:
        for bracket in roots.isolate(simple, low, high):
            below, above = roots.refine(simple, bracket, fmpq(1))
            near |= {fmpq(j) for j in range(int(below.floor()) - 1, int(above.ceil()) + 2)}
    inside = [j for j in near if (low is None or low <= j) and (high is None or j <= high)]
    return [(j, j) for j in sorted(inside)]


def tabulate(
    domain: Node, entry: Callable[[Signs], Entry]
) -> tuple[fmpz_poly, list[tuple[Bracket, Entry | None]]]:
    """`entry` at a point of the set for each root of the polynomials that it asks about, and for
    each stretch between roots; None where it is undefined. Also a polynomial with those roots.

    The table is made again until no new polynomial is asked about.
    """
    pieces = sets.pieces(domain)
    if any(piece.is_empty() for piece in pieces):
        raise Rejected("the set, or a part of it, is empty")
    asked: list[tuple[fmpz_poly, fmpz_poly]] = []

    def sign(point: Bracket, poly: fmpq_poly) -> int:
        whole = poly.numer()
        if whole.degree() > 0:
            simple = next((simple for known, simple in asked if known == whole), None)
            if simple is None:
                asked.append((whole, simple := roots.squarefree(poly)))
            low, high = point
            if low != high and roots.sign_at(simple, low) != roots.sign_at(simple, high):
                return 0
        return roots.sign_at(whole, point[0])

    critical, factors = fmpz_poly([1]), list[fmpz_poly]()
    while True:
        table: list[tuple[Bracket, Entry | None]] = []
        for piece in pieces:
            points = (
                _integer_points(piece, factors) if piece.integers else _real_points(piece, critical)
            )
            for point in points:
                try:
                    table.append((point, entry(partial(sign, point))))
                except Undefined:
                    table.append((point, None))
        if len(factors) == len(asked):
            return critical, table
        for _, simple in asked[len(factors) :]:
            factors.append(simple // simple.gcd(critical))
            critical *= factors[-1]


def describe(variable: str, critical: fmpz_poly, point: Bracket) -> str:
    low, high = point
    if low != high and roots.sign_at(critical, low) != roots.sign_at(critical, high):
        low, high = roots.refine(critical, point, min(high - low, fmpq(1)) / 10**12)
    return (
        f"{variable} = {balls.show(low)}"
        if low == high
        else f"{variable} near {balls.show(low, 10)}"
    )


def sign_table(claim: Node, fields: Fields, context: Context) -> str | None:
    """forall: the body is defined and true at every point of the table. exists: at one of them."""
    if not (isinstance(claim, Bind) and claim.head in ("forall", "exists")):
        raise Unsupported("the claim must start with `forall` or `exists`")
    critical, table = tabulate(claim.domain, partial(Reader(claim.variable).truth, claim.body))
    for point, holds in table:
        if claim.head == "exists" and holds:
            return f"at {describe(claim.variable, critical, point)}"
        if claim.head == "forall" and not holds:
            fault = "undefined" if holds is None else "false"
            raise Rejected(f"the claim is {fault} at {describe(claim.variable, critical, point)}")
    if claim.head == "exists":
        raise Rejected("the claim holds nowhere in the set")
    return None
