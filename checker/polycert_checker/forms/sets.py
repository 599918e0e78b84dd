"""Sets of real numbers, read as a list of pieces."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from flint import fmpq, fmpz

from polycert_checker import limits
from polycert_checker.errors import Rejected, Undecided, Unsupported
from polycert_checker.forms.parameters import Parameters, require
from polycert_checker.forms.truth import holds_at, short_value
from polycert_checker.formulas import integrality
from polycert_checker.numbers import balls, constants, exact
from polycert_grammar.tree import (
    INFINITY,
    INTERVALS,
    MINUS_INFINITY,
    Node,
    Op,
    free_names,
    minus,
    op,
)

Span = tuple[fmpq | None, fmpq | None]  # the ends of an interval; an infinite end is None


def ceil(constant: Node) -> fmpz:
    return -constants.floor(op("neg", constant))


def rounded(end: Node | None, rounding: Callable[[balls.Ball], fmpq], bits: int) -> fmpq | None:
    """An end as a rational, by `balls.lower` or `balls.upper` if it is not one."""
    if end is None:
        return None
    if (value := exact.rational(end)) is not None:
        return value
    with balls.precision(bits):
        return rounding(constants.enclose(end, bits))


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
            return constants.floor(self.high) < ceil(self.low)
        low, high = short_value(self.low), short_value(self.high)
        if low is not None and high is not None and low < high:
            return False
        return constants.sign(minus(self.high, self.low)) < (self.low_open or self.high_open)

    def bounds(self, point: Node) -> list[Node]:
        """The formulas that put `point` between the finite ends."""
        ends = (self.low, ">", self.low_open), (self.high, "<", self.high_open)
        return [op(side + "=" * (not strict), point, end) for end, side, strict in ends if end]

    def members(self, point: Node) -> list[Node]:
        return self.bounds(point) + [integrality(point)] * self.integers

    def inhabited(self) -> Node:
        """The formula that says that it is not empty, for ends that may have variables."""
        if self.low is None or self.high is None:
            return op("==", 0, 0)
        if self.integers:
            return op("<=", op("ceil", self.low), self.high)
        return op("<" if self.low_open or self.high_open else "<=", self.low, self.high)

    def integer_span(self) -> Span:
        """The first and the last integer between the ends."""
        first = None if self.low is None else fmpq(ceil(self.low))
        return first, None if self.high is None else fmpq(constants.floor(self.high))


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


def set_node(piece: Piece) -> Node:
    low, high, low_open, high_open, integers = piece
    head = ".." if integers else "[("[low_open] + "])"[high_open]
    return Op(head, (MINUS_INFINITY if low is None else low, INFINITY if high is None else high))


def only_point(piece: Piece) -> Node | None:
    return piece.low if piece.low == piece.high else None


def _inclusion(inner: Piece, outer: Piece) -> list[Node] | None:
    """Formulas that together put one piece inside another, unless their forms rule that out."""
    if (point := only_point(inner)) is not None:
        return outer.members(point)
    if inner.integers < outer.integers:
        return None
    formulas: list[Node] = []
    for way, own, end, strictly in (
        (">", inner.low, outer.low, outer.low_open > inner.low_open),
        ("<", inner.high, outer.high, outer.high_open > inner.high_open),
    ):
        if end is not None and (strictly or own != end):
            if own is None:
                return None
            formulas.append(op(way + "=" * (not strictly), own, end))
    return formulas


def is_inside(inner: Piece, outer: Piece) -> bool:
    if (point := only_point(inner)) is not None:
        return outer.contains(point)
    return (formulas := _inclusion(inner, outer)) is not None and all(map(holds_at, formulas))


def require_inside(
    parameters: Parameters, inner: Piece, outers: Sequence[Piece], failure: Rejected
) -> None:
    """`inner` lies in one of the `outers`."""
    limits.spend(len(outers))
    if not any(free_names(set_node(piece)) for piece in (inner, *outers)):
        if not any(is_inside(inner, outer) for outer in outers):
            raise failure
        return
    ways = [way for outer in outers if (way := _inclusion(inner, outer)) is not None]
    if not ways:
        raise failure
    for formula in _one_of(ways):
        require(parameters, formula, failure)


def membership(term: Node, domain: Node) -> list[Node]:
    """Formulas that together put a number in a set."""
    return _one_of([piece.members(term) for piece in pieces(domain)])


def _one_of(ways: list[list[Node]]) -> list[Node]:
    """Formulas that together say that all those of some list hold."""
    if not all(ways):
        return []
    if len(ways) == 1:
        return ways[0]
    return [op("or", *(way[0] if len(way) == 1 else op("and", *way) for way in ways))]
