"""Enclosures of the moments of scale·exp(-rate·|x - centre|^power), and of like integrals."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from flint import arb, arb_mat, arb_poly, ctx, fmpq, fmpq_poly

from polycert_checker import limits
from polycert_checker.errors import Undecided
from polycert_checker.numbers import balls, constants
from polycert_grammar.tree import Node

# One incomplete gamma costs about as much as this many steps of its recurrence.
STEPS_PER_GAMMA = 50
Memo = dict[fmpq, list[arb]]


class Weight(NamedTuple):
    """`scale` and `rate` are positive constants. If `power` is 0, the weight is just `scale`."""

    scale: Node
    rate: Node
    centre: fmpq
    power: fmpq


def _upper_gamma(s: fmpq, z: arb) -> arb:
    """Γ(s, z). For a negative or a huge s, Arb's time can grow as the cube of the precision."""
    size = 1 + ctx.prec // 256
    limits.spend(STEPS_PER_GAMMA * size**2 if 0 < s < 1000 else 1000 * size**3)
    return arb(s).gamma() if z.is_zero() else z.gamma_upper(arb(s))


def _upper_gammas(z: arb, power: fmpq, degree: int) -> list[arb]:
    """Γ((k + 1)/power, z) for k in 0..degree.

    With power = stride/steps, s grows by the integer `steps` when k grows by `stride`, and
    Γ(s + 1, z) = s·Γ(s, z) + z^s·exp(-z) adds positive terms only.
    """
    steps = int(power.q)
    stride = int(power.p) if steps <= STEPS_PER_GAMMA else degree + 1
    seeds = min(stride, degree + 1)
    limits.spend((degree + 1 - seeds) * steps * (1 + ctx.prec // 256) ** 2)
    values = [z] * (degree + 1)
    for first in range(seeds):
        s = arb((first + 1) / power)
        value = values[first] = _upper_gamma((first + 1) / power, z)
        term = z if z.is_zero() else (s * z.log() - z).exp()
        for k in range(first + stride, degree + 1, stride):
            for _ in range(steps):
                value, term, s = s * value + term, term * z, s + 1
            values[k] = value
    return values


def _side(offset: fmpq | arb) -> int:
    if offset >= 0:
        return 1
    if offset <= 0:
        return -1
    raise Undecided("an end of an interval cannot be told from the centre of the weight")


def _decaying(
    weight: Weight, offsets: list[fmpq | arb | None], degree: int, known: Memo
) -> list[list[arb]]:
    """The integral of y^k·exp(-a·y^g) over (u, inf) is Γ(s, a·u^g)/(g·a^s), s = (k + 1)/g."""
    rate, power = constants.enclose(weight.rate, ctx.prec), weight.power

    def tails(offset: fmpq | arb | None) -> list[arb]:
        if offset is None:
            return [arb(0)] * (degree + 1)
        distance = offset * _side(offset)
        if isinstance(distance, fmpq) and distance in known:
            return known[distance]
        z = arb(0) if distance == 0 else rate * (arb(distance).log() * power).exp()
        values = _upper_gammas(z, power, degree)
        if isinstance(distance, fmpq):
            known[distance] = values
        return values

    ratio = (-rate.log() / power).exp()
    rightward = [ratio ** (k + 1) / power for k in range(degree + 1)]
    leftward = [-factor if k % 2 else factor for k, factor in enumerate(rightward)]
    rows = []
    for (low, at_low), (high, at_high) in pairwise((end, tails(end)) for end in offsets):
        low_side = -1 if low is None else _side(low)
        high_side = 1 if high is None else _side(high)
        columns = zip(at_low, at_high, tails(fmpq(0)), leftward, rightward, strict=True)
        if low_side == high_side == 1:
            rows.append([(a - b) * right for a, b, _, _, right in columns])
        elif low_side == high_side:
            rows.append([(b - a) * left for a, b, _, left, _ in columns])
        elif low_side < high_side:
            rows.append([(c - a) * left + (c - b) * right for a, b, c, left, right in columns])
        else:
            rows.append([(a - c) * right + (b - c) * left for a, b, c, left, right in columns])
    return rows


def _flat(offsets: list[fmpq | arb | None], degree: int) -> list[list[arb]]:
    primitives = []
    for offset in offsets:
        if offset is None:
            raise Undecided("a constant weight has no moments on an unbounded interval")
        powers = [arb(offset)]
        for _ in range(degree):
            powers.append(powers[-1] * powers[0])
        primitives.append([power / (k + 1) for k, power in enumerate(powers)])
    return [[b - a for a, b in zip(*pair, strict=True)] for pair in pairwise(primitives)]


def moments(
    weight: Weight, ends: Sequence[fmpq | arb | None], degree: int, known: Memo | None = None
) -> arb_mat:
    """Entry (i, k) holds the integral of (x - centre)^k·weight from ends[i] to ends[i + 1].

    The first and the last end may be None, for infinity. Works at the current precision.
    Calls with one weight, degree and precision may share their work through `known`.
    """
    limits.spend(len(ends) * (limits.cap("degree", degree) + 1) * (1 + ctx.prec // 256) ** 2)
    limits.cap("bits", len(ends) * (degree + 1) * ctx.prec // 16)
    offsets = [None if end is None else end - weight.centre for end in ends]
    known = {} if known is None else known
    rows = (
        _flat(offsets, degree) if weight.power == 0 else _decaying(weight, offsets, degree, known)
    )
    if not all(entry.is_finite() for row in rows for entry in row):
        raise Undecided(f"the moments of the weight have no finite enclosure at {ctx.prec} bits")
    return arb_mat(rows) * constants.enclose(weight.scale, ctx.prec)


def apply(table: arb_mat, poly: fmpq_poly, absolute: bool = False) -> list[arb]:
    """For each row of moments, the sum of coefficient k times entry k, or of their sizes."""
    column = [arb(poly[k]) for k in range(table.ncols())]
    if absolute:
        table = arb_mat(table.nrows(), table.ncols(), [abs(entry) for entry in table.entries()])
        column = [abs(entry) for entry in column]
    return list((table * arb_mat(len(column), 1, column)).entries())


def values(poly: fmpq_poly, spans: Sequence[tuple[fmpq, fmpq]]) -> Iterator[arb]:
    """The range of `poly` on each span. Shifting it there first keeps its terms from cancelling."""
    rounded = arb_poly(poly)
    for low, high in spans:
        balls.spend(poly.length() ** (1 if low == high else 2))
        yield rounded(arb_poly([low, high - low]))(balls.between(0, 1))


def near_zero(power: fmpq, logs: fmpq, width: arb) -> arb:
    """The integral of t^power·log(1/t)^logs from 0 to `width` < 1, if it converges."""
    balls.spend(2000)
    depth, rate, order = -width.log(), arb(power + 1), arb(logs + 1)
    if power > -1:
        return balls.finite(_upper_gamma(logs + 1, rate * depth) / rate**order)
    if power == -1 and logs < -1:
        return balls.finite(-(depth**order) / order)
    raise Undecided("the integral is not shown to converge")
