"""A formula in one variable holds on a set if it holds on cells that cover the set."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from flint import fmpq

from polycert_checker import limits
from polycert_checker.enclosures import intervals
from polycert_checker.enclosures.asymptotics import Germs
from polycert_checker.enclosures.taylor import Taylor
from polycert_checker.enclosures.terms import Terms
from polycert_checker.errors import Rejected, Unsupported
from polycert_checker.fields import Fields
from polycert_checker.forms import sets
from polycert_checker.forms.truth import holds_at
from polycert_checker.kernel import Context
from polycert_checker.messages import brief
from polycert_checker.numbers import balls, constants
from polycert_checker.rules.reals.cell_signs import Goal, Judge, Method, in_form, read_goal
from polycert_grammar.tree import Bind, Node, Number, Step, bound_names, minus, substitute


class CoverCell(NamedTuple):
    """How to treat the stretch from `low` to `high`, where None is infinite."""

    method: str
    low: Node | None
    high: Node | None
    bits: int = 64
    order: int = 0
    end: int = 0
    form: str = ""
    cuts: Sequence[fmpq] = ()

    def anchor(self) -> Node | None:
        """The end that the method leaves out."""
        if self.end == 0 or self.method == "tail":
            return None
        return self.low if self.end < 0 else self.high

    def ends(self) -> intervals.Interval:
        low = -intervals.INFINITE if self.low is None else constants.value(self.low)
        high = intervals.INFINITE if self.high is None else constants.value(self.high)
        return intervals.Interval(low, high)

    def inside(self, ends: intervals.Interval) -> fmpq:
        low, high = ends
        if self.low is None:
            low = fmpq(-1) if self.high is None else high - high * high - 1
        if self.high is None:
            high = low + low * low + 1
        point = balls.midpoint(balls.ball((low + high) / 2))
        if not (low < point < high or low == high):
            raise Rejected("the ends of the cell must be told apart, and in rising order")
        return low if isinstance(low, fmpq) and low == high else point

    def place(self) -> str:
        low = "-inf" if self.low is None else brief(self.low)
        return f"from {low} to {'inf' if self.high is None else brief(self.high)}"


class Statement:
    """A claim `forall x in SET: formula`."""

    def __init__(self, claim: Node) -> None:
        if not (isinstance(claim, Bind) and claim.head == "forall"):
            raise Unsupported("the claim must start with `forall`")
        self.variable, self.formula = claim.variable, claim.body
        self.pieces = [_tight(piece) for piece in sets.pieces(claim.domain) if not piece.is_empty()]
        self._goals: dict[str, Goal] = {}
        self._blocks: constants.Blocks = {}

    @cached_property
    def _reading(self) -> tuple[Terms, Goal]:
        """The check of a fresh proof reads what its search read."""
        if bound_names(self.formula):  # a sum that is written out may be too large to keep
            return read_goal(self.formula, self.variable)
        terms, goal = limits.recall(read_goal, self.formula, self.variable)
        return terms.copy(), goal

    @property
    def terms(self) -> Terms:
        return self._reading[0]

    def goal(self, form: str = "") -> Goal:
        if form not in self._goals:
            terms, plain = self._reading
            self._goals[form] = in_form(plain, terms, form) if form else plain
        return self._goals[form]

    def holds_at(self, point: Node, max_bits: int | None = None) -> bool:
        if isinstance(point, Number):
            return holds_at(self.formula, {self.variable: point.value}, max_bits, self._blocks)
        return holds_at(substitute(self.formula, self.variable, point), max_bits=max_bits)

    def shows(self, cell: CoverCell) -> bool:
        """Whether the cell's method shows the formula on it, less any end that it leaves out."""
        with balls.precision(cell.bits, cell.order + 2):
            ends = cell.ends()
            judge = Judge(self.terms, self._method(cell, *ends), cell.inside(ends))
            return judge.holds(self.goal(cell.form))

    def _method(self, cell: CoverCell, low: intervals.End, high: intervals.End) -> Method:
        if cell.method == "range" and cell.end == 0:
            return intervals.Ranges(low, high)
        if cell.method == "taylor" and cell.low is not None and cell.high is not None:
            return Taylor(self.terms, low, high, cell.end, cell.cuts)
        if cell.method == "tail" and cell.end != 0:
            width = cell.end / balls.ball(low if cell.end > 0 else high)
            return Germs(self.terms, None, cell.end, width, cell.order)
        if cell.method != "limit" or (anchor := cell.anchor()) is None:
            raise Rejected(
                "a cell is `points`, `range`, a bounded `taylor`, `limit` at a finite end, "
                "or `tail` towards an end"
            )
        width = balls.ball(high - low)
        return Germs(self.terms, self.terms.read(anchor, {}), cell.end, width, cell.order)

    def require(self, cell: CoverCell, piece: sets.Piece) -> None:
        points: Sequence[Node] = []
        if cell.method == "points":
            points = _points(cell, piece)
        elif not self.shows(cell):
            raise Rejected("the enclosures do not show the relation")
        elif (anchor := cell.anchor()) is not None and piece.contains(anchor):
            points = [anchor]
        for point in points:
            if not self.holds_at(point):
                raise Rejected(f"the claim fails at {self.variable} = {brief(point)}")


def _tight(piece: sets.Piece) -> sets.Piece:
    """The piece, with integer numerals for its ends if it is a range of integers."""
    if not piece.integers:
        return piece
    low, high = (None if end is None else Number(end) for end in piece.integer_span())
    return piece._replace(low=low, high=high)


def _points(cell: CoverCell, piece: sets.Piece) -> list[Node]:
    if piece.integers and isinstance(cell.low, Number) and isinstance(cell.high, Number):
        limits.spend(50 * abs(cell.high.value - cell.low.value).p)
        return [Number(fmpq(j)) for j in range(int(cell.low.value), int(cell.high.value) + 1)]
    if cell.low is None or cell.high is None or constants.sign(minus(cell.high, cell.low)) != 0:
        raise Rejected("`points` needs finitely many points")
    return [cell.low]


def _read(step: Step, low: Node | None, piece: sets.Piece) -> CoverCell:
    fields, high = Fields(step.fields), piece.high
    if fields.has("to"):
        high = Number(fmpq(fields.integer("to"))) if piece.integers else fields.expression("to")
    given = {key: fields.integer(key) for key in ("bits", "order", "end") if fields.has(key)}
    form = next((key for key in ("logs", "cleared") if fields.has(key) and fields.integer(key)), "")
    bits, order, end = given.get("bits", 64), given.get("order", 0), given.get("end", 0)
    cuts = fields.rationals("cuts") if fields.has("cuts") else []
    fields.finish()
    if order < 0 or abs(end) > 1 or any(abs(cut) > 1 for cut in cuts):
        raise Rejected("order must not be negative, and end and cuts must lie from -1 to 1")
    return CoverCell(step.rule, low, high, bits, order, end, form, cuts)


def cells(claim: Node, fields: Fields, context: Context) -> None:
    """forall x in SET: the formula is defined and true on each cell, and the cells cover the set.

    Each piece of the set takes cells from the list `cover`. The first starts at the piece's lower
    end, each runs up to its `to`, where the next starts, and one without `to` ends the piece.
    """
    statement, steps = Statement(claim), iter(fields.steps("cover"))
    for piece in statement.pieces:
        low = piece.low
        for step in steps:
            cell = _read(step, low, piece)
            try:
                statement.require(cell, piece)
            except Rejected as failure:
                raise Rejected(f"{failure}, on the cell {cell.place()}") from None
            if "to" not in step.fields:
                break
            low = cell.high
            if piece.integers and isinstance(low, Number):
                low = Number(low.value + 1)
        else:
            raise Rejected("the cells stop short of the end of the set")
    if next(steps, None) is not None:
        raise Rejected("there are cells beyond the end of the set")
