"""The variables that are bound around a part of a claim."""

from typing import NamedTuple, TypeAlias

from polycert_grammar.tree import Bind, Node


class Variable(NamedTuple):
    """A name, and the set, the model or the space of polynomials that it ranges over."""

    name: str
    domain: Node


# Outermost first. No two variables have one name, and a domain uses only those before it.
Scope: TypeAlias = tuple[Variable, ...]


def close(scope: Scope, formula: Node) -> Node:
    """The claim that `formula` holds for all values of the scope's variables."""
    for entry in reversed(scope):
        formula = Bind("forall", entry.name, entry.domain, formula)
    return formula


class Condition(NamedTuple):
    """A formula that must hold all over a scope. `purpose` names what needs it, for a message."""

    scope: Scope
    formula: Node
    purpose: str

    def claim(self) -> Node:
        return close(self.scope, self.formula)
