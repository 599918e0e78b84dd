"""Bounds on a sup: a point at which the expression is large, and a bound on all its values."""

from collections.abc import Iterator
from contextlib import suppress

from flint import fmpq

from polycert import search
from polycert.numerics.rounding import approximate, magnitude, simplest, to_bits
from polycert.provers.quantities.limits_at_ends import approach
from polycert.provers.quantities.ranges import Estimate, Side, outward
from polycert.search import Unproved, step
from polycert_checker.errors import Rejected, Unsupported
from polycert_checker.forms import sets
from polycert_checker.numbers import balls, constants
from polycert_checker.rules.quantities import suprema
from polycert_checker.rules.quantities.closed_integrals import read_cells
from polycert_checker.rules.quantities.suprema import everywhere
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

MOST_TURNS = 500


def _at(sup: Bind, point: Node) -> Side:
    return Side(substitute(sup.body, sup.variable, point), {"at": point})


def _below(sup: Bind, high: Node) -> Side:
    bounded = search.prove(everywhere(sup, op("<=", sup.body, high)))
    return Side(high, {"high": high, "everywhere": bounded})


def _defined(sup: Bind) -> Side:
    defined = search.prove(everywhere(sup, op(">=", op("abs", sup.body), 0)))
    return Side(INFINITY, {"defined": defined})


def _joined(lower: Side, upper: Side) -> Estimate:
    return Estimate(lower.value, upper.value, step("extremes", **lower.fields, **upper.fields))


def _ends(sup: Bind) -> list[Node]:
    return [end for piece in sets.pieces(sup.domain) for end in piece[:2] if isinstance(end, Node)]


def _reached(sup: Bind, point: Node) -> bool:
    with suppress(Rejected):
        constants.enclose(substitute(sup.body, sup.variable, point), 8)
        return sets.contains(sup.domain, point)
    return False


def _beside(sup: Bind, place: fmpq, bits: int) -> Iterator[Node]:
    """Points of the set at which the expression is about what it is at or beside `place`."""
    nudge = magnitude(place) / 2**bits
    close = [end for end in _ends(sup) if abs(approximate(end, bits + 8) - place) <= nudge]
    others = [simplest(place - nudge, place + nudge), place, place - nudge, place + nudge]
    return (point for point in (*close, *map(node, others)) if _reached(sup, point))


def _suits_peaks(sup: Bind) -> bool:
    """A power with the denominator r multiplies the degree by r, and then cells are quicker."""
    start = min((piece.low for piece in sets.pieces(sup.domain)), key=_position)
    low = None if start is None else outward(start, 64, up=False)
    _, weight, cells = read_cells(sup.body, sup.variable, [(low, None)])
    degree = max(cell.outer.degree() + cell.inner.degree() for cell in cells)
    return weight.power.q == 1 or max(degree, 1) * weight.power.q <= MOST_TURNS


def _position(end: Node | None) -> tuple[bool, fmpq]:
    return end is not None, fmpq(0) if end is None else approximate(end, 64)


def by_peaks(sup: Bind, bits: int) -> Estimate:
    """Raises Unsupported unless this is the sup of |piecewise polynomial|·weight."""
    if not _suits_peaks(sup):
        raise Unsupported("the turning points are roots of a polynomial of too high a degree")
    numbers = sum(isinstance(part, Number) for part in walk(sup.body))
    depth, pieces = bits + 16, sets.pieces(sup.domain)
    while True:
        with balls.precision(working := depth + 3 * numbers // 2):
            found = [peak for piece in pieces for peak in suprema.peaks(sup, piece, depth)]
            high, place = max((balls.upper(value), place) for place, value in found)
            blur = max(balls.upper(value.rad()) for _, value in found)
        if blur * 2 ** (bits + 2) <= high or depth > 4 * bits:
            break
        depth *= 3
    places = [place] + [at for at, value in found if value * (2**bits + 1) >= high * 2**bits]
    for point in (point for at in places[:4] for point in _beside(sup, at, bits + 8)):
        estimate = _joined(_at(sup, point), Side(node(high), {"bits": working, "depth": depth}))
        if estimate.good_bits(bits) >= bits - 2:
            return estimate
    raise Unsupported("the largest size of the expression is not its sup")


def _named_point(proof: Step) -> Node:
    point = proof.fields.get("value")
    if proof.rule != "witness" or not isinstance(point, Node):
        raise Unproved("the point at which the sup is attained has no closed form")
    return point


def _reaching(sup: Bind, level: Node) -> Side:
    claim = Bind("exists", sup.variable, sup.domain, op(">=", sup.body, level))
    return _at(sup, _named_point(search.prove(claim)))


def _guess(sup: Bind, bits: int) -> tuple[fmpq, fmpq]:
    claim = everywhere(sup, op("<=", sup.body, HOLE))
    with suppress(search.NoValue):
        found = search.guess(claim, bits * 3 // 10 + 1)
        if found is not None and found.low is not None and found.high is not None:
            return found.low, found.high
    raise Unproved("no finite bound on the sup was found; try a smaller set")


def estimate(sup: Bind, bits: int) -> Estimate:
    defined = _defined(sup)  # names an undefined point at once
    if (unbounded := approach(sup, INFINITY)) is not None:
        return _joined(unbounded, defined)
    low, high = _guess(sup, bits + 4)
    slack = max(-low, high, fmpq(int(low == high == 0), 2**bits)) / 2 ** (bits + 2)
    lower = _reaching(sup, node(to_bits(low - slack, bits + 6)))
    return _joined(lower, _below(sup, node(to_bits(high + slack, bits + 6))))


def exact_estimate(sup: Bind, known: Estimate, hint: Node | None, bits: int) -> Estimate:
    """The sup as the hint, as a short fraction, or as the value at a point with a short name."""
    low, high = approximate(known.low, 2 * bits), approximate(known.high, 2 * bits)
    short = simplest(low - abs(low) / 2**bits, high + abs(high) / 2**bits)
    for value in [hint] * (hint is not None) + [node(short)] * (short.height_bits() < bits // 3):
        with suppress(Unproved):
            if value is not None:
                upper = _below(sup, value)
                return _joined(approach(sup, value) or _reaching(sup, value), upper)
    if isinstance(point := known.step.fields.get("at"), Node):
        for candidate in _beside(sup, approximate(point, bits), bits // 3):
            lower = _at(sup, candidate)
            return _joined(lower, _below(sup, lower.value))
    raise Unproved("the sup has no known exact value")


def against(sup: Bind, level: Node, strictly: bool) -> Estimate:
    """Place the sup on one side of a constant, by deciding if the expression ever exceeds it.

    `strictly` asks whether the sup is below `level`, and not only whether it is at most that.
    """
    if strictly and (near := approximate(level, 96)) != 0:
        with suppress(Unproved):
            lower = node(to_bits(near - abs(near) / 2**56, 60, up=False))
            return _joined(Side(MINUS_INFINITY, {}), _below(sup, lower))
    finding = search.settle(everywhere(sup, op("<" if strictly else "<=", sup.body, level)))
    if not finding.holds:
        return _joined(_at(sup, _named_point(finding.step)), _defined(sup))
    if strictly:
        if (limit := approach(sup, level)) is None:
            raise Unproved("the expression stays below the bound, but its sup may not")
        return _joined(limit, _below(sup, level))
    upper = Side(level, {"high": level, "everywhere": finding.step})
    return _joined(Side(MINUS_INFINITY, {}), upper)
