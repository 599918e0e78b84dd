"""Three classical bounds for unweighted sups, each one step at any degree."""

from flint import fmpq, fmpq_poly, fmpz_poly

from polycert_checker import limits
from polycert_checker.errors import Rejected, Unsupported
from polycert_checker.forms.parameters import NUMBERS, Parameters, require, tidied
from polycert_checker.forms.products import ONE
from polycert_checker.forms.sets import Piece, require_inside
from polycert_checker.kernel import Context, Fields, Scoped
from polycert_checker.numbers import balls, constants, exact
from polycert_checker.rules.norms.domination import image
from polycert_checker.rules.norms.statement import (
    Comparison,
    X,
    make_norm,
    read_comparison,
    under_parameters,
)
from polycert_grammar.tree import Bind, Node, free_names, minus, op


def span(
    comparison: Comparison, integers: bool, reach: Node = ONE, parameters: Parameters = NUMBERS
) -> tuple[Node, Node]:
    """The ends of the right-hand set, which holds the left-hand one once stretched by `reach`."""
    _, left, _, right = comparison
    low, high = right.pieces[0][:2]
    what = "the same q over a range of integers" if integers else "one bounded interval"
    wrong = Unsupported(f"the rule compares two sups without weights, with {what} on the right")
    if (
        any(norm.kind != "sup" or norm.weight != ONE for norm in (left, right))
        or [piece.integers for piece in right.pieces] != [integers]
        or (integers and left.order != right.order)
        or low is None
        or high is None
    ):
        raise wrong
    require(parameters, op(">", high, low), wrong)
    extra = op("*", minus(reach, 1), minus(high, low), fmpq(1, 2))
    hull = Piece(minus(low, extra), op("+", high, extra), False, False, False)
    too_far = Rejected("the left-hand set reaches too far beyond the right-hand one")
    for piece in left.pieces:
        require_inside(parameters, image(comparison, piece, parameters), [hull], too_far)
    return low, high


def _require_at_least(constant: Node, derived: Node, parameters: Parameters = NUMBERS) -> None:
    if free_names(enough := op(">=", constant, derived)):
        parameters.need(tidied(enough), "the constant")
    elif constants.sign(minus(constant, derived)) < 0:
        claimed, needed = (balls.show(constants.enclose(each, 80)) for each in (constant, derived))
        raise Rejected(f"the constant is {claimed}, but the rule gives {needed}")


def _chebyshev_value(comparison: Comparison, reach: Node) -> Node:
    """T(r) if the orders agree, and else T'(r)."""
    is_slope = comparison.left.order != comparison.right.order
    if not free_names(term := comparison.degree_term()):
        degree = limits.cap("degree", comparison.inner_degree())
        limits.spend(degree**2 // 100)
        poly = fmpq_poly(fmpz_poly.chebyshev_t(degree))
        return exact.polynomial_node(poly.derivative() if is_slope else poly, reach)
    if reach == ONE:
        return op("^", term, 2) if is_slope else ONE
    root = op("sqrt", minus(op("^", reach, 2), 1))
    large, small = op("^", op("+", reach, root), term), op("^", minus(reach, root), term)
    if is_slope:
        return op("/", op("*", term, minus(large, small)), op("*", 2, root))
    return op("/", op("+", large, small), 2)


def chebyshev_bound(comparison: Comparison, reach: Node, parameters: Parameters = NUMBERS) -> Node:
    low, high = span(comparison, False, reach, parameters)
    value = _chebyshev_value(comparison, reach)
    if comparison.left.order == comparison.right.order:
        return value
    length = op("*", minus(high, low), op("abs", comparison.right.argument.slope))
    return op("/", op("*", 2, value), length)


@under_parameters
def chebyshev(claim: Node, fields: Fields, scoped: Scoped) -> None:
    """Chebyshev, A. Markov: if |p| ≤ 1 on [-1, 1], then |p| ≤ T(r) and |p'| ≤ T'(r) on [-r, r].

    T is Chebyshev's polynomial of the degree, and r ≥ 1 is `reach`.
    """
    comparison, reach = read_comparison(claim, scoped), fields.expression("reach", *scoped.names)
    require(scoped, op(">=", reach, 1), Rejected("reach must be at least 1"))
    _require_at_least(comparison.constant, chebyshev_bound(comparison, reach, scoped), scoped)


def count_gaps(comparison: Comparison) -> int:
    low, high = span(comparison, True)
    return int(constants.floor(minus(high, low)))


def ehlich_zeller_terms(degree: Node, gaps: Node) -> tuple[Node, Node]:
    """6m² and 6m² - d²·(d² - 1), whose quotient is 1/(1 - ρ)."""
    whole, square = op("*", 6, op("^", gaps, 2)), op("^", degree, 2)
    return whole, minus(whole, op("*", square, minus(square, 1)))


@under_parameters
def ehlich_zeller(claim: Node, fields: Fields, scoped: Scoped) -> None:
    """If ρ = d²(d² - 1)/(6m²) < 1, the sup M over [0, m] is at most 1/(1 - ρ) times that on 0..m.

    V. Markov gives |p''| ≤ 8ρ·M, and an inner maximum has p' = 0 within 1/2 of an integer.
    """
    comparison = read_comparison(claim, scoped)
    degree, (low, high) = comparison.degree_term(), span(comparison, True, ONE, scoped)
    whole, room = ehlich_zeller_terms(degree, minus(high, low))
    if free_names(room):  # as K > 0 and m > 0, this also gives ρ < 1
        scoped.need(tidied(op(">=", op("*", comparison.constant, room), whole)), "the constant")
    elif constants.sign(room) <= 0:
        raise Rejected("d^2*(d^2 - 1) must be less than 6*m^2")
    else:
        _require_at_least(comparison.constant, op("/", whole, room), scoped)


def half_angle(degree: int, gaps: int, margin: int) -> Node:
    """d·Δ/2, where Δ is the angle of the gap that is `margin` from an end."""
    inner, outer = (op("acos", 1 - fmpq(2 * j, gaps)) for j in (margin + 1, margin))
    return op("*", fmpq(degree, 2), minus(inner, outer))


def near_the_start(comparison: Comparison, margin: int) -> Comparison:
    low, right = constants.floor(span(comparison, True)[0]), comparison.right
    start = Bind("sup", X.id, op("[]", low, low + margin), ONE)
    return comparison._replace(left=make_norm(start, right.order, right.argument))


def riesz(claim: Node, fields: Fields, context: Context) -> None:
    """M. Riesz: if |p(cos θ)| has its maximum M at θ₀, it is at least M·cos(d·(θ - θ₀)) nearby.

    So if the maximum over [0, m] is `margin` or more from both ends, M ≤ sup on 0..m / cos(d·Δ/2),
    as no gap there is wider than Δ, and d·Δ < π. The comparison for the first end is owed, and
    gives that for the other when it is used for p(m - y).
    """
    comparison, margin = read_comparison(claim), fields.integer("margin")
    if margin < 0:
        raise Rejected("the margin must be at least 0")
    if 2 * margin < (gaps := count_gaps(comparison)):
        angle = half_angle(comparison.inner_degree(), gaps, margin)
        if constants.sign(minus(op("pi"), op("*", 2, angle))) <= 0:
            raise Rejected("the degree times the angle of the widest gap must be less than pi")
        _require_at_least(comparison.constant, op("/", 1, op("cos", angle)))
    context.owe(near_the_start(comparison, margin).claim(), fields.step("by"))
