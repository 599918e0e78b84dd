"""Exact moments and probabilities of Binomial(n, p), and the weights that match given moments."""

from collections.abc import Iterator, Sequence
from math import prod
from typing import NamedTuple

from flint import fmpq, fmpq_poly, fmpz, fmpz_poly

from polycert_checker import limits

BLOCK = 32  # so many linear factors are multiplied out one by one


def pay(passes: int, bits: int, by_bits: int = 64) -> None:
    """Pay for `passes` products of a number of `bits` bits by one of `by_bits` bits."""
    limits.cap("bits", bits)
    limits.spend(passes * (20 + bits // 64) * min(1 + by_bits // 64, 2000) // 500)


def total(terms: Sequence[fmpq]) -> fmpq:
    """The sum, by halves, as unrelated denominators make a running sum quadratic."""
    if len(terms) < 2:
        return terms[0] if terms else fmpq(0)
    left, right = total(terms[: len(terms) // 2]), total(terms[len(terms) // 2 :])
    pay(8, left.height_bits() + right.height_bits(), right.height_bits())
    return left + right


def vanishing(points: Sequence[int]) -> fmpz_poly:
    """The monic polynomial with these roots."""
    size = max(map(abs, points), default=0).bit_length() + 1
    pay(limits.cap("degree", len(points) - 1) * min(len(points), 200), len(points) * size, size)
    if len(points) > BLOCK:
        return vanishing(points[::2]) * vanishing(points[1::2])
    return prod((fmpz_poly([-point, 1]) for point in points), start=fmpz_poly([1]))


class Moments(NamedTuple):
    """`values[j]` is the mean of (S - centre)^j. A centre near the mean keeps them short."""

    centre: int
    values: list[fmpq]

    def mean(self, poly: fmpq_poly) -> fmpq:
        """The mean of poly(S), whose degree must be below `len(values)`."""
        shift_bits = self.centre.bit_length()
        pay(poly.length() ** 2, poly.numer().height_bits() + poly.length() * shift_bits, shift_bits)
        centred = poly(fmpq_poly([self.centre, 1])).coeffs()
        return total([coefficient * self.values[j] for j, coefficient in enumerate(centred)])

    def weights(self, nodes: Sequence[int], wanted: Sequence[int]) -> list[fmpq]:
        """At the wanted nodes, the weights on distinct `nodes` that match len(nodes) moments.

        The weight of x is the mean of ω(S)/((S - x)·ω'(x)), where ω vanishes at the nodes. The mean
        of ω(S)/(S - x) is N(x), where N is the polynomial part of ω(y)·Σ values[j]·y^(-j-1).
        """
        count, points = len(nodes), [node - self.centre for node in nodes]
        omega = vanishing(points)
        series = fmpq_poly([self.values[j] for j in reversed(range(count))])
        bits = omega.height_bits() + series.numer().height_bits()
        pay(count * (count + 200), bits, max(map(abs, points)).bit_length())
        pay(8 * len(wanted), bits, bits)
        part = (series * omega).right_shift(count)
        top, bottom = part.numer(), omega.derivative() * part.denom()
        return [fmpq(top(x - self.centre), bottom(x - self.centre)) for x in wanted]


def moment_polynomials(n: int, centre: int, degree: int) -> Iterator[fmpz_poly]:
    """The means m_j of (S - centre)^j under Binomial(n, p), for j up to `degree`, as polynomials.

    Differentiating the probabilities in p gives m_(j+1) = p(1 - p)·m_j' + (np - centre)·m_j.
    """
    size = (n + abs(centre) + limits.cap("degree", degree)).bit_length() + 1
    pay(3 * degree**2, degree * size, size)
    moment, spread, offset = fmpz_poly([1]), fmpz_poly([0, 1, -1]), fmpz_poly([-centre, n])
    for _ in range(degree + 1):
        yield moment
        moment = spread * moment.derivative() + offset * moment


def binomial_moments(n: int, p: fmpq, degree: int) -> Moments:
    centre = int((n * p).floor())
    pay(degree**2, degree * (n.bit_length() + p.height_bits()), p.height_bits())
    return Moments(centre, [fmpq(moment(p)) for moment in moment_polynomials(n, centre, degree)])


def _ratio_sums(n: int, p: fmpq, first: int, stop: int) -> tuple[fmpz, fmpz, fmpz]:
    """Integers (a, b, c): with m the binomial masses, a/b = m(stop)/m(first) and
    c/b = Σ m(j)/m(first) over first <= j < stop."""
    if stop - first == 1:
        return (n - first) * p.p, stop * (p.q - p.p), stop * (p.q - p.p)
    a, b, c = _ratio_sums(n, p, first, (first + stop) // 2)
    d, e, f = _ratio_sums(n, p, (first + stop) // 2, stop)
    return a * d, b * e, c * e + a * f


def binomial_probability(n: int, p: fmpq, runs: Sequence[tuple[int, int]]) -> fmpq:
    """The probability under Binomial(n, p) of disjoint runs (first, last) within 0..n."""
    if p in (0, 1):
        return fmpq(sum(first <= n * p <= last for first, last in runs))
    limits.spend(limits.cap("bits", n * (n.bit_length() + p.q.bit_length())))
    pay(4 * len(runs), n * p.q.bit_length(), n * p.q.bit_length())
    mass = fmpz(0)
    for first, last in runs:
        _, below, above = _ratio_sums(n, p, first, last + 1)
        mass += fmpz.bin_uiui(n, first) * p.p**first * (p.q - p.p) ** (n - first) * above // below
    return fmpq(mass, p.q**n)
