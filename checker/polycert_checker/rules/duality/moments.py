"""Moments of a demand's measure, and the weights on given points that have them."""

from collections.abc import Sequence
from math import prod

from flint import arb, fmpq, fmpq_poly

from polycert_checker import limits
from polycert_checker.errors import Rejected
from polycert_checker.kernel import Context, Fields
from polycert_checker.numbers import balls, constants
from polycert_checker.numbers.patterns import Real
from polycert_checker.rules.duality.demands import Demand
from polycert_checker.rules.quantities.comparison import measure
from polycert_checker.rules.quantities.statement import Range
from polycert_grammar.tree import Bind, Name, Node, Step, node, op, walk

AS_NUMBER = Step("as_number", {})


def plus(*terms: Real) -> Real:
    return constants.apply("+", [fmpq(0), *terms])


def times(*factors: Real) -> Real:
    return constants.apply("*", list(factors))


def over(top: Real, bottom: Real) -> Real:
    return constants.apply("/", [top, bottom])


def moment(demand: Demand, k: int, *factors: Node) -> Bind:
    """The E or integral of x^k times the factors."""
    return demand.total(*factors, op("^", Name(demand.variable), k))


def of_slope(demand: Demand, degree: int) -> list[Bind]:
    return [moment(demand, k, demand.slope) for k in range(degree + 1)]


def as_real(ends: Range) -> Real:
    """A number in the range, at the working precision. An infinite end is refused."""
    low = constants.value(ends[0])
    if ends[0] != ends[1]:
        return balls.between(low, constants.value(ends[1]))
    is_closed = isinstance(low, arb) and not any(isinstance(part, Bind) for part in walk(ends[0]))
    known = constants.symbol(ends[0]).rational() if is_closed else None
    return low if known is None else known


def measured(wanted: Sequence[Bind], fields: Fields, context: Context) -> list[Real]:
    """Each quantity, by the method at its place in the field `moments`."""
    return [
        constants.value(each) if method == AS_NUMBER else as_real(measure(each, method, context))
        for each, method in zip(wanted, fields.steps("moments", len(wanted)), strict=True)
    ]


def read_points(fields: Fields, count: int) -> list[fmpq]:
    points = fields.rationals("points")
    if not len(set(points)) == len(points) == count:
        raise Rejected(f"there must be {count} distinct points")
    return points


def weights(points: Sequence[fmpq], moments: Sequence[Real]) -> list[Real]:
    """The w with Σ w_i·x_i^k = moments[k] for each k below the number of points.

    Each is the mean of a Lagrange polynomial, ω/(x - x_i) over ω'(x_i), for ω = Π (x - x_i).
    """
    height = sum(point.height_bits() + 1 for point in points)
    limits.spend(len(points) * limits.cap("bits", len(points) * height) // 1000)
    factors = [fmpq_poly([-point, 1]) for point in points]
    omega = prod(factors, start=fmpq_poly([1]))
    used = [(k, each) for k, each in enumerate(moments) if isinstance(each, arb) or each != 0]
    found = []
    for point, factor in zip(points, factors, strict=True):
        rest = omega // factor
        found.append(over(plus(*(times(rest[k], each) for k, each in used)), rest(point)))
    return found


def exceeds(demand: Demand, floor: Node, strictly: bool = False) -> Node:
    """That a floor on its mean, which is not reached if `strictly`, breaks the demand."""
    return op(">=" if demand.strict or strictly else ">", floor, demand.bound)


def below(value: Real) -> Node:
    return node(value if isinstance(value, fmpq) else balls.lower(value))
