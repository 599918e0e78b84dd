"""The exact value of an integral, from an antiderivative that sympy suggests."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import sympy

from polycert import search, symbolic
from polycert.errors import InputError
from polycert.provers.quantities import quadrature
from polycert.provers.quantities.limits_at_ends import APPROACHES, start_towards
from polycert.provers.quantities.ranges import ROUGH, Estimate
from polycert.search import Field, Unproved, step
from polycert_checker.errors import Rejected
from polycert_checker.rules.quantities.antiderivatives import slope_claim
from polycert_checker.rules.quantities.statement import compare, intervals
from polycert_checker.rules.quantities.suprema import limit
from polycert_grammar.tree import Bind, Node, minus, node, op

MOST_CALLS = 4_000_000  # of Python functions, which is a few seconds


class _GivenUp(BaseException):
    """No Exception, as sympy catches those."""


@contextmanager
def _bounded() -> Iterator[None]:
    """sympy may search for ever. A count of calls stops it at the same place on every machine."""
    calls = iter(range(MOST_CALLS))

    def count(*_: object) -> None:
        if next(calls, None) is None:
            raise _GivenUp

    outer = sys.getprofile()
    sys.setprofile(count)
    try:
        yield
    except (_GivenUp, InputError, NotImplementedError, sympy.PolynomialError):
        raise Unproved("no antiderivative was found") from None
    finally:
        sys.setprofile(outer)


def _with_real_logarithms(primitive: Any, x: Any, low: Any, high: Any) -> Any:
    """sympy integrates 1/(x - 1) to log(x - 1) even below 1, where log(1 - x) is the real form."""
    inside = next(
        point for point in ((low + high) / 2, low + 1, high - 1, sympy.S.Zero) if point.is_finite
    )
    return primitive.replace(
        sympy.log, lambda u: sympy.log(-u if u.subs(x, inside).is_negative else u)
    )


def _suggested(integral: Bind, ends: tuple[Node, Node]) -> tuple[Node, list[Node]]:
    """An antiderivative, and its limits at the two ends."""
    is_positive = compare(ends[0], node(0)) >= 0
    x = sympy.Symbol(integral.variable, **{"positive" if is_positive else "real": True})
    with _bounded():
        primitive = sympy.integrate(symbolic.of_tree(integral.body, [x]), x, meijerg=False)
        low, high = (symbolic.of_tree(end, []) for end in ends)
        primitive = _with_real_logarithms(primitive, x, low, high)
        limits = [sympy.limit(primitive, x, low, "+"), sympy.limit(primitive, x, high, "-")]
        if not all(each.is_finite for each in limits):
            raise Unproved("the antiderivative has no finite limit")
        return symbolic.tree_of(primitive, [x]), [symbolic.tree_of(each, []) for each in limits]


def exact_estimate(integral: Bind) -> Estimate | None:
    if len(spans := intervals(integral.domain)) != 1:
        return None
    (primitive, values), inside = _suggested(integral, spans[0]), op("()", *spans[0])
    approach = Bind("sup", integral.variable, inside, primitive)
    for depth, length in APPROACHES:
        starts = [
            start_towards(end, side, depth) for end, side in zip(spans[0], (-1, 1), strict=True)
        ]
        with suppress(Rejected):
            for end, start, value in zip(spans[0], starts, values, strict=True):
                limit(approach, end, start, value, length)
            finite: dict[str, Field] = {**quadrature.estimate(integral, ROUGH).step.fields}
            slope = search.prove(slope_claim(integral, primitive, inside))
            at_ends: dict[str, Field] = {"limits": values, "starts": starts, "length": length}
            method = step("antiderivative", primitive=primitive, slope=slope, **at_ends, **finite)
            return Estimate(exact := minus(values[1], values[0]), exact, method)
    return None
