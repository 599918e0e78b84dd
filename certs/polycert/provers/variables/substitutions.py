"""Changes of variable: a name for a part, a free real for a rounded one, ratios and excesses."""

from collections.abc import Iterator
from itertools import permutations

from polycert.provers.variables import samples, steps, strategy
from polycert.provers.variables.arranging import Line, constant_range, hull, lines, widened
from polycert.provers.variables.equations import solutions
from polycert.provers.variables.problem import Problem
from polycert.provers.variables.simplifying import atoms_of, shortest, simplified, size
from polycert.provers.variables.steps import SOUGHT
from polycert.provers.variables.structure import restricted, with_hypotheses
from polycert.search import Finding, step
from polycert_checker.forms import sets
from polycert_checker.forms.evident import Evident
from polycert_checker.forms.scopes import Variable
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


def _mixed(problem: Problem, tree: Node) -> int:
    """How many functions have several variables in them."""
    return sum(len(free_names(atom)) > 1 for atom in atoms_of(simplified(problem.scope, tree)))


def _ratios(problem: Problem, gap: Node) -> Iterator[Step]:
    name, evident, before = steps.fresh(problem, "t"), Evident(problem.scope), _mixed(problem, gap)
    for unit, other in permutations([n for n in problem.names if n in free_names(gap)], 2):
        if not before or not evident.holds(op(">", Name(unit), 0)):
            continue
        old, new = op("*", Name(name), Name(unit)), op("/", Name(other), Name(unit))
        for line in lines(problem, other):
            ends = [
                end and simplified(line.outer, op("/", end, Name(unit))) for end in line.piece[:2]
            ]
            exact = line.piece._replace(low=ends[0], high=ends[1])
            scaled = line._replace(name=name, piece=exact).problem
            if _mixed(scaled, substitute(gap, other, old)) >= before:
                break
            if any(map(free_names, filter(None, ends))):
                bare = line._replace(outer=with_hypotheses(line.outer, []))
                yield _changed(bare, name, constant_range(problem.scope, new), old, new)
            yield _changed(line, name, exact, old, new)


def ratio_taken(problem: Problem) -> Finding | None:
    """Measure one variable in units of another, if fewer functions then mix variables."""
    for plan in _ratios(problem, problem.gap) if problem.gap is not None else ():
        with strategy.costly():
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
