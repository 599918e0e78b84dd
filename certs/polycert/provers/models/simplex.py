"""The largest probability of an event under kwise(n, k, bias), by the primal simplex method.

Pivots run in floating point of some hundred bits, from the worst case without bias. The last basis
is then solved exactly. Columns come from a pool of points, to which the sandwich's dips are added.
"""

from bisect import bisect_right
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import pairwise
from math import comb, isqrt

from flint import arb, arb_mat, fmpq, fmpq_poly

from polycert.numerics.rounding import rarity
from polycert.provers.models.bases import (
    Basis,
    Solution,
    parity_counts,
    parity_means,
    row_scales,
    solution_of,
)
from polycert.provers.models.dual import tightened
from polycert.provers.tails.optimum import optimum
from polycert.search import Unproved
from polycert_checker import limits
from polycert_checker.numbers import balls, roots
from polycert_checker.rules.models.biased import Biased, krawtchouk
from polycert_checker.rules.tails.events import Runs, contains

# Up to this many points for each row, the pool is all of 0..n.
WHOLE_POOL = 6
# Pivots whose changes to the inverse are kept apart, to be added in one matrix product.
BATCH = 24
# A larger k is first solved at this order. Up to FEW_BITS bits, dual pivots lead on from there.
FIRST_ORDER, FEW_BITS = 32, 1024
LARGEST_ORDER = 256  # for primal pivots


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
        self.sizes = parity_counts(self.n, self.k)
        self.scales = row_scales(self.bias, self.sizes)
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
            column = parity_means(self.n, self.sizes, point)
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
        return points


def _first_pool(n: int, k: int) -> set[int]:
    """A grid that is even near the middle, and thins out towards both ends."""
    offsets, stride = [0], isqrt(n // k) // 2 + 1
    while offsets[-1] < n // 2:
        offsets.append(offsets[-1] + max(stride, offsets[-1] // min(k, 8) + 1))
    return {min(max(n // 2 + side * offset, 0), n) for offset in offsets for side in (-1, 1)}


def _primal(model: Biased, runs: Runs, accuracy: int) -> Basis:
    (n, k, _), unbiased = model.bits, optimum(model.bits, runs)
    start = {x: unbiased.law.get(x, fmpq(0)) for x in unbiased.points or range(n + 1)}
    simplex = _Simplex(model, runs, start, accuracy)
    if n <= WHOLE_POOL * (k + 1) or k == 0:
        simplex.optimise(list(range(n + 1) if k else start))
    else:
        kappas = list(krawtchouk(n, k))
        simplex.optimise(sorted(_first_pool(n, k) | simplex.dips(kappas)))
        while simplex.optimise(sorted(simplex.dips(kappas))):
            pass
    return Basis([x for x in simplex.basis if x >= 0], simplex.levels)


def at_order(model: Biased, order: int) -> Biased:
    return model._replace(bits=model.bits._replace(k=order))


def _precision(model: Biased, runs: Runs, order: int, effort: int) -> tuple[int, int]:
    """The bits to which signs are trusted, and those to work with, if rows up to `order` hold."""
    spread = comb(model.bits.n, min(order, model.bits.n // 2)).bit_length()
    rare = rarity(model.bias if model.bias > 0 else optimum(model.bits, runs).value)
    accuracy = effort * (100 + max(spread, min(rare, 4 * spread)))
    return accuracy, accuracy + spread + 128


def _by_primal(model: Biased, runs: Runs, effort: int) -> Basis:
    accuracy, working = _precision(model, runs, model.bits.k, effort)
    with balls.precision(working):
        return _primal(model, runs, accuracy)


def _bases(model: Biased, runs: Runs, effort: int) -> Iterator[Basis]:
    """Each has a sandwich above the indicator, so the first whose weights are a law is the best."""
    n, k, _ = model.bits
    if k > LARGEST_ORDER and n > FEW_BITS:
        return
    # With a bias this large, most high orders add nothing.
    if k > FIRST_ORDER and model.bias**2 * comb(n, min(n // 4, 48)) >= 1:
        yield (first := _by_primal(at_order(model, FIRST_ORDER), runs, effort))
        if n <= FEW_BITS and effort == 1:
            accuracy, working = _precision(model, runs, FIRST_ORDER, effort)
            with balls.precision(working):
                found = tightened(model, runs, first, accuracy)
            yield from [found] if found else []
    if k <= LARGEST_ORDER:
        yield _by_primal(model, runs, effort)


@lru_cache(maxsize=64)
def solved(model: Biased, event: tuple[tuple[int, int], ...]) -> Solution | None:
    """None if k is beyond reach."""
    for effort in (1, 3, 9):
        with suppress(ArithmeticError):  # a singular basis, from too few bits
            for basis in _bases(model, list(event), effort):
                if solution := solution_of(model, list(event), basis):
                    return solution
        if model.bits.k > LARGEST_ORDER:
            break
    return None


def solve(model: Biased, event: tuple[tuple[int, int], ...]) -> Solution:
    if (solution := solved(model, event)) is None:
        raise Unproved("the linear program for this bias was not solved; try a smaller k")
    return solution
