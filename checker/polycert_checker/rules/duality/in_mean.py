"""Floors on the mean of an absolute or a squared error."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

from flint import arb, arb_mat, fmpq, fmpq_mat

from polycert_checker import limits
from polycert_checker.errors import Rejected, Unsupported
from polycert_checker.forms import laws, sets
from polycert_checker.forms.scopes import Variable
from polycert_checker.forms.supports import support
from polycert_checker.kernel import Context, Fields, Scoped
from polycert_checker.numbers import balls, constants
from polycert_checker.numbers.patterns import Real
from polycert_checker.rules.duality import demands, moments
from polycert_checker.rules.duality.demands import ABSOLUTE, SQUARED, Demand
from polycert_grammar.tree import Bind, Node, node, op


def _read(claim: Node, kind: str, context: Context) -> tuple[int, Demand]:
    degree, asked = demands.read(claim)
    mean = demands.only_mean(asked, kind)
    values = support(mean.domain) if mean.head == "E" else mean.domain
    scoped = Scoped(context, (Variable(mean.variable, values),), set())
    scoped.need(op(">=", mean.weight, 0), "the weight")
    return degree, mean


def signs_floor(mean: Demand, ends: Sequence[int], points: Sequence[fmpq]) -> arb:
    """If Σ s·mass·slope·q = 0 for every q, then E|u| >= Σ s·mass·shift / max |s|."""
    if not laws.is_discrete(mean.domain):
        raise Unsupported("the mean must be under a law on the integers")
    values, mass = laws.read_law(mean.domain, mean.variable)
    if len(ends) < 2 or any(left >= right for left, right in pairwise(ends)):
        raise Rejected("there must be two ends or more, and they must increase")
    if not all(
        sets.contains(values, node(j)) for j in (*map(fmpq, (ends[0], ends[-1] - 1)), *points)
    ):
        raise Rejected("the ends and the points must lie in the support")

    def at(j: fmpq) -> list[arb]:
        parts = op("*", mass, mean.weight), mean.slope, mean.shift
        return [balls.ball(constants.value(part, {mean.variable: j})) for part in parts]

    limits.spend(ends[-1] - ends[0])
    balls.spend(4 * (ends[-1] - ends[0]) * len(points))
    sums, total, largest = [arb(0)] * len(points), arb(0), arb(1)
    free = {int(point.p) for point in points}
    for index, run in enumerate(pairwise(ends)):
        for j in sorted(set(range(*run)) - free):
            size, slope, shift = at(fmpq(j))
            total += (-1) ** index * size * shift
            term = (-1) ** index * size * slope
            for k in range(len(points)):
                sums[k], term = sums[k] + term, term * j
    for point, share in zip(points, moments.weights(points, sums), strict=True):
        size, slope, shift = at(point)
        total -= share / slope * shift
        largest = largest.max(balls.finite(abs(share / slope / size)))
    return balls.finite(abs(total) / largest)


def dual_signs(claim: Node, fields: Fields, context: Context) -> str:
    """Signs that change at `ends`, with levels at `points` that make them annihilate every q."""
    degree, mean = _read(claim, ABSOLUTE, context)
    points = moments.read_points(fields, degree + 1)
    with balls.precision(fields.integer("bits")):
        floor = moments.below(found := signs_floor(mean, fields.integers("ends"), points))
    context.owe(moments.exceeds(mean, floor), fields.step("by"))
    return f"the error is at least {balls.show(found, 16)}"


def inner_products(mean: Demand, degree: int) -> list[Bind]:
    """The 2d + 1 entries of Gram's matrix G, the d + 1 of b, and the error s of q = 0."""
    weight, slope, shift = mean.weight, mean.slope, mean.shift
    return [
        *(moments.moment(mean, k, weight, slope, slope) for k in range(2 * degree + 1)),
        *(moments.moment(mean, k, weight, slope, shift) for k in range(degree + 1)),
        mean.total(weight, shift, shift),
    ]


def least_squares(found: Sequence[Real]) -> tuple[list[Real], Real]:
    """The coefficients c that minimise c·G·c + 2·b·c + s, and that minimum."""
    size = len(found) // 3
    gram, column = [found[k : k + size] for k in range(size)], found[2 * size - 1 : -1]
    is_exact = all(isinstance(each, fmpq) for each in found)
    height = max(each.height_bits() if isinstance(each, fmpq) else 0 for each in found)
    balls.spend(size**3 * (4 + is_exact * size * height // 1000))
    matrix: Any = fmpq_mat if is_exact else arb_mat
    try:
        best = matrix(gram).solve(matrix([[-each] for each in column])).entries()
    except ZeroDivisionError:
        raise Rejected("Gram's matrix is not shown to be invertible") from None
    return best, moments.plus(found[-1], *map(moments.times, best, column))


def projection(claim: Node, fields: Fields, context: Context) -> str:
    """A mean of squares is a convex quadratic in the coefficients, least where its slope is 0."""
    degree, mean = _read(claim, SQUARED, context)
    with balls.precision(fields.integer("bits")):
        found = moments.measured(inner_products(mean, degree), fields, context)
        floor = moments.below(least := least_squares(found)[1])
    context.owe(moments.exceeds(mean, floor), fields.step("by"))
    return f"the least error is {balls.show(least, 16)}"
