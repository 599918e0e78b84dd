"""Settle a claim about an error: a witness proves a floor, and a polynomial breaks one."""

from contextlib import suppress

from flint import fmpq

from polycert import search
from polycert.provers.approximation import lower_bounds, theorems
from polycert.provers.approximation.bounds import (
    LowerBound,
    UpperBound,
    ball,
    is_exponential,
    weight_of,
)
from polycert.provers.approximation.fixed_degree import FLOAT_ACCURACY, MAX_DEGREE, optimum, reach
from polycert.provers.approximation.upper_bounds import ceilings, is_extremal
from polycert.provers.quantities.polynomials import exhibit
from polycert.provers.sampled_scope import settle_theorem
from polycert.search import Finding, Unproved, step
from polycert_checker.errors import Rejected, Undecided, Unsupported
from polycert_checker.formulas import negate
from polycert_checker.kernel import Context
from polycert_checker.numbers import balls, constants
from polycert_checker.rules.approximation import statement, transfers
from polycert_checker.rules.approximation.lower_bounds import closed_form
from polycert_checker.rules.approximation.statement import Distance
from polycert_grammar.tree import SETS, Bind, Node, Op, Step, minus, node, unshadowed, walk

ACCURACIES = [FLOAT_ACCURACY << doublings for doublings in range(6)]
_QUICK_DEGREE = 40


def problem_of(distance: Distance) -> Distance:
    """What the searches depend on, and are cached by."""
    return distance._replace(relation=">=", bound=node(0))


def on_one_law(claim: Node) -> Distance:
    """The claim's distance, with D for D^n."""
    distance = statement.read(claim)
    return distance if distance.law is None else statement.read(distance.claim())


def has_optimum(problem: Distance) -> bool:
    """Whether the best error can be had to any number of digits."""
    return problem.degree is not None and problem.degree <= MAX_DEGREE and is_extremal(problem)


def is_dense(problem: Distance) -> bool:
    """Whether polynomials of high degree come arbitrarily near."""
    claim = problem._replace(relation="<", bound=node(1)).claim()
    with suppress(Rejected):
        return bool(Context().establish(claim, step("dense")))
    return False


def settle(claim: Node) -> Finding | None:
    if search.ranges_over(claim, *SETS):
        return settle_theorem(unshadowed(claim), theorems.attempts, theorems.NO_RULE)
    try:
        distance = statement.read(claim)
    except Unsupported as reason:
        if isinstance(claim, Bind) and any(map(_is_difference, walk(claim))):
            raise Unproved(str(reason)) from None
        return _settle_radial(claim)
    if distance.law is not None:
        finding = search.settle(distance.claim())
        return finding._replace(step=step("marginal", by=finding.step))
    if distance.relation in (">=", ">"):
        return _Contest(claim, distance).decide()
    finding = _Contest(negate(claim), statement.read(negate(claim))).decide()
    return finding._replace(holds=not finding.holds)


def _is_difference(tree: Node) -> bool:
    """Whether `tree` is like abs(q(x) - f(x))."""
    match tree:
        case Op("abs", (Op("+") as total,)):
            return any(isinstance(part, Op) and part.head == "apply" for part in walk(total))
    return False


def _settle_radial(claim: Node) -> Finding | None:
    try:
        line = transfers.along_diameter(claim)
    except Unsupported:
        return None
    finding = search.settle(line)
    return finding._replace(step=step("polar", by=finding.step))


class _Contest:
    """A claimed floor, against ever better witnesses and polynomials."""

    def __init__(self, claim: Node, distance: Distance) -> None:
        self.claim, self.bound, self.is_strict = claim, distance.bound, distance.relation == ">"
        self.problem = problem_of(distance)
        self.highest: LowerBound | None = None
        self.lowest: UpperBound | None = None
        self.tried: set[fmpq] = set()

    def decide(self) -> Finding:
        if has_optimum(self.problem) and constants.sign(self.bound) > 0:
            finding = self._at_one_degree(self.problem.degree or 0)
        else:
            finding = self._by_efforts()
        if finding is None:
            raise Unproved(self._reason())
        return finding

    def _at_one_degree(self, degree: int) -> Finding | None:
        with suppress(Rejected):
            if found := self._prove(
                LowerBound(closed_form(self.problem), lambda: step("oscillation"))
            ):
                return found
        # Where the work is heavy, a far lower degree may already break the floor.
        is_heavy = degree > min(_QUICK_DEGREE, reach(self.problem))
        for effort in (0, 1) if is_heavy else ():
            for ceiling in ceilings(self.problem, effort):
                if found := self._refute(ceiling):
                    return found
        for accuracy in ACCURACIES:
            best = optimum(self.problem, degree, accuracy)
            found = None
            if self._compare(best.value * (1 + best.ceiling.doubt)) < 0:
                found = self._refute(best.ceiling)
            elif self._compare(best.value * (1 - best.ceiling.doubt)) > 0:
                found = self._prove(best.floor)
            elif degree == 0:
                found = self._refute(best.ceiling)
            if found:
                return found
        return None

    def _by_efforts(self) -> Finding | None:
        for effort in lower_bounds.EFFORTS:
            floor = lower_bounds.best_floor(self.problem, effort)
            if floor is not None and (found := self._prove(floor)):
                return found
            # The theorem comes late, as an explicit polynomial tells the reader more.
            if effort == lower_bounds.EFFORTS[-1] and is_dense(self.problem):
                return Finding(False, step("dense"))
            for ceiling in ceilings(self.problem, effort):
                if found := self._refute(ceiling):
                    return found
        return None

    def _compare(self, value: Node | fmpq) -> int:
        """The sign of value - bound."""
        return constants.sign(minus(value, self.bound))

    def _prove(self, floor: LowerBound) -> Finding | None:
        self.highest = floor
        with suppress(Undecided):
            if self._compare(floor.value) >= (self.is_strict and not floor.strict):
                return Finding(True, floor.proof())
        return None

    def _refute(self, ceiling: UpperBound) -> Finding | None:
        if self.lowest is None or ceiling.value < self.lowest.value:
            self.lowest = ceiling
        if ceiling.value in self.tried or self._compare(ceiling.value * (1 - ceiling.doubt)) > 0:
            return None
        self.tried.add(ceiling.value)
        with suppress(Unproved):
            return Finding(False, self._exhibit(ceiling))
        return None

    def _exhibit(self, ceiling: UpperBound) -> Step:
        denial = negate(self.claim)
        polynomial = ceiling.polynomial()
        if ceiling.method is not None:
            with suppress(Rejected):
                by = step("enclosures", each=[ceiling.method])
                proof = step("polynomial", coefficients=polynomial.coeffs(), by=by)
                Context().establish(denial, proof)
                return proof
        return exhibit(denial, polynomial)

    def _reason(self) -> str:
        problem, known = self.problem, []
        if self.highest is not None:
            known.append(f"at least {balls.show(ball(self.highest.value), 6)}")
        if self.lowest is not None:
            known.append(f"about {balls.show(self.lowest.value, 6)} for the best polynomial found")
        if not known:
            return f"no floor and no polynomial was found for this weight; {statement.FORM}"
        advice = "claim a bound outside that gap, or put `?` for the bound"
        if self.highest is None:
            advice = "a floor needs a weight above some c*exp(-a*abs(x)^g), with g < 1"
        elif is_exponential(problem) and weight_of(problem).power >= 1:
            advice += (
                f"; under this weight, floors are for E or integral, up to degree {MAX_DEGREE}"
            )
        return f"the least error is {' and '.join(known)}; {advice}"
