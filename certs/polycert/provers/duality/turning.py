"""Where a `?` for the bound, or for the degree, turns."""

from functools import cache

from flint import arb, fmpq

from polycert import search
from polycert.numerics.rounding import as_rational
from polycert.provers.duality import problems
from polycert.provers.duality.problems import Problem
from polycert.search import Guess, Unproved
from polycert.turning.orders import Climb, from_degree, least_order
from polycert_checker.rules.duality.demands import SIGNED
from polycert_grammar.tree import HOLE, Bind, op, walk

MOST_DEGREE, MOST_FOR_SANDWICH = 1024, 200


def guess(claim: Bind, digits: int) -> Guess | None:
    if claim.domain == op("poly", HOLE):
        return _least_degree(claim)
    if HOLE in walk(claim.domain):
        return None
    found = _bound(problems.read(claim), digits)
    return found and found._replace(rising=found.rising == (claim.head == "exists"))


def _bound(problem: Problem, digits: int) -> Guess | None:
    """Where the demands come to be met."""
    best = None
    for bracket in problem.solver:
        if bracket.low is not None and bracket.high is not None:
            best = bracket.low, bracket.high
            if best[1] - best[0] > abs(best[1]) / 10 ** (digits + 1):
                continue
            if (found := _turn(problem, *best, digits)) is None or _is_narrow(found, digits):
                return found
    return best and _turn(problem, *best, digits)


def _is_narrow(found: Guess, digits: int) -> bool:
    if found.low is None or found.high is None:
        return True
    return (found.high - found.low) * fmpq(10) ** digits <= max(abs(found.low), abs(found.high))


def _turn(problem: Problem, low: fmpq, high: fmpq, digits: int) -> Guess | None:
    if low <= 0 <= high and high - low < fmpq(1, 10**30):
        low = high = fmpq(0)
    first, second = (
        search.guess(op("<=", end, problem.allowed), digits + 3) for end in (low, high)
    )
    return first and second and second.refuted_as(first)


def _lead(problem: Problem) -> fmpq:
    """Positive if the demands can be met. As a logarithm, it is nearly linear in the degree."""
    allowed, value = problem.allowance(128), None
    for low, high, *_ in problem.solver:
        if low is not None and low > allowed:
            value = low
            break
        if high is not None and high < allowed:
            value = high
            break
    if value is None:  # a tie, most likely
        return fmpq(1, 2**64)
    side = 1 if value < allowed else -1
    if value * allowed > 0:
        return side * as_rational(abs(arb(allowed / value - 1).log1p()))
    return fmpq(side)


def _least_degree(claim: Bind) -> Guess:
    def at(degree: int) -> Problem:
        return problems.read(Bind(claim.head, claim.variable, op("poly", degree), claim.body))

    @cache
    def lead(degree: int) -> fmpq:
        return _lead(at(degree))

    is_sandwich = any(each.head != "forall" and each.kind == SIGNED for each in at(0).asked)
    most = MOST_FOR_SANDWICH if is_sandwich else MOST_DEGREE

    def review(climb: Climb) -> None:
        _, degree, needed, _ = climb
        # A sandwich gains less and less, but a uniform error may stand still at first.
        is_slow = is_sandwich and degree >= 30 and needed >= most
        if degree >= most or is_slow or (degree > 64 and needed >= 8 * most):
            raise Unproved(
                f"no polynomial was found up to degree {degree}, and at the rate of gain none of "
                f"degree {most} would do"
            )

    return from_degree(claim, least_order(lead, review, most))
