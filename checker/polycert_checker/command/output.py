"""Verdicts as a table for people and as JSON, and progress on a terminal."""

import json
import sys
import time
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import TextIO

from polycert_checker.verdicts import Verdict, exit_code
from polycert_grammar.errors import printable, shorten

STATEMENT_WIDTH = 240
NAME_WIDTH = 32
DETAIL_WIDTH = 2000
REDRAW_SECONDS = 0.1


def one_line(text: str) -> str:
    return printable(text).replace("\n", "\\n")


def place(verdict: Verdict) -> str:
    numbers = [str(number) for number in (verdict.line, verdict.column) if number]
    return ":".join([one_line(verdict.file), *numbers])


def explanation(verdict: Verdict) -> str:
    return printable(shorten(verdict.detail, DETAIL_WIDTH))


def stated(verdict: Verdict) -> str:
    """A statement that a proof has settled is shown whole, since any part may change its sense."""
    settled = verdict.status in ("verified", "refuted")
    return verdict.statement if settled else shorten(verdict.statement, STATEMENT_WIDTH)


def abridged(verdict: Verdict) -> Verdict:
    """What to keep in memory once it is printed: a short `def` can spell a huge statement."""
    return verdict._replace(statement=shorten(verdict.statement, STATEMENT_WIDTH))


def tally(verdicts: Iterable[Verdict]) -> str:
    counts = Counter(each.word if each.name else "file not checked" for each in verdicts)
    return ", ".join(f"{count} {status}" for status, count in counts.items())


def print_file(verdicts: Sequence[Verdict], stream: TextIO, brief: bool) -> None:
    """One file's claims; if `brief`, one line for the file, and only the claims that failed."""
    if claims := [verdict for verdict in verdicts if verdict.name]:
        file = one_line(claims[0].file)
        lines = [f"{tally(claims):>14}  {file}" if brief else file]
        shown = [claim for claim in claims if not brief or claim.status != "verified"]
        width = min(max([len(claim.name) for claim in shown], default=0), NAME_WIDTH)
        column = max([8, *(len(claim.word) for claim in shown)])
        for claim in shown:
            lines.append(f"  {claim.word:{column}}  {shorten(claim.name):{width}}  {stated(claim)}")
            start = f"line {claim.line}: " if claim.line and claim.status != "verified" else ""
            said = (start + explanation(claim)).removesuffix(": ")
            lines += [f"{'':{column + 4}}{line}" for line in said.splitlines()]
        print("\n".join(lines), file=stream, flush=True)


def print_problems(verdicts: Iterable[Verdict]) -> None:
    for verdict in verdicts:
        if not verdict.name:
            print(f"{place(verdict)}: {explanation(verdict)}", file=sys.stderr)


def print_json(verdicts: Sequence[Verdict], **more: object) -> None:
    claims, errors = [], []
    for verdict in verdicts:
        entry = {"file": verdict.file, "line": verdict.line, "status": verdict.word}
        if verdict.name:
            value = {} if verdict.value is None else {"value": verdict.value}
            said = {"statement": verdict.statement, "detail": verdict.detail, **value}
            claims.append({"name": verdict.name, **entry, **said})
        else:
            errors.append({**entry, "column": verdict.column, "message": verdict.detail})
    print(json.dumps({"ok": exit_code(verdicts) == 0, "claims": claims, "errors": errors, **more}))


class Progress:
    """One line on standard error that is drawn over itself, if that is a terminal."""

    def __init__(self, total: int, unit: str = "files") -> None:
        self.total, self.unit, self.done = total, unit, 0
        self._drawn_at = 0.0
        self._visible = False
        self._terminal = sys.stderr.isatty()

    def watch(self, running: Verdict, seconds: float) -> None:
        self.show(f"{running.file} {running.name}", seconds)

    def show(self, doing: str, seconds: float) -> None:
        if self._terminal and (
            not self._visible or time.monotonic() > self._drawn_at + REDRAW_SECONDS
        ):
            line = shorten(f"{self.done}/{self.total} {self.unit}  {one_line(doing)}", 68)
            line += f"  {int(seconds)} s"
            print(f"\r{line:78}", end="", file=sys.stderr, flush=True)
            self._drawn_at, self._visible = time.monotonic(), True

    def clear(self) -> None:
        if self._visible:
            print(f"\r{'':78}\r", end="", file=sys.stderr, flush=True)
            self._visible = False
