"""Expressions that some polynomial bounds. Every named law gives them a finite mean."""

from polycert_checker import limits
from polycert_checker.forms.evident import Evident
from polycert_grammar.tree import Name, Node, Number, Op, free_names, op

# Each of these is at most a polynomial in the sizes of its arguments.
_TAME = ("+", "*", "neg", "abs", "min", "max", "sqrt", "floor", "ceil")


def is_tame(tree: Node, variable: str, evident: Evident) -> bool:
    """Whether a defined, finite `tree` is at most C·(1 + |variable|)^k in size, for some C and k.

    These may depend on the other variables.
    """
    limits.spend(5)
    match tree:
        case Name() | Number():
            return True
        case Op(head, parts) if head in _TAME:
            bounding = parts
        case Op("apply" | "derivative", (_, argument)):
            bounding = (argument,)
        case Op("/", (top, bottom)) if variable not in free_names(bottom):
            bounding = (top,)
        case Op("^", (base, power)) if not free_names(power) and evident.holds(op(">=", power, 0)):
            bounding = (base,)
        case _:
            return variable not in free_names(tree) or evident.values(tree).is_bounded()
    return all(is_tame(part, variable, evident) for part in bounding)
