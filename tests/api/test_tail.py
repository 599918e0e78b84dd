import random
from fractions import Fraction
from math import comb

import numpy as np
import pytest
import sympy
from scipy.optimize import linprog

import polycert
from polycert import sweep, tail

EVENTS = {
    "at_least": lambda s, n, mean, t: s >= t,
    "above": lambda s, n, mean, t: s > t,
    "at_most": lambda s, n, mean, t: s <= t,
    "below": lambda s, n, mean, t: s < t,
    "deviation": lambda s, n, mean, t: abs(s - mean) >= t,
    "relative": lambda s, n, mean, t: abs(s - mean) >= t * mean,
    "signs": lambda s, n, mean, t: abs(2 * s - n) >= t,
}


def linear_program(n, k, p, shape, threshold):
    gains = [-float(EVENTS[shape](s, n, n * p, threshold)) for s in range(n + 1)]
    rows = [[comb(s, j) / comb(n, j) for s in range(n + 1)] for j in range(k + 1)]
    return -linprog(gains, A_eq=rows, b_eq=[float(p**j) for j in range(k + 1)]).fun


@pytest.mark.parametrize("shape", EVENTS)
def test_each_event_agrees_with_a_linear_program(shape):
    draw = random.Random(shape)
    for _ in range(5):
        n, k, p = draw.randint(6, 14), draw.randint(1, 4), Fraction(draw.randint(2, 4), 6)
        threshold = Fraction(draw.randint(1, 6), 4) if shape == "relative" else draw.randint(1, n)
        answer = tail(n=n, k=k, p=p, **{shape: threshold})
        assert answer.exact == pytest.approx(linear_program(n, k, p, shape, threshold), abs=1e-8)
        assert answer.sharp
        assert 0 <= answer.delta - answer.exact < 1e-11


@pytest.mark.parametrize("shape", EVENTS)
def test_the_three_questions_agree(shape):
    model, delta = {"n": 200, "p": "2/5"}, Fraction(1, 10**4)
    found = tail(**model, k=6, delta=delta, **{shape: "?"})
    assert found.sharp
    assert found.exact <= delta < tail(**model, k=6, **{shape: found.refuted_at}).exact
    least = tail(**model, delta=delta, **{shape: found.threshold})
    assert (least.k, least.refuted_at) == (6, 5)
    assert tail(**model, k=6, delta=delta, **{shape: found.threshold}).status == "verified"
    assert tail(**model, k=5, delta=delta, **{shape: found.threshold}).status == "refuted"


def test_the_law_is_at_the_answer_and_the_counterexample_beyond_it():
    answer = tail(n=100, at_least=70, delta="1e-3")
    chance = lambda law: sum(weight for point, weight in law.items() if point >= 70)  # noqa: E731
    assert chance(answer.law) == answer.exact <= answer.delta < chance(answer.counterexample)
    assert sympy.degree(answer.polynomial) == answer.k
    assert polycert.check(answer.certificate, expect=f"claim tail: {answer.statement}")


def test_a_long_fraction_is_exact():
    answer = tail(n=2**40, k=32, at_least=2**39 + 2**22)
    assert answer.exact.denominator > 2**128
    assert answer.exact == sum(w for point, w in answer.law.items() if point >= 2**39 + 2**22)


def test_hashing_is_a_union_bound_over_the_buckets():
    answer = tail(keys=1000, buckets=10, k=4, at_least=160)
    assert answer.exact == 10 * tail(n=1000, p="1/10", k=4, at_least=160).exact
    assert answer.exact == tail(n=1000, p="1/10", k=4, at_least=160, union=10).exact
    assert answer.seed.bits == polycert.seed_bits(1000, 4, buckets=10)


def test_no_k_is_enough():
    answer = tail(n=100, at_least=60, delta="1e-9")
    assert (bool(answer), answer.status, answer.k, answer.sharp) == (False, "refuted", None, False)
    with pytest.raises(polycert.NotVerified):
        answer.require()


def test_bias():
    answer = tail(n=40, k=8, bias="2^-20", at_least=32)
    assert answer.sharp
    assert float(answer.exact) == pytest.approx(0.00085900953547, rel=1e-10)  # by QSopt_ex
    assert answer.exact == sum(weight for point, weight in answer.law.items() if point >= 32)
    assert all(answer.polynomial.subs("S", s) >= int(s >= 32) for s in range(41))
    assert answer.comparisons == {}


@pytest.mark.parametrize("digits", [1, 2, 12])
def test_a_bracket_is_never_sharp(digits):
    answer = tail(mean=100, k=8, at_least=150, digits=digits)
    assert (answer.status, answer.sharp, answer.exact, answer.seed) == (
        "verified",
        False,
        None,
        None,
    )
    assert answer.refuted_at < answer.delta
    assert "sharp" not in repr(answer)


def test_weighted_signs_improve_on_the_fourth_moment():
    answer = tail(weighted_signs=True, k=4, deviation=5)
    assert tail(n=100, k=4, signs=50).exact <= answer.delta <= Fraction(3, 5**4)
    assert answer.polynomial.subs("S", 5) >= 1
    assert sum(point**2 * weight for point, weight in answer.law.items()) == pytest.approx(1)


def test_a_range_covers_each_of_its_rates():
    answer = tail(n=20, p=("0.45", "0.55"), k=2, relative="1/2")
    rows = sweep(n=20, p="0.45..0.55:0.01", k=2, relative="1/2")
    assert len(rows) == 11
    assert max(row.exact for row in rows) <= answer.delta < Fraction(1, 4)
    assert sum(answer.law.values()) == 1


@pytest.mark.parametrize(
    "spelling",
    [1000, np.int64(1000), Fraction(1000), sympy.Integer(1000), "1e3", " 1_000", "10**3"],
)
def test_spellings_of_a_number(spelling):
    assert tail(n=spelling, k=2, at_least="n/2 + 80").exact == tail(n=1000, k=2, above=579).exact


def test_an_irrational_threshold():
    answer = tail(n=20, k=2, at_least=10 + sympy.sqrt(20))
    assert (answer.threshold, answer.exact) == (None, Fraction(1, 6))


@pytest.mark.parametrize(
    ("given", "advice"),
    [
        ({"n": 1e6}, "n=1000000"),
        ({"delta": 2**-64}, r'delta="2\^-64"'),
        ({"delta": 1e-9}, 'delta="1e-09"'),
        ({"p": 1 / 3}, 'p="1/3"'),
        ({"p": (0.25, "1/2")}, 'p="1/4"'),
        ({"at_least": np.float32(2.5)}, 'at_least="2.5"'),
    ],
)
def test_a_float_is_refused_with_what_to_write(given, advice):
    with pytest.raises(polycert.FloatError, match=f"write {advice}$"):
        tail(**{"n": 100, "k": 2, "at_least": 60} | given)


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"k": [2, 4]}, "use polycert.sweep"),
        ({"k": True}, "not a bool"),
        ({"k": []}, "from 1 to 2000 values"),
        ({"threshold": 3}, "use at_least"),
        ({"k": None}, "at least two of k, delta"),
    ],
)
def test_a_bad_argument_is_named_as_in_python(given, message):
    with pytest.raises(polycert.InputError, match=message):
        tail(**{"n": 100, "k": 2, "at_least": 60} | given)


def test_a_sweep_is_its_single_answers(write):
    rows = sweep(n=100, k=range(2, 7, 2), at_least=[60, "70"])
    assert [row.exact for row in rows] == [
        tail(n=100, k=k, at_least=threshold).exact for k in (2, 4, 6) for threshold in (60, 70)
    ]
    polycert.save(rows, "rows.cert")
    assert len(polycert.load("rows.cert").require()) == 12
    assert rows._repr_html_().count("<tr>") == 7


def test_a_plot_draws_the_answers_beside_the_textbook():
    rows = sweep(n=1000, k=[8, 4], at_least=580)
    curves = {line.get_label(): line for line in rows.plot().axes[0].lines}
    assert list(curves["polycert, sharp"].get_xdata()) == [4, 8]
    assert 2 ** curves["polycert, sharp"].get_ydata()[1] == pytest.approx(float(rows[0].delta))
    assert 2 ** curves["Chebyshev"].get_ydata()[0] == pytest.approx(250 / 80**2, rel=1e-3)


def test_a_notebook_shows_the_claim_as_mathematics():
    shown = tail(n=20, k=2, at_least=15, delta="1/5")._repr_markdown_()
    assert shown.startswith("**verified**")
    assert r"\Pr[S \ge 15] \le \frac{1}{5}$$" in shown
