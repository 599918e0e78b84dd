"""Events as one tail or two, and comparisons as affine in a probability."""

from typing import NamedTuple

from polycert_checker.errors import Unsupported
from polycert_checker.forms import laws
from polycert_checker.forms.affine import affine
from polycert_checker.forms.evident import Evident
from polycert_checker.forms.parameters import tidied
from polycert_checker.forms.scopes import Scope
from polycert_checker.formulas import negate
from polycert_checker.messages import brief
from polycert_checker.rules.laws import cuts
from polycert_grammar.tree import (
    Bind,
    Name,
    Node,
    Op,
    children,
    free_names,
    minus,
    op,
    replace,
    walk,
)

TAILS = "an event with variables must be one tail or two, or what lies between them"
_CHANCE = "#chance"  # no variable has this name


class HalfLine(NamedTuple):
    """The values from `end` upwards, if `side` is 1, or downwards, if it is -1."""

    side: int
    end: Node
    strict: bool

    def event(self, variable: str) -> Node:
        relation = (">" if self.side > 0 else "<") + "=" * (not self.strict)
        return op(relation, Name(variable), self.end)


def half_lines(
    event: Node, variable: str, law: Node, scope: Scope, upper: bool = True
) -> list[HalfLine]:
    """At most one on each side. Their union is the event or, unless `upper`, its complement."""
    event = cuts.plain(ends_as_tails(event, variable, law))
    found = _united(event if upper else negate(event), variable, Evident(scope))
    if not 0 < len(found) == len({line.side for line in found}):
        raise Unsupported(TAILS)
    return found


def ends_as_tails(event: Node, variable: str, law: Node) -> Node:
    """The same event under this law, though not under one with a wider support."""
    if (record := laws.find(law)) and record.discrete:
        for end, beyond in zip(children(record.support(*children(law))), ("<=", ">="), strict=True):
            at, tail = (op(relation, Name(variable), end) for relation in ("==", beyond))
            event = replace(replace(event, at, tail), negate(at), negate(tail))
    return event


def _united(event: Node, variable: str, evident: Evident) -> list[HalfLine]:
    if isinstance(event, Op) and (
        event.head == "or" or (event.head, len(event.args)) == ("and", 1)
    ):
        return [line for part in event.args for line in _united(part, variable, evident)]
    if not isinstance(event, Op) or event.head not in ("<", "<=", ">", ">="):
        raise Unsupported(f"{TAILS}; `==` and `!=` are tails only at an end of a law's support")
    gap, strict = op("neg", excess(event)), "=" not in event.head
    sizes = (x for x in walk(gap, into_binders=False) if isinstance(x, Op) and x.head == "abs")
    options: list[Node] = [gap]
    if size := next((x for x in sizes if variable in free_names(x)), None):
        if _sign(affine(gap, size, variable, TAILS)[0], evident) < 0:
            raise Unsupported(TAILS)
        options = [replace(gap, size, value) for value in (size.args[0], op("neg", size.args[0]))]
    return [
        HalfLine(_sign(slope, evident), tidied(op("/", op("neg", offset), slope)), strict)
        for slope, offset in (affine(each, Name(variable), variable, TAILS) for each in options)
    ]


def _sign(factor: Node, evident: Evident) -> int:
    for sign, relation in (1, ">"), (-1, "<"):
        if evident.holds(op(relation, tidied(factor), 0)):
            return sign
    raise Unsupported(f"{TAILS}, and the sign of {brief(factor)} is not evident")


def excess(inequality: Node) -> Node:
    """The smaller side less the larger."""
    match inequality:
        case Op("<=" | "<", (small, large)) | Op(">=" | ">", (large, small)):
            return minus(small, large)
    raise Unsupported(f"expected one inequality, not {brief(inequality)}")


def probabilities(tree: Node) -> list[Bind]:
    found = (part for part in walk(tree) if isinstance(part, Bind) and part.head == "Pr")
    return list(dict.fromkeys(found))


def factor_and_rest(tree: Node, probability: Node) -> tuple[Node, Node]:
    """The a and b of a·probability + b."""
    try:
        return affine(replace(tree, probability, Name(_CHANCE)), Name(_CHANCE), _CHANCE, "")
    except Unsupported:
        raise Unsupported(
            "a probability with variables may only be multiplied and added to; "
            "write P[...] <= 2^-40 for log2(P[...]) <= -40"
        ) from None
