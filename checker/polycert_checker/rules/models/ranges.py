"""The rules for `forall x in SET: forall S ~ MODEL: ...`, where x is in the rate or the event."""

from collections.abc import Callable
from itertools import pairwise
from typing import NamedTuple

from flint import fmpq, fmpq_poly

from polycert_checker import limits
from polycert_checker.errors import Rejected, Unsupported
from polycert_checker.forms import sets
from polycert_checker.kernel import Context, Fields, Scoped, under_variables
from polycert_checker.messages import WrongForm, brief
from polycert_checker.numbers import constants
from polycert_checker.numbers.exact import polynomial_node
from polycert_checker.rules.models import far_events, sandwiches
from polycert_checker.rules.models.far_events import Model
from polycert_checker.rules.models.sums import Sum, central_moments_in_n, read_sum, require_convex
from polycert_checker.rules.tails.binomial import moment_polynomials, pay
from polycert_checker.rules.tails.bounds import (
    covered_event,
    difference_at,
    read_nodes,
    read_polynomial,
)
from polycert_checker.rules.tails.events import integer_runs
from polycert_checker.rules.tails.interpolant import Interpolant
from polycert_checker.rules.tails.statement import Comparison, read_comparison
from polycert_grammar.tree import Bind, Node, Op, Operand, minus, node, op, substitute, walk

FORM = "the supported form is `forall x in [a, b]: forall S ~ MODEL: P[event] <= bound`"


class Ranged(NamedTuple):
    parameter: str
    domain: Node
    model: Sum
    variable: str
    comparison: Comparison


def read_ranged(claim: Node) -> Ranged:
    match claim:
        case Bind("forall", x, domain, Bind("forall", variable, model, body)):
            sets.pieces(domain)  # x must be a number, and not a polynomial or a second sum
            comparison = read_comparison(body, variable)
            if comparison.relation not in ("==", "!="):
                return Ranged(x, domain, read_sum(model), variable, comparison)
    raise Unsupported(FORM)


def parts(claim: Bind, cuts: list[Node]) -> list[Node]:
    """The claim at each cut that is in its set, and on each stretch of its set between them."""
    owed: list[Node] = []
    size = sum(1 for _ in walk(claim.body))
    for piece in sets.pieces(claim.domain):
        if piece.low is None or piece.high is None:
            raise WrongForm("the set must be bounded", FORM)
        inside = [
            cut for cut in cuts if piece._replace(low_open=True, high_open=True).contains(cut)
        ]
        marks = [piece.low, *inside, piece.high]
        if any(constants.sign(minus(b, a)) <= 0 for a, b in pairwise(inside)):
            raise Rejected("cuts must increase")
        points = [mark for mark in dict.fromkeys(marks) if piece.contains(mark)]
        limits.spend(size * len(points))
        owed += [substitute(claim.body, claim.variable, point) for point in points]
        for low, high in pairwise(marks):
            stretch = op("()", low, high)
            if piece.integers:
                stretch = op("..", constants.floor(low) + 1, sets.ceil(high) - 1)
            if not sets.pieces(stretch)[0].is_empty():
                owed.append(Bind("forall", claim.variable, stretch, claim.body))
    return owed


def cases(claim: Node, fields: Fields, context: Context) -> None:
    """The `cuts` part a bounded set into points and open stretches. Each has its step in `by`."""
    if not (isinstance(claim, Bind) and claim.head == "forall"):
        raise Unsupported(FORM)
    fields.owed("by", parts(claim, fields.expressions("cuts")), context.owe)


def widened(event: Node, place: Callable[[Op, bool], Op], outward: bool = True) -> Op:
    """A larger event, if `place` gives a larger half-line when told `outward`, else a smaller."""
    match event:
        case Op(">=" | ">"):
            return place(event, outward)
        case Op("%", (modulus, inner)):
            return op("%", modulus, widened(inner, place, outward))
        case Op(head, inner):
            return op(head, *(widened(part, place, outward != (head == "not")) for part in inner))
    raise Unsupported(FORM)


def half_lines(event: Op) -> list[tuple[Op, bool]]:
    """The distinct half-lines of an event, each with the way in which it must be moved."""
    found: dict[tuple[Op, bool], Op] = {}
    widened(event, lambda line, outward: found.setdefault((line, outward), line))
    return list(found)


def _placed(ranged: Ranged, fields: Fields) -> tuple[bool, Op, dict[tuple[Op, bool], fmpq]]:
    event = covered_event(ranged.comparison, upper := fields.flag("upper"))
    if len(ends := fields.rationals("ends")) != len(lines := half_lines(event)):
        raise Rejected(f"the event has {len(lines)} half-lines, but there are {len(ends)} ends")
    return upper, event, dict(zip(lines, ends, strict=True))


def side_claim(ranged: Ranged, upper: bool, conditions: list[Node], bound: Operand) -> Node:
    """The conditions hold; so does the body at probability 0 and at `bound`, and hence between."""
    comparison, model = ranged.comparison, ranged.model
    at_zero, at_bound = (
        op(comparison.relation, difference_at(comparison, upper, covered), 0)
        for covered in (0, bound)
    )
    meaningful = [op(">=", model.rate, 0), *[op("<=", model.rate, 1)] * (model.n is not None)]
    bodies = (op("and", *meaningful, at_zero, *conditions), at_bound)
    return op("and", *(Bind("forall", ranged.parameter, ranged.domain, body) for body in bodies))


def fixed_conditions(ends: dict[tuple[Op, bool], fmpq]) -> list[Node]:
    """Among the integers, each half-line is within S >= its end if outward, or else holds that."""
    conditions: list[Node] = []
    for (line, outward), end in ends.items():
        relation = (">=", "<") if line.head == ">" else (">", "<=")
        conditions.append(op(relation[not outward], line.args[0], end.ceil() - int(outward)))
    return conditions


def binomial_mean(poly: fmpq_poly, n: int) -> fmpq_poly:
    """The mean of poly(S) under Binomial(n, p), as a polynomial in p."""
    top = poly.numer()
    pay(top.length() ** 2, top.height_bits(), top.length() * (n + top.length()).bit_length())
    terms = zip(top.coeffs(), moment_polynomials(n, 0, top.degree()), strict=True)
    return sum((fmpq_poly(each * moment) for each, moment in terms), fmpq_poly()) / poly.denom()


def fixed_sandwich(claim: Node, fields: Fields, context: Context) -> str | None:
    """For bits: the event with its half-lines moved to `ends` holds the event of every x.

    One sandwich through `nodes` covers it, and its mean is a polynomial in the rate.
    """
    model = (ranged := read_ranged(claim)).model
    if model.order != 0:
        raise Unsupported("the model must be kwise(n, k, p)")
    n, (upper, event, ends) = model.terms, _placed(ranged, fields)
    runs = integer_runs(widened(event, lambda *line: op(">=", ends[line])), n)
    interpolant = Interpolant(read_nodes(fields, n, model.k), runs)
    if (point := interpolant.violation(n)) is not None:
        raise Rejected(f"the polynomial is below the indicator at {brief(point)}")
    bound = polynomial_node(binomial_mean(interpolant.polynomial(), n), model.rate)
    return context.owe(side_claim(ranged, upper, fixed_conditions(ends), bound), fields.step("by"))


def _height(poly: fmpq_poly, order: int, event: Op, span: sets.Span = (None, None)) -> Node | None:
    """The least value on the event, of a polynomial that the reference law on `span` bounds."""
    sandwiches.require_nonnegative(poly, span, "the polynomial")
    require_convex(poly, order, span)
    return sandwiches.least_height(poly, event, fmpq(0), span)


def half_line(edge: fmpq) -> sets.Span:
    """From `edge` towards 0 and beyond. It is the whole line if `edge` is 0."""
    return edge if edge < 0 else None, edge if edge > 0 else None


def moving_claim(
    ranged: Ranged,
    upper: bool,
    ends: dict[tuple[Op, bool], fmpq],
    scale: Node,
    poly: fmpq_poly,
    edge: fmpq,
) -> Node:
    """Test a moving sandwich, and return what it owes."""
    model, mean = ranged.model, op("*", ranged.model.terms, ranged.model.rate)
    event = covered_event(ranged.comparison, upper)
    event = widened(event, lambda leaf, outward: op(leaf.head, ends[leaf, outward]))
    conditions: list[Node] = [op(">", scale, 0)]
    for (leaf, outward), end in ends.items():
        moved = op("+", mean, op("*", end, scale))
        conditions.append(op("<=" if outward else ">=", moved, leaf.args[0]))
    if edge != 0:
        if model.order != 0:
            raise Unsupported("with an edge, the model must be kwise(n, k, p)")
        moved = op("+", mean, op("*", edge, scale))
        conditions.append(op("<=", moved, 0) if edge < 0 else op(">=", moved, model.terms))
    if (height := _height(poly, model.order, event, half_line(edge))) is None:
        return side_claim(ranged, upper, conditions, 0)
    terms = []
    for j, moment in enumerate(model.central_moments(poly.degree())):
        if poly[j] != 0 and not moment.is_zero():
            words = (poly[j].height_bits() + moment.height_bits()) // 64
            limits.spend(moment.length() * (20 + 2 * words))  # each coefficient is kept
            top = polynomial_node(poly[j] * fmpq_poly(moment), model.rate)
            terms.append(op("/", top, op("^", scale, j)))
    return side_claim(ranged, upper, conditions, op("/", op("+", 0, 0, *terms), height))


def outside_bound(model: Model, poly: fmpq_poly, scale: Node, shift: Node) -> Node:
    """Markov's bound on P[|y| >= 1], for y = (S - mean + shift)/scale."""
    height = _height(poly, model.order, op("or", op(">=", 1), op("not", op(">", -1))))
    terms = []
    for j, moment in enumerate(central_moments_in_n(model, poly.degree())):
        factor = node(poly[0]) if shift == node(0) else polynomial_node(poly, op("/", shift, scale))
        if node(0) not in (moment, factor):
            terms.append(op("/", op("*", factor, moment), op("^", scale, j)))
        poly = poly.derivative() / (j + 1)
    return op("/", op("+", 0, 0, *terms), height or 1)


@under_variables
def _outside(claim: Node, fields: Fields, scoped: Scoped) -> None:
    model = (tail := far_events.read_tail(claim, "forall")).model
    if (poly := read_polynomial(fields, tail.variable, None)).is_one():
        far_events.conclude(tail, node(1), True, fields, scoped)
        return
    far_events.need_degree(model, node(poly.degree()), scoped)
    scale, shift = (fields.expression(key, *scoped.names) for key in ("scale", "shift"))
    bound = outside_bound(model, poly, scale, shift)
    far_events.conclude_outside(tail, minus(model.mean, shift), scale, bound, fields, scoped)


def moving_sandwich(claim: Node, fields: Fields, context: Context) -> str | None:
    """Markov's inequality for a `polynomial` in y = (S - mean)/scale, where `scale` depends on x.

    The event of every x is within the one whose half-lines start at y = `ends`. Without `ends`,
    and with a `shift` of y, it is within |y| >= 1, and the claim may have any variables.
    For bits, y never passes an `edge` that lies beyond 0..n, so an odd degree may serve.
    """
    if not fields.has("ends"):
        return _outside(claim, fields, context)
    ranged = read_ranged(claim)
    upper, _, ends = _placed(ranged, fields)
    poly = read_polynomial(fields, ranged.variable, ranged.model.degree)
    scale = fields.expression("scale", ranged.parameter)
    edge = fields.rational("edge") if fields.has("edge") else fmpq(0)
    return context.owe(moving_claim(ranged, upper, ends, scale, poly, edge), fields.step("by"))
