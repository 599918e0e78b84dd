"""Checking a certificate claim by claim, and against the statements that its reader pinned."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

from polycert_checker.errors import NoExample, Rejected
from polycert_checker.formulas import same_meaning
from polycert_checker.kernel import Context
from polycert_checker.limits import Limits, metered
from polycert_checker.sources import Source, load
from polycert_checker.verdicts import Status, Verdict, finish, stopped
from polycert_grammar.errors import CUT
from polycert_grammar.limits import DEFAULT_LIMITS
from polycert_grammar.parser import Claim, Proof
from polycert_grammar.printer import show
from polycert_grammar.tree import Name, Node, Step, Value

DIFFERENCE_WIDTH = 90


def judge(formula: Node, proof: Proof, verified: Mapping[str, Node]) -> tuple[Status, str]:
    """The status that a proof gives its claim, and a note for the reader."""
    try:
        note = Context(verified).settle(formula, proof.step, proof.refutes)
    except NoExample as lack:
        return "unproved", str(lack)
    except Rejected as failure:
        return "rejected", str(failure)
    return "refuted" if proof.refutes else "verified", note or ""


def opening(file: str, claim: Claim, limits: Limits, pinned: bool = False) -> Verdict:
    with limits.stack():
        return Verdict(
            file, claim.name, "running", show(claim.formula), line=claim.line, pinned=pinned
        )


class Check(NamedTuple):
    """The work of checking a certificate, which is None if only its pinned goals exist."""

    certificate: Source | None
    expect: Source | None = None
    only: Collection[str] = ()
    limits: Limits = DEFAULT_LIMITS

    def job(self, done: Sequence[Verdict]) -> Iterator[Verdict]:
        file = (self.certificate or self.expect or Source("", "")).name
        try:
            yield from self._verdicts(file, {verdict.name: verdict.status for verdict in done})
        except Exception as error:
            yield stopped(Verdict(file, "", "running"), error, self.limits)

    def _verdicts(self, file: str, done: Mapping[str, Status]) -> Iterator[Verdict]:
        goals = load(self.expect, self.limits, allow_holes=False).claims if self.expect else []
        claims = load(self.certificate, self.limits).claims if self.certificate else []
        pinned = {goal.name: goal for goal in goals if goal.name in self.only or not self.only}
        verified: dict[str, Node] = {}
        for claim in _with_citations(claims, self.only):
            goal, status = pinned.pop(claim.name, None), done.get(claim.name)
            if status is None:
                yield (verdict := opening(file, claim, self.limits, goal is not None))
                try:
                    with metered(self.limits):
                        status, detail = _check(claim, goal, verified)
                    verdict = verdict._replace(status=status, detail=detail)
                except Exception as error:
                    verdict = stopped(verdict, error, self.limits)
                yield verdict
                status = verdict.status
            if status == "verified":
                verified[claim.name] = claim.formula
        absence = "missing: it is pinned, and "
        absence += "this certificate does not have it" if claims else "its certificate is not there"
        for goal in pinned.values():
            missing = opening(file, goal, self.limits, pinned=True)
            yield missing._replace(
                status="unproved", detail=absence, line=0 if claims else goal.line
            )


def check_text(text: str, limits: Limits = DEFAULT_LIMITS) -> list[Verdict]:
    """Check a certificate in this process."""
    return finish(Check(Source("-", text), limits=limits).job)


def _check(claim: Claim, goal: Claim | None, verified: Mapping[str, Node]) -> tuple[Status, str]:
    if goal is not None and not same_meaning(goal.formula, claim.formula):
        return "rejected", _difference(show(goal.formula), show(claim.formula))
    if claim.proof is None:
        lack = "a `?` in place of a value" if claim.hole is not None else "no proof"
        return "unproved", f"it has {lack}; run `polycert prove`"
    return judge(claim.formula, claim.proof, verified)


def _difference(expected: str, found: str) -> str:
    """Both statements near the first place where they differ, with a caret under it."""
    place = next((i for i, s in enumerate(expected) if found[i : i + 1] != s), len(expected))
    start = 0 if place < DIFFERENCE_WIDTH else place - DIFFERENCE_WIDTH // 2
    end = place + DIFFERENCE_WIDTH
    before = CUT if start else ""
    expected, found = (before + s[start:end] + CUT * (len(s) > end) for s in (expected, found))
    caret = " " * (len(before) + place - start) + "^"
    lines = (f"expected: {expected}", f"found:    {found}", f"          {caret}")
    return "\n".join(("it is not the pinned statement", *lines))


def _with_citations(claims: list[Claim], only: Collection[str]) -> list[Claim]:
    """The claims named, or all if none is, with the earlier ones that their proofs cite."""
    if not only:
        return claims
    needed = set(only)
    for claim in reversed(claims):
        pending: list[Value] = [claim.proof.step] if claim.proof and claim.name in needed else []
        while pending:
            value = pending.pop()
            if isinstance(value, Step):
                if isinstance(cited := value.fields.get("claim"), Name):
                    needed.add(cited.id)
                pending.extend(value.fields.values())
            elif isinstance(value, list):
                pending.extend(value)
    return [claim for claim in claims if claim.name in needed]
