"""Claims with a parameter, such as a rate in a range: branch and bound over its set.

Each stretch has one sandwich. The stretch whose bound is worst is split, and the exact worst cases
at the cut and at its peak may refute the claim.
"""

from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import islice
from typing import TypeGuard

from flint import fmpq

from polycert import search
from polycert.numerics.rounding import approximate, halfway, to_multiple
from polycert.provers.logic import as_forall
from polycert.provers.models import closed
from polycert.provers.models.bounds import BITS, attained
from polycert.provers.models.parameter_intervals import (
    Badness,
    ParameterInterval,
    SandwichPlan,
    evaluator,
    interval_of,
)
from polycert.provers.tails.comparisons import break_even
from polycert.search import Finding, Unproved, step
from polycert_checker.errors import Rejected, Unsupported
from polycert_checker.forms import sets
from polycert_checker.messages import WrongForm
from polycert_checker.rules.models.ranges import FORM, Ranged, parts, read_ranged
from polycert_checker.rules.tails.binomial import total
from polycert_checker.rules.tails.bounds import covered_event
from polycert_checker.rules.tails.events import integer_runs
from polycert_checker.rules.tails.statement import Bits, Comparison, read_comparison, read_statement
from polycert_grammar.numerals import decimal
from polycert_grammar.tree import (
    MODELS,
    Bind,
    Node,
    Op,
    Step,
    children,
    node,
    op,
    substitute,
)

SPLITS = 300  # before a claim is given up
PATIENCE = 24  # splits in a row that do not narrow the gap by a fifth, before it is given up
OTHER_FORM = (
    f"{FORM}; an `exists` over a model is also proved on a short range of integers, and for a tail "
    "of kwise(n, k) at p = 1/2"
)
FEW_VALUES = 1000  # an integer parameter with no more is taken value by value, if need be
TIE = fmpq(1, 2**100)
HOPELESS = fmpq(2) ** 4096


def has_parameter(claim: Node) -> TypeGuard[Bind]:
    if not isinstance(claim, Bind) or claim.head not in ("forall", "exists"):
        return False
    return isinstance(claim.domain, Op) and claim.domain.head not in MODELS


def ends_of(domain: Node) -> list[Node]:
    """Those of its pieces' ends that are in the set."""
    pieces = sets.pieces(domain)
    return [x for piece in pieces for x in (piece.low, piece.high) if x and piece.contains(x)]


def _is_stretch(part: Node, claim: Bind) -> TypeGuard[Bind]:
    return isinstance(part, Bind) and part.variable == claim.variable


def _probed(point_claim: Node, hurried: bool) -> fmpq:
    """A probability of the covered event under some law, at one value of the parameter."""
    if closed.is_about_wider_model(point_claim):
        comparison = read_comparison(point_claim.body, point_claim.variable)
        return closed.greatest_floor(point_claim, comparison, hurried) or fmpq(0)
    bits, variable, body = read_statement(point_claim, "forall")
    comparison = read_comparison(body, variable)
    return _attained(bits, covered_event(comparison, comparison.is_upper_bound()))


@lru_cache(maxsize=2048)
def _attained(bits: Bits, event: Op) -> fmpq:
    return attained(bits, integer_runs(event, bits.n)) or fmpq(0)


class ParameterSearch:
    """`reached` is the worst badness that a law is known to have, at the value `place`."""

    def __init__(self, claim: Bind, upper: bool, badness: Badness) -> None:
        self.claim, self.upper, self.badness = claim, upper, badness
        self.cuts: set[fmpq] = set()
        self.plans: dict[Bind, tuple[ParameterInterval, SandwichPlan]] = {}
        self.reached, self.place = -HOPELESS, node(0)
        for end in ends_of(claim.domain):
            self._probe(end, hurried=False)
        self._add(parts(claim, []), first=True)

    def _probe(self, point: Node, hurried: bool = True) -> None:
        with suppress(Rejected):  # an irrational rate, or an undefined value
            value = _probed(substitute(self.claim.body, self.claim.variable, point), hurried)
            if (badness := self.badness(approximate(point, BITS), value)) > self.reached:
                self.reached, self.place = badness, point

    def _add(self, owed: list[Node], first: bool) -> None:
        for part in owed:
            if _is_stretch(part, self.claim):
                self.plan(part, first)

    def plan(self, part: Bind, first: bool) -> None:
        stretch = interval_of(read_ranged(part), self.upper)
        self.plans[part] = stretch, stretch.plan(self.badness, first)

    @property
    def worst(self) -> Bind | None:
        return max(self.plans.items(), key=lambda item: item[1][1].badness, default=[None])[0]

    @property
    def bound(self) -> fmpq:
        return max([self.reached, *(plan.badness for _, plan in self.plans.values())])

    @property
    def open_jumps(self) -> int:
        """How often the event changes in the stretches whose bound is not yet attained."""
        unsettled = (each for each, plan in self.plans.values() if plan.badness > self.reached)
        return sum(sum(each.jumps.values()) for each in unsettled)

    def split(self, part: Bind) -> bool:
        stretch, plan = self.plans[part]
        if (cut := stretch.cut) is None:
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
        peak = to_multiple(plan.peak) if stretch.integers else halfway(*around)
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


def sample_of(domain: Node) -> Node:
    """A bounded stretch inside the first piece of a set."""
    piece = sets.pieces(domain)[0]
    low, high = (None if end is None else approximate(end, BITS) for end in (piece.low, piece.high))
    start = low if low is not None else -8 * abs(high or fmpq(0)) - 8
    return op("()", start, 8 * abs(start) + 8 if high is None else high)


def is_upper(ranged: Ranged) -> bool:
    middle = total([approximate(end, 64) for end in children(sample_of(ranged.domain))]) / 2
    return _at(ranged.comparison, ranged.parameter, middle).is_upper_bound()


def counterexample(claim: Bind, point: Node) -> Finding | None:
    with suppress(Unproved):
        if not (found := search.settle(substitute(claim.body, claim.variable, point))).holds:
            return Finding(False, step("witness", value=point, by=found.step))
    return None


def _cases(claim: Bind, state: ParameterSearch, proved: dict[Node, Step]) -> Step | Bind:
    """The proof, or else a stretch whose sandwich turns out not to be enough."""
    cuts = [node(cut) for cut in sorted(state.cuts)]
    for part in (owed := parts(claim, cuts)):
        if part in proved:
            continue
        if not _is_stretch(part, claim):
            proved[part] = search.prove(part)
            continue
        if part not in state.plans:  # pieces of the set overlap
            state.plan(part, first=True)
        try:
            proved[part] = state.plans[part][1].proof(read_ranged(part))
        except Unproved:
            return part
    return step("cases", cuts=cuts, by=[proved[part] for part in owed])


def overshoot(ranged: Ranged, upper: bool) -> Badness:
    """The probability, over what is allowed."""
    turning = evaluator(break_even(ranged.comparison), ranged.parameter)

    def badness(point: fmpq, covered: fmpq) -> fmpq:
        turn = turning(point)
        if (allowed := turn if upper else 1 - turn) > 0:
            return covered / allowed
        return fmpq(1) if covered <= allowed else HOPELESS

    return badness


def is_bounded(domain: Node) -> bool:
    return all(None not in (piece.low, piece.high) for piece in sets.pieces(domain))


def _by_sandwiches(claim: Bind, ranged: Ranged) -> Finding:
    badness = overshoot(ranged, upper := is_upper(ranged))
    if not is_bounded(claim.domain):
        sample = interval_of(ranged._replace(domain=sample_of(claim.domain)), upper)
        for sandwich in sample.moving(True):
            with suppress(Unproved, Rejected):
                if sample.rated(sandwich, badness).badness <= 1 + TIE:
                    return Finding(True, sandwich.proof(ranged))
        raise Unsupported("no one polynomial serves all of this unbounded set; cut it off")
    state, proved, failures, tried = (
        ParameterSearch(claim, upper, badness),
        dict[Node, Step](),
        0,
        None,
    )
    for _ in state.narrowing(fmpq(1)):
        fresh = state.reached >= 1 - TIE and state.place != tried
        if fresh and (found := counterexample(claim, tried := state.place)):
            return found
        while state.bound <= 1 + TIE:
            if isinstance(outcome := _cases(claim, state, proved), Step):
                return Finding(True, outcome)
            if (failures := failures + 1) > PATIENCE or not state.split(outcome):
                raise Unproved("a side claim about the parameter was not proved; leave more room")
            if state.reached >= 1 - TIE and (found := counterexample(claim, state.place)):
                return found
    raise Unproved(
        f"the worst case is only known to be {decimal(max(state.reached, fmpq(0)), 6)} to "
        f"{decimal(state.bound, 6, True)} times what is allowed; put `?` for the bound to get the "
        "best that can be proved"
    )


def _by_values(claim: Bind, reason: str) -> Finding:
    """Each value of a small set of integers. Of any other set, a few that may refute."""
    points, complete = ends_of(claim.domain), True
    for piece in sets.pieces(claim.domain):
        low = approximate(piece.low, BITS) if piece.low else fmpq(-FEW_VALUES)
        high = approximate(piece.high, BITS) if piece.high else max(low, fmpq(0)) + FEW_VALUES
        whole = range(int(low.ceil()), int(high.floor()) + 1)
        complete &= low == high or (piece.integers and high - low < FEW_VALUES)
        if piece.integers:
            points += map(node, islice(whole, FEW_VALUES if complete else 16))
        elif low < high:
            points += [node(halfway(low + (high - low) * j / 8, high)) for j in range(8)]
    if not complete and has_parameter(claim.body):  # `instances` searches several variables
        raise Unsupported(reason)
    for point in dict.fromkeys(points):
        if sets.contains(claim.domain, point) and (found := counterexample(claim, point)):
            return found
    if not complete:
        raise Unproved(reason)
    cuts = [node(x) for x in sorted({approximate(point, BITS) for point in points})]
    return Finding(True, step("cases", cuts=cuts, by=[search.prove(x) for x in parts(claim, cuts)]))


def settle(claim: Bind) -> Finding:
    every = as_forall(claim)
    try:
        found = _by_sandwiches(every, read_ranged(every))
    except Rejected as reason:
        cause = reason.cause if isinstance(reason, WrongForm) else reason
        found = _by_values(every, OTHER_FORM if str(cause) == FORM else f"{cause}; {FORM}")
    return Finding(found.holds == (claim.head == "forall"), found.step)
