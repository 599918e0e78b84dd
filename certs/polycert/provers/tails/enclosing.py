"""A search on a basis in balls, which are found afresh when they have grown too wide."""

from collections.abc import Callable

from polycert.provers.tails.axis import Axis
from polycert.provers.tails.basis import EnclosedBasis
from polycert_checker import limits
from polycert_checker.numbers import balls

ACCURACY = 288  # bits of a probability: over twice those of a fraction that is shown as exact
GUARD = 32
WANTED = ACCURACY + GUARD
ROUNDS = 30


def _accuracies(basis: EnclosedBasis) -> list[int]:
    return [top.rel_accuracy_bits() for top in basis.tops]


def enclosed(axis: Axis, nodes: list[int], precision: int = 0) -> EnclosedBasis | None:
    """With at least this precision, and enough for every top. None if there is no such precision.

    A few tops that stay vague when the precision has grown are taken to be zero, and left so.
    """
    size, vague = len(axis.unfolded(nodes)), -1
    precision = max(precision, 33 * size // 16 + WANTED + 2 * (axis.n.bit_length() + GUARD))
    while precision <= limits.current().precision:
        with balls.precision(precision):
            basis = EnclosedBasis(axis, nodes)
        lacking = [WANTED - bits for bits in _accuracies(basis) if bits < WANTED]
        if not lacking or len(lacking) == vague < len(nodes):
            return basis
        vague, most = len(lacking), max(lacking)
        precision += most + 2 * GUARD + size // 16 if most < ACCURACY else precision // 2
    return None


def improved(
    basis: EnclosedBasis, improve: Callable[[EnclosedBasis], bool]
) -> EnclosedBasis | None:
    """Call `improve` until it says that it is done, and every top is accurate.

    If balls cannot get that far, as at a tie, None is returned, and `basis.nodes` is left at the
    last nodes that were reached.
    """
    found: EnclosedBasis | None = basis
    for _ in range(ROUNDS):
        if found is None:
            break
        with balls.precision(min(max(_accuracies(found)) + 2 * GUARD, found.precision)):
            is_done = improve(found)
        basis.nodes, least = found.nodes, min(_accuracies(found))
        # After many moves, the checker may need another precision than the start did.
        if is_done and least >= WANTED and 4 * found.exchanges <= len(found.nodes):
            return found
        if found.exchanges == 0 or (not is_done and least >= ACCURACY):
            break
        more = found.precision // 4 if least <= GUARD else 0
        found = enclosed(found.axis, found.nodes, min(found.precision + more, 4 * basis.precision))
    return None
