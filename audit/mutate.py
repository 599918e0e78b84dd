"""Weaken each condition in the checker, and see that a test notices.

A mutant drops a guard or one of its parts, moves its boundary, skips a side claim, or rounds the
other way. For speed, it meets only the tests that reach the line that it changes.
The files in `equivalent/` list the survivors that weaken nothing, each with its reason.
"""

import ast
import copy
import json
import os
import shutil
import subprocess
import sys
import tempfile
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).parents[1]
PACKAGE = ROOT / "checker" / "polycert_checker"
REACH = ROOT / "build" / "reach"
MOST_TESTS = 40
SECONDS = 120
DEMANDS = ("owe", "require", "defined", "finish")  # in the name of a call that is a condition
# These guards fire on less input than before.
NARROWER = {ast.LtE: ast.Lt, ast.GtE: ast.Gt, ast.NotEq: ast.Lt}
WIDER = {ast.Lt: ast.LtE, ast.Gt: ast.GtE, ast.Eq: ast.GtE}
TWINS = {"lower": "upper", "floor": "ceil", "all": "any", "abs_upper": "abs_lower"}
TWINS |= {second: first for first, second in TWINS.items()}
# Tests that run a command in another process leave no trace, so these files meet them all.
BY_COMMAND = ("command", "cli.py", "files.py", "sources.py")


class Mutant(NamedTuple):
    file: str
    function: str
    line: int  # the line that a test must reach to see a difference
    change: str
    source: str

    @property
    def name(self) -> str:
        return f"{self.file} {self.function}: {self.change}"


def _weakenings(test: ast.expr, wanted: bool) -> Iterator[tuple[ast.expr, ast.expr]]:
    """Parts of a condition, each with a stand-in that makes the condition `wanted` more often."""
    yield test, ast.Constant(wanted)
    match test:
        case ast.Compare(_, _, [ast.Constant(str())]):
            pass  # strings have no boundary
        case ast.UnaryOp(ast.Not(), inner):
            yield from list(_weakenings(inner, not wanted))[1:]
        case ast.BoolOp(operator, parts):
            for part in parts:  # settling one part may settle the whole, which is done above
                if not ast.unparse(part).startswith("isinstance("):  # the next part would crash
                    yield from list(_weakenings(part, wanted))[
                        isinstance(operator, ast.Or) == wanted :
                    ]
        case ast.Compare(left, operators, rights):
            for place, operator in enumerate(operators):
                if other := (WIDER if wanted else NARROWER).get(type(operator)):
                    changed = [other() if i == place else each for i, each in enumerate(operators)]
                    yield test, ast.Compare(left, changed, rights)
            if len(operators) == 2 and wanted:
                yield test, ast.Compare(left, operators[:1], rights[:1])
                yield test, ast.Compare(rights[0], operators[1:], rights[1:])


def _edits(node: ast.AST) -> Iterator[tuple[int, ast.AST, ast.AST]]:
    match node:
        case ast.If(test, [*_, ast.Raise() as refusal]):
            yield from ((refusal.lineno, old, new) for old, new in _weakenings(test, False))
        case ast.Expr(ast.Call(callee) as call):
            if any(word in ast.unparse(callee) for word in DEMANDS):
                yield node.lineno, call, ast.Constant(None)
        case ast.Call(ast.Attribute(owner, name) as callee) if name in TWINS:
            yield node.lineno, callee, ast.Attribute(owner, TWINS[name])
        case ast.Call(ast.Name(name) as callee) if name in TWINS:
            yield node.lineno, callee, ast.Name(TWINS[name])


def mutants(part: str = "") -> Iterator[Mutant]:
    """The mutants of each file whose name within the checker starts with `part`."""
    for path in sorted(PACKAGE.rglob("*.py")):
        file, text = path.relative_to(PACKAGE).as_posix(), path.read_text(encoding="utf-8")
        module = ast.parse(text if file.startswith(part) else "")
        classes = [each for each in module.body if isinstance(each, ast.ClassDef)]
        for function in [*module.body, *(member for each in classes for member in each.body)]:
            for node in ast.walk(function) if isinstance(function, ast.FunctionDef) else ():
                for line, old, new in _edits(node):
                    change = f"{ast.unparse(old)[:90]} -> {ast.unparse(new)[:90]}"
                    source = ast.unparse(copy.deepcopy(module, {id(old): new}))
                    yield Mutant(file, function.name, line, change, source)


def trace(tests: list[str]) -> None:
    """Record which of these tests reach each line of the checker."""
    line = [sys.executable, "-m", "pytest", "-q", "-p", "audit.reach", "-m", "not install", *tests]
    subprocess.run(line, cwd=ROOT, check=True, env={**os.environ, "REACH": str(_reach_file())})


def _reach_file() -> Path:
    return REACH / f"{os.environ.setdefault('REACH_RUN', str(os.getpid()))}.json"


def tests_for(mutant: Mutant) -> list[str]:
    reach = json.loads(_reach_file().read_text())
    tests = reach.get(mutant.file, {}).get(str(mutant.line), [])[:MOST_TESTS]
    return tests + ["tests/commands/test_check.py"] * mutant.file.startswith(BY_COMMAND)


def survives(mutant: Mutant, tests: list[str]) -> bool:
    if not tests:
        return True
    with tempfile.TemporaryDirectory() as folder:
        shutil.copytree(PACKAGE, Path(folder, PACKAGE.name))
        Path(folder, PACKAGE.name, mutant.file).write_text(mutant.source, encoding="utf-8")
        line = [sys.executable, "-m", "pytest", "-qx", "--tb=no", "-p", "no:cacheprovider", *tests]
        environment = {**os.environ, "PYTHONPATH": folder, "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
        try:
            done = subprocess.run(
                line, cwd=ROOT, env=environment, capture_output=True, timeout=SECONDS
            )
        except subprocess.TimeoutExpired:
            return False
    # No test ran, so nothing was killed, unless the mutant broke a test file as it loaded.
    if done.returncode in (4, 5) and b"\nERROR tests/" not in done.stdout:
        raise RuntimeError(done.stderr.decode())
    return done.returncode == 0


def equivalent() -> dict[str, str]:
    """The reason that each known survivor weakens nothing, by its name."""
    reasons: dict[str, str] = {}
    for path in sorted(Path(__file__).with_name("equivalent").glob("*.toml")):
        reasons |= tomllib.loads(path.read_text(encoding="utf-8"))
    return reasons
