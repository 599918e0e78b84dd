"""Lagrange multipliers on a box: weights that make a sum of gaps as flat as it can be."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import combinations, islice

from flint import arb, arb_mat

MOST_VERTICES = 120
# A gap's value at the centre of the box, and what it gains from there to each upper face.
Plane = Sequence[arb]


def best_weights(planes: Sequence[Plane]) -> tuple[list[arb], arb] | None:
    """Weights that add to 1 and give the planes' sum the greatest least value, and that value.

    At a vertex of this linear program, k + 1 planes cancel their slopes in k directions.
    """
    directions = range(1, len(planes[0]))
    vertices = (
        (chosen, flat)
        for count in range(1, min(len(planes), len(planes[0])))
        for chosen in combinations(range(len(planes)), count + 1)
        for flat in combinations(directions, count)
    )
    best = None
    for chosen, flat in islice(vertices, MOST_VERTICES):
        system = arb_mat([[1] * len(chosen), *([planes[k][j] for k in chosen] for j in flat)])
        with suppress(ZeroDivisionError):
            solution = system.solve(arb_mat([[1], *[[0]] * len(flat)]))
            shares = {k: solution[row, 0] for row, k in enumerate(chosen)}
            if all(share > 0 for share in shares.values()):
                value, *gains = (
                    sum((share * planes[k][j] for k, share in shares.items()), arb(0))
                    for j in range(len(planes[0]))
                )
                least = value - sum(map(abs, gains))
                if best is None or least > best[1]:
                    best = [shares.get(k, arb(0)) for k in range(len(planes))], least
    return best
