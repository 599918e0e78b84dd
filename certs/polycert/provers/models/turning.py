"""Where a claim about one model turns, for a hole in its bound, its k, its bias or a threshold.

There are two such places: past one the ceilings prove it, and past the other the floors refute it.
"""

from collections.abc import Callable
from functools import cache, partial
from itertools import count

from flint import arb, fmpq

from polycert.numerics.roots import crossing, crossing_from
from polycert.numerics.rounding import approximate, exponent, log_size, rarity, to_bits, to_multiple
from polycert.provers.logic import holed_leaf, joint, split
from polycert.provers.models import biased, closed
from polycert.provers.models.bounds import BITS, allowance
from polycert.provers.models.closed import with_value
from polycert.provers.models.simplex import FIRST_ORDER, LARGEST_ORDER, at_order, solve, solved
from polycert.provers.tails.comparisons import is_enough
from polycert.provers.tails.estimates import deviation, moving_ends
from polycert.provers.tails.optimum import optimum
from polycert.provers.tails.proofs import inequalities
from polycert.search import Finding, Guess, NoValue, Unproved
from polycert.turning.grids import Integers, grid_of
from polycert.turning.orders import Climb, least_order
from polycert.turning.solving import turn_of
from polycert_checker.numbers import balls, constants
from polycert_checker.rules.models.biased import read_biased
from polycert_checker.rules.models.sums import read_closed, support
from polycert_checker.rules.tails.binomial import total
from polycert_checker.rules.tails.statement import Comparison, probability_in, read_comparison
from polycert_grammar.tree import HOLE, Bind, Node, Op, Operand, node, op, replace, walk

Extreme = Callable[[Bind, Comparison], fmpq | None]
LAST_ORDER = 4096
COARSE = 256  # how much finer each search for a bracket's refuted end is than the one before
FAR_STEPS = 12
DOUBTFUL_ORDER = 16  # from here on, a search asks whether any k is enough


def _margin(claim: Bind, extreme: Extreme, leaf: Node) -> int:
    """Positive just if an inequality holds at this extreme; in size, log(allowed/extreme)."""
    comparison = read_comparison(leaf, claim.variable)
    value, size = extreme(claim, comparison) or fmpq(0), 2**80
    if value > 0 and constants.sign(comparison.slope) and (allowed := allowance(comparison)) > 0:
        size = log_size(allowed / value)
    return size if is_enough(comparison, value) else -size


def _margins(claim: Bind) -> tuple[Callable[[Operand], int], Callable[[Operand], int]]:
    """By the value of the hole: positive if the claim is proved, and if it is not refuted."""

    def margin(extreme: Extreme, value: Operand) -> int:
        filled = with_value(claim, value)
        return joint(filled.body, partial(_margin, filled, extreme))

    proved, standing = partial(margin, closed.least_ceiling), partial(margin, closed.greatest_floor)
    return cache(proved), cache(standing)


def _require_some_value(claim: Bind, best: Operand, hurried: bool) -> None:
    """Raises NoValue if the claim is refuted at the value that favours it most."""
    if found := closed.refutation(filled := with_value(claim, best), hurried):
        raise NoValue(filled, Finding(False, found))


def _rarity(claim: Bind) -> int:
    """About log2(1/δ), for the least probability δ that the claim allows."""
    return max(1, *(rarity(allowance(each)) for each in inequalities(claim.body, claim.variable)))


def _order(claim: Bind, full: Node) -> Guess:
    proved, standing = _margins(claim)
    n = constants.whole_number(full, "n", 0)

    def review(climb: Climb) -> int | None:
        if climb.previous < DOUBTFUL_ORDER <= climb.order:
            _require_some_value(claim, full, hurried=True)
        if not climb.is_stalled:
            return None
        _require_some_value(claim, full, hurried=False)
        if n > LAST_ORDER or proved(n) <= 0:
            raise Unproved(f"no k up to {climb.order} proves it, and larger ones gain too little")
        return n

    # Moments stop improving near order 2·log(1/δ), and other polynomials not long after.
    least = least_order(proved, review, min(n + 1, LAST_ORDER, 64 + 8 * _rarity(claim)) // 2 * 2)
    if least == 0 or standing(least - 1) <= 0:
        return Guess(fmpq(least - 1), fmpq(least), rising=True)
    refuted = None if standing(0) > 0 else fmpq(crossing(standing, 0, least - 1))
    return Guess(refuted, fmpq(least), rising=True)


def _by_power_law(shares: dict[fmpq, fmpq], low: fmpq, high: fmpq) -> fmpq:
    """The bias whose share would be 1, by a secant in logarithms through the last two."""
    with balls.precision(64):
        *earlier, (x, y) = ((arb(b).log(), arb(share).log()) for b, share in shares.items())
        power = (y - earlier[-1][1]) / (x - earlier[-1][0]) if earlier else arb(1) / 2
        place, ends = (
            x - y / power,
            (arb(low if low > 0 else high**3 / 2**64).log(), arb(high).log()),
        )
        place = place if ends[0] < place < ends[1] else (ends[0] + ends[1]) / 2
        return to_bits(place.exp(), 24, up=False)


def _bias(claim: Bind, comparison: Comparison) -> Guess:
    """The worst case is concave in the bias, and each sandwich is a tangent: Newton's method.

    That is slow from afar, so the first steps are in logarithms, from a large and cheap bias.
    """
    model, _, _ = read_biased(with_value(claim, 0), "forall")
    runs, allowed = biased.runs_of(model, comparison), allowance(comparison)
    _require_some_value(claim, 0, hurried=True)
    first = at_order(model, min(model.bits.k, FIRST_ORDER))
    unbiased = optimum((model if model.bits.k <= LARGEST_ORDER else first).bits, runs).value
    room, low, high = allowed - unbiased, fmpq(0), fmpq(1)
    bias = to_bits(min(room, high) / 2, 24, up=False) if room > 0 else low
    shares = {}  # of the room over the unbiased worst case, that each bias takes
    for attempt in count():
        exactly = solved(model._replace(bias=bias), runs)
        best = exactly or solve(first._replace(bias=bias), runs)
        constant, *rest = best.coefficients
        if (slope := total([abs(each) for each in rest])) == 0:
            if is_enough(comparison, constant):
                raise Unproved("the claim holds for every bias, so none is largest")
        else:
            low = max(low, (allowed - constant) / slope)
        if abs(low - bias) <= low / 2**200:
            break
        high, excess = bias if best.value >= allowed else high, best.value - unbiased
        if attempt > FAR_STEPS or not (room > 0 < excess) or 8 * abs(excess - room) < room:
            bias = to_bits(low, 208, up=False)
        else:
            shares[bias] = excess / room
            bias = _by_power_law(shares, low, high)
    return Guess(low, low if exactly else None, rising=False)


def _bound(claim: Bind, body: Node) -> Guess | None:
    """As a factor of the probability, the hole is taken to be positive."""
    sample = with_value(Bind("forall", claim.variable, claim.domain, body), 1)
    comparison = read_comparison(sample.body, claim.variable)

    def turn(extreme: Extreme) -> Guess | None:
        if (covered := extreme(sample, comparison)) is None:
            return None
        chance = covered if comparison.is_upper_bound() else 1 - covered
        return turn_of([replace(body, probability_in(body), node(chance))], BITS)

    refuted, proved = turn(closed.greatest_floor), turn(closed.least_ceiling)
    return proved and proved.refuted_as(refuted)


def _centre_and_deviation(claim: Bind) -> tuple[fmpq, fmpq]:
    """The mean, and roughly how far from it a tail must start, by a normal's best moment."""
    if closed.is_biased(claim):
        (n, k, _), _ = read_biased(claim, "forall")[0]
        mean, variance = fmpq(n, 2), fmpq(n, 4)
    else:
        model, mean, _ = read_closed(claim, "forall")
        k, variance = model.k, fmpq([*model.central_moments(2)][2](mean / model.terms))
    return mean, fmpq(deviation(variance, k, _rarity(claim)))


def _fastest_end(claim: Bind) -> tuple[fmpq, fmpq]:
    """The slope and offset, in the hole, of the event's end that moves most."""
    lines = moving_ends(read_comparison(claim.body, claim.variable).event)
    numbers = [(approximate(slope, BITS), approximate(offset, BITS)) for slope, offset in lines]
    return max(numbers, key=lambda line: abs(line[0]), default=(fmpq(0), fmpq(0)))


def _edges(claim: Bind) -> list[fmpq]:
    """The values of the hole at which that end is the least or greatest value of a real S."""
    if closed.is_biased(claim):
        return []
    (slope, offset), (model, mean, _) = _fastest_end(claim), read_closed(claim, "forall")
    return [(edge - offset) / slope for edge in support(model, mean) if edge is not None]


def _first_try(claim: Bind, digits: int) -> tuple[fmpq, fmpq] | None:
    """A threshold near the answer, and a step of about its error towards where the claim holds."""
    slope, offset = _fastest_end(claim)
    if slope == 0:
        return None
    match claim.domain:
        case Op("kwise_biased", (n, _, p, bias)):
            if read_biased(with_value(claim, 1), "forall")[0].bits.k > 2 * FIRST_ORDER:
                cheaper = op("kwise_biased", n, FIRST_ORDER, p, bias)
                rough = _threshold(Bind("forall", claim.variable, cheaper, claim.body), digits)
                if rough and (start := rough.high if rough.rising else rough.low) is not None:
                    return start, (1 if rough.rising else -1) / abs(slope)
    mean, spread = _centre_and_deviation(with_value(claim, 1))
    origin, reach, (proved, _) = (mean - offset) / slope, spread / abs(slope), _margins(claim)
    if (gain := proved(origin + reach) - proved(origin - reach)) == 0:
        return None
    reach *= 1 if gain > 0 else -1
    return origin + reach, reach / 8


def _threshold(claim: Bind, digits: int) -> Guess | None:
    if (first := _first_try(claim, digits)) is None:
        return None
    (start, error), (proved, standing) = first, _margins(claim)
    # Steps lead to where the claim holds. They are whole, or a few digits finer than the answer.
    size = abs(error) if start == 0 else min(abs(start), 8 * abs(error))
    is_whole = isinstance(grid_of(claim, digits), Integers)
    unit = fmpq(1) if is_whole else fmpq(10) ** (exponent(size) * 3 // 10 - digits - 3)
    unit *= 1 if error > 0 else -1
    stride = int((error / unit).ceil())
    # The bound jumps where the event leaves the values of S, which a search would be slow to find.
    jumps = [
        int(to_multiple(x / unit).p) for x in _edges(claim) if abs(x - start) <= 16 * abs(error)
    ]
    places = (steps for jump in jumps for steps in (jump, jump - 1))
    good = next((x for x in places if proved(x * unit) <= 0 < proved((x + 1) * unit)), None)
    if good is None:
        good = crossing_from(
            lambda steps: proved(steps * unit), int((start / unit).floor()), stride
        )
    if good is None:
        return None
    found = (_refuted(lambda steps: standing(steps * unit), good + 1, stride), good + 1)
    refuted, holding = (None if steps is None else steps * unit for steps in found)
    return Guess(refuted, holding, True) if unit > 0 else Guess(holding, refuted, False)


def _refuted(standing: Callable[[int], int], good: int, stride: int) -> int | None:
    """A step below `good` that is refuted: the nearest, unless the bracket is wide anyway."""
    stride = max(stride // COARSE, 1)
    back = crossing_from(lambda far: standing(good + far * stride), 0, 1)
    if back is not None and back >= -4 and stride > 1:
        return _refuted(standing, good, stride)
    return None if back is None else good + back * stride


def for_all(claim: Bind, digits: int) -> Guess | None:
    """None leaves a hole in n or the mean, or one that is not affine, to a search by proofs."""
    if isinstance(claim.domain, Op) and HOLE in walk(claim.domain):
        given = closed.arguments(claim.domain)
        if sum(part == HOLE for part in walk(claim)) > 1:
            return None
        if given["k"] == HOLE:
            return _order(claim, closed.full_order(claim.domain))
        if given.get("bias") == HOLE and split(claim.body) is None:
            return _bias(claim, read_comparison(claim.body, claim.variable))
        return None
    if (body := holed_leaf(claim.body)) is None:
        return None
    if HOLE in walk(probability_in(body)):
        return _threshold(Bind("forall", claim.variable, claim.domain, body), digits)
    return _bound(claim, body)
