"""Sets of real numbers, read as a list of pieces."""

from typing import NamedTuple

from polycert_checker.errors import Undecided, Unsupported
from polycert_checker.numbers import constants
from polycert_grammar.tree import INFINITY, INTERVALS, MINUS_INFINITY, Node, Op, minus, op


class Piece(NamedTuple):
    """An interval, or the integers in a closed one. An infinite end is None."""

    low: Node | None
    high: Node | None
    low_open: bool
    high_open: bool
    integers: bool

    def contains(self, point: Node) -> bool:
        if self.low is not None and constants.sign(minus(point, self.low)) < self.low_open:
            return False
        if self.high is not None and constants.sign(minus(self.high, point)) < self.high_open:
            return False
        return not self.integers or constants.sign(minus(point, constants.floor(point))) == 0

    def is_empty(self) -> bool:
        if self.low is None or self.high is None:
            return False
        if self.integers:
            return constants.floor(self.high) + constants.floor(op("neg", self.low)) < 0
        return constants.sign(minus(self.high, self.low)) < (self.low_open or self.high_open)


def pieces(domain: Node) -> list[Piece]:
    match domain:
        case Op("union", parts):
            return [piece for part in parts for piece in pieces(part)]
        case Op(head, (start, end)) if head in INTERVALS or head == "..":
            low = None if start == MINUS_INFINITY else start
            high = None if end == INFINITY else end
            low_open, high_open = head[0] == "(" or low is None, head[1] == ")" or high is None
            return [Piece(low, high, low_open, high_open, head == "..")]
    raise Unsupported("the variable must range over intervals or integers, such as [0, 1] or 0..9")


def defined_pieces(domain: Node) -> list[Piece]:
    """For a rule that may not look at every end. Raises unless each finite one is defined."""
    found = pieces(domain)
    for end in [end for piece in found for end in (piece.low, piece.high) if end is not None]:
        constants.enclose(end, 8)
    return found


def contains(domain: Node, point: Node) -> bool:
    """Whether the constant `point` is in the set. Raises Undecided if that cannot be told."""
    doubt = None
    for piece in pieces(domain):
        try:
            if piece.contains(point):
                return True
        except Undecided as error:
            doubt = error
    if doubt is not None:
        raise doubt
    return False
