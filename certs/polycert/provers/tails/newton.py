"""Newton's method on the atoms of a law, which saves the simplex method all its fine pivots.

An atom inside a run is a pair of adjacent nodes, which the moments place, or a single node, which
is free. Moving a single s by δ moves a pair at y by δ·top(s)/(top'(y)·(y - s)), and the best moves
minimise Σ weight·(interpolant - indicator) over the atoms, to second order.
"""

from flint import arb, arb_mat, fmpz

from polycert.provers.tails.basis import Basis
from polycert.provers.tails.sketch import Sketch
from polycert_checker.arithmetic import balls
from polycert_checker.tails.events import contains
from polycert_checker.tails.statement import Bits

SWEEPS = 8
STEPS = 12
Pair = tuple[int, int]


def balanced(bits: Bits, fixed: set[int], cells: list[int]) -> Basis | None:
    """A law on the `fixed` nodes and on pairs that start as (cell, cell + 1), if one is near."""
    nodes, cells = sorted({*fixed, *cells, *(cell + 1 for cell in cells)}), list(cells)
    if len(nodes) != bits.k + 1 or nodes[0] < 0 or nodes[-1] > bits.n:
        return None
    basis = Basis(bits.n, bits.p, nodes)
    for _ in range(SWEEPS):
        for rank, cell in enumerate(cells):
            best, old = basis.balance_point(cell, cell + 1), {cell, cell + 1}
            if best is None or not 0 <= best < bits.n:
                return None
            if not any(node in basis for node in {best, best + 1} - old):
                basis.replace(old, {best, best + 1})
                cells[rank] = best
        if basis.is_law():
            return basis
    return None


def _shape(basis: Basis, sketch: Sketch, grid: int) -> tuple[set[int], list[Pair], list[int]]:
    """The nodes at the edge of a run, the pairs no wider than `grid`, and the free singles."""
    edges, pairs, singles, pending = set(), [], [], basis.nodes[::-1]
    while pending:
        node = pending.pop()
        levels = {contains(sketch.runs, node + offset) for offset in (-1, 0, 1)}
        if pending and pending[-1] - node <= grid:
            pairs.append((node, pending.pop()))
        elif len(levels) > 1 or node in (0, basis.n):
            edges.add(node)
        else:
            singles.append(node)
    return edges, pairs, singles


def _step(basis: Basis, sketch: Sketch, pairs: list[Pair], singles: list[int]) -> list[int] | None:
    """The next places of the pairs and then the singles, or None if the model is not convex."""
    top = {node: arb(value) for node, value in zip(basis.nodes, basis.tops, strict=True)}
    omega_slope, slope = sketch.omega.derivative(), sketch.scaled.derivative()
    bend = slope.derivative()
    places, masses, rows = [], [], []
    for left, right in pairs:
        if (place := basis.balance_point(left, right)) is None or place in singles:
            return None
        rise = arb(basis.tops[basis.index(right)] - basis.tops[basis.index(left)])
        places.append(place)
        masses.append(-rise / omega_slope(left - sketch.centre))
        rows.append([top[s] * (right - left) / (rise * (place - s)) for s in singles])
    for single in singles:
        places.append(single)
        masses.append(top[single] / omega_slope(single - sketch.centre))
        rows.append([arb(int(other == single)) for other in singles])
    if not singles:
        return places
    offsets = [place - sketch.centre for place in places]
    bends = [mass * bend(y) for mass, y in zip(masses, offsets, strict=True)]
    if not all(each > 0 for each in bends):
        return None
    moves = arb_mat(rows)
    weighted = arb_mat(
        [[each * entry for entry in row] for each, row in zip(bends, rows, strict=True)]
    )
    pulls = arb_mat([[mass * slope(y)] for mass, y in zip(masses, offsets, strict=True)])
    across = moves.transpose()
    shifts = (moves * (across * weighted).solve(across * pulls, nonstop=True)).entries()
    if not all(abs(shift) < fmpz(basis.n) for shift in shifts):
        return None
    return [y - int(balls.midpoint(shift).round()) for y, shift in zip(places, shifts, strict=True)]


def jump(bits: Bits, basis: Basis, sketch: Sketch, grid: int) -> Basis | None:
    """The best law of the same shape as one that is best on a grid, if the steps converge."""
    edges, pairs, singles = _shape(basis, sketch, grid)
    places, previous = [left for left, _ in pairs] + singles, bits.n
    levels = [contains(sketch.runs, place) for place in places]
    for _ in range(STEPS):
        with balls.precision(2 * bits.n.bit_length() + 128):
            moved = _step(basis, sketch, pairs, singles)
        if not moved or levels != [contains(sketch.runs, place) for place in moved]:
            return None
        stride = max(abs(new - old) for new, old in zip(moved, places, strict=True))
        cells, singles = moved[: len(pairs)], moved[len(pairs) :]
        if stride <= 4 or stride >= previous:
            return balanced(bits, {*edges, *singles}, cells) if stride < grid else None
        places, previous, pairs = moved, stride, [(cell, cell + 1) for cell in cells]
        nodes = sorted({*edges, *singles, *(node for pair in pairs for node in pair)})
        if len(nodes) != bits.k + 1:
            return None
        basis = Basis(bits.n, bits.p, nodes)
        sketch = Sketch(nodes, sketch.runs, bits.n, sketch.accuracy)
    return None
