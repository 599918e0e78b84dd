"""A fixed-point copy of a basis's interpolant, which follows a pivot in O(k) products."""

from collections.abc import Sequence
from math import isqrt, log2

from flint import fmpz, fmpz_poly

from polycert_checker.rules.tails.binomial import pay
from polycert_checker.rules.tails.events import Runs, contains
from polycert_checker.rules.tails.statement import Bits


class FixedPointInterpolant:
    """`scaled` is about `one` times the interpolant, and `omega` vanishes at the nodes.

    Both are polynomials in S - centre. Values below `tolerance` may be noise.
    """

    def __init__(self, bits: Bits, nodes: Sequence[int], runs: Runs, accuracy: int) -> None:
        n, k, p = bits
        self.runs, self.accuracy, self.centre = runs, accuracy, int((n * p).floor())
        self._bulk = 4 * isqrt(int((k * n * p * (1 - p)).floor())) + 4 * k
        self.unit = 1 << 2 * n.bit_length()
        noise = len(nodes) * n.bit_length()
        self.tolerance, self.one = fmpz(1) << (noise + accuracy), fmpz(1) << (noise + 2 * accuracy)
        self.omega, self.scaled = fmpz_poly([1]), fmpz_poly()
        for node in sorted(nodes, key=lambda node: contains(runs, node)):  # zeros cost nothing
            self.add(node)

    def is_far(self, point: int) -> bool:
        """Whether a point is well outside the Gauss nodes."""
        return abs(point - self.centre) > self._bulk

    def place(self, point: int) -> int:
        """A coordinate, `unit` to a step, in which a far move is as short as its effect is small.

        An atom at a far y weighs about y^-k, and acts on the others through 1/y.
        """
        y, edge = point - self.centre, self._bulk * self.unit
        if not self.is_far(point):
            return y * self.unit
        return (2 * edge - edge * self._bulk // abs(y)) * (1 if y > 0 else -1)

    def point_at(self, place: int) -> int:
        edge = self._bulk * self.unit
        top, bottom = abs(place), self.unit
        if top > edge:
            top, bottom = edge * self._bulk, 2 * edge - top
        return self.centre + (2 * top + bottom) // (2 * bottom) * (1 if place > 0 else -1)

    def distance(self, first: int, second: int) -> int:
        return -(-abs(self.place(first) - self.place(second)) // self.unit)

    def depth(self, point: int) -> float | None:
        """The logarithm of what a point's entry may gain; None unless the slack is negative."""
        if (slack := self.slack(point)) >= -self.tolerance:
            return None
        size = max(abs(point - self.centre), self._bulk)
        return log2(int(-slack)) - (self.omega.degree() - 1) * log2(size)

    def has_one_level(self, first: int, second: int) -> bool:
        return contains(self.runs, first) == contains(self.runs, second)

    def height(self, point: int) -> fmpz:
        return self.scaled(point - self.centre)

    def slack(self, point: int) -> fmpz:
        """How far the interpolant is above the indicator."""
        return self.height(point) - self.one if contains(self.runs, point) else self.height(point)

    def add(self, node: int) -> None:
        pay(self.omega.length(), self.one.bit_length(), self.one.bit_length() // 2)
        self.scaled -= self.omega * (self.slack(node) // self.omega(node - self.centre))
        self.omega *= fmpz_poly([self.centre - node, 1])

    def remove(self, node: int) -> None:
        self.omega //= fmpz_poly([self.centre - node, 1])
