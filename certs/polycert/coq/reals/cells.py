"""Boxes of real variables, and what samples and ranges say of a function on one."""

from collections.abc import Iterator, Mapping
from itertools import pairwise
from typing import NamedTuple, TypeAlias

from flint import arb, fmpq

from polycert.coq.statements import integer_numeral, membership, proposition
from polycert.numerics.compiled import compiled
from polycert.numerics.rounding import (
    approximate,
    as_rational,
    ball_exponent,
    chebyshev_mesh,
    simplest,
)
from polycert_checker.enclosures import intervals
from polycert_checker.errors import Rejected
from polycert_checker.forms import sets
from polycert_checker.forms.sets import Piece
from polycert_checker.numbers import balls, constants
from polycert_grammar.tree import Name, Node, Number, Op, node, op

Box: TypeAlias = Mapping[str, Piece]
BITS = 512  # the working precision of all that is here
RANGE_BITS = 64  # less than `by_range` has
SAMPLES = 160
NEAREST, FARTHEST = 40, 24  # samples come within 2^-40 of an end, and go out to 2^24
REFINEMENTS = 110  # each keeps two thirds of a bracket around a least value
LOW, HIGH = 0, 1


def end(piece: Piece, side: int) -> Node | None:
    return piece.high if side else piece.low


def is_open(piece: Piece, side: int) -> bool:
    return piece.high_open if side else piece.low_open


def with_end(piece: Piece, side: int, point: Node | None, left_out: bool) -> Piece:
    if side:
        return piece._replace(high=point, high_open=left_out)
    return piece._replace(low=point, low_open=left_out)


def bounds(name: str, piece: Piece) -> str:
    return proposition(membership(Name(name), sets.set_node(piece)))


def _range(tree: Node, box: Box) -> intervals.Interval:
    match tree:
        case Number(value):
            return intervals.point(value)
        case Name(name):
            low = sets.rounded(box[name].low, balls.lower, RANGE_BITS)
            high = sets.rounded(box[name].high, balls.upper, RANGE_BITS)
            return intervals.Interval(
                arb.neg_inf() if low is None else low, arb.pos_inf() if high is None else high
            )
        case Op("^", (base, exponent)):
            count = intervals.point(fmpq(integer_numeral(exponent) or 0))
            return intervals.apply("^", [_range(base, box), count])
        case Op(head, parts) if parts:
            return intervals.apply(head, [_range(part, box) for part in parts])
    return intervals.around(balls.ball(constants.value(tree)))


def range_shows(tree: Node, box: Box, strict: bool) -> bool:
    """Whether plain interval arithmetic shows that it is positive, or not negative."""
    try:
        with balls.precision(RANGE_BITS):
            return _range(tree, box).signs() <= ({1} if strict else {0, 1})
    except Rejected:
        return False


def value_of(constant: Node) -> arb:
    try:
        return balls.ball(constants.value(constant))
    except Rejected:
        return arb.nan()


def _mesh(piece: Piece) -> list[fmpq]:
    """Points strictly inside."""
    low, high = (None if x is None else approximate(x, BITS) for x in (piece.low, piece.high))
    if low is not None and high is not None:
        steps = [(high - low) / 2**k for k in range(8, NEAREST, 2)]
        inner = chebyshev_mesh(low, high, SAMPLES)[1:-1]
        return sorted({*inner, *(low + x for x in steps), *(high - x for x in steps)})
    steps = [fmpq(2) ** k for k in range(-NEAREST, -6, 2)]
    steps += [fmpq(2) ** k * fmpq(j, 8) for k in range(-6, FARTHEST) for j in range(8, 16)]
    above = [(low or 0) + x for x in steps] if high is None else []
    below = [(high or 0) - x for x in steps] if low is None else []
    return sorted([*below, *above])


def short_rationals(value: arb) -> Iterator[fmpq]:
    """A short rational that is very near the value, if there is one."""
    if abs(value) < 2**64:
        near = as_rational(value) if abs(value) > 2.0**-64 else fmpq(0)
        if (found := simplest(near - fmpq(1, 2**48), near + fmpq(1, 2**48))).q < 2**20:
            yield found


def _plain_numbers(point: fmpq) -> Iterator[Node]:
    """Simple constants that are very near the point."""
    x = arb(point)
    yield from map(node, short_rationals(x))
    yield from (op("*", each, Op("pi")) for each in short_rationals(x / arb.pi()))
    yield from (op("exp", each) for each in short_rationals(x.log()))
    yield from (op("log", each) for each in short_rationals(x.exp()) if each > 0)


class Dip(NamedTuple):
    place: fmpq
    value: arb
    is_tangent: bool = False  # it seems to reach 0


class Curve:
    """A function of one variable, sampled on an interval."""

    def __init__(self, tree: Node, name: str, piece: Piece) -> None:
        self._function, self.piece = compiled(tree, [name]), piece
        samples = [Dip(x, self(arb(x))) for x in _mesh(piece)]
        self._samples = [each for each in samples if each.value > 0 or each.value < 0]
        self.signs = {1 if each.value > 0 else -1 for each in self._samples}

    def __call__(self, point: arb) -> arb:
        return self._function([point])

    def at_end(self, side: int) -> arb:
        point = end(self.piece, side)
        return arb.nan() if point is None else self(value_of(point))

    def crossings(self) -> list[tuple[fmpq, fmpq]]:
        pairs = pairwise(self._samples)
        return [(a.place, b.place) for a, b in pairs if (a.value > 0) != (b.value > 0)]

    def _lowest(self, low: fmpq, high: fmpq) -> Dip:
        left, right = arb(low), arb(high)
        for _ in range(REFINEMENTS):
            near, far = ((2 * left + right) / 3).mid(), ((left + 2 * right) / 3).mid()
            left, right = (left, far) if abs(self(near)) < abs(self(far)) else (near, right)
        value, beside = self(left), abs(self(arb(low))) + abs(self(arb(high)))
        return Dip(as_rational(left), value, not abs(value) > beside * 2.0**-50)

    def dips(self) -> list[Dip]:
        """Where it comes nearest to 0, between samples."""
        triples = zip(self._samples, self._samples[1:], self._samples[2:], strict=False)
        lows = [
            (a, b, c)
            for a, b, c in triples
            if abs(a.value) > abs(b.value) and not abs(b.value) > abs(c.value)
        ]
        lows.sort(key=lambda each: abs(each[1].value).mid())
        return [self._lowest(a.place, c.place) for a, _, c in lows[:12]]

    def zero_at(self, dip: Dip) -> Node | None:
        zeros = (
            x for x in _plain_numbers(dip.place) if (y := self(value_of(x))).is_finite() and 0 in y
        )
        return next(zeros, None)

    def lost_bits(self, dips: list[Dip]) -> int:
        """How much precision it takes to see its sign where that is hardest."""
        values = [each.value for each in (*self._samples, *dips)]
        values += [self.at_end(LOW), self.at_end(HIGH)]
        sizes = [ball_exponent(x.rad() / x.mid()) if x != 0 else 0 for x in values]
        # A polynomial may be exact at every sample.
        spread = [ball_exponent(x) for x in values]
        return max(0, BITS + max(sizes), min(max(spread) - min(spread), 80))
