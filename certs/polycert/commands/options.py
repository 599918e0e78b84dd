"""Arguments that several commands take."""

import os
from argparse import ArgumentTypeError
from collections.abc import Sequence

from polycert_checker.command import frame, paths

MOST_DIGITS = 1000


def digits(text: str) -> int:
    if (count := frame.positive(text)) > MOST_DIGITS:
        raise ArgumentTypeError(f"at most {MOST_DIGITS} digits")
    return count


def targets(
    given: Sequence[str], suffix: str, output: str | None, new_suffix: str
) -> dict[str, str]:
    """Each file to write, with the file that it is made from."""
    sources = paths.find_some(given, suffix)
    into_folder = output not in (None, "-") and (
        len(sources) > 1
        or os.path.isdir(output or "")
        or (output or "").endswith(("/", os.sep))
        or (os.path.isdir(given[0]) and not (output or "").endswith(new_suffix))
    )
    if into_folder and ("-" in given or (output or "").endswith(new_suffix)):
        raise paths.UsageError(
            "-o must be a folder for several files, and a file for standard input"
        )
    planned: dict[str, str] = {}
    for path, stem in sources:
        if into_folder:
            target = os.path.join(output or "", stem + new_suffix)
        else:
            target = output or ("-" if path == "-" else os.path.splitext(path)[0] + new_suffix)
        if planned.setdefault(target, path) != path:
            clash = f"{planned[target]} and {path} would both be written to {target}"
            raise paths.UsageError(f"{clash}; give -o a folder, and the files different names")
    return planned
