"""Where to start the search for a threshold, under any model of a sum."""

from math import isqrt

from flint import fmpq

from polycert_checker.forms.affine import affine
from polycert_checker.rules.tails.statement import FORM
from polycert_grammar.tree import HOLE, Name, Node, Op, replace, walk


def line_in_hole(tree: Node) -> tuple[Node, Node]:
    """The slope and offset of slope*hole + offset."""
    return affine(replace(tree, HOLE, Name("?")), Name("?"), "?", FORM)


def moving_ends(event: Node) -> list[tuple[Node, Node]]:
    """Each end of an event that has the hole in it, as a line in the hole."""
    ends = (part.args[0] for part in walk(event) if isinstance(part, Op) and ">" in part.head)
    return [line_in_hole(end) for end in ends if HOLE in walk(end)]


def deviation(variance: fmpq, k: int, rarity: int) -> int:
    """About how far out a tail of 2^-rarity starts, by the best moment bound on a normal."""
    order = max(min(k // 2 * 2, 4 * rarity // 3), 1)
    return isqrt(int((variance * order * 2 ** (2 * rarity // order) / 2).floor())) + 1
