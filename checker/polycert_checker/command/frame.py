"""What every command shares: its arguments, how it shows verdicts, and how it ends."""

import atexit
import gc
import os
import signal
import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace, RawDescriptionHelpFormatter
from collections.abc import Callable, Iterable, Sequence
from io import TextIOWrapper
from typing import NoReturn, TextIO

from polycert_checker.command import output
from polycert_checker.command.paths import UsageError
from polycert_checker.limits import Limits
from polycert_checker.verdicts import Verdict, exit_code, stopped
from polycert_grammar.limits import DEFAULT_LIMITS, MEANINGS

INTERRUPTED = 130
GARBAGE_THRESHOLD = 20_000  # at the default, loading the modules sets off sixty searches


class Parser(ArgumentParser):
    def __init__(self, name: str, description: str | None) -> None:
        formatter = RawDescriptionHelpFormatter
        super().__init__(name, None, description, formatter_class=formatter, allow_abbrev=False)

    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message}; see `{self.prog} --help`")


def positive(text: str) -> int:
    if not text.replace("_", "").isdecimal() or not 0 < int(text) < 2**48:
        raise ArgumentTypeError(f"expected a positive whole number, not {text!r}")
    return int(text)


def add_limits(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("limits")
    for name, default in DEFAULT_LIMITS._asdict().items():
        meaning = f"at most N {MEANINGS[name]} (default {default})"
        group.add_argument(
            f"--max-{name}", type=positive, default=default, metavar="N", help=meaning
        )


def limits_of(options: Namespace) -> Limits:
    return Limits(*(getattr(options, f"max_{name}") for name in Limits._fields))


def add_force(parser: ArgumentParser) -> None:
    parser.add_argument("--force", action="store_true", help="write over any file")


def add_reporting(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print one JSON object and no more")
    parser.add_argument("--brief", action="store_true", help="a line a file, and what failed")
    parser.add_argument("--junit", metavar="FILE", help="also write a JUnit report")
    add_force(parser)
    parser.add_argument(
        "--github",
        action="store_true",
        default=os.environ.get("GITHUB_ACTIONS") == "true",
        help="annotate failures for GitHub Actions (the default there)",
    )
    parser.add_argument("-j", "--jobs", type=positive, default=1, metavar="N", help="files at once")


def show_files(
    files: Iterable[list[Verdict]], progress: output.Progress, options: Namespace, stream: TextIO
) -> list[Verdict]:
    """Print each file's verdicts as they come, and return them all."""
    everything: list[Verdict] = []
    try:
        for verdicts in files:
            progress.done += 1
            progress.clear()
            output.print_problems(verdicts)
            if not options.json:
                output.print_file(verdicts, stream, options.brief)
                verdicts = list(map(output.abridged, verdicts))
            everything += verdicts
    finally:
        progress.clear()
    return everything


def conclude(verdicts: list[Verdict], options: Namespace, stream: TextIO, **more: object) -> int:
    """Write the reports that were asked for, and return the exit code."""
    if options.junit or options.github:
        from polycert_checker.command import ci  # XML is slow to load

        if options.junit:
            ci.write_junit(verdicts, options.junit)
        for line in ci.annotations(verdicts) if options.github else ():
            print(line, file=sys.stderr if options.json else stream)
    if options.json:
        output.print_json(verdicts, **more)
    elif any(verdict.name for verdict in verdicts):
        print(output.tally(verdicts), file=stream)
    return exit_code(verdicts)


def execute(name: str, arguments: Sequence[str], command: Callable[[], int]) -> int:
    """Run a command, so that however it ends, the exit code and `--json` keep their promises."""
    closed = [stream for stream in ("stdin", "stdout", "stderr") if getattr(sys, stream) is None]
    for stream in closed:  # or a pipe to a worker would get its number; reading it still fails
        setattr(sys, stream, os.fdopen(os.open(os.devnull, os.O_WRONLY), "w+"))
    if isinstance(sys.stdout, TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # unwinding stops the workers
    gc.set_threshold(GARBAGE_THRESHOLD)
    atexit.register(gc.freeze)  # a last search for garbage would take a tenth of a small command
    try:
        if "stdout" in closed:
            raise UsageError("standard output is closed")
        code = command()
        sys.stdout.flush()
        return code
    except KeyboardInterrupt:
        print(f"{name}: interrupted", file=sys.stderr)
        return INTERRUPTED
    except (UsageError, OSError) as error:
        problem = Verdict(name, "", "malformed", detail=output.one_line(str(error)))
        quiet = isinstance(error, BrokenPipeError)
    except Exception as error:
        problem, quiet = stopped(Verdict(name, "", "running"), error, DEFAULT_LIMITS), False
    try:
        output.print_problems([] if quiet else [problem])
        if "--json" in arguments:
            output.print_json([problem])
        sys.stdout.flush()
    except OSError:  # Python would try the output again as it exits
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    return exit_code([problem])
