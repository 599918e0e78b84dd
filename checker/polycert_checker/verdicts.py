"""What a check says of each claim, and the exit code that follows."""

from collections.abc import Callable, Collection, Iterator, Sequence
from typing import Literal, NamedTuple, TypeAlias

from polycert_checker.errors import LimitReached
from polycert_checker.limits import Limits

Status: TypeAlias = Literal[
    "verified", "refuted", "rejected", "unproved", "limit", "malformed", "running"
]


class Verdict(NamedTuple):
    """The outcome for one claim or, if it has no name, a problem with a whole file.

    Only a file is `malformed`. A `running` verdict announces work on a claim, and is never final.
    """

    file: str
    name: str
    status: Status
    statement: str = ""
    detail: str = ""
    line: int = 0
    column: int = 0
    value: str | None = None  # what `prove` put in the claim's hole
    pinned: bool = False  # the reader expects a claim of this name
    fault: bool = False  # polycert itself failed
    text: str = ""  # this claim's share of the certificate that `prove` writes
    label: str = ""  # another command's word for the status, which still decides the exit code

    @property
    def word(self) -> str:
        return self.label or self.status


# The work on one file. Given the verdicts that an earlier attempt reached, it yields the rest.
Job: TypeAlias = Callable[[Sequence[Verdict]], Iterator[Verdict]]


class BadFile(Exception):
    """A file cannot be read as a whole."""

    def __init__(self, verdict: Verdict) -> None:
        super().__init__(verdict.detail)
        self.verdict = verdict


def stopped(verdict: Verdict, error: Exception, limits: Limits) -> Verdict:
    """What `verdict` becomes when `error` ends the work on it."""
    if isinstance(error, BadFile):
        return error.verdict
    if isinstance(error, MemoryError | RecursionError):
        error = limits.reached("memory" if isinstance(error, MemoryError) else "nesting")
    if isinstance(error, LimitReached):
        return verdict._replace(status="limit", detail=str(error))
    from traceback import format_exception

    trace = "".join(format_exception(error, limit=-4)).rstrip()
    detail = f"internal error; please report it with this file\n{trace}"
    return verdict._replace(status="unproved", detail=detail, fault=True)


def finish(job: Job) -> list[Verdict]:
    """Run a job in this process, where the limits on time and memory cannot be enforced."""
    return [verdict for verdict in job([]) if verdict.status != "running"]


def absences(
    only: Collection[str], verdicts: Sequence[Verdict], need_pins: bool = False
) -> list[Verdict]:
    """A problem for each name that no file has, unless a file could not be read."""
    seen = {each.name for each in verdicts if each.pinned or not need_pins or not each.name}
    kind = "pinned claim" if need_pins else "claim"
    reasons = [f"there is no {kind} named {name}" for name in only if seen.isdisjoint({"", name})]
    return [Verdict("polycert", "", "malformed", detail=reason) for reason in reasons]


def exit_code(verdicts: Sequence[Verdict]) -> int:
    statuses = {verdict.status for verdict in verdicts}
    if any(verdict.fault for verdict in verdicts):
        return 4
    if "malformed" in statuses or not verdicts:
        return 2
    if statuses == {"verified"}:
        return 0
    return 3 if statuses <= {"verified", "limit"} else 1
