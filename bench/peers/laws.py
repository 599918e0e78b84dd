"""Tails beside scipy.stats, and Kyber768 beside a floating-point convolution of dictionaries."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from itertools import product
from math import comb, isclose

from flint import arb
from scipy import stats

from bench.measure import Row, certificate_of, check_seconds, prove_seconds, seconds
from polycert_checker import limits
from polycert_checker.numbers import balls, constants
from polycert_grammar.parser import parse_claim
from polycert_grammar.tree import children

Law = dict[int, float]
Call = Callable[[], float]
Q = 3329
KYBER = """
def lost(u, d) = u - floor(3329*floor(2^d*u/3329 + 1/2)/2^d + 1/2)
let small = law(j - 2, j ~ binom(4, 1/2))
let rounded = law(j + lost(u, 10), j ~ small, u ~ uniform(0..3328))
let term = law(a*b + c*r, a ~ small, b ~ small, c ~ small, r ~ rounded)
let last = law(j + lost(u, 4), j ~ small, u ~ uniform(0..3328))
claim it: 256*P[abs(X + Y) >= 3329/4, X ~ iid_sum(768, term), Y ~ last] <= {}
"""
USUAL: dict[str, Call] = {
    "S >= 74, S ~ binom(111, 1/3)": partial(stats.binom.sf, 73, 111, 1 / 3),
    "S >= 5200, S ~ binom(10000, 1/2)": partial(stats.binom.sf, 5199, 10_000, 0.5),
    "S >= 1200, S ~ poisson(1000)": partial(stats.poisson.sf, 1199, 1000),
    "S >= 86, S ~ hypergeom(300000, 100000, 128)": partial(
        stats.hypergeom.sf, 85, 300_000, 100_000, 128
    ),
    "X > 6, X ~ normal": partial(stats.norm.sf, 6),
    "X > 200, X ~ chi2(100)": partial(stats.chi2.sf, 200, 100),
}
# scipy's logarithm of each, which is what it offers for a probability below 1e-308.
EXTREME: dict[str, Call] = {
    "S <= 5, S ~ poisson(1000)": partial(stats.poisson.logcdf, 5, 1000),
    "S >= 1500, S ~ binom(2000, 1/10)": partial(stats.binom.logsf, 1499, 2000, 0.1),
    "X > 2000, X ~ chi2(10)": partial(stats.chi2.logsf, 2000, 10),
    "X > 143, X ~ normal": partial(stats.norm.logsf, 143),
    "S > 10^9 + 190000, S ~ poisson(10^9)": partial(stats.poisson.logsf, 10**9 + 190_000, 1e9),
    "X < 10^10 - 10^6, X ~ chi2(10^10)": partial(stats.chi2.logcdf, 1e10 - 1e6, 1e10),
    "S > 2^62 + 2^33, S ~ binom(2^64, 1/4)": partial(
        stats.binom.logsf, 2.0**62 + 2**33, 2.0**64, 0.25
    ),
    "S > 600, S ~ hypergeom(10^15, 5*10^14, 1000)": partial(
        stats.hypergeom.logsf, 600, 10**15, 5 * 10**14, 1000
    ),
}


def _combined(first: Law, second: Law, multiply: bool = False) -> Law:
    law: Law = defaultdict(float)
    for (a, p), (b, q) in product(first.items(), second.items()):
        law[a * b if multiply else a + b] += p * q
    return law


def _added(first: Law, second: Law) -> Law:
    """Masses below 2^-300 are dropped, as the designers do."""
    law: Law = {}
    for a, p in first.items():
        for b, q in second.items():
            law[a + b] = law.get(a + b, 0) + p * q
    return {value: mass for value, mass in law.items() if mass > 2**-300}


def _lost(bits: int) -> Law:
    law: Law = defaultdict(float)
    for u in range(Q):
        compressed = ((u << bits + 1) + Q) // (2 * Q)
        law[u - (Q * compressed + (1 << bits - 1) >> bits)] += 1 / Q
    return law


def _kyber_in_floats() -> float:
    small = {j - 2: comb(4, j) / 16 for j in range(5)}
    products = (_combined(small, other, True) for other in (small, _added(small, _lost(10))))
    term, total = _added(*products), {0: 1.0}
    for digit in f"{768:b}":
        total = _added(total, total)
        total = _added(total, term) if digit == "1" else total
    noise = _added(total, _added(small, _lost(4)))
    return 256 * sum(mass for value, mass in noise.items() if abs(value) >= Q / 4)


def _value(number: str) -> arb:
    with limits.metered(limits.Limits()):
        return constants.enclose(children(parse_claim(f"{number} < 0"))[0], 60)


def _tight(number: str) -> str:
    """A claim whose bound is right to 12 digits."""
    value = _value(number)
    return f"claim it: {number} <= {balls.show(value + abs(value) / 10**12, 14)}"


def rows() -> Iterator[Row]:
    goals, peer = KYBER.format(f"{_kyber_in_floats() * (1 + 1e-10):.11e}"), "dictionaries of floats"
    theirs = seconds(_kyber_in_floats)
    yield Row("Kyber768, proved and checked", prove_seconds(goals), peer, theirs, 3)
    yield Row("Kyber768, checked", check_seconds(certificate_of(goals)), peer, theirs)
    for event, call in USUAL.items():
        if not isclose(float(_value(f"P[{event}]")), call(), rel_tol=1e-9):
            raise RuntimeError(f"scipy disagrees on P[{event}]")
        ours = prove_seconds(_tight(f"P[{event}]"))
        yield Row(f"P[{event}]", ours, "scipy.stats", seconds(call), 1 / 30, "proved and checked")
    at_the_mean = [_tight(f"P[S >= 2^{j - 1}, S ~ binom(2^{j}, 1/2)]") for j in (32, 64, 128)]
    base, *larger = map(prove_seconds, at_the_mean)
    for bits, ours in zip((64, 128), larger, strict=True):
        yield Row(f"The mean of n = 2^{bits}", ours, "n = 2^32", base, 32 / bits)
    for event, call in EXTREME.items():
        truth, found = float(_value(number := f"log(P[{event}])")), call()
        verdict = "right" if isclose(found, truth, rel_tol=1e-9) else "wrong"
        remark = f"it is {truth:.12g}; scipy gives {found:.12g}, which is {verdict}"
        yield Row(number, prove_seconds(_tight(number)), "scipy.stats", seconds(call), None, remark)
