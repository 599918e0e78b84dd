"""The rules that bound a probability for every law of a model."""

from flint import fmpq

from polycert_checker.errors import Rejected, Unsupported
from polycert_checker.kernel import Context, Fields
from polycert_checker.numbers import exact
from polycert_checker.rules.tails.binomial import binomial_moments, total
from polycert_checker.rules.tails.events import Runs, complement, contains
from polycert_checker.rules.tails.interpolant import Interpolant, shortfall
from polycert_checker.rules.tails.laws import read_points
from polycert_checker.rules.tails.statement import Bits, about, read_comparison, read_statement
from polycert_grammar.errors import shorten
from polycert_grammar.printer import show, show_number
from polycert_grammar.tree import MODELS, Bind, Node, Op, op


def _by_nodes(bits: Bits, runs: Runs, fields: Fields) -> tuple[int | None, fmpq]:
    nodes = read_points(fields, "nodes", bits.n)
    if len(nodes) > bits.k + 1:
        raise Rejected(f"there are {len(nodes)} nodes, and k = {bits.k} allows {bits.k + 1}")
    inside = [node for node in nodes if contains(runs, node)]
    weights = binomial_moments(bits.n, bits.p, len(nodes) - 1).weights(nodes, inside)
    return Interpolant(nodes, runs).violation(bits.n), total(weights)


def _by_polynomial(bits: Bits, runs: Runs, typed: Node, variable: str) -> tuple[int | None, fmpq]:
    poly = exact.polynomial(typed, variable)
    if poly is None:
        raise Rejected(f"polynomial must be a polynomial in {variable} with rational coefficients")
    if poly.degree() > bits.k:
        raise Rejected(f"the polynomial has degree {poly.degree()}, which is above k = {bits.k}")
    mean = binomial_moments(bits.n, bits.p, max(poly.degree(), 0)).mean(poly)
    return shortfall(poly, runs, bits.n), mean


def sandwich(claim: Node, fields: Fields, context: Context) -> str:
    """A polynomial of degree at most k has the same mean under every law of kwise(n, k, p).

    If it is at least the event's indicator at each integer of 0..n, that mean bounds P[event] from
    above; if at most, from below. It is typed as `polynomial`, or equals the indicator at `nodes`.
    """
    bits, variable, body = read_statement(claim, "forall")
    comparison = read_comparison(body, variable)
    upper, runs = comparison.is_upper_bound(), comparison.runs(bits.n)
    covered = runs if upper else complement(runs, bits.n)
    if fields.has("polynomial"):
        typed = fields.expression("polynomial", variable)
        typed = typed if upper else op("+", 1, op("neg", typed))
        point, mean = _by_polynomial(bits, covered, typed, variable)
    else:
        point, mean = _by_nodes(bits, covered, fields)
    if point is not None:
        raise Rejected(
            f"the polynomial is {'below' if upper else 'above'} the event's indicator, "
            f"{contains(runs, point):d}, at {variable} = {shorten(show_number(point))}"
        )
    bound = mean if upper else 1 - mean
    derived = f"the probability is at {'most' if upper else 'least'} {about(bound)}"
    if not comparison.holds_at(bound):
        raise Rejected(f"{derived}, which does not give {shorten(show(body), 200)}")
    return derived


def distribute(claim: Node, fields: Fields, context: Context) -> str | None:
    """Move a quantifier over laws inside `and` or `or`, and owe the result `by` a step.

    a == b is a <= b and a >= b, and a != b is a < b or a > b. `forall` may always move in. `exists`
    may for one equation affine in a probability, as a mixture of laws of kwise is another.
    """
    match claim:
        case Bind("forall", variable, Op(model), body) if model in MODELS:
            _require_defined(body, variable)
        case Bind("exists", variable, Op("kwise"), Op("==") as body):
            _require_defined(body, variable)
        case _:
            raise Unsupported("the claim must be `forall S ~ MODEL: ...`, or an `exists` with `==`")
    match body:
        case Op("==", sides):
            body = op("and", Op("<=", sides), Op(">=", sides))
        case Op("!=", sides):
            body = op("or", Op("<", sides), Op(">", sides))
    if not (isinstance(body, Op) and body.head in ("and", "or")):
        raise Unsupported("the body must be a chain or an equation, or joined by `and` or `or`")
    parts = [Bind(claim.head, variable, claim.domain, part) for part in body.args]
    return context.owe(op(body.head, *parts), fields.step("by"))


def _require_defined(body: Node, variable: str) -> None:
    """Each comparison is affine in one probability, and each of its constants has a value."""
    if isinstance(body, Op) and body.head in ("and", "or"):
        for part in body.args:
            _require_defined(part, variable)
    else:
        comparison = read_comparison(body, variable)
        comparison.runs(0)
        comparison.holds_at(fmpq(0))
