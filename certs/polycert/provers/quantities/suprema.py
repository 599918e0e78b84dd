"""Bounds on a sup: a point at which the expression is large, and a bound on all its values."""

from collections.abc import Iterator
from contextlib import suppress

from flint import fmpq

from polycert import search
from polycert.provers.algebra.points import rounded, simplest
from polycert.provers.quantities.ranges import Estimate, near
from polycert.search import Unproved, step
from polycert_checker import sets
from polycert_checker.arithmetic import balls, constants
from polycert_checker.errors import Rejected, Unsupported
from polycert_checker.quantities import suprema
from polycert_checker.quantities.statement import compare
from polycert_checker.quantities.suprema import everywhere, is_reached
from polycert_grammar.tree import (
    HOLE,
    INFINITY,
    MINUS_INFINITY,
    Bind,
    Node,
    Number,
    Step,
    node,
    op,
    substitute,
    walk,
)


def _bounds(sup: Bind, point: Node | None, high: Node, /, **upper: search.Field) -> Estimate:
    if point is None:
        return Estimate(MINUS_INFINITY, high, step("extremes", **upper))
    low = substitute(sup.body, sup.variable, point)
    return Estimate(low, high, step("extremes", at=point, **upper))


def _below(sup: Bind, point: Node | None, high: Node) -> Estimate:
    bounded = search.prove(everywhere(sup, op("<=", sup.body, high)))
    return _bounds(sup, point, high, high=high, everywhere=bounded)


def _ends(sup: Bind) -> list[Node]:
    return [end for piece in sets.pieces(sup.domain) for end in piece[:2] if isinstance(end, Node)]


def _reached(sup: Bind, point: Node) -> bool:
    with suppress(Rejected):
        constants.enclose(substitute(sup.body, sup.variable, point), 8)
        return is_reached(sup, point)
    return False


def _beside(sup: Bind, place: fmpq, bits: int) -> Iterator[Node]:
    """Points of the set at which the expression is about what it is at or beside `place`."""
    nudge = (abs(place) or fmpq(1)) / 2**bits
    close = [end for end in _ends(sup) if abs(near(end, bits + 8) - place) <= nudge]
    others = [simplest(place - nudge, place + nudge), place, place - nudge, place + nudge]
    return (point for point in (*close, *map(node, others)) if _reached(sup, point))


def by_peaks(sup: Bind, bits: int) -> Estimate:
    """Raises Unsupported unless this is the sup of |piecewise polynomial|·weight."""
    working = bits + 16 + sum(isinstance(part, Number) for part in walk(sup.body))
    for _ in range(4):
        with balls.precision(working):
            pieces = sets.pieces(sup.domain)
            found = [peak for piece in pieces for peak in suprema.peaks(sup, piece)]
            high, place = max((balls.upper(value), place) for place, value in found)
            blur = max(balls.upper(value.rad()) for _, value in found)
        if blur * 2 ** (bits + 2) <= high:
            break
        working *= 2
    places = [place] + [at for at, value in found if value * (2**bits + 1) >= high * 2**bits]
    for point in (point for at in places[:4] for point in _beside(sup, at, bits + 8)):
        estimate = _bounds(sup, point, node(high), bits=working)
        if estimate.good_bits(bits) >= bits - 2:
            return estimate
    raise Unsupported("the largest size of the expression is not its sup")


def _point_above(sup: Bind, relation: str, level: Node) -> Node:
    proof = search.prove(Bind("exists", sup.variable, sup.domain, op(relation, sup.body, level)))
    return _named_point(proof)


def _named_point(proof: Step) -> Node:
    point = proof.fields.get("value")
    if proof.rule != "witness" or not isinstance(point, Node):
        raise Unproved("the point at which the sup is attained has no closed form")
    return point


def _guess(sup: Bind, bits: int) -> tuple[fmpq, fmpq]:
    claim = everywhere(sup, op("<=", sup.body, HOLE))
    for family in search.families(claim):
        with suppress(search.NoValue):
            found = family.guess(claim, bits * 3 // 10 + 1) if hasattr(family, "guess") else None
            if found is not None and found.low is not None and found.high is not None:
                return found.low, found.high
    raise Unproved("no finite bound on the sup was found; it may be infinite")


def crude_bound(sup: Bind) -> fmpq:
    """A short number above the sup of an expression that is not negative."""
    return rounded(2 * _guess(sup, 12)[1] + 1, 4)


def estimate(sup: Bind, bits: int) -> Estimate:
    with suppress(Unsupported):
        return by_peaks(sup, bits)
    low, high = _guess(sup, bits + 4)
    slack = (max(-low, high) or fmpq(1, 2**bits)) / 2 ** (bits + 2)
    point = _point_above(sup, ">=", node(rounded(low - slack, bits + 6)))
    return _below(sup, point, node(rounded(high + slack, bits + 6)))


def exact_estimate(sup: Bind, known: Estimate, bits: int) -> Estimate:
    """The sup as the value at a simple point near the best one known, or as a short fraction."""
    point = known.step.fields.get("at")
    if not isinstance(point, Node):
        raise Unproved("no point is known near which the sup is attained")
    for candidate in _beside(sup, near(point, bits), bits // 3):
        value = substitute(sup.body, sup.variable, candidate)
        with suppress(Unproved):
            if (
                candidate != point
                or not isinstance(point, Number)
                or point.value.height_bits() < bits // 3
            ):
                return _below(sup, candidate, value)
        break
    short = node(simplest(near(known.low, 2 * bits), near(known.high, 2 * bits)))
    return _below(sup, _point_above(sup, ">=", short), short)._replace(low=short)


def against(sup: Bind, level: Node, strictly: bool) -> Estimate:
    """Place the sup on one side of a constant, by deciding if the expression ever exceeds it.

    `strictly` asks whether the sup is below `level`, and not only whether it is at most that.
    """
    bounded = everywhere(sup, op("<" if strictly else "<=", sup.body, level))
    finding = search.settle(bounded)
    if not finding.holds:
        defined = search.prove(everywhere(sup, op(">=", op("abs", sup.body), 0)))
        return _bounds(sup, _named_point(finding.step), INFINITY, defined=defined)
    if not strictly:
        return _bounds(sup, None, level, high=level, everywhere=finding.step)
    for end in _ends(sup):
        value = substitute(sup.body, sup.variable, end)
        if _reached(sup, end) and compare(value, level) == 0:
            return _below(sup, end, level)
    raise Unproved("the expression stays below the bound, but its sup may not")
