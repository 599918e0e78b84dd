import random
from fractions import Fraction

import pytest
from flint import fmpq

from polycert.proof_text import show_proof
from polycert_checker.formulas import same_meaning
from polycert_checker.numbers import exact
from polycert_grammar.numerals import decimal, show_number
from polycert_grammar.parser import parse_claim, parse_expression, parse_file
from polycert_grammar.printer import show


def value(text):
    return Fraction(str(exact.rational(parse_expression(text))))


def formula(text):
    return parse_file(text).claims[-1].formula


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("1_000", 1000),
        ("0.1", Fraction(1, 10)),
        ("1E3", 1000),
        ("1.5e-2", Fraction(3, 200)),
        ("0x1.8p-3", Fraction(3, 16)),
        ("0X1.aBp+8", 0x1AB),
        ("007", 7),
        ("1-2-3", -4),
        ("12/2/3", 2),
        ("12/2*3", 18),
        ("-2^2", -4),
        ("2^-2", Fraction(1, 4)),
        ("2^3^2", 512),
        ("2**-1^2", Fraction(1, 2)),
        ("2^-1*4", 2),
        ("1 - -1", 2),
        ("sum(j^2, j in 1..3)", 14),
    ],
)
def test_numbers_and_precedence(text, expected):
    assert value(text) == expected


def random_text(rng, depth):
    if depth == 0:
        return str(rng.randint(1, 9))
    left, right = (random_text(rng, rng.randrange(depth)) for _ in range(2))
    forms = [
        "{} + {}",
        "{} - {}",
        "{}*{}",
        "{}/{}",
        "-{}",
        "({})",
        "({})**2",
        "({})**-1",
        "abs({})",
    ]
    return rng.choice(forms).format(left, right)


def test_arithmetic_reads_as_in_python_and_prints_to_the_same_value():
    rng, compared = random.Random(1), 0
    for _ in range(1500):
        text = random_text(rng, 6)
        try:
            expected = eval("".join(f"Fraction({c})" if c.isdigit() else c for c in text))
        except ZeroDivisionError:
            continue
        assert value(text) == expected, text
        assert parse_expression(show(parse_expression(text))) == parse_expression(text), text
        compared += 1
    assert compared > 1000


def test_printed_numbers_are_exact_and_decimals_round_outwards():
    rng = random.Random(2)
    for _ in range(500):
        scale = rng.choice([1, 3, 2 ** rng.randint(1, 90), 10 ** rng.randint(1, 40)])
        number = Fraction(rng.randint(-(10**20), 10**20), scale)
        ours, digits = fmpq(number.numerator, number.denominator), rng.randint(1, 15)
        assert value(show_number(ours)) == number
        low, high = (Fraction(decimal(ours, digits, up)) for up in (False, True))
        assert low <= number <= high
        assert high - low <= abs(number) * Fraction(10) ** (1 - digits)


@pytest.mark.parametrize(
    "text",
    [
        "forall mu in [9, 11]: forall S ~ kwise(n = 20, k = 2, p = mu/20): P[S >= mu] <= 1",
        "exists S ~ kwise(k = 2, n = 9, bias = 1): P[not (S < 2 or S % 3 == 1) and S in 1..5] > 0",
        "forall S ~ kwise_bounded(n = inf, k = 4, mean = 9): P[S >= 20] <= ?",
        "forall Z ~ weighted_signs(k = 4): 2*P[abs(Z) >= 5] <= 1",
        "not forall x in (-inf, 0) union [1, 2) union 3..9: 0 <= x <= 1 or x == 2",
        "forall q in poly(9): abs(q'(0)) <= 0.21 * E[abs(q(x)), x ~ laplace]",
        "forall q in poly: E[abs(q(x) - sgn(x[1])), x ~ exppower(1/2)^100] >= 1/2",
        "forall q in poly: integral(abs(q(x))*exp(-norm(x)), x in R^3) >= sup(t, t in [0, 1])",
        "E[j, j ~ binom(4, 1/2)] ≥ sum(max(j, 1, 2), j in 0..1)",
        "not (1 < 2 and not 2 < 3) or (forall x in R: x < 1)",
    ],
)
def test_every_form_prints_to_the_same_tree(text):
    tree = parse_claim(text)
    assert parse_claim(show(tree)) == tree


def test_a_proof_prints_to_the_same_step():
    numbers = ", ".join(f"-{n}/7" for n in range(1, 80))
    text = (
        f"polycert 1 claim c: 1 < 2 proof not a {{ b = [{numbers}], c = [d {{ claim = e }}, x^2] }}"
    )
    proof = parse_file(text).claims[0].proof
    again = parse_file(f"polycert 1 claim c: 1 < 2 {show_proof(proof.step, proof.refutes)}")
    assert again.claims[0].proof[:2] == (proof.step, True)


def test_a_definition_does_not_capture_a_variable():
    written = "def f(t) = sum(t*j, j in 1..3)\nclaim c: forall j in 0..9: f(j) >= 0"
    assert same_meaning(formula(written), parse_claim("forall a in 0..9: sum(a*b, b in 1..3) >= 0"))
    assert parse_claim(show(formula(written))) == formula(written)


def test_a_definition_keeps_its_parentheses():
    assert show(formula("let a = 1 + 2 def f(t) = t^2 claim c: 3*a == f(-a)")) == (
        "3*(1 + 2) == (-(1 + 2))^2"
    )


@pytest.mark.parametrize(
    "change",
    [
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: "\ufeff" + text,
        lambda text: text.replace(" ", "\t"),
        str.rstrip,
    ],
)
def test_a_file_as_people_save_it(change):
    text = "# γ ≤ ½\nlet n = 3\nclaim c:\n  n <= 4 # 終\nclaim d: 1 < 2\n"
    read = [[claim[:3] for claim in parse_file(each).claims] for each in (text, change(text))]
    assert read[0] == read[1]
