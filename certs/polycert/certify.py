"""Goals to a certificate: the same text, with a header and a checked proof after each claim."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from polycert import search
from polycert.claim_spans import Passage, commented, passages
from polycert.search import Finding, NoValue, Unproved
from polycert_checker import limits as meter
from polycert_checker.files import judge, opening
from polycert_checker.formulas import same_meaning
from polycert_checker.limits import Limits, metered
from polycert_checker.sources import Source, load, read
from polycert_checker.verdicts import BadFile, Status, Verdict, finish, stopped
from polycert_grammar.errors import Malformed
from polycert_grammar.limits import DEFAULT_LIMITS
from polycert_grammar.parser import Claim, parse_claim, parse_proof
from polycert_grammar.printer import show, show_proof
from polycert_grammar.tree import Node, Op, Step, fresh_name

DEFAULT_DIGITS = 12


class Certificate(NamedTuple):
    verdicts: list[Verdict]

    @property
    def text(self) -> str:
        """Empty if the goals could not be read."""
        readable = all(verdict.name for verdict in self.verdicts)
        return "".join(verdict.text for verdict in self.verdicts) if readable else ""


class Kept(NamedTuple):
    """A claim of the earlier certificate, and the text of its proof."""

    formula: Node
    proof: str


class Outcome(NamedTuple):
    status: Status
    detail: str
    proof: str = ""


class Certify(NamedTuple):
    """The work of proving a goal file. A proof in `previous` is kept while it serves."""

    goals: Source
    previous: Source | None = None
    digits: int = DEFAULT_DIGITS
    limits: Limits = DEFAULT_LIMITS

    def onto(self, target: str) -> "Certify":
        """The same work, keeping the proofs of the file that it will replace."""
        exists = target != "-" and os.path.isfile(target)
        return self._replace(previous=read(target, self.limits) if exists else None)

    def job(self, done: Sequence[Verdict]) -> Iterator[Verdict]:
        try:
            yield from self._verdicts(done)
        except Exception as error:
            yield stopped(Verdict(self.goals.name, "", "running"), error, self.limits)

    def _verdicts(self, done: Sequence[Verdict]) -> Iterator[Verdict]:
        document = load(self.goals, self.limits)
        finished = {verdict.name for verdict in done}
        verified = {
            verdict.name: parse_claim(verdict.statement, None, self.limits)
            for verdict in done
            if verdict.status == "verified"
        }
        names, kept = {claim.name for claim in document.claims} | finished, self._kept()
        for claim, passage in zip(document.claims, passages(document), strict=True):
            if claim.name in finished:
                continue
            goal = _Goal(claim, passage, kept, verified)
            running = opening(self.goals.name, claim, self.limits)
            try:
                with metered(self.limits):
                    # If this claim is cut short, the proof that it came with is not lost.
                    standing = passage.proof or goal.earlier_proof(claim.name, claim.formula)
            except Exception:
                standing = passage.proof
            yield (running := running._replace(text=passage.with_proof(standing)))
            try:
                with metered(self.limits), search.after(verified):
                    if claim.hole is None:
                        verdicts = [goal.prove(running, standing)]
                    else:
                        verdicts = goal.fill(running, self.digits, names)
            except Exception as error:
                verified.pop(claim.name, None)
                verdicts = [stopped(running, error, self.limits)]
            yield from verdicts

    def _kept(self) -> dict[str, Kept]:
        with suppress(BadFile):
            if self.previous is not None:
                document = load(self.previous, self.limits)
                return {
                    claim.name: Kept(claim.formula, document.text[slice(*claim.proof.span)])
                    for claim in document.claims
                    if claim.proof is not None
                }
        return {}


def certify(
    goals: str, digits: int = DEFAULT_DIGITS, limits: Limits = DEFAULT_LIMITS
) -> Certificate:
    """Prove the goals in this process."""
    return Certificate(finish(Certify(Source("-", goals), None, digits, limits).job))


class _Goal(NamedTuple):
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
        if outcome.status == "rejected":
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
                outcome = failed if failed.proof else Outcome("unproved", str(reason))
        text = self.passage.with_proof(outcome.proof)
        return running._replace(status=outcome.status, detail=outcome.detail, text=text)

    def fill(self, running: Verdict, digits: int, names: set[str]) -> list[Verdict]:
        from polycert import best_value

        name = self.claim.name
        try:
            answer = best_value.fill(self.claim.formula, digits)
            passage = self.passage._replace(formula=self._filled(answer.value))
            formula, outcome = self._settled(name, passage.formula, answer.proof)
        except NoValue as none:
            return [self._no_value(running, none)]
        except Unproved as reason:
            return [running._replace(status="unproved", detail=str(reason))]
        said = running._replace(status=outcome.status, statement=show(formula), value=answer.value)
        alone = said._replace(
            detail=f"? = {answer.value}; {answer.remark}", text=passage.with_proof(outcome.proof)
        )
        if answer.beyond is None:
            return [alone]
        other = fresh_name(f"{name}_{'sharp' if answer.sharp else 'bracket'}", names)
        joined = isinstance(formula, Op) and formula.head in ("and", "or")
        text = ("not ({})" if joined else "not {}").format(self._filled(answer.beyond.value))
        try:
            denial, second = self._settled(other, text, answer.beyond.proof)
        except Unproved as reason:
            return [alone._replace(detail=f"? = {answer.value}; it may not be sharp: {reason}")]
        names.add(other)
        first = alone._replace(text=passage._replace(after="").with_proof(outcome.proof))
        added = f"\n\nclaim {other}:\n  {text}\n{second.proof}{passage.after}"
        companion = Verdict(running.file, other, second.status, show(denial), second.detail)
        return [first, companion._replace(line=running.line, text=added)]

    def _filled(self, value: str) -> str:
        place = (self.claim.hole or 0) - self.claim.formula_start
        left, right = self.passage.formula[:place], self.passage.formula[place + 1 :]
        stands_alone = left.rstrip()[-1:] in "<>=≤≥[(,:" and right.lstrip()[:1] not in ("^", "*")
        if (value.startswith("-") or "*" in value) and not stands_alone:
            value = f"({value})"
        return left + " " * left[-1:].isalnum() + value + " " * right[:1].isalnum() + right

    def _settled(self, name: str, text: str, step: Step) -> tuple[Node, Outcome]:
        formula = parse_claim(text, self.claim.definitions, meter.current())
        if earlier := self.earlier_proof(name, formula):
            outcome = self.checked(name, formula, earlier)
            if outcome.status == "verified":
                return formula, outcome
        return formula, self.found(name, formula, Finding(True, step))

    def _no_value(self, running: Verdict, none: NoValue) -> Verdict:
        statement = show(none.claim)
        asked = commented(f"No value fills the hole in: {self.passage.formula}")
        passage = self.passage._replace(formula=f"{asked}  {statement}")
        try:
            formula = parse_claim(statement, self.claim.definitions, meter.current())
            outcome = self.found(self.claim.name, formula, none.finding)
        except Unproved as reason:
            return running._replace(status="unproved", detail=str(reason))
        detail = f"no value fills the hole; {outcome.detail}".removesuffix("; ")
        text = passage.with_proof(outcome.proof)
        return running._replace(
            status=outcome.status, statement=statement, detail=detail, text=text
        )
