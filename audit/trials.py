"""Run mutants against the tests. One process collects the tests, and every trial is a fork of it.

The tests come in rounds: those that killed a mutant last time, then each path in turn. A round
runs its tests once with probes, and then gives each living mutant the likeliest of those that
meet it. No round starts once every survivor is listed as equivalent.
"""

import gc
import json
import multiprocessing
import os
import pkgutil
import resource
import signal
import sys
import tempfile
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from importlib import import_module
from itertools import groupby, islice
from multiprocessing.connection import Connection, wait
from pathlib import Path
from typing import Any, NamedTuple

import pytest
from _pytest.runner import runtestprotocol

from audit import reach
from audit.mutate import ROOT, Mutant, equivalent
from audit.probes import REFUSED
from polycert_grammar.parser import parse_claim

KILLERS = ROOT / "build" / "killers.json"
# In a round, a mutant meets its first few tests, and more while they fit into these CPU-seconds.
FEWEST_TESTS, SECONDS, SECONDS_IF_LISTED = 4, 15, 0.5
STALLED_SECONDS = 1200  # by the clock, for a test that waits and uses no CPU
MEMORY = 8 << 30

Task = Callable[[], Iterable[Any]]


def _serve(task: Task, pipe: Connection) -> None:
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY, MEMORY))
    for message in task():
        pipe.send(message)


def forked(tasks: Iterable[Task], jobs: int) -> list[tuple[list[Any], int]]:
    """Run each task in a fork of its own. Returns what each one yielded, and its exit code."""
    context, waiting = multiprocessing.get_context("fork"), enumerate(tasks)
    running, results = {}, {}
    while True:
        for number, task in islice(waiting, jobs - len(running)):
            reader, writer = context.Pipe(duplex=False)
            (process := context.Process(target=_serve, args=(task, writer))).start()
            writer.close()
            running[reader] = number, process, []
        if not running:
            return [results[number] for number in sorted(results)]
        for reader in wait(running):
            number, process, messages = running[reader]
            try:
                messages.append(reader.recv())
            except EOFError:
                process.join()
                results[number] = messages, process.exitcode
                del running[reader]


def _seconds_of_commands() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def _passes(test: pytest.Item) -> bool:
    return not any(report.failed for report in runtestprotocol(test, log=False))


class Trace(NamedTuple):
    test: str
    passed: bool
    seconds: float
    starts_commands: bool
    sightings: set[str]


class Trials:
    """A pytest plugin that takes the place of its loop over the tests."""

    def __init__(self, mutants: list[Mutant], paths: list[str], jobs: int) -> None:
        self.alive, self.paths, self.jobs = mutants, paths, jobs
        self.listed = equivalent()
        self.tally: Counter[str] = Counter()
        self.faults: list[str] = []
        self.killers: dict[str, str] = {}
        self.tests: dict[str, pytest.Item] = {}
        self.seconds: dict[str, float] = {}
        self.starts_commands: dict[str, bool] = {}

    def pytest_runtestloop(self, session: pytest.Session) -> bool:
        if session.testsfailed or not session.items:
            raise session.Failed("the tests could not be collected")
        self.tests = {test.nodeid: test for test in session.items}
        _warm_up()
        last = json.loads(KILLERS.read_text()) if KILLERS.exists() else {}
        remembered = {last.get(mutant.name) for mutant in self.alive}
        rounds = {"the last killers": [test for test in self.tests if test in remembered]}
        for path in self.paths:
            place = Path(path).resolve()
            under = (test.nodeid for test in session.items if test.path.is_relative_to(place))
            rounds[path] = [test for test in under if test not in remembered]
        for title, tests in rounds.items():
            is_open = not self.seconds or any(each.name not in self.listed for each in self.alive)
            if tests and is_open:
                self.play(tests, last)
                _remember(last | self.killers)
                print(f"{len(self.alive)} alive after {title}", file=sys.stderr, flush=True)
        return True

    def play(self, tests: list[str], last: dict[str, str]) -> None:
        sightings = self.trace(tests)
        chosen = [self.likeliest(each, sightings, last.get(each.name)) for each in self.alive]
        met = [pair for pair in zip(self.alive, chosen, strict=True) if pair[1]]
        results = forked((partial(self.trial, *pair) for pair in met), self.jobs)
        killers = {}
        for (mutant, _), (begun, code) in zip(met, results, strict=True):
            if not begun:
                raise RuntimeError(f"the mutant could not be made: {mutant.name}")
            if killer := begun[-1]:
                is_late = -code in (signal.SIGPROF, signal.SIGALRM)
                self.tally["timed out" if is_late else "killed"] += 1
                killers[mutant.name] = killer
        self.alive = [mutant for mutant in self.alive if mutant.name not in killers]
        self.killers |= killers
        self.control(sorted(set(killers.values())))

    def trace(self, tests: list[str]) -> dict[str, set[str]]:
        """The tests by what the probes saw in them. A test that fails here takes no part."""
        files = [list(some) for _, some in groupby(tests, lambda test: test.partition("::")[0])]
        sightings = defaultdict(set)
        for messages, code in forked((partial(self.traced, some) for some in files), self.jobs):
            if code != 0:
                raise RuntimeError("a test ended its process without a mutant")
            for test, passed, self.seconds[test], self.starts_commands[test], seen in messages:
                if not passed:
                    self.faults.append(f"{test} fails without a mutant")
                    continue
                for sighting in seen:
                    sightings[sighting].add(test)
        return sightings

    def traced(self, tests: list[str]) -> Iterator[Trace]:
        reach.install_probes(self.alive)
        for test in tests:
            start, before = time.process_time(), _seconds_of_commands()
            passed, outside = _passes(self.tests[test]), _seconds_of_commands() - before
            seconds = time.process_time() - start + outside
            yield Trace(test, passed, seconds, outside > 0, reach.sightings())

    def likeliest(
        self, mutant: Mutant, sightings: dict[str, set[str]], last: str | None
    ) -> list[str]:
        """First its last killer, then tests in which its call refuses, then its family's tests.

        Within those, the quickest case of each test function comes before the second of any.
        """
        signs = mutant.edit.signs
        tests = set.intersection(*(sightings[reach.sighting(*sign)] for sign in signs))
        refused = sightings[reach.sighting(signs[0][0], REFUSED)]
        family = Path(mutant.file).parent.name or "core"
        cases: Counter[str] = Counter()
        ranks = {}
        for test in sorted(tests, key=lambda test: (self.seconds[test], test)):
            cases[function := test.partition("[")[0]] += 1
            ranks[test] = test not in refused, f"/{family}/" not in test, cases[function]
        chosen, spent = [], 0.0
        budget = SECONDS_IF_LISTED if mutant.name in self.listed else SECONDS
        for test in sorted(ranks, key=lambda test: (test != last, ranks[test])):
            if len(chosen) < FEWEST_TESTS or spent + self.seconds[test] <= budget:
                chosen.append(test)
                spent += self.seconds[test]
        return chosen

    def trial(self, mutant: Mutant | None, tests: list[str]) -> Iterator[str | None]:
        """Yields each test as it begins, and None if all have passed."""
        if mutant is not None:
            reach.install_mutant(mutant)
        for test in tests:
            # Or a test that compares this process with another would kill every mutant.
            if mutant is not None and self.starts_commands[test]:
                reach.export([mutant])
            yield test
            signal.setitimer(signal.ITIMER_PROF, 3 + 10 * self.seconds[test])
            signal.alarm(STALLED_SECONDS)
            if not _passes(self.tests[test]):
                return
        yield None

    def control(self, killers: list[str]) -> None:
        """A kill counts for nothing if its test fails in the same kind of trial with no mutant."""
        results = forked((partial(self.trial, None, [test]) for test in killers), self.jobs)
        self.faults += [f"{begun[-1]} fails without a mutant" for begun, _ in results if begun[-1]]


def _remember(killers: dict[str, str]) -> None:
    """In one step, as another run may be reading."""
    KILLERS.parent.mkdir(exist_ok=True)
    (draft := KILLERS.with_suffix(f".{os.getpid()}")).write_text(json.dumps(killers, indent=0))
    draft.replace(KILLERS)


def _warm_up() -> None:
    """Do once what each fork would repeat. No proof runs, so no cache holds a checker's answer."""
    for name in ("polycert_checker", "polycert.provers"):
        for module in pkgutil.walk_packages(import_module(name).__path__, f"{name}."):
            import_module(module.name)
    parse_claim("0 < 1")
    reach.live_functions()
    gc.freeze()


def run(mutants: list[Mutant], paths: list[str], jobs: int) -> Trials:
    trials = Trials(mutants, paths, jobs)
    flags = ["-s", "--tb=no", "--assert=plain", "-qq", "-p", "no:cacheprovider"]
    flags += ["-p", "no:faulthandler"]  # a mutant may well crash FLINT
    with tempfile.TemporaryDirectory() as tempfile.tempdir:
        code = pytest.main([*flags, "-m", "not install", *paths], [trials])
    tempfile.tempdir = None
    if code != 0:
        raise RuntimeError(f"pytest ended with {code!r}")
    return trials
