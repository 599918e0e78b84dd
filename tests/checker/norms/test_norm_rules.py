"""The statement, and the side conditions of every rule but `samples`."""

import pytest

from polycert_checker.errors import LimitReached, Rejected
from polycert_checker.files import check_text
from support import check, proof_of

POINTWISE = "pointwise { by = [compare {}] }"
BY_TABLE = "pointwise { by = [sign_table {}] }"
SIGNED = "pointwise { by = [sign_table {}], signs = [sign_table {}] }"


def sup(where, of="q(x)", weight=""):
    return f"sup(abs({of}){weight}, x in {where})"


def claim(left, constant, right, space="poly(4)"):
    return f"forall q in {space}: {left} <= {constant} * {right}"


def grid(constant, degree=4, left="[0, 24]", right="0..24"):
    return claim(sup(left), constant, sup(right), f"poly({degree})")


def reach(value):
    return f"chebyshev {{ reach = {value} }}"


def riesz(margin):
    return f"riesz {{ margin = {margin}, by = {POINTWISE} }}"


UNIT, SUM = sup("[0, 1]"), "sum(abs(q(x)), x in 0..3)"
AREA = "integral(abs(q(x)), x in [0, 2])"
SLOPE = sup("[0, 4]", "q'(x)")
SLIDING = sup("[0, 1]", weight="*exp(x - y)")
EXACT_AREA = proof_of("integral(1, x in [0, 2]) <= 2")
# Each holds with equality, or within a thousandth.
TIGHT = [
    (claim(UNIT, "1", sup("[0, 2]"), "poly"), POINTWISE),
    ("forall p in poly: 3 * sup(abs(p(t)), t in [0, 1]) >= 1 * abs(3*p(1))", POINTWISE),
    (f"forall q in poly: forall y in [0, 1]: q(y)/2 <= 1/2 * {UNIT}", POINTWISE),
    (claim("sup((-2)*q(x), x in [0, 1])", "2", UNIT), POINTWISE),
    (claim(sup("[0, sqrt(2)]"), "1", sup("[-1, 0]", "q(-sqrt(2)*x)")), POINTWISE),
    (claim(sup("0..1", "q(2*x)"), "1", SUM), POINTWISE),
    (claim(SUM, "4", sup("[0, 3]")), POINTWISE),
    (claim(AREA, "2", sup("[5, 6] union [0, 3]")), f"pointwise {{ by = [{EXACT_AREA}] }}"),
    (claim(AREA, "2", "integral(abs(q(2*x)), x in [0, 1])"), POINTWISE),
    (claim(sup("[0, 2]", weight="*x"), "2", sup("[0, 2]")), BY_TABLE),
    (claim("abs(q(1))", "8/3", "E[abs(q(x)), x ~ binom(3, 1/2)]"), POINTWISE),
    (claim("abs(q(1))", "9/4", "E[abs(q(x)), x ~ binom(3, 1/3)]"), POINTWISE),
    (claim("abs(q(2))", "97", sup("[-1, 1]")), reach(2)),
    (claim(SLOPE, "8", sup("[0, 4]")), reach(1)),
    (claim(SLOPE, "8", sup("[-2, 0]", "q(-2*x)")), reach(1)),
    (claim("abs(q'(2))", "26", sup("[-1, 1]", "q'(x)")), reach(2)),
    (grid("72/67"), "ehlich_zeller {}"),
    (grid("1.47"), riesz(0)),
]


@pytest.mark.parametrize(("statement", "proof"), TIGHT)
def test_accepts_a_constant_and_no_smaller_one(statement, proof):
    check(statement, proof)
    smaller = statement.replace("<= ", "<= 0.99 * ").replace(">= ", ">= 1.01 * ")
    with pytest.raises(Rejected, match=r"side claim|the rule gives"):
        check(smaller, proof)


@pytest.mark.parametrize(
    ("statement", "reason"),
    [
        (f"exists q in poly(4): {UNIT} <= {UNIT}", "supported form"),
        (f"forall q in poly(4): {UNIT} < 2*{UNIT}", "supported form"),
        (claim(UNIT, "1", UNIT, "poly(1/2)"), "degree"),
        (claim(UNIT, "(-1)", UNIT), "must be positive"),
        (claim(f"0*{UNIT}", "1", UNIT), "must be positive"),
        (claim(UNIT, "1", "sup(q(x), x in [0, 1])"), "needs abs"),
        (claim("integral(q(x), x in [0, 2])", "1", AREA), "needs abs"),
        (claim(sup("[0, 1]", "q(x) + 1"), "1", UNIT), "cannot read"),
        (claim(sup("[0, 1]", "q(x^2)"), "1", UNIT), "cannot read"),
        (claim(sup("[0, 1]", "q(0*x)"), "1", UNIT), "supported form"),
        (claim(sup("[0, 1]", "q(x + 0*log(-1))"), "1", UNIT), "undefined"),
        (claim(sup("[0, q(0)]"), "1", UNIT), "supported form"),
        (claim("abs(q(q(0)))", "1", UNIT), "supported form"),
        (claim(sup("[0, 1]", "q(x + q(0))"), "1", UNIT), "supported form"),
        (claim("1", "1", UNIT), "cannot read 1"),
        (claim(sup("[0, 1]", weight="*abs(q(x))"), "1", UNIT), "cannot read"),
        (claim(f"{UNIT}/{UNIT}", "1", UNIT), "cannot read"),
        (claim(sup("[1, 0]"), "1", UNIT), "empty"),
        (claim("integral(abs(q(x)), x in 0..1)", "1", AREA), "integral over reals"),
        (claim(sup("0..3/2"), "1", sup("[0, 2]")), "integer ends"),
        (claim(sup("[log(-1), inf)"), "1", sup("R")), "undefined"),
        # The right side depends on y, which must not be mistaken for its own variable.
        (f"forall q in poly: forall y in [0, 1]: abs(q(y)) <= {SLIDING}", "factors that use y"),
    ],
)
def test_a_claim_that_is_no_comparison_is_refused(statement, reason):
    with pytest.raises(Rejected, match=reason):
        check(statement, POINTWISE)


@pytest.mark.parametrize(
    ("statement", "proof", "reason"),
    [
        (claim(SLOPE, "9", sup("[0, 4]")), POINTWISE, "both sides must measure"),
        (claim(UNIT, "9", AREA), POINTWISE, "bounds only an integral"),
        (claim(SUM, "9", AREA), POINTWISE, "bounds only an integral"),
        (claim(AREA, "9", SUM), POINTWISE, "bounds no integral"),
        (claim(sup("[0, 2]"), "9", UNIT), POINTWISE, "not inside"),
        (claim(sup("[-1, 1]"), "9", UNIT), POINTWISE, "not inside"),
        (claim(sup("[0, inf)"), "9", UNIT), POINTWISE, "not inside"),
        (claim(UNIT, "9", sup("(0, 1]")), POINTWISE, "not inside"),
        (claim(UNIT, "9", sup("[0, 1)")), POINTWISE, "not inside"),
        (claim(UNIT, "9", sup("0..1")), POINTWISE, "not inside"),
        (claim("abs(q(1/2))", "9", sup("0..1")), POINTWISE, "not inside"),
        (claim(sup("0..2", "q(x/2)"), "9", sup("0..1")), POINTWISE, "not inside"),
        (claim(sup("[-1, 2]", "q(-x)"), "9", sup("[-1, 2]")), POINTWISE, "not inside"),
        (claim(sup("[0, 1] union [3, 4]"), "9", UNIT), POINTWISE, "not inside"),
        (claim(UNIT, "1", UNIT), "pointwise { by = [] }", "must list 1, not 0"),
        (claim(UNIT, "1", UNIT), "pointwise { by = [compare {}, compare {}] }", "list 1, not 2"),
        (grid("2", left="[0, 1] union [2, 25]"), "ehlich_zeller {}", "too far"),
        (grid("99", 2, "[0, 2]", "0..2"), riesz(0), "less than pi|cannot be told"),
        (claim("integral(abs(q(x))*(x - 1), x in [0, 2])", "1", AREA), SIGNED, ">= 0"),
        (claim(sup("[0, 1]", weight="*(x/x)"), "1", UNIT), BY_TABLE, "undefined at x = 0"),
        (claim(UNIT, "1", sup("[0, 2]", weight="*(2 - x*x)")), SIGNED, ">= 0"),
        (claim("sup(q(x)*(x - 2), x in [0, 1])", "1", UNIT), BY_TABLE, "side claim"),
        (claim(SUM, "4", sup("[0, 3]", weight="/(1 + x)")), POINTWISE, "side claim"),
        (claim("abs(q(2))", "97", sup("[-1, 1]", weight="*(2 - x)")), reach(2), "without weights"),
        (claim(AREA, "97", sup("[0, 2]")), reach(1), "without weights"),
        (claim("abs(q(2))", "97", sup("-1..1")), reach(2), "one bounded interval"),
        (claim("abs(q(2))", "97", sup("[0, inf)")), reach(2), "one bounded interval"),
        (claim("abs(q(2))", "97", sup("(-inf, 0]")), reach(2), "one bounded interval"),
        (claim("abs(q'(1))", "97", "abs(q(1))"), reach(2), "one bounded interval"),
        (claim("abs(q(2))", "97", sup("[-1, 1] union [3, 4]")), reach(2), "one bounded interval"),
        (claim("abs(q(0))", "1/2", sup("[-1, 1]")), reach("1/2"), "at least 1"),
        (claim("abs(q(2.1))", "97", sup("[-1, 1]")), reach(2), "too far"),
        (claim("abs(q(-2.1))", "97", sup("[-1, 1]")), reach(2), "too far"),
        (claim("abs(q(0))", "97", SLOPE), reach(1), "q' on the left"),
        (claim("abs(q(2))", "97", sup("[-1, 1]"), "poly"), reach(2), "needs poly"),
        (claim(SLOPE, "99", sup("0..24")), "ehlich_zeller {}", "the same q"),
        (grid("2", right="[0, 24]"), "ehlich_zeller {}", "range of integers"),
        (grid("2", left="[0, 25]"), "ehlich_zeller {}", "too far"),
        (grid("99", 8), "ehlich_zeller {}", "less than 6"),
        (grid("99", 5, "[0, 10]", "0..10"), "ehlich_zeller {}", "less than 6"),
        (grid("2"), riesz(-1), "margin must be"),
        (grid("2"), riesz(12), "not inside"),
        (grid("99", 8), riesz(0), "less than pi"),
        (grid("2"), riesz(1), "not inside"),
    ],
)
def test_rejects(statement, proof, reason):
    with pytest.raises(Rejected, match=reason):
        check(statement, proof)


def test_chebyshev_at_a_huge_degree_is_a_limit():
    with pytest.raises(LimitReached):
        check(claim("abs(q(2))", "97", sup("[-1, 1]"), "poly(10^12)"), reach(2))


def last_verdict(lemma, lemma_proof, statement, proof):
    text = f"polycert 1\nclaim lemma: {lemma} proof {lemma_proof}\n"
    text += f"claim it: {statement} proof {proof}"
    return list(check_text(text))[-1]


def via(slope=1, shift=0, factor=1, name="lemma", before=POINTWISE, after=POINTWISE):
    fields = f"claim = {name}, slope = {slope}, shift = {shift}, factor = {factor}"
    return f"via {{ {fields}, before = {before}, after = {after} }}"


MARKOV = claim(SLOPE, "8", sup("[0, 4]")), reach(1)
HALVED = claim(sup("[1, 3]", "q'(x)"), "16", sup("[1, 3]"))
SCALAR = "forall t in [0, 1]: 1 + t >= 1", "sign_table {}"
WEIGHTED = claim(UNIT, "1", sup("[0, 1]", weight="*(1 + x)"))
ALIKE = "pointwise { by = [compare {}], signs = [sign_table {}] }"


@pytest.mark.parametrize(
    ("lemma", "statement", "proof", "reason"),
    [
        (MARKOV, HALVED, via("1/2", 1), None),
        (MARKOV, HALVED.replace("poly(4)", "poly(3)"), via("-1/2", 3), None),
        (SCALAR, WEIGHTED, via(after=ALIKE), None),
        (("forall t in [0, 1]: 1 + t <= 2", SCALAR[1]), WEIGHTED, via(after=ALIKE), "side claim"),
        (MARKOV, HALVED.replace("16", "15.9"), via("1/2", 1), "side claim"),
        (MARKOV, HALVED.replace("16", "8"), via("1/2", 1, "1/2"), "side claim"),
        (MARKOV, HALVED, via("1/2", 0), "not inside"),
        (MARKOV, HALVED.replace("poly(4)", "poly(5)"), via("1/2", 1), "only up to degree 4"),
        (MARKOV, HALVED.replace("poly(4)", "poly"), via("1/2", 1), "only up to degree 4"),
        (MARKOV, HALVED, via("1/2", 1, -1), "factor must be positive"),
        (MARKOV, HALVED, via("1/2", 1, 0), "factor must be positive"),
        (MARKOV, HALVED, via(0, 1), "slope must not be 0"),
        (MARKOV, HALVED, via("1/2", 1, name="it"), "not a verified claim"),
        ((MARKOV[0].replace("8", "7"), MARKOV[1]), HALVED, via("1/2", 1), "not a verified claim"),
    ],
)
def test_via(lemma, statement, proof, reason):
    verdict = last_verdict(*lemma, statement, proof)
    assert verdict.status == ("verified" if reason is None else "rejected")
    assert reason is None or reason in verdict.detail


def mass(at=3, value="1/8"):
    return f"point_mass {{ at = {at}, mass = {value}, by = {POINTWISE} }}"


def likely(comparison, quantifier="exists"):
    return f"{quantifier} S ~ kwise(n = 3, k = 2): {comparison}"


def test_point_mass():
    assert "1/8 at S = 3" in check(likely("P[S >= 3] >= 1/8"), mass())


@pytest.mark.parametrize(
    ("statement", "proof", "reason"),
    [
        (likely("P[S >= 3] >= 1/8", "forall"), mass(), "must start with"),
        (likely("P[S >= 3] <= 1/8"), mass(), "large probability"),
        (likely("P[S >= 3] >= 1/8"), mass(2), "in the event"),
        (likely("P[S >= 3] >= 1/8"), mass(4), "in the event"),
        (likely("P[S >= 3] > 1/8"), mass(), "not enough"),
        (likely("P[S >= 3] >= 0"), mass(value="0"), "not enough"),
        (likely("P[S >= 3] >= 1/2"), mass(value="1/2"), "side claim"),
    ],
)
def test_point_mass_rejects(statement, proof, reason):
    with pytest.raises(Rejected, match=reason):
        check(statement, proof)


def test_point_mass_names_a_point_of_thousands_of_digits():
    claim = "exists S ~ kwise(n = 10^5000, k = 1, p = 1): P[S >= 1] >= 1"
    assert "S = about 1e5000" in check(claim, mass("10^5000", "1"))
