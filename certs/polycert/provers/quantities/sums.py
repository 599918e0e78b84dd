"""Means under binom(n, p): exact for a polynomial, and else from the terms that matter."""

from math import isqrt

from polycert.numerics.rounding import approximate
from polycert.provers.quantities.ranges import Estimate
from polycert.search import step
from polycert_checker.errors import Undecided, Unsupported
from polycert_checker.numbers import exact
from polycert_checker.rules.quantities import sums
from polycert_checker.rules.quantities.statement import as_integral
from polycert_grammar.tree import Bind, children


def exact_estimate(mean: Bind) -> Estimate:
    value = sums.exact_mean(mean)
    return Estimate(value, value, step("binomial_sum"))


def estimate(mean: Bind, bits: int) -> Estimate:
    as_integral(mean)  # checks n and p
    n, p = (approximate(argument, 64) for argument in children(mean.domain))
    if p in (0, 1) or exact.polynomial(mean.body, mean.variable) is not None:
        return exact_estimate(mean)
    centre, variance = int((n * p).floor()), int((n * p * (1 - p)).ceil())
    depth, working, width = bits + 16, 2 * bits + 32 + 2 * n.height_bits(), None
    while True:
        # Bernstein's inequality leaves a mass of about 2^-depth outside this reach.
        reach = isqrt(3 * depth * variance // 2) + depth // 2
        first, last = max(0, centre - reach), min(int(n), centre + reach)
        try:
            ends = sums.window(mean, first, last, working)
        except (Undecided, Unsupported):
            if last - first == n:
                raise
            depth = 2 * int(n)  # no range was found for the values outside, so take every term
            continue
        found = Estimate(*ends, step("binomial_sum", first=first, last=last, bits=working))
        previous, width = width, approximate(ends[1], working) - approximate(ends[0], working)
        # If more terms no longer help, the terms cancel.
        stalled = previous is not None and 2 * width > previous
        if found.good_bits(bits) >= bits or last - first == n or stalled:
            return found
        depth *= 4
