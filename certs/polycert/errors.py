"""The exceptions of the Python API. A claim that fails is a status, and raises nothing."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from threading import RLock

from polycert_checker.command import output
from polycert_checker.command.paths import UsageError
from polycert_checker.errors import LimitReached
from polycert_checker.limits import Limits, metered
from polycert_checker.verdicts import Verdict

_arithmetic = RLock()


class Error(Exception):
    """The base of every exception that polycert raises."""


class InputError(Error, UsageError, ValueError):
    """A file, a claim or an argument is malformed. The message gives the place and the cause."""


class FloatError(InputError, TypeError):
    """A float was given where an exact number is needed. The message says what to write."""


class LimitError(Error, LimitReached):
    """A limit was reached outside any one claim, as in reading a file."""


class NotVerified(Error):
    """`require()` met a claim that is not verified."""


class InternalError(Error):
    """polycert itself failed. The message has the traceback."""


def raise_problems(verdicts: Iterable[Verdict]) -> None:
    """Raise for a fault, and for a problem with a whole file."""
    for verdict in verdicts:
        if verdict.fault or not verdict.name:
            kind = LimitError if verdict.status == "limit" else InputError
            message = f"{output.place(verdict)}: {output.explanation(verdict)}"
            raise (InternalError if verdict.fault else kind)(message)


@contextmanager
def in_caller(limits: Limits) -> Iterator[None]:
    """Compute outside a worker, one thread at a time: the meter and Arb's precision are global."""
    try:
        with _arithmetic, metered(limits):
            yield
    except LimitReached as error:
        raise LimitError(str(error)) from None
