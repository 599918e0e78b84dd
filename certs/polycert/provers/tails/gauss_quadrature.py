"""Gauss quadratures of the binomial law through a given point, in floating point, as starts."""

from math import copysign, hypot, isqrt, sqrt

from flint import arb, arb_poly, fmpq

from polycert.provers.tails.axis import Axis
from polycert_checker.numbers import balls

# An entry this many times the others' size is an eigenvalue by itself, to a good start's accuracy.
_DOMINANT = 2**26
# The bits of an eigenvalue that can be trusted, and those if a large square has cancelled some.
_FLOAT_BITS, _CANCELLED_BITS = 40, 16
_NEWTON_STEPS = 12


def _eigenvalues(diagonal: list[float], beside: list[float]) -> list[float]:
    """Of a symmetric tridiagonal matrix, by implicit QL. Importing numpy would take longer."""
    d, e, size = diagonal, [*beside, 0.0], len(diagonal)
    for low in range(size):
        for _ in range(60):
            high = low
            while high < size - 1 and abs(e[high]) > 1e-16 * (abs(d[high]) + abs(d[high + 1])):
                high += 1
            if high == low:
                break
            g = (d[low + 1] - d[low]) / (2 * e[low])
            g = d[high] - d[low] + e[low] / (g + copysign(hypot(g, 1), g))
            sine, cosine, shift = 1.0, 1.0, 0.0
            for i in range(high - 1, low - 1, -1):
                f, b = sine * e[i], cosine * e[i]
                e[i + 1] = radius = hypot(f, g)
                sine, cosine = (f / radius, g / radius) if radius else (0.0, 1.0)
                g = d[i + 1] - shift
                radius = (d[i] - g) * sine + 2 * cosine * b
                shift = sine * radius
                d[i + 1] = g + shift
                g = cosine * radius - b
            d[low] -= shift
            e[low], e[high] = g, 0.0
    return sorted(d)


class Jacobi:
    """The recurrence P_(j+1) = (x - diagonal[j])·P_j - squares[j]·P_(j-1) of Krawtchouk."""

    def __init__(self, n: int, p: fmpq, size: int) -> None:
        self.mean, variance = n * p, p * (1 - p)
        self.unit = isqrt(int((n * variance).floor())) + 1
        self.deviation_bits = self.unit.bit_length()
        self.diagonal = [self.mean + j * (1 - 2 * p) for j in range(size)]
        self.squares = [j * (n - j + 1) * variance for j in range(size)]

    def fold(self, odd: bool) -> None:
        """For p = 1/2, pass to the even or the odd P_j as polynomials in (x - mean)²."""
        below = self.squares[odd::2]
        above = self.squares[odd + 1 :: 2]
        self.diagonal = [a + b for a, b in zip(below, above, strict=False)]
        self.squares = [fmpq(0), *(a * b for a, b in zip(above[:-1], below[1:], strict=False))]
        self.mean, self.unit = fmpq(0), self.unit**2

    def last_two(self, point: fmpq) -> tuple[fmpq, fmpq]:
        """P_(size-2) and P_(size-1) at a point."""
        before, value = fmpq(0), fmpq(1)
        for entry, square in zip(self.diagonal[:-1], self.squares, strict=False):
            before, value = value, (point - entry) * value - square * before
        return before, value

    def _polished(self, zeros: list[fmpq]) -> list[fmpq]:
        """Newton's steps, until the error is far below 1."""
        length = 2 * self.deviation_bits + 64
        with balls.precision(2 * len(zeros) + length):
            balls.spend(4 * len(zeros) ** 2)
            before, poly = arb_poly([]), arb_poly([1])
            for entry, square in zip(self.diagonal, self.squares, strict=True):
                before, poly = poly, arb_poly([self.mean - entry, 1]) * poly - before * arb(square)
            slope, places = poly.derivative(), [arb(zero - self.mean).mid() for zero in zeros]
            for _ in range(_NEWTON_STEPS):
                steps = [(poly(x).mid() / slope(x).mid()).mid() for x in places]
                with balls.precision(length):
                    places = [(x - step).mid() for x, step in zip(places, steps, strict=True)]
                # The next step would be about the square of this one, over the spacing.
                if all(
                    256 * len(zeros) * step * step < self.unit + abs(x)
                    for x, step in zip(places, steps, strict=True)
                ):
                    break
            if not all(x.is_finite() for x in places):
                return zeros
            return [self.mean + balls.midpoint(x) for x in places]

    def zeros(self) -> list[fmpq]:
        """The zeros of P_size, in order, to well within 1 unless they are far out."""
        diagonal = [(entry - self.mean) / self.unit for entry in self.diagonal]
        squares = [square / self.unit**2 for square in self.squares[1:]]
        far, known = [], _CANCELLED_BITS if squares and squares[-1] > _DOMINANT else _FLOAT_BITS
        if squares and abs(last := diagonal[-1]) > _DOMINANT:
            # Eliminate the last row, to first order in x/last.
            pull = squares.pop() / last
            far, damping = [self.mean + self.unit * (last + pull)], 1 + pull / last
            diagonal[-2:] = [(diagonal[-2] - pull) / damping]
            squares[-1:] = [square / damping for square in squares[-1:]]
        near = _eigenvalues(list(map(float, diagonal)), [sqrt(float(s)) for s in squares])
        found = [self.mean + self.unit * fmpq(*z.as_integer_ratio()) for z in near] + far
        return sorted(self._polished(found) if self.deviation_bits > known else found)


def without_nearest(atoms: list[fmpq], point: fmpq) -> list[fmpq]:
    index = min(range(len(atoms)), key=lambda index: abs(atoms[index] - point))
    return atoms[:index] + atoms[index + 1 :]


def _root(square: fmpq) -> fmpq:
    """About the square root of the size, with the sign."""
    return fmpq(isqrt(int((abs(square) * 4**20).floor())), 2**20) * (1 if square > 0 else -1)


def free_atoms(axis: Axis, count: int, through: int, ends: set[int]) -> list[fmpq] | None:
    """The other `count` atoms of the Gauss rule with atoms at `through` and at `ends`, if any.

    Weighting Binomial(n, p) by x or by n - x gives a binomial again, so the ends 0 and n need only
    a shift. On a folded axis, an atom in the middle leaves the odd polynomials.
    """
    if count == 0:
        return []
    n, p, folded = axis
    if folded:
        jacobi = Jacobi(n - 2 * (n in ends), p, 2 * count + 2 + (axis.first in ends))
        jacobi.fold(odd=axis.first in ends)
        point = (through - n * p) ** 2
    else:
        jacobi, point = Jacobi(n - len(ends), p, count + 1), fmpq(through - (0 in ends))
    before, value = jacobi.last_two(point)
    if value == 0:
        return None
    jacobi.diagonal[-1] = point - jacobi.squares[-1] * before / value
    atoms = without_nearest(jacobi.zeros(), point)
    return [n * p + _root(atom) if folded else atom + int(0 in ends) for atom in atoms]
