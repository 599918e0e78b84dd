"""The one way in which commands and the API write a file, so that nobody's work is lost.

Make an `Output` before the work starts, which refuses a wrong name at once, and then write to it.
A reader, or an interruption, finds the old file or the new one whole.
"""

import os
import re
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path

from polycert.errors import InputError
from polycert.losses import first_loss
from polycert_checker.command.output import one_line
from polycert_checker.command.overwriting import Kind, require_replaceable
from polycert_checker.command.paths import UsageError
from polycert_checker.limits import Limits
from polycert_checker.sources import read
from polycert_grammar.limits import DEFAULT_LIMITS

CERTIFICATE = Kind("a certificate", rb"\A\W*polycert\s+\d", ".cert")
ANSWERS = CERTIFICATE._replace(name="a certificate from tail")
PINS = Kind("a file of pins", rb"\bclaim\s+\w+\s*:", ".claims")
PAGE = Kind(
    "a page from polycert",
    rb'charset="utf-8">\n<meta http-equiv="Content-Security-Policy" content="default-src .none',
)
FIGURE = Kind("a figure from polycert", rb'\A<svg [^>]* role="img" [^>]*DejaVu Sans, Verdana')
# Matplotlib signs a PNG and an SVG by name, and a PDF by these bytes.
PLOT = Kind("a plot", rb"\A(\x89PNG|<\?xml).*Matplotlib|\A%PDF-1.4\n%\xac\xdc \xab\xba")
COQ = Kind("a file from polycert coq", rb"\A(#|\(\*) Written by polycert coq\.")
# The name of a claim that `tail` does not write.
NOT_FROM_TAIL = re.compile(r"^[^#\n]*?\bclaim\s+(?!tail\b|tail_)(\w+)", re.MULTILINE)


def _to_stderr(notice: str) -> None:
    print(one_line(notice), file=sys.stderr)


class Output:
    """A file to write; `-` is standard output. Unless forced, it raises UsageError for a loss."""

    def __init__(
        self,
        name: str,
        kind: Kind,
        inputs: Iterable[str] = (),
        force: bool = False,
        limits: Limits = DEFAULT_LIMITS,
    ) -> None:
        self.name, self.kind, self.force, self.limits = name, kind, force, limits
        if name != "-":
            require_replaceable(name, kind, inputs, force)
        guarded = kind == ANSWERS and self._exists() and not force
        if guarded and (other := NOT_FROM_TAIL.search(read(name, limits).text)):
            raise self._refusal(f"the claim {other[1]}")

    def require_no_loss(self, text: str) -> None:
        """Goals are typed by hand, so they must be wholly in the pins that replace them."""
        if self.kind == PINS and not self.force and (loss := self._loss(text)):
            raise self._refusal(loss)

    def write(self, content: str | bytes, tell: Callable[[str], None] = _to_stderr) -> None:
        """Text is UTF-8. If a certificate would lose anything, `tell` hears of its backup."""
        if isinstance(content, str):
            self.require_no_loss(content)
            if self.kind in (CERTIFICATE, ANSWERS) and (loss := self._loss(content)):
                backup = _back_up(self.name)
                tell(f"kept the old {self.name} as {backup}, since the new one lacks {loss}")
            content = content.encode()
        if self.name == "-":
            sys.stdout.flush()
            sys.stdout.buffer.write(content)
            sys.stdout.buffer.flush()
        elif os.path.exists(self.name) and not self._exists():  # such as /dev/null
            Path(self.name).write_bytes(content)
        else:
            _replace(Path(self.name).resolve(), content)

    def _exists(self) -> bool:
        return self.name != "-" and os.path.isfile(self.name)

    def _loss(self, text: str) -> str | None:
        if not self._exists():
            return None
        return first_loss(read(self.name, self.limits), text, self.limits, self.kind != PINS)

    def _refusal(self, loss: str) -> UsageError:
        return UsageError(f"{self.name} would lose {loss}; choose another name, or give --force")


@contextmanager
def in_api() -> Iterator[Callable[[str], None]]:
    """Word a refusal for a caller in Python, and give the way to tell that caller of a backup."""
    from logging import getLogger

    try:
        yield getLogger("polycert").warning
    except UsageError as refusal:
        raise InputError(str(refusal).replace("give --force", "pass force=True")) from None


def save(path: str | os.PathLike[str], text: str, kind: Kind, force: bool, limits: Limits) -> None:
    with in_api() as tell:
        Output(os.fspath(path), kind, (), force, limits).write(text, tell)


def certificate_of(goals: str, name: str, force: bool, limits: Limits) -> Output:
    """Where `prove` writes. A certificate may be proved again in place, and no other input."""
    inputs = [] if name.lower().endswith(".cert") else [goals]
    return Output(name, CERTIFICATE, inputs, force, limits)


def _back_up(name: str) -> str:
    """Copy a file to NAME.bak, or to NAME.2.bak and so on: no backup replaces another."""
    content = Path(name).read_bytes()
    for number in count(1):
        backup = Path(f"{name}.bak" if number == 1 else f"{name}.{number}.bak")
        if not os.path.lexists(backup):
            _replace(backup, content, like=Path(name))
        if backup.is_file() and backup.read_bytes() == content:
            break
    return str(backup)


def _replace(path: Path, content: bytes, like: Path | None = None) -> None:
    """Write in one step, with the permissions of `like`, or else of the file replaced."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".polycert-{os.urandom(6).hex()}.tmp")
    try:
        with draft.open("xb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        with suppress(FileNotFoundError):
            draft.chmod((like or path).stat().st_mode)
        draft.replace(path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None  # not the draft's name
    finally:
        draft.unlink(missing_ok=True)
