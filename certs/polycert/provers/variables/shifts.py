"""The diagonal that makes a matrix positive definite at about the least cost, in floating point."""

from collections.abc import Sequence

import numpy as np
from flint import arb, fmpq

from polycert.numerics.rounding import to_digits

ROUNDS = 3
SAFETY = 1.01


def cheapest_shifts(matrix: list[list[arb]], radii: Sequence[fmpq]) -> list[fmpq] | None:
    """A shift costs its product with the squared radius. None where floats cannot tell."""
    sizes = np.array([float(radius / max(radii)) for radius in radii])
    with np.errstate(all="ignore"):
        scaled = np.array([[float(entry) for entry in row] for row in matrix])
        scaled *= np.outer(sizes, sizes)
    if not (np.isfinite(scaled).all() and sizes.min() > 1e-50):
        return None
    values, vectors = np.linalg.eigh(scaled)
    if not values[0] < -1e-9 * values[-1]:
        return None
    # The row sums of the negative part are enough. Then weight moves to where it is needed most.
    shape = np.abs((vectors * np.minimum(values, 0)) @ vectors.T).sum(axis=1)
    found = []
    for _ in range(ROUNDS):
        shape = shape / shape.max() + 1e-3
        root = np.sqrt(shape)
        values, vectors = np.linalg.eigh(scaled / np.outer(root, root))
        found.append(shape * -values[0])
        shape = np.sqrt(shape * (need := np.abs(vectors[:, 0]) / root) / need.max())
    best = min(found, key=np.sum) * SAFETY / sizes**2
    return [to_digits(arb(float(shift)), 2, up=True) for shift in best]
