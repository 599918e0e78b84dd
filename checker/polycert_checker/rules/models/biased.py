"""The rules for kwise(n, k, bias).

Once the bits are shuffled, which changes neither S nor the model, all parities of size j have one
mean. Given S it is κ_j(S), Krawtchouk's polynomial of degree j scaled to κ_j(0) = 1. So a law on
0..n is in the model just if |E κ_j(S)| <= bias for j from 1 to min(k, n).
"""

from collections.abc import Iterator
from functools import reduce
from typing import NamedTuple

from flint import fmpq, fmpq_poly, fmpz

from polycert_checker import limits
from polycert_checker.errors import Rejected, Unsupported
from polycert_checker.kernel import Context, Fields
from polycert_checker.messages import about, brief
from polycert_checker.numbers import balls, exact
from polycert_checker.numbers.constants import enclose
from polycert_checker.rules.tails.binomial import pay, total
from polycert_checker.rules.tails.bounds import covered_event, require_bound
from polycert_checker.rules.tails.events import Runs, contains, integer_runs
from polycert_checker.rules.tails.exhibited_laws import (
    read_points,
    require_under,
    with_probabilities,
)
from polycert_checker.rules.tails.interpolant import shortfall
from polycert_checker.rules.tails.statement import Bits, Statement, read_bits, read_comparison
from polycert_grammar.tree import Bind, Node, Op, node, op, substitute

# Up to this many integers for each degree, trying them all costs less than isolating roots.
FEW_POINTS = 50


class Biased(NamedTuple):
    bits: Bits  # with k at most n
    bias: fmpq


def read_biased(claim: Node, quantifier: str) -> tuple[Biased, str, Node]:
    match claim:
        case Bind(head, variable, Op("kwise_biased", (n, k, p, bias)), body) if head == quantifier:
            bits, allowed = read_bits(n, k, p), exact.rational(bias)
            if allowed is None:  # a larger model serves a `forall`, and a smaller an `exists`
                allowed = (balls.upper if head == "forall" else balls.lower)(enclose(bias, 256))
            if bits.p != fmpq(1, 2) or allowed < 0:
                raise Unsupported("a bias must be at least 0, and needs p = 1/2")
            return Biased(bits._replace(k=min(bits.k, bits.n)), allowed), variable, body
    raise Unsupported(f"the claim must start with `{quantifier} S ~ kwise(n, k, bias)`")


def krawtchouk(n: int, degree: int) -> Iterator[fmpq_poly]:
    """κ_0 to κ_degree, for degree <= n, by (n - j)·κ_(j+1) = (n - 2S)·κ_j - j·κ_(j-1)."""
    pay(8 * limits.cap("degree", degree) ** 2, degree * n.bit_length(), n.bit_length())
    before, poly = fmpq_poly([0]), fmpq_poly([1])
    yield poly
    for j in range(degree):
        before, poly = poly, (fmpq_poly([n, -2]) * poly - j * before) / (n - j)
        yield poly


def combination(n: int, coefficients: list[fmpq]) -> fmpq_poly:
    poly = fmpq_poly([0])
    for coefficient, kappa in zip(coefficients, krawtchouk(n, len(coefficients) - 1), strict=True):
        size = coefficient.height_bits() + kappa.numer().height_bits()
        pay(4 * kappa.length(), poly.numer().height_bits() + size, size)
        poly += coefficient * kappa
    return poly


def parities(claim: Node, fields: Fields, context: Context) -> str:
    """Σ c_j·κ_j(S), with the `coefficients` c_0 to c_d and d <= k, has mean at most
    c_0 + bias·Σ_(j>=1) |c_j|. That bounds P[event] if the sum is at least the indicator on 0..n.

    `hints`, the integers where it comes close, only save time.
    """
    ((n, k, _), bias), variable, body = read_biased(claim, "forall")
    comparison = read_comparison(body, variable)
    runs = integer_runs(covered_event(comparison, comparison.is_upper_bound()), n)
    coefficients, hints = fields.rationals("coefficients"), fields.integers("hints")
    if not 1 <= len(coefficients) <= k + 1:
        raise Rejected(f"there must be 1 to min(k, n) + 1 coefficients, not {len(coefficients)}")
    poly = combination(n, coefficients)
    if n <= FEW_POINTS * poly.degree():
        top, bottom = poly.numer(), poly.denom()
        pay(2 * n * top.length(), top.height_bits() + top.length() * n.bit_length())
        point = next((x for x in range(n + 1) if top(x) < bottom * int(contains(runs, x))), None)
    else:
        point = shortfall(poly, runs, n, hints)
    if point is not None:
        raise Rejected(f"the polynomial is below the indicator at {brief(point)}")
    bound = coefficients[0] + bias * total([abs(each) for each in coefficients[1:]])
    return require_bound(comparison, bound, body)


def biased_law(claim: Node, fields: Fields, context: Context) -> str:
    """`weights` >= 0 on `points`, with sum 1 and each |E κ_j| <= bias, are a law of the model.

    The body must hold under it.
    """
    (bits, bias), variable, body = read_biased(claim, "exists")
    points, weights = read_points(fields, "points", bits.n), fields.rationals("weights")
    if len(weights) != len(points) or min(weights) < 0 or total(weights) != 1:
        raise Rejected("there must be a weight >= 0 for each point, and they must add up to 1")
    denominators = {weight.q for weight in weights}
    size = sum(denominator.bit_length() for denominator in denominators)
    pay(4 * len(points), size, size)
    whole = reduce(fmpz.lcm, denominators)
    size = whole.bit_length() + bits.k * bits.n.bit_length()
    pay(8 * limits.cap("degree", bits.k) * len(points), size, bits.n.bit_length())
    pay(2 * bits.k, size + bias.height_bits(), min(size, bias.height_bits()))
    # The recurrence of `krawtchouk`, at each point, for whole·weight·κ_j·n!/(n - j)!.
    before, terms = [fmpz(0)] * len(points), [(weight * whole).p for weight in weights]
    for j in range(bits.k):
        rows = zip(points, terms, before, strict=True)
        before, terms = terms, [(bits.n - 2 * x) * a - j * (bits.n - j + 1) * b for x, a, b in rows]
        whole *= bits.n - j
        if abs(scaled := sum(terms, fmpz(0))) * bias.q > bias.p * whole:
            mean = about(fmpq(scaled, whole))
            raise Rejected(f"parities of size {j + 1} have mean {mean}, beyond {about(bias)}")

    law = dict(zip(points, weights, strict=True))
    return require_under(Statement(bits, variable, body), law, f"under a law on {len(law)} points")


def diluted_claim(claim: Node, point: int) -> Bind:
    """What `diluted` owes."""
    (bits, bias), variable, body = read_biased(claim, "exists")
    if not 0 <= point <= bits.n:
        raise Rejected("point must be an integer of 0..n")
    share = min(bias, fmpq(1))
    rest = 1 - share

    def mixed(before: Node, runs: Runs) -> Node:
        return op("+", op("*", rest, before), share if contains(runs, point) else 0)

    def mixed_mean(function: Node) -> Node:
        moved = op("*", share, substitute(function, variable, node(point)))
        return op("+", op("*", rest, op("mean", function)), moved)

    owed = with_probabilities(Statement(bits, variable, body), mixed, mixed_mean)
    return Bind("exists", variable, op("kwise", *bits), owed)


def diluted(claim: Node, fields: Fields, context: Context) -> str:
    """Move a share min(bias, 1) of a law of kwise(n, k) to one `point`, and owe the body `by` it.

    The result is in the model, as each κ_j had mean 0, and is within ±1 at the point.
    """
    point = fields.integer("point")
    note = context.owe(diluted_claim(claim, point), fields.step("by"))
    law = f"with a share min(bias, 1) of the mass moved to {brief(point)}"
    return f"{law}; before that, {note}" if note else law
