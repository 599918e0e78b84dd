"""Events as plain formulas, and the points at which one about a single variable may turn."""

from itertools import pairwise

from flint import fmpq

from polycert_checker.errors import Undecided
from polycert_checker.forms import piecewise, sets
from polycert_checker.forms.truth import holds_at
from polycert_checker.formulas import SIGNS, normal_form
from polycert_checker.numbers import balls, roots
from polycert_checker.rules.tails.events import read_event
from polycert_grammar.tree import Name, Node, Op, children, minus, op

Run = tuple[int, int | None]


def plain(event: Node) -> Node:
    """Relations to 0, joined by `and` and `or`, with no `in`, `%` or `not`."""
    return normal_form(_spelled_out(event))


def _spelled_out(tree: Node) -> Node:
    if isinstance(tree, Op) and tree.head == "in":
        tree = op("and", *sets.membership(*tree.args))
    if not isinstance(tree, Op):
        return tree
    parts = [_spelled_out(part) for part in tree.args]
    if tree.head == "%":
        return minus(parts[0], op("*", parts[1], op("floor", op("/", *parts))))
    return op(tree.head, minus(*parts), 0) if tree.head in SIGNS else op(tree.head, *parts)


def brackets(event: Node, variable: str) -> list[tuple[fmpq, fmpq]]:
    """Short closed intervals, between which a plain event keeps its truth on the integers, and
    also on the other numbers."""
    if not (isinstance(event, Op) and event.head in SIGNS):
        return [bracket for part in children(event) for bracket in brackets(part, variable)]
    if event.args[0] == minus(Name(variable), op("floor", Name(variable))) and event.head in (
        "==",
        "!=",
    ):
        return []
    if (pieces := piecewise.stretches(event.args[0], variable)) is None:
        return _irrational_brackets(event, variable)
    found = [(piece.low, piece.low) for piece in pieces if piece.low is not None]
    for low, high, poly in pieces:
        if poly.degree() == 1:
            found += [(root := -poly[0] / poly[1], root)] * piecewise.within(root, low, high)
        elif poly.degree() > 1:
            simple, width = roots.squarefree(poly), fmpq(1, 4 ** balls.bits())
            found += [
                roots.refine(simple, each, width) for each in roots.isolate(simple, low, high)
            ]
    return found


def _irrational_brackets(relation: Op, variable: str) -> list[tuple[fmpq, fmpq]]:
    found, pending = [], [read_event(relation, variable)]
    for part in pending:
        if part.head in (">=", ">"):
            ends = [
                sets.rounded(part.args[0], way, 2 * balls.bits())
                for way in (balls.lower, balls.upper)
            ]
            found.append((ends[0] or fmpq(0), ends[1] or fmpq(0)))
        elif part.head == "positive":
            raise Undecided("the ends of this event are not known")
        else:
            pending += [each for each in part.args if isinstance(each, Op)]
    return found


def runs(event: Node, variable: str, first: int, last: int | None) -> list[tuple[Run, bool]]:
    """first..last in stretches, with the truth of a plain event, which alternates, on each."""
    starts = {first}
    for low, high in brackets(event, variable):
        if not high - low < 1:
            raise Undecided("the end of an event is not known to within 1")
        starts |= {int(low.ceil()), int(high.floor()) + 1}
    truths: dict[int, bool] = {}
    previous = None
    for start in sorted(j for j in starts if first <= j and (last is None or j <= last)):
        if (truth := holds_at(event, {variable: fmpq(start)})) != previous:
            truths[start] = previous = truth
    ends = [*(start - 1 for start in list(truths)[1:]), last]
    return [((start, end), truths[start]) for start, end in zip(truths, ends, strict=True)]


def spans(event: Node, variable: str) -> list[tuple[sets.Span, bool]]:
    """Open intervals on one side of 0, which hold a plain event but for a countable set. Each
    comes with whether it is certain to lie within the event."""
    doubtful, found = brackets(event, variable), []
    points = sorted({fmpq(0), *(end for bracket in doubtful for end in bracket)})
    for low, high in pairwise([None, *points, None]):
        if (point := piecewise.inside(low, high)).q == 1:
            point += fmpq(1, 2) if high is None else min(high - point, fmpq(1)) / 2
        is_certain = not any(start < point < end for start, end in doubtful)
        if not is_certain or holds_at(event, {variable: point}):
            found.append(((low, high), is_certain))
    return found
