"""From numbers of any size to places on an axis, and the ticks that go with them."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

from flint import arb, fmpq
from matplotlib.ticker import MaxNLocator

from polycert.explaining.prose import Real, number
from polycert.reporting.charts import Spacing
from polycert_checker.numbers import balls

TICKS = 5
RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
SPREAD = 1.9  # decades from the small values to the largest that a linear axis cannot show
NARROW = 50  # a range this many times its width from 0 is counted from a nearer origin


class Scale(NamedTuple):
    place: Callable[[Real], float]
    ticks: Callable[[float, float], list[tuple[float, str]]]
    origin: fmpq | None = None  # what was subtracted
    remark: str = " (log)"  # for the name of the axis


def _decades(value: Real) -> float:
    return float(abs(balls.ball(value).mid()).log()) / math.log(10)


def _power(exponent: int) -> str:
    plain = {-2: "0.01", -1: "0.1", 0: "1", 1: "10", 2: "100", 3: "1000"}
    if abs(exponent) >= 10**7 and len(str(abs(exponent)).rstrip("0")) <= 3:  # too long in full
        return f"10^{number(arb(exponent), 3).plain}"
    return plain.get(exponent, "10" + str(exponent).translate(RAISED))


def written(value: Real) -> str:
    mantissa, _, exponent = number(-value if value < 0 else value, 7).plain.partition("e")
    power = "10" + exponent.translate(RAISED)
    size = mantissa if not exponent else power if mantissa == "1" else f"{mantissa}·{power}"
    return "−" * (value < 0) + size


def _round_places(low: float, high: float, whole: bool) -> list[float]:
    locator = MaxNLocator(TICKS, steps=[1, 2, 5, 10], integer=whole)
    return [float(place) for place in locator.tick_values(low, high) if low <= place <= high]


def _linear(values: Sequence[Real], origin: fmpq | None) -> Scale:
    whole = all(isinstance(value, fmpq) and value.q == 1 for value in values)
    if origin is not None:
        exact = [value for value in values if isinstance(value, fmpq)]
        origin = origin if abs(origin) > NARROW * (max(exact) - min(exact)) > 0 else None
    shift = origin or 0
    decade = math.floor(max((_decades(x - shift) for x in values if x != shift), default=0))
    unit = arb(10) ** (0 if -4 < decade < 6 else decade)

    def ticks(low: float, high: float) -> list[tuple[float, str]]:
        places = _round_places(low, high, whole and unit == 1)
        return [(place, written(arb(round(place, 12)))) for place in places]

    def place(value: Real) -> float:
        return float(f"{float(balls.ball(value - shift) / unit):.10g}")  # no noise on a flat line

    return Scale(place, ticks, origin, "" if unit == 1 else f" (× {_power(decade)})")


def _logarithmic() -> Scale:
    def ticks(low: float, high: float) -> list[tuple[float, str]]:
        if high - low > 2:
            return [(place, _power(round(place))) for place in _round_places(low, high, True)]
        steps = [
            (decade + math.log10(step), written(step * arb(10) ** decade))
            for decade in range(math.floor(low), math.ceil(high))
            for step in (1, 2, 5)
        ]
        return [(place, label) for place, label in steps if low <= place <= high]

    return Scale(lambda value: _decades(value) if value > 0 else math.nan, ticks)


def _two_sided(knee: int, top: float) -> Scale:
    """An inverse sinh: linear below about 10^knee in size, and logarithmic above."""

    def place(value: Real) -> float:
        return float((balls.ball(value).mid() / arb(10) ** knee).asinh()) / math.log(10)

    def ticks(low: float, high: float) -> list[tuple[float, str]]:
        found, spacing = [(0.0, "0")], (high - low) / (TICKS + 1)
        step = math.ceil(spacing)
        for decade in range(math.floor(top + 1e-9) // step * step, knee - 1, -step):
            if (at := place(arb(10) ** decade)) > 0.7 * spacing:
                found += [(at, _power(decade)), (-at, "−" + _power(decade))]
        return [(at, label) for at, label in found if low <= at <= high]

    return Scale(place, ticks)


def fit(
    values: Sequence[Real], spacing: Spacing, origin: fmpq | None = None, finest: Real | None = None
) -> Scale:
    """`finest` is the least size that must be told from 0; by default, a small value's."""
    sizes = sorted(_decades(value) for value in values if value > 0 or value < 0)
    if spacing == "linear" or not sizes:
        return _linear(values, origin)
    if spacing == "log":
        return _logarithmic() if sizes[-1] - sizes[0] > 0.9 else _linear(values, origin)
    small = sizes[len(sizes) // 8] if finest is None else _decades(finest)
    if sizes[-1] - small < SPREAD:
        return _linear(values, origin)
    if (
        finest is None
        and all(value > 0 for value in values)
        and small - sizes[0] < sizes[-1] - small
    ):
        return _logarithmic()
    return _two_sided(math.floor(small - 0.3), sizes[-1])
