"""The stated limits. The grammar holds the first six, and the checker the rest."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

MEANINGS = {
    "bytes": "bytes in a file",
    "tokens": "tokens in a file",
    "nesting": "levels of nesting",
    "literal": "characters in a number",
    "exponent": "for the exponent of a number such as 1e-9",
    "expansion": "nodes in a statement once let and def are expanded (4 times that in a file)",
    "degree": "for the degree of a polynomial or series",
    "precision": "bits of working precision",
    "bits": "bits in an exact number or polynomial",
    "work": "units of work for a claim",
    "seconds": "seconds for a claim",
    "memory": "megabytes for a worker",
}
FRAMES_PER_LEVEL = 12


class LimitReached(Exception):
    """A stated limit was reached, which says nothing about the claim."""


class Limits(NamedTuple):
    """Each field is raised on the command line by `--max-FIELD`."""

    bytes: int = 20_000_000
    tokens: int = 1_000_000
    nesting: int = 1_000
    literal: int = 100_000
    exponent: int = 100_000
    expansion: int = 1_000_000
    degree: int = 5_000
    precision: int = 65_536
    bits: int = 2**26
    work: int = 200_000_000
    seconds: int = 300
    memory: int = 4_000

    def reached(self, limit: str) -> LimitReached:
        allowed = getattr(self, limit)
        return LimitReached(
            f"over the limit of {allowed} {MEANINGS[limit]}; --max-{limit} raises it"
        )

    @contextmanager
    def stack(self) -> Iterator[None]:
        """Let Python recurse through a tree as deep as `nesting`."""
        outer = sys.getrecursionlimit()
        sys.setrecursionlimit(max(outer, min(FRAMES_PER_LEVEL * self.nesting, 2**30)))
        try:
            yield
        finally:
            sys.setrecursionlimit(outer)


DEFAULT_LIMITS = Limits()
