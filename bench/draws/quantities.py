"""Sups, integrals and means of explicit expressions. Scale multiplies degrees, ranges and n."""

from collections.abc import Callable
from random import Random

LAWS = ("normal", "laplace", "exppower(1/2)", "exppower(3/4)", "exppower(2)")


def _compared(random: Random, quantity: str) -> str:
    bound = random.choice(("?", "?", f"{random.uniform(0, 3):.3f}"))
    relation = random.choice(("<=", "<", ">=", ">"))
    sides = random.choice(((quantity, bound), (bound, quantity)))
    return f" {relation} ".join(sides)


def _polynomial(random: Random, degree: int, variable: str = "x") -> str:
    terms = (
        f"{random.uniform(-1, 1):.4f}*{variable}^{k}/factorial({k})" for k in range(degree + 1)
    )
    return " + ".join(terms)


def _smooth(random: Random) -> str:
    inner = f"{random.randint(1, 9)}/4*x + {random.randint(0, 5)}/3"
    return random.choice(("sin({})", "atan({})", "erf({})", "tanh({})", "log(2 + ({})^2)")).format(
        inner
    )


def _weighted_error(random: Random, scale: int) -> str:
    poly, jump = _polynomial(random, random.randint(3, 5) * scale), random.randint(-4, 4)
    return _compared(random, f"E[abs({poly} - sgn(x - {jump}/3)), x ~ {random.choice(LAWS)}]")


def _weighted_sup(random: Random, scale: int) -> str:
    poly = _polynomial(random, random.randint(3, 5) * scale)
    weight = random.choice(("exp(-x^2)", "exp(-abs(x))", "exp(-(x - 1)^2/2)"))
    domain = random.choice(("R", "[1, inf)", "[-sqrt(5), sqrt(5)]", "-20..20"))
    return _compared(random, f"sup(abs({poly})*{weight}, x in {domain})")


def _proper_integral(random: Random, scale: int) -> str:
    body = random.choice(("{}*{}", "abs({} - {}/2)", "max({}, {}/3, 0.1)", "{}/(2 + {})"))
    body = body.format(_smooth(random), _smooth(random))
    return _compared(random, f"integral({body}, x in [{random.randint(-3, 0)}, {3 * scale}])")


def _improper_integral(random: Random, scale: int) -> str:
    near = random.choice((f"x^({random.randint(-9, 9)}/10)", "log(x)^2", "1/sqrt(abs(x - 1/2))"))
    far = random.choice((f"exp(-x/{scale})", f"1/({scale} + x^2)", f"(1 + x/{scale})^(-5/2)"))
    return _compared(random, f"integral({near}*{far}, x in (0, inf))")


def _smooth_mean(random: Random, scale: int) -> str:
    inner = random.choice(("atan({})", "erf({})", "tanh({})", "log(2 + ({})^2)", "1/(1 + ({})^2)"))
    body = inner.format(f"{scale}*x + {random.randint(1, 5)}/3")
    return _compared(random, f"E[{body}, x ~ {random.choice(LAWS)}]")


def _smooth_sup(random: Random, scale: int) -> str:
    return _compared(random, f"sup({_smooth(random)}*cos(x)/(1 + x^2), x in [-2, {3 * scale}])")


def _binomial_mean(random: Random, scale: int) -> str:
    n, buckets = random.randint(100, 400) * scale**2, random.choice((2, 3, 10))
    body = random.choice((f"abs(j - {n}/{buckets})", "sqrt(j)", "log(1 + j)", f"cos(j/{n})"))
    return _compared(random, f"E[{body}, j ~ binom({n}, 1/{buckets})]")


def _rational_claim(random: Random, scale: int) -> str:
    top = _polynomial(random, random.randint(2, 4) * scale)
    body = random.choice((top, f"abs({top})", f"({top})/(1 + x^2)", f"max({top}, x)"))
    domain = random.choice(("[-3, 2]", "(0, 4)", "[-sqrt(2), pi]", "-1000..1000"))
    return f"{random.choice(('forall', 'exists'))} x in {domain}: {_compared(random, body)}"


KINDS: dict[str, Callable[[Random, int], str]] = {
    "weighted error of a polynomial": _weighted_error,
    "weighted sup of a polynomial": _weighted_sup,
    "proper integral": _proper_integral,
    "improper integral": _improper_integral,
    "mean of a smooth function": _smooth_mean,
    "sup of a smooth function": _smooth_sup,
    "binomial mean": _binomial_mean,
    "rational function": _rational_claim,
}
