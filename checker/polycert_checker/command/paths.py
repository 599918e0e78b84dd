"""From the paths that a user gives to files, and to pairs of a certificate and its pins."""

import os
from collections.abc import Sequence
from typing import NamedTuple


class UsageError(Exception):
    """The arguments ask for nothing that can be done."""


class Found(NamedTuple):
    path: str
    stem: str  # the name below the folder given, without its suffix


class Pair(NamedTuple):
    certificate: str | None
    expect: str | None


def find(paths: Sequence[str], suffix: str) -> list[Found]:
    """The files given, and those with the suffix (in any case) under each folder, each once."""
    found: dict[Found, None] = {}
    for path in paths:
        if path == "-" or not os.path.isdir(path):
            found[Found(path, os.path.splitext(os.path.basename(path))[0])] = None
            continue
        below = [
            os.path.join(folder, name)
            for folder, _, names in os.walk(path, onerror=_fail)
            for name in names
            if name.lower().endswith(suffix)
        ]
        for file in sorted(below):
            if not os.path.isfile(file):  # reading a pipe or a device might never end
                raise UsageError(f"{file} is not a regular file")
            found[Found(file, os.path.relpath(file, path)[: -len(suffix)])] = None
    return list(found)


def _fail(error: OSError) -> None:
    raise error


def find_some(paths: Sequence[str], suffix: str) -> list[Found]:
    """As `find`, where a folder with no such file is an error."""
    found: dict[Found, None] = {}
    for path in paths:
        if not (files := find([path], suffix)):
            raise UsageError(f"there is no {suffix} file under {path}")
        found |= dict.fromkeys(files)
    return list(found)


def pairs(paths: Sequence[str], expect: str | None = None) -> list[Pair]:
    """Every certificate with its pins, then the pins that have no certificate."""
    if expect is None:
        return [Pair(each.path, None) for each in find_some(paths, ".cert")]
    certificates = find(paths, ".cert")
    if expect == "-" and "-" in paths:
        raise UsageError("standard input cannot be both the certificate and --expect")
    if expect == "-" or not os.path.isdir(expect):
        if len(certificates) > 1:
            raise UsageError("--expect with several certificates needs a folder of goal files")
        return [Pair(certificates[0].path if certificates else None, expect)]
    for folder, names, _ in os.walk(expect):
        for link in filter(os.path.islink, [os.path.join(folder, name) for name in names]):
            raise UsageError(f"{link} links to a folder, and the pins there would not be read")
    pins: dict[str, str] = {}
    for path, stem in find_some([expect], ".claims"):
        if pins.setdefault(stem, path) != path:
            raise UsageError(f"{pins[stem]} and {path} pin the same certificate")
    present = {each.stem: each.path for each in certificates}
    for suffix in (".cert", ".claim", ".claims.txt"):
        for path, stem in find([expect], suffix):
            checked = stem in present and os.path.samefile(path, present[stem])
            if stem not in pins and not checked:  # goals may stand beside their certificates
                raise UsageError(f"{path} would pin nothing, as its name does not end in .claims")
    paired = [Pair(each.path, pins.get(each.stem)) for each in certificates]
    return paired + [Pair(None, path) for stem, path in pins.items() if stem not in present]
