"""Cases: on the branches of abs, min, max and xlogy, and on hypotheses with `!=` or `or`."""

from polycert.provers.variables import samples, steps
from polycert.provers.variables.arranging import lines
from polycert.provers.variables.problem import Problem
from polycert.provers.variables.steps import SOUGHT
from polycert.provers.variables.structure import with_hypotheses
from polycert.search import Finding, has_head, step
from polycert_checker.forms import sets
from polycert_checker.forms.scopes import Variable
from polycert_checker.formulas import negate
from polycert_grammar.tree import Name, Node, Op, Step, free_names, minus, node, op, walk


def _rewritten(old: Node, new: Node) -> Step:
    return step("rewrite", old=old, new=new, by=SOUGHT)


def branch_taken(problem: Problem) -> Finding | None:
    """The innermost function that is given by cases gives way to its branches."""
    scope, names = problem.scope, set(problem.names)
    for part in reversed(list(walk(problem.body))):
        if not (isinstance(part, Op) and free_names(part) <= names):
            continue
        branches: tuple[Node, Node]
        match part:
            case Op("xlogy", (u, v)):
                case, branches = op(">", v, 0), (op("*", u, op("log", v)), node(0))
                seen = {1 if sign else -1 for sign in samples.signs(scope, v)}
            case Op("abs", (u,)):
                case, branches = op(">=", u, 0), (u, op("neg", u))
                seen = samples.signs(scope, u)
            case Op("min" | "max" as head, (u, v)):
                case, branches = op(">=", u, v), (u, v) if head == "max" else (v, u)
                seen = samples.signs(scope, minus(u, v))
            case _:
                continue
        holds, fails = (_rewritten(part, branch) for branch in branches)
        plans = [holds] * (-1 not in seen) + [fails] * (1 not in seen)
        for plan in [*plans, step("split", on=case, holds=holds, fails=fails)]:
            if found := steps.carried_out(problem, plan):
                return found
        break
    return None


def hypothesis_split(problem: Problem) -> Finding | None:
    """One claim for each way in which a hypothesis can hold."""
    hypotheses = problem.hypotheses
    for hypothesis in hypotheses:
        first: Node
        second: Node
        match hypothesis:
            case Op("!=", sides):
                first, second = Op("<", sides), Op(">", sides)
            case Op("or", (first, *rest)):
                second = rest[0] if len(rest) == 1 else op("or", *rest)
            case _:
                continue
        others = [each for each in hypotheses if each != hypothesis]
        holds, fails = (
            steps.instance(Problem(with_hypotheses(problem.scope, [*others, case]), problem.body))
            for case in (first, second)
        )
        return steps.carried_out(problem, step("split", on=first, holds=holds, fails=fails))
    return None


def union_split(problem: Problem) -> Finding | None:
    """One claim for the first piece of a variable's set, and one for the others."""
    for place, (name, domain, _) in enumerate(problem.scope):
        first, *others = sets.pieces(domain)
        if not others or first.high is None or len(problem.scope) == 1:
            continue
        plans = []
        for pieces in ([first], others):
            nodes = [sets.set_node(piece) for piece in pieces]
            scope, part = list(problem.scope), op("union", *nodes) if nodes[1:] else nodes[0]
            scope[place] = scope[place]._replace(domain=part)
            plans.append(steps.instance(Problem(tuple(scope), problem.body)))
        case = first.bounds(Name(name))[-1]
        return steps.carried_out(problem, step("split", on=case, holds=plans[0], fails=plans[1]))
    return None


def hypothesis_denied(problem: Problem) -> Finding | None:
    """In one variable, `where G: F` follows from `not G or F`, if F is defined all over the set."""
    if len(problem.scope) != 1 or not problem.hypotheses or has_head(problem.body, "forall"):
        return None
    either = op("or", *map(negate, problem.hypotheses), problem.body)
    lemma = Problem(with_hypotheses(problem.scope, []), either)
    return steps.carried_out(problem, steps.instance(lemma, then=step("evident")))


def hypotheses_solved(problem: Problem) -> Finding | None:
    """Hypotheses about one variable alone become the ends of its set."""
    for name, domain, _ in problem.scope:
        own = [each for each in problem.hypotheses if free_names(each) == {name}]
        if not own or free_names(domain):
            continue
        alone = Problem((Variable(name, domain, tuple(own)),), problem.body)
        narrowed = next(lines(alone, name, has_head(domain, "..")), None)
        if narrowed is None or (part := sets.set_node(narrowed.piece)) == domain:
            continue
        scope = tuple(Variable(name, part) if v.name == name else v for v in problem.scope)
        others = [each for each in problem.hypotheses if each not in own]
        lemma = Problem(with_hypotheses(scope, others), problem.body)
        return steps.carried_out(problem, steps.instance(lemma))
    return None
