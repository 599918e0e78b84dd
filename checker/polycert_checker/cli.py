"""`polycert-check`: the check alone, loading nothing of the prover."""

import sys
from collections.abc import Sequence

from polycert_checker.command import check, frame

NAME = "polycert-check"


def main(arguments: Sequence[str] | None = None) -> int:
    given = sys.argv[1:] if arguments is None else arguments
    parser = frame.Parser(NAME, (check.__doc__ or "").replace("polycert check", NAME))
    check.configure(parser)
    return frame.execute(NAME, given, lambda: check.run(parser.parse_intermixed_args(given)))
