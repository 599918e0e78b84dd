"""Write certificates' claims without their proofs. Read them, keep them, and pass them to --expect.

examples:
  polycert pin bounds.cert -o pinned.claims
  polycert pin certs/ -o pins/ && polycert check certs/ --expect pins/
"""

import os
import re
from argparse import ArgumentParser, Namespace
from contextlib import suppress

from polycert import saving
from polycert.commands.options import targets
from polycert_checker.command import frame
from polycert_checker.command.paths import UsageError
from polycert_checker.limits import Limits
from polycert_checker.sources import load, read
from polycert_checker.verdicts import BadFile
from polycert_grammar.parser import Document


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("paths", nargs="+", metavar="PATH", help="a certificate, a folder of them, or -")
    add("-o", "--output", default="-", metavar="PATH", help="a file or a folder (default: -)")
    frame.add_limits(parser)


def without_proofs(document: Document) -> str:
    kept, position = [], 0
    for claim in document.claims:
        if claim.proof is not None:
            before, end = document.text[position : claim.proof.span.start], claim.proof.span.end
            ends_line = document.text[end : end + 1] in ("\n", "")
            kept.append(re.sub(r"\n[ \t]*\Z", "", before) if ends_line else before)
            position = end
    return ("".join(kept) + document.text[position:]).rstrip() + "\n"


def _require_replaceable(target: str, limits: Limits) -> None:
    """Pins may replace pins, but not proofs, nor the questions in a goal file."""
    with suppress(BadFile):
        claims = load(read(target, limits), limits).claims
        if any(claim.proof or claim.hole is not None for claim in claims):
            raise UsageError(
                f"{target} has proofs or a `?`, which pins would erase; use another -o"
            )


def run(options: Namespace) -> int:
    limits = frame.limits_of(options)
    pins = {}
    for target, path in targets(options.paths, ".cert", options.output, ".claims").items():
        pins[target] = without_proofs(load(read(path, limits), limits, allow_holes=False))
        if target != "-" and os.path.isfile(target):
            _require_replaceable(target, limits)
    for target, text in pins.items():
        saving.write(target, text)
    return 0
