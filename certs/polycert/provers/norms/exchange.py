"""The polynomial with the largest value or slope at a point, among those of weighted sup 1.

Any d + 1 points of the set bound that optimum from above, by Lagrange's formula. Each sweep
interpolates the signs that attain the bound, and exchanges points for the peaks that exceed 1.
"""

from collections.abc import Sequence
from itertools import pairwise
from math import prod
from typing import NamedTuple

from flint import arb, arb_poly, fmpq

from polycert.numerics.peaks import Curve, Peak, peaks
from polycert.numerics.rounding import chebyshev_mesh, halfway
from polycert.provers.norms import curves
from polycert.provers.norms.weight_mesh import WeightedRegion, within

_SWEEPS = 80


class Extremal(NamedTuple):
    """`poly`, in powers of y - centre, has norm 1. `samples` prove that it is nearly the best."""

    poly: arb_poly
    centre: fmpq
    samples: list[fmpq]
    points: list[fmpq]  # where a search nearby should start
    tolerance: fmpq


def midpoints(poly: arb_poly) -> arb_poly:
    return arb_poly([coefficient.mid() for coefficient in poly.coeffs()])


class _Reference:
    """Points with their barycentric weights, and their shares of the functional."""

    def __init__(
        self, points: Sequence[fmpq], weight: Curve, centre: fmpq, at: arb, order: int
    ) -> None:
        self.points, self.weight, self.centre = list(points), weight, centre
        self.offsets = [arb(point - centre) for point in points]
        self.costs = [1 / weight(point) for point in points]
        slope = arb_poly.from_roots(self.offsets).derivative()
        self.scales = [1 / slope(offset).mid() for offset in self.offsets]
        self.shares = self.lagrange(at)
        if order:
            poles = [1 / (at - offset) for offset in self.offsets]
            total = sum(poles)
            self.shares = [c * (total - pole) for c, pole in zip(self.shares, poles, strict=True)]

    def lagrange(self, at: arb) -> list[arb]:
        distances = [(at - offset).mid() for offset in self.offsets]
        whole = prod(distances)
        return [whole * b / distance for b, distance in zip(self.scales, distances, strict=True)]

    def bound(self) -> arb:
        pairs = zip(self.shares, self.costs, strict=True)
        return sum((abs(share) * cost for share, cost in pairs), arb(0)).mid()

    def interpolant(self) -> arb_poly:
        pairs = zip(self.shares, self.costs, strict=True)
        values = [cost if share.mid() > 0 else -cost for share, cost in pairs]
        return midpoints(arb_poly.interpolate(self.offsets, values, algorithm="newton"))

    def offer(self, point: fmpq) -> None:
        """Give `point` the share that lowers the bound most: a weighted median frees one point."""
        offset, cost = arb(point - self.centre), 1 / self.weight(point)
        values = self.lagrange(offset)
        turns = [(arb(0), cost, -1)] + [
            ((share / value).mid(), abs(value) * price, i)
            for i, (share, value, price) in enumerate(
                zip(self.shares, values, self.costs, strict=True)
            )
        ]
        turns.sort(key=lambda turn: turn[0])
        remaining = sum(turn[1] for turn in turns) / 2
        for taken, mass, leaving in turns:  # noqa: B007
            if (remaining := (remaining - mass).mid()) <= 0:
                break
        if leaving < 0:
            return
        old = self.offsets[leaving]
        self.shares = [c - taken * value for c, value in zip(self.shares, values, strict=True)]
        pairs = zip(self.scales, self.offsets, strict=True)
        scale = self.scales[leaving] / values[leaving]
        self.scales = [b * (x - old) / (x - offset) for b, x in pairs]
        self.points[leaving], self.offsets[leaving], self.costs[leaving] = point, offset, cost
        self.shares[leaving], self.scales[leaving] = taken, scale


class Exchange:
    def __init__(self, regions: list[WeightedRegion]) -> None:
        self.regions, self.weight, self.centre = regions, regions[0].weight, regions[0].mode

    def _peaks(
        self, poly: arb_poly, points: list[fmpq], tolerance: fmpq, alternating: bool
    ) -> list[Peak]:
        """Unless the signs alternate, a gap between the points may hide several hills."""
        size, found = curves.size_of(poly, self.weight, fmpq(1), -self.centre), []
        for region in self.regions:
            span, marks = region.span, [region.low, *within(points, region.span), region.high]
            gaps = [(a, b) for a, b in pairwise(marks) if a < b]
            places = [halfway(a, b, span.integers) for a, b in gaps]
            if span.integers:
                # Neighbouring points are equally high, and so hide the hills beside them.
                places += [end for a, b in gaps for end in (a + 1, b - 1)]
            for a, b in gaps[:1] + gaps[-1:]:
                places += chebyshev_mesh(a, b, 3 if region.flat else 12)
            mesh = span.mesh(marks + places + (region.coarse if alternating else region.fine))
            found += peaks(size, mesh, span.integers, tolerance, floor=arb(1))
        return sorted(found, reverse=True)

    def solve(self, at: fmpq, order: int, start: list[fmpq], tolerance: fmpq) -> Extremal:
        # A hair to the side, no share is exactly zero, and so every sign is determined.
        hair = (start[-1] - start[0] + int(len(start) == 1)) * tolerance / 3**20
        offset, points = arb(at + hair - self.centre).mid(), start
        own = [at] if any(t.span.holds(at) for t in self.regions) and self.weight(at) > 0 else []
        best: tuple[arb, arb_poly] | None = None
        for _ in range(_SWEEPS):
            reference = _Reference(points, self.weight, self.centre, offset, order)
            poly = reference.interpolant()
            found = self._peaks(poly, sorted(points + own), tolerance / 16, not (order or own))
            poly *= 1 / (found[0].value * (1 + tolerance / 8))  # a peak may be that much higher
            value = abs((poly.derivative() if order else poly)(offset)).mid()
            if best is None or value > best[0]:
                best = value, poly
            if reference.bound() < best[0] * (1 + tolerance):
                break
            excess = [peak.place for peak in found if peak.value > 1 + tolerance / 4]
            for point in excess + ([] if order else own):
                if point not in reference.points:
                    reference.offer(point)
            points, before = sorted(reference.points), points
            if points == before:
                break
        return Extremal(poly if best is None else best[1], self.centre, points, points, tolerance)
