"""Claims that hold with room to spare, by a tree of boxes."""

from collections.abc import Iterator, Sequence
from enum import IntEnum
from typing import NamedTuple

from flint import fmpq

from polycert_checker import limits
from polycert_checker.enclosures.boxes import JUMPS, Box, Functions
from polycert_checker.enclosures.intervals import End, is_finite
from polycert_checker.enclosures.terms import Term
from polycert_checker.errors import Rejected, Undecided, Unsupported
from polycert_checker.forms import scopes, sets
from polycert_checker.forms.evident import conjuncts
from polycert_checker.forms.scopes import Scope
from polycert_checker.formulas import negate
from polycert_checker.kernel import Fields, Scoped, under_variables
from polycert_checker.numbers import balls, constants
from polycert_grammar.tree import Name, Node, Op, free_names, minus, op


class Move(IntEnum):
    """The last digit of a code in the tree. The digits before it give a place, counted from 0."""

    RANGE = 0
    EXACT = 1
    SLOPES = 2
    CURVATURE = 3
    HALVE = 4
    RISING = 5
    FALLING = 6
    CONCAVE = 7
    PICK = 8
    WEIGH = 9


class Gap(NamedTuple):
    """It stands for a formula that holds where it is positive, or also 0 if it is not strict."""

    tree: Node
    is_strict: bool


class Target(NamedTuple):
    """One gap, to be bounded from below all over the box `root`."""

    gap: Gap
    term: Term
    root: Box
    is_continuous: bool

    def is_met_by(self, bound: End) -> bool:
        return bound > 0 if self.gap.is_strict else bound >= 0

    def faces(self, box: Box, place: int, sides: Sequence[int], strictly: bool) -> list[Box]:
        """The faces on these sides, less those inside the root if no minimum can lie on them."""
        ends, outer = box.ends(place), self.root.spans[place]
        kept = [s for s in sides if ends[s] == outer[s] or not (strictly and self.is_continuous)]
        return [box.having(place, (ends[side], ends[side])) for side in kept]


def gaps(formula: Node) -> list[Gap]:
    """The formula holds wherever one of these gaps does."""
    match formula:
        case Op("<=" | "<" as head, (small, large)) | Op(">=" | ">" as head, (large, small)):
            return [Gap(minus(large, small), "=" not in head)]
        case Op("==", sides):
            return [Gap(op("neg", op("abs", minus(*sides))), False)]
        case Op("!=", sides):
            return gaps(op("or", Op("<", sides), Op(">", sides)))
        case Op("or", parts):
            return [gap for part in parts for gap in gaps(part)]
        case Op("and", parts):
            return [_extreme("min", [_extreme("max", gaps(part)) for part in parts])]
    raise Unsupported("expected comparisons joined by `and` and `or`")


def _extreme(head: str, parts: list[Gap]) -> Gap:
    tree = op(head, *[part.tree for part in parts]) if parts[1:] else parts[0].tree
    return Gap(tree, any(part.is_strict for part in parts))


class Region:
    """A box around a scope, and the gaps of which one must hold at each point of the scope."""

    def __init__(self, scope: Scope, body: Node) -> None:
        self.functions = Functions([variable.name for variable in scope])
        self.box, self.integers = Box(self.functions, [(None, None)] * len(scope)), list[bool]()
        assumed = [part for each in scopes.hypotheses(scope) for part in conjuncts(each)]
        for place, (name, domain, _) in enumerate(scope):
            pieces = sets.pieces(domain)
            self.integers.append(all(piece.integers for piece in pieces))
            low = self._outermost([piece.low for piece in pieces], 0)
            high = self._outermost([piece.high for piece in pieces], 1)
            if low is not None and high is not None and low > high:
                raise Rejected(f"the set of {name} is empty")
            self.box = self.box.having(place, (low, high))
            within = [piece.bounds(Name(name)) for piece in pieces]
            if pieces[1:] and all(within):
                assumed.append(op("or", *[op("and", *bounds) for bounds in within]))
            elif not pieces[1:] and free_names(domain):
                assumed += within[0]
        self.gaps = gaps(op("or", body, *map(negate, assumed)))
        self.terms = [self.functions.term(gap.tree) for gap in self.gaps]

    def _outermost(self, ends: list[Node | None], side: int) -> fmpq | None:
        found = []
        for end in ends:
            if end is None:
                return None
            if not is_finite(bound := self.box.exact_range(self.functions.term(end), {})[side]):
                return None
            found.append(
                bound if isinstance(bound, fmpq) else (balls.lower, balls.upper)[side](bound)
            )
        extreme = max(found) if side else min(found)
        return fmpq(extreme.floor() if side else extreme.ceil()) if self.integers[-1] else extreme

    def halves(self, box: Box, place: int, as_integer: bool) -> list[Box]:
        low, high = box.spans[place]
        if low is None:
            cut = fmpq(0) if high is None else high - max(abs(high), fmpq(1))
        else:
            cut = low + max(abs(low), fmpq(1)) if high is None else (low + high) / 2
        limits.spend(limits.cap("precision", cut.height_bits()) // 16)
        below, above = (fmpq(cut.floor()), fmpq(cut.floor() + 1)) if as_integer else (cut, cut)
        return [box.having(place, (low, below)), box.having(place, (above, high))]

    def target(self, box: Box, weights: Sequence[fmpq]) -> Target:
        """If a sum of gaps with positive weights holds, one of them does."""
        limits.spend(len(weights))
        if min(weights) < 0 or not (used := [k for k, weight in enumerate(weights) if weight > 0]):
            raise Rejected("the weights must not be negative, nor all zero")
        terms = self.functions
        tree = op("+", *[op("*", weights[k], self.gaps[k].tree) for k in used])
        term = terms.make(
            "+", *[terms.times(self.terms[k], terms.number(weights[k])) for k in used]
        )
        is_continuous = box.is_bounded() and not any(_may_jump(part, box) for part in term.parts())
        is_strict = all(self.gaps[k].is_strict for k in used)
        return Target(Gap(tree, is_strict), term, box, is_continuous)


def _may_jump(term: Term, box: Box) -> bool:
    """Besides the jumps, only u^v and xlogy(v, u) are not continuous, at u = v = 0."""
    if term.head == "xlogy" or (term.head == "^" and term.args[1].constant is None):
        try:
            return not box.range(term.args[term.head == "xlogy"])[0] > 0
        except Undecided:
            return True
    return term.head in JUMPS


def exact_bound(box: Box, target: Target) -> End:
    """At a single point it is just the sign."""
    if box.free:
        return box.exact_range(target.term, {}).low
    point = {name: box.ends(place)[0] for place, name in enumerate(box.functions.names)}
    return fmpq(constants.sign(target.gap.tree, point, balls.bits() * 4))


def _taken(numbers: Iterator[fmpq], count: int) -> list[fmpq]:
    try:
        return [next(numbers) for _ in range(count)]
    except StopIteration:
        raise Rejected("the tree ends too soon") from None


def _narrowed(box: Box, target: Target, move: Move, place: int) -> list[Box]:
    """The faces to which a sign of the slope, or concavity, moves the minimum."""
    if move == Move.CONCAVE:
        sign, sides = -box.bend(target.term, place, place)[1], [0, 1]
    else:
        least, most = box.slope(target.term, place)
        sign, sides = (least, [0]) if move == Move.RISING else (-most, [1])
    if not sign >= 0:
        raise Rejected(f"{move.name.lower()} in {box.functions.names[place]} is not shown")
    return target.faces(box, place, sides, strictly=sign > 0)


def _bound(box: Box, target: Target, move: Move, numbers: Iterator[fmpq]) -> End:
    if move == Move.CURVATURE:
        point, shifts = _taken(numbers, len(box.free)), _taken(numbers, len(box.free))
        return box.by_curvature(target.term, point, shifts)
    if move == Move.SLOPES:
        return box.by_slopes(target.term)
    return exact_bound(box, target) if move == Move.EXACT else box.range(target.term)[0]


@under_variables
def box(body: Node, fields: Fields, scoped: Scoped) -> None:
    """The claim holds on each leaf of a `tree` of boxes, by enclosures with `bits` bits."""
    numbers = iter(fields.rationals("tree"))
    with balls.precision(fields.integer("bits")):
        region = Region(scoped.scope, body)
        pending: list[tuple[Box, Target | None]] = [(region.box, None)]
        while pending:
            (part, target), [code] = pending.pop(), _taken(numbers, 1)
            if code.q != 1 or code < 0:
                raise Rejected("a code of the tree must be a natural number")
            place, move = int(code) // 10, Move(int(code) % 10)
            is_about_variable = Move.HALVE <= move <= Move.CONCAVE
            if place not in (part.free if is_about_variable else [0]) and move != Move.PICK:
                raise Rejected(f"the code {code} names no variable that is free in its box")
            if move == Move.HALVE:
                halves = region.halves(part, place, target is None and region.integers[place])
                pending += [(half, target) for half in reversed(halves)]
            elif (target is None) != (move >= Move.PICK):
                raise Rejected("each path of the tree must pick or weigh gaps once, before a bound")
            elif target is None:
                alone = [fmpq(index == place) for index in range(len(region.gaps))]
                weights = alone if move == Move.PICK else _taken(numbers, len(alone))
                pending.append((part, region.target(part, weights)))
            elif is_about_variable:
                pending += [(face, target) for face in _narrowed(part, target, move, place)[::-1]]
            elif not target.is_met_by(_bound(part, target, move, numbers)):
                raise Rejected(f"the bound by {move.name.lower()} is too low on a box")
    if next(numbers, None) is not None:
        raise Rejected("the tree goes on after its last leaf")
