"""The constructions, as families of functions indexed by a seed, and the smallest that serves.

Choosing a family and counting its seeds builds no field.
"""

from collections.abc import Callable, Sequence
from fractions import Fraction
from math import prod
from operator import index
from typing import NamedTuple, TypeAlias

from flint import fmpq, fmpz

from polycert.errors import InputError, in_caller
from polycert.exact import float_error, fraction_of
from polycert.generators.fields import Polynomial, digits, power_bits
from polycert_checker.errors import Rejected
from polycert_checker.limits import Limits
from polycert_grammar.errors import Malformed

Rational: TypeAlias = int | str | Fraction | fmpq
# One function of a family: keys to values. It may be much faster on a `range`.
Member: TypeAlias = Callable[[Sequence[int]], list[int]]

HALF = Fraction(1, 2)
MOST_SEED_BITS = 2**22
MOST_FIELD_BITS = 1100
# Prime factors up to about this size are found at once; the largest may be of any size.
FACTOR_BITS = 32


class Family(NamedTuple):
    name: str
    powers: list[tuple[int, int]]  # the number of seeds is the product of each base**exponent
    member: Callable[[int], Member]

    def seeds(self) -> int:
        return int(prod(fmpz(base) ** exponent for base, exponent in self.powers))


def _smallest(*families: Family) -> Family:
    def fits(family: Family) -> bool:
        bits = sum((base - 1).bit_length() * exponent for base, exponent in family.powers)
        return bits <= MOST_SEED_BITS

    if not (small := list(filter(fits, families))):
        raise InputError(f"the seed would pass the limit of about {MOST_SEED_BITS} bits; lower k")
    return min(small, key=Family.seeds)


def _table(n: int, k: int, buckets: int) -> Family:
    """The seed's digits are the values. For k = 1, one value serves every key."""
    size = n if k > 1 else 1

    def member(seed: int) -> Member:
        entries = digits(seed, buckets, size)
        return lambda keys: [entries[key % size] for key in keys]

    name = "a table of independent values" if k > 1 else "one value for every key"
    return Family(name, [(buckets, size)], member)


def _polynomials(n: int, k: int, buckets: int) -> Family:
    """A random polynomial of degree below k is uniform at any k points of its field.

    For each prime power q^e in `buckets`, e base-q digits of its value over GF(q^m) are uniform
    on range(q^e). The parts are independent, so together they are uniform on range(buckets).
    """
    parts = [(q, e, max(e, _digits_needed(n, q))) for q, e in _prime_powers(buckets)]

    def member(seed: int) -> Member:
        drawn = []
        for q, e, m in parts:
            seed, share = map(int, divmod(fmpz(seed), fmpz(q) ** (m * k)))
            drawn.append((q**e, Polynomial(q, m, digits(share, q**m, k), e)))

        def evaluate(keys: Sequence[int]) -> list[int]:
            values = drawn[0][1](keys)
            for radix, part in drawn[1:]:
                values = [high * radix + low for high, low in zip(values, part(keys), strict=True)]
            return values

        return evaluate

    fields = " x ".join(f"GF({q}^{m})" if m > 1 else f"GF({q})" for q, _, m in parts)
    name = f"polynomials of degree below {k} over {fields}"
    return Family(name, [(q, m * k) for q, _, m in parts], member)


def _bch(n: int, k: int) -> Family:
    """The dual of a BCH code (Alon, Babai, Itai): a bit of c + Σ a_j·x^(2j+1), for j < k // 2.

    Squaring is linear over GF(2), so even powers would add nothing. An even k needs no constant
    bit c if x is never 0, which is worth it unless skipping 0 takes a larger field.
    """
    m, terms = _digits_needed(n, 2), k // 2
    skip = int(k % 2 == 0 and n < 2**m)

    def member(seed: int) -> Member:
        odd, constant = divmod(seed, 2 - skip)
        coefficients = [0] * max(2 * terms, 1)
        coefficients[0], coefficients[1::2] = constant, digits(odd, 2**m, terms)
        bit = Polynomial(2, m, coefficients, 1)

        def evaluate(keys: Sequence[int]) -> list[int]:
            if isinstance(keys, range):
                return bit(range(keys.start + skip, keys.stop + skip, keys.step))
            return bit([key + skip for key in keys])

        return evaluate

    return Family(f"the dual BCH code over GF(2^{m})", [(2, terms * m + 1 - skip)], member)


def _powering(n: int, bias: Fraction) -> Family:
    """Bit i is a bit of y·x^i in GF(2^m) (Alon, Goldreich, Håstad, Peralta).

    A parity is that bit of y·f(x), for a nonzero f of degree below n. It is fair unless x is a
    root of f, so its bias is at most (n − 1)/2^m.
    """
    m = _digits_needed(-((1 - n) // bias), 2)

    def member(seed: int) -> Member:
        return power_bits(m, *digits(seed, 2**m, 2))

    return Family(f"the powering construction over GF(2^{m})", [(2, 2 * m)], member)


def _composed(code: Family, bias: Fraction) -> Family:
    """A linear code on a small-bias seed (Naor, Naor): a parity of its bits is one of the seed."""
    [(_, length)] = code.powers
    inner = _powering(length, bias)

    def member(seed: int) -> Member:
        return code.member(int("".join(map(str, inner.member(seed)(range(length)))), 2))

    return Family(f"{code.name}, seeded by {inner.name}", inner.powers, member)


def for_values(n: int, k: int, buckets: int) -> Family:
    n, k = _sizes(n, k)
    if _size("buckets", buckets) == 1:
        return _table(n, 1, 1)
    if buckets == 2:
        return _smallest(_table(n, k, 2), _bch(n, k))
    return _smallest(_table(n, k, index(buckets)), _polynomials(n, k, index(buckets)))


def for_bits(n: int, k: int, p: Rational) -> Family:
    """For p = a/b, a bit is 1 at the top a of b equally likely values."""
    rate = _share("p", p)
    values = for_values(n, k, _size("the denominator of p", rate.denominator))
    zeros = rate.denominator - rate.numerator

    def member(seed: int) -> Member:
        value = values.member(seed)
        return lambda keys: [int(each >= zeros) for each in value(keys)]

    return values if rate == HALF else values._replace(member=member)


def for_bias(n: int, k: int, bias: Rational) -> Family:
    n, k = _sizes(n, k)
    if (most := _share("bias", bias)) == 0:
        return for_values(n, k, 2)
    _size("1/bias", int(1 / most))
    code = _bch(n, k)
    families = [_table(n, k, 2), code, _powering(n, most)]
    if code.powers[0][1] <= MOST_SEED_BITS:
        families.append(_composed(code, most))
    return _smallest(*families)


def seed_bits(
    n: int, k: int, p: Rational = HALF, *, buckets: int | None = None, bias: Rational = 0
) -> int:
    """The seed length of `KWiseBits`; of `KWiseValues` given `buckets`; or of `SmallBiasBits`."""
    return (family_for(n, k, p, buckets, bias).seeds() - 1).bit_length()


def family_for(n: int, k: int, p: Rational, buckets: int | None, bias: Rational) -> Family:
    skewed, biased = _share("p", p) != HALF, _share("bias", bias) != 0
    if skewed + biased + (buckets is not None) > 1:
        raise InputError("give only one of p, buckets and bias")
    if buckets is not None:
        return for_values(n, k, buckets)
    return for_bias(n, k, bias) if biased else for_bits(n, k, p)


def _size(name: str, value: int) -> int:
    if not 1 <= index(value) <= 2**MOST_FIELD_BITS:
        raise InputError(f"{name} must be from 1 to 2^{MOST_FIELD_BITS}")
    return index(value)


def _sizes(n: int, k: int) -> tuple[int, int]:
    """Independence past n is that of all n, and 0-wise independence asks for nothing."""
    if index(k) < 0:
        raise InputError("k must not be negative")
    return _size("n", n), min(max(index(k), 1), index(n))


def _share(name: str, value: Rational) -> Fraction:
    if isinstance(value, float):
        raise float_error(name, value)
    try:
        with in_caller(Limits()):
            share = fraction_of(str(value)) if isinstance(value, str | fmpq) else Fraction(value)
    except (Malformed, Rejected):
        share = None
    if share is None or not 0 <= share <= 1:
        raise InputError(f"{name} must be a rational number from 0 to 1")
    return share


def _digits_needed(count: int, base: int) -> int:
    """The least m >= 1 with base**m >= count."""
    m, size = 1, base
    while size < count:
        m, size = m + 1, size * base
    return m


def _prime_powers(buckets: int) -> list[tuple[int, int]]:
    factors = fmpz(buckets).factor_smooth(FACTOR_BITS)
    if not all(factor.is_probable_prime() for factor, _ in factors):
        raise InputError(
            "exact uniformity needs the prime factors of buckets, or of p's denominator, and two "
            f"of them are above 2^{FACTOR_BITS}; choose a nearby number"
        )
    return sorted((int(factor), exponent) for factor, exponent in factors)
