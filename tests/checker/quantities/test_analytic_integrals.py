"""FLINT's integrator behind `tolerance`, and the method `antiderivative`."""

import mpmath as mp
import pytest

from polycert.search import step
from polycert_checker import limits
from polycert_checker.errors import LimitReached, Rejected
from polycert_checker.files import check_text
from polycert_checker.kernel import Context
from polycert_checker.numbers.functions import TABLE
from polycert_checker.rules.quantities.comparison import measure
from polycert_grammar.parser import parse_expression
from polycert_grammar.tree import FUNCTIONS
from support import check, filled, holds, proof_of

LIBRARY = "bits = 92, order = 0, terms = 0, tolerance = 60, singular = [], cuts = []"


def by_library(claim):
    return check(claim, f"enclosures {{ each = [quadrature {{ {LIBRARY} }}] }}")


# Each has a cut, a pole or a kink near its path, where a careless integrand gives a wrong ball.
INTEGRALS = [
    ("sqrt(x)", mp.sqrt, [1, 4]),
    ("x^(1/3) + 2^x + x^x", lambda x: mp.cbrt(x) + 2**x + x**x, [0.125, 4]),
    ("log(x) + log2(x) + xlogy(x, x)", lambda x: mp.log(x) * (1 + x) + mp.log(x, 2), [0.125, 9]),
    ("atan(9*x)", lambda x: mp.atan(9 * x), [-1, 0, 2]),
    ("asin(x) + 2*acos(x)", lambda x: mp.asin(x) + 2 * mp.acos(x), [-0.875, 0.9375]),
    ("lgamma(x) + digamma(x)", lambda x: mp.loggamma(x) + mp.digamma(x), [0.125, 9]),
    ("lambertw(x)", mp.lambertw, [-0.25, 9]),
    ("gamma(x) + factorial(x - 1)", lambda x: 2 * mp.gamma(x), [-0.875, -0.125]),
    ("binomial(9, x)", lambda x: mp.binomial(9, x), [0, 9]),
    ("tan(x) + tanh(9*x)", lambda x: mp.tan(x) + mp.tanh(9 * x), [-1, 0, 1.5]),
    ("erf(x) + 2*erfc(x) + sinh(x)", lambda x: 2 - mp.erf(x) + mp.sinh(x), [-1, 3]),
    ("x/cosh(9*x) + cos(x)^-2", lambda x: x * mp.sech(9 * x) + mp.sec(x) ** 2, [-1, 0, 1.5]),
    ("abs(x^2 - 2)", lambda x: abs(x * x - 2), [0, mp.sqrt(2), 2]),
    ("floor(x^2) + ceil(x^2)", lambda x: 2 * mp.floor(x * x) + 1, [0.5, 1, 1.25]),
    ("min(x^2, x^3, 2) + max(x^2, 1)", lambda x: min(x * x, x**3) + max(x * x, 1), [0, 1, 1.25]),
    ("sgn(x^2 - 1) + 1", lambda x: mp.sign(x * x - 1) + 1, [0, 1, 3]),
    # These reach the edge of a domain, where only intervals show that they are defined.
    ("sqrt(1 - x^2) + asin(x)", lambda x: mp.sqrt(1 - x * x) + mp.asin(x), [0, 1]),
    ("abs(x^2 - 2)^(1/3)", lambda x: mp.cbrt(abs(x * x - 2)), [0, mp.sqrt(2), 2]),
    ("x^(10^30 + 1) + 1", lambda x: 1, [-0.5, -0.25]),
]


@pytest.mark.parametrize(("body", "integrand", "points"), INTEGRALS)
def test_the_range_holds_mpmaths_value(body, integrand, points):
    value = mp.quad(integrand, points)
    quantity = f"integral({body}, x in [{points[0]}, {points[-1]}])"
    claim = f"abs({quantity} - {mp.nstr(value, 15)}) <= {{}}"
    assert by_library(claim.format("1e-11"))
    with pytest.raises(Rejected, match="does not show"):
        by_library(f"{quantity} <= {mp.nstr(value - 1e-9, 15)}")


def test_the_sign_of_zero_is_one():
    assert by_library("integral(sgn(0*sin(x)), x in [0, 3]) > 2.99")


def test_every_function_is_continued_or_piecewise():
    for function in map(TABLE.get, FUNCTIONS):
        assert function.is_piecewise or any(
            (function.analytic_where, function.definition, function.rewriting)
        )


@pytest.mark.parametrize(
    "body",
    ["sqrt(x)", "0*log(x) + 1", "x^(1/2)", "asin(x)", "lgamma(x)", "lambertw(x)", "1/(x + 1.6)"],
)
def test_the_complex_plane_hides_no_undefined_integrand(body):
    with pytest.raises(Rejected, match="no finite enclosure"):
        by_library(f"integral({body}, x in [-1.9, -1.1]) <= 99")
    assert by_library(f"integral({body}, x in [0.1, 0.9]) <= 99")


def test_evaluations_count_as_work():
    text = "polycert 1\nclaim a: integral(sin(x + exp(x)), x in [0, 8]) <= 1\nproof enclosures "
    text += f"{{ each = [quadrature {{ {LIBRARY} }}] }}"
    assert check_text(text)[0].status == "verified"
    assert check_text(text, limits.Limits(work=5000))[0].status == "limit"
    with pytest.raises(LimitReached):
        check("integral(x, x in [0, 1]) <= 1", text.split("proof ")[1].replace("60", "10^30"))


def test_an_integral_that_cancels_keeps_its_digits():
    quantity = "integral(sin(x) + 1e-60, x in [-1, 1])"
    assert filled(f"{quantity} <= ?") == ("2e-60", ["it", "it_sharp"])


@pytest.mark.parametrize(
    ("quantity", "value"),
    [
        ("integral(x^3*log(x)^2, x in (0, 1])", "1/32"),
        ("integral(sin(t), t in [0, pi])", "2"),
        ("integral(1/x^2, x in [1, inf))", "1"),
        ("integral(1/(1 + x^2), x in R)", "pi"),
        ("integral(x*exp(x), x in [-1, 2])", "e^2 + 2/e"),
        ("integral(1/sqrt(x), x in (0, 4])", "4"),
        ("integral(1/(1 - x), x in [0, 1/2])", "log(2)"),
        ("integral(1/(x^2 - 1), x in (-inf, -2])", "log(3)/2"),
    ],
)
def test_an_antiderivative_decides_a_tie(quantity, value):
    assert holds(f"{quantity} == {value}")
    assert not holds(f"{quantity} < {value}")


def by_antiderivative(quantity="1/x^2, x in [1, 2]", value="1/2", **changes):
    fields = {"primitive": "-1/x", "slope": "sign_table {}", "limits": "[-1, -1/2]"}
    fields |= {"starts": "[5/4, 7/4]", "length": 2, "singular": "[]", "cuts": "[]"}
    fields |= {"bits": 64, "order": 4, "terms": 2, **changes}
    typed = ", ".join(f"{key} = {each}" for key, each in fields.items())
    proof = f"enclosures {{ each = [antiderivative {{ {typed} }}] }}"
    return check(f"integral({quantity}) == {value}", proof)


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"quantity": "1/x^2, x in [1, 2] union [3, 4]"}, "one interval"),
        ({"quantity": "1/x^2, x in (0, 1/2]", "singular": "[0]"}, "not finite"),
        ({"primitive": "-2/x", "limits": "[-2, -1]", "value": "1"}, "is false at"),
        ({"primitive": "-1/x + 0/(2*x - 3)"}, "undefined at"),
        ({"primitive": "-1/x + sgn(2*x - 3)"}, "no derivative"),
        ({"limits": "[-1]"}, "for each end"),
        ({"limits": "[-1, -1/2, 0]"}, "for each end|must list 2"),
        ({"starts": "[5/4, 7/4, 7/4]"}, "for each end|must list 2"),
        ({"starts": "[1, 7/4]"}, "must lie in the set"),
        ({"starts": "[5/4]"}, "for each end"),
        ({"limits": "[-1, 0]", "value": "1"}, "enclosures: "),
        ({"limits": "[0, -1/2]", "value": "-1/2"}, "enclosures: "),
        ({"starts": "[3/4, 7/4]"}, "must lie in the set"),
    ],
)
def test_each_condition_of_antiderivative(changes, reason):
    assert by_antiderivative()
    with pytest.raises(Rejected, match=reason):
        by_antiderivative(**changes)


@pytest.mark.parametrize(
    ("body", "bad", "good"),
    [
        ("sqrt(1 - x^2)", "[0, 1 + 1e-40]", "[0, 1]"),
        ("sqrt(x - 1/3)", "[1/3 - 1e-40, 1]", "[1/3, 1]"),
        ("sqrt(abs(x^2 - 2) - 1e-40)", "[1, 2]", "[1.5, 2]"),
        ("log(abs(x^2 - 2))", "[1, 2]", "[1.5, 2]"),
        ("(1/(x^2 - 2))^0", "[1, 2]", "[1.5, 2]"),
        ("sgn(1/(x^2 - 2)) + sqrt(x - 1)", "[1, 2]", "[1.5, 2]"),
    ],
)
def test_the_smallest_undefined_stretch_is_refused(body, bad, good):
    with pytest.raises(Rejected, match="no finite enclosure"):
        by_library(f"integral({body}, x in {bad}) <= 99")
    assert by_library(f"integral({body}, x in {good}) <= 99")


def test_a_recalled_integral_costs_the_same_work():
    quantity = parse_expression("integral(cos(x^2), x in [0, 31])")
    sizes = {"bits": 92, "order": 0, "terms": 0, "tolerance": 60}
    method = step("quadrature", **sizes, singular=[], cuts=[])

    def work(allowed, times):
        with limits.metered(limits.Limits(work=allowed)):
            for _ in range(times):
                measure(quantity, method, Context())
            return limits.spent()

    once = work(10**8, 1)
    assert once > 5000
    assert work(10**8, 1) == once == work(once, 1)
    assert work(10**8, 3) == 3 * once
    with pytest.raises(LimitReached):
        work(2 * once - 1, 2)


def test_a_recalled_integral_is_of_the_same_integrand_set_and_fields():
    assert by_library("integral(exp(x), x in [0, 1]) <= 1.72")
    for quantity in "exp(2*x), x in [0, 1]", "exp(x), x in [0, 2]", "exp(x), x in [-1, 1]":
        with pytest.raises(Rejected, match="does not show"):
            by_library(f"integral({quantity}) <= 1.72")
    rough = LIBRARY.replace("tolerance = 60", "tolerance = -9")
    with pytest.raises(Rejected, match="does not show"):
        check(
            "integral(exp(x), x in [0, 1]) <= 1.72",
            f"enclosures {{ each = [quadrature {{ {rough} }}] }}",
        )


@pytest.mark.parametrize(
    ("quantity", "value", "by_flint"),
    [
        ("sin(x)/x, x in [-3, 5]", mp.si(3) + mp.si(5), True),
        ("log(abs(cos(x))), x in [0, 2*pi]", -2 * mp.pi * mp.log(2), True),
        ("log(x)*exp(-x), x in (0, inf)", -mp.euler, True),
        ("exp(-x)/x, x in [200, inf)", mp.e1(200), True),
        ("exp(-x/1000)*cos(x), x in [0, inf)", mp.mpf(1000) / 1000001, True),
        (
            "x^3/(x - sin(x)), x in (0, 1]",
            mp.quad(lambda x: 6 / mp.hyp1f2(1, 2, 2.5, -x * x / 4), [0, 1]),
            False,
        ),
    ],
)
def test_flint_integrates_between_singular_points(quantity, value, by_flint):
    claim = f"abs(integral({quantity})/({mp.nstr(value, 15)}) - 1) <= 1e-11"
    assert holds(claim)
    assert ("tolerance" in proof_of(claim)) == by_flint
