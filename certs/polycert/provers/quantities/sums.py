"""Means under binom(n, p): every term if there are few, and else those that matter."""

from math import isqrt

from flint import fmpq

from polycert import search
from polycert.provers.quantities import suprema
from polycert.provers.quantities.ranges import Estimate, near
from polycert.search import Unproved, step
from polycert_checker.arithmetic import exact
from polycert_checker.quantities import sums
from polycert_checker.quantities.statement import as_integral
from polycert_grammar.tree import Bind, children, node, op

FEW_TERMS = 100


def exact_estimate(mean: Bind) -> Estimate:
    value = sums.exact_mean(mean)
    return Estimate(value, value, step("binomial_sum"))


def estimate(mean: Bind, bits: int) -> Estimate:
    support = as_integral(mean).domain
    n, p = (near(argument, 64) for argument in children(mean.domain))
    if n <= FEW_TERMS or p in (0, 1) or exact.polynomial(mean.body, mean.variable) is not None:
        return exact_estimate(mean)
    magnitude = op("abs", mean.body)
    try:
        size = suprema.crude_bound(Bind("sup", mean.variable, support, magnitude))
        bounded = search.prove(Bind("forall", mean.variable, support, op("<=", magnitude, size)))
    except Unproved:
        return exact_estimate(mean)
    centre, variance = int((n * p).floor()), int((n * p * (1 - p)).ceil())
    depth = bits + 16
    while True:
        # Bernstein's inequality leaves a mass of about 2^-depth outside this reach.
        reach = isqrt(3 * depth * variance // 2) + depth // 2
        first, last = max(0, centre - reach), min(int(n), centre + reach)
        if last - first == n and depth > 4 * bits + size.height_bits():
            return exact_estimate(mean)
        working = depth + 2 * reach.bit_length()
        method = step(
            "binomial_sum", first=first, last=last, bits=working, size=size, bounded=bounded
        )
        found = Estimate(*sums.window(mean, first, last, node(size), working), method)
        good = found.good_bits(bits)
        if good >= bits or depth > 8 * bits + 2 * fmpq(size).height_bits():
            return found
        depth += bits - good + 8 if good > 0 else depth
