"""A basis of the moment problem, in integers or balls, with an exchange of O(k) short products."""

from bisect import bisect_left
from functools import lru_cache
from math import factorial, prod
from typing import Generic

from flint import arb, fmpq, fmpq_poly, fmpz, fmpz_poly

from polycert.provers.tails.axis import Axis
from polycert_checker.numbers import balls
from polycert_checker.rules.tails.binomial import Moments, binomial_moments, pay, total, vanishing
from polycert_checker.rules.tails.events import Runs, contains
from polycert_checker.rules.tails.interpolant import Value, slopes
from polycert_checker.rules.tails.weights import (
    centred,
    enclosed_moments,
    enclosed_tops,
    exact_weights,
    has_few_holes,
)


@lru_cache(maxsize=8)
def moments_of(n: int, p: fmpq, degree: int) -> Moments:
    return binomial_moments(n, p, degree)


class Nodes(Generic[Value]):
    """Increasing nodes, and the signed weights on them that match as many moments.

    With ω the monic polynomial of the nodes' places, `tops[i]` is a fixed positive multiple of the
    mean of ω over its i-th factor. The weight is that mean over ω' there, whose sign alternates.
    """

    def __init__(self, axis: Axis, nodes: list[int], tops: list[Value], bits: int) -> None:
        self.axis, self.n, self.nodes, self._bits = axis, axis.n, list(nodes), bits
        self.places = [axis.place(node) for node in nodes]
        self.tops: list[Value] = tops
        self.exchanges = 0

    def is_negative(self, index: int) -> bool:
        top = self.tops[index]
        return top < 0 if (len(self.nodes) - index) % 2 else top > 0

    def is_law(self) -> bool:
        return not any(map(self.is_negative, range(len(self.nodes))))

    def index(self, node: int) -> int:
        return bisect_left(self.nodes, node)

    def __contains__(self, point: int) -> bool:
        index = self.index(point)
        return index < len(self.nodes) and self.nodes[index] == point

    def exchange(self, old: int, new: int) -> None:
        pay(6 * len(self.nodes), self._bits)
        index, place = self.index(old), self.axis.place(new)
        del self.nodes[index]
        top, vacated = self.tops.pop(index), self.places.pop(index)
        carried, pairs = top * (place - vacated), zip(self.tops, self.places, strict=True)
        self.tops = [(other * (x - place) + carried) / (x - vacated) for other, x in pairs]
        index = self.index(new)
        self.nodes.insert(index, new)
        self.places.insert(index, place)
        self.tops.insert(index, top)
        self.exchanges += 1

    def replace(self, old: set[int], new: set[int]) -> None:
        for leaving, entering in zip(sorted(old - new), sorted(new - old), strict=True):
            self.exchange(leaving, entering)

    def balance_point(self, left: int, right: int) -> int | None:
        """The floor of where one atom can stand for two nodes if all others stay put."""
        first, second = self.tops[self.index(left)], self.tops[self.index(right)]
        if not (first < second or first > second):
            return None
        start, top = (
            self.axis.place(left),
            second * (self.axis.place(right) - self.axis.place(left)),
        )
        if isinstance(top, arb):
            return self.axis.node_at(start + int(balls.midpoint(top / (second - first)).floor()))
        return self.axis.node_at(start + int(top // (second - first)))


def _exact_numerator(axis: Axis, nodes: list[int]) -> fmpz_poly:
    centre, values = moments_of(axis.n, axis.p, len(nodes) - 1)
    omega = vanishing([node - centre for node in nodes])
    return (fmpq_poly([*reversed(values)]).numer() * omega).right_shift(len(nodes))


def _tops_near_binomial(axis: Axis, nodes: list[int]) -> list[fmpz]:
    """From the weights, which are cheap if the nodes leave few holes."""
    n, p, _ = axis
    holes, scale = {*range(n + 1)} - {*nodes}, p.q ** (len(nodes) - 1) * fmpz(factorial(n))
    pay(len(nodes) * (len(holes) + 100), scale.bit_length())
    return [
        (weight * (-1) ** (n - x) * (scale // fmpz.bin_uiui(n, x))).p // prod(x - y for y in holes)
        for x, weight in zip(nodes, exact_weights(n, p, nodes, nodes), strict=True)
    ]


class Basis(Nodes[fmpz]):
    """The tops are exact integers."""

    def __init__(self, axis: Axis, nodes: list[int]) -> None:
        if not axis.folded and has_few_holes(axis.n, len(nodes)):
            tops = _tops_near_binomial(axis, nodes)
        else:
            top, centre = _exact_numerator(axis, axis.unfolded(nodes)), axis.centre
            pay(len(nodes) ** 2, top.height_bits())
            tops = [top(node - centre) for node in nodes]
            if axis.folded:
                tops = [
                    2 * value // width if (width := 2 * x - axis.n) else top.derivative()(0)
                    for x, value in zip(nodes, tops, strict=True)
                ]
        super().__init__(axis, nodes, tops, max(top.bit_length() for top in tops))

    def mass(self, runs: Runs) -> fmpq:
        return exact_mass(self.n, self.axis.p, self.nodes, runs)


class EnclosedBasis(Nodes[arb]):
    """The tops are the means themselves, at the working precision. Each exchange widens them."""

    def __init__(self, axis: Axis, nodes: list[int]) -> None:
        (n, p, _), power = axis, 1 + axis.folded
        self.precision, degree = balls.bits(), power * (len(nodes) - 1)
        points = [point**power for point in centred(n, p, nodes)]
        tops = enclosed_tops(enclosed_moments(n, p, degree)[::power], points, points)
        scale = arb(p.q) ** degree
        super().__init__(axis, nodes, [top / scale for top in tops], 2048)  # as rounded in a search

    def is_negative(self, index: int) -> bool:
        """False too if the ball is too wide to tell where the node belongs."""
        return super().is_negative(index) and self.tops[index].rel_accuracy_bits() > 32

    def weights(self, wanted: list[int]) -> dict[int, arb]:
        found = slopes(self.places, [*map(self.axis.place, wanted)], arb(1))
        return {x: self.tops[self.index(x)] / y for x, y in zip(wanted, found, strict=True)}


def weights_at(n: int, p: fmpq, nodes: list[int], wanted: list[int]) -> list[fmpq]:
    """The `exact_weights`, by moments that are kept."""
    if has_few_holes(n, len(nodes)):
        return exact_weights(n, p, nodes, wanted)
    return moments_of(n, p, len(nodes) - 1).weights(nodes, wanted)


def exact_mass(n: int, p: fmpq, nodes: list[int], runs: Runs) -> fmpq:
    inside = [node for node in nodes if contains(runs, node)]
    if 2 * len(inside) <= len(nodes):
        return total(weights_at(n, p, nodes, inside))
    return 1 - total(weights_at(n, p, nodes, sorted({*nodes} - {*inside})))
