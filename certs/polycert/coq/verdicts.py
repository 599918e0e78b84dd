"""From certificates to Coq's verdict on each claim."""

from collections.abc import Collection, Generator, Iterable, Iterator, Sequence
from contextlib import ExitStack
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from polycert.coq import assumptions, project
from polycert.coq.cache import Library
from polycert.coq.compiler import CLAIMS, Compilation, Outcome, compile_all
from polycert.coq.theorems import Export, failed
from polycert_checker.command import output, workers
from polycert_checker.files import Check
from polycert_checker.limits import Limits
from polycert_checker.sources import Source
from polycert_checker.verdicts import Verdict
from polycert_grammar.errors import shorten

ERROR_WIDTH = 400
QUESTION = "Print Assumptions "  # with the name of its theorem, this ends each file


def exported(
    sources: Sequence[Source], only: Collection[str], limits: Limits, jobs: int = 1
) -> list[list[Verdict]]:
    """Check each file. In its verdicts, `text` is the theorem of each claim that has one."""
    progress = output.Progress(len(sources))
    checks = (workers.Task(x.name, Check(x, None, only, limits).job) for x in sources)
    problems, exports = [], []
    try:
        checked = workers.run(checks, limits, jobs, progress.watch)
        for source, verdicts in zip(sources, checked, strict=True):
            progress.done += 1
            problems.append([each for each in verdicts if not each.name])
            claims = [each for each in verdicts if each.name and (not only or each.name in only)]
            exports.append(workers.Task(source.name, Export(source, claims, limits).job))
        files = workers.run(exports, limits, jobs, progress.watch)
        return [claims + others for claims, others in zip(files, problems, strict=True)]
    finally:
        progress.clear()


def _objection(outcome: Outcome) -> str | None:
    if outcome.limit:
        return f"Coq is {outcome.error}"
    if outcome.error:
        return f"Coq refused the proof: {shorten(outcome.error, ERROR_WIDTH)}"
    return assumptions.objection(outcome.printed)


class _Theorem(NamedTuple):
    name: str
    task: Compilation


class _Run:
    """One run of Coq over some theorems.

    `Print Assumptions` takes seconds, however short a theorem is. So the theorems of a certificate
    are asked together, and one by one only if the joint answer has an entry that is not allowed.
    """

    def __init__(self, coqc: str, scratch: Path, limits: Limits, progress: output.Progress) -> None:
        self.coqc, self.scratch, self.limits, self.progress = coqc, scratch, limits, progress
        self.library = Library(coqc, scratch, progress.show)

    def compiled(self, tasks: Iterable[Compilation], jobs: int) -> Generator[Outcome, None, None]:
        return compile_all(self.coqc, tasks, self.limits, jobs, self.progress.show)

    def prepared(self, verdict: Verdict, file: str, alone: bool) -> _Theorem:
        proof, _, name = verdict.text.rpartition(QUESTION)
        (path := self.scratch / file).write_text(verdict.text if alone else proof, "utf-8")
        task = Compilation(path, self.library.folders(proof), f"{verdict.file} {verdict.name}")
        return _Theorem(f"{CLAIMS}.{path.stem}.{name.strip().removesuffix('.')}", task)

    def audit(self, theorems: Sequence[_Theorem]) -> Outcome:
        """What these compiled theorems assume between them."""
        lines = [f"From {CLAIMS} Require {each.task.file.stem}." for each in theorems]
        lines += [f"Definition all := ({', '.join(each.name for each in theorems)})."]
        (path := self.scratch / "audit.v").write_text(
            "\n".join([*lines, f"{QUESTION}all."]), "utf-8"
        )
        library = [*dict.fromkeys(folder for each in theorems for folder in each.task.library)]
        [outcome] = self.compiled([Compilation(path, library, "reading the assumptions")], 1)
        return outcome

    def judged(self, theorems: Sequence[_Theorem], outcomes: Iterator[Outcome]) -> list[Outcome]:
        """The outcome of each theorem of a certificate, with what it assumes."""
        found = []
        for _ in theorems:
            found.append(next(outcomes))
            self.progress.done += 1
        accepted = [index for index, outcome in enumerate(found) if not outcome.error]
        if len(theorems) > 1 and accepted:
            joint = self.audit([theorems[index] for index in accepted])
            for index in accepted:
                found[index] = self.audit([theorems[index]]) if _objection(joint) else joint
        return found


def _concluded(verdict: Verdict, outcome: Outcome) -> Verdict:
    if (objection := _objection(outcome)) is None:
        return verdict._replace(label="confirmed", text="")
    return failed(verdict._replace(status="limit") if outcome.limit else verdict, objection)


def confirmed(
    coqc: str, files: Sequence[Sequence[Verdict]], limits: Limits, jobs: int = 1
) -> Generator[list[Verdict], None, None]:
    """Each file's verdicts, once Coq has judged its theorems."""
    stated = [[verdict for verdict in verdicts if verdict.text] for verdicts in files]
    names = iter(project.file_names(chain(*stated)))
    progress = output.Progress(sum(map(len, stated)), "claims")
    with TemporaryDirectory(prefix="polycert-") as scratch, ExitStack() as cleanup:
        cleanup.callback(progress.clear)
        run = _Run(coqc, Path(scratch), limits, progress)
        groups = [[run.prepared(x, next(names), len(own) == 1) for x in own] for own in stated]
        outcomes = run.compiled([each.task for each in chain(*groups)], jobs)
        cleanup.callback(outcomes.close)
        for verdicts, theorems in zip(files, groups, strict=True):
            judged = iter(run.judged(theorems, outcomes))
            progress.clear()
            yield [_concluded(each, next(judged)) if each.text else each for each in verdicts]
