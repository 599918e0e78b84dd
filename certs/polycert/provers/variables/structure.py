"""Tactics that change a claim's variables, hypotheses and connectives, and leave its formulas."""

from collections.abc import Iterator, Sequence

from polycert.provers.variables import steps, strategy
from polycert.provers.variables.problem import Problem
from polycert.search import Finding, step
from polycert_checker.forms import scopes, sets
from polycert_checker.forms.evident import Evident
from polycert_checker.forms.scopes import Scope, Variable
from polycert_checker.formulas import MIRRORED, negate, normal_form
from polycert_grammar.parser import parse_claim
from polycert_grammar.printer import show
from polycert_grammar.tree import Name, Node, Op, Step, free_names, op


def proved(proof: Step | None) -> Finding | None:
    return None if proof is None else Finding(True, proof)


def as_read(claim: Node) -> Node:
    """The claim as the checker will read it from a certificate."""
    return normal_form(parse_claim(show(claim)))


def by_lemma(
    lemma: Problem, at: Sequence[Node] | None = None, by: Step | None = None, **then: Step
) -> Step | None:
    """Prove the lemma and use it at these terms, or else at the variables of the same names."""
    claim = as_read(lemma.claim)
    if (proof := by or strategy.prove(claim)) is None:
        return None
    terms = [*map(Name, lemma.names)] if at is None else at
    return step("instance", lemma=claim, by=proof, at=terms, **then)


def with_hypotheses(scope: Scope, hypotheses: Sequence[Node]) -> Scope:
    """The same variables under these hypotheses alone."""
    bare = tuple(Variable(name, domain) for name, domain, _ in scope)
    return (*bare[:-1], bare[-1]._replace(where=tuple(hypotheses))) if bare else ()


def evident(problem: Problem) -> Finding | None:
    is_evident = problem.scope and Evident(problem.scope).holds(problem.body)
    return Finding(True, step("evident")) if is_evident else None


def restricted(problem: Problem, hypotheses: Sequence[Node]) -> Problem:
    """Without the variables that the body and these hypotheses do not use."""
    used = free_names(problem.body).union(*map(free_names, hypotheses))
    for name, domain, _ in reversed(problem.scope):
        if name in used:
            used |= free_names(domain)
    kept = tuple(variable for variable in problem.scope if variable.name in used)
    return Problem(with_hypotheses(kept, hypotheses), problem.body)


def unused_dropped(problem: Problem) -> Finding | None:
    smaller = restricted(problem, problem.hypotheses)
    return proved(by_lemma(smaller)) if len(smaller.scope) < len(problem.scope) else None


def hypotheses_dropped(problem: Problem) -> Finding | None:
    hypotheses, used = problem.hypotheses, free_names(problem.body)
    for kept in ([], [each for each in hypotheses if free_names(each) <= used]):
        plan = steps.instance(restricted(problem, kept))
        if len(kept) < len(hypotheses) and (found := steps.carried_out(problem, plan)):
            return found
    return None


def by_parts(problem: Problem) -> Finding | None:
    """Each part of an `and`, one part of an `or`, and both inequalities of an equation."""

    def prove(body: Node) -> Step | None:
        return strategy.prove(scopes.close(problem.scope, body))

    match problem.body if problem.scope else None:
        case Op("and", parts):
            steps = []
            for part in parts:
                if (found := prove(part)) is None:
                    return None
                steps.append(found)
            return Finding(True, step("both", parts=steps))
        case Op("or", parts):
            for number, part in enumerate(parts, 1):
                if (found := prove(part)) is not None:
                    return Finding(True, step("either", part=number, by=found))
            rest = parts[1] if len(parts) == 2 else op("or", *parts[1:])
            otherwise = problem.assuming(negate(parts[0]))._replace(body=rest)
            if (found := by_lemma(otherwise, then=step("evident"))) is not None:
                return Finding(True, step("split", on=parts[0], holds=step("evident"), fails=found))
        case Op("!=", sides):
            for relation in (">", "<"):
                lemma = problem._replace(body=Op(relation, sides))
                if (found := by_lemma(lemma, then=step("evident"))) is not None:
                    return Finding(True, found)
        case Op("==", sides):
            lemma = problem._replace(body=op("and", Op("<=", sides), Op(">=", sides)))
            return proved(by_lemma(lemma, then=step("evident")))
    return None


def hypotheses_absorbed(problem: Problem) -> Finding | None:
    """A hypothesis such as x <= 1 becomes an end of the set of x."""
    hypotheses = problem.hypotheses
    for hypothesis in hypotheses:
        for scope in _narrowed(problem.scope, hypothesis):
            others = [each for each in hypotheses if each != hypothesis]
            lemma = Problem(with_hypotheses(scope, others), problem.body)
            return steps.carried_out(problem, steps.instance(lemma))
    return None


def _narrowed(scope: Scope, hypothesis: Node) -> Iterator[Scope]:
    if not (isinstance(hypothesis, Op) and hypothesis.head in ("<", "<=", ">", ">=")):
        return
    head, (left, right) = hypothesis.head, hypothesis.args
    for place, (name, domain, _) in enumerate(scope):
        earlier, pieces = {each.name for each in scope[:place]}, sets.pieces(domain)
        for relation, side, end in ((head, left, right), (MIRRORED[head], right, left)):
            if side != Name(name) or not free_names(end) <= earlier or len(pieces) > 1:
                continue
            [piece], is_open = pieces, "=" not in relation
            if piece.integers and is_open:
                continue
            old = piece.low if ">" in relation else piece.high
            if old and not Evident(scope[:place]).holds(op(relation[0] + "=", end, old)):
                continue
            if ">" in relation:
                piece = piece._replace(low=end, low_open=is_open)
            else:
                piece = piece._replace(high=end, high_open=is_open)
            yield (*scope[:place], Variable(name, sets.set_node(piece)), *scope[place + 1 :])
