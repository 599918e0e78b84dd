"""Check certificates. The exit code is 0 only if there is a claim, and every claim is verified.

examples:
  polycert check bounds.cert
  polycert check certs/ --expect pins/ --jobs 4 --junit report.xml
"""

import re
import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Collection, Iterator, Sequence

from polycert_checker.command import frame, output, overwriting, paths, workers
from polycert_checker.files import Check
from polycert_checker.limits import Limits
from polycert_checker.sources import read
from polycert_checker.verdicts import Verdict, absences


def _shard(text: str) -> slice:
    found = re.fullmatch(r"([0-9]{1,9})/([0-9]{1,9})", text)
    if found is None or not 1 <= int(found[1]) <= int(found[2]):
        raise ArgumentTypeError("expected I/N with I from 1 to N, such as 2/4")
    return slice(int(found[1]) - 1, None, int(found[2]))


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("paths", nargs="+", metavar="PATH", help="a certificate, a folder of them, or -")
    pins = "your own goal file, or a folder of them, to be verified"
    add("--expect", action="append", default=[], metavar="GOALS", help=pins)
    # A shard could not tell a name that is in another shard from one that is nowhere.
    add = parser.add_mutually_exclusive_group().add_argument
    add("--only", action="append", default=[], metavar="NAME", help="this claim only; may repeat")
    add("--shard", type=_shard, metavar="I/N", help="every Nth file, starting from the Ith")
    frame.add_reporting(parser)
    frame.add_limits(parser)


def check_pairs(
    pairs: Sequence[paths.Pair],
    limits: Limits,
    only: Collection[str] = (),
    jobs: int = 1,
    watch: workers.Watch | None = None,
) -> Iterator[list[Verdict]]:
    """The verdicts on each pair, from worker processes."""

    def task(pair: paths.Pair) -> workers.Task:
        certificate, expect = (None if path is None else read(path, limits) for path in pair)
        file = pair.certificate or pair.expect or ""
        return workers.Task(file, Check(certificate, expect, only, limits).job)

    for verdicts in workers.run(map(task, pairs), limits, jobs, watch):
        # A claim that was checked only because it is cited is shown only if it failed.
        yield [
            each for each in verdicts if not only or each.name in only or each.status != "verified"
        ]


def run(options: Namespace) -> int:
    if len(options.expect) > 1:
        raise paths.UsageError("--expect may be given once; put several goal files in a folder")
    pairs = paths.pairs(options.paths, *options.expect)
    if options.junit:
        inputs = [path for pair in pairs for path in pair if path]
        overwriting.require_replaceable(options.junit, overwriting.JUNIT, inputs, options.force)
    if not (pairs := pairs[options.shard or slice(None)]):
        raise paths.UsageError("this shard has no files; use fewer shards")
    progress = output.Progress(len(pairs))
    files = check_pairs(pairs, frame.limits_of(options), options.only, options.jobs, progress.watch)
    verdicts = frame.show_files(files, progress, options, sys.stdout)
    output.print_problems(absent := absences(options.only, verdicts, bool(options.expect)))
    pinned = [verdict.pinned for verdict in verdicts if verdict.name and options.expect]
    counts = {"pinned": pinned.count(True), "unpinned": pinned.count(False)} if pinned else {}
    if counts and not options.json:
        print("{pinned} pinned, {unpinned} not pinned".format_map(counts))
    return frame.conclude(verdicts + absent, options, sys.stdout, **counts)
