"""The best floor within an effort: from a witness, after any transfers that it needs."""

import math
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import lru_cache

import numpy as np
from flint import arb, fmpq

from polycert import search
from polycert.numerics.rounding import to_digits
from polycert.provers.approximation import waves
from polycert.provers.approximation.bounds import (
    LowerBound,
    ball,
    is_exponential,
    jumps,
    rationalised,
    weight_of,
)
from polycert.provers.approximation.fixed_degree import MAX_DEGREE, is_sharp, optimum
from polycert.provers.approximation.interior_point import Floats
from polycert.provers.approximation.samples import Samples, sample
from polycert.provers.quantities import estimates
from polycert.search import Unproved, step
from polycert_checker.errors import LimitReached, Rejected, Unsupported
from polycert_checker.forms.piecewise import stretches
from polycert_checker.rules.approximation import transfers
from polycert_checker.rules.approximation.lower_bounds import closed_form
from polycert_checker.rules.approximation.statement import Distance
from polycert_grammar.tree import Name, Node, Step, minus, node, op

EFFORTS = range(len(waves.EFFORTS) + 1)
_HEAVY_POWERS = [fmpq(k, 20) for k in (2, 4, 6, 8, 10, 12, 14, 15, 16, 17, 18, 19)]
_LIGHT_POWERS = [fmpq(1), fmpq(3, 2), fmpq(2), fmpq(4)]
# A search that fails at an extreme exponent or threshold leaves the simpler floors standing.
_OUT_OF_REACH = Rejected, Unproved, LimitReached, OverflowError, np.linalg.LinAlgError
_MOST_DIAMETER_DIMENSION = 300
_ROOM = 0.02  # between a weight and the one below it, so that the side claim is quick to prove


def _highest(floors: Iterable[LowerBound]) -> LowerBound | None:
    """The first of the highest, as the simplest proofs come first."""
    best = None
    for floor in floors:
        if best is None or ball(floor.value) > ball(best.value) * (1 + fmpq(1, 2**30)):
            best = floor
    return best


@lru_cache(maxsize=256)
def best_floor(distance: Distance, effort: int) -> LowerBound | None:
    """`distance` has the bound 0, as the proof of a floor is the same for every bound below it."""
    if distance.dimension > 1:
        return _highest([*_by_diameters(distance, effort), *_dominated(distance, effort)])
    if not is_exponential(distance):
        return _highest(_dominated(distance, effort))
    if stretches(distance.target, distance.variable) is None:
        return _highest(_nearby(distance, effort))
    return _highest(_witnessed(distance, effort))


def _witnessed(distance: Distance, effort: int) -> Iterator[LowerBound]:
    weight = weight_of(distance)
    has_cuts = bool(jumps(distance))
    yield LowerBound(node(0), lambda: step("nonnegative_error"), strict=has_cuts)
    with suppress(Rejected):
        yield LowerBound(closed_form(distance), lambda: step("oscillation"))
    if distance.degree is not None and distance.measure == "integral":
        with suppress(*_OUT_OF_REACH):
            yield optimum(distance, distance.degree).floor
            if is_sharp(distance, distance.degree):
                return
    if weight.power < 1 and has_cuts:
        with suppress(*_OUT_OF_REACH):
            yield waves.single_wave(distance)
        for tried in waves.EFFORTS[:effort]:
            with suppress(*_OUT_OF_REACH):
                yield waves.wave_sum(distance, tried)


def _reduced(distance: Distance, effort: int) -> Iterator[LowerBound]:
    """The floor of a distance whose bound is 1/k, where k is the factor that a transfer gains."""
    if floor := best_floor(distance._replace(bound=node(0)), effort):
        yield floor._replace(value=op("/", floor.value, distance.bound))


def _by_diameters(distance: Distance, effort: int) -> list[LowerBound]:
    if distance.dimension > _MOST_DIAMETER_DIMENSION:
        return []
    try:
        line = transfers.floor_on_diameter(distance._replace(bound=node(1)))
    except Unsupported:
        return []
    return [_wrapped(floor, "diameters") for floor in _reduced(line, effort)]


def _wrapped(floor: LowerBound, rule: str, **fields: Node) -> LowerBound:
    return floor._replace(proof=lambda: step(rule, **fields, by=floor.proof()))


def _dominated(distance: Distance, effort: int) -> list[LowerBound]:
    unit = distance._replace(bound=node(1))
    if is_exponential(distance):
        try:
            line = transfers.lighter(unit, distance.weight)
        except Rejected:
            return []
        return [_wrapped(floor, "dominate") for floor in _reduced(line, effort)]
    if (weight := _lighter_weight(distance)) is None:
        return []
    [floor] = _reduced(transfers.lighter(unit, weight), effort)

    def proof() -> Step:
        pole = sample(distance).pole if distance.measure == "integral" else None
        below = search.prove(transfers.domination(distance, weight, pole))
        skipped = {} if pole is None else {"pole": pole}
        return step("dominate", weight=weight, **skipped, below=below, by=floor.proof())

    return [floor._replace(proof=proof)]


def _powers(distance: Distance) -> list[fmpq]:
    """Exponents with a floor, and with tails no heavier than the weight's. Its own is one."""
    tail = sample(distance).tail_power() - 1e-7  # rounding must not rule out the weight's own
    powers = {*_HEAVY_POWERS, *_LIGHT_POWERS}
    if 0.01 < tail < 100:
        powers.add(fmpq(math.ceil(1000 * tail), 1000))
    is_bounded = distance.degree is not None and distance.degree <= MAX_DEGREE
    has_steps = is_bounded and distance.measure == "integral"
    return sorted(power for power in powers if tail <= float(power) and (power < 1 or has_steps))


@lru_cache(maxsize=16)
def _lighter_weight(distance: Distance) -> Node | None:
    """The c·exp(-a·|x - s|^γ) below the weight that has the highest simple floor."""
    unit, best, highest = distance._replace(bound=node(1)), None, arb(-1)
    for weight in (each for power in _powers(distance) for each in _weights_below(distance, power)):
        with suppress(Rejected, Unproved):
            for floor in _reduced(transfers.lighter(unit, weight), 0):
                if (value := ball(floor.value)) > highest:
                    best, highest = weight, value
    return best


def _log_scales(samples: Samples, rates: Floats, power: float) -> Floats:
    """For each rate a, the log of the largest c with c·exp(-a·|x - s|^power) below the weight."""
    room = samples.log_weights + np.outer(rates, np.abs(samples.offsets) ** power)
    # Next to a least sample, a parabola dips by at most an eighth of its second difference.
    is_least = room[:, 1:-1] <= np.minimum(room[:, :-2], room[:, 2:])
    dips = np.where(is_least, np.minimum(np.diff(room, 2), 8) / 8, 0)
    grows = np.minimum(room[:, 0] - room[:, 1], room[:, -1] - room[:, -2]) > 0
    return np.where(grows, (room[:, 1:-1] - dips).min(axis=1) - _ROOM, -math.inf)


def _weights_below(distance: Distance, power: fmpq) -> Iterator[Node]:
    """Those that nearly touch the weight, and have the largest moment of some low order."""
    samples, exponent, x = sample(distance), float(power), Name(distance.variable)
    size = op("abs", minus(x, samples.centre) if samples.centre != 0 else x)
    lowest = 0.3 if distance.measure == "sup" else 1
    for order in sorted({lowest, distance.dimension, distance.dimension + 1}):
        rate = samples.scale**-exponent
        for spread in 1e4, 2.5, 1.1:
            rates = rate * np.geomspace(1 / spread, spread, 21)
            scales = _log_scales(samples, rates, exponent)
            best = np.argmax(scales - order / exponent * np.log(rates))
            rate = rates[best]
        if scales[best] > -1e4:
            scale = to_digits(arb(scales[best]).exp(), 3, up=False)
            decay = op("*", to_digits(rate, 4, up=True), op("^", size, power))
            yield op("*", scale, op("exp", op("neg", decay)))


def _broken_line(distance: Distance, count: int) -> Node:
    """A broken line near the target, with about `count` pairs of knots."""
    samples = sample(distance)
    offsets, targets = samples.offsets, samples.targets
    measure = np.exp(samples.log_measure(distance.measure == "sup"))
    is_knot = offsets == 0
    for _ in range(count):
        errors = np.abs(np.interp(offsets, offsets[is_knot], targets[is_knot]) - targets) * measure
        is_knot |= np.abs(offsets) == abs(offsets[errors.argmax()])
    knots, heights = offsets[is_knot], targets[is_knot]
    bends = np.diff(np.concatenate([[0], np.diff(heights) / np.diff(knots), [0]])) / 2
    x = Name(distance.variable)
    terms = [
        op("*", to_digits(bend, 7), op("abs", minus(x, samples.centre + to_digits(knot, 3))))
        for bend, knot in zip(bends.round(12), knots, strict=True)
        if bend
    ]
    return op("+", to_digits((heights[0] + heights[-1]).round(9) / 2, 7), 0, *terms)


def _nearby(distance: Distance, effort: int) -> list[LowerBound]:
    if near := rationalised(distance):
        target = near.target
    else:
        target, effort = _broken_line(distance, 3 * (effort + 1)), min(effort, 2)
    if (most := estimates.value(distance.error(target), 2)[1]) is None:
        return []
    gap = to_digits(arb(most) * 1.02, 3, up=True)
    closeness, moved = transfers.nearby_claims(distance, target, gap)
    [floor] = _reduced(moved._replace(bound=node(1)), effort)

    def proof() -> Step:
        close = search.prove(closeness)
        return step("nearby", target=target, gap=gap, close=close, by=floor.proof())

    return [LowerBound(minus(floor.value, gap), proof)]
