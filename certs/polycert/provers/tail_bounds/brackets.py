"""Claims about numbers alone, at a k too large to solve exactly: the closed forms bracket them."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import filterfalse
from typing import NamedTuple

from flint import arb, fmpq

from polycert import search
from polycert.numerics.roots import crossing
from polycert.numerics.rounding import approximate, to_bits
from polycert.provers.logic import guess_by_forall
from polycert.provers.tail_bounds import RARE, candidates
from polycert.provers.tail_bounds.samples import Samples, side_claims
from polycert.search import Finding, Guess, Unproved, has_head
from polycert.turning.grids import grid_of
from polycert.turning.margins import Search
from polycert.turning.solving import turn_of
from polycert_checker import limits
from polycert_checker.errors import Rejected
from polycert_checker.formulas import negate
from polycert_checker.numbers import balls, constants
from polycert_checker.rules.models.any_degree import is_unbiased
from polycert_checker.rules.models.far_events import Tail, read_model, read_tail
from polycert_grammar.tree import (
    HOLE,
    INFINITY,
    Bind,
    Node,
    Step,
    children,
    node,
    op,
    replace,
    walk,
)

BITS = 128
# A search for the worst case was measured to cost up to k^3 over this in units of work.
CUBES_PER_UNIT = 300
NO_VARIABLES = Samples((), node(0))


class Bracket(NamedTuple):
    """Around the largest probability of the covered event."""

    low: arb
    high: arb


def _whole(tree: Node) -> int:
    return constants.whole_number(tree, "a count", 0)


def _is_too_large(claim: Bind, k: int, haste: int = 1) -> bool:
    """Whether the worst case may take more than 1/haste of the work that is allowed."""
    model, allowed = read_model(claim.domain), limits.current()
    if model.order > 0 or k <= 2 * RARE:
        return k > max(allowed.degree, 2 * RARE)
    is_slow = haste * k**3 > CUBES_PER_UNIT * allowed.work
    return k < _whole(model.n) and (k > allowed.degree or is_slow)


def _from_above(tail: Tail, samples: Samples) -> Iterator[Step]:
    """Each bound falls with m, up to about a multiple of the squared distance."""
    upper, (order, n, k, mean, _) = candidates.is_upper(tail, samples), tail.model
    spreads = [fmpq(2)] if order == 4 else [6 * approximate(mean, BITS) + 1]
    if n != INFINITY:
        spreads += [fmpq(_whole(n) + 1, 2), fmpq(_whole(n) + 1), fmpq(3 * _whole(n) + 1, 2)]
    for distance, _ in candidates.distances(tail, upper, samples):
        if (size := constants.rational(distance)) is None:
            size = to_bits(approximate(distance, 2 * BITS) * (1 - fmpq(1, 2**BITS)), BITS + 8)
        for m in {min(_whole(k) // 2, int((size**2 / each).floor())) for each in spreads}:
            yield from candidates.closed_forms(upper, node(m), node(size), factorials=False)


def _candidates(claim: Bind) -> Iterator[Step]:
    source = _from_above if claim.head == "forall" else candidates.from_below
    return source(read_tail(claim, claim.head), NO_VARIABLES)


def _steps(claim: Bind) -> Iterator[tuple[Step, Node]]:
    return NO_VARIABLES.plausible(claim, _candidates(claim))


def _negated(claim: Bind) -> Bind:
    opposite = "exists" if claim.head == "forall" else "forall"
    return Bind(opposite, claim.variable, claim.domain, negate(claim.body))


def settle(claim: Bind) -> Finding | None:
    if not _is_too_large(claim, _whole(read_model(claim.domain).k), haste=16):
        return None
    for holds, each in ((True, claim), (False, _negated(claim))):
        for found, owed in _steps(each):
            with suppress(Unproved):
                return Finding(holds, Step(found.rule, {**found.fields, "by": search.prove(owed)}))
    return None


def bracket(claim: Node) -> Bracket | None:
    """For `forall S ~ kwise(n, k): COMPARISON` about a tail, the bounds that the rules give."""
    with suppress(Rejected):
        tail = read_tail(claim, "forall")
        if isinstance(claim, Bind) and is_unbiased(tail.model):
            upper = candidates.is_upper(tail, NO_VARIABLES)
            covered = tail.probability if upper else op("P", op("not", *tail.probability.args))
            high = _best(Bind("forall", tail.variable, claim.domain, op("<=", covered, 1)))
            low = _best(Bind("exists", tail.variable, claim.domain, op(">=", covered, 0)))
            if low is not None and high is not None:
                return Bracket(low, min(high, arb(1), key=arb.mid))
    return None


def _is_weakened(each: Step) -> bool:
    """For unbiased bits, the normal moment of the same order gives a smaller bound."""
    return each.rule == "poisson_moment" or each.fields.get("stirling") == node(1)


def _best(claim: Bind) -> arb | None:
    """The sharpest bound whose rule applies. Conditions cost more than bounds, so they wait."""
    offers = []
    for each in filterfalse(_is_weakened, _candidates(claim)):
        with suppress(Rejected):
            needed, owed = side_claims(claim, each)
            if (bound := constants.enclose(children(owed)[0], BITS)).is_finite():
                offers.append((bound, needed))
    offers.sort(key=lambda offer: offer[0].mid(), reverse=claim.head == "exists")
    return next((bound for bound, needed in offers if NO_VARIABLES.meet(needed)), None)


def is_printable(value: arb) -> bool:
    return value > arb(10) ** (100 - limits.current().exponent)


def _bound(claim: Bind, digits: int) -> Guess | None:
    tail = read_tail(known := _filled(claim, fmpq(1)), "forall")
    if (ends := bracket(known)) is None or not ends.high < arb(-RARE).exp():
        return None
    low, high = ends
    upper, holed = candidates.is_upper(tail, NO_VARIABLES), read_tail(claim, "forall")

    def turn(value: fmpq) -> Guess | None:
        return turn_of([holed.at(upper, node(value))], 4 * digits + 64)

    smallest = fmpq(10) ** (100 - limits.current().exponent)
    proved = turn(balls.upper(high) if is_printable(high) else smallest)
    refuted = turn(balls.lower(low)) if is_printable(low) else None
    return proved and proved.refuted_as(refuted)


def _filled(claim: Bind, value: fmpq) -> Bind:
    domain, body = (replace(part, HOLE, node(value)) for part in children(claim))
    return Bind(claim.head, claim.variable, domain, body)


def _is_shown(claim: Bind) -> bool:
    with suppress(Rejected):
        return next(_steps(claim), None) is not None
    return False


def _is_rare(tail: Tail) -> bool:
    """Whether the claim asks for a probability below exp(-RARE)."""
    upper = candidates.is_upper(tail, NO_VARIABLES)
    return not NO_VARIABLES.allow(tail.at(upper, op("exp", -RARE)))


def _order(claim: Bind, n: int) -> Guess | None:
    """Only if the least k that is too large to solve is already refuted."""

    def side(holds: bool, k: int) -> int:
        each = _filled(claim, fmpq(k))
        return 1 if _is_shown(each if holds else _negated(each)) else -1

    if not _is_rare(read_tail(claim, "forall")) or not _is_too_large(claim, n - 1):
        return None
    first = crossing(lambda k: 1 if _is_too_large(claim, k) else -1, 0, n - 1) + 1
    if side(False, first) < 0 or side(True, n - 1) < 0:
        return None
    enough = crossing(lambda k: side(True, k), first, n - 1) + 1
    return Guess(fmpq(crossing(lambda k: -side(False, k), first, enough)), fmpq(enough), True)


def _threshold(claim: Bind, digits: int) -> Guess | None:
    if not _is_rare(read_tail(claim, "forall")):
        return None
    grid = grid_of(claim, digits)
    proved = Search(lambda x: 1 if _is_shown(_filled(claim, x)) else -1, grid).locate()
    refuted = Search(lambda x: -1 if _is_shown(_negated(_filled(claim, x))) else 1, grid).locate()
    return proved and proved.refuted_as(refuted)


def _for_all(claim: Bind, digits: int) -> Guess | None:
    model = read_model(claim.domain)
    if not is_unbiased(model):
        return None
    if model.k == HOLE and HOLE not in walk(claim.body):
        return _order(claim, _whole(model.n))
    if not _is_too_large(claim, _whole(model.k)):
        return None
    is_in_event = HOLE in walk(read_tail(claim, "forall").probability)
    return (_threshold if is_in_event else _bound)(claim, digits)


def guess(claim: Node, digits: int) -> Guess | None:
    if not (isinstance(claim, Bind) and has_head(claim.domain, "kwise")):
        return None
    return guess_by_forall(claim, digits, _for_all)
