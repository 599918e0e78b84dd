"""Points for a list of variables, in which a set may use the variables before it."""

import math
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from random import Random

from mpmath import mp

from audit.arithmetic import CannotJudge, Real, is_infinite, operate, plainest
from audit.numeric import Scope, stretches
from audit.sets import Stretch
from polycert_grammar.tree import SETS, Bind, Node

Choose = Callable[[int, list[Stretch]], Real]  # the value of the variable at a place, from its set
DRAWS, CLIMBS, STEPS = 120, 3, 100
SCALES = (3, 3, 3, 10, 10, 40, 40, 150, 1000)


def group_of(claim: Bind) -> tuple[list[Bind], Node]:
    """The leading quantifiers of one kind over numbers, and what follows them."""
    group, body = [], claim
    while isinstance(body, Bind) and body.head == claim.head and body.domain.head in SETS:
        group.append(body)
        body = body.body
    return group, body


def point(group: list[Bind], outer: Scope, choose: Choose) -> Scope:
    """Raises CannotJudge if a choice misses its set."""
    scope = dict(outer)
    for place, each in enumerate(group):
        domain = stretches(each.domain, scope)
        scope[each.variable] = x = choose(place, domain)
        if not any(stretch.holds(x) for stretch in domain):
            raise CannotJudge("a point outside the set")
    return scope


def exact_point(domain: list[Stretch], rng: Random) -> Real:
    """An end, a simple number, or a short fraction that is most often near an end or 0."""
    stretch = rng.choice(domain)
    if (marks := stretch.marks()) and rng.random() < 0.35:
        return rng.choice(marks[: rng.choice((2, None))])
    low, high, reach = stretch.low, stretch.high, rng.choice(SCALES)
    if is_infinite(low):
        low = -reach if is_infinite(high) else operate("+", high, -reach)
    if is_infinite(high):
        high = reach if is_infinite(stretch.low) else operate("+", low, reach)
    below = 1 if stretch.kind == ".." else rng.choice((6, 20, 1000))
    first = operate("ceil", operate("*", low, below))
    last = operate("floor", operate("*", high, below))
    return plainest(Fraction(rng.randint(first, max(first, last)), below))


def instances(count: int) -> Iterator[Choose]:
    rng = Random(0)
    for _ in range(count):
        yield lambda _, domain: exact_point(domain, rng)


def _along(stretch: Stretch, share: float) -> Real:
    """The point at a share of the way, from 0 to 1, along a stretch that may be unbounded."""
    low, high = stretch.floats()
    if high - low < math.inf:
        x = high if share == 1 else low + share * (high - low)
    elif math.isfinite(low) or math.isfinite(high):
        step = math.expm1(8 * share**2)
        x = low + step if math.isfinite(low) else high - step
    else:
        x = math.sinh(3 * (2 * share - 1) + 5 * (2 * share - 1) ** 5)
    if not low < x < high:
        return stretch.low if x <= low else stretch.high
    return round(x) if stretch.kind == ".." else mp.mpf(x)


def climb(height: Callable[[Choose], float], size: int) -> None:
    """Call `height` at corners and random points, and by random steps up from the best."""
    rng = Random(0)

    def at(shares: Sequence[float]) -> float:
        def choose(place: int, domain: list[Stretch]) -> Real:
            index = min(int(shares[place] * len(domain)), len(domain) - 1)
            return _along(domain[index], shares[place] * len(domain) - index)

        return height(choose)

    drawn = [[rng.choice((0, 1, *(rng.random(),) * 6)) for _ in range(size)] for _ in range(DRAWS)]
    for top, place in sorted((at(each), each) for each in drawn)[-CLIMBS:]:
        stride = 0.1
        for _ in range(STEPS):
            trial = [min(max(share + rng.gauss(0, stride), 0), 1) for share in place]
            if (found := at(trial)) > top:
                top, place, stride = found, trial, stride * 1.5
            stride *= 0.92
