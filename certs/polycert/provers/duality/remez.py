"""The least weighted uniform error, by Remez's exchange."""

from collections.abc import Iterator
from itertools import groupby, pairwise
from operator import attrgetter
from typing import NamedTuple

from flint import arb, arb_poly, fmpq

from polycert.numerics.peaks import NOWHERE, climb
from polycert.numerics.rounding import (
    as_rational,
    ball_exponent,
    exponent,
    halfway,
    magnitude,
    simplest,
)
from polycert.provers.duality import meshes
from polycert.provers.duality.brackets import Bracket, Solver, Witness, leeway, through
from polycert.provers.duality.meshes import Band, Stretch, logarithm
from polycert.search import Field
from polycert_checker import limits
from polycert_checker.errors import Unsupported
from polycert_checker.numbers import balls
from polycert_checker.rules.duality.demands import Demand

POINTS_PER_DEGREE, LEAST_POINTS = 6, 64
EXCHANGES = 60  # on one mesh
# For each bracket, the bits to which the peaks of the error are found.
ACCURACIES = (14, 30, 56, 56, 72, 72, 144, 144)
SMALLEST_ERROR = 4096  # bits, against the size of the function
OCTAVES = range(-8, 61)


class Sample(NamedTuple):
    x: fmpq
    ball: arb
    centre: arb
    radius: arb


class Peak(NamedTuple):
    size: arb
    place: int


def _alternating(errors: list[arb], count: int) -> list[Peak]:
    """At most `count` large errors that alternate in sign, and among them the largest."""
    runs = groupby(enumerate(errors), key=lambda pair: pair[1] > 0)
    peaks = [max(Peak(abs(error), place) for place, error in run) for _, run in runs]
    while len(peaks) > count:
        least = peaks.index(min(peaks))
        if len(peaks) == count + 1 or least in (0, len(peaks) - 1):
            del peaks[0 if peaks[0] < peaks[-1] else -1]
        else:
            peaks[least - 1 : least + 2] = [max(peaks[least - 1], peaks[least + 1])]
    return peaks


def _levelled(reference: list[Sample]) -> tuple[arb_poly, arb, int]:
    """The polynomial whose errors there alternate, their one size, and the sign of the last."""
    limits.spend(len(reference) ** 2 * (1 + balls.bits() // 500))
    points = [each.ball for each in reference]
    slopes = arb_poly.from_roots(points).derivative().evaluate(points, algorithm="iter")
    pairs = list(zip(reference, (slope.mid() for slope in slopes), strict=True))
    level = sum((-each.centre / slope for each, slope in pairs), arb(0))
    level = (level / sum(each.radius / abs(slope) for each, slope in pairs)).mid()
    values = [each.centre + level * each.radius * (1 if slope > 0 else -1) for each, slope in pairs]
    return through(points[1:], values[1:]), abs(level), -1 if level < 0 else 1


def _errors(poly: arb_poly, samples: list[Sample]) -> list[arb]:
    limits.spend(len(samples) * (3 + poly.length() * (1 + balls.bits() // 500) // 8))
    return [((poly(ball) - centre) / radius).mid() for _, ball, centre, radius in samples]


class Remez(Solver):
    """For one demand on abs(u). The optimum is the least factor of its bound that can be met."""

    def __init__(self, degree: int, demand: Demand) -> None:
        super().__init__()
        self.count, self.band = degree + 2, Band(demand)
        self.stretches = meshes.stretches(demand)
        self.mesh = sorted({x for each in self.stretches for x in self._mesh(demand, each)})
        if not self.mesh:
            raise Unsupported("the set has no rational point")
        width = magnitude(self.mesh[-1] - self.mesh[0])
        # Powers of x cancel by so much, and more where the points crowd together.
        offset = max(0, exponent(max(-self.mesh[0], self.mesh[-1], width) / width))
        self.lost, self.smallness = self.count * (4 + offset), 32
        self.samples: list[Sample] = []
        self.reference: list[Sample] = []
        self.bits = 0

    def _mesh(self, demand: Demand, stretch: Stretch) -> Iterator[fmpq]:
        yield from (marks := list(meshes.landmarks(demand, stretch)))
        count = max(POINTS_PER_DEGREE * self.count, LEAST_POINTS)
        ends = stretch.ends()
        if len(ends) < 2:
            start = marks[0] if marks else fmpq(0)
            ends = self._reach(stretch, start)
            steps = (k / 4 for k in range(-32, 4 * exponent(ends[-1] - ends[0] + 1)))
            yield from map(stretch.nearest, meshes.rays(start, fmpq(1), steps))
        yield from meshes.spread(stretch, ends[0], ends[-1], count)

    def _reach(self, stretch: Stretch, start: fmpq) -> list[fmpq]:
        """The part of an unbounded stretch outside which the weight leaves nothing of x^d."""
        sizes = {}
        for x in map(stretch.nearest, meshes.rays(start, fmpq(1), OCTAVES)):
            if (sample := self._sample(x)) is not None:
                growth = self.count * logarithm(arb(abs(x - start) + 1))
                sizes[x] = growth - logarithm(sample.radius)
        least = max(sizes.values(), default=0) - 40
        kept = [start, *(2 * x - start for x, size in sizes.items() if size > least)]
        if max(abs(x - start) for x in kept) >= 2 ** OCTAVES[-1]:
            raise Unsupported("on an unbounded set the weight must fall faster than any power")
        return [min(kept), max(kept)]

    def _sample(self, x: fmpq) -> Sample | None:
        found = self.band.at(x)
        if found is None or found[1].is_zero():
            return None
        return Sample(x, arb(x).mid(), found[0], abs(found[1]))

    def _sampled(self, points: list[fmpq]) -> list[Sample]:
        limits.spend(30 * len(points))
        return [each for x in points if (each := self._sample(x)) is not None]

    def _start(self) -> list[fmpq]:
        """Slightly off centre, as a symmetric reference can have a level of 0."""
        [first, *others] = self.stretches
        if not others and len(first.ends()) == 2 and not first.integers and len(self.mesh) > 1:
            last = len(self.mesh) - 2
            points = [self.mesh[k * last // (self.count - 1)] for k in range(self.count)]
            if len(self._sampled(points)) == self.count:
                return points
        samples = self._sampled(self.mesh)
        points = [each.x for each in samples]
        if len(points) <= self.count:
            return points
        weights = [-logarithm(each.radius) for each in samples]
        return [points[place] for place in meshes.far_apart(points, weights, self.count)]

    def _prepare(self, accuracy: int) -> None:
        """Take the samples again if the error is too small for the precision that they have."""
        if self.bits >= self.lost + self.smallness + 2 * accuracy:
            return
        points = [each.x for each in self.reference]
        while True:
            self.bits = self.lost + self.smallness + 2 * max(accuracy, ACCURACIES[2]) + 32
            with balls.precision(self.bits):
                self.reference = self._sampled(points := points or self._start())
                if len(self.reference) < self.count:
                    return
                poly, level, _ = _levelled(self.reference)
                others = sorted(set(self.mesh) - set(points))
                probes = self._sampled(others[:: len(others) // 3 + 1] + others[-1:])
                error = max([level, *map(abs, _errors(poly, probes))])
                size = max(abs(each.centre / each.radius).mid() for each in self.reference)
                smallness = ball_exponent(size) - ball_exponent(error)
                if smallness <= self.smallness or self.smallness >= SMALLEST_ERROR:
                    self.samples = self._sampled(sorted({*self.mesh, *points}))
                    return
            is_noise = smallness > self.bits - self.lost - 32
            self.smallness = min(4 * self.bits if is_noise else smallness + 16, SMALLEST_ERROR)

    def _exchange(self) -> tuple[arb_poly, list[Peak]]:
        """Exchange on the mesh, until the errors are nearly level."""
        for _ in range(EXCHANGES):
            poly, level, sign = _levelled(self.reference)
            errors = _errors(poly, self.samples)
            # A level of 0 leaves the signs at the reference to rounding.
            places = {id(each): place for place, each in enumerate(self.samples)}
            for k, each in enumerate(reversed(self.reference)):
                if level.is_zero() and id(each) in places:
                    errors[places[id(each)]] = arb((sign * (-1) ** k, -4 * self.bits))
            peaks = _alternating(errors, self.count)
            if len(peaks) < self.count:
                peaks = self._filled(peaks)
            if max(peaks).size <= level * 1.25:
                break
            self.reference = [self.samples[peak.place] for peak in peaks]
        return poly, peaks

    def _filled(self, peaks: list[Peak]) -> list[Peak]:
        """Too few peaks, made up with points of the reference."""
        taken, old = {peak.place for peak in peaks}, [each.x for each in self.reference]
        spare = [k for k, each in enumerate(self.samples) if k not in taken and each.x in old]
        filled = peaks + [Peak(arb(0), place) for place in spare[: self.count - len(peaks)]]
        return sorted(filled, key=attrgetter("place"))

    def _top(self, poly: arb_poly, peak: Peak, accuracy: int) -> tuple[arb, Sample]:
        """The top of the error between the neighbours of a sample, and the sample there."""
        start = self.samples[peak.place]
        stretch = next(each for each in self.stretches if each.holds(start.x))
        around = self.samples[max(peak.place - 1, 0) : peak.place + 2]
        low, high = (stretch.nearest(each.x) for each in (around[0], around[-1]))
        sign, known = 1 if poly(start.ball) > start.centre else -1, [start]

        def size(x: fmpq) -> arb:
            if (each := self._sample(x)) is None:
                return NOWHERE
            known.append(each)
            return (sign * (poly(each.ball) - each.centre) / each.radius).mid()

        if low == high:
            return peak.size, start
        limits.spend(300 + 4 * self.count)
        top = climb(size, low, (peak.size, start.x), high, stretch.integers, fmpq(1, 2**accuracy))
        return top.value, next(each for each in reversed(known) if each.x == top.place)

    def _merge(self, added: list[Sample]) -> None:
        ordered = sorted(added + self.samples, key=attrgetter("x"))
        self.samples = [next(same) for _, same in groupby(ordered, key=attrgetter("x"))]

    def _between(self) -> list[fmpq]:
        """Points for the gaps of the reference that the mesh is too coarse for."""
        places = {id(each): place for place, each in enumerate(self.samples)}
        return [
            stretch.nearest(halfway(left.x, right.x))
            for left, right in pairwise(self.reference)
            if places[id(right)] - places[id(left)] < 3
            for stretch in self.stretches
            if stretch.holds(left.x)
        ]

    def narrow(self, attempt: int) -> Bracket | None:
        if attempt >= len(ACCURACIES):
            return None
        self._prepare(accuracy := ACCURACIES[attempt])
        with balls.precision(self.bits):
            if len(self.reference) < self.count:
                return self._interpolating() if attempt == 0 and self.reference else None
            self._merge(self.reference)
            for _ in range(EXCHANGES):
                poly, peaks = self._exchange()
                tops = [self._top(poly, peak, accuracy) for peak in peaks]
                high = max(size for size, _ in tops)
                if all(left[1].x < right[1].x for left, right in pairwise(tops)):
                    self.reference = [sample for _, sample in tops]
                self._merge(self.reference)
                self._merge(self.reference + self._sampled(self._between()))
                _, level, sign = _levelled(self.reference)
                if high <= level * 1.05 or self._is_noise(high):
                    break
            doubt = arb((1, 2 - accuracy))
            return self._bracket(poly, level * (1 - doubt * doubt), sign, high * (1 + doubt))

    def _is_noise(self, error: arb) -> bool:
        """Whether the function seems to be a polynomial of this degree itself."""
        return self.smallness >= SMALLEST_ERROR and ball_exponent(error) < -SMALLEST_ERROR // 2

    def _leeway(self) -> list[arb]:
        """A point that only stands for an open end at 0 must not keep q(0) from being 0."""
        tiny = max(abs(each.x) for each in self.reference) / 2 ** (meshes.NEAR - 8)
        rooms = [(each.x, each.radius) for each in self.reference if not 0 < abs(each.x) < tiny]
        ends = [(each.x, each.radius) for each in self.samples[-1:] + self.samples[:1]]
        return leeway(rooms + [end for end in ends if abs(end[0]) > tiny], self.count - 1)

    def _interpolating(self) -> Bracket:
        """The set has so few points that a polynomial meets them all."""
        poly = through(*zip(*((each.ball, each.centre) for each in self.reference), strict=True))
        return Bracket(fmpq(0), fmpq(1, 2 ** ACCURACIES[-1]), list, poly.coeffs(), self._leeway())

    def _bracket(self, poly: arb_poly, level: arb, sign: int, high: arb) -> Bracket:
        points, bits = [each.x for each in self.reference], self.smallness + 192

        def witnesses() -> Iterator[Witness]:
            fields: dict[str, Field] = {"demands": [1] * len(points), "sign": -sign}
            gaps = [right - left for left, right in pairwise(points)]
            rooms = [min(pair) for pair in pairwise([gaps[0], *gaps, gaps[-1]])]
            # Plain fractions make a short proof, and may be the very optimum.
            plain = [self._plain(x, room / 2**12) for x, room in zip(points, rooms, strict=True)]
            yield Witness("dual_polynomial", {"points": plain, **fields, "bits": bits})
            yield Witness("dual_polynomial", {"points": points, **fields, "bits": 2 * bits})

        low = as_rational(level)
        if self._is_noise(high):
            low, high = fmpq(0), arb((1, -ACCURACIES[-1]))
        return Bracket(low, max(low, as_rational(high)), witnesses, poly.coeffs(), self._leeway())

    def _plain(self, x: fmpq, room: fmpq) -> fmpq:
        plain = simplest(x - room, x + room)
        return plain if any(each.holds(plain) for each in self.stretches) else x
