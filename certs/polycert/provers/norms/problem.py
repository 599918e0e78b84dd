"""A comparison without its constant, made ready for numerical search."""

import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cached_property, lru_cache, partial

from flint import arb, arb_mat, arb_poly, fmpq, fmpq_poly

from polycert.numerics.peaks import Curve
from polycert.numerics.rounding import halfway, to_tolerance
from polycert.provers.norms import curves
from polycert.provers.norms.exchange import Exchange, Extremal, midpoints
from polycert.provers.norms.medians import Medians
from polycert.provers.norms.weight_mesh import (
    Span,
    Unbounded,
    WeightedRegion,
    is_even,
    leja_points,
    span_of,
)
from polycert.provers.norms.weight_minorants import floors
from polycert.search import Unproved
from polycert_checker.enclosures import weight_moments
from polycert_checker.errors import Unsupported
from polycert_checker.forms.weights import FLAT
from polycert_checker.numbers import balls
from polycert_checker.rules.norms import bases, means
from polycert_checker.rules.norms.sampling import frame_of
from polycert_checker.rules.norms.statement import Comparison
from polycert_grammar.tree import op


class NoConstant(Exception):
    """The left-hand norm is infinite for `poly`, or the right-hand one is 0.

    `poly` is in y, as the right-hand norm sees it. None stands for q = 1, under a norm of q'.
    """

    def __init__(self, poly: fmpq_poly | None, infinite: bool) -> None:
        self.poly, self.infinite = poly, infinite


class Problem:
    """All is in the right-hand variable y = slope·x + shift. Use it at `bits` of precision."""

    def __init__(self, comparison: Comparison, accuracy: int) -> None:
        self.comparison, self.accuracy = comparison, accuracy
        _, left, _, right = comparison
        self.degree, self.order = comparison.inner_degree(), left.order - right.order
        self.slope, self.shift = bases.rational_line(comparison.to_right())
        self.tolerance = fmpq(1, 2**accuracy)
        self.bits = 2 * accuracy + 96 + (3 if right.kind == "sup" else 5) * self.degree
        self.loss = fmpq(0)  # of the right-hand norm, when floors stand in for its weight
        self.floors: list[means.Part] = []
        self._bases: dict[str, bases.Basis] = {}
        with balls.precision(self.bits):
            self._survey()
            self.parts = self._parts() if right.kind == "integral" else (FLAT, [])

    def _survey(self) -> None:
        _, left, _, right = self.comparison
        spans = [span_of(piece, True, self.accuracy) for piece in right.pieces]
        if any(a is not None and b is not None and a > b for a, b, _ in spans):
            raise Unproved("the points of the right-hand set must be rational")
        try:
            degree = self.degree + (right.kind != "sup")
            self.right = [
                WeightedRegion(right.weight, span, degree, self.accuracy) for span in spans
            ]
        except Unbounded:
            raise Unproved(
                "the right-hand norm is infinite for some polynomials of this degree; "
                "lower the degree, or bound the set"
            ) from None
        self.leja = leja_points(self.right, self.degree + 1)
        if len(self.leja) <= self.degree:
            zeros = [fmpq_poly([-point, 1]) for point in self.leja]
            raise NoConstant(math.prod(zeros, start=fmpq_poly([1])), infinite=False)
        spans = [span_of(piece, False, self.accuracy) for piece in left.pieces]
        try:
            degree = max(self.degree - self.order, 0) + (left.kind != "sup")
            self.left = [WeightedRegion(left.weight, span, degree, self.accuracy) for span in spans]
        except Unbounded:
            raise NoConstant(fmpq_poly([0, 1]) ** self.degree, infinite=True) from None
        # Powers of y lose bits on a set that is narrow for its distance from their centre.
        width = self.leja[-1] - self.leja[0]
        origin = self.right[0].mode if right.kind == "sup" else 0
        if width > 0:
            self.bits += self.degree * (abs(self.leja[0] - origin) / width).floor().bit_length()

    @cached_property
    def is_symmetric(self) -> bool:
        """Whether a left-hand sup over x >= 0 has the same best constant, by q(-x)."""
        _, left, _, right = self.comparison
        sides = [[region.span for region in regions] for regions in (self.left, self.right)]
        return (
            left.kind == "sup"
            and self.shift == 0
            and not self.floors
            and is_even(op("*", left.weight, right.weight))
            and not any(span.integers for spans in sides for span in spans)
            and all(spans[::-1] == [span.mirrored() for span in spans] for spans in sides)
        )

    @cached_property
    def window(self) -> tuple[int, int]:
        return int(self.right[0].low), int(self.right[0].high)

    def _parts(self) -> tuple[weight_moments.Weight, list[means.Part]]:
        with suppress(Unsupported):
            return means.closed_parts(self.comparison.right, self.bits)
        # Each digit more costs floors, and each floor a side claim.
        self.tolerance = self.loss = fmpq(1, 10**4 if self.accuracy <= 48 else 10**9)
        self.floors = floors(self.right, self.degree, self.loss)
        self.bits += max(part.poly.numer().height_bits() for part in self.floors)
        return FLAT, self.floors

    @cached_property
    def oracle(self) -> Exchange | Medians:
        right = self.comparison.right
        if right.kind == "sup":
            return Exchange(self.right)
        if right.kind == "sum":
            first, last = self.window
            up_to = means.partial_sums(right, self.degree, first, last)
            whole = arb_mat([up_to(fmpq(last + 1))])
            return Medians(self.right, lambda cut: arb_mat([up_to(cut)]), whole, fmpq(first))
        weight, parts = self.parts
        table = partial(means.part_moments, weight, cuts=[], degree=self.degree)
        totals = [arb_mat(1, self.degree + 1)]
        for part in parts:
            totals.append(totals[-1] + table(part))

        @lru_cache(maxsize=4096)
        def moments(cut: fmpq) -> arb_mat:
            for part, total in zip(parts, totals, strict=False):
                if part.low is not None and cut <= part.low:
                    return total
                if part.high is None or cut < part.high:
                    return total + table(part._replace(high=cut))
            return totals[-1]

        return Medians(self.right, moments, totals[-1], weight.centre)

    @cached_property
    def start(self) -> list[fmpq]:
        if self.comparison.right.kind == "sup":
            return self.leja
        if self.comparison.right.kind == "sum":
            return [point + fmpq(1, 2) for point in self.leja[1:]]
        return [halfway(a, b) for a, b in zip(self.leja, self.leja[1:], strict=False)]

    @cached_property
    def anchor(self) -> Extremal:
        """The polynomial that grows fastest far away. Its samples are well spread."""
        far = self.leja[-1] + 1000 * (self.right[-1].high - self.right[0].low + 1)
        return self.oracle.solve(far, 0, self.start, fmpq(1, 100))

    def solve(self, x: fmpq, start: Sequence[fmpq], tolerance: fmpq) -> Extremal:
        order = min(self.order, self.degree)
        return self.oracle.solve(self.slope * x + self.shift, order, list(start), tolerance)

    @property
    def proof_bits(self) -> int:
        return self.accuracy + 16 if self.comparison.right.kind == "sup" else self.bits

    @cached_property
    def _sampler(self) -> Callable[[Sequence[fmpq]], bases.Basis]:
        right = self.comparison.right
        if right.kind == "sup":
            return partial(bases.point_basis, right, self.degree, bits=self.proof_bits)
        if right.kind == "sum":
            return means.sum_sampler(right, self.degree, *self.window, self.bits)
        return means.integral_sampler(*self.parts, self.degree, self.bits)

    def majorant(
        self,
        span: Span,
        rows: list[list[fmpq]],
        comparison: Comparison | None = None,
        exact: bool = False,
    ) -> fmpq_poly:
        """The checker's bound on a cell, which may be in the variable of another comparison."""
        if exact:
            used = [bases.point_basis(self.comparison.right, self.degree, r, None) for r in rows]
        else:
            for row in rows:
                if str(row) not in self._bases:
                    self._bases[str(row)] = self._sampler(row)
            used = [self._bases[str(row)] for row in rows]
        frame, bounded = frame_of(span.low, span.high), None not in (span.low, span.high)
        bits = None if exact else self.proof_bits
        return bases.majorant(comparison or self.comparison, used, frame, bounded, bits)

    def seen(self, extremal: Extremal) -> Curve:
        """What the left-hand norm sees of a polynomial at each x."""
        poly = extremal.poly * arb(1 - 3 * self.loss)
        if self.order:
            poly = poly.derivative() * (1 / curves.number(self.comparison.right.argument.slope))
        return curves.size_of(poly, self.left[0].weight, self.slope, self.shift - extremal.centre)

    def image(self, span: Span) -> Span:
        ends = [None if end is None else self.slope * end + self.shift for end in span[:2]]
        low, high = ends if self.slope > 0 else ends[::-1]
        return Span(low, high, span.integers and self.slope.q == self.shift.q == 1)

    def polynomial(self, extremal: Extremal, x: fmpq, tolerance: arb) -> fmpq_poly:
        """The extremal q, with short coefficients that change neither norm by `tolerance`."""
        right = self.comparison.right
        far = abs(extremal.centre).ceil().bit_length()
        with balls.precision(2 * self.bits + far * self.degree):
            slope, shift = map(curves.number, right.argument)
            # Arb drops digits that radii would blur, and this change of variable needs them all.
            poly = midpoints(extremal.poly)(
                midpoints(arb_poly([-shift / slope - extremal.centre, 1 / slope]))
            )
        # The size of each power in both norms, judged at the points where it matters.
        extent = 1 if right.kind == "sup" else self.right[0].high - self.right[0].low + 1
        gauges = [(y, self.right[0].weight(y) * extent) for y in self.leja]
        if (seen := self.seen(extremal)(x)) > 0:
            gauges.append((self.slope * x + self.shift, self.left[0].weight(x) / seen))
        least = abs(slope) * (self.leja[-1] - self.leja[0]) / 100 if self.degree else arb(1)
        logs = [
            (curves.logarithm(abs(slope * y + shift).max(least).mid()), curves.logarithm(size))
            for y, size in gauges
        ]
        coefficients = []
        for k, coefficient in enumerate(poly.coeffs()):
            size = max(k * reach + weight for reach, weight in logs)
            within = tolerance * arb(-size).exp() / (100 * (self.degree + 1) ** (1 + self.order))
            coefficients.append(to_tolerance(coefficient.mid(), within))
        rounded = fmpq_poly(coefficients)
        return rounded.integral() if right.order else rounded
