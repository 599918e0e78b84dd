"""The variables and the hypotheses that stand around a part of a claim."""

from typing import NamedTuple, TypeAlias

from polycert_grammar.tree import SETS, Bind, Node, Op


class Variable(NamedTuple):
    """A name, what it ranges over, and the hypotheses that follow it."""

    name: str
    domain: Node
    where: tuple[Node, ...] = ()

    def assuming(self, hypothesis: Node) -> "Variable":
        return self._replace(where=(*self.where, hypothesis))


# Outermost first. No two variables have one name, and each part uses only the variables before it.
Scope: TypeAlias = tuple[Variable, ...]


def close(scope: Scope, formula: Node) -> Node:
    """The claim that `formula` holds for all values that meet the scope."""
    for variable in reversed(scope):
        for hypothesis in reversed(variable.where):
            formula = Op("implies", (hypothesis, formula))
        formula = Bind("forall", variable.name, variable.domain, formula)
    return formula


def opened(claim: Node) -> tuple[Scope, Node]:
    """The leading `forall`s over numbers, and what they are about. `close` undoes this."""
    scope: list[Variable] = []
    while True:
        match claim:
            case Bind("forall", name, Op(head) as domain, body) if head in SETS:
                scope.append(Variable(name, domain))
            case Op("implies", (hypothesis, body)) if scope:
                scope[-1] = scope[-1].assuming(hypothesis)
            case _:
                return tuple(scope), claim
        claim = body


def assuming(scope: Scope, hypothesis: Node) -> Scope:
    """A scope that is not empty, with one more hypothesis."""
    return (*scope[:-1], scope[-1].assuming(hypothesis))


def hypotheses(scope: Scope) -> list[Node]:
    return [hypothesis for variable in scope for hypothesis in variable.where]


class Condition(NamedTuple):
    """A formula that must hold all over a scope. `purpose` names what needs it, for a message."""

    scope: Scope
    formula: Node
    purpose: str

    def claim(self) -> Node:
        return close(self.scope, self.formula)

    def premises(self) -> set[object]:
        """With more of these, the same formula is a weaker condition."""
        return {*((each.name, each.domain) for each in self.scope), *hypotheses(self.scope)}
