"""Laws, independent draws and laws as models, as they are read and printed."""

import pytest

from polycert_grammar.errors import Malformed
from polycert_grammar.parser import parse_claim, parse_file
from polycert_grammar.printer import show


def read(claim, above=""):
    return parse_file(f"{above}\nclaim it: {claim}").claims[0].formula


@pytest.mark.parametrize(
    "claim",
    [
        "P[G/2 + B > 3, G ~ poisson(16), B ~ hypergeom(9, 4, 3)] <= 1",
        "E[x*y, x ~ uniform(-1..4), y ~ chi2(3)] <= 1",
        "E[E[y, y ~ binom(x, 1/2)], x ~ uniform(1..3)] <= 1",
        "P[S % 2 == 0, S ~ iid_sum(3, law(a*b, a ~ table(-1: 1/2, 1: 1/2), b ~ binom(2, 1)))] < 1",
    ],
)
def test_a_claim_prints_as_it_is_typed(claim):
    assert show(parse_claim(claim)) == claim


def test_a_named_law_and_a_law_as_a_model_stand_for_their_draws():
    plain = read("P[S > 1, S ~ poisson(2)] <= E[S^2, S ~ poisson(2)]")
    assert read("forall S ~ poisson(2): P[S > 1] <= E[S^2]") == plain
    assert read("exists S ~ D: P[S > 1] <= E[S^2]", "let C = poisson(2) let D = C") == plain


def test_a_file_keeps_its_own_names():
    above = "def poisson(x) = x + 1 let table = 3 let law = poisson(table)"
    assert show(read("law > 0", above)) == "3 + 1 > 0"


@pytest.mark.parametrize(
    ("claim", "words"),
    [
        ("P[y > 0, x ~ uniform(1..3), y ~ binom(x, 1/2)] < 1", "`x`"),
        ("P[x > 0, x ~ normal, x ~ normal] < 1", "already defined"),
        ("P[x > 0, x in 0..3] < 1", "as in x ~ normal"),
        ("P[x > 0, x ~ uniform(0, 1)] < 1", "a range of integers"),
        ("P[x > 0, x ~ table(1, 2)] < 1", "values and masses"),
        ("P[x > 0, x ~ iid_sum(3, normal)] < 1", "a finite law"),
        ("poisson(3) < 1", "a law is no number"),
        ("sqrt(1: 2) < 1", "expected a number"),
        ("forall S ~ poisson(1): S > 0", "random variable"),
        ("forall S ~ binom(3, 2): 1 > 0", "uses S"),
        ("forall S ~ normal where 1 > 2: P[S > 0] < 0", "ranges over numbers"),
        ("forall X ~ normal, Y ~ normal: P[X > Y] < 1", "no joint law"),
    ],
)
def test_mistakes(claim, words):
    with pytest.raises(Malformed, match=words):
        parse_claim(claim)
