"""The search that drives the tactics: a budget, a memo, and the side claim that stopped it."""

from contextvars import ContextVar
from dataclasses import dataclass, field
from importlib import import_module

from polycert import search
from polycert.provers.variables.problem import Problem, Tactic
from polycert.provers.variables.tactics import TACTICS
from polycert.search import Finding, Unproved
from polycert_checker.errors import Rejected
from polycert_checker.formulas import negate, normal_form
from polycert_grammar.printer import show
from polycert_grammar.tree import Node, Step, walk

MOST_CLAIMS = 300
DEEPEST = 24


@dataclass
class _Search:
    memo: dict[Node, Finding | None] = field(default_factory=dict)
    depth: int = 0
    unsettled: list[Node] = field(default_factory=list)


_running: ContextVar[_Search | None] = ContextVar("running", default=None)


def depth() -> int:
    """1 while a tactic works on the claim that was asked, and more on its side claims."""
    return state.depth if (state := _running.get()) else 0


def prove(claim: Node) -> Step | None:
    """A proof of a side claim by any family, if one is found."""
    finding = attempt(claim)
    return finding.step if finding is not None and finding.holds else None


def attempt(claim: Node) -> Finding | None:
    claim = normal_form(claim)
    memo = state.memo if (state := _running.get()) else {}
    if claim not in memo:
        try:
            memo[claim] = search.settle(claim)
        except Unproved:
            memo[claim] = None
    return memo[claim]


def settle(claim: Node) -> Finding:
    if search.has_head(claim, "exists"):
        opposite = settle(negate(claim))
        return Finding(not opposite.holds, opposite.step)
    if (state := _running.get()) is None:
        token = _running.set(_Search())
        try:
            return settle(claim)
        finally:
            _running.reset(token)
    if claim not in state.memo and len(state.memo) < MOST_CLAIMS and state.depth < DEEPEST:
        state.memo[claim] = None  # so that no proof goes round in a circle
        state.depth += 1
        try:
            state.memo[claim] = _by_tactics(Problem.of(claim))
        finally:
            state.depth -= 1
        if state.memo[claim] is None and state.depth:
            state.unsettled.append(claim)
    if (finding := state.memo.get(claim)) is None:
        raise Unproved(_reason(state))
    return finding


def _by_tactics(problem: Problem) -> Finding | None:
    for name in TACTICS:
        module, function = name.split(".")
        tactic: Tactic = getattr(import_module(f"{__package__}.{module}"), function)
        try:
            if (finding := tactic(problem)) is not None:
                return finding
        except (Unproved, Rejected):
            continue
    return None


def _reason(state: _Search) -> str:
    reason = "neither a proof nor a counterexample was found"
    if state.depth or not state.unsettled:
        return reason
    smallest = min(state.unsettled, key=lambda claim: sum(1 for _ in walk(claim)))
    return f"{reason}; the smallest side claim that was not settled is {show(smallest)}"
