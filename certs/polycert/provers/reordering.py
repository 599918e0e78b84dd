"""Claims `forall q in poly: forall g in SET: ...`, settled with the numbers outside."""

from polycert import search
from polycert.search import Finding, Guess, step
from polycert_checker.fields import Fields
from polycert_checker.forms import scopes
from polycert_grammar.tree import SETS, Bind, Node, Op, Step


def owns(claim: Node) -> bool:
    match scopes.opened(claim)[1]:
        case Bind("forall", _, Op("poly"), Bind("forall", _, Op(head))):
            return head in SETS
    return False


def guess(claim: Node, digits: int) -> Guess | None:
    return None


def settle(claim: Node) -> Finding | None:
    from polycert_checker.rules.tails.bounds import moved_inside

    scope, body = scopes.opened(claim)
    finding = search.settle(scopes.close(scope, moved_inside(body)))
    if finding.holds:
        return Finding(True, step("distribute", by=finding.step))
    refutation = _polynomial_at(finding.step, len(scope) + len(scopes.hypotheses(scope)))
    return None if refutation is None else Finding(False, refutation)


def _polynomial_at(proof: Step, place: int) -> Step | None:
    """A chain of values and hypotheses that ends in a polynomial, with that moved to `place`."""
    if proof.rule not in ("witness", "both"):
        return proof if proof.rule == "polynomial" else None
    fields = Fields(proof.fields)
    parts = fields.steps("parts") if proof.rule == "both" else [fields.step("by")]

    def around(rest: Step) -> Step:
        if proof.rule == "both":
            return step("both", parts=[*parts[:-1], rest])
        return Step(proof.rule, {**proof.fields, "by": rest})

    if (inner := _polynomial_at(parts[-1], place - 1)) is None:
        return None
    if place > 0:
        return around(inner)
    return Step(inner.rule, {**inner.fields, "by": around(Fields(inner.fields).step("by"))})
