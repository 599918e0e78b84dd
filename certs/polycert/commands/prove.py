"""Find proofs, check them, and write the certificate. A false claim gets a proof that it is false.

A `?` in place of a constant asks for its best value.

examples:
  polycert prove bounds.claims                 writes bounds.cert
  echo 'claim c: forall x in [0, 1]: exp(x) <= ?' | polycert prove - --digits 20
  polycert prove goals/ -o certs/ --jobs 4
"""

import os
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator

from polycert import saving
from polycert.certify import DEFAULT_DIGITS, Certificate, Certify
from polycert.commands.options import digits, targets
from polycert_checker.command import frame, output, workers
from polycert_checker.command.overwriting import JUNIT, require_replaceable
from polycert_checker.command.paths import UsageError
from polycert_checker.sources import read
from polycert_checker.verdicts import Verdict


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("goals", nargs="+", metavar="GOALS", help="a goal file, a folder of them, or -")
    add("-o", "--output", metavar="FILE", help="a file, a folder, or - (default: beside the goals)")
    add("--digits", type=digits, default=DEFAULT_DIGITS, metavar="N", help="digits for a ? (12)")
    frame.add_reporting(parser)
    frame.add_limits(parser)


def run(options: Namespace) -> int:
    limits = frame.limits_of(options)
    files = targets(options.goals, ".claims", options.output, ".cert")
    outputs = {
        target: saving.certificate_of(goals, target, options.force, limits)
        for target, goals in files.items()
    }
    if options.junit:
        if os.path.realpath(options.junit) in map(os.path.realpath, files):
            raise UsageError("--junit and -o name the same file")
        require_replaceable(options.junit, JUNIT, files.values(), options.force)
    progress = output.Progress(len(files))
    in_json: dict[str, object] = {}

    def task(target: str) -> workers.Task:
        goals = read(files[target], limits)
        work = Certify(goals, None, options.digits, limits).onto(target)
        return workers.Task(goals.name, work.job)

    def saved() -> Iterator[list[Verdict]]:
        outcomes = workers.run(map(task, files), limits, options.jobs, progress.watch)
        for target, verdicts in zip(files, outcomes, strict=True):
            if text := Certificate(verdicts).text:
                progress.clear()
                if target == "-" and options.json:
                    in_json["certificate"] = text
                else:
                    outputs[target].write(text)
                    written.append(target)
            yield verdicts

    written: list[str] = []
    stream = sys.stderr if "-" in files else sys.stdout
    code = frame.conclude(
        frame.show_files(saved(), progress, options, stream), options, stream, **in_json
    )
    if written and written != ["-"] and not options.json:
        what = output.one_line(written[0]) if len(written) == 1 else f"{len(written)} certificates"
        print(f"wrote {what}", file=stream)
    return code
