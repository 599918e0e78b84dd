"""Weights and weighted polynomials as curves. Values are midpoints: nothing here is a bound."""

import math
from collections.abc import Sequence
from itertools import pairwise

from flint import arb, arb_poly, fmpq

from polycert.numerics.evaluation import Function
from polycert.numerics.peaks import Curve
from polycert_checker.errors import Rejected, Unsupported
from polycert_checker.numbers import balls, constants
from polycert_grammar.tree import Node, free_names

NOTHING = arb(0)
_FEW_INTEGERS = 16


def number(constant: Node) -> arb:
    return constants.enclose(constant, balls.bits()).mid()


def curve(weight: Node) -> Curve:
    """The weight as a function, which is 0 wherever it is not seen to be positive."""
    if not (variables := free_names(weight)):
        constant = number(weight).max(NOTHING)
        return lambda place: constant
    function = Function(weight, *variables)

    def at(place: fmpq) -> arb:
        try:
            value = function(place)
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
