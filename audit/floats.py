"""A function of one variable in machine floats, for a first look at a sup or an integral."""

import math
import operator
from collections.abc import Callable

from audit.arithmetic import Real, rounded
from polycert_grammar.tree import Name, Node, Op, free_names

Function = Callable[[float], float]
NAMED = "sqrt exp log log2 sin cos tan asin acos atan sinh cosh tanh erf erfc gamma floor ceil"
OPERATIONS: dict[str, Callable[..., float]] = {
    **{name: getattr(math, name) for name in NAMED.split()},
    "+": operator.add,
    "*": operator.mul,
    "/": operator.truediv,
    "^": math.pow,
    "neg": operator.neg,
    "abs": abs,
    "sgn": lambda x: 1 if x >= 0 else -1,
    "min": min,
    "max": max,
}


def compiled(node: Node, variable: str, known: Callable[[Node], Real]) -> Function | None:
    """None if some part is beyond floats. `known` evaluates a part without the variable."""
    if variable not in free_names(node):
        exact = known(node)
        constant = float(rounded(exact))
        return (lambda _: constant) if exact == 0 or 1e-200 < abs(constant) < 1e200 else None
    match node:
        case Name():
            return float
        case Op("apply" | "derivative" as head, (name, argument)):
            q = known(name) if head == "apply" else known(name).derivative()
            inner = compiled(argument, variable, known)
            return inner and (lambda x: operator.truediv(*q.ratio_at(*inner(x).as_integer_ratio())))
        case Op(head, (first, *others)) if head in OPERATIONS:
            operation = OPERATIONS[head]
            rest = Op(head, tuple(others)) if len(others) > 1 else others and others[0]
            left = compiled(first, variable, known)
            if not others:
                return left and (lambda x: operation(left(x)))
            right = compiled(rest, variable, known)
            return left and right and (lambda x: operation(left(x), right(x)))
    return None


def or_else(quick: Function, precise: Callable[[Real], Real]) -> Callable[[Real], Real]:
    """`quick`, but where floats overflow or leave a domain."""

    def function(x: Real) -> Real:
        try:
            if math.isfinite(height := quick(x)):
                return height
        except (ArithmeticError, ValueError, AttributeError):
            pass
        return precise(x)

    return function
