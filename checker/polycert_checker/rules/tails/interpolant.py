"""Where the polynomial that meets an event's indicator at given nodes falls below it."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import TypeVar

from flint import arb, fmpq, fmpq_poly, fmpz, fmpz_poly

from polycert_checker import limits
from polycert_checker.numbers import balls, roots
from polycert_checker.rules.tails.binomial import BLOCK, pay, total, vanishing
from polycert_checker.rules.tails.events import Runs, complement, contains

Value = TypeVar("Value", fmpz, arb)
SIGN_BITS = (512, 4096, 32768)  # the precisions that are tried before an exact sum


def shortfall(poly: fmpq_poly, runs: Runs, n: int, hints: Sequence[int] = ()) -> int | None:
    """An integer of 0..n at which `poly` is below the indicator of `runs`, or None."""
    for level, region in ((0, [(0, n)]), (1, runs)):
        if not region:
            continue
        signs = roots.integer_runs(poly - level, region[0][0], region[-1][1], hints)
        below = [(first, last) for first, last, sign in signs if sign < 0]
        for point, _ in (*below, *region):  # where two runs overlap, one starts inside the other
            if contains(below, point) and contains(region, point):
                return point
    return None


def slopes(nodes: Sequence[int], wanted: Sequence[int], one: Value) -> list[Value]:
    """At each wanted node x, the product of x - y over the other nodes y, of the type of `one`."""
    size = (max(nodes, default=0) - min(nodes, default=0)).bit_length()
    length = balls.bits() if isinstance(one, arb) else len(nodes) * size
    pay(len(wanted) * (len(nodes) + BLOCK) // 2, length, size)
    blocks = []
    for start in range(0, len(nodes), BLOCK):
        poly = vanishing([node - nodes[start] for node in nodes[start : start + BLOCK]])
        blocks.append((nodes[start], poly, poly.derivative()))
    found = []
    for x in wanted:
        product = one
        for start, poly, slope in blocks:
            value = poly(x - start)
            product *= slope(x - start) if value == 0 else value
        found.append(product)
    return found


def lagrange(nodes: Sequence[int], values: Mapping[int, fmpz | int]) -> fmpq_poly:
    """The polynomial of least degree with these values at some nodes, and 0 at the others."""
    centre = nodes[len(nodes) // 2] if nodes else 0  # working around it keeps the numbers short
    omega, poly = vanishing([node - centre for node in nodes]), fmpq_poly([0])
    for (node, value), slope in zip(values.items(), slopes(nodes, [*values], fmpz(1)), strict=True):
        size = slope.bit_length() + omega.height_bits() + value.bit_length()
        pay(4 * len(nodes), poly.numer().height_bits() + size, size)
        poly += fmpq_poly(omega // fmpz_poly([centre - node, 1]) * value, slope)
    return poly(fmpq_poly([-centre, 1]))


def is_symmetric(points: Sequence[int], twice_centre: int) -> bool:
    limits.spend(len(points) // 8)
    return [twice_centre - point for point in reversed(points)] == list(points)


class Interpolant:
    """The polynomial q of least degree that is the indicator of `runs` at increasing `nodes`.

    A level is a value of the indicator, and ω is the monic polynomial that vanishes at the nodes.
    """

    def __init__(self, nodes: Sequence[int], runs: Runs) -> None:
        self.nodes, self.runs = nodes, runs
        self.levels = [int(contains(runs, node)) for node in nodes]
        self._slopes: dict[tuple[int, int], list[arb]] = {}

    def _off(self, level: int) -> list[int]:
        return [node for node, own in zip(self.nodes, self.levels, strict=True) if own != level]

    def polynomial(self) -> fmpq_poly:
        """q. Its coefficients are far longer than the nodes: a last resort."""
        commoner = int(2 * sum(self.levels) > len(self.nodes))
        poly = lagrange(self.nodes, dict.fromkeys(self._off(commoner), 1))
        return 1 - poly if commoner else poly

    def _sign_of_sum(self, level: int, point: int) -> int:
        """The sign of Σ 1/((point - x)·ω'(x)) over the nodes x of the other level.

        It is minus the top coefficient of the polynomial that is 1 at those nodes, and 0 at the
        rest and at the point. If these values change only once, Rolle's theorem places all the
        zeros of its derivative. If they are symmetric and even in number, it has a lower degree.
        """
        place, others = bisect_left(self.nodes, point), self._off(level)
        points = [*self.nodes[:place], point, *self.nodes[place:]]
        levels = [*self.levels[:place], level, *self.levels[place:]]
        pay(10 * len(points), 64)
        if sum(left != right for left, right in pairwise(levels)) == 1:
            return 1 if (levels.count(levels[-1]) + (levels[-1] == level)) % 2 == 0 else -1
        is_even = len(points) % 2 == 0 and levels == levels[::-1]
        if is_even and is_symmetric(points, points[0] + points[-1]):
            return 0
        exact_bits = len(points) * (points[-1] - points[0]).bit_length()
        worthwhile = max(exact_bits, SIGN_BITS[1])  # the first always is, as its slopes are kept
        for bits in (x for x in SIGN_BITS if x < min(worthwhile, limits.current().precision)):
            with balls.precision(bits):
                if (level, bits) not in self._slopes:
                    self._slopes[level, bits] = slopes(self.nodes, others, arb(1))
                balls.spend(10 * len(others))
                terms = zip(others, self._slopes[level, bits], strict=True)
                found = sum((1 / (slope * (point - x)) for x, slope in terms), arb(0))
                if found > 0 or found < 0:
                    return 1 if found > 0 else -1
        products = slopes(points, others, fmpz(1))
        exact = -total([fmpq(1, product) for product in products])
        return (exact > 0) - (exact < 0)

    def is_below(self, level: int, point: int) -> bool:
        """Whether q < level at a point that is no node. Some node must have the other level.

        By Lagrange, q(y) - level = (1 - 2·level)·ω(y)·Σ 1/((y - x)·ω'(x)) over those nodes x.
        """
        sign = self._sign_of_sum(level, point)
        nodes_above = len(self.nodes) - bisect_right(self.nodes, point)
        return (-sign if (nodes_above + level) % 2 else sign) < 0

    def _crosses_at_most_once(self, start: int, stop: int, level: int) -> bool:
        """Whether q - level has at most one zero, besides nodes[start:stop], in the run with these.

        By Rolle, q' has a zero between any two neighbouring points, counted with multiplicity, at
        which q is equal. With two more zeros there may be too many for the degree of q' ≠ 0.
        """
        values = [*self.levels[:start], *[level] * (stop - start + 2), *self.levels[stop:]]
        return sum(left == right for left, right in pairwise(values)) > len(self.nodes) - 2

    def _suspects(self, first: int, last: int, inside: Sequence[int]) -> Iterator[int]:
        """Points of a run that decide the sign on all of it, given at most one more zero.

        The integers that are not nodes form stretches, parted by an odd number of adjacent nodes.
        On each, q - level changes sign only at that zero, so the two ends decide.
        """
        gaps = [(a + 1, b - 1) for a, b in pairwise([first - 1, *inside, last + 1]) if a + 1 < b]
        if gaps:
            yield from (gaps[0][0], gaps[-1][1])
        for (_, before), (after, _) in pairwise(gaps):
            if (after - before) % 2 == 0:
                yield from (before, after)

    def violation(self, n: int) -> int | None:
        """An integer of 0..n at which q is below the indicator, or None if there is none."""
        if len(set(self.levels)) == 1:
            return self.runs[0][0] if self.runs and self.levels[0] == 0 else None
        for level, region in enumerate((complement(self.runs, n), self.runs)):
            for first, last in region:
                pay(10 * len(self.nodes), 64)
                start, stop = bisect_left(self.nodes, first), bisect_right(self.nodes, last)
                if not self._crosses_at_most_once(start, stop, level):
                    return shortfall(self.polynomial(), self.runs, n, self.nodes)
                for point in self._suspects(first, last, self.nodes[start:stop]):
                    if self.is_below(level, point):
                        return point
        return None
