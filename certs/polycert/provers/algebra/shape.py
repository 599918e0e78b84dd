"""Which claims can be decided exactly, and at what cost."""

from polycert_checker.formulas import SIGNS
from polycert_checker.numbers import exact
from polycert_grammar.tree import Bind, Name, Node, Number, Op, free_names

# Past this degree, cells are usually quicker than roots.
EASY_DEGREE = 200
_LINEAR = {"+", "neg", "abs", "sgn", "min", "max", "and", "or", *SIGNS}


def degree(tree: Node) -> int | None:
    """A rough degree, or None if `tree` is plainly not made of rational functions."""
    match tree:
        case Name():
            return 1
        case Number() | Op("?"):
            return 0
        case Op("^", (base, exponent)) if free_names(base):
            power, inner = exact.rational(exponent), degree(base)
            if power is None or power.q != 1 or inner is None:
                return None
            return inner * abs(int(power.p))
        case Op(head, arguments) if head in _LINEAR or head in ("*", "/"):
            degrees = []
            for part in reversed(arguments):  # what a long polynomial stands for tends to follow it
                if (found := degree(part)) is None:
                    return None
                degrees.append(found)
            return max(degrees) if head in _LINEAR else sum(degrees)
        case Bind("sum") if free_names(tree):
            return 1  # the reader tells whether it is a polynomial
    return 0 if not free_names(tree) and exact.rational(tree) is not None else None


def is_easy(claim: Bind) -> bool:
    found = degree(claim.body)
    return found is not None and found <= EASY_DEGREE
