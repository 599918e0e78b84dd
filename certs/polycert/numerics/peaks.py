"""Where a function of one variable is largest.

Places are short rationals, so that they can go into a proof. Values are the midpoints of balls, at
the working precision, and NOWHERE where there is none.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from flint import arb, fmpq

from polycert.numerics.rounding import halfway, to_tolerance

Curve = Callable[[fmpq], arb]
NOWHERE = arb.neg_inf()
_CLIMBING_STEPS = 400


class Peak(NamedTuple):
    value: arb
    place: fmpq


def _slope_and_bend(below: arb, value: arb, above: arb) -> tuple[arb, arb]:
    """Central differences relative to the value. Logarithms make a bell curve a parabola."""
    if below > 0 and above > 0 and value > 0:
        down, up = (below / value).log(), (above / value).log()
    else:
        size = arb(1) if value.is_zero() else abs(value)
        down, up = (below - value) / size, (above - value) / size
    return (up - down) / 2, -(up + down)


def climb(
    function: Curve, low: fmpq, start: tuple[arb, fmpq], high: fmpq, integers: bool, tolerance: fmpq
) -> Peak:
    """The top of the hill that `start` is on, between low < high, to a relative `tolerance`.

    This is Newton's method by differences, with halving at a kink. Values must be good to the
    square of the tolerance, and a little more.
    """
    (value, place), has_moved = start, True
    reach = (high - low) * tolerance
    reach = fmpq(1) if integers else to_tolerance(reach, reach / 4)
    edge = reach if integers else 0
    for _ in range(_CLIMBING_STEPS):
        trial = None
        if has_moved:
            below = function(place - reach) if place - reach >= low else NOWHERE
            above = function(place + reach) if place + reach <= high else NOWHERE
            if below <= value >= above:
                break
            low, high = (place + edge, high) if above > below else (low, place - edge)
            slope, bend = _slope_and_bend(below, value, above)
            if bend.is_finite() and bend > 0:
                if not integers and slope * slope < bend * tolerance:
                    break
                within = reach if integers else reach * (tolerance / bend).sqrt() / 2
                if abs(move := reach * slope / bend) <= high - low + reach:
                    trial = to_tolerance(place + move, within)
        if high - low < (0 if integers else 4 * reach):
            break
        if trial is None or not low <= trial <= high or trial == place:
            trial = halfway(low, high, integers)
        if has_moved := (found := function(trial)) > value:
            value, place = found, trial
        else:
            low, high = (low, trial - edge) if trial > place else (trial + edge, high)
    return Peak(value, place)


def peaks(
    function: Curve, mesh: Sequence[fmpq], integers: bool, tolerance: fmpq, floor: arb | None = None
) -> list[Peak]:
    """The positive local maxima on a sorted mesh, refined, but for those far below `floor`.

    Without a floor, the largest value on the mesh serves as one.
    """
    values, last, found = [function(place) for place in mesh], len(mesh) - 1, []
    least = (max(values) if floor is None else floor) / 3
    for i, value in enumerate(values):
        before, after = max(i - 1, 0), min(i + 1, last)
        if value > least and value >= values[after] and (i == 0 or value > values[before]):
            top = Peak(value, mesh[i])
            if last:
                top = climb(function, mesh[before], top, mesh[after], integers, tolerance)
            found.append(top)
    return found


def summit(function: Curve, mesh: Sequence[fmpq], integers: bool, tolerance: fmpq) -> Peak:
    return max(peaks(function, mesh, integers, tolerance), default=Peak(arb(0), mesh[0]))
