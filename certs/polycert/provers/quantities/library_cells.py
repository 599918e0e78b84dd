"""Few cells for an integral: FLINT takes long stretches, and expansions the singular points.

The checker recalls each stretch that was integrated here, so none is cut or tried twice. Where
FLINT does not suit the integrand this raises Undecided, as early as it can.
"""

from contextlib import suppress
from dataclasses import dataclass

from flint import acb, arb, fmpq

from polycert.numerics.rounding import as_rational, ball_exponent, exponent, magnitude
from polycert.provers.quantities.cell_sums import added, missing_bits, usual_terms, width
from polycert.provers.quantities.cuts import Cutter, short_names
from polycert.provers.quantities.ranges import ROUGH, USUAL, Estimate
from polycert.search import mentions
from polycert_checker import limits
from polycert_checker.enclosures.complex_quadrature import (
    EVALUATIONS_PER_BIT,
    GUARD_BITS,
    Integrand,
)
from polycert_checker.enclosures.intervals import End, Interval, is_finite
from polycert_checker.errors import Undecided
from polycert_checker.numbers import balls, constants
from polycert_checker.numbers.functions import PIECEWISE
from polycert_checker.numbers.roots import middle
from polycert_checker.rules.quantities.quadrature import CellEnd, CellFunction, Rules, mark
from polycert_grammar.tree import Bind, node

SPARE_BITS = 8  # as FLINT's tolerance holds for each of its many pieces
MOST_ROUNDS = 8  # of raising the precision, for an integral that cancels
MOST_CELLS = 200
MOST_PROBES = 150  # in a search for a singular point
PROBING_DEPTH = 36
FIRST_FAR_CUT = 64
SLOW_GAIN = 2.5  # bits for an octave
# In octaves: the longest step towards a singular point, and how far to go for a first bound there.
LONGEST_STRIDE, PATIENCE = 24, 96


@dataclass
class SingularCell:
    """From `end` to `cut`, where `side` is 1 if `end` is the high end."""

    end: CellEnd
    side: int
    cut: CellEnd
    area: Interval
    gain: float  # bits of accuracy for each octave by which the cut nears the end
    evaluations: int = 0  # that the stretch beside it took
    is_final: bool = False


def _nearer(end: CellEnd, side: int, cut: CellEnd, octaves: int) -> CellEnd:
    point = as_rational(cut.value)
    if not is_finite(end.value):
        return mark(node(point * 2**octaves))
    anchor = as_rational(end.value)
    gap = fmpq(2) ** (exponent(point - anchor) - octaves - 1)
    if not balls.ball(end.value).rad() < gap / 4:
        raise Undecided("the cut cannot be told from the end")
    return mark(node(middle(*sorted([anchor - side * gap, anchor - 2 * side * gap]))))


def _is_bounded(integrand: Integrand, *ends: End, analytic: bool = False) -> bool:
    return integrand.evaluate(acb(balls.between(*ends)), analytic).is_finite()


class Stretches:
    """The cells of one integral, at the working precision."""

    def __init__(self, integral: Bind, bits: int, tolerance: int) -> None:
        self.function, self.bits, self._tolerance = CellFunction(integral), bits, tolerance
        self.rules = Rules(frozenset(), balls.bits(), 0, usual_terms(bits), tolerance)
        self.plain: list[tuple[CellEnd, CellEnd, Interval]] = []
        self.singular: list[SingularCell] = []
        self._work = 1  # of one evaluation
        self._has_kinks = any(mentions(tree, *PIECEWISE) for _, _, tree in self.function.branches)
        cells = [
            cell
            for ends in Cutter(self.function, bits).between_kinks()
            for cell in self._between_singular_points(*ends)
        ]
        # Expansions come first, as they fail soonest.
        stretches = [self._less_singular_cells(*cell) for cell in cells]
        for low, high, beside in stretches:
            # With no stretch to go by, suppose that the integrand oscillates as sin(x) does.
            supposed = int(abs(as_rational(low.value)))
            evaluations = supposed if low is high else self._integrate(low, high)
            for cell in beside:
                cell.evaluations = evaluations

    def _declare(self, point: CellEnd) -> None:
        self.rules = self.rules._replace(singular=self.rules.singular | {point.written})
        if len(self.rules.singular) > MOST_CELLS:
            raise Undecided("there are too many singular points")

    def _is_singular(self, point: CellEnd) -> bool:
        return not is_finite(point.value) or point.written in self.rules.singular

    def _window(self, low: CellEnd, high: CellEnd) -> tuple[fmpq, fmpq]:
        """The cell, with a first cut in place of each infinite end."""
        finite = [as_rational(end.value) for end in (low, high) if is_finite(end.value)]
        far = fmpq(2) ** exponent(max([fmpq(FIRST_FAR_CUT), *(4 * abs(x) for x in finite)]))
        return (
            finite[0] if is_finite(low.value) else -far,
            finite[-1] if is_finite(high.value) else far,
        )

    def _between_singular_points(
        self, low: CellEnd, high: CellEnd
    ) -> list[tuple[CellEnd, CellEnd]]:
        """FLINT takes long to give up at such a point, so look for them beforehand."""
        left, right = self._window(low, high)
        term = self.function.term(low.value, high.value)
        ends = [end.value if is_finite(end.value) else x for end, x in ((low, left), (high, right))]
        integrand = Integrand(self.function.terms, term, *ends)
        self._work = integrand.work

        # At the usual accuracy FLINT bisects its way into the end of sqrt(x) soon enough.
        is_strict = self.bits > USUAL and not self._has_kinks

        def is_regular(point: End) -> bool:
            reach = min(right - left, magnitude(as_rational(point))) / 2 ** (balls.bits() - 16)
            return _is_bounded(integrand, point - reach, point + reach, analytic=is_strict)

        if not is_strict and _is_bounded(integrand, *ends):
            return [(low, high)]
        for end in low, high:
            if is_finite(end.value) and not is_regular(end.value):
                self._declare(end)
        if not _is_bounded(integrand, *ends):
            for span in filter(None, [(left, right), _unbounded_spot(integrand, left, right)]):
                for name in map(mark, short_names(term, *span)):
                    is_inside = low.value < name.value < high.value
                    if is_inside and not _is_bounded(integrand, name.value, name.value):
                        self._declare(name)
                        before = self._between_singular_points(low, name)
                        return before + self._between_singular_points(name, high)
        return [(low, high)]

    def _less_singular_cells(
        self, low: CellEnd, high: CellEnd
    ) -> tuple[CellEnd, CellEnd, list[SingularCell]]:
        """What is left for FLINT, and the cells that were taken off."""
        left, right = self._window(low, high)
        ends, beside = [], []
        for end, side, point, other in (low, -1, left, high), (high, 1, right, low):
            cut = end
            if self._is_singular(end):
                cut = mark(node(point))
                if is_finite(end.value):
                    start = mark(node(point - side * min((right - left) / 4, fmpq(1))))
                    cut = _nearer(end, side, start, self.bits // self.rules.terms - 1)
                elif side * other.value >= FIRST_FAR_CUT and not self._is_singular(other):
                    cut = other  # so far out, one expansion may do
                cut, area = self._first_bound(end, side, cut)
                beside.append(SingularCell(end, side, cut, area, gain=2))
            ends.append(cut)
        self.singular += beside
        return ends[0], ends[1], beside

    def _first_bound(self, end: CellEnd, side: int, cut: CellEnd) -> tuple[CellEnd, Interval]:
        for _ in range(PATIENCE // 4):
            with suppress(Undecided):
                return cut, self._expanded(end, side, cut)
            cut = _nearer(end, side, cut, 4)
        raise Undecided("the expansion has no bound")

    def _expanded(self, end: CellEnd, side: int, cut: CellEnd) -> Interval:
        return self.rules.integral(self.function, *(cut, end)[::side])

    def _require_tame(self, cell: SingularCell) -> None:
        """Beside the zero of a divisor such as x - sin(x), FLINT would need countless pieces."""
        if is_finite(cell.end.value):
            cut = cell.cut.value
            ends = (cut - (cell.end.value - cut) / 64, cut)[:: cell.side]
            if not _is_bounded(self.function.continued(*ends), *ends):
                raise Undecided("the integrand cancels")

    def _integrate(self, low: CellEnd, high: CellEnd) -> int:
        """Add a stretch, and return the number of evaluations that it took."""
        for cell in self.singular:
            if cell.cut is low or cell.cut is high:
                self._require_tame(cell)
        before = limits.spent()
        area = self.rules.integral(self.function, low, high)
        goal = max(ball_exponent(area.ball()) + GUARD_BITS - self.rules.bits, -self._tolerance)
        if ball_exponent(width(area)) > goal + 20:
            raise Undecided("FLINT gave up")
        self.plain.append((low, high, area))
        return (limits.spent() - before) // self._work

    def _areas(self) -> list[Interval]:
        return [area for _, _, area in self.plain] + [cell.area for cell in self.singular]

    def widest_singular(self) -> SingularCell | None:
        """The singular cell that is the least certain, unless a stretch is less certain still."""
        widest = max(self._areas(), key=lambda area: ball_exponent(width(area)))
        return next((cell for cell in self.singular if cell.area is widest), None)

    def refine(self) -> None:
        while (missing := missing_bits(self._areas(), self.bits)) > 0:
            cell = self.widest_singular()
            if cell is not None and cell.is_final and self._has_kinks:
                raise Undecided("Taylor cells pass more kinks for the same work")
            if cell is None or cell.is_final:
                return
            if len(self.plain) > MOST_CELLS:
                raise Undecided("the expansions gain too little")
            self._shrink(cell, missing)

    def _shrink(self, cell: SingularCell, missing: int) -> None:
        """Move the cut as far as is needed, or as FLINT could follow an oscillation."""
        needed = int((missing + 2) / max(cell.gain, 1 / 8)) + 1
        affordable = self._affordable(cell)
        if cell.evaluations > 40 * self.bits:  # the oscillation may quicken, as in sin(x^2)
            affordable = (affordable + 1) // 2
        octaves = max(min(needed, affordable, LONGEST_STRIDE), 1)
        cut = _nearer(cell.end, cell.side, cell.cut, octaves)
        area = self._expanded(cell.end, cell.side, cut)
        gain = ball_exponent(width(cell.area)) - ball_exponent(width(area))
        stretch = (cell.cut, cut)[:: cell.side]
        cell.cut, cell.area, cell.gain = cut, area, gain / octaves
        cell.evaluations = self._integrate(*stretch)
        cell.is_final = self._affordable(cell) < 1

    def _affordable(self, cell: SingularCell) -> int:
        """How many times the stretch beside the cell may double in length."""
        allowed = EVALUATIONS_PER_BIT * self.rules.bits
        if cell.gain < SLOW_GAIN:  # as in an oscillating tail, where more work soon stops paying
            allowed = min(allowed, 32 * self.bits**2)
        return (allowed // max(cell.evaluations, 1)).bit_length() - 1

    def estimate(self) -> Estimate:
        lows = [(cell.end, cell.cut, cell.area) for cell in self.singular if cell.side < 0]
        highs = [(cell.cut, cell.end, cell.area) for cell in self.singular if cell.side > 0]
        return added([*lows, *self.plain, *highs], self.rules)


def _unbounded_spot(integrand: Integrand, low: fmpq, high: fmpq) -> tuple[fmpq, fmpq] | None:
    """A tiny inner interval on which balls find no bound, if a short search meets one."""
    margin = (high - low) / 1000
    pending = [(arb(low + margin), arb(high - margin), 0)]
    for _ in range(MOST_PROBES):
        if not pending:
            break
        left, right, depth = pending.pop()
        if not _is_bounded(integrand, left, right):
            if depth == PROBING_DEPTH:
                reach = 64 * (right - left)
                return as_rational(left - reach), as_rational(right + reach)
            centre = (left + right) / 2
            pending += (centre, right, depth + 1), (left, centre, depth + 1)
    return None


def estimate(integral: Bind, bits: int) -> Estimate:
    """The tolerance is absolute, so it follows a value that turns out to be small."""
    tolerance = bits + SPARE_BITS
    precision = tolerance + GUARD_BITS
    for _ in range(MOST_ROUNDS if bits > ROUGH else 2):
        with balls.precision(precision):
            cells = Stretches(integral, bits, tolerance)
            cells.refine()
            found = cells.estimate()
            if found.good_bits(bits) >= bits - 8 or cells.widest_singular() is not None:
                break
            value = balls.between(*map(constants.value, found[:2]))
        finer = bits + SPARE_BITS + 4 - ball_exponent(value.abs_upper())
        precision += min(max(finer - tolerance, 32) if value.contains(0) else 32, 2 * bits)
        tolerance = finer
    return found
