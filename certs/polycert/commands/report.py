"""Check certificates, then write one self-contained HTML page: what was proved, and how sharply.

The page is written whatever the statuses are, if there is a claim to show. The exit code is that
of `polycert check`.

examples:
  polycert report bounds.cert -o bounds.html
  polycert report certs/ -o all.html --jobs 4 --title "Lemmas of section 3"
  polycert report bounds.cert --only overflow -o overflow.svg      that claim's figure alone
"""

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from functools import partial
from importlib import import_module

from polycert import saving
from polycert.commands.options import whole
from polycert.explaining.subjects import Described, study
from polycert.reporting import page
from polycert_checker.command import frame, output, paths
from polycert_checker.command.paths import UsageError
from polycert_checker.sources import read
from polycert_checker.verdicts import absences, exit_code

FIGURES = 24


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("paths", nargs="+", metavar="PATH", help="a certificate, a folder of them, or -")
    add("-o", "--output", required=True, metavar="FILE", help="the page, a FILE.svg, or -")
    add("--only", action="append", default=[], metavar="NAME", help="this claim only; may repeat")
    add("--title", default="polycert report", help="the heading of the page")
    most = f"at most N figures for each file (default {FIGURES}); 0 needs no matplotlib"
    add("--figures", type=whole, default=FIGURES, metavar="N", help=most)
    add("-j", "--jobs", type=frame.positive, default=1, metavar="N", help="files at once")
    frame.add_force(parser)
    frame.add_limits(parser)


def _load_figures() -> None:
    """Before the workers start, so that they share the time that this takes."""
    try:
        import_module("matplotlib")
    except ImportError:
        raise UsageError(
            'figures need matplotlib, the extra `plot`: run `pip install ".[plot]"` in the '
            "polycert folder, or give --figures 0"
        ) from None
    for name in ("drawing", "figures"):
        import_module(f"polycert.reporting.{name}")


def _only_figure(claims: Sequence[Described]) -> str:
    parts = [claim.parts["figure"] for claim in claims if "figure" in claim.parts]
    if len(drawn := [part.text for part in parts if part.text]) != 1:
        why = "".join(f": {part.failure}" for part in parts[:1] if part.failure)
        advice = "; choose one claim with --only" if drawn else why
        raise UsageError(f"an .svg file holds one figure, and there are {len(drawn)}{advice}")
    return drawn[0].rpartition("\n<figcaption>")[0] + "\n"


def run(options: Namespace) -> int:
    limits, target = frame.limits_of(options), options.output
    names = [each.path for each in paths.find_some(options.paths, ".cert")]
    is_figure = target.lower().endswith(".svg")
    file = saving.Output(target, saving.FIGURE if is_figure else saving.PAGE, names, options.force)
    if options.figures:
        _load_figures()
    sources = [read(name, limits) for name in dict.fromkeys(names)]
    stages = partial(page.stages, figures=options.figures)
    results = study(sources, stages, limits, options.only, options.jobs)
    claims = [claim for claims in results for claim in claims]
    verdicts = [claim.verdict for claim in claims]
    output.print_problems(verdicts + (absent := absences(options.only, verdicts)))
    if absent or not any(verdict.name for verdict in verdicts):
        print("nothing was written", file=sys.stderr)
        return exit_code(verdicts + absent)
    if is_figure:
        file.write(_only_figure(claims))
    else:
        file.write(page.page(results, options.title, options.figures, not options.only))
    said = output.tally(verdicts) + f"\nwrote {output.one_line(target)}" * (target != "-")
    print(said, file=sys.stderr if target == "-" else sys.stdout)
    return exit_code(verdicts)
