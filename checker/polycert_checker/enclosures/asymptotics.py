"""Asymptotic expansions at one end of a cell, where a function may vanish, blow up or be 0/0.

The variable is the end plus or minus t, or 1/t or -1/t, for t in (0, width], and L is log(1/t).
A germ is a sum of coefficients times scales, largest first. A coefficient is exact, except that the
last may be a ball, which stands for a function of t with values in it. So sin(t)/t may have the
germ 1 - t^2/6 + [-0.01, 0.01]*t^4, which is an equation on the whole cell and not just a limit.

The order of the terms only guides the work. Every bound rests on one fact, in `Germs.bound`: a
scale that falls as t does lies between 0 and its value at t = width.
"""

from collections.abc import Iterable
from fractions import Fraction
from functools import cmp_to_key, reduce
from itertools import accumulate
from operator import mul
from typing import NamedTuple, TypeAlias

from flint import arb, arb_series, fmpq, fmpq_poly

from polycert_checker import limits
from polycert_checker.enclosures import intervals, taylor
from polycert_checker.enclosures.terms import Term, Terms
from polycert_checker.errors import Undecided
from polycert_checker.numbers import balls, closed_forms, constants, exact, patterns
from polycert_checker.numbers.closed_forms import ClosedForm, Exponent, from_fraction
from polycert_checker.numbers.functions import TABLE


class Scale(NamedTuple):
    """t^power * L^logs * log(L)^loglogs * exp(the sum of factor * scale over `growth`) > 0."""

    power: Exponent = 0
    logs: Exponent = 0
    growth: "frozenset[tuple[Scale, ClosedForm]]" = frozenset()
    loglogs: Exponent = 0  # only on a cell where L > 1

    def times(self, other: "Scale", exponent: Exponent = 1) -> "Scale":
        """self * other^exponent"""
        growth = dict(self.growth)
        for scale, factor in other.growth:
            factor *= closed_forms.number(from_fraction(exponent))
            growth[scale] = growth.get(scale, closed_forms.ZERO) + factor
        kept = frozenset([item for item in growth.items() if item[1].terms])
        power, logs = self.power + other.power * exponent, self.logs + other.logs * exponent
        return Scale(power, logs, kept, self.loglogs + other.loglogs * exponent)


Coefficient: TypeAlias = fmpq | ClosedForm | arb
Germ: TypeAlias = dict[Scale, Coefficient]
UNIT, _LOG, _LOG_LOG = Scale(), Scale(logs=1), Scale(loglogs=1)
_MAX_TERMS = 16  # a longer closed form costs more than it is likely to cancel
_ONE: Germ = {UNIT: fmpq(1)}
_MAX_MULTIPLIED_POWER = 16
_MAX_RECURRENCES = 64


def ball(x: Coefficient) -> arb:
    return x.ball() if isinstance(x, ClosedForm) else balls.ball(x)


def _closed_form(x: fmpq | ClosedForm) -> ClosedForm:
    return x if isinstance(x, ClosedForm) else closed_forms.number(x)


def _apply(head: str, *arguments: Coefficient) -> Coefficient:
    """An operation that is defined at these coefficients, as exactly as they allow."""
    known = [x for x in arguments if not isinstance(x, arb)]
    if len(known) < len(arguments):
        return balls.apply(head, [ball(x) for x in arguments])
    rationals = [x for x in known if isinstance(x, fmpq)]
    if len(rationals) == len(known) and (value := exact.apply(head, rationals)) is not None:
        return value
    found = closed_forms.apply(head, [_closed_form(x) for x in known])
    if head == "+" and len(found.terms) > 1 and found.ball().contains(0) and found.is_zero():
        return fmpq(0)
    if len(found.terms) > _MAX_TERMS:
        return found.ball()
    return found if (value := found.rational()) is None else value


def _evaluate(pattern: str, *arguments: Coefficient) -> Coefficient:
    tree = patterns.expression(pattern)
    return patterns.evaluate(tree, arguments, lambda head, parts: _apply(head, *parts), fmpq)


def _exact_coefficients(head: str, centre: Coefficient, order: int) -> list[Coefficient]:
    """The Taylor coefficients at `centre` that have closed forms, up to `order`."""
    function = TABLE[head]
    if function.maclaurin and centre == (1 if head == "log" else 0):
        factor = _evaluate(function.maclaurin_factor)
        return [_apply("*", factor, function.maclaurin(k)) for k in range(order + 1)]
    # An exact slope tells a tangent from a secant.
    slopes = [_evaluate(derivative, centre) for derivative in function.derivatives]
    return [_apply(head, centre), *slopes][: order + 1]


def _log_share(multiple: Exponent) -> arb:
    """The range of multiple*log(y)/y^(1/8) for y > 1, where 0 < log(y) <= 8/e * y^(1/8)."""
    return balls.between(0, 3) * from_fraction(multiple)


class Germs:
    """Terms beside the `end`, -1 or 1, of a cell. `anchor` is that end, or None if it is infinite.

    Use it inside `balls.precision(bits, order + 2)`.
    """

    def __init__(self, terms: Terms, anchor: Term | None, end: int, width: arb, order: int) -> None:
        if not 0 < width < 1:
            raise Undecided("the cell must be narrower than 1, or lie beyond 1 or -1")
        limits.spend(order**3)
        self.terms, self._anchor, self._end, self._order = terms, anchor, end, order
        self._least_log = -width.upper().log()  # L at t = width
        self._known: dict[Term, Germ] = {}
        self._bounds = {UNIT: arb(1)}
        self._slopes: dict[Scale, Germ] = {}
        self._has_plain_range = False
        # The cell of end*x, which rises towards the end.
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
                (UNIT, -from_fraction(scale.power)),
                (Scale(logs=-1), from_fraction(scale.logs)),
            ]
            if scale.loglogs:
                parts.append((Scale(logs=-1, loglogs=-1), from_fraction(scale.loglogs)))
            for inner, factor in scale.growth:
                parts += self._product({inner: factor}, self._slope(inner)).items()
            self._slopes[scale] = self._sum(parts)
        return self._slopes[scale]

    def _at_width(self, scale: Scale) -> arb:
        """The value of a scale at t = width."""
        logarithm = -self._least_log * from_fraction(scale.power)
        for inner, factor in scale.growth:
            logarithm += self._at_width(inner) * factor.ball()
        logarithm += self._least_log.log() * from_fraction(scale.logs)
        if scale.loglogs:
            logarithm += self._least_log.log().log() * from_fraction(scale.loglogs)
        return balls.apply("exp", [logarithm])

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
            lead = first.power - second.power or second.logs - first.logs
            lead = lead or second.loglogs - first.loglogs
            return (lead > 0) - (lead < 0)
        slope = self._slope(first.times(second, -1))
        return -1 if slope and ball(next(iter(slope.values()))) > 0 else 1

    def folded(self, items: Iterable[tuple[Scale, Coefficient]], scale: Scale) -> arb:
        """The range of a sum of terms, divided by `scale`."""
        return sum([ball(c) * self.bound(each.times(scale, -1)) for each, c in items], arb(0))

    def _sum(self, parts: Iterable[tuple[Scale, Coefficient]]) -> Germ:
        """Collect and sort terms. From the first ball on, or past the order, they fold into one."""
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
        """Scales are positive, so a germ has the signs of its quotient by its first scale."""
        return intervals.around(self.folded(x.items(), next(iter(x)))).signs() if x else {0}

    def signs(self, term: Term, thorough: bool = False) -> set[int]:
        return self._signs(self.germ(term))

    def is_analytic(self, term: Term) -> bool:
        """An expansion needs the inside of each function's domain, but a plain range does not."""
        return not self._has_plain_range

    def germ(self, term: Term) -> Germ:
        """A result shows that `term` is defined on the cell."""
        if term not in self._known:
            try:
                self._known[term] = self._germ(term)
            except Undecided:
                found = self._ranges.range(term)
                if not all(map(intervals.is_finite, found)):
                    raise
                self._known[term], self._has_plain_range = {UNIT: found.ball()}, True
        return self._known[term]

    def _germ(self, term: Term) -> Germ:
        if term.constant is not None:
            value = term.value()
            if isinstance(value, fmpq):
                return self._sum([(UNIT, value)])
            return self._sum([(UNIT, _apply("+", constants.symbol(term.constant)))])
        point = fmpq(0) if self._anchor is None else self._anchor.rational()
        if term.poly is not None and point is not None:
            step = -1 if self._anchor is None else 1  # x = point - step*end*t^step
            limits.spend(limits.cap("bits", term.poly.length() ** 2 * point.height_bits()) // 200)
            shifted = term.poly(fmpq_poly([point, -step * self._end]))
            return self._sum((Scale(step * k), c) for k, c in enumerate(shifted.coeffs()))
        if term.head == "variable" and self._anchor is not None:
            return self._plus(self.germ(self._anchor), {Scale(1): fmpq(-self._end)})
        return {UNIT: arb(0, 1)} if term.head == "error" else self._operation(term)

    def _operation(self, term: Term) -> Germ:
        parts = [self.germ(argument) for argument in term.args]
        x, y = parts[0], parts[-1]
        match head := term.head:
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
            case "abs" | "min" | "max":  # these commute with division by a scale
                scales = [scale for part in parts for scale in part]
                lead = min(scales, key=cmp_to_key(self._compare), default=UNIT)
                ranges = [intervals.around(self.folded(part.items(), lead)) for part in parts]
                return {lead: intervals.apply(head, ranges).ball()}
        if rewriting := self._rewriting(head, x):
            return self.germ(self.terms.fill(rewriting, term))
        large, centre, small = self._split(x)
        if large:
            raise Undecided(f"{head} has no expansion where its argument is large")
        if head in ("sin", "cos"):
            return self._angle_sum(head, centre, small)
        return self._function(head, centre, small)

    def _rewriting(self, head: str, x: Germ) -> str:
        """The expression from the table to expand in place of head(x), if there is one."""
        function = TABLE[head]
        large, centre, _ = self._split(x)
        if function.envelope and (large or function.is_piecewise):
            return function.envelope
        if function.near_singularity and not large:
            limit, rewriting = function.near_singularity
            if -_MAX_RECURRENCES < ball(centre) <= limit:
                return rewriting
        if function.at_infinity and large:
            if (signs := self._signs(x)) == {1}:
                return function.at_infinity
            if signs == {-1} and function.is_odd:
                return f"-{head}(-u)"
            raise Undecided(f"the argument of {head} has no sign")
        return function.definition or function.rewriting

    def _split(self, x: Germ) -> tuple[Germ, Coefficient, Germ]:
        """The terms that grow, the constant, and the terms that vanish."""
        others = {scale: c for scale, c in x.items() if scale != UNIT}
        large = {scale: c for scale, c in others.items() if self._compare(scale, UNIT) < 0}
        return large, x.get(UNIT, fmpq(0)), {s: c for s, c in others.items() if s not in large}

    def _reach(self, centre: Coefficient, small: Germ) -> arb_series:
        """The variable of a series, at every point between centre and centre + small."""
        return arb_series([ball(centre) + self.folded(small.items(), UNIT).union(arb(0)), 1])

    def _taylor_sum(self, known: list[Coefficient], over: arb_series, small: Germ) -> Germ:
        """The sum of known[k]*small^k, and Lagrange's remainder from the series over the reach."""
        result: Germ = {UNIT: balls.finite(over[len(known)])}
        for coefficient in reversed(known):
            result = self._plus(self._product(result, small), {UNIT: coefficient})
        return result

    def _function(self, head: str, centre: Coefficient, small: Germ) -> Germ:
        """head(centre + small), which must be analytic all the way from the centre."""
        over = taylor.function(head, self._reach(centre, small))
        if not small:
            return self._sum([(UNIT, _apply(head, centre))])
        return self._taylor_sum(_exact_coefficients(head, centre, self._order), over, small)

    def _angle_sum(self, head: str, centre: Coefficient, small: Germ) -> Germ:
        """f(c + s) = f(c)*cos(s) + f'(c)*sin(s), for f = sin or cos."""
        value, slope = _apply(head, centre), _evaluate(TABLE[head].derivatives[0], centre)
        return self._plus(
            self._product({UNIT: value}, self._function("cos", fmpq(0), small)),
            self._product({UNIT: slope}, self._function("sin", fmpq(0), small)),
        )

    def _factored(self, x: Germ, positive: bool) -> tuple[Scale, Coefficient, Germ]:
        """The scale, factor and rest of x = factor * scale * (1 + rest), which must not vanish."""
        if not self._signs(x) <= ({1} if positive else {-1, 1}):
            raise Undecided("a divisor, base or logarithm may be undefined")
        (lead, factor), *rest = x.items()
        return lead, factor, {scale.times(lead, -1): _apply("/", c, factor) for scale, c in rest}

    def _power(self, x: Germ, exponent: fmpq) -> Germ:
        """x^a = factor^a * scale^a * (1 + rest)^a, the last by the binomial series."""
        if exponent.q == 1 and 0 <= exponent <= _MAX_MULTIPLIED_POWER:
            return reduce(self._product, [x] * int(exponent.p), _ONE)
        lead, factor, rest = self._factored(x, exponent.q != 1)
        scale = UNIT.times(lead, closed_forms.to_fraction(exponent))
        first = {scale: _apply("^", factor, exponent)}
        over = taylor.power(self._reach(fmpq(1), rest), exponent)
        ratios = [(exponent - k) / (k + 1) for k in range(self._order)]
        known: list[Coefficient] = [*accumulate(ratios, mul, initial=fmpq(1))]
        return self._product(first, self._taylor_sum(known, over, rest) if rest else _ONE)

    def _log(self, x: Germ) -> Germ:
        """log(x) = log(factor) + log(scale) + log(1 + rest)."""
        lead, factor, rest = self._factored(x, positive=True)
        parts: list[tuple[Scale, Coefficient]] = [
            (_LOG, -from_fraction(lead.power)),
            (UNIT, _apply("log", factor)),
            *[(scale, _apply("+", c)) for scale, c in lead.growth],
        ]
        if lead.logs:
            parts.append(self._log_of_log(lead.logs))
        if lead.loglogs:
            if not self._least_log.log() > 1:
                raise Undecided("log(log(L)) needs L > e")
            parts.append((Scale(loglogs=Fraction(1, 8)), _log_share(lead.loglogs)))
        return self._sum([*parts, *self._function("log", fmpq(1), rest).items()])

    def _log_of_log(self, multiple: Exponent) -> tuple[Scale, Coefficient]:
        """multiple*log(L). Only lambertw needs its exact scale, and format 1 fixes the other."""
        if not self._least_log > 1:
            raise Undecided("log(L) needs L > 1")
        if "lambertw" in self.terms.heads:
            return _LOG_LOG, from_fraction(multiple)
        return Scale(logs=Fraction(1, 8)), _log_share(multiple)

    def _exp(self, x: Germ) -> Germ:
        """The terms of x that grow become a scale, in which exp(a*L) is t^-a."""
        large, centre, small = self._split(x)
        scale, factor = UNIT, _apply("exp", centre)
        for inner, rate in large.items():
            if isinstance(rate, arb):  # exp(rate*inner) is some share of its upper bound
                rate, factor = balls.upper(rate), _apply("*", factor, balls.between(0, 1))
            if inner == _LOG and isinstance(rate, fmpq):
                scale = scale.times(Scale(-closed_forms.to_fraction(rate)))
            elif inner == _LOG_LOG and isinstance(rate, fmpq):
                scale = scale.times(Scale(logs=closed_forms.to_fraction(rate)))
            else:
                scale = scale.times(Scale(growth=frozenset([(inner, _closed_form(rate))])))
        return self._product({scale: factor}, self._function("exp", fmpq(0), small))
