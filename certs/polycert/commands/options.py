"""Arguments that several commands take."""

import os
from argparse import ArgumentTypeError
from collections.abc import Sequence

from flint import fmpq

from polycert.errors import InputError
from polycert.exact import MOST_DIGITS
from polycert_checker import limits
from polycert_checker.command import frame, paths
from polycert_checker.errors import LimitReached, Rejected
from polycert_checker.numbers import exact
from polycert_grammar.errors import shorten
from polycert_grammar.tree import Node


def digits(text: str) -> int:
    if (count := frame.positive(text)) > MOST_DIGITS:
        raise ArgumentTypeError(f"at most {MOST_DIGITS} digits")
    return count


def constant(text: str) -> Node:
    """An expression with no variable, which may be irrational: `sqrt(2)*100`."""
    from polycert.api.typed_numbers import number  # not needed to start `prove`

    try:
        return number("the value", text, {})
    except (InputError, LimitReached) as error:
        raise ArgumentTypeError(str(error)) from None


def rational(text: str) -> fmpq:
    try:
        with limits.metered(limits.Limits()):
            value = exact.rational(constant(text))
    except (Rejected, LimitReached) as error:
        raise ArgumentTypeError(f"{shorten(text)!r} has no value: {error}") from None
    if value is None:
        raise ArgumentTypeError(f"{shorten(text)!r} is irrational or too large")
    return value


def probability(text: str) -> fmpq:
    if not 0 <= (value := rational(text)) <= 1:
        raise ArgumentTypeError(f"expected a number from 0 to 1, not {shorten(text)!r}")
    return value


def whole(text: str) -> int:
    if (value := rational(text)).q != 1 or value < 0:
        raise ArgumentTypeError(f"expected a whole number, 0 or more, not {shorten(text)!r}")
    return int(value.p)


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
