"""The routine conditions of a proof, such as x != 0, which the checker asks for as it goes.

A prover leaves them out. `completed` runs its proof, and fills each step's field `given`.
"""

from collections.abc import Iterator
from contextlib import suppress

from polycert import search
from polycert.search import Finding, Unproved
from polycert_checker.errors import Rejected
from polycert_checker.forms import definedness, examples, sets
from polycert_checker.forms.scopes import Condition
from polycert_checker.formulas import negate, normal_form
from polycert_checker.kernel import Context
from polycert_checker.messages import brief
from polycert_checker.numbers import constants
from polycert_grammar.errors import shorten
from polycert_grammar.printer import show
from polycert_grammar.tree import (
    JOINS,
    Bind,
    Node,
    Op,
    Step,
    Value,
    map_children,
    node,
    unshadowed,
)

MOST_POINTS = 3
CONTRADICTORY = "the hypotheses may be contradictory: no point was found that meets them"


def completed(claim: Node, step: Step) -> Step:
    """The proof, with a step for each condition that it needs. Raises Unproved or Rejected."""
    _Completer().establish(claim, whole := _bare(step))
    return whole


def stated(claim: Node, finding: Finding) -> Step:
    """The whole proof or refutation of a user's claim, with points that meet its hypotheses."""
    if not finding.holds:
        return completed(negate(claim), finding.step)
    completer, found = _Completer(), list[Value]()
    for point in examples.wanted(normal_form(unshadowed(claim))):
        try:
            found.append(example := _bare(search.prove(point)))
        except Unproved:
            raise Unproved(CONTRADICTORY) from None
        completer.establish(point, example)
    completer.establish(claim, whole := _bare(finding.step))
    return Step(whole.rule, {**whole.fields, "examples": found}) if found else whole


def _bare(step: Step) -> Step:
    """A copy without `given`, since what a step needs depends on the steps before it."""

    def copied(value: Value) -> Value:
        if isinstance(value, list):
            return [copied(item) for item in value]
        return _bare(value) if isinstance(value, Step) else value

    return Step(step.rule, {k: copied(value) for k, value in step.fields.items() if k != "given"})


class _Completer(Context):
    def __init__(self) -> None:
        super().__init__(search.earlier())
        self._found: list[Value] = []
        self._open: list[Node] = []

    def establish(self, claim: Node, step: Step) -> str | None:
        outer, self._found = self._found, []
        self._open.append(claim)
        note = super().establish(claim, step)
        if self._found:
            step.fields["given"] = self._found
        self._open.pop()
        self._found = outer
        return note

    def next_given(self, condition: Condition) -> Step:
        claim = condition.claim()
        wanted = f"{condition.purpose} needs {brief(claim, 400)}"
        try:
            if claim in self._open:
                raise Unproved("its only proof needs it")
            finding = search.settle(claim)
        except Unproved:
            raise Unproved(f"{wanted}, which is not settled") from None
        if not finding.holds:
            raise Unproved(f"{wanted}, which fails{_place(finding.step, claim)}")
        self._found.append(proof := _bare(finding.step))
        return proof


def _place(refutation: Value, claim: Node) -> str:
    places = []
    while isinstance(claim, Bind) and isinstance(refutation, Step) and refutation.rule == "witness":
        if not isinstance(value := refutation.fields["value"], Step | list):
            places.append(f"{claim.variable} = {shorten(show(value))}")
        refutation, claim = refutation.fields["by"], claim.body
    return f" at {', '.join(places)}" if places else ""


def probably_meant(claim: Node) -> Node | None:
    """The claim less the few points at which it is undefined, if that makes it defined."""
    with suppress(Rejected, Unproved):
        repaired = claim
        for _ in range(MOST_POINTS + 1):
            if (fault := next(_undefined_points(repaired), None)) is None:
                return None if repaired is claim else repaired
            repaired = _without(repaired, *fault)
    return None


def _undefined_points(claim: Node) -> Iterator[tuple[str, Node]]:
    for condition in definedness.conditions(normal_form(claim)):
        if len(condition.scope) != 1:
            raise Unproved("only a claim in one variable is repaired")
        finding = search.settle(condition.claim())
        if not finding.holds:
            point = finding.step.fields.get("value")
            if point is None or isinstance(point, Step | list):
                raise Unproved("the point has no name")
            yield condition.scope[0].name, point


def _without(tree: Node, variable: str, point: Node) -> Node:
    if not (isinstance(tree, Bind) and tree.variable == variable and tree.head not in JOINS):
        return map_children(tree, lambda part: _without(part, variable, point))
    kept = [part for piece in sets.pieces(tree.domain) for part in _punctured(piece, point)]
    if not kept:
        raise Unproved("nothing is left of the set")
    domain = kept[0] if len(kept) == 1 else Op("union", tuple(kept))
    return Bind(tree.head, variable, domain, tree.body)


def _punctured(piece: sets.Piece, point: Node) -> list[Node]:
    parts = [piece]
    if piece.contains(point) and piece.integers:
        below, above = (node(constants.floor(point) + side) for side in (-1, 1))
        parts = [piece._replace(high=below), piece._replace(low=above)]
    elif piece.contains(point):
        parts = [
            piece._replace(high=point, high_open=True),
            piece._replace(low=point, low_open=True),
        ]
    return [sets.set_node(part) for part in parts if not part.is_empty()]
