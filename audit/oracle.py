"""An independent opinion on a claim: by how much it holds, in floating point.

A quantifier tries points, extreme laws, or polynomials that it is given. So a `forall` can be
contradicted and never proved, but for `kwise(n, k, p)`, where both extremes are confirmed exactly.
"""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import NamedTuple

from mpmath import mp

from audit import laws, several
from audit.numeric import (
    CannotJudge,
    NoValue,
    Polynomial,
    Real,
    Scope,
    largest,
    real,
    stretches,
    value,
)
from polycert_grammar.limits import LimitReached
from polycert_grammar.tree import MODELS, Bind, Node, Op, Step, Value, free_names, walk

PRECISION = 600
# Relative: quadrature is far less accurate than a plain expression.
TOLERANCE, QUANTITY_TOLERANCE = 1e-100, 1e-7
SIMPLE_POLYNOMIALS = [(0,), (1,), (1, 0), (0.5, 0), (1, 0, -1)]
RATES = 12
UNREAD = ("Pr", "law", "mean")
STAND_IN_LENGTH = 4096  # of a sum whose model allows any length


class Hints(NamedTuple):
    """Points and polynomials to try, taken from proofs and trusted no further."""

    points: Sequence[Real]
    polynomials: Sequence[Polynomial]


def steps_in(part: Value) -> Iterator[Step]:
    if isinstance(part, Step):
        yield part
    for inner in (
        part.fields.values() if isinstance(part, Step) else part if isinstance(part, list) else ()
    ):
        yield from steps_in(inner)


def contradicts(claim: Node, proofs: Sequence[Step] = ()) -> bool:
    """Whether the claim is seen to be false. Raises CannotJudge."""
    if any(isinstance(part, Op | Bind) and part.head in UNREAD for part in walk(claim)):
        raise CannotJudge("a probability under a named law, or a mean under a model")
    rough = any(isinstance(p, Bind) and p.head in ("sup", "integral", "E") for p in walk(claim))
    with mp.workprec(PRECISION):
        return bool(
            margin(claim, {}, _hints(proofs)) < -(QUANTITY_TOLERANCE if rough else TOLERANCE)
        )


def _hints(proofs: Sequence[Step]) -> Hints:
    points, polynomials = [], [Polynomial(tuple(map(mp.mpf, q))) for q in SIMPLE_POLYNOMIALS]
    for step in steps_in(list(proofs)):
        if step.rule == "witness" and not free_names(step.fields["value"]):
            points.append(value(step.fields["value"], {}))
        if step.rule == "moments":
            points += [value(each, {}) for each in step.fields["points"]]
        if step.rule == "polynomial":
            coefficients = [value(each, {}) for each in step.fields["coefficients"]]
            polynomials.append(Polynomial(tuple(reversed(coefficients)) or (mp.zero,)))
    return Hints(points, polynomials)


def margin(claim: Node, scope: Scope, hints: Hints, sign: int = 1) -> Real:
    """From -1 to 1, and below 0 if the claim fails; with `sign` -1, if its negation fails."""
    match claim:
        case Op("not", (inner,)):
            return margin(inner, scope, hints, -sign)
        case Op("and" | "or" as head, parts):
            choose = min if (head == "and") == (sign > 0) else max
            return choose(margin(part, scope, hints, sign) for part in parts)
        case Op("implies" | "meets" as head, (hypothesis, body)):
            is_universal = (head == "implies") == (sign > 0)
            met = margin(hypothesis, scope, hints, -1 if is_universal else 1)
            return (max if is_universal else min)(met, margin(body, scope, hints, sign))
        case Op(relation, (left, right)):
            try:
                return _gap(relation, value(left, scope), value(right, scope), sign)
            except NoValue:
                return -1
    return _quantified(claim, scope, hints, sign)


def _gap(relation: str, left: Real, right: Real, sign: int) -> Real:
    if left == right:
        return 0 if (relation in ("<=", ">=", "==")) == (sign > 0) else -1
    finite = mp.isfinite(left) and mp.isfinite(right)
    gap = (right - left) / (abs(left) + abs(right)) if finite else mp.sign(right - left)
    return sign * {"<": gap, ">": -gap, "=": -abs(gap), "!": abs(gap)}[relation[0]]


def _quantified(claim: Bind, scope: Scope, hints: Hints, sign: int) -> Real:
    direction = -1 if (claim.head == "forall") == (sign > 0) else 1

    def merit(candidate: object, name: str = claim.variable) -> Real:
        return direction * margin(claim.body, {**scope, name: candidate}, hints, sign)

    group, body = several.group_of(claim)
    if len(group) > 1:
        return _in_several(group, body, scope, hints, sign, direction)
    if claim.domain.head == "poly":
        degree = value(claim.domain.args[0], scope) if claim.domain.args else mp.inf
        allowed = [q for q in hints.polynomials if len(q.coefficients) <= degree + 1]
        best = max(map(merit, allowed))
        if direction > 0 > best and len(hints.polynomials) == len(SIMPLE_POLYNOMIALS):
            raise CannotJudge("a polynomial that the proof does not list")
        return direction * best
    if claim.domain.head in MODELS:
        if claim.domain.head != "kwise" and direction > 0:
            raise CannotJudge("a law of a wider model")
        try:
            extremes = [_probability(claim, scope, hints, upper) for upper in _telling_sides(claim)]
        except NoValue:
            return -1
        return direction * max(merit(extreme, "P") for extreme in extremes)
    domain = stretches(claim.domain, scope)
    if any(isinstance(part, Op) and part.head == "P" for part in walk(claim.body)):
        grids = [each.grid() for each in domain]
        rates = [grid[(len(grid) - 1) * i // RATES] for grid in grids for i in range(RATES + 1)]
        inside = [x for x in (*rates, *hints.points) if any(each.holds(x) for each in domain)]
        return direction * max(map(merit, inside))
    return direction * largest(merit, domain, hints.points)


def _in_several(
    group: list[Bind], body: Node, scope: Scope, hints: Hints, sign: int, direction: int
) -> Real:
    """A search in several variables is too thin to deny that a point exists."""
    if any(isinstance(part, Bind) and part.head != "sum" for part in walk(body)):
        raise CannotJudge("a quantity or a model under several variables")
    best = several.largest(
        lambda point: direction * margin(body, point, hints, sign), group, scope, hints.points
    )
    if best is None or direction > 0 > best:
        raise CannotJudge("no point was found in several variables")
    return direction * best


def _telling_sides(claim: Bind) -> list[bool]:
    """Both extremes, unless the body is a plain bound and only one of them can matter."""
    if sum(isinstance(part, Op) and part.head == "P" for part in walk(claim.body)) != 1:
        raise CannotJudge("several probabilities")
    match claim.body:
        case Op("<=" | "<" | ">=" | ">" as relation, (Op("P"), _)):
            return [(relation[0] == "<") == (claim.head == "forall")]
    return [True, False]


def _probability(claim: Bind, scope: Scope, hints: Hints, upper: bool) -> object:
    """P[...] under an extreme law for bits, which each wider model contains."""
    given = {
        key: value(argument, scope)
        for key, argument in zip(MODELS[claim.domain.head], claim.domain.args, strict=True)
    }
    n = int(given["n"]) if mp.isfinite(given.get("n", mp.inf)) else STAND_IN_LENGTH
    n = max(n, int(given.get("mean", 0)) + 1) if claim.domain.head == "kwise_bounded" else n
    rate = given["mean"] / n if "mean" in given else given.get("p", mp.mpf(0.5))
    if not 0 <= rate <= 1:
        raise NoValue
    p = Fraction(mp.nstr(rate, PRECISION // 4)).limit_denominator(2 ** (PRECISION // 4))

    def probability(event: Node, inner: Scope) -> Real:
        def happens(count: int) -> bool:
            signs = claim.domain.head == "weighted_signs"
            outcome = (2 * count - n) / mp.sqrt(n) if signs else mp.mpf(count)
            return _happens(event, {**inner, claim.variable: outcome})

        runs = laws.runs_of(happens, n, int(n * p), map(int, hints.points))
        try:
            return real(laws.extreme(n, int(given["k"]), p, runs, upper))
        except LimitReached:
            raise CannotJudge("an order beyond the exact solver") from None

    return probability


def _happens(event: Op, scope: Scope) -> bool:
    match event.head, event.args:
        case "not", (inner,):
            return not _happens(inner, scope)
        case "and" | "or", parts:
            return (all if event.head == "and" else any)(_happens(part, scope) for part in parts)
        case "in", (member, domain):
            return any(each.holds(value(member, scope)) for each in stretches(domain, scope))
    left, right = (value(side, scope) for side in event.args)
    return bool(
        _gap(event.head, left, left if mp.almosteq(left, right, TOLERANCE) else right, 1) >= 0
    )
