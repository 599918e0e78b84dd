"""Proofs and refutations of claims about kwise(n, k, p), from the optima."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import combinations, pairwise

from flint import fmpq

from polycert.numerics.rounding import approximate
from polycert.provers.logic import distributed, joint, leaves
from polycert.provers.tails.comparisons import break_even
from polycert.provers.tails.independent import estimate
from polycert.provers.tails.optimum import Enclosure, Optimum, optimum
from polycert.search import Finding, Unproved, has_head, step
from polycert_checker import limits
from polycert_checker.errors import Undecided
from polycert_checker.forms.truth import holds_at
from polycert_checker.formulas import negate
from polycert_checker.numbers import constants
from polycert_checker.rules.tails.binomial import total
from polycert_checker.rules.tails.events import contains
from polycert_checker.rules.tails.exhibited_laws import under_binomial
from polycert_checker.rules.tails.statement import Bits, Comparison, read_comparison, read_statement
from polycert_grammar.tree import Node, Op, Step

# A large k is first tried at these orders, whose sandwiches are cheap and often enough.
LOWER_ORDERS = (16, 64, 256)
# Up to this n the binomial's exact probabilities are cheap.
SMALL_BINOMIAL = 20_000
ENCLOSING_BITS = 1024
# One who asks for this many bits of a worst case gets the fraction.
EXACT_BITS = 224


def inequalities(body: Node, variable: str) -> list[Comparison]:
    return [read_comparison(leaf, variable) for leaf in leaves(body)]


def worst(bits: Bits, comparison: Comparison) -> Optimum:
    """The law that comes nearest to breaking an inequality."""
    return optimum(bits, comparison.runs(bits.n), comparison.is_upper_bound())


def is_long_sum(bits: Bits) -> bool:
    """Whether the model is a binomial whose probabilities had better be enclosed than summed."""
    n, k, p = bits
    return k >= n > SMALL_BINOMIAL and 0 < p < 1


def is_out_of_reach(bits: Bits) -> bool:
    """Whether the limits allow only what a lower order shows."""
    return not bits.determined and bits.k > limits.current().degree


def _decides(enclosure: Enclosure, comparison: Comparison) -> bool:
    low, high = (constants.sign(comparison.difference(end)) for end in enclosure[:2])
    return low == high


def _estimate(best: Optimum, comparison: Comparison) -> tuple[fmpq, dict[str, int]]:
    """A value that decides an inequality as the optimum does, and the fields that show it."""
    if (found := best.enclosure) and found.low < found.high and _decides(found, comparison):
        return found.high, {"bits": found.precision}
    return best.value, {}


def bounds(bits: Bits, comparison: Comparison, precision: int) -> set[fmpq]:
    """The probability in the worst case, or bounds on it that agree to so many bits."""
    if is_long_sum(bits):
        return {*estimate(bits.n, bits.p, comparison.runs(bits.n), precision)}
    best = worst(bits, comparison)
    return {*best.enclosure[:2]} if precision < EXACT_BITS and best.enclosure else {best.value}


def deciding(bits: Bits, comparison: Comparison) -> fmpq:
    """The probability in the worst case, or an estimate that decides the inequality as it does."""
    if is_long_sum(bits):
        low, high = estimate(bits.n, bits.p, comparison.runs(bits.n))
        if comparison.holds_at(low) == comparison.holds_at(high):
            return high
    return _estimate(worst(bits, comparison), comparison)[0]


def _truth(body: Node, variable: str, probability: Callable[[Comparison], fmpq]) -> bool:
    def holds(leaf: Node) -> bool:
        comparison = read_comparison(leaf, variable)
        return comparison.holds_at(probability(comparison))

    return joint(body, holds)


def sandwiches(bits: Bits, variable: str, body: Node) -> Step | None:
    """A proof that the body holds under every law, if the best sandwiches give one."""

    def sandwich(leaf: Node) -> Step | None:
        comparison = read_comparison(leaf, variable)
        value, fields = _estimate(best := worst(bits, comparison), comparison)
        return step("sandwich", nodes=best.nodes, **fields) if comparison.holds_at(value) else None

    return distributed(body, sandwich)


def _probability(extreme: Optimum, comparison: Comparison) -> fmpq:
    if (runs := comparison.runs(extreme.bits.n)) == extreme.runs:
        return extreme.value
    return total([weight for point, weight in extreme.law.items() if contains(runs, point)])


def _shares(first: Optimum, second: Optimum, comparisons: list[Comparison]) -> Iterator[fmpq]:
    """Shares of `second` in a mixture: where a comparison turns, and a short one between."""
    turns = {fmpq(0), fmpq(1)}
    for comparison in comparisons:
        start, end = _probability(first, comparison), _probability(second, comparison)
        if start != end and constants.sign(comparison.slope) != 0:
            turns.add((approximate(break_even(comparison), 512) - start) / (end - start))
    inside = sorted(turn for turn in turns if 0 <= turn <= 1)
    for low, high in pairwise(inside):
        parts = 2 ** (1 / (high - low)).ceil().bit_length()
        yield fmpq((low * parts).floor() + 1, parts)
    yield from inside[1:-1]


def _mixture(first: Optimum, second: Optimum, variable: str, body: Node) -> Step | None:
    for share in _shares(first, second, inequalities(body, variable)):

        def probability(comparison: Comparison, share: fmpq = share) -> fmpq:
            start, end = _probability(first, comparison), _probability(second, comparison)
            return start + share * (end - start)

        if _truth(body, variable, probability):
            points = sorted({*first.law, *second.law})
            weights = [
                (1 - share) * first.law.get(point, 0) + share * second.law.get(point, 0)
                for point in points
            ]
            return step("moments", points=points, weights=weights)
    return None


def _exhibited(extreme: Optimum, variable: str, body: Node) -> Step | None:
    """A proof that the body holds under an extreme law: in balls, if they decide each part."""
    if found := extreme.enclosure:
        parts, n = inequalities(body, variable), extreme.bits.n
        if all(part.runs(n) == extreme.runs and _decides(found, part) for part in parts):
            holds = _truth(body, variable, lambda _: found.high)
            return (
                step("moments", points=extreme.points or (), bits=found.precision)
                if holds
                else None
            )
    holds = _truth(body, variable, lambda each: _probability(extreme, each))
    return step("moments", points=extreme.points or ()) if holds else None


def _example(bits: Bits, variable: str, body: Node) -> Step | None:
    """A proof that the body holds under some law: an extreme one, or a mixture of two."""
    extremes = []
    for opposite in inequalities(negate(body), variable):
        extremes.append(extreme := worst(bits, opposite))
        if found := _exhibited(extreme, variable, body):
            return found
    if isinstance(body, Op) and body.head == "==":
        sides = [_example(bits, variable, Op(relation, body.args)) for relation in ("<=", ">=")]
        parts = [side for side in sides if side is not None]
        return step("distribute", by=step("both", parts=parts)) if len(parts) == 2 else None
    mixtures = (_mixture(*pair, variable, body) for pair in combinations(extremes, 2))
    return next((found for found in mixtures if found is not None), None)


def for_all(bits: Bits, variable: str, body: Node) -> Finding:
    n, k, p = bits
    if is_long_sum(bits):
        with suppress(Undecided):  # a tie is left to the exact sum
            holds = holds_at(under_binomial(body, variable, bits), max_bits=ENCLOSING_BITS)
            return Finding(holds, step("binomial_law", bits=ENCLOSING_BITS))
    if (out_of_reach := is_out_of_reach(bits)) or (
        k >= 2 * LOWER_ORDERS[-1] and not bits.determined
    ):
        for order in LOWER_ORDERS:
            lower = Bits(n, min(order, k), p)
            if found := sandwiches(lower, variable, body):
                return Finding(True, found)
            if out_of_reach and (found := sandwiches(lower, variable, negate(body))):
                return Finding(False, step("nonempty", by=found))
    if bits.determined:
        holds = _truth(body, variable, lambda each: deciding(bits, each))
        return Finding(holds, step("binomial_law"))
    if found := sandwiches(bits, variable, body):
        return Finding(True, found)
    if found := _example(bits, variable, negate(body)):
        return Finding(False, found)
    raise Unproved(
        "no one comparison settles this, and no mixture of two worst cases; "
        "state each comparison of a probability as a claim of its own"
    )


def settle(claim: Node) -> Finding:
    bits, variable, body = read_statement(claim, "forall", "exists")
    is_forall = has_head(claim, "forall")
    found = for_all(bits, variable, body if is_forall else negate(body))
    return Finding(found.holds == is_forall, found.step)
