"""Branch and bound over the cells, and the proof that a finished cover gives."""

import heapq
from functools import lru_cache
from itertools import count
from typing import NamedTuple

from flint import arb, arb_poly, fmpq

from polycert import search
from polycert.numerics.rounding import to_tolerance
from polycert.provers.norms import curves
from polycert.provers.norms.cells import MiddleCell, SampledCell, SettledCell, Witness, first_cells
from polycert.provers.norms.problem import Problem
from polycert.provers.norms.weight_mesh import Span
from polycert.search import step
from polycert_checker.errors import Rejected
from polycert_checker.forms.products import ONE
from polycert_checker.forms.sets import is_inside
from polycert_checker.numbers import balls, exact
from polycert_checker.rules.norms import bases, classical, domination, sampling
from polycert_checker.rules.norms.statement import Comparison, X
from polycert_grammar.tree import Step, node

_MOST_SPLITS = 1200
_MOST_SPLITS_OF_A_MEAN = 60
_CANDIDATES = 6


class Cover(NamedTuple):
    """The best constant is between what `witness` attains and `upper`."""

    problem: Problem
    cells: list[SampledCell]
    witness: Witness | None
    upper: arb

    @property
    def lower(self) -> arb:
        return arb(0) if self.witness is None else self.witness.value


def _fills_a_range(comparison: Comparison) -> bool:
    """Whether plain sups are compared over an interval and over just the integers in it."""
    try:
        classical.span(comparison, integers=True)
    except Rejected:
        return False
    whole = comparison.right.pieces[0]._replace(integers=False, low_open=True, high_open=True)
    first, *others = comparison.left.pieces
    image = domination.image(comparison, first)
    return not (others or first.integers) and is_inside(whole, image)


@lru_cache(maxsize=16)
def _tree(comparison: Comparison, accuracy: int) -> tuple[Problem, list[SampledCell]]:
    if not _fills_a_range(comparison):
        problem = Problem(comparison, accuracy)
        return problem, first_cells(problem)
    right = comparison.right
    between = right._replace(pieces=(right.pieces[0]._replace(integers=False),))
    problem = Problem(comparison._replace(left=between), accuracy)
    with balls.precision(problem.bits):
        return problem, [MiddleCell(problem, 0)]


def _best(witness: Witness | None, others: list[Witness]) -> Witness | None:
    return max([*filter(None, [witness]), *others], key=lambda each: each.value, default=None)


def _cover_sup(problem: Problem, fresh: list[SampledCell], target: arb | None, gap: fmpq) -> Cover:
    heap: list[tuple[arb, int, SampledCell]] = []
    witness, final, order = None, list[SampledCell](), count()
    for _ in range(_MOST_SPLITS):
        for cell in fresh:
            heapq.heappush(heap, (-cell.upper, next(order), cell))
            witness = _best(witness, cell.witnesses)
        lower, fresh = arb(0) if witness is None else witness.value, []
        if not heap or (
            target is not None and (-heap[0][0] <= target or lower > target * (1 + gap))
        ):
            break
        if -heap[0][0] <= lower * (1 + gap):
            break
        cell = heapq.heappop(heap)[2]
        final += [cell] * (not (fresh := cell.children))
    cells = final + fresh + [cell for _, _, cell in heap]
    return Cover(problem, cells, witness, max(cell.upper for cell in cells))


def _cover_mean(problem: Problem, cells: list[SampledCell], target: arb | None) -> Cover:
    """The cells' bounds add up, and each may come from another polynomial: this is not sharp."""
    roots, cells = cells, list(cells)

    def looseness(cell: SampledCell) -> arb:
        attained = max((each.value for each in cell.witnesses), default=arb(0))
        final = isinstance(cell, SettledCell) or not cell.rows  # each half would cost a whole share
        return arb(-1) if final else (cell.upper - attained).mid()

    for _ in range(_MOST_SPLITS_OF_A_MEAN):
        loosest, total = max(cells, key=looseness), sum(cell.upper for cell in cells)
        enough = target is not None and total * (1 + fmpq(1, 100)) < target
        if enough or looseness(loosest) < 0 or not loosest.children:
            break
        cells.remove(loosest)
        cells += loosest.children
    upper = (sum((cell.upper for cell in cells), arb(0)) * (1 + fmpq(1, 1000))).mid()
    if target is not None and upper < target:
        return Cover(problem, cells, None, upper)
    # Try the polynomials that are best for a few of the heaviest cells, far apart in weight.
    heaviest = sorted((cell for cell in cells if cell.witnesses), key=lambda cell: -cell.upper)
    tried = [cell.witnesses[0] for cell in heaviest[: 2 * _CANDIDATES : 2]]
    totals = []
    plain = [problem.anchor]
    if problem.comparison.right.kind == "sup":
        highest = max(region.weight(region.mode) for region in problem.right)
        plain.append(problem.anchor._replace(poly=arb_poly([1 / highest])))
    for each in tried + [Witness(arb(0), roots[0].region.mode, other) for other in plain]:
        seen = problem.seen(each.extremal)
        total = sum((cell.size(seen).value for cell in roots), arb(0)) * (1 - fmpq(1, 200))
        totals.append(each._replace(value=total.mid()))
    return Cover(problem, cells, _best(None, totals), upper)


def explore(comparison: Comparison, accuracy: int, gap: fmpq | None = None) -> Cover:
    """Refine until the constant is seen to be enough or too small; or, with a `gap`, ignore the
    constant and refine until the bounds are relatively that close."""
    problem, cells = _tree(comparison._replace(constant=ONE), accuracy)
    with balls.precision(problem.bits):
        target = curves.number(comparison.constant) if gap is None else None
        if comparison.left.kind != "sup":
            return _cover_mean(problem, cells, target)
        return _cover_sup(problem, cells, target, max(gap or fmpq(0), 16 * problem.tolerance))


def _placed(comparison: Comparison, cover: Cover) -> list[tuple[Span, SampledCell]]:
    """The cells in order, with their spans in the variable of the comparison's left side."""
    slope, shift = bases.rational_line(comparison.to_right())
    placed, halved = [], cover.cells if cover.problem.is_symmetric else []
    for cell in cover.cells + [cell.mirrored() for cell in halved if cell.span.high != 0]:
        image = cover.problem.image(cell.span)
        ends = [None if end is None else (end - shift) / slope for end in (image.low, image.high)]
        low, high = ends if slope > 0 else ends[::-1]
        key = cover.problem.left.index(cell.region), low is not None, low or 0
        placed.append((key, Span(low, high, cell.span.integers), cell))
    return [(span, cell) for _, span, cell in sorted(placed, key=lambda each: each[0])]


def _samples(comparison: Comparison, cover: Cover, tie: bool) -> Step:
    problem, left = cover.problem, comparison.left
    as_searched = not tie and comparison.to_right() == problem.comparison.to_right()
    table: list[list[fmpq]] = []
    uncovered, steps = list(left.pieces), []
    for span, cell in _placed(comparison, cover):
        ends = {"low": span.low, "high": span.high}
        fields: dict[str, search.Field] = {key: end for key, end in ends.items() if end is not None}
        table += [row for i, row in enumerate(cell.rows) if row not in table + cell.rows[:i]]
        fields["use"], most = [table.index(row) + 1 for row in cell.rows], comparison.constant
        part = sampling.take(uncovered, span.low, span.high)
        if left.kind != "sup":
            share = cell.upper * curves.number(most) / cover.upper * (1 + fmpq(1, 2000))
            fields["share"] = most = node(to_tolerance(share, share / 10**4))
        if cell.rows:
            bound = (
                cell.bound if as_searched else problem.majorant(span, cell.rows, comparison, tie)
            )
            frame = sampling.frame_of(span.low, span.high)
            claim = sampling.cell_claim(left, part, frame, bound, most)
        else:
            claim = domination.domination_claims(comparison._replace(constant=most), (part,))[0]
        steps.append(step("cell", **fields, by=search.prove(claim)))
    return step("samples", **_sampling(comparison, problem, tie), at=table, cells=steps)


def _sampling(comparison: Comparison, problem: Problem, tie: bool) -> dict[str, search.Field]:
    fields: dict[str, search.Field] = {} if tie else {"bits": problem.proof_bits}
    if comparison.right.kind == "sum":
        fields["first"], fields["last"] = problem.window
    floors = []
    for low, high, poly in problem.floors:
        if low is not None and high is not None:
            by = search.prove(sampling.floor_claim(comparison.right, low, high, poly))
            weight = exact.polynomial_node(poly, X)
            floors.append(step("part", low=low, high=high, weight=weight, by=by))
    return fields | ({"floors": floors} if floors else {}) | signs(comparison)


def signs(comparison: Comparison) -> dict[str, search.Field]:
    steps = [search.prove(claim) for claim in domination.sign_claims(comparison)]
    return {"signs": steps} if steps else {}


def pointwise(comparison: Comparison) -> Step:
    claims = domination.domination_claims(comparison, comparison.left.pieces)
    return step("pointwise", by=[search.prove(claim) for claim in claims], **signs(comparison))


def proof(comparison: Comparison, cover: Cover, tie: bool = False) -> Step:
    """With a `tie`, nothing is rounded, so that the best constant itself can be proved."""
    with balls.precision(cover.problem.bits):
        middle = next((cell for cell in cover.cells if isinstance(cell, MiddleCell)), None)
        if middle is None:
            return _samples(comparison, cover, tie)
        cells = [cell for cell in cover.cells if cell is not middle]
        start = classical.near_the_start(comparison, middle.margin)
        by = _samples(start, cover._replace(cells=cells), tie) if cells else pointwise(start)
        return step("riesz", margin=middle.margin, by=by)
