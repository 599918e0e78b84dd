"""A weight and a target of any form, sampled in floating point out to enormous distances."""

import math
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from flint import fmpq

from polycert.provers.sign.bounds import rounded
from polycert.provers.sign.fitting import Floats
from polycert.search import Unproved
from polycert_checker.arithmetic import balls, constants
from polycert_checker.errors import Undecided
from polycert_checker.quantities.piecewise import stretches
from polycert_checker.quantities.weight import read_weight
from polycert_checker.sign.statement import Distance
from polycert_grammar.tree import Node

_LOG_RADII = np.concatenate(
    [np.arange(-9, -3, 0.3), np.arange(-3, 9, 0.06), np.arange(9, 130, 0.4)]
)


class Samples(NamedTuple):
    """Values at centre + offsets, which increase."""

    centre: fmpq
    offsets: Floats
    log_weights: Floats
    targets: Floats

    def log_measure(self, is_sup: bool) -> Floats:
        """The logarithm of what the error at each point is multiplied by."""
        if is_sup:
            return self.log_weights
        radii = np.maximum(np.abs(self.offsets), 1e-9)
        lengths = np.hypot(radii, 1e-4) * np.gradient(np.arcsinh(self.offsets / 1e-4))
        return np.asarray(self.log_weights + np.log(lengths))


@lru_cache(maxsize=16)
def _values(tree: Node, variable: str, points: tuple[fmpq, ...], logarithm: bool) -> Floats:
    values = np.full(len(points), -math.inf if logarithm else 0.0)
    with balls.precision(448 if logarithm else 64):
        for index, point in enumerate(points):
            with suppress(Undecided):
                value = balls.ball(constants.value(tree, {variable: point}))
                if logarithm and value < 0:
                    raise Unproved("the weight must not be negative")
                if not logarithm or value > 0:
                    values[index] = float(value.log() if logarithm else value)
    return np.asarray(np.clip(values, -1e250, 1e250))


@lru_cache(maxsize=16)
def sample(distance: Distance) -> Samples:
    """Around the middle of the target's cuts, which are among the points."""
    found = stretches(distance.target, distance.variable) or []
    cuts = [piece.low for piece in found if piece.low is not None]
    weight = read_weight(distance.weight, distance.variable)
    centre = (cuts[0] + cuts[-1]) / 2 if cuts else weight.centre if weight else fmpq(0)
    if distance.dimension > 1:
        centre = fmpq(0)
    radii = [rounded(radius, 3) for radius in np.exp(_LOG_RADII)]
    offsets = sorted({*radii, *(-radius for radius in radii), fmpq(0), *(c - centre for c in cuts)})
    points = tuple(centre + offset for offset in offsets)
    return Samples(
        centre,
        np.array([float(offset) for offset in offsets]),
        _values(distance.weight, distance.variable, points, logarithm=True),
        _values(distance.target, distance.variable, points, logarithm=False),
    )
