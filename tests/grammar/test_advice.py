"""Text pasted from elsewhere is refused with advice that keeps its meaning."""

import pytest

from polycert_grammar.errors import Malformed
from polycert_grammar.parser import parse_claim, parse_file


def reason(text):
    with pytest.raises(Malformed) as caught:
        parse_file(f"claim c: forall x in [0, 1]: {text}")
    return caught.value.reason


SOLLYA = [
    ("sup(t, t in [0;1]) < 2", "comma, as in [0, 1]"),
    ("sup(t, t in [-log(2)/2;log(2)/2]) < 2", "comma, as in [0, 1]"),
    ("x < 1b-53", "(1*2^-53)"),
    ("x < 3b5", "(3*2^5)"),
    ("x < 2;", "need no separator"),
]
LATEX = [
    (r"x \leq 1", "type <="),
    (r"x \geq 0", "type >="),
    (r"x < \infty", "type inf"),
    (r"2 \cdot x < \pi", "type *"),
    (r"x < \pi", "type pi"),
    (r"\frac{1}{2} < 1", "(a)/(b)"),
    (r"\sin x < 1", "type sin(...)"),
    (r"\sqrt{x} < 2", "type sqrt(...)"),
    (r"\left(x\right) < 2", "the bracket alone"),
    (r"x \approx 1", "plain text"),
    (r"1 + \dots + 9 > x", "sum(f, j in a..b)"),
    ("x^{2} < 2", "x^(n + 1)"),
    ("log_{3}(x) < 2", "log(x, base)"),
    ("log_3(x) < 2", "log(x, base)"),
    ("$x < 2$", "$ signs"),
    ("x < 2\n% a remark on it", "comment starts with #"),
    ("x < 2 % by the lemma", "comment starts with #"),
]
C = [
    ("x < 2 // it's so; see above", "comment starts with #"),
    ("x < 2 /* so */", "comment starts with #"),
    ("x < 1 || x > 0", "type or"),
    ("x < 1 && x > 0", "type and"),
    ("!(x > 1)", "type not"),
    ("x < 10UL", "suffix"),
    ("x < 1.5f", "suffix"),
    ("x < 0x1.8p1f", "suffix"),
    ("x < 1 << 20", "2^n"),
    ("fabs(x) < M_PI", "write abs"),
    ("pow(x, 2) < 2", "power with ^"),
    ("exp2(x) < 3", "2^("),
    ("x < 1.5d-3", "1.5e-3"),
]
PYTHON = [
    ("7 // 2 > x", "floor(a/b)"),
    ("math.sqrt(x) < 2", "leave out math."),
    ("x < 2.", "digit after it"),
    ("x < 0b101", "in decimal"),
    ("sign(x) > 0", "if 1 is meant at 0"),
    ("Abs(x) < 2", "write abs"),
]
PDF = [
    ("x < 10−9", "10^- if this was an exponent"),
    ("𝑥 < 2", "type x"),
    ("x < 𝜋", "type pi"),
    ("ﬂoor(x) < 2", "type fl"),
    ("x² < 2", "power with ^"),
    ("⌊x⌋ < 2", "floor("),
    ("x < 1 ∧ x > 0", "type and"),
    ("x < 3x10^5", "3*10^5"),
]
BY_HAND = [
    ("sin x < 1", "as in sin(x)"),
    ("log 2 < 1", "as in log(x)"),
    ("sin^2(x) < 1", "sin(x)^2"),
    ("1/2x < 1", "1/(2*x) from (1/2)*x"),
    ("e^2x < 9", "brackets"),
    ("x < 5%", "5/100"),
    ("x > 0 => x > -1", "`not A or B`"),
    ("x! < 2", "factorial"),
    ("sum(j, j in 1...5) > x", "a range is a..b"),
    ("sup(t, t in ]0, 1[) < 2", "an open interval is (a, b)"),
    ("x < 2\nn = 3", "`let a = 1`"),
]


@pytest.mark.parametrize(("text", "advice"), SOLLYA + LATEX + C + PYTHON + PDF + BY_HAND)
def test_pasted_text_gets_the_advice_for_it(text, advice):
    assert advice in reason(text)


@pytest.mark.parametrize("name", ["erfi", "erfcx", "sinc", "coth", "loglog", "exp10", "gammainc"])
def test_another_function_is_not_offered_for_an_unknown_one(name):
    assert reason(f"{name}(x) < 1").endswith("define it first, with let, def or forall")


def test_a_square_that_lost_its_superscript_is_not_taken_for_the_variable():
    assert "did you mean" not in reason("x2 < 1")


@pytest.mark.parametrize("symbol", "±∓≈≪∏‖°∂@\\")
def test_a_symbol_with_a_meaning_is_not_to_be_deleted(symbol):
    assert "delete" not in reason(f"x {symbol} 1 < 3")


def test_two_variables_are_not_taken_for_a_decimal():
    assert "decimal" not in reason("atan(x, x) < 1")


def test_the_first_mistake_is_the_one_reported():
    with pytest.raises(Malformed, match="the relations are"):
        parse_claim("1 = 1 and 2 − 1 > 0")
