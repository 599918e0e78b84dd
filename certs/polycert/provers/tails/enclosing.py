"""The canonical law in balls, with the precision that its weights need."""

from polycert.provers.tails import canonical
from polycert.provers.tails.axis import Axis
from polycert.provers.tails.basis import EnclosedBasis
from polycert_checker import limits
from polycert_checker.numbers import balls

ACCURACY = 288  # bits of a probability: over twice those of a fraction that is shown as exact
GUARD = 32


def _accuracies(basis: EnclosedBasis) -> list[int]:
    return [top.rel_accuracy_bits() for top in basis.tops]


def settled(axis: Axis, t: int, nodes: list[int]) -> tuple[list[int], EnclosedBasis | None]:
    """The optimal nodes and their basis, or nodes near them and None if a weight may be zero."""
    size, wanted = len(axis.unfolded(nodes)), ACCURACY + GUARD
    precision, unsure = 33 * size // 16 + wanted + 2 * (axis.n.bit_length() + GUARD), -1
    while precision <= limits.current().precision:
        with balls.precision(precision):
            basis = EnclosedBasis(axis, nodes)
            lacking = [wanted - bits for bits in _accuracies(basis) if bits < wanted]
            canonical.settle(basis, t)
        nodes, least = basis.nodes, min(_accuracies(basis))
        # After many moves, the checker may need another precision than the start did.
        if least >= wanted and 4 * basis.exchanges <= size:
            return nodes, basis
        if basis.exchanges == 0:
            if len(lacking) == unsure < len(nodes):
                break
            unsure = len(lacking)
        if least <= GUARD:
            precision += precision // 2
        elif lacking:
            precision += max(lacking) + 2 * GUARD + size // 16
    return nodes, None
