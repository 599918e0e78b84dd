"""What the exporter asks of a kind of claim, and what it offers in return."""

from collections.abc import Callable, Mapping, Sequence
from textwrap import indent
from typing import NamedTuple, TypeAlias

from polycert_checker.messages import brief
from polycert_grammar.tree import Name, Node, Step

Script: TypeAlias = list[str]  # sentences of Coq
COMPUTE = "vm_cast_no_check (eq_refl true)."  # closes `CHECK = true`; Qed runs the check, once


class NotExported(Exception):
    """Says why a claim has no statement in Coq, or no proof."""


class Kind(NamedTuple):
    """A kind of claim.

    `prove` gets a claim in normal form, and returns a script that closes the goal
    `statements.proposition(claim)`. The step is the certificate's, as a hint, or None for a
    condition of definedness. No script can make a false theorem pass.
    """

    owns: Callable[[Node], bool]
    prove: Callable[[Node, Step | None, "Session"], Script]


class Session:
    """The proof of one theorem. It collects the files of the library that the script needs."""

    def __init__(self, kinds: Sequence[Kind], steps: Mapping[str, Step]) -> None:
        self._kinds, self._steps = kinds, steps
        self.needs = ["Constants"]

    def need(self, module: str) -> None:
        if module not in self.needs:
            self.needs.append(module)

    def resolved(self, step: Step | None) -> Step | None:
        """The step or, for a citation, the proof of the claim cited: each theorem stands alone."""
        while step and step.rule == "cite" and isinstance(name := step.fields["claim"], Name):
            step = self._steps[name.id]
        return step

    def prove(self, claim: Node, step: Step | None = None) -> Script:
        for kind in self._kinds:
            if kind.owns(claim):
                return kind.prove(claim, self.resolved(step), self)
        raise NotExported(f"no proof is exported for a claim of the form {brief(claim, 120)}")


def focused(*scripts: Script) -> Script:
    """Each script in braces, for one goal after another."""
    return ["{ " + indent("\n".join(script), "  ").lstrip() + " }" for script in scripts]


def conjunction(scripts: Sequence[Script]) -> Script:
    """From a script for each of A, B and C, one for A /\\ B /\\ C."""
    return [line for part in scripts[:-1] for line in ("split.", *focused(part))] + scripts[-1]


def choice(index: int, count: int) -> Script:
    """Choose a part of A \\/ B \\/ C, counted from 0."""
    return ["right."] * index + ["left."] * (index < count - 1)
