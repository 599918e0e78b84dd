"""Functions of one variable in high-precision floating point, and where they peak.

Places are short rationals, so that they can go into a proof. Values are the midpoints of balls:
nothing here is a bound.
"""

import math
from collections.abc import Callable, Sequence
from functools import reduce
from itertools import pairwise
from operator import add, mul
from typing import NamedTuple

from flint import arb, arb_poly, fmpq

from polycert.numerics.rounding import halfway, to_tolerance
from polycert_checker.errors import Rejected, Unsupported
from polycert_checker.numbers import balls, constants
from polycert_grammar.tree import Name, Node, Op, free_names, node

Curve = Callable[[fmpq], arb]
NOTHING = arb(0)
_CLIMBING_STEPS = 400
_FEW_INTEGERS = 16


class Peak(NamedTuple):
    value: arb
    place: fmpq


def number(constant: Node) -> arb:
    return constants.enclose(constant, balls.bits()).mid()


def _compile(tree: Node) -> Callable[[arb], arb]:
    if not free_names(tree):
        value = number(tree)
        return lambda x: value
    if isinstance(tree, Name):
        return lambda x: x
    if not isinstance(tree, Op):
        (name,) = free_names(tree)
        return lambda x: balls.ball(constants.value(tree, {name: balls.midpoint(x)}))
    head, parts = tree.head, [_compile(argument) for argument in tree.args]
    first = parts[0]
    if head in ("+", "*"):
        join = add if head == "+" else mul
        return lambda x: reduce(join, [part(x) for part in parts])
    if head == "neg":
        return lambda x: -first(x)
    if head == "abs":
        return lambda x: abs(first(x))
    if head == "^" and tree.args[1] == node(2):
        return lambda x: (base := first(x)) * base
    if head == "exp":
        return lambda x: first(x).mid().exp()
    return lambda x: balls.apply(head, [part(x).mid() for part in parts])


def curve(weight: Node) -> Curve:
    """The weight as a function, which is 0 wherever it is not seen to be positive."""
    function = _compile(weight)
    if not free_names(weight):
        constant = function(NOTHING).max(NOTHING)
        return lambda place: constant

    def at(place: fmpq) -> arb:
        try:
            value = function(arb(place))
        except Unsupported:
            raise
        except Rejected:
            return NOTHING
        return value.mid() if value.is_finite() and value > 0 else NOTHING

    return at


def size_of(poly: arb_poly, weight: Curve, slope: fmpq, shift: fmpq) -> Curve:
    """x ↦ weight(x)·|poly(slope·x + shift)|."""
    return lambda x: (weight(x) * abs(poly(arb(slope * x + shift)).mid())).mid()


def logarithm(value: arb) -> float:
    return float(value.log()) if value > 0 else -math.inf


def _climb(
    function: Curve, low: fmpq, start: Peak, high: fmpq, integers: bool, tolerance: fmpq
) -> Peak:
    """Newton's method on the logarithm, by differences, within a shrinking bracket."""
    best = value, place = start
    reach = (
        fmpq(1)
        if integers
        else to_tolerance((high - low) * tolerance, (high - low) * tolerance / 4)
    )
    for _ in range(_CLIMBING_STEPS):
        below = function(place - reach) if place - reach >= low else NOTHING
        above = function(place + reach) if place + reach <= high else NOTHING
        if below <= value >= above:
            break
        edge = reach if integers else 0
        low, high = (place + edge, high) if above > below else (low, place - edge)
        if not integers and high - low < 4 * reach:
            break
        trial = None
        if below > 0 and above > 0 and value > 0:
            down, up = (below / value).log(), (above / value).log()
            slope, bend = (up - down) / 2, -(up + down)
            if bend > 0:
                if not integers and slope * slope < bend * tolerance:
                    break
                within = 1 if integers else reach * (tolerance / bend).sqrt() / 2
                trial = to_tolerance(place + reach * slope / bend, balls.ball(within))
        if trial is None or not low <= trial <= high or trial == place:
            trial = halfway(low, high, integers)
        value, place = function(trial), trial
        if value > best.value:
            best = Peak(value, place)
    return best


def peaks(
    function: Curve, mesh: Sequence[fmpq], integers: bool, tolerance: fmpq, floor: arb | None = None
) -> list[Peak]:
    """The local maxima on a sorted mesh, each refined, but for those far below `floor`.

    Without a floor, the largest value on the mesh serves as one.
    """
    values, last, found = [function(place) for place in mesh], len(mesh) - 1, []
    least = (max(values) if floor is None else floor) / 3
    for i, value in enumerate(values):
        before, after = max(i - 1, 0), min(i + 1, last)
        if value > least and value >= values[after] and (i == 0 or value > values[before]):
            top = Peak(value, mesh[i])
            if last:
                top = _climb(function, mesh[before], top, mesh[after], integers, tolerance)
            found.append(top)
    return found


def summit(function: Curve, mesh: Sequence[fmpq], integers: bool, tolerance: fmpq) -> Peak:
    return max(peaks(function, mesh, integers, tolerance), default=Peak(NOTHING, mesh[0]))


def area(function: Curve, mesh: Sequence[fmpq], integers: bool) -> arb:
    """The integral or the sum from the first to the last point of the mesh, to a few digits."""
    total = (function(mesh[0]) + function(mesh[-1])) / 2 if integers else NOTHING
    for low, high in pairwise(mesh):
        if integers and high - low <= _FEW_INTEGERS:
            places = [low + j for j in range(int(high - low) + 1)]
            total += sum(map(function, places), -(function(low) + function(high)) / 2)
        else:
            middle, offset = (low + high) / 2, (high - low) * fmpq(3873, 10000)  # Gauss: √15/10
            sides = function(middle - offset) + function(middle + offset)
            total += (5 * sides + 8 * function(middle)) * (high - low) / 18
    return total.mid()
