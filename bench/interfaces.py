"""The drawn claims through each way in: the whole commands, and the Python API."""

import random
import statistics
import subprocess
import tempfile
import time
from argparse import Namespace
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import polycert
from bench.drawn import SCALES, kinds
from bench.measure import duration, forget, installed, print_table

ANSWERS = ("verified", "refuted")
Way = Callable[[], bool]  # whether it gave an answer


def _command(*line: str | Path, answers: tuple[int, ...] = (0,)) -> Way:
    whole = [installed(str(line[0])), *line[1:]]
    return lambda: subprocess.run(whole, capture_output=True).returncode in answers


def _claim_ways(claim: str, folder: Path) -> Iterator[tuple[str, Way]]:
    goals, certificate = folder / "drawn.claims", folder / "drawn.cert"
    goals.write_text(f"claim drawn: {claim}\n")
    certificate.unlink(missing_ok=True)
    statuses: list[str] = []

    def settled(call: Callable[[], polycert.Certificate]) -> bool:
        statuses.append(call()[0].status)
        return statuses[-1] in ANSWERS

    yield "`polycert.prove`", partial(settled, lambda: polycert.prove(goals.read_text()))
    command = partial(_command, answers={"verified": (0,), "refuted": (1,)}.get(statuses[0], ()))
    yield "`polycert prove`", command("polycert", "prove", goals)
    yield "`polycert-check`", command("polycert-check", certificate)
    yield "`polycert.check`", partial(settled, lambda: polycert.check(certificate))
    yield "`polycert explain`", command("polycert", "explain", certificate)
    yield (
        "`polycert report`",
        command("polycert", "report", certificate, "-o", folder / "page.html"),
    )


def _tail_ways(rng: random.Random, scale: int) -> Iterator[tuple[str, Way]]:
    """One question of each of the three kinds; the size is that of k and of log n."""
    n, rarity = 2 ** rng.randint(10 + scale, 14 + 5 * scale), 2 ** rng.randint(1, 8)
    k = rng.randint(4 * scale, 12 * scale)
    threshold = n // rarity + int(rng.uniform(1.5, 3) * (k * n / rarity) ** 0.5) + k
    known = {"k": k, "at_least": threshold, "delta": f"2^-{k}"}
    for unknown in known:
        given = {"n": n, "p": f"1/{rarity}", **{key: known[key] for key in known if key != unknown}}
        given |= {"at_least": "?"} if unknown == "at_least" else {}
        flags = [f"--{key.replace('_', '-')}={value}" for key, value in given.items()]
        yield "`polycert tail`", _command("polycert", "tail", *flags)
        yield "`polycert.tail`", lambda given=given: polycert.tail(**given).status in ANSWERS


def run(options: Namespace) -> list[str]:
    rng, every_kind = random.Random(options.seed), list(kinds().values())
    times: dict[str, dict[int, list[float]]] = defaultdict(lambda: defaultdict(list))
    answers: dict[str, list[bool]] = defaultdict(list)
    with tempfile.TemporaryDirectory() as folder:
        for scale in SCALES:
            for draw in rng.sample(every_kind, min(2 * options.draws, len(every_kind))):
                for ways in (_claim_ways(draw(rng, scale), Path(folder)), _tail_ways(rng, scale)):
                    for name, way in ways:
                        forget()
                        start = time.perf_counter()
                        answers[name].append(way())
                        times[name][scale].append(time.perf_counter() - start)
    rows = [
        [
            name,
            f"{sum(answers[name])}/{len(answers[name])}",
            *(f"{duration(statistics.median(t))}, {duration(max(t))}" for t in by_scale.values()),
        ]
        for name, by_scale in times.items()
    ]
    columns = ["Interface", "Answered", "Small: median, worst", "Ten times the size"]
    print_table("Interfaces", columns, rows)
    return []
