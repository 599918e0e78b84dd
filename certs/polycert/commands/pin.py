"""Write certificates' claims without their proofs. Read them, keep them, and pass them to --expect.

examples:
  polycert pin bounds.cert -o pinned.claims
  polycert pin certs/ -o pins/ && polycert check certs/ --expect pins/
"""

import re
from argparse import ArgumentParser, Namespace

from polycert import saving
from polycert.commands.options import targets
from polycert_checker.command import frame
from polycert_checker.sources import load, read
from polycert_grammar.parser import Document


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("paths", nargs="+", metavar="PATH", help="a certificate, a folder of them, or -")
    add("-o", "--output", default="-", metavar="PATH", help="a file or a folder (default: -)")
    frame.add_force(parser)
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


def run(options: Namespace) -> int:
    limits = frame.limits_of(options)
    files = targets(options.paths, ".cert", options.output, ".claims")
    pins = []
    for target, path in files.items():
        output = saving.Output(target, saving.PINS, files.values(), options.force, limits)
        text = without_proofs(load(read(path, limits), limits, allow_holes=False))
        output.require_no_loss(text)  # so that one refusal leaves every file as it was
        pins.append((output, text))
    for output, text in pins:
        output.write(text)
    return 0
