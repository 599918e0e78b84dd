"""The parts of a sum that share no variable."""

from polycert.provers.terms import addends, total
from polycert_grammar.tree import Node, free_names, node, op


def grouped(gap: Node) -> tuple[Node, list[Node]]:
    """The constant term, and the sums of the addends that variables link."""
    groups: list[tuple[set[str], list[Node]]] = []
    constants = []
    for addend in addends(gap, through_scales=True):
        if not (names := free_names(addend)):
            constants.append(addend)
            continue
        linked = [group for group in groups if group[0] & names]
        groups = [group for group in groups if not group[0] & names]
        parts = [part for _, earlier in linked for part in earlier]
        groups.append((names.union(*(used for used, _ in linked)), [*parts, addend]))
    sums = [total(parts) for _, parts in groups]
    return op("+", node(0), *constants), sums
