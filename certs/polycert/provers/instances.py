"""Refute a theorem about polynomials or models by an instance, which the other provers settle."""

from collections.abc import Iterator
from contextlib import suppress
from heapq import heappop, heappush
from itertools import chain, count, islice

from flint import fmpq

from polycert import search
from polycert.numerics.rounding import simplest
from polycert.search import Finding, Guess, Unproved, put
from polycert_checker import limits
from polycert_checker.errors import LimitReached, Rejected
from polycert_checker.forms import scopes, sets
from polycert_checker.forms.scopes import Scope
from polycert_checker.forms.truth import holds_at
from polycert_checker.forms.wellformed import defect
from polycert_checker.formulas import negate
from polycert_checker.numbers import balls, constants
from polycert_grammar.printer import show
from polycert_grammar.tree import (
    MODELS,
    SETS,
    Node,
    Op,
    Step,
    free_names,
    node,
    walk,
)

Point = dict[str, Node]

MOST_WORK = 8_000_000  # after which no new instance is started
MOST_POINTS = 20_000
WORK_PER_INSTANCE = 20_000_000
# Distances from the finite end of a set. A degree or a k stays small, as it sets the cost.
ORDER_STEPS = "0 1 2 5 3 9 19"
COUNT_STEPS = "0 999 99 1 9 5 2 29 999999"
REAL_STEPS = "0 1 100 8 1/10 3 30 1000 1/100"
SHARES = "1/2 1 0 1/10 9/10 3/4 1/4 1/100 99/100"  # of the way across a bounded set


def owns(claim: Node) -> bool:
    return search.ranges_over(claim, *SETS) and search.mentions(claim, "poly", *MODELS)


def guess(claim: Node, digits: int) -> Guess | None:
    return None


def settle(claim: Node) -> Finding | None:
    is_exists = search.has_head(claim, "exists")
    if (proof := refute(negate(claim) if is_exists else claim)) is None:
        raise Unproved(
            "no rule gives this for all values of the variables, and no instance that was tried "
            "decides it; fix some variables, or state a lemma above it"
        )
    return Finding(is_exists, proof)


def refute(claim: Node, hints: tuple[Point, ...] = (), work: int = MOST_WORK) -> Step | None:
    """A proof of the negation of a `forall`. The `hints` are tried before the usual points."""
    from polycert.provers.variables.instances import refutation

    scope, body = scopes.opened(claim)
    offered = chain(hints, points(scope, _orders(body)), _on_equations(scope))
    return refutation(claim, work, _distinct(body, offered), _settled_cheaply)


def _distinct(body: Node, offered: Iterator[Point]) -> Iterator[Point]:
    """The points that give a new instance. One that is ill-formed ends the search."""
    seen = set()
    for point in offered:
        if (instance := put(body, point)) not in seen:
            seen.add(instance)
            if reason := defect(instance):
                raise Unproved(f"at {place_of(point)}, {reason}")
            yield point


def _settled_cheaply(instance: Node) -> Finding | None:
    with suppress(LimitReached), search.within(min(WORK_PER_INSTANCE, limits.current().work)):
        return search.settle(instance)
    return None


def place_of(point: Point) -> str:
    return ", ".join(f"{name} = {show(value)}" for name, value in point.items())


def points(scope: Scope, orders: set[str]) -> Iterator[Point]:
    """Points that meet the scope, those with the most usual values first."""
    serial = count()
    pending: list[tuple[int, int, Point]] = [(0, next(serial), {})]
    for _ in range(MOST_POINTS):
        if not pending:
            return
        cost, _, point = heappop(pending)
        if len(point) == len(scope):
            yield point
            continue
        name, domain, where = scope[len(point)]
        rank = 0
        for value in _values(put(domain, point), name in orders, point):
            longer = {**point, name: value}
            with suppress(Rejected):
                if all(holds_at(put(hypothesis, longer)) for hypothesis in where):
                    heappush(pending, (cost + rank, next(serial), longer))
                    rank += 1


def _on_equations(scope: Scope) -> Iterator[Point]:
    """The usual values seldom meet a hypothesis that is an equation."""
    if any(search.mentions(hypothesis, "==") for hypothesis in scopes.hypotheses(scope)):
        from polycert.provers.variables.instances import candidates

        yield from candidates(scope, simple=30, drawn=0)


def _orders(body: Node) -> set[str]:
    """The variables that are a degree, a dimension or a k, or a multiple of one."""
    sizes: list[Node] = []
    for part in walk(body):
        if isinstance(part, Op) and part.head in MODELS:
            sizes.append(part.args[MODELS[part.head].index("k")])
        elif isinstance(part, Op) and part.head in ("poly", "space", "copies"):
            sizes += part.args[-1:]
    return set().union(*map(free_names, sizes))


def _values(domain: Node, is_order: bool, earlier: Point) -> Iterator[Node]:
    seen = set()
    for piece in sets.pieces(domain):
        with suppress(Rejected):
            own = map(node, _rationals(piece, is_order))
            # A threshold often fails just where it equals a size or a mean that precedes it.
            others = [] if is_order else list(earlier.values())
            ends = [end for end in piece[:2] if end and constants.rational(end) is None]
            for value in chain(islice(own, 1), others, ends, own):
                if value not in seen and piece.contains(value):
                    seen.add(value)
                    yield value


def _rationals(piece: sets.Piece, is_order: bool) -> Iterator[fmpq]:
    if piece.integers:
        low, high = piece.integer_span()
        steps = map(fmpq, (ORDER_STEPS if is_order else COUNT_STEPS).split())
    else:
        low, high = _inward(piece.low, 1), _inward(piece.high, -1)
        steps = map(fmpq, REAL_STEPS.split())
    if low is None:
        for distance in steps:
            yield from (distance, -distance) if high is None else (high - distance,)
    elif high is None or (is_order and piece.integers):
        yield from (low + distance for distance in steps)
    else:
        for share in map(fmpq, SHARES.split()):
            value = low + share * (high - low)
            yield fmpq(value.floor()) if piece.integers else value


def _inward(end: Node | None, side: int) -> fmpq | None:
    """The end, or a short rational just inside it."""
    if end is None:
        return None
    if (value := constants.rational(end)) is not None:
        return value
    near = balls.midpoint(constants.enclose(end, 32))
    return simplest(*sorted(near + side * abs(near) / share for share in (1000, 20)))
