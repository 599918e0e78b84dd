"""Samples of a sum or an integral: those of p·w between cuts, whose sizes add to at most it."""

from collections.abc import Callable, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

from flint import fmpq, fmpq_poly

from polycert_checker import limits
from polycert_checker.enclosures import weight_moments
from polycert_checker.errors import Rejected, Unsupported
from polycert_checker.forms.sets import rounded
from polycert_checker.forms.weights import split_weight
from polycert_checker.numbers import balls, constants, exact, matrix_inverse
from polycert_checker.rules.norms.bases import Basis, T, pay, require_increasing
from polycert_checker.rules.norms.statement import Norm, X
from polycert_grammar.tree import Number

Sampler = Callable[[Sequence[fmpq]], Basis]


class Part(NamedTuple):
    """From `low` to `high`, `poly` times a weight is at most w in size. None is infinite."""

    low: fmpq | None
    high: fmpq | None
    poly: fmpq_poly


def closed_parts(norm: Norm, bits: int) -> tuple[weight_moments.Weight, list[Part]]:
    """w itself, on each piece of the set with its ends rounded inwards."""

    ends = [
        (rounded(each.low, balls.upper, bits), rounded(each.high, balls.lower, bits))
        for each in norm.pieces
    ]
    ends.sort(key=lambda pair: (pair[0] is not None, pair[0] or 0))
    rest, weight = split_weight(norm.weight, X.id, ends[0][0])
    if (poly := exact.polynomial(rest, X.id)) is None:
        raise Unsupported("the weight is no polynomial times exp(-a*abs(x - s)^g), so give floors")
    return weight, [Part(low, high, poly) for low, high in ends]


def part_moments(
    weight: weight_moments.Weight, part: Part, cuts: Sequence[fmpq], degree: int
) -> matrix_inverse.Matrix:
    """Row i holds the part's moments between cuts i - 1 and i, about the weight's centre."""
    low, high, poly = part
    cuts = [cut if low is None else max(cut, low) for cut in cuts]
    cuts = [cut if high is None else min(cut, high) for cut in cuts]
    top = degree + max(poly.degree(), 0)
    table = weight_moments.moments(weight, [low, *cuts, high], top)
    if poly.is_one():
        return table
    balls.spend((len(cuts) + 10) * (top + 1) ** 2)
    limits.spend(limits.cap("bits", (top + 1) ** 2 * weight.centre.height_bits()) // 200)
    poly = poly(T + weight.centre)
    rows = [(poly * T**k).coeffs() for k in range(degree + 1)]
    padded = [row + [fmpq(0)] * (top + 1 - len(row)) for row in rows]
    return table * matrix_inverse.Matrix(padded).transpose()


def integral_sampler(
    weight: weight_moments.Weight, parts: list[Part], degree: int, bits: int
) -> Sampler:
    ends = [end for part in parts for end in (part.low, part.high)]
    finite = ends[ends[:1] == [None] : len(ends) - (ends[-1:] == [None])]
    known = [end for end in finite if end is not None]
    if not parts or finite != sorted(known):
        raise Rejected("the parts of the integral must be in order, and must not overlap")

    def sampler(cuts: Sequence[fmpq]) -> Basis:
        require_increasing(cuts, degree)
        with balls.precision(bits):
            first, *others = (part_moments(weight, part, cuts, degree) for part in parts)
            return _dual_basis(sum(others, first), weight.centre)

    return sampler


def partial_sums(
    norm: Norm, degree: int, first: int, last: int
) -> Callable[[fmpq], list[balls.Ball]]:
    """The moments about `first` up to a cut, with term j spread over [j, j + 1]."""
    ends, window = (Number(fmpq(first)), Number(fmpq(last))), range(first, last + 1)
    if first > last or not any(all(map(piece.contains, ends)) for piece in norm.pieces):
        raise Rejected("the window must be a range within that of the sum")
    size = (last - first + 1) * (limits.cap("degree", degree) + 1)
    limits.cap("bits", size * (balls.bits() + 512) // 16)
    balls.spend(20 * size)
    limits.spend(size * first.bit_length() // 500)
    terms = [balls.ball(constants.value(norm.weight, {X.id: fmpq(j)})) for j in window]
    totals = []
    for _ in range(degree + 1):
        totals.append(list(accumulate([*terms, balls.ball(0)], initial=balls.ball(0))))
        terms = [term * offset for offset, term in enumerate(terms)]

    def up_to(cut: fmpq) -> list[balls.Ball]:
        j, share = int(cut.floor()) - first, cut - cut.floor()
        return [total[j] * (1 - share) + total[j + 1] * share for total in totals]

    return up_to


def sum_sampler(norm: Norm, degree: int, first: int, last: int, bits: int) -> Sampler:
    with balls.precision(bits):
        up_to = partial_sums(norm, degree, first, last)

    def sampler(cuts: Sequence[fmpq]) -> Basis:
        require_increasing(cuts := [fmpq(first), *cuts, fmpq(last + 1)], degree + 2)
        with balls.precision(bits):
            pairs = pairwise(map(up_to, cuts))
            rows = [[b - a for a, b in zip(*pair, strict=True)] for pair in pairs]
            return _dual_basis(matrix_inverse.Matrix(rows), fmpq(first))

    return sampler


def _dual_basis(moments: matrix_inverse.Matrix, centre: fmpq) -> Basis:
    # The inverse is written in fractions, which are about as long as the moments' exponents.
    pay(moments.nrows(), int(max(abs(each.mid().man_exp()[1]) for each in moments.entries())))
    return Basis(
        [fmpq_poly(column) for column in matrix_inverse.spanning_columns(moments)], centre, max
    )
