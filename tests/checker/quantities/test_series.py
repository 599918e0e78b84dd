"""Long and infinite sums and products against mpmath, and each condition of `series`."""

import mpmath as mp
import pytest

from polycert.search import Unproved
from polycert_checker.errors import Rejected
from support import check, filled, holds, proof_of

VALUES = [
    ("sum(1/j^2, j in 1..inf)", lambda: mp.zeta(2)),
    ("sum((-1)^j/j^2, j in 1..inf)", lambda: -mp.zeta(2) / 2),
    ("sum(log(j)/j^(3/2), j in 1..inf)", lambda: -mp.zeta(1.5, derivative=1)),
    ("sum(1/j, j in 7..10^12)", lambda: mp.harmonic(10**12) - mp.harmonic(6)),
    ("sum(log(j), j in 1..10^15)", lambda: mp.loggamma(10**15 + 1)),
    ("sum((-1)^j/factorial(j), j in 0..inf)", lambda: 1 / mp.e),
    ("sum(binomial(2*j, j)/5^j, j in 0..inf)", lambda: mp.sqrt(5)),
    ("prod(1 - 2^-j, j in 1..inf)", lambda: mp.qp(0.5)),
    ("prod(1 + 1/j^2, j in 1..inf)", lambda: mp.sinh(mp.pi) / mp.pi),
    ("prod(1 - j/365, j in 0..22)", lambda: mp.ff(365, 23) / 365**23),
    ("prod(1 - j/2^64, j in 0..2^32 - 1)", lambda: mp.ff(2**64, 2**32) / mp.mpf(2**64) ** 2**32),
]


@pytest.mark.parametrize(("series", "reference"), VALUES)
def test_the_best_bound_is_mpmaths_value(series, reference):
    value, names = filled(f"{series} <= ?")
    with mp.workdps(40):
        assert 0 <= mp.mpf(value) - reference() <= 1e-11 * abs(reference())
    assert names == ["it", "it_sharp"]


def test_a_product_serves_wherever_a_sum_does():
    assert filled("exists n in 1..?: prod(1 - j/365, j in 0..n - 1) <= 1/2")[0] == "23"
    assert holds("forall x in [0, 1]: prod(1 + x/j, j in 1..4) >= 1 + x")
    assert holds("forall n in 0..5: prod(j, j in 1..n) == factorial(n)")
    assert holds("sum(j, j in 1..40) == 820 and prod(j, j in 1..40) == factorial(40)")
    assert holds("sum(2^-j, j in 1..inf) <= 1")


@pytest.mark.parametrize("term", ["1/j", "(-1)^j/j", "(-1)^j", "-1/sqrt(j)"])
def test_a_series_that_does_not_converge_absolutely_gets_no_verdict(term):
    with pytest.raises(Unproved, match="converges absolutely"):
        proof_of(f"sum({term}, j in 1..inf) <= 100")
    with pytest.raises(Unproved, match="< inf"):
        proof_of(f"1 < 2 or sum({term}, j in 1..inf) <= 100")
    assert holds(f"1 < 2 or sum({term}/j^2, j in 1..inf) <= -100")


TABLE = "sign_table {}"
AREA = "quadrature { bits = 64, order = 6, terms = 4, singular = [], cuts = [] }"
MAJORANT = {"start": 9, "rest": "1/(j - 1)", "falls": TABLE}
FORMULA = {"start": 9, "order": 1, "main": f"[{AREA}]", "error": f"[{AREA}]"}
BASEL = "sum(1/j^2, j in 1..inf) <= 1.66"


def by_series(claim, fields):
    fields = {"place": 1, "bits": 64, "by": TABLE, **fields}
    return check(claim, f"series {{ {', '.join(f'{k} = {v}' for k, v in fields.items())} }}")


@pytest.mark.parametrize(
    ("claim", "fields", "reason"),
    [
        (BASEL, MAJORANT | {"place": 2}, "place must be"),
        (BASEL, MAJORANT | {"place": 0}, "place must be"),
        ("forall n in 1..9: sum(n/j^2, j in 1..inf) <= 99", MAJORANT, "place must be"),
        ("sum(1/j^2, j in [1, 99]) <= 9", MAJORANT, "runs over a..b"),
        ("sum(1/j^2, j in 3/2..inf) <= 9", MAJORANT, "must be an integer"),
        ("sum(1/j^2, j in 1..199/2) <= 9", MAJORANT, "must be an integer"),
        ("sum(1/j^2, j in 10..inf) <= 9", MAJORANT, "before the first"),
        ("sum(1/j^2, j in 1..8) <= 9", MAJORANT, "past the last"),
        (BASEL, MAJORANT | {"rest": "1/(2*j)"}, "is false at"),
        (BASEL, MAJORANT | {"rest": "1/(j - 1) - 1/8"}, "is false at"),
        ("sum(1/j^2, j in 0..inf) <= 9", MAJORANT, "division by zero"),
        (BASEL, FORMULA | {"order": 0}, "order is from"),
        (BASEL, FORMULA | {"order": 9}, "order is from"),
        (BASEL, FORMULA | {"main": "[]", "error": "[]"}, "equally long"),
        (BASEL, FORMULA | {"error": "[]"}, "equally long"),
        ("sum(1/j^2, j in 1..9) <= 9", FORMULA, "two terms"),
        ("sum(floor(j/3), j in 1..99) <= 9", FORMULA, "no derivative"),
        (BASEL, FORMULA | {"main": f"[{AREA.replace('[],', '[20],')}]"}, "no singular point"),
        (BASEL, FORMULA | {"main": "[closed_form { crossings = [] }]"}, "by `quadrature`"),
        (BASEL, FORMULA | {"main": "[closed_form { singular = [] }]"}, "by `quadrature`"),
        ("sum(atan(1/(j - 20.5)), j in 1..99) <= 999", FORMULA, "series: "),
        ("sum(1/j, j in 1..inf) >= 0", FORMULA, "converge absolutely"),
        ("prod(1/j^2 - 1, j in 2..inf) <= 9", FORMULA, "series: "),
        ("sum(1/j^2, j in 1..inf) <= 1.64", FORMULA, "is false at total"),
        ("sum(1/j^2 + sum(1/0, i in j..0), j in 1..inf) <= 9", MAJORANT, "series: "),
    ],
)
def test_each_condition_of_series(claim, fields, reason):
    assert by_series(BASEL, MAJORANT)
    assert by_series(BASEL, FORMULA)
    with pytest.raises(Rejected, match=reason):
        by_series(claim, fields)
