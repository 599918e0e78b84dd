"""Newton's method on the atoms of a law, which saves the simplex method all its fine pivots.

An atom inside a run is a pair of adjacent nodes, which the moments place, or a single node, which
is free. Moving a single s by δ moves a pair at y by δ·top(s)/(top'(y)·(y - s)), and the best moves
minimise Σ weight·(interpolant - indicator) over the atoms, to second order. An atom far out, at y,
has a weight of order y^-k, and the same holds of it in terms of 1/y and the interpolant over y^k.
"""

from collections.abc import Iterator

from flint import arb, arb_mat

from polycert.numerics.rounding import to_multiple
from polycert.provers.tails.axis import Axis
from polycert.provers.tails.basis import Basis, Nodes
from polycert.provers.tails.fixed_point_interpolant import FixedPointInterpolant
from polycert_checker.numbers import balls
from polycert_checker.rules.tails.binomial import vanishing
from polycert_checker.rules.tails.interpolant import Value
from polycert_checker.rules.tails.statement import Bits

SWEEPS = 8
STEPS = 12
NOISE = 4096  # steps this short may stop shrinking, as atoms are rounded to integers
Pair = tuple[int, int]


def paired(bits: Bits, fixed: set[int], cells: list[int]) -> list[int] | None:
    """The `fixed` nodes and the pairs (cell, cell + 1), if they are k + 1 integers of 0..n."""
    nodes = sorted({*fixed, *cells, *(cell + 1 for cell in cells)})
    return nodes if len(nodes) == bits.k + 1 and nodes[0] >= 0 and nodes[-1] <= bits.n else None


def balance(basis: Nodes[Value], cells: list[int]) -> bool:
    """Move the pairs that start at these cells, in place. True if that has made a law."""
    for _ in range(SWEEPS):
        for rank, cell in enumerate(cells):
            best, old = basis.balance_point(cell, cell + 1), {cell, cell + 1}
            if best is None or not 0 <= best < basis.n:
                return False
            if not any(node in basis for node in {best, best + 1} - old):
                basis.replace(old, {best, best + 1})
                cells[rank] = best
        if basis.is_law():
            return True
    return False


def balanced(bits: Bits, fixed: set[int], cells: list[int]) -> Basis | None:
    """A law on the `fixed` nodes and on pairs that start as (cell, cell + 1), if one is near."""
    if (nodes := paired(bits, fixed, cells)) is None:
        return None
    basis = Basis(Axis(bits.n, bits.p), nodes)
    return basis if balance(basis, list(cells)) else None


def _shape(
    basis: Basis, interpolant: FixedPointInterpolant, grid: int
) -> tuple[set[int], list[Pair], list[int]]:
    """The nodes at the edge of a run, the pairs no wider than `grid`, and the free singles."""
    edges, pairs, singles, pending = set(), [], [], basis.nodes[::-1]
    width = 2 * grid if grid > 1 else 1
    while pending:
        node = pending.pop()
        inside = interpolant.has_one_level(node - 1, node) and interpolant.has_one_level(
            node, node + 1
        )
        if pending and interpolant.distance(node, pending[-1]) <= width:
            pairs.append((node, pending.pop()))
        elif not inside or node in (0, basis.n):
            edges.add(node)
        else:
            singles.append(node)
    return edges, pairs, singles


def _rows(basis: Basis, pairs: list[Pair], places: list[int], singles: list[int]) -> arb_mat:
    """How far each atom moves, for each step of each single."""
    top = dict(zip(basis.nodes, basis.tops, strict=True))
    rows = []
    for (left, right), place in zip(pairs, places, strict=False):
        run = arb(right - left) / (top[right] - top[left])
        rows.append([run * top[single] / (place - single) for single in singles])
    return arb_mat(rows + [[int(other == single) for other in singles] for single in singles])


def _masses(
    basis: Basis, interpolant: FixedPointInterpolant, atoms: list[Pair], places: list[int]
) -> Iterator[arb]:
    """The weight of each atom, up to one positive factor. A single is the pair (s, s)."""
    top = dict(zip(basis.nodes, basis.tops, strict=True))
    for (left, right), place in zip(atoms, places, strict=True):
        others = interpolant.omega // vanishing(
            [node - interpolant.centre for node in {left, right}]
        )
        mean = arb(top[left]) if left == right else arb(top[right] - top[left]) / (right - left)
        yield mean / others(place - interpolant.centre)


def _step(
    basis: Basis, interpolant: FixedPointInterpolant, pairs: list[Pair], singles: list[int]
) -> list[int] | None:
    """The next places of the pairs and then the singles, or None if the model is not convex."""
    balances = [basis.balance_point(left, right) for left, right in pairs]
    places = [place for place in balances if place is not None] + singles
    if len(set(places)) < len(pairs) + len(singles):
        return None
    if not singles:
        return places
    k, centre, slope = len(basis.nodes) - 1, interpolant.centre, interpolant.scaled.derivative()
    bend, pulls, bends = slope.derivative(), [], []
    masses = _masses(basis, interpolant, pairs + [(single, single) for single in singles], places)
    for place, mass in zip(places, masses, strict=True):
        y = place - centre
        first, second = arb(slope(y)), arb(bend(y))
        if interpolant.is_far(place):
            value = arb(interpolant.slack(place)) / y
            first, second = first - k * value, second - (k - 1) * (2 * first - k * value) / y
        pulls.append([mass * first])
        bends.append(mass * second)
    if not all(each > 0 for each in bends):
        return None
    moves = _rows(basis, pairs, places, singles)
    across = moves.transpose()
    weighted = [[each * x for x in row] for each, row in zip(bends, moves.tolist(), strict=True)]
    best = (across * arb_mat(weighted)).solve(across * arb_mat(pulls), nonstop=True)
    moved = []
    for place, shift in zip(places, (moves * best).entries(), strict=True):
        y = place - centre
        target = centre + (y * y / (y + shift) if interpolant.is_far(place) else y - shift)
        if not 0 < target < basis.n:
            return None
        moved.append(int(to_multiple(target)))
    return moved


def jump(bits: Bits, basis: Basis, interpolant: FixedPointInterpolant, grid: int) -> Basis | None:
    """The best law of the same shape as one whose pairs are `grid` wide, if the steps converge."""
    edges, pairs, singles = _shape(basis, interpolant, grid)
    places, previous = [left for left, _ in pairs] + singles, bits.n
    for _ in range(STEPS):
        with balls.precision(2 * bits.n.bit_length() + 128):
            moved = _step(basis, interpolant, pairs, singles)
        if not moved or not all(map(interpolant.has_one_level, moved, places)):
            return None
        stride = max(map(interpolant.distance, moved, places))
        cells, singles = moved[: len(pairs)], moved[len(pairs) :]
        if stride <= 4 or stride >= previous:
            return balanced(bits, {*edges, *singles}, cells) if stride < max(grid, NOISE) else None
        places, previous, pairs = moved, stride, [(cell, cell + 1) for cell in cells]
        nodes = sorted({*edges, *singles, *(node for pair in pairs for node in pair)})
        if len(nodes) != bits.k + 1:
            return None
        basis = Basis(Axis(bits.n, bits.p), nodes)
        interpolant = FixedPointInterpolant(bits, nodes, interpolant.runs, interpolant.accuracy)
    return None
