"""Sizes and rates, against a scan of every size by scipy or by the exact worst case."""

import numpy as np
import pytest
from scipy import stats

from polycert import InputError, tail
from polycert.certify import certify
from support import filled, holds, proof_of, run

N = np.arange(1, 1001)
SCANS = {
    "P[S >= 2/3*n, S ~ binom(n, 1/3)] <= 2^-40": stats.binom.sf((2 * N - 1) // 3, N, 1 / 3)
    <= 2**-40,
    "P[abs(S/n - 1/2) <= 0.1, S ~ binom(n, 1/2)] >= 0.99": (
        2 * stats.binom.sf(3 * N // 5, N, 1 / 2) <= 0.01
    ),
    "P[S == 0, S ~ binom(n, 0.1)] < 1e-6": 0.9**N < 1e-6,
    "P[S != 0, S ~ binom(n, 0.1)] > 0.999": 0.9**N < 0.001,
    "P[S != n, S ~ binom(n, 0.8)] > 0.999": 0.8**N < 0.001,
    "1e-6 >= P[2*S <= n, S ~ poisson(n)]": stats.poisson.cdf(N // 2, N) <= 1e-6,
    "P[abs(S - n) > n/3, S ~ chi2(n)] <= 1e-4": (
        stats.chi2.sf(4 * N / 3, N) + stats.chi2.cdf(2 * N / 3, N) <= 1e-4
    ),
    "P[S >= n/2, S ~ iid_sum(n, table(-1: 1/4, 0: 1/2, 1: 1/4))] <= 1e-6": (
        stats.binom.sf((3 * N - 1) // 2, 2 * N, 1 / 2) <= 1e-6
    ),
    "P[S >= n, S ~ binom(n, 0.8)] <= 1e-3 and P[S <= n/2, S ~ binom(n, 0.8)] <= 1e-5": (
        (0.8**N <= 1e-3) & (stats.binom.cdf(N // 2, N, 0.8) <= 1e-5)
    ),
}


@pytest.mark.parametrize("body", SCANS)
def test_both_sizes_agree_with_a_scan(body):
    works, sharp = SCANS[body], ["it", "it_sharp"]
    assert filled(f"exists n in 1..?: {body}") == (str(N[works][0]), sharp)
    assert filled(f"forall n in ?..inf: {body}") == (str(N[~works][-1] + 1), sharp)


@pytest.mark.parametrize("sizes", ["?..inf", "20..inf"])
@pytest.mark.parametrize(("event", "bound"), [("S != 3", ">= 0.99"), ("S == 3", "<= 0.01")])
def test_a_point_inside_the_support_is_refused_as_no_tail(sizes, event, bound):
    goal = f"claim it: forall n in {sizes}: P[{event}, S ~ binom(n, 1/2)] {bound}"
    [verdict] = certify(goal).verdicts
    assert verdict.status == "unproved"
    assert "`==` and `!=` are tails only at an end" in verdict.detail


def test_sizes_under_limited_independence_agree_with_a_scan():
    body = "forall S ~ kwise(n = {0}, k = 4, p = 1/3): P[abs(S - {0}/3) >= {0}/4] <= 0.02"
    works = {n: holds(body.format(n)) for n in range(1, 70)}
    assert filled(f"exists n in 1..?: {body.format('n')}")[0] == str(min(filter(works.get, works)))
    last = max(n for n in works if not works[n])
    assert filled(f"forall n in ?..inf: {body.format('n')}")[0] == str(last + 1)


def test_a_long_range_needs_few_blocks():
    proof = proof_of("forall n in 6000..10^9: P[S >= 0.55*n, S ~ binom(n, 1/2)] <= 2^-40")
    assert proof.startswith("blocks")
    assert proof.count(",") < 500


@pytest.mark.parametrize(
    ("claim", "true", "false"),
    [
        ("forall p in [0, {}]: P[S >= 70, S ~ binom(100, p)] <= 1e-9", 0.398, 0.399),
        ("forall p in [0, 1]: P[abs(S - 20*p) < 6, S ~ binom(20, p)] >= {}", 0.9, 0.99),
        ("forall n in 1..inf: P[S >= 3*n/4, S ~ binom(n, 1/2)] <= exp(-n/{})", 8, 7),
        ("forall n in 1..inf, t > 0: P[S >= n/2 + t, S ~ binom(n, 1/2)] <= exp(-{}*t^2/n)", 2, 3),
        ("forall m > 0, d > 0: P[S >= (1 + d)*m, S ~ poisson(m)] <= exp(-m*d^2/({} + d))", 2, 0),
        ("forall n in {}..inf, p in [0, 1/3]: P[S >= 2/3*n, S ~ binom(n, p)] <= 2^-40", 109, 108),
    ],
)
def test_a_bound_is_proved_and_a_stronger_one_refuted(claim, true, false):
    assert holds(claim.format(true))
    assert not holds(claim.format(false))


def test_tail_gives_both_sizes_of_a_committee_without_replacement():
    works = stats.hypergeom.sf((N - 1) // 2, 1000, 300, N) <= 2**-30
    answer = tail(n="?", population=1000, marked=300, at_least="50%", delta="2^-30")
    assert (answer.n, answer.onward, answer.sharp) == (N[works][0], N[~works][-1] + 1, True)
    assert answer.threshold * 2 == answer.n
    assert answer.counterexample is None


def test_tail_finds_the_most_keys_and_the_fewest_buckets():
    def works(keys, buckets):
        return buckets * stats.binom.sf(20, keys, 1 / buckets) <= 1e-6

    keys = tail(keys="?", buckets=1000, above=20, k="n", delta="1e-6").value
    assert (works(int(keys), 1000), works(int(keys) + 1, 1000)) == (True, False)
    buckets = int(tail(keys=5000, buckets="?", above=20, k="n", delta="1e-6").value)
    assert (works(5000, buckets), works(5000, buckets - 1)) == (True, False)


def test_a_certificate_of_sizes_is_explained_and_reported(tmp_path):
    question = ["--n", "--p", "1/3", "--at-least", "50%", "--k", "4", "n", "--delta", "1e-3"]
    run("polycert", "tail", *question, "-o", path := tmp_path / "sizes.cert")
    explained = run("polycert", "explain", path)
    assert "Chernoff" in explained[1]
    assert (explained[0], run("polycert", "report", path, "-o", tmp_path / "s.html")[0]) == (0, 0)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"n": "?", "at_least": "n/2"}, "n needs a value, unless"),
        ({"n": "?", "k": "n", "at_least": "40%"}, "side of the mean"),
        ({"n": "?", "k": "n/2", "at_least": "60%"}, "k must be a whole number"),
        ({"n": "?", "k": 2, "p": ("0", "1/2"), "at_least": "60%"}, "one number"),
        ({"n": "?", "k": 2, "bias": "0.1", "at_least": "60%"}, "unbiased"),
        ({"keys": "?", "buckets": "?", "k": 2, "above": 9}, "one of keys and buckets"),
        ({"n": 11, "population": 10, "marked": 3, "above": 2}, "n must be at most population"),
        ({"n": 5, "population": 10, "marked": 11, "above": 2}, "marked must be at most"),
        ({"n": 5, "population": 10, "p": "1/3", "above": 2}, "no whole number"),
        ({"n": 5, "population": 10, "above": 2}, "one of marked and p"),
        ({"n": 5, "population": 10, "marked": 3, "k": 2, "above": 2}, "k does not go"),
    ],
)
def test_a_question_about_a_size_that_is_amiss(options, words):
    with pytest.raises(InputError, match=words):
        tail(delta="1e-3", **options)
