"""The claims that answer a goal's `?`: the one with its value, and a companion."""

from polycert.best_value.filling import fill
from polycert.best_value.sharpness import denial_throughout
from polycert.claim_spans import commented
from polycert.goal import Goal, Outcome
from polycert.search import Finding, NoValue, Unproved
from polycert_checker import limits as meter
from polycert_checker.verdicts import Verdict
from polycert_grammar.parser import parse_claim
from polycert_grammar.printer import show
from polycert_grammar.tree import Node, Op, Step, fresh_name


def answered(goal: Goal, running: Verdict, digits: int, names: set[str]) -> list[Verdict]:
    name = goal.claim.name
    try:
        answer = fill(goal.claim.formula, digits)
        passage = goal.passage._replace(formula=filled(goal, answer.value))
        formula, outcome = _settled(goal, name, passage.formula, answer.proof)
    except NoValue as none:
        return [_no_value(goal, running, none)]
    except Unproved as reason:
        return [running._replace(status="unproved", detail=str(reason))]
    said = running._replace(status=outcome.status, statement=show(formula), value=answer.value)
    alone = said._replace(
        detail=f"? = {answer.value}; {answer.remark}", text=passage.with_proof(outcome.proof)
    )
    if answer.beyond is None:
        return [alone]
    other = fresh_name(f"{name}_{answer.beyond.kind}", names)
    joined = isinstance(formula, Op) and formula.head in ("and", "or")
    text = ("not ({})" if joined else "not {}").format(filled(goal, answer.beyond.value))
    if (values := answer.beyond.throughout) is not None:
        text = show(denial_throughout(goal.claim.formula, values, goal.claim.definitions.table))
    try:
        denial, second = _settled(goal, other, text, answer.beyond.proof)
    except Unproved as reason:
        return [alone._replace(detail=f"? = {answer.value}; it may not be sharp: {reason}")]
    names.add(other)
    first = alone._replace(text=passage._replace(after="").with_proof(outcome.proof))
    added = f"\n\nclaim {other}:\n  {text}\n{second.proof}{passage.after}"
    companion = Verdict(running.file, other, second.status, show(denial), second.detail)
    return [first, companion._replace(line=running.line, text=added)]


def filled(goal: Goal, value: str) -> str:
    place = (goal.claim.hole or 0) - goal.claim.formula_start
    left, right = goal.passage.formula[:place], goal.passage.formula[place + 1 :]
    stands_alone = left.rstrip()[-1:] in "<>=≤≥[(,:" and right.lstrip()[:1] not in ("^", "*")
    if (value.startswith("-") or "*" in value) and not stands_alone:
        value = f"({value})"
    return left + " " * left[-1:].isalnum() + value + " " * right[:1].isalnum() + right


def _settled(goal: Goal, name: str, text: str, step: Step) -> tuple[Node, Outcome]:
    formula = parse_claim(text, goal.claim.definitions, meter.current())
    if earlier := goal.earlier_proof(name, formula):
        outcome = goal.checked(name, formula, earlier)
        if outcome.status == "verified":
            return formula, outcome
    return formula, goal.found(name, formula, Finding(True, step))


def _no_value(goal: Goal, running: Verdict, none: NoValue) -> Verdict:
    statement = show(none.claim)
    asked = commented(f"No value fills the hole in: {goal.passage.formula}")
    passage = goal.passage._replace(formula=f"{asked}  {statement}")
    try:
        formula = parse_claim(statement, goal.claim.definitions, meter.current())
        outcome = goal.found(goal.claim.name, formula, none.finding)
    except Unproved as reason:
        return running._replace(status="unproved", detail=str(reason))
    detail = f"no value fills the hole; {outcome.detail}".removesuffix("; ")
    text = passage.with_proof(outcome.proof)
    return running._replace(status=outcome.status, statement=statement, detail=detail, text=text)
