"""Answering a list of questions, and the table of their answers."""

import os
from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING, Self

from polycert import saving
from polycert.api.questions import tables
from polycert.api.questions.answer import Answer, certificate_text
from polycert.api.questions.arguments import Arguments
from polycert.api.questions.asking import FILE, Ask
from polycert.api.results import Certificate, File
from polycert.errors import raise_problems
from polycert_checker.command import output
from polycert_checker.command.workers import Task
from polycert_checker.limits import Limits
from polycert_checker.verdicts import Verdict
from polycert_grammar.tree import Node

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Runner = Callable[[Iterable[Task], Limits], Iterator[list[Verdict]]]


class Sweep:
    """An answer for each combination of values. It is true only if every one is verified."""

    def __init__(self, swept: list[str], places: list[list[Node]], answers: list[Answer]) -> None:
        self.swept, self.places, self.answers = swept, places, answers
        self.verdicts = [verdict for answer in answers for verdict in answer.verdicts]
        text = certificate_text(self.verdicts)
        self.certificate = Certificate(File(text, self.verdicts, answers[0].limits))

    def __bool__(self) -> bool:
        return all(self.answers)

    def __len__(self) -> int:
        return len(self.answers)

    def __iter__(self) -> Iterator[Answer]:
        return iter(self.answers)

    def __getitem__(self, index: int) -> Answer:
        return self.answers[index]

    def require(self) -> Self:
        """Raise NotVerified unless every row is verified."""
        self.certificate.require()
        return self

    def save(self, path: str | os.PathLike[str], *, force: bool = False) -> None:
        """Write one certificate for all the rows, atomically."""
        saving.save(path, self.certificate.text, saving.ANSWERS, force, self[0].limits)

    def csv(self) -> str:
        return tables.as_csv(self)

    def latex(self) -> str:
        """A `tabular`, which needs no package."""
        return tables.as_latex(self)

    def plot(self) -> "Figure":
        """The answers beside the textbook ones, against the last swept argument."""
        from polycert.api.questions import plots

        return plots.figure(self)

    def __repr__(self) -> str:
        return tables.as_text(self)

    def _repr_html_(self) -> str:
        return tables.as_html(self)


def answered(arguments: Arguments, run: Runner, digits: int, exactly: bool) -> Sweep:
    """Certify every question in the workers of `run`, with progress on a terminal."""
    rows, limits, answers = arguments.rows(), arguments.limits, []
    names = [f"{FILE}_{row + 1}" for row in range(len(rows))] if rows[1:] else [FILE]
    asks = [
        Ask(row[0], name, digits, limits, exactly) for row, name in zip(rows, names, strict=True)
    ]
    places = [place for _, place in rows]
    progress = output.Progress(len(rows), "rows")

    def tasks() -> Iterator[Task]:
        for ask, place in zip(asks, places, strict=True):
            if rows[1:]:
                progress.show(tables.described(arguments.swept, place))
            yield Task(FILE, ask.job)

    try:
        for ask, verdicts in zip(asks, run(tasks(), limits), strict=True):
            raise_problems(verdicts)
            answers.append(Answer(ask, verdicts))
            progress.done += 1
    finally:
        progress.clear()
    return Sweep(arguments.swept, places, answers)
