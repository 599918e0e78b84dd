"""Random claims on laws and on variable parameters. Only the oracle can judge their verdicts.

Some are undefined: their laws are ill-formed at some instances, or their series diverge.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from random import Random

from mpmath import mp

from audit import numeric, oracle
from audit.arithmetic import CannotJudge, NoValue, rounded
from audit.deadline import OutOfTime, within
from polycert_grammar.parser import parse_expression

RATES = ["1/2", "1/3", "1/10", "0.9", "0", "1"]
# Each {a|b|...} is a choice. The first is most often the true or the well-formed one.
WITH_PARAMETERS = [
    "forall n in {1|0|5}..inf, t {>|>=} 0: "
    "P[{abs(S - n/2)|S - n/2|n/2 - S} >= t, S ~ binom(n, 1/2)] <= {2|1|0.9}*exp(-{2|1|2.2}*t^2/n)",
    "forall n in {60|20|5|-1}..inf, p in {[0|(0|[-1/10}, {1/3|1/2|1/4}]: "
    "P[S {>=|>} {2/3|3/4|1/2}*n, S ~ binom(n, p)] <= {1e-2|1e-4|1e-7|1/2}",
    "forall p in [{0|1/4}, {1|1|1.01}]: "
    "P[abs(S - 20*p) {<|<=} {6|5|3}, S ~ binom(20, p)] >= {0.9|0.97|0.8}",
    "forall m {>|>=} {0|10|-1}: P[S >= {2|3|1.5}*m, S ~ poisson(m)] <= exp(-m/{3|2|12})",
    "forall d in {1|0|8}..inf: P[X >= {2|3|4}*d, X ~ chi2(d)] <= exp(-d/{8|2|4})",
    "forall t {>=|>} {0|-1|1}: P[{X|abs(X)} >= t, X ~ normal] <= {1|2|0.4}*exp(-t^2/{2|1.9|3})",
    "forall d in {1|0}..{40|100|101}: "
    "P[S >= d*{3/4|1/2}, S ~ hypergeom(100, {25|50}, d)] <= exp(-d/{8|2|20})",
    "forall n in {20|1|0}..inf: P[S >= n/{2|4}, "
    "S ~ iid_sum(n, table(-1: 1/4, 0: 1/2, 1: 1/4))] <= {1e-2|1e-4|1/2}",
    "forall b in {1|0|-1}..{30|inf}: P[U >= {5|b|b/2}, U ~ uniform({0|1}..b)] <= {0.9|1/2|1}",
    "forall n in {1|0}..inf, m in {1|0}..inf, T {>|>=} 0: "
    "forall S ~ kwise(n = n, k = 2*m{| - 1| + 1}): "
    "P[abs(2*S - n) >= T] <= {sqrt(2)|1|2}*({2|1.5|3}*m*n/(e*T^2))^m",
    "forall n in {30|4|1}..inf: forall S ~ kwise(n = n, k = {2|4|1}, p = {1/4|1/3|3/n}): "
    "P[S >= n/2] <= {0.1|0.3|0.02}",
    "forall m in 1..inf, T > 0: forall Z ~ weighted_signs(k = {2*m|2*m + 1|m|m/2}): "
    "P[abs(Z) >= T] <= ({2|1|1/2}*m/T^2)^m",
    "forall mu in [{9|1|-1}, {11|20|21}]: forall S ~ kwise(n = 20, k = {2|4}, p = mu/20): "
    "P[abs(S - mu) >= {5|mu/2}] <= {0.25|0.15|0.21}",
    "forall mu in [{100|10|0}, inf): "
    "forall S ~ kwise_bounded(n = {inf|inf|500}, k = 4, mean = mu): "
    "P[abs(S - mu) >= mu/2] <= {0.005|0.001|0.6}",
    "forall d in {1|0|-1}..inf, a in R, b {>|>=} a: forall q in poly({d|d + 1|d - 1}): "
    "sup(abs(q'(x)), x in [a, b]) <= {2|1.9|3}*d^2/(b - a)*sup(abs(q(x)), x in [a, b])",
    "forall d in {1|0}..inf, m in {1|0}..inf where {1|2|1/4}*d^2 <= m: forall q in poly(d): "
    "sup(abs(q(x)), x in [0, m]) <= {6/5|3/2|1.01}*sup(abs(q(j)), j in {0|0|1}..m)",
    "forall d in {1|0}..inf: forall q in poly(d): sup(abs(q(x))*exp(-x^2), "
    "x in [{2|1|3}*sqrt(d), inf)) <= exp(-{2|1|4}*d)*sup(abs(q(x))*exp(-x^2), x in R)",
    "forall g in {(0|[0|[1/2}, {1)|1]|2)}: forall q in poly: "
    "E[abs(q(x) - sgn(x)), x ~ exppower(g)] >= {1|1/2|1.2}*cos(pi*g/2)^(1/g)",
    "forall a {>|>=} {0|-1}, n in 1..inf: "
    "sum(1/((a + j)*(a + j + 1)), j in {1|0}..n) <= {1|0.99}/(a + 1)",
]


def with_parameters(rng: Random) -> Iterator[tuple[str, None]]:
    def chosen(choice: re.Match[str]) -> str:
        options = choice[1].split("|")
        return rng.choice([options[0], options[0], *options])

    yield re.sub("{(.*?)}", chosen, rng.choice(WITH_PARAMETERS)), None


def _discrete(rng: Random, depth: int) -> str:
    n, few = rng.choice([1, 5, 20, 150]), rng.randint(0, 6)
    laws = [
        f"binom({n}, {rng.choice(RATES)})",
        f"poisson({rng.choice(['0', '1/2', '4', '30', 'pi'])})",
        f"hypergeom({n + 6}, {rng.randint(0, n + 6)}, {few})",
        f"uniform({few - 3}..{few + n})",
        f"table({-few}: 1/4, 1/2: 0, {n}: 1/2, 1: 1/4)",
    ]
    if depth:
        a, b = f"a{depth}", f"b{depth}"
        shape = rng.choice([f"{a}*{b}", f"{a} - 2*{b}", f"max({a}, {b})", f"{a}*({a} + {b})"])
        laws += [f"iid_sum({few}, {_discrete(rng, depth - 1)})"] * 2
        laws += [f"law({shape}, {a} ~ {_discrete(rng, 0)}, {b} ~ {_discrete(rng, depth - 1)})"] * 2
    return rng.choice(laws)


def _constant(rng: Random) -> str:
    """A probability, a mean, a series or a product."""
    c, relation = rng.choice([0, 1, 2, 3, 5, "5/2", 12]), rng.choice([">=", ">", "<=", "<"])
    law, other = _discrete(rng, 1), _discrete(rng, 0)
    smooth = rng.choice(["normal", "laplace", "exppower(1/2)", "chi2(1)", "chi2(7)", "chi2(80)"])
    event = rng.choice(["x", "abs(x - 2)", "x^2 - 3*x", "max(x, 1 - x)"]) + f" {relation} {c}"
    f = rng.choice(["x^2", "abs(x - 2)", "exp(-abs(x))", "min(x, 3)", "1/(x - 2)", "sqrt(x + 1)"])
    term = rng.choice(["1/j^2", "j/2^j", "1/(j*(j + 3))", "j^(-3/2)", "1/j", "1/(j - 7)^2"])
    last = rng.choice(["inf", "inf", "10^9", "5"])
    return rng.choice(
        [
            f"P[{event}, x ~ {law}]",
            f"P[{event}, x ~ {smooth}]",
            f"P[x == {c} or not x in [1, 4), x ~ {law}]",
            f"P[x {rng.choice('+-*')} y {relation} {c}, x ~ {law}, y ~ {other}]",
            f"P[x + y {relation} {c}, y ~ uniform(0..3), x ~ {smooth}]",
            f"E[{f}, x ~ {law}]",
            f"E[{f}, x ~ {smooth}]",
            f"E[(x - y)^2, x ~ {law}, y ~ {other}]",
            f"sum({term}, j in 1..{last})",
            f"prod(1 + {term}, j in 1..{last})",
        ]
    )


def on_laws(rng: Random) -> Iterator[tuple[str, None]]:
    """A bound just above or below the oracle's value; or a mean under a model, near its extreme."""
    relation = rng.choice(["<=", ">=", "<", ">"])
    if rng.random() < 0.15:
        n, k = rng.choice([6, 20, 60]), rng.randint(1, 5)
        f = rng.choice([f"abs(2*S - {n})/sqrt({n})", f"max(S - {n}/2, 0)", f"(2*S/{n})^{k + 1}"])
        model = f"kwise(n = {n}, k = {k}{rng.choice(['', ', p = 1/3', ', bias = 0.01'])})"
        bound = rng.randint(1, 30) / 10
        yield f"{rng.choice(['forall', 'exists'])} S ~ {model}: E[{f}] {relation} {bound}", None
        return
    constant, bound = _constant(rng), 1
    with suppress(CannotJudge, NoValue, OutOfTime), within(1), mp.workprec(oracle.PRECISION):
        slack = rng.choice([-1, 1]) * mp.mpf(10) ** -rng.randint(1, 7)
        bound = mp.nstr(rounded(numeric.value(parse_expression(constant), {})) * (1 + slack), 12)
    yield f"{constant} {relation} {bound}", None
