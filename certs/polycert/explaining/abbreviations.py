"""A formula too wide for a paper, as a short one and the definitions of its parts."""

from itertools import count

from polycert_grammar.printer import show
from polycert_grammar.tree import Bind, Name, Node, Op, free_names, map_children, op, walk

WIDEST = 56  # characters of a definition that fit on a line
TOLERATED = 90  # characters of a side that is left whole, as fractions are set narrower


def _is_arithmetic(tree: Node) -> bool:
    is_plain = not any(
        isinstance(part, Bind) or (isinstance(part, Op) and part.head in ("P", "mean"))
        for part in walk(tree)
    )
    return is_plain and isinstance(tree, Op) and tree.head in ("+", "*", "/")


def abbreviated(formula: Node) -> tuple[Node, list[tuple[Node, Node]]]:
    """The formula in terms of f_1, f_2, ..., and each of those with what it stands for."""
    taken = {part.id for part in walk(formula) if isinstance(part, Name)}
    taken |= {part.variable for part in walk(formula) if isinstance(part, Bind)}
    names = (name for index in count(1) if (name := f"f_{index}") not in taken)
    definitions: list[tuple[Node, Node]] = []

    def is_nameable(part: Node) -> bool:
        return _is_arithmetic(part) and len(free_names(part) & taken) <= 1

    def named(part: Node) -> Node:
        name, variables = Name(next(names)), [*map(Name, free_names(part) & taken)]
        symbol = op("apply", name, *variables) if variables else name
        definitions.append((symbol, part))
        return symbol

    def narrowed(tree: Node) -> Node:
        tree = map_children(tree, narrowed)
        if not (isinstance(tree, Op) and is_nameable(tree)) or len(show(tree)) <= WIDEST:
            return tree
        parts = list(tree.args)
        for place in sorted(range(len(parts)), key=lambda place: -len(show(parts[place]))):
            is_wide = len(show(op(tree.head, *parts))) > WIDEST
            if is_wide and len(show(parts[place])) > WIDEST // 2 and is_nameable(parts[place]):
                parts[place] = named(parts[place])
        row: list[Node] = []  # a long sum or product goes on in the next definition
        for part in parts:
            if row[1:] and len(show(op(tree.head, *row, part))) > WIDEST:
                row = [named(op(tree.head, *row))]
            row.append(part)
        return op(tree.head, *row)

    def visit(tree: Node) -> Node:
        is_wide = is_nameable(tree) and len(show(tree)) > TOLERATED
        return narrowed(tree) if is_wide else map_children(tree, visit)

    return visit(formula), definitions
