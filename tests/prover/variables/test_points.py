"""The search for counterexamples, witnesses and instances."""

import pytest

from polycert.provers.variables import instances, points
from polycert_checker.forms import scopes
from polycert_checker.formulas import negate, normal_form
from polycert_grammar.parser import parse_claim
from polycert_grammar.printer import show
from support import check, holds, proof_of


def opened(claim):
    return scopes.opened(normal_form(parse_claim(claim)))


def counterexample(claim):
    scope, body = opened(claim)
    point = points.find(scope, negate(body))
    return point and [show(point[variable.name]) for variable in scope]


@pytest.mark.parametrize(
    "claim",
    [
        "forall x in R, y in R: cosh(x)*cosh(y) + 1e-40 <= (cosh(x + y) + cosh(x - y))/2",
        "forall x in (0, 1), y in (0, 1): x + y <= 2 - 1e-30",
        "forall x in R, y in R: (x - 123.456)^2 + (y - x/7)^2 >= 1e-30",
        "forall n in 1..inf, x in [0, 1]: (n - 10007)^2 + x >= 1/2",
        "forall n in 1..inf, x > 0: (1 + x/n)^(n + x) >= exp(1.001*x)",
        "forall n in 2..inf, k in 2..n: sum(1/j, j in k..n) <= log(n/k) + 0.9/k",
        "forall a > 0, b > 0, c > 0 where a + b + c == 1: a*b*c <= 1/27.0001",
        "forall x in R, y in R where x^2 + y^2 == 1: x + 2*y <= 2.236",
        "forall x in R, y in R where x^2 + 2*y^2 < 1: x + y <= 1.22474",
        "forall x > 0, y > 0 where exp(x) + exp(y) == 5: x + y <= 1.83",
        "forall a in R, b in R, c in R where a+b+c == 0 and a^2+b^2+c^2 == 1: a*b*c < 0.136",
        "forall x in R, y in R where x^2 + y^2 == 1: x*y < 1/2",
        "forall a in 2..inf, b in 2..inf: a*b != 391",
        "forall x in [0, 1], y in [0, 1]: exists z in [0, 1]: z >= x + y",
    ],
)
def test_a_thin_failure_is_refuted(claim):
    assert not holds(claim)


@pytest.mark.parametrize(
    ("claim", "values"),
    [
        ("forall x in R, y in R: (x - 1/3)^2 + (y - 2/7)^2 > 0", ["1/3", "2/7"]),
        ("forall x in [0, pi], y in [0, x]: sin(x) + y < pi", ["pi", "pi"]),
        ("forall x in [0, 1], y in [0, 1]: x + y <= 2 - 1e-30", ["1", "1"]),
    ],
)
def test_the_values_are_short(claim, values):
    assert counterexample(claim) == values


def test_equality_is_no_counterexample():
    assert counterexample("forall x > 0, y > 0: log(x*y) <= log(x) + log(y)") is None


def test_exists_gets_a_witness():
    claim = "exists n in 1..inf, p in (0, 1) where n*p == 3: (1 - p)^n >= 0.0497"
    check(claim, proof := proof_of(claim))
    assert proof.startswith("witness")


def test_candidates_meet_the_scope_and_start_small():
    scope, _ = opened("forall n in 1..inf, k in 1..n, g in (0, 1) where 2*k <= n: n > 0")
    found = [[each.value for each in point.values()] for point in instances.candidates(scope)]
    assert found[0][:2] == [2, 1]
    assert len({tuple(each) for each in found}) == len(found) > 60
    assert all(n.q == k.q == 1 and 2 <= 2 * k <= n and 0 < g < 1 for n, k, g in found)
    assert max(n for n, _, _ in found) >= 1000
