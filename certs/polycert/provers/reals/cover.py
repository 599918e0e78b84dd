"""The search for cells that cover a set, widest first so that counterexamples turn up early."""

from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from flint import fmpq

from polycert.numerics.rounding import ball_exponent, exponent
from polycert.provers.reals.end_cells import EndPlanner, holds
from polycert.provers.reals.extremes import span
from polycert.provers.reals.sampling import relations
from polycert.provers.reals.split_points import BITS, Counterexample, PointInspector, SplitPoint
from polycert.provers.reals.taylor_cuts import CuttingTaylor, TaylorMiss
from polycert.search import Field, Unproved, step
from polycert_checker.enclosures.terms import Term
from polycert_checker.errors import Rejected, Undefined, Unsupported
from polycert_checker.forms import sets
from polycert_checker.numbers import balls
from polycert_checker.numbers.functions import GAMMAS, STEEP
from polycert_checker.rules.reals.cell_signs import Judge
from polycert_checker.rules.reals.cells import CoverCell, Statement
from polycert_grammar.numerals import decimal
from polycert_grammar.tree import Node, Number, Step

_MAX_TRIES = 40_000
_TRIES_IN_DOUBT = 200
_MAX_POINTS = 2_000_000
_CANCELLING = 6  # bits


class PendingCell(NamedTuple):
    low: SplitPoint
    high: SplitPoint
    depth: int
    order: int
    bits: int = BITS

    def is_bounded(self) -> bool:
        return self.low.node is not None and self.high.node is not None

    def width(self) -> fmpq:
        return self.high.place - self.low.place

    def is_within(self, end: int) -> bool:
        """Whether all of it is very close to this end."""
        if self.is_bounded():
            return self.width() < fmpq(1, 2**12)
        anchor, far = self[:2][::-end]
        return anchor.node is None and far.node is not None and far.place * end > 2**6

    def fineness(self) -> int:
        """The bits that it takes to tell the ends apart."""
        size = max(abs(self.low.place), abs(self.high.place))
        return max(exponent(size) - exponent(self.width()), 0) if self.is_bounded() else 0

    def tightness(self) -> int:
        """The bits to which the sides agree at the closer end, short of a point of contact."""
        return min(max(self.low.tightness, self.high.tightness), 24)

    def cell(self, method: str) -> CoverCell:
        bits = max(self.bits, self.low.bits, self.high.bits, 64 + 2 * self.fineness())
        return CoverCell(method, self.low.node, self.high.node, bits)


def cover(statement: Statement) -> Step:
    """A proof by cells. Raises Counterexample or Unproved."""
    doubts: list[str] = []
    steps: list[Step] = []
    for piece in statement.pieces:
        try:
            statement.goal()
        except (Unsupported, Undefined):
            if not piece.integers:
                raise
            found = [enumerated(statement, piece.low, piece.high, doubts)]
        else:
            found = CoverSearch(statement, piece, doubts).cells()
        steps += [_written(cell, cell is found[-1]) for cell in found]
    if doubts:
        raise Unproved(doubts[0])
    return step("cells", cover=steps)


def _written(cell: CoverCell, is_last: bool) -> Step:
    fields: dict[str, Field] = {} if is_last or cell.high is None else {"to": cell.high}
    fields |= {cell.form: 1} if cell.form else {}
    for key in ("end", "order", "bits", "cuts"):
        if (value := getattr(cell, key)) and value != CoverCell._field_defaults[key]:
            fields[key] = value
    return step(cell.method, **fields)


def enumerated(
    statement: Statement, low: Node | None, high: Node | None, doubts: list[str]
) -> CoverCell:
    """Try every integer of a range, or the first few if there are too many."""
    ends = [int(end.value) if isinstance(end, Number) else None for end in (low, high)]
    first, last = ends
    if first is None or last is None or last - first > _MAX_POINTS:
        first = first if first is not None else (last or 0) - 1000
        last = first + 1000
        doubts.append("there are too many integers to try them all; state a shorter range")
    for point in (Number(fmpq(j)) for j in range(first, last + 1)):
        try:
            if not statement.holds_at(point, 4096):
                raise Counterexample(point)
        except Rejected as reason:
            kind = "undefined" if isinstance(reason, Undefined) else "undecided"
            doubts.append(f"the claim is {kind} at {statement.variable} = {point.value} ({reason})")
            if len(doubts) > 20:
                break
    return CoverCell("points", low, high)


def _factors(term: Term) -> Iterator[Term]:
    yield term
    for part in term.args if term.head in ("*", "/") and term.poly is None else ():
        yield from _factors(part)


class CoverSearch:
    def __init__(self, statement: Statement, piece: sets.Piece, doubts: list[str]) -> None:
        self._statement, self._piece, self._doubts = statement, piece, doubts
        self._inspector = PointInspector(statement, piece, doubts)
        self._degree = self._inspector.degree
        sides = [side for relation in relations(statement.goal()) for side in relation.sides]
        heads = {part.head for side in sides for part in _factors(side) if part.poly is None}
        parts = [part for part in self._inspector.parts if part.poly is None]
        divisors = {x.args[1] for x in parts if x.head == "/" and x.args[1].constant is None}
        self._forms = ["cleared" if 0 < len(divisors) <= 3 else ""]
        if heads & {"exp", "^", *GAMMAS}:
            self._forms.insert(0 if heads & GAMMAS else 1, "logs")
        self._ties, self._count = 0, fmpq(0)
        self._planner = EndPlanner(statement, self._inspector, self._forms)

    def cells(self) -> list[CoverCell]:
        low, high = map(self._inspector.mark, self._inspector.ends)
        whole = PendingCell(low, high, 0, 0)
        pending, found = deque([whole._replace(order=self._first_order(whole))]), []
        tries = 0
        while pending:
            stretch = pending.popleft()
            tries += _MAX_TRIES // _TRIES_IN_DOUBT if self._doubts else 1
            if tries > _MAX_TRIES:
                self._give_up(stretch, "too many cells are needed")
                break
            outcome = self._settle(stretch)
            if isinstance(outcome, CoverCell):
                found.append((stretch.low.node is not None, stretch.low.place, outcome))
            elif outcome is not None:
                pending += self._halves(outcome)
        cells: list[CoverCell] = []
        for *_, cell in sorted(found, key=lambda each: each[:2]):
            if cells and cell.method == cells[-1].method == "points":
                cell = cell._replace(low=cells.pop().low)
            cells.append(cell)
        return cells

    def _first_order(self, whole: PendingCell) -> int:
        """A polynomial that nearly cancels a function shows how fast the function's series falls.

        Taylor's series gains one bit a degree less than the best polynomial does, and the bound
        on its remainder somewhat less again.
        """
        if self._degree > 40:
            return 24
        cancelled = max(whole.low.cancelled, whole.high.cancelled)
        gain = cancelled / (self._degree + 1) - 1.25
        needed = int((cancelled + whole.tightness() + 6) / gain) if gain > 1 else 0
        return max(self._degree + 6, 12, min(needed, 2 * self._degree + 12))

    def _is_vast(self) -> bool:
        first, last = span(self._piece)
        return first is None or last is None or last - first > _MAX_POINTS

    def _give_up(self, stretch: PendingCell, reason: str) -> None:
        mark = stretch.high if stretch.low.node is None else stretch.low
        self._doubts.append(
            f"{reason} near {self._statement.variable} = {decimal(mark.place)}, where the sides "
            "may touch or be undefined; allow a small margin, or leave that point out"
        )

    def _halves(self, stretch: PendingCell) -> list[PendingCell]:
        low, high, depth = stretch[:3]
        is_too_fine = stretch.fineness() > 200 + self._inspector.far_bits
        if is_too_fine or depth > 400:
            self._give_up(stretch, "nothing is settled")
        if is_too_fine or depth > (400 if not self._doubts else 40):
            return []
        middle = after = self._inspector.split(low, high, depth)
        if depth > 3 and all(mark.undefined or mark.tied for mark in (low, middle, high)):
            self._ties += 1
            if self._ties > 20 or middle.undefined:
                self._give_up(stretch, "no identity or margin is found")
                return []
        if self._piece.integers:
            middle = self._inspector.mark(Number(fmpq(middle.place.floor())))
            after = self._inspector.mark(Number(middle.place + 1))
        deeper = stretch._replace(depth=depth + 1)
        return [deeper._replace(high=middle), deeper._replace(low=after)]

    def _settle(self, stretch: PendingCell) -> CoverCell | PendingCell | None:
        """A cell for the stretch, or the stretch to split, or None to leave it in doubt."""
        low, high = stretch[:2]
        if stretch.is_bounded():
            if self._piece.integers and stretch.width() < min(8 << stretch.depth // 2, 32):
                self._count += stretch.width()
                if self._count > _MAX_POINTS or (self._count > 20_000 and self._is_vast()):
                    self._give_up(stretch, "too many integers need a look of their own")
                    return None
                return enumerated(self._statement, low.node, high.node, self._doubts)
            if stretch.width() == 0:
                return CoverCell("points", low.node, high.node)
        ends = [end for end, mark in ((-1, low), (1, high)) if mark.special]
        is_small = self._degree <= 4 and len(self._inspector.parts) < 30
        # Plain ranges cannot see terms cancel, so where they do, ranges are tried last.
        cancels = min(low.cancelled, high.cancelled) > _CANCELLING
        is_promising = (is_small and not cancels) or not stretch.is_bounded()
        if is_promising and (cell := self._plain(stretch.cell("range"))):
            return cell
        if stretch.is_bounded():
            usable = [end for end in (*ends, 0) if self._suits_taylor(stretch, end, len(ends))]
            for end in usable:
                outcome = self._taylor(stretch, end)
                if isinstance(outcome, CoverCell):
                    return outcome
                stretch = outcome
        if is_small and not is_promising and (cell := self._plain(stretch.cell("range"))):
            return cell
        for end in ends:
            anchor = low if end < 0 else high
            if (plan := self._planner.plan(anchor, end)) is None and stretch.is_within(end):
                place = f"{'-' * (end < 0)}inf" if anchor.node is None else decimal(anchor.place)
                self._doubts.append(
                    f"the claim is not settled as {self._statement.variable} nears {place}; "
                    "allow a small margin, or keep the set away from there"
                )
                return None
            if cell := self._like(plan, stretch):
                return cell
        longest = 2 if self._inspector.heads & STEEP else 32
        is_long = stretch.is_bounded() and stretch.depth > 1 and stretch.width() > longest
        if is_long and (
            cell := self._like(self._planner.tail(1 if low.place > 0 else -1), stretch)
        ):
            return cell
        if not is_small and stretch.depth > 2 and stretch.is_bounded():
            small, large = sorted((abs(low.place), abs(high.place)))
            if large > 4 * small or stretch.depth % 8 == 0:
                return self._plain(stretch.cell("range")) or stretch
        return stretch

    def _suits_taylor(self, stretch: PendingCell, end: int, special_ends: int) -> bool:
        if end == 0:
            return special_ends != 1 and not (stretch.low.undefined or stretch.high.undefined)
        anchor, far = stretch[:2][::-end]
        plan = self._planner.plans.get((anchor.node, end))
        return not far.undefined and (plan is None or plan.method == "taylor")

    def _plain(self, cell: CoverCell) -> CoverCell | None:
        return cell if holds(self._statement, cell) else None

    def _like(self, plan: CoverCell | None, stretch: PendingCell) -> CoverCell | None:
        if plan is None or plan.method == "taylor":
            return None
        cell = stretch.cell(plan.method)
        return self._plain(cell._replace(end=plan.end, order=plan.order, form=plan.form))

    def _taylor(self, stretch: PendingCell, end: int) -> CoverCell | PendingCell:
        """Raise the order or the precision while that looks cheaper than a split."""
        for form in [*self._forms]:
            for _ in range(4):
                cell = stretch.cell("taylor")._replace(order=stretch.order, end=end, form=form)
                outcome = self._expand(cell)
                if isinstance(outcome, CoverCell):
                    self._forms.sort(key=form.__ne__)
                    return outcome
                if outcome is None or (better := self._improved(stretch, cell, outcome)) is None:
                    break
                stretch = better
            if (
                isinstance(outcome, TaylorMiss)
                and outcome.remainder() < ball_exponent(outcome.expansion.at[0]) + 4
            ):
                break
        return stretch

    def _expand(self, cell: CoverCell) -> CoverCell | TaylorMiss | None:
        statement = self._statement
        with balls.precision(cell.bits, cell.order + 2):
            ends = cell.ends()
            method = CuttingTaylor(statement.terms, *ends, cell.end)
            with suppress(Rejected):
                judge = Judge(statement.terms, method, cell.inside(ends))
                if judge.holds(statement.goal(cell.form)):
                    return cell._replace(cuts=method.cuts)
            if (miss := method.miss) is not None and miss.value < 0:
                point = balls.ball(method.centre + method.radius * miss.place)
                self._inspector.try_point(balls.midpoint(point))
            return miss

    def _improved(
        self, stretch: PendingCell, cell: CoverCell, miss: TaylorMiss
    ) -> PendingCell | None:
        if miss.expansion.frozen:
            return None
        # A polynomial that is far below its remainder is dropped from the model altogether.
        is_drowned = miss.value == 0 and abs(miss.expansion.at[0]) > 0
        wanted = ball_exponent(miss.expansion.at[0] if is_drowned else miss.value)
        wanted -= 3 if miss.value > 0 else 8
        if miss.noise() > max(wanted - 2, miss.remainder() - 2):
            return stretch._replace(bits=2 * cell.bits) if cell.bits < 2048 else None
        if miss.remainder() > wanted and (decay := miss.decay()) > 0.4:
            order = cell.order + 1 + int((miss.remainder() - wanted) / decay)
            if order <= (most := max(40, min(2 * self._degree + 24, 160))):
                # The ends may be tighter than the centre, and a spare term costs less than a retry.
                order += int(stretch.tightness() / decay) if miss.place == 0 else 0
                order += (order - cell.order) // 5
                return stretch._replace(order=min(order, most))
        return None
