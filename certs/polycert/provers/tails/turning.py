"""Where a claim turns, for a hole in its bound, its k or a threshold, in few exact solves.

The searches follow the logarithm of the worst case, which is nearly linear over short stretches.
"""

from collections.abc import Callable
from functools import cache
from itertools import pairwise
from math import isqrt
from typing import cast

from flint import arb, fmpq

from polycert.numerics.roots import crossing
from polycert.numerics.rounding import approximate
from polycert.provers.tails import proofs
from polycert.provers.tails.independent import ESTIMATE_BITS, estimate, is_summable
from polycert.search import Finding, Guess, NoValue, Unproved, step
from polycert_checker.formulas import negate
from polycert_checker.numbers import balls, constants, exact
from polycert_checker.rules.tails.events import affine
from polycert_checker.rules.tails.statement import (
    FORM,
    Bits,
    probability_in,
    read_bits,
    read_comparison,
    read_statement,
)
from polycert_grammar.tree import HOLE, Bind, Name, Node, Op, minus, node, op, replace, walk

UNKNOWN = Name("?")
# From this k on, a search that has slowed down asks whether any k is enough.
DOUBTFUL_ORDER = 64


def _margin(bits: Bits, variable: str, body: Node) -> int:
    """Positive just if the body holds for every law; in size, log(bound/worst case), scaled."""
    if (joined := proofs.split(body)) is not None:
        margins = [_margin(bits, variable, part) for part in joined.args]
        return min(margins) if joined.head == "and" else max(margins)
    comparison = read_comparison(body, variable)
    value, size, scale = proofs.deciding(bits, comparison), 1, bits.n.bit_length() + 64
    if constants.sign(comparison.slope) != 0:
        allowed, chance = comparison.turning_point(), value
        if not comparison.is_upper_bound():
            allowed, chance = minus(node(1), allowed), 1 - value
        with balls.precision(2 * scale):
            ratio = constants.enclose(allowed, scale) / chance
            if ratio > 0 and ratio.is_finite():
                size += int(abs(balls.midpoint(ratio.log() * arb(2**scale))).floor())
    return size if comparison.holds_at(value) else -size


def _at_order(claim: Bind, k: int) -> Node:
    return replace(claim, HOLE, node(k))


def _order(claim: Bind, n: int, p: fmpq) -> Guess:
    """The least k of a `forall`. An odd order adds little, so the search is over the even ones."""
    variable, body = claim.variable, claim.body
    margin = cache(lambda k: _margin(Bits(n, min(k, n), p), variable, body))
    low, high, is_small = -1, 0, n <= proofs.SMALL_BINOMIAL
    while margin(2 * high) <= 0:
        gain = margin(2 * high) - margin(2 * low) if high else 0
        stride = -margin(2 * high) * (high - low) // gain + 1 if gain > 0 else n
        if is_small or (stride > high and 2 * high >= min(DOUBTFUL_ORDER, n)):
            if is_summable(n, p):
                if margin(n) <= 0:
                    refutation = proofs.for_all(Bits(n, n, p), variable, body)
                    raise NoValue(_at_order(claim, n), refutation)
            elif opposite := proofs.sandwiches(Bits(n, 2 * high, p), variable, negate(body)):
                raise NoValue(_at_order(claim, n), Finding(False, step("nonempty", by=opposite)))
        low, high = high, high + min(stride, max(high, 1))
    least = 2 * crossing(lambda half: margin(2 * half), low, high) + 2 if high else 0
    least -= least > 0 and margin(least - 1) > 0
    return Guess(fmpq(least - 1), fmpq(least), rising=True)


def _largest_order(claim: Bind, n: int, p: fmpq) -> Guess:
    """The largest k of an `exists`."""
    try:
        low, high, _ = _order(
            Bind("forall", claim.variable, claim.domain, negate(claim.body)), n, p
        )
    except NoValue:
        raise Unproved(f"every k will do, as k = {n} is full independence and does") from None
    if high == 0 and (finding := proofs.settle(_at_order(claim, 0))) is not None:
        raise NoValue(_at_order(claim, 0), finding)
    return Guess(low, high, rising=False)


def _around(number: Node, precision: int, rising: bool) -> Guess:
    if (value := exact.rational(number)) is not None:
        return Guess(value, value, rising)
    value = approximate(number, precision + 8)
    return Guess(value - abs(value) / 2**precision, value + abs(value) / 2**precision, rising)


def _root(tree: Node) -> tuple[Node, bool] | None:
    """Where an expression is 0, and whether it rises there as its one hole does.

    A divisor or a base with the hole in it is taken to be positive.
    """
    for part in (part for part in walk(tree) if HOLE in walk(part)):
        match part:
            case Op("/", (top, inner)) if HOLE in walk(inner):
                outer, inverse, rises = op("*", top, HOLE), op("/", 1, HOLE), False
            case Op("exp", (inner,)):
                outer, inverse, rises = HOLE, op("log", HOLE), True
            case Op("^", (base, inner)) if HOLE in walk(inner):
                outer, inverse = HOLE, op("/", op("log", HOLE), op("log", base))
                rises = constants.sign(minus(base, node(1))) > 0
            case Op("^", (inner, power)):
                outer, inverse = HOLE, op("^", HOLE, op("/", 1, power))
                rises = constants.sign(power) > 0
            case _:
                continue
        if (outside := _root(replace(tree, part, outer))) is None or constants.sign(outside[0]) < 1:
            return None
        inside = _root(minus(inner, replace(inverse, HOLE, outside[0])))
        return inside and (inside[0], inside[1] == (outside[1] == rises))
    slope, offset = affine(replace(tree, HOLE, UNKNOWN), UNKNOWN, UNKNOWN.id, FORM)
    direction = constants.sign(slope)
    return (op("/", op("neg", offset), slope), direction > 0) if direction else None


def _bound(bits: Bits, variable: str, body: Node, precision: int) -> Guess | None:
    """A hole outside the event. As a factor of the probability it is taken to be positive."""
    comparison = read_comparison(replace(body, HOLE, node(1)), variable)
    if proofs.is_long_sum(bits) and precision <= ESTIMATE_BITS:
        values = {*estimate(bits.n, bits.p, comparison.runs(bits.n))}
    else:
        values = {proofs.worst(bits, comparison).value}
    difference = minus(*cast(Op, body).args)
    ends: list[fmpq] = []
    for value in values:
        if (root := _root(replace(difference, probability_in(body), node(value)))) is None:
            return None
        rising = root[1] == (comparison.relation in (">", ">="))
        ends += [end for end in _around(root[0], precision, rising)[:2] if end is not None]
    return Guess(min(ends), max(ends), rising)


def _bracket(margin: Callable[[int], int], start: int, stride: int, rising: bool) -> list[int]:
    """Two integers with margins of opposite signs, by doubling steps."""
    holds = margin(start) > 0
    stride *= -1 if holds == rising else 1
    while (margin(start + stride) > 0) == holds:
        start, stride = start + stride, 2 * stride
    return sorted((start, start + stride))


def _deviation(bits: Bits, variable: str, body: Node) -> int:
    """Roughly how far from the mean a tail must start, by the best moment bound on a normal."""
    n, k, p = bits
    comparison = read_comparison(body, variable)
    allowed = approximate(comparison.turning_point(), 64)
    allowed = allowed if comparison.is_upper_bound() else 1 - allowed
    rarity = max(allowed.q.bit_length() - allowed.p.bit_length(), 1)
    order = max(min(k // 2 * 2, 4 * rarity // 3), 1)
    squared = order * 2 ** min(2 * rarity // order, 2 * n.bit_length()) // 2
    return min(isqrt(int((n * p * (1 - p) * squared).floor())) + 1, n)


def _threshold(bits: Bits, variable: str, body: Node, precision: int) -> Guess | None:
    """A hole in the event. The claim can turn only where an end of a run passes an integer."""
    precision += 2 * bits.n.bit_length()
    ends = []  # each is slope*hole + offset
    for part in walk(read_comparison(body, variable).event):
        if isinstance(part, Op) and part.head in (">=", ">") and HOLE in walk(part):
            line = affine(replace(part.args[0], HOLE, UNKNOWN), UNKNOWN, UNKNOWN.id, FORM)
            if constants.sign(line[0]) != 0:
                ends.append(line)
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
    deviation = _deviation(bits, variable, body)
    start = deviation if rising else -deviation
    steps = crossing(margin, *_bracket(margin, start, deviation // 8 + 1, rising))
    low, high, jumps = place(steps), place(steps + 1), {}
    for (a, b), (slope, offset_node) in lines.items():
        first, last = sorted((a * low + b, a * high + b))
        for whole in range(first.ceil(), last.floor() + 1):
            jumps[(whole - b) / a] = op("/", op("+", whole, op("neg", offset_node)), slope)
    for jump, following in pairwise(sorted(jumps)):
        if (margin_at((jump + following) / 2) > 0) == rising:
            return _around(jumps[jump], precision, rising)
    return _around(jumps[max(jumps)], precision, rising) if jumps else None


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
        if fails is None or (fails.low == 0 and holds.low):  # 0 would pass for near a tiny value
            fails = Guess(None, None, not holds.rising)
        low, high = (fails.low, holds.high) if holds.rising else (holds.low, fails.high)
        found = Guess(low, high, holds.rising)
        if low is not None and high is not None and high - low <= abs(high) / 2**precision:
            break
    return found


def guess(claim: Node, digits: int) -> Guess | None:
    """None leaves a hole in n or p, or one that cannot be solved for, to bisection."""
    if not proofs.is_about_bits(claim):
        return None
    match claim.domain:
        case Op(_, (n, k, p)) if k == HOLE and HOLE not in (*walk(n), *walk(p), *walk(claim.body)):
            size, _, rate = read_bits(n, node(0), p)
            return (_order if claim.head == "forall" else _largest_order)(claim, size, rate)
    bits, variable, body = read_statement(claim, "forall", "exists")
    body = body if claim.head == "forall" else negate(body)
    while (joined := proofs.split(body)) is not None:
        parts = [part for part in joined.args if HOLE in walk(part)]
        if len(parts) != 1:
            return None
        [body] = parts
    found = _turn(bits, variable, body, 4 * digits + 64)
    return found and found._replace(rising=found.rising == (claim.head == "forall"))
