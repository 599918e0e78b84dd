"""Polynomials above a function on the real line, with the convexity that the model asks for.

The least reference mean is a linear program with a constraint at every point. The simplex method
runs on its dual, exactly, and the points are refined around those of each optimum.
"""

from bisect import bisect_left
from collections.abc import Callable, Iterable
from itertools import pairwise
from math import perm, prod

from flint import fmpq, fmpq_mat, fmpq_poly

from polycert.numerics.rounding import exponent, magnitude, simplest, to_multiple
from polycert_checker import limits
from polycert_checker.forms.sets import Span
from polycert_checker.rules.models.sums import Sum, support

LARGEST_DEGREE = 16
REFINEMENTS, PIVOTS = 20, 400
BOX = fmpq(2) ** 60  # no coefficient is larger, in units of the function's size
MARGINS = (44, 36, 28, 20, 12, 6)  # in bits


class _Program:
    """The least Σ c_j·moments[j], with q above `target` and its derivative of the order >= 0."""

    def __init__(self, moments: list[fmpq], order: int, target: Callable[[fmpq], fmpq]) -> None:
        self.moments, self.order, self.target = moments, order, target
        self.size = len(moments)
        self.rows: list[list[fmpq]] = []  # each is a constraint, with its right side last
        self.floats: list[list[float]] = []
        self.places: list[fmpq | None] = []
        self.points: set[fmpq] = set()
        for j in range(self.size):
            side = -1 if moments[j] < 0 else 1
            self._add(None, [*(fmpq(side * (i == j)) for i in range(self.size)), -BOX])
        self.basis = list(range(self.size))
        for row in self.rows[:]:
            self._add(None, [*(-each for each in row[:-1]), -BOX])

    def _add(self, place: fmpq | None, row: list[fmpq]) -> None:
        largest = max(map(abs, row[:-1]))
        self.rows.append(row)
        self.floats.append([float(max(min(each / largest, BOX), -BOX)) for each in row])
        self.places.append(place)

    def include(self, points: Iterable[fmpq]) -> None:
        for y in sorted(set(points) - self.points):
            self.points.add(y)
            self._add(y, [*(y**j for j in range(self.size)), self.target(y)])
            if self.size > self.order:
                bend = [perm(j, self.order) * y ** max(j - self.order, 0) for j in range(self.size)]
                self._add(y, [*bend, fmpq(0)])

    def solve(self) -> list[fmpq]:
        import numpy as np

        table, size = np.array(self.floats), self.size
        for _ in range(PIVOTS):
            limits.spend(20 * size**2)
            matrix = fmpq_mat([self.rows[i][:-1] for i in self.basis])
            found = matrix.solve(fmpq_mat([self.rows[i][-1:] for i in self.basis])).entries()
            vector = np.array([*(-float(each) for each in found), 1.0])
            gaps = table @ vector - 2e-15 * (abs(table) @ abs(vector))
            gaps[self.basis] = 0
            if gaps[entering := int(gaps.argmax())] <= 0:
                break
            sides = fmpq_mat([self.moments, self.rows[entering][:-1]]).transpose()
            weights = matrix.transpose().solve(sides).tolist()
            offers = [(w / share, i) for i, (w, share) in enumerate(weights) if share > 0]
            if not offers:
                break
            self.basis[min(offers)[1]] = entering
        return list(found)

    def refine(self) -> None:
        """Halve the gaps next to each point of the basis, and those one further out."""
        points = sorted(self.points)
        for place in [self.places[i] for i in self.basis]:
            if place is not None:
                at = bisect_left(points, place)
                near = points[max(at - 2, 0) : at + 3]
                self.include((a + b) / 2 for a, b in pairwise(near))


def is_in(x: fmpq, span: Span) -> bool:
    low, high = span
    return (low is None or low <= x) and (high is None or x <= high)


def majorants(
    model: Sum, mean: fmpq, target: Callable[[fmpq], fmpq], marks: Iterable[fmpq]
) -> list[fmpq_poly]:
    """Unchecked candidates: plain fractions near the optimum, and it with ever wider margins.

    `marks` are the points at which the target bends or jumps.
    """
    low, high = support(model, mean)
    degree = min(LARGEST_DEGREE if model.degree is None else model.degree, LARGEST_DEGREE)
    degree -= degree % 2 * (high is None and degree > 1)
    moments = [fmpq(each(mean / model.terms)) for each in model.central_moments(max(degree, 2))]
    if moments[2] == 0:
        return [fmpq_poly([target(mean)])]
    unit = fmpq(2) ** (exponent(moments[2]) // 2)
    moments = [each / unit**j for j, each in enumerate(moments[: degree + 1])]
    near = [mean + unit * fmpq(j, 8) for j in range(-64, 65)]
    far = [mean + side * unit * fmpq(3, 2) ** j for j in range(6, 50) for side in (-1, 1)]
    ends = [end for end in (low, high) if end is not None]
    points = [x for x in (*near, *far, *ends, *marks) if is_in(x, (low, high))]
    size = magnitude(max(abs(target(x)) for x in [mean, *near[48:81]] if x in points))
    size = fmpq(2) ** exponent(size)
    program = _Program(moments, model.order, lambda y: target(mean + unit * y) / size)
    program.include((x - mean) / unit for x in points)
    for _ in range(REFINEMENTS):
        program.solve()
        program.refine()
    best = program.solve()
    scales = [fmpq(prod(range(1, j + 1, 2))) for j in range(degree + 1)]
    margin = fmpq_poly([(1 - j % 2) / scale for j, scale in enumerate(scales)])
    shapes = [
        [simplest(c - room / s, c + room / s) for c, s in zip(best, scales, strict=True)]
        for room in (fmpq(1, 2**12), fmpq(1, 2**18))
    ]
    for bits in MARGINS:
        fine = fmpq(1, 2 ** (bits + 2 * degree + 4))
        shapes.append([to_multiple(c + margin[j] / 2**bits, fine) for j, c in enumerate(best)])
    return [size * fmpq_poly(shape)(fmpq_poly([-mean, 1]) / unit) for shape in shapes]
