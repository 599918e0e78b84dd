"""The tactics that look for a counterexample."""

from polycert.provers.variables import instances, points, strategy
from polycert.provers.variables.problem import Problem
from polycert.search import Finding, mentions
from polycert_grammar.tree import Step


def _refuted(refutation: Step | None) -> Finding | None:
    return None if refutation is None else Finding(False, refutation)


def at_a_glance(problem: Problem) -> Finding | None:
    """A few milliseconds, so it can come before any attempt at a proof."""
    return _refuted(points.counterexample(problem.claim, points.QUICK))


def by_descent(problem: Problem) -> Finding | None:
    """Tenths of a second, so a side claim gets a shorter search."""
    effort = points.THOROUGH if strategy.depth() <= 1 else points.BRIEF
    return _refuted(points.counterexample(problem.claim, effort))


def by_instances(problem: Problem) -> Finding | None:
    """For a body with quantifiers of its own, which has no value at a point."""
    if not (problem.scope and mentions(problem.body, "forall", "exists")):
        return None
    return _refuted(instances.refutation(problem.claim, settle=strategy.attempt))
