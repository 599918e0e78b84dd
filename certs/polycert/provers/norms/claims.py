"""A comparison of norms, in any of the ways that it may be stated."""

from contextlib import suppress

from flint import fmpq_poly

from polycert import search
from polycert.provers.logic import guess_by_forall
from polycert.provers.norms import deciding, lemma_chains, theorems
from polycert.provers.norms.refuting import refutation
from polycert.provers.sampled_scope import first_proof, settle_theorem
from polycert.search import Finding, Guess, Unproved
from polycert_checker.errors import Rejected, Unsupported
from polycert_checker.forms.products import ONE
from polycert_checker.formulas import negate
from polycert_checker.numbers import exact
from polycert_checker.rules.norms.statement import apart, read_comparison, read_sides
from polycert_grammar.tree import SETS, Bind, Node, Op, Step, children, free_names, unshadowed

_QUICK_DEGREE = 24  # past it, a theorem is tried before the search for the best constant
_WEAKER = {"<": "<=", ">": ">="}


def _universal(claim: Node) -> Bind | None:
    """The claim or its negation, whichever is about all q, if it sets q against itself."""
    universal = claim if isinstance(claim, Bind) and claim.head == "forall" else negate(claim)
    match universal:
        case Bind("forall", q, Op("poly"), Op(_, sides) | Bind("forall", _, _, Op(_, sides))):
            quotients = [each.args for each in sides if isinstance(each, Op) and each.head == "/"]
            if any(all(q in free_names(part) for part in pair) for pair in quotients):
                raise Unproved("the quotient is undefined at q = 0; write NORM <= K * NORM")
            return universal if all(q in free_names(side) for side in sides) else None
    return None


def _weakened(claim: Node) -> Node:
    if isinstance(claim, Bind):
        return Bind(claim.head, claim.variable, claim.domain, _weakened(claim.body))
    return Op(_WEAKER.get(claim.head, claim.head), claim.args) if isinstance(claim, Op) else claim


def _settle(universal: Bind) -> Finding:
    if _weakened(universal) != universal:
        read_sides(_weakened(universal))
        return Finding(False, refutation(universal, fmpq_poly()))
    try:
        comparison = read_comparison(universal)
    except Unsupported:
        # A false claim needs no supported form, if a simple polynomial shows it.
        constants_only = any(exact.rational(part) == 0 for part in children(universal.domain))
        for coefficients in ([1], [-1], *[[0, 1]] * (not constants_only)):
            with suppress(Unproved, Rejected):
                return Finding(False, refutation(universal, fmpq_poly(coefficients)))
        raise
    if (cited := lemma_chains.chain(comparison)) is not None:
        return Finding(True, cited)
    is_quick = isinstance(comparison.degree, int) and comparison.degree <= _QUICK_DEGREE
    if not is_quick and comparison.right.weight != ONE:
        with suppress(Unproved):
            return Finding(True, first_proof(universal, theorems.attempts, theorems.NO_RULE))
    outcome = deciding.decide(comparison)
    if isinstance(outcome, Step):
        return Finding(True, outcome)
    return Finding(False, refutation(universal, outcome))


def settle(claim: Node) -> Finding | None:
    if search.ranges_over(claim, *SETS):
        return settle_theorem(apart(unshadowed(claim)), theorems.attempts, theorems.NO_RULE)
    if (universal := _universal(claim)) is None:
        return lemma_chains.lower_bound(claim) if search.earlier() else None
    holds, step = _settle(universal)
    return Finding(holds == (universal is claim), step)


def guess(claim: Node, digits: int) -> Guess | None:
    from polycert.provers.norms import turning

    if not isinstance(claim, Bind) or _universal(claim) is None:
        return None
    return guess_by_forall(claim, digits, turning.guess)
