"""Where a `?` for the error, or for the degree, turns."""

from bisect import bisect_left
from contextlib import suppress
from functools import cache

from flint import arb, fmpq

from polycert import search
from polycert.numerics.rounding import approximate, log_size, to_digits
from polycert.provers.approximation import lower_bounds
from polycert.provers.approximation.bounds import ball
from polycert.provers.approximation.deciding import (
    ACCURACIES,
    has_optimum,
    is_dense,
    on_one_law,
    problem_of,
)
from polycert.provers.approximation.fixed_degree import optimum, reach
from polycert.provers.approximation.upper_bounds import ceilings, is_extremal
from polycert.search import Guess, NoValue, Unproved
from polycert.turning.orders import Climb, from_degree, least_order
from polycert_checker.errors import Unsupported
from polycert_checker.numbers import balls, constants
from polycert_checker.rules.approximation.statement import Distance
from polycert_grammar.tree import HOLE, Bind, Node, Op, minus, node, op, replace, walk

_BRACKET_DIGITS = 5


def guess(claim: Node, digits: int) -> Guess | None:
    if isinstance(claim, Bind) and claim.domain == op("poly", HOLE):
        return _guess_degree(claim)
    with suppress(Unsupported):
        if op("exppower", HOLE) in walk(claim):
            return _guess_power(claim)
        return _guess_error(on_one_law(claim), digits)
    return None


def _guess_power(claim: Node) -> Guess | None:
    """For every degree, bisect by quick bounds: the best ones would take seconds a step."""
    powers = [fmpq(k, 1000) for k in range(5, 1001)]

    def at(power: fmpq) -> Distance:
        return on_one_law(replace(claim, HOLE, node(power)))

    def has_no_floor(power: fmpq) -> bool:
        floor = lower_bounds.best_floor(problem_of(at(power)), 1)
        return floor is None or constants.sign(minus(floor.value, first.bound)) <= 0

    def has_polynomial(power: fmpq) -> bool:
        values = [ceiling.value for ceiling in ceilings(problem_of(at(power)), 1)]
        return any(constants.sign(minus(value, first.bound)) < 0 for value in values)

    if (first := at(powers[0])).degree is not None or has_no_floor(powers[0]):
        return None
    low = bisect_left(powers, True, key=has_no_floor) - 1
    high = bisect_left(powers, True, low, len(powers) - 1, key=has_polynomial)
    return Guess(powers[low], powers[high], rising=first.relation in ("<=", "<"))


def _factor(bound: Node) -> Node | None:
    """The k with bound = ?/k."""
    match bound:
        case Op("/", (top, bottom)) if (inner := _factor(top)) is not None:
            return op("*", inner, bottom)
    return node(1) if bound == HOLE else None


def _guess_error(distance: Distance, digits: int) -> Guess | None:
    problem, factor = problem_of(distance), _factor(distance.bound)
    if factor is None or constants.sign(factor) <= 0:
        return None
    with balls.precision(4 * digits + 64):
        ends = _errors(problem, digits)
        low, high = (None if end is None else ball(op("*", factor, end)) for end in ends)
        shown = digits + 8 if has_optimum(problem) else _bracket_digits(low, high)
        return Guess(
            None if low is None else to_digits(low, shown, up=False),
            None if high is None else to_digits(high, shown, up=True),
            rising=distance.relation in ("<=", "<"),
        )


def _bracket_digits(low: arb | None, high: arb | None) -> int:
    """Two more than the ends share, and enough to read."""
    if low is None or high is None or not high > low > 0:
        return _BRACKET_DIGITS
    return max(_BRACKET_DIGITS, 2 + int(float((high / (high - low)).log_base(10))))


def _errors(problem: Distance, digits: int) -> tuple[Node | None, Node | None]:
    """A floor, and an error that some polynomial is within."""
    if problem.degree is not None and has_optimum(problem):
        enough = (bits for bits in ACCURACIES if bits > 3.33 * digits + 6)
        best = optimum(problem, problem.degree, next(enough, ACCURACIES[-1]))
        slack = 2 * best.value * best.ceiling.doubt
        return op("min", best.floor.value, best.value - slack), node(best.value + slack)
    if is_dense(problem):
        return node(0), node(0)
    floor = lower_bounds.best_floor(problem, lower_bounds.EFFORTS[-1])
    found = [
        ceiling for effort in lower_bounds.EFFORTS[:-1] for ceiling in ceilings(problem, effort)
    ]
    high = min((ceiling.value * (1 + ceiling.doubt) for ceiling in found), default=None)
    return None if floor is None else floor.value, None if high is None else node(high)


def _guess_degree(claim: Bind) -> Guess | None:
    """The claim turns at the least degree whose best error is within the bound."""
    unbounded = Bind(claim.head, claim.variable, op("poly"), claim.body)
    try:
        distance = on_one_law(unbounded)
    except Unsupported:
        return None
    problem, rising = problem_of(distance), claim.head == "exists"

    most = reach(problem)

    @cache
    def margin(degree: int) -> int | fmpq:
        """In size, the logarithm of the bound over the best error."""
        error = optimum(problem, min(degree, most)).value
        side = 1 if constants.sign(minus(error, distance.bound)) <= 0 else -1
        allowed = approximate(distance.bound)
        return side * log_size(allowed / error) if allowed * error > 0 else side

    def review(climb: Climb) -> int | None:
        if climb.order >= most:
            raise Unproved
        return most if climb.order >= 32 and climb.needed > most else None

    if is_extremal(problem):
        with suppress(Unproved):
            return from_degree(claim, least_order(margin, review, most))
    finding = search.settle(unbounded)
    if finding.holds != rising:
        if rising:
            raise NoValue(unbounded, finding)
        raise Unproved("the floor holds at every degree, so none is the last; write `poly` alone")
    if is_extremal(problem):
        raise Unproved(f"some degree has an error this small, but it is above {reach(problem)}")
    return None
