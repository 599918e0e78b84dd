"""The law with the most mass at one point t. It is also the worst case of S >= t and of S <= t.

Its nodes are t and, reading away from t, adjacent pairs, with an unpaired node only at 0 or n.
Every such pattern bounds the mass at t from above. Moving one pair to its best place, however far,
lowers that bound, and near the optimum a sweep of such moves is a Newton step.
"""

from flint import fmpq

from polycert.provers.tails.axis import Axis
from polycert.provers.tails.basis import Nodes
from polycert.provers.tails.gauss_quadrature import free_atoms
from polycert_checker.rules.tails.interpolant import Value


def _spread_pairs(atoms: list[fmpq], first: int, last: int) -> list[int]:
    """Disjoint pairs of adjacent integers of first..last, nearest to the increasing atoms."""
    pools: list[tuple[fmpq, int]] = []
    for rank, atom in enumerate(atoms):
        start, size = atom - 2 * rank, 1
        while pools and pools[-1][0] > start:
            other, other_size = pools.pop()
            start = (start * size + other * other_size) / (size + other_size)
            size += other_size
        pools.append((start, size))
    nodes: list[int] = []
    for start, size in pools:
        lowest = len(nodes) + min(max(int(start.floor()), first), last + 1 - 2 * len(atoms))
        nodes += range(lowest, lowest + 2 * size)
    return nodes


def start(axis: Axis, k: int, t: int) -> list[int]:
    """k + 1 nodes in the pattern, near those of the Gauss-Radau rule through t."""
    n, low, starts = axis.n, axis.first, []
    for ends in ({n}, {low}) if k % 2 else (set(), {low, n}):
        count, first, last = (k - len(ends)) // 2, low + (low in ends), n - (n in ends)
        room_below, room_above = (t - first) // 2, (last - t) // 2
        if t in ends or not 0 <= count <= room_below + room_above:
            continue
        atoms = free_atoms(axis, count, t, ends)
        if atoms is None:
            atoms, overshoot = free_atoms(axis, count, n + 1, ends) or [n * axis.p] * count, fmpq(n)
        else:
            overshoot = max([fmpq(0), *(max(low - atom, atom - n) for atom in atoms)])
        below = min(max(sum(atom < t for atom in atoms), count - room_above), room_below)
        nodes = _spread_pairs(atoms[:below], first, t - 1) + _spread_pairs(
            atoms[below:], t + 1, last
        )
        starts.append((overshoot, sorted([*nodes, t, *ends])))
        if overshoot == 0:
            break
    return min(starts)[1]


def _free_cell(basis: Nodes[Value], point: int, step: int, vacated: set[int]) -> int:
    """The first integer from `point` on that is no node or is vacated; it may be outside 0..n."""
    while point in basis and point not in vacated:
        point += step
    return point


def _move(basis: Nodes[Value], index: int, t: int) -> None:
    """Put the node at `index`, with its partner if it has one, where the bound is least."""
    nodes, n, centre = basis.nodes, basis.n, basis.index(t)
    outward = 1 if index > centre else -1
    partner = index + outward if (index - centre) % 2 else index - outward
    if not 0 <= partner < len(nodes):
        partner = len(nodes) - 1 - index if len(nodes) % 2 else index
    old = {nodes[index], nodes[partner]}
    first, last = (
        _free_cell(basis, basis.axis.first, 1, old | {t}),
        _free_cell(basis, n, -1, old | {t}),
    )
    if len(old) == 1:
        basis.exchange(nodes[index], first if outward > 0 else last)
        return
    best = basis.balance_point(min(old), max(old))
    if best is None or not first <= best < last:
        basis.replace(old, {first, last})
    else:
        basis.replace(old, {_free_cell(basis, best, -1, old), _free_cell(basis, best + 1, 1, old)})


def settle(basis: Nodes[Value], t: int) -> bool:
    """Move nodes in the pattern until no weight is seen to be negative, for k < n and 0 < p < 1."""
    while not basis.is_law():
        for index in range(len(basis.nodes)):
            if basis.is_negative(index):
                _move(basis, index, t)
    return True
