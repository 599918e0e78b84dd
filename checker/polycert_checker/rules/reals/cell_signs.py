"""Whether a formula holds all over one cell, by the signs that the cell's method can show.

Piecewise parts that keep to one branch are replaced first. A relation then holds if the gap between
its sides has only the signs that it allows, which `Judge._has_signs` has four ways to show.
"""

from contextlib import suppress
from typing import NamedTuple, Protocol

from flint import fmpq

from polycert_checker import limits
from polycert_checker.enclosures.taylor import Taylor
from polycert_checker.enclosures.terms import Term, Terms
from polycert_checker.errors import Undecided, Undefined, Unsupported
from polycert_checker.forms.piecewise import Resolver
from polycert_checker.formulas import SIGNS
from polycert_checker.numbers import closed_forms, constants
from polycert_checker.numbers.functions import PIECEWISE, TABLE
from polycert_grammar.tree import Node, Op

_MAX_BRANCHINGS = 2
_ENVELOPED = ("sin", "cos", "floor", "ceil")


class Method(Protocol):
    def signs(self, term: Term, thorough: bool = False) -> set[int]:
        """The signs that `term` may take on the cell. A result shows that it is defined there."""

    def is_analytic(self, term: Term) -> bool:
        """Whether a defined term without piecewise parts is known to be analytic on the cell."""


class Goal(NamedTuple):
    """`and` or `or` of `parts`, or the relation <=, <, == or != between `sides`."""

    head: str
    parts: "tuple[Goal, ...]" = ()
    sides: tuple[Term, ...] = ()


def read_goal(formula: Node, variable: str) -> tuple[Terms, Goal]:
    terms = Terms()

    def read(part: Node) -> Goal:
        if isinstance(part, Op) and part.head in ("and", "or"):
            return Goal(part.head, tuple([read(each) for each in part.args]))
        if not (isinstance(part, Op) and part.head in SIGNS):
            raise Unsupported("only one variable is supported")
        sides = [terms.read(side, {variable: terms.variable}) for side in part.args]
        left, right = reversed(sides) if ">" in part.head else sides
        return Goal(part.head.replace(">", "<"), sides=(left, right))

    return terms, read(formula)


def in_form(plain: Goal, terms: Terms, form: str) -> Goal:
    """The goal in the form "logs" or "cleared", which implies it."""
    divisors: dict[Term, None] = {}

    def changed(part: Goal) -> Goal:
        if not part.sides:
            return Goal(part.head, tuple([changed(each) for each in part.parts]))
        if form == "logs":
            return Goal(part.head, sides=tuple(map(terms.logarithm, part.sides)))
        # a/b <= c/d is a*d <= c*b, as b and d are positive
        (a, b), (c, d) = (terms.fraction(side, divisors) for side in part.sides)
        return Goal(part.head, sides=(terms.times(a, d), terms.times(c, b)))

    goal = changed(plain)
    # Outside any `or`, since the part that does not hold must be defined too.
    nonzero = [Goal("!=", sides=(divisor, terms.number(0))) for divisor in divisors]
    return Goal("and", (*nonzero, goal)) if nonzero else goal


class Judge(Resolver):
    """A method that returns shows all to be defined."""

    def __init__(self, terms: Terms, method: Method, inside: fmpq) -> None:
        super().__init__(terms, method.signs, inside)
        self._method = method

    def holds(self, goal: Goal) -> bool:
        if goal.head in ("and", "or"):
            truths = [self.holds(part) for part in goal.parts]  # each part must be defined
            return all(truths) if goal.head == "and" else any(truths)
        left, right = map(self.resolved, goal.sides)
        allowed, gap = SIGNS[goal.head], self._terms.minus(left, right)
        if self._method.signs(gap) <= allowed or (left is right and 0 in allowed):
            return True
        if goal.head in ("<=", "<"):
            # a <= max(b, c) follows from a <= b, and so does min(a, c) <= b.
            pairs = [(left, x) for x in self._options(right) if right.head != "min"]
            pairs += [(x, right) for x in self._options(left) if left.head == "min"]
            if any(self.holds(Goal(goal.head, sides=pair)) for pair in pairs):
                return True
        return self._has_signs(gap, allowed)

    def _options(self, term: Term) -> tuple[Term, ...]:
        """At each point an abs, min or max is the greatest or least of these."""
        if term.head == "abs":
            return term.args[0], self._terms.make("neg", term.args[0])
        return term.args if term.head in ("min", "max") else ()

    def _has_signs(self, gap: Term, allowed: set[int]) -> bool:
        limits.spend(20)
        kinks = [part for part in gap.parts() if part.head in PIECEWISE]
        if 0 < len(kinks) <= _MAX_BRANCHINGS and self._holds_in_each_branch(gap, kinks[0], allowed):
            return True
        if self._method.signs(gap, thorough=True) <= allowed:
            return True
        if 0 in allowed and not kinks and self._method.is_analytic(gap) and self._is_zero(gap):
            return True
        return not isinstance(self._method, Taylor) and self._holds_at_extremes(gap, allowed)

    def _holds_in_each_branch(self, gap: Term, kink: Term, allowed: set[int]) -> bool:
        """At each point an abs, min or max equals one of its options."""
        with suppress(Undecided, Undefined):
            if options := self._options(kink):
                return all(self._has_signs(self._put(gap, {kink: x}), allowed) for x in options)
        return False

    def _holds_at_extremes(self, gap: Term, allowed: set[int]) -> bool:
        """A linear function of a bounded part lies between its values at the bounds."""
        parts = [part for part in gap.parts() if part.head in _ENVELOPED]
        if len(parts) != 1 or allowed == SIGNS["!="] or not gap.is_linear_in(part := parts[0]):
            return False
        bounds = (self._terms.fill(TABLE[part.head].envelope, part, theta) for theta in (-1, 1))
        near, far = (self._put(gap, {part: bound}) for bound in bounds)
        # floor and ceil never reach the far bound, so a gap of 0 there does no harm.
        harmless = {0} if part.head in PIECEWISE else set()
        return self._has_signs(near, allowed) and self._has_signs(far, allowed | harmless)

    def _put(self, term: Term, changes: dict[Term, Term]) -> Term:
        """The term with these changes of its parts. They gain the parts that are rebuilt."""
        if term not in changes and term.args and term.poly is None:
            changes[term] = self._terms.make(term.head, *[self._put(x, changes) for x in term.args])
        return changes.get(term, term)

    def _is_zero(self, gap: Term) -> bool:
        """An analytic function vanishes on the whole cell if it does near one point."""
        # An atom that no identity sees into, so that what cancels here cancels nearby too.
        opaque = closed_forms.opaque("*", closed_forms.number(self._inside))
        forms = {self._terms.variable: opaque}

        def form(term: Term) -> closed_forms.ClosedForm:
            if term.constant is not None:
                return constants.symbol(term.constant)
            if term not in forms:
                forms[term] = closed_forms.apply(term.head, [form(part) for part in term.args])
            return forms[term]

        with suppress(Undecided):
            return 0 in self._at_point(gap).signs() and form(gap).is_zero()
        return False
