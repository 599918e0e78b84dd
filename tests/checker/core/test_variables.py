"""Lists of variables, hypotheses, and rules that work under them."""

import pytest

from polycert.latex import latex
from polycert_checker import limits
from polycert_checker.errors import Rejected
from polycert_checker.files import check_text
from polycert_checker.forms import definedness, scopes
from polycert_checker.formulas import negate
from polycert_checker.kernel import under_variables
from polycert_grammar.errors import Malformed
from polycert_grammar.parser import parse_claim
from polycert_grammar.printer import show
from polycert_grammar.tree import fresh_name, op
from support import check

FIRST = "either { part = 1, by = compare {} }"
BOTH = "both { parts = [compare {}, compare {}] }"


@pytest.mark.parametrize(
    ("typed", "printed"),
    [
        ("forall n in 1..9: forall j in 0..n: j <= n", "forall n in 1..9, j in 0..n: j <= n"),
        ("forall a > 0, b ≤ a: b <= a", "forall a in (0, inf), b in (-inf, a]: b <= a"),
        ("exists a >= 0, b < 1: b <= a", "exists a in [0, inf), b in (-inf, 1): b <= a"),
        ("forall 0 < p <= 1: p > 0", "forall p in (0, 1]: p > 0"),
        ("forall x, y in R, z > y: x < z", "forall x in R, y in R, z in (y, inf): x < z"),
        ("forall x in R where x > 1, x < 2: x > 0", "forall x in R where x > 1 and x < 2: x > 0"),
        ("exists x in R where x > 1 or x < 0: x > 0", "exists x in R where x > 1 or x < 0: x > 0"),
        (
            "forall where in R where where > 1: where > 0",
            "forall where_ in R where where_ > 1: where_ > 0",
        ),
        (
            "forall d in 0..3, q in poly(d): q(0) > 0",
            "forall d in 0..3: forall q in poly(d): q(0) > 0",
        ),
    ],
)
def test_a_list_of_variables_is_nested_quantifiers(typed, printed):
    assert show(parse_claim(typed)) == printed
    assert show(parse_claim(printed)) == printed
    assert latex(parse_claim(typed)).count("where }") == printed.count(" where ")


@pytest.mark.parametrize(
    ("typed", "reason"),
    [
        ("forall x: x > 0", "a variable and its range"),
        ("forall x in R, y: x > 0", "a variable and its range"),
        ("forall x != 0: x > 0", "a variable and its range"),
        ("forall x in R, x in R: x > 0", "already defined"),
        ("forall x in [0, y], y in R: x > 0", "not defined"),
        ("forall x in R where (exists y in R: y > x): x > 0", "no quantifier"),
        ("sum(j, j > 0) > 0", "a variable and its range"),
    ],
)
def test_a_malformed_list_is_refused(typed, reason):
    with pytest.raises(Malformed, match=reason):
        parse_claim(typed)


def test_negation_leaves_the_hypothesis_alone():
    claim = parse_claim("forall x in R where not x < 1: x > 2")
    assert show(negate(claim)) == "exists x in R where x >= 1: x <= 2"
    assert show(negate(negate(claim))) == "forall x in R where x >= 1: x > 2"


def test_closing_a_scope_undoes_opening_it():
    claim = parse_claim("forall x > 0 where x < 3: forall y in 0..x: forall q in poly: q(x) > y")
    scope, body = scopes.opened(claim)
    assert ([each.name for each in scope], body.variable) == (["x", "y"], "q")
    assert scopes.close(scope, body) == claim


def test_a_counterexample_must_meet_the_hypothesis():
    claim = "forall x in R where x > 1: x > 2"
    assert check(claim, f"not witness {{ value = 2, by = {BOTH} }}")
    with pytest.raises(Rejected, match="side claim 1 > 1"):
        check(claim, f"not witness {{ value = 1, by = {BOTH} }}")


@pytest.mark.parametrize(
    ("undefined", "defined"),
    [
        ("x in R where x >= 0: 1/x > 0", "x in R where x != 0: 1/x > 0"),
        ("x in R where 1/x > 0: x > 0", "x > 0 where 1/x > 0: x > 0"),
        ("x, y in R where x >= y: log(x - y) > 0", "x, y in R where y < x: log(x - y) > 0"),
        ("x in R where x > 0 or x < 0: log(x) > 0", "x in R where x > 0, x < 1: log(x) > 0"),
        ("n in 0..9, j in 0..n: log(n - j) > 0", "n in 0..9, j in 0..n: sqrt(n - j) > 0"),
        (
            "x in R: (exists y in R where x > 0: y > 0) and log(x) > 0",
            "x in R: (exists y in R where x > 0: y > log(x)) and x > 0",
        ),
    ],
)
def test_a_hypothesis_guards_its_own_body_alone(undefined, defined):
    with pytest.raises(Rejected, match="needs forall"):
        check(f"1 > 2 and (forall {undefined})", f"not {FIRST}")
    assert check(f"1 > 2 and (forall {defined})", f"not {FIRST}")


@pytest.fixture
def positive(monkeypatch):
    """`either` becomes a rule under variables that needs the left side to be positive."""

    def rule(claim, fields, scoped):
        scoped.need(op(">", claim.args[0], 0), f"the test, with {fresh_name('x', scoped.taken)},")

    monkeypatch.setattr("polycert_checker.rules.logic.either", under_variables(rule))


def verdict(claim, fields=""):
    return check_text(f"polycert 1\nclaim a: {claim}\nproof either {{ {fields} }}")[0]


def test_a_needed_condition_is_evident_decided_or_given(positive):
    assert verdict("forall x, y > 0: x*y > 0").status == "verified"
    assert verdict("sqrt(2)^2 - 2 + 1e-40 > 0").status == "verified"
    assert "which is false" in verdict("sqrt(2)^2 - 2 > 0").detail
    claim = "forall x > 0: x/(1 + x) - x/(2 + x) > 0"
    assert "with x_, needs forall x in (0, inf): x/" in verdict(claim).detail
    assert verdict(claim, "given = [sign_table {}]").status == "verified"


def needing(monkeypatch, condition):
    """Replace `either` by a rule that needs only this formula in x."""
    formula = parse_claim(f"forall x in R: {condition}").body
    rule = under_variables(lambda claim, fields, scoped: scoped.need(formula, "the test"))
    monkeypatch.setattr("polycert_checker.rules.logic.either", rule)


def test_a_needed_condition_must_be_defined(monkeypatch):
    needing(monkeypatch, "(1/x)^2 >= 0")
    assert "x != 0" in verdict("forall x >= 0: x >= 0").detail
    assert verdict("forall x > 0: x >= 0").status == "verified"


def test_one_true_part_settles_a_needed_condition_on_constants(monkeypatch):
    needing(monkeypatch, "pi < 3 or pi - pi == 0")
    assert verdict("1 > 0").status == "verified"


def test_a_claim_under_variables_is_judged_before_its_rule_runs(monkeypatch):
    needing(monkeypatch, "1 < 0")
    assert "x != 0" in verdict("forall x >= 0: 1/x > 0").detail
    assert "which is false" in verdict("forall x > 0: 1/x > 0").detail


def test_a_hypothesis_about_a_law_is_not_assumed():
    claim = "forall S ~ kwise(n = 4, k = 2): forall t in R where t > 0 and {} > t: 1/t > 0".format
    with limits.metered(limits.Limits()):
        assert not definedness.conditions(parse_claim(claim("1")))
        [owed] = definedness.conditions(parse_claim(claim("P[S > 1]")))
    assert show(owed.claim()) == "forall t in R: t != 0"


def test_hypotheses_need_a_point_that_meets_them(positive):
    claim = "forall x > 0 where x > 1: x > 0"
    example = f"witness {{{{ value = {{}}, by = {BOTH.replace('{', '{{').replace('}', '}}')} }}}}"
    assert verdict(claim).status == "unproved"
    assert "may be contradictory" in verdict(claim).detail
    assert verdict(claim, f"examples = [{example.format(2)}]").status == "verified"
    assert verdict(claim, f"examples = [{example.format(1)}]").status == "rejected"
    unasked = verdict("forall x > 0: x > 0", f"examples = [{example.format(2)}]")
    assert "no hypothesis needs" in unasked.detail


def test_a_dependent_set_needs_a_point_unless_it_is_never_empty(positive):
    assert verdict("forall n in 1..3, j in 1..n: n > 0").status == "verified"
    assert verdict("forall n in 1..3, j in 5..n: n > 0").status == "unproved"
