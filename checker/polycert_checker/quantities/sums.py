"""Means under binom(n, p)."""

from flint import fmpq, fmpq_poly

from polycert_checker import limits
from polycert_checker.arithmetic import balls, constants, exact
from polycert_checker.errors import Rejected
from polycert_checker.kernel import Context, Fields
from polycert_checker.quantities.statement import Range, as_integral
from polycert_grammar.tree import Bind, Node, Op, children, minus, node, op


def is_binomial(mean: Bind) -> bool:
    return isinstance(mean.domain, Op) and mean.domain.head == "binom"


def exact_mean(mean: Bind) -> Node:
    """For a polynomial f, the sum of C(n, j)·p^j times the j-th forward difference of f at 0."""
    every_term, poly = as_integral(mean), exact.polynomial(mean.body, mean.variable)
    if poly is None:
        return every_term
    (n, p), terms = children(mean.domain), []
    limits.spend(poly.length() ** 3 * (poly.numer().height_bits() + poly.length()) // 20_000)
    for j in range(poly.length()):
        terms.append(op("*", poly[0], op("binomial", n, j), op("^", p, j)))
        poly = poly(fmpq_poly([1, 1])) - poly
    return op("+", 0, 0, *terms)


def window(mean: Bind, first: int, last: int, size: Node, bits: int) -> Range:
    """The terms from `first` to `last`, and the mass that is left times a value within ±size."""
    n, p = children(mean.domain)
    if (count := exact.rational(n)) is None or not 0 <= first <= last <= count:
        raise Rejected("the terms must satisfy 0 <= first <= last <= n")
    limits.spend(5 * (last - first))
    start = op("binomial", n, first), op("^", p, first), op("^", minus(1, p), count - first)
    with balls.precision(bits):
        mass, odds = (
            constants.enclose(e, bits) for e in (op("*", *start), op("/", p, minus(1, p)))
        )
        total, rest = balls.ball(0), balls.ball(1)
        for j in range(first, last + 1):
            total += mass * constants.value(mean.body, {mean.variable: fmpq(j)})
            rest, mass = rest - mass, mass * odds * (count - j) / (j + 1)
        total += rest * constants.enclose(size, bits) * balls.between(-1, 1)
        return node(balls.lower(total)), node(balls.upper(total))


def binomial_sum(mean: Bind, fields: Fields, context: Context) -> Range:
    """The exact mean; or with `bits`, a window of its terms, if |f| is `bounded` by `size`."""
    if not fields.has("bits"):
        return exact_mean(mean), exact_mean(mean)
    size, support = fields.expression("size"), as_integral(mean).domain
    bounded = Bind("forall", mean.variable, support, op("<=", op("abs", mean.body), size))
    context.owe(bounded, fields.step("bounded"))
    first, last = fields.integer("first"), fields.integer("last")
    return window(mean, first, last, size, fields.integer("bits"))
