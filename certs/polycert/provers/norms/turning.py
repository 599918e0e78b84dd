"""The value of a `?` in a comparison: the constant, or a real number such as the end of a set."""

from contextlib import suppress
from functools import cache

from flint import arb, fmpq

from polycert.numerics.rounding import as_rational
from polycert.provers.norms import cover, curves, deciding, theorems
from polycert.provers.norms.problem import NoConstant
from polycert.provers.quantities.polynomials import exhibit
from polycert.search import Finding, Guess, NoValue, Unproved
from polycert.turning.grids import Decimals, Integers, grid_of
from polycert.turning.margins import Search
from polycert.turning.orders import Climb, least_order
from polycert.turning.solving import turn_of
from polycert_checker.errors import Rejected
from polycert_checker.forms.products import ONE, product
from polycert_checker.formulas import negate
from polycert_checker.numbers import balls
from polycert_checker.rules.norms.statement import Comparison, Q, read_comparison, read_sides
from polycert_grammar.tree import HOLE, INFINITY, Bind, Node, node, op, replace, walk


def best_constant(comparison: Comparison, digits: int) -> tuple[arb, arb]:
    """The comparison can be refuted below the first constant, and proved above the second."""
    if comparison.left.order < comparison.right.order:
        raise NoConstant(None, infinite=False)
    if deciding.is_in_reach(comparison):
        found = cover.explore(comparison, deciding.accuracy_for(digits), fmpq(1, 20 * 10**digits))
        if found.problem.floors and digits > 3:
            found = cover.explore(comparison, 112, fmpq(1, 20 * 10**digits))
        room = 1 + 4 * found.problem.tolerance
        return (found.lower / room).mid(), (found.upper * room).mid()
    lower = cover.explore(comparison._replace(degree=16), 48, fmpq(1, 10**6)).lower
    if (known := deciding.classical_bound(comparison)) is not None:
        return lower, curves.number(known[1])
    bounds = theorems.constants(comparison) if comparison.right.weight != ONE else []
    return lower, min((curves.number(bound).upper() for bound in bounds), default=arb.pos_inf())


def _no_value(comparison: Comparison, reason: NoConstant) -> NoValue:
    """Any constant would make this claim true, so its refutation covers them all."""
    left, right = comparison.left.node(), comparison.right.node()
    needed = op("or", op("<=", left, 0), op(">", right, 0))
    if reason.infinite:
        needed = op("or", op("<", left, INFINITY), op(">=", right, INFINITY))
    space = op("poly") if comparison.degree is None else op("poly", comparison.degree)
    claim, poly = Bind("forall", Q.id, space, needed), deciding.without_constant(comparison, reason)
    return NoValue(claim, Finding(False, exhibit(negate(claim), poly)))


def _guess_constant(comparison: Comparison, digits: int) -> Guess | None:
    try:
        bounds = best_constant(comparison, digits)
    except NoConstant as reason:
        raise _no_value(comparison, reason) from None
    if not bounds[1].is_finite():
        raise Unproved("no finite constant was found; the best one is sought only at lower degrees")
    relations = (op("<=", as_rational(bound), comparison.constant) for bound in bounds)
    return turn_of(relations, 4 * digits + 64)


def _guess_degree(claim: Node) -> Guess | None:
    """The claim can only get harder as the degree grows."""

    @cache
    def verdict(degree: int) -> bool | None:
        return deciding.numerically(read_comparison(replace(claim, HOLE, node(degree))))

    def review(climb: Climb) -> int | None:
        """Most claims that hold at the end of the search's reach are undecided just past it."""
        if climb.order > 2**64:
            raise Unproved
        if climb.order == reach:
            return reach + 1
        return reach if climb.order < reach <= 2 * climb.order else None

    if not verdict(0):
        return None
    reach = deciding.REACH[read_comparison(replace(claim, HOLE, ONE)).right.kind]
    with suppress(Unproved):
        least = least_order(lambda degree: -1 if verdict(degree) else 1, review)
        is_refutable = verdict(least) is False or least <= reach
        return Guess(fmpq(least - 1), fmpq(least) if is_refutable else None, rising=False)
    return None


def guess(claim: Bind, digits: int) -> Guess | None:
    """For `forall`. The end of a range of integers is left to bisection, which is short."""
    if claim.domain == op("poly", HOLE):
        return _guess_degree(claim)
    with balls.precision(4 * digits + 64):
        with suppress(Rejected):
            degree, divisors, left, factors, right = read_sides(claim)
            if HOLE not in [*walk(left.node()), *walk(right.node())]:
                constant = product(*factors, *(op("/", 1, each) for each in divisors))
                return _guess_constant(Comparison(degree, left, constant, right), digits)
        if isinstance(grid_of(claim, digits), Integers):
            return None

        def slack(value: fmpq) -> fmpq | None:
            """The logarithm of the constant over the best one."""
            with suppress(Rejected, Unproved, NoConstant):
                comparison = read_comparison(replace(claim, HOLE, node(value)))
                for wanted in (1, digits):  # far from the turning point, one digit will do
                    upper = best_constant(comparison._replace(constant=ONE), wanted)[1]
                    if abs(room := (curves.number(comparison.constant) / upper).log()) > 0.1:
                        break
                return as_rational(room) if room.is_finite() else fmpq(-1)
            return None

        return Search(slack, Decimals(digits + 2)).locate()
