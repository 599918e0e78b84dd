"""Integrals by adaptive Gauss rules, with an estimate of the error."""

import heapq
import math
from itertools import pairwise

from mpmath import mp
from numpy.polynomial.legendre import leggauss

from audit.arithmetic import CannotJudge, Estimate, NoValue, Real
from audit.sets import Height

ACCURACY = 1e-10  # as a share of the integral of |f|
MOST_SPLITS = 1500
GAUSS = list(zip(*(column.tolist() for column in leggauss(10)), strict=True))
# Off the round numbers, at which a harmless singularity may sit.
STEPS = [1.0137 * step for step in (1, 2, *(4.0**power for power in range(1, 70)))]
NEAR = 64


def integral(f: Height, precise: Height, low: float, high: float, cuts: list[float]) -> Estimate:
    """`precise` is `f` again, for points so near a singularity that floats would cancel."""
    if low >= high:
        return Estimate(0)
    anchors = {x for x in (low, 0.0, high) if low <= x <= high and math.isfinite(x)}
    centres = {0.0, *(x for x in anchors if abs(x) > 16)}
    marks = {x + sign * step for x in centres for step in STEPS for sign in (-1, 1)}
    sizes = {x: abs(x * f(x)) for x in marks if low < x < high and x not in anchors}
    infinities = {sign for x in anchors for sign in _poles(precise, x, low, high)}
    rest = 0
    for end in (low, high):
        if math.isinf(end):
            last, before = (math.copysign(step, end) for step in (STEPS[-1], STEPS[-11]))
            if last not in sizes or before not in sizes:
                raise CannotJudge("an integral that starts too far out")
            if sizes[last] >= sizes[before] * (1 - 1e-6) > 0:
                infinities.update(mp.sign(f(last / step)) for step in STEPS[:12])
            rest += 100 * sizes[last]
    if infinities - {1}:
        raise NoValue
    if infinities:
        return Estimate(mp.inf)
    slight = max(sizes.values(), default=0) * ACCURACY**2

    def matters(x: float) -> bool:
        return x not in sizes or sizes[x] > slight or abs(x) < NEAR

    edges = sorted({*anchors, *sizes, *(x for x in cuts if low < x < high)})
    total, error = _adaptive(f, [ends for ends in pairwise(edges) if any(map(matters, ends))])
    return Estimate(mp.mpf(total), error + rest)


def _poles(f: Height, x: float, low: float, high: float) -> list[Real]:
    """The sign of f on each side of x at which it grows as fast as 1/distance."""
    signs = []
    for side in (-1, 1):
        near, far = (x + side * step * max(1, abs(x)) for step in (1e-13, 1e-10))
        if low < far < high and abs((near - x) * f(near)) >= 0.999 * abs((far - x) * f(far)) > 0:
            signs.append(mp.sign(f(near)))
    return signs


def _adaptive(f: Height, panels: list[tuple[float, float]]) -> tuple[Real, Real]:
    """Halve the panel with the largest error until the errors are small together."""

    def entry(low: float, high: float, both: Real) -> tuple:
        middle = (low + high) / 2
        left, right = _gauss(f, low, middle), _gauss(f, middle, high)
        return -abs(left + right - both), low, high, left, right

    wide = [(low, high) for low, high in panels if not _is_narrow(low, high)]
    heap = sorted(entry(low, high, _gauss(f, low, high)) for low, high in wide)
    done: list[tuple] = []
    for splits in range(MOST_SPLITS):
        if splits % 8 == 0:
            size = sum(abs(left) + abs(right) for *_, left, right in heap + done)
            if -sum(each[0] for each in heap) <= ACCURACY * size:
                break
        if heap:
            _, low, high, left, right = worst = heapq.heappop(heap)
            if _is_narrow(low, high):
                done.append((-abs(worst[3]) - abs(worst[4]), *worst[1:]))
            else:
                heapq.heappush(heap, entry(low, (low + high) / 2, left))
                heapq.heappush(heap, entry((low + high) / 2, high, right))
    error = ACCURACY * size - sum(each[0] for each in heap + done)
    if error > 1e-5 * size:
        raise CannotJudge("an integral that does not settle")
    return sum(left + right for *_, left, right in heap + done), error


def _is_narrow(low: float, high: float) -> bool:
    return high - low < 1e-13 * max(abs(low), abs(high), 1e-30)


def _gauss(f: Height, low: float, high: float) -> Real:
    middle, half = (high + low) / 2, (high - low) / 2
    return half * sum(weight * f(middle + node * half) for node, weight in GAUSS)
