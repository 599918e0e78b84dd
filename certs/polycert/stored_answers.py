"""The answer to a `?` in an earlier certificate, which stays unless a new one is as good."""

from collections.abc import Collection
from contextlib import suppress
from itertools import pairwise
from typing import NamedTuple

from flint import fmpq

from polycert.best_value.claims import filled
from polycert.best_value.monotonicity import DOWN, UP, trend
from polycert.goal import Goal
from polycert_checker import limits as meter
from polycert_checker.errors import Rejected
from polycert_checker.formulas import same_meaning
from polycert_checker.numbers import exact
from polycert_checker.verdicts import Verdict, stopped
from polycert_grammar.errors import Malformed
from polycert_grammar.parser import parse_claim
from polycert_grammar.printer import show
from polycert_grammar.tree import HOLE, Bind, Name, Node, Op, children


class Stored(NamedTuple):
    """A claim that fills the hole, or the companion that refutes a better value."""

    name: str
    formula: Node
    proof: str
    text: str  # its share of the certificate


class _Bounds(NamedTuple):
    value: fmpq
    refuted: fmpq | None = None  # the nearest value that the companion refutes
    refutes_all: bool = False  # it refutes all beyond that too


def find(goal: Goal, taken: Collection[str]) -> list[Stored]:
    """The earlier answer to this very goal and its companion, as far as they exist."""
    name, asked = goal.claim.name, goal.claim.formula
    value = _in_hole(asked, goal.kept[name].formula) if name in goal.kept else None
    if value is None or _number(value) is None:
        return []
    passage = goal.passage._replace(formula=filled(goal, show(value)))
    formula = _parsed(goal, passage.formula)
    if formula is None or not (proof := goal.earlier_proof(name, formula)):
        return []
    alone = Stored(name, formula, proof, passage.with_proof(proof))
    other = dict(pairwise(goal.kept)).get(name, "")
    if other in taken or not other.startswith(f"{name}_"):
        return [alone]
    denial, typed = goal.kept[other].formula, goal.kept[other].statement
    is_denial = isinstance(denial, Op) and denial.head == "not"
    if not is_denial or not (second := goal.earlier_proof(other, denial)):
        return [alone]
    # A definition that it names may have changed.
    if (reread := _parsed(goal, typed)) is None or not same_meaning(reread, denial):
        typed = show(denial)
    added = f"\n\nclaim {other}:\n  {typed}\n{second}{passage.after}"
    return [
        alone._replace(text=passage._replace(after="").with_proof(proof)),
        Stored(other, denial, second, added),
    ]


def is_better(stored: list[Stored], fresh: list[Verdict], goal: Goal) -> bool:
    """Whether the stored answer has the better value or, at the same value, the nearer denial."""
    if fresh[0].status != "verified":
        return fresh[0].status != "refuted"
    asked = goal.claim.formula
    claims = [parse_claim(verdict.statement, None, meter.current()) for verdict in fresh]
    old, new = _bounds(asked, [claim.formula for claim in stored]), _bounds(asked, claims)
    if old is None or new is None:
        return False
    if old.value != new.value:
        for value, refuted, _ in (new, old):
            if refuted is not None:  # better values lie towards those that are refuted
                return (old.value < new.value) == (refuted < value)
        # Failing that, the new value wins only where the claim's form shows it to be stronger.
        return not trend(asked) <= (UP if new.value < old.value else DOWN)
    if old.refuted is None or new.refuted is None:
        return len(stored) > len(fresh)
    is_nearer = abs(old.refuted - old.value) < abs(new.refuted - new.value)
    return not is_sharp(fresh) and (is_nearer or old.refutes_all)


def is_sharp(fresh: list[Verdict]) -> bool:
    return fresh[-1].name.startswith(f"{fresh[0].name}_sharp")


def in_place_of(
    fresh: list[Verdict], goal: Goal, stored: list[Stored], running: Verdict
) -> list[Verdict]:
    """The verdicts on the stored claims, or the fresh ones if the answer no longer verifies."""
    # Later claims may cite only what is written, so the two answers are never mixed.
    withdrawn = {
        each.name: goal.verified.pop(each.name) for each in fresh if each.name in goal.verified
    }
    verdicts = []
    for claim in stored:
        verdict = running._replace(name=claim.name, statement=show(claim.formula), text=claim.text)
        try:
            outcome = goal.checked(claim.name, claim.formula, claim.proof)
            verdict = verdict._replace(status=outcome.status, detail=outcome.detail)
        except Exception as error:  # it may need the limits under which it was found
            verdict = stopped(verdict, error, meter.current())
        if verdict.status in ("rejected", "refuted"):
            break
        verdicts.append(verdict)
    in_hole = _in_hole(goal.claim.formula, stored[0].formula)
    if not verdicts or in_hole is None:
        goal.verified.update(withdrawn)
        return fresh
    first, value = verdicts[0], show(in_hole)
    if len(verdicts) < len(stored):
        first = first._replace(text=first.text + goal.passage.after)
    if first.status == "verified":
        found = f"gave {fresh[0].value}" if fresh[0].value else f"failed: {fresh[0].detail}"
        detail = f"? = {value}; kept from the earlier certificate, as the new search {found}"
        first = first._replace(value=value, detail=detail, fault=fresh[0].fault)
    return [first, *verdicts[1:]]


def _in_hole(asked: Node, answer: Node) -> Node | None:
    """What the answer has at the place of the hole."""
    if asked == HOLE:
        return answer
    pairs = zip(children(asked), children(answer), strict=False)
    found = (_in_hole(*pair) for pair in pairs)
    return next((value for value in found if value is not None), None)


def _bounds(asked: Node, claims: list[Node]) -> _Bounds | None:
    """What an answer and its companion, if it has one, say of the best value."""
    if (value := _number(_in_hole(asked, claims[0]))) is None:
        return None
    match claims[1:]:
        case [Op("not", (Bind("exists", variable, Op(_, ends), body),))] if _in_hole(
            asked, body
        ) == Name(variable):
            finite = [end for end in map(_number, ends) if end is not None]
            return _Bounds(value, min(finite, key=lambda end: abs(end - value), default=None), True)
        case [Op("not", (denied,))]:
            return _Bounds(value, _number(_in_hole(asked, denied)))
    return _Bounds(value)


def _number(value: Node | None) -> fmpq | None:
    with suppress(Rejected):
        return None if value is None else exact.rational(value)
    return None


def _parsed(goal: Goal, text: str) -> Node | None:
    with suppress(Malformed):
        return parse_claim(text, goal.claim.definitions, meter.current())
    return None
