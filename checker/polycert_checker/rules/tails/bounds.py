"""The rules that bound a probability for every law of a model, and what all such rules share."""

from flint import fmpq, fmpq_poly

from polycert_checker.errors import Rejected, Unsupported
from polycert_checker.forms import scopes
from polycert_checker.kernel import Context, Fields, Scoped, under_variables
from polycert_checker.messages import about, brief
from polycert_checker.numbers import balls, constants, exact
from polycert_checker.rules.tails.binomial import binomial_moments, total
from polycert_checker.rules.tails.events import complement, contains
from polycert_checker.rules.tails.exhibited_laws import read_points
from polycert_checker.rules.tails.interpolant import Interpolant, shortfall
from polycert_checker.rules.tails.statement import Comparison, read_comparison, read_statement
from polycert_checker.rules.tails.weights import (
    enclosed_weights,
    exact_weights,
    far_side,
    mass_bounds,
)
from polycert_grammar.tree import MODELS, Bind, Node, Op, Operand, free_names, minus, node, op


def covered_event(comparison: Comparison, upper: bool) -> Op:
    """The event whose probability must be small: the claim's, or its complement."""
    return comparison.event if upper else op("not", comparison.event)


def difference_at(comparison: Comparison, upper: bool, covered: Operand) -> Node:
    """The left side less the right, when the covered event has this probability."""
    return comparison.difference(covered if upper else minus(1, covered))


def require_bound(comparison: Comparison, bound: Operand, body: Node) -> str:
    """The comparison follows if the covered event's probability is at most `bound`."""
    upper, limit = comparison.is_upper_bound(), bound
    if not upper:
        limit = 1 - bound if isinstance(bound, fmpq) else minus(1, bound)
    if (value := exact.rational(node(limit))) is None:
        value = balls.midpoint(constants.enclose(node(limit), 96))
    derived = f"the probability is at {'most' if upper else 'least'} {about(value)}"
    if not comparison.holds_at(limit):
        raise Rejected(f"{derived}, which does not give {brief(body, 200)}")
    return derived


def read_polynomial(fields: Fields, variable: str, degree: int | None) -> fmpq_poly:
    poly = exact.polynomial(fields.expression("polynomial", variable), variable)
    if poly is None:
        raise Rejected(f"polynomial must be a polynomial in {variable} with rational coefficients")
    if degree is not None and poly.degree() > degree:
        raise Rejected(f"the polynomial has degree {poly.degree()}, which is above k = {degree}")
    return poly


def read_nodes(fields: Fields, n: int, k: int) -> list[int]:
    if len(nodes := read_points(fields, "nodes", n)) > k + 1:
        raise Rejected(f"there are {len(nodes)} nodes, and k = {k} allows {k + 1}")
    return nodes


def sandwich(claim: Node, fields: Fields, context: Context) -> str:
    """A polynomial of degree at most k has the same mean under every law of kwise(n, k, p).

    If it is at least the event's indicator at each integer of 0..n, that mean bounds P[event] from
    above; if at most, from below. It is typed as `polynomial`, or equals the indicator at `nodes`.
    With `nodes` and `bits`, the mean is enclosed at that precision.
    """
    (n, k, p), variable, body = read_statement(claim, "forall")
    comparison = read_comparison(body, variable)
    upper, runs = comparison.is_upper_bound(), comparison.runs(n)
    covered = runs if upper else complement(runs, n)
    if fields.has("polynomial"):
        poly = read_polynomial(fields, variable, k)
        poly = poly if upper else 1 - poly
        mean = binomial_moments(n, p, max(poly.degree(), 0)).mean(poly)
        point = shortfall(poly, covered, n)
    else:
        nodes = read_nodes(fields, n, k)
        if fields.has("bits"):
            with balls.precision(fields.integer("bits")):
                weights = enclosed_weights(n, p, nodes, far_side(n, p, nodes, covered))
                _, mean = mass_bounds(n, p, weights, covered)
        else:
            mean = total(exact_weights(n, p, nodes, [x for x in nodes if contains(covered, x)]))
        point = Interpolant(nodes, covered).violation(n)
    if point is not None:
        raise Rejected(
            f"the polynomial is {'below' if upper else 'above'} the event's indicator, "
            f"{contains(runs, point):d}, at {variable} = {brief(point)}"
        )
    return require_bound(comparison, mean, body)


def moved_inside(claim: Node) -> Node:
    """What `distribute` owes."""
    match claim:
        case Bind("forall", variable, Op(model), body) if model in (*MODELS, "poly"):
            pass
        case Bind("exists", variable, Op("kwise"), Op("==") as body):
            read_comparison(body, variable)
        case _:
            raise Unsupported("the claim must be `forall S ~ MODEL: ...`, or an `exists` with `==`")
    scope, rest = scopes.opened(body)
    if scope and variable not in free_names(scopes.close(scope, op("==", 0, 0))):
        return scopes.close(scope, Bind("forall", variable, claim.domain, rest))
    match body:
        case Op("==", sides):
            body = op("and", Op("<=", sides), Op(">=", sides))
        case Op("!=", sides):
            body = op("or", Op("<", sides), Op(">", sides))
    if not (isinstance(body, Op) and body.head in ("and", "or")):
        raise Unsupported("the body must be a chain or an equation, or joined by `and` or `or`")
    return op(body.head, *(Bind(claim.head, variable, claim.domain, part) for part in body.args))


@under_variables
def distribute(claim: Node, fields: Fields, scoped: Scoped) -> str | None:
    """Move a quantifier over laws or polynomials inside `and`, `or` or `forall`. `by` proves that.

    a == b is a <= b and a >= b, and a != b is a < b or a > b. `forall` may always move in. `exists`
    may for one equation affine in a probability, as a mixture of laws of kwise is another.
    """
    return scoped.owe(moved_inside(claim), fields.step("by"))
