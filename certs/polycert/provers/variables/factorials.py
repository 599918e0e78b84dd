"""Stirling's formula, with bounds on its remainder that the prover for one variable proves."""

from polycert.provers.terms import total
from polycert.provers.variables import samples, steps
from polycert.provers.variables.problem import Problem
from polycert.provers.variables.simplifying import relation, simplified
from polycert.search import Finding, mentions
from polycert_checker.forms.derivatives import derivative
from polycert_checker.numbers import patterns
from polycert_grammar.tree import (
    Name,
    Op,
    free_names,
    minus,
    op,
    replace,
    walk,
)

LEADING = "(u + 1/2)*log(u) - u + log(2*pi)/2"
# Lower and upper bounds on the rest of log(u!) for u >= 1, from the simplest to Robbins's.
REMAINDERS = (("0", "1/12"), ("0", "1/(12*u)"), ("1/(12*u + 1)", "1/(12*u)"))


def stirling(problem: Problem) -> Finding | None:
    if (gap := problem.gap) is None or not mentions(gap, "lgamma"):
        return None
    scope, gap = problem.scope, simplified(problem.scope, gap)
    parts = [p for p in walk(gap) if isinstance(p, Op) and p.head == "lgamma" and free_names(p)]
    for lower, upper in REMAINDERS if parts else ():
        rest, facts, errors = gap, [], []
        for part in dict.fromkeys(parts):
            stand_in = steps.fresh(problem, "g")
            weight = derivative(replace(gap, part, Name(stand_in)), stand_in)
            if stand_in in free_names(weight) or not (side := samples.sign(scope, weight)):
                return None
            count = simplified(scope, minus(part.args[0], 1))
            pattern = patterns.expression(f"{LEADING} + {lower if side > 0 else upper}")
            bound = patterns.filled(pattern, [count])
            error = minus(op("lgamma", op("+", count, 1)), bound)
            facts.append(op(">=" if side > 0 else "<=", error, 0))
            errors.append(op("*", simplified(scope, weight), error))
            rest = replace(rest, part, bound)
        rest = simplified(scope, rest)
        plan = steps.combination(problem, [relation(problem, rest), *facts], total([rest, *errors]))
        if found := steps.carried_out(problem, plan):
            return found
    return None
