"""Tactics that follow one variable: its derivatives, the ends of its set, and induction."""

from collections.abc import Iterator
from contextlib import suppress

from polycert.provers.terms import addends, negative, size
from polycert.provers.variables import samples, steps, strategy
from polycert.provers.variables.arranging import Line, lines
from polycert.provers.variables.equations import solutions
from polycert.provers.variables.problem import Problem
from polycert.provers.variables.simplifying import atoms_of, shortest, simplified
from polycert.provers.variables.steps import SOUGHT
from polycert.search import Finding, has_head, mentions, step
from polycert_checker.errors import Rejected
from polycert_checker.forms.derivatives import derivative
from polycert_checker.forms.scopes import Scope
from polycert_checker.numbers.functions import GAMMAS
from polycert_checker.rules.variables.calculus import moved
from polycert_checker.rules.variables.combining import read
from polycert_checker.rules.variables.quotients import factored
from polycert_grammar.tree import (
    Name,
    Node,
    Op,
    Step,
    children,
    free_names,
    minus,
    node,
    op,
    replace,
    substitute,
    walk,
)

LARGEST_GAP, LARGEST_ROOT = 600, 30  # nodes
MARK = Name("#")


def _slopes(problem: Problem) -> list[tuple[str, Node]]:
    """Each variable with its derivative, the most nearly algebraic first."""
    gap, slopes = problem.gap, []
    if gap is None or size(gap) > LARGEST_GAP:
        return []
    for name in reversed(problem.names):
        if name in free_names(gap):
            with suppress(Rejected):
                slopes.append((name, simplified(problem.scope, derivative(gap, name))))
    usable = [each for each in slopes if not mentions(each[1], "digamma")]
    return sorted(usable, key=lambda each: (len(atoms_of(each[1])), size(each[1])))


def _turning_points(line: Line, slope: Node) -> Iterator[Node]:
    """Where the slope may vanish: at plain values, or where one of its factors does."""
    scope = line.problem.scope
    yield from (node(0), node(1), *(Name(variable.name) for variable in line.outer))
    yield from _roots(scope, slope, line.name)
    for part in walk(line.body):
        if has_head(part, "log"):
            yield from _roots(scope, minus(children(part)[0], 1), line.name)
    for end in filter(None, line.piece[:2]):  # the mirror image of 0
        yield simplified(line.outer, op("*", 2, end))


def _roots(scope: Scope, tree: Node, name: str) -> Iterator[Node]:
    ring = read(scope, [], [tree])
    top = ring.value(tree).top
    for factor, _ in () if top.is_zero() else factored(top)[1]:
        for value in _solutions(ring.tree(factor), name):
            with suppress(Rejected):
                yield simplified(scope, value)


def _solutions(tree: Node, name: str) -> Iterator[Node]:
    """The tree may be linear in the variable, or in one function of it."""
    yield from solutions(tree, node(0), name) if name in free_names(tree) else ()
    for atom in atoms_of(tree):
        rest = replace(tree, atom, MARK)
        if name in free_names(atom) - free_names(rest):
            for level in solutions(rest, node(0), MARK.id):
                yield from solutions(atom, level, name)


def _least_points(line: Line, slope: Node) -> Iterator[Node]:
    scope, piece = line.problem.scope, line.piece
    if side := samples.sign(scope, slope):
        yield from filter(None, [piece.low if side > 0 else piece.high])
        return
    for point in dict.fromkeys(_turning_points(line, slope)):
        with suppress(Rejected):
            if samples.signs(scope, op("*", slope, minus(Name(line.name), point))) - {0} == {1}:
                yield point


def monotone(problem: Problem) -> Finding | None:
    """Move a variable to where the gap is least: an end of its set, or a curve."""
    for name, slope in _slopes(problem):
        for line in lines(problem, name):
            for least in _least_points(line, slope):
                plan = step("monotone", least=least, there=SOUGHT)
                for key, end in (("falling", line.piece.low), ("rising", line.piece.high)):
                    if end != least:
                        plan.fields[key] = SOUGHT
                with strategy.costly():
                    if found := steps.carried_out(problem, line.serving(problem, plan)):
                        return found
    return None


def concave(problem: Problem) -> Finding | None:
    plan = step("concave", low=SOUGHT, high=SOUGHT, bending=SOUGHT)
    for name, slope in _slopes(problem):
        if 1 in samples.signs(problem.scope, derivative(slope, name)):
            continue
        for line in lines(problem, name):
            if line.piece.low is not None and line.piece.high is not None:
                with strategy.costly():
                    if found := steps.carried_out(problem, line.serving(problem, plan)):
                        return found
    return None


def split_at_turn(problem: Problem) -> Finding | None:
    """Two cases, parted where one of the first three derivatives changes its sign."""
    with strategy.costly(strategy.LONG_SHOT):
        for name, point in dict.fromkeys(_turns(problem)):
            if found := _split(problem, name, point):
                return found
    return None


def _turns(problem: Problem) -> Iterator[tuple[str, Node]]:
    scope = problem.scope
    for name, slope in _slopes(problem):
        for _ in range(3):
            if size(slope) > LARGEST_GAP // 3 or samples.sign(scope, slope):
                break
            for root in _roots(scope, slope, name):
                is_plain = size(root) < LARGEST_ROOT and not mentions(root, "sqrt", "abs")
                if is_plain and not samples.sign(scope, minus(Name(name), root)):
                    yield name, root
            slope = simplified(scope, derivative(slope, name))


def _split(problem: Problem, name: str, point: Node) -> Finding | None:
    below, above = (
        next(lines(problem.assuming(op(head, Name(name), point)), name)) for head in ("<=", ">=")
    )
    holds, fails = steps.instance(below.problem), steps.instance(above.problem)
    plan = step("split", on=op("<=", Name(name), point), holds=holds, fails=fails)
    return steps.carried_out(problem, plan)


def _is_steep(side: Node) -> bool:
    """Whether it is a product with a factorial, an exponential or a variable exponent."""
    match side:
        case Op("*" | "/" | "sqrt", parts):
            return any(map(_is_steep, parts))
        case Op("^", (base, exponent)):
            return bool(free_names(exponent)) or _is_steep(base)
    return has_head(side, "exp", *GAMMAS) and bool(free_names(side))


def logarithms(problem: Problem) -> Finding | None:
    """Compare two products of powers and factorials by their logarithms."""
    if (gap := problem.gap) is None:
        return None
    if any(has_head(side, "+") and atoms_of(side) for side in children(problem.body)):
        return _two_terms(problem, gap)
    if any(map(_is_steep, children(problem.body))) and node(0) not in children(problem.body):
        return steps.carried_out(problem, step("logarithms", by=SOUGHT))
    return _two_terms(problem, gap)


def logarithms_of_sums(problem: Problem) -> Finding | None:
    sides = children(problem.body)
    if problem.gap is None or not any(map(_is_steep, sides)) or node(0) in sides:
        return None
    with strategy.costly(strategy.LONG_SHOT):
        return steps.carried_out(problem, step("logarithms", by=SOUGHT))


def _two_terms(problem: Problem, gap: Node) -> Finding | None:
    for terms in (addends(gap), addends(simplified(problem.scope, gap))):
        if len(terms) == 2 and any(map(_is_steep, (*terms, *map(negative, terms)))):
            large, small = sorted(terms, key=lambda term: -samples.sign(problem.scope, term))
            body = op(">" if problem.is_strict else ">=", large, negative(small))
            lemma = problem._replace(body=body)
            then = step("combine", equals=minus(*body.args))
            plan = steps.instance(lemma, by=step("logarithms", by=SOUGHT), then=then)
            return steps.carried_out(problem, plan)
    return None


def _fragile_parts(body: Node) -> Iterator[Node]:
    """The parts that must not vanish if logarithms and derivatives are to be taken."""
    for part in walk(body):
        match part:
            case Op("^", (base, exponent)) if free_names(exponent):
                yield base
            case Op("xlogy", (_, argument)) | Op("factorial", (argument,)):
                yield argument
            case Op("binomial", (whole, chosen)):
                yield from (chosen, minus(whole, chosen))
    for side in children(body):
        if any(map(_is_steep, children(body))):
            yield side


def ends_apart(problem: Problem) -> Finding | None:
    """Treat by itself an end of a set at which a base or the argument of a factorial is 0."""
    parts = [
        part
        for part in dict.fromkeys(_fragile_parts(problem.body))
        if free_names(part) <= set(problem.names) and 0 in samples.signs(problem.scope, part)
    ]
    for name, domain, _ in reversed(problem.scope if parts else ()):
        for line in lines(problem, name, integers=has_head(domain, "..")):
            low, high, low_open, high_open, _ = line.piece
            plan = step("ends")
            for key, end, is_open in (("low", low, low_open), ("high", high, high_open)):
                if end is not None and not is_open and _vanishes(line, end, parts):
                    plan.fields[key] = SOUGHT
            if plan.fields:
                plan.fields["rest"] = SOUGHT
                return steps.carried_out(problem, line.serving(problem, plan))
    return None


def _vanishes(line: Line, end: Node, parts: list[Node]) -> bool:
    for part in parts:
        with suppress(Rejected):
            if simplified(line.outer, substitute(part, line.name, end)) == node(0):
                return True
    return False


def integer_end_apart(problem: Problem) -> Finding | None:
    """Estimates for large integers often fail at the first one, or the last."""
    if not mentions(problem.body, "lgamma"):
        return None
    for name, domain, _ in reversed(problem.scope):
        for line in lines(problem, name, integers=True) if has_head(domain, "..") else ():
            ends = {"low": line.piece.low, "high": line.piece.high}
            if found := {key: SOUGHT for key, end in ends.items() if end is not None}:
                plan = step("ends", **found, rest=SOUGHT)
                with strategy.costly(strategy.LONG_SHOT):
                    return steps.carried_out(problem, line.serving(problem, plan))
    return None


def _counts(body: Node) -> set[str]:
    """The variables that say how many terms or factors a part has."""
    names: set[str] = set()
    for part in walk(body):
        if has_head(part, "sum", "prod"):
            names |= free_names(children(part)[0])
        elif has_head(part, "^"):
            names |= free_names(children(part)[1])
        elif has_head(part, "lgamma", *GAMMAS):
            names |= free_names(part)
    return names


def induction(problem: Problem) -> Finding | None:
    """The step has the claim as a hypothesis, or shows that the gap does not fall."""
    if (gap := problem.gap) is None:
        return None
    for name in reversed(problem.names):
        for line in lines(problem, name, integers=True) if name in _counts(gap) else ():
            with strategy.costly():
                for following in _induction_steps(line, gap):
                    plan = step("induction", first=SOUGHT, next=following)
                    if found := steps.carried_out(problem, line.serving(problem, plan)):
                        return found
    return None


def _induction_steps(line: Line, gap: Node) -> Iterator[Step]:
    high = line.piece.high
    earlier = line._replace(piece=line.piece._replace(high=high and moved(high, -1))).problem
    following = substitute(gap, line.name, op("+", Name(line.name), 1))
    growth = shortest(earlier.scope, minus(following, gap))
    if not (mentions(growth, "lgamma", "sum", "prod", *GAMMAS)):
        lemma = earlier._replace(body=op(">=", growth, 0))
        yield steps.instance(lemma, then=step("combine", equals=op("+", gap, growth)))
    if not mentions(gap, "lgamma"):
        yield SOUGHT
