"""A name that is newer than format 1 belongs to the file that defines or binds it."""

import re

import pytest

from polycert.latex import latex
from polycert_checker.formulas import same_meaning
from polycert_grammar.errors import Malformed
from polycert_grammar.names import RESERVED, UNRESERVED
from polycert_grammar.parser import parse_claim, parse_file
from polycert_grammar.printer import show

USES = [
    "let NAME = 3 claim c: NAME > 2",
    "def NAME(t) = t + 1 claim c: NAME(1) > 1",
    "def f(NAME) = NAME^2 claim c: f(2) > 1",
    "claim c: forall NAME in poly(2): NAME(1) > NAME'(0)",
    "claim c: forall NAME ~ kwise(n = 9, k = 2): P[NAME > 1] < 1",
    "claim c: E[NAME[1], NAME ~ normal^2] < sum(NAME, NAME in 1..2)",
    "claim c: forall NAME_ in R: forall NAME in R: exists NAME_2 in R: NAME > NAME_2",
    "claim c: forall NAME in R: forall NAME_ in R: NAME > NAME_",
]


def formula(text):
    return parse_file(text).claims[-1].formula


@pytest.mark.parametrize("name", sorted(UNRESERVED))
def test_it_means_what_any_other_name_would_and_is_never_printed(name):
    for use in USES:
        tree = formula(use.replace("NAME", name))
        assert same_meaning(tree, formula(use.replace("NAME", "mine")))
        assert same_meaning(parse_claim(show(tree)), tree)
        assert not re.search(rf"\b{name}\b", show(tree))
        assert f"{{{name}}}(" not in latex(tree)


def test_no_name_is_added_to_those_reserved():
    assert len(RESERVED) == 55


@pytest.mark.parametrize("name", sorted(RESERVED))
def test_a_reserved_name_is_refused(name):
    with pytest.raises(Malformed):
        parse_file(f"claim c: forall {name} in R: 1 > 0")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("def f(t) = ln(t) def ln(t) = t claim c: f(2) < ln(2)", "log(2) < 2"),
        ("def ln(t) = 2*ln(t) claim c: ln(3) > 0", "2*log(3) > 0"),
        ("def f(t) = ln(t) claim c: forall ln in R: f(ln) < 1", "forall ln_ in R: log(ln_) < 1"),
        ("claim c: sum(ln, ln in 1..2) > ln(2)", "sum(ln_, ln_ in 1..2) > log(2)"),
        ("let x = 5 let y = 6 claim c: log(y, x) > 1", "log(6)/log(5) > 1"),
    ],
)
def test_it_hides_the_built_in_only_where_it_is_seen(text, expected):
    assert show(formula(text)) == expected


def test_a_number_of_that_name_is_not_called_as_the_built_in():
    with pytest.raises(Malformed, match="this is a number"):
        parse_file("let ln = 2 claim c: ln(3) > 0")
