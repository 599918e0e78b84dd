from fractions import Fraction

import mpmath
import pytest
from flint import fmpq

from polycert import search
from polycert.certify import certify
from polycert.search import Guess
from polycert_checker.files import check_text
from support import filled


@pytest.mark.parametrize(
    ("claim", "value"),
    [
        ("pi <= ?", "3.14159265359"),
        ("? <= pi", "3.14159265358"),
        ("-pi >= ?", "-3.14159265359"),
        ("1/4 <= ?", "0.25"),
        ("1/4 < ?", "0.250000000001"),
        ("1 > ?", "0.999999999999"),
        ("2^? >= 1/8", "-3"),
        ("?^3 >= -8", "-2"),
        ("1e-9 <= 1/?", "1e9"),
        ("-1e-9 >= 1/?", "-1e9"),
        ("exp(-100) <= ?", "3.72007597603e-44"),
        ("not 10^30/3 > ?", "3.33333333334e29"),
        ("0 <= 1 <= ?", "1"),
        ("0 <= ?", "0"),
        ("factorial(?) >= 10^50", "42"),
        ("sum(1/j, j in 1..?) >= 5", "83"),
    ],
)
def test_the_best_value_is_rounded_to_the_safe_side(claim, value):
    assert filled(claim) == (value, ["it", "it_sharp"])


def test_digits():
    with mpmath.workdps(60):
        gap = Fraction(filled("sqrt(2) <= ?", digits=40)[0]) - Fraction(str(mpmath.sqrt(2)))
    assert 0 < gap < Fraction(1, 10**39)


def test_the_written_certificate_checks_and_names_do_not_clash():
    text = certify("let n = 2\nclaim a: # why\n sqrt(n) <= ? # note\nclaim a_sharp: 1 < 2").text
    verdicts = check_text(text)
    assert [(each.name, each.status) for each in verdicts] == [
        (name, "verified") for name in ("a", "a_sharp_", "a_sharp")
    ]
    assert "sqrt(n) <= 1.41421356238 # note\n" in text


@pytest.mark.parametrize(
    ("goals", "reason"),
    [
        ("claim a: ?^2 >= -1", "holds at every value decided"),
        ("claim a: ?^2 <= -1", "could not be proved at any value"),
        ("def f(x) = 1 claim a: f(?) < 2", "does not depend"),
    ],
)
def test_a_hole_with_no_best_value_stays(goals, reason):
    certificate = certify(goals)
    [verdict] = certificate.verdicts
    assert (verdict.status, reason in verdict.detail) == ("unproved", True)
    assert goals in certificate.text


def test_a_wide_guess_is_a_bracket_and_is_not_called_sharp(monkeypatch):
    monkeypatch.setattr(search, "guess", lambda *_: Guess(fmpq(3), fmpq(4), rising=True))
    assert filled("pi <= ?") == filled("pi <= ?", digits=1) == ("4", ["it", "it_bracket"])


def test_a_guess_that_is_a_little_off_is_put_right(monkeypatch):
    near = fmpq(31415926535, 10**10)
    monkeypatch.setattr(search, "guess", lambda *_: Guess(near, near, rising=True))
    assert filled("pi <= ?") == ("3.14159265359", ["it", "it_sharp"])
