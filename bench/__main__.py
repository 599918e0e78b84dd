"""Run the benchmark, or the parts named. The exit code is 1 if a target is missed.

examples:
  make bench
  make bench ARGS="peers --only tails"
  make bench ARGS="draws --only reals --draws 30 --seed 7"
"""

import os
import pkgutil
import platform
import secrets
import sys
from argparse import ArgumentParser, Namespace, RawDescriptionHelpFormatter
from collections.abc import Iterable, Iterator
from importlib import import_module
from importlib.metadata import version

os.environ["OPENBLAS_NUM_THREADS"] = "1"  # as in the commands

from bench import commands, drawn, interfaces, peers
from bench.measure import Row, duration, print_table


def _ratios(rows: Iterable[Row], misses: list[str]) -> Iterator[list[str]]:
    for row in rows:
        ours, target = duration(row.ours), "" if row.target is None else f"{row.target:.3g}"
        if row.theirs is None:
            yield [row.problem, ours, f"{row.peer}: skipped, not installed", "", "", target, ""]
            continue
        ratio = row.theirs / row.ours
        if row.target is not None and ratio < row.target:
            misses.append(f"{row.problem}: {ratio:.3g} against {row.peer}, not {target}")
            target += " (missed)"
        shown = f"{ratio:.3g}" if ratio < 1000 else f"{ratio:.0f}"
        yield [row.problem, ours, row.peer, duration(row.theirs), shown, target, row.remark]


def _compare(title: str, rows: Iterable[Row]) -> list[str]:
    misses: list[str] = []
    columns = ["Problem", "polycert", "Against", "Its time", "Ratio", "Target", "Remark"]
    print_table(title, columns, _ratios(rows, misses))
    return misses


def beside_peers(options: Namespace) -> list[str]:
    names = [each.name for each in pkgutil.iter_modules(peers.__path__)]
    modules = {name: import_module(f"bench.peers.{name}") for name in names if options.only in name}
    return [
        miss
        for name, module in modules.items()
        if hasattr(module, "rows")
        for miss in _compare(f"Peers: {name}", module.rows())
    ]


PARTS = {
    "peers": beside_peers,
    "commands": lambda options: _compare("Start-up and scaling", commands.rows()),
    "draws": drawn.run,
    "interfaces": interfaces.run,
}


def main() -> int:
    parser = ArgumentParser("bench", None, __doc__, formatter_class=RawDescriptionHelpFormatter)
    parser.add_argument("parts", nargs="*", default=list(PARTS), help=", ".join(PARTS))
    parser.add_argument("--only", default="", help="part of the name of a family or a kind")
    parser.add_argument("--seed", type=int, default=secrets.randbelow(10**6), help="default: fresh")
    parser.add_argument("--draws", type=int, default=10, help="problems of each kind and size")
    options = parser.parse_args()
    print(
        f"Seed {options.seed}; {os.cpu_count()} cores, {platform.machine()}; "
        f"Python {platform.python_version()}, python-flint {version('python-flint')}"
    )
    misses = [miss for part in options.parts for miss in PARTS[part](options)]
    print("".join(f"\nMissed: {miss}" for miss in misses) or "\nNo target was missed.")
    return int(bool(misses))


if __name__ == "__main__":
    sys.exit(main())
