"""Writing a file so that a reader, or an interruption, finds the old one or the new one whole."""

import os
import sys
from contextlib import suppress
from pathlib import Path


def write(name: str | os.PathLike[str], text: str) -> None:
    """Write UTF-8 text; `-` is standard output."""
    content = text.encode()
    if name == "-":
        sys.stdout.flush()
        sys.stdout.buffer.write(content)
        sys.stdout.buffer.flush()
    elif os.path.exists(name) and not os.path.isfile(name):  # such as /dev/null
        Path(name).write_bytes(content)
    else:
        _replace(Path(name).resolve(), content)


def _replace(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".polycert-{os.urandom(6).hex()}.tmp")
    try:
        with draft.open("xb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        with suppress(FileNotFoundError):
            draft.chmod(path.stat().st_mode)
        draft.replace(path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None  # not the draft's name
    finally:
        draft.unlink(missing_ok=True)
