"""One record for each law and each model. Every part is a function of the parameters' trees."""

from collections.abc import Callable
from math import prod
from typing import NamedTuple

from flint import fmpq, fmpz

from polycert_checker import limits
from polycert_checker.errors import Rejected, Unsupported
from polycert_checker.forms.parameters import NUMBERS, Parameters, require
from polycert_checker.forms.products import ONE, product
from polycert_checker.formulas import integrality
from polycert_checker.messages import brief
from polycert_checker.numbers import exact
from polycert_grammar.printer import show
from polycert_grammar.tree import (
    INFINITY,
    REALS,
    Bind,
    Name,
    Node,
    Op,
    minus,
    node,
    op,
)

# Formulas that the parameters must meet, by the words that ask for them.
Conditions = dict[str, list[Node]]


class Shape(NamedTuple):
    """Masses proportional to rate^j / (Π (a + j)! · Π (b - j)!), which are log-concave."""

    rate: Node
    rising: tuple[Node, ...] = ()  # each a
    falling: tuple[Node, ...] = ()  # each b


class Law(NamedTuple):
    conditions: Callable[..., Conditions]
    support: Callable[..., Node]
    density: Callable[..., Node]  # at a point, which comes first; the mass, if `discrete`
    mean: Callable[..., Node]
    variance: Callable[..., Node]
    shape: Callable[..., Shape] | None = None  # of a law on the integers
    # Of a law with a density: a constant k and a function y of the point, for which ±y(X) has
    # the density y^(k-1)·exp(-y)/Γ(k). The sign is that of X, and is fair if the support is R.
    as_gamma: Callable[..., tuple[Node, Node]] | None = None
    moment: Callable[..., Node] | None = None  # the mean of X^k, where a sum would not be exact
    # For each parameter as it grows, 1 if every P[X >= x] rises or stays, and -1 if it falls.
    moves: tuple[int, ...] = ()
    cumulants: Callable[..., list[Node]] | None = None  # upper bounds on log E[exp(s·X)], at s

    @property
    def discrete(self) -> bool:
        return self.shape is not None


def count(name: str, value: Node, least: int = 0) -> Conditions:
    formulas: list[Node] = [op(">=", value, least), integrality(value)]
    return {f"{name} must be an integer, at least {least}": formulas}


def _probability(p: Node) -> Conditions:
    return {"p must be in [0, 1]": [op(">=", p, 0), op("<=", p, 1)]}


def _bits(n: Node, k: Node, p: Node) -> Conditions:
    return count("n", n) | count("k", k) | _probability(p)


def _biased_bits(n: Node, k: Node, p: Node, bias: Node) -> Conditions:
    return _bits(n, k, p) | {"bias must be at least 0": [op(">=", bias, 0)]}


def _bounded(n: Node, k: Node, mean: Node) -> Conditions:
    if n == INFINITY:
        return count("k", k) | {"mean must be in [0, n]": [op(">=", mean, 0)]}
    within: list[Node] = [op(">=", mean, 0), op("<=", mean, n)]
    return count("n", n) | count("k", k) | {"mean must be in [0, n]": within}


def gamma(argument: Node) -> Node:
    """Γ at a positive constant. A rational is brought into (0, 1], so that closed forms cancel."""
    value = exact.rational(argument)
    if value is None or value > 1000:
        return op("gamma", argument)
    steps = int(value.ceil()) - 1
    limits.spend(steps + limits.cap("bits", steps * value.height_bits()) // 20)
    start = value - steps
    factor = fmpq(prod(start.p + j * start.q for j in range(steps)), start.q**steps)
    return op("*", factor, op("gamma", start))


def _exponential_density(x: Node, rate: Node, power: Node) -> Node:
    """a^(1/g)·exp(-a·|x|^g) / (2·Γ(1 + 1/g)), for the rate a and the power g."""
    inverse = op("/", 1, power)
    size = x if power == node(2) else op("abs", x)
    decay = op("exp", op("neg", product(rate, op("^", size, power))))
    mass = op("*", 2, gamma(op("+", 1, inverse)))
    return op("*", op("/", ONE if rate == ONE else op("^", rate, inverse), mass), decay)


def _binomial_mass(x: Node, n: Node, p: Node) -> Node:
    return op("*", op("binomial", n, x), op("^", p, x), op("^", minus(1, p), minus(n, x)))


def _poisson_cumulant(s: Node, mean: Node) -> Node:
    return op("*", mean, minus(op("exp", s), 1))


def hoeffding_cumulant(s: Node, n: Node, mean: Node, width: Node) -> Node:
    """For n independent terms, each of this mean and within an interval of this width."""
    spread = op("/", op("^", product(s, width), 2), 8)
    return op("*", n, op("+", op("*", s, mean), spread))


def _binomial_cumulants(s: Node, n: Node, p: Node) -> list[Node]:
    own = op("*", n, op("log", op("+", minus(1, p), op("*", p, op("exp", s)))))
    return [own, _poisson_cumulant(s, op("*", n, p)), hoeffding_cumulant(s, n, p, ONE)]


def _urn(total: Node, marked: Node, draws: Node) -> Conditions:
    counts = count("total", total) | count("marked", marked) | count("draws", draws)
    return counts | {
        "there cannot be more marked items than items": [op("<=", marked, total)],
        "there cannot be more draws than items": [op("<=", draws, total)],
    }


def _urn_mass(x: Node, total: Node, marked: Node, draws: Node) -> Node:
    ways = op("binomial", marked, x), op("binomial", minus(total, marked), minus(draws, x))
    return op("/", op("*", *ways), op("binomial", total, draws))


def _urn_variance(total: Node, marked: Node, draws: Node) -> Node:
    top = op("*", draws, marked, minus(total, marked), minus(total, draws))
    return op("/", top, op("max", 1, op("*", total, total, minus(total, 1))))


def _integers(a: Node, b: Node) -> Conditions:
    whole: list[Node] = [integrality(end) for end in (a, b)]
    return {"the ends must be integers, the lower one first": [*whole, op("<=", a, b)]}


def _chi2_density(x: Node, d: Node) -> Node:
    half = op("/", d, 2)
    scale = op("/", op("^", 2, op("neg", half)), op("gamma", half))
    return op("*", scale, op("^", x, minus(half, 1)), op("exp", op("neg", op("/", x, 2))))


def _table(*entries: Node) -> Conditions:
    masses = entries[1::2]
    total = op("+", 0, *masses)
    found = "" if (value := exact.rational(total)) is None else f", but add to {brief(value)}"
    return {
        "each mass must be at least 0": [op(">=", mass, 0) for mass in masses],
        f"the masses must add to 1{found}": [op("==", total, 1)],
    }


LAWS = {
    "normal": Law(
        conditions=dict,
        support=lambda: REALS,
        density=lambda x: _exponential_density(x, node(fmpq(1, 2)), node(2)),
        mean=lambda: node(0),
        variance=lambda: ONE,
        as_gamma=lambda x: (node(fmpq(1, 2)), op("/", op("*", x, x), 2)),
        moment=lambda k: node(0 if k % 2 else prod(range(1, k, 2))),
        cumulants=lambda s: [op("/", op("^", s, 2), 2)],
    ),
    "exppower": Law(
        conditions=lambda g: {"g must be above 0": [op(">", g, 0)]},
        support=lambda g: REALS,
        density=lambda x, g: _exponential_density(x, ONE, g),
        mean=lambda g: node(0),
        variance=lambda g: op("/", op("gamma", op("/", 3, g)), op("gamma", op("/", 1, g))),
        as_gamma=lambda x, g: (op("/", 1, g), op("^", op("abs", x), g)),
        moment=lambda k, g: op(
            "/", op("*", 1 - k % 2, op("gamma", op("/", k + 1, g))), op("gamma", op("/", 1, g))
        ),
    ),
    "chi2": Law(
        conditions=lambda d: {"d must be above 0": [op(">", d, 0)]},
        support=lambda d: op("()", 0, INFINITY),
        density=_chi2_density,
        mean=lambda d: d,
        variance=lambda d: op("*", 2, d),
        as_gamma=lambda x, d: (op("/", d, 2), op("/", x, 2)),
        moment=lambda k, d: op("*", 1, 1, *(op("+", d, 2 * j) for j in range(k))),
        moves=(1,),
        cumulants=lambda s, d: [op("*", op("/", d, -2), op("log", minus(1, op("*", 2, s))))],
    ),
    "binom": Law(
        conditions=lambda n, p: count("n", n) | _probability(p),
        support=lambda n, p: op("..", 0, n),
        density=_binomial_mass,
        mean=lambda n, p: op("*", n, p),
        variance=lambda n, p: op("*", n, p, minus(1, p)),
        shape=lambda n, p: Shape(op("/", p, minus(1, p)), (node(0),), (n,)),
        moves=(1, 1),
        cumulants=_binomial_cumulants,
    ),
    "poisson": Law(
        conditions=lambda mean: {"the mean must be at least 0": [op(">=", mean, 0)]},
        support=lambda mean: op("..", 0, INFINITY),
        density=lambda x, mean: op(
            "/", op("*", op("exp", op("neg", mean)), op("^", mean, x)), op("factorial", x)
        ),
        mean=lambda mean: mean,
        variance=lambda mean: mean,
        shape=lambda mean: Shape(mean, (node(0),)),
        moment=lambda k, mean: op(
            "+", 0, *(op("*", fmpz.stirling_s2(k, j), op("^", mean, j)) for j in range(k + 1))
        ),
        moves=(1,),
        cumulants=lambda s, mean: [_poisson_cumulant(s, mean)],
    ),
    "hypergeom": Law(
        conditions=_urn,
        support=lambda total, marked, draws: op(
            "..", op("max", 0, minus(op("+", marked, draws), total)), op("min", marked, draws)
        ),
        density=_urn_mass,
        mean=lambda total, marked, draws: op("/", op("*", marked, draws), op("max", total, 1)),
        variance=_urn_variance,
        shape=lambda total, marked, draws: Shape(
            ONE, (node(0), minus(total, op("+", marked, draws))), (marked, draws)
        ),
        moves=(-1, 1, 1),
        cumulants=lambda s, total, marked, draws: _binomial_cumulants(
            s, draws, op("/", marked, total)
        ),
    ),
    "uniform": Law(
        conditions=_integers,
        support=lambda a, b: op("..", a, b),
        density=lambda x, a, b: op("/", 1, op("+", minus(b, a), 1)),
        mean=lambda a, b: op("/", op("+", a, b), 2),
        variance=lambda a, b: op("/", op("*", minus(b, a), op("+", minus(b, a), 2)), 12),
        shape=lambda a, b: Shape(ONE),
        moves=(1, 1),
    ),
}
# The discrete laws that are built from values or from other laws, and have no formula for a mass.
BUILT = ("table", "iid_sum", "law")
# A model is a set of laws, so its conditions are all that it has.
MODELS: dict[str, Callable[..., Conditions]] = {
    "kwise": _bits,
    "kwise_biased": _biased_bits,
    "kwise_bounded": _bounded,
    "weighted_signs": lambda k: count("k", k),
}


def conditions(domain: Node) -> Conditions:
    """What makes a law, a model or a space meaningful and not empty. Other trees have none."""
    match domain:
        case Op(head, parameters) if head in LAWS:
            return LAWS[head].conditions(*parameters)
        case Op(head, parameters) if head in MODELS:
            return MODELS[head](*parameters)
        case Op("table", entries):
            return _table(*entries)
        case Op("iid_sum", (n, _)):
            return count("n", n)
        case Op("copies", (law, dimension)):
            return conditions(law) | count("the dimension", dimension, 1)
        case Op("space", (dimension,)):
            return count("the dimension", dimension, 1)
        case Op("poly", (degree,)):
            return count("the degree", degree)
    return {}


def find(domain: Node) -> Law | None:
    return LAWS.get(domain.head) if isinstance(domain, Op) else None


def is_discrete(domain: Node) -> bool:
    if (law := find(domain)) is not None:
        return law.discrete
    return isinstance(domain, Op | Bind) and domain.head in BUILT


def read_law(domain: Node, variable: str, parameters: Parameters = NUMBERS) -> tuple[Node, Node]:
    """The support, and the density or mass at `variable`. The conditions must hold."""
    if not isinstance(domain, Op) or (law := find(domain)) is None:
        raise Unsupported(f"expected a law, one of {', '.join(LAWS)}, not {show(domain)}")
    require_meaningful(domain, parameters)
    return law.support(*domain.args), law.density(Name(variable), *domain.args)


def require_meaningful(domain: Node, parameters: Parameters = NUMBERS) -> None:
    for requirement, formulas in conditions(domain).items():
        for formula in formulas:
            require(parameters, formula, Rejected(f"in {brief(domain, 120)}, {requirement}"))
