"""Whether an output may replace the file that has its name. Every command asks here."""

import os
import re
from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

from polycert_checker.command.paths import UsageError


class Kind(NamedTuple):
    """A kind of output. A file is of the kind if it has the suffix, or if its start fits `mark`."""

    name: str
    mark: bytes
    suffix: str | None = None


JUNIT = Kind("a JUnit report", rb"<testsuite")


def require_replaceable(target: str, kind: Kind, others: Iterable[str], force: bool) -> None:
    """Refuse to write over `others`, which the command also uses, or over another kind of file."""
    if os.path.isdir(target):
        raise UsageError(f"{target} is a folder; name a file for {kind.name}")
    if not force and (reason := _objection(target, kind, others)):
        raise UsageError(f"{target} {reason}; choose another name, or give --force")


def _objection(target: str, kind: Kind, others: Iterable[str]) -> str | None:
    suffixes = {os.path.splitext(name)[1].lower() for name in (target, os.path.realpath(target))}
    if suffixes & {".cert", ".claims"} - {kind.suffix}:
        return f"is a name for claims or proofs, not for {kind.name}"
    if not os.path.isfile(target):  # it is new, or a device such as /dev/null
        return None
    status = os.stat(target)
    for other in others:
        with suppress(OSError):
            if os.path.samestat(status, os.stat(0 if other == "-" else other)):
                return "is an input"
    if not status.st_mode & 0o222 or not os.access(target, os.W_OK):
        return "is read-only"
    with open(target, "rb") as file:
        fits = kind.suffix in suffixes or re.search(kind.mark, file.read(4096), re.DOTALL)
    return None if fits or not status.st_size else f"exists, and is not {kind.name}"
