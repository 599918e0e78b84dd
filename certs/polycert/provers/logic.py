"""Claims joined by `and` and `or`, at the top or under a quantifier over laws."""

from collections.abc import Callable
from typing import TypeVar

from polycert import search
from polycert.search import Finding, Guess, NoValue, Unproved, step
from polycert_checker.formulas import negate
from polycert_grammar.tree import HOLE, Bind, Node, Op, Step, children, op, walk

Margin = TypeVar("Margin", bool, int)


def owns(claim: Node) -> bool:
    return search.has_head(claim, "and", "or", "meets")


def guess(claim: Node, digits: int) -> Guess | None:
    return None


def settle(claim: Node) -> Finding | None:
    # One true part decides an `or`, and one false part an `and`.
    deciding = search.has_head(claim, "or")
    steps, doubts = [], []
    for number, part in enumerate(children(claim), 1):
        try:
            finding = search.settle(part)
        except Unproved as doubt:
            doubts.append(doubt)
            continue
        if not finding.holds and search.has_head(claim, "meets"):
            return None  # its negation keeps the hypothesis, and is no `or`
        if finding.holds == deciding:
            return Finding(deciding, step("either", part=number, by=finding.step))
        steps.append(finding.step)
    if doubts:
        raise doubts[0]
    return Finding(not deciding, step("both", parts=steps))


def split(body: Node) -> Op | None:
    """A body that is not one inequality, as the `and` or `or` that `distribute` makes of it."""
    match body:
        case Op("==", sides):
            return op("and", Op("<=", sides), Op(">=", sides))
        case Op("!=", sides):
            return op("or", Op("<", sides), Op(">", sides))
        case Op("and" | "or"):
            return body
    return None


def leaves(body: Node) -> list[Node]:
    """The inequalities that a body joins."""
    if (joined := split(body)) is None:
        return [body]
    return [leaf for part in joined.args for leaf in leaves(part)]


def holed_leaf(body: Node) -> Node | None:
    """The inequality with the hole in it, if just one has."""
    holed = [leaf for leaf in leaves(body) if HOLE in walk(leaf)]
    return holed[0] if len(holed) == 1 else None


def joint(body: Node, of_leaf: Callable[[Node], Margin]) -> Margin:
    """The truth or the margin of a body, from those of its inequalities."""
    if (joined := split(body)) is None:
        return of_leaf(body)
    return (min if joined.head == "and" else max)(joint(part, of_leaf) for part in joined.args)


def distributed(body: Node, prove_leaf: Callable[[Node], Step | None]) -> Step | None:
    """A proof that a body holds under every law, from such proofs of its inequalities."""
    if (joined := split(body)) is None:
        return prove_leaf(body)
    steps = []
    for number, part in enumerate(joined.args, 1):
        if (found := distributed(part, prove_leaf)) is not None:
            if joined.head == "or":
                return step("distribute", by=step("either", part=number, by=found))
            steps.append(found)
        elif joined.head == "and":
            return None
    return step("distribute", by=step("both", parts=steps)) if steps else None


def as_forall(claim: Bind) -> Bind:
    """The claim or its negation, whichever is about every member of the set."""
    body = claim.body if claim.head == "forall" else negate(claim.body)
    return Bind("forall", claim.variable, claim.domain, body)


def guess_by_forall(
    claim: Bind, digits: int, for_all: Callable[[Bind, int], Guess | None]
) -> Guess | None:
    """An `exists` turns where its negation does, the other way."""
    if claim.head == "forall":
        return for_all(claim, digits)
    try:
        found = for_all(as_forall(claim), digits)
    except NoValue:
        raise Unproved("every value will do, so none is best") from None
    return found and found._replace(rising=not found.rising)
