"""Sums of log-concave masses, in time that grows with the logarithm of their number."""

from collections.abc import Callable, Iterator
from math import prod
from typing import NamedTuple

from flint import arb, arb_series, fmpq, fmpq_poly

from polycert_checker import limits
from polycert_checker.numbers import balls
from polycert_checker.numbers.patterns import Real

STRIDE = 24  # terms between two looks at what is left


class Masses(NamedTuple):
    """m(j) > 0 on first..last, proportional to rate^j / (Π (a + j)! · Π (b - j)!).

    Every a + j and b - j is at least 0 there, so m(j + 1)/m(j) does not rise with j.
    """

    at: Callable[[int], Real]
    rate: Real
    rising: list[fmpq]  # each a
    falling: list[fmpq]  # each b

    def mirrored(self) -> "Masses":
        return Masses(lambda j: self.at(-j), 1 / self.rate, self.falling, self.rising)

    def ratio(self, j: int) -> Real:
        return self.rate * prod(b - j for b in self.falling) / prod(a + j + 1 for a in self.rising)

    def onward(self, j: int, exactly: bool = False) -> Iterator[Real]:
        """m(j), m(j + 1), and so on. The caller pays, and stops at the end of the support."""
        one = fmpq_poly([1])
        top = prod((fmpq_poly([b, -1]) for b in self.falling), start=one)
        bottom = prod((fmpq_poly([a + 1, 1]) for a in self.rising), start=one)
        mass, rate = self.at(j), self.rate * bottom.denom() / top.denom()
        if not exactly:
            mass, rate = balls.ball(mass), balls.ball(rate)
        above, below = top.numer(), bottom.numer()
        while True:
            yield mass
            mass = mass * rate * above(j) / below(j)
            j += 1

    def total(self, first: int, last: int | None, bits: int) -> Real:
        """The sum over first..last, to about `bits` bits. It is quick if the masses fall there."""
        if last is not None and last < first:
            return fmpq(0)
        if last is not None and not (self.rising or self.falling) and self.rate == 1:
            return self.at(first) * (last - first + 1)
        if last is not None and last - first < bits // 2 - 16:
            balls.spend(400 * (last - first))
            run = zip(range(first, last + 1), self.onward(first, exactly=True), strict=False)
            return sum((mass for _, mass in run), fmpq(0))
        total, j, terms, order = arb(0), first, self.onward(first), bits // 2 + 50
        while last is None or j <= last:
            balls.spend(20 * STRIDE)
            mass, ratio = next(terms), balls.ball(self.ratio(j))
            if is_negligible(rest := geometric(mass, ratio), total, bits):
                return total + balls.between(0, rest)
            reach = self._smooth_reach(j, ratio, least=8 * order)
            if reach and (last is None or last - j > 2 * STRIDE):
                reach = reach if last is None else min(reach, (last - j) // 2)
                total += self._block(j + reach, reach, order)
                j += 2 * reach + 1
                terms = self.onward(j)
            else:
                count = STRIDE if last is None else min(STRIDE, last - j + 1)
                total += sum([next(terms) for _ in range(count - 1)], mass)
                j += count
        return total

    def _arguments(self, j: int) -> list[fmpq]:
        return [a + j for a in self.rising] + [b - j for b in self.falling]

    def _smooth_reach(self, j: int, ratio: arb, least: int) -> int:
        """Half the length of a block from j on which log m changes little; 0 if below `least`."""
        if min(arguments := self._arguments(j)) < least**2:
            return 0
        deviation = (1 / sum((1 / each for each in arguments), fmpq(0))).floor().isqrt()
        steepness = max(balls.upper(abs(1 - ratio)), fmpq(1, deviation))
        reach = min(deviation, (8 / steepness).floor(), (min(arguments) / 16).floor())
        return int(reach) if reach >= least else 0

    def _block(self, centre: int, reach: int, order: int) -> arb:
        """The sum over centre ± reach, by the Taylor polynomial of m(centre + t) in t.

        Let g(t) = log(m(centre + t)/m(centre)), and R = 4·reach. Each factorial's argument A is at
        least 2R, so on the complex disc |t| <= R its share of |g''| is at most 2/A. That bounds
        |exp(g)| on the disc by some M, and by Cauchy the k-th term within the block by M/4^k.
        """
        balls.spend(5 * order**2 * (1 + len(arguments := self._arguments(centre))))
        signs = [1] * len(self.rising) + [-1] * len(self.falling)
        with balls.precision(balls.bits(), order):
            logarithm = arb_series([0, balls.ball(self.rate).log()], prec=order)
            for argument, sign in zip(arguments, signs, strict=True):
                logarithm -= arb_series([arb(argument + 1), sign], prec=order).lgamma()
            series = arb_series([0, *logarithm.coeffs()[1:]], prec=logarithm.prec).exp()
        if series.prec < order:
            raise limits.reached("degree")
        radius = 4 * reach
        size = abs(logarithm[1]) * radius + sum(radius**2 / each for each in arguments)
        error = (2 * reach + 1) * size.exp() * 2 / arb(4) ** order
        end = arb(reach + 1)
        # The sum of t^k over the block is 0 for odd k, and else 2·B_(k+1)(reach + 1)/(k + 1).
        terms = (2 * series[k] * end.bernoulli_poly(k + 1) / (k + 1) for k in range(0, order, 2))
        return sum(terms, error * arb(0, 1)) * self.at(centre)


def geometric(first: Real, ratio: arb) -> arb:
    """The sum of first·ratio^k over k >= 0, or nan if it is not shown to converge."""
    return first / (1 - ratio) if ratio < 1 else arb.nan()


def is_negligible(rest: arb, total: arb, bits: int) -> bool:
    return rest.is_finite() and rest.abs_upper() <= total.abs_upper() * arb((1, -bits))
