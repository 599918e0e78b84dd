"""Settle a claim: a polynomial meets its demands, or a witness shows that none does."""

from collections.abc import Iterator
from contextlib import suppress

from flint import fmpq, fmpq_poly

from polycert import search
from polycert.numerics.rounding import exponent, magnitude
from polycert.provers.duality import problems
from polycert.provers.duality.brackets import Bracket, Witness
from polycert.provers.duality.problems import Problem
from polycert.provers.logic import as_forall
from polycert.provers.quantities.polynomials import exhibit
from polycert.search import Finding, Unproved, step
from polycert_checker.errors import Rejected, Unsupported
from polycert_checker.fields import Fields
from polycert_checker.forms import sets
from polycert_checker.forms.scopes import Condition
from polycert_checker.formulas import negate
from polycert_checker.kernel import Context
from polycert_checker.numbers import balls, constants
from polycert_checker.rules.duality import at_points, in_mean
from polycert_checker.rules.duality.demands import SIGNED
from polycert_grammar.tree import Bind, Node, Step, op

RULES = {
    "dual_polynomial": at_points.dual_polynomial,
    "dual_law": at_points.dual_law,
    "dual_signs": in_mean.dual_signs,
    "projection": in_mean.projection,
}
TIE_BITS = 44  # a bracket this narrow that still holds the bound is tried as a tie
MOST_FAILURES = 3


class _Comparing(Context):
    """Runs a rule, and proves the comparison that it owes."""

    by: Step | None = None

    def owe(self, claim: Node, step: Step) -> None:
        self.by = search.prove(claim)

    def need(self, condition: Condition) -> None:
        """These are proved with the finished step."""


def _completed(universal: Bind, witness: Witness) -> Step:
    context = _Comparing()
    draft = step(witness.rule, **witness.fields, by=step("compare"))
    RULES[witness.rule](universal, Fields(draft.fields), context)
    return step(witness.rule, **witness.fields, **({"by": context.by} if context.by else {}))


def _pinned(problem: Problem, poly: fmpq_poly) -> fmpq_poly:
    """The polynomial, moved a little so as to meet each demand such as q(0) == 1 exactly."""
    offers = []
    for each in problem.asked:
        if each.head == "forall" and each.kind == SIGNED:
            point = sets.only_point(sets.pieces(each.domain)[0])
            value = op("/", op("+", each.bound, op("neg", each.shift)), each.slope)
            if point is not None and each.variable == "#":
                offers.append((constants.rational(point), constants.rational(value)))
    vanishing = fmpq_poly([1])
    for x, y in dict(pair for pair in offers if offers.count(pair) > 1).items():
        if x is not None and y is not None:
            poly += vanishing * (y - poly(x)) / vanishing(x)
            vanishing *= fmpq_poly([-x, 1])
    return poly


class _Contest:
    def __init__(self, universal: Bind, problem: Problem) -> None:
        self.universal, self.problem = universal, problem
        self.failures: list[Exception] = []
        self.tried: list[fmpq_poly] = []

    def _by_witness(self, bracket: Bracket) -> Finding | None:
        failure = None
        for witness in bracket.witnesses():
            if self.problem.side and witness.rule == "dual_law":
                witness = witness._replace(fields={**witness.fields, "side": self.problem.side})
            try:
                return Finding(True, _completed(self.universal, witness))
            except (Unproved, Rejected) as doubt:
                failure = doubt
        self.failures += [failure] if failure else []
        return None

    def _by_polynomial(self, poly: fmpq_poly) -> Finding | None:
        if poly not in self.tried:
            self.tried.append(poly)
            slope, shift = self.problem.asked[0].argument
            poly = _pinned(self.problem, poly)(fmpq_poly([-shift, 1]) / slope)
            try:
                return Finding(False, exhibit(negate(self.universal), poly))
            except Unproved as doubt:
                self.failures.append(doubt)
        return None

    def _findings(self, bracket: Bracket) -> Iterator[Finding | None]:
        low, high = bracket.low, bracket.high
        gap = high - low if low is not None and high is not None else None
        size = max((abs(end) for end in (low, high) if end is not None), default=fmpq(0))
        known = exponent(size / gap) if gap is not None and gap > 0 else TIE_BITS
        allowed = self.problem.allowance(max(known, 0) + 8)
        if low is not None and low > allowed:
            yield self._by_witness(bracket)
        elif high is not None and high < allowed:
            # A polynomial with room to spare is quicker to prove.
            if gap is None or gap < 4 * (allowed - high) or known >= TIE_BITS:
                yield self._by_polynomial(bracket.rounded((allowed - high) / 4))
        elif gap is not None and (known >= TIE_BITS or abs(allowed) <= gap < fmpq(1, 2**TIE_BITS)):
            count = len(self.failures)
            yield self._by_witness(bracket)
            room = max(gap, magnitude(size) / 2 ** (3 * TIE_BITS)) * 2 ** (TIE_BITS // 2)
            plain = bracket.simplest(room**bracket.power)
            if plain.denom().bit_length() < 2 * TIE_BITS:
                yield self._by_polynomial(plain)
            del self.failures[count:]

    def decide(self) -> Finding:
        """Whether no polynomial meets the demands."""
        last = None
        for last in self.problem.solver:
            if found := next(filter(None, self._findings(last)), None):
                return found
            if len(self.failures) >= MOST_FAILURES:
                break
        raise Unproved(self._reason(last))

    def _reason(self, last: Bracket | None) -> str:
        if last is None or last.low is None or last.high is None:
            cause = f": {self.failures[-1]}" if self.failures else ""
            return f"neither a polynomial nor a witness against all of them was found{cause}"
        best = f"the best polynomial of this degree reaches about {balls.show(last.high, 12)}"
        if self.failures:
            return f"{best}, but {self.failures[-1]}"
        return f"{best}, which may be the very bound; leave a little room"


def settle(claim: Bind) -> Finding | None:
    with suppress(Unsupported):
        finding = _Contest(as_forall(claim), problems.read(claim)).decide()
        return finding._replace(holds=finding.holds == (claim.head == "forall"))
    return None
