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
    has_rung = False


def _ring(_: int, frame: FrameType | None) -> None:
    # An import that is cut short would leave a broken module behind.
    if not any("importlib" in each.f_code.co_filename for each, _ in walk_stack(frame)):
        _Clock.has_rung = True
        raise OutOfTime


@contextmanager
def within(seconds: float) -> Iterator[None]:
    """Raise OutOfTime in the block after that long. Blocks do not nest."""
    signal.signal(signal.SIGPROF, _ring)
    _Clock.halfway, _Clock.has_rung = time.process_time() + seconds / 2, False
    try:
        signal.setitimer(signal.ITIMER_PROF, seconds, AGAIN_AFTER)
        yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        _Clock.halfway = float("inf")
        if _Clock.has_rung:  # in a callback from C, it has become some other error
            raise OutOfTime


def is_half_spent() -> bool:
    return time.process_time() > _Clock.halfway
