"""What a tactic works on."""

from collections.abc import Callable
from typing import NamedTuple, TypeAlias

from polycert.search import Finding
from polycert_checker.forms import scopes
from polycert_checker.forms.evident import conjuncts
from polycert_checker.forms.scopes import Scope
from polycert_grammar.tree import Node, Op, minus, node


class Problem(NamedTuple):
    """A closed claim, opened. If it starts with `exists`, the scope is empty."""

    scope: Scope
    body: Node

    @staticmethod
    def of(claim: Node) -> "Problem":
        return Problem(*scopes.opened(claim))

    @property
    def claim(self) -> Node:
        return scopes.close(self.scope, self.body)

    @property
    def names(self) -> list[str]:
        return [variable.name for variable in self.scope]

    @property
    def hypotheses(self) -> list[Node]:
        return [part for each in scopes.hypotheses(self.scope) for part in conjuncts(each)]

    @property
    def gap(self) -> Node | None:
        return gap_of(self.body)

    @property
    def is_strict(self) -> bool:
        return isinstance(self.body, Op) and self.body.head in ("<", ">")

    def assuming(self, hypothesis: Node) -> "Problem":
        return self._replace(scope=scopes.assuming(self.scope, hypothesis))


# It returns None, or raises Unproved or Rejected, to leave the problem to the next tactic.
Tactic: TypeAlias = Callable[[Problem], Finding | None]


def gap_of(formula: Node) -> Node | None:
    """The larger side less the smaller, if the formula is one inequality."""
    match formula:
        case Op("<=" | "<", (small, large)) | Op(">=" | ">", (large, small)):
            return large if small == node(0) else minus(large, small)
    return None
