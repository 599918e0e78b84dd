"""Where a function of an integer changes sign, in few evaluations."""

from collections.abc import Callable

from flint import fmpz


def crossing(function: Callable[[int], int | fmpz], low: int, high: int) -> int:
    """An x of low..high - 1 such that just one of function(x) and function(x + 1) is positive.

    That must be so of `low` and `high`. Secant steps give way to halving when they stop shrinking.
    """
    before, latest = (low, function(low)), (high, function(high))
    positive_below, steps = before[1] > 0, [2 * (high - low)] * 2
    while high - low > 1:
        point = (low + high) // 2
        if rise := latest[1] - before[1]:
            secant = latest[0] + int(latest[1] * (before[0] - latest[0]) // rise)
            inside = min(max(secant, low + 1), high - 1)
            if low <= secant <= high and 2 * abs(inside - latest[0]) <= steps[-2]:
                point = inside
        steps.append(abs(point - latest[0]))
        before, latest = latest, (point, function(point))
        low, high = (point, high) if (latest[1] > 0) == positive_below else (low, point)
    return low
