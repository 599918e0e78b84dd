"""Any formula in the means and probabilities of a model, by the range of each."""

from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from flint import fmpq

from polycert import search
from polycert.numerics.rounding import approximate, to_digits
from polycert.provers.means import deciding
from polycert.provers.tails.reading import law_of
from polycert.search import Finding, Guess, NoValue, Unproved, has_head, step
from polycert.side_conditions import completed
from polycert_checker.errors import Rejected, Undefined, Unsupported
from polycert_checker.fields import Fields
from polycert_checker.forms import definedness
from polycert_checker.forms.truth import holds_at
from polycert_checker.formulas import SIGNS, negate
from polycert_checker.messages import brief
from polycert_checker.rules.models import means
from polycert_checker.rules.tails.events import integer_runs, read_event
from polycert_checker.rules.tails.exhibited_laws import average, mass, under_binomial
from polycert_checker.rules.tails.statement import read_statement
from polycert_grammar.tree import HOLE, Bind, Node, Op, Step, minus, node, op, walk

ACCURACIES = (6, 14, 40)  # in digits; after the last, the ends are taken as they are


class End(NamedTuple):
    """No law is beyond `proved`, and some law is at `reached` or beyond."""

    proved: fmpq
    reached: fmpq | None


def _is_one_mean(claim: Bind) -> bool:
    with suppress(Unsupported):
        return bool(means.read_mean(claim.body, claim.variable))
    return False


def _about(claim: Bind, head: str, body: Node) -> Bind:
    return Bind(head, claim.variable, claim.domain, body)


def _end(claim: Bind, unknown: Op, upper: bool, digits: int) -> End:
    found = search.guess(
        _about(claim, "forall", op("<=" if upper else ">=", unknown, HOLE)), digits
    )
    proved, reached = (found.high, found.low)[:: 1 if upper else -1] if found else (None, None)
    if proved is None and unknown.head == "mean":
        raise Unproved(f"no {'upper' if upper else 'lower'} bound on a mean in it was found")
    return End(fmpq(upper) if proved is None else proved, reached)


def _ends(claim: Bind, digits: int) -> list[tuple[End, End]]:
    return [
        (_end(claim, unknown, False, digits), _end(claim, unknown, True, digits))
        for unknown in means.unknowns(claim.body)
    ]


def _short(value: fmpq, digits: int | None, up: bool) -> Node:
    """Near 1 the digits are counted from there, as a probability may be all but sure."""
    if digits is None:
        return node(value)
    if abs(1 - value) < fmpq(1, 2):
        return node(1 - to_digits(1 - value, digits, not up))
    return node(to_digits(value, digits, up))


def _ranges(ends: list[tuple[End, End]], digits: int | None) -> list[tuple[Node, Node]]:
    return [(_short(a.proved, digits, False), _short(b.proved, digits, True)) for a, b in ends]


def _extreme_laws(claim: Bind, ends: list[tuple[End, End]], digits: int | None) -> Iterator[Step]:
    for unknown, pair in zip(means.unknowns(claim.body), ends, strict=True):
        for end, upper in zip(pair, (False, True), strict=True):
            if end.reached is not None:
                reaches = op(
                    ">=" if upper else "<=", unknown, _short(end.reached, digits, not upper)
                )
                with suppress(Unproved):
                    yield search.prove(_about(claim, "exists", reaches))


def _mixture(claim: Bind, first: Step, second: Step, value: Node) -> Step | None:
    """For bits: the law between two others at which the only unknown has this value."""
    [unknown], example = means.unknowns(claim.body), _about(claim, "exists", claim.body)
    one, other = law_of(example, first), law_of(example, second)
    if one is None or other is None:
        return None

    def under(law: dict[int, fmpq]) -> fmpq:
        if unknown.head == "mean":
            return approximate(average(law, claim.variable, unknown.args[0]), 256)
        return mass(law, integer_runs(read_event(unknown.args[0], claim.variable), max(law)))

    if (start := under(one)) == (stop := under(other)):
        return None
    share, points = (approximate(value, 256) - start) / (stop - start), sorted({*one, *other})
    weights = [(1 - share) * one.get(x, 0) + share * other.get(x, 0) for x in points]
    return step("moments", points=points, weights=weights)


def _refutation(
    claim: Bind, ends: list[tuple[End, End]], digits: int | None, doubt: Step | None
) -> Step | None:
    """By a law at an end of a range, or at the value that `doubt` holds against the ranges."""

    def candidates() -> Iterator[Step | None]:
        laws = []
        for law in _extreme_laws(claim, ends, digits):
            laws.append(law)
            yield law
        is_plain = has_head(claim.domain, "kwise") and len(ends) == 1 and len(laws) == 2
        if is_plain and doubt and doubt.rule == "witness":
            yield _mixture(claim, laws[0], laws[1], Fields(doubt.fields).expression("value"))

    for law in filter(None, candidates()):
        with suppress(Rejected, Unproved):
            completed(_about(claim, "exists", negate(claim.body)), law)
            return law
    return None


def _require_defined(claim: Bind) -> None:
    """So that log(P[...]) is not searched for where some law makes the probability 0."""
    for condition in definedness.conditions(claim):
        if not search.settle(condition.claim()).holds:
            needed = brief(condition.claim(), 200)
            raise Undefined(f"{condition.purpose} is undefined: it needs {needed}, which is false")


def settle(claim: Bind) -> Finding | None:
    _require_defined(claim)
    if (
        has_head(claim.domain, "kwise")
        and (bits := read_statement(claim, "forall").bits).determined
    ):
        body = under_binomial(claim.body, claim.variable, bits)
        return Finding(holds_at(body), step("binomial_law"))
    if _is_one_mean(claim):
        return deciding.settle(claim)
    for digits in (*ACCURACIES, None):
        ends, doubt = _ends(claim, digits or ACCURACIES[-1]), None
        ranges = _ranges(ends, digits)
        with suppress(Unproved):
            holds, doubt = search.settle(means.over_ranges(claim, ranges))
            if holds:
                bounds = [search.prove(side) for side in means.within(claim, ranges)]
                flat = [end for pair in ranges for end in pair]
                return Finding(True, step("between", ends=flat, bounds=bounds, by=doubt))
        if found := _refutation(claim, ends, digits, doubt):
            return Finding(False, found)
    raise Unproved(
        "it does not follow from the range of each probability and mean, and no extreme law "
        "breaks it; put `?` for the bound to get the best that can be proved"
    )


def guess(claim: Bind, digits: int) -> Guess | None:
    """A hole in the model, in an event or in a function is left to a search by proofs."""
    match claim.domain:
        case Op("kwise", (n, k, p)) if k == HOLE and sum(x == HOLE for x in walk(claim)) == 1:
            independent = Bind("forall", claim.variable, op("kwise", n, n, p), claim.body)
            with suppress(Unproved):
                if not (finding := search.settle(independent)).holds:
                    raise NoValue(independent, finding)
    inside = (claim.domain, *means.unknowns(claim.body))
    if any(HOLE in walk(part) for part in inside) or not has_head(claim.body, *SIGNS):
        return None
    if any(len(means.unknowns(each)) > 1 for each in inside):
        raise Undefined("no P or E may stand inside another; write the inner one as a number")
    if (
        has_head(claim.domain, "kwise")
        and (bits := read_statement(claim, "forall").bits).determined
    ):
        return search.guess(under_binomial(claim.body, claim.variable, bits), digits)
    if _is_one_mean(claim):
        return deciding.guess(claim, digits)
    ends = _ends(claim, fine := digits + 8)
    proved = search.guess(means.over_ranges(claim, _ranges(ends, fine)), digits)
    if proved is None or len(ends) > 1:
        return proved and proved.refuted_as(None)
    [(low, high)] = ends
    if low.reached is None or high.reached is None:
        return proved.refuted_as(None)
    inner = _short(low.reached, fine, True), _short(high.reached, fine, False)
    inner = inner if approximate(minus(*inner)) <= 0 else _ranges(ends, fine)[0]
    return proved.refuted_as(search.guess(means.over_ranges(claim, [inner]), digits))
