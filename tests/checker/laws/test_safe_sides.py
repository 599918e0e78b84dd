"""Each bound inside a probability or a mean errs on its safe side, where a verdict hides that."""

import pytest
from flint import arb, fmpq

from polycert_checker import limits
from polycert_checker.enclosures.intervals import INFINITE, Interval
from polycert_checker.errors import Undecided, Unsupported
from polycert_checker.numbers import balls, constants
from polycert_checker.rules.laws import cuts, finite, means, tables
from polycert_checker.rules.laws.growth import Growth
from polycert_grammar.parser import parse_claim
from polycert_grammar.tree import op

COARSE = 6  # bits, at which a ball's two ends are far apart


@pytest.fixture(autouse=True)
def fresh_meter():
    with limits.metered(limits.Limits()):
        yield


def formula(text):
    return parse_claim(f"forall j in R: {text}").body


def term(text):
    return formula(f"{text} > 0").args[0]


def at(tree, j):
    return constants.enclose(tree, 200, {"j": fmpq(j)})


def value(text, bits=16):
    with balls.precision(bits):
        return constants.value(term(text))


@pytest.mark.parametrize(
    "text", ["j + 1/j", "j^-1", "(pi*j)^3", "(-1)^2*2^j", "(1 + 1/j)^(1/j)", "log(j)"]
)
def test_a_geometric_bound_holds_along_the_tail(text):
    with balls.precision(COARSE):
        start, factor = map(balls.upper, Growth("j", 1, 1, None).of(term(text)))
    assert not any(abs(at(term(text), 1 + t)) > start * factor**t for t in range(30))


@pytest.mark.parametrize("text", ["floor(-j)", "j^j", "0^j"])
def test_what_has_no_geometric_bound_by_its_form(text):
    with pytest.raises(Unsupported, match="geometrically"):
        Growth("j", 1, 1, None).of(term(text))


def majorant(text):
    with balls.precision(COARSE):
        box = {"j": Interval(fmpq(0), INFINITE)}
        return means._majorant(term(text), box, {"j": op("poisson", 1)})


@pytest.mark.parametrize("text", ["pi", "j^(3/2)", "floor(j - 100*pi)"])
def test_a_polynomial_majorant_holds_at_each_value(text):
    bound = majorant(text)
    assert not any(abs(at(term(text), j)) > at(bound, j) for j in range(30))


@pytest.mark.parametrize("text", ["(1 + j)^j", "j/(1 + j)*exp(j)"])
def test_what_has_no_majorant_by_its_form(text):
    with pytest.raises(Unsupported, match="to be finite"):
        majorant(text)


def test_only_a_discrete_law_has_a_table():
    with pytest.raises(Unsupported, match="expected a finite law"):
        tables.table_of(op("chi2", 1))


def test_the_missing_mass_counts_with_the_largest_second_moment(monkeypatch):
    """The rough moment still holds the true one. The mean is E[X]·E[Y] = 1."""
    moment = means._polynomial_mean
    monkeypatch.setattr(means, "_polynomial_mean", lambda *args: moment(*args) * arb(1, 1))
    assert value("E[abs(X*Y), X ~ poisson(1), Y ~ poisson(1)]").contains(1)


def test_a_table_rounds_each_mass_down():
    with balls.precision(16):
        table = finite.tabulated([(fmpq(0), arb(0.5, 0.125)), (fmpq(1), fmpq(1, 3))])
    first, second = (fmpq(weight, table.total) for weight in table.weights.values())
    assert 0.37 < float(first) <= 0.375
    assert fmpq(33, 100) < second <= fmpq(1, 3)


def test_a_sum_of_draws_with_rounded_masses_is_no_exact_binomial():
    found = value("P[S >= 2, S ~ iid_sum(2, table(0: 1/pi, 1: 1 - 1/pi))]")
    assert found.contains(at(term("(1 - 1/pi)^2"), 0))


def test_an_outcome_whose_balls_overlap_is_decided_at_a_higher_precision():
    chance = "P[S*(pi - 3.14159265358979323846264338) > 0, S ~ table(1: 1/2, 2: 1/2)]"
    assert value(chance) == 1


@pytest.mark.parametrize(("event", "first"), [("j >= 1", 1), ("j > 1", 2)])
def test_an_integer_inside_a_bracket_is_tried(monkeypatch, event, first):
    monkeypatch.setattr(cuts, "brackets", lambda *_: [(fmpq(9, 10), fmpq(11, 10))])
    runs = cuts.runs(cuts.plain(formula(event)), "j", 0, None)
    assert runs == [((0, first - 1), False), ((first, None), True)]


def test_a_bracket_with_two_integers_is_refused(monkeypatch):
    monkeypatch.setattr(cuts, "brackets", lambda *_: [(fmpq(0), fmpq(1))])
    with pytest.raises(Undecided, match="within 1"):
        cuts.runs(cuts.plain(formula("j >= 1")), "j", 0, None)


def test_each_irrational_end_is_in_doubt():
    with balls.precision(16):
        spans = cuts.spans(cuts.plain(formula("sqrt(2) < j < pi")), "j")
    assert [is_certain for _, is_certain in spans] == [False, True, False]


@pytest.mark.parametrize(
    ("chance", "reason"),
    [("P[S > j, S ~ poisson(1)]", "j is a variable"), ("P[x[1] > 0, x ~ normal^2]", "a vector")],
)
def test_what_is_no_number(chance, reason):
    with pytest.raises(Unsupported, match=reason):
        value(chance)


def test_a_cubic_between_irrational_cuts_is_refused():
    with pytest.raises(Undecided, match="ends of this event"):
        cuts.brackets(cuts.plain(formula("abs(j^2 - 2)*j > 1")), "j")


def test_a_draw_that_may_be_negative_is_not_its_own_majorant():
    law = term("E[S, S ~ law(-k, k ~ poisson(1))]").domain
    with pytest.raises(Unsupported, match="to be finite"):
        means._majorant(term("j"), {"j": Interval(-INFINITE, fmpq(0))}, {"j": law})
