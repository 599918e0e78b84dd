"""The one door to a verified claim: `Context.owe` runs a step's rule on a claim.

A rule is a function of the claim, the step's fields and the context. It returns only if the claim
holds, optionally with a note for the reader, and raises Rejected otherwise. It gets the claim in
normal form, and no binder in it shadows another. The kernel then requires the claim to be defined.
"""

from collections.abc import Callable, Iterator, Mapping
from functools import cache, wraps
from importlib import import_module
from itertools import islice
from typing import NamedTuple, TypeAlias

from polycert_checker import limits
from polycert_checker.errors import InSideClaim, NoExample, Rejected
from polycert_checker.fields import Fields
from polycert_checker.forms import definedness, examples, scopes
from polycert_checker.forms.scopes import Condition, Scope
from polycert_checker.formulas import negate, normal_form
from polycert_checker.messages import brief
from polycert_grammar.errors import shorten
from polycert_grammar.tree import (
    HOLE,
    Node,
    Step,
    bound_names,
    contents,
    unshadowed,
    walk,
)

__all__ = ["Context", "Fields", "Rule", "Scoped", "rule_modules", "rule_named", "under_variables"]

Rule: TypeAlias = "Callable[[Node, Fields, Context], str | None]"
FAMILIES = (
    "tails",
    "models",
    "reals",
    "algebra",
    "quantities",
    "norms",
    "approximation",
    "duality",
    "variables",
    "laws",
)
# These rules put the whole body into their side claims, which are judged in their turn.
HANDING_ON = {"both", "cite", "witness", "polynomial", "cases"}
HANDING_ON |= {"nonempty", "diluted"}
# These evaluate every part at every point that the claim is about, and refuse where they cannot.
EVALUATING = {"compare", "cells", "crossing", "sign_table", "enclosures", "series"}
EVALUATING |= {"moments", "binomial_law", "biased_law"}
# The side claims of these stand for every point, except in empty sums and in P[...] and E[...].
EVALUATING |= {"periodic", "residues", "telescope", "from_bits", "polar"}
# These know each weight and target by its form, or put it into a side claim wherever it counts.
EVALUATING |= {"dominate", "nearby", "marginal", "diameters", "pointwise", "samples", "via"}


@cache
def rule_modules() -> dict[str, str]:
    """Every rule, with the module that is loaded when a proof first uses it."""
    modules = dict.fromkeys(("both", "either", "cite", "witness"), "logic")
    for family in FAMILIES:
        rules = import_module(f"polycert_checker.rules.{family}").RULES
        modules |= {rule: f"{family}.{module}" for rule, module in rules.items()}
    return modules


def rule_named(name: str) -> Rule:
    if name not in rule_modules():
        raise Rejected(f"there is no rule named {shorten(name)}")
    rule: Rule = getattr(import_module(f"polycert_checker.rules.{rule_modules()[name]}"), name)
    return rule


class Context:
    """What a proof may rely on: the verified claims above it in its file."""

    def __init__(self, verified: Mapping[str, Node] | None = None) -> None:
        self._verified = verified or {}
        self._given: Iterator[Step] = iter(())
        self._shown: dict[Node, list[set[object]]] = {}
        self._defined: set[Node] = set()
        self._seen: definedness.Seen = {}

    def cited(self, name: str) -> Node:
        if name not in self._verified:
            raise Rejected(f"{shorten(name)} is not a verified claim earlier in this file")
        return normal_form(self._verified[name])

    def settle(self, claim: Node, step: Step, refutes: bool = False) -> str | None:
        """A user's claim or its negation. Unlike a side claim, it may not be vacuous."""
        if refutes:
            return self.establish(negate(claim), step)
        fields = dict(step.fields)
        steps = Fields({"examples": fields.pop("examples", [])}).steps("examples")
        if len(points := examples.wanted(normal_form(unshadowed(claim)))) > len(steps):
            raise NoExample(
                "the hypotheses may be contradictory: no point is given that meets them, "
                f"as in {brief(points[len(steps)], 200)}"
            )
        if len(steps) > len(points):
            raise Rejected("`examples` has a step that no hypothesis needs")
        for point, example in zip(points, steps, strict=True):
            self.owe(point, example)
        return self.establish(claim, Step(step.rule, fields))

    def owe(self, claim: Node, step: Step) -> str | None:
        """Establish a side claim by a nested step."""
        try:
            return self.establish(claim, step)
        except InSideClaim:
            raise
        except Rejected as failure:
            raise InSideClaim(f"{failure}; in the side claim {brief(claim, 200)}") from None

    def require(self, condition: Condition) -> None:
        """A routine condition is defined and true. It takes a `given` step unless it is evident."""
        self.require_defined(condition.claim())
        if not definedness.is_settled(condition):
            self.need(condition)

    def need(self, condition: Condition) -> None:
        """Establish a condition by the next step of `given`, unless this proof has shown it."""
        earlier, premises = self._shown.setdefault(condition.formula, []), condition.premises()
        limits.spend(10 * len(earlier))
        if not any(known <= premises for known in earlier):
            self.owe(condition.claim(), self.next_given(condition))
            earlier.append(premises)

    def require_defined(self, claim: Node) -> None:
        """The whole judgement, which one proof passes only once for each claim."""
        if claim not in self._defined:
            self._judge(unshadowed(claim))
            self._defined.add(claim)

    def _judge(self, claim: Node, handed_on: bool = False, evaluated: bool = False) -> None:
        for condition in definedness.conditions(claim, handed_on, evaluated, self._seen):
            self.need(condition)

    def next_given(self, condition: Condition) -> Step:
        if (step := next(self._given, None)) is None:
            wanted = brief(condition.claim(), 200)
            raise InSideClaim(f"{condition.purpose} needs {wanted}; `polycert prove` adds a step")
        return step

    def establish(self, claim: Node, step: Step) -> str | None:
        # A witness that is put in many places can make a side claim far larger than its file.
        size = len(list(islice(walk(claim), limits.current().expansion + 1)))
        if size > limits.current().expansion:
            raise limits.reached("expansion")
        limits.spend(10 + 2 * size)
        if contents(claim).free or HOLE.head in contents(claim).heads:
            raise Rejected("the claim has a free variable or a `?`")
        rule = rule_named(step.rule)
        claim, fields, outer = normal_form(unshadowed(claim)), Fields(step.fields), self._given
        try:
            self._given = iter(fields.steps("given") if fields.has("given") else ())
            note = rule(claim, fields, self)
            if claim not in self._defined:
                self._judge(claim, step.rule in HANDING_ON, step.rule in EVALUATING)
            if next(self._given, None) is not None:
                raise Rejected("`given` has a step that no condition needs")
            fields.finish()
        except Rejected as failure:
            kind = InSideClaim if isinstance(failure, InSideClaim) else Rejected
            raise kind(f"{step.rule}: {failure}") from None
        finally:
            self._given = outer
        return note


class Scoped(NamedTuple):
    """A context with the variables and hypotheses of a claim. Side claims are closed over them."""

    context: Context
    scope: Scope
    taken: set[str]  # every name that the claim binds

    @property
    def names(self) -> list[str]:
        return [variable.name for variable in self.scope]

    def owe(self, formula: Node, step: Step) -> str | None:
        return self.context.owe(scopes.close(self.scope, formula), step)

    def need(self, formula: Node, purpose: str) -> None:
        self.context.require(Condition(self.scope, formula, purpose))


def under_variables(rule: Callable[[Node, Fields, Scoped], str | None]) -> Rule:
    """The rule, for a claim that may start with variables and hypotheses. It gets what follows.

    Under variables the claim is judged first, so that side claims need not repeat its conditions.
    """

    @wraps(rule)
    def opening(claim: Node, fields: Fields, context: Context) -> str | None:
        scope, body = scopes.opened(claim)
        if scope:
            context.require_defined(claim)
        return rule(body, fields, Scoped(context, scope, set(bound_names(claim))))

    return opening
