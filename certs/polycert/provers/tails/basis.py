"""A basis of the moment problem, in integers, with an exchange that costs O(k) short products."""

from bisect import bisect_left
from functools import lru_cache

from flint import fmpq, fmpq_poly

from polycert_checker.rules.tails.binomial import Moments, binomial_moments, pay, total, vanishing
from polycert_checker.rules.tails.events import Runs, contains


@lru_cache(maxsize=8)
def moments_of(n: int, p: fmpq, degree: int) -> Moments:
    return binomial_moments(n, p, degree)


class Basis:
    """Increasing nodes, and the signed weights on them that match as many binomial moments.

    With ω the nodes' monic polynomial, `tops[i]` is a fixed positive multiple of the mean of
    ω(S)/(S - nodes[i]). The weight is that mean over ω'(nodes[i]), whose sign alternates.
    """

    def __init__(self, n: int, p: fmpq, nodes: list[int]) -> None:
        self.n, self.nodes = n, list(nodes)
        self._moments = centre, values = moments_of(n, p, len(nodes) - 1)
        omega = vanishing([node - centre for node in nodes])
        top = (fmpq_poly([*reversed(values)]).numer() * omega).right_shift(len(nodes))
        self.tops = [top(node - centre) for node in nodes]
        self._bits = top.height_bits()

    def is_negative(self, index: int) -> bool:
        top = self.tops[index]
        return top < 0 if (len(self.nodes) - index) % 2 else top > 0

    def is_law(self) -> bool:
        return not any(map(self.is_negative, range(len(self.nodes))))

    def mass(self, runs: Runs) -> fmpq:
        inside = [node for node in self.nodes if contains(runs, node)]
        if 2 * len(inside) <= len(self.nodes):
            return total(self._moments.weights(self.nodes, inside))
        return 1 - total(self._moments.weights(self.nodes, sorted({*self.nodes} - {*inside})))

    def index(self, node: int) -> int:
        return bisect_left(self.nodes, node)

    def __contains__(self, point: int) -> bool:
        index = self.index(point)
        return index < len(self.nodes) and self.nodes[index] == point

    def exchange(self, old: int, new: int) -> None:
        pay(6 * len(self.nodes), self._bits)
        index = self.index(old)
        del self.nodes[index]
        top = self.tops.pop(index)
        carried = top * (new - old)
        self.tops = [
            (other * (node - new) + carried) // (node - old)
            for other, node in zip(self.tops, self.nodes, strict=True)
        ]
        index = self.index(new)
        self.nodes.insert(index, new)
        self.tops.insert(index, top)

    def replace(self, old: set[int], new: set[int]) -> None:
        for leaving, entering in zip(sorted(old - new), sorted(new - old), strict=True):
            self.exchange(leaving, entering)

    def balance_point(self, left: int, right: int) -> int | None:
        """The floor of where one atom can stand for two nodes if all others stay put."""
        first, second = self.tops[self.index(left)], self.tops[self.index(right)]
        return None if first == second else left + int(second * (right - left) // (second - first))
