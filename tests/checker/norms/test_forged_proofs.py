"""Claims that are false or undefined, each with a proof that comes close."""

import random

import numpy as np
import pytest
from numpy.polynomial.chebyshev import chebvander
from scipy.optimize import linprog

from polycert_checker.errors import LimitReached, Rejected
from polycert_checker.kernel import Context
from polycert_checker.limits import Limits, metered
from polycert_grammar.parser import parse_claim
from polycert_grammar.tree import Name, Step, node
from support import check, proof_of

POINTWISE = "pointwise { by = [compare {}] }"


@pytest.mark.parametrize("weight", ["exp(log(-1) - x^2)", "exp(1/0 - abs(x))"])
def test_an_undefined_constant_in_the_exponent_of_a_weight(weight):
    norm = f"sup(abs(q(x))*{weight}, x in R)"
    with pytest.raises(Rejected, match=r"undefined|division by zero"):
        check(f"forall q in poly: {norm} <= {norm}", POINTWISE)


@pytest.mark.parametrize("weight", ["sup(exp({}*t), t in R)", "integral({}, t in R)"])
def test_an_infinite_weight(weight):
    norm = f"sup(abs(q(x))*{weight.format('x')}, x in [1, 1])"
    signs = proof_of(f"{weight.format(1)} >= 0")
    proof = f"pointwise {{ by = [compare {{}}], signs = [{signs}] }}"
    with pytest.raises(Rejected, match="a weight may not hold"):
        check(f"forall q in poly: {norm} <= {norm}", proof)


@pytest.mark.parametrize("terms", ["0..inf", "-inf..0"])
def test_a_sum_without_an_end(terms):
    with pytest.raises(Rejected, match="finite range"):
        check(f"forall q in poly: abs(q(0)) <= sum(abs(q(j)), j in {terms})", POINTWISE)


FAR = "10^500000"
CUTS = [f"{i}/61*2^-30000" for i in range(1, 61)]


@pytest.mark.parametrize(
    ("degree", "right", "row", "fields"),
    [
        (0, "integral(abs(q(x))*(x^1000 + 1)*exp(-(x - 10^30000)^2), x in R)", [], ""),
        (60, "integral(abs(q(x)), x in [0, 2^-30000])", CUTS, ""),
        (150, "sup(abs(q(x))*exp(-100*x^2), x in R)", range(151), ""),
        (0, f"sum(abs(q(j)), j in 0..2*{FAR})", [], f"first = {FAR}, last = {FAR} + 900000,"),
    ],
    ids=["far centre", "tiny set", "tiny weight", "far window"],
)
def test_long_numbers_are_paid_for_before_they_are_made(degree, right, row, fields):
    cell = "cell { low = 0, high = 0, use = [1], by = compare {} }"
    proof = (
        f"samples {{ bits = 64, {fields} at = [[{', '.join(map(str, row))}]], cells = [{cell}] }}"
    )
    with pytest.raises(LimitReached):
        check(f"forall q in poly({degree}): abs(q(0)) <= {right}", proof)


def test_a_row_too_long_to_print_is_rejected():
    claim = "forall q in poly(1e5000): abs(q(0)) <= sup(abs(q(x)), x in [0, 1])"
    cell = "cell { low = 0, high = 0, use = [1], by = compare {} }"
    with pytest.raises(Rejected, match="increasing order"):
        check(claim, f"samples {{ at = [[0]], cells = [{cell}] }}")


def test_a_cited_degree_too_long_to_print_is_rejected():
    lemma, claim = (
        parse_claim(f"forall q in {space}: abs(q(0)) <= abs(q(0))")
        for space in ("poly(1e5000)", "poly")
    )
    fields = {"claim": Name("lemma"), "factor": node(1), "slope": node(1), "shift": node(0)}
    with metered(Limits()), pytest.raises(Rejected, match="holds only up to degree"):
        Context({"lemma": lemma}).establish(claim, Step("via", fields))


@pytest.mark.parametrize("left", ["sum(abs(q(j)), j in 0..0)", "integral(abs(q(t)), t in [-1, 0])"])
def test_a_sup_bounds_nothing_where_its_weight_is_zero(left):
    claim = f"forall q in poly: {left} <= 9*sup(abs(q(x))*max(0, x), x in [-1, 1])"
    by = proof_of(f"{left.replace('abs(q(j))', '1').replace('abs(q(t))', '1')} <= 9")
    with pytest.raises(Rejected, match=r"division by zero|undefined"):
        check(claim, f"pointwise {{ by = [{by}] }}")


def grid(constant, gaps=3, degree=3):
    sups = f"sup(abs(q(x)), x in [0, {gaps}])", f"sup(abs(q(j)), j in 0..{gaps})"
    return f"forall q in poly({degree}): {sups[0]} <= {constant} * {sups[1]}"


def first_gaps(margin):
    cells = [
        f"cell {{ low = {j}, high = {j + 1}, use = [1], by = sign_table {{}} }}"
        for j in range(margin)
    ]
    by = f"samples {{ at = [[0, 1, 2, 3]], cells = [{', '.join(cells)}] }}"
    return f"riesz {{ margin = {margin}, by = {by} }}"


def test_riesz_leaves_out_the_middle_only_when_the_ends_meet():
    check(grid("1.632"), first_gaps(2))
    with pytest.raises(Rejected, match="side claim"):
        check(grid("1.631"), first_gaps(2))
    with pytest.raises(Rejected, match="the rule gives"):
        check(grid("1.632"), first_gaps(1))


@pytest.mark.parametrize("seed", range(6))
def test_a_proof_for_evenly_spaced_points_fails_just_below_a_linear_program(seed):
    draw = random.Random(seed)
    gaps = draw.randint(degree := draw.randint(2, 7), 3 * degree)
    rows = chebvander(np.linspace(-1, 1, gaps + 1), degree)
    box = np.r_[rows, -rows], np.ones(2 * gaps + 2)
    places = chebvander(np.linspace(0, 1, 6 * gaps), degree)
    attained = max(-linprog(-place, *box, bounds=(None, None)).fun for place in places)
    proof = proof_of(grid(1.03 * attained, gaps, degree))
    assert not proof.startswith("not ")
    check(grid(1.03 * attained, gaps, degree), proof)
    with pytest.raises(Rejected):
        check(grid(0.999999 * attained, gaps, degree), proof)
