"""Every example in the manual runs. The fences of one page run in order, in one empty folder."""

import doctest
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from polycert.certify import certify
from polycert.cli import COMMANDS
from polycert_checker.files import check_text
from polycert_checker.kernel import rule_modules
from polycert_grammar.limits import DEFAULT_LIMITS
from support import ROOT, run

SPECIFICATION = sorted((ROOT / "grammar").rglob("*.md"))
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md")), *SPECIFICATION]
FENCE = re.compile(r"^```(\w+)(?: (\S+))?\n(.*?)^```$", re.MULTILINE | re.DOTALL)


def run_console(session):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    variables = {**os.environ, "PATH": path, "GITHUB_ACTIONS": "", "PYTHONUNBUFFERED": "1"}
    for exchange in re.split(r"^\$ ", session, flags=re.MULTILINE)[1:]:
        command, expected = re.split(r"(?<!\\)\n", exchange, maxsplit=1)
        line = ["bash", "-c", f"exec 2>&1; {command}"]
        printed = subprocess.run(line, env=variables, capture_output=True, encoding="utf-8").stdout
        same = doctest.OutputChecker().check_output(
            expected.strip(), printed.strip(), doctest.ELLIPSIS
        )
        assert same, f"$ {command}\n{printed}"


def run_python(code, names):
    if ">>>" not in code:
        exec(code, names)
        return
    example = doctest.DocTestParser().get_doctest(code, names, "example", None, 0)
    assert (
        not doctest.DocTestRunner(optionflags=doctest.ELLIPSIS)
        .run(example, clear_globs=False)
        .failed
    )
    names.update(example.globs)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix())
def test_the_examples_run_and_the_links_lead_somewhere(page, write):
    text, names = page.read_text(encoding="utf-8"), {}
    if "certs/library" in text:
        shutil.copytree(ROOT / "certs" / "library", "certs/library")
    for language, file, body in FENCE.findall(text):
        if file:  # as in ```claims bounds.claims, for the commands that follow
            write(file, body)
        elif language in ("claims", "cert"):
            verdicts = certify(body).verdicts if language == "claims" else check_text(body)
            assert {verdict.status for verdict in verdicts} == {"verified"}, verdicts
        elif language == "console":
            run_console(body)
        elif language == "python":
            run_python(body, names)
    prose = re.sub(r"`[^`\n]*`", "", re.sub(r"(?ms)^```.*?^```$", "", text))
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", prose):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if anchor:
            titles = re.findall(r"^#+ (.*)", linked.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", t).lower().replace(" ", "-") for t in titles]


@pytest.mark.parametrize("command", ["", *COMMANDS])
def test_every_help_has_an_example(command):
    done = run("polycert", *command.split(), "--help")
    assert done.code == 0
    assert re.search(rf"examples?:\n(.*\n)*  .*polycert {command}", done.out)


def test_the_specification_has_exactly_the_rules_of_the_checker():
    specification = "".join(page.read_text(encoding="utf-8") for page in SPECIFICATION)
    specified = re.findall(r"^##+ `(\w+)`$", specification, re.MULTILINE)
    assert sorted(specified) == sorted(rule_modules())


def test_the_stated_limits_are_the_defaults():
    stated = re.findall(r"`--max-(\w+)` \| (\d+)", (ROOT / "docs" / "limits.md").read_text("utf-8"))
    assert {name: int(value) for name, value in stated} == DEFAULT_LIMITS._asdict()
