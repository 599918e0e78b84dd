"""Goals to a certificate: the same text, with a header and a checked proof after each claim."""

import os
from collections.abc import Callable, Iterator, Sequence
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
            if claim.hole is None:
                yield from self._proved(goal, running)
            else:
                yield from self._answered(goal, running, names)

    def _proved(self, goal: Goal, running: Verdict) -> Iterator[Verdict]:
        # If this claim is cut short, the proof that it came with is not lost.
        standing = goal.passage.proof
        if not standing and goal.claim.name in goal.kept:
            with suppress(Exception), metered(self._for_comparing):
                standing = goal.earlier_proof(goal.claim.name, goal.claim.formula)
        yield (running := running._replace(text=goal.passage.with_proof(standing)))
        yield from self._attempt(goal, running, lambda: [goal.prove(running, standing)])

    def _answered(self, goal: Goal, running: Verdict, names: set[str]) -> Iterator[Verdict]:
        from polycert import stored_answers
        from polycert.best_value.claims import answered

        stored = []
        with suppress(Exception), metered(self._for_comparing):
            stored = stored_answers.find(goal, names)
        running = running._replace(text=goal.passage.with_proof(""))
        yield running._replace(text="".join(claim.text for claim in stored) or running.text)
        fresh = self._attempt(goal, running, lambda: answered(goal, running, self.digits, names))
        as_asked = self.digits != DEFAULT_DIGITS and stored_answers.is_sharp(fresh)
        with metered(self._for_comparing):
            keep = stored and not as_asked and stored_answers.is_better(stored, fresh, goal)
        if keep:
            with metered(self.limits):
                fresh = stored_answers.in_place_of(fresh, goal, stored, running)
            names.update(verdict.name for verdict in fresh)
        yield from fresh

    def _attempt(
        self, goal: Goal, running: Verdict, work: Callable[[], list[Verdict]]
    ) -> list[Verdict]:
        try:
            with metered(self.limits), search.after(goal.verified):
                return work()
        except Exception as error:
            goal.verified.pop(goal.claim.name, None)
            return [stopped(running, error, self.limits)]

    @property
    def _for_comparing(self) -> Limits:
        """A low limit on work must not hide what the earlier certificate holds."""
        return self.limits._replace(work=max(self.limits.work, DEFAULT_LIMITS.work))

    def _kept(self) -> dict[str, Kept]:
        with suppress(BadFile):
            if self.previous is not None:
                document = load(self.previous, self.limits)
                return {
                    claim.name: Kept(
                        claim.formula,
                        document.text[claim.formula_start : claim.span.end],
                        document.text[slice(*claim.proof.span)],
                    )
                    for claim in document.claims
                    if claim.proof is not None
                }
        return {}


def certify(
    goals: str, digits: int = DEFAULT_DIGITS, limits: Limits = DEFAULT_LIMITS
) -> Certificate:
    """Prove the goals in this process."""
    return Certificate(finish(Certify(Source("-", goals), None, digits, limits).job))
