"""Negation, and when two claims mean the same."""

from contextlib import suppress

from polycert_checker import limits
from polycert_checker.errors import Rejected
from polycert_checker.numbers import exact
from polycert_grammar.tree import (
    FUNCTIONS,
    INFINITY,
    MINUS_INFINITY,
    Bind,
    Name,
    Node,
    Number,
    Op,
    children,
)

OPPOSITES = {"<=": ">", "<": ">=", "==": "!=", "and": "or", "forall": "exists", "implies": "meets"}
OPPOSITES |= {second: first for first, second in OPPOSITES.items()}
MIRRORED = {"<=": ">=", "<": ">", ">=": "<=", ">": "<", "==": "==", "!=": "!="}
# The signs of left - right for which each relation holds.
SIGNS = {"<=": {-1, 0}, "<": {-1}, ">=": {0, 1}, ">": {1}, "==": {0}, "!=": {-1, 1}}
ARITHMETIC = {"+", "*", "neg", "/", "^", *FUNCTIONS}
QUANTITIES = ("sup", "integral", "E")
INFINITIES: dict[Node, int] = {INFINITY: 1, MINUS_INFINITY: -1}


def quantities(tree: Node) -> list[Bind]:
    """The outermost sups, integrals and expectations, from left to right."""
    if isinstance(tree, Bind) and tree.head in QUANTITIES:
        return [tree]
    return [found for child in children(tree) for found in quantities(child)]


def integrality(tree: Node) -> Node:
    """The formula that `tree` is an integer, in the one spelling that is seen to be evident."""
    return Op("==", (tree, Op("floor", (tree,))))


def normal_form(claim: Node, negated: bool = False) -> Node:
    """The claim, or its negation, with every `not` pushed into the relations."""
    match claim:
        case Op("not", (inner,)):
            return normal_form(inner, not negated)
        case Op("and" | "or" as head, parts):
            parts = tuple([normal_form(part, negated) for part in parts])
            return Op(OPPOSITES[head] if negated else head, parts)
        case Op("implies" | "meets" as head, (hypothesis, body)):
            parts = normal_form(hypothesis), normal_form(body, negated)
            return Op(OPPOSITES[head] if negated else head, parts)
        case Bind("forall" | "exists" as head, variable, domain, body):
            head = OPPOSITES[head] if negated else head
            return Bind(head, variable, domain, normal_form(body, negated))
        case Op(head, sides) if head in SIGNS:
            return Op(OPPOSITES[head], sides) if negated else claim
    raise Rejected("this is not a claim")


def negate(claim: Node) -> Node:
    return normal_form(claim, negated=True)


def same_meaning(first: Node, second: Node) -> bool:
    """Equal, but for the names of variables, the spelling of rationals, and a >= b for b <= a."""
    return first == second or canonical(normal_form(first)) == canonical(normal_form(second))


def canonical(tree: Node, bound: tuple[str, ...] = ()) -> Node:
    limits.spend(2)
    match tree:
        case Name(name) if name in bound:
            return Name(f"#{bound.index(name)}")  # innermost first, as the innermost binder wins
        case Bind(head, variable, domain, body):
            return Bind(head, "", canonical(domain, bound), canonical(body, (variable, *bound)))
        case Op(">=" | ">" as head, (left, right)):
            return canonical(Op(MIRRORED[head], (right, left)), bound)
        case Op(head, arguments):
            tree = Op(head, tuple([canonical(argument, bound) for argument in arguments]))
            if head in ARITHMETIC and all(isinstance(each, Number) for each in tree.args):
                with suppress(Rejected):
                    value = exact.rational(tree)
                    return tree if value is None else Number(value)
    return tree
