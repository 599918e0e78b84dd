"""A sup is at least a value or a limit of its expression, and at most a bound on all values."""

from collections.abc import Iterator

from flint import fmpq, fmpq_poly

from polycert_checker import limits, sets
from polycert_checker.arithmetic import balls, constants, exact, roots
from polycert_checker.errors import Rejected, Unsupported
from polycert_checker.kernel import Context, Fields
from polycert_checker.quantities.closed import Cell, Span, read_cells
from polycert_checker.quantities.piecewise import within
from polycert_checker.quantities.statement import Range, is_constant
from polycert_grammar.printer import show
from polycert_grammar.tree import (
    INFINITY,
    MINUS_INFINITY,
    Bind,
    Node,
    Op,
    node,
    op,
    substitute,
    walk,
)


def outer_span(piece: sets.Piece, bits: int) -> Span:
    """Rational ends, at or just outside those of the piece."""

    def rounded(end: Node, up: bool) -> fmpq:
        if (value := exact.rational(end)) is not None:
            return value
        with balls.precision(bits):
            return (balls.upper if up else balls.lower)(constants.enclose(end, bits))

    low, high = piece.low, piece.high
    return None if low is None else rounded(low, False), None if high is None else rounded(
        high, True
    )


def _turns(cell: Cell, rate: fmpq, power: fmpq) -> Iterator[roots.Bracket]:
    """Brackets in the cell around each zero of the derivative of poly(y)·exp(-rate·|y|^power).

    With power = m/r, y = ±u^r and P(u) = poly(y), they are the zeros of P' - rate·m·u^(m-1)·P.
    """
    side = -1 if power and cell.high is not None and cell.high <= 0 else 1
    near, far = (end if end is None else side * end for end in (cell.low, cell.high)[::side])
    poly, m, r = (
        cell.outer * cell.inner,
        limits.cap("degree", power.p),
        limits.cap("degree", power.q),
    )
    limits.cap("degree", poly.degree() * r)
    poly = poly(fmpq_poly([side]).left_shift(r))
    slope = poly.derivative() - rate * m * poly.left_shift(max(m - 1, 0))
    if slope.is_zero():
        return
    simple = roots.squarefree(slope)
    for bracket in roots.isolate(simple, *((near, far) if r == 1 else (fmpq(0), None))):
        low, high = (u**r for u in roots.refine(simple, bracket, fmpq(1, 2 ** balls.bits())))
        low, high = low if near is None else max(low, near), high if far is None else min(high, far)
        if low <= high:
            yield min(side * low, side * high), max(side * low, side * high)


def _integers_beside(spot: roots.Bracket, centre: fmpq) -> list[fmpq]:
    first, last = (spot[0] + centre).ceil() - 1, (spot[1] + centre).floor() + 1
    return [j - centre for j in range(int(first), int(last) + 1)]


def peaks(sup: Bind, piece: sets.Piece) -> Iterator[tuple[fmpq, balls.Ball]]:
    """Places in or beside the piece, and balls, the highest of which holds a bound for |f|.

    f is a piecewise polynomial times a weight. Between kinks, zeros and turning points |f| is
    monotone, and it is bounded only if it is constant or tends to 0 towards infinity.
    """
    bits = balls.bits()
    factor, weight, cells = read_cells(sup.body, sup.variable, [outer_span(piece, bits)])
    if (rate := exact.rational(weight.rate)) is None:
        raise Unsupported("the rate of the weight must be rational")
    scale = constants.enclose(op("*", factor, weight.scale), bits)
    for cell in cells:
        poly, ends = cell.outer * cell.inner, [e for e in (cell.low, cell.high) if e is not None]
        if weight.power == 0 and poly.degree() > 0 and len(ends) < 2:
            raise Unsupported("a polynomial is not bounded on an unbounded set")
        for x in (end + weight.centre for end in ends):
            if x.q == 1 or not piece.integers:
                yield x, abs(balls.ball(constants.value(sup.body, {sup.variable: x})))
        spots = [*_turns(cell, rate, weight.power), *((end, end) for end in ends or [fmpq(0)])]
        if piece.integers:
            near = [y for spot in spots for y in _integers_beside(spot, weight.centre)]
            spots = [(y, y) for y in near if within(y, cell.low, cell.high)]
        for low, high in spots:
            balls.spend(poly.length())
            value = scale * poly.numer()(balls.between(low, high)) / poly.denom()
            if weight.power:
                distance = [balls.ball(min(abs(low), abs(high))), balls.ball(weight.power)]
                value *= balls.apply("exp", [-rate * balls.apply("^", distance)])
            yield low + weight.centre, abs(value)


def is_continuous(tree: Node) -> bool:
    """Whether the form of `tree` shows it to be continuous on the set where it is defined."""
    for part in walk(tree):
        match part:
            case Op("^", (base, exponent)) if not is_constant(exponent):
                if not (is_constant(base) and constants.sign(base) > 0):
                    return False
            case Bind() | Op("sgn" | "floor" | "ceil"):
                return False
    return True


def is_reached(sup: Bind, point: Node) -> bool:
    """Whether f at `point` is a value or, if it is defined, a limit of f on the set."""
    closures = [
        piece._replace(low_open=False, high_open=False) for piece in sets.pieces(sup.domain)
    ]
    if sets.contains(sup.domain, point):
        return True
    return is_continuous(sup.body) and any(piece.contains(point) for piece in closures)


def extremes(sup: Bind, fields: Fields, context: Context) -> Range:
    """The value `at` a point is a lower bound. With `bits`, the peaks give an upper one.

    Otherwise f is at most `high` `everywhere`, or at least is `defined` there.
    """
    pieces = sets.pieces(sup.domain)
    if any(piece.is_empty() for piece in pieces):
        raise Rejected("the set of the sup, or a part of it, is empty")
    low: Node = MINUS_INFINITY
    high: Node = INFINITY
    if fields.has("at"):
        if not is_reached(sup, point := fields.expression("at")):
            raise Rejected(f"the point {show(point)} is not in the set of the sup")
        low = substitute(sup.body, sup.variable, point)
        constants.enclose(op("+", point, low), 8)  # raises if either is undefined
    if fields.has("bits"):
        with balls.precision(fields.integer("bits")):
            high = node(max(balls.upper(value) for each in pieces for _, value in peaks(sup, each)))
    elif fields.has("high"):
        high = fields.expression("high")
        context.owe(everywhere(sup, op("<=", sup.body, high)), fields.step("everywhere"))
    else:
        context.owe(everywhere(sup, op(">=", op("abs", sup.body), 0)), fields.step("defined"))
    return low, high


def everywhere(quantity: Bind, formula: Node) -> Bind:
    return Bind("forall", quantity.variable, quantity.domain, formula)
