"""The rule `samples`: d + 1 samples determine q, and so bound it cell by cell."""

from collections.abc import Iterator
from functools import lru_cache, partial

from flint import fmpq, fmpq_poly

from polycert_checker.errors import Rejected
from polycert_checker.fields import as_list, as_rational
from polycert_checker.forms.products import product
from polycert_checker.forms.sets import Piece, set_node
from polycert_checker.forms.weights import FLAT
from polycert_checker.kernel import Context, Fields
from polycert_checker.numbers import balls, constants, exact
from polycert_checker.rules.norms import domination, means
from polycert_checker.rules.norms.bases import majorant, point_basis
from polycert_checker.rules.norms.domination import is_within, throughout
from polycert_checker.rules.norms.statement import Comparison, Norm, X, read_comparison
from polycert_grammar.tree import Bind, Node, Number, minus, op


def frame_of(low: fmpq | None, high: fmpq | None) -> fmpq_poly:
    """x as a function of t, which runs over [0, 1] or from 0 to infinity."""
    if low is not None and (high is None or low <= high):
        return fmpq_poly([low, 1 if high is None else high - low])
    if low is None and high is not None:
        return fmpq_poly([high, -1])
    raise Rejected("a cell needs a finite end, and low <= high")


def cell_claim(left: Norm, part: Piece, frame: fmpq_poly, bound: fmpq_poly, most: Node) -> Node:
    """That the left-hand norm of bound(t) on this part of its set is at most `most`."""
    position = op("/", minus(X, frame[0]), frame[1] if frame.degree() == 1 else 1)
    size = product(exact.polynomial_node(bound, position), left.weight)
    if left.kind == "sup":
        return throughout(part, op("<=", size, most))
    return op("<=", Bind(left.kind, X.id, set_node(part), size), most)


def floor_claim(right: Norm, low: fmpq, high: fmpq, floor: fmpq_poly) -> Node:
    piece = Piece(Number(low), Number(high), False, False, False)
    if not is_within(piece, right):
        raise Rejected("a floor must lie inside the right-hand set")
    return throughout(piece, op("<=", op("abs", exact.polynomial_node(floor, X)), right.weight))


def _records(fields: Fields, key: str, name: str) -> Iterator[Fields]:
    for step in fields.steps(key):
        if step.rule != name:
            raise Rejected(f"each of {key} must be {name} {{ ... }}")
        yield (record := Fields(step.fields))
        record.finish()


def _sampler(
    comparison: Comparison, bits: int | None, fields: Fields, context: Context
) -> means.Sampler:
    right, degree = comparison.right, comparison.inner_degree()
    if right.kind == "sup":
        return partial(point_basis, right, degree, bits=bits)
    if bits is None:
        raise Rejected("samples of a sum or an integral need bits")
    if right.kind == "sum":
        return means.sum_sampler(
            right, degree, fields.integer("first"), fields.integer("last"), bits
        )
    if not fields.has("floors"):
        return means.integral_sampler(*means.closed_parts(right, bits), degree, bits)
    parts = []
    for floor in _records(fields, "floors", "part"):
        low, high = floor.rational("low"), floor.rational("high")
        poly = exact.polynomial(floor.expression("weight", X.id), X.id)
        if poly is None:
            raise Rejected("the weight of a floor must be a polynomial in x")
        context.owe(floor_claim(right, low, high, poly), floor.step("by"))
        parts.append(means.Part(low, high, poly))
    return means.integral_sampler(FLAT, parts, degree, bits)


def take(pieces: list[Piece], low: fmpq | None, high: fmpq | None) -> Piece:
    """Remove from the first of `pieces` what the cell covers of it, which must be its start."""
    if not pieces:
        raise Rejected("there are cells beyond the end of the left-hand set")
    piece = pieces[0]
    if low is not None and (piece.low is None or constants.sign(minus(piece.low, low)) < 0):
        raise Rejected(f"the cells leave a gap below {balls.show(low)}")
    if high is None or (piece.high is not None and constants.sign(minus(piece.high, high)) <= 0):
        return pieces.pop(0)
    part = piece._replace(high=Number(high), high_open=False)
    if part.is_empty() or (piece.integers and high.q != 1):
        raise Rejected(f"the cell that ends at {balls.show(high)} must end at a point of the set")
    pieces[0] = piece._replace(low=Number(high + int(piece.integers)), low_open=False)
    return part


def samples(claim: Node, fields: Fields, context: Context) -> None:
    """The right-hand norm bounds d + 1 samples of q, so |q| ≤ P·right on each cell.

    The samples are values at distinct points of the right-hand set where w > 0, or integrals or
    sums of q·w over disjoint intervals. The cells cover the left-hand set in order. On each, v·P
    is at most K; for a sum or an integral it is at most the cell's share, and the shares add to
    at most K. A cell that uses no sample is bounded as in `pointwise`.
    """
    comparison = read_comparison(claim)
    left, bits = comparison.left, fields.integer("bits") if fields.has("bits") else None
    if bits is not None and bits < 2:
        raise Rejected("bits must be at least 2")
    table = [as_list(row, "each of at") for row in fields.items("at")]
    sampler = _sampler(comparison, bits, fields, context)
    basis = lru_cache(4)(lambda i: sampler([as_rational(x, "a sample") for x in table[i - 1]]))
    uncovered, total = list(left.pieces), fmpq(0)
    for cell in _records(fields, "cells", "cell"):
        low, high = (cell.rational(key) if cell.has(key) else None for key in ("low", "high"))
        part, used, most = take(uncovered, low, high), cell.integers("use"), comparison.constant
        if left.kind != "sup":
            if (share := cell.rational("share")) < 0:
                raise Rejected("a share must not be negative")
            most, total = Number(share), total + share
        if not used:
            [side] = domination.domination_claims(comparison._replace(constant=most), (part,))
        else:
            bounded, frame = low is not None and high is not None, frame_of(low, high)
            if len(used) not in (1, 1 + 2 * bounded) or not all(1 <= i <= len(table) for i in used):
                raise Rejected("use must number one row of at, from 1, or three on a bounded cell")
            bound = majorant(comparison, [basis(i) for i in used], frame, bounded, bits)
            side = cell_claim(left, part, frame, bound, most)
        context.owe(side, cell.step("by"))
    if uncovered:
        raise Rejected("the cells stop before the end of the left-hand set")
    if constants.sign(minus(comparison.constant, total)) < 0:
        raise Rejected(f"the shares add to {balls.show(total)}, which is more than the constant")
    if signs := domination.sign_claims(comparison):
        fields.owed("signs", signs, context.owe)
