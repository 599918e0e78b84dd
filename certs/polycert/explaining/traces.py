"""A proof replayed by the checker, with a record of every side claim that it owed."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from polycert_checker.formulas import normal_form
from polycert_checker.kernel import Context, Fields
from polycert_grammar.tree import Node, Step


class Trace(NamedTuple):
    claim: Node
    step: Step
    note: str
    owed: "list[Trace]"

    @property
    def rule(self) -> str:
        return self.step.rule

    @property
    def fields(self) -> Fields:
        return Fields(self.step.fields)

    def size(self, key: str) -> int:
        return len(self.fields.items(key))

    def steps(self) -> "Iterator[Trace]":
        yield self
        for side in self.owed:
            yield from side.steps()

    def by(self) -> "Trace":
        """The side claim that the field `by` proves."""
        return next(side for side in self.owed if side.step is self.step.fields["by"])


class _Recorder(Context):
    def __init__(self, verified: Mapping[str, Node]) -> None:
        super().__init__(verified)
        self.level: list[Trace] = []

    def establish(self, claim: Node, step: Step) -> str | None:
        outer, self.level = self.level, []
        note = super().establish(claim, step)
        outer.append(Trace(normal_form(claim), step, note or "", self.level))
        self.level = outer
        return note


def replay(claim: Node, step: Step, verified: Mapping[str, Node]) -> Trace:
    fields = {key: value for key, value in step.fields.items() if key != "examples"}
    (recorder := _Recorder(verified)).establish(claim, Step(step.rule, fields))
    return recorder.level[0]


def cases(trace: Trace) -> Iterator[Trace]:
    """The proofs of the single statements under `and` and `or`."""
    if trace.rule in ("both", "either", "distribute"):
        for side in trace.owed:
            yield from cases(side)
    else:
        yield trace
