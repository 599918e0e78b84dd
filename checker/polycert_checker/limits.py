"""The limits in force, and a count of work that does not depend on the machine."""

from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import Literal, TypeVar, cast

from flint import fmpz

from polycert_grammar.limits import LimitReached, Limits

__all__ = ["Limits", "cap", "current", "forget", "metered", "reached", "recall", "spend", "spent"]

Result = TypeVar("Result")


class _Meter:
    limits = Limits()
    spent = 0


def current() -> Limits:
    return _Meter.limits


def reached(limit: str) -> LimitReached:
    return _Meter.limits.reached(limit)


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


def spent() -> int:
    return _Meter.spent


def recall(function: Callable[..., Result], *arguments: Hashable) -> Result:
    """Call a function of its arguments alone, or give its result again for the same work."""
    result, work = _first_call(_Meter.limits, function, *arguments)
    spend(work)
    return cast(Result, result)


@lru_cache(maxsize=256)
def _first_call(
    _: Limits, function: Callable[..., object], *arguments: Hashable
) -> tuple[object, int]:
    before = _Meter.spent
    result = function(*arguments)
    work, _Meter.spent = _Meter.spent - before, before
    return result, work


forget = _first_call.cache_clear


@contextmanager
def metered(limits: Limits) -> Iterator[None]:
    """Run a block under `limits`, with a work count of its own."""
    outer = _Meter.limits, _Meter.spent
    _Meter.limits, _Meter.spent = limits, 0
    try:
        with limits.stack():
            yield
    finally:
        _Meter.limits, _Meter.spent = outer
