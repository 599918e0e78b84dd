"""Ways for a tactic to write a step. Each runs the checker's rule to learn the side claims."""

from collections.abc import Mapping, Sequence

from polycert import search
from polycert.proof_text import show_step
from polycert.provers.variables import samples, strategy
from polycert.provers.variables.problem import Problem
from polycert.search import Field, Finding, step
from polycert_checker.errors import Rejected
from polycert_checker.forms.scopes import Condition
from polycert_checker.formulas import normal_form
from polycert_checker.kernel import Context, Fields, rule_named
from polycert_grammar.parser import HEADER, parse_file
from polycert_grammar.tree import Name, Node, Step, bound_names, fresh_name, op

SOUGHT = Step("sought", {})  # stands for a step that the strategy is to find
_CONDITION = Step("condition", {})


class _Rehearsal(Context):
    """Takes note of what a rule asks for."""

    def __init__(self) -> None:
        super().__init__(search.earlier())
        self.sought: list[tuple[Node, Step]] = []
        self.conditions: list[Node] = []

    def owe(self, claim: Node, step: Step) -> str | None:
        if step is _CONDITION:
            self.conditions.append(claim)
        elif step.rule == SOUGHT.rule:
            self.require_defined(normal_form(claim))
            self.sought.append((claim, step))
        else:
            self.run(normal_form(claim), step)
        return None

    def next_given(self, condition: Condition) -> Step:
        return _CONDITION

    def run(self, claim: Node, step: Step) -> None:
        rule_named(step.rule)(claim, Fields(step.fields), self)


def _as_read(planned: Step) -> Step:
    """As the checker will read it, since rules compare expressions as written."""
    [claim] = parse_file(f"{HEADER}\nclaim it: 0 == 0\nproof {show_step(planned)}").claims
    return claim.proof.step if claim.proof else planned


def carried_out(problem: Problem, plan: Step) -> Finding | None:
    """The plan with a proof for each SOUGHT in it, if all its side claims and conditions hold."""
    plan, rehearsal = _as_read(plan), _Rehearsal()
    try:
        rehearsal.run(problem.claim, plan)
    except Rejected:
        return None
    claims = [*rehearsal.conditions, *(claim for claim, _ in rehearsal.sought)]
    if not all(map(samples.is_plausible, reversed(claims))):
        return None
    if not all(map(strategy.prove_condition, rehearsal.conditions)):
        return None
    if not all(strategy.prove(claim) for claim, _ in rehearsal.sought):
        return None
    proofs = {id(place): strategy.prove(claim) for claim, place in rehearsal.sought}

    def filled(current: Step) -> Step:
        fields = {k: filled(v) if isinstance(v, Step) else v for k, v in current.fields.items()}
        return proofs.get(id(current)) or Step(current.rule, fields)

    return Finding(True, filled(plan))


def instance(
    lemma: Problem, at: Mapping[str, Node] | None = None, by: Step = SOUGHT, **then: Field
) -> Step:
    """A plan that uses a lemma. Its variables that are not in `at` stand for their namesakes."""
    terms = [(at or {}).get(name, Name(name)) for name in lemma.names]
    return step("instance", lemma=lemma.claim, by=by, at=terms, **then)


def combination(problem: Problem, facts: Sequence[Node], total: Node) -> Step:
    """A plan that proves the facts, which make the sign of `total` evident. That is the gap."""
    body = facts[0] if len(facts) == 1 else op("and", *facts)
    return instance(problem._replace(body=body), then=step("combine", equals=total))


def fresh(problem: Problem, wanted: str) -> str:
    """The underscore keeps it from the names that a file is likely to define."""
    return fresh_name(f"{wanted}_", {*problem.names, *bound_names(problem.body)})
