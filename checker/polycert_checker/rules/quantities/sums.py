"""Means under binom(n, p)."""

from flint import fmpq, fmpq_poly, fmpz

from polycert_checker import limits
from polycert_checker.enclosures.intervals import Ranges
from polycert_checker.enclosures.terms import Terms
from polycert_checker.errors import Rejected, Unsupported
from polycert_checker.fields import as_integer
from polycert_checker.forms import laws
from polycert_checker.kernel import Context, Fields
from polycert_checker.numbers import balls, constants, exact
from polycert_checker.rules.quantities.statement import Range, as_integral
from polycert_grammar.tree import Bind, Node, Op, children, minus, node, op, substitute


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


def _polynomial_part(body: Node, variable: str) -> tuple[fmpq_poly, Node]:
    """The terms of a sum that are polynomials, which are far quicker to evaluate, and the rest."""
    poly, rest = fmpq_poly(), []
    for term in body.args if isinstance(body, Op) and body.head == "+" else [body]:
        if (found := exact.polynomial(term, variable)) is None:
            rest.append(term)
        else:
            poly += found
    return poly, rest[0] if len(rest) == 1 else op("+", 0, 0, *rest)


def window(mean: Bind, first: int, last: int, bits: int) -> Range:
    """The terms from `first` to `last`, and for each tail its mass times the range of f there.

    The ratio of neighbouring masses falls along a tail, so a geometric series bounds it.
    """
    _, mass_function = laws.read_law(mean.domain, mean.variable)
    (trials, p), variable, terms = children(mean.domain), mean.variable, Terms()
    if not 0 <= first <= last <= (n := as_integer(trials, "n")):
        raise Rejected("the terms must satisfy 0 <= first <= last <= n")
    start = substitute(mass_function, variable, node(first))

    def tail(low: fmpz | int, high: fmpz | int, edge: balls.Ball, ratio: balls.Ball) -> balls.Ball:
        if low > high:
            return balls.ball(0)
        values = Ranges(fmpq(low), fmpq(high)).range(
            terms.read(mean.body, {variable: terms.variable})
        )
        return values.ball() * balls.between(0, edge / (1 - ratio) if ratio < 1 else 1)

    with balls.precision(bits):
        limits.spend(4 * (last - first))
        balls.spend(5 * (last - first))
        poly, rest = _polynomial_part(mean.body, variable)
        size = poly.numer().height_bits() + poly.length() * n.bit_length()
        limits.spend((last - first) * poly.length() * size // 5000)
        mass, odds = (constants.enclose(each, bits) for each in (start, op("/", p, minus(1, p))))
        ratio = first / (odds * (n - first + 1))
        total = tail(0, first - 1, mass * ratio, ratio)
        for j in range(first, last + 1):
            total += mass * (poly(j) + constants.value(rest, {variable: fmpq(j)}))
            mass *= (ratio := odds * (n - j) / (j + 1))
        total += tail(last + 1, n, mass, ratio)
        return node(balls.lower(total)), node(balls.upper(total))


def binomial_sum(mean: Bind, fields: Fields, context: Context) -> Range:
    """The exact mean; or with `bits`, a range from its terms `first` to `last`."""
    if not is_binomial(mean):
        raise Unsupported("the law must be binom(n, p)")
    if fields.has("bits"):
        return window(mean, *(fields.integer(key) for key in ("first", "last", "bits")))
    value = exact_mean(mean)
    return value, value
