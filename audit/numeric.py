"""Values of expressions in mpmath. Nothing here comes from the checker but the syntax tree."""

from collections.abc import Callable, Iterable, Mapping
from fractions import Fraction
from functools import lru_cache
from itertools import pairwise
from typing import Any, NamedTuple

from mpmath import mp

from polycert_grammar.tree import Bind, Name, Node, Number, Op, free_names, walk

Real = Any  # mpmath has no types
Scope = Mapping[str, Any]
GRID = 240
ACCURACY = 1e-10  # of each panel of an integral, as a share of the whole
LONGEST_SUM = 5000


class CannotJudge(Exception):
    """The claim is beyond this evaluator."""


class NoValue(Exception):
    """The expression is undefined."""


class Polynomial(NamedTuple):
    coefficients: tuple[Real, ...]  # highest first


def real(number: object) -> Real:
    exact = number if isinstance(number, Fraction) else Fraction(int(number.p), int(number.q))
    return mp.mpf(exact.numerator) / exact.denominator


OPERATIONS: dict[str, Callable[..., Real]] = {
    "+": lambda *terms: mp.fsum(terms),
    "*": lambda *factors: mp.fprod(factors),
    "/": lambda a, b: a / b,
    "^": lambda a, b: a**b,
    "%": lambda a, b: a % b,
    "neg": lambda a: -a,
    "sgn": lambda a: mp.mpf(1 if a >= 0 else -1),
    "log2": lambda a: mp.log(a, 2),
    "lgamma": mp.loggamma,
    "xlogy": lambda a, b: a if a == 0 <= b else a * mp.log(b),
    "abs": abs,
    "min": min,
    "max": max,
    "pi": lambda: +mp.pi,
    "e": lambda: +mp.e,
    "apply": lambda q, x: mp.polyval(list(q.coefficients), x),
    "derivative": lambda q, x: mp.polyval(list(q.coefficients), x, derivative=True)[1],
}


def value(node: Node, scope: Scope) -> Real:
    if isinstance(node, Number):
        return real(node.value)
    if isinstance(node, Name):
        return scope[node.id]
    if isinstance(node, Bind):
        return _quantity(node, tuple((name, scope[name]) for name in sorted(free_names(node))))
    if node.head == "inf":
        return mp.inf
    if node.head == "P":
        return scope["P"](node.args[0], scope)
    if node.head in ("index", "norm"):
        raise CannotJudge("several variables")
    arguments = [value(argument, scope) for argument in node.args]
    try:
        result = (OPERATIONS.get(node.head) or getattr(mp, node.head))(*arguments)
    except (ZeroDivisionError, ValueError):
        raise NoValue from None
    if not isinstance(result, mp.mpf) or (mp.isinf(result) and all(map(mp.isfinite, arguments))):
        raise NoValue
    return result


class Stretch(NamedTuple):
    low: Real
    high: Real
    kind: str  # the head of an interval, or `..`

    def holds(self, x: Real) -> bool:
        above = x > self.low or (x == self.low and self.kind[0] != "(")
        below = x < self.high or (x == self.high and self.kind[1] != ")")
        return bool(above and below and mp.isfinite(x) and (self.kind != ".." or mp.isint(x)))

    def grid(self) -> list[Real]:
        """Points that crowd towards finite ends and towards 0, and reach far out."""
        low, high = self.low, self.high
        if mp.isfinite(low) and mp.isfinite(high):
            shares = [(1 - mp.cospi(mp.mpf(i) / GRID / 2)) / 2 for i in range(1, 2 * GRID)]
            points = [low + (high - low) * share for share in shares]
        else:
            start = low if mp.isfinite(low) else high if mp.isfinite(high) else 0
            steps = [mp.sinh(mp.mpf(i) / 60) for i in range(GRID)]
            steps += [mp.mpf(1.07) ** i for i in range(50, 50 + GRID)]
            points = [start + sign * step for step in steps for sign in (-1, 1)]
        points += [low, high, mp.zero]
        if self.kind == "..":
            points = [mp.floor(x) + step for x in points for step in (0, 1)]
        return sorted({x for x in points if self.holds(x)})


def stretches(domain: Node, scope: Scope) -> list[Stretch]:
    if not isinstance(domain, Op) or domain.head == "space":
        raise CannotJudge("several variables")
    if domain.head == "union":
        return [stretch for part in domain.args for stretch in stretches(part, scope)]
    low, high = (value(end, scope) for end in domain.args)
    return [Stretch(low, high, domain.head)]


def largest(f: Callable[[Real], Real], domain: list[Stretch], hints: Iterable[Real] = ()) -> Real:
    """The most that `f` was seen to be: on a grid, and by golden section around the best peaks."""
    seen = [f(x) for x in hints if any(stretch.holds(x) for stretch in domain)]
    for stretch in domain:
        points = stretch.grid()
        heights = [f(x) for x in points]
        around = {i: (max(i - 1, 0), min(i + 1, len(points) - 1)) for i in range(len(points))}
        peaks = [i for i, (a, b) in around.items() if heights[i] >= max(heights[a], heights[b])]
        seen += heights
        for peak in sorted(peaks, key=heights.__getitem__)[-6:]:
            low, high = (points[i] for i in around[peak])
            seen.append(_climb((lambda x: f(mp.nint(x))) if stretch.kind == ".." else f, low, high))
    return max(seen)


def _climb(f: Callable[[Real], Real], low: Real, high: Real) -> Real:
    ratio = (mp.sqrt(5) - 1) / 2
    left, right = high - ratio * (high - low), low + ratio * (high - low)
    at_left, at_right = f(left), f(right)
    for _ in range(45):
        if at_left < at_right:
            low, left, at_left = left, right, at_right
            at_right = f(right := low + ratio * (high - low))
        else:
            high, right, at_right = right, left, at_left
            at_left = f(left := high - ratio * (high - low))
    return max(at_left, at_right)


@lru_cache(maxsize=4096)
def _quantity(node: Bind, bound: tuple[tuple[str, Any], ...]) -> Real:
    scope = dict(bound)

    def body(x: Real, part: Node = node.body) -> Real:
        return value(part, {**scope, node.variable: x})

    if node.head == "prod":
        [stretch] = stretches(node.domain, scope)
        if stretch.high - stretch.low > LONGEST_SUM:
            raise CannotJudge("a long product")
        return mp.fprod(body(mp.mpf(j)) for j in range(int(stretch.low), int(stretch.high) + 1))
    if node.head == "sup":
        return largest(body, stretches(node.domain, scope))
    if node.head == "E":
        weight, domain = _law(node.domain, scope)
    else:
        weight, domain = (lambda x: 1), stretches(node.domain, scope)
    kinks = [p.args[0] for p in walk(node.body) if isinstance(p, Op) and p.head in ("abs", "sgn")]
    total = mp.zero
    for stretch in domain:
        if stretch.kind != "..":
            cuts = [
                cut for kink in kinks for cut in _crossings(lambda x, k=kink: body(x, k), stretch)
            ]
            total += _integral(lambda x: body(x) * weight(x), stretch, cuts)
        elif stretch.high - stretch.low > LONGEST_SUM:
            raise CannotJudge("a long sum")
        else:
            indices = map(mp.mpf, range(int(stretch.low), int(stretch.high) + 1))
            total += mp.fsum(body(j) * weight(j) for j in indices)
    return total


def _law(law: Node, scope: Scope) -> tuple[Callable[[Real], Real], list[Stretch]]:
    line = [Stretch(-mp.inf, mp.inf, "()")]
    match law:
        case Op("normal"):
            return mp.npdf, line
        case Op("exppower", (power,)):
            g = value(power, scope)
            mass = 2 * mp.gamma(1 + 1 / g)
            return lambda x: mp.exp(-(abs(x) ** g)) / mass, line
        case Op("binom", (count, rate)):
            n, p = value(count, scope), value(rate, scope)
            return lambda j: mp.binomial(n, j) * p**j * (1 - p) ** (n - j), [Stretch(0, n, "..")]
    raise CannotJudge("several variables")


def _crossings(f: Callable[[Real], Real], stretch: Stretch) -> list[Real]:
    found = []
    for (low, at_low), (high, at_high) in pairwise([(x, f(x) > 0) for x in stretch.grid()]):
        for _ in range(30 * (at_low != at_high)):
            middle = (low + high) / 2
            low, high = (middle, high) if (f(middle) > 0) == at_low else (low, middle)
        found += [low] * (at_low != at_high)
    return found


def _integral(f: Callable[[Real], Real], stretch: Stretch, cuts: list[Real]) -> Real:
    """Adaptive Gauss rules, between the kinks and powers of 3 from 3^-40 to 3^60."""
    marks = [sign * mp.mpf(3) ** power for power in range(-40, 61) for sign in (-1, 1)]
    marks += map(mp.mpf, range(-12, 13))
    ends = {
        x for x in (*marks, *cuts, stretch.low, stretch.high) if stretch.low <= x <= stretch.high
    }
    panels = list(pairwise(sorted(filter(mp.isfinite, ends))))
    rough = [_panel(f, *panel) for panel in panels]
    for end, inward in ((stretch.low, rough), (stretch.high, rough[::-1])):
        if mp.isinf(end) and abs(inward[0]) > abs(inward[1]) * (1 - ACCURACY):
            return inward[0] * mp.inf  # the far panels do not shrink
    tolerance = ACCURACY * mp.fsum(map(abs, rough))

    def refined(low: Real, high: Real, whole: Real) -> Real:
        if abs(whole) <= tolerance:
            return whole
        middle = (low + high) / 2
        left, right = _panel(f, low, middle), _panel(f, middle, high)
        if abs(left + right - whole) <= tolerance:
            return left + right
        return refined(low, middle, left) + refined(middle, high, right)

    return mp.fsum(refined(*panel, whole) for panel, whole in zip(panels, rough, strict=True))


def _panel(f: Callable[[Real], Real], low: Real, high: Real) -> Real:
    middle, half = (high + low) / 2, (high - low) / 2
    rule = zip(*_gauss(), strict=True)
    return half * mp.fsum(weight * f(middle + node * half) for node, weight in rule)


@lru_cache(maxsize=1)
def _gauss() -> tuple[list[Real], list[Real]]:
    nodes, weights = mp.gauss_quadrature(12, "legendre")
    return list(nodes), list(weights)
