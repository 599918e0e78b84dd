"""The weights on given nodes that match as many moments of the binomial: exact, or enclosed."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import accumulate
from operator import mul

from flint import arb, arb_poly, arb_series, ctx, fmpq, fmpz

from polycert_checker import limits
from polycert_checker.numbers import balls
from polycert_checker.rules.tails.binomial import binomial_moments, pay
from polycert_checker.rules.tails.events import Runs, contains
from polycert_checker.rules.tails.interpolant import lagrange, slopes


def has_few_holes(n: int, count: int) -> bool:
    """Whether `count` nodes leave out few integers of 0..n."""
    return 8 * (n + 1 - count) < count


def exact_weights(n: int, p: fmpq, nodes: Sequence[int], wanted: Sequence[int]) -> list[fmpq]:
    """At the wanted nodes, the weights on distinct `nodes` of 0..n that match len(nodes) moments.

    With h holes, they differ from the binomial's masses by (-1)^x·C(n, x)·f(x), where f has a
    degree below h, as these are the measures on 0..n that lack the first n + 1 - h moments.
    """
    if not has_few_holes(n, limits.cap("degree", len(nodes) - 1) + 1):
        return binomial_moments(n, p, len(nodes) - 1).weights(nodes, wanted)
    holes, size = sorted({*range(n + 1)} - {*nodes}), n * (p.height_bits() + 1)
    pay(8 * (len(wanted) + len(holes)), size, size)

    def signed(x: int) -> fmpz:
        return (-p.p) ** x * (p.q - p.p) ** (n - x)

    poly, scale = lagrange(holes, {x: signed(x) for x in holes}), p.q**n
    pay(len(wanted) * len(holes), poly.numer().height_bits())
    return [(signed(x) - poly(x)) * fmpq((-1) ** x * fmpz.bin_uiui(n, x), scale) for x in wanted]


@lru_cache(maxsize=4)
def _moments(n: int, p: fmpq, degree: int, bits: int) -> tuple[arb, ...]:
    """Σ m_j·t^j/j! is the n-th power of the same series for one bit. At p = 1/2 it is even."""
    step, (a, b) = 2 if 2 * p == 1 else 1, (p.p, p.q - p.p)
    orders, moments = range(0, degree + 1, step), [arb(0)] * (degree + 1)
    with balls.precision(bits, len(orders) - 1):
        ctx.cap = len(orders)
        factorials = [*accumulate(range(1, degree + 1), mul, initial=arb(1))]
        one = [(b * arb(-a) ** j + a * arb(b) ** j) / (factorials[j] * p.q) for j in orders[1:]]
        series = (n * arb_series([1, *one]).log()).exp()
        for index, j in enumerate(orders):
            moments[j] = series[index] * factorials[j] if index < series.prec else arb.nan()
    return tuple(moments)


def enclosed_moments(n: int, p: fmpq, degree: int) -> tuple[arb, ...]:
    """The means m_j of `centred`(S)^j up to a degree. A bound and its law share them."""
    limits.spend(limits.cap("degree", degree) * balls.bits() // 16)
    return _moments(n, p, degree, balls.bits())


def centred(n: int, p: fmpq, nodes: Sequence[int]) -> list[fmpz]:
    """The distances from the mean, times the denominator of p."""
    limits.cap("bits", len(nodes) * (n.bit_length() + p.height_bits()))
    return [node * p.q - n * p.p for node in nodes]


def enclosed_tops(moments: Sequence[arb], points: list[fmpz], wanted: list[fmpz]) -> list[arb]:
    """The values N(x) of `Moments.weights`, at the wanted points.

    ω(y)·Σ m_j·y^(-j-1) is 0 at a point, so N is also minus its part with negative powers. That
    form cancels less where the point is far out.
    """
    size = max(point.bit_length() for point in points)
    pay(len(points) * (len(wanted) + 400) // 2, balls.bits(), size)
    omega = arb_poly.from_roots(sorted(points, key=lambda x: x * x))  # mixed signs cancel less
    product, count = omega * arb_poly([*reversed(moments)]), len(points)
    top, rest, even = product.right_shift(count), product.truncate(count), (count - 1) // 2 * 2
    reach = 3 * moments[even].root(max(even, 1))
    return [-rest(x) / arb(x) ** count if reach < abs(x) else top(x) for x in wanted]


def enclosed_weights(
    n: int, p: fmpq, nodes: Sequence[int], wanted: Sequence[int]
) -> dict[int, arb]:
    """Balls around the `exact_weights`. About two bits for each node are lost to cancellation."""
    points = centred(n, p, nodes)
    tops = enclosed_tops(enclosed_moments(n, p, len(nodes) - 1), points, centred(n, p, wanted))
    found = zip(wanted, tops, slopes(nodes, wanted, arb(p.q) ** (len(nodes) - 1)), strict=True)
    return {x: balls.finite(top / slope, "a weight") for x, top, slope in found}


def far_side(n: int, p: fmpq, nodes: Sequence[int], runs: Runs) -> list[int]:
    """The nodes in the event, or outside it if it has the mean: their sum keeps a tail's digits."""
    has_mean = contains(runs, int((n * p).floor()))
    return [node for node in nodes if contains(runs, node) != has_mean]


def mass_bounds(n: int, p: fmpq, weights: Mapping[int, arb], runs: Runs) -> tuple[fmpq, fmpq]:
    """Bounds on an event's weight, from enclosures on its `far_side` of weights that sum to 1."""
    limits.spend(len(weights) * (1 + balls.bits() // 8192))
    mass = sum((weights[x] for x in far_side(n, p, [*weights], runs)), arb(0))
    low, high = balls.lower(mass), balls.upper(mass)
    return (1 - high, 1 - low) if contains(runs, int((n * p).floor())) else (low, high)
