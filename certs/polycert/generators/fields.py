"""Polynomials and powers in FLINT's finite fields, whose elements are written as integers.

The base-q digits of an integer below q^m are the coefficients of an element of GF(q^m).
"""

from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import count

from flint import (
    fmpz,
    fmpz_mod_poly,
    fmpz_mod_poly_ctx,
    fmpz_poly,
    fq_default,
    fq_default_ctx,
    fq_default_poly_ctx,
    nmod_mat,
    nmod_poly,
)

# Fewer consecutive keys than this are evaluated one by one.
SHORTEST_RUN = 4096
_BIT_VALUES = bytes.maketrans(b"01", b"\0\1")


def digits(number: int, base: int, length: int) -> list[int]:
    """The `length` digits of a number below base**length, lowest first."""
    if base == 2:
        return list(f"{number:0{length}b}".encode().translate(_BIT_VALUES)[::-1][:length])
    if length > 64:  # halving keeps a long seed from taking quadratic time in its digits
        high, low = divmod(fmpz(number), fmpz(base) ** (half := length // 2))
        return digits(int(low), base, half) + digits(int(high), base, length - half)
    found = []
    for _ in range(length):
        number, digit = divmod(number, base)
        found.append(digit)
    return found


@lru_cache(maxsize=64)
def field(q: int, m: int) -> fq_default_ctx:
    """GF(q^m), modulo the first irreducible x^m + f in an order that is fixed here.

    FLINT's own choice may change with its version, and with it the meaning of every seed. Small
    coefficients come first, since for a large q there may be no irreducible x^m + c at all.
    """
    ring = fmpz_mod_poly_ctx(q)
    candidates = (
        ring([*digits(low, base, m), 1])
        for base in count(min(q, 8))
        for low in range(base**m)
        if low % base
    )
    modulus = next(filter(_is_irreducible, candidates))
    return fq_default_ctx(modulus=modulus, check_prime=False, check_modulus=False)


def _is_irreducible(poly: fmpz_mod_poly) -> bool:
    """Most candidates have a factor of small degree d, which divides x^(q^d) − x."""
    x = power = poly.context().gen()
    for _ in range(poly.degree().bit_length() * 2 if poly.degree() > 64 else 0):
        power = power.pow_mod(int(poly.modulus()), poly)
        if not poly.gcd(power - x).is_one():
            return False
    return poly.is_irreducible()


class Polynomial:
    """A polynomial over GF(q^m), of whose values the lowest `kept` digits are returned."""

    def __init__(self, q: int, m: int, coefficients: list[int], kept: int) -> None:
        self.q, self.m, self.coefficients, self.kept = q, m, coefficients, kept
        self._each = self._over_prime_field() if m == 1 else self._over_extension()

    def __call__(self, keys: Sequence[int]) -> list[int]:
        if self.m > 1 and isinstance(keys, range) and keys.step == 1 and len(keys) >= SHORTEST_RUN:
            from polycert.generators.runs import extrapolate  # numpy is slow to load

            return extrapolate(self._each, keys, self.q, self.kept, self._degree_in_digits())
        return self._each(keys)

    def _degree_in_digits(self) -> int:
        exponents = (t for t, coefficient in enumerate(self.coefficients) if coefficient)
        return max((sum(digits(t, self.q, t.bit_length())) for t in exponents), default=0)

    def _over_prime_field(self) -> Callable[[Sequence[int]], list[int]]:
        if self.q < 2**64:  # in one machine word, Horner's rule beats a remainder tree
            small = nmod_poly(self.coefficients, self.q)
            return lambda keys: [int(small(key)) for key in keys]
        large, batch = fmpz_mod_poly_ctx(self.q)([*self.coefficients]), len(self.coefficients)
        return lambda keys: [
            int(value)
            for start in range(0, len(keys), batch)
            for value in large.multipoint_evaluate(list(keys[start : start + batch]))
        ]

    def _over_extension(self) -> Callable[[Sequence[int]], list[int]]:
        q, kept, elements = self.q, self.kept, field(self.q, self.m)
        coefficients = [_element(each, q, elements) for each in self.coefficients]
        poly = fq_default_poly_ctx(elements)(coefficients)  # type: ignore[arg-type]
        return lambda keys: [_number(poly(_element(key, q, elements)), q, kept) for key in keys]


def _element(number: int, q: int, elements: fq_default_ctx) -> fq_default:
    length = -(-number.bit_length() // (q.bit_length() - 1))
    return elements(fmpz_poly([*digits(number, q, length)]))


def _number(element: fq_default, q: int, kept: int) -> int:
    total = 0
    for digit in reversed(element.polynomial().truncate(kept).coeffs()):
        total = total * q + int(digit)
    return total


def power_bits(m: int, x: int, y: int) -> Callable[[Sequence[int]], list[int]]:
    """For each key i, the lowest bit of y·x^i in GF(2^m)."""
    elements = field(2, m)
    base, scale = _element(x, 2, elements), _element(y, 2, elements)

    def each(keys: Sequence[int]) -> list[int]:
        return [_number(scale * base**key if key else scale, 2, 1) for key in keys]

    @lru_cache(maxsize=1)
    def recurrence() -> nmod_poly:
        rows = [[int(c) for c in (base * elements.gen() ** j).to_list()] for j in range(m)]
        return nmod_mat(rows, 2).charpoly().reverse()

    def evaluate(keys: Sequence[int]) -> list[int]:
        if not (isinstance(keys, range) and keys.step == 1 and len(keys) > 2 * m):
            return each(keys)
        # x is a root of its characteristic polynomial, so the bits are a rational power series.
        first, power = [], scale * base**keys.start if keys.start else scale
        for _ in range(m):
            first.append(_number(power, 2, 1))
            power *= base
        numerator = nmod_poly(first, 2).mul_low(recurrence(), m)
        series = numerator.mul_low(recurrence().inverse_series_trunc(len(keys)), len(keys))
        return list(map(int, series.coeffs())) + [0] * (len(keys) - series.length())

    return evaluate
