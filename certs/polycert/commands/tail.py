"""Give an event and two of k, its threshold and delta; get the third, with a checked proof.

With all three, the bound is proved or refuted, or a bare --n, --keys or --buckets is found. Numbers
are exact, and typed as 1e6, 2^-64, 1/3 or 3*sqrt(n); a threshold of 60% is that share of n.
Several values make a table: 4 8 16, or 2..32, or 2..32:2, or 2^10..2^30:x4.

examples:
  polycert tail --n 1000 --k 16 --at-least 580              the worst-case probability
  polycert tail --n 1e6 --signs 13321 --delta 2^-64         the least k
  polycert tail --keys 2^20 --buckets 2^14 --k 16 --delta 2^-30 -o load.cert
                                                            the load that no bucket reaches
  polycert tail --n --p 1/3 --at-least '2/3*n' --k n --delta 2^-40
                                                            the least n that works
  polycert tail --mean 1000 --relative 0.25 --delta 1e-9    any number of variables in [0, 1]
  polycert tail --n 1000 --k 2..32:2 --at-least 580 --plot k.png
"""

import os
import sys
from argparse import Action, ArgumentError, ArgumentParser, Namespace
from functools import partial
from io import BytesIO
from typing import Any

from polycert import saving
from polycert.api.tails import wording
from polycert.api.tails.answers import Sweep, answered
from polycert.api.tails.arguments import Arguments
from polycert.certify import DEFAULT_DIGITS
from polycert.commands.options import digits
from polycert.errors import InputError
from polycert_checker.command import frame, output, workers
from polycert_checker.verdicts import exit_code

# By group: the flags, the name of their value, and their help. The first flag names the argument.
FLAGS = {
    "the sum S": [
        ("--n -n", "N", "the number of bits; with --mean it may be inf, the default there"),
        ("--p -p --rate", "P", "each bit's chance of 1 (1/2); A..B is an unknown rate in there"),
        ("--keys --balls", "N", "with --buckets: S is a bucket's load, and delta covers them all"),
        ("--buckets --bins", "M", "the number of buckets"),
        ("--population", "N", "S counts marked items among n draws from N, without replacement"),
        ("--marked", "K", "with --population: the number of marked items; --p gives their share"),
        ("--bias", "EPS", "each parity of up to k bits has at most this bias"),
        (
            "--mean --mu",
            "MU",
            "S sums unlike variables in [0, 1] and has this mean, or one in A..B",
        ),
        ("--weighted-signs --weighted", "", "S sums signs weighted by any unit vector"),
        ("--union --union-bound", "M", "delta covers M such events"),
    ],
    "the event (one of these; with no value it asks for the threshold)": [
        ("--at-least --threshold --load", "T", "S >= T"),
        ("--above --capacity", "T", "S > T"),
        ("--at-most", "T", "S <= T"),
        ("--below", "T", "S < T"),
        ("--deviation --two-sided", "T", "abs(S - mean) >= T"),
        ("--relative --relative-error", "T", "abs(S - mean) >= T*mean"),
        ("--signs --imbalance", "T", "abs(2*S - n) >= T, the bits being signs"),
        ("--event", "TEXT", "any event, as in 'S <= 400 or S >= ?'; it may use n and mean"),
    ],
    "the bound (leave one out to ask for it)": [
        ("--k -k --independence", "K", "any K of the terms are independent; n is all of them"),
        ("--delta -d --failure", "D", "the event's probability is at most D"),
    ],
}
FORMATS = {
    "table": "a table, even for one row",
    "csv": "CSV",
    "latex": "a LaTeX table",
    "json": "one JSON object and no more",
}


class _Collect(Action):
    """Gathers the question in the order typed, which is the order of a sweep's columns."""

    def __call__(
        self, parser: object, options: Namespace, values: Any, flag: object = None
    ) -> None:
        if self.dest in options.question:
            raise ArgumentError(self, "given twice; list several values after one flag")
        if self.dest == "event":
            values = [" ".join(values)]
        given = values if values[1:] else values[0] if values else "?"
        options.question = options.question | {self.dest: given}


def configure(parser: ArgumentParser) -> None:
    parser.usage = "polycert tail MODEL EVENT [--k K] [--delta D] [-o FILE] [options]"
    parser.set_defaults(question={})
    for title, flags in FLAGS.items():
        group = parser.add_argument_group(title)
        for names, value, purpose in flags:
            count: Any = "*" if value else 0
            group.add_argument(
                *names.split(), action=_Collect, nargs=count, metavar=value, help=purpose
            )
    add = parser.add_argument_group("output").add_argument
    add("-o", "--output", metavar="FILE", help="write the certificate; - is standard output")
    add("--digits", type=digits, default=DEFAULT_DIGITS, metavar="N", help="in an answer (12)")
    add("--exact", action="store_true", help="print the exact fraction, however long")
    for name, purpose in FORMATS.items():
        add(f"--{name}", dest="format", action="store_const", const=name, help=f"print {purpose}")
    add(
        "--plot", metavar="FILE", help="draw a sweep beside the textbook bounds: .png, .svg or .pdf"
    )
    add("-j", "--jobs", type=frame.positive, default=1, metavar="N", help="rows at once")
    frame.add_force(parser)
    frame.add_limits(parser)


def _flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def _require_plottable(path: str, arguments: Arguments) -> None:
    from polycert.api.tails import plots

    plots.require_matplotlib()
    if os.path.splitext(path)[1][1:].lower() not in plots.FORMATS:
        raise InputError(f"--plot needs a file name that ends in .{', .'.join(plots.FORMATS)}")
    if not arguments.swept:
        raise InputError("--plot needs a range, such as --k 2..32:2")


def _shown(sweep: Sweep, options: Namespace) -> str:
    if options.format in ("csv", "latex"):
        return sweep.csv() if options.format == "csv" else sweep.latex()
    is_table = options.format == "table" or sweep.swept
    return (repr(sweep) if is_table else wording.account(sweep[0], options.exact)) + "\n"


def run(options: Namespace) -> int:
    arguments = Arguments(options.question, frame.limits_of(options), _flag)
    if options.plot is not None:
        _require_plottable(options.plot, arguments)
        if os.path.realpath(options.plot) == os.path.realpath(options.output or "-"):
            raise InputError("--plot and -o name the same file")
        plot = saving.Output(options.plot, saving.PLOT, force=options.force)
    if options.output is not None:
        file = saving.Output(options.output, saving.ANSWERS, (), options.force, arguments.limits)

    in_workers = partial(workers.run, jobs=options.jobs)
    in_json, to_stdout = options.format == "json", options.output == "-"
    sweep = answered(arguments, in_workers, options.digits, exactly=in_json or options.exact)
    more: dict[str, object] = {}
    if to_stdout and in_json:
        more["certificate"] = sweep.certificate.text
    elif options.output is not None:
        file.write(sweep.certificate.text)
    if options.plot is not None:
        image = BytesIO()
        sweep.plot().savefig(image, dpi=150, format=os.path.splitext(options.plot)[1][1:])
        plot.write(image.getvalue())
    if in_json:
        output.print_json(sweep.verdicts, answers=list(map(wording.record, sweep)), **more)
        return exit_code(sweep.verdicts)
    print(_shown(sweep, options), end="", file=sys.stderr if to_stdout else sys.stdout, flush=True)
    for answer in sweep if sweep.swept or options.format else ():
        if answer.status not in ("verified", "refuted"):
            print(f"{answer.certificate[0]!r}", file=sys.stderr)
    for path in (None if to_stdout else options.output, options.plot):
        if path is not None:
            print(f"wrote {output.one_line(path)}", file=sys.stderr)
    return exit_code(sweep.verdicts)
