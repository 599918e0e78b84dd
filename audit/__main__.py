"""Run the audit, or the parts named. The exit code is 1 if any part finds a fault.

examples:
  make audit
  make audit ARGS="mutate --only rules/tails --tests tests/checker/tails"
"""

import random
import shutil
import subprocess
import sys
import time
from argparse import ArgumentParser, Namespace, RawDescriptionHelpFormatter
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from typing import Any

from audit import mutate, peers, tamper, trials

Outcome = tuple[Counter[str], list[str]]
ROUNDS = {
    "z3": 2000,
    "z3_several": 400,
    "sollya": 300,
    "spellings": 3000,
    "laws": 600,
    "parameters": 200,
}
BATCHES = 10
PROGRESS_SECONDS = 30
MUTANTS_MEET = ["tests/checker", "tests/commands", "tests/prover"]


def _merged(outcomes: Iterable[Outcome]) -> Outcome:
    tallies, faults = zip(*outcomes, strict=True)
    return sum(tallies, Counter()), [fault for some in faults for fault in some]


def _spread(work: Callable[[Any], Outcome], pieces: Sequence[Any], jobs: int) -> Outcome:
    """Do the pieces in other processes, and tell of progress and of each fault as they come."""
    outcomes, told = [], time.monotonic()
    with ProcessPoolExecutor(jobs) as pool:
        for outcome in pool.map(work, pieces, chunksize=1 + len(pieces) // 100):
            outcomes.append(outcome)
            print("".join(f"  {fault}\n" for fault in outcome[1]), end="", file=sys.stderr)
            if time.monotonic() > told + PROGRESS_SECONDS:
                told = time.monotonic()
                print(f"  {len(outcomes)} of {len(pieces)}", file=sys.stderr)
    return _merged(outcomes)


def tampering(options: Namespace) -> Outcome:
    paths = [path for path in tamper.certificates() if path.name.startswith(options.only)]
    targets = [target for path in paths for target in tamper.targets(path)]
    work = partial(tamper.tamper, seed=options.seed, share=options.share)
    return _spread(work, targets, options.jobs)


def mutating(options: Namespace) -> Outcome:
    rng, known = random.Random(options.seed), mutate.equivalent()
    mutants = list(mutate.mutants(options.only))
    names = {mutant.name for mutant in mutants}
    stale = [name for name in known if name.startswith(options.only) and name not in names]
    chosen = [mutant for mutant in mutants if rng.random() < options.share]
    done = trials.run(chosen, options.tests, options.jobs)
    new = [f"line {m.edit.old.lineno}: {m.name}" for m in done.alive if m.name not in known]
    done.tally["equivalent"] = len(done.alive) - len(new)
    return done.tally, done.faults + new + [f"listed, but no mutant: {name}" for name in stale]


def fuzzing(options: Namespace) -> Outcome:
    flags = [f"-max_total_time={max(1, int(600 * options.share))}", f"-seed={options.seed}"]
    line = [sys.executable, "-m", "audit.fuzz", "-print_final_stats=1", *flags]
    done = subprocess.run(line, cwd=mutate.ROOT, capture_output=True, text=True, errors="replace")
    if done.returncode != 0:
        return Counter(), [done.stdout[-3000:] + done.stderr[-1000:]]
    return Counter(inputs=int(done.stderr.split("number_of_executed_units:")[1].split()[0])), []


def comparing(peer: str, options: Namespace) -> Outcome:
    if peer == "sollya" and not shutil.which(peer):
        return Counter(), ["sollya is not installed (Debian: apt-get install sollya)"]
    rounds = max(1, int(ROUNDS[peer] * options.share / BATCHES))
    seeds = range(options.seed * BATCHES, (options.seed + 1) * BATCHES)
    return _spread(partial(peers.compare, peer, rounds=rounds), seeds, options.jobs)


PARTS = {
    "tamper": tampering,
    "mutate": mutating,
    "fuzz": fuzzing,
    **{peer: partial(comparing, peer) for peer in peers.PEERS},
}


def main() -> int:
    parser = ArgumentParser("audit", None, __doc__, formatter_class=RawDescriptionHelpFormatter)
    parser.add_argument("parts", nargs="*", default=list(PARTS), help=", ".join(PARTS))
    parser.add_argument("--only", default="", help="the start of a certificate's or module's name")
    parser.add_argument("--tests", nargs="+", default=MUTANTS_MEET)
    parser.add_argument("--share", type=float, default=1, help="do this share of the work")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--jobs", type=int, default=2)
    options = parser.parse_args()
    failed = False
    for part in options.parts:
        start = time.monotonic()
        tally, faults = PARTS[part](options)
        counts = "".join(f"{count} {what}, " for what, count in sorted(tally.items()))
        print(f"{part}: {counts}{len(faults)} faults, {time.monotonic() - start:.0f} s", flush=True)
        print("".join(f"  {fault}\n" for fault in faults), end="")
        failed |= bool(faults)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
