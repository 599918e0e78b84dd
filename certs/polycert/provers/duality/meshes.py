"""The points of a set at which a demand is looked at, and what it allows of q there."""

import math
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import pairwise
from typing import NamedTuple

from flint import arb, arb_poly, fmpq

from polycert.numerics.evaluation import Function
from polycert.numerics.roots import bracket
from polycert.numerics.rounding import approximate, chebyshev_mesh, exponent, magnitude, to_bits
from polycert_checker import limits
from polycert_checker.errors import Rejected
from polycert_checker.forms import sets
from polycert_checker.forms.piecewise import branches
from polycert_checker.numbers import constants
from polycert_checker.rules.duality.demands import Demand
from polycert_grammar.tree import Node, Op, op, walk

NEAR = 96  # bits to which an open or irrational end, or a side of a jump, is approached


class Stretch(NamedTuple):
    """Rational ends that belong to a piece of a set, or None for infinite ones."""

    low: fmpq | None
    high: fmpq | None
    integers: bool

    def holds(self, x: fmpq) -> bool:
        is_between = (self.low is None or self.low <= x) and (self.high is None or x <= self.high)
        return is_between and (x.q == 1 or not self.integers)

    def nearest(self, x: fmpq) -> fmpq:
        x = fmpq(x.floor()) if self.integers else x
        x = x if self.low is None else max(x, self.low)
        return x if self.high is None else min(x, self.high)

    def ends(self) -> list[fmpq]:
        return [end for end in (self.low, self.high) if end is not None]


def _nudge(x: fmpq, width: fmpq) -> fmpq:
    return fmpq(2) ** (exponent(width if x == 0 else min(width, abs(x))) - NEAR)


def _stretch(piece: sets.Piece) -> Stretch:
    if piece.integers:
        return Stretch(*piece.integer_span(), integers=True)
    low, high = (
        None if end is None else approximate(end, 4 * NEAR) for end in (piece.low, piece.high)
    )
    width = fmpq(1) if low is None or high is None or low == high else high - low

    def inward(end: Node | None, near: fmpq | None, is_open: bool, side: int) -> fmpq | None:
        if end is None or near is None or (not is_open and constants.rational(end) is not None):
            return near
        nudge = _nudge(near, width)
        return ((near / nudge).floor() + 2 * side) * nudge

    ends = inward(piece.low, low, piece.low_open, 1), inward(piece.high, high, piece.high_open, -1)
    return Stretch(*ends, integers=False)


def stretches(demand: Demand) -> list[Stretch]:
    found = map(_stretch, sets.pieces(demand.domain))
    return [
        each for each in found if each.low is None or each.high is None or each.low <= each.high
    ]


def _jumps(tree: Node, variable: str, low: fmpq | None, high: fmpq | None) -> Iterator[fmpq]:
    """Points on both sides of the jumps that have no rational place, as in sgn(x - sqrt(2))."""
    inner = [part.args[0] for part in walk(tree) if isinstance(part, Op) and part.head == "sgn"]
    if not inner:
        return
    between = Stretch(low, high, integers=False)
    grid = set(map(between.nearest, rays(fmpq(0), fmpq(1), (k / 2 for k in range(-32, 128)))))
    grid.update(() if low is None or high is None else chebyshev_mesh(low, high, 64))
    for argument in inner:
        value = partial(Function(argument, variable).rational, bits=2 * NEAR)
        for (left, before), (right, after) in pairwise((x, value(x)) for x in sorted(grid)):
            if (before > 0) != (after > 0):
                aside = _nudge(left, right - left)
                first, last = bracket(value, left, right, aside)
                yield from (first - aside, last + aside)


def landmarks(demand: Demand, stretch: Stretch) -> Iterator[fmpq]:
    """The ends, and the points at and beside each kink."""
    yield from stretch.ends()
    whole = op("+", demand.weight, demand.slope, demand.shift, demand.bound)
    width = stretch.ends()[-1] - stretch.ends()[0] if len(stretch.ends()) == 2 else fmpq(1)
    with suppress(Rejected):
        for kink, end, branch in list(branches(whole, demand.variable, stretch.low, stretch.high)):
            yield from map(stretch.nearest, _jumps(branch, demand.variable, kink, end))
            if kink is not None and width > 0:
                aside = 1 if stretch.integers else _nudge(kink, width)
                sides = (0,) if kink == stretch.low and not stretch.integers else (-1, 0, 1)
                yield from (stretch.nearest(kink + side * aside) for side in sides)


def spread(stretch: Stretch, low: fmpq, high: fmpq, count: int) -> Iterator[fmpq]:
    """About `count` points of the stretch between low and high, closer together near both."""
    low, high = stretch.nearest(low), stretch.nearest(high)
    if stretch.integers and high - low <= count:
        return map(fmpq, range(int(low.p), int(high.p) + 1))
    return map(stretch.nearest, chebyshev_mesh(low, high, count))


def rays(centre: fmpq, unit: fmpq, octaves: Iterable[float]) -> Iterator[fmpq]:
    """Points on both sides of the centre, at the distances unit·2^octave."""
    for octave in octaves:
        distance = to_bits(arb(unit) * arb(2) ** octave, 8)
        yield from (centre - distance, centre + distance)


def logarithm(value: arb) -> float:
    return float(abs(value).log()) if abs(value) > 0 else -1e300


def far_apart(points: Sequence[fmpq], log_weights: Sequence[float], count: int) -> list[int]:
    """The places of Leja's points, which crowd as the contact points of an optimum do."""
    limits.spend(len(points) * count // 4)
    middle, unit = points[len(points) // 2], magnitude(points[-1] - points[0])
    places = [float((x - middle) / unit) for x in points]
    scores, chosen = [0.0] * len(points), []
    for done in range(count):
        share = (done + 1) / count
        ranks = [score + share * weight for score, weight in zip(scores, log_weights, strict=True)]
        chosen.append(best := ranks.index(max(ranks)))
        at = places[best]
        scores = [s + math.log(abs(x - at) or 1e-300) for s, x in zip(scores, places, strict=True)]
        scores[best] = -math.inf
    return sorted(chosen)


def gauss_nodes(moments: Sequence[arb], centre: fmpq, scale: fmpq) -> list[float]:
    """In units of `scale` from `centre`, the fewest points that carry these moments, if any do.

    An odd count of moments leaves one point free, which is put at the centre, as in Radau's rule.
    """
    import numpy as np

    def mean(poly: arb_poly) -> arb:
        return sum((c * m for c, m in zip(poly.coeffs(), moments, strict=False)), arb(0)).mid()

    y, before, poly = arb_poly([-centre / scale, 1 / scale]), arb_poly(), arb_poly([1])
    size, last = (len(moments) + 1) // 2, moments[0]
    jacobi = np.zeros((size, size))
    for k in range(size):
        if not (ratio := ((norm := mean(poly * poly)) / last).mid()) > 0:
            return []
        is_free = 2 * k + 1 == len(moments)
        shift = (
            -ratio * before(centre) / poly(centre) if is_free else mean(y * poly * poly) / norm
        ).mid()
        jacobi[k, k - 1], jacobi[k, k] = k and float(ratio.sqrt()), float(shift)
        before, poly, last = poly, (y - shift) * poly - before * ratio, norm
    return list(map(float, np.linalg.eigvalsh(jacobi))) if np.isfinite(jacobi).all() else []


class Band:
    """Where a demand is met: q(x) is within `radius` of `centre`, or on the side that it says."""

    def __init__(self, demand: Demand) -> None:
        scale = op("*", demand.weight, demand.slope)
        centre, radius = (
            op("/", op("neg", demand.shift), demand.slope),
            op("/", demand.bound, scale),
        )
        self._parts = [Function(part, demand.variable) for part in (centre, radius, demand.slope)]

    def at(self, x: fmpq) -> tuple[arb, arb] | None:
        """The centre, and the bound over the scale of q. None where q is free, or nothing is."""
        try:
            return self._parts[0](x).mid(), self._parts[1](x).mid()
        except Rejected:
            return None

    def rises(self, x: fmpq) -> bool:
        return bool(self._parts[2](x) > 0)
