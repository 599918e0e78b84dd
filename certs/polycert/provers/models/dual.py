"""From the best basis for a low order to the best for k, by the dual simplex method on all of 0..n.

Unless the bias is tiny, only rows near 0 and near n ever hold, so the basis stays far below k.
"""

from functools import cache
from random import Random

from flint import arb, arb_mat

from polycert.provers.models.bases import Basis, parity_counts, parity_means, row_scales
from polycert_checker import limits
from polycert_checker.rules.models.biased import Biased
from polycert_checker.rules.tails.events import Runs, contains

PIVOTS = 800
CANDIDATES = 16  # of the rows that are most broken, among which the steepest is chosen


class _Dual:
    """Rows are divided by their scales. The inverse has a row for each point of the basis."""

    def __init__(self, model: Biased, runs: Runs, start: Basis, accuracy: int) -> None:
        (n, k, _), bias = model.bits, arb(model.bias)
        counts, self.tolerance = parity_counts(n, n), arb(2) ** -accuracy
        scales = [arb(1), *row_scales(bias, counts[1 : k + 1])]
        # One table serves both ways, as κ_j(x) = κ_x(j).
        means = cache(lambda index: parity_means(n, counts, index))
        self.row = cache(lambda j: [(mean / scales[j]).mid() for mean in means(j)])
        self.column = cache(
            lambda x: [(a / b).mid() for a, b in zip(means(x), scales, strict=False)]
        )
        self.reach = [(bias / scale).mid() for scale in scales]
        # Ties make the method stall. They are broken by far less than any true difference.
        random, nudge = Random(0), arb(2) ** -(2 * accuracy // 3)
        self.costs = [
            (int(contains(runs, x)) - nudge * (x not in start.points) * (1 + random.random())).mid()
            for x in range(n + 1)
        ]
        self.points, self.levels = list(start.points), dict(start.levels)
        matrix = arb_mat([[self.row(j)[x] for x in self.points] for j in (0, *self.levels)])
        identity = arb_mat(len(self.points), len(self.points), 1)
        self.inverse = matrix.solve(identity, algorithm="approx").mid()

    def leaving(self) -> tuple[int, int, list[arb]] | None:
        """The steepest broken bound: a place in `points` and 0, or a row and its new level.

        With it comes how that weight or mean depends on the rows that are held.
        """
        held = [[arb(1)], *([level * self.reach[j]] for j, level in self.levels.items())]
        weights = (self.inverse * arb_mat(held)).mid().transpose()
        means = (weights * arb_mat([self.column(x) for x in self.points])).mid().entries()
        excess = [
            ((abs(mean) - self.reach[j]).mid(), j)
            for j, mean in enumerate(means)
            if j and j not in self.levels
        ]
        broken = sorted(each for each in excess if each[0] > self.tolerance)[-CANDIDATES:]
        offers = []
        for place, weight in enumerate(weights.entries()):
            if weight < -self.tolerance:
                rates = arb_mat([[self.inverse[place, j] for j in range(len(held))]])
                offers.append((weight * weight / _square(rates), place, 0, rates))
        for over, j in broken:
            rates = (arb_mat([[self.column(x)[j] for x in self.points]]) * self.inverse).mid()
            offers.append((over * over / (1 + _square(rates)), j, 1 if means[j] > 0 else -1, rates))
        if not offers:
            return None
        _, index, level, rates = max(offers, key=lambda offer: offer[0].mid())
        return index, level, rates.entries()

    def entering(self, rates: list[arb]) -> int:
        """The point x, or -j for a held row, that lifts the leaving variable at the least cost."""
        costs = arb_mat([[self.costs[x] if x >= 0 else 0 for x in self.points]])
        prices = (costs * self.inverse).mid().entries()
        table = arb_mat([self.row(j) for j in (0, *self.levels)])
        heights, falls = (arb_mat([prices, rates]) * table).mid().tolist()
        offers = [
            (height - cost, -fall, x)
            for x, (height, cost, fall) in enumerate(zip(heights, self.costs, falls, strict=True))
            if fall < -self.tolerance and x not in self.points
        ]
        offers += [
            (abs(price), abs(rate), -j)
            for (j, level), price, rate in zip(
                self.levels.items(), prices[1:], rates[1:], strict=True
            )
            if abs(rate) > self.tolerance and not rate * level > 0
        ]
        if not offers:
            raise ArithmeticError
        return min(
            ((gap / rate).mid() if gap > self.tolerance else arb(0), (-rate).mid(), variable)
            for gap, rate, variable in offers
        )[2]

    def pivot(self, index: int, level: int, rates: list[arb]) -> None:
        limits.spend(len(self.points) * len(self.costs) // 2)
        if level:  # the row joins, with its slack as a last basic variable
            self.points.append(-index)
            self.levels[index], index, rates = level, len(rates), [*rates, arb(-1)]
            self.inverse = arb_mat([*([*row, arb(0)] for row in self.inverse.tolist()), rates])
        variable = self.entering([-rate for rate in rates] if level > 0 else rates)
        rows = [0, *self.levels]
        column = [[self.column(variable)[j] if variable >= 0 else -(j == -variable)] for j in rows]
        direction = (self.inverse * arb_mat(column)).mid()
        row = (arb_mat([rates]) / direction[index, 0]).mid()
        direction[index, 0] -= 1
        self.inverse, self.points[index] = (self.inverse - direction * row).mid(), variable
        if variable < 0:  # a row whose slack is basic is dropped
            freed, kept = rows.index(-variable), self.inverse.tolist()
            del self.levels[-variable], self.points[index], kept[index]
            self.inverse = arb_mat([row[:freed] + row[freed + 1 :] for row in kept])


def _square(row: arb_mat) -> arb:
    return (row * row.transpose())[0, 0]


def tightened(model: Biased, runs: Runs, start: Basis, accuracy: int) -> Basis | None:
    """None if it takes too many pivots."""
    dual = _Dual(model, runs, start, accuracy)
    for _ in range(PIVOTS):
        if (leaving := dual.leaving()) is None:
            return Basis(dual.points, dual.levels)
        dual.pivot(*leaving)
    return None
