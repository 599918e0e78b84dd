"""Draw k-wise independent or small-bias values, hash keys, or draw from a claim's worst case.

Values go to standard output, one a line. The seed, which repeats the run, goes to standard error.

examples:
  polycert sample --n 1000 --k 16                     fair bits
  polycert sample --n 1e6 --k 8 --p 1/3               bits that are 1 with probability 1/3
  polycert sample --n 2^64 --k 4 --buckets 1000 --start 2^63 --count 10
  polycert sample --n 2^20 --bias 2^-20               small-bias bits
  polycert sample --keys words.txt --k 5 --buckets 2^14
  polycert sample bounds.cert --claim overflow --count 100
"""

import json
import re
import secrets
import sys
from argparse import ArgumentParser, Namespace
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import islice
from random import Random

from flint import fmpq

from polycert.commands.options import probability, whole
from polycert.generators import KWiseHash
from polycert.generators.families import HALF, family_for
from polycert.generators.seeded import CHUNK, DEFAULT_KEY_BYTES, Seeded, Values
from polycert_checker.command import frame, output, workers
from polycert_checker.command.paths import UsageError
from polycert_checker.sources import read
from polycert_checker.verdicts import Job, Verdict, exit_code

MOST_UNASKED = 2**24
LAW_SEED_BITS = 128
# The flags that each kind of run takes, besides --seed and --json.
TAKEN = {
    "a certificate": ("claim", "count", "bits"),
    "--keys": ("keys", "k", "buckets", "key_bytes"),
    "--n": ("n", "k", "p", "buckets", "bias", "start", "count"),
}


def _seed(text: str) -> int:
    return int(text, 16) if re.fullmatch("0[xX][0-9a-fA-F]+", text) else whole(text)


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--count", type=whole, help="how many to draw (default: all n, or 1 from a certificate)")
    add("--seed", type=_seed, help="repeat a run (default: from the operating system)")
    add("--json", action="store_true", help="print one JSON object and no more")
    add = parser.add_argument_group("generators").add_argument
    add("--n", type=whole, help="the number of values")
    add("--k", type=whole, help="any k values are independent (default with --bias: n)")
    add("--p", type=probability, help="bits that are 1 with this probability (default 1/2)")
    add("--buckets", type=whole, metavar="B", help="values uniform on 0 to B - 1")
    add("--bias", type=probability, help="bits whose parities of up to k have at most this bias")
    add("--start", type=whole, metavar="I", help="the first index (default 0)")
    add("--keys", metavar="FILE", help="hash each line of this file, or of -")
    add("--key-bytes", type=whole, metavar="N", help=f"longest key (default {DEFAULT_KEY_BYTES})")
    add = parser.add_argument_group("worst cases").add_argument
    add("certificate", nargs="?", metavar="CERT", help="draw the sum S from a claim's worst case")
    add("--claim", metavar="NAME", help="the claim, if there are several")
    add("--bits", action="store_true", default=None, help="draw all n bits, a line for each draw")
    frame.add_limits(parser)


def run(options: Namespace) -> int:
    kinds = zip(TAKEN, (options.certificate, options.keys, options.n), strict=True)
    if (kind := next((kind for kind, given in kinds if given is not None), None)) is None:
        raise UsageError("give --n and --k, --keys, or a certificate; see `polycert sample --help`")
    for flag in (flag for flags in TAKEN.values() for flag in flags if flag not in TAKEN[kind]):
        if getattr(options, flag) is not None:
            raise UsageError(f"--{flag.replace('_', '-')} does not go with {kind}")
    if options.json and (options.count or 0) > MOST_UNASKED:
        raise UsageError(f"--json holds at most {MOST_UNASKED} values")
    if kind == "a certificate":
        return _from_certificate(options)
    generator, batches = _hashes(options) if kind == "--keys" else _values(options)
    about = f"{generator.seed_bits} bits, for {generator.construction}"
    facts = {"seed_bits": generator.seed_bits, "construction": generator.construction}
    _print(options, generator.seed, about, facts, batches)
    return 0


def _values(options: Namespace) -> tuple[Seeded, Iterator[list[int]]]:
    n, start = options.n, options.start or 0
    if options.k is None and options.bias is None:
        raise UsageError("--n needs --k, or --bias")
    k, p = n if options.k is None else options.k, HALF if options.p is None else options.p
    values = Values(
        n, partial(family_for, n, k, p, options.buckets, options.bias or 0), options.seed
    )
    stop = n if options.count is None else start + options.count
    if start >= n or stop > n:
        raise UsageError(f"--start and --count must keep to the indices 0 to {n - 1}")
    if options.count is None and stop - start > MOST_UNASKED:
        raise UsageError(f"that is over {MOST_UNASKED} values; say how many with --count")
    return values, (values[at : min(at + CHUNK, stop)] for at in range(start, stop, CHUNK))


def _hashes(options: Namespace) -> tuple[Seeded, Iterator[list[int]]]:
    if options.k is None or options.buckets is None:
        raise UsageError("--keys needs --k and --buckets")
    longest = DEFAULT_KEY_BYTES if options.key_bytes is None else options.key_bytes
    hashed = KWiseHash(options.k, options.buckets, key_bytes=longest, seed=options.seed)
    return hashed, map(hashed.many, _keys(options.keys))


def _keys(path: str) -> Iterator[list[bytes]]:
    """The bytes of each line, in batches, without line ends or a byte-order mark."""
    place = sys.stdin.fileno() if path == "-" else path
    with open(place, encoding="utf-8-sig", errors="surrogateescape", closefd=path != "-") as file:
        text = "".join(islice(file, CHUNK)).encode(errors="surrogateescape")
        if text.startswith((BOM_UTF16_LE, BOM_UTF16_BE)):
            raise UsageError(f"{path}: the encoding is UTF-16; save it as UTF-8")
        while text:
            yield text.splitlines()
            text = "".join(islice(file, CHUNK)).encode(errors="surrogateescape")


def _from_certificate(options: Namespace) -> int:
    from polycert.generators.worst import Unchecked, checked_law  # loads a prover

    limits = frame.limits_of(options)
    source = read(options.certificate, limits)

    def in_worker(job: Job) -> list[Verdict]:
        progress = output.Progress(1)
        try:
            [verdicts] = workers.run([workers.Task(source.name, job)], limits, watch=progress.watch)
        finally:
            progress.clear()
        return verdicts

    try:
        law = checked_law(source, options.claim, limits, in_worker)
    except Unchecked as failure:
        output.print_problems([failure.verdict])
        if options.json:
            output.print_json([failure.verdict])
        else:
            output.print_file([failure.verdict], sys.stderr, brief=True)
        return exit_code([failure.verdict])
    seed = secrets.randbits(LAW_SEED_BITS) if options.seed is None else options.seed
    stream, count = Random(seed), 1 if options.count is None else options.count
    batches = (
        ["".join(map(str, law.draw_bits(stream))) if options.bits else law.draw(stream)]
        for _ in range(count)
    )
    # Python refuses to print an integer of many digits, and FLINT does not.
    shown = law.weights.items() if options.json else ()
    exact = {str(point): str(fmpq(*weight.as_integer_ratio())) for point, weight in shown}
    about = f"for a checked law on {len(law.weights)} values of S"
    _print(options, seed, about, {"law": exact}, batches)
    return 0


def _print(
    options: Namespace,
    seed: int,
    about: str,
    facts: Mapping[str, object],
    batches: Iterable[Sequence[int | str]],
) -> None:
    if options.json:
        values = [value for batch in batches for value in batch]
        print(json.dumps({"ok": True, "seed": hex(seed), **facts, "values": values}))
        return
    print(f"seed {seed:#x} ({about})", file=sys.stderr, flush=True)
    for batch in batches:
        print("\n".join(map(str, batch)))
