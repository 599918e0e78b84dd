"""Every family of provers, most special first. Each meets the protocol `search.Family`."""

from polycert.provers import (
    algebra,
    approximation,
    duality,
    explicit,
    instances,
    laws,
    logic,
    means,
    models,
    norms,
    quantities,
    reals,
    reordering,
    series,
    sizes,
    tail_bounds,
    tails,
    variables,
)
from polycert.search import Family

FAMILIES: tuple[Family, ...] = (
    logic,
    series,
    duality,
    laws,
    norms,
    means,
    tail_bounds,
    tails,
    models,
    sizes,
    quantities,
    approximation,
    explicit,
    algebra,
    reals,
    variables,
    reordering,
    instances,
)
