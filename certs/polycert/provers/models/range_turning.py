"""The best value over a range of a parameter, by the branch and bound that will prove it."""

from functools import cache

from flint import fmpq

from polycert import search
from polycert.numerics.roots import crossing, crossing_from
from polycert.numerics.rounding import approximate, halfway, log_size
from polycert.provers.models import closed
from polycert.provers.models.bounds import BITS
from polycert.provers.models.closed import with_value
from polycert.provers.models.parameter_intervals import evaluator
from polycert.provers.models.ranges import (
    HOPELESS,
    PATIENCE,
    SPLITS,
    TIE,
    ParameterSearch,
    counterexample,
    ends_of,
    is_bounded,
    is_upper,
    overshoot,
    sample_of,
)
from polycert.provers.tails.estimates import line_in_hole
from polycert.search import Guess, NoValue
from polycert.turning.grids import Decimals, grid_of
from polycert_checker.forms import sets
from polycert_checker.rules.models.ranges import Ranged, read_ranged
from polycert_checker.rules.tails.bounds import difference_at
from polycert_grammar.tree import (
    HOLE,
    Bind,
    Node,
    Op,
    children,
    node,
    substitute,
    walk,
)

# A bracket this close is left as it is, if closing it would take a cut at each of so many jumps.
CLOSE, MANY_JUMPS = fmpq(1, 1000), 100
FAIRLY_CLOSE = fmpq(1, 32)  # the same, if there are more jumps than a search may cut
# A threshold takes many searches. Each may split so often, unless it is about to close.
FEW_SPLITS = 6
TIGHT = fmpq(1, 10**14)
COARSE_DIGITS = 3  # of a threshold whose two sides do not meet


def _landmarks(domain: Node) -> list[Node]:
    """The set's ends and a point in its middle."""
    low, high = (approximate(end, BITS) for end in children(sample_of(domain)))
    middle = [node(halfway(low, high))] if low < high else []
    return [point for point in (*ends_of(domain), *middle) if sets.contains(domain, point)]


def _order(claim: Bind, model: Op) -> Guess | None:
    """The k of the worst landmark. Raises NoValue if full independence fails at one."""
    turns = []
    for point in _landmarks(claim.domain):
        try:
            turns.append(search.guess(substitute(claim.body, claim.variable, point), 1))
        except NoValue:
            filled = with_value(claim, closed.full_order(model))
            if found := counterexample(filled, point):
                raise NoValue(filled, found) from None
    known = (turn for turn in turns if turn)
    return max(known, key=lambda turn: turn.high or fmpq(0), default=None)


def _overshoots(claim: Bind) -> tuple[fmpq, fmpq]:
    """The worst case over what is allowed: as far as it is attained, and as it can be bounded."""
    upper = is_upper(ranged := read_ranged(claim))
    state, bound = ParameterSearch(claim, upper, overshoot(ranged, upper)), HOPELESS
    for splits, _ in enumerate(state.narrowing(None)):
        bound = min(bound, state.bound)
        crowded = splits >= FEW_SPLITS and state.open_jumps > MANY_JUMPS
        settled = splits >= FEW_SPLITS // 3 and ranged.model.order > 0  # its gap never closes
        if bound - state.reached <= bound * TIGHT or crowded or settled:
            break
    return state.reached, bound


def _threshold(claim: Bind, digits: int) -> Guess | None:
    """From the threshold of the worst landmark, in coarse steps, and in fine ones if that pays."""
    points = (substitute(claim.body, claim.variable, x) for x in _landmarks(claim.domain))
    turns = [found for point in points if (found := search.guess(point, COARSE_DIGITS))]
    ends = [end for each in turns if (end := each.low if each.rising else each.high) is not None]
    if not ends or (start := (max if turns[0].rising else min)(ends)) == 0:
        return None
    # Steps lead to where the claim holds.
    unit = Decimals(digits).spacing(start) * (1 if turns[0].rising else -1)
    coarse, refuted = 10 ** (digits - COARSE_DIGITS - 1), [start / unit]

    @cache
    def overshoots(steps: int) -> tuple[fmpq, fmpq]:
        reached, bound = _overshoots(with_value(claim, node(steps * unit)))
        refuted.extend([fmpq(steps)] * (reached > 1))
        return reached, bound

    def margin(steps: int) -> int:
        bound = overshoots(steps)[1]
        return log_size(max(bound, TIE)) * (1 if bound <= 1 else -1)

    first = int((start / unit / coarse).floor())
    if (last := crossing_from(lambda far: margin(far * coarse), first, abs(first) // 32)) is None:
        return None
    good = (last + 1) * coarse
    if all(b - a <= b * TIGHT for a, b in map(overshoots, (good - coarse, good))):
        bad = good - coarse  # a jump is often at a round number, so both ends are tried first
        if margin(bad + 1) > 0:
            good = bad + 1
        elif margin(good - 1) > 0:
            good = crossing(margin, bad + 1, good - 1) + 1
    low, high = sorted((max(refuted) * unit, good * unit))
    return Guess(low, high, unit > 0)


def _bound(claim: Bind, holed: Ranged, digits: int) -> Guess | None:
    sample = with_value(claim, node(1))
    upper, directions = is_upper(read_ranged(sample)), set()
    # The comparison is affine in the hole and in the probability, so four corners give it all.
    lines = [line_in_hole(difference_at(holed.comparison, upper, covered)) for covered in (0, 1)]
    corners = [[evaluator(part, holed.parameter) for part in line] for line in lines]

    def badness(point: fmpq, covered: fmpq) -> fmpq:
        """The value of the hole at which the comparison turns, so signed that more is worse."""
        never, always = ([each(point) for each in corner] for corner in corners)
        slope, offset = (a + covered * (b - a) for a, b in zip(never, always, strict=True))
        if slope == 0:
            return -HOPELESS
        directions.add(rising := (slope > 0) == (holed.comparison.relation in (">", ">=")))
        return -offset / slope if rising else offset / slope

    state, history, jumps = ParameterSearch(sample, upper, badness), [], []
    for _ in state.narrowing(None):
        history.append(state.bound)
        jumps.append(state.open_jumps)
        gap = (best := min(history)) - state.reached
        # Only for bits can the gap close, so other models stop once splits gain little.
        gained = min(history[:-FEW_SPLITS], default=HOPELESS) - best
        if holed.model.order > 0 and 32 * gained < gap:
            break
        gap /= abs(best) if best != 0 else 1
        # While splits still halve the open jumps, they are closing in on a few.
        crowded = jumps[-1] > MANY_JUMPS and len(jumps) > 3 and 2 * jumps[-1] > jumps[-4]
        endless = jumps[-1] > 2 * SPLITS and len(history) > PATIENCE
        enough = FAIRLY_CLOSE if endless else CLOSE if crowded else 0
        if gap <= enough or gap * 10 ** (digits + 1) <= 1:
            break
    if len(directions) != 1:
        return None
    # The last splits of a search that stalls would only make the proof longer.
    best = min([*history, state.bound])
    high = next((bound for bound in history if bound - best <= (best - state.reached) / 8), best)
    rising = directions.pop()
    ends = (state.reached, high) if rising else (-high, -state.reached)
    return Guess(*ends, rising)


def for_all(claim: Bind, digits: int) -> Guess | None:
    """For a hole in the bound, in k or in a real threshold. Any other is left to bisection."""
    match claim.body:
        case Bind("forall", _, Op() as model) if closed.arguments(model).get("k") == HOLE:
            return _order(claim, model)
    holed = read_ranged(claim)
    if HOLE in (*walk(holed.domain), *walk(holed.model.rate)):
        return None
    if HOLE not in walk(holed.comparison.event):
        return _bound(claim, holed, digits)
    is_real = isinstance(grid_of(claim, digits), Decimals)
    return _threshold(claim, digits) if is_real and is_bounded(claim.domain) else None
