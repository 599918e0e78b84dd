from collections import Counter
from fractions import Fraction
from itertools import combinations, product
from math import comb
from random import Random
from types import SimpleNamespace

import pytest
from flint import fmpq

from polycert.certify import certify
from polycert.errors import InputError
from polycert.generators.worst import Law, Unchecked, worst_case

MODEL = "S ~ kwise(n = 12, k = 2, p = 1/3)"


def law_for(claim):
    return worst_case(certify(f"claim it: {claim}").text)


def pairwise_tails(threshold):
    """P[S >= threshold] under each law of MODEL on three points, among which are the extremes."""
    for points in combinations(range(13), 3):
        weights = {}
        for x in points:
            a, b = (other for other in points if other != x)
            weights[x] = (Fraction(8, 3) + (4 - a) * (4 - b)) / ((x - a) * (x - b))
        if min(weights.values()) >= 0:
            yield sum(weight for x, weight in weights.items() if x >= threshold)


@pytest.mark.parametrize(
    ("claim", "threshold", "extreme"),
    [
        (f"forall {MODEL}: P[S >= 8] <= 1/2", 8, max),
        (f"forall {MODEL}: P[S >= 8] <= ?", 8, max),
        (f"forall {MODEL}: P[S >= 8] <= 1/1000", 8, max),
        (f"exists {MODEL}: P[S >= 8] >= 1/100", 8, max),
        (f"forall {MODEL}: P[S >= 3] >= 1/10", 3, min),
        (f"exists {MODEL}: P[S >= 3] <= 1/100", 3, min),
    ],
)
def test_the_law_is_in_the_model_and_extreme(claim, threshold, extreme):
    law = law_for(claim).weights
    for j in range(3):
        assert sum(comb(x, j) * weight for x, weight in law.items()) == Fraction(comb(12, j), 3**j)
    tail = sum(weight for x, weight in law.items() if x >= threshold)
    assert tail == extreme(pairwise_tails(threshold))


def test_the_law_of_a_proof_is_the_one_drawn_from():
    proof = "moments { points = [0, 4], weights = [1/2, 1/2] }"
    text = f"polycert 1\nclaim it: exists S ~ kwise(n = 4, k = 1): P[S >= 3] >= 1/3\nproof {proof}"
    assert worst_case(text).weights == {0: Fraction(1, 2), 4: Fraction(1, 2)}
    with pytest.raises(Unchecked, match=r"rejected.*moment 1"):
        worst_case(text.replace("[0, 4]", "[0, 3]"))


@pytest.mark.parametrize("bound", ["?", "1/16"])
def test_biased_bits(bound):
    law = law_for(f"forall S ~ kwise(n = 4, k = 4, bias = 1/8): P[S >= 4] <= {bound}").weights
    for size in range(1, 5):
        parity = sum(
            law.get(sum(bits), Fraction()) / comb(4, sum(bits)) * (-1) ** sum(bits[:size])
            for bits in product((0, 1), repeat=4)
        )
        assert abs(parity) <= 1 / 8
    # The Fourier expansion of the all-ones event has 16 equal terms, 15 of them biased.
    assert law[4] == (1 + Fraction(15, 8)) / 16 if bound == "?" else law[4] > 1 / 16


def test_full_independence_gives_the_binomial():
    law = law_for("forall S ~ kwise(n = 3, k = 3): P[S >= 3] <= 1/8")
    assert law.weights == {x: Fraction(comb(3, x), 8) for x in range(4)}


def scripted(*words):
    remaining = iter(words)
    return SimpleNamespace(getrandbits=lambda length: next(remaining))


def test_a_draw_is_exact_past_64_bits():
    third = 2**64 // 3
    law = Law(9, {1: fmpq(1, 3), 5: fmpq(2, 3)})
    assert [law.draw(scripted(word)) for word in (third - 1, third + 1)] == [1, 5]
    assert [law.draw(scripted(third, third, word)) for word in (third - 1, third + 1)] == [1, 5]
    rare = Law(9, {0: fmpq(1, 2**100), 9: 1 - fmpq(1, 2**100)})
    assert [rare.draw(scripted(0, word, 1)) for word in (2**28 - 1, 2**28)] == [0, 9]


def test_the_bits_are_pairwise_independent():
    law, source = law_for(f"forall {MODEL}: P[S >= 8] <= 1/2"), Random(0)
    draws = [law.draw_bits(source) for _ in range(9000)]
    assert set(map(sum, draws)) == set(law.weights)
    for i, j in combinations(range(12), 2):
        counts = Counter(bits[i] + 2 * bits[j] for bits in draws)
        assert [counts[c] for c in range(4)] == pytest.approx([4000, 2000, 2000, 1000], abs=200)


def test_a_huge_n_gives_sums_and_not_bits():
    law = law_for("forall S ~ kwise(n = 2^64, k = 8): P[S >= 2^63 + 2^35] <= 1e-3")
    assert law.draw() in law.weights
    with pytest.raises(InputError, match="draw their sum"):
        law.draw_bits()


@pytest.mark.parametrize(
    ("goals", "name", "message"),
    [
        ("claim a: 1 < 2", None, "must start with"),
        ("claim a: 1 < 2 claim b: 2 < 3", None, "name one of .*: a, b"),
        ("claim a: 1 < 2", "b", "name one of"),
        (f"claim a: forall {MODEL}: 0 <= P[S >= 8] <= 1/2", None, "not one comparison"),
        ("claim", None, "no claims"),
    ],
)
def test_refusals(goals, name, message):
    with pytest.raises(InputError, match=message):
        worst_case(certify(goals).text, name)
