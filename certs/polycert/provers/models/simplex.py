"""The largest probability of an event under kwise(n, k, bias), by the primal simplex method.

Row 0 says that the weights add up to 1, and row j that E κ_j equals a slack within ±bias. Pivots
run in floating point of some hundred bits, from the worst case without bias. The last basis is then
solved exactly. Columns come from a pool of points, to which the dips of the sandwich are added.
"""

from bisect import bisect_right
from functools import lru_cache
from itertools import pairwise
from math import comb, isqrt
from typing import NamedTuple

from flint import arb, arb_mat, fmpq, fmpq_mat, fmpq_poly, fmpz, fmpz_mat

from polycert.provers.models.bounds import rarity
from polycert.provers.tails.optimum import optimum
from polycert.search import Unproved
from polycert_checker import limits
from polycert_checker.arithmetic import balls, roots
from polycert_checker.models.biased import Biased, krawtchouk
from polycert_checker.tails.binomial import total
from polycert_checker.tails.events import Runs, contains

# Up to this many points for each row, the pool is all of 0..n.
WHOLE_POOL = 6
# Pivots whose changes to the inverse are kept apart, to be added in one matrix product.
BATCH = 24


class Solution(NamedTuple):
    """The worst case and the best sandwich Σ coefficients[j]·κ_j. Both give `value`."""

    value: fmpq
    law: dict[int, fmpq]
    coefficients: list[fmpq]


def parity_sums(n: int, k: int, point: int) -> list[int]:
    """K_0 to K_k at a point, where K_j = C(n, j)·κ_j."""
    values = [0, 1]
    for j in range(k):
        values.append(((n - 2 * point) * values[-1] - (n - j + 1) * values[-2]) // (j + 1))
    return values[1:]


class _Inverse:
    """The inverse of the basis, as `base` less a sum of products column·row."""

    def __init__(self, base: arb_mat) -> None:
        self.base = base
        self.updates: list[tuple[arb_mat, arb_mat]] = []

    def times(self, column: arb_mat) -> arb_mat:
        result = self.base * column
        for left, right in self.updates:
            result -= left * (right * column)[0, 0]
        return result.mid()

    def row(self, index: int) -> arb_mat:
        size = self.base.nrows()
        result = arb_mat(1, size, [self.base[index, j] for j in range(size)])
        for left, right in self.updates:
            result -= right * left[index, 0]
        return result.mid()

    def subtract(self, column: arb_mat, row: arb_mat) -> None:
        self.updates.append((column, row))
        if len(self.updates) > min(BATCH, self.base.nrows() // 8):
            columns, rows = (
                arb_mat([x.entries() for x in xs]) for xs in zip(*self.updates, strict=True)
            )
            self.base, self.updates = (self.base - columns.transpose() * rows).mid(), []


class _Simplex:
    """A variable is a point x >= 0, or -j for the slack of row j."""

    def __init__(self, model: Biased, runs: Runs, start: dict[int, fmpq], accuracy: int) -> None:
        (self.n, self.k, _), self.runs = model.bits, runs
        self.bias, self.tolerance = arb(model.bias).mid(), arb(2) ** -accuracy
        self.sizes = [fmpz(comb(self.n, j)) for j in range(self.k + 1)]
        # How far each row's mean can usefully move, which puts the prices on one scale.
        self.scales = [(self.bias + arb(size).rsqrt()).mid() for size in self.sizes]
        self.columns: dict[int, tuple[list[arb], arb]] = {}
        self.basis, self.values = list(start), [arb(weight).mid() for weight in start.values()]
        self.levels = dict.fromkeys(range(1, self.k + 1), 0)  # of the slacks outside the basis
        self.inverse = _Inverse(self._first_inverse().mid())
        costs = arb_mat([[int(contains(runs, x)) for x in self.basis]])
        self.prices = (costs * self.inverse.base).mid()

    def _first_inverse(self) -> arb_mat:
        rows = [self._column(x)[0] for x in self.basis]
        if self.k == self.n:  # the κ_j are orthogonal
            shares = [arb(size) / 2**self.n for size in self.sizes]
            pairs = zip(rows, self.sizes, strict=True)
            return arb_mat([[a * b * c for a, b in zip(r, shares, strict=True)] for r, c in pairs])
        identity = arb_mat(self.k + 1, self.k + 1, 1)
        return arb_mat(rows).transpose().solve(identity, algorithm="approx")

    def _column(self, point: int) -> tuple[list[arb], arb]:
        """The κ_j at a point, and one over their length."""
        if point not in self.columns:
            sums = zip(parity_sums(self.n, self.k, point), self.sizes, strict=True)
            column = [(arb(top) / bottom).mid() for top, bottom in sums]
            scaled = arb_mat([[a / b for a, b in zip(column, self.scales, strict=True)]])
            self.columns[point] = column, (scaled * scaled.transpose())[0, 0].rsqrt().mid()
        return self.columns[point]

    def _leaving(self, change: list[arb], reach: arb | None) -> tuple[int | None, arb]:
        """The first basic variable to meet a bound as `values` fall by a multiple of `change`."""
        leaving, least = None, reach
        for index, (variable, rate) in enumerate(zip(self.basis, change, strict=True)):
            if rate > self.tolerance or (variable < 0 and -rate > self.tolerance):
                bound = 0 if variable >= 0 else -self.bias if rate > 0 else self.bias
                distance = ((self.values[index] - bound) / rate).mid()
                if least is None or distance < least:
                    leaving, least = index, distance
        if least is None:
            raise ArithmeticError
        return leaving, least

    def _enter(self, variable: int, gain: arb) -> None:
        limits.spend((self.k + 10) ** 2 // 4)
        way, start, reach = 1 if gain > 0 else -1, arb(0), None
        if variable < 0:
            column = [arb(-(j == -variable)) for j in range(self.k + 1)]
            start = self.levels[-variable] * self.bias
            reach = (self.bias - way * start).mid()
        else:
            column = self._column(variable)[0]
        direction = self.inverse.times(arb_mat(self.k + 1, 1, column))
        change = (direction * way).entries()
        leaving, distance = self._leaving(change, reach)
        self.values = [(v - distance * c).mid() for v, c in zip(self.values, change, strict=True)]
        if leaving is None:
            self.levels[-variable] = way
            return
        if variable < 0:
            del self.levels[-variable]
        if self.basis[leaving] < 0:
            self.levels[-self.basis[leaving]] = -1 if change[leaving] > 0 else 1
        self.basis[leaving], self.values[leaving] = variable, (start + way * distance).mid()
        row = (self.inverse.row(leaving) / direction[leaving, 0]).mid()
        self.prices = (self.prices + row * gain).mid()
        direction[leaving, 0] -= 1
        self.inverse.subtract(direction.mid(), row)

    def optimise(self, pool: list[int]) -> bool:
        """Pivot until no point of the pool and no slack gains. True if any did."""
        table = arb_mat([self._column(x)[0] for x in pool])
        costs = arb_mat([[int(contains(self.runs, x))] for x in pool])
        moved = False
        while True:
            gains = (costs - table * self.prices.transpose()).mid().entries()
            offers = [
                ((gain * self.columns[x][1]).mid(), x, gain)
                for x, gain in zip(pool, gains, strict=True)
                if gain > self.tolerance
            ]
            prices = self.prices.entries()
            offers += [
                (abs(prices[j] * self.scales[j]).mid(), -j, prices[j])
                for j, level in self.levels.items()
                if abs(prices[j]) > self.tolerance and level != (1 if prices[j] > 0 else -1)
            ]
            if not offers:
                return moved
            self._enter(*max(offers, key=lambda offer: offer[0])[1:])
            moved = True

    def dips(self, kappas: list[fmpq_poly]) -> set[int]:
        """The local minima of the sandwich on 0..n, and the ends of the runs next to each."""
        terms = zip(self.prices.entries(), kappas, strict=True)
        poly = sum(
            (balls.midpoint(c) * kappa for c, kappa in terms if abs(c) > self.tolerance**2),
            fmpq_poly(),
        )
        nodes = [x for x in self.basis if x >= 0]
        slopes = roots.integer_runs(poly(fmpq_poly([1, 1])) - poly, 0, self.n - 1, nodes)
        lows = {
            0,
            self.n,
            *(after[0] for before, after in pairwise(slopes) if before[2] < after[2]),
        }
        points = set(lows)
        for low in lows:
            place = bisect_right(self.runs, low, key=lambda run: run[0])
            points.update(end for run in self.runs[max(place - 1, 0) : place + 1] for end in run)
            # The next dip is likely about halfway to the nearest node.
            nearest = min(nodes, key=lambda node: abs(node - low))
            points.update(low + (nearest - low) * part // 4 for part in (-1, 1))
        return {point for point in points if 0 <= point <= self.n}


def _first_pool(n: int, k: int) -> set[int]:
    """A grid that is even near the middle, and thins out towards both ends."""
    offsets, stride = [0], isqrt(n // k) // 2 + 1
    while offsets[-1] < n // 2:
        offsets.append(offsets[-1] + max(stride, offsets[-1] // min(k, 8) + 1))
    return {min(max(n // 2 + side * offset, 0), n) for offset in offsets for side in (-1, 1)}


def _exact(model: Biased, runs: Runs, simplex: _Simplex) -> Solution | None:
    """The solution of the last basis, if it is a law of the model."""
    (n, k, _), bias, sizes = model.bits, model.bias, simplex.sizes
    points, rows = sorted(x for x in simplex.basis if x >= 0), [0, *simplex.levels]
    sums = [parity_sums(n, k, x) for x in points]
    matrix = fmpz_mat([[column[j] for column in sums] for j in rows])
    levels = [[fmpq(1)], *([level * bias * sizes[j]] for j, level in simplex.levels.items())]
    weights = fmpq_mat(matrix).solve(fmpq_mat(levels))
    means = (fmpq_mat(fmpz_mat(sums).transpose()) * weights).entries()
    if min(weights.entries()) < 0 or any(abs(means[j]) > bias * sizes[j] for j in range(1, k + 1)):
        return None
    prices = matrix.transpose().solve(fmpz_mat([[int(contains(runs, x))] for x in points]))
    by_row = dict(zip(rows, prices.entries(), strict=True))
    degree = max((j for j in rows if by_row[j] != 0), default=0)
    law = {x: weight for x, weight in zip(points, weights.entries(), strict=True) if weight != 0}
    value = total([weight for x, weight in law.items() if contains(runs, x)])
    return Solution(value, law, [by_row.get(j, fmpq(0)) * sizes[j] for j in range(degree + 1)])


@lru_cache(maxsize=64)
def solve(model: Biased, event: tuple[tuple[int, int], ...]) -> Solution:
    (n, k, _), runs = model.bits, list(event)
    unbiased = optimum(model.bits, runs)
    start = {x: unbiased.law.get(x, fmpq(0)) for x in unbiased.points or range(n + 1)}
    spread = comb(n, min(k, n // 2)).bit_length()
    accuracy = 100 + max(spread, min(rarity(max(model.bias, unbiased.value)), 4 * spread))
    for _ in range(3):
        with balls.precision(accuracy + spread + 128):
            simplex = _Simplex(model, runs, start, accuracy)
            try:
                if n <= WHOLE_POOL * (k + 1) or k == 0:
                    simplex.optimise(list(range(n + 1) if k else start))
                else:
                    kappas = list(krawtchouk(n, k))
                    simplex.optimise(sorted(_first_pool(n, k) | simplex.dips(kappas)))
                    while simplex.optimise(sorted(simplex.dips(kappas))):
                        pass
                if solution := _exact(model, runs, simplex):
                    return solution
            except ArithmeticError:  # a singular basis, from too few bits
                pass
        accuracy *= 3
    raise Unproved("the linear program for this bias was not solved; try a smaller k")
