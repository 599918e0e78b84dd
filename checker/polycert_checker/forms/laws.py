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
from polycert_checker.numbers.patterns import template
from polycert_grammar.printer import show
from polycert_grammar.tree import INFINITY, REALS, Bind, Name, Node, Op, minus, node, op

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
    cumulants: tuple[Callable[..., Node], ...] = ()  # upper bounds on log E[exp(s·X)], at s
    # If a variance of 0 leaves masses of 0 on the support: parameters with that support and none.
    spread: Callable[..., tuple[Node, ...]] | None = None
    is_stable: bool = False  # it has no parameter, and Σ c·X over independent draws is √(Σ c²)·X
    is_additive: bool = False  # Σ X over independent draws has the sum of their one parameter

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
    within: list[Node] = [op(">=", mean, 0), *[op("<=", mean, n)] * (n != INFINITY)]
    counts = count("k", k) if n == INFINITY else count("n", n) | count("k", k)
    return counts | {"mean must be in [0, n]": within}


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


def _urn(total: Node, marked: Node, draws: Node) -> Conditions:
    counts = count("total", total) | count("marked", marked) | count("draws", draws)
    return counts | {
        "there cannot be more marked items than items": [op("<=", marked, total)],
        "there cannot be more draws than items": [op("<=", draws, total)],
    }


def _integers(a: Node, b: Node) -> Conditions:
    whole: list[Node] = [integrality(end) for end in (a, b)]
    return {"the ends must be integers, the lower one first": [*whole, op("<=", a, b)]}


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
        cumulants=(template("s: s^2/2"),),
        is_stable=True,
    ),
    "exppower": Law(
        conditions=lambda g: {"g must be above 0": [op(">", g, 0)]},
        support=lambda g: REALS,
        density=lambda x, g: _exponential_density(x, ONE, g),
        mean=lambda g: node(0),
        variance=template("g: gamma(3/g)/gamma(1/g)"),
        as_gamma=lambda x, g: (op("/", 1, g), op("^", op("abs", x), g)),
        moment=lambda k, g: node(0) if k % 2 else template("j, g: gamma(j/g)/gamma(1/g)")(k + 1, g),
    ),
    "chi2": Law(
        conditions=lambda d: {"d must be above 0": [op(">", d, 0)]},
        support=lambda d: op("()", 0, INFINITY),
        density=template("x, d: (2^-(d/2)/gamma(d/2))*x^(d/2 - 1)*exp(-(x/2))"),
        mean=lambda d: d,
        variance=lambda d: op("*", 2, d),
        as_gamma=lambda x, d: (op("/", d, 2), op("/", x, 2)),
        moment=lambda k, d: op("*", 1, 1, *(op("+", d, 2 * j) for j in range(k))),
        moves=(1,),
        cumulants=(template("s, d: -d/2*log(1 - 2*s)"),),
        is_additive=True,
    ),
    "binom": Law(
        conditions=lambda n, p: count("n", n) | _probability(p),
        support=lambda n, p: op("..", 0, n),
        density=template("x, n, p: binomial(n, x)*p^x*(1 - p)^(n - x)"),
        mean=template("n, p: n*p"),
        variance=template("n, p: n*p*(1 - p)"),
        shape=lambda n, p: Shape(op("/", p, minus(1, p)), (node(0),), (n,)),
        moves=(1, 1),
        cumulants=(
            template("s, n, p: n*log((1 - p) + p*exp(s))"),
            template("s, n, p: (n*p)*(exp(s) - 1)"),
            template("s, n, p: n*(s*p + s^2/8)"),
        ),
        spread=lambda n, p: (n, op("/", 1, op("+", n, 2))),
    ),
    "poisson": Law(
        conditions=lambda mean: {"the mean must be at least 0": [op(">=", mean, 0)]},
        support=lambda mean: op("..", 0, INFINITY),
        density=template("x, mean: exp(-mean)*mean^x/factorial(x)"),
        mean=lambda mean: mean,
        variance=lambda mean: mean,
        shape=lambda mean: Shape(mean, (node(0),)),
        moment=lambda k, mean: op(
            "+", 0, *(op("*", fmpz.stirling_s2(k, j), op("^", mean, j)) for j in range(k + 1))
        ),
        moves=(1,),
        cumulants=(template("s, mean: mean*(exp(s) - 1)"),),
        spread=lambda mean: (ONE,),
    ),
    "hypergeom": Law(
        conditions=_urn,
        support=lambda total, marked, draws: op(
            "..", op("max", 0, minus(op("+", marked, draws), total)), op("min", marked, draws)
        ),
        density=template("x, N, K, d: binomial(K, x)*binomial(N - K, d - x)/binomial(N, d)"),
        mean=template("N, K, d: K*d/max(N, 1)"),
        variance=template("N, K, d: d*K*(N - K)*(N - d)/max(1, N*N*(N - 1))"),
        shape=lambda total, marked, draws: Shape(
            ONE, (node(0), minus(total, op("+", marked, draws))), (marked, draws)
        ),
        moves=(-1, 1, 1),
        cumulants=(  # those of binom(d, K/N)
            template("s, N, K, d: d*log((1 - K/N) + K/N*exp(s))"),
            template("s, N, K, d: (d*(K/N))*(exp(s) - 1)"),
            template("s, N, K, d: d*(s*(K/N) + s^2/8)"),
        ),
    ),
    "uniform": Law(
        conditions=_integers,
        support=lambda a, b: op("..", a, b),
        density=template("x, a, b: 1/((b - a) + 1)"),
        mean=template("a, b: (a + b)/2"),
        variance=template("a, b: (b - a)*((b - a) + 2)/12"),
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


def is_flat(domain: Op) -> bool:
    """Whether it is a law on the integers whose masses are all equal, by its form."""
    shape = (law := find(domain)) and law.shape
    return shape is not None and shape(*domain.args) == Shape(ONE)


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
