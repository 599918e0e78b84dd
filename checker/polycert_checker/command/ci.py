"""Verdicts for CI systems: a JUnit file, and GitHub's annotations."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path
from xml.etree.ElementTree import Element, ElementTree, SubElement, indent

from polycert_checker.command.output import explanation, one_line, place, stated
from polycert_checker.verdicts import Verdict
from polycert_grammar.errors import shorten

MOST_ANNOTATIONS = 10  # GitHub drops any further errors of a step
IN_MESSAGE = str.maketrans({"%": "%25", "\n": "%0A"})
IN_PROPERTY = str.maketrans({"%": "%25", ":": "%3A", ",": "%2C"})


def account(verdict: Verdict) -> str:
    return f"{stated(verdict)}\n{explanation(verdict)}".strip()


def _kind(verdict: Verdict) -> str | None:
    if verdict.status == "verified":
        return None
    return "error" if verdict.fault or verdict.status in ("limit", "malformed") else "failure"


def _counts(verdicts: Sequence[Verdict]) -> dict[str, str]:
    kinds = [_kind(verdict) for verdict in verdicts]
    failures, errors = kinds.count("failure"), kinds.count("error")
    return {"tests": str(len(kinds)), "failures": str(failures), "errors": str(errors)}


def write_junit(verdicts: Sequence[Verdict], path: str) -> None:
    root = Element("testsuites", _counts(verdicts), name="polycert")
    for file, group in groupby(verdicts, lambda verdict: one_line(verdict.file)):
        cases = list(group)
        suite = SubElement(root, "testsuite", _counts(cases), name=file)
        for verdict in cases:
            # The schemas have no `file` or `line` for a case, so the place goes in its text.
            case = SubElement(suite, "testcase", classname=file, name=verdict.name or "(file)")
            if kind := _kind(verdict):
                message = f"{verdict.word}: " + explanation(verdict).partition("\n")[0]
                failure = SubElement(case, kind, type=verdict.word, message=message)
                failure.text = f"{place(verdict)}\n{account(verdict)}"
    indent(root)
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    ElementTree(root).write(path, encoding="utf-8", xml_declaration=True)


def annotations(verdicts: Sequence[Verdict]) -> Iterator[str]:
    failed = [verdict for verdict in verdicts if verdict.status != "verified"]
    if len(failed) > MOST_ANNOTATIONS:
        yield f"::error::{len(failed)} failures, too many to annotate; the log lists them all"
        del failed[MOST_ANNOTATIONS - 1 :]
    for verdict in failed:
        file = one_line(verdict.file).removeprefix("./").translate(IN_PROPERTY)
        title = f"{shorten(verdict.name) or 'file'} {verdict.word}"
        where = f"file={file},line={verdict.line or 1},col={verdict.column or 1}"
        yield f"::error {where},title={title}::{account(verdict).translate(IN_MESSAGE)}"
