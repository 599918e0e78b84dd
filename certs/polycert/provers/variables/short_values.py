"""From a point that a search found to exact values, as short as they can be made."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from flint import arb, fmpq

from polycert.numerics.rounding import as_rational, simplest, to_digits, to_multiple
from polycert.provers.variables.charts import Chart
from polycert.search import put
from polycert_checker.errors import Rejected
from polycert_checker.numbers import balls, constants
from polycert_grammar.tree import Node, Number, Op, free_names, node, op

Point = dict[str, Node]
_DIGITS = (1, 2, 3, 4, 5, 6, 8, 10, 13, 17, 24, 36, 56)
_NEUTRAL = {"+": 0, "*": 1, "/": 1}
_PLAIN = [*map(fmpq, (0, 1, 2, -1, 3, 10, 100, 1000)), *(fmpq(1, q) for q in (2, 10, 100, 1000))]


def folded(tree: Node) -> Node:
    """With each rational part worked out."""
    with suppress(Rejected):
        if not free_names(tree) and (value := constants.rational(tree)) is not None:
            return Number(value)
    if not isinstance(tree, Op):
        return tree
    parts = [folded(part) for part in tree.args]
    if tree.head in _NEUTRAL:
        parts = [parts[0]] * (tree.head == "/") + [
            part for part in parts[tree.head == "/" :] if part != node(_NEUTRAL[tree.head])
        ]
    match tree.head, parts:
        case ("+" | "*" | "/", [only]) | ("neg", [Op("neg", (only,))]):
            return only
    return Op(tree.head, tuple(parts))


def seems_met(chart: Chart, values: Sequence[arb]) -> bool:
    missed, shortfalls = chart.shortfalls(chart.of(values))
    return not missed and shortfalls[0] <= 0


def roundings(chart: Chart, point: Sequence[arb], roam: bool = True) -> Iterator[list[arb]]:
    """Values of the free variables that seem to do, the shortest first.

    They are near the point's, unless they may `roam` to plainer ones.
    """
    exact = [as_rational(value) for value in point[: len(chart.axes)]]
    for digits in _DIGITS:
        unit = fmpq(1, 10**digits)
        for rounded in (
            [to_multiple(x, 10 * unit) for x in exact],
            [to_digits(x, digits) for x in exact],
            [simplest(x - unit, x + unit) for x in exact],
        ):
            if seems_met(chart, values := _within(chart, rounded)):
                yield _one_by_one(chart, values) if roam else values
                break
        else:  # a lone point of contact often has rational squares
            squares = [simplest(x * x - unit, x * x + unit) for x in exact]
            roots = [
                arb(y).sqrt() * (1 if x > 0 else -1) for x, y in zip(exact, squares, strict=True)
            ]
            if all(100 * y.q**2 * unit < 1 for y in squares) and seems_met(chart, roots):
                yield roots
    if seems_met(chart, point):
        yield _one_by_one(chart, list(point[: len(chart.axes)]))


def _within(chart: Chart, rounded: list[fmpq]) -> list[arb]:
    """A value that rounding took past an end is moved to that end."""
    values: list[arb] = []
    for axis, value in zip(chart.axes, map(arb, rounded), strict=True):
        low, high = axis.ends(values)
        value = low if low is not None and value < low else value
        values.append(high if high is not None and value > high else value)
    return values


def _one_by_one(chart: Chart, values: list[arb]) -> list[arb]:
    """Each value in turn becomes a plain one, or loses digits, if the others allow it."""
    for place in range(len(values)):
        value = short(values[place])
        shorter = [*_PLAIN, *(to_digits(value, digits) for digits in _DIGITS)]
        for other in shorter:
            trial = [*values[:place], arb(other), *values[place + 1 :]]
            if other.height_bits() < value.height_bits() and seems_met(chart, trial):
                values = trial
                break
    return values


def short(value: arb) -> fmpq:
    """The simplest rational that the ball could stand for."""
    return simplest(balls.lower(value), balls.upper(value))


def exact_point(chart: Chart, values: Sequence[arb]) -> Point:
    """A value that seems to be a closed end of its set is that end, which may be irrational."""
    point: Point = {}
    for name, axis, value in zip(chart.free, chart.axes, values, strict=False):
        piece, number, square = axis.piece, short(value), short(value * value)
        point[name] = Number(number)
        if 2 * square.height_bits() < number.height_bits():
            root = op("sqrt", square)
            point[name] = root if number > 0 else op("neg", root)
        for end, near in zip(piece[:2], axis.ends(values), strict=True):
            if end is not None and near is not None and near.overlaps(value) and not piece.integers:
                point[name] = folded(put(end, point))
    return point | {name: folded(put(value, point)) for name, value in chart.solved.items()}
