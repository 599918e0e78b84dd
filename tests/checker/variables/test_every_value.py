"""A bound on a supremum under variables."""

import pytest

from polycert_checker.errors import Rejected
from support import check, filled, holds

PROOF = "every_value { by = box { bits = 64, tree = [8, 0] } }"


def test_the_bound_must_be_weak_and_from_above():
    check("forall y in [0, 1]: 1 >= sup(x*y, x in [0, 1])", PROOF)
    for relation in ("< 1", ">= 0"):
        with pytest.raises(Rejected, match="must be sup"):
            check(f"forall y in [0, 1]: sup(x*y, x in [0, 1)) {relation}", PROOF)


@pytest.mark.parametrize("bound", ["sup(x*y, x in [0, 1]) <= 1/2", "sup(x, x in [0, 1]) <= y"])
def test_every_value_must_meet_the_bound(bound):
    with pytest.raises(Rejected, match="too low"):
        check(f"forall y in [0, 1]: {bound}", PROOF)


def test_the_prover_agrees_with_the_vertex_of_a_parabola():
    claim = "forall y in [0, 1]: sup(x*y - x^2, x in [0, 1]) <="
    assert holds(f"{claim} y^2/4")
    assert not holds(f"{claim} y^2/4.01")
    assert filled(f"{claim} ?") == ("0.25", ["it", "it_sharp"])
