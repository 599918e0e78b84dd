"""Proofs of tail bounds by the rules that work under variables."""

from itertools import islice

from polycert import search
from polycert.provers.logic import split
from polycert.provers.models.ranges import is_bounded
from polycert.provers.tail_bounds import brackets, candidates
from polycert.provers.tail_bounds.samples import Samples, may_hold
from polycert.search import Finding, Unproved, has_head, step
from polycert_checker.forms import scopes
from polycert_checker.forms.scopes import Scope
from polycert_checker.formulas import negate
from polycert_checker.messages import brief
from polycert_checker.rules.models.far_events import Tail, read_model, read_tail
from polycert_checker.rules.tails.bounds import moved_inside
from polycert_grammar.tree import (
    MODELS,
    Bind,
    Node,
    Op,
    Step,
    children,
    free_names,
    node,
    op,
    replace,
    walk,
)

MOST_TRIED = 3  # of the steps that no sample refutes


def settle(claim: Node) -> Finding | None:
    scope, body = scopes.opened(claim)
    if scope and isinstance(body, Op) and body.head == "and":
        parts = [search.prove(scopes.close(scope, part)) for part in body.args]
        return Finding(True, step("both", parts=parts))
    if not (isinstance(body, Bind) and has_head(body.domain, *MODELS)):
        return None
    has_variables_inside = has_head(body.body, "forall")
    if not (scope or has_variables_inside):
        return brackets.settle(body)
    if has_variables_inside or split(body.body) is not None:
        if _is_bounded_range(scope, body) and not has_variables_inside:
            return None
        inside = search.prove(scopes.close(scope, moved_inside(body)))
        return Finding(True, step("distribute", by=inside))
    if _is_bounded_range(scope, body):
        return None
    tail = read_tail(body, body.head)
    ways = (_by_branches, _by_one_rule, _with_trivial_part)
    proof = next(filter(None, (way(scope, body, tail) for way in ways)), None)
    return None if proof is None else Finding(True, proof)


def _is_bounded_range(scope: Scope, body: Bind) -> bool:
    """Whether it is one bounded range of a rate or a threshold, which has a sharper prover."""
    if len(scope) != 1 or scope[0].where or body.head != "forall":
        return False
    model = read_model(body.domain)
    return is_bounded(scope[0].domain) and not free_names(model.n) | free_names(model.k)


def _by_branches(scope: Scope, body: Bind, tail: Tail) -> Step | None:
    """A bound such as min(1, b) may need another rule for each branch."""
    names = free_names(comparison := tail.at(True, node(0)))
    parts = (x for x in walk(comparison) if has_head(x, "min", "max") and free_names(x) <= names)
    if (part := next(parts, None)) is None or len(branches := children(part)) != 2:
        return None
    first = op("<=" if has_head(part, "min") else ">=", *branches)
    cases = []
    for hypothesis, branch in zip((first, negate(first)), branches, strict=True):
        claim = scopes.close(scopes.assuming(scope, hypothesis), replace(body, part, branch))
        try:
            cases.append(step("rewrite", old=part, new=branch, by=search.prove(claim)))
        except Unproved:
            return None
    return step("split", on=first, holds=cases[0], fails=cases[1])


def _by_one_rule(scope: Scope, body: Bind, tail: Tail) -> Step | None:
    source = candidates.from_above if body.head == "forall" else candidates.from_below
    samples, doubts = Samples(scope, tail.model.k), []
    steps = samples.plausible(scopes.close(scope, body), source(tail, samples))
    for each, owed in islice(steps, MOST_TRIED):
        try:
            if (finding := search.settle(owed)).holds:
                return Step(each.rule, {**each.fields, "by": finding.step})
        except Unproved:
            doubts.append(f"the rule {each.rule} gives this from {brief(owed, 600)}")
    if doubts:
        raise Unproved(f"{doubts[0]}, which was not settled; state lemmas for it above the claim")
    return None


def _with_trivial_part(scope: Scope, body: Bind, tail: Tail) -> Step | None:
    """Where a bound is at least 1, no degree is needed."""
    samples = Samples(scope, tail.model.k)
    trivial = tail.at(candidates.is_upper(tail, samples), node(1))
    if body.head != "forall" or len({may_hold(trivial, point) for point in samples.points}) < 2:
        return None
    if (hard := _by_one_rule(scopes.assuming(scope, negate(trivial)), body, tail)) is None:
        return None
    easy = _by_one_rule(scopes.assuming(scope, trivial), body, tail)
    return easy and step("split", on=trivial, holds=easy, fails=hard)
