"""Figures for claims about every polynomial: the extremal one, and the approximant to a target."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import pairwise

import numpy as np
from flint import arb, fmpq, fmpq_poly

from polycert.explaining.margins import sampled, spread, window
from polycert.explaining.prose import Real, Text, joined, number, say
from polycert.explaining.slack import extremal_of, universal
from polycert.explaining.traces import Trace
from polycert.numerics.rounding import approximate
from polycert.provers.approximation import results
from polycert.provers.approximation.bounds import weight_of
from polycert.provers.norms.extremal import Attained
from polycert.reporting.charts import (
    Chart,
    Kind,
    Panel,
    Series,
    label_of,
    level,
    lowest_arch,
    name_of,
    values_of,
)
from polycert.search import Unproved
from polycert_checker.errors import Rejected
from polycert_checker.numbers import balls, constants
from polycert_checker.rules.approximation import lower_bounds
from polycert_checker.rules.approximation.statement import Distance, read
from polycert_checker.rules.norms.statement import Norm, X
from polycert_grammar.tree import Bind

DEGREES = (1, 3, 5, 9, 15, 21, 35, 51)
SHOWN_DEGREE = 21  # of the approximant, when the claim is about every degree
MOST_DOTS = 160
GAPS_SHOWN = 4  # on each side of the peak
DEPTH = 5  # with 2/γ, the power of e by which the weight falls within the figure
BETWEEN = 12  # sample points between two peaks or zeros


def _weighted(found: Attained, norm: Norm, xs: Sequence[fmpq]) -> list[Real | None]:
    slope, shift = map(approximate, norm.argument)
    poly = found.polynomial.derivative() if norm.order else found.polynomial
    values = values_of(poly, [slope * x + shift for x in xs])
    weights = sampled(norm.weight, X.id, xs)
    return [None if w is None else w * y for w, y in zip(weights, values, strict=True)]


def _own(norm: Norm, argument: fmpq) -> fmpq:
    """The norm's variable at an argument of the polynomial."""
    slope, shift = map(approximate, norm.argument)
    return (argument - shift) / slope


def _through(marks: Sequence[fmpq], low: fmpq, high: fmpq) -> list[fmpq]:
    """Points that crowd where the marks do."""
    knots = sorted({low, high, *(x for x in marks if low < x < high)})
    each = max(min(BETWEEN, 800 // len(knots)), 200 // len(knots), 2)
    return [a + (b - a) * j / each for a, b in pairwise(knots) for j in range(each)] + [high]


def _norm_label(norm: Norm) -> str:
    return "q" + "′" * norm.order + ("" if label_of(norm.weight, "w") == "1" else " × weight")


def _bounded_side(found: Attained) -> Panel:
    right = found.comparison.right
    marks = sorted(_own(right, x) for x in found.samples) or [fmpq(0)]
    pad = (marks[-1] - marks[0]) / 3 if marks[1:] else max(abs(marks[0]), fmpq(3))
    series: list[Series] = []
    for piece in right.pieces:
        low, high = window(piece, marks)
        is_mean = right.kind != "sup" and right.written.head == "E"
        if piece.low is None or is_mean:
            low = max(low, min(marks[0], high) - pad)
        if piece.high is None or is_mean:
            high = min(high, max(marks[-1], low) + pad)
        xs = _through(marks, low, high)
        if piece.integers and right.kind != "sup":
            xs = sorted({fmpq(max(x.floor(), low.ceil())) for x in xs})
        kind: Kind = "line" if right.kind == "sup" else "area"
        label = "" if series else _norm_label(right)
        series.append(Series(label, kind, "blue", xs, _weighted(found, right, xs)))
        if piece.integers and high - low <= MOST_DOTS:
            grid = spread(low, high, True)
            series.append(
                Series(
                    label and "at the integers",
                    "dots",
                    "black",
                    grid,
                    _weighted(found, right, grid),
                )
            )
    xs = sorted(x for each in series for x in each.xs)
    if right.kind == "sup":
        series += [level("±1", "grey", xs, 1), level("", "grey", xs, -1)]

    origin = fmpq(xs[len(xs) // 2].floor())
    panel = Panel("x", "value", series, origin=origin)
    return (
        panel._replace(heights="auto", finest=lowest_arch(series[0]))
        if right.kind != "sup"
        else panel
    )


def _visible(found: Attained, place: fmpq, end: fmpq) -> fmpq:
    """`end`, moved towards the peak until the curve neither vanishes nor dwarfs it halfway."""
    for _ in range(30):
        peak, halfway = _weighted(found, found.comparison.left, [place, (place + end) / 2])
        if peak is None or halfway is None or peak == 0:
            break
        if fmpq(1, 100) < abs(arb(halfway) / arb(peak)).mid() < 3:
            break
        end = (place + end) / 2
    return end


def _peak(found: Attained) -> Panel:
    _, left, _, right = found.comparison
    place = _own(left, found.place)
    distances = sorted(d for x in found.samples if (d := abs(_own(left, x) - place)) > 0)
    reach = distances[min(1, len(distances) - 1)] if distances else max(abs(place), fmpq(1))
    on_grid = right.kind == "sup" and right.pieces[0].integers and left.argument == right.argument
    low, high = place - reach, place + reach
    ends = [window(piece, [place]) for piece in left.pieces]
    first, last = min(ends, key=lambda pair: max(pair[0] - place, place - pair[1]))
    if on_grid and first < last:
        reach = min(fmpq(GAPS_SHOWN), max(reach, fmpq(1)))
        low, high = place - reach, place + reach
    if first < last:
        low, high = max(low, first), min(high, last)
    low, high = (_visible(found, place, end) for end in (low, high))
    xs = [low + (high - low) * j / 120 for j in range(121)]
    series = [Series(_norm_label(left), "line", "blue", xs, _weighted(found, left, xs))]
    start, stop = window(right.pieces[0])
    if on_grid and (grid := spread(max(low, start), min(high, stop), True)):
        series.append(
            Series("at the integers", "dots", "black", grid, _weighted(found, right, grid))
        )
    if left.kind == "sup":
        series.append(
            Series(
                "its peak" if first < last else "the point",
                "mark",
                "red",
                [place],
                _weighted(found, left, [place]),
            )
        )
    return Panel("x", "value", series, origin=fmpq(place.floor()))


def extremal_polynomial(claim: Bind) -> Chart:
    found = extremal_of(universal(claim))
    caption = (
        "The extremal polynomial, found in floating point and scaled so that the norm which bounds "
        "it is 1. The other norm is then about {best}; below is where it peaks, close up."
    )
    return Chart([_bounded_side(found), _peak(found)], say(caption, best=number(found.low)))


def _around_weight(distance: Distance) -> list[fmpq]:
    """Points out to where little of the weight is left, crowded at its centre."""
    try:
        weight = weight_of(distance)
    except Rejected:
        return spread(fmpq(-6), fmpq(6))
    with balls.precision(30):
        fall = fmpq(2) if distance.measure == "sup" else DEPTH + 2 / weight.power
        depth = fall / constants.enclose(weight.rate, 30)
        reach = balls.midpoint(depth ** arb(1 / weight.power))
    return [weight.centre + reach * j * abs(j) / 120**2 for j in range(-120, 121)]


def _approximant(distance: Distance, poly: fmpq_poly) -> Panel:
    xs = _around_weight(distance)
    targets = sampled(distance.target, distance.variable, xs)
    known = [float(y) for y in targets if y is not None]
    room = (max(known) - min(known)) * 0.6 or 1
    label = f"polynomial of degree {max(poly.degree(), 0)}"
    series = [
        Series("target", "line", "black", xs, targets),
        Series(label, "line", "blue", xs, values_of(poly, xs)),
    ]
    clip = min(known) - room, max(known) + room
    return Panel(name_of(distance.variable), "value", series, clip=clip)


def _witness(trace: Trace) -> Panel:
    found = results.witness(trace.claim, trace.step)
    xs = _around_weight(found.distance)
    ratios = [arb(float(y)) for y in found.ratio(np.array([float(x) for x in xs]))]
    series = [Series("witness ÷ weight", "area", "blue", xs, ratios)]
    return Panel(name_of(found.distance.variable), "value", series)


def _errors(claim: Bind, distance: Distance) -> Panel:
    degrees = sorted({*DEGREES, 1 if distance.degree is None else distance.degree})
    errors = [arb(error) for error in results.errors_by_degree(claim, degrees)]
    xs, bound = [fmpq(degree) for degree in degrees], constants.enclose(read(claim).bound, 30)
    series = [
        Series("least error", "line", "blue", xs, errors),
        Series("", "dots", "blue", xs, errors),
    ]
    if distance.degree is None:
        series.append(
            level("the floor" if claim.head == "forall" else "the bound", "red", xs, bound)
        )
    else:
        if weight_of(distance).power < 1:
            floor = constants.enclose(lower_bounds.closed_form(distance._replace(degree=None)), 30)
            series.append(level("a floor", "grey", xs, floor))
        series.append(Series("the claim", "mark", "red", [fmpq(distance.degree)], [bound]))
    return Panel("degree", "error", series, widths="log" if degrees[0] else "linear")


def approximation(trace: Trace, claim: Bind) -> Chart | None:
    distance, lower, said = results.problem(claim), [], list[Text]()
    with suppress(Unproved, Rejected):
        lower.append(_errors(claim, distance))
    given = next((each for each in trace.steps() if each.rule == "polynomial"), None)
    if given is not None:
        top = _approximant(distance, fmpq_poly(given.fields.rationals("coefficients")))
        said.append(["The target, and the proof's polynomial."])
    elif lower:
        degree = SHOWN_DEGREE if distance.degree is None else distance.degree
        top = _approximant(
            distance, results.best_polynomial(distance._replace(degree=degree).claim())
        )
        said.append([f"The target, and its best approximant of degree at most {degree}."])
    else:
        top = _witness(trace)
        said.append(
            ["The proof's witness, which is orthogonal to the polynomials but not to the target."]
        )
    said += [["Below is the least error by degree, estimated in floating point."]] * len(lower)
    return Chart([top, *lower], joined(said))
