"""A basis of the linear program for kwise(n, k, bias), and its exact solution.

Row 0 says that the weights add up to 1, and row j that E κ_j equals a slack within ±bias.
"""

from math import comb
from typing import NamedTuple

from flint import arb, fmpq, fmpq_mat, fmpz, fmpz_mat

from polycert_checker.rules.models.biased import Biased
from polycert_checker.rules.tails.events import Runs, contains
from polycert_checker.rules.tails.exhibited_laws import mass


class Basis(NamedTuple):
    """The points that carry weight, and one row fewer whose slack is held at level·bias."""

    points: list[int]
    levels: dict[int, int]


class Solution(NamedTuple):
    """The worst case and the best sandwich Σ coefficients[j]·κ_j. Both give `value`."""

    value: fmpq
    law: dict[int, fmpq]
    coefficients: list[fmpq]


def parity_counts(n: int, k: int) -> list[fmpz]:
    return [fmpz(comb(n, j)) for j in range(k + 1)]


def parity_sums(n: int, k: int, point: int) -> list[int]:
    """K_0 to K_k at a point, where K_j = C(n, j)·κ_j."""
    values = [0, 1]
    for j in range(k):
        values.append(((n - 2 * point) * values[-1] - (n - j + 1) * values[-2]) // (j + 1))
    return values[1:]


def parity_means(n: int, counts: list[fmpz], point: int) -> list[arb]:
    sums = zip(parity_sums(n, len(counts) - 1, point), counts, strict=True)
    return [(arb(top) / bottom).mid() for top, bottom in sums]


def row_scales(bias: arb, counts: list[fmpz]) -> list[arb]:
    """How far each row's mean can usefully move, which puts the rows on one scale."""
    return [(bias + arb(count).rsqrt()).mid() for count in counts]


def solution_of(model: Biased, runs: Runs, basis: Basis) -> Solution | None:
    """None unless its weights are a law of the model."""
    (n, k, _), bias = model
    points, rows, counts = sorted(basis.points), [0, *basis.levels], parity_counts(n, k)
    sums = [parity_sums(n, k, x) for x in points]
    matrix = fmpz_mat([[column[j] for column in sums] for j in rows])
    levels = [[fmpq(1)], *([level * bias * counts[j]] for j, level in basis.levels.items())]
    weights = fmpq_mat(matrix).solve(fmpq_mat(levels))
    means = (fmpq_mat(fmpz_mat(sums).transpose()) * weights).entries()
    if min(weights.entries()) < 0 or any(abs(means[j]) > bias * counts[j] for j in range(1, k + 1)):
        return None
    prices = matrix.transpose().solve(fmpz_mat([[int(contains(runs, x))] for x in points]))
    by_row = dict(zip(rows, prices.entries(), strict=True))
    degree = max((j for j in rows if by_row[j] != 0), default=0)
    law = {x: weight for x, weight in zip(points, weights.entries(), strict=True) if weight != 0}
    coefficients = [by_row.get(j, fmpq(0)) * counts[j] for j in range(degree + 1)]
    return Solution(mass(law, runs), law, coefficients)
