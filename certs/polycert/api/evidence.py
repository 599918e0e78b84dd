"""The law and the polynomial that an accepted proof stands for."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress

from flint import fmpq, fmpq_poly

from polycert.provers.models import reading as models
from polycert.provers.tails import reading as tails
from polycert.search import step
from polycert_checker.errors import Rejected
from polycert_checker.fields import Fields
from polycert_checker.formulas import normal_form
from polycert_grammar.parser import Claim
from polycert_grammar.tree import MODELS, Bind, Node, Op, Step, walk


def _proofs(names: Sequence[str], accepted: Mapping[str, Claim]) -> Iterator[tuple[Bind, Step]]:
    """What the first claim's proof establishes; then its companions', if about the same thing."""
    own = accepted.get(names[0])
    for claim in map(accepted.get, names):
        if own and claim and claim.proof and _subject(claim.formula) == _subject(own.formula):
            formula = normal_form(claim.formula, negated=claim.proof.refutes)
            if isinstance(formula, Bind):
                yield formula, claim.proof.step


def _subject(formula: Node) -> list[Node]:
    """The models, spaces of polynomials, events and means that a claim speaks of."""
    heads = {*MODELS, "poly", "P", "mean"}
    return [part for part in walk(formula) if isinstance(part, Op) and part.head in heads]


def law(names: Sequence[str], accepted: Mapping[str, Claim]) -> dict[fmpq, fmpq] | None:
    for formula, proof in _proofs(names, accepted):
        if proof.rule == "sandwich" and (fields := Fields(proof.fields)).has("nodes"):
            # A law on the nodes, if there is one, has the sandwich's mean as its probability.
            with suppress(Rejected):
                return models.law_of(formula, step("moments", points=fields.integers("nodes")))
        if found := models.law_of(formula, proof):
            return {point: weight for point, weight in found.items() if weight != 0}
    return None


def dual(names: Sequence[str], accepted: Mapping[str, Claim]) -> dict[fmpq, fmpq] | None:
    """The companion of a least degree is about the degree below, and counts too."""
    from polycert.provers.duality import reading as duality

    proofs = (proof for name in names for proof in _proofs([name], accepted))
    return next(filter(None, (duality.weights(*proof) for proof in proofs)), None)


def polynomial(names: Sequence[str], accepted: Mapping[str, Claim]) -> tuple[fmpq_poly, str] | None:
    """The polynomial, and the name of its variable."""
    for formula, proof in _proofs(names, accepted):
        if proof.rule == "marginal":
            proof = Fields(proof.fields).step("by")
        if proof.rule == "polynomial":
            return fmpq_poly(Fields(proof.fields).rationals("coefficients")), "x"
        for family in (tails, models):
            if (found := family.polynomial_of(formula, proof)) is not None:
                return found, formula.variable
    return None
