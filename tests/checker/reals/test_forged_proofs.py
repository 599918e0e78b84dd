"""Claims that once verified although they are false or undefined, and work that was miscounted."""

import os
import subprocess
import sys

import pytest
from flint import fmpq

from polycert_checker import limits
from polycert_checker.enclosures import intervals
from polycert_checker.errors import LimitReached, Rejected
from polycert_checker.kernel import Context
from polycert_grammar.parser import HEADER, parse_file
from support import ROOT, check

RANGE = "cells { cover = [range {}] }"
CLEARED = "cells { cover = [range { cleared = 1 }] }"
COUNTED = [
    ("sum(1/j, j in 1..500) < 7", "compare {}"),
    ("forall n in 1..80: sum(1/j, j in 1..n) < 7", "cells { cover = [points {}] }"),
    ("forall x in [0, 1]: x^2 < x + sin(pi/7)", "cells { cover = [taylor { order = 3 }] }"),
    ("gamma(5/2) == 3*sqrt(pi)/4", "compare {}"),
    ("sin(log(30*pi*e)) == sin(log(5*pi) + log(6*e))", "compare {}"),
    ("1/(1 + pi) + 1/(1 + e) == (2 + pi + e)/(1 + pi + e + pi*e)", "compare {}"),
]


def work_of(claim, proof):
    [parsed] = parse_file(f"{HEADER}\nclaim it: {claim}\nproof {proof}").claims
    with limits.metered(limits.Limits(work=5_000_000)):
        Context().establish(parsed.formula, parsed.proof.step)
        return limits._Meter.spent


def test_a_cleared_divisor_is_not_zero_in_any_part_of_an_or():
    check("forall x in [1/2, 1]: 1/x < 0 or x < 2", CLEARED)
    with pytest.raises(Rejected, match="do not show"):
        check("forall x in [-1, 1]: 1/x > 0 or x < 2", CLEARED)


@pytest.mark.parametrize(
    ("claim", "proof"),
    [
        ("forall x in [1, 1/0]: sin(x) <= 1", f"periodic {{ period = 2*pi, by = {RANGE} }}"),
        ("exists x in [0, 1] union [2, 1/0]: cos(x) == x", "crossing { low = 0.7, high = 0.8 }"),
    ],
)
def test_every_end_of_the_set_is_defined(claim, proof):
    with pytest.raises(Rejected, match=r"1/0 is undefined|division by zero"):
        check(claim, proof)


@pytest.mark.parametrize("head", ["+", "*"])
def test_a_lone_operand_is_not_taken_twice(head):
    interval = intervals.Interval(fmpq(2), fmpq(3))
    assert intervals.apply(head, [interval]) == interval


def test_work_depends_neither_on_earlier_claims_nor_on_the_hash_seed():
    script = "from test_forged_proofs import *; print([work_of(*each) for each in COUNTED])"
    paths = [str(ROOT / "tests"), os.path.dirname(__file__), os.environ.get("PYTHONPATH", "")]
    counts = {str([work_of(*each) for each in COUNTED]) for _ in range(2)}
    for seed in "123":
        variables = {**os.environ, "PYTHONHASHSEED": seed, "PYTHONPATH": os.pathsep.join(paths)}
        counts.add(
            subprocess.check_output([sys.executable, "-c", script], env=variables, text=True)[:-1]
        )
    assert len(counts) == 1


def test_a_gamma_series_is_paid_for_by_its_precision():
    proof = "cells { cover = [taylor { order = 5, bits = 60000 }] }"
    with pytest.raises(LimitReached, match="work"):
        work_of("forall x in [1, 2]: gamma(x) < 9", proof)


@pytest.mark.parametrize("cuts", ["-0.7, 0, 0.7", "0.7, 0, -0.7", "0", "-1, 1, 0, 0", "-0.7, 0"])
def test_no_choice_of_cuts_hides_a_dip(cuts):
    """x^4 - x^2 peaks at 0, and dips to -1/4 on each side of it."""
    proof = f"cells {{ cover = [taylor {{ order = 6, cuts = [{cuts}] }}] }}"
    with pytest.raises(Rejected, match="do not show"):
        check("forall x in [-1, 1]: x^4 - x^2 + 0.2499 > 0", proof)


def test_cuts_at_the_dips_show_a_small_margin():
    proof = "cells { cover = [taylor { order = 6, cuts = [-0.707, 0, 0.707] }] }"
    assert check("forall x in [-1, 1]: x^4 - x^2 + 0.2501 > 0", proof) is None
