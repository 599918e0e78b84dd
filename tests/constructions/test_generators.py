"""Every seed is enumerated at small sizes, so independence and bias are confirmed exactly."""

import pickle
import random
import subprocess
import sys
from collections import Counter
from fractions import Fraction
from functools import partial
from itertools import combinations, islice, product
from math import prod

import numpy as np
import pytest
from flint import fmpq
from scipy.stats import chisquare

from polycert.errors import InputError
from polycert.generators import KWiseBits, KWiseHash, KWiseValues, SmallBiasBits, seed_bits
from polycert.generators.families import _bch, _composed
from polycert.generators.fields import digits, field
from polycert.generators.seeded import _spread
from polycert.generators.worst import Law


def every_output(make):
    return [make(seed=seed)[:] for seed in range(make(seed=0).seeds)]


def is_independent(outputs, k, masses):
    """Whether any k places show each pattern of values with the product of their masses."""
    table, base = np.array(outputs), len(masses)
    wanted = [len(outputs) * prod(pattern) for pattern in product(masses, repeat=k)]
    return all(
        np.bincount(table[:, places] @ base ** np.arange(k), minlength=base**k).tolist() == wanted
        for places in combinations(range(table.shape[1]), k)
    )


def largest_bias(outputs, k):
    signs = 1 - 2 * np.array(outputs, np.int8)
    sets = (each for size in range(1, k + 1) for each in combinations(range(signs.shape[1]), size))
    return Fraction(max(abs(int(signs[:, each].prod(axis=1).sum())) for each in sets), len(outputs))


@pytest.mark.parametrize(
    ("n", "k", "buckets", "construction"),
    [
        (7, 3, 7, "GF(7)"),
        (8, 3, 4, "GF(2^3)"),
        (8, 4, 8, "GF(2^3)"),
        (5, 2, 16, "GF(2^4)"),
        (9, 3, 3, "GF(3^2)"),
        (10, 2, 9, "GF(3^3)"),
        (8, 2, 6, "GF(2^3) x GF(3^2)"),
        (5, 2, 10, "GF(2^3) x GF(5)"),
        (4, 3, 3, "table"),
        (50, 1, 6, "one value"),
    ],
)
def test_values_are_k_wise_independent(n, k, buckets, construction):
    assert construction in KWiseValues(n, k, buckets).construction
    outputs = every_output(lambda seed: KWiseValues(n, k, buckets, seed=seed))
    assert is_independent(outputs, k, [Fraction(1, buckets)] * buckets)


@pytest.mark.parametrize(
    ("n", "k", "length"),
    [(7, 2, 3), (8, 2, 4), (8, 3, 4), (15, 4, 8), (16, 4, 9), (16, 5, 9), (14, 6, 12), (31, 2, 5)],
)
def test_bch_bits_are_k_wise_independent(n, k, length):
    bits = KWiseBits(n, k)
    assert "BCH" in bits.construction
    assert bits.seed_bits == seed_bits(n, k) == length
    outputs = every_output(lambda seed: KWiseBits(n, k, seed=seed))
    assert is_independent(outputs, k, [Fraction(1, 2)] * 2)
    assert not is_independent(outputs, k + 2, [Fraction(1, 2)] * 2)


@pytest.mark.parametrize("p", ["1/3", "3/8", "5/6", "0", "1"])
def test_biased_bits_have_exactly_their_rate(p):
    outputs = every_output(lambda seed: KWiseBits(7, 2, p, seed=seed))
    assert is_independent(outputs, 2, [1 - Fraction(p), Fraction(p)])


def test_a_rate_may_be_spelled_in_several_ways():
    tenths = [
        KWiseBits(99, 3, p, seed=1)[:] for p in ("0.1", "10^-1", Fraction(1, 10), fmpq(1, 10))
    ]
    assert tenths[1:] == tenths[:-1]
    assert seed_bits(2**50, 4, "2^-40") == 200


@pytest.mark.parametrize(("n", "bias"), [(9, "1/2"), (12, "3/8"), (13, "3/4")])
def test_powering_has_small_bias(n, bias):
    assert "powering" in SmallBiasBits(n, bias).construction
    outputs = every_output(lambda seed: SmallBiasBits(n, bias, seed=seed))
    assert 0 < largest_bias(outputs, n) <= Fraction(bias)


def test_a_code_on_a_small_bias_seed_has_small_parities():
    family = _composed(_bch(15, 4), Fraction(1, 4))
    outputs = [family.member(seed)(range(15)) for seed in range(family.seeds())]
    assert 0 < largest_bias(outputs, 4) <= Fraction(1, 4)
    chosen = SmallBiasBits(2**64, "2^-40", k=16)
    assert "seeded by" in chosen.construction
    assert chosen.seed_bits == 98 < SmallBiasBits(2**64, "2^-40").seed_bits


def test_no_bias_is_independence():
    assert SmallBiasBits(100, 0, k=4, seed=5)[:] == KWiseBits(100, 4, seed=5)[:]


def test_hashes_of_lookalike_keys_are_independent():
    keys = [b"", b"\0", b"\1", b"\xff", 0, 1, -1, 255, -255]
    seeds = KWiseHash(3, 2, key_bytes=1).seeds
    outputs = [KWiseHash(3, 2, key_bytes=1, seed=seed).many(keys) for seed in range(seeds)]
    assert is_independent(outputs, 3, [Fraction(1, 2)] * 2)


def test_distinct_keys_are_distinct_points_of_the_field():
    hashed = KWiseHash(2, 2**10, key_bytes=1, seed=7)  # one-to-one, as its slope is not 0
    keys = [b"", *(bytes([byte]) for byte in range(256)), *range(-255, 256)]
    assert len(set(hashed.many(keys))) == len(keys)


def test_text_is_hashed_as_utf8():
    hashed = KWiseHash(4, 10**9, seed=1)
    assert hashed("naïve") == hashed("naïve".encode()) != hashed("naive")


@pytest.mark.parametrize(
    "values",
    [
        lambda: KWiseBits(2**64, 9, seed=1),
        lambda: KWiseBits(2**64 - 1, 8, seed=1),
        lambda: KWiseBits(2**64, 6, "2/15", seed=1),
        lambda: KWiseValues(2**64, 8, 2**64, seed=1),
        lambda: KWiseValues(2**64, 4, 2**70 * 3**45, seed=1),
        lambda: KWiseValues(2**64, 12, 49 * 71, seed=1),
        lambda: KWiseValues(2**64, 3, 1000003, seed=1),
        lambda: KWiseValues(2**64, 7, 2**89 - 1, seed=1),
        lambda: SmallBiasBits(2**64, "2^-30", seed=1),
        lambda: SmallBiasBits(2**64, "2^-30", k=6, seed=1),
    ],
)
def test_a_slice_agrees_with_random_access(values):
    values = values()
    for start in (0, values.n - 7001):
        run = values[start : start + 7001]
        places = [0, 7000, *random.Random(0).sample(range(7001), 150)]
        assert len(run) == 7001
        assert [run[place] for place in places] == [values[start + place] for place in places]
    assert values[90:3:-7] == values.take(range(90, 3, -7))
    assert list(islice(values, 300)) == values[:300]


def test_iteration_ends_at_n():
    values = KWiseValues(1000, 4, 10)
    assert list(values) == values[:] == values[:5000]


def test_the_seed_comes_from_the_system_and_repeats_the_run():
    first, second = KWiseValues(10**6, 8, 1000), KWiseValues(10**6, 8, 1000)
    assert first.seed != second.seed
    assert KWiseValues(10**6, 8, 1000, seed=first.seed)[:50] == first[:50] != second[:50]


@pytest.mark.parametrize("seed", [0, 1, 42])
def test_a_small_seed_is_as_good_as_any(seed):
    counts = Counter(KWiseValues(4000, 8, 4, seed=seed))
    assert all(850 < counts[value] < 1150 for value in range(4))


def test_the_field_of_256_elements_is_that_of_aes():
    """x^8 + x^4 + x^3 + x + 1 (FIPS 197) is the first irreducible polynomial of its degree."""
    assert [int(c) for c in field(2, 8).modulus().coeffs()] == digits(0x11B, 2, 9)


def test_seed_lengths():
    assert seed_bits(10**6, 28) == 14 * 20
    assert seed_bits(2**20, 16, buckets=2**14) == seed_bits(2**20, 16, fmpq(1, 2**14)) == 16 * 20
    assert seed_bits(2**20, 2**20, bias=Fraction(1, 2**30)) == 2 * 50
    assert seed_bits(20, 16) == seed_bits(20, 99) == 20
    assert seed_bits(10**6, 8, 0) == 0


def test_the_seed_length_needs_no_numpy():
    script = "import sys, polycert.generators as g; g.seed_bits(99, 4); print(*sys.modules)"
    assert "numpy" not in subprocess.check_output([sys.executable, "-c", script], text=True).split()


@pytest.mark.parametrize(
    ("attempt", "error", "message"),
    [
        (lambda: KWiseBits(0, 2), InputError, "n must be from 1"),
        (lambda: KWiseBits(2**5000, 2), InputError, "n must be from 1"),
        (lambda: KWiseBits(1e6, 2), TypeError, "integer"),
        (lambda: KWiseBits(9, -1), InputError, "k must not be negative"),
        (lambda: KWiseBits(9, 2, "3/2"), InputError, "p must be a rational number from 0 to 1"),
        (lambda: KWiseBits(9, 2, "1/0"), InputError, "p must be a rational"),
        (lambda: KWiseBits(9, 2, "half"), InputError, "p must be a rational"),
        (lambda: KWiseBits(9, 2, 1 / 3), TypeError, 'write p="1/3"'),
        (lambda: KWiseBits(2**64, 2**40), InputError, "the seed would pass the limit"),
        (lambda: KWiseBits(7, 2, seed=8), InputError, "from 0 to 7"),
        (lambda: KWiseBits(7, 2, seed=-1), InputError, "from 0 to 7"),
        (lambda: KWiseBits(2**64, 2)[:], InputError, "iterate instead"),
        (lambda: KWiseBits(7, 2)[7], IndexError, "from 0 to 6"),
        (lambda: KWiseBits(7, 2)[-1], IndexError, "from 0 to 6"),
        (lambda: KWiseValues(9, 2, 0), InputError, "buckets must be from 1"),
        (lambda: KWiseValues(9, 2, (2**89 - 1) * (2**107 - 1)), InputError, "prime factors"),
        (lambda: KWiseHash(2, 8, key_bytes=2)("abc"), InputError, "3 bytes, and the limit is 2"),
        (lambda: KWiseHash(2, 8, key_bytes=2)(2**16), InputError, "3 bytes, and the limit is 2"),
        (lambda: KWiseHash(2, 8, key_bytes=999), InputError, "key_bytes must be from 1"),
        (lambda: seed_bits(9, 2, "1/3", bias="1/8"), InputError, "only one of"),
    ],
)
def test_refusals(attempt, error, message):
    with pytest.raises(error, match=message):
        attempt()


@pytest.mark.parametrize("stride", [1, 8, 50])
@pytest.mark.parametrize(("n", "k", "buckets"), [(2**64, 4, 8), (1000, 2, 8), (3**20, 3, 9)])
def test_numbered_trials_look_independent(n, k, buckets, stride):
    firsts = [KWiseValues(n, k, buckets, seed=stride * trial)[0] for trial in range(1200)]
    pairs = Counter(zip(firsts[::2], firsts[1::2], strict=True))
    assert chisquare([pairs[pair] for pair in product(range(buckets), repeat=2)]).pvalue > 1e-4


@pytest.mark.parametrize(
    ("make", "seed", "values"),
    [
        (partial(KWiseValues, 2**64, 4, 1024), 2**64, [534, 378, 798, 253]),
        (partial(KWiseValues, 2**64, 4, 1000), 3**200, [372, 762, 727, 981]),
        (partial(KWiseValues, 1024, 4, 1024), 2**20, [870, 949, 373, 381]),
        (partial(KWiseValues, 1024, 3, 1024), 987654321, [142, 488, 782, 616]),
    ],
)
def test_long_seeds_keep_the_values_of_the_first_release(make, seed, values):
    assert make(seed=seed)[:4] == values


def test_seeds_on_both_sides_of_the_shuffle_are_distinct_members():
    seeds = 2**16 + 999
    assert sorted(_spread(seed, seeds) for seed in range(seeds)) == list(range(seeds))


def test_generators_pickle():
    hashed = KWiseHash(5, 1000, key_bytes=8)
    assert pickle.loads(pickle.dumps(hashed)).many(["a", 7]) == hashed.many(["a", 7])
    for values in KWiseValues(999, 4, 60), KWiseBits(999, 3, fmpq(1, 3)), SmallBiasBits(999, "1/9"):
        copy = pickle.loads(pickle.dumps(values))
        assert (type(copy), copy.seed, copy[:]) == (type(values), values.seed, values[:])
    law = Law(20, {9: fmpq(5, 6), 15: fmpq(1, 6)})
    copy = pickle.loads(pickle.dumps(law))
    assert copy.draw_bits(random.Random(1)) == law.draw_bits(random.Random(1))
