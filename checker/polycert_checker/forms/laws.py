"""One record for each law and each model. Every part is a function of the parameters' trees."""

from collections.abc import Callable
from math import prod
from typing import NamedTuple

from flint import fmpq

from polycert_checker import limits
from polycert_checker.errors import Rejected, Unsupported
from polycert_checker.forms.products import ONE, product
from polycert_checker.forms.truth import holds_at
from polycert_checker.numbers import exact
from polycert_grammar.printer import show
from polycert_grammar.tree import INFINITY, REALS, Name, Node, Op, minus, node, op

# Formulas that the parameters must meet, by the words that ask for them.
Conditions = dict[str, list[Node]]


class Law(NamedTuple):
    conditions: Callable[..., Conditions]
    support: Callable[..., Node]
    density: Callable[..., Node]  # at a point, which comes first; the mass, if `discrete`
    mean: Callable[..., Node]
    variance: Callable[..., Node]
    discrete: bool


def count(name: str, value: Node, least: int = 0) -> Conditions:
    formulas: list[Node] = [op(">=", value, least), op("==", value, op("floor", value))]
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


LAWS = {
    "normal": Law(
        conditions=dict,
        support=lambda: REALS,
        density=lambda x: _exponential_density(x, node(fmpq(1, 2)), node(2)),
        mean=lambda: node(0),
        variance=lambda: ONE,
        discrete=False,
    ),
    "exppower": Law(
        conditions=lambda g: {"g must be above 0": [op(">", g, 0)]},
        support=lambda g: REALS,
        density=lambda x, g: _exponential_density(x, ONE, g),
        mean=lambda g: node(0),
        variance=lambda g: op("/", op("gamma", op("/", 3, g)), op("gamma", op("/", 1, g))),
        discrete=False,
    ),
    "binom": Law(
        conditions=lambda n, p: count("n", n) | _probability(p),
        support=lambda n, p: op("..", 0, n),
        density=_binomial_mass,
        mean=lambda n, p: op("*", n, p),
        variance=lambda n, p: op("*", n, p, minus(1, p)),
        discrete=True,
    ),
}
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
    return (law := find(domain)) is not None and law.discrete


def read_law(domain: Node, variable: str) -> tuple[Node, Node]:
    """The support, and the density or mass at `variable`. The conditions must hold."""
    if not isinstance(domain, Op) or (law := find(domain)) is None:
        raise Unsupported(f"expected a law, one of {', '.join(LAWS)}, not {show(domain)}")
    for requirement, formulas in conditions(domain).items():
        if not all(map(holds_at, formulas)):
            raise Rejected(f"in {show(domain)}, {requirement}")
    return law.support(*domain.args), law.density(Name(variable), *domain.args)
