"""Where the polynomial that meets an event's indicator at given nodes falls below it."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import pairwise

from flint import fmpq, fmpq_poly, fmpz, fmpz_poly

from polycert_checker.numbers import roots
from polycert_checker.rules.tails.binomial import pay, total, vanishing
from polycert_checker.rules.tails.events import Runs, complement, contains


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


def _sign_of_sum(terms: Sequence[tuple[int, fmpz]]) -> int:
    """The sign of Σ 1/(a·b) over the terms (a, b). Integer quotients mostly settle it."""
    products = [a * b for a, b in terms]
    size = max(product.bit_length() for product in products)
    for extra in (256, size):
        pay(2 * len(terms), size + extra, extra)
        scale = fmpz(1) << (min(product.bit_length() for product in products) + extra)
        low = sum(scale // product for product in products)
        if low > 0 or low + len(terms) <= 0:
            return 1 if low > 0 else -1
    exact = total([fmpq(1, product) for product in products])
    return (exact > 0) - (exact < 0)


class Interpolant:
    """The polynomial q of least degree that is the indicator of `runs` at increasing `nodes`.

    A level is a value of the indicator, and ω is the monic polynomial that vanishes at the nodes.
    """

    def __init__(self, nodes: Sequence[int], runs: Runs) -> None:
        self.nodes, self.runs = nodes, runs
        self.levels = [int(contains(runs, node)) for node in nodes]
        self._centre = nodes[len(nodes) // 2]  # working around it keeps the numbers short
        self._omega = vanishing([node - self._centre for node in nodes])
        derivative = self._omega.derivative()
        self._slopes = [derivative(node - self._centre) for node in nodes]

    def polynomial(self) -> fmpq_poly:
        """q, by Lagrange. Its coefficients are far longer than the nodes: a last resort."""
        rarer = int(2 * sum(self.levels) <= len(self.nodes))
        poly = fmpq_poly([0])
        for node, level, slope in zip(self.nodes, self.levels, self._slopes, strict=True):
            if level == rarer:
                size = slope.bit_length() + self._omega.height_bits()
                pay(4 * len(self.nodes), poly.numer().height_bits() + size, size)
                poly += fmpq_poly(self._omega // fmpz_poly([self._centre - node, 1]), slope)
        return (poly if rarer else 1 - poly)(fmpq_poly([-self._centre, 1]))

    def is_below(self, level: int, point: int) -> bool:
        """Whether q < level at a point that is no node. Some node must have the other level.

        By Lagrange, q(y) - level = (1 - 2·level)·ω(y)·Σ 1/((y - x)·ω'(x)) over those nodes x.
        """
        nodes = zip(self.nodes, self.levels, self._slopes, strict=True)
        sign = _sign_of_sum([(point - x, slope) for x, own, slope in nodes if own != level])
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
