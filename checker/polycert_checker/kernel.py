"""The one door to a verified claim: `Context.owe` runs a step's rule on a claim.

A rule is a function of the claim, the step's fields and the context. It returns only if the claim
holds, optionally with a note for the reader, and raises Rejected otherwise. It gets the claim in
normal form, and no binder in it shadows another.
"""

from collections.abc import Callable, Mapping
from functools import cache
from importlib import import_module
from itertools import islice
from typing import TypeAlias

from polycert_checker import limits
from polycert_checker.errors import Rejected
from polycert_checker.fields import Fields
from polycert_checker.formulas import normal_form
from polycert_grammar.errors import shorten
from polycert_grammar.printer import show
from polycert_grammar.tree import HOLE, Node, Step, free_names, unshadowed, walk

__all__ = ["Context", "Fields", "Rule", "rule_modules"]

Rule: TypeAlias = "Callable[[Node, Fields, Context], str | None]"
FAMILIES = ("tails", "models", "reals", "algebra", "quantities", "norms", "approximation")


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

    def cited(self, name: str) -> Node:
        if name not in self._verified:
            raise Rejected(f"{shorten(name)} is not a verified claim earlier in this file")
        return normal_form(self._verified[name])

    def owe(self, claim: Node, step: Step) -> str | None:
        """Establish a side claim by a nested step."""
        try:
            return self.establish(claim, step)
        except Rejected as failure:
            if "side claim" in str(failure):
                raise
            raise Rejected(f"{failure}; in the side claim {shorten(show(claim), 200)}") from None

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
        fields = Fields(step.fields)
        try:
            note = rule(normal_form(unshadowed(claim)), fields, self)
            fields.finish()
        except Rejected as failure:
            raise Rejected(f"{step.rule}: {failure}") from None
        return note
