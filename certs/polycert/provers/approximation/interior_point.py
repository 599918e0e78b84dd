"""Dense best fits in the largest and in the total absolute value, in floating point.

Both are one linear program: maximise gain·y over the y of a subspace with every |y_i| <= 1. The
matrices are tall, dense and nearly singular, where a few interior-point steps beat the simplex.
"""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]
# Given curvatures D: the map from r to the step in the subspace that minimises step·(D·step/2 - r).
Projector: TypeAlias = Callable[[Floats], Callable[[Floats], Floats]]

_STEPS = 60


def _reach(values: Floats, changes: Floats) -> float:
    """How much of `changes`, up to all, leaves `values` non-negative."""
    return 1 / max(1.0, float(np.max(-changes / values)))


def _interior_point(gain: Floats, projector: Projector, tolerance: float) -> tuple[Floats, Floats]:
    """The best y, and the multipliers of its bounds, by Mehrotra's predictor and corrector."""
    sides = np.array([[1.0], [-1.0]])
    slack = np.ones((2, len(gain)))
    prices = np.maximum(sides * gain, 0) + np.abs(gain).mean()
    for _ in range(_STEPS):
        gap = float((slack * prices).sum())
        if gap <= tolerance * prices.sum():
            break
        project = projector((prices / slack).sum(axis=0))
        aim = np.zeros_like(slack)
        for _ in "predictor", "corrector":
            move = -sides * project(gain - (sides * aim / slack).sum(axis=0))
            change = (aim - prices * move) / slack - prices
            primal, dual = _reach(slack, move), _reach(prices, change)
            shrink = ((slack + primal * move) * (prices + dual * change)).sum() / gap
            aim = shrink**3 * gap / slack.size - move * change
        slack, prices = slack + 0.99 * primal * move, prices + 0.99 * dual * change
    return 1 - slack[0], prices[0] - prices[1]


def _normal_solver(basis: Floats, scales: Floats) -> Callable[[Floats], Floats]:
    scaled = basis * np.sqrt(scales)[:, None]
    normal = scaled.T @ scaled
    inverse = np.linalg.inv(normal + np.diag(np.diag(normal)) * 1e-14)
    return lambda vector: basis @ (inverse @ (vector @ basis))


def _orthonormal(matrix: Floats) -> tuple[Floats, Floats]:
    """An orthonormal basis of the range that doubles can resolve, and T with matrix·T = basis."""
    norms = np.maximum(np.linalg.norm(matrix, axis=0), 1e-300)
    _, values, directions = np.linalg.svd(np.linalg.qr(matrix / norms, mode="r"))
    kept = values > 1e-11 * values[0]
    transform = directions[kept].T / values[kept] / norms[:, None]
    return matrix @ transform, transform


def maximise_within_one(matrix: Floats, objective: Floats, tolerance: float = 1e-5) -> Floats:
    """The a with the largest objective·a among those with every |matrix·a| <= 1."""
    basis, transform = _orthonormal(matrix)
    values, _ = _interior_point(
        basis @ (objective @ transform), lambda scales: _normal_solver(basis, scales), tolerance
    )
    return np.asarray(transform @ (values @ basis))


def least_absolute(matrix: Floats, target: Floats, tolerance: float = 1e-5) -> Floats:
    """The a with the least sum of |matrix·a - target|."""
    basis, transform = _orthonormal(matrix)

    def projector(scales: Floats) -> Callable[[Floats], Floats]:
        solve = _normal_solver(basis, 1 / scales)
        return lambda vector: (vector - solve(vector / scales)) / scales

    _, residual = _interior_point(target, projector, tolerance)
    return np.asarray(transform @ ((target - residual) @ basis))
