"""The one door to a verified claim: `Context.owe` runs a step's rule on a claim.

A rule is a function of the claim, the step's fields and the context. It returns only if the claim
holds, optionally with a note for the reader, and raises Rejected otherwise. It gets the claim in
normal form, and no binder in it shadows another. The kernel then requires the claim to be defined.
"""

from collections.abc import Callable, Iterator, Mapping
from functools import cache
from importlib import import_module
from itertools import islice
from typing import TypeAlias

from polycert_checker import limits
from polycert_checker.errors import InSideClaim, Rejected
from polycert_checker.fields import Fields
from polycert_checker.forms import definedness
from polycert_checker.forms.scopes import Condition, Variable
from polycert_checker.formulas import normal_form
from polycert_grammar.errors import shorten
from polycert_grammar.printer import show
from polycert_grammar.tree import HOLE, Node, Step, free_names, unshadowed, walk

__all__ = ["Context", "Fields", "Rule", "rule_modules"]

Rule: TypeAlias = "Callable[[Node, Fields, Context], str | None]"
FAMILIES = ("tails", "models", "reals", "algebra", "quantities", "norms", "approximation")
# These rules put the whole body into their side claims, which are judged in their turn.
HANDING_ON = {"both", "cite", "witness", "polynomial", "cases", "periodic", "residues"}
HANDING_ON |= {"nonempty", "diluted", "from_bits"}
# These evaluate every part at every point that the claim is about, and refuse where they cannot.
EVALUATING = {"compare", "cells", "crossing", "sign_table", "enclosures"}
EVALUATING |= {"moments", "binomial_law", "biased_law"}


@cache
def rule_modules() -> dict[str, str]:
    """Every rule, with the module that is loaded when a proof first uses it."""
    modules = dict.fromkeys(("both", "either", "cite", "witness"), "logic")
    for family in FAMILIES:
        rules = import_module(f"polycert_checker.rules.{family}").RULES
        modules |= {rule: f"{family}.{module}" for rule, module in rules.items()}
    return modules


class Context:
    """What a proof may rely on: the verified claims above it in its file."""

    def __init__(self, verified: Mapping[str, Node] | None = None) -> None:
        self._verified = verified or {}
        self._given: Iterator[Step] = iter(())
        self._shown: dict[Node, list[set[Variable]]] = {}

    def cited(self, name: str) -> Node:
        if name not in self._verified:
            raise Rejected(f"{shorten(name)} is not a verified claim earlier in this file")
        return normal_form(self._verified[name])

    def owe(self, claim: Node, step: Step) -> str | None:
        """Establish a side claim by a nested step."""
        try:
            return self.establish(claim, step)
        except InSideClaim:
            raise
        except Rejected as failure:
            raise InSideClaim(f"{failure}; in the side claim {shorten(show(claim), 200)}") from None

    def need(self, condition: Condition) -> None:
        """Establish a condition by the next step of `given`, unless this proof has shown it."""
        scopes, entries = (
            self._shown.setdefault(condition.formula, []),
            set(condition.scope),
        )
        limits.spend(10 * len(scopes))
        if not any(scope <= entries for scope in scopes):
            self.owe(condition.claim(), self.next_given(condition))
            scopes.append(entries)

    def next_given(self, condition: Condition) -> Step:
        if (step := next(self._given, None)) is None:
            wanted = shorten(show(condition.claim()), 200)
            raise InSideClaim(f"{condition.purpose} needs {wanted}; `polycert prove` adds a step")
        return step

    def establish(self, claim: Node, step: Step) -> str | None:
        # A witness that is put in many places can make a side claim far larger than its file.
        nodes = list(islice(walk(claim), limits.current().expansion + 1))
        if len(nodes) > limits.current().expansion:
            raise limits.reached("expansion")
        limits.spend(10 + 2 * len(nodes))
        if free_names(claim) or HOLE in nodes:
            raise Rejected("the claim has a free variable or a `?`")
        if step.rule not in rule_modules():
            raise Rejected(f"there is no rule named {shorten(step.rule)}")
        rule: Rule = getattr(
            import_module(f"polycert_checker.rules.{rule_modules()[step.rule]}"), step.rule
        )
        claim, fields, outer = normal_form(unshadowed(claim)), Fields(step.fields), self._given
        try:
            self._given = iter(fields.steps("given") if fields.has("given") else ())
            note = rule(claim, fields, self)
            handed_on, evaluated = step.rule in HANDING_ON, step.rule in EVALUATING
            for condition in definedness.conditions(claim, handed_on, evaluated):
                self.need(condition)
            if next(self._given, None) is not None:
                raise Rejected("`given` has a step that no condition needs")
            fields.finish()
        except Rejected as failure:
            kind = InSideClaim if isinstance(failure, InSideClaim) else Rejected
            raise kind(f"{step.rule}: {failure}") from None
        finally:
            self._given = outer
        return note
