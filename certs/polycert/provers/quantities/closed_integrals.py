"""Integrals in closed form: find where the polynomial inside abs changes sign."""

from functools import lru_cache

from flint import fmpq, fmpq_poly, fmpz, fmpz_poly

from polycert.numerics.rounding import to_bits
from polycert.provers.algebra.algebraic_roots import narrowed
from polycert.provers.quantities.ranges import Estimate
from polycert.search import Unproved, step
from polycert_checker.errors import Rejected
from polycert_checker.forms.piecewise import within
from polycert_checker.numbers import roots
from polycert_checker.rules.quantities import closed_integrals
from polycert_checker.rules.quantities.closed_integrals import ProductCell
from polycert_grammar.tree import Bind

ATTEMPTS = 4


@lru_cache(maxsize=32)
def _roots(
    coefficients: tuple[fmpz, ...], low: fmpq | None, high: fmpq | None, bits: int
) -> list[fmpq]:
    """The roots in [low, high], each as often as it is repeated."""
    found = []
    for factor, repeats in fmpz_poly(list(coefficients)).factor_squarefree()[1]:
        for bracket in roots.isolate(factor, low, high):
            left, right = narrowed(factor, bracket, bits)
            found += [left if left == right else to_bits(left, bits)] * repeats
    return sorted(found)


def crossings(cell: ProductCell, bits: int) -> list[fmpq]:
    """A cell left of 0 is mirrored, since it often repeats the one on the right."""
    side = -1 if cell.high is not None and cell.high <= 0 else 1
    poly = cell.inner(fmpq_poly([0, side])).numer()
    poly = poly if poly.leading_coefficient() > 0 else -poly
    low, high = (end if end is None else side * end for end in (cell.low, cell.high)[::side])
    return [side * root for root in _roots(tuple(poly.coeffs()), low, high, bits)][::side]


def estimate(integral: Bind, bits: int) -> Estimate:
    """Raises Unsupported if the integral has no closed form."""
    product = closed_integrals.read_integral(integral)
    degree = max((cell.inner.degree() + cell.outer.degree() for cell in product.cells), default=0)
    # The terms of a polynomial that stays small under a weight are up to 4^degree times larger.
    working, best = bits + 8 + 2 * degree, None
    for _ in range(ATTEMPTS):
        lists = [crossings(cell, working) for cell in product.cells]
        try:
            parts = list(map(closed_integrals.resolve, product.cells, lists))
            ends = closed_integrals.enclose(product, parts, working + 24)
        except Rejected:
            working *= 3
            continue
        best = Estimate(*ends, step("closed_form", crossings=lists, bits=working + 24))
        if (good := best.good_bits(bits)) >= bits:
            break
        working += bits - good + 8 if good > 0 else working
    if best is None:
        raise Unproved("the sign changes of the polynomial inside abs could not be told apart")
    return best


def exact_estimate(integral: Bind) -> Estimate:
    """Raises Rejected unless the sign changes are rational, and the moments have exact values."""
    product = closed_integrals.read_integral(integral)
    lists = [
        [root for root, k in cell.inner.roots() if k % 2 and within(root, cell.low, cell.high)]
        for cell in product.cells
    ]
    value = closed_integrals.exact_value(
        product, list(map(closed_integrals.resolve, product.cells, lists))
    )
    return Estimate(value, value, step("closed_form", crossings=lists))
