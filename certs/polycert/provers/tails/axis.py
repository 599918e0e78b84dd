"""The line on which a moment problem lives: 0..n, or its upper half for a symmetric problem."""

from collections.abc import Sequence
from math import isqrt
from typing import NamedTuple

from flint import fmpq

from polycert_checker.rules.tails.events import Runs


class Axis(NamedTuple):
    """The integers `first`..n under Binomial(n, p).

    If `folded`, p is 1/2 and each stands for its mirror image too. The moments are then those of
    S·(S - n), of which k // 2 are fixed, and two symmetric tails are one.
    """

    n: int
    p: fmpq
    folded: bool = False

    @property
    def first(self) -> int:
        return (self.n + 1) // 2 if self.folded else 0

    @property
    def centre(self) -> int:
        return int((self.n * self.p).floor())

    def place(self, node: int) -> int:
        return node * (node - self.n) if self.folded else node

    def node_at(self, place: int) -> int:
        """The last integer at or before a place; it may be off the axis."""
        if not self.folded:
            return place
        square = self.n**2 + 4 * place
        return (self.n + isqrt(square)) // 2 if square >= 0 else self.first - 1

    def unfolded(self, nodes: Sequence[int]) -> list[int]:
        """The nodes and their images, in order. A node at n/2 comes twice."""
        return [*(self.n - node for node in reversed(nodes) if self.folded), *nodes]


def simplest_axis(n: int, p: fmpq, runs: Runs) -> Axis:
    """Folded for two tails or an interval that are symmetric about the mean n/2."""
    is_symmetric = 2 * p == 1 and [(n - last, n - first) for first, last in runs[::-1]] == runs
    return Axis(n, p, is_symmetric and len(edges(runs, 0, n)) in (1, 2))


def edges(runs: Runs, low: int, high: int) -> list[int]:
    """The points of an event that have a neighbour in low..high outside it."""
    firsts = {first for first, _ in runs if first > low}
    return sorted(firsts | {last for _, last in runs if low <= last < high})
