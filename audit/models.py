"""Extreme laws for sums of k-wise independent bits, which each wider model contains.

The prover only suggests a law and a polynomial. Python's own integers confirm that the law has the
binomial's moments, and that the polynomial has the law's mean and stays above the indicator.
"""

import math
from collections.abc import Callable, Iterable
from fractions import Fraction
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from flint import fmpq

from audit import laws
from audit.arithmetic import (
    CannotJudge,
    NoValue,
    Polynomial,
    Real,
    fraction,
    is_exact,
    is_infinite,
    operate,
    order,
    plainest,
    rounded,
    whole,
)
from audit.numeric import Scope, function, settled, telling_points
from polycert.provers.tails.optimum import Optimum, optimum
from polycert_checker.rules.tails.statement import Bits
from polycert_grammar.limits import LimitReached
from polycert_grammar.tree import MODELS, Op, free_names, walk

Law = dict[int, Real]
Runs = tuple[tuple[int, int], ...]
EVERY_POINT_UP_TO = 200
STAND_IN_LENGTH = 2**20  # of a sum whose model allows any length
LARGEST_ORDER, LARGEST_ORDER_OF_A_MEAN = 300, 12


class Model(NamedTuple):
    n: int
    k: int
    p: Fraction
    outcome: Callable[[int], Real]  # the model's variable, from the count of ones


def bits_in(model: Op, scope: Scope, length: int | None) -> Model:
    """The model itself if it is `kwise`, and else sums of bits that belong to it."""
    given = dict(
        zip(MODELS[model.head], (settled(each, scope) for each in model.args), strict=True)
    )
    k, mean = whole(given["k"], 0), given.get("mean", 0)
    if mean < 0 or given.get("bias", 0) < 0:
        raise NoValue
    if "n" in given and not (model.head == "kwise_bounded" and is_infinite(given["n"])):
        n = whole(given["n"], 0)
    else:
        n = max(length or STAND_IN_LENGTH, (1 if length else 64) * operate("ceil", mean))
    p = operate("/", mean, n or 1) if "mean" in given else given.get("p", Fraction(1, 2))
    if not 0 <= p <= 1 or ("bias" in given and 2 * p != 1):
        raise NoValue
    if not is_exact(p):
        raise CannotJudge("an irrational rate")
    if model.head != "weighted_signs":
        return Model(n, k, Fraction(p), int)
    root = operate("sqrt", n)
    return Model(n, k, Fraction(p), lambda count: operate("/", 2 * count - n, root))


def extreme(model: Model, part: Op, variable: str, scope: Scope, upper: bool) -> Law:
    """A law at which a `P[...]` or `E[...]` is largest or least.

    For a mean over more than EVERY_POINT_UP_TO bits it is only the best on some of the points.
    """
    n, k, p, outcome = model
    if k >= n or p in (0, 1):
        return laws.named("binom", n, plainest(p)).masses
    if k > (LARGEST_ORDER if part.head == "P" else LARGEST_ORDER_OF_A_MEAN):
        raise CannotJudge("a high order")
    f, points = function(part.args[0], variable, scope), _points(model)
    if part.head == "mean":
        start = _suggested(n, k, p, ((n, n),))
        heights = {x: fraction(f(outcome(x))) for x in {*points, *start.points}}
        _confirm_moments(n, k, p, law := _law_of(start))
        law = {x: law.get(x, Fraction(0)) for x in start.points}
        return _improved(law, heights if upper else {x: -y for x, y in heights.items()})
    if n > EVERY_POINT_UP_TO:
        moving = [op for op in walk(part) if isinstance(op, Op) and variable in free_names(op)]
        if any(op.head in ("%", "floor", "ceil", "sin", "cos") for op in moving):
            raise CannotJudge("an event of many runs")
        points = telling_points(
            part.args[0], variable, scope, points[:: len(points) // 16], outcome
        )
        points = sorted({0, *points, n})
    return _extreme_event(n, k, p, _runs(points, lambda x: f(outcome(x)) == upper))


def is_biased_law(law: Law, model: Model, bias: Real) -> bool:
    """Whether each parity of 1 to k bits has a mean within the bias, by counting its signs."""
    n = model.n
    if sum(law.values()) != 1 or not all(mass >= 0 and 0 <= x <= n for x, mass in law.items()):
        return False
    counts = {x: [1] + [0] * min(model.k, n) for x in law}
    for x, row in counts.items():  # the coefficients of (1 - z)^x·(1 + z)^(n - x)
        for j in range(1, len(row)):
            row[j] = ((n - 2 * x) * row[j - 1] - (j > 1) * (n - j + 2) * row[j - 2]) // j
    return all(
        order(abs(sum(law[x] * counts[x][j] for x in law)) / Fraction(math.comb(n, j)), bias) <= 0
        for j in range(1, min(model.k, n) + 1)
    )


def mean(model: Model, law: Law, part: Op, variable: str, scope: Scope) -> Real:
    f = function(part.args[0], variable, scope)
    terms = [operate("*", mass, f(model.outcome(x))) for x, mass in law.items()]
    return operate("+", *terms)


def _points(model: Model) -> list[int]:
    """Each count, or for a large n the ends and some within a few deviations of the mean."""
    n, _, p, _ = model
    if n <= EVERY_POINT_UP_TO:
        return list(range(n + 1))
    spread = math.sqrt(rounded(n * p * (1 - p))) + 1
    near = (int(n * p) + round(spread * math.sinh(i / 15)) for i in range(-60, 61))
    return sorted({*(n * i // 16 for i in range(17)), *(x for x in near if 0 <= x <= n)})


def _runs(points: Iterable[int], happens: Callable[[int], bool]) -> Runs:
    runs: list[tuple[int, int]] = []
    for (before, was), (x, now) in pairwise([(-1, False), *((x, happens(x)) for x in points)]):
        if was != now and x - before > 1:
            raise CannotJudge("an event whose ends were not found")
        if now:
            runs.append((runs.pop()[0] if was else x, x))
    return tuple(runs)


def _suggested(n: int, k: int, p: Fraction, runs: Runs) -> Optimum:
    try:
        return optimum(Bits(n, k, fmpq(p.numerator, p.denominator)), runs)
    except LimitReached:
        raise CannotJudge("an order beyond the exact solver") from None


def _law_of(best: Optimum) -> Law:
    return {int(x): Fraction(int(mass.p), int(mass.q)) for x, mass in best.law.items()}


def _confirm_moments(n: int, k: int, p: Fraction, law: Law) -> None:
    """The mean of x(x - 1)...(x - j + 1) is n(n - 1)...(n - j + 1)·p^j."""
    scale = math.lcm(*(mass.denominator for mass in law.values()))
    terms = [mass.numerator * (scale // mass.denominator) for mass in law.values()]
    confirmed = all(term >= 0 and 0 <= x <= n for x, term in zip(law, terms, strict=True))
    for j in range(k + 1):
        confirmed &= sum(terms) == scale
        terms = [term * ((x - j) * p.denominator) for x, term in zip(law, terms, strict=True)]
        scale *= (n - j) * p.numerator
    if not confirmed:
        raise RuntimeError(f"the prover's law is wrong for {n=}, {k=}, {p=}")


@lru_cache(maxsize=512)
def _extreme_event(n: int, k: int, p: Fraction, runs: Runs) -> Law:
    best = _suggested(n, k, p, runs)
    _confirm_moments(n, k, p, law := _law_of(best))
    suggested = best.polynomial()
    sandwich = Polynomial(tuple(map(int, suggested.numer().coeffs()[::-1])) or (0,))

    def slack(x: int) -> int:
        inside = any(first <= x <= last for first, last in runs)
        return sandwich.ratio_at(x, 1)[0] - inside * int(suggested.denom())

    near = {x + step for x in (*law, *(end for run in runs for end in run)) for step in (-1, 0, 1)}
    spread = {n * i // EVERY_POINT_UP_TO for i in range(EVERY_POINT_UP_TO + 1)}
    is_above = all(slack(x) >= 0 for x in near | spread if 0 <= x <= n)
    if sandwich.degree > k or any(map(slack, law)) or not is_above:
        raise RuntimeError(f"the prover's optimum is wrong for {n=}, {k=}, {p=}, {runs=}")
    return law


def _improved(law: Law, heights: dict[int, Fraction]) -> Law:
    """The simplex method: a law on k + 1 points trades one for a point above their interpolant."""
    while True:
        nodes = sorted(law)
        scales = {x: math.prod(x - y for y in nodes if y != x) for x in nodes}
        weights = Polynomial.of([heights[x] / scales[x] for x in reversed(nodes)])

        def gain(t: int, nodes: list[int] = nodes, weights: Polynomial = weights) -> Fraction:
            everything = math.prod(t - x for x in nodes)
            terms = zip(nodes, weights.numerators, strict=True)
            level = sum(weight * (everything // (t - x)) for x, weight in terms)
            return heights[t] - Fraction(level, weights.denominator)

        best, entering = max((gain(t), t) for t in heights if t not in law)
        if order(best, 0) <= 0:
            return law
        everything = math.prod(entering - x for x in nodes)
        shares = {x: Fraction(everything // (entering - x), scales[x]) for x in nodes}
        moved, leaving = min((law[x] / shares[x], x) for x in nodes if shares[x] > 0)
        law = {x: law[x] - moved * shares[x] for x in nodes if x != leaving} | {entering: moved}
