"""The operations of the language that mpmath lacks, or has under another name."""

import mpmath


def power(a, b):
    if a == 0 and b < 0:
        raise ZeroDivisionError
    return a**b


ORACLE = {
    "+": lambda *parts: mpmath.fsum(parts),
    "*": lambda *parts: mpmath.fprod(parts),
    "neg": lambda a: -a,
    "/": lambda a, b: a / b,
    "^": power,
    "abs": abs,
    "min": min,
    "max": max,
    "sgn": lambda a: mpmath.mpf(1 if a >= 0 else -1),
    "log2": lambda a: mpmath.log(a, 2),
    "lgamma": mpmath.loggamma,
    "binomial": lambda n, k: mpmath.gamma(n + 1) * mpmath.rgamma(k + 1) * mpmath.rgamma(n - k + 1),
    "xlogy": lambda a, b: a if a == 0 <= b else a * mpmath.log(b),
    "pi": lambda: +mpmath.pi,
    "e": lambda: +mpmath.e,
}


def real(number):
    return mpmath.mpf(int(number.p)) / int(number.q)
