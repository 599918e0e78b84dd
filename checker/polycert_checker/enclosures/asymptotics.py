"""Asymptotic expansions at one end of a cell, where a function may vanish, blow up or be 0/0.

The variable is the end plus or minus t, or 1/t or -1/t, for t in (0, width], and L is log(1/t).
A germ is a sum of coefficients times scales, largest first. A coefficient is exact, except that the
last may be a ball, which stands for a function of t with values in it. The order of the terms only
guides the work: every bound is proved for the whole cell.
"""

from collections.abc import Iterable
from fractions import Fraction
from functools import cmp_to_key, reduce
from math import factorial, prod
from typing import NamedTuple, TypeAlias

from flint import arb, arb_series, fmpq, fmpq_poly

from polycert_checker import limits
from polycert_checker.enclosures import intervals, taylor
from polycert_checker.enclosures.terms import Term, Terms
from polycert_checker.errors import Undecided
from polycert_checker.numbers import balls, closed_forms, constants, exact
from polycert_checker.numbers.closed_forms import Exponent, Symbol
from polycert_checker.numbers.functions import TABLE


class Scale(NamedTuple):
    """t^power * L^logs * exp(the sum of factor * scale over `growth`), which is positive."""

    power: Exponent = 0
    logs: Exponent = 0
    growth: "frozenset[tuple[Scale, Symbol]]" = frozenset()

    def times(self, other: "Scale", exponent: Exponent = 1) -> "Scale":
        """self * other^exponent"""
        growth = dict(self.growth)
        for scale, factor in other.growth:
            factor *= closed_forms.number(closed_forms.from_fraction(exponent))
            growth[scale] = growth.get(scale, closed_forms.ZERO) + factor
        kept = frozenset([item for item in growth.items() if item[1].terms])
        return Scale(self.power + other.power * exponent, self.logs + other.logs * exponent, kept)


Coefficient: TypeAlias = fmpq | Symbol | arb
Germ: TypeAlias = dict[Scale, Coefficient]
UNIT, _LOG = Scale(), Scale(logs=1)
_MAX_TERMS = 16  # a longer closed form costs more than it is likely to cancel
_ONE: Germ = {UNIT: fmpq(1)}
_EQUAL = {n: f.definition or f.rewriting or None for n, f in TABLE.items()} | {
    "sqrt": "u^(1/2)",
    "tan": "sin(u)/cos(u)",
    "asin": "atan(u/sqrt(1 - u^2))",
    "acos": "pi/2 - asin(u)",
    "erfc": "1 - erf(u)",
    "gamma": "exp(lgamma(u))",
}
# For u > 0. The error of each series is at most its first omitted term, so |theta| <= 1.
_FOR_LARGE = {
    "atan": "pi/2 - atan(1/u)",
    "erf": "1 - exp(-u^2)/(u*sqrt(pi))*(1 - 1/(2*u^2) + 3/(4*u^4) - 15/(8*u^6) + 7*theta/u^8)",
    "lgamma": "(u - 1/2)*log(u) - u + log(2*pi)/2"
    " + 1/(12*u) - 1/(360*u^3) + 1/(1260*u^5) - 1/(1680*u^7) + 1/(1188*u^9) + theta/(521*u^11)",
}
_ROUGHLY = {"sin": "theta", "cos": "theta", "sgn": "theta"}
_ROUGHLY |= {"floor": "u - (1 + theta)/2", "ceil": "u + (1 + theta)/2"}


def ball(x: Coefficient) -> arb:
    return x.ball() if isinstance(x, Symbol) else balls.ball(x)


def _symbol(x: fmpq | Symbol) -> Symbol:
    return x if isinstance(x, Symbol) else closed_forms.number(x)


def _apply(head: str, *arguments: Coefficient) -> Coefficient:
    """An operation that is defined at these coefficients."""
    known = [x for x in arguments if not isinstance(x, arb)]
    if len(known) < len(arguments):
        return balls.apply(head, [ball(x) for x in arguments])
    rationals = [x for x in known if isinstance(x, fmpq)]
    if len(rationals) == len(known) and (value := exact.apply(head, rationals)) is not None:
        return value
    found = closed_forms.apply(head, [_symbol(x) for x in known])
    if head == "+" and len(found.terms) > 1 and found.ball().contains(0) and found.is_zero():
        return fmpq(0)
    if len(found.terms) > _MAX_TERMS:
        return found.ball()
    return found if (value := found.rational()) is None else value


def _maclaurin(head: str, k: int, exponent: fmpq) -> Coefficient:
    """Coefficient k of the function at 0, or of log(1 + x) or (1 + x)^exponent."""
    wave = (0, 1, 0, -1)[(k + (head == "cos")) % 4]
    match head:
        case "exp" | "sin" | "cos":
            return fmpq(1 if head == "exp" else wave, factorial(k))
        case "log" | "atan":
            return fmpq(-((-1) ** k) if head == "log" else wave, k) if k else fmpq(0)
        case "erf":
            rational = fmpq(2 * wave, max(k, 1) * factorial(k // 2))
            return _apply("/", rational, _apply("sqrt", closed_forms.pi()))
    return prod([(exponent - j) / (j + 1) for j in range(k)], start=fmpq(1))


def _derivative(head: str, x: Coefficient) -> list[Coefficient]:
    """The exact slope of atan, erf or lgamma, with which a tangent can be told from a secant."""
    if head == "atan":
        return [_apply("/", fmpq(1), _apply("+", fmpq(1), _apply("*", x, x)))]
    if head == "erf":
        return [
            _apply("*", _maclaurin(head, 1, fmpq(0)), _apply("exp", _apply("*", fmpq(-1), x, x)))
        ]
    return [_apply("digamma", x)] if head == "lgamma" else []


class Germs:
    """Terms beside the `end`, -1 or 1, of a cell. `anchor` is that end, or None if it is infinite.

    Use it inside `balls.precision(bits, order + 2)`.
    """

    def __init__(self, terms: Terms, anchor: Term | None, end: int, width: arb, order: int) -> None:
        if not 0 < width < 1:
            raise Undecided("the cell must be narrower than 1, or lie beyond 1 or -1")
        limits.spend(order**3)
        self.terms, self._anchor, self._end, self._order = terms, anchor, end, order
        self._least_log = -width.upper().log()
        self._known: dict[Term, Germ] = {}
        self._bounds = {UNIT: arb(1)}
        self._slopes: dict[Scale, Germ] = {}
        self._is_rough = False
        ends: tuple[intervals.End, intervals.End]
        if anchor is None:
            ends = 1 / width.upper(), intervals.INFINITE
        else:
            ends = end * anchor.value() - width.upper(), end * anchor.value()
        self._ranges = intervals.Ranges(*ends) if end > 0 else intervals.Ranges(-ends[1], -ends[0])

    def _slope(self, scale: Scale) -> Germ:
        """The derivative of log(scale) with respect to L."""
        if scale not in self._slopes:
            parts: list[tuple[Scale, Coefficient]] = [
                (UNIT, -closed_forms.from_fraction(scale.power)),
                (Scale(logs=-1), closed_forms.from_fraction(scale.logs)),
            ]
            for inner, factor in scale.growth:
                parts += self._product({inner: factor}, self._slope(inner)).items()
            self._slopes[scale] = self._sum(parts)
        return self._slopes[scale]

    def _at_width(self, scale: Scale) -> arb:
        parts = [self._at_width(inner) * factor.ball() for inner, factor in scale.growth]
        log = sum(parts, -self._least_log * closed_forms.from_fraction(scale.power))
        return balls.apply(
            "exp", [log + self._least_log.log() * closed_forms.from_fraction(scale.logs)]
        )

    def bound(self, scale: Scale) -> arb:
        """The range of a scale, which must be 1 or fall as t does."""
        if scale not in self._bounds:
            if not self._signs(self._slope(scale)) <= {-1, 0}:
                raise Undecided("a later term of an expansion is not yet falling")
            self._bounds[scale] = balls.between(0, self._at_width(scale))
        return self._bounds[scale]

    def _compare(self, first: Scale, second: Scale) -> int:
        """Negative if the first is the larger for small t."""
        if first.growth == second.growth:
            keys = (first.power, -first.logs), (second.power, -second.logs)
            return (keys[0] > keys[1]) - (keys[0] < keys[1])
        slope = self._slope(first.times(second, -1))
        return -1 if slope and ball(next(iter(slope.values()))) > 0 else 1

    def folded(self, items: Iterable[tuple[Scale, Coefficient]], scale: Scale) -> arb:
        """The range of a sum of terms, divided by `scale`."""
        return sum([ball(c) * self.bound(each.times(scale, -1)) for each, c in items], arb(0))

    def _sum(self, parts: Iterable[tuple[Scale, Coefficient]]) -> Germ:
        totals: Germ = {}
        for scale, part in parts:
            limits.spend(10)
            totals[scale] = _apply("+", totals[scale], part) if scale in totals else part
        scales = [scale for scale, total in totals.items() if not total == 0]  # noqa: SIM201
        scales.sort(key=cmp_to_key(self._compare))
        germ: Germ = {}
        for index, scale in enumerate(scales):
            if index == self._order or isinstance(totals[scale], arb):
                rest = self.folded([(each, totals[each]) for each in scales[index:]], scale)
                return {**germ, scale: balls.finite(rest)}
            germ[scale] = totals[scale]
        return germ

    def _plus(self, *germs: Germ) -> Germ:
        return self._sum(item for germ in germs for item in germ.items())

    def _product(self, x: Germ, y: Germ) -> Germ:
        pairs = ((s.times(t), _apply("*", a, b)) for s, a in x.items() for t, b in y.items())
        return self._sum(pairs)

    def _signs(self, x: Germ) -> set[int]:
        return intervals.around(self.folded(x.items(), next(iter(x)))).signs() if x else {0}

    def signs(self, term: Term, thorough: bool = False) -> set[int]:
        return self._signs(self.germ(term))

    def is_analytic(self, term: Term) -> bool:
        """An expansion needs the inside of each function's domain, but a plain range does not."""
        return not self._is_rough

    def germ(self, term: Term) -> Germ:
        """A result shows that `term` is defined on the cell."""
        if term not in self._known:
            try:
                self._known[term] = self._germ(term)
            except Undecided:
                if not all(map(intervals.is_finite, found := self._ranges.range(term))):
                    raise
                self._known[term], self._is_rough = {UNIT: found.ball()}, True
        return self._known[term]

    def _germ(self, term: Term) -> Germ:
        head, point = term.head, fmpq(0) if self._anchor is None else self._anchor.rational()
        if term.constant is not None:
            value = term.value()
            closed = (
                value if isinstance(value, fmpq) else _apply("+", constants.symbol(term.constant))
            )
            return self._sum([(UNIT, closed)])
        if term.poly is not None and point is not None:
            step = -1 if self._anchor is None else 1
            limits.spend(limits.cap("bits", term.poly.length() ** 2 * point.height_bits()) // 200)
            shifted = term.poly(fmpq_poly([point, -step * self._end]))
            return self._sum((Scale(step * k), c) for k, c in enumerate(shifted.coeffs()))
        if head == "variable" and self._anchor is not None:
            return self._plus(self.germ(self._anchor), {Scale(1): fmpq(-self._end)})
        if head == "error":
            return {UNIT: arb(0, 1)}
        parts = [self.germ(argument) for argument in term.args]
        x, y = parts[0], parts[-1]
        match head:
            case "+":
                return self._plus(*parts)
            case "*":
                return reduce(self._product, parts)
            case "neg":
                return self._product(x, {UNIT: fmpq(-1)})
            case "/":
                return self._product(x, self._power(y, fmpq(-1)))
            case "^" if (exponent := term.args[1].rational()) is not None:
                return self._power(x, exponent)
            case "log":
                return self._log(x)
            case "exp":
                return self._exp(x)
            case "abs" | "min" | "max":
                scales = [scale for part in parts for scale in part]
                lead = min(scales, key=cmp_to_key(self._compare), default=UNIT)
                ranges = [intervals.around(self.folded(part.items(), lead)) for part in parts]
                return {lead: intervals.apply(head, ranges).ball()}
        if (pattern := self._pattern(head, x)) is not None:
            return self.germ(self.terms.fill(pattern, term))
        return self._function(head, x)

    def _pattern(self, head: str, x: Germ) -> str | None:
        large, middle, _ = self._split(x)
        if head in _ROUGHLY and (large or head not in ("sin", "cos")):
            return _ROUGHLY[head]
        if head == "gamma" and not large and -64 < ball(middle) <= 0:
            return "gamma(u + 1)/u"
        if head == "lgamma" and not large and middle == 0:
            return "lgamma(u + 1) - log(u)"
        if head in _FOR_LARGE and large:
            if (signs := self._signs(x)) == {1}:
                return _FOR_LARGE[head]
            if signs == {-1} and head != "lgamma":
                return f"-{head}(-u)"
            raise Undecided(f"the argument of {head} has no sign")
        return _EQUAL.get(head)

    def _split(self, x: Germ) -> tuple[Germ, Coefficient, Germ]:
        """The terms that grow, the constant, and the terms that vanish."""
        others = {scale: c for scale, c in x.items() if scale != UNIT}
        large = {scale: c for scale, c in others.items() if self._compare(scale, UNIT) < 0}
        return large, x.get(UNIT, fmpq(0)), {s: c for s, c in others.items() if s not in large}

    def _series(self, head: str, centre: Coefficient, small: Germ, exponent: fmpq = fmpq()) -> Germ:  # noqa: B008
        """The function at centre + small, by Taylor's theorem with Lagrange's remainder."""
        over = arb_series([ball(centre) + self.folded(small.items(), UNIT).union(arb(0)), 1])
        over = taylor.power(over, exponent) if head == "^" else taylor.function(head, over)
        at_home = head != "lgamma" and centre == (1 if head in ("log", "^") else 0)
        if not small:
            return self._sum([(UNIT, fmpq(1) if head == "^" else _apply(head, centre))])
        if at_home:
            known = [_maclaurin(head, k, exponent) for k in range(self._order + 1)]
        else:
            known = [_apply(head, centre), *_derivative(head, centre)]
        known = known[: self._order + 1]
        result: Germ = {UNIT: balls.finite(over[len(known)])}
        for coefficient in reversed(known):
            result = self._plus(self._product(result, small), {UNIT: coefficient})
        return result

    def _function(self, head: str, x: Germ) -> Germ:
        _, middle, small = self._split(x)
        if head not in ("sin", "cos"):
            return self._series(head, middle, small)
        sine, cosine = _apply("sin", middle), _apply("cos", middle)
        factors = (sine, cosine) if head == "sin" else (cosine, _apply("neg", sine))
        parts = zip(factors, ("cos", "sin"), strict=True)
        return self._plus(
            *[self._product({UNIT: c}, self._series(f, fmpq(0), small)) for c, f in parts]
        )

    def _factored(self, x: Germ, positive: bool) -> tuple[Scale, Coefficient, Germ]:
        """The scale, factor and rest of x = factor * scale * (1 + rest), which must not vanish."""
        if not self._signs(x) <= ({1} if positive else {-1, 1}):
            raise Undecided("a divisor, base or logarithm may be undefined")
        (lead, factor), *rest = x.items()
        return lead, factor, {scale.times(lead, -1): _apply("/", c, factor) for scale, c in rest}

    def _power(self, x: Germ, exponent: fmpq) -> Germ:
        if exponent.q == 1 and 0 <= exponent <= 16:
            return reduce(self._product, [x] * int(exponent.p), _ONE)
        lead, factor, rest = self._factored(x, exponent.q != 1)
        first = {
            UNIT.times(lead, closed_forms.to_fraction(exponent)): _apply("^", factor, exponent)
        }
        return self._product(first, self._series("^", fmpq(1), rest, exponent))

    def _log(self, x: Germ) -> Germ:
        lead, factor, rest = self._factored(x, positive=True)
        parts: list[tuple[Scale, Coefficient]] = [
            (_LOG, -closed_forms.from_fraction(lead.power)),
            (UNIT, _apply("log", factor)),
            *[(scale, _apply("+", c)) for scale, c in lead.growth],
        ]
        if lead.logs:
            if not self._least_log > 1:
                raise Undecided("log(L) needs L > 1")
            share = balls.between(0, 3)  # 0 < log(L) <= 8/e * L^(1/8)
            parts.append(
                (Scale(logs=Fraction(1, 8)), share * closed_forms.from_fraction(lead.logs))
            )
        return self._sum([*parts, *self._series("log", fmpq(1), rest).items()])

    def _exp(self, x: Germ) -> Germ:
        large, middle, small = self._split(x)
        scale, factor = UNIT, _apply("exp", middle)
        for inner, rate in large.items():
            if isinstance(rate, arb):
                rate, factor = balls.upper(rate), _apply("*", factor, balls.between(0, 1))
            if inner == _LOG and isinstance(rate, fmpq):
                scale = scale.times(Scale(-closed_forms.to_fraction(rate)))
            else:
                scale = scale.times(Scale(growth=frozenset([(inner, _symbol(rate))])))
        return self._product({scale: factor}, self._series("exp", fmpq(0), small))
