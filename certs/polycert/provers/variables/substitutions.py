"""Changes of variable: a name for a part, a free real for a rounded one, ratios and excesses."""

from collections.abc import Iterator
from itertools import permutations
from typing import NamedTuple

from polycert.provers.terms import size
from polycert.provers.variables import samples, steps, strategy
from polycert.provers.variables.algebraic import factors
from polycert.provers.variables.arranging import Line, constant_range, hull, lines, widened
from polycert.provers.variables.equations import solutions
from polycert.provers.variables.problem import Problem
from polycert.provers.variables.simplifying import atoms_of, shortest, simplified
from polycert.provers.variables.steps import SOUGHT
from polycert.provers.variables.structure import restricted, with_hypotheses
from polycert.search import Finding, step
from polycert_checker.forms import sets
from polycert_checker.forms.evident import Evident
from polycert_checker.forms.scopes import Scope, Variable
from polycert_checker.rules.variables.calculus import moved
from polycert_grammar.tree import (
    Name,
    Node,
    Op,
    Step,
    free_names,
    minus,
    op,
    replace,
    substitute,
    walk,
)


def _parts(problem: Problem) -> list[Op]:
    """The compound numbers of the body that use variables of the scope alone."""
    names, formulas = set(problem.names), ("and", "or", "<", "<=", ">", ">=", "==", "!=", "..")
    parts = [p for p in walk(problem.body) if isinstance(p, Op) and p.head not in formulas]
    return [part for part in dict.fromkeys(parts) if set() < free_names(part) <= names]


def part_named(problem: Problem) -> Finding | None:
    """If several variables occur only within one part, that part becomes a variable."""
    name = steps.fresh(problem, "u")
    for part in sorted(_parts(problem), key=size):
        body = replace(problem.body, part, Name(name))
        if len(free_names(part)) < 2 or free_names(part) & free_names(body):
            continue
        is_inside = any(name in free_names(atom) for atom in atoms_of(body))
        if not is_inside and list(walk(body)).count(Name(name)) < 2:
            continue
        piece = constant_range(problem.scope, part)
        scope = (Variable(name, sets.set_node(piece)), *problem.scope)
        kept = [each for each in problem.hypotheses if free_names(each) <= free_names(body)]
        lemma = restricted(Problem(scope, body), kept)
        if found := steps.carried_out(problem, steps.instance(lemma, {name: part})):
            return found
    return None


def sets_widened(problem: Problem) -> Finding | None:
    """Do without a variable that occurs only in the sets of others."""
    used = free_names(problem.body)
    if all(free_names(each.domain) <= used for each in problem.scope if each.name in used):
        return None
    scope = []
    for name, domain, _ in (each for each in problem.scope if each.name in used):
        if not free_names(domain) <= used:
            domain = sets.set_node(widened(problem.scope, name, set(problem.names) - used))
        scope.append(Variable(name, domain))
    kept = [each for each in problem.hypotheses if free_names(each) <= used]
    lemma = Problem(with_hypotheses(tuple(scope), kept), problem.body)
    return steps.carried_out(problem, steps.instance(lemma))


def rounding_freed(problem: Problem) -> Finding | None:
    """floor(u) is some number in (u - 1, u], and ceil(u) one in [u, u + 1)."""
    part = next((part for part in _parts(problem) if part.head in ("floor", "ceil")), None)
    if part is None:
        return None
    name, [inner] = steps.fresh(problem, "m"), part.args
    near = op("(]", moved(inner, -1), inner)
    if part.head == "ceil":
        near = op("[)", inner, moved(inner, 1))
    scope, body = (*problem.scope, Variable(name, near)), replace(problem.body, part, Name(name))
    lemmas = [Problem(scope, body)]
    if (least := constant_range(problem.scope, part).low) is not None:
        lemmas.append(lemmas[0].assuming(op(">=", Name(name), least)))
    for lemma in lemmas:
        if found := steps.carried_out(problem, steps.instance(lemma, {name: part})):
            return found
    return None


def equation_used(problem: Problem) -> Finding | None:
    """A hypothesis that is an equation does away with one variable."""
    for equation in problem.hypotheses:
        if not (isinstance(equation, Op) and equation.head == "=="):
            continue
        for name, domain, _ in reversed(problem.scope):
            outer = tuple(each for each in problem.scope if each.name != name)
            if not outer or any(name in free_names(each.domain) for each in outer):
                continue
            for value in solutions(equation.args[0], equation.args[1], name):
                if samples.signs(problem.scope, minus(Name(name), value)) != {0}:
                    continue
                value = shortest(problem.scope, value)
                others = [each for each in problem.hypotheses if each != equation]
                kept = [substitute(h, name, value) for h in others] + hull(domain).bounds(value)
                lemma = Problem(with_hypotheses(outer, kept), substitute(problem.body, name, value))
                by = steps.instance(lemma)
                plan = step("rewrite", old=Name(name), new=value, equal=SOUGHT, by=by)
                return steps.carried_out(problem, plan)
    return None


def _changed(line: Line, name: str, piece: sets.Piece, old: Node, new: Node) -> Step:
    """A plan by a lemma in `name`, which stands for `new`. The last variable is `old` in it."""
    body = substitute(line.body, line.name, old)
    lemma = line._replace(name=name, piece=piece, body=body).problem
    same = substitute(old, name, new)
    by = steps.instance(lemma, {name: new})
    return step("rewrite", old=Name(line.name), new=same, equal=SOUGHT, by=by)


def _mixed(scope: Scope, tree: Node) -> int:
    """How many functions have several variables in them."""
    return sum(len(free_names(atom)) > 1 for atom in atoms_of(simplified(scope, tree)))


class _Ratio(NamedTuple):
    """The last variable of the line is `name` times `unit`."""

    line: Line
    unit: Node
    name: str

    @property
    def old(self) -> Node:
        return op("*", Name(self.name), self.unit)

    @property
    def new(self) -> Node:
        return op("/", Name(self.line.name), self.unit)

    @property
    def piece(self) -> sets.Piece:
        outer, _, piece, _ = self.line
        low, high = (end and simplified(outer, op("/", end, self.unit)) for end in piece[:2])
        return piece._replace(low=low, high=high)

    def scaled(self, tree: Node) -> tuple[Scope, Node]:
        scope = self.line._replace(name=self.name, piece=self.piece).problem.scope
        return scope, substitute(tree, self.line.name, self.old)

    def plan(self, line: Line, piece: sets.Piece) -> Step:
        return _changed(line, self.name, piece, self.old, self.new)


def _ratios(problem: Problem, gap: Node) -> Iterator[_Ratio]:
    name, evident = steps.fresh(problem, "t"), Evident(problem.scope)
    for unit, other in permutations([n for n in problem.names if n in free_names(gap)], 2):
        if evident.holds(op(">", Name(unit), 0)):
            yield from (_Ratio(line, Name(unit), name) for line in lines(problem, other))


def scale_removed(problem: Problem) -> Finding | None:
    """A claim that is homogeneous in two variables is about their ratio."""
    if (gap := problem.gap) is None or not atoms_of(gap):
        return None
    for ratio in _ratios(problem, gap):
        both = {ratio.name, *free_names(ratio.unit)}
        if not any(both <= free_names(factor) for factor, _ in factors(*ratio.scaled(gap))):
            return steps.carried_out(problem, ratio.plan(ratio.line, ratio.piece))
    return None


def ratio_taken(problem: Problem) -> Finding | None:
    """Measure one variable in units of another, if fewer functions then mix variables."""
    if (gap := problem.gap) is None or not (before := _mixed(problem.scope, gap)):
        return None
    with strategy.costly():
        for ratio in _ratios(problem, gap):
            if _mixed(*ratio.scaled(gap)) >= before:
                continue
            plans = [ratio.plan(ratio.line, ratio.piece)]
            if free_names(sets.set_node(ratio.piece)):
                bare = ratio.line._replace(outer=with_hypotheses(ratio.line.outer, []))
                plans.insert(0, ratio.plan(bare, constant_range(problem.scope, ratio.new)))
            for plan in plans:
                if found := steps.carried_out(problem, plan):
                    return found
    return None


def excess_taken(problem: Problem) -> Finding | None:
    """For n >= k, write n as k + m. The variable k can then grow while the other stays."""
    name = steps.fresh(problem, "m")
    for other in problem.names if problem.gap is not None else ():
        for line in lines(problem, other):
            low = line.piece.low
            if low is None or line.piece.high is not None or len(free_names(low)) != 1:
                continue
            start = Name(free_names(low).pop())
            if free_names(least := simplified(line.outer, minus(low, start))):
                continue
            old, new = op("+", start, Name(name)), minus(Name(other), start)
            plan = _changed(line, name, line.piece._replace(low=least), old, new)
            with strategy.costly():
                if found := steps.carried_out(problem, plan):
                    return found
    return None
