"""One claim of a goal file, and the checked proof that it gets."""

from collections.abc import Mapping
from contextlib import suppress
from typing import NamedTuple

from polycert import search
from polycert.claim_spans import Passage
from polycert.proof_text import show_proof
from polycert.search import Finding, Unproved
from polycert.side_conditions import probably_meant, stated
from polycert_checker import limits as meter
from polycert_checker.errors import Rejected
from polycert_checker.files import judge
from polycert_checker.formulas import same_meaning
from polycert_checker.limits import metered
from polycert_checker.verdicts import Status, Verdict
from polycert_grammar.errors import Malformed
from polycert_grammar.parser import Claim, parse_proof
from polycert_grammar.printer import show
from polycert_grammar.tree import Node


class Kept(NamedTuple):
    """A claim of the earlier certificate, with its own text and its proof's."""

    formula: Node
    statement: str
    proof: str


class Outcome(NamedTuple):
    status: Status
    detail: str
    proof: str = ""


class Goal(NamedTuple):
    claim: Claim
    passage: Passage
    kept: Mapping[str, Kept]
    verified: dict[str, Node]

    def earlier_proof(self, name: str, formula: Node) -> str:
        """The earlier certificate's proof, if the claim is unchanged and the proof still reads."""
        if name not in self.kept or not same_meaning(self.kept[name].formula, formula):
            return ""
        try:
            parse_proof(self.kept[name].proof, self.claim.definitions, meter.current())
        except Malformed:
            return ""
        return self.kept[name].proof

    def checked(self, name: str, formula: Node, proof: str) -> Outcome:
        """Judge the text that will be written, just as the checker will."""
        with metered(limits := meter.current()):
            parsed = parse_proof(proof, self.claim.definitions, limits)
            status, detail = judge(formula, parsed, self.verified)
        if status == "verified":
            self.verified[name] = formula
        return Outcome(status, detail, proof)

    def found(self, name: str, formula: Node, finding: Finding) -> Outcome:
        outcome = self.checked(name, formula, show_proof(finding.step, not finding.holds))
        if outcome.status in ("rejected", "unproved"):
            # Most proofs need no side conditions, and so are run only once.
            with suppress(Rejected):
                step = stated(formula, finding)
                outcome = self.checked(name, formula, show_proof(step, not finding.holds))
        if outcome.status in ("rejected", "unproved"):
            raise Unproved(f"the checker did not accept the proof that was found: {outcome.detail}")
        return outcome

    def prove(self, running: Verdict, standing: str) -> Verdict:
        name, formula = self.claim.name, self.claim.formula
        outcome = failed = Outcome("unproved", "")
        if standing:
            outcome = self.checked(name, formula, standing)
        if outcome.status == "rejected" and self.passage.proof:
            failed = outcome
        if outcome.status in ("unproved", "rejected"):
            try:
                outcome = self.found(name, formula, search.settle(formula))
                if failed.proof:
                    remark = f"the typed proof is kept as a comment, as it fails: {failed.detail}"
                    outcome = outcome._replace(detail=f"{outcome.detail}\n{remark}".strip())
            except Unproved as reason:
                outcome = failed if failed.proof else Outcome("unproved", _advised(formula, reason))
        text = self.passage.with_proof(outcome.proof)
        return running._replace(status=outcome.status, detail=outcome.detail, text=text)


def _advised(formula: Node, reason: Unproved) -> str:
    meant = probably_meant(formula)
    return str(reason) if meant is None else f"{reason}\nyou may mean: {show(meant)}"
