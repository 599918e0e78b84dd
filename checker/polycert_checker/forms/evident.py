"""What one pass over an expression shows of its range and its sign, wherever it is defined.

This settles the routine conditions, such as 1 + x^2 != 0, so that certificates need not.
"""

from collections.abc import Collection
from contextlib import suppress
from functools import reduce
from math import prod
from typing import NamedTuple

from flint import fmpq, fmpq_poly

from polycert_checker import limits
from polycert_checker.enclosures import intervals
from polycert_checker.enclosures.intervals import INFINITE, Interval
from polycert_checker.errors import LimitReached, Rejected, Unsupported
from polycert_checker.forms import sets
from polycert_checker.forms.scopes import Scope, hypotheses
from polycert_checker.forms.truth import holds_at_a_glance
from polycert_checker.formulas import ARITHMETIC, MIRRORED, SIGNS
from polycert_checker.numbers import balls, constants, exact, roots
from polycert_checker.numbers.functions import TABLE
from polycert_grammar.tree import Bind, Name, Node, Number, Op, free_names, minus, node, op

ANY_SIGN = frozenset((-1, 0, 1))
REAL_LINE = Interval(-INFINITE, INFINITE)
BITS = 64
LARGEST_DEGREE = 32  # of a polynomial whose roots are isolated
KEEP_INTEGERS = ("+", "*", "neg", "abs", "min", "max", "%", "factorial", "binomial")
GIVE_INTEGERS = ("floor", "ceil", "sgn")


class Values(NamedTuple):
    """A closed range, the signs, and the ends of the range (-1 or 1) that are never reached."""

    range: Interval = REAL_LINE
    signs: frozenset[int] = ANY_SIGN
    open_ends: frozenset[int] = frozenset()

    def is_bounded(self) -> bool:
        return all(map(intervals.is_finite, self.range))


class Evident:
    """Facts on a scope. They may fail at finitely many values of the variables in `almost`."""

    def __init__(self, scope: Scope, almost: Collection[str] = ()) -> None:
        self._domains = {entry.name: entry.domain for entry in scope}
        self._almost = almost
        self._known: dict[Node, Values] = {}
        self._assumed = [part for each in hypotheses(scope) for part in conjuncts(each)]
        # The signs that hypotheses, and the ends of dependent sets, give to differences.
        self._facts: dict[Node, set[int]] = {}
        for name, domain, _ in scope:
            if free_names(domain) and len(pieces := self._pieces(name)) == 1:
                self._assumed += pieces[0].bounds(Name(name))
        for relation in self._assumed:
            if isinstance(relation, Op) and relation.head in SIGNS:
                left, right = relation.args
                self._learn(_gap(left, right), SIGNS[relation.head])
                self._learn(_gap(right, left), SIGNS[MIRRORED[relation.head]])

    def _learn(self, gap: Node, signs: set[int]) -> None:
        self._facts[gap] = self._facts.get(gap, signs) & signs

    def holds(self, formula: Node) -> bool:
        """Whether relations joined by `and` and `or` evidently hold. False says nothing."""
        match formula:
            case _ if holds_at_a_glance(formula) or formula in self._assumed:
                return True
            case Op("and" | "or" as head, parts):
                return (all if head == "and" else any)(map(self.holds, parts))
            case Op("==", (other, Op("floor", (inner,)))) if inner == other:
                return self.is_integer(other)
            case Op(head, (left, right)) if head in SIGNS:
                return self._has_signs(_gap(left, right), SIGNS[head])
        return False

    def _has_signs(self, tree: Node, signs: set[int]) -> bool:
        """The cheaper tests come first. Each is a part of the last."""
        if self._plain_signs(tree) <= signs:
            return True
        with balls.precision(BITS):
            is_sum = isinstance(tree, Op) and tree.head == "+"
            if is_sum and self._by_form(tree).range.signs() <= signs:  # this isolates no roots
                return True
            return self._values(tree).signs <= signs

    def _plain_signs(self, tree: Node) -> frozenset[int]:
        """By the rules of signs alone."""
        limits.spend(1)
        if isinstance(tree, Op) and tree.head in ("*", "/", "abs", "sqrt", "exp"):
            return self._signs_of(tree, [Values(signs=self._plain_signs(x)) for x in tree.args])
        return self._values(tree).signs if isinstance(tree, Number) else ANY_SIGN

    def is_integer(self, tree: Node) -> bool:
        match tree:
            case Number(value):
                return value.q == 1
            case Name(name):
                pieces = self._pieces(name)
                return bool(pieces) and all(piece.integers for piece in pieces)
            case Op("^", (base, exponent)):
                natural = self.is_integer(exponent) and -1 not in self.values(exponent).signs
                return natural and self.is_integer(base)
            case Op(head, parts) if head in KEEP_INTEGERS:
                return all(map(self.is_integer, parts))
        return isinstance(tree, Op) and tree.head in GIVE_INTEGERS

    def values(self, tree: Node) -> Values:
        with balls.precision(BITS):
            return self._values(tree)

    def hull(self, tree: Node) -> Node:
        """An interval, or a range of integers, that holds every value."""
        with balls.precision(BITS):
            bounds = self._values(tree).range
            low, high = _rational(bounds.low, -1), _rational(bounds.high, 1)
        start, end = (None if each is None else Number(each) for each in (low, high))
        return sets.set_node(
            sets.Piece(start, end, low is None, high is None, self.is_integer(tree))
        )

    def _values(self, tree: Node) -> Values:
        limits.spend(5)
        if isinstance(tree, Number):
            return Values(point := Interval(tree.value, tree.value), frozenset(point.signs()))
        if (found := self._known.get(tree)) is None:
            found = self._known[tree] = self._narrowed(tree, *self._by_form(tree))
        return found

    def _narrowed(
        self, tree: Node, bounds: Interval, signs: frozenset[int], open_ends: frozenset[int]
    ) -> Values:
        """What the range, the signs and the hypotheses each say of the others."""
        signs &= bounds.signs()
        if (-1 in open_ends and bounds.low >= 0) or (1 in open_ends and bounds.high <= 0):
            signs -= {0}
        if self._facts:
            signs &= self._facts.get(tree, signs)
        if len(signs) > 1 and isinstance(tree, Op) and tree.head == "+":
            signs &= self._polynomial_signs(tree)
        elif len(signs) > 1 and isinstance(tree, Name) and tree.id in self._almost:
            signs -= {0} if self._pieces(tree.id) else set()
        if not signs:  # it has no value at all
            return Values(signs=signs)
        low = bounds.low if -1 in signs or bounds.low > 0 else fmpq(0)
        high = bounds.high if 1 in signs or bounds.high < 0 else fmpq(0)
        ends = {-1: (low, bounds.low), 1: (high, bounds.high)}
        open_ends = frozenset(
            side
            for side, (end, before) in ends.items()
            if (side in open_ends and end is before)
            or (end == 0 and 0 not in signs)
            or not intervals.is_finite(end)
        )
        return Values(Interval(low, high), signs, open_ends)

    def _by_form(self, tree: Node) -> Values:
        match tree:
            case Name(name) if pieces := self._pieces(name):
                return self._of_set(pieces)
            case Op("P") | Bind("Pr"):
                return Values(Interval(fmpq(0), fmpq(1)))
            case Op("norm", (Name(name),)):
                return Values(signs=frozenset((1,) if name in self._almost else (0, 1)))
            case Op("pi" | "e"):
                return Values(intervals.around(balls.ball(constants.value(tree))))
            case Op(head, arguments) if head in ARITHMETIC:
                parts, bounds = [self._values(each) for each in arguments], REAL_LINE
                with suppress(Rejected):  # a closed range may reach past the function's domain
                    bounds = _range(head, parts)
                return Values(bounds, self._signs_of(tree, parts), _open_ends(head, parts))
            case Bind("sum" | "prod") if not free_names(tree):
                with suppress(Rejected):
                    return Values(intervals.around(constants.enclose(tree, BITS)))
        return Values()

    def _signs_of(self, tree: Op, arguments: list[Values]) -> frozenset[int]:
        """The signs of an operation, from those of its arguments."""
        parts, (low, high) = [each.signs for each in arguments], arguments[0].range
        first = parts[0]
        match tree.head:
            case "*" | "/":
                return reduce(lambda x, y: frozenset(a * b for a in x for b in y), parts)
            case "neg":
                return frozenset(-sign for sign in first)
            case "abs" | "sqrt":
                return frozenset(map(abs, first))
            case "min" | "max":
                return frozenset().union(*parts)
            case "^":
                return (ANY_SIGN if -1 in first else frozenset((0, 1))) - ({0} - first)
            case "exp":
                return frozenset((1,))
            case "gamma" | "factorial":
                return frozenset((-1, 1) if -1 in first else (1,))
            case "binomial" if self.holds(
                op("and", op(">=", *tree.args), op(">=", tree.args[1], 0))
            ):
                return frozenset((1,))
            case "sin" if low > -3 and high < 3:
                return first
            case "tan" if 2 * low >= -3 and 2 * high <= 3:
                return first
            case "log" | "log2":
                return self._values(minus(tree.args[0], 1)).signs
        return ANY_SIGN

    def _pieces(self, name: str) -> list[sets.Piece]:
        """There are none if the variable is no number in a set."""
        with suppress(Unsupported, KeyError):
            return sets.pieces(self._domains[name])
        return []

    def _of_set(self, pieces: list[sets.Piece]) -> Values:
        hulls, signs = [], set()
        for piece in pieces:
            low, high = (Values() if end is None else self._values(end) for end in piece[:2])
            hulls.append(Interval(low.range.low, high.range.high))
            positive = low.signs <= ({0, 1} if piece.low_open else {1})
            negative = high.signs <= ({-1, 0} if piece.high_open else {-1})
            signs |= {1} if positive else {-1} if negative else hulls[-1].signs()
        hull = Interval(intervals.apply("min", hulls).low, intervals.apply("max", hulls).high)
        flags = {-1: [p.low_open for p in pieces], 1: [p.high_open for p in pieces]}
        return Values(hull, frozenset(signs), frozenset(end for end in flags if all(flags[end])))

    def _polynomial_signs(self, tree: Node) -> frozenset[int]:
        """Exact signs of a polynomial in one variable, on the hulls of that variable's pieces."""
        if len(names := list(free_names(tree))) != 1 or not (pieces := self._pieces(names[0])):
            return ANY_SIGN
        poly = None
        with suppress(LimitReached, Rejected):  # as for a huge power
            poly = exact.polynomial(tree, names[0])
        if poly is None or not 0 < poly.degree() <= LARGEST_DEGREE:
            return ANY_SIGN
        signs = frozenset().union(*(self._signs_on(poly, piece) for piece in pieces))
        return signs - {0} if names[0] in self._almost else signs

    def _signs_on(self, poly: fmpq_poly, piece: sets.Piece) -> set[int]:
        hull = self._of_set([piece]).range
        low, high = _rational(hull.low, -1), _rational(hull.high, 1)
        if low is not None and high is not None and low > high:
            return set()
        signs = {s for s in (-1, 1) if roots.negative_point(-s * poly, low, high) is not None}
        left_out = [(low, low)] * piece.low_open + [(high, high)] * piece.high_open
        zeros = roots.isolate(simple := roots.squarefree(poly), low, high)
        if piece.integers:  # a bracket narrower than 1 holds one integer at most
            starts = [roots.refine(simple, zero, fmpq(1, 2))[0] for zero in zeros]
            zeros = [(j, j) for j in (fmpq(x.ceil()) for x in starts) if poly(j) == 0]
        return signs if all(zero in left_out for zero in zeros) else signs | {0}


def _gap(left: Node, right: Node) -> Node:
    return left if right == node(0) else minus(left, right)


def conjuncts(formula: Node) -> list[Node]:
    if isinstance(formula, Op) and formula.head == "and":
        return [conjunct for part in formula.args for conjunct in conjuncts(part)]
    return [formula]


def _range(head: str, parts: list[Values]) -> Interval:
    """As `intervals.apply`, but a positive divisor may come as close to 0 as it likes."""
    if head == "/" and parts[1].signs == {1} and parts[1].range.low == 0:
        high = parts[1].range.high
        inverse = Interval(
            1 / high if intervals.is_finite(high) and high > 0 else fmpq(0), INFINITE
        )
        return intervals.apply("*", [parts[0].range, inverse])
    return intervals.apply(head, [part.range for part in parts])


def _open_ends(head: str, parts: list[Values]) -> frozenset[int]:
    """A value is no extreme if an argument can still move, and so move it further."""
    moving = zip(_slopes(head, parts), parts, strict=True)
    ends = {slope * end for slope, part in moving for end in part.open_ends} - {0}
    if head == "abs" and len(parts[0].open_ends) == 2:
        ends.add(1)
    return frozenset(ends)


def _slopes(head: str, parts: list[Values]) -> list[int]:
    """For each argument, 1 if the operation strictly rises with it, -1 if it falls, or else 0."""
    sides = [min(part.signs) if len(part.signs) == 1 else 0 for part in parts]
    match head:
        case "+":
            return [1] * len(parts)
        case "neg":
            return [-1]
        case "*":
            return [prod(sides[:i] + sides[i + 1 :]) for i in range(len(parts))]
        case "/":
            return [sides[1], -sides[0] * abs(sides[1])]
        case "^" if -1 not in parts[0].signs:
            base = parts[0].range
            return [sides[1], 1 if base.low > 1 else -abs(sides[0]) if base.high < 1 else 0]
        case "abs":
            return sides
    function = TABLE[head]
    is_strict = not function.is_piecewise and not function.monotone_where
    return [function.direction * is_strict] * len(parts)


def _rational(end: intervals.End, side: int) -> fmpq | None:
    if isinstance(end, fmpq):
        return end
    return (balls.upper if side > 0 else balls.lower)(end) if end.is_finite() else None
