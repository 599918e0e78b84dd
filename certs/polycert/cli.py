"""`polycert`: find the command, and load that one alone."""

import os
import sys
from collections.abc import Sequence
from importlib import import_module

from polycert_checker.command import frame
from polycert_checker.command.paths import UsageError

COMMANDS = {
    "tail": "how much independence a tail bound needs, from flags",
    "prove": "find proofs for a goal file, check them, and write the certificate",
    "check": "check certificates",
    "coq": "check certificates, and have Coq prove their claims again",
    "pin": "write certificates' claims without their proofs, for check --expect",
    "explain": "say what a claim means, why its proof works, and how much slack is left",
    "report": "write one HTML page with a figure for each claim",
    "sample": "draw k-wise independent or small-bias values",
}
HELP = """\
usage: polycert COMMAND ...

Exact, checkable certificates for tail bounds, inequalities and polynomial approximation.

commands:
{}

examples:
  polycert tail --n 1000 --k 16 --at-least 580
  polycert prove bounds.claims && polycert check bounds.cert

`polycert COMMAND --help` says more, and `polycert --version` gives the version."""


def main(arguments: Sequence[str] | None = None) -> int:
    given = sys.argv[1:] if arguments is None else arguments
    # The matrices are small: more threads cost start-up and address space, and may change bits.
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    return frame.execute("polycert", given, lambda: _run(*given))


def _run(command: str = "", *arguments: str) -> int:
    if command == "--version":
        from importlib.metadata import version

        print(f"polycert {version('polycert')}")
        return 0
    if command in ("", "-h", "--help", "help"):
        listed = "\n".join(f"  {name:9}{purpose}" for name, purpose in COMMANDS.items())
        print(HELP.format(listed), file=sys.stdout if command else sys.stderr)
        return 0 if command else 2
    if command not in COMMANDS:
        raise UsageError(f"there is no command {command}; the commands are {', '.join(COMMANDS)}")
    package = "polycert_checker.command" if command == "check" else "polycert.commands"
    module = import_module(f"{package}.{command}")
    parser = frame.Parser(f"polycert {command}", module.__doc__)
    module.configure(parser)
    code: int = module.run(parser.parse_intermixed_args(arguments))
    return code
