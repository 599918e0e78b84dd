"""The named laws: the discrete ones as tables of masses, and the others by their densities."""

import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from fractions import Fraction
from itertools import product
from typing import NamedTuple

import numpy as np
from mpmath import mp

from audit.arithmetic import (
    CannotJudge,
    NoValue,
    Real,
    alike,
    is_exact,
    operate,
    order,
    plainest,
    rounded,
    whole,
)
from polycert_grammar.parser import parse_expression
from polycert_grammar.tree import Name, Node, substitute

MOST_OUTCOMES = 60_000
EXACT_UP_TO = 100
PARAMETER = "#parameter"
DENSITIES = {
    "normal": "exp(-x^2/2)/sqrt(2*pi)",
    "exppower": "exp(-abs(x)^a)/(2*gamma(1 + 1/a))",
    "chi2": "exp((a/2 - 1)*log(x/2) - x/2 - lgamma(a/2))/2",
}


class Table(NamedTuple):
    """Values of mass 0 are listed too, as a function must be defined there."""

    masses: dict[Real, Real]
    error: float = 0  # of each mass, as a share of it
    missing: Real = 0  # at least the mass of the values that are left out


def density(law: str, variable: str) -> Node:
    shape = substitute(parse_expression(DENSITIES[law], "x", "a"), "a", Name(PARAMETER))
    return substitute(shape, "x", Name(variable))


def mass_between(law: str, parameter: Real, low: Real, high: Real) -> Real:
    """Under a density, by the incomplete gamma function. The ends have one sign."""
    a, (low, high) = rounded(parameter), sorted(map(abs, map(rounded, (low, high))))
    if law == "chi2":
        shape, ends, share = a / 2, (low / 2, high / 2), 1
    elif law == "normal":
        shape, ends, share = 0.5, (low**2 / 2, high**2 / 2), 0.5
    else:
        shape, ends, share = 1 / a, (low**a, high**a), 0.5
    if ends[0] < shape:
        below = [mp.gammainc(shape, 0, end, regularized=True) for end in ends]
        return share * (below[1] - below[0])
    above = [mp.gammainc(shape, end, regularized=True) for end in ends]
    return share * (above[0] - above[1])


def named(law: str, *parameters: Real) -> Table:
    return NAMED[law](*parameters)


def _by_ratios(first: int, last: int, mean: Real, ratio: Callable[[int], Real]) -> Table:
    """The law with these ratios m(j + 1)/m(j), out to where the masses are below 1e-300."""
    mode = min(max(int(rounded(mean)), first), last)
    if mode > MOST_OUTCOMES**2 / 6000:
        raise CannotJudge("a law with many values")
    one = Fraction(1) if last - first <= EXACT_UP_TO and is_exact(mean) else mp.one
    masses, missing = {mode: one}, 0
    for step, end in ((1, last), (-1, first)):
        j = mode
        while j != end:
            factor = alike(one, ratio(j) if step > 0 else ratio(j - 1))[1]
            masses[j + step], j = masses[j] * factor**step, j + step
            if one is mp.one and masses[j] < 1e-300 and j != end:
                missing = 1e-290
                break
    total = sum(masses.values())
    return Table({j: masses[j] / total for j in sorted(masses)}, 0, missing)


def _binom(n: Real, p: Real) -> Table:
    n = whole(n, 0)
    if not 0 <= p <= 1:
        raise NoValue
    if p in (0, 1):
        return Table(dict.fromkeys(range(min(n, EXACT_UP_TO) + 1), 0) | {n * int(p): 1})
    odds = operate("/", p, 1 - p)
    return _by_ratios(0, n, n * p, lambda j: odds * (n - j) / alike(odds, Fraction(j + 1))[1])


def _poisson(mean: Real) -> Table:
    if mean < 0:
        raise NoValue
    if mean == 0:
        return Table(dict.fromkeys(range(EXACT_UP_TO), 0) | {0: 1})
    return _by_ratios(0, math.inf, mean, lambda j: rounded(mean) / (j + 1))


def _hypergeom(total: Real, marked: Real, draws: Real) -> Table:
    total, marked, draws = (whole(each, 0) for each in (total, marked, draws))
    if max(marked, draws) > total:
        raise NoValue
    return _by_ratios(
        max(0, marked + draws - total),
        min(marked, draws),
        Fraction(marked * draws, total or 1),
        lambda j: Fraction((marked - j) * (draws - j), (j + 1) * (total - marked - draws + j + 1)),
    )


def _uniform(first: Real, last: Real) -> Table:
    count = whole(last, whole(first)) - first + 1
    if count > MOST_OUTCOMES:
        raise CannotJudge("a law with many values")
    return Table(dict.fromkeys(range(first, last + 1), Fraction(1, count)))


def _table(*entries: Real) -> Table:
    masses = alike(*entries[1::2])
    excess = sum(masses) - 1
    if min(masses) < 0 or abs(excess) > (0 if is_exact(excess) else 1e-40):
        raise NoValue
    table = defaultdict(int)
    for value, mass in zip(entries[::2], masses, strict=True):
        table[value] += mass
    return Table(dict(table))


NAMED = {
    "binom": _binom,
    "poisson": _poisson,
    "hypergeom": _hypergeom,
    "uniform": _uniform,
    "table": _table,
}


def image(f: Callable[..., Real], tables: Sequence[Table]) -> Table:
    """The law of f under independent draws."""
    if math.prod(len(table.masses) for table in tables) > MOST_OUTCOMES:
        raise CannotJudge("many outcomes")
    exact = all(is_exact(mass) for table in tables for mass in table.masses.values())
    columns = [
        [(value, mass if exact else rounded(mass)) for value, mass in table.masses.items()]
        for table in tables
    ]
    masses = defaultdict(int)
    for outcome in product(*columns):
        masses[f(*(value for value, _ in outcome))] += math.prod(mass for _, mass in outcome)
    return Table(dict(masses), sum(t.error for t in tables), sum(t.missing for t in tables))


def added(first: Table, second: Table) -> Table:
    """The law of a sum. Large ones on a lattice are convolved in floats, where nothing cancels."""
    values = [*first.masses, *second.masses]
    if len(first.masses) * len(second.masses) <= 1000 or not all(map(is_exact, values)):
        return image(lambda a, b: operate("+", a, b), [first, second])
    scale = math.lcm(*(value.denominator for value in values))
    if (max(values) - min(values)) * scale > 20 * MOST_OUTCOMES:
        return image(lambda a, b: operate("+", a, b), [first, second])
    start, rows = 0, []
    for table in (first, second):
        start += (least := min(table.masses))
        rows.append(np.zeros(int((max(table.masses) - least) * scale) + 1))
        for value, mass in table.masses.items():
            rows[-1][int((value - least) * scale)] = mass
    if len(rows[0]) * len(rows[1]) > 10**9:
        raise CannotJudge("many outcomes")
    sums = np.convolve(*rows)
    places = np.flatnonzero(sums > 1e-100).tolist()
    masses = {plainest(start + (Fraction(i, scale) if scale > 1 else i)): sums[i] for i in places}
    error, missing = first.error + second.error + 1e-14, first.missing + second.missing + 1e-94
    return Table({value: float(mass) for value, mass in masses.items()}, error, missing)


def iid_sum(count: Real, table: Table) -> Table:
    total = Table({0: 1})
    for digit in f"{whole(count, 0):b}":
        total = added(total, total)
        total = added(total, table) if digit == "1" else total
    return total


def is_near(a: Real, b: Real) -> bool:
    """Whether an event should take two numbers as equal."""
    if is_exact(a) and is_exact(b):
        return a == b
    return order(a, b) == 0 or mp.almosteq(rounded(a), rounded(b), 1e-45, 0)
