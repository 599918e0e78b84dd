"""A bound on the CPU time of a block, for work that no meter counts."""

import signal
import time
from collections.abc import Iterator
from contextlib import contextmanager
from traceback import walk_stack
from types import FrameType

AGAIN_AFTER = 0.05


class OutOfTime(BaseException):
    """No `except Exception` on the way may swallow it."""


class _Clock:
    halfway = float("inf")


def _ring(_: int, frame: FrameType | None) -> None:
    # An import that is cut short would leave a broken module behind.
    if not any("importlib" in each.f_code.co_filename for each, _ in walk_stack(frame)):
        raise OutOfTime


@contextmanager
def within(seconds: float) -> Iterator[None]:
    """Raise OutOfTime in the block after that long. Blocks do not nest."""
    signal.signal(signal.SIGPROF, _ring)
    _Clock.halfway = time.process_time() + seconds / 2
    try:
        signal.setitimer(signal.ITIMER_PROF, seconds, AGAIN_AFTER)
        yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        _Clock.halfway = float("inf")


def is_half_spent() -> bool:
    return time.process_time() > _Clock.halfway
