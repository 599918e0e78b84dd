"""Markov's canonical points for exp(-|x|^g), in floating point.

The points are where a function of values ±1, orthogonal to a degree, changes sign. Against the
Lagrange basis of the points themselves, Newton's equations are diagonal and well scaled, so doubles
are enough at any degree. A point x is held as v = sgn(x)·|x|^min(g, 1), as x overflows for small g.
"""

import math
from contextlib import suppress
from functools import lru_cache

import numpy as np

from polycert.provers.approximation.interior_point import Floats
from polycert.search import Unproved

_GAUSS_NODES, _GAUSS_WEIGHTS = np.polynomial.legendre.leggauss(12)
_CONVERGED = 1e-9  # The step after one this small is below rounding error.
_NOISE = 1e-5  # A point that hardly matters may never settle better than this.
_NEWTON_STEPS = 40


def _log_distances(first: Floats, second: Floats, root: float) -> Floats:
    """log |x - y| for every pair, or 0 where they are the same point."""
    with np.errstate(divide="ignore", invalid="ignore"):
        if root > 0.05:
            left, right = (np.sign(v) * np.abs(v) ** (1 / root) for v in (first, second))
            logs = np.log(np.abs(left[:, None] - right))
        else:
            left, right = np.log(np.abs(first))[:, None] / root, np.log(np.abs(second)) / root
            ratio = np.outer(np.sign(first), np.sign(second)) * np.exp(-np.abs(left - right))
            logs = np.maximum(left, right) + np.log1p(-ratio)
    return np.where(np.isfinite(logs), logs, 0.0)


def _log_density(points: Floats, power: float) -> Floats:
    """The logarithm of w·dx/dv, up to a constant."""
    size = np.maximum(np.abs(points), 1e-300)
    return (1 / power - 1) * np.log(size) - size if power < 1 else -(size**power)


def _quadrature(changes: Floats, power: float) -> tuple[Floats, Floats]:
    """Gauss panels that end at the sign changes, and shrink towards the kink of w at 0."""
    steep = max(power, 1)
    top = float(np.abs(changes).max()) ** steep
    scale = 1 + (top / min(power, 1)) ** (1 / 3) + math.sqrt(top) * (power < 0.5)
    beyond = np.linspace(0, 1, 13)[1:] ** 1.5 * (40 + 14 * scale)
    tails = [
        sign * (abs(end) ** steep + beyond) ** (1 / steep)
        for sign, end in ((-1, min(changes[0], 0)), (1, max(changes[-1], 0)))
    ]
    graded = (3 / min(power, 1)) ** (1 / steep) * 0.4 ** np.arange(18)
    cuts = np.unique(np.concatenate([changes, *tails, graded, -graded, [0]]))
    parts = math.ceil(0.7 / math.sqrt(power))
    cuts = np.interp(np.arange(parts * (len(cuts) - 1) + 1) / parts, np.arange(len(cuts)), cuts)
    halves = np.diff(cuts)[:, None] / 2
    nodes = cuts[:-1, None] + halves * (1 + _GAUSS_NODES)
    return nodes.ravel(), (halves * _GAUSS_WEIGHTS).ravel()


def _newton_step(free: Floats, jump: float, power: float, parity: int | None) -> Floats:
    """How far to move each free point: ∫ sign·L_j·w over twice the density there.

    With a parity, the points stand for pairs ±x, and L_j is x^parity times a polynomial in x².
    """
    root = min(power, 1)
    nodes, weights = _quadrature(np.sort(np.append(free, jump)), power)
    if parity is not None:
        nodes, weights = nodes[nodes > 0], weights[nodes > 0]
    places = np.concatenate([free, nodes])
    distances = _log_distances(free, places, root)
    logs = _log_density(places, power)
    if parity is not None:
        distances += _log_distances(-free, places, root)
        logs += parity * np.log(places) / root
    logs = logs + distances.sum(axis=0) - distances
    sizes = np.exp(np.minimum(logs[:, len(free) :] - np.diag(logs)[:, None], 300))
    signs = np.sign(nodes - free[:, None]) * np.outer(np.sign(free - jump), np.sign(nodes - jump))
    return np.asarray((sizes * signs) @ weights / 2)


@np.errstate(all="ignore")  # a start that diverges is reported as such
def _solve(free: Floats, jump: float, power: float, parity: int | None = None) -> Floats:
    for _ in range(_NEWTON_STEPS):
        step = residual = _newton_step(free, jump, power, parity)
        if power < 1:
            # The density in v vanishes at 0, so a point below the bulk steps in x instead.
            depth, factor = np.minimum(np.abs(free) * power, 1), 1 + step / (power * free)
            step = np.where(depth < 1, free * (np.sign(factor) * np.abs(factor) ** power - 1), step)
            residual = residual * depth ** (1 / power - 1)
        everything = np.sort(np.append(free, jump))
        reach = 2 / power + np.diff(everything).max()
        gaps = np.concatenate([[reach], np.diff(everything), [reach]])
        room = 0.45 * gaps[np.searchsorted(everything, free) + (step > 0)]
        if power < 1:
            room = np.minimum(room, 2 * np.sqrt(np.abs(free) + 1 / power))
        free = free + room * np.tanh(step / room)
        if np.abs(residual).max() < _CONVERGED * reach:
            return np.asarray(free)
    if np.abs(residual).max() < _NOISE * reach:
        return free
    raise Unproved("Newton's method did not find the canonical points of this weight")


def _ullman_quantiles(count: int, power: float) -> Floats:
    """The limit law of the zeros of extremal polynomials: Y·cos(angle), with Y^g uniform."""
    root = min(power, 1)
    rakhmanov = math.exp(math.lgamma(power / 2) - math.lgamma((power + 1) / 2)) * math.pi**0.5 / 2
    edge = ((count + 1) * rakhmanov) ** (root / power)
    grid = np.sin(np.linspace(0, math.pi / 2, 80))
    cosines = np.cos((np.arange(80) + 0.5) * math.pi / 160)
    share = (np.minimum(1, grid[:, None] / cosines**root) ** (power / root)).mean(axis=1)
    wanted = (2 * np.arange(1, count + 1) - count - 1) / (count + 1)
    return np.asarray(edge * np.sign(wanted) * np.interp(np.abs(wanted), share, grid))


@lru_cache(maxsize=256)
def canonical_points(count: int, power: float) -> tuple[float, ...]:
    """The `count` sign changes of the function that is orthogonal to degrees below `count`."""
    right = _ullman_quantiles(count, power)[(count + 1) // 2 :]
    if count > 1:
        right = _solve(right, 0, power, count % 2)
    return tuple(np.concatenate([-right[::-1], np.zeros(count % 2), right]).tolist())


def points_around(jump: float, count: int, power: float) -> list[float] | None:
    """`count` sign changes that, with one more at `jump`, are orthogonal to degrees below `count`.

    As one of count + 1 changes sweeps from a canonical point to the next, so do all the others,
    the first coming from -inf and the last leaving for +inf. The jump must lie between two.
    None if it is too near one of them for doubles to place the outermost change.
    """
    canonical = np.array(canonical_points(count, power))
    halfway = np.array(canonical_points(count + 1, power))
    index = int(np.searchsorted(canonical, jump))
    far = 2 * halfway[-1] - canonical[-1]
    extreme = np.insert(canonical, 0, -far) if jump < halfway[index] else np.append(canonical, far)
    share = (jump - halfway[index]) / (extreme[index] - halfway[index])
    for tried in share, 1, 0:
        with suppress(Unproved):
            start = np.delete(halfway + tried * (extreme - halfway), index)
            return list(_solve(start, jump, power).tolist())
    return None
