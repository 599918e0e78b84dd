"""Change the checker's code in a running process: to a mutant, or to probes that see who meets one.

A function keeps its identity and gets new code, so tables and decorators that hold it follow.
"""

import ast
import gc
import os
import shutil
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from functools import cache
from pathlib import Path
from types import CodeType, FunctionType

from audit import probes
from audit.mutate import BY_COMMAND, PACKAGE, Mutant


def _place(code: CodeType) -> tuple[str, str, int]:
    return code.co_filename, code.co_qualname, code.co_firstlineno


@cache
def live_functions() -> Mapping[tuple[str, str, int], list[FunctionType]]:
    """The checker's functions, by where they are defined. Import all of it first."""
    found = defaultdict(list)
    for each in gc.get_objects():
        if type(each) is FunctionType and each.__code__.co_filename.startswith(str(PACKAGE)):
            found[_place(each.__code__)].append(each)
    return found


def _codes(code: CodeType) -> Iterator[CodeType]:
    for inner in code.co_consts:
        if isinstance(inner, CodeType) and not inner.co_name.startswith("<"):
            yield inner
            yield from _codes(inner)


def _install(mutant: Mutant, change: Callable[[ast.AST], ast.AST]) -> None:
    """Pass each node of the mutant's statement through `change`, in place, and load the result."""

    class Changer(ast.NodeTransformer):
        def visit(self, node: ast.AST) -> ast.AST:
            return change(self.generic_visit(node))

    module = ast.fix_missing_locations(ast.Module([Changer().visit(mutant.statement)], []))
    codes = _codes(compile(module, PACKAGE / mutant.file, "exec"))
    swaps = [(each, code) for code in codes for each in live_functions().get(_place(code), ())]
    if not swaps:
        raise LookupError(f"the function is not loaded from this tree: {mutant.name}")
    for function, code in swaps:
        function.__code__ = code


def export(mutants: list[Mutant]) -> Path:
    """Let the commands that a test starts load the installed code. Returns its folder."""
    os.environ["PYTHONPATH"] = folder = tempfile.mkdtemp()
    if modules := {each.file: each.module for each in mutants}:
        copy = shutil.copytree(PACKAGE, Path(folder, PACKAGE.name))
        for file, module in modules.items():
            (copy / file).write_text(ast.unparse(module), encoding="utf-8")
    return Path(folder)


def install_mutant(mutant: Mutant) -> None:
    _install(mutant, lambda node: mutant.edit.new if node is mutant.edit.old else node)


def install_probes(mutants: list[Mutant]) -> None:
    """From now on, `sightings` tells what happens at the signs of these mutants."""
    kinds = {
        id(node): "probe_call" if outcome == probes.CALLED else "probe_truth"
        for mutant in mutants
        for node, outcome in mutant.edit.signs
    }

    def probed(node: ast.AST) -> ast.AST:
        if id(node) not in kinds:
            return node
        return ast.Call(ast.Name(kinds[id(node)], ast.Load()), [ast.Constant(id(node)), node], [])

    for mutant in {id(each.statement): each for each in mutants}.values():
        _install(mutant, probed)
    folder = export([each for each in mutants if each.file.startswith(BY_COMMAND)])
    shutil.copy(probes.__file__, folder / "sitecustomize.py")
    os.environ[probes.LOG] = str(folder / "sightings")
    (folder / "sightings").touch()


def sighting(node: ast.expr, outcome: bool | str) -> str:
    return f"{id(node)}:{outcome}"


def sightings() -> set[str]:
    """What the probes have seen since this was last called."""
    log = Path(os.environ[probes.LOG])
    found = set(log.read_text().split())
    log.write_text("")
    probes.seen.clear()
    return found
