"""Certificates that once took far more work than they were charged."""

import pytest

from polycert_checker import limits
from polycert_checker.errors import LimitReached
from polycert_checker.kernel import Context
from polycert_grammar.parser import HEADER, parse_file


def listed(items):
    return f"[{', '.join(map(str, items))}]"


COSTLY = {
    "a long body at many cuts": (
        f"forall x in [0, 1000]: {' + '.join(['x'] * 2000)} >= 0",
        f"cases {{ cuts = {listed(range(1000))}, by = [] }}",
    ),
    "many events under a long law": (
        f"exists S ~ kwise(n = 999, k = 0, bias = 1): {' + '.join(['P[S < 0]'] * 600)} >= 0",
        f"biased_law {{ points = {listed(range(1000))}, weights = {listed(['0.001'] * 1000)} }}",
    ),
    "a long bias at many sizes": (
        "exists S ~ kwise(n = 500, k = 500, bias = 1 + 3^-500000): P[S == 0] > 0",
        "biased_law { points = [0], weights = [1] }",
    ),
    "a bound with many terms": (
        "forall p in [0, 1]: forall S ~ kwise(n = 8, k = 8, p = p): P[S > 99] <= 1",
        "moving_sandwich { upper = 1, ends = [1], scale = 1, polynomial = (S + 1)^250, "
        "by = both { parts = [] } }",
    ),
}


@pytest.mark.parametrize("name", COSTLY)
def test_work_that_outgrows_the_file_is_charged(name):
    claim, proof = COSTLY[name]
    [parsed] = parse_file(f"{HEADER}\nclaim it: {claim}\nproof {proof}").claims
    with limits.metered(limits.Limits(work=1_000_000)), pytest.raises(LimitReached, match="work"):
        Context().establish(parsed.formula, parsed.proof.step)
