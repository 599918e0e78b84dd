"""The largest value that a function of several variables is seen to take, in mpmath."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import islice, product
from random import Random

from mpmath import mp

from audit.numeric import NoValue, Real, Scope, Stretch, stretches
from polycert_grammar.tree import SETS, Bind, Node

DRAWS, CLIMBS, STEPS, MOST_HINTED = 200, 3, 120, 200


def group_of(claim: Bind) -> tuple[list[Bind], Node]:
    """The leading quantifiers of one kind over numbers, and what follows them."""
    group, body = [], claim
    while isinstance(body, Bind) and body.head == claim.head and body.domain.head in SETS:
        group.append(body)
        body = body.body
    return group, body


def _along(stretch: Stretch, share: float) -> Real:
    """The point at a share of the way, from 0 to 1, along a stretch that may be unbounded."""
    low, high, share = stretch.low, stretch.high, mp.mpf(share)
    if mp.isfinite(low) and mp.isfinite(high):
        x = high if share == 1 else low + share * (high - low)
    elif mp.isfinite(low) or mp.isfinite(high):
        x = low + mp.expm1(8 * share**2) if mp.isfinite(low) else high - mp.expm1(8 * share**2)
    else:
        x = mp.sinh(8 * (2 * share - 1) ** 3)
    return mp.nint(x) if stretch.kind == ".." else x


def largest(
    f: Callable[[Scope], Real], group: list[Bind], outer: Scope, hints: Sequence[Real]
) -> Real | None:
    """At the hints, at corners and random points, and by random steps up from the best."""
    rng = Random(0)

    def at(choose: Callable[[int, list[Stretch]], Real]) -> Real:
        point = dict(outer)
        with suppress(NoValue):
            for place, each in enumerate(group):
                domain = stretches(each.domain, point)
                point[each.variable] = x = choose(place, domain)
                if not any(stretch.holds(x) for stretch in domain):
                    return -mp.inf
            return f(point)
        return -mp.inf

    def height(shares: Sequence[float]) -> Real:
        def choose(place: int, domain: list[Stretch]) -> Real:
            index = min(int(shares[place] * len(domain)), len(domain) - 1)
            return _along(domain[index], shares[place] * len(domain) - index)

        return at(choose)

    hinted = islice(product(hints, repeat=len(group)), MOST_HINTED)
    in_order = (hints[start : start + len(group)] for start in range(len(hints) - len(group) + 1))
    seen = [at(lambda place, _, xs=xs: xs[place]) for xs in (*in_order, *hinted)]
    drawn = [[rng.choice((0, 0.5, 1, *(rng.random(),) * 5)) for _ in group] for _ in range(DRAWS)]
    for best, shares in sorted((height(each), each) for each in drawn)[-CLIMBS:]:
        top, place, size = best, shares, 0.1
        for _ in range(STEPS):
            trial = [min(max(share + rng.gauss(0, size), 0), 1) for share in place]
            if (found := height(trial)) > top:
                top, place, size = found, trial, size * 2
            size *= 0.87
        seen.append(top)
    return max(seen) if max(seen) > -mp.inf else None
