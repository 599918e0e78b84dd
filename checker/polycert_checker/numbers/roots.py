"""Exact signs of a rational polynomial, on a real interval or at the integers of a range.

All rests on Descartes' rule: a polynomial has at most as many positive roots as its coefficients
have changes of sign, and the difference is even. An end that is None is infinite.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from itertools import pairwise

from flint import fmpq, fmpq_poly, fmpz, fmpz_poly

from polycert_checker import limits

Bracket = tuple[fmpq, fmpq]


def _pay(poly: fmpz_poly, passes: int, *points: fmpq) -> None:
    """Pay for `passes` runs of Horner's scheme at the points."""
    point_bits = sum(point.height_bits() for point in points)
    bits = poly.height_bits() + poly.length() * point_bits
    limits.cap("bits", bits)
    limits.spend(5 + passes * poly.length() * (1 + bits // 64) * (2 + point_bits // 64) // 1000)


def sign_at(poly: fmpz_poly, point: fmpq | int) -> int:
    _pay(poly, 1, fmpq(point))
    value = poly(point)
    return (value > 0) - (value < 0)


def _root_count_bound(poly: fmpz_poly, low: fmpq, high: fmpq) -> int:
    """Descartes' bound for the roots in (low, high). It is exact when it is 0 or 1."""
    _pay(poly, poly.length(), low, high)
    on_unit = fmpq_poly(poly)(fmpq_poly([low, high - low])).numer()
    on_half_line = fmpz_poly(on_unit.coeffs()[::-1])(fmpz_poly([1, 1]))
    signs = [coefficient > 0 for coefficient in on_half_line.coeffs() if coefficient != 0]
    return sum(left != right for left, right in pairwise(signs))


def squarefree(poly: fmpq_poly) -> fmpz_poly:
    """A polynomial with the same roots, all simple. `poly` must not be zero."""
    whole = poly.numer()
    _pay(whole, 4 * whole.length())
    return whole // whole.gcd(whole.derivative())


def _finite(poly: fmpz_poly, low: fmpq | None, high: fmpq | None) -> Bracket:
    """Replace infinite ends by points beyond every root (Cauchy's bound) and the other end."""
    far = fmpq(2) ** (poly.height_bits() - poly.leading_coefficient().bit_length() + 2)
    while any(end is not None and abs(end) >= far for end in (low, high)):
        far *= far
    return -far if low is None else low, far if high is None else high


def middle(low: fmpq, high: fmpq) -> fmpq:
    """A dyadic with few digits in the middle half of (low, high)."""
    width = high - low
    unit = fmpq(2) ** (width.p.bit_length() - width.q.bit_length() - 2)
    return ((low + high) / 2 / unit + fmpq(1, 2)).floor() * unit


def _split(low: fmpq, high: fmpq) -> fmpq:
    """A point strictly inside, which halves the exponent when the ends differ in scale."""
    if low < 0:
        return fmpq(0) if high > 0 else -_split(-high, -low)
    if low == 0:
        return fmpq(1) if high > 1 else high * min(high, fmpq(1, 2))
    if high < 64 * low:
        return middle(low, high)
    exponents = (end.p.bit_length() - end.q.bit_length() for end in (low, high))
    return fmpq(2) ** (sum(exponents) // 2)


def isolate(simple: fmpz_poly, low: fmpq | None, high: fmpq | None) -> list[Bracket]:
    """A bracket for each root in [low, high] of a squarefree polynomial, from left to right.

    A bracket is (root, root), or has just that root inside and no root at either end.
    """
    low, high = _finite(simple, low, high)
    on_root = {end: sign_at(simple, end) == 0 for end in (low, high)}
    brackets = [(end, end) for end, is_root in on_root.items() if is_root]
    pending = [(low, high, on_root[low], on_root[high])] if low < high else []
    while pending:
        left, right, left_is_root, right_is_root = pending.pop()
        count = _root_count_bound(simple, left, right)
        if count == 1 and not (left_is_root or right_is_root):
            brackets.append((left, right))
        elif count > 0:
            cut = _split(left, right)
            if is_root := sign_at(simple, cut) == 0:
                brackets.append((cut, cut))
            pending.append((left, cut, left_is_root, is_root))
            pending.append((cut, right, is_root, right_is_root))
    return sorted(brackets)


def refine(simple: fmpz_poly, bracket: Bracket, width: fmpq) -> Bracket:
    """Shrink a bracket from `isolate` to at most `width`, by Abbott's quadratic refinement.

    The secant points at one of 2^power equal parts. The power doubles while it points right.
    """
    low, high = bracket
    low_sign, power = sign_at(simple, low), 1
    while high - low > width:
        part = (high - low) / 2**power
        trials = [_split(low, high)]
        if power > 1:
            _pay(simple, 2, low, high)
            at_low = simple(low)
            start = low + part * (at_low * 2**power / (at_low - simple(high))).floor()
            trials = [start, start + part]
        for point in trials:
            if low < point < high:
                if (sign := sign_at(simple, point)) == 0:
                    return point, point
                low, high = (point, high) if sign == low_sign else (low, point)
        needed = ((high - low) / width).ceil().bit_length()
        power = min(2 * power, needed) if high - low <= part else max(power // 2, 1)
    return low, high


def negative_point(poly: fmpq_poly, low: fmpq | None, high: fmpq | None) -> fmpq | None:
    """A point of [low, high] where `poly` is negative, or None if there is none."""
    if poly.is_zero():
        return None
    simple, whole = squarefree(poly), poly.numer()
    ends = _finite(simple, low, high)
    marks = sorted({*ends, *(end for bracket in isolate(simple, *ends) for end in bracket)})
    # Each stretch between roots holds a mark, unless both of its ends are marks.
    samples = marks + [(left + right) / 2 for left, right in pairwise(marks)]
    return next((point for point in samples if sign_at(whole, point) < 0), None)


def _constant_runs(poly: fmpz_poly, low: int, high: int, cuts: list[int]) -> Iterator[int]:
    """Points of low..high, such that between neighbours `poly` has no root or there is no integer.

    The range is split at the sorted `cuts` while there are any, as they show the scale of interest.
    """
    yield from (low, high)
    pending = [(low, high)]
    while pending:
        left, right = pending.pop()
        count = _root_count_bound(poly, fmpq(left), fmpq(right)) if right - left > 1 else 0
        if count == 1 and sign_at(poly, left) * sign_at(poly, right) < 0:
            below, above = refine(poly, (fmpq(left), fmpq(right)), fmpq(1))
            yield from range(int(below.floor()), int(above.ceil()) + 1)
        elif count > 0:
            first, last = bisect_right(cuts, left), bisect_left(cuts, right)
            cut = cuts[(first + last) // 2] if first < last else (left + right) // 2
            yield cut
            pending += [(left, cut), (cut, right)]


def integer_runs(
    poly: fmpq_poly, low: int | fmpz, high: int | fmpz, hints: Iterable[int | fmpz] = ()
) -> list[tuple[int, int, int]]:
    """Cut low..high into runs (first, last, sign) on which `poly` has one sign, left to right.

    Hints only save time. Those that are roots are divided out, so that no search has to part them.
    """
    low, high = int(low), int(high)
    cuts = sorted({int(hint) for hint in hints})
    rest, zeros = poly.numer(), []
    for cut in cuts:
        while rest.degree() > 0 and sign_at(rest, cut) == 0:
            rest //= fmpz_poly([-cut, 1])
            zeros.append(cut)
    marks = {*_constant_runs(rest, low, high, cuts), *zeros}
    starts = sorted({start for mark in marks for start in (mark, mark + 1) if low <= start <= high})
    runs = []
    for first, after in pairwise([*starts, high + 1]):
        zeros_above = len(zeros) - bisect_right(zeros, first)
        sign = 0 if first in zeros else sign_at(rest, first) * (-1) ** zeros_above
        runs.append((first, after - 1, sign))
    return runs


def negative_integer(
    poly: fmpq_poly, low: int | fmpz, high: int | fmpz, hints: Iterable[int | fmpz] = ()
) -> int | None:
    """The first integer of low..high where `poly` is negative, or None. It may dip in between."""
    runs = integer_runs(poly, low, high, hints)
    return next((first for first, _, sign in runs if sign < 0), None)
