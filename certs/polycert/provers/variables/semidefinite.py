"""A point deep inside a set of positive semidefinite matrices, in floating point."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from polycert_checker import limits

Array: TypeAlias = NDArray[Any]
MOST_ITERATIONS = 45
CAUTION = 0.95  # the share that is taken of the longest step


def interior(blocks: Sequence[Array], target: Array) -> list[Array] | None:
    """Matrices X[k] of the greatest rank with sum(<blocks[k][i], X[k]>) = target[i] for each i.

    It minimises the s for which all X[k] + s*I are semidefinite, by Mehrotra's predictor and
    corrector. Where s only tends to 0, the least eigenvalues of the result tend to 0 with it.
    """
    shift = -sum(np.trace(block, axis1=1, axis2=2) for block in blocks)
    blocks = [*blocks, np.reshape(shift, (-1, 1, 1))]
    flat = np.hstack([block.reshape(len(target), -1) for block in blocks])
    values, vectors = np.linalg.eigh(flat @ flat.T)
    is_used = values > 1e-13 * values[-1]
    if np.abs(target @ vectors[:, ~is_used]).max(initial=0) > 1e-7:
        return None
    independent = (vectors[:, is_used] / np.sqrt(values[is_used])).T
    # Blocks of one size are stacked, so that numpy works on them together. The shift is last.
    sizes = sorted({block.shape[1] for block in blocks}, reverse=True)
    groups = [[k for k, block in enumerate(blocks) if block.shape[1] == n] for n in sizes]
    stacks = [np.stack([blocks[k] for k in group], axis=1) for group in groups]
    path = _Path([np.tensordot(independent, stack, 1) for stack in stacks], independent @ target)
    with suppress(np.linalg.LinAlgError), np.errstate(all="ignore"):
        path.follow()
    if not path.shift < 1e-6:
        return None
    found = {k: x[i] for group, x in zip(groups, path.xs, strict=True) for i, k in enumerate(group)}
    return [found[k] - path.shift * np.eye(len(found[k])) for k in range(len(blocks) - 1)]


class _Path:
    def __init__(self, stacks: list[Array], target: Array) -> None:
        self._stacks, self._target = stacks, target
        self.xs = [np.zeros(stack.shape[1:]) + np.eye(stack.shape[-1]) for stack in stacks]
        self._zs, self._y = [x.copy() for x in self.xs], np.zeros(len(target))
        self._costs = [np.zeros_like(x) for x in self.xs]
        self._costs[-1][-1] = 1
        self._order = sum(x.shape[0] * x.shape[1] for x in self.xs)

    @property
    def shift(self) -> float:
        return float(self.xs[-1][-1, 0, 0])

    def _applied(self, xs: Sequence[Array]) -> Array:
        parts = [np.tensordot(stack, x, 3) for stack, x in zip(self._stacks, xs, strict=True)]
        return np.asarray(np.sum(parts, axis=0))

    def _mean(self, xs: Sequence[Array], zs: Sequence[Array]) -> float:
        return sum(float(np.vdot(x, z)) for x, z in zip(xs, zs, strict=True)) / self._order

    def follow(self) -> None:
        for _ in range(MOST_ITERATIONS):
            mean = self._mean(self.xs, self._zs)
            slack = [
                cost - z - np.tensordot(self._y, stack, 1)
                for cost, z, stack in zip(self._costs, self._zs, self._stacks, strict=True)
            ]
            is_bounded_away = self._target @ self._y > 1e-6 + 100 * max(abs(d).max() for d in slack)
            if mean < 1e-13 or is_bounded_away:
                return
            inverses: list[Array] = [np.linalg.inv(z) for z in self._zs]
            rows = len(self._y)
            limits.spend(sum(300 + stack.size * (rows + 200) // 20_000 for stack in self._stacks))
            schur = sum(
                stack.reshape(rows, -1) @ (x @ stack @ inverse).reshape(rows, -1).T
                for stack, x, inverse in zip(self._stacks, self.xs, inverses, strict=True)
            )
            aims = [np.zeros_like(x) for x in self.xs]
            _, xs, zs, dxs, dzs = self._stepped(schur, slack, inverses, aims)
            aim = mean * max((self._mean(xs, zs) / mean) ** 2, 0.05)
            aims = [aim * np.eye(dx.shape[-1]) - dx @ dz for dx, dz in zip(dxs, dzs, strict=True)]
            self._y, self.xs, self._zs, _, _ = self._stepped(schur, slack, inverses, aims)

    def _stepped(
        self, schur: Array | int, slack: list[Array], inverses: list[Array], aims: list[Array]
    ) -> tuple[Array, list[Array], list[Array], list[Array], list[Array]]:
        """The next y, X and Z on the way to X*Z = aim, and the whole steps in X and Z."""

        def reached(dzs: list[Array]) -> list[Array]:
            parts = zip(aims, self.xs, dzs, inverses, strict=True)
            return [(aim - x @ dz) @ inverse for aim, x, dz, inverse in parts]

        dy = np.linalg.solve(schur, self._target - self._applied(reached(slack)))
        dzs = [d - np.tensordot(dy, stack, 1) for d, stack in zip(slack, self._stacks, strict=True)]
        dxs = [(w + w.swapaxes(1, 2)) / 2 - x for w, x in zip(reached(dzs), self.xs, strict=True)]
        primal, dual = _length(self.xs, dxs), _length(self._zs, dzs)
        xs = [x + primal * dx for x, dx in zip(self.xs, dxs, strict=True)]
        zs = [z + dual * dz for z, dz in zip(self._zs, dzs, strict=True)]
        return self._y + dual * dy, xs, zs, dxs, dzs


def _length(points: Sequence[Array], steps: Sequence[Array]) -> float:
    least = -CAUTION
    for point, step in zip(points, steps, strict=True):
        root = np.linalg.inv(np.linalg.cholesky(point))
        least = min(least, np.linalg.eigvalsh(root @ step @ root.swapaxes(1, 2)).min())
    return float(-CAUTION / least)
