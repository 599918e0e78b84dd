"""The values that a hole may take: integers, or decimals with so many significant digits."""

from collections.abc import Iterator
from typing import NamedTuple

from flint import fmpq

from polycert_checker.errors import Rejected
from polycert_checker.forms import laws, sets
from polycert_checker.forms.supports import support
from polycert_checker.numbers import exact
from polycert_grammar.numerals import decimal, leading_digits
from polycert_grammar.tree import (
    HOLE,
    RELATIONS,
    Bind,
    Name,
    Node,
    Number,
    Op,
    draws,
    minus,
    op,
    replace,
    walk,
)

# By head, the places of the arguments that are integers. Laws and spaces tell their own.
COUNTING = {
    "..": (0, 1),
    "factorial": (0,),
    "index": (1,),
    "%": (1,),
    "binomial": (0, 1),
}
# A gap this small, relative to the value, is sharp however many digits were asked for.
SHARP_GAP = fmpq(1, 10**6)
NEGLIGIBLE = fmpq(1, 10**300)  # a claim that turns nearer to 0 than this turns at 0


class Integers:
    def round(self, value: fmpq, up: bool) -> fmpq:
        return fmpq(value.ceil() if up else value.floor())

    def spacing(self, value: fmpq) -> fmpq:
        return fmpq(1)

    def neighbour(self, value: fmpq, up: bool) -> fmpq:
        return value + (1 if up else -1)

    def is_sharp(self, first: fmpq, second: fmpq) -> bool:
        return abs(first - second) == 1

    def probes(self) -> Iterator[fmpq]:
        """Small values first, since the cost of a proof grows with a degree."""
        yield from map(fmpq, (1, 2, 0))
        yield from (fmpq(2) ** power for power in (*range(2, 11), 14, 20, 32, 64, 128))
        yield from (-(fmpq(2) ** power) for power in (0, 4, 16, 64))

    def show(self, value: fmpq) -> str:
        return str(value)


class Decimals(NamedTuple):
    digits: int

    def round(self, value: fmpq, up: bool) -> fmpq:
        if value == 0:
            return value
        mantissa, exponent = leading_digits(value, self.digits, up)
        return mantissa * fmpq(10) ** exponent

    def spacing(self, value: fmpq) -> fmpq:
        if value == 0:
            return fmpq(10) ** -self.digits
        return fmpq(10) ** leading_digits(value, self.digits, up=False)[1]

    def neighbour(self, value: fmpq, up: bool) -> fmpq:
        nudge = self.spacing(value) / (1 if value == 0 else 100)
        return self.round(value + nudge if up else value - nudge, up)

    def is_sharp(self, first: fmpq, second: fmpq) -> bool:
        """One value may lie between, as a claim is often undecided right where it turns."""
        low, high = sorted((first, second))
        size = max(abs(low), abs(high))
        if low <= 0 <= high:
            return size <= self.spacing(fmpq(0))
        return high - low <= max(2 * self.spacing(size), size * SHARP_GAP)

    def probes(self) -> Iterator[fmpq]:
        yield from (fmpq(1), fmpq(1, 2), fmpq(2), fmpq(0))
        for power in (1, 2, 4, 8, 20, 60, 300):
            yield from (fmpq(10) ** power, fmpq(10) ** -power, -(fmpq(10) ** power))

    def show(self, value: fmpq) -> str:
        return decimal(value, self.digits)


Grid = Integers | Decimals


def literal(grid: Grid, value: fmpq) -> Node:
    """The tree that the parser will make of the printed value."""
    size = Number(abs(value), grid.show(abs(value)))
    return op("neg", size) if value < 0 else size


def _whole_parameters(domain: Node) -> Iterator[Node]:
    for formulas in laws.conditions(domain).values():
        for formula in formulas:
            match formula:
                case Op("==", (parameter, Op("floor"))):
                    yield parameter


def grid_of(claim: Node, digits: int) -> Grid:
    for part in walk(claim):
        if isinstance(part, Op):
            counts = [part.args[i] for i in COUNTING.get(part.head, ()) if i < len(part.args)]
            if any(HOLE in walk(count) for count in [*counts, *_whole_parameters(part)]):
                return Integers()
        if _is_sum_of_bits(part) and any(map(_is_whole_threshold, _comparisons(part))):
            return Integers()
        if isinstance(part, Bind) and part.head == "Pr" and _has_whole_threshold(part):
            return Integers()
    return Decimals(digits)


def _is_sum_of_bits(part: Node) -> bool:
    domain = part.domain if isinstance(part, Bind) else None
    return isinstance(domain, Op) and domain.head in ("kwise", "kwise_biased")


def _has_whole_threshold(probability: Bind) -> bool:
    drawn, event = draws(probability)
    try:
        pieces = [piece for law in drawn.values() for piece in sets.pieces(support(law))]
    except Rejected:
        return False
    is_whole = all(piece.integers for piece in pieces)
    return is_whole and any(map(_is_whole_threshold, _comparisons(op("P", event))))


def _comparisons(claim: Node) -> Iterator[Node]:
    """The left side less the right, for each comparison inside a P[...]."""
    for part in walk(claim):
        if isinstance(part, Op) and part.head == "P":
            for inner in walk(part):
                if isinstance(inner, Op) and inner.head in RELATIONS:
                    yield minus(*inner.args)


def _is_whole_threshold(difference: Node) -> bool:
    """Whether the event changes only where the hole passes an integer."""
    difference = replace(difference, HOLE, Name("?"))
    variables = {part.id for part in walk(difference) if isinstance(part, Name)} - {"?"}
    values = []
    for moved in ({}, {"?": fmpq(2)}, *({name: fmpq(1)} for name in variables)):
        scope = {**dict.fromkeys(variables, fmpq(0)), "?": fmpq(1), **moved}
        try:
            value = exact.rational(difference, scope)
        except Rejected:
            return False
        if value is None or value.q != 1 or not variables:
            return False
        values.append(value)
    return abs(values[1] - values[0]) == 1
