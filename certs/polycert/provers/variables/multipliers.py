"""Lagrange multipliers on a box: weights that make a sum of gaps as flat as it can be."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import combinations, islice
from math import exp, hypot
from operator import mul

from flint import arb, arb_mat

from polycert.numerics.descent import Height, nelder_mead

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


def central_weights(rows: Sequence[Sequence[float]]) -> tuple[list[float], float]:
    """Positive weights whose sum of each row is as safely positive as can be, and that margin.

    A row holds the gaps' values at one point. The first weight is 1.
    """
    count = len(rows[0])
    sizes = [max(abs(row[k]) for row in rows) or 1.0 for k in range(count)]
    scaled = [[value / size for value, size in zip(row, sizes, strict=True)] for row in rows]
    units = [[value / length for value in row] for row in scaled if (length := hypot(*row))]
    walls = [*units, *([float(j == k) for j in range(count)] for k in range(count))]

    def weights(logarithms: list[float]) -> list[float]:
        return [1.0, *(exp(min(max(each, -60), 60)) for each in logarithms)]

    def height(logarithms: list[float]) -> Height:
        trial = weights(logarithms)
        return (-min(sum(map(mul, trial, wall)) for wall in walls) / hypot(*trial),)

    best = [0.0] * (count - 1)
    for size in (1.0, 0.01):  # a fresh simplex gets past a ridge
        *_, ((lowest,), best) = islice(nelder_mead(height, best, [size] * len(best)), 40 * count)
    return [w * sizes[0] / size for w, size in zip(weights(best), sizes, strict=True)], -lowest
