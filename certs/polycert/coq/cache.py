"""The library of Coq files: their sources, and their compiled forms, which are kept between runs.

A compiled file has a folder of its own, named by a hash of all that went into it. The folder gets
that name in one step, once it is complete, so that runs may share the cache or be interrupted.
"""

import os
import re
import shutil
import subprocess
from collections.abc import Callable, Iterable
from contextlib import suppress
from hashlib import sha256
from importlib.resources import files
from pathlib import Path
from tempfile import TemporaryDirectory

from polycert.coq.compiler import INSTALL, NAMESPACE, Compilation, compile_all
from polycert_checker.command.paths import UsageError
from polycert_grammar.limits import DEFAULT_LIMITS

# If one of these changes, Coq refuses what was compiled against it.
INSTALLED = (
    "theories/Reals/Reals.vo",
    "user-contrib/Bignums/BigZ/BigZ.vo",
    "user-contrib/Interval/Tactic.vo",
)


def source(module: str) -> str:
    return (files("polycert.coq") / "library" / f"{module}.v").read_text("utf-8")


def required(text: str) -> list[str]:
    """The files of the library that a Coq file loads itself."""
    lists = re.findall(rf"^From {NAMESPACE} Require (?:Import |Export )?([\w ]+)\.$", text, re.M)
    return [module for names in lists for module in names.split()]


def closure(modules: Iterable[str]) -> list[str]:
    """These files and all that they load, each after those that it needs."""
    ordered: dict[str, None] = {}
    for module in modules:
        if module not in ordered:
            ordered |= dict.fromkeys([*closure(required(source(module))), module])
    return list(ordered)


def _private_folder() -> Path | None:
    """The user's cache, unless it cannot be made or others can write to it: Coq trusts a .vo."""
    with suppress(OSError, RuntimeError):
        base = Path(os.environ.get("XDG_CACHE_HOME", ""))
        folder = (base if base.is_absolute() else Path.home() / ".cache") / "polycert" / "coq"
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        status = folder.stat()
        shared = hasattr(os, "getuid") and (status.st_uid != os.getuid() or status.st_mode & 0o022)
        if not shared and os.access(folder, os.W_OK):
            return folder
    return None


def _installation(coqc: str) -> str:
    try:
        asked = subprocess.run([coqc, "-where"], capture_output=True, check=True, timeout=60)
    except (OSError, subprocess.SubprocessError):
        raise UsageError(f"{coqc} does not run; {INSTALL}") from None
    root = Path(os.fsdecode(asked.stdout.strip()))
    paths = [path for path in (Path(coqc), *(root / name for name in INSTALLED)) if path.exists()]
    return repr([(str(path), path.stat().st_size, path.stat().st_mtime_ns) for path in paths])


def _digest(folder: Path, module: str) -> str:
    return sha256((folder / f"{module}.vo").read_bytes()).hexdigest()


def _is_whole(folder: Path, module: str) -> bool:
    with suppress(OSError):
        return (folder / "sha256").read_bytes() == _digest(folder, module).encode()
    return False


class Library:
    """Compiles each file when it is first needed. Without a safe cache, it uses `scratch`."""

    def __init__(
        self, coqc: str, scratch: Path, watch: Callable[[str, float], None] | None = None
    ) -> None:
        self._coqc, self._watch = coqc, watch
        self._cache = _private_folder() or scratch
        self._installation = _installation(coqc)
        self._built: dict[str, Path] = {}

    def folders(self, text: str) -> list[Path]:
        """Where the compiled files are that this Coq file needs."""
        return [self._folder(module) for module in closure(required(text))]

    def _folder(self, module: str) -> Path:
        if module not in self._built:
            text = source(module)
            below = self.folders(text)
            inputs = [self._installation, text, *(_digest(x, x.name.split("-")[0]) for x in below)]
            folder = self._cache / f"{module}-{sha256(repr(inputs).encode()).hexdigest()[:32]}"
            if not _is_whole(folder, module):
                self._build(module, text, below, folder)
            self._built[module] = folder
        return self._built[module]

    def _build(self, module: str, text: str, below: list[Path], folder: Path) -> None:
        with TemporaryDirectory(dir=self._cache) as temporary:
            (draft := Path(temporary, "draft")).mkdir()
            (file := draft / f"{module}.v").write_text(text, "utf-8")
            task = Compilation(file, below, f"building the library, once: {module}", NAMESPACE)
            [outcome] = compile_all(self._coqc, [task], DEFAULT_LIMITS, watch=self._watch)
            if outcome.error:
                raise UsageError(f"Coq cannot build {module}.v: {outcome.error[:300]}; {INSTALL}")
            (draft / "sha256").write_text(_digest(draft, module), "ascii")
            if folder.exists() and not _is_whole(folder, module):
                shutil.rmtree(folder, ignore_errors=True)
            try:
                draft.rename(folder)
            except OSError:
                if not _is_whole(folder, module):  # else another run was quicker
                    raise
