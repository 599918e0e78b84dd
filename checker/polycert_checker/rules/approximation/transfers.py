"""Rules that trade a claim about an error for one with a simpler weight, target or space."""

from flint import fmpq

from polycert_checker.errors import Rejected, Unsupported
from polycert_checker.forms.parameters import NUMBERS, Parameters, require, tidied
from polycert_checker.forms.products import ONE
from polycert_checker.forms.weights import read_exponential
from polycert_checker.kernel import Context, Fields, Scoped, under_variables
from polycert_checker.numbers import constants
from polycert_checker.rules.approximation import statement
from polycert_checker.rules.approximation.statement import Distance, exponential, read_floor
from polycert_checker.rules.quantities.statement import read_bound
from polycert_grammar.tree import (
    INFINITY,
    MINUS_INFINITY,
    REALS,
    Bind,
    Name,
    Node,
    Op,
    free_names,
    minus,
    node,
    op,
    replace,
)


def lighter(distance: Distance, weight: Node, parameters: Parameters = NUMBERS) -> Distance:
    """The floor on the line, under `weight`, that `dominate` owes."""
    shape, bound = read_exponential(weight, distance.variable, parameters), distance.bound
    if distance.size != ONE:
        wrong = Rejected("on R^n the weight must be centred at 0, with an exponent of at most 2")
        require(parameters, op("==", shape.centre, 0), wrong)
        require(parameters, op("<=", shape.power, 2), wrong)
        if distance.measure == "integral":
            bound = op("/", bound, op("^", statement.mass(shape), tidied(minus(distance.size, 1))))
    return distance._replace(weight=weight, size=ONE, bound=bound)


def domination(distance: Distance, weight: Node, pole: fmpq | None) -> Node:
    domain = REALS
    if pole is not None:
        if distance.measure != "integral":
            raise Rejected("only under an integral may the weight have a pole")
        domain = op("union", op("()", MINUS_INFINITY, pole), op("()", pole, INFINITY))
    return Bind("forall", distance.variable, domain, op("<=", weight, distance.weight))


@under_variables
def dominate(claim: Node, fields: Fields, scoped: Scoped) -> None:
    """A floor under `weight` = c·exp(-a·|x - s|^γ) holds under any weight that it is `below`.

    On R^n, s is 0 and γ <= 2, so that ‖x‖^γ <= Σ|x_i|^γ. Integrating out the other coordinates
    then leaves a polynomial in one, and a factor ∫exp(-a·|x|^γ) for each. A sup is at least that
    on an axis. Without `weight`, the claim's own is meant. An integral ignores the `pole`.
    """
    distance = read_floor(claim, scoped, any_dimension=True)
    weight = distance.weight
    if fields.has("weight"):
        weight = fields.expression("weight", distance.variable, *scoped.names)
        pole = fields.rational("pole") if fields.has("pole") else None
        scoped.owe(domination(distance, weight, pole), fields.step("below"))
    scoped.owe(lighter(distance, weight, scoped).claim(), fields.step("by"))


def nearby_claims(distance: Distance, target: Node, gap: fmpq) -> tuple[Node, Distance]:
    exponential(distance)
    moved = distance._replace(target=target, bound=op("+", distance.bound, gap))
    return op("<=", distance.error(target), gap), moved


def nearby(claim: Node, fields: Fields, context: Context) -> None:
    """The triangle inequality: `target` is `close` to f, within `gap`, and further from every q.

    The weight is c·exp(-a·|x - s|^γ), and so positive.
    """
    distance = read_floor(claim)
    target = fields.expression("target", distance.variable)
    closeness, moved = nearby_claims(distance, target, fields.rational("gap"))
    context.owe(moved.claim(), fields.step("by"))
    context.owe(closeness, fields.step("close"))


@under_variables
def marginal(claim: Node, fields: Fields, scoped: Scoped) -> str | None:
    """Under D^n, with f a function of one coordinate, the errors to be had are as under D.

    Averaging q over the other coordinates gives a polynomial in that one, of no higher degree
    and no larger error. The weight is a positive constant.
    """
    distance = statement.read(claim, scoped)
    wrong = Unsupported("the claim must be about a positive multiple of an E over D^n")
    if distance.law is None:
        raise wrong
    require(scoped, op(">", distance.weight, 0), wrong)
    return scoped.owe(distance.claim(), fields.step("by"))


def _hemisphere(dimension: int) -> Node:
    """Half the area of the unit sphere of R^n."""
    return op("/", op("^", op("pi"), fmpq(dimension, 2)), op("gamma", fmpq(dimension, 2)))


def floor_on_diameter(distance: Distance) -> Distance:
    """The floor on the line that `diameters` owes."""
    x, extra = Name(distance.variable), distance.dimension - 1
    uses_more = free_names(replace(distance.target, op("sgn", x), op("e")))
    if distance.measure != "integral" or uses_more:
        raise Unsupported("the claim must bound an integral, with f a function of sgn(x[i]) alone")
    return distance._replace(
        degree=None if distance.degree is None else distance.degree + extra,
        size=ONE,
        target=op("*", distance.target, op("^", x, extra)),
        bound=op("/", distance.bound, _hemisphere(distance.dimension)),
    )


def diameters(claim: Node, fields: Fields, context: Context) -> None:
    """In polar coordinates, each line through 0 bears the error of t^(n-1)·q against t^(n-1)·f.

    The weight is radial, and f is a function of the sign of one coordinate.
    """
    distance = read_floor(claim, any_dimension=True)
    context.owe(floor_on_diameter(distance).claim(), fields.step("by"))


def along_diameter(claim: Node) -> Node:
    """The comparison on the line that `polar` owes."""
    match quantity := read_bound(claim).quantity:
        case Bind("integral", variable, Op("space", (size,)), body):
            dimension, x = constants.whole_number(size, "the dimension", 1), Name(variable)
        case _:
            raise Unsupported("the claim must compare an integral over R^n with a constant")
    side = op("sgn", statement.coordinate(body, variable, node(dimension)))
    profile = statement.on_line(body, variable, {"sgn": side, "abs": op("norm", x)})
    line = Bind("integral", variable, REALS, op("*", profile, op("^", op("abs", x), dimension - 1)))
    return replace(claim, quantity, op("*", _hemisphere(dimension), line))


def polar(claim: Node, fields: Fields, context: Context) -> str | None:
    """∫ F(sgn(x_i), ‖x‖) over R^n is π^(n/2)/Γ(n/2) times ∫ F(sgn(x), |x|)·|x|^(n-1) over R."""
    return context.owe(along_diameter(claim), fields.step("by"))
