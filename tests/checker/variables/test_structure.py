"""The rules `evident`, `split` and `instance`, and those of logic under variables."""

import pytest

from polycert_checker.errors import Rejected
from polycert_checker.files import check_text
from polycert_grammar.parser import HEADER
from support import check

EVIDENT = "evident {}"


def instance(lemma, at, then=""):
    return f"instance {{ lemma = ({lemma}), by = {EVIDENT}, at = [{at}], {then} }}"


def witness(value):
    return f"witness {{ value = {value}, by = {EVIDENT} }}"


def split(on):
    return f"split {{ on = ({on}), holds = {EVIDENT}, fails = {EVIDENT} }}"


ACCEPTED = [
    ("forall x in (0, 1) union [1, 2): exp(x - 2) < 1", EVIDENT),
    ("forall x in (0, 1): x - x^2 > 0", EVIDENT),
    ("forall a in [0, 1], x in [0, 1] union [a, 0]: x^2 >= 0", EVIDENT),
    ("exists x > 0 where x < 0 or sin(x) > 0: sin(x) <= 0", f"not {EVIDENT}"),
    ("forall x > 0, y > 0: x*y > 0", EVIDENT),
    ("forall x in R, y in R: x <= y or x > y", split("x <= y")),
    ("forall x > 0, y > 0: exp(x*y) >= 1", instance("forall t > 0: exp(t) >= 1", "x*y")),
    ("forall n in 1..9: 2*n >= 1", instance("forall k in 1..inf: k >= 1", "2*n")),
    ("forall x > 0, y > 0: y/x > 0", instance("forall x > 0, y > 0: x/y > 0", "y, x")),
    ("forall x > 0: exp(x) != 0", instance("forall t in R: exp(t) > 0", "x", f"then = {EVIDENT}")),
    ("forall x > 2: abs(x) > 0", instance("forall t in (-inf, 0) union (1, inf): abs(t) > 0", "x")),
    ("forall x > 0: exists y > 0: x*y > 0", witness("1/x")),
    ("forall x > 0: x > 0 and x >= 0", f"both {{ parts = [{EVIDENT}, {EVIDENT}] }}"),
    ("forall x > 0: x < 0 or x > 0", f"either {{ part = 2, by = {EVIDENT} }}"),
]
REFUSED = [
    ("forall x in (0, 1) union [1, 2]: exp(x - 2) < 1", EVIDENT, "not evident"),
    ("forall x in (0, 1]: x - x^2 > 0", EVIDENT, "not evident"),
    ("forall x in 0..1 union [2, 3]: x == floor(x)", EVIDENT, "not evident"),
    ("exists x in R where x < 0 or sin(x) > 0: sin(x) <= 0", f"not {EVIDENT}", "not evident"),
    ("forall x >= 0, y > 0: x*y > 0", EVIDENT, "not evident"),
    ("forall x in R: 1/x^2 >= 0", EVIDENT, "needs"),
    ("1 > 0", split("1 > 0"), "must start with `forall`"),
    ("forall x in R: x <= 0", split("x <= 0"), "not evident"),
    ("forall x in R: x > 0", split("x <= 0"), "not evident"),
    ("forall x in R: x^2 >= 0", split("log(x) > 0"), "needs"),
    ("forall x in R: x^2 >= 0", split("z > 0"), "not defined there"),
    ("forall x in R: x^2 >= 0", split("x"), "must be a formula"),
    ("forall x in R: x > 0", instance("forall t in R: t > 0", "x"), "not evident"),
    ("forall x in R: x >= x", instance("forall t >= x: t >= x", "x"), "not defined there"),
    ("forall x > 0: x > 0", instance("forall t > 0: t > 0", "x, x"), "at must list 1"),
    ("forall x > 0: x > 0", instance("forall t > 0: t > 0", "(x > 0)"), "must be an expression"),
    ("forall x in R: 1 > 0", instance("forall t in R: 1 > 0", "1/x"), "needs"),
    ("forall x >= 0: x > 0", instance("forall t > 0: t > 0", "x"), "a variable of the lemma"),
    ("forall x in [0, 2]: x <= 1", instance("forall t in [0, 1]: t <= 1", "x"), "a variable of"),
    ("forall x >= 1: x == floor(x)", instance("forall k in 1..inf: k == floor(k)", "x"), "floor"),
    ("forall x > 0, y > 0: y >= x", instance("forall x > 0, y >= x: y >= x", "x, y"), "a variable"),
    (
        "forall x > 0, y >= x: x >= y",
        instance("forall x > 0, y >= x: y >= x", "y, x"),
        "a variable",
    ),
    ("forall x in R: x > 1", instance("forall t in R where t > 1: t > 1", "x"), "a hypothesis"),
    ("forall x > 0: x > 1", instance("forall t > 0: t > 0", "x"), "something else"),
    ("forall x > 0: x > 1", instance("forall t > 0: t > 0", "x", f"then = {EVIDENT}"), "evident"),
    ("forall x in R: 1 > 0", instance("forall t in R: 1 > 0", "sup(z, z in R)"), "< inf"),
    ("forall x in R: x > 0", instance("forall t in (0, 1) union [1, inf): t > 0", "x"), " or "),
    ("1 > 0", instance("forall t in R: t^2 >= 0", "1", f"then = {EVIDENT}"), "must start with"),
    ("forall x in R: x > 0 and x^2 >= 0", f"both {{ parts = [{EVIDENT}, {EVIDENT}] }}", "evident"),
    ("forall x > 0: exists y in [0, 1]: y > 0", witness("x"), "needs .* x <= 1"),
    ("forall x > 0: exists y in 0..inf: y > 0", witness("x"), "needs .* floor"),
    ("forall x in R: exists y in R: 1 > 0", witness("1/x"), "needs .* x != 0"),
    ("forall x in R: exists y in R: 1 > 0", witness("sup(z, z in R)"), "< inf"),
    ("forall x > 0: exists y > 0: y < x", witness("x"), "not evident"),
    ("forall x in R: x > 0 or x < 0", f"either {{ part = 1, by = {EVIDENT} }}", "not evident"),
]


@pytest.mark.parametrize(("claim", "proof"), ACCEPTED)
def test_accepted(claim, proof):
    check(claim, proof)


@pytest.mark.parametrize(("claim", "proof", "reason"), REFUSED)
def test_refused(claim, proof, reason):
    with pytest.raises(Rejected, match=reason):
        check(claim, proof)


def test_a_condition_does_not_outlive_its_case():
    lemma, term = "forall t > 0: t != 0", "x^2 - x*y + y^2"
    fact = "combine { equals = (x - y)^2 + x*y }"
    holds = f"instance {{ lemma = ({lemma}), by = {EVIDENT}, at = [{term}], given = [{fact}] }}"
    fails = instance(lemma, term)
    with pytest.raises(Rejected, match=r"needs .* where x\*y <= 0"):
        check(
            f"forall x in R, y in R: {term} != 0",
            f"split {{ on = (x*y > 0), holds = {holds}, fails = {fails} }}",
        )


def test_a_binder_of_the_lemma_captures_no_term():
    lemma = "forall t in R: sum(t, j in 1..2) == 2*t"
    proof = f"instance {{ lemma = ({lemma}), by = combine {{}}, at = [j] }}"
    check("forall j in R: sum(j, k in 1..2) == 2*j", proof)
    with pytest.raises(Rejected, match="something else"):
        check("forall j in R: sum(k, k in 1..2) == 2*j", proof)


@pytest.mark.parametrize(("domain", "status"), [("> 0", "verified"), ("in R", "rejected")])
def test_only_a_verified_claim_has_instances(domain, status):
    text = (
        f"{HEADER}\nclaim first: forall t {domain}: t > 0\nproof {EVIDENT}\n"
        "claim second: forall x in R: exp(x) > 0\nproof instance { claim = first, at = [exp(x)] }"
    )
    assert [verdict.status for verdict in check_text(text)] == [status, status]
