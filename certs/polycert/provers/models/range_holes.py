"""The best bound over a range of a parameter, by the branch and bound that will prove it."""

from flint import fmpq

from polycert.provers.models import closed
from polycert.provers.models.bounds import BITS, hole_line
from polycert.provers.models.ranges import (
    HOPELESS,
    Search,
    counterexample,
    ends_of,
    is_upper,
    sample_of,
)
from polycert.provers.models.stretches import evaluator, short_between
from polycert.provers.tails import proofs
from polycert.provers.tails.proofs import approximate
from polycert.search import Guess, NoValue
from polycert_checker import sets
from polycert_checker.arithmetic import exact
from polycert_checker.models.ranges import read_ranged
from polycert_grammar.tree import (
    HOLE,
    Bind,
    Op,
    children,
    node,
    replace,
    walk,
)

# A bracket this close is left as it is, if closing it would take a cut at each of so many jumps.
CLOSE, MANY_JUMPS = fmpq(1, 1000), 100


def _require_some_order(claim: Bind) -> None:
    """With a hole for k, raises NoValue if full independence fails at an end or in the middle."""
    match claim.body:
        case Bind("forall", _, Op("kwise" | "kwise_bounded", (n, k, _))) if k == HOLE:
            if (size := exact.rational(n)) is None or size > proofs.SMALL_BINOMIAL:
                return
            filled = Bind("forall", claim.variable, claim.domain, replace(claim.body, HOLE, n))
            low, high = (approximate(end, BITS) for end in children(sample_of(claim.domain)))
            middle = [node(short_between(low, high))] if low < high else []
            for point in (*ends_of(claim.domain), *middle):
                if sets.contains(claim.domain, point) and (found := counterexample(filled, point)):
                    raise NoValue(filled, found)


def guess(claim: Bind, digits: int) -> Guess | None:
    """For a hole in the bound. Any other is left to bisection."""
    every = closed.as_forall(claim)
    if claim.head == "forall":
        _require_some_order(every)
    holed = read_ranged(every)
    if HOLE in (*walk(holed.domain), *walk(holed.model.rate), *walk(holed.comparison.event)):
        return None
    sample = Bind("forall", every.variable, every.domain, replace(every.body, HOLE, node(1)))
    upper, directions = is_upper(read_ranged(sample)), set()
    # The comparison is affine in the hole and in the probability, so four corners give it all.
    corners = [
        [evaluator(line, holed.parameter) for line in hole_line(holed.comparison, upper, covered)]
        for covered in (fmpq(0), fmpq(1))
    ]

    def badness(point: fmpq, covered: fmpq) -> fmpq:
        """The value of the hole at which the comparison turns, so signed that more is worse."""
        never, always = ([each(point) for each in corner] for corner in corners)
        slope, offset = (a + covered * (b - a) for a, b in zip(never, always, strict=True))
        if slope == 0:
            return -HOPELESS
        directions.add(rising := (slope > 0) == (holed.comparison.relation in (">", ">=")))
        return -offset / slope if rising else offset / slope

    state, history = Search(sample, upper, badness), []
    for _ in state.narrowing(None):
        history.append(state.bound)
        gap = (best := min(history)) - state.reached
        gap /= abs(best) if best != 0 else 1
        if gap * 10 ** (digits + 1) <= 1 or (gap <= CLOSE and state.open_jumps > MANY_JUMPS):
            break
    if len(directions) != 1:
        return None
    # The last splits of a search that stalls would only make the proof longer.
    best = min([*history, state.bound])
    high = next((bound for bound in history if bound - best <= (best - state.reached) / 8), best)
    rising = directions.pop()
    ends = (state.reached, high) if rising else (-high, -state.reached)
    return Guess(*ends, rising == (claim.head == "forall"))
