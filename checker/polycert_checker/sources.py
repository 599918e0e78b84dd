"""Files to documents, with every failure turned into a verdict on the file."""

import sys
from contextlib import nullcontext
from typing import NamedTuple

from polycert_checker.errors import LimitReached
from polycert_checker.forms.wellformed import defect
from polycert_checker.limits import Limits, metered
from polycert_checker.verdicts import BadFile, Verdict
from polycert_grammar.errors import Malformed
from polycert_grammar.parser import Document, parse_file, plain_text


class Source(NamedTuple):
    """A file's text, or the reason that there is none."""

    name: str
    text: str
    problem: Verdict | None = None


def unreadable(name: str, reason: str) -> Source:
    return Source(name, "", Verdict(name, "", "malformed", detail=reason))


def read(name: str, limits: Limits) -> Source:
    """The file of that name; `-` is standard input."""
    try:
        with nullcontext(sys.stdin.buffer) if name == "-" else open(name, "rb") as file:
            content = file.read(limits.bytes + 1)
        if len(content) > limits.bytes:
            return Source(name, "", Verdict(name, "", "limit", detail=str(limits.reached("bytes"))))
        return Source(name, content.decode("utf-8-sig"))
    except OSError as error:
        return unreadable(name, f"cannot be read: {error.strerror}")
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        return unreadable(name, f"the encoding is not UTF-8 (see line {line}); save it as UTF-8")


def load(source: Source, limits: Limits, allow_holes: bool = True) -> Document:
    """A document with at least one claim, or BadFile."""
    if source.problem is not None:
        raise BadFile(source.problem)
    try:
        document = parse_file(source.text, limits)
        if not document.claims:
            raise Malformed("this file has no claims; a claim starts with `claim NAME:`")
        with metered(limits):
            for claim in document.claims:
                if claim.hole is not None and not allow_holes:
                    reason = "a `?` pins nothing; `polycert prove` fills it, for `polycert pin`"
                    raise Malformed(reason, claim.hole)
                if emptiness := defect(claim.formula):
                    raise Malformed(emptiness, claim.formula_start)
    except Malformed as error:
        line, column, excerpt = error.locate(plain_text(source.text))
        raise BadFile(Verdict(source.name, "", "malformed", "", excerpt, line, column)) from None
    except LimitReached as error:
        raise BadFile(Verdict(source.name, "", "limit", detail=str(error))) from None
    return document
