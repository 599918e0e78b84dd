"""Each transfer owes the right side claims."""

import re

import pytest

from polycert_checker.errors import Rejected
from support import check, proof_of

WAVE = "by = oscillation {}"


def radial(bound, weight="exp(-norm(x)^(1/2))", target="sgn(x[2])", kind="integral", space="poly"):
    return f"forall q in {space}: {kind}(abs(q(x) - {target}) * {weight}, x in R^3) >= {bound}"


def product(bound, target="sgn(x[7])", factor=""):
    return f"forall q in poly: E[{factor}abs(q(x) - {target}), x ~ exppower(1/2)^9] >= {bound}"


def power_law(bound):
    return f"forall q in poly: integral(abs(q(x) - sgn(x))/(1 + x^2), x in R) >= {bound}"


def dominate(weight="exp(-abs(x)^(1/2))/10"):
    below = proof_of("forall x in R: exp(-abs(x)^(1/2))/10 <= 1/(1 + x^2)")
    return f"dominate {{ weight = {weight}, below = {below}, {WAVE} }}"


def test_dominate_on_the_line():
    check(power_law("1/5"), dominate())
    with pytest.raises(Rejected, match=r"the witness gives 0\.2"):
        check(power_law("0.201"), dominate())
    with pytest.raises(Rejected, match=r"side claim forall x in R"):
        check(power_law("1/5"), dominate("exp(-abs(x)^(1/2))"))


def test_dominate_skips_one_pole_of_an_integral():
    light, heavy = "exp(-abs(x)^(1/2))", "min(1, 1/abs(x))"
    below = proof_of(f"forall x in (-inf, 0) union (0, inf): {light} <= {heavy}")

    def attempt(measure, pole):
        claim = f"forall q in poly: {measure}(abs(q(x) - sgn(x))*{heavy}, x in R) >= 2"
        check(claim, f"dominate {{ weight = {light}, {pole} below = {below}, {WAVE} }}")

    attempt("integral", "pole = 0,")
    with pytest.raises(Rejected, match="only under an integral"):
        attempt("sup", "pole = 0,")
    for pole in "", "pole = 1,", "pole = -1,":
        with pytest.raises(Rejected, match="side claim forall x in"):
            attempt("integral", pole)


def test_nearby_adds_the_gap():
    claim = "forall q in poly: E[abs(q(x) - sgn(x - 1/10)), x ~ exppower(1/2)] >= {}"
    close = proof_of("E[abs(sgn(x) - sgn(x - 1/10)), x ~ exppower(1/2)] <= 0.05")

    def proof(gap):
        return f"nearby {{ target = sgn(x), gap = {gap}, close = {close}, {WAVE} }}"

    check(claim.format(0.45), proof(0.05))
    with pytest.raises(Rejected, match=r"the witness gives 0\.5"):
        check(claim.format(0.451), proof(0.05))
    with pytest.raises(Rejected, match=r"side claim integral.*<= "):
        check(claim.format(0.45), proof(0.04))
    with pytest.raises(Rejected, match="the weight must be"):
        check(power_law(0), proof(0.05))


def on_diameters():
    fields = (
        "real = [0], imaginary = [1], right = [0], left = [0], mirror = 0, cuts = [], bits = 64"
    )
    return f"diameters {{ by = orthogonal_waves {{ {fields} }} }}"


def polar():
    return proof_of("integral(exp(-norm(x)^(1/2)), x in R^3) <= 3016")


@pytest.mark.parametrize(
    ("claim", "proof"),
    [
        (radial(32), f"dominate {{ {WAVE} }}"),
        (radial("119.99*pi"), on_diameters()),  # the mass 960·pi, times cos(pi/4)^6
        (product("1/2"), f"marginal {{ {WAVE} }}"),
        (product(1, factor="2*"), f"marginal {{ {WAVE} }}"),
    ],
)
def test_accepts(claim, proof):
    check(claim, proof)


@pytest.mark.parametrize(
    ("claim", "proof", "reason"),
    [
        (radial(32.01), f"dominate {{ {WAVE} }}", "the witness gives 2"),
        (product(0), f"dominate {{ {WAVE} }}", "one variable first"),
        (power_law(0), f"dominate {{ {WAVE} }}", "the weight must be"),
        (radial(0, "exp(-norm(x)^3)"), f"dominate {{ {WAVE} }}", "at most 2"),
        (radial(0, "exp(-abs(x[1])^(1/2))"), f"dominate {{ {WAVE} }}", "only norm(x)"),
        (radial(0, target="sgn(x[1] + x[2])"), f"dominate {{ {WAVE} }}", "one coordinate"),
        (radial(0, target="sgn(x[1])*norm(x)"), f"dominate {{ {WAVE} }}", "one coordinate"),
        (radial("120.01*pi"), on_diameters(), "the witness gives"),
        (radial(0, target="sgn(x[1] - 1)"), on_diameters(), "sgn(x[i]) alone"),
        (radial(0, kind="sup"), on_diameters(), "must bound an integral"),
        (product("0.501"), f"marginal {{ {WAVE} }}", "the witness gives 0.5"),
        (product(0, factor="-2*"), f"marginal {{ {WAVE} }}", "positive multiple"),
        (product(0, target="sgn(x[1]*x[2])"), f"marginal {{ {WAVE} }}", "one coordinate"),
        (product(0, factor="0*"), f"marginal {{ {WAVE} }}", "positive multiple"),
        (product(0, "sum(sgn(x[1]), j in 1..2)"), f"marginal {{ {WAVE} }}", "one coordinate"),
        (radial(0), f"marginal {{ {WAVE} }}", "over D^n"),
    ],
)
def test_rejects(claim, proof, reason):
    with pytest.raises(Rejected, match=re.escape(reason)):
        check(claim, proof)


def test_dominate_on_a_space_needs_the_centre():
    weight = "exp(-abs(x - 1)^(1/2))/9"
    below = proof_of(f"forall x in R: {weight} <= exp(-abs(x)^(1/4))")
    proof = f"dominate {{ weight = {weight}, below = {below}, {WAVE} }}"
    with pytest.raises(Rejected, match="centred at 0"):
        check(radial(0, "exp(-norm(x)^(1/4))"), proof)


def test_a_sup_gains_no_factor_from_other_coordinates():
    wave = "real = [0], imaginary = [1], right = [3], left = [3], mirror = 0, cuts = [], bits = 64"
    proof = f"dominate {{ by = orthogonal_waves {{ {wave} }} }}"
    check(radial("0.28", kind="sup"), proof)
    with pytest.raises(Rejected, match=r"the witness gives 0\.28"):
        check(radial("0.29", kind="sup"), proof)


def test_diameters_raise_the_degree():
    steps = "orthogonal_steps { ends = [-1, 0, 1], fixed = [0], bits = 64 }"
    with pytest.raises(Rejected, match="the moments of degree 3"):
        check(radial(0, space="poly(1)"), f"diameters {{ by = {steps} }}")


@pytest.mark.parametrize(
    ("claim", "reason"),
    [
        ("integral(exp(-norm(x)^(1/2)), x in R^3) <= 3015", "side claim"),
        ("integral(exp(-abs(x)^(1/2)), x in R) <= 3016", "over R^n"),
        ("sup(exp(-norm(x)^(1/2)), x in R^3) <= 3016", "over R^n"),
        ("integral(abs(x[1])*exp(-norm(x)^(1/2)), x in R^3) <= 3016", "one coordinate"),
        ("integral(sgn(x[1])*sgn(x[2])*exp(-norm(x)), x in R^3) <= 3016", "one coordinate"),
    ],
)
def test_polar_rejects(claim, reason):
    with pytest.raises(Rejected, match=re.escape(reason)):
        check(claim, polar())


@pytest.mark.parametrize(
    ("defined", "undefined", "reason"),
    [
        ("integral(1, x in R^3) >= 1", "-(-integral(1, x in R^3)) >= 1", "not shown finite"),
        ("integral(1, x in R^3) >= 1", "integral(sgn(x[1]), x in R^3) >= 1", "side claim"),
        (
            "integral(sgn(x[3])*exp(-norm(x)), x in R^3) <= 1",
            "integral(sgn(x[4])*exp(-norm(x)), x in R^3) <= 1",
            "at most the dimension",
        ),
        (
            "integral(log(abs(norm(x) - 1))*exp(-norm(x)), x in R^3) <= 99",
            "integral(log(norm(x) - 1)*exp(-norm(x)), x in R^3) <= 99",
            "side claim",
        ),
    ],
)
def test_polar_shows_on_the_line_that_its_claim_is_defined(defined, undefined, reason):
    check(defined, proof := proof_of(defined))
    with pytest.raises(Rejected, match=reason):
        check(undefined, proof)
