"""Estimates of the largest value of an expression, by sampling and local refinement."""

from collections.abc import Iterator
from typing import NamedTuple

from flint import arb, fmpq

from polycert.numerics.evaluation import Function
from polycert.numerics.peaks import NOWHERE, climb
from polycert.numerics.rounding import approximate, chebyshev_mesh, exponent, to_multiple
from polycert.provers.reals.split_points import PLACE_BITS
from polycert_checker.errors import Unsupported
from polycert_checker.forms import sets
from polycert_checker.numbers import balls
from polycert_grammar.tree import Node

_APPROACH = (10, 12, 16, 20, 24, 32, 48, 64, 128, 256)
_MAX_REFINED = 64
_CLOSENESS = 72  # bits of the place of a peak, which tell a kink at 0 from one just below


class Height(NamedTuple):
    """About the value at `point`. It is `growing` if values still rise towards an open end."""

    value: arb
    point: fmpq
    growing: bool = False


def span(piece: sets.Piece) -> tuple[fmpq | None, fmpq | None]:
    low, high = (None if end is None else approximate(end, PLACE_BITS) for end in piece[:2])
    if piece.integers:
        low = None if low is None else fmpq(low.ceil())
        high = None if high is None else fmpq(high.floor())
    return low, high


def grid(piece: sets.Piece, count: int) -> list[fmpq]:
    """Rising points of a piece, on every scale and crowding towards its ends."""
    low, high = span(piece)
    points = {fmpq(0), *(end for end in (low, high) if end is not None)}
    if low is not None and high is not None:
        points |= {*chebyshev_mesh(low, high, max(count, 1)), (low + high) / 2}
        for share in (fmpq(1, 2**k) for k in _APPROACH):
            points |= {
                low + min(high - low, fmpq(1)) * share,
                high - min(high - low, fmpq(1)) * share,
            }
    if low is None or high is None or high - low > 64:
        steps = [fmpq(m, 4) * fmpq(2) ** k for k in range(-6, 12) for m in (4, 5, 6, 7)]
        steps += [fmpq(2) ** (side * k) for k in _APPROACH for side in (1, -1)]
        for start in {fmpq(0), low or fmpq(0), high or fmpq(0)}:
            points |= {start + side * step for step in steps for side in (1, -1)}
    if piece.integers:
        points = {to_multiple(point) for point in points}
    ends = zip((low, high), piece[:2], piece[2:4], strict=True)
    blurred = {end for end, node, is_open in ends if node is not None and is_open}
    return sorted(
        point
        for point in points - blurred
        if (low is None or low <= point) and (high is None or point <= high)
    )


class Objective:
    """An expression in one variable, with values good to `accuracy` bits."""

    def __init__(self, expression: Node, variable: str, accuracy: int) -> None:
        self._function, self._accuracy = Function(expression, variable), accuracy
        if (term := self._function.term) is None:
            raise Unsupported("cells need functions of one variable, and sums with rational ends")
        self._degree = max((x.poly.degree() for x in term.parts() if x.poly), default=0)

    def at(self, point: fmpq) -> Height | None:
        value = self._function.accurately(point, bits=self._accuracy)
        return None if value is None else Height(value, point)

    def highest(self, piece: sets.Piece) -> Height | None:
        points = grid(piece, 48 + 6 * min(self._degree, 200))
        peaks = [peak for point in points if (peak := self.at(point)) is not None]
        if not peaks:
            return None
        best = max(peaks)
        for near, far in ((peaks[:1], peaks[1:2]), (peaks[-1:], peaks[-2:-1])):
            if near == [best] and far and self._is_outermost(best.point, piece):
                if 0 < best.value * 2**32 > far[0].value * (2**32 + 2**24):
                    return best._replace(growing=True)
                if far[0].value < best.value * 2**16 < 0:
                    return best._replace(value=arb(0))
        sampled = best
        humps = [
            (middle, left, right)
            for left, middle, right in zip(peaks, peaks[1:], peaks[2:], strict=False)
            if left.value <= middle.value > right.value
            and 3 * middle.value - left.value - right.value >= best.value - abs(best.value) / 64
        ]
        for middle, left, right in sorted(humps, reverse=True)[:_MAX_REFINED]:
            best = max(best, self._refined(left, middle, right, piece.integers))
        is_dust = sampled.value < best.value * 2**60 < 0
        return best._replace(value=arb(0)) if is_dust else best

    def _is_outermost(self, point: fmpq, piece: sets.Piece) -> bool:
        return point not in span(piece)

    def climb(self, start: fmpq, piece: sets.Piece) -> Height | None:
        """The top of the hill that `start` is on, however narrow that is."""
        if (best := self.at(start)) is None:
            return None
        low, high = span(piece)

        def beside(peak: Height, offset: fmpq) -> Iterator[Height]:
            for point in (peak.point - offset, peak.point + offset):
                is_inside = (low is None or low < point) and (high is None or point < high)
                yield (self.at(point) if is_inside else None) or peak

        offset = fmpq(1) if piece.integers else fmpq(2) ** (exponent(start) - 80)
        for _ in range(400):
            left, right = beside(best, offset)
            if max(left.value, right.value) <= best.value > min(left.value, right.value):
                return self._refined(left, best, right, piece.integers)
            best, offset = max(best, left, right), 2 * offset
        return best

    def _refined(self, left: Height, best: Height, right: Height, integers: bool) -> Height:
        closeness = max(self._accuracy + 8, _CLOSENESS)
        bits = 2 * closeness + 24

        def height(point: fmpq) -> arb:
            value = self._function.accurately(point, bits=bits)
            return NOWHERE if value is None else value

        with balls.precision(bits + max(exponent(best.point / (right.point - left.point)), 0)):
            start, tolerance = (height(best.point), best.point), fmpq(1, 2**closeness)
            top = climb(height, left.point, start, right.point, integers, tolerance)
        return max(best, Height(*top))
