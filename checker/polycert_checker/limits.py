"""Stated limits, and a count of work that does not depend on the machine."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Literal, NamedTuple

from flint import fmpz

from polycert_checker.errors import LimitReached


class Limits(NamedTuple):
    """Each field is raised on the command line by `--max-FIELD`."""

    bytes: int = 20_000_000
    tokens: int = 2_000_000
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


MEANINGS = {
    "bytes": "bytes in a file",
    "tokens": "tokens in a file",
    "nesting": "levels of nesting",
    "literal": "characters in a number",
    "exponent": "size of the exponent in a number such as 1e-9",
    "expansion": "nodes in a claim or proof once let and def are expanded",
    "degree": "degree of a polynomial or series",
    "precision": "bits of working precision",
    "bits": "bits in one exact number or polynomial",
    "work": "units of work for a claim",
    "seconds": "seconds for a claim",
    "memory": "megabytes for a worker",
}


class _Meter:
    limits = Limits()
    spent = 0


def current() -> Limits:
    return _Meter.limits


def reached(limit: str) -> LimitReached:
    allowed = getattr(_Meter.limits, limit)
    return LimitReached(f"over the limit of {allowed} {MEANINGS[limit]}; --max-{limit} raises it")


def cap(limit: Literal["degree", "precision", "bits"], size: int | fmpz) -> int:
    """Return `size` if it is allowed. Call it before FLINT does: FLINT aborts on huge sizes."""
    if size > getattr(_Meter.limits, limit):
        raise reached(limit)
    return int(size)


def spend(units: int | fmpz) -> None:
    """Pay for work before doing it. A unit is about a microsecond, estimated from sizes alone."""
    _Meter.spent += int(units)
    if _Meter.spent > _Meter.limits.work:
        raise reached("work")


@contextmanager
def metered(limits: Limits) -> Iterator[None]:
    """Run a block under `limits`, with a work count of its own."""
    outer = _Meter.limits, _Meter.spent
    _Meter.limits, _Meter.spent = limits, 0
    try:
        yield
    finally:
        _Meter.limits, _Meter.spent = outer
