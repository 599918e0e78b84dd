"""From certificates to Coq's verdict on each claim."""

from collections.abc import Collection, Generator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from polycert.coq import assumptions, project
from polycert.coq.cache import Library
from polycert.coq.compiler import Compilation, Outcome, compile_all
from polycert.coq.theorems import Export, failed
from polycert_checker.command import output, workers
from polycert_checker.files import Check
from polycert_checker.limits import Limits
from polycert_checker.sources import Source
from polycert_checker.verdicts import Verdict
from polycert_grammar.errors import shorten

ERROR_WIDTH = 400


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


def _judged(verdict: Verdict, outcome: Outcome) -> Verdict:
    if outcome.limit:
        return failed(verdict, f"Coq is {outcome.error}")._replace(status="limit")
    if outcome.error:
        return failed(verdict, f"Coq refused the proof: {shorten(outcome.error, ERROR_WIDTH)}")
    if objection := assumptions.objection(outcome.printed):
        return failed(verdict, objection)
    return verdict._replace(label="confirmed", text="")


def confirmed(
    coqc: str, files: Sequence[Sequence[Verdict]], limits: Limits, jobs: int = 1
) -> Generator[list[Verdict], None, None]:
    """Each file's verdicts, once Coq has judged its theorems."""
    theorems = [verdict for verdicts in files for verdict in verdicts if verdict.text]
    progress = output.Progress(len(theorems), "claims")
    with TemporaryDirectory(prefix="polycert-") as scratch:
        library = Library(coqc, Path(scratch), progress.show)
        tasks: list[Compilation] = []
        outcomes = compile_all(coqc, tasks, limits, jobs, progress.show)
        try:
            for verdict, name in zip(theorems, project.file_names(theorems), strict=True):
                (file := Path(scratch, name)).write_text(verdict.text, "utf-8")
                doing = f"{verdict.file} {verdict.name}"
                tasks.append(Compilation(file, library.folders(verdict.text), doing))
            for verdicts in files:
                judged = []
                for verdict in verdicts:
                    judged.append(_judged(verdict, next(outcomes)) if verdict.text else verdict)
                    progress.done += bool(verdict.text)
                progress.clear()
                yield judged
        finally:
            outcomes.close()
            progress.clear()
