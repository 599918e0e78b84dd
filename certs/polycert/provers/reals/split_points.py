"""The ends of cells: what a claim does at a point, and where to split next."""

from typing import NamedTuple

from flint import fmpq

from polycert.numerics.evaluation import Evaluator
from polycert.numerics.rounding import (
    approximate,
    exponent,
    halfway_in_scale,
    roundest,
    to_digits,
    to_multiple,
)
from polycert.provers.reals.sampling import Sample, closed_forms, relations, scaled
from polycert_checker.errors import LimitReached, Rejected, Undefined
from polycert_checker.forms import sets
from polycert_checker.numbers import balls, constants, exact
from polycert_checker.rules.reals.cells import Statement
from polycert_grammar.errors import shorten
from polycert_grammar.printer import show
from polycert_grammar.tree import Node, Number, Op, op

BITS = 128
PLACE_BITS = 400  # to which the place of an irrational point is known
_UNDEFINED = "the claim is undefined at"
_MAX_BITS = 4096
_EXPONENTIAL = {"^", "sinh", "cosh", "tanh", "log2"}


class Counterexample(Exception):
    def __init__(self, point: Node) -> None:
        super().__init__()
        self.point = point


class SplitPoint(NamedTuple):
    """A point, or an infinite end. It is special if no ordinary Taylor cell can reach it."""

    node: Node | None
    place: fmpq = fmpq(0)
    special: bool = True
    undefined: bool = False
    bits: int = BITS
    tied: bool = False
    cancelled: int = 0  # the bits that are lost here in a sum
    tightness: int = 0  # the bits to which the sides agree here


class PointInspector:
    """Looks at points of one piece. Raises Counterexample, and notes other trouble in `doubts`."""

    def __init__(self, statement: Statement, piece: sets.Piece, doubts: list[str]) -> None:
        self._statement, self._piece, self._doubts = statement, piece, doubts
        self._goal = statement.goal()
        sides = [side for relation in relations(self._goal) for side in relation.sides]
        self._evaluator = Evaluator(sides, [statement.terms.variable])
        self.parts = list(dict.fromkeys(part for side in sides for part in side.parts()))
        self.heads = {part.head for part in self.parts}
        self.degree = max((x.poly.degree() for x in self.parts if x.poly), default=0)
        self.ends = _evaluated(piece.low), _evaluated(piece.high)
        # The bits that it takes, beyond the usual, to get close to a far end such as exp(300).
        sizes = [exponent(approximate(end)) for end in self.ends if end is not None]
        self.far_bits = 0 if piece.integers else min(max([0, *sizes]) // 64 * 64, _MAX_BITS)
        self.met_undefined = False
        self._seen: dict[Node, SplitPoint] = {}

    def mark(self, node: Node | None) -> SplitPoint:
        if node is None:
            return SplitPoint(None)
        if node not in self._seen:
            self._seen[node] = self._mark(node)
        return self._seen[node]

    def _mark(self, node: Node) -> SplitPoint:
        place = approximate(node, PLACE_BITS + self.far_bits)
        truth, sample, bits = self.glance(node)
        if truth and sample:
            special = not self._piece.integers and sample.is_at_kink(self._goal)
            tightness = max(map(sample.tightness, relations(self._goal)))
            return SplitPoint(
                node, place, special, bits=bits, cancelled=sample.cancelled(), tightness=tightness
            )
        inside = self._piece.contains(node)
        name = f"{self._statement.variable} = {shorten(show(node))}"
        try:
            if (
                (inside or truth is None)
                and not self._statement.holds_at(node, _MAX_BITS)
                and inside
            ):
                raise Counterexample(node)
        except Undefined as reason:
            if inside:
                advice = "leave the point out of the set, as an open end such as (0, 1] does"
                self.met_undefined = True
                named = sum(doubt.startswith(_UNDEFINED) for doubt in self._doubts)
                self._doubts.insert(named, f"{_UNDEFINED} {name} ({reason}); {advice}")
            return SplitPoint(node, place, undefined=True)
        except (Rejected, LimitReached):
            return SplitPoint(node, place, not inside, tied=True)
        return SplitPoint(node, place, not self._piece.integers, tied=not self._piece.integers)

    def glance(self, node: Node, bits: int = BITS) -> tuple[bool | None, Sample | None, int]:
        """The claim's strict truth at a point, the values that show it, and the bits needed."""
        if isinstance(node, Number):
            bits += max(node.value.p.bit_length() - 64, 0)
        for working in (bits, 3 * bits, 12 * bits)[: 3 if bits < 512 else 1]:
            with balls.precision(working):
                try:
                    sample = Sample(self._evaluator.values(constants.value(node)))
                except (Undefined, balls.TooLarge):
                    break
                except Rejected:
                    continue
                if (truth := sample.truth(self._goal)) is not None:
                    gaps = [sample.gap(each).rel_accuracy_bits() for each in relations(self._goal)]
                    return truth, sample, working + 64 * (max(gaps) < 32)
        return None, None, bits

    def try_point(self, point: fmpq) -> None:
        """Raise Counterexample if the claim fails here, at a short decimal nearby if it can."""
        point = to_multiple(point) if self._piece.integers else point
        if self.glance(Number(point))[0] is not False or not self._piece.contains(Number(point)):
            return
        for digits in () if point == 0 or self._piece.integers else (1, 2, 3, 4, 6, 9, 12, 16, 24):
            short = Number(to_digits(point, digits))
            if self.glance(short)[0] is False:
                self.mark(short)
        self.mark(Number(point))

    def split(self, low: SplitPoint, high: SplitPoint, depth: int) -> SplitPoint:
        """A point strictly between, which is special if a likely one is."""
        a, b = low.place, high.place
        if low.node is None or high.node is None:
            return self.mark(Number(_outwards(low, high)))
        if a < 0 < b and (depth > 0 or min(-a, b) * 16 > b - a or self.mark(_ZERO).special):
            return self.mark(_ZERO)
        if not self._piece.integers:
            for node in self._landmarks(a, b, depth):
                if a < approximate(node, PLACE_BITS) < b and (mark := self.mark(node)).special:
                    margin = min(mark.place - a, b - mark.place)
                    if margin > fmpq(1, 2**300) or isinstance(node, Number):
                        return mark
        return self.mark(Number(_between(low, high)))

    def _landmarks(self, low: fmpq, high: fmpq, depth: int) -> list[Node]:
        lines = [part.poly for part in self.parts if part.poly and part.poly.degree() == 1]
        roots = {root for line in lines if low < (root := -line[0] / line[1]) < high}
        found: list[Node] = [
            *map(Number, sorted(roots, key=lambda x: (abs(2 * x - low - high), x)))
        ]
        if depth >= 2 and depth % 2 == 0 and high - low < 8:
            for poly in (x.poly for x in self.parts if x.poly and x.poly.degree() == 2):
                vertex = -poly[1] / poly[2] / 2
                if poly(low) * poly(high) < 0:
                    side = fmpq(1 if (poly(high) > 0) == (poly[2] > 0) else -1)
                    offset = scaled(side, op("sqrt", -poly(vertex) / poly[2]))
                    found.append(offset if vertex == 0 else op("+", vertex, offset))
            units = [part.constant for part in self.parts if part.constant and not part.poly][:4]
            if self.heads & {"sin", "cos", "tan"}:
                units = [op("pi"), *units, op("/", 1, op("pi"))]
            heads = self.heads | ({"exp", "log"} if self.heads & _EXPONENTIAL else set())
            with balls.precision(BITS + max(-exponent(high - low), 0)):
                found += closed_forms(low, high, units, heads)
        return found


_ZERO = Number(fmpq(0))


def _evaluated(end: Node | None) -> Node | None:
    """A fraction such as -1/4 as a numeral, which every cell at that end then need not work out."""
    match end:
        case Op("/" | "neg") if (value := exact.rational(end)) is not None:
            return Number(value, show(end))
    return end


def _outwards(low: SplitPoint, high: SplitPoint) -> fmpq:
    if low.node is None and high.node is None:
        return fmpq(0)
    side, start = (1, low.place) if high.node is None else (-1, -high.place)
    if start < 0:
        return fmpq(0)
    power = exponent(max(start, fmpq(1)))
    return side * fmpq(2) ** (power + max(2, power // 2))


def _between(low: SplitPoint, high: SplitPoint) -> fmpq:
    a, b = low.place, high.place
    if low.special != high.special:
        power = exponent(b - a)
        near = fmpq(2) ** (power - max(2, abs(power) // 3))
        if power > 8:
            near = fmpq(2) ** (power // 2)
        return roundest(a + near, a + 2 * near) if low.special else roundest(b - 2 * near, b - near)
    small, large = sorted((abs(a), abs(b)))
    small = fmpq(1) if small == 0 else small
    if a * b >= 0 and large > 64 * small:
        return halfway_in_scale(small, large if b > 0 else -large)
    return roundest(a + (b - a) * fmpq(3, 8), b - (b - a) * fmpq(3, 8))
