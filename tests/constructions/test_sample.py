from argparse import ArgumentTypeError
from fractions import Fraction

import pytest
from flint import fmpq

from polycert.certify import certify
from polycert.commands import options
from polycert.generators import KWiseBits, KWiseHash, KWiseValues, SmallBiasBits
from support import run

CLAIM = "claim it: forall S ~ kwise(n = 20, k = 2): P[S >= 15] <= 1/5"


def sample(line, stdin=""):
    return run("polycert", "sample", *line.split(), stdin=stdin)


def numbers(ran):
    assert ran.code == 0, ran.err
    return list(map(int, ran.out.split()))


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("--n 1e2 --k 4 --p 1/3", lambda seed: KWiseBits(100, 4, "1/3", seed=seed)[:]),
        ("--n 2^8 --bias 2^-4", lambda seed: SmallBiasBits(256, "1/16", seed=seed)[:]),
        (
            "--n 2^64 --k 4 --buckets 1000 --start 2^64-9",
            lambda seed: KWiseValues(2**64, 4, 1000, seed=seed)[-9:],
        ),
    ],
)
def test_the_printed_seed_gives_the_same_values_in_python(line, expected):
    ran = sample(line)
    assert numbers(ran) == expected(int(ran.err.split()[1], 16))


def test_json_has_the_seed_that_repeats_the_run():
    report = sample("--n 1e6 --k 28 --count 99 --json").report
    assert report["seed_bits"] == 280
    assert numbers(sample(f"--n 1e6 --k 28 --count 99 --seed {report['seed']}")) == report["values"]


def test_each_line_is_a_key():
    ran = sample("--keys - --k 3 --buckets 1e6 --seed 1", "a\r\n\né \na")
    assert numbers(ran) == KWiseHash(3, 10**6, seed=1).many(["a", "", "é ", "a"])


def test_draws_from_a_certificate():
    certificate = certify(CLAIM).text
    report = sample("- --count 200 --json", certificate).report
    assert sum(map(Fraction, report["law"].values())) == 1
    assert set(map(str, report["values"])) == set(report["law"])
    assert (
        numbers(sample(f"- --count 200 --seed {report['seed']}", certificate)) == report["values"]
    )
    lines = sample("- --count 5 --bits", certificate).out.split()
    assert [len(line) for line in lines] == [20] * 5
    assert all(str(line.count("1")) in report["law"] for line in lines)


def test_nothing_is_drawn_from_a_wrong_certificate():
    ran = sample("-", certify(CLAIM).text.replace("1/5", "1/50"))
    assert (ran.code, ran.out) == (1, "")
    assert "rejected" in ran.err


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("", "give --n and --k"),
        ("--n 9", "needs --k"),
        ("--n 2^64 --k 2", "say how many"),
        ("--n 9 --k 2 --start 5 --count 5", "indices 0 to 8"),
        ("--n 9 --k 2 --p 1/3 --buckets 5", "only one of"),
        ("--n 9 --k 2 --bits", "--bits does not go with --n"),
        ("--keys - --k 2", "needs --k and --buckets"),
        ("absent.cert", "cannot be read"),
    ],
)
def test_bad_usage(line, message):
    ran = sample(line)
    assert (ran.code, ran.out) == (2, "")
    assert message in ran.err


def test_json_refuses_more_than_it_can_hold():
    ran = sample("--n 2^64 --k 2 --count 2^30 --json")
    assert (ran.code, ran.report["ok"]) == (2, False)
    assert "--json holds at most" in ran.err


def test_numbers_are_typed_as_people_do():
    assert list(map(options.whole, ["2^20", "1e6", "1_000", "2**3 + 1"])) == [2**20, 10**6, 1000, 9]
    assert list(map(options.probability, ["1/3", "0.1"])) == [fmpq(1, 3), fmpq(1, 10)]


@pytest.mark.parametrize(
    ("read", "text", "message"),
    [
        (options.whole, "1.5", "whole number"),
        (options.whole, "-1", "whole number"),
        (options.whole, "ten", "as 1000"),
        (options.whole, "?", "as 1000"),
        (options.whole, "2^2^40", "too large"),
        (options.rational, "pi", "irrational"),
        (options.rational, "1/0", "division by zero"),
        (options.probability, "3/2", "from 0 to 1"),
    ],
)
def test_a_bad_number_is_explained(read, text, message):
    with pytest.raises(ArgumentTypeError, match=message):
        read(text)


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_keys_hash_alike_however_the_file_was_saved(write, end):
    keys = ["naïve".encode(), b"", b"caf\xe9", b"a\x0cb"]
    write("keys.txt", b"\xef\xbb\xbf" + end.encode().join(keys))
    ran = sample("--keys keys.txt --k 3 --buckets 2^30 --seed 1")
    assert numbers(ran) == KWiseHash(3, 2**30, seed=1).many(keys)


def test_keys_in_utf16_are_refused(write):
    write("keys.txt", "apple\npear\n".encode("utf-16"))
    ran = sample("--keys keys.txt --k 3 --buckets 8")
    assert (ran.code, ran.out, "UTF-16" in ran.err) == (2, "", True)
