"""A sum of parts that share no variable is bounded part by part, and not on a product of boxes."""

from contextlib import suppress

from flint import fmpq

from polycert.numerics.rounding import approximate, as_rational, to_tolerance
from polycert.provers.variables import algebraic, boxes, points, strategy
from polycert.provers.variables.extremes import Lowest
from polycert.provers.variables.groups import grouped
from polycert.provers.variables.problem import Problem
from polycert.provers.variables.structure import as_read, by_lemma, proved
from polycert.search import Finding
from polycert_checker.errors import Rejected
from polycert_checker.formulas import normal_form
from polycert_checker.numbers import balls
from polycert_grammar.tree import Step, free_names, op

LEAST_VARIABLES = 3


def by_groups(problem: Problem) -> Finding | None:
    is_product = not any(where or free_names(domain) for _, domain, where in problem.scope)
    if problem.gap is None or not is_product or len(problem.scope) < LEAST_VARIABLES:
        return None
    constant, groups = grouped(problem.gap)
    if len(groups) < 2 or strategy.depth() > 1:
        return None
    scopes = [tuple(v for v in problem.scope if v.name in free_names(group)) for group in groups]
    with balls.precision(bits := points.working_bits(problem.claim)):
        found = [Lowest(*pair, bits // 4).anywhere() for pair in zip(scopes, groups, strict=True)]
        lows = [as_rational(low.value) for low in found if low is not None]
    share = (sum(lows, fmpq(0)) + approximate(constant, bits)) / len(groups)
    if len(lows) < len(groups) or share <= 0:
        return None
    lemmas = [
        Problem(scope, op(">=", group, to_tolerance(low - share / 2, share / 4)))
        for scope, group, low in zip(scopes, groups, lows, strict=True)
    ]
    for lemma in reversed(lemmas):
        problem = problem.assuming(lemma.body)
    proof = algebraic.quick(problem.claim)
    for lemma in lemmas:
        proof = proof and by_lemma(lemma, by=_by_boxes(lemma), then=proof)
    return proved(proof)


def _by_boxes(lemma: Problem) -> Step | None:
    """A part may be nearly the whole claim, so it gets as many boxes."""
    if len(lemma.scope) < 2:
        return None
    with suppress(Rejected):
        found = boxes.by_many_boxes(Problem.of(normal_form(as_read(lemma.claim))))
        return found.step if found and found.holds else None
    return None
