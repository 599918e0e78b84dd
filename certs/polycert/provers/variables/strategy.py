"""The search that drives the tactics: a budget, a memo, and the side claim that stopped it.

A tactic that could go on for ever, as by taking derivatives, marks its step as `costly`. The search
goes in rounds, which allow ever more such steps in a row, and the slow tactics on ever more claims.
Only a tactic that was cut short is tried again. Most claims need none of those above them, so a
short opening cites only the ones that fit closely.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import lru_cache
from importlib import import_module
from typing import NamedTuple

from polycert import search
from polycert.provers.terms import size
from polycert.provers.variables.pacing import SLOW, is_in_vain
from polycert.provers.variables.problem import Problem, Tactic
from polycert.provers.variables.tactics import INDIRECT, TACTICS
from polycert.search import Finding, Unproved
from polycert_checker import limits
from polycert_checker.errors import Rejected
from polycert_checker.formulas import negate, normal_form
from polycert_grammar.printer import show
from polycert_grammar.tree import Node, Step, Value

MOST_CLAIMS = 1500
LONG_SHOT = 3
MOST_WORK = 18_000_000  # after which only the slow tactics get a third as much
CITING_WORK = 8_000_000  # besides that, for all attempts to use the claims above
DEEPEST = 30
# The costly steps in a row, and the depth down to which slow tactics are tried on any claim.
ROUNDS = ((3, 0), (5, 0), (7, 0), (7, 1), (7, DEEPEST))
OPENING = ((3, -1), (5, -1), (7, -1))
OPENING_WORK = 3_000_000
NOT_FOUND = "neither a proof nor a counterexample was found"


class _Paused(NamedTuple):
    allowance: int
    patience: int
    tactics: list[str]


@dataclass
class _Search:
    deadline: int = field(default_factory=lambda: limits.spent() + MOST_WORK)
    citing_work: int = CITING_WORK
    citing_claims: int = 0
    is_citing: bool = False
    memo: dict[Node, Finding | None] = field(default_factory=dict)
    paused: dict[Node, _Paused] = field(default_factory=dict)
    unsettled: list[Node] = field(default_factory=list)
    depth: int = 0
    allowance: int = 0  # of costly steps. Below 0, not even the indirect tactics are tried.
    patience: int = 0
    cuts: int = 0

    @property
    def is_opening(self) -> bool:
        return self.patience < 0

    def is_spent(self) -> bool:
        return len(self.memo) - self.citing_claims >= MOST_CLAIMS or limits.spent() > self.deadline


_running: ContextVar[_Search | None] = ContextVar("running", default=None)
# Proofs of routine conditions. They outlive the search, since completing its proof asks again.
_conditions: dict[Node, Finding] = {}


def depth() -> int:
    """1 while a tactic works on the claim that was asked, and more on its side claims."""
    return state.depth if (state := _running.get()) else 0


@contextmanager
def _allowing(state: _Search, allowance: int) -> Iterator[None]:
    outer, state.allowance = state.allowance, allowance
    try:
        yield
    finally:
        state.allowance = outer


@contextmanager
def costly(steps: int = 1) -> Iterator[None]:
    """A long shot counts as several steps."""
    state = _running.get() or _Search()
    if state.allowance < steps:
        state.cuts += 1
        raise Unproved(NOT_FOUND)
    with _allowing(state, state.allowance - steps):
        yield


@contextmanager
def citing() -> Iterator[None]:
    """Work with earlier claims has its own budget, so that useless ones cost no other proof."""
    state = _running.get() or _Search()
    if state.is_citing:
        yield
        return
    if state.citing_work <= 0:
        raise Unproved(NOT_FOUND)
    start, deadline, claims = limits.spent(), state.deadline, len(state.memo)
    state.is_citing, state.deadline = True, start + state.citing_work
    try:
        yield
    finally:
        spent = limits.spent() - start
        state.is_citing, state.deadline = False, deadline + spent
        state.citing_work -= spent
        state.citing_claims += len(state.memo) - claims


def prove(claim: Node) -> Step | None:
    """A proof of a side claim by any family, if one is found."""
    finding = attempt(claim)
    return finding.step if finding is not None and finding.holds else None


def prove_condition(claim: Node) -> bool:
    if (finding := attempt(claim)) is None or not finding.holds:
        return False
    if len(_conditions) >= MOST_CLAIMS:
        _conditions.clear()
    if not _cites(finding.step):
        _conditions[normal_form(claim)] = finding
    return True


def _cites(value: Value) -> bool:
    if isinstance(value, Step):
        return "claim" in value.fields or _cites(list(value.fields.values()))
    return isinstance(value, list) and any(map(_cites, value))


def prove_directly(claim: Node) -> Step | None:
    """A proof without the indirect tactics, for a guess that is not worth a search."""
    state = _running.get() or _Search()
    cuts, count = state.cuts, len(state.unsettled)
    with _allowing(state, -1):
        proof = prove(claim)
    state.cuts, state.unsettled = cuts, state.unsettled[:count]
    return proof


def attempt(claim: Node) -> Finding | None:
    claim, state = normal_form(claim), _running.get()
    if state is not None and (claim in state.memo or state.is_spent()):
        return _resumed(claim, state)
    try:
        finding = _by_algebra(claim) or search.settle(claim)
    except Unproved:
        finding = None
    if state is not None:
        state.memo[claim] = finding
    return finding


def _by_algebra(claim: Node) -> Finding | None:
    """Putting in an end often leaves an identity, on which subdivision would toil in vain."""
    problem = Problem.of(claim)
    is_side = depth() > 0 and len(problem.scope) == 1
    return _tried("algebraic.quickly", problem) if is_side else None


def settle(claim: Node) -> Finding:
    if claim in _conditions:
        return _conditions[claim]
    if search.has_head(claim, "exists"):
        opposite = settle(negate(claim))
        return Finding(not opposite.holds, opposite.step)
    if (state := _running.get()) is not None:
        if (finding := _resumed(claim, state)) is None:
            raise Unproved(NOT_FOUND)
        return finding
    return _searched(claim, tuple(search.earlier().items()))


@lru_cache(maxsize=2)
def _searched(claim: Node, earlier: tuple[tuple[str, Node], ...]) -> Finding:
    """Cached, since the search for a `?` asks again for the value that its guess has tried."""
    token = _running.set(state := _Search())
    try:
        opening = OPENING if earlier else ()
        reserve = MOST_WORK - OPENING_WORK if opening else 0
        state.deadline -= reserve
        for allowance, patience in (*opening, *ROUNDS):
            if state.is_opening and not patience:
                state.deadline += reserve
            if patience > 0 and not state.patience:
                state.deadline = max(state.deadline, limits.spent() + MOST_WORK // 3)
            state.allowance, state.patience = allowance, patience
            if (finding := _resumed(claim, state)) is not None:
                return finding
    finally:
        _running.reset(token)
    raise Unproved(_reason(claim, state))


def _resumed(claim: Node, state: _Search) -> Finding | None:
    """What is known of the claim, after the tactics that have not had their chance."""
    tactics: Sequence[str] = (*TACTICS, *INDIRECT)
    if claim in state.paused:
        allowance, patience, _ = state.paused[claim]
        if state.allowance <= allowance and state.patience <= patience:
            state.cuts += 1
            return None
        tactics = state.paused.pop(claim).tactics
    elif claim in state.memo or state.depth >= DEEPEST:
        return state.memo.get(claim)
    elif state.is_spent():
        state.cuts += 1
        return None
    state.memo[claim] = None  # so that no proof goes round in a circle
    state.depth += 1
    try:
        finding = state.memo[claim] = _by_tactics(claim, tactics, state)
    finally:
        state.depth -= 1
    if finding is None:
        state.unsettled.append(claim)
    return finding


def _by_tactics(claim: Node, tactics: Sequence[str], state: _Search) -> Finding | None:
    problem, cut_short = Problem.of(claim), []
    for name in tactics:
        cuts = state.cuts
        if _is_put_off(name, problem, state):
            state.cuts += 1
        elif (finding := _tried(name, problem)) is not None:
            return finding
        # A guess hides its cuts, and may yet succeed after the opening.
        if state.cuts > cuts or (state.is_opening and (name in INDIRECT or state.is_spent())):
            cut_short.append(name)
    if cut_short:
        state.paused[claim] = _Paused(state.allowance, state.patience, cut_short)
    return None


def _is_put_off(name: str, problem: Problem, state: _Search) -> bool:
    if (state.depth > 1 or state.is_opening) and state.is_spent():
        return True
    if name == "lemmas.from_earlier":
        return state.is_opening
    if name in SLOW and is_in_vain(name, problem):
        return True
    if name in INDIRECT:
        return state.allowance < 0 or state.is_spent()
    if name not in SLOW or (state.allowance >= 0 and state.depth <= state.patience):
        return False
    return not SLOW[name](problem, state.depth)


def _tried(name: str, problem: Problem) -> Finding | None:
    module, function = name.split(".")
    tactic: Tactic = getattr(import_module(f"{__package__}.{module}"), function)
    try:
        return tactic(problem)
    except (Unproved, Rejected):
        return None


def _reason(claim: Node, state: _Search) -> str:
    sides = [each for each in state.unsettled if each != claim and state.memo[each] is None]
    if not sides:
        return f"{NOT_FOUND}; a lemma above the claim may lead the way"
    smallest = min(sides, key=size)
    return f"{NOT_FOUND}; the smallest side claim that was not settled is {show(smallest)}"
