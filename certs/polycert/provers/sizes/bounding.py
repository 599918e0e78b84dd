"""Proofs that need no blocks: Chernoff's bound, a dominating law, and the moments of a model."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from math import inf
from typing import NamedTuple

from flint import fmpq

from polycert import search
from polycert.numerics.rounding import approximate, to_digits
from polycert.provers.tail_bounds import candidates
from polycert.provers.tail_bounds.samples import Samples, side_claims
from polycert.provers.terms import collected
from polycert.search import Unproved, has_head, put, step
from polycert_checker.errors import Rejected
from polycert_checker.forms import laws, scopes, sets
from polycert_checker.forms.scopes import Scope
from polycert_checker.rules.laws.bounds import cumulants, exact_masses
from polycert_checker.rules.laws.half_lines import (
    HalfLine,
    excess,
    factor_and_rest,
    half_lines,
    probabilities,
)
from polycert_checker.rules.models.far_events import read_tail
from polycert_grammar.tree import Bind, Node, Op, Step, children, free_names, minus, node, op

MOST_TRIED = 3  # of the ways that no sample refutes
TILT_POWERS = (-60.0, 7.0)  # the size of a constant tilt lies between these powers of 2
TILT_ROUNDS = 24


class Way(NamedTuple):
    """Steps without their field `by`, outermost first, and what the last one owes."""

    steps: list[Step]
    owed: Node

    def proof(self) -> Step:
        proof = search.prove(self.owed)
        for each in reversed(self.steps):
            proof = Step(each.rule, {**each.fields, "by": proof})
        return proof


class Target(NamedTuple):
    """The first probability with a variable, and the tails that must be shown to be light."""

    place: int
    probability: Bind
    upper: bool
    lines: list[HalfLine]


# A form of the rule `chernoff`, and the tilt for a tail.
Tilting = tuple[int, Callable[[HalfLine], Node]]


def prove(claim: Node) -> Step | None:
    scope, body = scopes.opened(claim)
    if has_head(body, "and"):
        parts = [prove(scopes.close(scope, part)) for part in children(body)]
        return step("both", parts=list(filter(None, parts))) if all(parts) else None
    for _, way in zip(range(MOST_TRIED), ways(claim), strict=False):
        with suppress(Unproved):
            return way.proof()
    return None


def is_promising(claim: Node) -> bool:
    scope, body = scopes.opened(claim)
    parts = children(body) if has_head(body, "and") else [body]
    return all(next(ways(scopes.close(scope, part)), None) for part in parts)


def ways(claim: Node) -> Iterator[Way]:
    """Those that no sample refutes."""
    scope, body = scopes.opened(claim)
    with suppress(Rejected):
        if not isinstance(body, Bind):
            yield from _by_chernoff(claim, Samples(scope, node(0)))
        elif body.head == "forall":
            tail = read_tail(body, "forall")
            samples = Samples(scope, tail.model.k)
            for each, owed in samples.plausible(claim, candidates.from_above(tail, samples)):
                yield Way([each], owed)


def _targets(claim: Node, samples: Samples) -> Iterator[Target]:
    scope, body = scopes.opened(claim)
    for place, probability in enumerate(probabilities(body), 1):
        if free_names(probability):
            upper = -1 not in samples.signs(factor_and_rest(excess(body), probability)[0])
            lines = half_lines(
                probability.body, probability.variable, probability.domain, scope, upper
            )
            yield Target(place, probability, upper, lines)


def _by_chernoff(claim: Node, samples: Samples) -> Iterator[Way]:
    if (target := next(_targets(claim, samples), None)) is None:
        if samples.allow(claim):
            yield Way([], claim)
        return
    for form, tilt in _tiltings(target.probability, samples) if samples.points else ():
        with suppress(Rejected):
            tilts = list(map(tilt, target.lines))
            first = step("chernoff", place=target.place, upper=target.upper, form=form, tilts=tilts)
            needed, owed = side_claims(claim, first)
            if samples.meet(needed):
                yield from (Way([first, *w.steps], w.owed) for w in _by_chernoff(owed, samples))


def _tiltings(probability: Bind, samples: Samples) -> Iterator[Tilting]:
    """A constant, if there is one variable, and then the best tilt for each form of the bound."""
    law, first = probability.domain, {name: node(x) for name, x in samples.points[0].items()}
    if len(samples.scope) == 1:
        yield 1, lambda line: node(_constant_tilt(probability, line, first))
    if has_head(law, "iid_sum"):
        n, term = children(law)
        masses = exact_masses(term)
        mean = op("*", n, sum((value * mass for value, mass in masses.items()), fmpq(0)))
        yield 2, _hoeffding(mean, op("*", n, (max(masses) - min(masses)) ** 2))
    elif isinstance(law, Op) and (record := laws.find(law)):
        yield from _named_tiltings(law, record.mean(*law.args))


def _hoeffding(mean: Node, squares: Node) -> Callable[[HalfLine], Node]:
    return lambda line: collected(op("/", op("*", 4, minus(line.end, mean)), squares))


def _named_tiltings(law: Op, mean: Node) -> Iterator[Tilting]:
    def ratio(line: HalfLine) -> Node:
        return collected(op("/", line.end, mean))

    def odds(line: HalfLine) -> Node:
        share, rate = (collected(op("/", each, n)) for each in (line.end, mean))
        return op("/", op("*", share, minus(1, rate)), op("*", rate, minus(1, share)))

    if law.head == "normal":
        yield 1, lambda line: line.end
    elif law.head == "chi2":
        yield 1, lambda line: op("/", minus(1, op("/", 1, ratio(line))), 2)
        yield 1, lambda line: collected(op("/", minus(ratio(line), 1), 4))
    elif law.head in ("binom", "hypergeom", "poisson"):
        n, form = law.args[0 if law.head == "binom" else -1], 1 if law.head == "poisson" else 2
        if law.head != "poisson":
            yield 3, _hoeffding(mean, n)
        yield form, lambda line: op("log", ratio(line))
        yield form, lambda line: collected(minus(ratio(line), 1))
        if law.head != "poisson":
            yield 1, lambda line: op("log", odds(line))


def _constant_tilt(probability: Bind, line: HalfLine, point: dict[str, Node]) -> fmpq:
    """The best at one point. The exponent is convex in the tilt, where it is defined."""

    def tilt(power: float) -> fmpq:
        return line.side * to_digits(fmpq(*(2.0**power).as_integer_ratio()), 4)

    def exponent(power: float) -> float:
        with suppress(Rejected):
            s = node(tilt(power))
            logarithm = minus(cumulants(probability.domain, s)[0], op("*", s, line.end))
            return float(approximate(put(logarithm, point)))
        return inf

    low, high = TILT_POWERS
    for _ in range(TILT_ROUNDS):
        left, right = low + 0.45 * (high - low), low + 0.55 * (high - low)
        low, high = (left, high) if exponent(left) > exponent(right) else (low, right)
        if high - low < 0.02:
            break
    return tilt(low)


def by_dominating_law(claim: Node) -> Way | None:
    """Put a variable that stands only in a law at the end of its set that is worst."""
    scope, _ = scopes.opened(claim)
    samples = Samples(scope, node(0))
    for target in _targets(claim, samples):
        for point in _ends(scope, free_names(target.probability.domain)):
            if point.keys() & free_names(target.probability.body):
                continue
            parameters = [put(each, point) for each in children(target.probability.domain)]
            fields = {"place": target.place, "upper": target.upper}
            first = step("dominating_law", **fields, parameters=parameters)
            with suppress(Rejected):
                needed, owed = side_claims(claim, first)
                if samples.meet(needed):
                    return Way([first], owed)
    return None


def _ends(scope: Scope, names: set[str] | frozenset[str]) -> Iterator[dict[str, Node]]:
    for name, domain, _ in scope:
        pieces = sets.pieces(domain) if name in names else []
        yield from ({name: end} for piece in pieces for end in piece[:2] if end is not None)
