"""Decide a comparison of quantities, by ranges that narrow until they part."""

from collections.abc import Iterator
from contextlib import suppress

from polycert.provers.quantities import suprema
from polycert.provers.quantities.estimates import (
    LEVELS,
    by_antiderivative,
    estimate,
    exact_estimate,
)
from polycert.provers.quantities.ranges import ROUGH, USUAL, Estimate
from polycert.search import Finding, Unproved, step
from polycert_checker.errors import Rejected, Undecided, Unsupported
from polycert_checker.formulas import INFINITIES, SIGNS
from polycert_checker.rules.quantities.closed_integrals import read_cells
from polycert_checker.rules.quantities.comparison import (
    describe,
    distinct_quantities,
    possible_signs,
    side_range,
)
from polycert_checker.rules.quantities.statement import Bound, Range, on_line, read_bound
from polycert_grammar.tree import Bind, Node, Number, Op, walk

HIGH_DEGREE = 16


def _bound(claim: Op) -> Bound | None:
    with suppress(Unsupported):
        return None if (bound := read_bound(claim)).value in INFINITIES else bound
    return None


def _directly(bound: Bound | None) -> Iterator[list[Estimate]]:
    """A sup against a constant needs no estimate of the sup."""
    if bound is not None and bound.quantity.head == "sup" and bound.relation not in ("==", "!="):
        with suppress(Unproved):
            sup = on_line(bound.quantity)
            yield [suprema.against(sup, bound.value, strictly=bound.relation in ("<", ">="))]


def _has_peaks(quantity: Bind) -> bool:
    """Whether this is a long polynomial, or one under a weight: other methods take longer."""
    with suppress(Unsupported):
        if quantity.head == "sup":
            _, weight, cells = read_cells(quantity.body, quantity.variable, [(None, None)])
            return weight.power != 0 or any(
                cell.inner.degree() >= HIGH_DEGREE and cell.outer.degree() == 0 < cell.outer[0]
                for cell in cells
            )
    return False


def _longest_number(tree: Node) -> int:
    numbers = (part.value for part in walk(tree) if isinstance(part, Number))
    return max((number.height_bits() for number in numbers), default=0)


def _attempts(claim: Op, found: list[Bind]) -> Iterator[list[Estimate]]:
    """Ranges for all the quantities, from the cheapest to the most exact."""
    direct = _directly(bound := _bound(claim))
    if not any(map(_has_peaks, found)):
        yield from direct
    # A bound with many digits is likely to be tight.
    is_tight = bound is not None and _longest_number(bound.value) > 3 * ROUGH // 2
    for level in LEVELS[is_tight:]:
        ranges = [estimate(quantity, level) for quantity in found]
        yield ranges
        if level == USUAL:
            yield from direct
            exact = [exact_estimate(quantity, bound and bound.value) for quantity in found]
            yield [each or known for each, known in zip(exact, ranges, strict=True)]
        if level >= USUAL and all(each.good_bits(level) < level - 8 for each in ranges):
            break
        # Sides that agree well beyond the digits of the claim's own numbers are likely equal.
        if level > max(USUAL, _longest_number(claim) + 24):
            break
    yield [
        exact_estimate(quantity, bound and bound.value) or by_antiderivative(quantity) or known
        for quantity, known in zip(found, ranges, strict=True)
    ]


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
    is_narrow = all(each.good_bits(USUAL) >= USUAL - 8 for each in ranges)
    cause = "the sides may be equal" if is_narrow else "no narrower range was found"
    raise Unproved(f"{reason}; {cause}, so leave more room between the sides")
