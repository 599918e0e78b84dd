"""Hypotheses that nothing meets make anything true, so a claim that has some needs an example."""

from polycert_checker.forms import sets
from polycert_checker.forms.evident import Evident
from polycert_checker.forms.scopes import Scope, Variable
from polycert_grammar.tree import SETS, Bind, Node, Op, free_names, op

TRUE = op("==", 0, 0)


def wanted(claim: Node) -> list[Node]:
    """For each innermost `forall` with `where` or a dependent set: a point that meets them all."""
    return [each for each in _points(claim, set()) if not _is_evident(each, ())]


def _points(claim: Node, universal: set[str]) -> list[Node]:
    match claim:
        case Op("and" | "or", parts):
            return [point for part in parts for point in _points(part, universal)]
        case Op("implies" | "meets" as head, (hypothesis, body)):
            inner = _points(body, universal) or [TRUE] * (head == "implies")
            return [op("meets", hypothesis, point) for point in inner]
        case Bind(head, name, Op(kind) as domain, body):
            is_universal, is_number = head == "forall", kind in SETS
            is_dependent = is_universal and is_number and bool(free_names(domain) & universal)
            inner = _points(body, universal | {name} if is_universal else universal)
            return [
                Bind("exists", name, domain, point)
                if is_number or name in free_names(point)
                else point
                for point in inner or [TRUE] * is_dependent
            ]
    return []


def _is_evident(point: Node, scope: Scope) -> bool:
    """Whether there is no hypothesis, and no set is empty for any values of those before it."""
    match point:
        case Bind(_, name, Op(kind) as domain, body) if kind in SETS:
            holds = Evident(scope).holds
            is_inhabited = any(holds(piece.inhabited()) for piece in sets.pieces(domain))
            return is_inhabited and _is_evident(body, (*scope, Variable(name, domain)))
    return point == TRUE
