"""Expressions read as slope·atom + offset."""

from polycert_checker import limits
from polycert_checker.errors import Unsupported
from polycert_checker.messages import brief
from polycert_grammar.tree import Node, Op, free_names, node, op, walk


def affine(tree: Node, atom: Node, variable: str, form: str) -> tuple[Node, Node]:
    """The slope and offset of slope*atom + offset, where only `atom` may mention `variable`.

    No constant is dropped, so an undefined one makes the slope or the offset undefined.
    """
    limits.spend(sum(1 for _ in walk(tree)))
    if tree == atom:
        return node(1), node(0)
    if variable not in free_names(tree):
        return node(0), tree
    if isinstance(tree, Op) and tree.head in ("+", "neg"):
        slopes, offsets = zip(*(affine(a, atom, variable, form) for a in tree.args), strict=True)
        return Op(tree.head, slopes), Op(tree.head, offsets)
    if isinstance(tree, Op) and tree.head in ("*", "/"):
        varying = [i for i, factor in enumerate(tree.args) if variable in free_names(factor)]
        if varying == [0] or (len(varying) == 1 and tree.head == "*"):
            before, after = tree.args[: varying[0]], tree.args[varying[0] + 1 :]
            slope, offset = affine(tree.args[varying[0]], atom, variable, form)
            return op(tree.head, *before, slope, *after), op(tree.head, *before, offset, *after)
    raise Unsupported(f"cannot read {brief(tree)}: {form}")
