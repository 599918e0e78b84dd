"""What kind of cell works beside a special point, or far out."""

from collections.abc import Iterator
from contextlib import suppress

from flint import fmpq

from polycert.provers.reals.split_points import BITS, PointInspector, SplitPoint
from polycert_checker.errors import Rejected
from polycert_checker.numbers.functions import GAMMAS
from polycert_checker.rules.reals.cells import CoverCell, Statement
from polycert_grammar.tree import Node, Number

_MAX_FAILURES = 1


def holds(statement: Statement, cell: CoverCell) -> bool:
    with suppress(Rejected):
        return statement.shows(cell)
    return False


class EndPlanner:
    """Tries very narrow cells. The first that works is the plan for all cells at that end."""

    def __init__(self, statement: Statement, inspector: PointInspector, forms: list[str]) -> None:
        self._statement, self._inspector, self._forms = statement, inspector, forms
        self._tails: dict[int, CoverCell | None] = {}
        self.plans: dict[tuple[Node | None, int], CoverCell | None] = {}

    def plan(self, anchor: SplitPoint, end: int) -> CoverCell | None:
        """Raises Counterexample if it finds that the claim fails beside the end."""
        if (anchor.node, end) not in self.plans:
            if self._inspector.far_bits:  # a counterexample from `mark` would have as many bits
                self._inspector.try_point(self._beside(anchor, end, 4))
            self._inspector.mark(Number(self._beside(anchor, end, 4)))  # in case it is undefined
            self._approach(anchor, end, [2**k for k in range(2, 9)])
            probes = () if self._inspector.met_undefined else self._probes(anchor, end)
            plan = next((cell for cell in probes if holds(self._statement, cell)), None)
            self.plans[anchor.node, end] = plan
            if plan is None:
                self._approach(anchor, end, [*range(1, 64), *range(64, 4200, 200), 2**13, 2**14])
        return self.plans[anchor.node, end]

    def tail(self, end: int) -> CoverCell | None:
        """A plan for infinity, which covers a long but bounded stretch at one stroke."""
        if end not in self._tails:
            fails = self._inspector.glance(Number(end * fmpq(2) ** 200))[0] is False
            probes = [x for x in self._probes(SplitPoint(None), end) if x.order < 10 and not fails]
            self._tails[end] = next((cell for cell in probes if holds(self._statement, cell)), None)
        return self._tails[end]

    def _beside(self, anchor: SplitPoint, end: int, closeness: int) -> fmpq:
        if anchor.node is None:
            return end * fmpq(2) ** closeness
        return anchor.place - end * fmpq(2) ** -closeness

    def _approach(self, anchor: SplitPoint, end: int, steps: list[int]) -> None:
        is_cheap = not self._inspector.heads & {*GAMMAS, "lgamma", "digamma"}
        for closeness in steps:
            if closeness < 300 or (is_cheap and anchor.node in (None, Number(anchor.place))):
                self._inspector.try_point(self._beside(anchor, end, closeness))

    def _probes(self, anchor: SplitPoint, end: int) -> Iterator[CoverCell]:
        def probe(method: str, closeness: int, order: int, form: str = "") -> CoverCell:
            # A width that Arb must round, as it must most: zeros that rely on none are no use.
            other = Number((self._beside(anchor, end, closeness) * 6 + anchor.place) / 7)
            low, high = (anchor.node, other)[::-end]
            bits = BITS + (closeness + self._inspector.far_bits) * (anchor.place != 0)
            return CoverCell(method, low, high, bits, order, end, form)

        if anchor.node is not None:
            for form in self._forms:
                yield probe("taylor", 60, 14, form)
        method = "tail" if anchor.node is None else "limit"
        exactly_known = anchor.node is None or anchor.node == Number(anchor.place)
        degree = self._inspector.degree
        orders = (4, 9, 20, *[degree + 3] * (17 < degree <= 64))
        is_hopeless = [*self.plans.values()].count(None) > _MAX_FAILURES
        for order in orders[: 1 if is_hopeless else None]:
            for closeness in (2000 if exactly_known else 300, 16):
                for form in self._forms:
                    yield probe(method, closeness, order, form.replace("cleared", ""))
