"""Integrals of a weight times piecewise polynomials, one of them inside abs, in closed form."""

from collections.abc import Sequence
from itertools import pairwise
from math import prod
from typing import NamedTuple

from flint import fmpq, fmpq_poly

from polycert_checker import limits
from polycert_checker.enclosures import weight_moments
from polycert_checker.errors import Rejected, Unsupported
from polycert_checker.fields import as_list, as_rational
from polycert_checker.forms.laws import gamma
from polycert_checker.forms.piecewise import PolynomialPiece, inside, stretches, within
from polycert_checker.forms.products import split_abs, split_constant
from polycert_checker.forms.sets import Span
from polycert_checker.forms.weights import split_weight
from polycert_checker.formulas import INFINITIES
from polycert_checker.kernel import Context, Fields
from polycert_checker.numbers import balls, constants, exact, roots
from polycert_checker.rules.quantities import statement
from polycert_checker.rules.quantities.statement import Range
from polycert_grammar.tree import Bind, Node, node, op

FORM = "the expression must be piecewise polynomial times c*exp(-a*abs(x - s)^g)"


class ProductCell(NamedTuple):
    """outer·|inner| on (low, high), all in y = x - centre."""

    low: fmpq | None
    high: fmpq | None
    outer: fmpq_poly
    inner: fmpq_poly


class Product(NamedTuple):
    """factor times the weight times what the cells say."""

    factor: Node
    weight: weight_moments.Weight
    cells: list[ProductCell]


class Part(NamedTuple):
    """Between neighbouring ends, outer·|inner| is within |error| of sign·poly."""

    ends: list[fmpq | None]
    signs: list[int]
    poly: fmpq_poly
    error: fmpq_poly


def read_cells(body: Node, variable: str, spans: Sequence[Span]) -> Product:
    """`body` on the open `spans`, which are in order. No cell has the centre inside."""
    rest, weight = split_weight(body, variable, spans[0][0] if spans else None)
    factor, rest = split_constant(rest, variable)
    outer, inner = split_abs(rest)
    shift, cells = fmpq_poly([weight.centre, 1]), []

    def cut(tree: Node, low: fmpq | None, high: fmpq | None) -> list[PolynomialPiece]:
        if (found := stretches(tree, variable, low, high)) is None:
            raise Unsupported(FORM)
        return found

    for low, high in spans:
        middle = [weight.centre] if weight.power != 0 and within(weight.centre, low, high) else []
        outside = [each for ends in pairwise([low, *middle, high]) for each in cut(outer, *ends)]
        for left, right, first in outside:
            for *ends, second in cut(inner, left, right):
                degree = limits.cap("degree", first.degree() + second.degree())
                limits.spend(degree**3 * weight.centre.height_bits() // 20_000)
                start, end = (None if end is None else end - weight.centre for end in ends)
                cells.append(ProductCell(start, end, first(shift), second(shift)))
    return Product(factor, weight, cells)


def read_integral(integral: Bind) -> Product:
    ends = statement.intervals(integral.domain)
    if any(exact.rational(end) is None for pair in ends for end in {*pair} - INFINITIES.keys()):
        raise Unsupported("a closed form needs rational ends")
    spans = [(exact.rational(low), exact.rational(high)) for low, high in ends]
    factor, weight, cells = read_cells(integral.body, integral.variable, spans)
    cells = [cell for cell in cells if not (cell.outer.is_zero() or cell.inner.is_zero())]
    if weight.power == 0 and any(cell.low is None or cell.high is None for cell in cells):
        raise Unsupported("a polynomial has no finite integral over an unbounded interval")
    return Product(factor, weight._replace(centre=fmpq(0)), cells)


def resolve(cell: ProductCell, crossings: list[fmpq]) -> Part:
    """Divide inner = ω·h + e, where ω has the crossings as roots and h keeps one sign.

    With s the sign of ω·h, |inner| - s·inner lies between 0 and 2·|e|.
    """
    height = sum(crossing.height_bits() for crossing in crossings)
    length = max(cell.inner.length(), len(crossings))
    size = limits.cap("bits", length * (height + cell.inner.numer().height_bits()))
    limits.spend(limits.cap("degree", len(crossings)) * size // 2000)
    omega = prod((fmpq_poly([-crossing, 1]) for crossing in crossings), start=fmpq_poly([1]))
    quotient, remainder = divmod(cell.inner, omega)
    if roots.negative_point(quotient, cell.low, cell.high) is None:
        side = 1
    elif roots.negative_point(-quotient, cell.low, cell.high) is None:
        side = -1
    else:
        raise Rejected("the expression inside abs changes sign away from the crossings")
    cuts = sorted({cut for cut in (fmpq(0), *crossings) if within(cut, cell.low, cell.high)})
    ends = [cell.low, *cuts, cell.high]
    samples = [inside(*pair) for pair in pairwise(ends)]
    signs = [side * (-1) ** sum(crossing > at for crossing in crossings) for at in samples]
    return Part(ends, signs, cell.outer * cell.inner, 2 * cell.outer * remainder)


def enclose(integral: Product, parts: list[Part], bits: int) -> Range:
    with balls.precision(bits):
        total, degree = balls.ball(0), max([0, *(part.poly.degree() for part in parts)])
        known: weight_moments.Memo = {}
        for ends, signs, poly, error in parts:
            # No interval has 0 inside, so the moments of |y|^k are the sizes of those of y^k.
            table = weight_moments.moments(integral.weight, ends, degree, known)
            values, sizes = (
                weight_moments.apply(table, poly),
                weight_moments.apply(table, error, absolute=True),
            )
            total += sum(sign * value for sign, value in zip(signs, values, strict=True))
            total += sum(sizes) * balls.between(-1, 1)
        total *= constants.enclose(integral.factor, bits)
        return node(balls.lower(total)), node(balls.upper(total))


def exact_value(integral: Product, parts: list[Part]) -> Node:
    """The integral as an expression, if the weight is constant or every end is 0 or infinite."""
    scale, rate, _, power = integral.weight
    terms: list[Node] = []
    for ends, signs, poly, error in parts:
        if not error.is_zero() or (power != 0 and any(end not in (None, 0) for end in ends)):
            raise Rejected("this integral has no exact value here; give `bits`")
        for (low, high), sign in zip(pairwise(ends), signs, strict=True):
            limits.spend(20 * poly.length())
            if low is not None and high is not None:
                primitive = sign * poly.integral()
                terms.append(exact.polynomial_node(primitive, node(high)))
                terms.append(exact.polynomial_node(-primitive, node(low)))
                continue
            for k, coefficient in enumerate(poly.coeffs()):
                s = (k + 1) / power
                factor = sign * coefficient * (-1 if low is None else 1) ** k / power
                if factor != 0:
                    terms.append(op("*", factor, op("^", rate, -s), gamma(node(s))))
    return op("*", integral.factor, scale, op("+", 0, 0, *terms))


def closed_form(quantity: Bind, fields: Fields, context: Context) -> Range:
    """Integrate term by term between the points at which the expression inside abs changes sign.

    `crossings` lists those points for each cell, nearly; their error is bounded and added.
    Without `bits` the value is exact.
    """
    integral = read_integral(quantity)
    lists = fields.items("crossings")
    if len(lists) != len(integral.cells):
        raise Rejected(f"crossings needs a list for each of {len(integral.cells)} cells")
    parts = [
        resolve(cell, [as_rational(point, "a crossing") for point in as_list(points, "crossings")])
        for cell, points in zip(integral.cells, lists, strict=True)
    ]
    if fields.has("bits"):
        return enclose(integral, parts, fields.integer("bits"))
    value = exact_value(integral, parts)
    return value, value
