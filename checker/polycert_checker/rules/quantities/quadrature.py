"""Any integral, cell by cell: by FLINT or Taylor's theorem, and by expansions at singular ends."""

from contextlib import suppress
from functools import partial
from itertools import pairwise
from typing import NamedTuple

from polycert_checker import limits
from polycert_checker.enclosures import asymptotics, weight_moments
from polycert_checker.enclosures.asymptotics import UNIT, Germs, Scale
from polycert_checker.enclosures.complex_quadrature import Integrand
from polycert_checker.enclosures.intervals import INFINITE, End, Interval, Ranges, around, is_finite
from polycert_checker.enclosures.taylor import Taylor
from polycert_checker.enclosures.terms import Term, Terms
from polycert_checker.errors import Rejected, Undecided
from polycert_checker.fields import as_expression
from polycert_checker.forms.piecewise import Resolver, branches
from polycert_checker.formulas import INFINITIES, canonical
from polycert_checker.kernel import Context, Fields
from polycert_checker.numbers import balls, closed_forms, constants
from polycert_checker.rules.quantities.statement import Range, intervals
from polycert_grammar.tree import INFINITY, Bind, Node, node


class CellEnd(NamedTuple):
    """An end of a cell, and its value at the working precision."""

    written: Node
    value: End


def mark(written: Node) -> CellEnd:
    side = INFINITIES.get(written)
    if side is not None:
        return CellEnd(written, side * INFINITE)
    return CellEnd(canonical(written), constants.value(written))


class CellFunction:
    """The expression under a sup or an integral, on one open cell after another."""

    def __init__(self, quantity: Bind) -> None:
        self.terms, self.quantity = Terms(), quantity
        self.branches = list(branches(quantity.body, quantity.variable, None, None))
        self._read: dict[int, Term] = {}

    def term(self, low: End, high: End) -> Term:
        tree = self.quantity.body
        limits.spend(len(self.branches))
        for left, right, branch in self.branches:
            if (left is None or left <= low) and (right is None or high <= right):
                tree = branch
        if id(tree) not in self._read:
            scope = {self.quantity.variable: self.terms.variable}
            self._read[id(tree)] = self.terms.read(tree, scope)
        return self._read[id(tree)]

    def across(self, low: End, high: End) -> tuple[Taylor, Term]:
        """Taylor expansions on a cell, and the expression less the kinks that are not in it."""
        cell = Taylor(self.terms, low, high)
        signs = partial(cell.signs, thorough=True)  # as a cell may end just short of a kink
        resolver = Resolver(self.terms, signs, balls.midpoint(balls.ball(cell.centre)))
        return cell, resolver.resolved(self.term(low, high))

    def smooth(self, low: End, high: End) -> Interval:
        """The integral of the Taylor polynomial, and the remainder's bound times the width."""
        cell, term = self.across(low, high)
        poly, slack = cell.model(cell.expansion(term))
        primitive = poly.integral()
        mean = (primitive(1) - primitive(-1)) / 2 + slack
        if mean.contains(0):  # plain intervals do better on a cell that is far too wide
            with suppress(Undecided):
                mean = mean.intersection(Ranges(low, high).range(term).ball())
        return around(2 * cell.radius * mean)

    def continued(self, low: End, high: End) -> Integrand:
        return Integrand(self.terms, self.term(low, high), low, high)

    def beside(
        self, end: CellEnd, side: int, other: End, count: int
    ) -> tuple[Germs, Term, balls.Ball]:
        """Expansions of `count` terms from `end` to `other`. `side` is -1 for a low end."""
        is_infinite = end.written in INFINITIES
        width = (
            1 / balls.ball(side * other) if is_infinite else balls.ball(side * (end.value - other))
        )
        anchor = None if is_infinite else self.terms.read(end.written, {})
        cell = Germs(self.terms, anchor, side, width, count)
        inside = balls.midpoint(other + side * width / 2)
        term = self.term(*(other, end.value)[::side])
        return cell, Resolver(self.terms, cell.signs, inside).resolved(term), width

    def singular(self, end: CellEnd, side: int, other: End, count: int) -> Interval:
        """Integrate an expansion in t. At infinity x = ±1/t, which brings a factor 1/t^2."""
        cell, term, width = self.beside(end, side, other, count)
        jacobian = Scale(-2 if end.written in INFINITIES else 0)
        parts = [(scale.times(jacobian), c) for scale, c in cell.germ(term).items()]
        try:
            values = [asymptotics.ball(c) * _area(cell, scale, width) for scale, c in parts]
            return around(sum(values, balls.ball(0)))
        except Undecided:
            if cell.signs(term) != {1}:
                raise
        cell.bound(Scale(-1, -1).times(parts[0][0], -1))  # the integral of 1/(t·L) diverges
        return Interval(INFINITE, INFINITE)


def _area(cell: Germs, scale: Scale, width: balls.Ball) -> balls.Ball:
    """The integral of a scale over the cell, by that of a t^power * L^logs which bounds it."""
    plain = Scale(scale.power, scale.logs + max(scale.loglogs, 0))
    if scale.growth:
        plain = Scale(scale.power) if -1 < scale.power < 0 else UNIT
    power, logs = map(closed_forms.from_fraction, (plain.power, plain.logs))
    return weight_moments.near_zero(power, logs, width) * cell.bound(scale.times(plain, -1))


class Rules(NamedTuple):
    """How to integrate a cell. It is singular at an end that is infinite or one of `singular`."""

    singular: frozenset[Node]
    bits: int
    order: int
    terms: int
    tolerance: int | None = None  # with one, FLINT integrates the cells that are not singular

    def integral(self, function: CellFunction, low: CellEnd, high: CellEnd) -> Interval:
        if not low.value < high.value:
            raise Rejected("the cuts must increase")
        for end, side, other in (low, -1, high), (high, 1, low):
            if end.written in INFINITIES or end.written in self.singular:
                with balls.precision(self.bits, max(self.terms, 1) + 2):
                    return function.singular(end, side, other.value, max(self.terms, 1))
        if self.tolerance is not None:
            cell = function.quantity, low.written, high.written
            return limits.recall(_by_library, *cell, self.bits, self.tolerance)
        with balls.precision(self.bits, max(self.order, 0) + 2):
            return function.smooth(low.value, high.value)


def _by_library(integral: Bind, low: Node, high: Node, bits: int, tolerance: int) -> Interval:
    with balls.precision(bits):
        integrand = CellFunction(integral).continued(constants.value(low), constants.value(high))
        return around(integrand.integral(tolerance))


def total(areas: list[Interval]) -> Range:
    if not all(is_finite(area.low) for area in areas):
        return INFINITY, INFINITY
    low, high = (balls.ball(sum(area[side] for area in areas)) for side in (0, 1))
    return node(balls.lower(low)), node(balls.upper(high))


def quadrature(integral: Bind, fields: Fields, context: Context) -> Range:
    """Add the integrals over the cells into which `cuts` divide the set.

    Each shows that the integrand is defined inside its cell, and that its negative part is finite.
    """
    cuts, singular = (
        [as_expression(v, key) for v in fields.items(key)] for key in ("cuts", "singular")
    )
    sizes = [fields.integer(key) for key in ("bits", "order", "terms")]
    sizes += [fields.integer("tolerance")] if fields.has("tolerance") else []
    rules = Rules(frozenset(map(canonical, singular)), *sizes)
    return limits.recall(_by_cells, integral, tuple(cuts), rules)


def _by_cells(integral: Bind, cuts: tuple[Node, ...], rules: Rules) -> Range:
    function, areas = CellFunction(integral), []
    with balls.precision(rules.bits):
        marks = [mark(cut) for cut in cuts]
        for low, high in (map(mark, ends) for ends in intervals(integral.domain)):
            balls.spend(10 * len(marks))
            inner = [each for each in marks if low.value < each.value < high.value]
            areas += [rules.integral(function, *pair) for pair in pairwise([low, *inner, high])]
        return total(areas)
