"""Rules that add up what the demands say of q at finitely many points."""

from collections.abc import Sequence

from flint import fmpq

from polycert_checker.errors import Rejected
from polycert_checker.forms import sets
from polycert_checker.kernel import Context, Fields
from polycert_checker.messages import brief
from polycert_checker.numbers import balls, constants
from polycert_checker.numbers.patterns import Real
from polycert_checker.rules.duality import demands, moments
from polycert_checker.rules.duality.demands import ABSOLUTE, SIGNED, SQUARED, Demand
from polycert_checker.rules.duality.moments import over, plus, times
from polycert_grammar.tree import Node, node, op


def least_sum(
    asked: Sequence[Demand], numbers: Sequence[int], points: Sequence[fmpq], weights: Sequence[Real]
) -> tuple[Real, bool]:
    """A floor on Σ weight·q(point), by the demands of these numbers; and if it is not reached."""
    if len(numbers) != len(points) or not all(1 <= number <= len(asked) for number in numbers):
        raise Rejected(f"demands needs a number from 1 to {len(asked)} for each point")
    terms, strictly = [], False
    for number, point, share in zip(numbers, points, weights, strict=True):
        demand = asked[number - 1]
        if demand.head != "forall" or demand.kind == SQUARED:
            raise Rejected(f"demand {number} does not bound u or abs(u) at each point")
        if not sets.contains(demand.domain, node(point)):
            raise Rejected(f"the point {brief(point)} is not in the set of demand {number}")
        weight, slope, shift, bound = (
            constants.value(part, {demand.variable: point})
            for part in (demand.weight, demand.slope, demand.shift, demand.bound)
        )
        factor = over(share, slope)  # share·q = factor·(u - shift)
        if not (weight > 0 and (demand.kind == ABSOLUTE or factor <= 0)):
            raise Rejected(f"demand {number} does not bound q on the side needed at {brief(point)}")
        size = constants.apply("abs", [factor])
        terms += [-times(size, over(bound, weight)), -times(factor, shift)]
        strictly |= demand.strict and size > 0
    return plus(*terms), strictly


def dual_polynomial(claim: Node, fields: Fields, context: Context) -> str:
    """On d + 2 points, the weights ±1/Π (x_i - x_j) give every q of degree d the sum 0."""
    degree, asked = demands.read(claim)
    points = moments.read_points(fields, degree + 2)
    with balls.precision(fields.integer("bits")):
        weights = moments.weights(points, [*[fmpq(0)] * (degree + 1), fields.rational("sign")])
        floor, strictly = least_sum(asked, fields.integers("demands"), points, weights)
    if not (floor > 0 or (strictly and floor >= 0)):
        raise Rejected("the demands at these points are not shown to contradict each other")
    return f"by a dual polynomial on {len(points)} points"


def signed_mean(asked: list[Demand], fields: Fields) -> Demand:
    if fields.has("side"):
        return demands.signed(demands.only_mean(asked, ABSOLUTE), fields.integer("side"))
    return demands.only_mean(asked, SIGNED)


def dual_law(claim: Node, fields: Fields, context: Context) -> str:
    """On d + 1 points, the weights with the same moments give every q of degree d its mean."""
    degree, asked = demands.read(claim)
    mean = signed_mean(asked, fields)
    points = moments.read_points(fields, degree + 1)
    with balls.precision(fields.integer("bits")):
        found = moments.measured(moments.of_slope(mean, degree), fields, context)
        weights = moments.weights(points, found)
        least, strictly = least_sum(asked, fields.integers("demands"), points, weights)
        floor = op("+", moments.below(least), mean.total(mean.shift))
    context.owe(moments.exceeds(mean, floor, strictly), fields.step("by"))
    return f"by weights on {len(points)} points that have the same moments"
