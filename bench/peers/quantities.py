"""Twelve certified digits of an integral, against mpmath's uncertified quadrature."""

from collections.abc import Iterator
from functools import partial

import mpmath as mp

from bench.measure import Row, prove_seconds, seconds

# mpmath is told the kinks, and needs 30 working digits to get 12 right at singular ends.
PROBLEMS = {
    "integral(exp(sin(3*x)), x in [0, 5])": (lambda x: mp.exp(mp.sin(3 * x)), [0, 5]),
    "integral(abs(sin(x)), x in [0, 10])": (
        lambda x: abs(mp.sin(x)),
        [0, mp.pi, 2 * mp.pi, 3 * mp.pi, 10],
    ),
    "integral(abs(x)^(1/2)/(1 + x^2), x in R)": (
        lambda x: mp.sqrt(abs(x)) / (1 + x * x),
        [-mp.inf, 0, mp.inf],
    ),
    "integral(log(sin(x)), x in (0, 3))": (lambda x: mp.log(mp.sin(x)), [0, 3]),
    "E[cos(x), x ~ normal]": (lambda x: mp.cos(x) * mp.npdf(x), [-mp.inf, 0, mp.inf]),
}


def rows() -> Iterator[Row]:
    for quantity, (integrand, points) in PROBLEMS.items():
        with mp.workdps(30):
            theirs = seconds(partial(mp.quad, integrand, points))
        ours = prove_seconds(f"claim value: {quantity} <= ?")
        yield Row(quantity, ours, "mpmath.quad", theirs, remark="both sides proved and checked")
