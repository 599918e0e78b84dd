"""Goals to a certificate: the same text, with a header and a checked proof after each claim."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from polycert import search
from polycert.claim_spans import passages
from polycert.goal import Goal, Kept
from polycert_checker.files import opening
from polycert_checker.limits import Limits, metered
from polycert_checker.sources import Source, load, read
from polycert_checker.verdicts import BadFile, Verdict, finish, stopped
from polycert_grammar.limits import DEFAULT_LIMITS
from polycert_grammar.parser import parse_claim

DEFAULT_DIGITS = 12


class Certificate(NamedTuple):
    verdicts: list[Verdict]

    @property
    def text(self) -> str:
        """Empty if the goals could not be read."""
        readable = all(verdict.name for verdict in self.verdicts)
        return "".join(verdict.text for verdict in self.verdicts) if readable else ""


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
            goal = Goal(claim, passage, kept, verified)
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
                        from polycert.best_value.claims import answered

                        verdicts = answered(goal, running, self.digits, names)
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
