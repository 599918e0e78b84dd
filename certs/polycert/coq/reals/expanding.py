"""The functions that CoqInterval lacks, rewritten with those that it has."""

from polycert.coq.protocol import NotExported, Script
from polycert.coq.reals.cells import Box
from polycert.coq.reals.points import bracketed
from polycert.coq.reals.signs import Signs
from polycert.coq.statements import LONGEST_POWER, integer_numeral, term
from polycert_checker.messages import brief
from polycert_checker.numbers import patterns
from polycert_grammar.tree import Bind, Node, Number, Op, map_children, op, replace, walk

KNOWN = {"+", "*", "/", "neg", "pi", "abs", "sqrt", "exp", "log", "sin", "cos", "atan"}
# An equal expression, as Calculus.v's `by_definition` has it, and what must be positive for that.
DEFINITIONS = {
    "log2": ("log(u)/log(2)", ""),
    "tan": ("sin(u)/cos(u)", ""),
    "sinh": ("(exp(u) - exp(-u))/2", ""),
    "cosh": ("(exp(u) + exp(-u))/2", ""),
    "tanh": ("sinh(u)/cosh(u)", ""),
    "min": ("(u + v - abs(u - v))/2", ""),
    "max": ("(u + v + abs(u - v))/2", ""),
    "asin": ("atan(u/sqrt(1 - u^2))", "1 - u^2"),
    "acos": ("pi/2 - atan(u/sqrt(1 - u^2))", "1 - u^2"),
    "^": ("exp(v*log(u))", "u"),
}


def _as_printed(tree: Node) -> Node:
    """The same term of Coq, without the forms that `statements` prints as others."""
    match tree:
        case Op("e"):
            return op("exp", 1)
        case Op("^", (Op("e"), exponent)) if not _is_known(tree):
            return op("exp", _as_printed(exponent))
        case Op("min" | "max" as head, (first, second, *others)) if others:
            return _as_printed(op(head, first, op(head, second, *others)))
    return map_children(tree, _as_printed)


def _is_known(tree: Node) -> bool:
    if isinstance(tree, Op) and tree.head == "^":
        return (count := integer_numeral(tree.args[1])) is not None and abs(count) <= LONGEST_POWER
    return tree.head in KNOWN if isinstance(tree, Op | Bind) else True


def _filled(pattern: str, arguments: tuple[Node, ...]) -> Node:
    # Coq reads -2 as one numeral, and not as the opposite of 2.
    parts = [bracketed(x) if isinstance(x, Number) else x for x in arguments]
    return patterns.filled(patterns.expression(pattern), parts)


def expanded(tree: Node, box: Box, signs: Signs) -> tuple[Node, Script]:
    """An equal expression of known functions, and the script that puts it in the goal."""
    tree, script = _as_printed(tree), []
    while unknown := [part for part in walk(tree, into_binders=False) if not _is_known(part)]:
        if not (isinstance(part := unknown[-1], Op) and part.head in DEFINITIONS):
            raise NotExported(f"CoqInterval cannot enclose {brief(part, 80)}")
        pattern, condition = DEFINITIONS[part.head]
        if condition:
            try:
                script += signs.fact(_filled(condition, part.args), box)
            except NotExported:
                where = "away from the edge of its domain"
                raise NotExported(f"{brief(part, 80)} is exported only {where}") from None
        equal = _filled(pattern, part.args)
        script.append(f"replace {term(part)} with {term(equal)} by (symmetry; by_definition).")
        tree = replace(tree, part, equal)
    return tree, script
