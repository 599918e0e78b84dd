"""Bounds on a function of several variables over a box, from its values, slopes and curvature.

A derivative is a term, in which three more heads stand for what happens at kinks and jumps:

    either(s, a, b)    a where s > 0, b where s < 0, and anything between them where s = 0
    one_of(s, a, b)    the same, but undefined where s = 0
    level(u)           0, on a box on which u is constant; undefined on any other
"""

from collections.abc import Sequence
from functools import reduce
from operator import add
from typing import TypeAlias

from flint import arb, fmpq

from polycert_checker import limits
from polycert_checker.enclosures import intervals
from polycert_checker.enclosures.intervals import INFINITE, Interval
from polycert_checker.enclosures.terms import Term, Terms
from polycert_checker.errors import Undecided
from polycert_checker.numbers import balls
from polycert_checker.numbers.functions import TABLE
from polycert_grammar.tree import Node

Range: TypeAlias = tuple[arb, arb]  # finite balls around a true lower and a true upper bound
JUMPS = ("floor", "ceil", "sgn")
_ZERO = arb(0)


class Functions(Terms):
    """Terms in several variables, which are known by their places, and their derivatives."""

    def __init__(self, names: Sequence[str]) -> None:
        super().__init__()
        self.names, self.variables = names, [Term("variable") for _ in names]
        self.uses = {term: 1 << place for place, term in enumerate(self.variables)}  # bit masks
        self._partials: dict[tuple[Term, int], Term] = {}

    def term(self, tree: Node) -> Term:
        return self.read(tree, dict(zip(self.names, self.variables, strict=True)))

    def _new(self, head: str, args: tuple[Term, ...]) -> Term:
        term = super()._new(head, args)
        self.uses[term] = reduce(int.__or__, [self.uses.get(part, 0) for part in args], 0)
        return term

    def partial(self, term: Term, place: int) -> Term:
        """Valid on a box on which both it and `term` have a range."""
        if not self.uses.get(term, 0) >> place & 1:
            return self.number(0)
        if (term, place) not in self._partials:
            self._partials[term, place] = self._partial(term, place)
        return self._partials[term, place]

    def _partial(self, term: Term, place: int) -> Term:
        head, args = term.head, term.args
        if head == "variable":
            return self.number(1)
        if head in (*JUMPS, "level"):
            return term if head == "level" else self.make("level", term)
        if head in ("either", "one_of"):
            return self.make("one_of", args[0], *[self.partial(each, place) for each in args[1:]])
        if head in ("abs", "min", "max"):
            others = self.make(head, *args[1:]) if args[2:] else args[-1]
            u, v = args[0], self.make("neg", others) if head == "abs" else others
            side = self.minus(v, u) if head == "min" else self.minus(u, v)
            return self.make("either", side, self.partial(u, place), self.partial(v, place))
        if not TABLE[head].derivatives:
            return self.make("level", term)
        addends = []
        for index, argument in enumerate(args):
            if (inner := self.partial(argument, place)).rational() != 0:
                outer = [*args[:index], *args[index + 1 :]] if head == "*" else []
                if head not in ("+", "*"):
                    outer = [self.fill(TABLE[head].derivatives[index], term)]
                addends.append(self.times(*outer, inner))
        return self.make("+", *addends) if addends[1:] else (*addends, self.number(0))[0]


class Box:
    """A span for each variable. A method that returns has shown its terms defined all over it."""

    def __init__(
        self, functions: Functions, spans: Sequence[tuple[fmpq | None, fmpq | None]]
    ) -> None:
        self.functions, self.spans = functions, spans
        self.free = [place for place, (low, high) in enumerate(spans) if low is None or low != high]
        self._known: dict[Term, Range] = {}
        self._price = 2 + (balls.bits() // 256) ** 2

    def having(self, place: int, span: tuple[fmpq | None, fmpq | None]) -> "Box":
        """The box with another span for one variable. It keeps the ranges that do not use it."""
        limits.spend(10 + len(self.spans) + len(self._known) // 4)
        box = Box(self.functions, [*self.spans[:place], span, *self.spans[place + 1 :]])
        uses, mask = self.functions.uses, 1 << place
        box._known = {t: known for t, known in self._known.items() if not uses.get(t, 0) & mask}
        return box

    def at(self, point: Sequence[fmpq]) -> "Box":
        """The point of the box at which the free variables have these values."""
        spans = list(self.spans)
        for place, value in zip(self.free, point, strict=True):
            low, high = self.ends(place)
            if not low <= value <= high:
                raise Undecided("the point is not in the box")
            spans[place] = value, value
        return Box(self.functions, spans)

    def is_bounded(self) -> bool:
        return all(end is not None for span in self.spans for end in span)

    def ends(self, place: int) -> tuple[fmpq, fmpq]:
        low, high = self.spans[place]
        if low is None or high is None:
            raise Undecided("the box is unbounded")
        return low, high

    def exact_range(self, term: Term, known: dict[Term, Interval]) -> Interval:
        """Slower than `range`, but rationals stay exact, and spans may be unbounded."""
        if term.head == "constant":
            return intervals.point(term.value())
        if term.head == "variable":
            low, high = self.spans[self.functions.variables.index(term)]
            return Interval(-INFINITE if low is None else low, INFINITE if high is None else high)
        if term not in known:
            parts = [self.exact_range(part, known) for part in term.args]
            known[term] = intervals.apply(term.head, parts)
        return known[term]

    def range(self, term: Term) -> Range:
        if (known := self._known.get(term)) is None:
            limits.spend(self._price * (1 + len(term.args)))
            known = self._known[term] = self._range(term, [*map(self.range, term.args)])
        return known

    def _range(self, term: Term, parts: list[Range]) -> Range:
        match term.head:
            case "+":
                lows, highs = zip(*parts, strict=True)
                return reduce(add, lows), reduce(add, highs)
            case "*":
                return reduce(_times, parts)
            case "neg":
                return -parts[0][1], -parts[0][0]
            case "^" if (count := term.args[1].rational()) and count.q == 1 and 0 < count < 64:
                return _power(parts[0], int(count))
            case "/" if parts[1][0] > 0 or parts[1][1] < 0:
                return _times(parts[0], (1 / parts[1][1], 1 / parts[1][0]))
            case "exp":
                return balls.apply("exp", parts[0][:1]), balls.apply("exp", parts[0][1:])
            case "either" | "one_of" if parts[0][0] > 0 or parts[0][1] < 0:
                return parts[1] if parts[0][0] > 0 else parts[2]
            case "either":
                return parts[1][0].min(parts[2][0]), parts[1][1].max(parts[2][1])
            case "level" if parts[0][0] == parts[0][1]:
                return _ZERO, _ZERO
            case "one_of" | "level":
                raise Undecided("the box may hold a kink or a jump")
        # A rational argument stays exact, as the domain of a power depends on it.
        pairs = zip(term.args, parts, strict=True)
        known = {each: Interval(*found) for each, found in pairs}
        low, high = self.exact_range(term, known)
        return balls.finite(balls.ball(low)), balls.finite(balls.ball(high))

    def slope(self, term: Term, place: int) -> Range:
        self.range(term)
        return self.range(self.functions.partial(term, place))

    def bend(self, term: Term, first: int, second: int) -> Range:
        self.range(term)
        return self.slope(self.functions.partial(term, first), second)

    def by_slopes(self, term: Term) -> arb:
        """A lower bound from the value at the centre, by the mean value theorem."""
        bound = _ZERO
        for place in self.free:
            (low, high), (least, most) = self.ends(place), self.slope(term, place)
            bound -= most.max(-least) * ((high - low) / 2)
        return bound + self.at([sum(self.ends(k), fmpq(0)) / 2 for k in self.free]).range(term)[0]

    def least_curvature(self, term: Term) -> list[list[arb]]:
        """A matrix M with d'Hd >= d'Md, for every d and every Hessian H on the box."""
        widths = [high - low for low, high in map(self.ends, self.free)]
        matrix = [[self.bend(term, place, place)[0]] * len(widths) for place in self.free]
        for i, first in enumerate(self.free):
            for j, second in enumerate(self.free[:i]):
                entry = balls.between(*self.bend(term, first, second))
                matrix[i][j] = matrix[j][i] = entry.mid()
                matrix[i][i] -= entry.rad() * (widths[j] / widths[i])
                matrix[j][j] -= entry.rad() * (widths[i] / widths[j])
        return matrix

    def by_curvature(self, term: Term, point: Sequence[fmpq], shifts: Sequence[fmpq]) -> arb:
        """A lower bound by Taylor's theorem, if the shifts make the curvature positive."""
        matrix, there = self.least_curvature(term), self.at(point)
        limits.spend(self._price * len(matrix) ** 3)
        for i, shift in enumerate(shifts):
            matrix[i][i] += shift
        if not (all(shift >= 0 for shift in shifts) and is_positive_definite(matrix)):
            raise Undecided("the curvature is not shown to be positive")
        bound = there.range(term)[0]
        for place, value, shift in zip(self.free, point, shifts, strict=True):
            slope = balls.between(*there.slope(term, place))
            steps = [end - value for end in self.ends(place)]
            bound += arb.min(*[slope * step - shift * step**2 / 2 for step in steps])
        return bound


def is_positive_definite(matrix: list[list[arb]]) -> bool:
    """Whether every symmetric matrix in these balls is: all pivots of its elimination are."""
    while matrix and matrix[0][0] > 0:
        (pivot, *top), *rows = matrix
        matrix = [
            [x - row[0] * y / pivot for x, y in zip(row[1:], top, strict=True)] for row in rows
        ]
    return not matrix


def _times(first: Range, second: Range) -> Range:
    (a, b), (c, d) = first, second
    if a >= 0 and c >= 0:
        return a * c, b * d
    w, x, y, z = a * c, a * d, b * c, b * d
    return w.min(x).min(y.min(z)), w.max(x).max(y.max(z))


def _power(base: Range, count: int) -> Range:
    low, high = base
    if count % 2 == 0:
        low, high = low.max(-high).max(_ZERO), high.max(-low)
    return reduce(arb.__mul__, [low] * count), reduce(arb.__mul__, [high] * count)
