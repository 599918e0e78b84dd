import pytest

from polycert_checker.errors import Rejected, Undecided
from polycert_checker.fields import Fields
from polycert_checker.files import check_text
from polycert_checker.forms import sets
from polycert_checker.formulas import same_meaning
from polycert_checker.kernel import Context
from polycert_checker.limits import Limits, metered
from polycert_checker.rules import logic
from polycert_grammar.parser import parse_claim, parse_expression
from polycert_grammar.tree import HOLE, Bind, Name, Step, bound_names, op
from support import check

BY = "by = compare {}"


@pytest.mark.parametrize(
    ("claim", "proof"),
    [
        ("1 < 2 <= 2", "both { parts = [compare {}, compare {}] }"),
        ("not (2 < 1 or 3 < 1)", "both { parts = [compare {}, compare {}] }"),
        ("2 < 1 or 1 < 2", f"either {{ part = 2, {BY} }}"),
        ("exists x in [0, 1] union 5..9: x > 6", f"witness {{ value = 7, {BY} }}"),
        ("forall x in [0, pi]: sin(x) > 0", f"not witness {{ value = pi, {BY} }}"),
    ],
)
def test_accepts(claim, proof):
    check(claim, proof)
    with pytest.raises(Rejected):
        check(f"not ({claim})", proof)


@pytest.mark.parametrize(
    ("claim", "proof", "reason"),
    [
        ("1 < 2", "magic {}", "no rule named magic"),
        ("1 < 2", "compare { extra = 1 }", "extra does not belong"),
        ("1 < 2 < 3", "both {}", "parts is missing"),
        ("1 < 2 < 3", "both { parts = 1 }", "must be a list"),
        ("1 < 2 < 3", "both { parts = [1, 2] }", "must be a step"),
        ("1 < 2 < 3", "both { parts = [a {}, a {}, a {}] }", "2 parts, but the proof has 3"),
        ("1 < 2 < 1", "both { parts = [] }", "2 parts, but the proof has 0"),
        ("1 < 2 < 1", "both { parts = [compare {}] }", "2 parts, but the proof has 1"),
        ("1 < 2 < 1", "both { parts = [compare {}, compare {}] }", "side claim 2 < 1"),
        ("1 < 2 or 1 < 2", "both { parts = [compare {}, compare {}] }", "joined by `and`"),
        ("1 < 2 and 2 < 1", f"either {{ part = 1, {BY} }}", "joined by `or`"),
        ("2 < 1 or 1 < 2", f"either {{ part = 0, {BY} }}", "from 1 to 2"),
        ("2 < 1 or 1 < 2", f"either {{ part = 3, {BY} }}", "from 1 to 2"),
        ("2 < 1 or 1 < 2", f"either {{ part = pi, {BY} }}", "must be rational"),
        ("2 < 1 or 1 < 2", f"either {{ part = [2], {BY} }}", "must be an expression"),
        ("2 < 1 or 1 < 2", f"either {{ part = 1.5, {BY} }}", "must be an integer"),
        ("2 < 1 or 1 < 2", f"either {{ part = 1, {BY} }}", "side claim 2 < 1"),
        ("1/0 < 1 or 1 < 2", f"either {{ part = 2, {BY} }}", "1/0 is undefined"),
        ("1 < 2 or sup(x, x in [0, 1]) < 1/0", f"either {{ part = 1, {BY} }}", "1/0 is undefined"),
        ("1 < 2 or sup(x, x in R) < sum(1/j, j in 0..1)", f"either {{ part = 1, {BY} }}", "j != 0"),
        ("exists x in R union [1/0, 2]: x > 0", f"witness {{ value = 1, {BY} }}", "is undefined"),
        ("1 < 2 or log(0) < 1", f"either {{ part = 1, {BY} }}", "needs 0 > 0"),
        ("forall x in [0, 1]: x > 0", f"witness {{ value = 1, {BY} }}", "start with `exists`"),
        ("forall q in poly(1): 1 > 0", f"witness {{ value = 1, {BY} }}", "start with `exists`"),
        ("exists x in [0, 1): x >= 1", f"witness {{ value = 1, {BY} }}", "is not in"),
        ("exists x in (0, 1]: x <= 0", f"witness {{ value = 0, {BY} }}", "is not in"),
        ("exists x in 0..1: 2*x == 1", f"witness {{ value = 1/2, {BY} }}", "is not in"),
        ("exists x in R: 0 < 1", f"witness {{ value = 1/0, {BY} }}", "division by zero"),
        ("exists x in R: 0 < 1", f"witness {{ value = y, {BY} }}", "uses y"),
        ("exists x in R: x/x > 0", f"witness {{ value = 0, {BY} }}", "division by zero"),
        ("exists x in R: x > 1", f"witness {{ value = 0, {BY} }}", "side claim 0 > 1"),
        ("exists q in poly(1): 0 < 1", f"witness {{ value = 0, {BY} }}", "must range over"),
    ],
)
def test_rejects(claim, proof, reason):
    with pytest.raises(Rejected, match=reason):
        check(claim, proof)


@pytest.mark.parametrize(
    ("first", "second", "reason"),
    [
        ("1 < 2 proof compare {}", "2 > 1 proof cite { claim = a }", None),
        ("1 < 2 proof compare {}", "1 < 0 proof cite { claim = a }", "states something else"),
        ("1 < 2 proof compare {}", "1 < 2 proof cite { claim = 1 }", "name of a claim"),
        ("1 < 2 proof compare {}", "1 < 0 proof cite { claim = b }", "not a verified claim"),
        ("1 < 0", "1 < 0 proof cite { claim = a }", "not a verified claim"),
        ("1 < 0 proof compare {}", "1 < 0 proof cite { claim = a }", "not a verified claim"),
        ("1 < 0 proof not compare {}", "1 < 0 proof cite { claim = a }", "not a verified claim"),
        ("1 < 0 proof cite { claim = b }", "1 < 0 proof cite { claim = a }", "not a verified"),
    ],
)
def test_only_an_earlier_verified_claim_can_be_cited(first, second, reason):
    verdict = check_text(f"polycert 1 claim a: {first} claim b: {second}")[1]
    assert verdict.status == ("rejected" if reason else "verified")
    assert (reason or "") in verdict.detail


@pytest.mark.parametrize(
    ("first", "second", "same"),
    [
        ("forall x in R: x <= 1/2", "forall y in R: 0.5 >= y", True),
        ("not exists x in R: x > 0", "forall x in R: x <= 0", True),
        ("forall x in R: x <= 1", "forall x in R: x < 1", False),
        ("forall x in R: x <= 1", "exists x in R: x <= 1", False),
        ("forall x in [0, 1]: x <= 1", "forall x in [0, 1): x <= 1", False),
        ("forall x in [0, 1]: x <= 1", "forall x in 0..1: x <= 1", False),
        ("forall x in R: exists y in R: x < y", "forall y in R: exists x in R: x < y", False),
        ("0*(1/0) < 1", "0 < 1", False),
    ],
)
def test_same_meaning(first, second, same):
    assert same_meaning(parse_claim(first), parse_claim(second)) == same


def test_a_rule_never_sees_one_name_for_two_variables(monkeypatch):
    total = parse_expression("sum(x, x in 1..2)")
    monkeypatch.setattr(logic, "both", lambda claim, *_: bound_names(claim))
    claim = Bind("forall", "x", op("[]", 0, 1), op("<", total, 4))
    assert Context().establish(claim, Step("both", {})) == ["x", "x_"]
    assert bound_names(Fields({"f": total}).expression("f", "x")) == ["x_"]


def test_a_side_claim_is_held_to_the_limit_on_expansion():
    claim, value = f"exists x in R: {'x + ' * 40}1 > 0", f"{'1 + ' * 40}1"
    text = f"polycert 1 claim a: {claim} proof witness {{ value = {value}, {BY} }}"
    assert check_text(text)[0].status == "verified"
    [verdict] = check_text(text, Limits(expansion=1000))
    assert (verdict.name, "--max-expansion" in verdict.detail) == ("a", True)


@pytest.mark.parametrize("unknown", [Name("x"), HOLE])
def test_no_rule_runs_on_an_open_claim(unknown):
    with pytest.raises(Rejected, match="free variable or a"):
        Context().establish(op("<", unknown, 1), Step("compare", {}))


def test_only_the_innermost_side_claim_is_named():
    inner = "both { parts = [compare {}, compare {}] }"
    with pytest.raises(Rejected) as failure:
        check("exists x in R: 0 < x < 1", f"witness {{ value = 2, by = {inner} }}")
    assert str(failure.value).endswith("; in the side claim 2 < 1")


def test_a_point_too_near_an_end_is_not_said_to_be_outside():
    domain = parse_claim("exists x in [0, pi] union [4, 5]: x > 0").domain
    with metered(Limits(precision=64)), pytest.raises(Undecided):
        sets.contains(domain, parse_expression("3.14159265358979323846264338327950288"))


def test_a_field_that_the_rule_never_reads_is_rejected():
    with pytest.raises(Rejected, match="the field hint does not belong"):
        check("1 < 2", "compare { hint = 1 }")


def test_a_witness_in_one_piece_does_not_excuse_an_undefined_sup_as_the_end_of_another():
    claim = "exists x in [0, 1] union [2, sup(1/t, t in [0, 1])]: x >= 0"
    with pytest.raises(Rejected, match=r"witness: 1/t needs"):
        check(claim, f"witness {{ value = 0, {BY} }}")
