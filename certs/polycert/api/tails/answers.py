"""What `tail` and `sweep` return, and the run that fills them."""

import os
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Self

from polycert import saving
from polycert.api.results import Certificate, File
from polycert.api.tails import tables, wording
from polycert.api.tails.arguments import Arguments
from polycert.api.tails.job import FILE, Ask
from polycert.api.tails.solution import Solution, certificate_text
from polycert.errors import raise_problems
from polycert_checker.command import output
from polycert_checker.command.workers import Task
from polycert_checker.limits import Limits
from polycert_checker.verdicts import Verdict
from polycert_grammar.tree import Node

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# The `run` of the command's workers, or of the API's.
Runner = Callable[..., Iterator[list[Verdict]]]


class _Certified:
    certificate: Certificate
    limits: Limits

    def require(self) -> Self:
        """Raise NotVerified unless every claim is verified."""
        self.certificate.require()
        return self

    def save(self, path: str | os.PathLike[str], *, force: bool = False) -> None:
        """Write the certificate atomically."""
        saving.save(path, self.certificate.text, saving.ANSWERS, force, self.limits)


class Answer(Solution, _Certified):
    """What `tail` found. It is true only if its claim is verified."""

    def __repr__(self) -> str:
        return wording.account(self)

    def _repr_markdown_(self) -> str:
        return wording.markdown(self)


class Sweep(_Certified):
    """An answer for each combination of values. It is true only if every one is verified."""

    def __init__(self, swept: list[str], places: list[list[Node]], answers: list[Answer]) -> None:
        self.swept, self.places, self.answers = swept, places, answers
        self.limits, self._table = answers[0].limits, tables.Table(swept, places, answers)
        self.verdicts = [verdict for answer in answers for verdict in answer.verdicts]
        text = certificate_text(self.verdicts)
        self.certificate = Certificate(File(text, self.verdicts, self.limits))

    def __bool__(self) -> bool:
        return all(self.answers)

    def __len__(self) -> int:
        return len(self.answers)

    def __iter__(self) -> Iterator[Answer]:
        return iter(self.answers)

    def __getitem__(self, index: int) -> Answer:
        return self.answers[index]

    def csv(self) -> str:
        return tables.as_csv(self._table)

    def latex(self) -> str:
        """A `tabular`, which needs no package."""
        return tables.as_latex(self._table)

    def plot(self) -> "Figure":
        """The answers beside the textbook ones, against the last swept argument."""
        from polycert.api.tails import plots

        return plots.figure(self._table)

    def __repr__(self) -> str:
        return tables.as_text(self._table)

    def _repr_html_(self) -> str:
        return tables.as_html(self._table)


def answered(
    arguments: Arguments, run: Runner, digits: int, exactly: bool, quiet: bool = False
) -> Sweep:
    """Certify every question in the workers of `run`, with progress unless `quiet`."""
    rows, limits, answers = arguments.rows(), arguments.limits, []
    names = [f"{FILE}_{row + 1}" for row in range(len(rows))] if rows[1:] else [FILE]
    asks = [
        Ask(row[0], name, digits, limits, exactly) for row, name in zip(rows, names, strict=True)
    ]
    places = [place for _, place in rows]
    progress = output.Progress(len(rows), "rows" if rows[1:] else "answered")

    def watch(running: Verdict, seconds: float) -> None:
        if not quiet:
            row = tables.described(arguments.swept, places[progress.done])
            progress.show(row or running.statement, seconds)

    try:
        outcomes = run((Task(FILE, ask.job) for ask in asks), limits, watch=watch)
        for ask, verdicts in zip(asks, outcomes, strict=True):
            raise_problems(verdicts)
            answers.append(Answer(ask, verdicts))
            progress.done += 1
    finally:
        progress.clear()
    return Sweep(arguments.swept, places, answers)
