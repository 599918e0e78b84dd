"""How a sup, an integral or an expectation is read, alone and in a comparison."""

from functools import cmp_to_key
from typing import NamedTuple, TypeAlias

from polycert_checker.errors import Unsupported
from polycert_checker.fields import as_integer
from polycert_checker.forms import laws, sets
from polycert_checker.forms.parameters import NUMBERS, Parameters, require
from polycert_checker.forms.products import NO_VARIABLE, ONE, split_constant
from polycert_checker.formulas import INFINITIES, MIRRORED, QUANTITIES, quantities
from polycert_checker.numbers import constants, exact
from polycert_grammar.tree import (
    INFINITY,
    MINUS_INFINITY,
    REALS,
    Bind,
    Name,
    Node,
    Op,
    free_names,
    map_children,
    minus,
    op,
)

# Constants or infinities, between which a quantity lies.
Range: TypeAlias = tuple[Node, Node]


class Bound(NamedTuple):
    """The claim `quantity relation value`, where `value` is a constant or an infinity."""

    quantity: Bind
    relation: str
    value: Node


def read_bound(claim: Node, parameters: Parameters = NUMBERS) -> Bound:
    """Read `K*quantity` against a constant, on either side, for a constant K > 0."""
    wrong = Unsupported("expected K*Q against a constant, for a sup, integral or E as Q and K > 0")
    if isinstance(claim, Op) and claim.head in MIRRORED:
        left, right = claim.args
        for side, relation, other in (left, claim.head, right), (right, MIRRORED[claim.head], left):
            scale, rest = split_constant(side, NO_VARIABLE)
            alone = isinstance(rest, Bind) and rest.head in QUANTITIES and not quantities(other)
            if isinstance(rest, Bind) and alone and free_names(scale) <= {*parameters.names}:
                require(parameters, op(">", scale, 0), wrong)
                as_it_is = scale == ONE or other in INFINITIES
                return Bound(rest, relation, other if as_it_is else op("/", other, scale))
    raise wrong


def compare(left: Node, right: Node) -> int:
    """The sign of left - right. Each is a defined constant or an infinity."""
    ranks = [INFINITIES.get(side, 0) for side in (left, right)]
    if not any(ranks):
        return constants.sign(minus(left, right))
    for side in {left, right} - INFINITIES.keys():
        constants.enclose(side, 8)
    return (ranks[0] > ranks[1]) - (ranks[0] < ranks[1])


def intervals(domain: Node) -> list[Range]:
    """The ends of disjoint intervals, left to right, that make up the set but for single points."""
    pieces = sets.pieces(domain)
    if any(piece.integers or piece.is_empty() for piece in pieces):
        raise Unsupported("an integral runs over intervals that are not empty; use sum for a..b")
    ends = [(piece.low or MINUS_INFINITY, piece.high or INFINITY) for piece in pieces]
    order = cmp_to_key(compare)
    merged: list[Range] = []
    for low, high in sorted(ends, key=lambda pair: order(pair[0])):
        if merged and compare(low, merged[-1][1]) <= 0:
            low, reach = merged.pop()
            high = max(high, reach, key=order)
        if compare(low, high) < 0:
            merged.append((low, high))
    return merged


def as_integral(quantity: Bind, parameters: Parameters = NUMBERS) -> Bind:
    """An expectation as an integral, or as a sum under a discrete law. Others are left alone."""
    if quantity.head != "E":
        return quantity
    support, density = laws.read_law(quantity.domain, quantity.variable, parameters)
    head = "sum" if laws.is_discrete(quantity.domain) else "integral"
    return Bind(head, quantity.variable, support, op("*", quantity.body, density))


def on_line(quantity: Bind) -> Bind:
    """A sup or a mean over vectors, of which one coordinate is used, as one over that alone."""
    match quantity:
        case Bind("sup", _, Op("space", (dimension,))):
            line: Node = REALS
        case Bind("E", _, Op("copies", (line, dimension))) if laws.find(line):
            pass
        case Bind("integral", _, Op("space", (dimension,))) if exact.rational(dimension) == 1:
            line = REALS
        case _:
            return quantity
    vector, used = Name(quantity.variable), set()

    def visit(tree: Node) -> Node:
        if isinstance(tree, Op) and tree.head == "index" and tree.args[0] == vector:
            used.add(as_integer(tree.args[1], "an index"))
            return vector
        if tree == vector or (isinstance(tree, Bind) and tree.variable == vector.id):
            raise Unsupported(f"{vector.id} must be used through one coordinate only")
        return map_children(tree, visit)

    body, size = visit(quantity.body), as_integer(dimension, "the dimension")
    if len(used) > 1 or not all(1 <= index <= size for index in used or [1]):
        raise Unsupported(f"just one coordinate of {vector.id}, from 1 to {size}, may be used")
    return Bind(quantity.head, quantity.variable, line, body)
