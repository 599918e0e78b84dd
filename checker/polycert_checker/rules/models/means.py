"""Means of any function under a model, and any formula in its means and probabilities."""

from flint import fmpq, fmpq_poly

from polycert_checker.errors import Rejected, Unsupported
from polycert_checker.forms.affine import affine
from polycert_checker.forms.definedness import values_of
from polycert_checker.forms.products import ONE
from polycert_checker.forms.scopes import Variable, close
from polycert_checker.kernel import Context, Fields
from polycert_checker.messages import about, brief
from polycert_checker.numbers import constants, exact, roots
from polycert_checker.rules.models import biased, sandwiches, sums
from polycert_checker.rules.tails.binomial import binomial_moments, pay
from polycert_checker.rules.tails.bounds import covered_event, read_polynomial, require_bound
from polycert_checker.rules.tails.statement import Comparison, read_comparison, read_statement
from polycert_grammar.tree import (
    MODELS,
    Bind,
    Name,
    Node,
    Op,
    bound_names,
    fresh_name,
    minus,
    op,
    replace,
    walk,
)

FORM = "the supported form is `forall S ~ MODEL: factor * E[f] <= bound`"


def unknowns(body: Node) -> list[Op]:
    """The distinct P[event] and E[f], from left to right."""
    return [*dict.fromkeys(x for x in walk(body) if isinstance(x, Op) and x.head in ("P", "mean"))]


def _for_every_law(claim: Node) -> tuple[Bind, str]:
    match claim:
        case Bind("forall", _, Op(model)) if model in MODELS:
            return claim, model
    raise Unsupported("the claim must start with `forall S ~ MODEL`")


def read_mean(body: Node, variable: str) -> tuple[Node, Comparison]:
    """The f of an inequality that is affine in one E[f], and the inequality."""
    match body, unknowns(body):
        case Op("<=" | "<" | ">=" | ">" as relation, sides), [Op("mean", (function,)) as mean]:
            slope, offset = affine(minus(*sides), mean, variable, FORM)
            return function, Comparison(Op("or"), slope, offset, relation)
    raise Unsupported(FORM)


def _biased_mean(n: int, bias: fmpq, poly: fmpq_poly) -> fmpq:
    """c_0 + bias·Σ_(j>=1) |c_j|, for poly = Σ c_j·κ_j."""
    excess = fmpq(0)
    for kappa in [*biased.krawtchouk(n, poly.degree())][:0:-1]:
        pay(4 * kappa.length(), poly.numer().height_bits(), kappa.numer().height_bits())
        coefficient = poly[kappa.degree()] / kappa.leading_coefficient()
        poly, excess = poly - coefficient * kappa, excess + abs(coefficient)
    return poly[0] + bias * excess


def greatest_mean(claim: Node, poly: fmpq_poly) -> fmpq:
    """A number that the polynomial's mean is at most, under every law of the claim's model."""
    claim, name = _for_every_law(claim)

    def require_degree(allowed: int | None) -> None:
        if allowed is not None and poly.degree() > allowed:
            raise Rejected(f"the polynomial has degree {poly.degree()}, which is above {allowed}")

    if name == "kwise":
        n, k, p = read_statement(claim, "forall").bits
        require_degree(k)
        return binomial_moments(n, p, max(poly.degree(), 0)).mean(poly)
    if name == "kwise_biased":
        (n, k, _), bias = biased.read_biased(claim, "forall")[0]
        require_degree(k)
        return _biased_mean(n, bias, poly) if poly.degree() > 0 else poly[0]
    model, mean, _ = sums.read_closed(claim, "forall")
    require_degree(model.degree)
    sums.require_convex(poly, model.order, sums.support(model, mean))
    return fmpq(0) if poly.is_zero() else sums.reference_mean(model, mean, poly)


def require_covering(claim: Node, event: Op, poly: fmpq_poly) -> None:
    """The polynomial is at least the event's indicator, at every real that the sum can be."""
    model, mean, _ = sums.read_closed(claim, "forall")
    span = sums.support(model, mean)
    for height, each in [(0, span), *((1, each) for each in sandwiches.closure(event, mean, span))]:
        if (point := roots.negative_point(poly - height, *each)) is not None:
            raise Rejected(f"the polynomial is below {height} at {about(point)}")


def pointwise(claim: Bind, function: Node, poly: fmpq_poly, upper: bool, scale: Node = ONE) -> Bind:
    """What `majorant` owes for a mean."""
    typed = exact.polynomial_node(poly, Name(claim.variable))
    body = op("<=" if upper else ">=", function, typed if scale == ONE else op("*", scale, typed))
    return Bind("forall", claim.variable, values_of(claim.domain), body)


def majorant(claim: Node, fields: Fields, context: Context) -> str:
    """If f <= q at every value of the sum, then E[f] <= E[q], which the model bounds. Likewise >=.

    q is `polynomial`, times any `scale`, and `by` compares it with f. For P[event], f is an
    indicator.
    """
    claim, _ = _for_every_law(claim)
    poly = read_polynomial(fields, claim.variable, None)
    if not any(each.head == "mean" for each in unknowns(claim.body)):
        comparison = read_comparison(claim.body, claim.variable)
        require_covering(claim, covered_event(comparison, comparison.is_upper_bound()), poly)
        return require_bound(comparison, greatest_mean(claim, poly), claim.body)
    function, comparison = read_mean(claim.body, claim.variable)
    upper = comparison.is_upper_bound()
    bound = greatest_mean(claim, poly) if upper else -greatest_mean(claim, -poly)
    derived = f"the mean is at {'most' if upper else 'least'} {about(bound)}"
    if (scale := fields.expression("scale") if fields.has("scale") else ONE) != ONE:
        derived += f" times {brief(scale)}"
    if constants.sign(scale) <= 0:
        raise Rejected("scale must be positive")
    if not comparison.holds_at(op("*", scale, bound)):
        raise Rejected(f"{derived}, which does not give {brief(claim.body, 200)}")
    context.owe(pointwise(claim, function, poly, upper, scale), fields.step("by"))
    return derived


def over_ranges(claim: Bind, ranges: list[tuple[Node, Node]]) -> Node:
    """The body, for all values of its unknowns in these ranges.

    Nothing is replaced in the ends, whose own binders could capture a fresh name.
    """
    body, taken, scope = claim.body, set(bound_names(claim)), list[Variable]()
    for unknown, ends in reversed([*zip(unknowns(body), ranges, strict=True)]):
        taken.add(name := fresh_name("v", taken))
        body, scope = replace(body, unknown, Name(name)), [Variable(name, op("[]", *ends)), *scope]
    return close(tuple(scope), body)


def within(claim: Bind, ranges: list[tuple[Node, Node]]) -> list[Bind]:
    """That each unknown is at least its low end, and at most its high one."""
    return [
        Bind("forall", claim.variable, claim.domain, op(relation, unknown, end))
        for unknown, ends in zip(unknowns(claim.body), ranges, strict=True)
        for relation, end in zip((">=", "<="), ends, strict=True)
    ]


def between(claim: Node, fields: Fields, context: Context) -> str:
    """Each P[...] and E[...] lies between two `ends`, by two `bounds`. `by` proves the body for
    all numbers between them."""
    claim, _ = _for_every_law(claim)
    ends = fields.expressions("ends", count=2 * len(unknowns(claim.body)))
    ranges = list(zip(ends[::2], ends[1::2], strict=True))
    fields.owed("bounds", owed := within(claim, ranges), context.owe)
    context.owe(over_ranges(claim, ranges), fields.step("by"))
    return "under every law, " + ", ".join(brief(side.body, 120) for side in owed)
