"""Expressions read as products. No factor is dropped, so an undefined one stays undefined."""

from collections.abc import Callable

from polycert_checker.numbers import exact
from polycert_grammar.tree import Name, Node, Number, Op, free_names, node, op

ONE = node(1)
NO_VARIABLE = ""  # as the main variable, it leaves every name constant


def product(*factors: Node) -> Node:
    kept = [factor for factor in factors if factor != ONE]
    return op("*", *kept) if len(kept) > 1 else kept[0] if kept else ONE


def is_constant(tree: Node, variable: str | None = None) -> bool:
    """Whether `tree` is free of `variable`, or by default of every name.

    A binder is never constant, as its value may be infinite.
    """
    if isinstance(tree, Op):
        return all(is_constant(part, variable) for part in tree.args)
    if isinstance(tree, Name):
        return variable not in (None, tree.id)
    return isinstance(tree, Number)


def _split(tree: Node, is_fixed: Callable[[Node], bool]) -> tuple[list[Node], Node]:
    """Factors that are fixed, and the rest."""
    match tree:
        case _ if is_fixed(tree):
            return [tree], ONE
        case Op("*", parts):
            fixed = [part for part in parts if is_fixed(part)]
            others = [_split(part, is_fixed) for part in parts if not is_fixed(part)]
            nested = [factor for factors, _ in others for factor in factors]
            return nested + fixed, product(*(rest for _, rest in others))
        case Op("/", (top, bottom)) if is_fixed(bottom):
            factors, rest = _split(top, is_fixed)
            return [*factors, op("/", 1, bottom)], rest
        case Op("neg", (inner,)):
            factors, rest = _split(inner, is_fixed)
            return [*factors, node(-1)], rest
        case Op("abs", (inner,)):
            factors, rest = _split(inner, is_fixed)
            return [op("abs", factor) for factor in factors if factor != ONE], op("abs", rest)
    return [], tree


def split_factors(tree: Node, name: str) -> tuple[list[Node], Node]:
    """The factors in which `name` is not free, and the rest."""
    return _split(tree, lambda part: name not in free_names(part))


def split_constant(tree: Node, variable: str | None = None) -> tuple[Node, Node]:
    """The product of the constant factors, and the rest."""
    factors, rest = _split(tree, lambda part: is_constant(part, variable))
    return product(*factors), rest


def split_abs(tree: Node) -> tuple[Node, Node]:
    """Two expressions with tree = outer·|inner|."""
    match tree:
        case Op("*", factors):
            outers, inners = zip(*map(split_abs, factors), strict=True)
            return product(*outers), product(*inners)
        case Op("abs", (inner,)):
            return ONE, inner
        case Op("^", (Op("abs", (inner,)), power)):
            if (k := exact.rational(power)) is not None and k.q == 1:
                odd = int(k.p % 2)
                return op("^", inner, k - odd), inner if odd else ONE
    return tree, ONE
