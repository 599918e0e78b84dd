"""`prove`, `check`, `load` and `save`."""

import os
import re
from collections.abc import Collection, Mapping
from typing import TYPE_CHECKING, Any, TypeAlias

from polycert import certify, saving
from polycert.api import worker
from polycert.api.results import Certificate, File, Results
from polycert.errors import InputError, in_caller, raise_problems
from polycert.exact import digit_count
from polycert_checker.command import paths
from polycert_checker.command.workers import Task
from polycert_checker.files import Check
from polycert_checker.limits import Limits
from polycert_checker.sources import Source, read
from polycert_checker.verdicts import Job, Verdict, absences
from polycert_grammar.limits import DEFAULT_LIMITS

if TYPE_CHECKING:
    import sympy

    from polycert.api.tails.answers import Answer, Sweep

Location: TypeAlias = str | os.PathLike[str]
Goal: TypeAlias = "str | sympy.Basic"

TEXT = "<text>"
BARE_CLAIM = "goal"
STATEMENT = re.compile(r"^[^#\n]*?\b(claim|let|def|polycert)\s", re.MULTILINE)
FILE_NAME = re.compile(r"[^\n]*\.(claims|cert)", re.IGNORECASE)


def prove(
    goals: "Goal | os.PathLike[str] | Mapping[str, Goal]",
    *,
    over: Mapping[Any, Any] | None = None,
    digits: int = certify.DEFAULT_DIGITS,
    output: Location | None = None,
    force: bool = False,
    limits: Limits = DEFAULT_LIMITS,
) -> Certificate:
    """Find proofs or refutations, check them, and return the certificate.

    `goals` is one claim, as text or as a sympy inequality; a dict of those by name; or a goal
    file's text or path. `over` gives the set of each sympy symbol. A `?` asks for the best value,
    to `digits` digits. The certificate is written to `output`, whose proofs are kept if they serve.
    Only `force` lets it replace an input, a read-only file or a file of another kind.

    >>> prove("forall x in [0, 1]: exp(x) <= ?", digits=4).value
    Fraction(2719, 1000)
    """
    work = certify.Certify(_goals(goals, over or {}, limits), None, digit_count(digits), limits)
    if output is not None:
        with saving.in_api() as tell:
            file = saving.certificate_of(work.goals.name, _path(output), force, limits)
        work = work.onto(file.name)
    verdicts = _judged(work.goals.name, work.job, limits)
    certificate = Certificate(File(certify.Certificate(verdicts).text, verdicts, limits))
    if output is not None:
        file.write(certificate.text, tell)
    return certificate


def check(
    source: Location | Certificate | None = None,
    *,
    text: str | None = None,
    expect: Location | None = None,
    only: str | Collection[str] = (),
    limits: Limits = DEFAULT_LIMITS,
) -> Results:
    """Check a certificate, or every `.cert` under a folder, in a worker process.

    A string is a path, unless it has a line break or a `claim NAME:`. What is given as `text` is
    never taken for a path. `expect` is your own goal file, folder or text, each of whose claims
    must be verified with the same meaning. `only` names the claims to check.
    """
    if (source is None) == (text is None):
        raise InputError("give check either a path or a certificate's text")
    if isinstance(source, Certificate) or (isinstance(source, str) and _is_text(source)):
        text = source if isinstance(source, str) else source.text
        source = None
    given = {} if text is None else {TEXT: Source(TEXT, text)}
    goals = None if expect is None else _path(expect)
    if isinstance(expect, str) and _is_text(expect):
        given[goals := "<expect>"] = Source(goals, expect)
    try:
        pairs = paths.pairs([TEXT if source is None else _path(source)], goals)
    except paths.UsageError as error:
        raise InputError(str(error)) from None
    names = [only] if isinstance(only, str) else list(only)
    files = []
    for pair in pairs:
        certificate, pins = (
            None if path is None else given.get(path) or _source(path, limits) for path in pair
        )
        job = Check(certificate, pins, names, limits).job
        verdicts = _judged(pair.certificate or pair.expect or "", job, limits)
        files.append(File(certificate.text if certificate else "", verdicts, limits))
    verdicts = [verdict for file in files for verdict in file.verdicts]
    if absent := absences(names, verdicts, need_pins=expect is not None):
        raise InputError(absent[0].detail)
    return Results(files)


def load(path: Location, *, limits: Limits = DEFAULT_LIMITS) -> Certificate:
    """Read a certificate and check it, in a worker process."""
    source = _source(_path(path), limits)
    verdicts = _judged(source.name, Check(source, limits=limits).job, limits)
    return Certificate(File(source.text, verdicts, limits))


def save(result: "Certificate | Answer | Sweep", path: Location, *, force: bool = False) -> None:
    """Write the certificate behind a result, atomically."""
    result.save(path, force=force)


def _judged(name: str, job: Job, limits: Limits) -> list[Verdict]:
    [verdicts] = worker.run([Task(name, job)], limits)
    raise_problems(verdicts)
    return verdicts


def _is_text(given: str) -> bool:
    return re.search(r"\n|\bclaim\s+\w+\s*:", given) is not None


def _path(path: Location) -> str:
    name = os.fspath(path)
    return os.path.join(os.curdir, name) if name == "-" else name  # not standard input


def _source(path: str, limits: Limits) -> Source:
    if not os.path.isfile(path):  # reading a pipe or a device might never end
        os.stat(path)  # raises FileNotFoundError
        raise InputError(f"{path} is not a regular file")
    return read(path, limits)


def _goals(goals: object, over: Mapping[Any, Any], limits: Limits) -> Source:
    named = goals if isinstance(goals, Mapping) else {BARE_CLAIM: goals}
    _require_used(over, named)
    if isinstance(goals, os.PathLike) or (isinstance(goals, str) and FILE_NAME.fullmatch(goals)):
        return _source(_path(goals), limits)
    if isinstance(goals, str) and STATEMENT.search(goals):
        return Source(TEXT, goals)
    claims = []
    for name, goal in named.items():
        if not isinstance(goal, str):
            from polycert import symbolic

            with in_caller(limits):
                goal = symbolic.claim_text(goal, over)
        claims.append(f"claim {name}:\n  {goal.strip()}\n")
    return Source(TEXT, "\n".join(claims))


def _require_used(over: Mapping[Any, Any], goals: Mapping[str, object]) -> None:
    """A misspelt symbol would silently leave the claim about all of R."""
    symbols = [each for goal in goals.values() for each in getattr(goal, "free_symbols", ())]
    decided = any(str(goal) in ("True", "False") for goal in goals.values()) if over else False
    for key in over:
        if key not in [*symbols, *map(str, symbols)] and not decided:
            raise InputError(f"over has {key}, which is not a symbol of a sympy claim")
