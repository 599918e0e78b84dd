"""The largest or least probability of an event, with its law and its sandwich."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial
from itertools import chain
from typing import NamedTuple

from flint import arb, fmpq, fmpq_poly

from polycert.numerics.rounding import rarity, simplest, to_bits
from polycert.provers.tails import canonical
from polycert.provers.tails.axis import Axis, edges, simplest_axis
from polycert.provers.tails.basis import Basis, EnclosedBasis, Nodes, exact_mass, weights_at
from polycert.provers.tails.enclosing import ACCURACY, GUARD, enclosed, improved
from polycert.provers.tails.newton import balance, balanced, paired
from polycert.provers.tails.simplex import maximise
from polycert.provers.tails.two_tails import heavier_edge, two_tailed
from polycert.provers.tails.walking import Walk, loosen
from polycert_checker import limits
from polycert_checker.numbers import balls
from polycert_checker.rules.tails.binomial import binomial_probability
from polycert_checker.rules.tails.events import Runs, complement
from polycert_checker.rules.tails.interpolant import Interpolant, Value
from polycert_checker.rules.tails.statement import Bits
from polycert_checker.rules.tails.weights import far_side, mass_bounds

# From this k on balls are quicker than fractions, unless k is within so many of n.
ENCLOSED_ORDER, EXACT_HOLES = 96, 8
PIVOTS_PER_NODE = 16  # past these, the coarse grids of `simplex` do better than a walk


def with_spare(points: list[int], n: int) -> list[int]:
    """With one more integer of 0..n, near the middle."""
    taken = set(points)
    return sorted(
        [*points, next(x for x in chain(range(n // 2, n + 1), range(n // 2)) if x not in taken)]
    )


def binomial_masses(n: int, p: fmpq) -> dict[int, fmpq]:
    if p in (0, 1):
        return {n if p == 1 else 0: fmpq(1)}
    return {j: binomial_probability(n, p, [(j, j)]) for j in range(limits.cap("degree", n) + 1)}


class Enclosure(NamedTuple):
    """Bounds on a probability. With `precision` bits, the checker finds bounds within these."""

    low: fmpq
    high: fmpq
    precision: int


class _Solution:
    """A law that gives `runs` the most weight, and its sandwich. The exact weight can wait."""

    def __init__(self, bits: Bits, runs: Runs, points: list[int] | None) -> None:
        self.bits, self.runs, self.points, self.nodes = bits, runs, points, points
        self.enclosure: Enclosure | None = None

    @cached_property
    def value(self) -> fmpq:
        n, _, p = self.bits
        if self.enclosure and self.enclosure.low == self.enclosure.high:
            return self.enclosure.low
        if self.points is None:
            return binomial_probability(n, p, self.runs)
        return exact_mass(n, p, self.points, self.runs)


@dataclass(frozen=True)
class Optimum:
    """The extreme of P[S in runs] over the model."""

    bits: Bits
    runs: Runs
    upper: bool
    _covered: _Solution

    @property
    def value(self) -> fmpq:
        """The exact extreme. Where there is an `enclosure`, this costs far more."""
        return self._covered.value if self.upper else 1 - self._covered.value

    @property
    def enclosure(self) -> Enclosure | None:
        """Close bounds, if k is large and the value is not needed as a fraction."""
        if (found := self._covered.enclosure) is None or self.upper:
            return found
        return Enclosure(1 - found.high, 1 - found.low, found.precision)

    @property
    def points(self) -> tuple[int, ...] | None:
        """The min(k, n) + 1 integers of a law that attains it. Some may weigh nothing.

        They are None if the model has just the binomial law.
        """
        return None if self._covered.points is None else tuple(self._covered.points)

    @cached_property
    def law(self) -> dict[int, fmpq]:
        """The worst case: each point of positive weight, in increasing order."""
        (n, _, p), points = self.bits, self._covered.points
        if points is None:
            return binomial_masses(n, p)
        pairs = zip(points, weights_at(n, p, points, points), strict=True)
        return {point: weight for point, weight in pairs if weight != 0}

    @cached_property
    def nodes(self) -> tuple[int, ...]:
        """The best sandwich equals the event's indicator at these integers."""
        (n, _, p), covered = self.bits, self._covered.runs
        found = self._covered.enclosure
        if not covered or (found.low if found else self._covered.value) == 1:
            return (covered[0][0] if covered else 0,)
        if self._covered.nodes is not None:
            return tuple(self._covered.nodes)
        if p in (0, 1):
            return (0, covered[0][0]) if p == 0 else (covered[-1][1], n)
        return tuple(range(limits.cap("degree", n) + 1))

    def polynomial(self) -> fmpq_poly:
        """The best sandwich, of mean `value`: above the indicator if `upper`, else below it."""
        return Interpolant(self.nodes, self.runs).polynomial()


def optimum(bits: Bits, runs: Sequence[tuple[int, int]], upper: bool = True) -> Optimum:
    """The largest (`upper`) or least probability that S is in `runs`, over kwise(n, k, p).

    `runs` are pairs (first, last) within 0..n, increasing and with gaps between them, as from
    `events.union`. Results are cached. Raises LimitReached past the limits in force.
    """
    covered = runs if upper else complement(list(runs), bits.n)
    return Optimum(bits, list(runs), upper, _largest(bits, tuple(covered)))


def _canonical(axis: Axis, t: int, nodes: list[int]) -> Basis:
    canonical.settle(basis := Basis(axis, nodes), t)
    return basis


def _inner_edges(bits: Bits, runs: Runs) -> list[int]:
    """The nearest edge on each side of the mean that has one."""
    ends, mean = edges(runs, 0, bits.n), bits.n * bits.p
    return [e for e in ends if e < mean][-1:] + [e for e in ends if e >= mean][:1]


def _start(bits: Bits, runs: Runs) -> Basis:
    """A law to pivot from: of the two-tailed shape, or with most mass at an edge near the mean."""
    axis, inner = Axis(bits.n, bits.p), _inner_edges(bits, runs)
    for fixed, cells in two_tailed(bits, inner[0], inner[1]) if inner[1:] else ():
        if basis := balanced(bits, fixed, cells):
            return basis
    bases = [_canonical(axis, t, canonical.start(axis, bits.k, t)) for t in inner]
    return max(bases, key=lambda basis: basis.mass(runs))


def _enclosed_start(bits: Bits, runs: Runs) -> EnclosedBasis | None:
    """The same in balls, for an event with two edges."""
    axis, (a, b) = Axis(bits.n, bits.p), edges(runs, 0, bits.n)
    for fixed, cells in two_tailed(bits, a, b, runs):
        if not (nodes := paired(bits, fixed, cells)) or not (basis := enclosed(axis, nodes)):
            continue
        for single in fixed - {0, a, b, bits.n}:
            loosen(basis, single, cells)
        if law := improved(basis, partial(balance, cells=cells)):
            return law
    t = heavier_edge(bits, a, b)
    basis = enclosed(axis, canonical.start(axis, bits.k, t))
    return basis and improved(basis, partial(canonical.settle, t=t))


def _mirrored_tops(basis: Nodes[Value]) -> list[Value]:
    """The sizes of the tops on 0..n. With a point to spare, weight shifts until the least is 0."""
    return [abs(top) * (2 * x - basis.n) for x, top in zip(basis.nodes, basis.tops, strict=True)]


def _is_tied(bits: Bits, basis: EnclosedBasis) -> bool:
    """Whether two points may lose all their weight in that shift."""
    if not basis.axis.folded or bits.k % 2 or 2 * basis.nodes[0] == bits.n:
        return False
    least, second = sorted(_mirrored_tops(basis), key=arb.mid)[:2]
    return not (second - least) * 2**GUARD > least


def _unfolded(bits: Bits, runs: Runs, basis: Nodes[Value]) -> _Solution:
    """The solution on 0..n. A symmetric law may have a point more or fewer than k + 1."""
    found = _Solution(bits, runs, points := sorted({*basis.axis.unfolded(basis.nodes)}))
    if len(points) > bits.k + 1:
        sizes = _mirrored_tops(basis)
        points.remove(basis.nodes[min(range(len(sizes)), key=sizes.__getitem__)])
    elif len(points) == bits.k:
        found.points = with_spare(points, bits.n)
    return found


def _enclosure(basis: EnclosedBasis, runs: Runs) -> Enclosure | None:
    """None if the weight may be a short fraction in (0, 1), which is worth having exactly."""
    n, p, _ = basis.axis
    low, high = mass_bounds(n, p, basis.weights(far_side(n, p, basis.nodes, runs)), runs)
    if (small := min(high, 1 - low)) == 0:  # all the nodes are on one side
        return Enclosure(low, high, basis.precision)
    slack = to_bits(small, 1) / 2**ACCURACY
    if simplest(low - slack, high + slack).height_bits() < ACCURACY // 2 - 8:
        return None
    return Enclosure(low - slack, high + slack, basis.precision)


def _in_balls(bits: Bits, runs: Runs, basis: EnclosedBasis) -> _Solution:
    with balls.precision(basis.precision):
        found = _unfolded(bits, runs, basis)
        found.enclosure = _enclosure(basis, runs)
    return found


def _is_large(bits: Bits) -> bool:
    return ENCLOSED_ORDER <= bits.k < bits.n - EXACT_HOLES


def _one_edge(bits: Bits, runs: Runs, axis: Axis, t: int) -> _Solution:
    nodes = canonical.start(axis, bits.k // 2 if axis.folded else bits.k, t)
    if _is_large(bits) and (basis := enclosed(axis, nodes)):
        best = improved(basis, partial(canonical.settle, t=t))
        if best and not _is_tied(bits, best):
            return _in_balls(bits, runs, best)
        nodes = basis.nodes
    return _unfolded(bits, runs, _canonical(axis, t, nodes))


def _worth_walking(start: EnclosedBasis, runs: Runs) -> int:
    """How many pivots. A start that lacks an edge is optimal, or else its pairs have far to go."""
    (n, p, _), size = start.axis, len(start.nodes)
    is_near = all(edge in start for edge in edges(runs, 0, n)) or n * p * (1 - p) < 64 * size
    return PIVOTS_PER_NODE * size if is_near else size // 8


def _more_edges(bits: Bits, runs: Runs) -> _Solution:
    is_walked = _is_large(bits) and len(edges(runs, 0, bits.n)) == 2
    start = _enclosed_start(bits, runs) if is_walked else None
    if start and (best := improved(start, Walk(runs, _worth_walking(start, runs)))):
        return _in_balls(bits, runs, best)
    basis = Basis(start.axis, start.nodes) if start else _start(bits, runs)
    accuracy = rarity(basis.mass(runs)) + 4 * bits.n.bit_length() + 64
    return _Solution(bits, runs, maximise(bits, basis, runs, accuracy).nodes)


@lru_cache(maxsize=256)
def _largest(bits: Bits, event: tuple[tuple[int, int], ...]) -> _Solution:
    (n, k, p), runs = bits, list(event)
    if bits.determined:
        return _Solution(bits, runs, None)
    if k == 0:
        return _Solution(bits, runs, [runs[0][0] if runs else 0])
    limits.cap("degree", k)
    axis = simplest_axis(n, p, runs)
    if len(ends := edges(runs, axis.first, n)) <= 1:
        return _one_edge(bits, runs, axis, ends[0] if ends else n)
    return _more_edges(bits, runs)
