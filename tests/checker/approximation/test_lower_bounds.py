"""Each side condition of the witness rules fails for its own reason."""

import re

import pytest

from polycert_checker.errors import LimitReached, Rejected
from polycert_checker.rules.approximation.statement import read
from polycert_grammar.parser import parse_claim
from support import check


def floor(bound, space="poly", law="exppower(1/2)", target="sgn(x)"):
    return f"forall q in {space}: E[abs(q(x) - {target}), x ~ {law}] {bound}"


def sup_floor(bound, target="max(-1, min(1, x))", power="1/2"):
    return f"forall q in poly: sup(abs(q(x) - {target})*exp(-abs(x)^({power})), x in R) {bound}"


def steps(ends="[-1.17741, 0, 1.17741]", fixed="[0]", bits=64):
    return f"orthogonal_steps {{ ends = {ends}, fixed = {fixed}, bits = {bits} }}"


def waves(**changes):
    fields = {"real": "[0]", "imaginary": "[1]", "right": "[0]", "left": "[0]"}
    fields |= {"mirror": 0, "cuts": "[]", "bits": 64} | changes
    return f"orthogonal_waves {{ {', '.join(f'{k} = {v}' for k, v in fields.items())} }}"


def normal(bound, degree=2):
    return floor(bound, f"poly({degree})", "normal")


def dense(bound="<= 1e-9", space="poly", law="laplace"):
    return floor(bound, space, law).replace("forall", "exists")


def on_space(bound):
    return f"forall q in poly: integral(abs(q(x) - sgn(x[1]))*exp(-norm(x)), x in R^2) {bound}"


def dense_on_space(weight):
    return f"exists q in poly: integral(abs(q(x) - sgn(x[1]))*{weight}, x in R^2) < 1e-9"


def dense_sup(target):
    return sup_floor("< 1e-9", target, "1").replace("forall", "exists")


@pytest.mark.parametrize(
    ("claim", "proof"),
    [
        (normal(">= 0.52193"), steps()),
        (floor(">= 0.49999"), waves()),
        (floor(">= 0.49999"), waves(mirror=-1)),
        (sup_floor(">= 0.005"), waves(right="[3]", left="[3]")),
        (floor(">= 1/2"), "oscillation {}"),
        (floor(">= 3/2", target="x^5 + 3*sgn(x)"), "oscillation {}"),
        (floor(">= 1", "poly(0)", "normal"), "oscillation {}"),
        (floor("> 0", law="normal"), "nonnegative_error {}"),
        (floor(">= 0", target="x"), "nonnegative_error {}"),
        (dense(), "dense {}"),
        (dense_on_space("exp(-norm(x))"), "dense {}"),
        (dense_sup("abs(x)"), "dense {}"),
    ],
)
def test_accepts(claim, proof):
    check(claim, proof)


@pytest.mark.parametrize(
    ("claim", "proof", "reason"),
    [
        (dense(space="poly(2)"), steps(), "must be a floor"),
        (floor(">= 0.1", "poly(2)", "normal^2", "sgn(x[1])"), steps(), "one variable first"),
        (
            "forall q in poly: integral(abs(q(x) - sgn(x))/(1 + x^2), x in R) >= 0",
            waves(),
            "weight",
        ),
        (floor(">= 0", target="tanh(x)"), waves(), "piecewise polynomial"),
        (floor(">= 0", target="1/(1 + sgn(x)*sgn(-x) - 2)"), waves(), "division by zero"),
        (normal(">= 0.52194"), steps(), "the witness gives 0.52193"),
        (normal(">= 0"), steps(ends="[0, 0, 1]"), "the ends must increase"),
        (floor(">= 0", law="normal"), steps(), "for one degree d"),
        (sup_floor(">= 0").replace("poly", "poly(2)"), steps(), "an E or an integral"),
        (normal(">= 0"), steps(fixed="[]"), "fixed must name"),
        (normal(">= 0"), steps(fixed="[4]"), "fixed must name"),
        (normal(">= 0"), steps(fixed="[-1]"), "fixed must name"),
        (normal(">= 0", 3), steps(), "3 free levels cannot cancel"),
        (normal(">= 0"), steps(ends="[1, 1 + 1e-30, 2]"), "cannot be found with 64 bits"),
        (floor(">= 0.50001"), waves(), "the witness gives 0.50000"),
        (floor(">= 0"), waves(cuts="[0]"), "cuts, from 0, must increase"),
        (floor(">= 0"), waves(cuts="[2, 1]"), "cuts, from 0, must increase"),
        (floor(">= 0"), waves(real="[0, 1]"), "equally long"),
        (floor(">= 0"), waves(left="[-1/2]"), "at least 0"),
        (floor(">= 0"), waves(real="[]", imaginary="[]", right="[]", left="[]"), "must be a wave"),
        (floor(">= 0"), waves(mirror=2), "mirror must be"),
        (floor(">= 0"), waves(imaginary="[0]"), "no finite enclosure"),
        (sup_floor(">= 0"), waves(right="[1]"), "every decay must be positive"),
        (floor("> 1/2"), waves(), "the witness gives 0.5"),
        (normal("> 1", 0), steps(ends="[0]", fixed="[1]"), "the witness gives"),
        (normal(">= 0"), steps(fixed="[0, 4]"), "fixed must name"),
        (floor(">= 0", target="sgn(x) - sgn(x - 1)/2"), "oscillation {}", "one jump at the centre"),
        (on_space(">= 0"), "oscillation {}", "one variable first"),
        (dense_on_space("exp(-norm(x)^0.9)"), "dense {}", "exponent of at least 1"),
        (dense_on_space("exp(-abs(x[1]))"), "dense {}", "only norm(x)"),
        (dense_on_space("exp(-abs(norm(x) - 1))"), "dense {}", "the weight must be"),
        (dense(law="exppower(1/2)^2").replace("sgn(x)", "sgn(x[1])"), "dense {}", "weight must be"),
        ("forall q in poly: integral(abs(q(x) - sgn(x)), x in R) >= 0", waves(), "the weight must"),
        (floor("> 1/2"), "oscillation {}", "the witness gives 0.5"),
        (floor(">= 0", target="sgn(x - 1)"), "oscillation {}", "one jump at the centre"),
        (floor(">= 0", target="abs(x)"), "oscillation {}", "one jump at the centre"),
        (sup_floor(">= 0", "sgn(x)"), "oscillation {}", "an E or an integral"),
        (floor("> 0", target="x"), "nonnegative_error {}", "the witness gives 0"),
        (floor("> 0", target="sgn(x)^2"), "nonnegative_error {}", "the witness gives 0"),
        (floor(">= 1e-99"), "nonnegative_error {}", "the witness gives 0"),
        (floor(">= 1", law="laplace"), "dense {}", "at any degree"),
        (dense(space="poly(99)"), "dense {}", "at any degree"),
        (dense(law="exppower(0.999)"), "dense {}", "exponent of at least 1"),
        (dense("<= 0"), "dense {}", "must be positive"),
        (dense_sup("sgn(x)"), "dense {}", "jumps at 0"),
        (dense_sup("sgn(x - 1) - sgn(1 - x)*-1"), "dense {}", "jumps at 1"),
    ],
)
def test_rejects(claim, proof, reason):
    with pytest.raises(Rejected, match=re.escape(reason)):
        check(claim, proof)


@pytest.mark.parametrize(
    "law", ["laplace", "exppower(1.001)", "normal", "exppower(4)", "exppower(9/2)"]
)
@pytest.mark.parametrize("proof", [waves(), "oscillation {}"])
def test_no_floor_for_every_degree_from_one_on(law, proof):
    with pytest.raises(Rejected, match="exponent below 1"):
        check(floor(">= 1e-9", law=law), proof)


@pytest.mark.parametrize(
    "claim",
    [
        "forall q in poly: E[abs(q(x) - sgn(x)), x ~ exppower(1/2)] <= 1/2",
        "exists q in poly: E[abs(q(x) - sgn(x)), x ~ exppower(1/2)] >= 1/2",
        "forall q in poly: -E[abs(q(x) - sgn(x)), x ~ exppower(1/2)] >= 1/2",
        "forall q in poly: E[-abs(q(x) - sgn(x)), x ~ exppower(1/2)] >= 1/2",
        "forall q in poly: E[q(x) - sgn(x), x ~ exppower(1/2)] >= 1/2",
        "forall q in poly: E[abs(q(x) - sgn(x))^2, x ~ exppower(1/2)] >= 1/2",
        "forall q in poly: E[abs(q(abs(x)) - sgn(x)), x ~ exppower(1/2)] >= 1/2",
        "forall q in poly: E[abs(q(x)*sgn(x) - sgn(x)), x ~ exppower(1/2)] >= 1/2",
        "forall q in poly: E[abs(q(x) - sgn(x)*q(1)), x ~ exppower(1/2)] >= 1/2",
        "forall q in poly: E[abs(q(x) - sgn(x))*q(0), x ~ exppower(1/2)] >= 1/2",
        "forall q in poly: E[abs(0*q(x) - sgn(x)), x ~ exppower(1/2)] >= 1/2",
        "forall q in poly: E[abs(q(x) - sgn(x)), x ~ exppower(1/2)] >= q(0)",
        "forall q in poly: E[1/abs(q(x) - sgn(x)), x ~ exppower(1/2)] >= 1/2",
        "forall q in poly: E[abs(q(x) - sgn(x)), x ~ binom(4, 1/2)] >= 1/2",
        "forall q in poly: integral(abs(q(x) - sgn(x))*exp(-abs(x)^(1/2)), x in [0, inf)) >= 1/2",
    ],
)
def test_other_shapes_are_not_misread(claim):
    with pytest.raises(Rejected, match=r"expected|weight must be"):
        check(claim, "oscillation {}")


@pytest.mark.parametrize(
    ("body", "value"),
    [
        ("abs(sgn(x) - q(x))", "1/2"),
        ("abs(2*q(x) - sgn(x))", "1/2"),
        ("abs(-3*(q(x) + sgn(x)))", "3/2"),
        ("abs((q(x) - sgn(x))/-4)", "1/8"),
        ("5*abs(q(x)/7 - (1 + sgn(3*x))/2 + x)", "5/4"),
    ],
)
def test_constants_are_accounted_for(body, value):
    claim = f"forall q in poly: E[{body}, x ~ exppower(1/2)]"
    check(f"{claim} >= {value}", "oscillation {}")
    with pytest.raises(Rejected, match="the witness gives"):
        check(f"{claim} > {value}", "oscillation {}")


@pytest.mark.parametrize("proof", [steps(bits=10**9), steps(ends=str(list(range(3000))))])
def test_sizes_are_limited(proof):
    with pytest.raises(LimitReached):
        check(normal(">= 0"), proof)


@pytest.mark.parametrize("index", ["pi", "3/2", "0", "4"])
def test_an_index_is_a_whole_number_up_to_the_dimension(index):
    claim = f"forall q in poly: E[abs(q(x) - sgn(x[{index}])), x ~ normal^3] >= 0"
    with pytest.raises(Rejected, match="an index must be"):
        read(parse_claim(claim))


def test_the_polynomial_is_not_the_variable():
    distance = read(parse_claim(floor(">= 0", target="1")))
    with pytest.raises(Rejected, match="expected"):
        read(distance._replace(polynomial=distance.variable).claim())


@pytest.mark.parametrize("bits", range(6, 30))
def test_wide_balls_never_overshoot(bits):
    with pytest.raises(Rejected):
        check(floor("> 2^(-3/2)", law="exppower(2/3)"), waves(bits=bits))
    with pytest.raises(Rejected):
        check(floor("> 1/e", "poly(0)", "laplace", "sgn(x - 1)"), steps(ends="[0]", bits=bits))
