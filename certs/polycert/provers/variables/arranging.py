"""Scopes rearranged: one variable put last, between ends that may use all the others."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice, product
from typing import NamedTuple

from flint import fmpq

from polycert.provers.variables import samples, steps, strategy
from polycert.provers.variables.equations import solutions
from polycert.provers.variables.problem import Problem
from polycert.provers.variables.simplifying import shortest
from polycert.provers.variables.structure import with_hypotheses
from polycert_checker.errors import Rejected
from polycert_checker.forms import scopes, sets
from polycert_checker.forms.evident import Evident
from polycert_checker.forms.scopes import Scope, Variable
from polycert_checker.rules.variables.calculus import moved
from polycert_grammar.tree import Name, Node, Op, Step, free_names, minus, node, op

MOST_CHOICES = 4
INEQUALITIES = ("<", "<=", ">", ">=")
LINE = sets.Piece(None, None, True, True, False)


class End(NamedTuple):
    value: Node | None = None
    is_open: bool = True


class Line(NamedTuple):
    """A claim as one about a last variable. It implies the claim that it was made from."""

    outer: Scope
    name: str
    piece: sets.Piece
    body: Node

    @property
    def problem(self) -> Problem:
        return Problem((*self.outer, Variable(self.name, sets.set_node(self.piece))), self.body)

    def serving(self, problem: Problem, plan: Step) -> Step:
        """A plan for the problem, from one for this form of it."""
        return plan if self.problem == problem else steps.instance(self.problem, by=plan)


def hull(domain: Node) -> sets.Piece:
    first, *others = sets.pieces(domain)
    if not others:
        return first
    last = others[-1]  # as unions are usually written; the rule checks it
    return first._replace(high=last.high, high_open=last.high_open, integers=False)


def constant_range(scope: Scope, term: Node) -> sets.Piece:
    """An interval with rational ends, in which the term is proved to lie."""
    low, high = (_constant_end(scope, term, side) for side in (1, -1))
    return sets.Piece(low.value, high.value, low.is_open, high.is_open, False)


def _constant_end(scope: Scope, term: Node, side: int) -> End:
    signed = term if side > 0 else op("neg", term)
    evident = Evident(scope).values(signed).range.low
    seen = [floor.value for floor in samples.floors(scope, signed)]
    sure = [evident] if isinstance(evident, fmpq) else []
    guesses = [x for x in (*seen, fmpq(0)) if seen and x <= seen[0] and x.q <= 2 and abs(x) <= 4]
    guesses = [x for x in guesses if not sure or x > sure[0]]
    for end in dict.fromkeys([*guesses, *sure]):
        for strict in (True, False):
            head = (">" if side > 0 else "<") + "=" * (not strict)
            claim = scopes.close(scope, op(head, term, side * end))
            is_reached = strict and 0 in samples.signs(scope, minus(signed, end))
            if not is_reached and strategy.prove_directly(claim):
                return End(node(side * end), strict)
    return End()


def ends_from(scope: Scope, condition: Node, name: str) -> Iterator[tuple[int, End]]:
    """The low (1) and high (-1) ends that an inequality seems to give to the variable."""
    if not (isinstance(condition, Op) and condition.head in INEQUALITIES):
        return
    left, right = condition.args
    given = [b for a, b in ((left, right), (right, left)) if a == Name(name)]
    for value in [each for each in given if name not in free_names(each)] or _solved(
        scope, left, right, name
    ):
        with suppress(Rejected):
            is_defined = all(each.is_finite() for each in samples.values(scope, value))
            if is_defined and (side := samples.sign(scope, minus(Name(name), value))):
                yield side, End(value, "=" not in condition.head)


def _solved(scope: Scope, left: Node, right: Node, name: str) -> Iterator[Node]:
    for value in solutions(left, right, name):
        with suppress(Rejected):
            yield shortest(scope, value)


def lines(problem: Problem, name: str, integers: bool = False) -> Iterator[Line]:
    """The ways to put the variable last. Unless `integers`, it becomes real."""
    scope, conditions, outer = problem.scope, problem.hypotheses, list[Variable]()
    for each, domain, _ in scope:
        piece = hull(domain)
        if each == name:
            own = piece
            continue
        if name in free_names(domain):
            conditions += [b for b in piece.bounds(Name(each)) if name in free_names(b)]
            domain = sets.set_node(widened(scope, each, {name}))
        outer.append(Variable(each, domain))
    if integers and not own.integers:
        return
    found = {1: [End(own.low, own.low_open)], -1: [End(own.high, own.high_open)]}
    for condition in conditions:
        for side, end in ends_from(scope, condition, name) if name in free_names(condition) else ():
            found[side].insert(0, end)
    kept = [each for each in conditions if name not in free_names(each)] if outer else []
    choices = (_binding(scope, found[side], side) for side in (1, -1))
    for low, high in islice(product(*choices), MOST_CHOICES):
        if integers:
            low, high = _closed(scope, low, 1), _closed(scope, high, -1)
        piece = sets.Piece(low.value, high.value, low.is_open, high.is_open, integers)
        before = with_hypotheses(tuple(outer), kept)
        inhabited = piece._replace(integers=False).inhabited()
        if free_names(inhabited) and not strategy.prove_directly(scopes.close(before, inhabited)):
            before = with_hypotheses(before, [*kept, inhabited])
        yield Line(before, name, piece, problem.body)


def _closed(scope: Scope, end: End, inward: int) -> End:
    """The end of a range of integers."""
    if end.value is None:
        return end
    is_left_out = end.is_open and Evident(scope).is_integer(end.value)
    return End(moved(end.value, inward) if is_left_out else end.value, False)


def widened(scope: Scope, name: str, gone: set[str]) -> sets.Piece:
    """The variable's set, with a constant for each end that uses a variable that is gone."""
    piece = hull(next(each.domain for each in scope if each.name == name))
    if piece.low is not None and gone & free_names(piece.low):
        low, is_open = _constant_end(scope, Name(name), 1)
        piece = piece._replace(low=low, low_open=is_open)
    if piece.high is not None and gone & free_names(piece.high):
        high, is_open = _constant_end(scope, Name(name), -1)
        piece = piece._replace(high=high, high_open=is_open)
    return piece


def _binding(scope: Scope, ends: list[End], side: int) -> list[End]:
    """Those ends that no other seems to make needless."""
    kept: list[End] = []

    def is_within(end: End, other: End) -> bool:
        if end.value is None or other.value is None:
            return other.value is None
        seen = samples.signs(scope, minus(end.value, other.value))
        return -side not in seen and (side in seen or end.is_open >= other.is_open)

    for end in ends:
        if not any(is_within(other, end) for other in kept):
            kept = [*(other for other in kept if not is_within(end, other)), end]
    return kept
