"""How far a polynomial can grow against an exponential weight, at a variable or at every degree.

Each rule bounds a sup under the claim's own right-hand weight. The step `by` compares the claim's
left-hand norm with that sup.
"""

from polycert_checker.errors import Rejected, Unsupported
from polycert_checker.forms.parameters import Parameters, require
from polycert_checker.forms.products import ONE, product
from polycert_checker.forms.sets import Piece, require_inside
from polycert_checker.forms.weights import read_exponential
from polycert_checker.kernel import Fields, Scoped
from polycert_checker.rules.norms.statement import (
    Comparison,
    X,
    make_norm,
    read_comparison,
    under_parameters,
)
from polycert_grammar.tree import INFINITY, MINUS_INFINITY, REALS, Bind, Node, minus, op

WHOLE_LINE = Piece(None, None, True, True, False)


def _bridge(
    goal: Comparison, domain: Node, order: int, bound: Node, parameters: Parameters
) -> Comparison:
    """What is left to show if the weighted sup over `domain` is at most `bound` times the right."""
    sup = Bind("sup", X.id, domain, goal.right.weight)
    right = make_norm(sup, order, goal.right.argument, parameters)
    return goal._replace(constant=op("/", goal.constant, bound), right=right)


def gaussian_bridge(
    goal: Comparison, radius: Node, reach: Node, parameters: Parameters
) -> Comparison:
    _, rate, centre, power = read_exponential(goal.right.weight, X.id, parameters)
    require(parameters, op("==", power, 2), Unsupported("the weight must be c*exp(-a*(x - s)^2)"))
    require(parameters, op(">", radius, 0), Rejected("the radius must be positive"))
    require(parameters, op(">=", reach, 1), Rejected("reach must be at least 1"))
    if goal.right.kind != "sup":
        raise Unsupported("the right-hand norm must be a sup")
    middle = Piece(minus(centre, radius), op("+", centre, radius), True, True, False)
    too_wide = Rejected("the right-hand set must hold all within the radius of the centre")
    require_inside(parameters, middle, goal.right.pieces, too_wide)
    degree, depth, square = goal.degree_term(), op("*", rate, op("^", radius, 2)), op("^", reach, 2)
    falling = op(">=", op("*", depth, minus(op("*", 2, square), 1)), degree)
    require(parameters, falling, Rejected("the degree must be at most a*radius^2*(2*reach^2 - 1)"))
    if reach == ONE:
        return _bridge(goal, REALS, goal.right.order, ONE, parameters)
    root, far = op("sqrt", minus(square, 1)), op("*", reach, radius)
    growth = op("^", op("+", reach, root), degree)
    bound = op("*", growth, op("exp", op("neg", op("*", depth, reach, root))))
    tails = op("(]", MINUS_INFINITY, minus(centre, far)), op("[)", op("+", centre, far), INFINITY)
    return _bridge(goal, op("union", *tails), goal.right.order, bound, parameters)


@under_parameters
def gaussian_growth(claim: Node, fields: Fields, scoped: Scoped) -> None:
    """Under w = c·exp(-a·(y - s)²), |p|·w at the distance B·r from s is at most G times its sup
    within r of s, where G = (B + √(B² - 1))^d·exp(-a·r²·B·√(B² - 1)).

    r is `radius` and B ≥ 1 is `reach`. G falls from B on if d ≤ a·r²·(2B² - 1).
    """
    goal = read_comparison(claim, scoped)
    radius, reach = (fields.expression(key, *scoped.names) for key in ("radius", "reach"))
    scoped.owe(gaussian_bridge(goal, radius, reach, scoped).claim(), fields.step("by"))


def poisson_base(goal: Comparison, parameters: Parameters) -> tuple[Node, Node]:
    """(2e·a·tan(πγ/2)/(π·j))^j and γ, where j counts a derivative and an integral."""
    _, left, _, right = goal
    count = left.order - right.order + (right.kind == "integral")
    if (
        right.kind == "sum"
        or right.pieces != (WHOLE_LINE,)
        or left.order < right.order
        or not count
    ):
        raise Unsupported("the rule bounds q' by a sup over R, and q or q' by an integral over R")
    _, rate, _, power = read_exponential(right.weight, X.id, parameters)
    require(parameters, op("<", power, 1), Rejected("the exponent of the weight must be below 1"))
    tangent = op("tan", op("/", op("*", op("pi"), power), 2))
    base = op("/", op("*", 2, op("e"), rate, tangent), op("*", count, op("pi")))
    return op("^", base, count), power


def poisson_bridge(goal: Comparison, base: Node, parameters: Parameters) -> Comparison:
    (least, power), (_, left, _, right) = poisson_base(goal, parameters), goal
    require(parameters, op(">=", base, least), Rejected("the base is too small"))
    bound: Node = op("^", base, op("/", 1, power))
    if right.kind == "integral":
        bound = product(op("/", 2, op("pi")), bound)
    if left.order > right.order:
        bound = op("/", bound, op("abs", right.argument.slope))
    return _bridge(goal, REALS, left.order, bound, parameters)


@under_parameters
def poisson_growth(claim: Node, fields: Fields, scoped: Scoped) -> None:
    """Under w = c·exp(-a·|y - s|^γ) with γ < 1, and for t = 2e·a·tan(πγ/2)/π, at every degree:

    sup |p'|·w ≤ t^(1/γ)·sup |p|·w, sup |p|·w ≤ (2/π)·t^(1/γ)·∫|p|·w, and
    sup |p'|·w ≤ (2/π)·(t²/4)^(1/γ)·∫|p|·w. The `base` is at least t, or t²/4 in the last.
    """
    goal, base = read_comparison(claim, scoped), fields.expression("base", *scoped.names)
    scoped.owe(poisson_bridge(goal, base, scoped).claim(), fields.step("by"))
