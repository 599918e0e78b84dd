import pytest

from polycert.latex import escape, latex, numeral
from polycert_grammar.parser import parse_claim, parse_expression, parse_file
from support import ROOT


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("x - x + 0*x", r"x - x + 0x"),
        ("x - (y + 1)", r"x - (y + 1)"),
        ("x - -y", r"x - (-y)"),
        ("-x^2", r"-x^{2}"),
        ("(-x)^2", r"(-x)^{2}"),
        ("(x^2)^3", r"(x^{2})^{3}"),
        ("(x/y)^2", r"\left( \frac{x}{y} \right)^{2}"),
        ("x^(1/(2*y))", r"x^{1/(2y)}"),
        ("x^(1/2*y)", r"x^{(1/2) \cdot y}"),
        ("2*3", r"2 \cdot 3"),
        ("2*(1/3)", r"2 \cdot \frac{1}{3}"),
        ("1.5e-3^2", r"(1.5 \cdot 10^{-3})^{2}"),
        ("factorial(x + 1)", r"(x + 1)!"),
        ("log(x) + log2(x)", r"\ln(x) + \log_2(x)"),
        ("digamma(x) + lambertw(x)", r"\psi(x) + W_0(x)"),
        ("xlogy(x, y)", r"\operatorname{xlogy}(x, y)"),
        ("sum(j + 1, j in 0..3) + 1", r"\left( \sum_{j = 0}^{3} (j + 1) \right) + 1"),
        ("mu*x_1*a_b_c*long", r"\mu \cdot x_{1} \cdot \mathit{a\_b\_c} \cdot \mathit{long}"),
    ],
)
def test_an_expression_keeps_its_structure(text, expected):
    assert latex(parse_expression(text, "x", "y", "mu", "x_1", "a_b_c", "long")) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("forall x in (0, inf): 0 < x <= x", r"\forall\, x \in (0, \infty) \colon\; 0 < x \le x"),
        ("1 < 2 and 3 < 4", r"1 < 2 \text{ and } 3 < 4"),
        ("1 < 2 and 2 > 0", r"1 < 2 \text{ and } 2 > 0"),
        ("not (1 < 2 or 1 == 1)", r"\lnot (1 < 2 \text{ or } 1 = 1)"),
        (
            "exists S ~ kwise(n = 1_000, k = 2): P[S % 3 == 1] > 1e-9",
            r"\exists\, S \sim \operatorname{kwise}(n = 1\,000, k = 2, p = 1/2) \colon\; "
            r"\Pr[S \bmod 3 = 1] > 10^{-9}",
        ),
        (
            "forall q in poly(9): abs(q'(0)) <= E[q(x), x ~ normal]",
            r"\forall\, q \in \mathcal{P}_{9} \colon\; \lvert q'(0) \rvert \le "
            r"\mathbb{E}_{x \sim \mathcal{N}(0, 1)}[q(x)]",
        ),
    ],
)
def test_a_claim_reads_as_stated(text, expected):
    assert latex(parse_claim(text)) == expected


def test_every_claim_of_the_library_has_balanced_latex():
    files = sorted((ROOT / "certs" / "library").glob("*.claims"))
    texts = [latex(c.formula) for file in files for c in parse_file(file.read_text("utf-8")).claims]
    assert texts
    for text in texts:
        assert text.count("{") == text.count("}")
        assert text.count(r"\left") == text.count(r"\right")


def test_text_stays_text():
    assert escape(r"\input{a_b} 5% $x^2$") == (
        r"\textbackslash{}input\{a\_b\} 5\% \$x\textasciicircum{}2\$"
    )
    assert numeral("-2.5e+7") == r"-2.5 \cdot 10^{7}"
