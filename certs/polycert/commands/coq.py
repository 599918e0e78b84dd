"""Check certificates, then have Coq prove each claim again (its negation, if it is refuted).

The exit code is 0 only if there is a claim, and every claim is confirmed.

examples:
  polycert coq bounds.cert
  polycert coq certs/ --jobs 4 -o theorems && make -C theorems
"""

import sys
from argparse import ArgumentParser, Namespace
from contextlib import closing

from polycert.coq import compiler, project
from polycert.coq.verdicts import confirmed, exported
from polycert_checker.command import frame, output, overwriting, paths
from polycert_checker.sources import read
from polycert_checker.verdicts import absences


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("paths", nargs="+", metavar="PATH", help="a certificate, a folder of them, or -")
    add("-o", "--output", metavar="DIR", help="keep the Coq project here, for `make`")
    add("--only", action="append", default=[], metavar="NAME", help="this claim only; may repeat")
    frame.add_reporting(parser)
    frame.add_limits(parser)


def run(options: Namespace) -> int:
    inputs = [found.path for found in paths.find_some(options.paths, ".cert")]
    coqc, limits = compiler.find_coqc(), frame.limits_of(options)
    if options.junit:
        overwriting.require_replaceable(options.junit, overwriting.JUNIT, inputs, options.force)
    if options.output is not None:
        project.require_folder(options.output, inputs, options.force)
    files = exported([read(path, limits) for path in inputs], options.only, limits, options.jobs)
    theorems = [verdict for verdicts in files for verdict in verdicts if verdict.text]
    if options.output is not None and theorems:
        texts = zip(project.file_names(theorems), (each.text for each in theorems), strict=True)
        project.write(options.output, dict(texts), inputs, options.force)
    with closing(confirmed(coqc, files, limits, options.jobs)) as judged:
        verdicts = frame.show_files(judged, output.Progress(len(files)), options, sys.stdout)
    output.print_problems(absent := absences(options.only, verdicts))
    return frame.conclude(verdicts + absent, options, sys.stdout)
