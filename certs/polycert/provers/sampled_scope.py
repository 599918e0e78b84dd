"""A claim's variables as the checker's readers see them, with conditions tested at a few points."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import islice, product
from typing import TypeAlias

from flint import fmpq

from polycert import search
from polycert.provers import instances
from polycert.search import Finding, Unproved, put, step
from polycert.side_conditions import completed
from polycert_checker.errors import InSideClaim, LimitReached, Rejected
from polycert_checker.forms import scopes
from polycert_checker.forms.parameters import tidied
from polycert_checker.forms.scopes import Scope, Variable
from polycert_checker.forms.truth import holds_at
from polycert_checker.formulas import negate
from polycert_checker.messages import brief
from polycert_grammar.tree import (
    SETS,
    Bind,
    Name,
    Node,
    Op,
    Step,
    children,
    free_names,
    node,
    op,
    substitute,
)

POINTS = 24
ROOMS = fmpq(1), fmpq(1, 2), fmpq(2)  # factors on a constant, for a claim that is strict
UNSETTLED = "which is not settled"


class SampledScope:
    """Meets `forms.parameters.Parameters`. A rule that fails at a point is dropped at no cost."""

    def __init__(self, claim: Node) -> None:
        self.claim = claim
        self.scope, self.body = scopes.opened(claim)
        self.names = [variable.name for variable in self.scope]
        self._points = list(islice(instances.points(self.scope, set()), POINTS))

    def need(self, formula: Node, purpose: str) -> None:
        for point in self._points:
            with suppress(Rejected, LimitReached):  # a tie, or a form that is no plain number
                if not holds_at(put(formula, point), max_bits=128):
                    where = f" at {instances.place_of(point)}" if point else ""
                    raise Unproved(f"{purpose} needs {brief(formula, 300)}, which fails{where}")

    def prove(self, formula: Node) -> Step:
        self.need(formula, "the rule")
        claim = scopes.close(self.scope, formula)
        try:
            return search.prove(claim)
        except Unproved:
            raise Unproved(f"the rule needs {brief(claim, 400)}, {UNSETTLED}") from None


# The proofs that a family would try for the claim of a scope. Each may raise, when it is called.
Attempts: TypeAlias = Iterator[Callable[[], Step]]
Method: TypeAlias = Callable[[SampledScope], Attempts]


def first_proof(claim: Node, method: Method, otherwise: str) -> Step:
    """The first attempt whose conditions can all be met. Else the first reason that one gave."""
    reasons = []
    for attempt in method(SampledScope(claim)):
        try:
            return completed(claim, attempt())
        except (Unproved, InSideClaim) as reason:
            reasons.append(str(reason))
        except Rejected:
            continue
    # A side claim that stayed open is the one that a lemma would help with.
    reasons.sort(key=lambda reason: UNSETTLED not in reason)
    raise Unproved(reasons[0] if reasons else otherwise)


class _Solved(Exception):
    def __init__(self, value: Node) -> None:
        self.value = value


class _Unknown(SampledScope):
    """A scope whose last variable is a constant to be found: the one at which a rule is tight."""

    def need(self, formula: Node, purpose: str) -> None:
        unknown = self.names[-1]
        if unknown not in free_names(formula):
            super().need(formula, purpose)
        elif search.has_head(formula, "<=", "<", ">=", ">") and node(0) not in children(formula):
            left, right = children(formula)
            for ratio in op("/", left, right), op("/", right, left):
                if unknown not in free_names(value := tidied(op("*", Name(unknown), ratio))):
                    raise _Solved(value)

    def prove(self, formula: Node) -> Step:
        self.need(formula, "the rule")
        return step("evident")  # no proof that is made here is used


def tight_constants(scope: Scope, body: Bind, method: Method) -> Iterator[Node]:
    """For `exists c in SET: F`, the c at which each attempt on F would have no room."""
    claim = scopes.close((*scope, Variable(body.variable, body.domain)), body.body)
    for attempt in method(_Unknown(claim)):
        try:
            attempt()
        except _Solved as solved:
            yield solved.value
        except (Unproved, Rejected):
            continue


def _with_a_constant(scope: Scope, body: Bind, method: Method, otherwise: str) -> Step:
    reasons = []
    for tight, room in product(tight_constants(scope, body, method), ROOMS):
        value = tidied(op("*", tight, room))
        claim = scopes.close(scope, substitute(body.body, body.variable, value))
        try:
            proof = step("witness", value=value, by=first_proof(claim, method, otherwise))
            return completed(scopes.close(scope, body), proof)
        except (Unproved, Rejected) as reason:
            reasons.append(str(reason))
    raise Unproved(reasons[0] if reasons else otherwise)


def settle_theorem(claim: Node, method: Method, otherwise: str) -> Finding | None:
    """Variables, perhaps `exists` and a constant, and a claim about polynomials; or its denial."""
    for holds, side in (True, claim), (False, negate(claim)):
        scope, body = scopes.opened(side)
        if scope and search.ranges_over(body, "poly"):
            return Finding(holds, first_proof(side, method, otherwise))
        match body:
            case Bind("exists", _, Op(head), Bind("forall", _, Op("poly"))) if head in SETS:
                return Finding(holds, _with_a_constant(scope, body, method, otherwise))
    return None
