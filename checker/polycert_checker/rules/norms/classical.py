"""Three classical bounds for unweighted sups, each one step at any degree."""

from flint import fmpq, fmpq_poly, fmpz_poly

from polycert_checker import limits
from polycert_checker.errors import Rejected, Unsupported
from polycert_checker.forms.products import ONE
from polycert_checker.forms.sets import Piece, is_inside
from polycert_checker.kernel import Context, Fields
from polycert_checker.numbers import balls, constants, exact
from polycert_checker.rules.norms.domination import image
from polycert_checker.rules.norms.statement import Comparison, X, make_norm, read_comparison
from polycert_grammar.tree import Bind, Node, minus, node, op


def span(comparison: Comparison, integers: bool, reach: Node = ONE) -> tuple[Node, Node]:
    """The ends of the right-hand set, which holds the left-hand one once stretched by `reach`."""
    _, left, _, right = comparison
    low, high = right.pieces[0][:2]
    if (
        any(norm.kind != "sup" or norm.weight != ONE for norm in (left, right))
        or [piece.integers for piece in right.pieces] != [integers]
        or (integers and left.order != right.order)
        or low is None
        or high is None
        or constants.sign(minus(high, low)) <= 0
    ):
        what = "the same q over a range of integers" if integers else "one bounded interval"
        raise Unsupported(f"the rule compares two sups without weights, with {what} on the right")
    extra = op("*", minus(reach, 1), minus(high, low), fmpq(1, 2))
    hull = Piece(minus(low, extra), op("+", high, extra), False, False, False)
    if not all(is_inside(image(comparison, piece), hull) for piece in left.pieces):
        raise Rejected("the left-hand set reaches too far beyond the right-hand one")
    return low, high


def _require_at_least(constant: Node, derived: Node) -> None:
    if constants.sign(minus(constant, derived)) < 0:
        claimed, needed = (balls.show(constants.enclose(each, 80)) for each in (constant, derived))
        raise Rejected(f"the constant is {claimed}, but the rule gives {needed}")


def chebyshev_bound(comparison: Comparison, reach: Node) -> Node:
    low, high = span(comparison, False, reach)
    degree = limits.cap("degree", comparison.inner_degree())
    limits.spend(degree**2 // 100)
    poly = fmpq_poly(fmpz_poly.chebyshev_t(degree))
    if comparison.left.order == comparison.right.order:
        return exact.polynomial_node(poly, reach)
    length = op("*", minus(high, low), op("abs", comparison.right.argument.slope))
    return op("/", exact.polynomial_node(2 * poly.derivative(), reach), length)


def chebyshev(claim: Node, fields: Fields, context: Context) -> None:
    """Chebyshev, A. Markov: if |p| ≤ 1 on [-1, 1], then |p| ≤ T(r) and |p'| ≤ T'(r) on [-r, r].

    T is Chebyshev's polynomial of the degree, and r ≥ 1 is `reach`.
    """
    comparison, reach = read_comparison(claim), fields.expression("reach")
    if constants.sign(minus(reach, 1)) < 0:
        raise Rejected("reach must be at least 1")
    _require_at_least(comparison.constant, chebyshev_bound(comparison, reach))


def count_gaps(comparison: Comparison) -> int:
    low, high = span(comparison, True)
    return int(constants.floor(minus(high, low)))


def ehlich_zeller_bound(degree: int, gaps: int) -> fmpq | None:
    loss = fmpq(degree**2 * (degree**2 - 1), 6 * gaps**2)
    return 1 / (1 - loss) if loss < 1 else None


def ehlich_zeller(claim: Node, fields: Fields, context: Context) -> None:
    """If ρ = d²(d² - 1)/(6m²) < 1, the sup M over [0, m] is at most 1/(1 - ρ) times that on 0..m.

    V. Markov gives |p''| ≤ 8ρ·M, and an inner maximum has p' = 0 within 1/2 of an integer.
    """
    comparison = read_comparison(claim)
    bound = ehlich_zeller_bound(comparison.inner_degree(), count_gaps(comparison))
    if bound is None:
        raise Rejected("d^2*(d^2 - 1) must be less than 6*m^2")
    _require_at_least(comparison.constant, node(bound))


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
