"""A sup is at least a value or a limit of its expression, and at most a bound on all values."""

from collections.abc import Iterator

from flint import fmpq, fmpq_poly

from polycert_checker import limits
from polycert_checker.enclosures import weight_moments
from polycert_checker.enclosures.asymptotics import Scale
from polycert_checker.enclosures.weight_moments import Weight
from polycert_checker.errors import Rejected, Unsupported
from polycert_checker.forms import sets
from polycert_checker.forms.piecewise import within
from polycert_checker.formulas import INFINITIES
from polycert_checker.kernel import Context, Fields
from polycert_checker.messages import brief
from polycert_checker.numbers import balls, constants, exact, roots
from polycert_checker.rules.quantities.closed_integrals import ProductCell, read_cells
from polycert_checker.rules.quantities.quadrature import CellFunction, mark
from polycert_checker.rules.quantities.statement import Range, compare
from polycert_grammar.tree import INFINITY, MINUS_INFINITY, Bind, Node, minus, node, op, substitute

LIMIT_BITS = 256


def _turns(cell: ProductCell, rate: fmpq, power: fmpq, width: fmpq) -> Iterator[roots.Bracket]:
    """Brackets in the cell around each zero of the derivative of poly(y)·exp(-rate·|y|^power).

    With power = m/r, y = ±u^r and P(u) = poly(y), they are the zeros of P' - rate·m·u^(m-1)·P.
    """
    side = -1 if power != 0 and cell.high is not None and cell.high <= 0 else 1
    near, far = (end if end is None else side * end for end in (cell.low, cell.high)[::side])
    poly, m, r = cell.outer * cell.inner, int(power.p), int(power.q)
    limits.cap("degree", max(poly.degree(), 1) * r + m)
    poly = poly(fmpq_poly([side]).left_shift(r))
    slope = poly.derivative() - rate * m * poly.left_shift(max(m - 1, 0))
    if slope.is_zero():
        return
    simple = roots.squarefree(slope)
    ends = [near, far]
    for up, y in enumerate(ends if r > 1 else ()):
        ends[up] = None if y is None else fmpq((y * 64**r).floor().root(r) + up, 64)
    for bracket in roots.isolate(simple, *ends):
        low, high = (u**r for u in roots.refine(simple, bracket, width))
        low, high = low if near is None else max(low, near), high if far is None else min(high, far)
        if low <= high:
            yield min(side * low, side * high), max(side * low, side * high)


def _spots(cell: ProductCell, weight: Weight, integers: bool, depth: int) -> list[roots.Bracket]:
    """Stretches of the cell, on one of which |poly|·weight is as large as anywhere."""
    if (rate := exact.rational(weight.rate)) is None:
        raise Unsupported("the rate of the weight must be rational")
    ends = [end for end in (cell.low, cell.high) if end is not None]
    degree = cell.outer.degree() + cell.inner.degree()
    if weight.power == 0 and (cell.outer * cell.inner).degree() > 0 and len(ends) < 2:
        raise Unsupported("a polynomial is not bounded on an unbounded set")
    if integers and len(ends) == 2 and ends[1] - ends[0] <= degree**2:
        spots = [(ends[0], ends[1])]
    else:
        width = fmpq(1) if integers and weight.power.q == 1 else fmpq(1, 2**depth)
        spots = [*_turns(cell, rate, weight.power, width), *((y, y) for y in ends or [fmpq(0)])]
    if not integers:
        return spots
    near = [((a + weight.centre).ceil() - 1, (b + weight.centre).floor() + 1) for a, b in spots]
    limits.spend(sum(5 * (last - first) for first, last in near))
    places = [j - weight.centre for first, last in near for j in range(first, last + 1)]
    return [(y, y) for y in places if within(y, cell.low, cell.high)]


def peaks(sup: Bind, piece: sets.Piece, depth: int) -> Iterator[tuple[fmpq, balls.Ball]]:
    """Places in or beside the piece, and balls, the highest of which holds a bound for |f|.

    f is a piecewise polynomial times a weight. Between kinks, zeros and turning points, which are
    found to 2^-depth, |f| is monotone. Towards infinity it is constant or tends to 0.
    """
    bits = balls.bits()
    span = sets.rounded(piece.low, balls.lower, bits), sets.rounded(piece.high, balls.upper, bits)
    factor, weight, cells = read_cells(sup.body, sup.variable, [span])
    scale = constants.enclose(op("*", factor, weight.scale), bits)
    rate, power = constants.enclose(weight.rate, bits), balls.ball(weight.power)
    for cell in cells:
        for x in (end + weight.centre for end in (cell.low, cell.high) if end is not None):
            if x.q == 1 or not piece.integers:
                yield x, abs(balls.ball(constants.value(sup.body, {sup.variable: x})))
        spots = _spots(cell, weight, piece.integers, limits.cap("precision", max(depth, 0)))
        for (low, high), value in zip(
            spots, weight_moments.values(cell.outer * cell.inner, spots), strict=True
        ):
            if weight.power != 0:
                distance = balls.ball(min(abs(low), abs(high)))
                value *= balls.apply("exp", [-rate * balls.apply("^", [distance, power])])
            yield low + weight.centre, abs(scale * value)


def _holds_stretch(piece: sets.Piece, low: Node, high: Node) -> bool:
    if piece.integers and low not in INFINITIES and high not in INFINITIES:
        return False
    first, last = piece.low or MINUS_INFINITY, piece.high or INFINITY
    return compare(first, low) <= 0 and compare(low, high) < 0 and compare(high, last) <= 0


def limit(sup: Bind, end: Node, start: fmpq, value: Node, count: int) -> Node:
    """Return `value`, which may be infinite, if f tends to it from `start` towards `end`."""
    side = 1 if compare(end, node(start)) > 0 else -1
    if not any(
        _holds_stretch(each, *(node(start), end)[::side]) for each in sets.pieces(sup.domain)
    ):
        raise Rejected("the stretch from start to towards must lie in the set of the sup")
    with balls.precision(LIMIT_BITS, count + 2):
        excess = sup.body if value == INFINITY else minus(sup.body, value)
        function = CellFunction(Bind("sup", sup.variable, sup.domain, excess))
        cell, term, _ = function.beside(mark(end), side, start, count)
        scales = list(cell.germ(term))
        # A term that is at most a constant times 1/L vanishes, and one that is at least L does not.
        if value != INFINITY:
            cell.folded([(scale, fmpq(1)) for scale in scales], Scale(logs=-1))
        elif cell.signs(term) == {1}:
            cell.bound(Scale(logs=1).times(scales[0], -1))
        else:
            raise Rejected("the expression is not shown to be positive on the way")
    return value


def extremes(sup: Bind, fields: Fields, context: Context) -> Range:
    """The value `at` a point is a lower bound, and so is a `limit`.

    With `bits` the peaks give an upper bound. Otherwise f is at most `high` `everywhere`, or at
    least is `defined` there.
    """
    pieces = sets.pieces(sup.domain)
    if any(piece.is_empty() for piece in pieces):
        raise Rejected("the set of the sup, or a part of it, is empty")
    low: Node = MINUS_INFINITY
    high: Node = INFINITY
    if fields.has("at"):
        point = fields.expression("at")
        low = substitute(sup.body, sup.variable, point)
        constants.enclose(op("max", point, low), 8)  # raises if either is undefined
        if not sets.contains(sup.domain, point):
            raise Rejected(f"the point {brief(point)} is not in the set of the sup")
    elif fields.has("start"):
        start = fields.rational("start")
        end: Node = INFINITY if start > 0 else MINUS_INFINITY
        end = fields.expression("towards") if fields.has("towards") else end
        value = fields.expression("limit") if fields.has("limit") else INFINITY
        low = limit(sup, end, start, value, max(fields.integer("terms"), 1))
    if fields.has("bits"):
        with balls.precision(fields.integer("bits")):
            found = [peak for each in pieces for peak in peaks(sup, each, fields.integer("depth"))]
            high = node(max(balls.upper(value) for _, value in found))
    elif fields.has("high"):
        high = fields.expression("high")
        context.owe(everywhere(sup, op("<=", sup.body, high)), fields.step("everywhere"))
    else:
        context.owe(everywhere(sup, op(">=", op("abs", sup.body), 0)), fields.step("defined"))
    return low, high


def everywhere(quantity: Bind, formula: Node) -> Bind:
    return Bind("forall", quantity.variable, quantity.domain, formula)
