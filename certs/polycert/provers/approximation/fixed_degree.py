"""The best L1 error at one degree under c·exp(-a·|x - s|^γ), from both sides.

The witness changes sign at Markov's points and at the jump of f. If f has just one jump, or one
kink at the centre, the polynomial through f at those points meets the witness's floor.
"""

import math
from bisect import bisect_left
from functools import cached_property, lru_cache
from itertools import pairwise

from flint import arb, arb_mat, arb_poly, fmpq, fmpq_poly

from polycert.numerics.rounding import to_digits
from polycert.provers.approximation import markov
from polycert.provers.approximation.bounds import (
    LowerBound,
    UpperBound,
    ball,
    depth,
    jumps,
    lost_bits,
    parity,
    target_of,
    weight_of,
)
from polycert.search import Unproved, step
from polycert_checker import limits
from polycert_checker.enclosures import orthogonal_functions, weight_moments
from polycert_checker.errors import Undecided
from polycert_checker.fields import Fields
from polycert_checker.forms.piecewise import within
from polycert_checker.numbers import balls
from polycert_checker.rules.approximation.lower_bounds import steps_floor
from polycert_checker.rules.approximation.statement import Distance
from polycert_grammar.tree import node

MAX_DEGREE = 301
FLOAT_ACCURACY = 36  # bits that the symmetric points have without any polishing


def is_sharp(distance: Distance, degree: int) -> bool:
    """Whether f is a polynomial of that degree plus one jump, or one power of |x - s| or x - s."""
    target, changes = target_of(distance), jumps(distance)
    if len(changes) != 1 or (target[0].poly + target[-1].poly).degree() > degree:
        return False
    [(cut, change)] = changes.items()
    return sum(term != 0 for term in change.coeffs()) == 1 and (cut == 0 or change.degree() == 0)


def reach(distance: Distance) -> int:
    """The highest degree worth searching: the digits in a coefficient grow as degree/γ."""
    return min(MAX_DEGREE, int((400 * weight_of(distance).power).ceil()))


def _shares(points: list[arb], moments: list[arb]) -> list[arb]:
    """The weights on the points that have these moments."""
    # Dividing ω by its large roots cancels as many bits as the other roots are smaller.
    sizes = [float(abs(point).log()) for point in points]
    with balls.precision(balls.bits() + int(1.5 * sum(max(sizes) - size for size in sizes))):
        omega = arb_poly.from_roots(points)
        product = omega * arb_poly([moment.mid() for moment in reversed(moments)])
        numerator, slope = arb_poly(product.coeffs()[len(points) :]), omega.derivative()
        return [numerator(point) / slope(point) for point in points]


class Optimum:
    """The extremal pair for a distance with a degree, to about `accuracy` bits."""

    def __init__(self, distance: Distance, degree: int, accuracy: int) -> None:
        self.distance, self.degree, self.accuracy = distance, degree, accuracy
        self.weight = weight_of(distance)
        self.target = target_of(distance)
        self.changes = jumps(distance)
        self.bits = accuracy + 32 + 3 * degree // 2
        # The sign changes, as offsets from the centre: one at the jump, and the free ones.
        self.jump: list[fmpq] = []
        self.constant: fmpq_poly | None = None
        with balls.precision(self.bits):
            points = self._offsets(self._start())
            if accuracy > FLOAT_ACCURACY or any(self.jump):
                points = self._polished(points)
        self.free = [to_digits(point, 5 + accuracy * 3 // 10) for point in points]
        self.ends = [self.weight.centre + offset for offset in sorted(self.free + self.jump)]

    def _start(self) -> list[float]:
        power, count, symmetry = float(self.weight.power), self.degree + 1, parity(self.distance)
        if symmetry or not is_sharp(self.distance, self.degree):
            count += symmetry == (-1) ** self.degree
            self.jump = [fmpq(0)] * (count % 2)
            return [point for point in markov.canonical_points(count, power) if point]
        [cut] = self.changes
        place = math.copysign(depth(self.weight, cut) ** min(1, 1 / power), 1 if cut > 0 else -1)
        canonical = markov.canonical_points(count, power)
        if not canonical[0] < place < canonical[-1]:
            self.constant = self.target[0 if cut > 0 else -1].poly
            self.jump = [fmpq(0)] * (count % 2)
            return [point for point in canonical if point]
        self.jump = [cut]
        # Doubles cannot tell a jump this near the centre from one at the centre.
        nearness = math.log(depth(self.weight, cut) or 1e-300) / power - math.lgamma(1 + 1 / power)
        if nearness > -30 and (points := markov.points_around(place, count, power)) is not None:
            return points
        # With the jump all but on a canonical point, one degree less does all but as well.
        place *= nearness > -10
        families = canonical, markov.canonical_points(count + 1, power)
        options = [(point, family) for family in families for point in family]
        nearest, chosen = min(options, key=lambda option: abs(option[0] - place))
        return [point for point in chosen if point != nearest]

    def _offsets(self, points: list[float]) -> list[arb]:
        inverse = arb(1 / self.weight.power)
        unit, exponent = ball(self.weight.rate) ** -inverse, inverse.max(1)
        return [(unit * arb(abs(v)) ** exponent).mid() * (1 if v > 0 else -1) for v in points]

    def _polished(self, points: list[arb]) -> list[arb]:
        """Newton's method in balls. Point j moves by ∫sign·L_j·w over twice the weight there."""
        weight = self.weight._replace(centre=fmpq(0), scale=node(1))
        rate, start = ball(weight.rate), points
        for _ in range(self.accuracy.bit_length() + 2 if points else 0):
            ends = sorted([*points, *map(arb, self.jump)], key=lambda end: end.mid())
            signs = arb_mat([[(-1) ** index for index in range(len(ends) + 1)]])
            residuals = signs * weight_moments.moments(weight, [None, *ends, None], len(points) - 1)
            moved = []
            for point, share in zip(points, _shares(points, residuals.entries()), strict=True):
                density = (-rate * abs(point) ** arb(weight.power)).exp()
                moved.append((point - (-1) ** bisect_left(ends, point) * share / density / 2).mid())
            change = max(float(abs(new / old - 1)) for new, old in zip(moved, points, strict=True))
            if not change < 0.3:
                return start
            points = moved
            if change < 2.0 ** -min(self.accuracy // 2 + 8, 1000):
                break
        return points

    @cached_property
    def value(self) -> fmpq:
        """∫f·sign·w, which is the best error if the pair is sharp."""
        level = self.constant or fmpq_poly()
        target = [(low, high, poly - level) for low, high, poly in self.target]
        with balls.precision(self.accuracy + 64):
            signs = [arb((-1) ** index) for index in range(len(self.ends) + 1)]
            total = orthogonal_functions.step_correlation(self.weight, self.ends, signs, target)
            return balls.midpoint(abs(total))

    @cached_property
    def floor(self) -> LowerBound:
        fixed = [0, len(self.ends)][: len(self.ends) - self.degree]
        distance = self.distance._replace(degree=self.degree)
        lost, value = lost_bits(self.distance), fmpq(0)
        for bits in self.bits, 2 * self.bits, 4 * self.bits:
            proof = step("orthogonal_steps", ends=self.ends, fixed=fixed, bits=bits + lost)
            try:
                value, before = steps_floor(distance, Fields(proof.fields)), value
            except Undecided:
                continue
            if min(self.value - value, abs(value - before)) <= self.value / 2**self.accuracy:
                break
        return LowerBound(node(value), lambda: proof)

    @cached_property
    def polynomial(self) -> fmpq_poly:
        if self.constant is not None:
            return self.constant
        [change] = self.changes.values()
        cut = next(iter(self.changes))
        for bits in (self.bits << doublings for doublings in range(8)):
            with balls.precision(bits):
                heights = [change(point) / (2 if point > cut else -2) for point in self.free]
                shape = arb_poly.interpolate(
                    list(map(arb, self.free)), list(map(arb, heights)), algorithm="newton"
                )
                if (coefficients := self._short(shape.coeffs()[: self.degree + 1])) is not None:
                    middle = (self.target[0].poly + self.target[-1].poly) / 2
                    return middle + fmpq_poly(coefficients)(fmpq_poly([-self.weight.centre, 1]))
        raise Unproved("the best polynomial could not be computed accurately enough")

    def _short(self, coefficients: list[arb]) -> list[fmpq] | None:
        """Each coefficient with the digits that matter to the error, if its ball has them."""
        [sizes] = weight_moments.moments(
            self.weight, [self.weight.centre, None], self.degree
        ).tolist()
        found = []
        # The checker reduces x^k modulo the crossings, which magnifies it by so many bits a degree.
        growth = fmpq(11, 10) + fmpq(7, 10) / self.weight.power
        for k, (coefficient, size) in enumerate(zip(coefficients, sizes, strict=False)):
            tolerance = self.value / size / 2 ** (self.accuracy + 10 + (k * growth).ceil())
            if not coefficient.rad() < tolerance:
                return None
            digits = float((abs(coefficient.mid()) / tolerance + 1).log()) / math.log(10)
            found.append(fmpq(0) if digits < 1 else to_digits(coefficient, int(digits) + 2))
        return found

    @cached_property
    def ceiling(self) -> UpperBound:
        cells = pairwise([None, *sorted({fmpq(0), *self.changes}), None])
        crossings = [[x for x in self.free if within(x, *cell)] for cell in cells]
        method = step("closed_form", crossings=crossings, bits=self.bits)
        doubt = fmpq(1, 2**self.accuracy)
        return UpperBound(
            self.value, doubt, lambda: self.polynomial, method if self.constant is None else None
        )


@lru_cache(maxsize=64)
def optimum(distance: Distance, degree: int, accuracy: int = FLOAT_ACCURACY) -> Optimum:
    if degree > MAX_DEGREE:
        raise Unproved(f"best approximations are found up to degree {MAX_DEGREE}")
    # The points grow like (degree/γ)^(1/γ), and the coefficients are their powers.
    power = weight_of(distance).power
    if not fmpq(1, 10**300) < power < 10**300:
        raise Unproved("the exponent is too extreme for a search in floating point")
    limits.cap(
        "bits", (degree + 1) ** 2 * (1 / power).ceil() * (degree / power).ceil().bit_length()
    )
    return Optimum(distance, degree, accuracy)
