"""A polynomial that is convex at the integers only, for the rule `rounding`.

Its second difference vanishes at pairs of adjacent integers, and it touches 0 at one more pair.
Each pair in turn moves to where the bound is least, until none can.
"""

from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import count
from math import isqrt

from flint import fmpq, fmpq_poly

from polycert_checker import limits
from polycert_checker.numbers import roots
from polycert_checker.rules.models.sums import Sum
from polycert_checker.rules.tails.binomial import vanishing

X = fmpq_poly([0, 1])
SWEEPS = 30


@lru_cache(maxsize=8)
def _double_sums(degree: int) -> list[fmpq_poly]:
    """The polynomials, up to this degree, whose second differences are 1, X, X², and so on."""
    sums: list[fmpq_poly] = []
    for power in range(2, degree + 1):
        *lower, leading = ((X + 2) ** power - 2 * (X + 1) ** power + X**power).coeffs()
        sums.append((X**power - _combined(lower, sums)) / leading)
    return sums


def _combined(coefficients: Sequence[fmpq], polys: Sequence[fmpq_poly]) -> fmpq_poly:
    return sum((c * poly for c, poly in zip(coefficients, polys, strict=False)), fmpq_poly())


def _pair(first: int) -> fmpq_poly:
    return (X - first) * (X - first - 1)


def _chord(poly: fmpq_poly, first: int, point: fmpq) -> fmpq:
    return poly(first) + (point - first) * (poly(first + 1) - poly(first))


def _functional(values: list[fmpq]) -> Callable[[fmpq_poly, int], list[fmpq]]:
    """The linear map with these values at the powers, applied to poly, X·poly and so on."""
    backwards = fmpq_poly(values[::-1])

    def apply(poly: fmpq_poly, terms: int) -> list[fmpq]:
        product = poly * backwards
        return [product[len(values) - 1 - shift] for shift in range(terms)]

    return apply


def _start(mean: fmpq, variance: fmpq, pairs: int, cells: range, spared: int) -> list[int]:
    """Pairs about as far apart as the Gauss nodes. None covers the cell next to the event."""
    spacing = max(2, isqrt(int((9 * variance / (pairs + 1)).floor())))
    span, zeros = spacing * (pairs - 1), list[int]()
    place = max(min(int(mean.floor()) - 1 - span // 2, cells.stop - 2 - span), cells.start)
    for _ in range(pairs):
        place = spared + 1 if spared - 1 <= place <= spared else place
        zeros += [place, place + 1]
        place += spacing
    return zeros


def _free_pair(centre: int, taken: set[int], first: int) -> list[int]:
    """The free cells on both sides of centre + 1/2, or else the lowest two."""
    below = (x for x in range(centre, first - 1, -1) if x not in taken)
    left = next(below, None)
    above = (x for x in count(first if left is None else centre + 1) if x not in taken)
    return [next(above) if left is None else left, next(above)]


@lru_cache(maxsize=256)
def best_pairs(
    model: Sum, mean: fmpq, end: fmpq, degree: int, at_first: bool, at_last: bool
) -> tuple[fmpq_poly, list[int]] | None:
    """For the tail that starts at `end`: the polynomial, and the integers at which it is tight.

    The second difference may have an unpaired zero `at_first` and `at_last` of its cells.
    """
    if (pairs := (degree - 2 - at_first - at_last) // 2) < 0 or (at_last and model.n is None):
        return None
    sums, size = _double_sums(degree), model.n or 2**256
    moments = [fmpq(moment(mean / model.terms)) for moment in model.central_moments(degree)]
    means = [_functional(moments)(poly(X + mean), 1)[0] for poly in sums]
    heights = [_chord(poly, int(end.floor()), end) for poly in sums]
    upper = end > mean
    lone, cells = X**at_first * (size - 2 - X) ** at_last, range(at_first, size - 1 - at_last)
    spared = int(end.ceil()) - 2 if upper else int(end.floor())
    zeros = _start(mean, moments[2], pairs, cells, spared)
    touch = (
        min(int(mean.floor()), int(end.ceil()) - 2) if upper else int(max(mean, end + 1).floor())
    )
    curvature, best = lone * vanishing(zeros), None
    for _ in range(SWEEPS):
        limits.spend(20 * degree**2)
        touch = min(max(touch, 0), size - 1)
        cost = _functional([m - _chord(p, touch, mean) for m, p in zip(means, sums, strict=True)])
        gain = _functional([h - _chord(p, touch, end) for h, p in zip(heights, sums, strict=True)])
        if gain(curvature, 1)[0] <= 0:
            break
        bound = cost(curvature, 1)[0] / gain(curvature, 1)[0]
        for index in range(0, len(zeros), 2):
            others = zeros[:index] + zeros[index + 2 :]
            rest = curvature // vanishing(zeros[index : index + 2])
            a, b = (x - bound * y for x, y in zip(cost(rest, 2), gain(rest, 2), strict=True))
            if a > 0:
                new = _free_pair(min(int((b / a).floor()), cells.stop - 2), {*others}, cells.start)
                moved = rest * vanishing(new)
                if (price := cost(moved, 1)[0]) < bound * (height := gain(moved, 1)[0]):
                    zeros, curvature, bound = sorted(others + new), moved, price / height
        if best is not None and bound >= best[0]:
            break
        best = bound, curvature, touch, zeros
        touch = int(((mean - bound * end) / (1 - bound)).floor()) if bound < 1 else touch
    if best is None:
        return None
    _, curvature, touch, zeros = best
    poly, hints = _combined(curvature.coeffs(), sums), sorted({*zeros, touch, touch + 1})
    poly -= poly % _pair(touch)
    while model.n is None and roots.negative_point(poly, fmpq(hints[-1]), None) is not None:
        hints.append(2 * hints[-1])  # past the last hint it may not dip even between integers
    return poly, hints
