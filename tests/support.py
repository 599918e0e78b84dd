"""Short ways for a test to prove, check and forge one claim."""

from polycert import search
from polycert_checker import limits
from polycert_checker.formulas import negate
from polycert_checker.kernel import Context
from polycert_grammar.parser import HEADER, parse_claim, parse_file
from polycert_grammar.printer import show_proof


def check(claim, proof):
    """Run `proof` (text such as "sandwich { ... }") on `claim`. Raises Rejected if it fails."""
    [parsed] = parse_file(f"{HEADER}\nclaim it: {claim}\nproof {proof}").claims
    formula = negate(parsed.formula) if parsed.proof.refutes else parsed.formula
    with limits.metered(limits.Limits()):
        return Context().establish(formula, parsed.proof.step)


def proof_of(claim):
    """The text of the prover's proof, which starts with `not` if it refutes. Raises Unproved."""
    with limits.metered(limits.Limits()):
        finding = search.settle(parse_claim(claim))
        return show_proof(finding.step, not finding.holds).removeprefix("proof ")


def holds(claim):
    """Whether the claim is true, by a proof or a refutation that the checker has accepted."""
    proof = proof_of(claim)
    check(claim, proof)
    return not proof.startswith("not ")


def filled(claim, digits=12):
    """The value that `prove` puts in the claim's hole, and the names of the verified claims."""
    from polycert.certify import certify

    certificate = certify(f"claim it: {claim}", digits=digits)
    statuses = [verdict.status for verdict in certificate.verdicts]
    assert set(statuses) == {"verified"}, certificate.verdicts
    return certificate.verdicts[0].value, [verdict.name for verdict in certificate.verdicts]
