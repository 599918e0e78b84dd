"""Bases in which the right-hand norm bounds the coordinates, and the majorants they give."""

from collections.abc import Callable, Iterable, Sequence
from functools import reduce
from itertools import pairwise, zip_longest
from math import prod
from typing import NamedTuple

from flint import fmpq, fmpq_poly, fmpz

from polycert_checker import limits
from polycert_checker.errors import Rejected, Unsupported
from polycert_checker.numbers import balls, constants, exact
from polycert_checker.rules.norms.statement import Comparison, Line, Norm
from polycert_grammar.tree import Number

T = fmpq_poly([0, 1])


class Basis(NamedTuple):
    """Each p is Σ c_i·polys[i](y - centre), and |Σ c_i·a_i| ≤ norm(p)·size(|a_i|) for all a."""

    polys: list[fmpq_poly]
    centre: fmpq
    size: Callable[[Iterable[fmpz]], fmpz | int]


def require_increasing(points: Sequence[fmpq], count: int) -> None:
    if len(points) != count or any(a >= b for a, b in pairwise(points)):
        raise Rejected(f"each sample must be {balls.show(fmpq(count))} numbers in increasing order")


def round_up(value: fmpq, bits: int | None) -> fmpq:
    if bits is None:
        return value
    with balls.precision(bits):
        return balls.upper(balls.ball(value))


def pay(count: int, height: int) -> None:
    """For shifting `count` polynomials, each with that many coefficients of `height` bits."""
    limits.cap("bits", limits.cap("degree", count) ** 2 * height // 16)
    limits.spend(count**2 * (3 + (count + 50) * height * (1 + height // 20_000) // 20_000))


def _require_within(norm: Norm, points: Sequence[fmpq]) -> None:
    """A piece that holds the first and the last of the sorted points holds those between."""
    whole = all(point.q == 1 for point in points)
    ends = Number(points[0]), Number(points[-1])
    if not any(whole >= each.integers and all(map(each.contains, ends)) for each in norm.pieces):
        if len(points) == 1:
            raise Rejected(f"the sample {balls.show(points[0])} is not in the right-hand set")
        _require_within(norm, points[: len(points) // 2])
        _require_within(norm, points[len(points) // 2 :])


def point_basis(norm: Norm, degree: int, points: Sequence[fmpq], bits: int | None) -> Basis:
    """Lagrange's basis over the weight: the coordinates w(x_i)·p(x_i) are at most the sup."""
    require_increasing(points, degree + 1)
    unit = fmpz(1)
    for point in points:
        limits.cap("bits", (unit := unit.lcm(point.q)).bit_length() * len(points) ** 2 // 16)
    pay(degree + 1, sum((point * unit).height_bits() + unit.bit_length() for point in points))
    centre = fmpq(points[degree // 2].floor())
    vanishing = prod((T + (centre - point) for point in points), start=fmpq_poly([1]))
    _require_within(norm, points)
    polys = []
    for point in points:
        at_point = norm.weight_at(Number(point))
        with balls.precision(bits or 0):
            weight = (
                balls.lower(constants.enclose(at_point, bits)) if bits else exact.rational(at_point)
            )
        if weight is None or weight <= 0:
            raise Rejected(
                f"the weight at {balls.show(point)} must be positive, and exact or rounded"
            )
        limits.cap("bits", len(points) ** 2 * weight.height_bits() // 16)
        others = vanishing // (T + (centre - point))
        polys.append(others * round_up(1 / (weight * abs(others(point - centre))), bits))
    return Basis(polys, centre, sum)


def _sizes(basis: Basis, polys: list[fmpq_poly], bits: int | None) -> fmpq_poly:
    """The polynomial whose k-th coefficient is the size of the k-th coefficients of `polys`."""
    unit = reduce(fmpz.lcm, (poly.denom() for poly in polys))
    pay(len(polys), unit.bit_length())
    rows = [(poly.numer() * (unit // poly.denom())).coeffs() for poly in polys]
    sizes = [basis.size(map(abs, column)) for column in zip_longest(*rows, fillvalue=fmpz(0))]
    return fmpq_poly([round_up(fmpq(size, unit), bits) for size in sizes])


def _reverse(poly: fmpq_poly, degree: int) -> fmpq_poly:
    coefficients = poly.numer().coeffs()
    return fmpq_poly([0] * (degree + 1 - len(coefficients)) + coefficients[::-1], poly.denom())


def rational_line(line: Line) -> tuple[fmpq, fmpq]:
    match line:
        case Number(slope), Number(shift):
            return slope, shift
    raise Unsupported("the arguments of q on the two sides must be related by rational numbers")


def _local(comparison: Comparison, basis: Basis, frame: fmpq_poly) -> list[fmpq_poly]:
    """What the left-hand norm sees of each basis polynomial at x = frame(t)."""
    (slope, shift), polys = rational_line(comparison.to_right()), basis.polys
    line = slope * frame + shift - basis.centre
    height = max(poly.numer().height_bits() for poly in polys)
    growth = max(line.numer().height_bits() + 1, line.denom().bit_length())
    pay(len(polys), height + len(polys) * growth)
    if comparison.left.order > comparison.right.order:
        stretch, _ = rational_line(comparison.right.argument)
        polys = [poly.derivative() / stretch for poly in polys]
    return [poly(line) for poly in polys]


def majorant(
    comparison: Comparison, bases: list[Basis], frame: fmpq_poly, bounded: bool, bits: int | None
) -> fmpq_poly:
    """P such that |q| or |q'| at x = frame(t) is at most P(t) times the right-hand norm.

    That holds for t in [0, 1] if `bounded`, and else for t ≥ 0: expand in t^k·(1 - t)^(n - k), or
    in t^k, and bound each coefficient. With three bases, the chord is taken out first and its
    ends are bounded in the last two, which leaves a loss of second order in the cell's width.
    """
    first, degree = bases[0], len(bases[0].polys) - 1
    polys, chord = _local(comparison, first, frame), fmpq_poly()
    if not bounded:
        return _sizes(first, polys, bits)
    if len(bases) > 1:
        start, end = (
            _sizes(basis, _local(comparison, basis, fmpq_poly([frame(t)])), bits)
            for t, basis in enumerate(bases[1:])
        )
        chord = start * (1 - T) + end * T
        polys = [poly - poly[0] * (1 - T) - poly(1) * T for poly in polys]
    sizes = _sizes(first, [_reverse(poly, degree)(T + 1) for poly in polys], bits)
    return chord + _reverse(sizes(T - 1), degree)
