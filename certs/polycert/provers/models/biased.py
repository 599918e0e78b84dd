"""Proofs for kwise(n, k, bias): the exact optimum, rounded as far as the claim leaves room."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from flint import fmpq

from polycert import search
from polycert.numerics.rounding import rarity, to_multiple
from polycert.provers.models.bases import Solution
from polycert.provers.models.bounds import LowerBound, UpperBound, allowance, attained
from polycert.provers.models.simplex import FIRST_ORDER, LARGEST_ORDER, at_order, solve, solved
from polycert.provers.tails.optimum import optimum
from polycert.provers.tails.proofs import inequalities
from polycert.search import step
from polycert_checker.errors import Rejected
from polycert_checker.kernel import Context
from polycert_checker.numbers import constants
from polycert_checker.rules.models.biased import Biased, diluted_claim, read_biased
from polycert_checker.rules.tails.binomial import total
from polycert_checker.rules.tails.bounds import covered_event
from polycert_checker.rules.tails.events import Runs, contains, integer_runs
from polycert_checker.rules.tails.statement import Comparison
from polycert_grammar.tree import Bind, Node, Step, node

Law = dict[int, fmpq]
# A large k is first tried at these orders, whose sandwiches are cheap and often enough.
LOWER_ORDERS = (8, FIRST_ORDER)
SHORT = 128  # bits of a number that is not worth rounding


def runs_of(model: Biased, comparison: Comparison) -> tuple[tuple[int, int], ...]:
    return tuple(integer_runs(covered_event(comparison, comparison.is_upper_bound()), model.bits.n))


def _room(comparison: Comparison, value: fmpq) -> fmpq:
    return abs(allowance(comparison) - value) if constants.sign(comparison.slope) else fmpq(1)


def _sandwich(model: Biased, best: Solution, comparison: Comparison) -> Step:
    """As |κ_j| <= 1, a constant makes up for rounding the coefficients."""
    coefficients, room = best.coefficients, _room(comparison, best.value)
    places = rarity(room / (len(coefficients) * (1 + model.bias))) + 4
    if room > 0 and max(c.q.bit_length() for c in coefficients) > max(places, SHORT):
        coefficients = [to_multiple(c, fmpq(1, 2**places)) for c in coefficients]
        coefficients[0] += fmpq(len(coefficients), 2**places)
    hints = list(best.law) if model.bits.n > model.bits.k else []
    return step("parities", coefficients=coefficients, hints=hints)


def ceilings(claim: Bind, comparison: Comparison, hurried: bool) -> Iterator[UpperBound]:
    model, _, _ = read_biased(claim, "forall")
    k, runs = model.bits.k, runs_of(model, comparison)
    lower = (at_order(model, order) for order in LOWER_ORDERS if 2 * order <= k)
    for each in lower if hurried else [model]:
        best = solved(each, runs) or solve(at_order(model, min(k, FIRST_ORDER)), runs)
        yield UpperBound(node(best.value), partial(_sandwich, model, best, comparison))


def _mixed(first: Law, second: Law, share: fmpq) -> Law:
    zero = fmpq(0)
    points = sorted({*first, *second})
    return {x: (1 - share) * first.get(x, zero) + share * second.get(x, zero) for x in points}


def _shortened(model: Biased, law: Law, runs: Runs, room: fmpq) -> Law:
    """A little of a law without bias pulls every parity in, which leaves room to round."""
    share = fmpq(1, 2 ** (rarity(room) + 2))
    law = _mixed(law, optimum(model.bits, runs).law, share)
    unit = fmpq(1, 2 ** (rarity(min(model.bias * share, room) / len(law)) + 4))
    law = {x: to_multiple(weight, unit, up=False) for x, weight in law.items()}
    law[max(law, key=law.__getitem__)] += 1 - total(list(law.values()))
    return {x: weight for x, weight in law.items() if weight != 0}


def _mass(law: Law, runs: Runs) -> fmpq:
    return total([weight for x, weight in law.items() if contains(runs, x)])


def _laws(
    model: Biased, law: Law, comparison: Comparison, others: list[Comparison]
) -> Iterator[Law]:
    """The worst case, rounded and exact; then mixtures with the least case, for a chain."""
    runs = list(runs_of(model, comparison))
    room = _room(comparison, value := _mass(law, runs))
    if room > 0 and model.bias > 0 and max(weight.height_bits() for weight in law.values()) > SHORT:
        yield _shortened(model, law, runs, room)
    yield law
    if len(others) > 1:
        opposite = comparison._replace(relation="<" if comparison.relation[0] == ">" else ">")
        least = solve(model, runs_of(model, opposite)).law
        if (width := value - _mass(least, runs)) > 0:
            turns = [allowance(c._replace(relation=comparison.relation)) for c in others]
            for target in (total(turns) / len(turns), *turns):
                if 0 <= value - target <= width:
                    yield _mixed(law, least, (value - target) / width)


def _some(claim: Bind, body: Node) -> Bind:
    return Bind("exists", claim.variable, claim.domain, body)


def _example(claim: Bind, law: Law, comparison: Comparison, body: Node) -> Step | None:
    model, variable, _ = read_biased(wanted := _some(claim, body), "exists")
    for each in _laws(model, law, comparison, inequalities(body, variable)):
        proof = step("biased_law", points=list(each), weights=list(each.values()))
        with suppress(Rejected):
            Context().establish(wanted, proof)
            return proof
    return None


def _diluted(claim: Bind, point: int, body: Node) -> Step | None:
    with suppress(search.Unproved):
        owed = diluted_claim(_some(claim, body), point)
        return step("diluted", point=point, by=search.prove(owed))
    return None


def floors(claim: Bind, comparison: Comparison, hurried: bool) -> Iterator[LowerBound]:
    model, _, _ = read_biased(_some(claim, claim.body), "exists")  # rounds an irrational bias down
    runs = runs_of(model, comparison)
    if model.bits.k > LARGEST_ORDER and (plain := attained(model.bits, list(runs))) is not None:
        share = min(model.bias, fmpq(len(runs) > 0))
        proof = partial(_diluted, claim, runs[0][0] if runs else 0)
        yield LowerBound(plain + share * (1 - plain), proof)
    elif hurried and model.bits.k <= LARGEST_ORDER:
        unbiased = optimum(model.bits, runs)
        yield LowerBound(unbiased.value, partial(_example, claim, unbiased.law, comparison))
    if not hurried and (best := solved(model, runs)):
        yield LowerBound(best.value, partial(_example, claim, best.law, comparison))
