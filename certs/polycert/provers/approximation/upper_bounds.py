"""Polynomials with a small error: the extremal one where it is known, and else a discrete fit."""

from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache

import numpy as np
from flint import arb, fmpq, fmpq_poly

from polycert.numerics.rounding import to_digits
from polycert.provers.approximation import interior_point
from polycert.provers.approximation.bounds import UpperBound, ball, is_exponential, rationalised
from polycert.provers.approximation.fixed_degree import MAX_DEGREE, is_sharp, optimum, reach
from polycert.provers.approximation.samples import sample
from polycert.provers.quantities import estimates
from polycert.search import Unproved
from polycert_checker.errors import Rejected, Unsupported
from polycert_checker.numbers import balls, exact
from polycert_checker.rules.approximation import transfers
from polycert_checker.rules.approximation.statement import Distance
from polycert_grammar.tree import node

# The degrees to try, by effort.
_EXTREMAL_DEGREES = (0, 1), (9, 31), (101,), (MAX_DEGREE,)
_FITTED_DEGREES = (0,), (1, 2, 3), (5, 9), (15,)


@lru_cache(maxsize=64)
def is_extremal(distance: Distance) -> bool:
    """Whether the best polynomial of each degree is known."""
    if distance.dimension > 1 or distance.measure != "integral" or not is_exponential(distance):
        return False
    try:
        return is_sharp(distance, 1 if distance.degree is None else distance.degree)
    except Unsupported:
        return False


@lru_cache(maxsize=16)
def _zero(distance: Distance) -> UpperBound | None:
    """q = 0, whose error needs no samples."""
    with suppress(Unproved, Rejected):
        if (error := estimates.value(distance.error(node(0)), 4)[1]) is not None:
            return UpperBound(error, fmpq(1, 10_000), fmpq_poly)
    return None


@lru_cache(maxsize=64)
def fit(distance: Distance, degree: int) -> UpperBound | None:
    """The best on the samples, of the polynomials whose error is finite."""
    samples, is_sup = sample(distance), distance.measure == "sup"
    log_measure = samples.log_measure(is_sup)
    orders = np.arange(degree + 1)
    logs = log_measure[:, None] + np.outer(np.log(np.abs(samples.offsets) + 1e-300), orders)
    peaks = logs.max(axis=0)
    finite = np.maximum(logs[0], logs[-1]) < peaks - 14
    orders, peaks, logs = orders[finite], peaks[finite], logs[:, finite]
    matrix = np.exp(logs - peaks) * np.where(samples.offsets < 0, -1, 1)[:, None] ** orders
    top = log_measure.max()
    target = samples.targets * np.exp(log_measure - top)
    if (size := np.abs(target).max()) == 0 or abs(target[[0, -1]]).max() > size * 1e-4:
        return _zero(distance)  # the tail is too heavy for the samples
    parts = np.zeros(len(orders))
    if len(orders) and is_sup:
        lifted = np.column_stack([matrix, -target / size])
        solution = interior_point.maximise_within_one(lifted, np.eye(len(orders) + 1)[-1])
        parts = solution[:-1] / solution[-1]
    elif len(orders):
        parts = interior_point.least_absolute(matrix, target / size)
    parts = parts.round(4 + len(orders) // 2)
    errors = np.abs(matrix @ parts - target / size)
    unit = arb(top).exp() * size
    coefficients = [
        to_digits(unit * a / arb(p).exp(), 6 + degree) for a, p in zip(parts, peaks, strict=True)
    ]
    polynomial = fmpq_poly(coefficients)(fmpq_poly([-samples.centre, 1]))
    value = balls.midpoint(unit * (errors.max() if is_sup else errors.sum()))
    return UpperBound(value, fmpq(1, 100 if is_sup else 500), lambda: fmpq_poly(polynomial))


def ceilings(distance: Distance, effort: int) -> Iterator[UpperBound]:
    most = MAX_DEGREE if distance.degree is None else distance.degree
    target = exact.polynomial(distance.target, distance.variable)
    if target is not None and target.degree() <= most and distance.dimension == 1:
        yield UpperBound(fmpq(0), fmpq(0), lambda: fmpq_poly(target))
    elif distance.dimension > 1:
        # Polar coordinates integrate the error of no other polynomial than 0.
        with suppress(Unsupported):
            line = transfers.floor_on_diameter(distance._replace(bound=node(1)))
            if effort == 0 and (zero := _zero(line)):
                yield zero._replace(value=balls.midpoint(zero.value / ball(line.bound)))
    elif is_extremal(distance):
        for degree in (min(each, most, reach(distance)) for each in _EXTREMAL_DEGREES[effort]):
            if is_sharp(distance, degree):
                yield optimum(distance, degree).ceiling
    elif near := rationalised(distance):
        for ceiling in ceilings(near, effort):
            yield ceiling._replace(doubt=max(ceiling.doubt, fmpq(1, 10**8)), method=None)
    else:
        fits = (fit(distance, min(degree, most)) for degree in _FITTED_DEGREES[effort])
        yield from filter(None, fits)
