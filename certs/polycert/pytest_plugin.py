"""`pytest --polycert` collects `.cert` files, with a test for each claim.

Every pytest run in the environment loads this module, whatever pytest's version.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import pytest

if TYPE_CHECKING:
    from polycert_checker.verdicts import Verdict

WHOLE_FILE = "file"


def pytest_addoption(parser: pytest.Parser) -> None:
    purpose = "collect polycert certificates (.cert), with a test for each claim"
    parser.addoption("--polycert", action="store_true", help=purpose)
    parser.addini("polycert", purpose, type="bool", default=False)


def _is_asked(config: pytest.Config) -> bool:
    return bool(config.getoption("polycert") or config.getini("polycert"))


def pytest_configure(config: pytest.Config) -> None:
    if hasattr(pytest, "version_tuple"):  # new in pytest 7, as is `file_path`
        config.pluginmanager.register(Collection())
    elif _is_asked(config):
        raise pytest.UsageError("collecting polycert certificates needs pytest 7 or later")


class Collection:
    def pytest_collect_file(self, file_path: Path, parent: pytest.Collector) -> pytest.File | None:
        is_named = parent.session.isinitpath(file_path)
        if file_path.suffix.lower() != ".cert" or not (is_named or _is_asked(parent.config)):
            return None
        from polycert.hook import is_tls

        if is_tls(file_path) and not is_named:
            return None
        return CertificateFile.from_parent(parent, path=file_path)


# The checker is imported late, as most runs have no use for it.
class CertificateFile(pytest.File):
    def collect(self) -> Iterator[pytest.Item]:
        from polycert_checker.limits import Limits
        from polycert_checker.sources import load, read
        from polycert_checker.verdicts import BadFile

        try:
            claims = load(read(str(self.path), Limits()), Limits()).claims
            names = [claim.name for claim in claims]
        except BadFile:
            names = [WHOLE_FILE]  # a failing test, so that the other files still run
        for name in names:
            yield ClaimItem.from_parent(self, name=name)

    @cached_property
    def verdicts(self) -> dict[str, Verdict]:
        from polycert_checker.command.check import check_pairs
        from polycert_checker.command.paths import Pair
        from polycert_checker.limits import Limits

        [verdicts] = check_pairs([Pair(str(self.path), None)], Limits())
        return {verdict.name: verdict for verdict in verdicts}


class ClaimItem(pytest.Item):
    parent: CertificateFile

    def runtest(self) -> None:
        from polycert_checker.command import ci, output

        verdict = self.parent.verdicts.get(self.name) or self.parent.verdicts[""]
        if verdict.status != "verified":
            message = f"{verdict.status} at {output.place(verdict)}\n{ci.account(verdict)}"
            pytest.fail(message, pytrace=False)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, f"claim {self.name}"
