"""Each side condition of `samples`, on proofs small enough to check by eye."""

import random

import mpmath
import pytest
from flint import fmpq, fmpq_poly

from polycert_checker.errors import LimitReached, Rejected
from polycert_checker.numbers import balls, matrix_inverse
from polycert_checker.rules.norms import bases, means, sampling
from polycert_checker.rules.norms.statement import read_comparison
from polycert_grammar.parser import parse_claim
from support import check, proof_of

GRID = "sup(abs(q(j)), j in 0..2)"
FLAT = "integral(abs(q(x)), x in [0, 2])"
SUM = "sum(abs(q(j)), j in 0..2)"
TABLE, NUMBERS = "by = sign_table {}", "by = compare {}"


def claim(left="sup(abs(q(x)), x in [0, 2])", constant="5/4", right=GRID, degree=2):
    return f"forall q in poly({degree}): {left} <= {constant} * {right}"


def samples(*cells, at="[[0, 1, 2]]", more=""):
    listed = ", ".join(f"cell {{ {cell} }}" for cell in cells)
    return f"samples {{ {more} at = {at}, cells = [{listed}] }}"


def cell(low, high, use="1", by=TABLE):
    return f"low = {low}, high = {high}, use = [{use}], {by}"


BOTH = cell(0, 1), cell(1, 2)
POINT = cell(0, 0, by=NUMBERS)
AT_ZERO = "abs(q(0))"


def floors(*parts):
    listed = ", ".join(
        f"part {{ low = {low}, high = {high}, weight = {weight}, {TABLE} }}"
        for low, high, weight in parts
    )
    return f"bits = 64, floors = [{listed}],"


MEAN = "sum(abs(q(x)), x in 0..1)"
SHARED = [cell(j, j, by=f"share = 1, {NUMBERS}") for j in (0, 1)]
WINDOW = "bits = 64, first = 0, last = 2,"
ACCEPTED = [
    (claim(), samples(*BOTH)),
    (claim(constant="1.2501"), samples(*BOTH, more="bits = 30,")),
    (claim(constant="3"), samples(cell(0, 2, "1, 1, 1"))),
    (claim("abs(q'(0))", "4"), samples(POINT)),
    (claim("abs(q'(0))", "2", "sup(abs(q(2*j)), j in 0..2)"), samples(POINT)),
    (
        claim("abs(q(3/2))", "5/4", "sup(abs(q(j + 1)), j in 0..2)"),
        samples(cell("3/2", "3/2", by=NUMBERS)),
    ),
    (claim("sup(abs(q(x)), x in 0..1)", "1"), samples(POINT, cell(1, 1, "", NUMBERS))),
    (claim(right="sup(abs(q(x)), x in [0, 1] union [2, 3])"), samples(*BOTH)),
    (claim(AT_ZERO, "1.51", FLAT, 1), samples(POINT, at="[[1]]", more="bits = 64,")),
    (claim(AT_ZERO, "1.51", FLAT, 1), samples(POINT, at="[[1]]", more=floors((0, 2, 1)))),
    (
        claim(AT_ZERO, "1.01", SUM),
        samples(POINT, at="[[1, 2]]", more="bits = 64, first = 0, last = 2,"),
    ),
    (claim(MEAN, "2"), samples(*SHARED)),
    (claim(MEAN, "2"), samples(*(each.replace("[1]", "[]") for each in SHARED))),
    (claim(MEAN, "1", SUM), samples(cell(0, 1, "", f"share = 1, {NUMBERS}"), more=WINDOW)),
    (
        claim(AT_ZERO, "1.51", FLAT.replace("2]", "2] union [5, 6]"), 1),
        samples(POINT, at="[[1]]", more=floors((0, 2, 1))),
    ),
    # Half of the middle term on each side: it cancels in (q(2) - q(0))/2.
    (claim("abs(q'(0))", "0.501", SUM, 1), samples(POINT, at="[[3/2]]", more=WINDOW)),
]


@pytest.mark.parametrize(("statement", "proof"), ACCEPTED)
def test_accepts(statement, proof):
    check(statement, proof)


@pytest.mark.parametrize(("statement", "proof"), ACCEPTED[:2] + ACCEPTED[3:])
def test_the_same_proof_fails_for_a_constant_one_percent_smaller(statement, proof):
    with pytest.raises(Rejected):
        check(statement.replace("<= ", "<= 0.99 * "), proof)


def window(first, last, at="[[1, 2]]"):
    return samples(POINT, at=at, more=f"bits = 64, first = {first}, last = {last},")


def by_floors(*parts):
    return samples(POINT, at="[[1]]", more=floors(*parts))


CUT = samples(POINT, at="[[1]]", more="bits = 64,")
LINE = claim(AT_ZERO, "9", FLAT, 1)


@pytest.mark.parametrize(
    ("statement", "proof", "reason"),
    [
        (claim(), samples(*BOTH, more="bits = 1,"), "at least 2"),
        (LINE, samples(POINT, at="[[1]]"), "need bits"),
        (claim().replace("poly(2)", "poly"), samples(*BOTH), "needs poly"),
        (claim(right="sup(abs(q'(j)), j in 0..2)"), samples(*BOTH), "q' on the left"),
        (claim(right="sup(abs(q(pi*j)), j in 0..2)"), samples(*BOTH), "related by rational"),
        (claim(degree=3), samples(*BOTH), "must be 4 numbers"),
        (claim(), samples(*BOTH, at="[[0, 1, 1]]"), "increasing order"),
        (claim(), samples(*BOTH, at="[[0, 1, 3]]"), "sample 3 is not in"),
        (claim(), samples(*BOTH, at="[[-1, 1, 2]]"), "sample -1 is not in"),
        (claim(), samples(*BOTH, at="[[0, 1/2, 2]]"), "sample 1/2 is not in"),
        (claim(right="sup(abs(q(x)), x in [0, 1) union (1, 2])"), samples(*BOTH), "1 is not in"),
        (claim(right="sup(abs(q(j))*j, j in 0..2)"), samples(*BOTH), "at 0 must be positive"),
        (claim(right="sup(abs(q(j))*exp(j), j in 0..2)"), samples(*BOTH), "exact or rounded"),
        (claim(AT_ZERO, "9", SUM), window(0, 3), "window must be"),
        (claim(AT_ZERO, "9", SUM), window(2, 1), "window must be"),
        (claim(AT_ZERO, "9", SUM), window(0, 2, "[[1, 3]]"), "increasing order"),
        (claim(AT_ZERO, "9", SUM), window(0, 1, "[[1/2, 1]]"), "determine the polynomial"),
        (LINE, samples(POINT, at="[[1, 3/2]]", more="bits = 64,"), "must be 1 numbers"),
        (LINE, samples(POINT, at="[[3]]", more="bits = 64,"), "determine the polynomial"),
        (LINE.replace("(x))", "(x))/(1 + x)"), CUT, "give floors"),
        (LINE.replace("[0, 2]", "[0, 2] union [1, 2]"), CUT, "must not overlap"),
        (LINE.replace("[0, 2]", "[0, inf) union [1, inf)"), CUT, "must not overlap"),
        (LINE, by_floors((0, 3, 1)), "inside the right-hand set"),
        (LINE, by_floors((0, 2, "sqrt(x)")), "polynomial in x"),
        (LINE, by_floors((0, 2, 2)), "side claim"),
        (LINE, by_floors((0, 2, -2)), "side claim"),
        (LINE, by_floors((0, 2, 1), (1, 2, 1)), "must not overlap"),
        (LINE, by_floors(), "must be in order"),
        (claim(), samples(cell("1/9", 1), BOTH[1]), "gap below 1/9"),
        (claim(), samples(BOTH[0], cell("10/9", 2)), "gap below 10/9"),
        (claim("sup(abs(q(x)), x in (-inf, 2])"), samples(*BOTH), "gap below 0"),
        (claim(), samples(BOTH[0]), "stop before the end"),
        (claim(), samples(), "stop before the end"),
        (claim("sup(abs(q(x)), x in [0, 2] union [5, 6])"), samples(*BOTH), "stop before"),
        (claim("sup(abs(q(x)), x in [0, inf))"), samples(*BOTH), "stop before"),
        (claim(), samples(*BOTH, cell(2, 3)), "beyond the end"),
        (claim(), samples(cell(-2, -1), *BOTH), "at a point of the set"),
        (claim("sup(abs(q(x)), x in 0..2)"), samples(cell(0, "1/2")), "at a point of the set"),
        (claim(), samples(f"use = [1], {TABLE}"), "finite end"),
        (claim(), samples(cell(0, 2, "1, 1")), "use must number"),
        (claim(), samples(cell(0, 2, "0")), "use must number"),
        (claim(), samples(cell(0, 2, "2")), "use must number"),
        (claim(), samples(f"low = 0, use = [1, 1, 1], {TABLE}"), "use must number"),
        (claim(), samples(cell(0, 2, "1, 1, 0")), "use must number"),
        (claim(MEAN, "2"), samples(cell(0, 1, by=f"share = -1, {NUMBERS}")), "not be negative"),
        (claim(), samples(cell(0, 2, "")), "not inside the right-hand set"),
        (claim(constant="1.24"), samples(*BOTH), "side claim"),
        (claim(MEAN, "1.9"), samples(*SHARED), "shares add to 2"),
        (claim(MEAN, "2"), samples(cell(0, 1, by=f"share = 1, {NUMBERS}")), "side claim"),
        (claim(right="sup(abs(q(j))*(1 + j), j in 0..2)"), samples(*BOTH), "signs is missing"),
        (claim(), samples(*BOTH).replace("cell {", "part {"), "must be cell"),
        (claim(), samples(BOTH[0] + ", extra = 1", BOTH[1]), "does not belong"),
    ],
)
def test_rejects(statement, proof, reason):
    with pytest.raises(Rejected, match=reason):
        check(statement, proof)


@pytest.mark.parametrize("weight", ["7/5", "3/5", "13/16"])
def test_few_bits_round_to_the_safe_side(weight):
    right = f"sup(abs(q(j))*({weight} + j), j in 0..0)"
    proof = samples(POINT, at="[[0]]", more="bits = 2, signs = [compare {}],")
    check(claim(AT_ZERO, f"2/({weight})", right, 0), proof)
    with pytest.raises(Rejected, match="side claim"):
        check(claim(AT_ZERO, f"0.999/({weight})", right, 0), proof)


def test_a_right_hand_weight_that_turns_negative_is_refused():
    statement = claim(AT_ZERO, "9", "integral(abs(q(x))*(x - 1/9), x in [0, 2])", 1)
    with pytest.raises(Rejected, match=">= 0"):
        check(statement, CUT.replace("bits", "signs = [sign_table {}], bits"))


@pytest.mark.parametrize(
    "proof",
    [
        samples(*BOTH, more="bits = 10^9,"),
        samples(*BOTH, at="[[0, 1/3^(10^6), 2]]", more="bits = 9,"),
    ],
)
def test_huge_fields_are_refused(proof):
    with pytest.raises((LimitReached, Rejected)):
        check(claim(constant="1", right="sup(abs(q(x)), x in [0, 2])", left="abs(q(3))"), proof)


def test_a_huge_window_is_a_limit():
    with pytest.raises(LimitReached):
        check(claim(AT_ZERO, "9", "sum(abs(q(j)), j in 0..10^12)"), window(0, "10^12"))


def test_unbounded_cells_hold_in_both_directions():
    left = "sup(abs(q(x))/(1 + x^2), x in (-inf, -1] union [1, inf))"
    statement = claim(left, "2", "sup(abs(q(j)), j in -1..1)")
    cells = f"high = -1, use = [1], {TABLE}", f"low = 1, use = [1], {TABLE}"
    proof = samples(*cells, at="[[-1, 0, 1]]")
    check(statement, proof)
    with pytest.raises(Rejected, match="side claim"):
        check(statement.replace("<= 2", "<= 1.999"), proof)


def _mp(value):
    return mpmath.mpf(int(value.p)) / int(value.q)


@pytest.mark.parametrize("seed", range(12))
def test_a_majorant_is_above_every_polynomial_of_norm_one(seed):
    """Against mpmath's quadrature and a plain maximum, at few bits so that rounding matters."""
    draw, degree = random.Random(seed), 3
    order, by_mean, bits = seed % 2, seed % 3 > 0, (4, 40)[seed % 3 > 0]
    body = "abs(q(2*x - 1))*exp(-x^2)"
    right = f"integral({body}, x in [-1, 2])" if by_mean else f"sup({body}, x in [-1, 2])"
    left = "sup(abs(q" + "'" * order + "(3 - x)), x in R)"
    comparison = read_comparison(parse_claim(claim(left, "1", right, degree)))

    def basis():
        row = sorted(fmpq(k, 4) for k in draw.sample(range(-3, 8), degree + (not by_mean)))
        if by_mean:
            return means.integral_sampler(*means.closed_parts(comparison.right, bits), 3, bits)(row)
        return bases.point_basis(comparison.right, degree, row, bits)

    frame, bounded = fmpq_poly([fmpq(draw.randint(-9, 9), 2), fmpq(3, 2)]), seed % 4 > 0
    used = [basis() for _ in range(3 if seed % 4 > 1 else 1)]
    bound = bases.majorant(comparison, used, frame, bounded, bits)
    for _ in range(4):
        zeros = sorted(draw.uniform(-1, 2) for _ in range(degree))

        def q(z, zeros=zeros):
            return mpmath.fprod((z + 1) / 2 - zero for zero in zeros)

        def size(x, q=q):
            return abs(q(2 * x - 1)) * mpmath.exp(-(x**2))

        mesh = [mpmath.mpf(k) / 4 for k in range(-4, 9)]
        norm = mpmath.quad(size, [-1, *zeros, 2]) if by_mean else max(map(size, mesh))
        for t in (fmpq(k, 5 if bounded else 1) for k in range(6)):
            assert abs(mpmath.diff(q, 3 - _mp(frame(t)), order)) <= _mp(bound(t)) * norm * (
                1 + 1e-9
            )


def test_an_inverse_that_is_only_approximate_is_stretched_to_cover_the_error():
    with balls.precision(64):
        [[entry]] = matrix_inverse.spanning_columns(matrix_inverse.Matrix([[balls.between(1, 3)]]))
        assert 1 <= entry < fmpq(101, 100)
        with pytest.raises(Rejected, match="not seen to determine"):
            matrix_inverse.spanning_columns(matrix_inverse.Matrix([[balls.between(-1, 3)]]))


@pytest.mark.parametrize("high", [2, 5, 6, 7, 11])
def test_the_stretch_is_rounded_up(high):
    with balls.precision(64):
        entries = matrix_inverse.Matrix([[balls.between(1, high)]])
    with balls.precision(6):
        assert matrix_inverse.spanning_columns(entries)[0][0] >= 1


def test_irrational_ends_of_an_integral_are_rounded_inwards():
    statement = claim(AT_ZERO, "1", "integral(abs(q(x)), x in [-sqrt(2), sqrt(2)])")
    _, [part] = means.closed_parts(read_comparison(parse_claim(statement)).right, 8)
    assert 1 < part.low**2 < 2
    assert 1 < part.high**2 < 2


@pytest.mark.parametrize(
    ("statement", "old", "new"),
    [
        (claim("abs(q'(0))", "0.1864", "E[abs(q(x)), x ~ exppower(1/2)]", 3), "poly(3)", "poly(5)"),
        (claim("abs(q'(0))", "0.1864", "E[abs(q(x)), x ~ exppower(1/2)]", 3), "(1/2)", "(0.51)"),
        (claim("abs(q(9))", "60", "E[abs(q(j)), j ~ binom(10, 1/2)]", 2), "1/2", "1/5"),
    ],
)
def test_a_found_proof_does_not_move_to_a_false_twin(statement, old, new):
    proof = proof_of(statement)
    check(statement, proof)
    with pytest.raises(Rejected):
        check(statement.replace(old, new), proof)


def test_a_cell_runs_upwards():
    with pytest.raises(Rejected, match="low <= high"):
        sampling.frame_of(fmpq(1), fmpq(0))
