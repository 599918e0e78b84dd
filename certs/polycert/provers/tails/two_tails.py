"""A law close to the worst case of S <= a or S >= b, when both lie beyond the Gauss nodes.

Over the reals the best sandwich is then R², times S or n - S if k is odd, where R has the least
mean square among polynomials that make it 1 at a and b. R is a sum of two Christoffel-Darboux
kernels, and the worst case has its other atoms at the zeros of R. For any other a and b those
atoms still carry a law, which is a good start.
"""

from itertools import pairwise
from math import isqrt, prod

from flint import fmpq_poly

from polycert.numerics.roots import crossing
from polycert.provers.tails.basis import Basis
from polycert.provers.tails.gauss_quadrature import Jacobi
from polycert.provers.tails.newton import balanced
from polycert_checker.rules.tails.statement import Bits


def _atoms(bits: Bits, a: int, b: int, ends: set[int]) -> list[int] | None:
    """The floors of the zeros of R, if they are found and both a and b get weight."""
    n, k, p = bits
    degree = (k - len(ends)) // 2
    jacobi = Jacobi(n - len(ends), p, degree + 1)
    centre = int(jacobi.mean.floor())
    origin = centre + (0 in ends)  # the polynomials are in S - origin
    lower, upper = fmpq_poly([0]), fmpq_poly([1])
    for entry, square in zip(jacobi.diagonal, jacobi.squares, strict=True):
        lower, upper = upper, fmpq_poly([centre - entry, 1]) * upper - square * lower
    x, y = a - origin, b - origin
    from_a, from_b = (
        fmpq_poly(((upper * lower(z) - lower * upper(z)) // fmpq_poly([-z, 1])).numer())
        for z in (x, y)
    )
    size = 4 * n.bit_length() + 64
    at_a, at_b = (isqrt(prod(abs(z - end) for end in ends) << size) for z in (b, a))
    at_a *= 1 if from_b(x) > 0 else -1
    first, second = at_a * from_b(y) - at_b * from_b(x), at_b * from_a(x) - at_a * from_a(y)
    if first * at_a <= 0 or second <= 0:
        return None
    poly = (first * from_a + second * from_b).numer()
    gauss = [*jacobi.zeros(), *Jacobi(n - len(ends), p, degree).zeros()]
    marks = sorted({-origin, x, y, n - origin, *(int(zero.floor()) - centre for zero in gauss)})
    signs = pairwise((mark, poly(mark) > 0) for mark in marks)
    changes = [(low, high) for (low, before), (high, after) in signs if before != after]
    return [origin + crossing(poly, *ends) for ends in changes] if len(changes) == degree else None


def two_tailed(bits: Bits, a: int, b: int) -> Basis | None:
    """A law with nodes at a and b, or None if the worst case is of another shape."""
    for ends in ({bits.n}, {0}, set()) if bits.k % 2 else (set(), {0, bits.n}, {0}, {bits.n}):
        if bits.k - len(ends) < 2 or ends & {a, b} or not (cells := _atoms(bits, a, b, ends)):
            continue
        single = set()
        if (bits.k - len(ends)) % 2 == 0:
            # One atom is a node, not a pair. Rounding the outermost disturbs the others least,
            # unless a node at an end ties it down.
            outermost = max(cells, key=lambda cell: abs(cell - bits.n * bits.p))
            single = {cells[len(cells) // 2] if ends else outermost}
        cells = [cell for cell in cells if cell not in single]
        if basis := balanced(bits, {a, b, *single, *ends}, cells):
            return basis
    return None
