"""A weight and a target of any form, sampled in floating point out to enormous distances."""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from flint import fmpq

from polycert.numerics.evaluation import Function
from polycert.numerics.rounding import to_digits
from polycert.provers.approximation.interior_point import Floats
from polycert.search import Unproved
from polycert_checker.errors import Undecided, Undefined
from polycert_checker.forms.piecewise import stretches
from polycert_checker.forms.weights import read_weight
from polycert_checker.numbers import balls
from polycert_checker.rules.approximation.statement import Distance
from polycert_grammar.tree import Node

# Logarithms of distances: a first look for the bulk of the weight, then relative to that.
_SURVEY = np.arange(-40, 41.0)
_LOG_RADII = np.concatenate(
    [np.arange(-12, -4, 0.4), np.arange(-4, 8, 0.06), np.arange(8, 120, 0.5)]
)
_CLIP = 1e250


class Samples(NamedTuple):
    """Values at centre + offsets, which increase."""

    centre: fmpq
    scale: float  # the distance at which most of the weight lies
    offsets: Floats
    log_weights: Floats
    targets: Floats
    pole: fmpq | None  # where the weight is undefined

    def log_measure(self, is_sup: bool) -> Floats:
        """The logarithm of what the error at each point is multiplied by."""
        if is_sup:
            return self.log_weights
        unit = self.scale * 1e-5
        lengths = np.hypot(self.offsets, unit) * np.gradient(np.arcsinh(self.offsets / unit))
        return np.asarray(self.log_weights + np.log(lengths))

    def tail_power(self) -> float:
        """The γ for which the weight falls like exp(-|x|^γ) at the farthest samples."""
        last, before = np.maximum(self.log_weights.max() - self.log_weights[[[0, -1], [1, -2]]], 1)
        if last.max() >= _CLIP:
            return math.inf
        return math.log((last / before).max(), self.offsets[-1] / self.offsets[-2])


@lru_cache(maxsize=16)
def _values(
    tree: Node, variable: str, points: tuple[fmpq, ...], logarithm: bool
) -> tuple[Floats, fmpq | None]:
    """The values, and the one point at which `tree` may be undefined; it takes its neighbour's."""
    values, pole = np.full(len(points), -math.inf if logarithm else 0.0), None
    function = Function(tree, variable)
    with balls.precision(512 if logarithm else 64):
        for index, point in enumerate(points):
            try:
                value = function(point)
            except Undecided:
                continue
            except Undefined:
                if pole is not None:
                    raise
                values[index], pole = values[index - 1], point
                continue
            if logarithm and value < 0:
                raise Unproved("the weight must not be negative")
            if not logarithm or value > 0:
                values[index] = float(value.log() if logarithm else value)
    return np.clip(values, -_CLIP, _CLIP), pole


@lru_cache(maxsize=16)
def sample(distance: Distance) -> Samples:
    """Around the middle of the target's cuts, which are among the points."""
    found = stretches(distance.target, distance.variable) or []
    cuts = [piece.low for piece in found if piece.low is not None]
    weight = read_weight(distance.weight, distance.variable)
    centre = (cuts[0] + cuts[-1]) / 2 if cuts else weight.centre if weight else fmpq(0)
    if distance.dimension > 1:
        centre = fmpq(0)
    survey = tuple(centre + side * to_digits(r, 3) for side in (1, -1) for r in np.exp(_SURVEY))
    heights, _ = _values(distance.weight, distance.variable, survey, logarithm=True)
    volumes = float(min(distance.dimension, _CLIP)) * _SURVEY
    bulk = int((heights.reshape(2, -1).max(axis=0) + volumes).argmax())
    scale = math.exp(_SURVEY[bulk]) if 0 < bulk < len(_SURVEY) - 1 else 1.0
    if distance.measure == "sup" and len(cuts) > 1:
        scale = min(scale, 10 * float(cuts[-1] - cuts[0]))
    radii = [to_digits(radius, 3) for radius in scale * np.exp(_LOG_RADII)]
    cuts.append(weight.centre if weight else fmpq(0))  # where a weight has its cusp
    offsets = sorted({*radii, *(-radius for radius in radii), fmpq(0), *(c - centre for c in cuts)})
    points = tuple(centre + offset for offset in offsets)
    log_weights, pole = _values(distance.weight, distance.variable, points, logarithm=True)
    targets, _ = _values(distance.target, distance.variable, points, logarithm=False)
    return Samples(centre, scale, np.array(offsets, dtype=float), log_weights, targets, pole)
