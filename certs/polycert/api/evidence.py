"""The law and the polynomial that an accepted proof stands for."""

from collections.abc import Iterator, Mapping
from contextlib import suppress

from flint import fmpq, fmpq_poly

from polycert.api.results import companions
from polycert.provers.tails import reading
from polycert.search import step
from polycert_checker.errors import Rejected
from polycert_checker.fields import Fields
from polycert_checker.formulas import normal_form
from polycert_checker.models.biased import combination, read_biased
from polycert_grammar.parser import Claim
from polycert_grammar.tree import MODELS, Bind, Node, Op, Step, walk


def _proofs(name: str, accepted: Mapping[str, Claim]) -> Iterator[tuple[Bind, Step]]:
    """What the claim's proof establishes; then its companion's, if that is about the same thing."""
    own = accepted.get(name)
    for claim in (own, *map(accepted.get, companions(name))):
        if own and claim and claim.proof and _subject(claim.formula) == _subject(own.formula):
            formula = normal_form(claim.formula, negated=claim.proof.refutes)
            if isinstance(formula, Bind):
                yield formula, claim.proof.step


def _subject(formula: Node) -> list[Node]:
    """The models, spaces of polynomials and events that a claim speaks of."""
    heads = {*MODELS, "poly", "P"}
    return [part for part in walk(formula) if isinstance(part, Op) and part.head in heads]


def law(name: str, accepted: Mapping[str, Claim]) -> dict[int, fmpq] | None:
    for formula, proof in _proofs(name, accepted):
        fields = Fields(proof.fields)
        if proof.rule == "biased_law":
            pairs = zip(fields.integers("points"), fields.rationals("weights"), strict=True)
            return {point: weight for point, weight in pairs if weight != 0}
        if proof.rule == "sandwich" and fields.has("nodes"):
            # A law on the nodes, if there is one, has the sandwich's mean as its probability.
            with suppress(Rejected):
                return reading.law_of(formula, step("moments", points=fields.integers("nodes")))
        if found := reading.law_of(formula, proof):
            return found
    return None


def polynomial(name: str, accepted: Mapping[str, Claim]) -> tuple[fmpq_poly, str] | None:
    """The polynomial, and the name of its variable."""
    for formula, proof in _proofs(name, accepted):
        if proof.rule == "marginal":
            proof = Fields(proof.fields).step("by")
        fields = Fields(proof.fields)
        if proof.rule == "polynomial":
            return fmpq_poly(fields.rationals("coefficients")), "x"
        if proof.rule == "parities":
            n = read_biased(formula, "forall")[0].bits.n
            return combination(n, fields.rationals("coefficients")), formula.variable
        if (found := reading.polynomial_of(formula, proof)) is not None:
            return found, formula.variable
    return None
