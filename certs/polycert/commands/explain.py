"""Check a certificate, then say what each claim means, why its proof works, and its slack.

The exit code is that of `polycert check`.

examples:
  polycert explain bounds.cert
  polycert explain bounds.cert overflow --latex > lemma.tex
"""

from argparse import ArgumentParser, Namespace

from polycert.explaining import writing
from polycert.explaining.subjects import study
from polycert_checker.command import frame, output
from polycert_checker.sources import read
from polycert_checker.verdicts import absences, exit_code


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("file", metavar="FILE", help="a certificate, or -")
    add("claim", nargs="?", metavar="CLAIM", help="the name of one claim (default: all)")
    add("--latex", action="store_true", help="write a lemma with a proof sketch")
    frame.add_limits(parser)


def run(options: Namespace) -> int:
    limits, only = frame.limits_of(options), [] if options.claim is None else [options.claim]
    stages = writing.LATEX if options.latex else writing.TEXT
    [claims] = study([read(options.file, limits)], lambda verdicts: stages, limits, only)
    verdicts = [claim.verdict for claim in claims]
    verdicts += absences(only, verdicts)
    output.print_problems(verdicts)
    write = writing.as_lemma if options.latex else writing.as_text
    if texts := [write(claim) for claim in claims if claim.verdict.name]:
        separator = "\n\n" if options.latex else f"\n\n{'-' * writing.WIDTH}\n"
        print(separator.join([writing.PREAMBLE] * options.latex + texts))
    return exit_code(verdicts)
