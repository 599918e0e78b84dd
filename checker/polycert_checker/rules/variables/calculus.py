"""The rules that follow the last variable along its set, and the comparison of logarithms."""

from typing import NamedTuple

from polycert_checker.errors import Rejected, Unsupported
from polycert_checker.forms import scopes, sets
from polycert_checker.forms.derivatives import continuity, derivative
from polycert_checker.forms.scopes import Variable
from polycert_checker.formulas import SIGNS, canonical, integrality
from polycert_checker.kernel import Fields, Scoped, under_variables
from polycert_checker.numbers import functions, patterns
from polycert_grammar.tree import Name, Node, Number, Op, minus, node, op, substitute


class Line(NamedTuple):
    """The last variable with its one interval or range, and the variables before it."""

    name: str
    piece: sets.Piece
    outer: Scoped

    def on(self, piece: sets.Piece) -> Scoped:
        variable = Variable(self.name, sets.set_node(piece))
        return self.outer._replace(scope=(*self.outer.scope, variable))


def _line(scoped: Scoped, integers: bool | None = False) -> Line:
    if not scoped.scope or scoped.scope[-1].where:
        raise Unsupported("the claim must have a last variable, with no hypothesis after it")
    name, domain, _ = scoped.scope[-1]
    piece, *others = sets.pieces(domain)
    if others:
        raise Unsupported("the set of the last variable must not be a union")
    if integers is not None and piece.integers != integers:
        raise Unsupported(f"the last variable must be {'an integer' if integers else 'real'}")
    return Line(name, piece, scoped._replace(scope=scoped.scope[:-1]))


def moved(end: Node, count: int) -> Node:
    if isinstance(end, Number):
        return node(end.value + count)
    return op("+", end, count) if count > 0 else minus(end, -count)


def _gap(body: Node) -> tuple[Node, str]:
    """The inequality as f >= 0 or f > 0."""
    match body:
        case Op("<=" | "<" as head, (small, large)) | Op(">=" | ">" as head, (large, small)):
            return large if small == node(0) else minus(large, small), head.replace("<", ">")
    raise Unsupported("the body must be one inequality")


def _require_continuous(gap: Node, line: Line, piece: sets.Piece) -> None:
    scoped = line.on(piece)
    # Under abs, an infinite side is undefined.
    scoped.context.require_defined(scopes.close(scoped.scope, op(">=", op("abs", gap), 0)))
    for condition in continuity(gap, line.name):
        scoped.need(condition, "continuity")


@under_variables
def monotone(body: Node, fields: Fields, scoped: Scoped) -> None:
    """A continuous function that falls up to a point, and rises from there, is least there."""
    line, (gap, relation) = _line(scoped), _gap(body)
    piece, slope = line.piece, derivative(gap, line.name)
    least = fields.expression("least", *line.outer.names)
    line.outer.need(op(">=", op("abs", least), 0), "the point `least`")
    is_low = piece.low is not None and canonical(least) == canonical(piece.low)
    is_high = not is_low and piece.high is not None and canonical(least) == canonical(piece.high)
    if not (is_low or is_high):
        for condition in piece.bounds(least):
            line.outer.need(condition, "the point `least`")
    whole = piece._replace(
        low_open=piece.low_open and not is_low, high_open=piece.high_open and not is_high
    )
    _require_continuous(gap, line, whole)
    # If the point is left out of the set, a strict inequality comes from a strict slope.
    at_point, of_slope = (relation, ">=") if whole == piece else (">=", relation)
    line.outer.owe(op(at_point, substitute(gap, line.name, least), 0), fields.step("there"))
    inside = piece._replace(low_open=True, high_open=True)
    if not is_low:
        below = line.on(inside._replace(high=least))
        below.owe(op(of_slope, 0, slope), fields.step("falling"))
    if not is_high:
        above = line.on(inside._replace(low=least))
        above.owe(op(of_slope, slope, 0), fields.step("rising"))


@under_variables
def concave(body: Node, fields: Fields, scoped: Scoped) -> None:
    """A concave function on a closed interval is least at an end."""
    line, (gap, relation) = _line(scoped), _gap(body)
    piece, slope = line.piece, derivative(gap, line.name)
    if piece.low is None or piece.high is None:
        raise Rejected("the interval must have two finite ends")
    _require_continuous(gap, line, piece._replace(low_open=False, high_open=False))
    for key, end in (("low", piece.low), ("high", piece.high)):
        line.outer.owe(op(relation, substitute(gap, line.name, end), 0), fields.step(key))
    inside = line.on(piece._replace(low_open=True, high_open=True))
    inside.context.require_defined(scopes.close(inside.scope, op(">=", slope, 0)))
    inside.owe(op(">=", 0, derivative(slope, line.name)), fields.step("bending"))


@under_variables
def ends(body: Node, fields: Fields, scoped: Scoped) -> None:
    """What holds at an end of a set, and on the rest of it, holds all over it."""
    line = _line(scoped, integers=None)
    rest = line.piece
    for key, end, inward in (("low", rest.low, 1), ("high", rest.high, -1)):
        if not fields.has(key):
            continue
        if end is None:
            raise Rejected(f"the set has no {key} end")
        line.outer.owe(substitute(body, line.name, end), fields.step(key))
        if rest.integers:
            line.outer.need(integrality(end), "an end of the range")
        inner = moved(end, inward) if rest.integers else end
        if key == "low":
            rest = rest._replace(low=inner, low_open=not rest.integers)
        else:
            rest = rest._replace(high=inner, high_open=not rest.integers)
    line.on(rest).owe(body, fields.step("rest"))


@under_variables
def induction(body: Node, fields: Fields, scoped: Scoped) -> None:
    """What holds at the first integer of a range, and passes to the next, holds all over it."""
    name, piece, outer = line = _line(scoped, integers=True)
    if piece.low is None:
        raise Rejected("the range must have a first integer")
    outer.need(integrality(piece.low), "the start of the range")
    outer.owe(substitute(body, name, piece.low), fields.step("first"))
    earlier = line.on(piece._replace(high=piece.high and moved(piece.high, -1)))
    following = substitute(body, name, op("+", Name(name), 1))
    earlier.owe(op("implies", body, following), fields.step("next"))


@under_variables
def logarithms(body: Node, fields: Fields, scoped: Scoped) -> None:
    """Positive numbers compare as their logarithms do."""
    if not (isinstance(body, Op) and body.head in SIGNS):
        raise Unsupported("the body must be one comparison")
    scoped.owe(op(body.head, *map(logarithm, body.args)), fields.step("by"))


def logarithm(tree: Node) -> Node:
    """Wherever this and the tree are defined, the tree is positive and has this logarithm."""
    match tree:
        case Op("*", factors):
            return op("+", *map(logarithm, factors))
        case Op("/", (above, below)):
            return minus(logarithm(above), logarithm(below))
        case Op("^", (base, exponent)):
            return op("*", exponent, logarithm(base))
        case Op("sqrt", (square,)):
            return op("/", logarithm(square), 2)
        case Op("e"):
            return node(1)
        case Op(head, parts) if head in functions.TABLE and functions.TABLE[head].logarithm:
            return patterns.filled(patterns.expression(functions.TABLE[head].logarithm), parts)
    return op("log", tree)
