"""Weaken each condition in the checker, one at a time. `trials.py` sees that a test notices.

A mutant drops a guard or one of its parts, moves its boundary, skips a side claim, or rounds the
other way. The files in `equivalent/` list the survivors that weaken nothing, each with its reason.
"""

import ast
import re
import tomllib
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from audit.probes import CALLED

ROOT = Path(__file__).parents[1]
PACKAGE = ROOT / "checker" / "polycert_checker"
# The name of a call that is a condition. A call whose result is used counts only if it owes.
DEMAND = re.compile(r"(^|_)(owe|need|require|conclude|defined|finish)")
# These guards fire on less input than before.
NARROWER = {ast.LtE: ast.Lt, ast.GtE: ast.Gt, ast.NotEq: ast.Lt}
WIDER = {ast.Lt: ast.LtE, ast.Gt: ast.GtE, ast.Eq: ast.GtE}
TWINS = {"lower": "upper", "floor": "ceil", "all": "any", "abs_upper": "abs_lower"}
TWINS |= {second: first for first, second in TWINS.items()}
# Tests run these in another process. No rule is among them, so only their refusals are mutated.
BY_COMMAND = ("command", "cli.py", "files.py", "sources.py")


class Edit(NamedTuple):
    old: ast.expr
    new: ast.expr
    change: str
    # A test can see a difference only if each of these has its outcome.
    signs: tuple[tuple[ast.expr, bool | str], ...]


class Mutant(NamedTuple):
    file: str
    module: ast.Module
    statement: ast.stmt  # the function or class at the top of the module
    edit: Edit
    name: str  # without a line number, so that it outlasts edits elsewhere


def _change(old: ast.expr, new: ast.expr) -> str:
    return f"{ast.unparse(old)[:90]} -> {ast.unparse(new)[:90]}"


def _name(callee: ast.expr) -> str:
    return ast.unparse(callee).rpartition(".")[2]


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


def _tilted(test: ast.expr, wanted: bool) -> Iterator[Edit]:
    for old, new in _weakenings(test, wanted):
        change, signs = _change(old, new), [(test, not wanted)]
        if isinstance(new, ast.Constant):
            signs.append((old, not new.value))
            # The part still runs, or a name that it binds would kill the mutant by its absence.
            new = ast.Subscript(ast.Tuple([old, new], ast.Load()), ast.Constant(1), ast.Load())
        yield Edit(old, new, change, tuple(signs))


def _waived(call: ast.Call) -> Iterator[Edit]:
    """The arguments still run, or a field that is left unread would kill the mutant."""
    nothing = ast.parse("lambda *_, **__: None", mode="eval").body
    yield Edit(call.func, nothing, _change(call, ast.Constant(None)), ((call.func, CALLED),))
    for part in ast.walk(call):
        match part:
            case ast.Call(ast.Name("op"), [ast.Constant("<" | ">" as head) as old, *rest]):
                new = ast.Constant(head + "=")
                change = _change(part, ast.Call(part.func, [new, *rest], []))
                yield Edit(old, new, change, ((call.func, CALLED),))


def _edits(node: ast.AST) -> Iterator[Edit]:
    match node:
        case ast.If(test, [*_, ast.Raise()]):
            yield from _tilted(test, False)
        case ast.Expr(ast.Call(callee) as call) if DEMAND.search(_name(callee)):
            yield from _waived(call)
        case ast.Return(ast.Call(callee) as call) | ast.Assign(_, ast.Call(callee) as call) if (
            _name(callee) == "owe"
        ):
            yield from _waived(call)
        case ast.Call(ast.Attribute(owner, name) as callee) if name in TWINS:
            twin = ast.Attribute(owner, TWINS[name], ast.Load())
            yield Edit(callee, twin, _change(callee, twin), ((callee, CALLED),))
        case ast.Call(ast.Name(name) as callee) if name in TWINS:
            twin = ast.Name(TWINS[name], ast.Load())
            yield Edit(callee, twin, _change(callee, twin), ((callee, CALLED),))


def _quiet_guards(function: ast.FunctionDef) -> Iterator[Edit]:
    """The guards that raise nothing themselves: predicates, early returns, and what a function
    accepts before it ends in a refusal."""
    is_predicate = function.returns is not None and ast.unparse(function.returns) == "bool"
    refuses, nodes = isinstance(function.body[-1], ast.Raise), list[ast.AST](function.body)
    for node in nodes:
        if isinstance(node, ast.FunctionDef):
            yield from _quiet_guards(node)
            continue
        nodes += ast.iter_child_nodes(node)
        match node:
            case ast.If(_, [*_, ast.Raise()]) | ast.Return(ast.Constant() | None):
                pass
            case ast.If(test, [ast.Return(ast.Constant(None | False))]):
                yield from _tilted(test, False)
            case ast.If(test, [ast.Return(ast.Constant(True) | None)]):
                yield from _tilted(test, True)
            case ast.If(test, _, [ast.Raise()]):
                yield from _tilted(test, True)
            case ast.If(test, [*_, ast.Return()]) | ast.match_case(_, ast.expr() as test) if (
                refuses
            ):
                yield from _tilted(test, True)
            case ast.Return(test) if is_predicate:
                yield from _tilted(test, True)


def mutants(part: str = "") -> Iterator[Mutant]:
    """The mutants of each file whose name within the checker starts with `part`."""
    counts: Counter[str] = Counter()
    for path in sorted(PACKAGE.rglob("*.py")):
        file = path.relative_to(PACKAGE).as_posix()
        module = ast.parse(path.read_text(encoding="utf-8") if file.startswith(part) else "")
        for statement in module.body:
            members = statement.body if isinstance(statement, ast.ClassDef) else [statement]
            for function in (each for each in members if isinstance(each, ast.FunctionDef)):
                edits = [edit for node in ast.walk(function) for edit in _edits(node)]
                if not file.startswith(BY_COMMAND):
                    edits += _quiet_guards(function)
                for edit in edits:
                    counts[name := f"{file} {function.name}: {edit.change}"] += 1
                    name += f" ({counts[name]})" if counts[name] > 1 else ""
                    yield Mutant(file, module, statement, edit, name)


def equivalent() -> dict[str, str]:
    """The reason that each known survivor weakens nothing, by its name."""
    reasons: dict[str, str] = {}
    for path in sorted(Path(__file__).with_name("equivalent").glob("*.toml")):
        reasons |= tomllib.loads(path.read_text(encoding="utf-8"))
    return reasons
