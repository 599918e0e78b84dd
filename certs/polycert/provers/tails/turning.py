"""Where a claim turns, for a hole in its bound, its k or a threshold, in few exact solves.

The searches follow the logarithm of the worst case, which is nearly linear over short stretches.
"""

from functools import cache, partial
from itertools import pairwise

from flint import arb, fmpq

from polycert.numerics.roots import crossing_from
from polycert.numerics.rounding import approximate, rarity
from polycert.provers.logic import guess_by_forall, holed_leaf, joint
from polycert.provers.tails import proofs
from polycert.provers.tails.comparisons import break_even
from polycert.provers.tails.estimates import deviation, moving_ends
from polycert.search import Guess, NoValue
from polycert.turning.orders import Climb, least_order
from polycert.turning.solving import around, turn_of
from polycert_checker.formulas import negate
from polycert_checker.numbers import balls, constants
from polycert_checker.rules.tails.statement import (
    Bits,
    probability_in,
    read_bits,
    read_comparison,
    read_statement,
)
from polycert_grammar.tree import HOLE, Bind, Node, Op, minus, node, op, replace, walk

# From this k on, a search that has slowed down asks whether any k is enough.
DOUBTFUL_ORDER = 64


def _margin(bits: Bits, variable: str, leaf: Node) -> int:
    """Positive just if an inequality holds for every law; in size, log(bound/worst case)."""
    comparison = read_comparison(leaf, variable)
    value, size, scale = proofs.deciding(bits, comparison), 1, bits.n.bit_length() + 64
    if constants.sign(comparison.slope) != 0:
        allowed, chance = break_even(comparison), value
        if not comparison.is_upper_bound():
            allowed, chance = minus(node(1), allowed), 1 - value
        with balls.precision(2 * scale):
            ratio = constants.enclose(allowed, scale) / chance
            if ratio > 0 and ratio.is_finite():
                size += int(abs(balls.midpoint(ratio.log() * arb(2**scale))).floor())
    return size if comparison.holds_at(value) else -size


def _order(claim: Bind, n: int, p: fmpq) -> Guess:
    variable, body = claim.variable, claim.body

    @cache
    def margin(k: int) -> int:
        return joint(body, partial(_margin, Bits(n, min(k, n), p), variable))

    def review(climb: Climb) -> None:
        is_doubtful = climb.needed > climb.order >= min(DOUBTFUL_ORDER, n)
        if (is_doubtful or n <= proofs.SMALL_BINOMIAL) and margin(n) <= 0:
            at_full = replace(claim, HOLE, node(n))
            raise NoValue(at_full, proofs.settle(at_full))

    least = least_order(margin, review)
    return Guess(fmpq(least - 1), fmpq(least), rising=True)


def _bound(bits: Bits, variable: str, body: Node, precision: int) -> Guess | None:
    """A hole outside the event. As a factor of the probability it is taken to be positive."""
    comparison = read_comparison(replace(body, HOLE, node(1)), variable)
    values = proofs.bounds(bits, comparison, precision)
    return turn_of((replace(body, probability_in(body), node(each)) for each in values), precision)


def _deviation(bits: Bits, variable: str, body: Node) -> int:
    n, k, p = bits
    comparison = read_comparison(body, variable)
    allowed = approximate(break_even(comparison), 64)
    rare = rarity(allowed if comparison.is_upper_bound() else 1 - allowed)
    return min(deviation(n * p * (1 - p), k, max(rare, 1)), n)


def _threshold(bits: Bits, variable: str, body: Node, precision: int) -> Guess | None:
    """A hole in the event. The claim can turn only where an end of a run passes an integer."""
    precision += 2 * bits.n.bit_length()
    ends = moving_ends(read_comparison(body, variable).event)
    ends = [end for end in ends if constants.sign(end[0]) != 0]
    if not (lines := {tuple(approximate(x, precision) for x in end): end for end in ends}):
        return None
    fastest, offset = max(lines, key=lambda line: abs(line[0]))
    origin = (bits.n * bits.p + fmpq(1, 3) - offset) / fastest

    def place(steps: int) -> fmpq:
        return origin + steps / abs(fastest)

    def margin_at(value: fmpq) -> int:
        return _margin(bits, variable, replace(body, HOLE, node(value)))

    margin = cache(lambda steps: margin_at(place(steps)))
    extremes = [(end - b) / a - origin for a, b in lines for end in (-1, bits.n + 1)]
    far = int(max(abs(extreme * fastest) for extreme in extremes).ceil())
    if (rising := margin(far) > 0) == (margin(-far) > 0):
        return None
    spread, side = _deviation(bits, variable, body), 1 if rising else -1
    if (found := crossing_from(lambda far: margin(side * far), spread, spread // 8 + 1)) is None:
        return None
    steps = found if rising else -found - 1
    low, high, jumps = place(steps), place(steps + 1), {}
    for (a, b), (slope, offset_node) in lines.items():
        first, last = sorted((a * low + b, a * high + b))
        for whole in range(first.ceil(), last.floor() + 1):
            jumps[(whole - b) / a] = op("/", op("+", whole, op("neg", offset_node)), slope)
    for jump, following in pairwise(sorted(jumps)):
        if (margin_at((jump + following) / 2) > 0) == rising:
            return around(jumps[jump], precision, rising)
    return around(jumps[max(jumps)], precision, rising) if jumps else None


def _turn(bits: Bits, variable: str, body: Node, precision: int) -> Guess | None:
    """Where one inequality turns. Out of reach, that is between where it and its negation hold."""
    find = _threshold if HOLE in walk(probability_in(body)) else _bound
    if not proofs.is_out_of_reach(bits):
        return find(bits, variable, body, precision)
    found = None
    for order in proofs.LOWER_ORDERS:
        lower = bits._replace(k=min(order, bits.k))
        holds, fails = (find(lower, variable, each, precision) for each in (body, negate(body)))
        if holds is None:
            continue
        # 0 would pass for near a tiny value.
        found = holds.refuted_as(None if fails and fails.low == 0 and holds.low else fails)
        low, high, _ = found
        if low is not None and high is not None and high - low <= abs(high) / 2 ** (precision - 8):
            break
    return found


def _for_all(claim: Bind, digits: int) -> Guess | None:
    match claim.domain:
        case Op(_, (n, k, p)) if k == HOLE and HOLE not in (*walk(n), *walk(p), *walk(claim.body)):
            size, _, rate = read_bits(n, node(0), p)
            return _order(claim, size, rate)
    bits, variable, body = read_statement(claim, "forall")
    leaf = holed_leaf(body)
    return None if leaf is None else _turn(bits, variable, leaf, 4 * digits + 64)


def guess(claim: Node, digits: int) -> Guess | None:
    """None leaves a hole in n or p, or one that cannot be solved for, to a search by proofs."""
    if not isinstance(claim, Bind):
        return None
    found = guess_by_forall(claim, digits, _for_all)
    if found == Guess(fmpq(-1), fmpq(0), rising=False) and HOLE in walk(claim.domain):
        weakest = replace(claim, HOLE, node(0))
        raise NoValue(weakest, proofs.settle(weakest))
    return found
