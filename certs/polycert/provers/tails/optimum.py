"""The exact largest or least probability of an event, with its law and its sandwich."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

from flint import fmpq, fmpq_poly

from polycert.numerics.rounding import rarity
from polycert.provers.tails.basis import Basis, moments_of
from polycert.provers.tails.canonical import canonical
from polycert.provers.tails.simplex import maximise
from polycert.provers.tails.two_tails import two_tailed
from polycert_checker import limits
from polycert_checker.rules.tails.binomial import binomial_probability
from polycert_checker.rules.tails.events import Runs, complement
from polycert_checker.rules.tails.interpolant import Interpolant
from polycert_checker.rules.tails.statement import Bits


def binomial_masses(n: int, p: fmpq) -> dict[int, fmpq]:
    if p in (0, 1):
        return {n if p == 1 else 0: fmpq(1)}
    return {j: binomial_probability(n, p, [(j, j)]) for j in range(limits.cap("degree", n) + 1)}


@dataclass(frozen=True)
class Optimum:
    """`value` is the extreme of P[S in runs] over the model.

    `points` carry a law that attains it: min(k, n) + 1 integers, of which some may weigh nothing.
    They are None if the model has just the binomial law.
    """

    bits: Bits
    runs: Runs
    upper: bool
    value: fmpq
    points: tuple[int, ...] | None

    @cached_property
    def law(self) -> dict[int, fmpq]:
        """The worst case: each point of positive weight, in increasing order."""
        if self.points is None:
            return binomial_masses(self.bits.n, self.bits.p)
        moments = moments_of(self.bits.n, self.bits.p, len(self.points) - 1)
        pairs = zip(self.points, moments.weights(self.points, self.points), strict=True)
        return {point: weight for point, weight in pairs if weight != 0}

    @cached_property
    def nodes(self) -> tuple[int, ...]:
        """The best sandwich equals the event's indicator at these integers."""
        n, _, p = self.bits
        covered = self.runs if self.upper else complement(self.runs, n)
        if not covered or self.value == self.upper:
            return (covered[0][0] if covered else 0,)
        if self.points is not None:
            return self.points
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
    value, points = _largest(bits, tuple(covered))
    return Optimum(bits, list(runs), upper, value if upper else 1 - value, points)


def _start(bits: Bits, runs: Runs, edges: list[int]) -> Basis:
    """A law to pivot from: of the two-tailed shape, or with most mass at an edge near the mean."""
    mean = bits.n * bits.p
    below, above = [e for e in edges if e < mean][-1:], [e for e in edges if e >= mean][:1]
    if below and above and (basis := two_tailed(bits, below[0], above[0])):
        return basis
    bases = [canonical(bits, edge) for edge in below + above]
    return max(bases, key=lambda basis: basis.mass(runs))


@lru_cache(maxsize=256)
def _largest(bits: Bits, event: tuple[tuple[int, int], ...]) -> tuple[fmpq, tuple[int, ...] | None]:
    (n, k, p), runs = bits, list(event)
    if bits.determined:
        return binomial_probability(n, p, runs), None
    if k == 0:
        return fmpq(len(runs) > 0), (runs[0][0] if runs else 0,)
    limits.cap("degree", k)
    firsts, lasts = {first for first, _ in runs} - {0}, {last for _, last in runs} - {n}
    edges = sorted(firsts | lasts)
    if len(runs) <= 1 and len(edges) <= 1:
        basis = canonical(bits, edges[0] if edges else n)
    else:
        basis = _start(bits, runs, edges)
        mass = basis.mass(runs)
        basis = maximise(bits, basis, runs, rarity(mass) + 4 * n.bit_length() + 64)
    return basis.mass(runs), tuple(basis.nodes)
