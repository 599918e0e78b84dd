"""How a sup, an integral or an expectation is read, alone and in a comparison."""

from functools import cmp_to_key
from math import prod
from typing import NamedTuple, TypeAlias

from flint import fmpq

from polycert_checker import limits
from polycert_checker.errors import Rejected, Unsupported
from polycert_checker.fields import as_integer
from polycert_checker.forms import sets
from polycert_checker.formulas import MIRRORED
from polycert_checker.numbers import constants, exact
from polycert_grammar.printer import show
from polycert_grammar.tree import (
    INFINITY,
    MINUS_INFINITY,
    REALS,
    Bind,
    Name,
    Node,
    Number,
    Op,
    children,
    map_children,
    minus,
    node,
    op,
)

QUANTITIES = ("sup", "integral", "E")
INFINITIES: dict[Node, int] = {INFINITY: 1, MINUS_INFINITY: -1}
ONE = node(1)
# Constants or infinities, between which a quantity lies.
Range: TypeAlias = tuple[Node, Node]


class Bound(NamedTuple):
    """The claim `quantity relation value`, where `value` is a constant or an infinity."""

    quantity: Bind
    relation: str
    value: Node


def quantities(tree: Node) -> list[Bind]:
    """The outermost sups, integrals and expectations, from left to right."""
    if isinstance(tree, Bind) and tree.head in QUANTITIES:
        return [tree]
    return [found for child in children(tree) for found in quantities(child)]


def is_constant(tree: Node) -> bool:
    """Whether `tree` is made of numbers and functions alone."""
    return isinstance(tree, Number) or (isinstance(tree, Op) and all(map(is_constant, tree.args)))


def product(*factors: Node) -> Node:
    kept = [factor for factor in factors if factor != ONE]
    return op("*", *kept) if len(kept) > 1 else kept[0] if kept else ONE


def split_constant(tree: Node) -> tuple[Node, Node]:
    """A constant and a rest whose product is `tree`, and is defined just where `tree` is."""
    match tree:
        case _ if is_constant(tree):
            return tree, ONE
        case Op("*", factors):
            scales, rests = zip(*map(split_constant, factors), strict=True)
            return product(*scales), product(*rests)
        case Op("/", (top, bottom)) if is_constant(bottom):
            scale, rest = split_constant(top)
            return op("/", scale, bottom), rest
        case Op("neg", (inner,)):
            scale, rest = split_constant(inner)
            return op("neg", scale), rest
        case Op("abs", (inner,)):
            scale, rest = split_constant(inner)
            return ONE if scale == ONE else op("abs", scale), op("abs", rest)
    return ONE, tree


def read_bound(claim: Node) -> Bound:
    """Read `K*quantity` against a constant, on either side, for a constant K > 0."""
    if isinstance(claim, Op) and claim.head in MIRRORED:
        left, right = claim.args
        for side, relation, other in (left, claim.head, right), (right, MIRRORED[claim.head], left):
            scale, rest = split_constant(side)
            alone = isinstance(rest, Bind) and rest.head in QUANTITIES and not quantities(other)
            if isinstance(rest, Bind) and alone and constants.sign(scale) > 0:
                as_it_is = scale == ONE or other in INFINITIES
                return Bound(rest, relation, other if as_it_is else op("/", other, scale))
    raise Unsupported("expected K*Q against a constant, for a sup, integral or E as Q and K > 0")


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


def gamma(argument: Node) -> Node:
    """Γ at a positive constant. A rational is brought into (0, 1], so that closed forms cancel."""
    value = exact.rational(argument)
    if value is None or value > 1000:
        return op("gamma", argument)
    steps = int(value.ceil()) - 1
    limits.spend(steps + limits.cap("bits", steps * value.height_bits()) // 20)
    start = value - steps
    factor = fmpq(prod(start.p + j * start.q for j in range(steps)), start.q**steps)
    return op("*", factor, op("gamma", start))


def shape(distribution: Node) -> tuple[Node, Node]:
    """The rate a and the power g of a distribution with density proportional to exp(-a·|x|^g)."""
    match distribution:
        case Op("normal", ()):
            return node(fmpq(1, 2)), node(2)
        case Op("exppower", (power,)) if constants.sign(power) > 0:
            return ONE, power
    raise Unsupported(f"expected normal, laplace or exppower(g > 0), not {show(distribution)}")


def density(distribution: Node, variable: str) -> Node:
    """a^(1/g)·exp(-a·|x|^g) / (2·Γ(1 + 1/g))."""
    rate, power = shape(distribution)
    inverse = op("/", 1, power)
    size = Name(variable) if power == node(2) else op("abs", Name(variable))
    decay = op("exp", op("neg", product(rate, op("^", size, power))))
    mass = op("*", 2, gamma(op("+", 1, inverse)))
    return op("*", op("/", ONE if rate == ONE else op("^", rate, inverse), mass), decay)


def as_integral(quantity: Bind) -> Bind:
    """An expectation as an integral over R, or as a sum under `binom`. Others are left alone."""
    variable, law, body = quantity.variable, quantity.domain, quantity.body
    if quantity.head != "E":
        return quantity
    if not (isinstance(law, Op) and law.head == "binom"):
        return Bind("integral", variable, REALS, op("*", body, density(law, variable)))
    n, p = law.args
    count, hits = constants.rational(n), Name(variable)
    if count is None or count.q != 1 or count < 0:
        raise Rejected(f"{show(law)} needs a whole number n >= 0")
    if constants.sign(p) < 0 or constants.sign(minus(1, p)) < 0:
        raise Rejected(f"{show(law)} needs 0 <= p <= 1")
    mass = op("binomial", n, hits), op("^", p, hits), op("^", minus(1, p), minus(n, hits))
    return Bind("sum", variable, op("..", 0, n), op("*", body, *mass))


def on_line(quantity: Bind) -> Bind:
    """A sup or a mean over vectors, of which one coordinate is used, as one over that alone."""
    match quantity:
        case Bind("sup", _, Op("space", (dimension,))):
            line: Node = REALS
        case Bind("E", _, Op("copies", (Op("normal" | "exppower" | "binom") as line, dimension))):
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
