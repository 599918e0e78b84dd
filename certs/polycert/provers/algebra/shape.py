"""Which claims are worth deciding exactly."""

from polycert_checker.arithmetic import exact
from polycert_checker.formulas import SIGNS
from polycert_grammar.tree import Bind, Name, Node, Number, Op, free_names

_RATIONAL = {"+", "*", "neg", "/", "abs", "sgn", "min", "max", "and", "or", *SIGNS}


def _is_rational(tree: Node) -> bool:
    match tree:
        case Name() | Number() | Op("?"):
            return True
        case Op("^", (base, exponent)) if free_names(base):
            power = exact.rational(exponent)
            return (power.q == 1 if power is not None else False) and _is_rational(base)
        case Op(head, arguments) if head in _RATIONAL:
            return all(map(_is_rational, arguments))
        case Bind("sum") if free_names(tree):
            return True  # the reader tells whether it is a polynomial
    return not free_names(tree) and exact.rational(tree) is not None


def is_algebraic(claim: Bind) -> bool:
    """A quick look, so that other claims pass on to `reals` at no cost."""
    return claim.head in ("forall", "exists") and _is_rational(claim.body)
