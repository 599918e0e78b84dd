"""The typed form of a claim about the weighted error abs(q(x) - f(x)) of a polynomial q."""

from typing import NamedTuple

from flint import fmpq

from polycert_checker.enclosures.weight_moments import Weight
from polycert_checker.errors import Unsupported
from polycert_checker.forms import laws
from polycert_checker.forms.affine import affine
from polycert_checker.forms.laws import gamma
from polycert_checker.forms.parameters import NUMBERS, Parameters, require, tidied
from polycert_checker.forms.piecewise import PolynomialPiece, stretches
from polycert_checker.forms.products import ONE, is_constant, product, split_factors
from polycert_checker.forms.weights import Exponential, read_weight
from polycert_checker.numbers import constants, exact
from polycert_checker.rules.quantities.statement import read_bound
from polycert_grammar.tree import (
    REALS,
    Bind,
    Name,
    Node,
    Op,
    children,
    free_names,
    minus,
    node,
    op,
    replace,
    substitute,
    walk,
)

FORM = (
    "expected `forall q in poly(d): Q >= c` or `exists q in poly(d): Q <= c`, where Q is the "
    "E, integral or sup over all of R or R^n of abs(q(x) - f(x)) times a weight"
)
QUANTIFIERS = {">=": "forall", ">": "forall", "<=": "exists", "<": "exists"}


class Distance(NamedTuple):
    """For all (>=, >) or some (<=, <) q: measure of |q - target|·weight, `relation`, `bound`.

    `target` and `weight` are in one real `variable`. In several dimensions it stands for one
    coordinate in the target, and for the length in the weight.
    """

    polynomial: str
    degree: int | None
    measure: str  # sup or integral; E only for independent copies of `law`
    variable: str
    size: Node  # the dimension
    law: Node | None
    target: Node
    weight: Node
    relation: str
    bound: Node

    @property
    def dimension(self) -> int:
        return constants.whole_number(self.size, "the dimension", 1)

    def error(self, approximant: Node) -> Bind:
        """The error of `approximant` on the real line."""
        body = product(op("abs", minus(approximant, self.target)), self.weight)
        return Bind(self.measure, self.variable, self.law or REALS, body)

    def claim(self) -> Bind:
        """The same statement on the real line."""
        error = self.error(op("apply", Name(self.polynomial), Name(self.variable)))
        space = op("poly") if self.degree is None else op("poly", self.degree)
        body = op(self.relation, error, self.bound)
        return Bind(QUANTIFIERS[self.relation], self.polynomial, space, body)


def _target_and_weight(
    tree: Node, polynomial: str, variable: str, parameters: Parameters
) -> tuple[Node, Node]:
    """f and w such that `tree` is |q(x) - f|·w."""
    factors, error = split_factors(tree, polynomial)
    if not (isinstance(error, Op) and error.head == "abs"):
        raise Unsupported(FORM)
    while isinstance(error, Op) and error.head == "abs":
        error = error.args[0]
    slope, offset = affine(error, op("apply", Name(polynomial), Name(variable)), polynomial, FORM)
    if not is_constant(slope, variable):
        raise Unsupported(FORM)
    require(parameters, op("!=", slope, 0), Unsupported(FORM))
    if exact.rational(slope) == 1:
        return op("neg", offset), product(*factors)
    return op("neg", op("/", offset, slope)), product(op("abs", slope), *factors)


def coordinate(tree: Node, variable: str, size: Node, parameters: Parameters = NUMBERS) -> Node:
    """The first coordinate x[i] that `tree` uses, or x[1]."""
    for part in walk(tree):
        if isinstance(part, Op) and part.head == "index" and part.args[0] == Name(variable):
            if variable in free_names(index := part.args[1]) or not free_names(index):
                constants.whole_number(index, "an index", 1)
            too_high = Unsupported("an index must be at most the dimension")
            require(parameters, op("<=", index, size), too_high)
            return part
    return op("index", Name(variable), 1)


def on_line(tree: Node, variable: str, meanings: dict[str, Node]) -> Node:
    """`tree` with a real x for a vector x, which it may use only as `meanings` says.

    {"abs": norm(x)} puts abs(x) for norm(x); the key "" stands for the plain x.
    """
    for head, part in meanings.items():
        tree = replace(tree, part, op(head, Name("#")) if head else Name("#"))
    if variable in free_names(tree) or any(isinstance(part, Bind) for part in walk(tree)):
        raise Unsupported("on R^n, f may use one coordinate x[i], and the weight only norm(x)")
    return substitute(tree, "#", Name(variable))


def _fills_line(domain: Node) -> bool:
    return (law := laws.find(domain)) is not None and law.support(*children(domain)) == REALS


def read(claim: Node, parameters: Parameters = NUMBERS) -> Distance:
    match claim:
        case Bind(quantifier, polynomial, Op("poly", degrees), body):
            quantity, relation, bound = read_bound(body, parameters)
        case _:
            raise Unsupported(FORM)
    variable, measure = quantity.variable, quantity.head
    target, weight = _target_and_weight(quantity.body, polynomial, variable, parameters)
    uses = free_names(op("+", target, weight)) - {variable}
    uses |= free_names(bound) | free_names(quantity.domain)
    uses -= set(parameters.names)
    if uses or QUANTIFIERS.get(relation) != quantifier or variable == polynomial:
        raise Unsupported(FORM)
    law: Node | None = None
    size: Node | None = None
    match quantity.domain:
        case Op("copies", (law, size)) if (
            measure == "E" and _fills_line(law) and is_constant(weight, variable)
        ):
            pass
        case domain if measure == "E" and _fills_line(domain):
            measure, weight = (
                "integral",
                product(weight, laws.read_law(domain, variable, parameters)[1]),
            )
        case Op("space", (size,)) if measure != "E":
            weight = on_line(weight, variable, {"abs": op("norm", Name(variable))})
        case domain if domain != REALS or measure == "E":
            raise Unsupported(FORM)
    if size is not None:
        if not free_names(size):
            size = node(constants.whole_number(size, "the dimension", 1))
        target = on_line(target, variable, {"": coordinate(target, variable, size, parameters)})
    degree = None  # a floor at every degree is one at a variable degree
    if degrees and not (parameters.names and free_names(degrees[0]) and quantifier == "forall"):
        degree = constants.whole_number(degrees[0], "the degree", 0)
    return Distance(
        polynomial, degree, measure, variable, size or ONE, law, target, weight, relation, bound
    )


def read_floor(
    claim: Node, parameters: Parameters = NUMBERS, any_dimension: bool = False
) -> Distance:
    distance = read(claim, parameters)
    if distance.relation not in (">=", ">"):
        raise Unsupported("the claim must be a floor: `forall q in poly(d): ... >= c`")
    if distance.law is not None or (distance.size != ONE and not any_dimension):
        raise Unsupported("reduce the claim to one variable first, as `marginal` does")
    return distance


def exponential(distance: Distance) -> Weight:
    found = read_weight(distance.weight, distance.variable)
    if found is None or found.power <= 0:
        raise Unsupported("the weight must be c*exp(-a*abs(x - s)^g), with rational s and g")
    return found


def pieces(distance: Distance) -> list[PolynomialPiece]:
    """The target as polynomials between rational cuts."""
    found = stretches(distance.target, distance.variable)
    if found is None:
        raise Unsupported("f must be piecewise polynomial, with rational coefficients and cuts")
    for piece in found[1:]:  # f must be defined at the cuts too
        constants.enclose(distance.target, 8, {distance.variable: piece.low or fmpq(0)})
    return found


def mass(weight: Exponential) -> Node:
    """The integral over R of the weight, leaving out its scale."""
    inverse = tidied(op("/", 1, weight.power))
    return op("/", op("*", 2, gamma(op("+", 1, inverse))), op("^", weight.rate, inverse))
