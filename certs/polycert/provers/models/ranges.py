"""Claims with a parameter, such as a rate in a range: branch and bound over its set.

Each stretch has one sandwich. The stretch whose bound is worst is split, and the exact worst cases
at the cut and at its peak may refute the claim.
"""

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import TypeGuard

from flint import fmpq

from polycert import search
from polycert.provers.models import closed
from polycert.provers.models.bounds import BITS, filling
from polycert.provers.models.stretches import Badness, Plan, Stretch, short_between, value_at
from polycert.provers.tails import proofs
from polycert.provers.tails.proofs import approximate
from polycert.search import Finding, Guess, Unproved, step
from polycert_checker import sets
from polycert_checker.errors import Rejected, Unsupported
from polycert_checker.formulas import negate
from polycert_checker.models.ranges import FORM, Ranged, parts, read_ranged
from polycert_checker.tails.statement import Comparison, read_comparison, read_statement
from polycert_grammar.numerals import decimal
from polycert_grammar.tree import (
    HOLE,
    MODELS,
    Bind,
    Node,
    Op,
    Step,
    node,
    replace,
    substitute,
    walk,
)

SPLITS = 300  # before a claim is given up
PATIENCE = 24  # splits in a row that do not narrow the gap by a fifth, before it is given up
FEW_VALUES = 1000  # an integer parameter with no more is taken value by value, if need be
TIE = fmpq(1, 2**100)
HOPELESS = fmpq(2) ** 4096


def has_parameter(claim: Node) -> TypeGuard[Bind]:
    if not isinstance(claim, Bind) or claim.head not in ("forall", "exists"):
        return False
    return isinstance(claim.domain, Op) and claim.domain.head not in MODELS


def _ends(domain: Node) -> list[Node]:
    """Those of its pieces' ends that are in the set."""
    pieces = sets.pieces(domain)
    return [x for piece in pieces for x in (piece.low, piece.high) if x and piece.contains(x)]


def _is_stretch(part: Node, claim: Bind) -> TypeGuard[Bind]:
    return isinstance(part, Bind) and part.variable == claim.variable


def _attained(point_claim: Node) -> fmpq:
    """A probability of the covered event under some law, at one value of the parameter."""
    if closed.is_about_wider_model(point_claim):
        comparison = read_comparison(point_claim.body, point_claim.variable)
        return closed.greatest_floor(point_claim, comparison) or fmpq(0)
    bits, variable, body = read_statement(point_claim, "forall")
    best = proofs.worst(bits, read_comparison(body, variable))
    return best.value if best.upper else 1 - best.value


class _Search:
    """`reached` is the worst badness that a law is known to have, at the value `place`."""

    def __init__(self, claim: Bind, upper: bool, badness: Badness) -> None:
        self.claim, self.upper, self.badness = claim, upper, badness
        self.cuts: set[fmpq] = set()
        self.plans: dict[Bind, tuple[Stretch, Plan]] = {}
        self.reached, self.place = -HOPELESS, node(0)
        for end in _ends(claim.domain):
            self._probe(end)
        self._add(parts(claim, []), first=True)

    def _probe(self, point: Node) -> None:
        with suppress(Rejected):  # an irrational rate, or an undefined value
            value = _attained(substitute(self.claim.body, self.claim.variable, point))
            if (badness := self.badness(approximate(point, BITS), value)) > self.reached:
                self.reached, self.place = badness, point

    def _add(self, owed: list[Node], first: bool) -> None:
        for part in owed:
            if _is_stretch(part, self.claim):
                stretch = Stretch(read_ranged(part), self.upper)
                self.plans[part] = stretch, stretch.plan(self.badness, first)

    @property
    def worst(self) -> Bind | None:
        return max(self.plans, key=lambda part: self.plans[part][1].badness, default=None)

    @property
    def bound(self) -> fmpq:
        return max([self.reached, *(plan.badness for _, plan in self.plans.values())])

    def split(self, part: Bind) -> bool:
        stretch, plan = self.plans[part]
        if (cut := stretch.cut()) is None:
            if stretch.integers:
                self.cuts.add(stretch.low)
                self._probe(node(stretch.low))
                del self.plans[part]
            return stretch.integers
        del self.plans[part]
        new = [cut, stretch.low, stretch.high] if stretch.integers else [cut]
        self.cuts.update(new)
        near = (stretch.high - stretch.low) / 2**48
        around = max(plan.peak - near, stretch.low), min(plan.peak + near, stretch.high)
        peak = fmpq(plan.peak.round()) if stretch.integers else short_between(*around)
        for point in dict.fromkeys([*new, peak]):
            self._probe(node(point))
        self._add(parts(part, [node(cut)]), first=False)
        return True

    def narrowing(self, target: fmpq | None) -> Iterator[None]:
        """Split the worst stretch after each yield, while that brings the bound down."""
        gaps: list[fmpq] = []
        while len(self.cuts) < SPLITS:
            yield
            gaps.append(self.bound - (self.reached if target is None else target))
            waited = PATIENCE + 2 * len(self.plans) // 3
            stalled = len(gaps) > waited and 5 * gaps[-1] > 4 * gaps[-1 - waited]
            if stalled or (worst := self.worst) is None or not self.split(worst):
                return


def _at(comparison: Comparison, parameter: str, point: fmpq) -> Comparison:
    slope, offset = (substitute(x, parameter, node(point)) for x in comparison[1:3])
    return comparison._replace(slope=slope, offset=offset)


def _is_upper(ranged: Ranged) -> bool:
    piece = sets.pieces(ranged.domain)[0]
    if piece.low is None or piece.high is None:
        raise Unsupported(f"the set must be bounded; {FORM}")
    middle = (approximate(piece.low, 64) + approximate(piece.high, 64)) / 2
    return _at(ranged.comparison, ranged.parameter, middle).is_upper_bound()


def _counterexample(claim: Bind, point: Node) -> Finding | None:
    with suppress(Unproved):
        if not (found := search.settle(substitute(claim.body, claim.variable, point))).holds:
            return Finding(False, step("witness", value=point, by=found.step))
    return None


def _cases(claim: Bind, state: _Search, proved: dict[Node, Step]) -> Step | Bind:
    """The proof, or else a stretch whose sandwich turns out not to be enough."""
    cuts = [node(cut) for cut in sorted(state.cuts)]
    for part in (owed := parts(claim, cuts)):
        if part in proved:
            continue
        if not _is_stretch(part, claim):
            proved[part] = search.prove(part)
            continue
        if part not in state.plans:  # pieces of the set overlap
            stretch = Stretch(read_ranged(part), state.upper)
            state.plans[part] = stretch, stretch.plan(state.badness, first=True)
        try:
            proved[part] = state.plans[part][1].proof()
        except Unproved:
            return part
    return step("cases", cuts=cuts, by=[proved[part] for part in owed])


def _by_sandwiches(claim: Bind, ranged: Ranged) -> Finding:
    upper, turning = _is_upper(ranged), ranged.comparison.turning_point()

    def badness(point: fmpq, covered: fmpq) -> fmpq:
        """The probability, over what is allowed."""
        turn = value_at(turning, ranged.parameter, point)
        if (allowed := turn if upper else 1 - turn) > 0:
            return covered / allowed
        return fmpq(1) if covered <= allowed else HOPELESS

    state, proved, failures, tried = _Search(claim, upper, badness), dict[Node, Step](), 0, None
    for _ in state.narrowing(fmpq(1)):
        if state.reached >= 1 - TIE and state.place != tried:
            if found := _counterexample(claim, tried := state.place):
                return found
        while state.bound <= 1 + TIE:
            if isinstance(outcome := _cases(claim, state, proved), Step):
                return Finding(True, outcome)
            if (failures := failures + 1) > PATIENCE or not state.split(outcome):
                raise Unproved("a side claim about the parameter was not proved; leave more room")
            if state.reached >= 1 - TIE and (found := _counterexample(claim, state.place)):
                return found
    raise Unproved(
        f"the worst case is only known to be {decimal(max(state.reached, fmpq(0)), 6)} to "
        f"{decimal(state.bound, 6, True)} times what is allowed; put `?` for the bound to get the "
        "best that can be proved"
    )


def _by_values(claim: Bind, reason: str) -> Finding:
    """Each value of a small set of integers. Of any other set, a few that may refute."""
    points, complete = _ends(claim.domain), True
    for piece in sets.pieces(claim.domain):
        low = approximate(piece.low, BITS) if piece.low else fmpq(-FEW_VALUES)
        high = approximate(piece.high, BITS) if piece.high else max(low, fmpq(0)) + FEW_VALUES
        whole = range(int(low.ceil()), int(high.floor()) + 1)
        complete &= low == high or (piece.integers and high - low < FEW_VALUES)
        if piece.integers:
            points += map(node, islice(whole, FEW_VALUES if complete else 16))
        elif low < high:
            points += [node(short_between(low + (high - low) * j / 8, high)) for j in range(8)]
    for point in dict.fromkeys(points):
        if sets.contains(claim.domain, point) and (found := _counterexample(claim, point)):
            return found
    if not complete:
        raise Unproved(reason)
    cuts = [node(x) for x in sorted({approximate(point, BITS) for point in points})]
    return Finding(True, step("cases", cuts=cuts, by=[search.prove(x) for x in parts(claim, cuts)]))


def settle(claim: Bind) -> Finding:
    every = closed.as_forall(claim)
    try:
        found = _by_sandwiches(every, read_ranged(every))
    except Rejected as reason:
        found = _by_values(every, f"{reason}" if FORM in str(reason) else f"{reason}; {FORM}")
    return Finding(found.holds == (claim.head == "forall"), found.step)


def guess(claim: Bind, digits: int) -> Guess | None:
    """For a hole in the bound. Any other is left to bisection."""
    every = closed.as_forall(claim)
    holed = read_ranged(every)
    if HOLE in (*walk(holed.domain), *walk(holed.model.rate), *walk(holed.comparison.event)):
        return None
    sample = Bind("forall", every.variable, every.domain, replace(every.body, HOLE, node(1)))
    upper, directions = _is_upper(read_ranged(sample)), set()

    def badness(point: fmpq, covered: fmpq) -> fmpq:
        """The value of the hole at which the comparison turns, so signed that more is worse."""
        found = filling(_at(holed.comparison, holed.parameter, point), upper, covered)
        directions.add(found and found[1])
        return -HOPELESS if found is None else found[0] if found[1] else -found[0]

    state, history = _Search(sample, upper, badness), []
    for _ in state.narrowing(None):
        history.append(state.bound)
        if state.bound - state.reached <= abs(state.bound) / 10 ** (digits + 1):
            break
    if len(directions := directions - {None}) != 1:
        return None
    # The last splits of a search that stalls would only make the proof longer.
    gap = state.bound - state.reached
    high = next((bound for bound in history if bound - state.bound <= gap / 8), state.bound)
    rising = directions.pop()
    ends = (state.reached, high) if rising else (-high, -state.reached)
    return Guess(*ends, rising == (claim.head == "forall"))
