"""A law close to the worst case of S <= a or S >= b, when both lie beyond the Gauss nodes.

Over the reals the best sandwich is then R², times S or n - S if k is odd, where R has the least
mean square among polynomials that make it 1 at a and b. R is a sum of two Christoffel-Darboux
kernels, and the worst case has its other atoms at the zeros of R. For any other a and b those
atoms still carry a law, and the ratio R(a)/R(b) can be tuned until it is the best of its shape.
"""

from collections.abc import Iterator
from math import prod

from flint import arb, fmpq

from polycert.provers.tails.gauss_quadrature import Jacobi, without_nearest
from polycert_checker.numbers import balls
from polycert_checker.rules.tails.events import Runs, contains
from polycert_checker.rules.tails.statement import Bits

TUNINGS = 10
FARTHEST = 2**200  # standard deviations, so that the squares fit in floats


class _Shape:
    """The laws with atoms at a, b and `ends`, and at the zeros of some R."""

    def __init__(self, bits: Bits, a: int, b: int, ends: set[int]) -> None:
        self.bits, self.a, self.b, self.ends = bits, a, b, ends
        self._shift, jacobi = int(0 in ends), self._jacobi()
        x, y = a - self._shift, b - self._shift
        at_a = at_b = (arb(0), arb(1))
        kernels = [arb(0)] * 3
        for entry, square in zip(map(arb, jacobi.diagonal), map(arb, jacobi.squares), strict=True):
            terms = at_a[1] * at_a[1], at_a[1] * at_b[1], at_b[1] * at_b[1]
            kernels = [(term + square * k).mid() for term, k in zip(terms, kernels, strict=True)]
            at_a = at_a[1], ((x - entry) * at_a[1] - square * at_a[0]).mid()
            at_b = at_b[1], ((y - entry) * at_b[1] - square * at_b[0]).mid()
        self.kernels, self._last = kernels, (at_a, at_b)

    def _jacobi(self) -> Jacobi:
        n, k, p = self.bits
        return Jacobi(n - len(self.ends), p, (k - len(self.ends)) // 2 + 1)

    def atoms(self, tilt: arb) -> list[fmpq] | None:
        """The zeros of R, where the sandwich would be e^tilt at a and 1 at b, if both get weight.

        (S - a)(S - b)·R is U·P_(d+1) - V·P_d for linear U and V, and so a step of a recurrence.
        """
        (aa, ab, bb), a, b = self.kernels, self.a, self.b
        ratio = (tilt.exp() * prod(arb(b - end) / (a - end) for end in self.ends)).sqrt()
        ratio *= 1 if ab > 0 else -1
        first, second = ratio * bb - ab, aa - ratio * ab
        if not (first * ratio > 0 and second > 0):
            return None
        (u_a, v_a), (u_b, v_b) = self._last
        lead, jacobi = first * u_a + second * u_b, self._jacobi()
        root = (first * u_a * b + second * u_b * a) / lead
        square = (first * v_a * (root - b) + second * v_b * (root - a)) / lead
        if not 0 < square < (FARTHEST * jacobi.unit) ** 2:
            return None
        jacobi.diagonal[-1] += balls.midpoint((first * v_a + second * v_b) / lead)
        jacobi.diagonal.append(balls.midpoint(root) - self._shift)
        jacobi.squares.append(balls.midpoint(square))
        if max(abs(entry - jacobi.mean) for entry in jacobi.diagonal[-2:]) > FARTHEST * jacobi.unit:
            return None
        atoms = [zero + self._shift for zero in jacobi.zeros()]
        return without_nearest(without_nearest(atoms, fmpq(a)), fmpq(b))

    def _share(self, edge: int, atoms: list[fmpq], runs: Runs) -> arb:
        """The residues of 1/ω on the far side of an edge, over that at the edge itself.

        ω vanishes at a, b and `ends`, and doubly at the atoms. In the best law the residues on
        the event cancel, as its sandwich has a degree to spare.
        """
        side, places = 1 if edge == self.b else -1, [arb(atom) for atom in atoms]
        simple = [self.a, self.b, *self.ends]
        own = prod((edge - z for z in places), start=arb(1)) ** 2
        own *= prod(edge - z for z in simple if z != edge)
        share = arb(not contains(runs, edge - side))
        for index in [i for i, atom in enumerate(atoms) if side * (atom - edge) > 0][::side]:
            z = places[index]
            balls.spend(40 * len(places))
            gaps = [z - other for other in places[:index] + places[index + 1 :]]
            bend = sum((2 / gap for gap in gaps), arb(0)) + sum(1 / (z - x) for x in simple)
            term = -own * bend / (prod(gaps) ** 2 * prod(z - x for x in simple))
            share += term
            if abs(term) * self.bits.n < abs(share):
                break
        return share

    def tuned(self, runs: Runs) -> list[fmpq] | None:
        """The atoms of the best law of this shape, or of one on the way to it, by secant steps."""
        tilt, before = arb(0), None
        atoms = self.atoms(tilt)
        for _ in range(TUNINGS):
            if atoms is None:
                break
            with balls.precision(2 * self.bits.n.bit_length() + 64):
                ratio = self._share(self.a, atoms, runs) / self._share(self.b, atoms, runs)
            if not 0 < ratio.mid() < FARTHEST:
                break
            step = miss = (ratio.mid().log() - tilt).mid()
            if before is not None:
                step = (miss * (tilt - before[0]) / (before[1] - miss)).mid()
            before, tilt = (tilt, miss), tilt + step
            if (moved := self.atoms(tilt)) is None:
                break
            middle = len(atoms) // 2
            atoms, stride = moved, abs(moved[middle] - atoms[middle])
            if stride < 2:
                break
        return atoms


def heavier_edge(bits: Bits, a: int, b: int) -> int:
    """That of the two at which a law can have more mass: about 1 over the kernel there."""
    with balls.precision(4 * bits.n.bit_length() + 128):
        at_a, _, at_b = _Shape(bits, a, b, set()).kernels
    return a if at_a < at_b else b


def two_tailed(
    bits: Bits, a: int, b: int, runs: Runs | None = None
) -> Iterator[tuple[set[int], list[int]]]:
    """Single nodes, a and b among them, and cells for pairs, near which there may be a law.

    They are tuned to an event, if one is given. There are none if the worst case has another shape.
    """
    n, k, p = bits
    for ends in ({n}, {0}, set()) if k % 2 else (set(), {0, n}, {0}, {n}):
        if k - len(ends) < 2 or ends & {a, b}:
            continue
        with balls.precision(4 * n.bit_length() + 128):
            shape = _Shape(bits, a, b, ends)
            atoms = shape.atoms(arb(0)) if runs is None else shape.tuned(runs)
        if atoms is None or not 0 <= atoms[0] <= atoms[-1] <= n:
            continue
        cells, single = [int(atom.floor()) for atom in atoms], set()
        if (k - len(ends)) % 2 == 0:
            # One atom is a node, not a pair. Rounding the outermost disturbs the others least,
            # unless a node at an end ties it down.
            outermost = max(cells, key=lambda cell: abs(cell - n * p))
            single = {cells[len(cells) // 2] if ends else outermost}
        yield {a, b, *single, *ends}, [cell for cell in cells if cell not in single]
