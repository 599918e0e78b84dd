"""What a claim or its proof holds, as objects to plot and compute with. None of this is a proof."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np
from flint import fmpq_poly

from polycert.provers.approximation import lower_bounds
from polycert.provers.approximation.bounds import ball, target_of, weight_of
from polycert.provers.approximation.deciding import has_optimum, on_one_law, problem_of
from polycert.provers.approximation.fixed_degree import optimum
from polycert.provers.approximation.interior_point import Floats
from polycert.provers.approximation.upper_bounds import ceilings, is_extremal
from polycert.search import Unproved
from polycert_checker.enclosures import orthogonal_functions
from polycert_checker.enclosures.weight_moments import Weight
from polycert_checker.fields import Fields
from polycert_checker.formulas import normal_form
from polycert_checker.numbers import balls
from polycert_checker.rules.approximation import lower_bounds as rules
from polycert_checker.rules.approximation import transfers
from polycert_checker.rules.approximation.statement import Distance
from polycert_grammar.tree import HOLE, Node, Step, node, replace


class Witness(NamedTuple):
    """g = ratio·w is orthogonal to the polynomials of `distance`, and ∫f·g > 0.

    `distance` is the claim on the line that the proof comes down to, and w is its weight. Under an
    integral or an E, |ratio| <= 1 and ∫f·g is `floor`.
    """

    distance: Distance
    floor: float
    ratio: Callable[[Floats], Floats]

    def weight(self, x: Floats) -> Floats:
        weight = weight_of(self.distance)
        return np.asarray(float(ball(weight.scale)) * np.exp(-_depths(weight, x)))


def _depths(weight: Weight, x: Floats) -> Floats:
    distances = np.abs(np.asarray(x, dtype=float) - float(weight.centre))
    return np.asarray(float(ball(weight.rate)) * distances ** float(weight.power))


def problem(claim: Node) -> Distance:
    """The claim without its bound, which may be a `?`. Raises Unsupported for another family's."""
    return problem_of(on_one_law(replace(normal_form(claim), HOLE, node(0))))


def best_polynomial(claim: Node) -> fmpq_poly:
    """The best approximant of the claim's degree, or the best that is found."""
    distance = problem(claim)
    if distance.degree is not None and has_optimum(distance):
        return optimum(distance, distance.degree).polynomial
    found = [
        ceiling for effort in lower_bounds.EFFORTS[:-1] for ceiling in ceilings(distance, effort)
    ]
    if not found:
        raise Unproved("no polynomial with a finite error was found")
    return min(found, key=lambda ceiling: ceiling.value).polynomial()


def errors_by_degree(claim: Node, degrees: Iterable[int]) -> list[float]:
    """The least error at each degree, to about 11 digits, whatever degree the claim has."""
    distance = problem(claim)._replace(degree=None)
    if not is_extremal(distance):
        raise Unproved("errors by degree are for one jump, under c*exp(-a*abs(x - s)^g)")
    return [float(optimum(distance, degree).value) for degree in degrees]


def witness(claim: Node, proof: Step | None = None) -> Witness:
    """The witness in a proof of a floor, or else the best that is found for the claim."""
    distance = problem(claim)
    if proof is None:
        if (floor := lower_bounds.best_floor(distance, lower_bounds.EFFORTS[-2])) is None:
            raise Unproved("no floor was found under this weight")
        proof = floor.proof()
    while (fields := Fields(proof.fields)).has("by"):
        if proof.rule == "dominate":
            given = fields.has("weight") and fields.expression("weight", distance.variable)
            distance = transfers.lighter(distance, given or distance.weight)
        elif proof.rule == "diameters":
            distance = transfers.floor_on_diameter(distance)
        elif proof.rule == "nearby":
            distance = distance._replace(target=fields.expression("target", distance.variable))
        proof = fields.step("by")
    if proof.rule == "orthogonal_steps":
        return _steps(distance, fields)
    if proof.rule == "orthogonal_waves":
        return _waves(distance, fields)
    if proof.rule == "oscillation":
        return _oscillation(distance)
    raise Unproved(f"a proof by {proof.rule} has no witness")


def _steps(distance: Distance, fields: Fields) -> Witness:
    weight, ends = weight_of(distance), fields.rationals("ends")
    with balls.precision(fields.integer("bits")):
        levels = orthogonal_functions.step_levels(weight, ends, set(fields.integers("fixed")))
        correlation = orthogonal_functions.step_correlation(
            weight, ends, levels, target_of(distance)
        )
        height = orthogonal_functions.largest(levels) * (1 if correlation > 0 else -1)
    cuts = np.array([float(balls.ball(end)) for end in ends])
    ratios = np.array([float(level / height) for level in levels])
    return Witness(
        distance,
        float(correlation / height),
        lambda x: ratios[np.searchsorted(cuts, x, side="right")],
    )


def _oscillation(distance: Distance) -> Witness:
    weight, target = weight_of(distance), target_of(distance)
    rise = 1 if (target[-1].poly - target[0].poly)[0] > 0 else -1

    def ratio(x: Floats) -> Floats:
        phases = _depths(weight, x) * np.tan(np.pi * float(weight.power) / 2)
        wave = 1 if rules.is_flat(distance) else np.sin(phases)
        return np.asarray(np.where(np.asarray(x) < float(weight.centre), -rise, rise) * wave)

    return Witness(distance, float(ball(rules.closed_form(distance))), ratio)


def _waves(distance: Distance, fields: Fields) -> Witness:
    weight, floor = weight_of(distance), balls.ball(rules.waves_floor(distance, fields))
    with balls.precision(fields.integer("bits")):
        right, left = rules.wave_sides(weight.power, fields)
        correlation = orthogonal_functions.wave_correlation(
            weight, right, left, target_of(distance)
        )
        scale = float(floor / correlation / ball(weight.scale))

    def side(terms: list[orthogonal_functions.Term], depths: Floats) -> Floats:
        total = np.zeros_like(depths)
        for amplitude, decay, frequency in terms:
            growth = complex(-float(decay), float(frequency))
            total += (complex(amplitude) * np.exp(growth * depths)).real
        return total

    def ratio(x: Floats) -> Floats:
        depths, is_left = _depths(weight, x), np.asarray(x) < float(weight.centre)
        return scale * np.where(is_left, side(left, depths), side(right, depths))

    return Witness(distance, float(floor), ratio)
