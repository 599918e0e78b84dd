"""One sandwich for a whole stretch of a parameter, with an estimate of how bad its bound gets."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache, cached_property, lru_cache, partial
from operator import attrgetter
from typing import NamedTuple

from flint import arb, arb_poly, fmpq, fmpq_poly

from polycert import search
from polycert.numerics.evaluation import Function
from polycert.numerics.peaks import climb
from polycert.numerics.roots import bracket
from polycert.numerics.rounding import (
    approximate,
    halfway,
    rarity,
    simplest,
    to_digits,
    to_multiple,
)
from polycert.provers.models import sums
from polycert.provers.models.bounds import BITS
from polycert.provers.tails.optimum import optimum
from polycert.search import step
from polycert_checker import limits
from polycert_checker.errors import Rejected, Unsupported
from polycert_checker.forms import sets
from polycert_checker.numbers import balls, exact
from polycert_checker.numbers.exact import polynomial_node
from polycert_checker.rules.models import ranges
from polycert_checker.rules.models.ranges import Ranged, half_lines, widened
from polycert_checker.rules.models.sandwiches import least_height, nearest_ends
from polycert_checker.rules.models.sums import Sum
from polycert_checker.rules.tails.bounds import covered_event
from polycert_checker.rules.tails.events import Runs, contains, integer_runs
from polycert_checker.rules.tails.statement import Bits
from polycert_grammar.tree import Name, Node, Op, Step, children, minus, node, op

# How bad it is, at a value of the parameter, that the covered event has a given probability.
Badness = Callable[[fmpq, fmpq], fmpq]
SAMPLES = 8
TOLERANCE = fmpq(1, 2**72)
FEW_JUMPS = 4  # with more, a sandwich that stands still loses too much to the union of the events
MOVING_DEGREE = 64
LINE = (None, None)


class Sandwich(NamedTuple):
    """It serves any bound, so the search for a `?` and the proofs on both sides of it share it."""

    mean: Callable[[fmpq], fmpq]  # at a value of the parameter
    proof: Callable[[Ranged], Step]


class SandwichPlan(NamedTuple):
    badness: fmpq
    peak: fmpq  # where it is worst
    proof: Callable[[Ranged], Step]


@lru_cache(maxsize=256)
def evaluator(tree: Node, parameter: str) -> Callable[[fmpq], fmpq]:
    """An expression as a function: exact if it is a polynomial, and else to BITS bits."""
    return partial(Function(tree, parameter).rational, bits=BITS)


class ParameterInterval:
    """`low` and `high` are in the set or next to it, so the values there are all but attained."""

    def __init__(self, parameter: str, domain: Node, model: Sum, event: Op, upper: bool) -> None:
        self.parameter, self.model, self.event, self.upper = parameter, model, event, upper
        [piece] = sets.pieces(domain)
        self.integers = piece.integers
        self.start, self.stop = (approximate(end, BITS) for end in children(domain))
        inset = fmpq(not piece.integers, 2 ** (rarity(self.stop - self.start) + 120))
        self.low, self.high = self.start + inset, self.stop - inset
        self.middle = halfway(self.start, self.stop) if self.low < self.high else self.low
        self.rate, self.extent = evaluator(model.rate, parameter), cache(self._extent)
        self.lines, self.moving = half_lines(event), cache(self._moving)

    def at(self, tree: Node, point: fmpq) -> fmpq:
        return evaluator(tree, self.parameter)(point)

    def peak(self, function: Callable[[fmpq], fmpq]) -> tuple[fmpq, fmpq]:
        """The largest value found, and where: by samples, and then from the best of them."""
        spacing = (self.stop - self.start) / SAMPLES
        inner = [self.start + j * spacing for j in range(1, SAMPLES)]
        best = max((function(x), x) for x in (self.low, *inner, self.high))
        if best[1] in (self.low, self.high):
            inward = best[1] + spacing / 2**30 * (1 if best[1] == self.low else -1)
            if function(inward) <= best[0] + abs(best[0]) / 2**200:
                return best
        low, high = max(best[1] - spacing, self.low), min(best[1] + spacing, self.high)
        with balls.precision(max(balls.bits(), BITS)):
            start = arb(best[0]).mid(), best[1]
            top = climb(lambda x: arb(function(x)).mid(), low, start, high, False, TOLERANCE)
        return max(best, (function(top.place), top.place))

    def _extent(self, tree: Node) -> tuple[fmpq, fmpq]:
        function = cache(evaluator(tree, self.parameter))
        poly = exact.polynomial(tree, self.parameter)
        if poly is not None and poly.degree() < 2:
            return min(ends := (poly(self.low), poly(self.high))), max(ends)
        return -self.peak(lambda x: -function(x))[0], self.peak(function)[0]

    def _first_integer(self, line: Op, outward: bool) -> fmpq:
        end = self.extent(line.args[0])[not outward]
        return fmpq(end.floor() + 1 if line.head == ">" else end.ceil())

    @cached_property
    def _union(self) -> tuple[dict[tuple[Op, bool], fmpq], Runs]:
        """The integer ends, and the runs, of one event that holds all those of the stretch."""
        ends = {line: self._first_integer(*line) for line in self.lines}
        event = widened(self.event, lambda *line: op(">=", ends[line]))
        return ends, integer_runs(event, self.model.terms)

    @cached_property
    def jumps(self) -> dict[Node, int]:
        """The ends of the event that pass an integer of 0..n, and how often."""
        n, counts = self.model.terms, {}
        for line, _ in self.lines if self.model.order == 0 else ():
            least, most = (int(end.floor()) for end in self.extent(line.args[0]))
            # Where an absolute value turns, the event need not change at all.
            if self._offset(line) != 0 or contains(self._union[1], most):
                counts[line.args[0]] = min(most, n) - max(least, -1)
        return {end: count for end, count in counts.items() if count > 0}

    def _offset(self, line: Op) -> fmpq:
        return self.at(line.args[0], self.middle) - self.at(self._mean, self.middle)

    @property
    def _mean(self) -> Node:
        return op("*", self.model.terms, self.model.rate)

    def _jump(self, end: Node) -> Iterator[fmpq]:
        """Where an end passes an integer near the middle: exactly, or from both sides."""
        (least, most), scale = self.extent(end), 2 ** (70 + rarity(abs(self.middle)))
        first, last = (
            max(int(least.floor()) + 1, 0),
            min(int(most.floor()), self.model.terms),
        )
        target = min(max(int(to_multiple(self.at(end, self.middle)).p), first), last)
        width = fmpq(1, scale**5)
        for low, high in (self.low, self.middle), (self.middle, self.high):
            if (self.at(end, low) > target) != (self.at(end, high) > target):
                point, _ = bracket(lambda x: self.at(end, x) - target, low, high, width)
                if (simple := simplest(point - width, point + 2 * width)).q < scale**2:
                    yield simple
                yield from (to_multiple(point, fmpq(1, scale), up) for up in (False, True))

    @cached_property
    def cut(self) -> fmpq | None:
        """Where to split: at a jump of the event, if there are few, and else near the middle."""
        if self.integers:
            return fmpq(self.middle.floor()) if self.low < self.high else None
        if (self.high - self.low) * 2**60 < abs(self.middle):
            return None
        if sum(self.jumps.values()) > 8 * FEW_JUMPS:
            return self.middle
        points = (x for end in self.jumps for x in self._jump(end) if self.low < x < self.high)
        return next(points, self.middle)

    @cached_property
    def _fixed(self) -> Sandwich:
        model, (ends, runs) = self.model, self._union
        n, k = model.terms, model.k
        rate = _rough(self.rate(self.middle))
        if not 0 <= rate <= 1:
            raise Unsupported("p must stay within [0, 1]")
        best = optimum(Bits(n, k if min(k, n) <= 256 else MOVING_DEGREE, rate), runs)
        poly = ranges.binomial_mean(best.polynomial(), n)
        limits.spend(200 * poly.length())
        with balls.precision(bits := BITS + poly.length() * 2 * n.bit_length()):
            rough = arb_poly(poly)

        @cache
        def mean(x: fmpq) -> fmpq:
            if x in (self.start, self.stop):
                return poly(self.rate(x))
            with balls.precision(bits):
                return balls.midpoint(rough(arb(self.rate(x))))

        def proof(ranged: Ranged) -> Step:
            bound, conditions = polynomial_node(poly, model.rate), ranges.fixed_conditions(ends)
            by = search.prove(ranges.side_claim(ranged, self.upper, conditions, bound))
            upper, places = int(self.upper), [*ends.values()]
            return step("fixed_sandwich", upper=upper, ends=places, nodes=best.nodes, by=by)

        return Sandwich(mean, proof)

    def _scale(self) -> Node:
        """The distance from the mean to the event, as an expression."""
        event = widened(self.event, lambda line, _: op(line.head, self._offset(line)))
        ends = [approximate(end, BITS) for end in nearest_ends(event, fmpq(0), LINE).values()]
        if (offset := min(ends, key=abs, default=fmpq(0))) == 0:
            return node(1)
        end = next(x.args[0] for x, _ in self.lines if self._offset(x) == offset)
        return minus(end, self._mean) if offset > 0 else minus(self._mean, end)

    def _scaled_end(self, line: Op, outward: bool, scale: Node) -> fmpq:
        least, most = self.extent(op("/", minus(line.args[0], self._mean), scale))
        noise = fmpq(1, 2**200)
        if most - least < noise and (simple := simplest(least - noise, least + noise)).q <= 2**48:
            return simple
        return fmpq((least * 2**50).floor() - 1 if outward else (most * 2**50).ceil() + 1, 2**50)

    def _edge(self, scale: Node, below: bool) -> fmpq:
        """A scaled place just beyond 0, or beyond n, for all of the stretch. 0 if it is too far."""
        extent = self.extent(op("/", minus(0 if below else self.model.terms, self._mean), scale))
        edge = to_digits(extent[not below] * fmpq(100_001, 100_000), 6, up=not below)
        return edge if abs(edge) < 10**6 else fmpq(0)

    def _moving(self, with_textbook: bool) -> list[Sandwich]:
        model, scale = self.model, self._scale()
        if self.extent(scale)[0] <= 0:
            scale = node(1)
        ends = {line: self._scaled_end(*line, scale) for line in self.lines}
        event = widened(self.event, lambda line, outward: op(line.head, ends[line, outward]))
        unit, mean = (_rough(self.at(tree, self.middle)) for tree in (scale, self._mean))
        gap = tuple(
            approximate(x, BITS) * unit for x in nearest_ends(event, fmpq(0), LINE).values()
        )
        degree = MOVING_DEGREE if model.degree is None else min(model.k, MOVING_DEGREE)
        polys, edge = list[fmpq_poly](), fmpq(0)
        if gap and 0 not in gap:
            if model.order == 0 and degree % 2 and len(gap) == 1 and not with_textbook:
                edge = self._edge(scale, below=gap[0] > 0)
            span = ranges.half_line(edge * unit)
            squares = sums.optimised(model, mean, gap, degree, span) if degree > 2 else []
            polys = sums.textbook(model, mean, gap, degree) if with_textbook or not squares else []
            polys += [poly for poly, _ in squares]
        moments, bits = [*model.central_moments(degree)], BITS + 8 * degree

        @cache
        def scaled_moments(x: fmpq) -> list[arb]:
            rate, size = arb(self.rate(x)), arb(self.at(scale, x))
            return [arb_poly(moment)(rate) / size**j for j, moment in enumerate(moments)]

        def bound(poly: fmpq_poly, x: fmpq) -> fmpq:
            with balls.precision(bits):
                terms = zip(arb_poly(poly).coeffs(), scaled_moments(x), strict=False)
                return balls.midpoint(sum((a * b for a, b in terms), arb(0)))

        def proof(poly: fmpq_poly, ranged: Ranged) -> Step:
            by = search.prove(ranges.moving_claim(ranged, self.upper, ends, scale, poly, edge))
            typed = polynomial_node(poly, Name(ranged.variable))
            fields: dict[str, search.Field] = {"upper": int(self.upper), "ends": [*ends.values()]}
            fields |= {"edge": edge} if edge != 0 else {}
            return step("moving_sandwich", **fields, scale=scale, polynomial=typed, by=by)

        found = []
        for each in [fmpq_poly([1])] * (with_textbook or not polys) + polys:
            poly = sums.primitive(each(fmpq_poly([0, unit])))
            with suppress(Rejected), balls.precision(bits):
                height = least_height(poly, event, fmpq(0), ranges.half_line(edge))
                factor = 0 if height is None else 1 / approximate(height, BITS)
                found.append(Sandwich(cache(partial(bound, poly * factor)), partial(proof, poly)))
        return found

    def rated(self, sandwich: Sandwich, badness: Badness) -> SandwichPlan:
        worst, peak = self.peak(lambda x: badness(x, sandwich.mean(x)))
        return SandwichPlan(worst, peak, sandwich.proof)

    def plan(self, badness: Badness, first: bool) -> SandwichPlan:
        """The best sandwich. For bits, the textbook bounds are tried only at `first`."""
        if self.model.order > 0:
            return min((self.rated(each, badness) for each in self.moving(True)), key=_badness)
        plans, jumps = [], sum(self.jumps.values())
        if first or jumps > FEW_JUMPS:
            with suppress(Rejected):  # an event with `%` cannot move
                plans = [self.rated(each, badness) for each in self.moving(first)]
        fixed = self.rated(self._fixed, badness)
        if fixed.peak in (self.low, self.high):
            with suppress(Rejected):  # the limit at the end counts too, where it is defined
                end = self.start if fixed.peak == self.low else self.stop
                limit = badness(end, self._fixed.mean(end))
                fixed = fixed._replace(badness=max(fixed.badness, limit))
        return min([fixed, *plans], key=_badness)


_badness, _interval = attrgetter("badness"), lru_cache(maxsize=1024)(ParameterInterval)


def interval_of(ranged: Ranged, upper: bool) -> ParameterInterval:
    event = covered_event(ranged.comparison, upper)
    return _interval(ranged.parameter, ranged.domain, ranged.model, event, upper)


def _rough(value: fmpq) -> fmpq:
    unit = fmpq(1, 2 ** (60 + rarity(value)))
    return value if value.height_bits() <= 100 else to_multiple(value, unit)
