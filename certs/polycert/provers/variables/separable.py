"""A sum of parts that share no variable is bounded part by part, and not on a product of boxes."""

from flint import fmpq

from polycert.numerics.rounding import approximate, as_rational, to_tolerance
from polycert.provers.terms import addends, total
from polycert.provers.variables import algebraic, points, strategy
from polycert.provers.variables.extremes import Lowest
from polycert.provers.variables.problem import Problem
from polycert.provers.variables.structure import by_lemma, proved
from polycert.search import Finding
from polycert_checker.numbers import balls
from polycert_grammar.tree import Node, free_names, node, op

LEAST_VARIABLES = 3


def by_groups(problem: Problem) -> Finding | None:
    is_product = not any(where or free_names(domain) for _, domain, where in problem.scope)
    if problem.gap is None or not is_product or len(problem.scope) < LEAST_VARIABLES:
        return None
    constant, groups = _grouped(problem.gap)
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
        proof = proof and by_lemma(lemma, then=proof)
    return proved(proof)


def _grouped(gap: Node) -> tuple[Node, list[Node]]:
    """The constant term, and the sums of the addends that variables link."""
    groups: list[tuple[set[str], list[Node]]] = []
    constants = []
    for addend in addends(gap, through_scales=True):
        if not (names := free_names(addend)):
            constants.append(addend)
            continue
        linked = [group for group in groups if group[0] & names]
        groups = [group for group in groups if not group[0] & names]
        parts = [part for _, earlier in linked for part in earlier]
        groups.append((names.union(*(used for used, _ in linked)), [*parts, addend]))
    sums = [total(parts) for _, parts in groups]
    return op("+", node(0), *constants), sums
