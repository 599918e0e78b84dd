"""The commands' start-up, and how checking scales with claims and with workers."""

import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from bench.measure import Row, certificate_of, command_seconds, installed, peak_megabytes

IMPORTS = [sys.executable, "-c", "import flint"]
SMALL = "claim small: forall S ~ kwise(n = 1000, k = 16): P[S >= 580] <= 2e-6"
FILES, CLAIMS_IN_A_FILE = 200, 20


def _many(count: int) -> str:
    claims = (
        f"forall S ~ kwise(n = {10**6 + i}, k = 32): P[S >= 510000] <= 1e-9" for i in range(count)
    )
    return certificate_of("\n".join(f"claim c{i}: {claim}" for i, claim in enumerate(claims)))


def rows() -> Iterator[Row]:
    check = installed("polycert-check")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (small := folder / "small.cert").write_text(certificate_of(SMALL))
        tail = [installed("polycert"), "tail", "--n", "1000", "--k", "16", "--at-least", "580"]
        for title, line, most in (
            ("polycert-check", [check, small], 2),
            ("polycert tail", tail, 4),
        ):
            bare, ours = command_seconds(IMPORTS), command_seconds(line)
            remark = f"{ours / bare:.2f} times as long; at most {most}"
            yield Row(f"`{title}`, a small problem", ours, "`import flint`", bare, 1 / most, remark)

        times, sizes = [], []
        for count in (500, 5000):
            (file := folder / f"{count}.cert").write_text(_many(count))
            times.append(command_seconds([check, file]))
            sizes.append(peak_megabytes([check, file]))
        remark = f"{times[1] / times[0]:.1f} times as long; {sizes[1]:.0f} MB and {sizes[0]:.0f} MB"
        yield Row("Check 5000 claims", times[1], "500 claims", times[0], 1 / 12, remark)

        (many := folder / "many").mkdir()
        text = _many(CLAIMS_IN_A_FILE)
        for number in range(FILES):
            (many / f"{number}.cert").write_text(text)
        halves = f"for i in 1 2; do '{check}' '{many}' --shard $i/2 & done; wait"
        lines = [[check, many], [check, many, "--jobs", "2"], ["sh", "-c", halves]]
        # In turns, so that a slow spell of the machine falls on each alike.
        rounds = [[command_seconds(line, 1) for line in lines] for _ in range(4)]
        one, two, apart = map(min, zip(*rounds, strict=True))
        remark = f"two separate commands, on half each, reach {one / apart:.2f}"
        yield Row(f"Check {FILES} files, `--jobs 2`", two, "`--jobs 1`", one, 1.7, remark)
