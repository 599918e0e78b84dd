"""What a figure draws is what its caption says."""

from math import comb, exp

import pytest

from polycert.certify import certify
from polycert.explaining.subjects import File
from polycert.reporting.figures import chart_of
from polycert_checker.files import check_text
from polycert_checker.limits import Limits, metered
from polycert_grammar.parser import parse_file


def drawn(claim):
    """For each panel, the points of each labelled series; the unlabelled ones go under ""."""
    text = certify(f"claim it: {claim}").text
    with metered(Limits()):
        chart = chart_of(File(parse_file(text), check_text(text), Limits()).subjects["it"])
    return [
        {
            each.label: {
                float(x): float(y) for x, y in zip(each.xs, each.ys, strict=True) if y is not None
            }
            for each in panel.series
        }
        for panel in chart.panels
    ]


@pytest.mark.parametrize(
    ("model", "threshold"),
    [
        ("kwise(n = 200, k = 8)", 130),
        ("kwise(n = 400, k = 4, bias = 2^-20)", 250),
        ("kwise_bounded(n = 100, k = 4, mean = 10)", 30),
        ("weighted_signs(k = 4)", 3),
    ],
)
def test_the_sandwich_lies_above_the_indicator(model, threshold):
    top = drawn(f"forall S ~ {model}: P[S >= {threshold}] <= ?")[0]
    indicator = top["indicator of the event"]
    assert indicator == {x: x >= threshold for x in indicator}
    assert all(top["polynomial"][x] >= level - 1e-12 for x, level in indicator.items())
    assert top["polynomial"][threshold] == pytest.approx(1, abs=1e-3)


def test_the_worst_case_law_has_the_binomial_moments():
    _, masses = drawn("forall S ~ kwise(n = 20, k = 4): P[S >= 15] <= 0.1")
    law = masses["outside the event"] | masses["in the event"]
    assert list(masses["in the event"]) == [15]
    for power in range(5):
        moment = sum(comb(20, j) * j**power for j in range(21)) / 2**20
        assert sum(mass * x**power for x, mass in law.items()) == pytest.approx(moment)


def test_the_margin_of_a_false_claim_is_negative_where_it_fails():
    sides, margins = drawn("forall x in [-1, 1]: exp(x) <= 1 + x + x^2/2")
    assert sides["exp(x)"] == pytest.approx({x: exp(x) for x in sides["exp(x)"]})
    expected = {x: 1 + x + x * x / 2 - exp(x) for x in sides["exp(x)"]}
    assert margins[""] == pytest.approx(expected, abs=1e-12)


def test_the_extremal_parabola_peaks_between_its_grid_points():
    whole, close = drawn(
        "forall q in poly(2): sup(abs(q(x)), x in [0, 2]) <= 1.26 * sup(abs(q(j)), j in 0..2)"
    )
    assert [abs(y) for y in whole["at the integers"].values()] == pytest.approx([1, 1, 1], 1e-5)
    [(place, height)] = close["its peak"].items()
    assert (abs(place - 1), abs(height)) == pytest.approx((0.5, 1.25), 1e-3)


def test_the_errors_fall_with_the_degree_and_stay_above_the_floor():
    _, lower = drawn("forall q in poly: E[abs(q(x) - sgn(x)), x ~ exppower(1/2)] >= 1/2")
    errors = list(lower["least error"].values())
    assert errors == sorted(errors, reverse=True)
    assert errors[-1] > max(lower["the floor"].values()) == 0.5
