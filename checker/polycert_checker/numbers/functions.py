"""The table of functions: one record for each, from which every method takes its facts.

Facts are written in the claim language, about the arguments u and v. In them `theta` is some
number in [-1, 1], which may vary with u.
"""

from collections.abc import Callable, Mapping
from math import factorial
from typing import Literal, NamedTuple

from flint import fmpq


class Function(NamedTuple):
    # The formula that holds just where the function is defined. It is itself defined everywhere.
    domain: str
    # One for each argument, valid wherever it and the function are defined (from one side, at the
    # edge of the domain). There are none if it is piecewise, or if the language cannot write them.
    derivatives: tuple[str, ...]
    # An equal expression with the same domain.
    definition: str = ""
    # Wherever this expression is defined, so is the function, and they are equal.
    rewriting: str = ""
    # Wherever this expression is defined, the function is positive and has this logarithm.
    logarithm: str = ""
    # What Arb has under this name. A function with a series is analytic inside its domain.
    in_arb: Literal["series", "ball", "nothing"] = "series"
    # Where Arb's value at u + iv is analytic if it is finite. A real u there is in the domain, or
    # is a pole. Without this, the function is continued by its definition or its rewriting.
    analytic_where: str = ""
    # Rational points at which the value is rational.
    values: Mapping[int, int] = {}
    # 1 if it never falls and -1 if it never rises, on the interval where `monotone_where` holds.
    # That interval is the domain, unless it is given.
    direction: int = 0
    monotone_where: str = ""
    # Bounds on its values. None is no bound.
    range: tuple[fmpq | int | None, fmpq | int | None] = (None, None)
    # Equal to it everywhere, and linear in theta. In floor and ceil, theta is never 1.
    envelope: str = ""
    # Equal to it wherever u > 0 and the expression is defined, and of use where u is large.
    at_infinity: str = ""
    # A number, and a rewriting that is of use below that number, by a pole or a branch point.
    near_singularity: tuple[fmpq | int, str] | None = None
    # Coefficient k of its series at 0, or at 1 for log, is maclaurin(k) * maclaurin_factor.
    maclaurin: Callable[[int], fmpq] | None = None
    maclaurin_factor: str = "1"
    is_odd: bool = False
    is_piecewise: bool = False
    # Special functions cost more work than elementary ones.
    is_special: bool = False
    # It varies so fast that a quotient by it, or its logarithm, is best expanded factor by factor.
    is_steep: bool = False
    # The checker reads none of these: a u at which the function has the value v, and its names
    # in LaTeX and in sympy, where those are not the plain name.
    inverse: str = ""
    latex: str = ""
    sympy: str = ""


def _sine_slope(k: int) -> int:
    """Derivative k of sin at 0."""
    return (0, 1, 0, -1)[k % 4]


EVERYWHERE = "0 == 0"
_LOG_BINOMIAL = "lgamma(u + 1) - lgamma(v + 1) - lgamma(u - v + 1)"
_PIECEWISE = Function(EVERYWHERE, (), in_arb="nothing", is_piecewise=True)

# A sum or a product of more arguments is taken two at a time.
OPERATORS = {
    "+": Function(EVERYWHERE, ("1", "1")),
    "*": Function(EVERYWHERE, ("v", "u")),
    "neg": Function(EVERYWHERE, ("-1",), inverse="-v"),
    "/": Function("v != 0", ("1/v", "-u/v^2")),
    "^": Function(
        "u > 0 or (u >= 0 and v >= 0) or (v == floor(v) and (v >= 0 or u != 0))",
        ("v*u^(v - 1)", "u^v*log(u)"),
        rewriting="exp(v*log(u))",
        in_arb="nothing",
    ),
}

TABLE = OPERATORS | {
    "abs": _PIECEWISE._replace(sympy="Abs"),
    "min": _PIECEWISE._replace(latex=r"\min", sympy="Min"),
    "max": _PIECEWISE._replace(latex=r"\max", sympy="Max"),
    "sgn": _PIECEWISE._replace(direction=1, range=(-1, 1), envelope="theta"),
    "floor": _PIECEWISE._replace(in_arb="ball", direction=1, envelope="u - (1 + theta)/2"),
    "ceil": _PIECEWISE._replace(
        in_arb="ball", direction=1, envelope="u + (1 + theta)/2", sympy="ceiling"
    ),
    "sqrt": Function(
        "u >= 0",
        ("1/(2*sqrt(u))",),
        analytic_where="u > 0",
        definition="u^(1/2)",
        direction=1,
        range=(0, None),
        inverse="sqrt(v)^4",
    ),
    "exp": Function(
        EVERYWHERE,
        ("exp(u)",),
        analytic_where=EVERYWHERE,
        logarithm="u",
        values={0: 1},
        direction=1,
        range=(0, None),
        maclaurin=lambda k: fmpq(1, factorial(k)),
        inverse="log(v)",
        latex=r"\exp",
    ),
    "log": Function(
        "u > 0",
        ("1/u",),
        analytic_where="u > 0",
        values={1: 0},
        direction=1,
        maclaurin=lambda k: fmpq(-((-1) ** k), k) if k else fmpq(0),
        inverse="exp(v)",
        latex=r"\ln",
    ),
    "log2": Function(
        "u > 0",
        ("1/(u*log(2))",),
        definition="log(u)/log(2)",
        in_arb="nothing",
        direction=1,
        inverse="2^v",
        latex=r"\log_2",
    ),
    "sin": Function(
        EVERYWHERE,
        ("cos(u)",),
        analytic_where=EVERYWHERE,
        values={0: 0},
        range=(-1, 1),
        envelope="theta",
        maclaurin=lambda k: fmpq(_sine_slope(k), factorial(k)),
        latex=r"\sin",
    ),
    "cos": Function(
        EVERYWHERE,
        ("-sin(u)",),
        analytic_where=EVERYWHERE,
        values={0: 1},
        range=(-1, 1),
        envelope="theta",
        maclaurin=lambda k: fmpq(_sine_slope(k + 1), factorial(k)),
        latex=r"\cos",
    ),
    "tan": Function(
        "cos(u) != 0",
        ("1 + tan(u)^2",),
        analytic_where=EVERYWHERE,
        definition="sin(u)/cos(u)",
        values={0: 0},
        latex=r"\tan",
    ),
    "asin": Function(
        "u >= -1 and u <= 1",
        ("1/sqrt(1 - u^2)",),
        analytic_where="-1 < u < 1",
        rewriting="atan(u/sqrt(1 - u^2))",
        values={0: 0},
        direction=1,
        is_odd=True,
        inverse="sin(v)",
        latex=r"\arcsin",
    ),
    "acos": Function(
        "u >= -1 and u <= 1",
        ("-1/sqrt(1 - u^2)",),
        analytic_where="-1 < u < 1",
        definition="pi/2 - asin(u)",
        values={1: 0},
        direction=-1,
        range=(0, None),
        latex=r"\arccos",
    ),
    "atan": Function(
        EVERYWHERE,
        ("1/(1 + u*u)",),
        analytic_where="u != 0 or -1 < v < 1",
        values={0: 0},
        direction=1,
        range=(fmpq(-355, 226), fmpq(355, 226)),  # 355/113 > pi
        at_infinity="pi/2 - atan(1/u)",
        maclaurin=lambda k: fmpq(_sine_slope(k), max(k, 1)),
        is_odd=True,
        inverse="tan(v)",
        latex=r"\arctan",
    ),
    "sinh": Function(
        EVERYWHERE,
        ("cosh(u)",),
        analytic_where=EVERYWHERE,
        definition="(exp(u) - exp(-u))/2",
        in_arb="ball",
        values={0: 0},
        direction=1,
        inverse="log(v + sqrt(1 + v^2))",
        latex=r"\sinh",
    ),
    "cosh": Function(
        EVERYWHERE,
        ("sinh(u)",),
        analytic_where=EVERYWHERE,
        definition="(exp(u) + exp(-u))/2",
        in_arb="ball",
        values={0: 1},
        inverse="log(v + sqrt(v^2 - 1))",
        latex=r"\cosh",
    ),
    "tanh": Function(
        EVERYWHERE,
        ("1 - tanh(u)^2",),
        analytic_where=EVERYWHERE,
        definition="1 - 2/(exp(2*u) + 1)",
        in_arb="ball",
        values={0: 0},
        direction=1,
        range=(-1, 1),
        inverse="log((1 + v)/(1 - v))/2",
        latex=r"\tanh",
    ),
    "erf": Function(
        EVERYWHERE,
        ("2/sqrt(pi)*exp(-u*u)",),
        analytic_where=EVERYWHERE,
        values={0: 0},
        direction=1,
        range=(-1, 1),
        # The error is at most the first omitted term, which is 105/(16*u^8).
        at_infinity="1 - exp(-u^2)/(u*sqrt(pi))"
        "*(1 - 1/(2*u^2) + 3/(4*u^4) - 15/(8*u^6) + 7*theta/u^8)",
        maclaurin=lambda k: fmpq(_sine_slope(k), max(k, 1) * factorial(k // 2)),
        maclaurin_factor="2/sqrt(pi)",
        is_odd=True,
        is_special=True,
    ),
    "erfc": Function(
        EVERYWHERE,
        ("-2/sqrt(pi)*exp(-u*u)",),
        analytic_where=EVERYWHERE,
        definition="1 - erf(u)",
        values={0: 1},
        direction=-1,
        range=(0, 2),
        is_special=True,
        is_steep=True,
    ),
    "gamma": Function(
        "u > 0 or u != floor(u)",
        ("gamma(u)*digamma(u)",),
        analytic_where=EVERYWHERE,
        rewriting="exp(lgamma(u))",
        logarithm="lgamma(u)",
        direction=1,
        monotone_where="u >= 2",
        near_singularity=(0, "gamma(u + 1)/u"),
        is_special=True,
        is_steep=True,
        latex=r"\Gamma",
    ),
    "lgamma": Function(
        "u > 0",
        ("digamma(u)",),
        analytic_where="u > 0",
        values={1: 0, 2: 0},
        direction=1,
        monotone_where="u >= 2",
        # Stirling's series. The error is at most the first omitted term, 691/(360360*u^11), and
        # 691/360360 < 1/521.
        at_infinity="(u - 1/2)*log(u) - u + log(2*pi)/2"
        " + 1/(12*u) - 1/(360*u^3) + 1/(1260*u^5) - 1/(1680*u^7) + 1/(1188*u^9) + theta/(521*u^11)",
        near_singularity=(0, "lgamma(u + 1) - log(u)"),
        is_special=True,
        sympy="loggamma",
    ),
    "digamma": Function(
        "u > 0 or u != floor(u)",
        (),
        analytic_where=EVERYWHERE,
        in_arb="ball",
        direction=1,
        monotone_where="u > 0",
        # The error is at most the first omitted term, 691/(32760*u^12), and 691/32760 < 1/47.
        at_infinity="log(u) - 1/(2*u) - 1/(12*u^2) + 1/(120*u^4) - 1/(252*u^6) + 1/(240*u^8)"
        " - 1/(132*u^10) + theta/(47*u^12)",
        near_singularity=(0, "digamma(u + 1) - 1/u"),
        is_special=True,
        latex=r"\psi",
    ),
    "factorial": Function(
        "u >= 0 or u != floor(u)",
        ("factorial(u)*digamma(u + 1)",),
        definition="gamma(u + 1)",
        logarithm="lgamma(u + 1)",
        in_arb="nothing",
        direction=1,
        monotone_where="u >= 2",
        is_steep=True,
    ),
    "binomial": Function(
        "u >= 0 or u != floor(u)",
        (
            "binomial(u, v)*(digamma(u + 1) - digamma(u - v + 1))",
            "binomial(u, v)*(digamma(u - v + 1) - digamma(v + 1))",
        ),
        rewriting=f"exp({_LOG_BINOMIAL})",
        logarithm=_LOG_BINOMIAL,
        in_arb="nothing",
        is_steep=True,
    ),
    "lambertw": Function(
        "u >= -1/e",
        ("1/(u + exp(lambertw(u)))",),
        analytic_where="u > 0 or u > -1/e",  # the first test is far quicker
        values={0: 0},
        direction=1,
        range=(-1, None),
        # For u >= e the last factor is between 1/2 and e/(e - 1) < 8/5 (Hoorfar and Hassani, JIPAM
        # 9(2), 2008, Theorem 2.7). The square root confines the expression to u >= e.
        at_infinity="log(u) - log(log(u)) + sqrt(log(log(u)))^2/log(u)*(21 + 11*theta)/20",
        # With w = W + 1 and p^2 = 2*(e*u + 1), p^2/w^2 is the sum of 2*w^k/((k + 2)*k!), which is
        # between 1 and exp(w). So p - p^2/2 <= w <= p. The number is just above -1/e.
        near_singularity=(fmpq(-36787, 10**5), "sqrt(2*(e*u + 1)) - 1 - (1 + theta)*(e*u + 1)/2"),
        maclaurin=lambda k: fmpq((-k) ** (k - 1), factorial(k)) if k else fmpq(0),
        is_special=True,
        inverse="v*exp(v)",
        latex="W_0",
        sympy="LambertW",
    ),
    "xlogy": Function(
        "v > 0 or (u == 0 and v == 0)", ("log(v)", "u/v"), rewriting="u*log(v)", in_arb="nothing"
    ),
}
PIECEWISE = {name for name, function in TABLE.items() if function.is_piecewise}
GAMMAS = {name for name, function in TABLE.items() if "lgamma" in function.logarithm}
STEEP = {name for name, function in TABLE.items() if function.is_steep}
