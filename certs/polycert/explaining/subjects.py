"""Check files, and then describe their claims in workers. A description changes no verdict."""

import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple, TypeAlias

from polycert.best_value import COMPANIONS
from polycert.explaining.traces import Trace, replay
from polycert.search import Unproved
from polycert_checker.command import output, workers
from polycert_checker.errors import LimitReached, Rejected
from polycert_checker.files import Check
from polycert_checker.formulas import normal_form
from polycert_checker.limits import Limits, metered
from polycert_checker.sources import Source, load
from polycert_checker.verdicts import Verdict
from polycert_grammar.parser import Claim, Document
from polycert_grammar.tree import Node

ACCEPTED = ("verified", "refuted")
SHARE = 20  # an estimate or a figure gets this fraction of a claim's work, so that it stays quick


class Subject:
    """A checked claim, among the others of its file."""

    def __init__(self, claim: Claim, verdict: Verdict, file: "File") -> None:
        self.claim, self.verdict, self.file = claim, verdict, file

    @property
    def accepted(self) -> bool:
        return self.verdict.status in ACCEPTED

    @cached_property
    def established(self) -> Node:
        """The claim or, if it is refuted, its negation."""
        return normal_form(self.claim.formula, self.verdict.status == "refuted")

    @cached_property
    def trace(self) -> Trace:
        if not self.accepted or self.claim.proof is None:
            raise Unproved("the claim has no accepted proof")
        with metered(self.file.limits):
            return replay(self.established, self.claim.proof.step, self.file.verified)


class File:
    def __init__(self, document: Document, verdicts: Sequence[Verdict], limits: Limits) -> None:
        self.document, self.limits = document, limits
        claims = {claim.name: claim for claim in document.claims}
        self.subjects = {each.name: Subject(claims[each.name], each, self) for each in verdicts}
        self.verified = {
            each.name: claims[each.name].formula for each in verdicts if each.status == "verified"
        }


Describe: TypeAlias = Callable[[Subject], str]


class Stage(NamedTuple):
    """One part of a claim's description. A part that fails takes no other with it."""

    name: str
    describe: Describe
    claims: Collection[str] | None = None  # None is all


class Part(NamedTuple):
    text: str
    failure: str


class Described(NamedTuple):
    verdict: Verdict
    parts: Mapping[str, Part]


class _Study(NamedTuple):
    source: Source
    verdicts: Sequence[Verdict]
    stages: Sequence[Stage]
    limits: Limits

    def job(self, done: Sequence[Verdict]) -> Iterator[Verdict]:
        """Each part travels as the text of a verdict named CLAIM/STAGE."""
        file = File(load(self.source, self.limits), self.verdicts, self.limits)
        finished = {verdict.name for verdict in done}
        allowance = self.limits._replace(work=self.limits.work // SHARE)
        for name, subject in file.subjects.items():
            for stage in self.stages:
                part = Verdict(self.source.name, f"{name}/{stage.name}", "running")
                if part.name in finished or not (stage.claims is None or name in stage.claims):
                    continue
                yield part
                try:
                    with metered(allowance):
                        part = part._replace(status="verified", text=stage.describe(subject))
                except Exception as error:
                    part = part._replace(status="unproved", detail=_reason(error))
                yield part


def _reason(error: Exception) -> str:
    if isinstance(error, LimitReached | MemoryError | RecursionError):
        return "it is too large to compute within the limits"
    if isinstance(error, Rejected | Unproved):
        return str(error)
    return f"internal error ({type(error).__name__}); please report it with this file"


def owner(name: str) -> str:
    """The claim whose companion has this name, or else the name itself."""
    return re.sub(rf"_({'|'.join(COMPANIONS)})_*$", "", name)


def study(
    sources: Sequence[Source],
    stages: Callable[[list[Verdict]], Sequence[Stage]],
    limits: Limits,
    only: Collection[str] = (),
    jobs: int = 1,
) -> list[list[Described]]:
    """Each file's verdicts, as `check` gives them, with the parts that `stages` asks for."""
    progress = output.Progress(2 * len(sources), "passes")

    def run(tasks: list[workers.Task]) -> Iterator[list[Verdict]]:
        for verdicts in workers.run(tasks, limits, jobs, progress.watch):
            progress.done += 1
            yield verdicts

    wanted = {*only, *(f"{name}_{kind}" for name in only for kind in COMPANIONS)}
    checks = [workers.Task(each.name, Check(each, None, wanted, limits).job) for each in sources]
    try:
        checked = list(run(checks))
        shown = [[each for each in verdicts if _is_shown(each, only)] for verdicts in checked]
        studies = {
            place: _Study(
                sources[place], claims, _among(stages(shown[place]), shown[place]), limits
            )
            for place, verdicts in enumerate(checked)
            if (claims := [verdict for verdict in verdicts if verdict.name])
        }
        tasks = [workers.Task(each.source.name, each.job) for each in studies.values()]
        found = dict(zip(studies, run(tasks), strict=True))
    finally:
        progress.clear()
    return [_gathered(verdicts, found.get(place, [])) for place, verdicts in enumerate(shown)]


def _is_shown(verdict: Verdict, only: Collection[str]) -> bool:
    """A claim that was checked only because it is cited is shown only if it failed."""
    is_culprit = verdict.status != "verified" and owner(verdict.name) not in only
    return not only or verdict.name in only or is_culprit


def _among(stages: Sequence[Stage], verdicts: Sequence[Verdict]) -> list[Stage]:
    names = {verdict.name for verdict in verdicts}
    return [each._replace(claims=names) if each.claims is None else each for each in stages]


def _gathered(verdicts: Sequence[Verdict], carriers: Sequence[Verdict]) -> list[Described]:
    parts: dict[str, dict[str, Part]] = {}
    for carrier in carriers:
        name, _, stage = carrier.name.partition("/")
        parts.setdefault(name, {})[stage] = Part(carrier.text, carrier.detail)
    lost = {"description": parts[""][""]} if "" in parts else {}  # the whole job failed
    return [Described(verdict, parts.get(verdict.name, lost)) for verdict in verdicts]
