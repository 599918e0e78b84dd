"""Where a function changes sign, in few evaluations.

Only whether a value is positive decides a side, so 1 and -1 will do for a yes and a no. Sizes
that vary smoothly make the search quicker.
"""

from collections.abc import Callable

from flint import fmpq, fmpz

from polycert.numerics.rounding import Real, as_rational, exponent

_DOUBLINGS = 200


def crossing(function: Callable[[int], int | fmpz | fmpq], low: int, high: int) -> int:
    """An x of low..high - 1 such that just one of function(x) and function(x + 1) is positive.

    That must be so of `low` and `high`. Secant steps give way to halving when they stop shrinking.
    """
    before, latest = (low, function(low)), (high, function(high))
    positive_below, steps = before[1] > 0, [2 * (high - low)] * 2
    while high - low > 1:
        point = (low + high) // 2
        if rise := latest[1] - before[1]:
            # In integers, as reducing a fraction of long values costs more than the step saves.
            top = latest[1].numerator * rise.denominator * (before[0] - latest[0])
            secant = latest[0] + int(top // (latest[1].denominator * rise.numerator))
            inside = min(max(secant, low + 1), high - 1)
            if low <= secant <= high and 2 * abs(inside - latest[0]) <= steps[-2]:
                point = inside
        steps.append(abs(point - latest[0]))
        before, latest = latest, (point, function(point))
        low, high = (point, high) if (latest[1] > 0) == positive_below else (low, point)
    return low


def crossing_from(
    rising: Callable[[int], int | fmpz | fmpq], start: int, stride: int
) -> int | None:
    """The last integer at which a rising function is not positive, by doubling steps."""
    is_positive = rising(start) > 0
    stride *= -1 if is_positive else 1
    for _ in range(_DOUBLINGS):
        if (rising(start + stride) > 0) != is_positive:
            return crossing(rising, *sorted((start, start + stride)))
        start, stride = start + stride, 2 * stride
    return None


def bracket(
    function: Callable[[fmpq], Real], low: fmpq, high: fmpq, width: fmpq
) -> tuple[fmpq, fmpq]:
    """As `crossing`, over the reals: dyadics or given ends, at most `width` apart."""
    unit = fmpq(2) ** (exponent(width) - 1)

    def place(count: int) -> fmpq:
        return min(max(count * unit, low), high)

    first, last = int((low / unit).floor()), int((high / unit).ceil())
    count = crossing(lambda count: as_rational(function(place(count))), first, last)
    return place(count), place(count + 1)
