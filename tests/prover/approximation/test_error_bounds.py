"""Claims, their false twins, and holes, from the text to the checker's verdict."""

from fractions import Fraction

import pytest

from polycert.certify import certify
from polycert.search import Unproved
from polycert_checker.errors import Rejected
from support import check, filled, holds, proof_of


def mean(law, target="sgn(x)"):
    return f"E[abs(q(x) - {target}), x ~ {law}]"


def integral(weight, target="sgn(x)", space="R"):
    return f"integral(abs(q(x) - {target}) * {weight}, x in {space})"


def sup(target, weight="exp(-abs(x)^(1/2))"):
    return f"sup(abs(q(x) - {target}) * {weight}, x in R)"


@pytest.mark.parametrize(
    ("space", "error", "below", "above"),
    [
        ("poly(31)", mean("normal"), "0.15415502787", "0.15415503096"),
        ("poly(15)", mean("laplace"), "0.406392361", "0.40639236913"),
        ("poly(9)", mean("exppower(0.99)"), "0.4481647865", "0.44816479547"),
        ("poly(0)", mean("normal"), "1", "1 + 1e-30"),
        ("poly(4)", mean("normal", "sgn(x - sqrt(2))"), "0.1246", "0.1247"),
        ("poly(6)", mean("normal", "sgn(1 - abs(x))"), "0.19", "0.34"),
        ("poly(1000)", mean("exppower(1/2)"), "0.63", "0.69"),
        ("poly", mean("exppower(1/2)"), "0.666", "0.674"),
        ("poly", mean("exppower(3/4)"), "0.39", "0.4923"),
        ("poly", mean("exppower(0.99)"), "0.02", "0.37"),
        ("poly", mean("exppower(1e-6)"), "0.99999", "1.00001"),
        ("poly", mean("exppower(0.999999)"), "1.5e-6", "0.5"),
        ("poly", mean("exppower(1/sqrt(2))"), "0.2", "0.7"),
        ("poly", mean("exppower(1/2)", "sgn(x + 400)"), "3e-8", "5e-8"),
        ("poly", mean("exppower(1/2)", "sgn(x - 1e6)"), "1e-500", "1e-400"),
        ("poly(101)", mean("exppower(1e-6)"), "0.9", "1.0001"),
        ("poly", mean("laplace"), "0", "1e-9"),
        ("poly", mean("exppower(1/2)^100", "sgn(x[42])"), "0.63", "0.7"),
        ("poly", integral("(1 + x^2)^-3"), "0.1", "0.62"),
        ("poly", integral("(1e12 + x^2)^-2"), "1e-19", "2e-18"),
        ("poly", integral("(1 + abs(x))^-1.01"), "5", "201"),
        ("poly", integral("exp(-log(1 + abs(x))^2/4)"), "5", "15.2"),
        ("poly", integral("min(1, abs(x)^-4)"), "0.1", "3"),
        ("poly", integral("exp(-(1 + abs(x))^0.99)"), "1e-3", "0.8"),
        ("poly", integral("exp(-sqrt(norm(x)))/norm(x)", "sgn(x[1])", "R^3"), "1", "151"),
        ("poly", integral("exp(-norm(x))", "sgn(x[1])", "R^2"), "0", "1e-9"),
        ("poly(5)", integral("1/cosh(x)"), "1", "1.5"),
        ("poly", integral("exp(-norm(x)^(1/2))", "sgn(x[1])", "R^3"), "400", "3016"),
        ("poly", integral("exp(-norm(x)^0.9)", "sgn(x[2])", "R^2"), "0.5", "8"),
        ("poly", sup("max(-1, min(1, x))"), "0.13", "0.17"),
        ("poly", sup("abs(x)", "exp(-abs(x)^(1/4))"), "3.5", "3.9"),
        ("poly", sup("tanh(x)"), "0.05", "0.15"),
    ],
)
def test_floors_and_their_false_twins(space, error, below, above):
    true, false = (f"forall q in {space}: {error} >= {bound}" for bound in (below, above))
    proof = proof_of(true)
    assert not proof.startswith("not ")
    check(true, proof)
    with pytest.raises(Rejected):
        check(false, proof)
    assert not holds(false)


@pytest.mark.parametrize(
    ("claim", "truth"),
    [
        (f"exists q in poly(9): {mean('normal')} <= 0.27", True),
        (f"exists q in poly(9): 0.26 > {mean('normal')}", False),
        (f"exists q in poly(5000): {mean('normal')} < 0.2", True),
        (f"exists q in poly: {mean('exppower(1/2)')} <= 0.6", False),
        (f"exists q in poly(3): {mean('normal^4', 'sgn(x[3])')} <= 0.4", True),
        (f"forall q in poly(0): {mean('exppower(2/3)')} > 1", False),
        (f"forall q in poly: {mean('normal')} > 0", True),
        (f"not forall q in poly(2): 2 * {mean('normal')} >= 1.05", True),
        (f"forall q in poly: {sup('x^2')} > 0", False),
        ("integral(exp(-norm(x)^2), x in R^4) <= 9.87", True),
    ],
)
def test_other_forms(claim, truth):
    assert holds(claim) is truth


@pytest.mark.parametrize(
    ("degree", "error"),
    [
        (21, mean("exppower(1/2)")),
        (101, mean("normal")),
        (10, mean("laplace", "sgn(x + 1/3)")),
        (10, mean("normal", "sgn(x - 1e-9)")),
        (5, mean("normal", "sgn(x - 12)")),
        (7, mean("exppower(1/50)", "sgn(x - 1)")),
        (6, mean("exppower(1/10)", "sgn(x - 1)")),
        (7, "3*" + mean("exppower(8)", "(1 + sgn(2*x - 1))/2")),
        (3, mean("exppower(1000)")),
        (6, mean("laplace", "max(0, x)")),
        (9, integral("exp(-3*(x - 2)^2)", "sgn(x - 1)")),
    ],
)
def test_both_sides_agree_at_one_degree(degree, error):
    low, names = filled(f"forall q in poly({degree}): {error} >= ?")
    high, _ = filled(f"exists q in poly({degree}): {error} <= ?")
    assert names == ["it", "it_sharp"]
    assert 0 < Fraction(high) - Fraction(low) <= Fraction(high) / 10**10


def test_many_digits():
    value, names = filled(f"forall q in poly(1): {mean('normal')} >= ?", digits=40)
    assert (value, names) == (
        "0.5219362171009761582820678775350508322099",
        ["it", "it_sharp"],
    )  # 2·erf(sqrt(log 2)) - 1


def test_an_irrational_threshold_keeps_eight_digits():
    near, _ = filled(f"forall q in poly(9): {mean('normal', 'sgn(x - 1.41421356237)')} >= ?")
    value, names = filled(f"forall q in poly(9): {mean('normal', 'sgn(x - sqrt(2))')} >= ?")
    assert (float(value), names) == (pytest.approx(float(near), rel=1e-8), ["it", "it_sharp"])


def test_every_degree_gives_a_bracket():
    value, names = filled(f"forall q in poly: {mean('exppower(1/2)')} >= ?")
    assert names == ["it", "it_bracket"]
    assert 0.669 < float(value) < 0.6732


def test_holes_for_the_degree_and_the_exponent():
    assert filled(f"exists q in poly(?): {mean('normal')} <= 0.2") == ("19", ["it", "it_sharp"])
    assert filled(f"forall q in poly(?): {mean('exppower(1/2)')} >= 0.69")[0] == "12"
    assert filled(f"exists q in poly(?): {mean('normal')} <= 2")[0] == "0"
    value, names = filled(f"forall q in poly: {mean('exppower(?)')} >= 1/2")
    assert (0.6 < float(value) < 0.7, names) == (True, ["it", "it_nearby"])


@pytest.mark.parametrize(
    ("claim", "status", "detail"),
    [
        (f"exists q in poly(?): {mean('exppower(1/2)')} <= 0.6", "refuted", "no value"),
        (f"forall q in poly(?): {mean('normal')} >= 1.5", "refuted", "no value"),
        (f"forall q in poly(?): {mean('exppower(1/2)')} >= 0.5", "unproved", "at every degree"),
        (f"exists q in poly(?): {mean('normal')} <= 0.01", "unproved", "above 301"),
    ],
)
def test_degrees_that_do_not_exist(claim, status, detail):
    [verdict] = certify(f"claim it: {claim}").verdicts
    assert verdict.status == status
    assert detail in verdict.detail


@pytest.mark.parametrize(
    ("claim", "reason"),
    [
        (f"forall q in poly: {mean('exppower(0.999)')} >= 0.1", "at least 0.00156.* about 0.2"),
        (f"forall q in poly: {integral('x^2*exp(-sqrt(abs(x)))')} >= 1", "a weight above some"),
        (f"forall q in poly: {integral('1/cosh(x)')} >= 0.1", "error is about .* a weight above"),
        (f"forall q in poly(3): {integral('1', space='[-1, 1]')} >= 0.3", "over all of R"),
    ],
)
def test_reasons(claim, reason):
    with pytest.raises(Unproved, match=reason):
        proof_of(claim)
