"""Taylor expansions on a cell, in the variable s of x = centre + radius*s.

A part that is not smooth on the cell is frozen: at any one x it is some constant in its range, and
Taylor's theorem holds for the function that has this constant in its place.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import lru_cache, reduce
from itertools import repeat
from operator import add, gt, mul
from typing import Any, cast

from flint import arb, arb_poly, arb_series, fmpq, fmpq_poly, fmpz

from polycert_checker import limits
from polycert_checker.enclosures import intervals
from polycert_checker.enclosures.intervals import End
from polycert_checker.enclosures.terms import Term, Terms
from polycert_checker.errors import Undecided, Undefined
from polycert_checker.numbers import balls
from polycert_checker.numbers.functions import STEEP, TABLE

_NARROW = fmpq(1, 64)
_SHORT_BITS = 4096


class Expansion:
    """The series at s = 0, and one that holds the series at every point of the cell."""

    def __init__(
        self, at: arb_series, over: arb_series, frozen: bool = False, tightened: bool = False
    ) -> None:
        self.at, self.over, self.frozen, self.tightened = at, over, frozen, tightened

    def zeros(self) -> int:
        """How many leading terms are exactly zero, leaving one known term at least."""
        count = 0
        while count + 1 < self.at.prec and self.at[count].is_zero():
            count += 1
        return count

    def divided(self, count: int) -> "Expansion":
        """Divide by s^count. Coefficient j of the result is a mean of coefficient j + count."""
        if count == 0:
            return self
        at, over = (
            arb_series(x.coeffs()[count:], prec=x.prec - count) for x in (self.at, self.over)
        )
        return Expansion(at, over, self.frozen)


def _by_ends(outer: Callable[[arb_series], arb_series], x: arb_series) -> arb_series:
    """For monotone derivatives, where Arb's own series is poor on a wide ball."""
    low, high = (outer(arb_series([end, 1])) for end in (x[0].lower(), x[0].upper()))
    hull = [balls.finite(low[k].union(high[k])) for k in range(x.prec)]
    inner = arb_series([0, *x.coeffs()[1:]], prec=x.prec)
    return arb_series(hull, prec=x.prec)(inner) if len(inner) else inner + hull[0]


def function(head: str, x: arb_series) -> arb_series:
    """A function of a series, if it is analytic all over the constant term."""
    is_special = head.endswith(("gamma", "erfc", "lambertw"))
    balls.spend(100 + (50 * x.prec**2 + balls.bits() if is_special else x.prec**2))
    balls.finite(x[0])
    if head in ("gamma", "lgamma") and x[0] > 0:
        # The derivatives of lgamma are monotone, and so is lgamma on each side of its minimum.
        result = _by_ends(arb_series.lgamma, x)
        if not (x[0] < fmpq(146, 100) or x[0] > fmpq(147, 100)):
            result[0] = result[0].union(arb(fmpq(-1, 8))) if x[0].rad() > _NARROW else x[0].lgamma()
        return result if head == "lgamma" else function("exp", result)
    if head == "digamma" and x[0] > 0:  # it and its derivatives are monotone
        with balls.precision(balls.bits(), x.prec + 1):
            return _by_ends(lambda z: z.lgamma().derivative(), x)
    if head == "digamma" and x[0] < 0:  # by reflection
        angle = arb.pi() * x
        cotangent = _quotient(function("cos", angle), function("sin", angle))
        return function(head, 1 - x) - arb.pi() * cotangent
    if head == "log_erfc":
        # exp(x^2)*erfc(x) is a Laplace transform, so it and its derivatives are monotone.
        return function("log", _by_ends(lambda z: (z * z).exp() * z.erfc(), x)) - x * x
    interior = TABLE[head].domain.replace("<=", "<").replace(">=", ">")
    if TABLE[head].in_arb == "series" and balls.is_shown(interior, [x[0]]):
        balls.apply(head, [x[0]])
        return cast(arb_series, getattr(x, head)())
    raise Undecided(f"{head} may be undefined or not smooth")


def power(base: arb_series, exponent: End) -> arb_series:
    if base[0] > 0:
        balls.spend(2 * base.prec**2 + 100)
        return base ** balls.ball(exponent)
    if not (isinstance(exponent, fmpq) and exponent.q == 1 and exponent.height_bits() < 64):
        raise Undecided("a power may be undefined or not smooth")
    balls.spend(2 * base.prec**2 * exponent.height_bits())
    result = arb_series([1], prec=base.prec)
    for bit in f"{int(abs(exponent.p)):b}":
        result = result * result * base if bit == "1" else result * result
    return result if exponent >= 0 else _quotient(arb_series([1]), result)


def _quotient(above: arb_series, below: arb_series) -> arb_series:
    if not abs(balls.finite(below[0])) > 0:
        raise Undecided("a divisor may be zero")
    return above * below.inv()


class Clearance:
    """Where an exact polynomial exceeds an exact error, by the signs of Bernstein coefficients."""

    def __init__(self, poly: arb_poly, error: arb) -> None:
        self.lowest = poly - error
        self._exact, self._known = _shared(balls.bits(), *map(arb.man_exp, [error, *poly.coeffs()]))

    def holds(self, low: fmpq, high: fmpq) -> bool:
        """Paid for even if it is known, so that work never depends on what was checked before."""
        balls.spend(self.lowest.length() ** 2 + 100)
        if (key := (low.p, low.q, high.p, high.q)) not in self._known:
            self._known[key] = self._test(low, high - low)
        return self._known[key]

    def _test(self, low: fmpq, width: fmpq) -> bool:
        """In integers where they are short, as that is quicker than in balls."""
        growth = self.lowest.length() * (low.height_bits() + width.height_bits())
        if self._exact is not None and growth < _SHORT_BITS:
            return _bernstein_positive(self._exact(fmpq_poly([low, width])).numer())
        return _bernstein_positive(self.lowest(arb_poly([low, width])))


def _bernstein_positive(poly: Any) -> bool:
    """The coefficients of (1 + t)^n poly(1/(1 + t)) are positive multiples of Bernstein's.

    On [0, 1] the polynomial, of integers or of balls, is a mean of those.
    """
    kind = type(poly)
    found = kind(poly.coeffs()[::-1])(kind([1, 1])).coeffs()
    return len(found) == poly.length() > 0 and all(map(gt, found, repeat(fmpz(0))))


@lru_cache(maxsize=256)
def _shared(bits: int, *dyadics: tuple[fmpz, fmpz]) -> tuple[fmpq_poly | None, dict[object, bool]]:
    """A positive multiple of the polynomial less the error, if short, and the answers so far.

    The check of a fresh proof asks just what its search asked.
    """
    powers = [power for _, power in dyadics]
    if max(powers) - (least := min(powers)) + bits > _SHORT_BITS:
        return None, {}
    error, *coefficients = [mantissa << (power - least) for mantissa, power in dyadics]
    return fmpq_poly(coefficients) - error, {}


class Taylor:
    """Terms on the closed cell from `low` to `high`, with s in [-1, 1].

    If `end` is -1 or 1 the centre is that end, which is left out, and s is in (0, 1]. Use it inside
    `balls.precision(bits, order + 2)`.
    """

    def __init__(
        self, terms: Terms, low: End, high: End, end: int = 0, cuts: Sequence[fmpq] = ()
    ) -> None:
        self.terms, self.anchored = terms, end != 0
        self.centre = (low + high) / 2 if end == 0 else low if end < 0 else high
        self.radius = (high - low) / 2 if end == 0 else (low - high) * end
        self.marks = [fmpq(0 if end else -1), *cuts, fmpq(1)]
        self._span = balls.between(self.marks[0], 1)
        self._ranges = intervals.Ranges(low, high)
        self._known: dict[Term, Expansion] = {}
        self._shown: dict[Term, set[int]] = {}

    def expansion(self, term: Term) -> Expansion:
        """A result shows that `term` is defined on the cell."""
        if term not in self._known:
            try:
                found = self._smooth(term)
                balls.finite(found.at[0] + found.over[0] + found.over[found.over.prec - 1])
            except Undecided:
                series = arb_series([self._range(term).ball()])
                found = Expansion(series, series, frozen=True, tightened=True)
            self._known[term] = found
        return self._known[term]

    def _range(self, term: Term) -> intervals.Interval:
        try:
            parts = [self._known[part] for part in term.args if part in self._known]
            if len(parts) == len(term.args) > 0 and term.head not in ("^", "sgn", "floor", "ceil"):
                return intervals.apply(term.head, [intervals.around(self.ball(x)) for x in parts])
        except Undecided:
            pass
        return self._ranges.range(term)

    def _smooth(self, term: Term) -> Expansion:
        if term.head == "constant":
            series = arb_series([balls.ball(term.value())])
            return Expansion(series, series, tightened=True)
        if term.poly is not None:
            return self._polynomial(term.poly)
        is_steep = term.head == "log" and any(x.head in STEEP for x in term.parts())
        if is_steep and (by_factors := self.terms.logarithm(term.args[0])) is not term:
            return self.expansion(by_factors)
        head, arguments = term.head, term.args
        if head == "/" and arguments[1].head in STEEP and arguments[0].poly is None:
            with suppress(Undecided, Undefined):
                if not (found := self.expansion(self.terms.quotient(*arguments))).frozen:
                    return found
        if head == "log" and arguments[0].head == "erfc":
            head, arguments = "log_erfc", arguments[0].args
        parts = [self.expansion(argument) for argument in arguments]
        x, y, frozen = parts[0], parts[-1], any(part.frozen for part in parts)
        balls.spend(len(parts) * (100 + x.at.prec ** (2 if head in "*/" else 1)))
        if head in ("+", "*"):
            join = add if head == "+" else mul
            at, over = reduce(join, [p.at for p in parts]), reduce(join, [p.over for p in parts])
            return Expansion(at, over, frozen)
        if head == "neg":
            return Expansion(-x.at, -x.over, frozen)
        if head == "/":
            if self.anchored and (count := y.zeros()) <= x.zeros():
                x, y = x.divided(count), y.divided(count)
            self.ball(y)
            return Expansion(_quotient(x.at, y.at), _quotient(x.over, y.over), frozen)
        self.ball(x)
        if head == "^" and term.args[1].head == "constant":
            exponent = term.args[1].value()
            return Expansion(power(x.at, exponent), power(x.over, exponent), frozen)
        if head == "tanh" and x.at[0] > 0:  # so that the exponential in it is the small one
            return self.expansion(self.terms.fill("-tanh(-u)", term))
        record = TABLE[term.head]
        if record.in_arb != "series" and (equal := record.definition or record.rewriting):
            return self.expansion(self.terms.fill(equal, term))
        return Expansion(function(head, x.at), function(head, x.over), frozen)

    def _polynomial(self, poly: fmpq_poly) -> Expansion:
        balls.spend(2 * poly.length() ** 2 + 100)
        if self.anchored and isinstance(self.centre, fmpq):
            limits.spend(limits.cap("bits", poly.length() ** 2 * self.centre.height_bits()) // 200)
            at = arb_poly(poly(fmpq_poly([self.centre, 1])))(arb_poly([0, self.radius]))
        else:
            at = arb_poly(poly)(arb_poly([self.centre, self.radius]))
        return Expansion(arb_series(at), arb_series(at(arb_poly([self._span, 1]))))

    def model(self, expansion: Expansion) -> tuple[arb_poly, arb]:
        """An exact polynomial in s, and a ball that holds the function less the polynomial."""
        last = expansion.at.prec - 1
        found, slack = expansion.at.coeffs()[:last], expansion.over[last].abs_upper()
        negligible = slack / 4
        while found and abs(found[-1]) < negligible:
            slack += found.pop().abs_upper()
        slack = sum(map(arb.rad, found), slack)
        return arb_poly([*map(arb.mid, found)]), arb(0, 1) * slack

    def ball(self, expansion: Expansion) -> arb:
        """The range of values, which from now on is the constant term of `over`."""
        if not expansion.tightened:
            last = expansion.at.prec - 1
            remainder = expansion.over[last] * (self._span if last else 1)
            centred = arb_poly(expansion.at.coeffs()[:last])(self._span) + remainder
            if centred.is_finite():
                expansion.over[0] = centred.intersection(expansion.over[0])
            expansion.tightened = True
        return balls.finite(expansion.over[0])

    def signs(self, term: Term, thorough: bool = False) -> set[int]:
        """The signs that `term` may take. A thorough test goes through the cuts."""
        if term in self._shown:
            return self._shown[term]
        found = self.expansion(term)
        found = found.divided(found.zeros() if self.anchored else 0)
        signs = intervals.around(self.ball(found)).signs()
        if thorough and 0 in signs:
            poly, slack = self.model(found)
            side = 1 if poly[0] > 0 else -1
            if slack.is_finite() and self.is_positive(poly if side > 0 else -poly, slack):
                return self._shown.setdefault(term, {side})
        return signs

    def is_positive(self, poly: arb_poly, slack: arb) -> bool:
        clearance = Clearance(poly, slack.upper())

        def holds(marks: Sequence[fmpq]) -> bool:
            return all(map(clearance.holds, marks, marks[1:]))

        # The cuts serve both sides of an abs, and those at this side's peaks are seldom needed.
        balls.spend(len(self.marks) * (poly.length() + 20))
        heights = [clearance.lowest(mark) for mark in self.marks]
        inner = zip(self.marks[1:], heights, heights[1:], heights[2:], strict=False)
        kept = [mark for mark, before, here, after in inner if not before < here > after]
        fewer = [self.marks[0], *kept, self.marks[-1]]
        return holds(fewer) or (fewer != self.marks and holds(self.marks))

    def is_analytic(self, term: Term) -> bool:
        return not self.expansion(term).frozen
