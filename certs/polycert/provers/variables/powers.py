"""Tactics for a side that is a multiple of a power with a variable or a high exponent."""

from collections.abc import Iterator

from polycert.provers.terms import addends, total
from polycert.provers.variables import algebraic, samples, steps
from polycert.provers.variables.arranging import constant_range
from polycert.provers.variables.problem import Problem
from polycert.provers.variables.simplifying import relation, simplified
from polycert.provers.variables.steps import SOUGHT
from polycert.provers.variables.structure import restricted
from polycert.search import Finding, has_head, mentions, step
from polycert_checker.forms.products import product
from polycert_checker.forms.scopes import Variable
from polycert_checker.numbers import exact
from polycert_checker.rules.variables.calculus import logarithm
from polycert_grammar.parser import parse_claim
from polycert_grammar.tree import (
    INFINITY,
    Name,
    Node,
    Op,
    children,
    free_names,
    map_children,
    minus,
    node,
    op,
    replace,
    walk,
)

HIGH_POWER = 3
RISING = "forall x in (0, inf), y in [x, inf), m in [0, inf): x^m <= y^m"


def _sides(problem: Problem) -> tuple[Node, Node] | None:
    """The smaller and the larger."""
    match problem.body:
        case Op("<=" | "<", (small, large)) | Op(">=" | ">", (large, small)):
            return small, large
    return None


def _powers(side: Node) -> Iterator[Op]:
    """The factors whose exponent has variables."""
    match side:
        case Op("*", factors):
            yield from (power for factor in factors for power in _powers(factor))
        case Op("/", (above, _)):
            yield from _powers(above)
        case Op("^", (_, exponent)) if free_names(exponent):
            yield side


def _rounded(tree: Node) -> Op | None:
    return next((p for p in walk(tree) if isinstance(p, Op) and p.head in ("floor", "ceil")), None)


def base_raised(problem: Problem) -> Finding | None:
    """Two powers with one exponent compare as their bases do."""
    small, large = _sides(problem) or (node(0), node(0))
    for power in _powers(small):
        base, exponent = power.args
        for other in (each.args[0] for each in _powers(large) if each.args[1] == exponent):
            if (small, large) == (power, op("^", other, exponent)) and not problem.is_strict:
                if isinstance(base, Name) and isinstance(other, Name):
                    return None  # as in the lemma itself
                lemma, at = Problem.of(parse_claim(RISING)), {"x": base, "y": other, "m": exponent}
                return steps.carried_out(problem, steps.instance(lemma, at))
            # What the bases do not share, but for sums, is left to the factors outside the powers.
            ratio = algebraic.factors(problem.scope, op("/", base, other))
            simple = [op("^", part, count) for part, count in ratio if not has_head(part, "+")]
            if len(simple) == len(ratio):
                continue
            for new in dict.fromkeys([other, simplified(problem.scope, product(other, *simple))]):
                raised, factor = op("^", new, exponent), replace(small, power, node(1))
                rest = minus(large, replace(small, power, raised))
                facts: list[Node] = [op(">=", factor, 0), op("<=", power, raised)]
                facts.append(replace(problem.body, small, replace(small, power, raised)))
                gap = op("+", rest, op("*", factor, minus(raised, power)))
                if found := steps.carried_out(problem, steps.combination(problem, facts, gap)):
                    return found
    return None


def root_taken(problem: Problem) -> Finding | None:
    """F·b^m <= R holds if F·b <= R^(1/u), where m is at least 1 and u, and R <= 1 <= F.

    This serves an exponent m that is u rounded up.
    """
    small, large = _sides(problem) or (node(0), node(0))
    for base, m in (power.args for power in _powers(small)):
        if (part := _rounded(m)) is None:
            continue
        u = replace(m, part, minus(part.args[0], 1) if part.head == "floor" else part.args[0])
        logs = problem._replace(body=map_children(problem.body, logarithm))
        rest = op("+", logarithm(large), op("neg", logarithm(small)), op("*", m, logarithm(base)))
        terms = addends(simplified(problem.scope, rest))
        constant = total([term for term in terms if not free_names(term)])
        # A constant that helps stays with R.
        helps = samples.sign(problem.scope, constant) > 0
        spread = node(0) if helps else op("neg", constant)
        rate = simplified(problem.scope, op("/", op("neg", op("+", rest, spread)), u))
        room = simplified(problem.scope, op("neg", op("+", logarithm(base), rate, spread)))
        facts = [op(">=", m, u), op(">=", m, 1), op(">=", rate, 0), relation(problem, room)]
        parts = [(minus(m, u), rate), (m, room), (minus(m, 1), spread)]
        gap = total([op("*", *each) for each in parts])
        plan = step("logarithms", by=steps.combination(logs, facts, gap))
        if found := steps.carried_out(problem, plan):
            return found
    return None


def exponent_named(problem: Problem) -> Finding | None:
    """A rounded exponent becomes an integer variable, which keeps one bound of the two."""
    powers = (power for side in _sides(problem) or () for power in _powers(side))
    if (part := next(filter(None, (_rounded(power.args[1]) for power in powers)), None)) is None:
        return None
    if (least := constant_range(problem.scope, part).low) is None:
        return None
    name = steps.fresh(problem, "m")
    scope = (Variable(name, op("..", least, INFINITY)), *problem.scope)
    bound = op("<=" if part.head == "floor" else ">=", Name(name), part.args[0])
    lemma = restricted(Problem(scope, replace(problem.body, part, Name(name))), [bound])
    return steps.carried_out(problem, steps.instance(lemma, {name: part}))


def left_unexpanded(problem: Problem) -> Finding | None:
    """Fixed powers of quotients on both sides are compared by logarithms, not multiplied out."""

    def is_long(part: Node) -> bool:
        match part:
            case Op("^", (Op("/", (_, below)), exponent)) if len(free_names(part)) > 1:
                is_fixed = mentions(below, "+") and not free_names(exponent)
                return is_fixed and (exact.rational(exponent) or 0) >= HIGH_POWER
        return False

    sides = _sides(problem) or ()
    if not sides or not all(any(map(is_long, walk(x))) and not has_head(x, "+") for x in sides):
        return None
    return steps.carried_out(problem, step("logarithms", by=SOUGHT))


def end_squared(problem: Problem) -> Finding | None:
    """For a base with x^2 in its divisor, x > sqrt(u) serves better as x > 0 and x^2 > u."""
    bases = [children(part)[0] for part in walk(problem.body) if has_head(part, "^")]
    below = {part for base in bases if has_head(base, "/") for part in walk(children(base)[1])}
    for place, (name, domain, where) in enumerate(problem.scope):
        square, (low, *rest) = op("^", Name(name), 2), children(domain)
        is_half_line = has_head(domain, "()", "[)") and rest == [INFINITY]
        if not (is_half_line and mentions(low, "sqrt") and free_names(low)):
            continue
        is_open, excess = has_head(domain, "()"), minus(square, op("^", low, 2))
        gap = None if bases != [Name(name)] else problem.gap
        if gap is not None and simplified(problem.scope, minus(gap, excess)) == node(0):
            factors = op("*", minus(Name(name), low), op("+", Name(name), low))
            return steps.carried_out(problem, step("combine", equals=factors))
        if square in below:
            least = simplified(problem.scope, op("^", low, 2))
            hypothesis = op(">" if is_open else ">=", square, least)
            wider = Variable(name, op("()" if is_open else "[)", 0, INFINITY), (*where, hypothesis))
            scope = (*problem.scope[:place], wider, *problem.scope[place + 1 :])
            return steps.carried_out(problem, steps.instance(problem._replace(scope=scope)))
    return None
