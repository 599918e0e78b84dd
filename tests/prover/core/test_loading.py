"""A claim loads the solvers of its own family, as every module adds to a command's start-up."""

import subprocess
import sys

import pytest

TAIL = "forall S ~ kwise(n = 1000, k = 16): P[S >= 580] <= "
OTHERS = ("duality.problems", "means.formulas", "models.ranges", "tail_bounds.brackets")


@pytest.mark.parametrize("bound", ["2e-6", "?"])
def test_a_small_tail_loads_no_other_solver(bound):
    script = (
        "import sys; from polycert.certify import certify;"
        f"print(certify('claim it: {TAIL}{bound}').verdicts[0].status, *sys.modules)"
    )
    status, *loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert status == "verified"
    assert "polycert.provers.tails.proofs" in loaded
    assert not {"numpy", *(f"polycert.provers.{each}" for each in OTHERS)} & set(loaded)
