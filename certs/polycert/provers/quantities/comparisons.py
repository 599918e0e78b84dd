"""Decide a comparison of quantities, by ranges that narrow until they part."""

from collections.abc import Iterator
from contextlib import suppress

from polycert.provers.quantities import suprema
from polycert.provers.quantities.estimates import LEVELS, estimate, exact_estimate
from polycert.provers.quantities.ranges import Estimate
from polycert.search import Finding, Unproved, step
from polycert_checker.errors import Rejected, Undecided, Unsupported
from polycert_checker.formulas import SIGNS
from polycert_checker.quantities.closed import read_cells
from polycert_checker.quantities.comparison import (
    describe,
    distinct_quantities,
    possible_signs,
    side_range,
)
from polycert_checker.quantities.statement import INFINITIES, Range, on_line, read_bound
from polycert_grammar.tree import Bind, Node, Op


def _directly(claim: Op) -> Iterator[Estimate]:
    """A sup against a constant needs no estimate of the sup."""
    with suppress(Unsupported, Unproved):
        quantity, relation, level = read_bound(claim)
        sup = on_line(quantity)
        if sup.head == "sup" and relation not in ("==", "!=") and level not in INFINITIES:
            yield suprema.against(sup, level, strictly=relation in ("<", ">="))


def _has_peaks(quantity: Bind) -> bool:
    with suppress(Unsupported):
        return read_cells(quantity.body, quantity.variable, [(None, None)]).weight.power != 0
    return False


def _attempts(claim: Op, found: list[Bind]) -> Iterator[list[Estimate]]:
    """Ranges for all the quantities, from the cheapest to the most exact."""
    direct = ([each] for each in _directly(claim))
    if not any(map(_has_peaks, found)):
        yield from direct
    for level in LEVELS:
        ranges = [estimate(quantity, level) for quantity in found]
        yield ranges
        if level == LEVELS[0]:
            yield from direct
            yield [exact_estimate(each) or known for each, known in zip(found, ranges, strict=True)]
        if all(each.good_bits(level) < level // 2 for each in ranges):
            return


def settle(claim: Op) -> Finding:
    found, reason = distinct_quantities(claim), ""
    for ranges in _attempts(claim, found):
        known: dict[Node, Range] = {q: each[:2] for q, each in zip(found, ranges, strict=True)}
        try:
            left, right = (side_range(side, known) for side in claim.args)
            signs = possible_signs(left, right)
        except Undecided as doubt:
            reason = reason or str(doubt)
            continue
        if signs <= SIGNS[claim.head] or not signs & SIGNS[claim.head]:
            proof = step("enclosures", each=[each.step for each in ranges])
            return Finding(signs <= SIGNS[claim.head], proof)
        with suppress(Rejected):
            reason = f"the left side {describe(left)}, and the right {describe(right)}"
    raise Unproved(f"{reason}; the sides may be equal, so leave a margin between them")
