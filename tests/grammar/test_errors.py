import re

import pytest

from polycert_grammar.errors import Malformed
from polycert_grammar.limits import LimitReached, Limits
from polycert_grammar.parser import parse_file


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        ("claim c: 2 − 1 > 0", "type -"),
        ("claim c: 2 × 1 > 0", "type *"),
        ("claim c: 2\u00a0> 0", "type a plain space"),
        ("claim c: 0,5 > 0", "with a point"),
        ("claim c: exp(0,5) > 0", "with a point"),
        ("claim c: forall x in R: 2x > 0", "2*x"),
        ("claim c: forall x in R: 2 x > 0", "product with *"),
        ("claim c: 0x10 > 0", "needs its p"),
        ("claim c: ١ > 0", "ASCII"),
        ("claim c: 1 = 1", "the relations are"),
        ("claim c: 1 < 2 > 0", "cannot change direction"),
        ("claim c: 1 + 2", "expected a comparison"),
        ("let width = 1 claim c: widht > 0", "did you mean width"),
        ("let gamma = 1", "such as gamma1"),
        ("let a = 1 let a = 2", "already defined"),
        ("let x = 1 claim c: forall x in R: x > 0", "already defined"),
        ("claim c: forall x in R: forall x in R: x > 0", "already defined"),
        ("def f(x) = f(x)", "not defined"),
        ("claim c: 1 > 0 claim c: 2 > 0", "already a claim named c"),
        ("claim c: ? < ?", "only one `?`"),
        ("let a = ?", "in the claim itself"),
        ("claim c: forall x in [0, inf]: x >= 0", "infinite end is open"),
        ("claim c: forall S ~ kwise(n = 1): P[S > 0] < 1", "k is missing"),
        ("claim c: forall S ~ kwise(9, 2): P[S > 0] < 1", "named argument"),
        ("claim c: 1 > 0 proof compare {}", "must start with `polycert 1`"),
        ("polycert 2 claim c: 1 > 0", "needs a newer polycert"),
        ("claim c: 1 > 0 polycert 1", "must come first"),
        ("polycert 1 claim c: 1 > 0 proof a {} proof a {}", "follow its claim directly"),
        ("polycert 1 claim c: 1 > ? proof a {}", "cannot have a proof"),
        ("polycert 1 claim c: 1 > 0 proof a { b = 1, b = 2 }", "given twice"),
        ("polycert 1 claim c: 1 > 0 proof a { b = [1/0] }", "divides by zero"),
        ("polycert 1 claim c: 1 > 0 proof a { b = [1,", "the end of the file"),
        ("# \u202e\nclaim c: 1 > 0", "U+202E"),
        ("# a\u2028claim d: 0 > 1\nclaim c: 1 > 0", "U+2028"),
        ("# \x1b[2J\nclaim c: 1 > 0", "U+001B"),
    ],
)
def test_a_mistake_gets_advice(text, advice):
    with pytest.raises(Malformed, match=re.escape(advice)):
        parse_file(text)


def test_an_error_shows_its_place_and_no_control_code():
    text = "claim a: 1 < 2\nclaim b: 1 <\x1b 2"
    with pytest.raises(Malformed) as caught:
        parse_file(text)
    line, column, excerpt = caught.value.locate(text)
    assert (line, column) == (2, 13)
    assert excerpt.splitlines()[1:] == ["  | claim b: 1 <\\x1b 2", "  |             ^"]


def doubling(levels):
    lines = [f"def f{level + 1}(x) = f{level}(x) + f{level}(x)" for level in range(levels)]
    return "\n".join(["def f0(x) = x", *lines, f"claim c: f{levels}(1) > 0"])


@pytest.mark.parametrize(
    ("limit", "low", "text"),
    [
        ("bytes", 10, "claim c: 1 > 0"),
        ("tokens", 10, "claim c: 1 + 1 + 1 + 1 > 0"),
        ("nesting", 10, f"claim c: {'abs(' * 20}1{')' * 20} > 0"),
        ("literal", 10, f"claim c: {'1' * 20} > 0"),
        ("exponent", 10, "claim c: 1e11 > 0"),
        ("expansion", 100, doubling(7)),
        (
            "expansion",
            100,
            "let a = 1 + 1 + 1\n" + "".join(f"claim c{i}: a > 0\n" for i in range(99)),
        ),
        ("expansion", 100, f"claim c: forall {'x' * 4000} in R: 1 > 0"),
    ],
)
def test_a_limit_names_the_flag_that_raises_it(limit, low, text):
    assert parse_file(text).claims
    with pytest.raises(LimitReached, match=f"--max-{limit}"):
        parse_file(text, Limits(**{limit: low}))


@pytest.mark.parametrize(
    "text",
    ["claim c: 1e999999999 > 0", f"claim c: {'-' * 50_000}1 > 0", f"claim c: 1{'/2' * 5000} > 0"],
    ids=["exponent", "signs", "quotients"],
)
def test_the_default_limits_stop_hostile_text(text):
    with pytest.raises(LimitReached):
        parse_file(text)
