"""Estimates of the largest value of an expression, by sampling and local refinement."""

from collections.abc import Iterator
from contextlib import suppress
from math import cos, pi
from typing import NamedTuple

from flint import arb, fmpq

from polycert.numerics.rounding import approximate, exponent, to_multiple
from polycert.provers.reals.sampling import Sample
from polycert.provers.reals.split_points import BITS, PLACE_BITS
from polycert_checker.enclosures.terms import Terms
from polycert_checker.errors import Rejected
from polycert_checker.forms import sets
from polycert_checker.numbers import balls
from polycert_grammar.tree import Node

_APPROACH = (10, 12, 16, 20, 24, 32, 48, 64, 128, 256)
_MAX_REFINED = 64


class Peak(NamedTuple):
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
        shares = [fmpq(round(2**19 * (1 - cos(pi * k / count))), 2**20) for k in range(count)]
        points |= {low + (high - low) * share for share in shares}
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


class Landscape:
    """An expression in one variable, with values good to `accuracy` bits."""

    def __init__(self, expression: Node, variable: str, accuracy: int) -> None:
        terms = Terms()
        self._term = terms.read(expression, {variable: terms.variable})
        self._accuracy, self._bits = accuracy, max(BITS, 2 * accuracy)
        self._degree = max((x.poly.degree() for x in self._term.parts() if x.poly), default=0)

    def at(self, point: fmpq) -> Peak | None:
        bits, found = self._bits + max(exponent(point), 0) // 64 * 128, None
        for working in (bits, 2 * bits, 8 * bits, 32 * bits):
            with balls.precision(working):
                try:
                    found = Sample(point).value(self._term)
                except balls.TooLarge:
                    break
                except Rejected:
                    if working > 2 * bits:
                        break
                    continue
            if found.rel_accuracy_bits() >= self._accuracy:
                return Peak(found.mid(), point)
        return Peak(arb(0), point) if found is not None and abs(found) < 2.0**-1000 else None

    def highest(self, piece: sets.Piece) -> Peak | None:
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

    def climb(self, start: fmpq, piece: sets.Piece) -> Peak | None:
        """The top of the hill that `start` is on, however narrow that is."""
        if (best := self.at(start)) is None:
            return None
        low, high = span(piece)

        def beside(peak: Peak, offset: fmpq) -> Iterator[Peak]:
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

    def _refined(self, left: Peak, best: Peak, right: Peak, integers: bool) -> Peak:
        """Narrow a bracket by the vertices of parabolas, with golden sections between."""
        for turn in range(6 * self._accuracy):
            before, after = best.point - left.point, right.point - best.point
            if before * after == 0:
                break
            with balls.precision(self._bits):
                rise, fall = best.value - left.value, best.value - right.value
                slack = rise * (after / before) + fall * (before / after)
                if slack * 2**self._accuracy <= abs(best.value):
                    break
                wider = after if after > before else -before
                move = wider * fmpq(3, 8)
                if turn % 4 != 3:
                    with suppress(Rejected):
                        vertex = (rise * after**2 - fall * before**2) / (
                            rise * after + fall * before
                        )
                        move = balls.midpoint(vertex / 2)
                    move = move if abs(move) * 2**10 > abs(wider) else wider / 2**10
            unit = fmpq(1) if integers else fmpq(2) ** (exponent(move) - 24)
            point = to_multiple(best.point + move, unit)
            if point in (left.point, best.point, right.point):
                point = best.point + (unit if wider > 0 else -unit)
            if not left.point < point < right.point or (trial := self.at(point)) is None:
                break
            if trial.value > best.value:
                left, best, right = (
                    (best, trial, right) if point > best.point else (left, trial, best)
                )
            else:
                left, right = (left, trial) if point > best.point else (trial, right)
        return best
