"""False or undefined claims, each with a proof that comes near to passing."""

import pytest

from polycert_checker.errors import Rejected
from support import check

STEPS = "orthogonal_steps { ends = [-1, 0, 1], fixed = [0], bits = 64 }"


@pytest.mark.parametrize(
    ("law", "slope", "reason"),
    [("normal", "0.85", "exponent below 1"), ("exppower(1/2)", "0.08", r"the witness gives 0\.5")],
)
def test_a_step_witness_is_not_orthogonal_to_a_sloping_target(law, slope, reason):
    """q = 0 has an error below 0.8."""
    claim = f"forall q in poly(0): E[abs(q(x) - sgn(x) + {slope}*x), x ~ {law}] >= 1"
    with pytest.raises(Rejected, match=reason):
        check(claim, "oscillation {}")


def test_a_sloping_target_keeps_the_floor_for_every_degree():
    claim = "forall q in poly(0): E[abs(q(x) - sgn(x) + x), x ~ exppower(1/2)] >= 1/2"
    check(claim, "oscillation {}")


@pytest.mark.parametrize(
    ("quantifier", "bound", "proof"),
    [("forall", "> 0", "nonnegative_error {}"), ("exists", "< 1", "dense {}")],
)
def test_a_constant_in_the_exponent_must_be_defined(quantifier, bound, proof):
    error = "integral(abs(q(x) - sgn(x))*exp(1/0 - abs(x)), x in R)"
    with pytest.raises(Rejected, match="division by zero"):
        check(f"{quantifier} q in poly: {error} {bound}", proof)


def test_a_degree_too_long_to_print_is_rejected():
    claim = "forall q in poly(1e5000): E[abs(q(x) - sgn(x)), x ~ normal] >= 0"
    with pytest.raises(Rejected, match="cannot cancel"):
        check(claim, STEPS)


def test_a_dimension_too_long_to_print_is_rejected():
    error = "integral(abs(q(x) - sgn(x[2e5000]))*exp(-norm(x)), x in R^(1e5000))"
    with pytest.raises(Rejected, match="index"):
        check(f"forall q in poly(0): {error} >= 2", "dominate { by = oscillation {} }")
