"""Gauss quadratures of the binomial law through a given point, in floating point, as starts."""

from math import copysign, hypot, isqrt, sqrt

from flint import fmpq

# An entry this many times the others' size is an eigenvalue by itself, to a good start's accuracy.
_DOMINANT = 2**40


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
        self.diagonal = [self.mean + j * (1 - 2 * p) for j in range(size)]
        self.squares = [j * (n - j + 1) * variance for j in range(size)]

    def last_two(self, point: int) -> tuple[fmpq, fmpq]:
        """P_(size-2) and P_(size-1) at a point."""
        before, value = fmpq(0), fmpq(1)
        for entry, square in zip(self.diagonal[:-1], self.squares, strict=False):
            before, value = value, (point - entry) * value - square * before
        return before, value

    def zeros(self) -> list[fmpq]:
        """The zeros of P_size, to about 15 digits of the standard deviation."""
        diagonal = [(entry - self.mean) / self.unit for entry in self.diagonal]
        squares = [square / self.unit**2 for square in self.squares[1:]]
        far = []
        if squares and abs(diagonal[-1]) > _DOMINANT:
            far, diagonal = [self.diagonal[-1]], diagonal[:-1]
            diagonal[-1] -= squares.pop() / ((far[0] - self.mean) / self.unit)
        near = _eigenvalues(list(map(float, diagonal)), [sqrt(float(s)) for s in squares])
        return sorted([self.mean + self.unit * fmpq(*z.as_integer_ratio()) for z in near] + far)


def free_atoms(n: int, p: fmpq, count: int, through: int, ends: set[int]) -> list[fmpq] | None:
    """The other `count` atoms of the Gauss rule with atoms at `through` and at `ends`, if any.

    Weighting Binomial(n, p) by x or by n - x gives a binomial again, so the ends 0 and n need only
    a shift.
    """
    if count == 0:
        return []
    shift = int(0 in ends)
    jacobi, point = Jacobi(n - len(ends), p, count + 1), through - shift
    before, value = jacobi.last_two(point)
    if value == 0:
        return None
    jacobi.diagonal[-1] = point - jacobi.squares[-1] * before / value
    atoms = jacobi.zeros()
    atoms.remove(min(atoms, key=lambda atom: abs(atom - point)))
    return [atom + shift for atom in atoms]
