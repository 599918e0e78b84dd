"""A false theorem about polynomials or models is refuted by an instance."""

import pytest

from polycert.provers import instances
from polycert.search import Unproved, put
from polycert_checker.forms import scopes
from polycert_checker.forms.truth import holds_at
from polycert_checker.formulas import negate
from polycert_grammar.parser import parse_claim
from support import holds

UNIT = "sup(abs(q(x)), x in [-1, 1])"
FALSE = [
    f"forall d in 0..inf: forall q in poly(d): abs(q'(1)) <= 5*d * {UNIT}",
    f"forall d in 1..inf, r > 1 where r*d > 4: forall q in poly(d): abs(q(r)) <= r^d * {UNIT}",
    "forall n in 4..inf, t in 1..n: forall S ~ kwise(n = n, k = 2): P[S >= t] <= 1 - t/n^2",
    "forall g in (0, 2]: forall q in poly: E[abs(q(x) - sgn(x)), x ~ exppower(g)] >= 0.7",
]


@pytest.mark.parametrize("claim", FALSE)
def test_a_false_theorem_is_refuted_and_its_negation_proved(claim):
    assert not holds(claim)
    assert instances.settle(negate(parse_claim(claim))).holds


def test_every_point_meets_the_sets_and_the_hypotheses():
    text = "forall n in 1..inf, t in ceil(n/2)..n, c in (sqrt(n), inf) where t < c: 0 == 0"
    scope, _ = scopes.opened(parse_claim(text))
    wanted = scopes.opened(parse_claim(text.replace("0 == 0", "2*t >= n and t <= n and c^2 > n")))
    points = list(instances.points(scope, set()))
    assert len(points) > 100
    for point in points:
        assert holds_at(put(wanted[1], point))
        assert point["t"].value.q == 1
        assert holds_at(put(scope[-1].where[0], point))


def test_an_ill_formed_instance_is_named():
    claim = parse_claim(f"forall d in [0, 1]: forall q in poly(d): abs(q(0)) <= {UNIT}")
    with pytest.raises(Unproved, match=r"at d = 1/2, poly\(1/2\) is empty or meaningless"):
        instances.refute(claim)
