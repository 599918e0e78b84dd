"""The rules for kwise_bounded and weighted_signs, which compare S with a reference law.

A polynomial q of degree at most k has the same mean as under full independence. That mean is at
most its mean under the reference law if the derivative of q of the model's `order` is >= 0:

    kwise_bounded    order 2    Binomial(n, mean/n), or Poisson(mean) for n = inf    (Hoeffding)
    weighted_signs   order 4    the standard normal                                  (Eaton)
    kwise            order 0    Binomial(n, p), with equality
"""

from collections.abc import Iterator
from itertools import zip_longest
from math import prod
from typing import NamedTuple

from flint import fmpq, fmpq_poly, fmpz_poly

from polycert_checker import limits
from polycert_checker.errors import Rejected, Unsupported
from polycert_checker.forms.sets import Span
from polycert_checker.kernel import Context, Fields
from polycert_checker.messages import about
from polycert_checker.numbers import constants, roots
from polycert_checker.numbers.constants import whole_number
from polycert_checker.numbers.exact import polynomial_node
from polycert_checker.rules.models import sandwiches
from polycert_checker.rules.models.far_events import Model, read_model
from polycert_checker.rules.models.sandwiches import require_nonnegative
from polycert_checker.rules.tails.binomial import pay, total
from polycert_checker.rules.tails.bounds import covered_event, read_polynomial, require_bound
from polycert_checker.rules.tails.statement import read_comparison
from polycert_grammar.tree import INFINITY, Bind, Name, Node, Op, minus, node, op, substitute

FORM = "S ~ kwise_bounded(n, k, mean)` or `... S ~ weighted_signs(k)"


class Sum(NamedTuple):
    """A model. `n` is None for any number of terms. The mean is `rate` times n, or times 1."""

    order: int
    n: int | None
    k: int
    rate: Node

    @property
    def terms(self) -> int:
        return 1 if self.n is None else self.n

    @property
    def degree(self) -> int | None:
        """The highest degree whose mean is as under full independence. None is any."""
        return None if self.n is not None and self.k >= self.n else self.k

    def central_moments(self, degree: int) -> Iterator[fmpz_poly]:
        """Those of the reference law, of order 0 to `degree`, as polynomials in the rate.

        With V one term's variance, m_(j+1) = V·(m_j' + terms·j·m_(j-1)).
        """
        size = (self.terms + limits.cap("degree", degree)).bit_length() + 1
        pay(3 * degree**2, degree * size, size)
        variance = term_variance(self.order, self.n is not None)
        before, moment = fmpz_poly(), fmpz_poly([1])
        for j in range(degree + 1):
            yield moment
            before, moment = moment, variance * (moment.derivative() + self.terms * j * before)


def term_variance(order: int, is_finite: bool) -> fmpz_poly:
    """That of one term of the reference law, as a polynomial in the rate."""
    return fmpz_poly([1] if order == 4 else [0, 1, -1] if is_finite else [0, 1])


def central_moments_in_n(model: Model, degree: int) -> list[Node]:
    """`Sum.central_moments` as expressions, for any n. `moment[i]` is the factor of n^i."""
    limits.spend(20 * limits.cap("degree", degree) ** 3)
    variance, zero = term_variance(model.order, model.n != INFINITY), fmpz_poly()
    n = node(1) if model.n == INFINITY else model.n
    before, moment, trees = list[fmpz_poly](), [fmpz_poly([1])], list[Node]()
    for j in range(degree + 1):
        terms = [
            op("*", op("^", n, i), polynomial_node(fmpq_poly(factor), model.rate))
            for i, factor in enumerate(moment)
            if factor != zero
        ]
        trees.append(op("+", 0, *terms) if terms else node(0))
        pairs = zip_longest(moment, [zero, *before], fillvalue=zero)
        before, moment = moment, [variance * (a.derivative() + j * b) for a, b in pairs]
    return trees


def read_sum(tree: Node) -> Sum:
    order, n, k, mean, rate = read_model(tree)
    # But for bits the mean is given, so k = 0 says as much as k = 1, and n divides it.
    least = min(order, 1)
    size = None if order > 0 and n == INFINITY else whole_number(n, "n", least)
    rate = op("/", mean, size or 1) if order == 2 else rate
    return Sum(order, size, max(whole_number(k, "k", 0), least), rate)


def read_closed(claim: Node, quantifier: str) -> tuple[Sum, fmpq, Bind]:
    """The model, its mean, and the claim."""
    if not (
        isinstance(claim, Bind)
        and claim.head == quantifier
        and (model := read_sum(claim.domain)).order > 0
    ):
        raise Unsupported(f"the claim must start with `{quantifier} {FORM}`")
    rate = constants.rational(model.rate)
    if rate is None or rate < 0 or (model.n is not None and rate > 1):
        raise Unsupported("the mean must be a rational number in [0, n]")
    return model, rate * model.terms, claim


def support(model: Sum, mean: fmpq) -> Span:
    if model.order == 4:
        return None, None
    if mean in (0, model.n):
        return mean, mean
    return fmpq(0), None if model.n is None else fmpq(model.n)


def require_convex(poly: fmpq_poly, order: int, span: Span) -> None:
    for _ in range(order):
        poly = poly.derivative()
    require_nonnegative(poly, span, f"the polynomial's derivative of order {order}")


def reference_mean(model: Sum, mean: fmpq, poly: fmpq_poly) -> fmpq:
    size = mean.height_bits() + model.terms.bit_length()
    pay(2 * poly.length() ** 2, poly.numer().height_bits() + poly.length() * size, size)
    centred, moments = poly(fmpq_poly([mean, 1])).coeffs(), model.central_moments(poly.degree())
    return total([c * m(mean / model.terms) for c, m in zip(centred, moments, strict=True)])


def markov(model: Sum, mean: fmpq, event: Op, poly: fmpq_poly) -> Node:
    """The polynomial's mean under the reference law, over its least value on the event."""
    height = sandwiches.least_height(poly, event, mean, support(model, mean))
    return node(0) if height is None else op("/", reference_mean(model, mean, poly), height)


def convex(claim: Node, fields: Fields, context: Context) -> str:
    """Markov's inequality for a `polynomial` q >= 0 whose derivative of the model's order is >= 0.

    Such a q lies above the polynomial of lower degree that is tangent to it at order/2 points, by
    Hermite's error formula. So if `touching` names such points, only that one is tested for >= 0.
    """
    model, mean, claim = read_closed(claim, "forall")
    comparison, span = read_comparison(claim.body, claim.variable), support(model, mean)
    below = poly = read_polynomial(fields, claim.variable, model.degree)
    require_convex(poly, model.order, span)
    if fields.has("touching"):
        points, (low, high) = fields.rationals("touching"), span
        if 2 * len(points) != model.order or not all(
            (low is None or low <= x) and (high is None or x <= high) for x in points
        ):
            raise Rejected(f"touching must be {model.order // 2} of the values that S can take")
        size = sum(x.height_bits() for x in points)
        pay(16 * poly.length(), poly.numer().height_bits() + 2 * size * poly.length(), 2 * size)
        below = poly % prod((fmpq_poly([-x, 1]) for x in points), start=fmpq_poly([1])) ** 2
    require_nonnegative(below, span, "the polynomial or its tangent")
    event = covered_event(comparison, comparison.is_upper_bound())
    return require_bound(comparison, markov(model, mean, event, poly), claim.body)


def rounded_markov(model: Sum, mean: fmpq, event: Op, poly: fmpq_poly) -> Node:
    """The same, with the polygon through the polynomial's values at the integers on the event."""
    heights: list[Node] = []
    for end in sandwiches.nearest_ends(event, mean, support(model, mean)).values():
        whole = constants.floor(end)
        left, right = (polynomial_node(poly, node(x)) for x in (whole, whole + 1))
        heights.append(op("+", left, op("*", minus(end, whole), minus(right, left))))
    height = sandwiches.least_positive(heights)
    return node(0) if height is None else op("/", reference_mean(model, mean, poly), height)


def rounding(claim: Node, fields: Fields, context: Context) -> str:
    """For kwise_bounded: Markov's inequality for a `polynomial` q, convex and >= 0 at the integers.

    Round each variable to a bit of the same mean, at random. The bits are k-wise independent, and
    by Jensen's inequality the polygon through q's values has at S a mean below q's at their sum.
    The polygon rises outward from the event's ends, unless the bound is at least 1 anyway.
    """
    model, mean, claim = read_closed(claim, "forall")
    if model.order != 2:
        raise Unsupported("the model must be kwise_bounded(n, k, mean)")
    comparison, hints = read_comparison(claim.body, claim.variable), fields.integers("hints")
    poly = read_polynomial(fields, claim.variable, model.degree)
    pay(4 * poly.length() ** 2, poly.numer().height_bits() + 2 * poly.length())
    curvature = poly(fmpq_poly([2, 1])) - 2 * poly(fmpq_poly([1, 1])) + poly
    for name, each, short in (("polynomial", poly, 0), ("second difference", curvature, 2)):
        last = max([0, *hints]) if model.n is None else model.n - short
        if model.n is None:
            require_nonnegative(each, (fmpq(last), None), f"the {name}")
        if last >= 0 and (point := roots.negative_integer(each, 0, last, hints)) is not None:
            raise Rejected(f"the {name} is negative at {about(fmpq(point))}")
    event = covered_event(comparison, comparison.is_upper_bound())
    return require_bound(comparison, rounded_markov(model, mean, event, poly), claim.body)


def bits_claim(model: Sum, mean: fmpq, claim: Bind, bits: int, shift: fmpq, scale: fmpq) -> Bind:
    """What `from_bits` owes."""
    count = Name(claim.variable)
    if model.order == 4:
        p, value = fmpq(1, 2), op("/", op("+", op("*", 2, count), -bits), op("sqrt", bits))
    else:
        if not (0 < scale <= 1 and shift >= 0 and 0 <= mean - shift <= scale * bits):
            raise Rejected("it takes 0 < scale <= 1 and 0 <= shift <= mean <= shift + scale*bits")
        if model.n is not None and (bits > model.n or shift + scale * bits > model.n):
            raise Rejected("neither bits nor shift + scale*bits may be above n")
        p, value = (mean - shift) / (scale * bits), op("+", op("*", scale, count), shift)
    plain = model.order == 2 and shift == 0 and scale == 1
    body = claim.body if plain else substitute(claim.body, claim.variable, value)
    return Bind("exists", claim.variable, op("kwise", bits, model.k, p), body)


def from_bits(claim: Node, fields: Fields, context: Context) -> str:
    """A sum B of so many k-wise independent `bits` gives a law of the model, so owe it `by` a step.

    Signs of equal weight give (2B - bits)/sqrt(bits). Variables in [0, 1] give shift + scale*B: the
    shift is spread over the room that the scaled bits leave, and over constant variables.
    """
    model, mean, claim = read_closed(claim, "exists")
    if (bits := fields.integer("bits")) < 1:
        raise Rejected("bits must be at least 1")
    shift, scale, law = fmpq(0), fmpq(1), f"for {about(fmpq(bits))} signs of equal weight"
    if model.order == 2:
        shift, scale = fields.rational("shift"), fields.rational("scale")
        law = f"for {about(shift)} + {about(scale)}*(a sum of {about(fmpq(bits))} bits)"
    note = context.owe(bits_claim(model, mean, claim, bits, shift, scale), fields.step("by"))
    return f"{law}, {note}" if note else law
