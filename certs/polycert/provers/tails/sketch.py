"""A fixed-point copy of a basis's interpolant, which follows a pivot in O(k) products."""

from collections.abc import Sequence

from flint import fmpz, fmpz_poly

from polycert_checker.tails.binomial import pay
from polycert_checker.tails.events import Runs, contains


class Sketch:
    """`scaled` is about `one` times the interpolant, and `omega` vanishes at the nodes.

    Both are polynomials in S - centre. Values below `tolerance` may be noise.
    """

    def __init__(self, nodes: Sequence[int], runs: Runs, n: int, accuracy: int) -> None:
        self.runs, self.accuracy, self.centre = runs, accuracy, nodes[len(nodes) // 2]
        noise = len(nodes) * n.bit_length()
        self.tolerance, self.one = fmpz(1) << (noise + accuracy), fmpz(1) << (noise + 2 * accuracy)
        self.omega, self.scaled = fmpz_poly([1]), fmpz_poly()
        for node in nodes:
            self.add(node)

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
