"""Probabilities and means under one law that has a formula, to a relative accuracy."""

from collections.abc import Iterator
from contextlib import nullcontext, suppress
from itertools import count
from typing import NamedTuple

from flint import arb, fmpq

from polycert_checker import limits
from polycert_checker.errors import Undecided, Unsupported
from polycert_checker.forms import laws, sets
from polycert_checker.messages import brief
from polycert_checker.numbers import balls, constants
from polycert_checker.numbers.patterns import Real
from polycert_checker.rules.laws import cuts
from polycert_checker.rules.laws.growth import Growth
from polycert_checker.rules.laws.log_concave import STRIDE, Masses, geometric, is_negligible
from polycert_grammar.tree import REALS, Name, Node, Op, node

X = Name("x")
SMALL_SHAPE = 32  # Arb's own incomplete gamma function is slow or wide at some larger ones


def rational(number: Node) -> fmpq:
    if (value := constants.rational(number)) is None:
        raise Unsupported(f"{brief(number)} must be rational here")
    return value


class Side(NamedTuple):
    """The values sign·j for j in first..last, which lead away from the centre of a law."""

    sign: int
    masses: Masses
    first: int
    last: int | None

    def entries(self, bits: int) -> Iterator[tuple[int, Real]]:
        is_short = self.last is not None and self.last - self.first < bits // 2
        places = count(self.first) if self.last is None else range(self.first, self.last + 1)
        for entry in zip(places, self.masses.onward(self.first, is_short), strict=False):
            balls.spend(400 if is_short else 100)
            yield entry


class Discrete(NamedTuple):
    """A law on the integers first..last. Its masses fall, but for one step, away from `centre`."""

    masses: Masses
    first: int
    centre: int
    last: int | None

    def sides(self, run: cuts.Run | None = None) -> tuple[Side, Side]:
        first, last = run or (self.first, self.last)
        top = self.centre - 1 if last is None else min(last, self.centre - 1)
        upwards = Side(1, self.masses, max(first, self.centre), last)
        return upwards, Side(-1, self.masses.mirrored(), -top, -first)

    def total(self, run: cuts.Run, bits: int) -> Real:
        upwards, downwards = (masses.total(a, b, bits) for _, masses, a, b in self.sides(run))
        return upwards + downwards


def guard_bits(law: Op) -> int:
    """What is lost of the working precision in a mass, whose logarithm is a difference."""
    sizes = (balls.ball(constants.value(each)).abs_upper() + 1 for each in law.args)
    return 16 + max((balls.upper(size).ceil().bit_length() for size in sizes), default=0)


def discrete(law: Op) -> Discrete:
    record = laws.LAWS[law.head]
    mean = record.mean(*law.args)
    if record.shape is None:
        raise Unsupported(f"{brief(law)} is not a law on the integers")
    if constants.sign(record.variance(*law.args)) == 0:
        only = int(constants.floor(mean))
        return Discrete(Masses(lambda _: fmpq(1), fmpq(1), [], []), only, only, only)
    [piece] = sets.pieces(record.support(*law.args))
    first, last = (None if end is None else int(end) for end in piece.integer_span())
    (rate, rising, falling), mass = record.shape(*law.args), record.density(X, *law.args)
    masses = Masses(
        lambda j: constants.value(mass, {X.id: fmpq(j)}),
        constants.value(rate),
        list(map(rational, rising)),
        list(map(rational, falling)),
    )
    centre = balls.midpoint(balls.ball(constants.value(mean))).floor()
    return Discrete(masses, first or 0, max(int(centre), first or 0), last)


def probability(event: Node, variable: str, law: Op) -> Real:
    """Of a plain event."""
    bits = balls.bits()
    with balls.precision(bits + guard_bits(law)):
        if not laws.is_discrete(law):
            spans = cuts.spans(event, variable)
            parts = (
                _mass(law, *span, bits) * (1 if sure else balls.between(0, 1))
                for span, sure in spans
            )
            return sum(parts, fmpq(0))
        found = discrete(law)
        runs = cuts.runs(event, variable, found.first, found.last)
        # An event that holds the centre and a whole tail has a complement that is shorter to sum.
        (_, end), is_in = runs[0]
        if end is not None and end < found.centre:
            (start, _), is_in = runs[-1]
            is_in &= start <= found.centre
        total = sum((found.total(run, bits) for run, truth in runs if truth != is_in), fmpq(0))
        return 1 - total if is_in else total


def _mass(law: Op, low: fmpq | None, high: fmpq | None, bits: int) -> Real:
    """Of an interval on one side of 0, under a law with a density."""
    record, is_negative = laws.LAWS[law.head], high is not None and high <= 0
    is_symmetric = record.support(*law.args) == REALS
    if record.as_gamma is None or (is_negative and not is_symmetric):
        return fmpq(0)
    shape, place = record.as_gamma(X, *law.args)
    (start, beyond_start), (within_end, end) = (
        (fmpq(1), fmpq(0))
        if x is None
        else _gamma_tails(shape, constants.value(place, {X.id: x}), bits)
        for x in ((high, low) if is_negative else (low, high))
    )
    return (within_end - start if within_end < end else beyond_start - end) / (1 + is_symmetric)


def _gamma_tails(shape: Node, y: Real, bits: int) -> tuple[Real, Real]:
    """The masses below and above y of the density t^(k-1)·exp(-t)/Γ(k), for the shape k.

    From k to k + 1 the mass exp(-y)·y^k/k! passes from below y to above it.
    """
    if y == 0:
        return fmpq(0), fmpq(1)
    y, k = balls.ball(y), constants.value(shape)
    balls.spend(20 * balls.bits())
    if k == fmpq(1, 2):
        return balls.finite(y.sqrt().erf()), balls.finite(y.sqrt().erfc())
    if k < SMALL_SHAPE:
        small = y.gamma_lower(k, regularized=1) if y < k else y.gamma_upper(k, regularized=1)
        return (balls.finite(small), 1 - small) if y < k else (1 - balls.finite(small), small)
    steps = int(rational(shape).ceil()) - 1
    start = rational(shape) - steps

    def mass(j: int) -> arb:
        return balls.apply("exp", [(start + j) * y.log() - y - arb(start + j + 1).lgamma()])

    masses = Masses(mass, y, [start], [])
    if y < k:
        return (below := masses.total(steps, None, bits)), 1 - below
    above = masses.mirrored().total(1 - steps, 0, bits) + _gamma_tails(node(start), y, bits)[1]
    return 1 - above, above


def mean(body: Node, variable: str, law: Op) -> Real:
    """The terms outwards from the centre, until a geometric series bounds the rest."""
    bits, terms = balls.bits(), list[Real]()
    variance = constants.floor(laws.LAWS[law.head].variance(*law.args))
    limits.spend(300 * variance.isqrt())  # so that a law too wide to sum is refused at once
    size, rare = arb((1, -4 * bits)), arb((1, -bits // 2))
    with balls.precision(bits + guard_bits(law)):
        for side in discrete(law).sides():
            for j, mass in side.entries(bits):
                if j % STRIDE == 0 and isinstance(mass, arb) and mass < rare:
                    # A pole may lie between two integers further out, but not for ever.
                    is_hopeless = side.last is None and mass < arb((1, -16 * bits))
                    with nullcontext() if is_hopeless else suppress(Undecided):
                        start, factor = Growth(variable, side.sign, j, side.last).of(body)
                        rest = geometric(start * mass, factor * side.masses.ratio(j))
                        if is_negligible(rest, size, bits):
                            terms.append(rest * arb(0, 1))
                            break
                terms.append(mass * constants.value(body, {variable: fmpq(side.sign * j)}))
                size += abs(balls.ball(terms[-1]))
        return constants.apply("+", terms)


def likely_values(law: Op, bits: int) -> Iterator[tuple[fmpq, Real]]:
    """Values with their masses, but for those in the tails that have less than 2^-bits."""
    for side in discrete(law).sides():
        for j, mass in side.entries(bits):
            if isinstance(mass, arb) and mass < arb((1, -bits)):
                break
            yield fmpq(side.sign * j), mass
