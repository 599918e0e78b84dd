"""Fresh random claims of every kind, at two sizes: how many are answered, and how fast."""

import pkgutil
import random
import resource
import signal
import statistics
import sys
import time
from argparse import Namespace
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from importlib import import_module
from multiprocessing import get_context
from typing import NamedTuple

from bench import draws
from bench.measure import duration, forget, print_table
from polycert.certify import certify
from polycert_checker.files import check_text

SCALES = (1, 10)
PATIENCE = 60  # seconds
LEAST_SHARE, MOST_SPREAD = 0.99, 20


class Trial(NamedTuple):
    claim: str
    answered: bool
    outcome: str
    proving: float
    checking: float = 0
    size: int = 0


class Overdue(BaseException):
    """Not an Exception, which the prover would report as its own fault."""


def kinds() -> dict[str, Callable[[random.Random, int], str]]:
    families = [each.name for each in pkgutil.iter_modules(draws.__path__)]
    return {
        f"{family}: {kind}": draw
        for family in families
        for kind, draw in import_module(f"bench.draws.{family}").KINDS.items()
    }


def _overdue(*_: object) -> None:
    raise Overdue


def _trial(claim: str) -> Trial:
    forget()
    start = time.perf_counter()
    signal.alarm(PATIENCE)
    try:
        certificate = certify(f"claim drawn: {claim}")
    except Overdue:
        return Trial(claim, False, f"over {PATIENCE} s", PATIENCE)
    finally:
        signal.alarm(0)
    proving, first = time.perf_counter() - start, certificate.verdicts[0]
    if first.status not in ("verified", "refuted"):
        return Trial(claim, False, f"{first.status}: {first.detail}", proving)
    forget()
    start = time.perf_counter()
    checked = check_text(certificate.text)[0].status
    checking = time.perf_counter() - start
    outcome = "hole" if first.value else checked
    return Trial(claim, checked == first.status, outcome, proving, checking, len(certificate.text))


def _batch(kind: str, scale: int, seed: int, count: int) -> tuple[list[Trial], float]:
    """The trials, and the peak megabytes of the process, which is new for each batch."""
    signal.signal(signal.SIGALRM, _overdue)
    rng, draw = random.Random(f"{seed} {kind} {scale}"), kinds()[kind]
    trials = []
    for _ in range(count):
        claim, loaded = draw(rng, scale), len(sys.modules)
        trial = _trial(claim)
        trials.append(_trial(claim) if len(sys.modules) > loaded and trial.proving < 5 else trial)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return trials, peak / (2**20 if sys.platform == "darwin" else 2**10)


def run(options: Namespace) -> list[str]:
    everything: list[Trial] = []
    misses: list[str] = []

    def rows(pool: ProcessPoolExecutor) -> Iterator[list[str]]:
        for kind in filter(lambda kind: options.only in kind, kinds()):
            batches = [
                pool.submit(_batch, kind, s, options.seed, options.draws).result() for s in SCALES
            ]
            medians, worsts, both = [], [], [trial for trials, _ in batches for trial in trials]
            for trials, _ in batches:
                medians.append(statistics.median(trial.proving for trial in trials))
                worsts.append(worst := max(trials, key=lambda trial: trial.proving))
                if worst.proving > MOST_SPREAD * medians[-1]:
                    spread = f"{worst.proving / medians[-1]:.0f} times the median"
                    misses.append(f"{kind}: {spread}: {worst.claim[:300]}")
            everything.extend(both)
            yield [
                kind,
                f"{sum(trial.answered for trial in both)}/{len(both)}",
                *(
                    f"{duration(m)}, {duration(w.proving)}"
                    for m, w in zip(medians, worsts, strict=True)
                ),
                f"{medians[1] / medians[0]:.1f}",
                duration(max(trial.checking for trial in both)),
                f"{max(peak for _, peak in batches):.0f}",
                f"{max(trial.size for trial in both) / 1000:.1f}",
            ]

    columns = ["Kind", "Answered", "Small: median, worst", "Ten times the size", "Growth"]
    # A spawned process would inherit the peak memory of this one.
    with ProcessPoolExecutor(1, get_context("forkserver"), max_tasks_per_child=1) as pool:
        print_table("Drawn claims", [*columns, "Worst check", "Peak MB", "Most kB"], rows(pool))
    answered = [trial.outcome for trial in everything if trial.answered]
    print(
        f"\n{len(answered)} of {len(everything)} were answered: "
        f"{answered.count('verified')} verified, "
        f"{answered.count('refuted')} refuted and {answered.count('hole')} holes filled."
    )
    for trial in everything:
        if not trial.answered:
            print(f"\nNot answered: `{trial.claim[:300]}`: {trial.outcome[:300]}")
    too_few = len(answered) < LEAST_SHARE * len(everything)
    return misses + [f"under {LEAST_SHARE:.0%} of the drawn claims were answered"] * too_few
