"""Proofs and refutations of claims about one model, from its ceilings and floors."""

from collections.abc import Iterator
from typing import TypeGuard

from flint import fmpq

from polycert.provers.logic import as_forall, distributed
from polycert.provers.models import biased, sums
from polycert.provers.models.bounds import LowerBound, UpperBound
from polycert.provers.tails.comparisons import is_enough
from polycert.provers.tails.proofs import inequalities
from polycert.search import Finding, Unproved
from polycert_checker.formulas import negate
from polycert_checker.rules.tails.statement import Comparison, read_comparison
from polycert_grammar.numerals import decimal
from polycert_grammar.tree import (
    HOLE,
    INFINITY,
    MODELS,
    Bind,
    Node,
    Op,
    Operand,
    Step,
    node,
    op,
    replace,
)

WIDER_MODELS = ("kwise_biased", "kwise_bounded", "weighted_signs")


def is_about_wider_model(claim: Node) -> TypeGuard[Bind]:
    domain = claim.domain if isinstance(claim, Bind) else None
    return isinstance(domain, Op) and domain.head in WIDER_MODELS


def is_biased(claim: Bind) -> bool:
    return isinstance(claim.domain, Op) and claim.domain.head == "kwise_biased"


def arguments(model: Op) -> dict[str, Node]:
    return dict(zip(MODELS.get(model.head, ()), model.args, strict=False))


def full_order(model: Op) -> Node:
    """A k at which a refutation is by fully independent bits, and so holds at every k."""
    n = arguments(model).get("n", INFINITY)
    return op("^", 2, 64) if n == INFINITY else n


def with_value(claim: Bind, value: Operand) -> Bind:
    """The claim, with `value` in its hole."""
    domain, body = (replace(part, HOLE, node(value)) for part in (claim.domain, claim.body))
    return Bind(claim.head, claim.variable, domain, body)


def ceilings(claim: Bind, comparison: Comparison, hurried: bool = False) -> Iterator[UpperBound]:
    """If `hurried`, only cheap ones, which are often enough."""
    return (biased.ceilings if is_biased(claim) else sums.ceilings)(claim, comparison, hurried)


def floors(claim: Bind, comparison: Comparison, hurried: bool = False) -> Iterator[LowerBound]:
    return (biased.floors if is_biased(claim) else sums.floors)(claim, comparison, hurried)


def least_ceiling(claim: Bind, comparison: Comparison) -> fmpq:
    return min(each.value for each in ceilings(claim, comparison))


def greatest_floor(claim: Bind, comparison: Comparison, hurried: bool = False) -> fmpq | None:
    return max((each.value for each in floors(claim, comparison, hurried)), default=None)


def _proof(claim: Bind, hurried: bool) -> Step | None:
    def by_ceiling(leaf: Node) -> Step | None:
        comparison = read_comparison(leaf, claim.variable)
        enough = (c for c in ceilings(claim, comparison, hurried) if is_enough(comparison, c.bound))
        return next((ceiling.proof() for ceiling in enough), None)

    return distributed(claim.body, by_ceiling)


def refutation(claim: Bind, hurried: bool) -> Step | None:
    for comparison in inequalities(claim.body, claim.variable):
        for floor in floors(claim, comparison, hurried):
            if not is_enough(comparison, floor.value) and (
                found := floor.proof(negate(claim.body))
            ):
                return found
    return None


def _bracket(claim: Bind) -> str:
    comparison, *others = inequalities(claim.body, claim.variable)
    if others:
        return "no one comparison settles this; state each as a claim of its own"
    high, low = least_ceiling(claim, comparison), greatest_floor(claim, comparison) or fmpq(0)
    low, high = (low, high) if comparison.is_upper_bound() else (1 - high, 1 - low)
    return (
        f"the worst case is only known to lie between {decimal(low, 6)} and "
        f"{decimal(high, 6, True)}; put `?` for the bound to get the best that can be proved"
    )


def settle(claim: Bind) -> Finding:
    every, flipped = as_forall(claim), claim.head == "exists"
    for hurried in (True, False):
        if found := _proof(every, hurried):
            return Finding(not flipped, found)
        if found := refutation(every, hurried):
            return Finding(flipped, found)
    raise Unproved(_bracket(every))
