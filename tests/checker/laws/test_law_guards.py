"""What the checker refuses of a probability or a mean, each beside a claim that it accepts."""

import pytest

from polycert.certify import certify
from polycert_checker import limits
from polycert_checker.errors import LimitReached, Rejected
from polycert_checker.kernel import Context
from polycert_grammar.parser import parse_claim
from polycert_grammar.tree import Step, node
from support import check

DIE = "uniform(1..6)"
POISSONS = "X ~ poisson(1), Y ~ poisson(1)"


@pytest.mark.parametrize(
    ("claim", "good", "bad", "words"),
    [
        ("P[S > 0, S ~ table(0: 1/2, 1: {})] <= 1", "1/2", "1/3", "add to 5/6"),
        ("P[S > 0, S ~ hypergeom(9, 3, {})] <= 1", 9, 10, "more draws than items"),
        ("P[1 > 0, S ~ binom(3, {})] <= 1", 1, 2, "p must be in"),
        ("P[1 > 0, S ~ law(1, j ~ binom(3, {}))] <= 1", 1, 2, "undefined"),
        ("E[1, S ~ iid_sum(0, poisson({}))] <= 1", 1, -1, "mean must be"),
        ("P[S > 0, S ~ table({}: 1)] <= 1", 3, "pi", "must be rational"),
        ("P[S > 0, S ~ law(sqrt(j), j ~ table({}: 1))] <= 1", 4, 2, "must be rational"),
        # The value at which these are undefined is too rare for an evaluation to meet.
        ("P[1/(S + {}) > 1, S ~ binom(9999, 1/2)] <= 1/2", 1, 0, "needs forall"),
        ("P[S > 1, S ~ law(floor(1/(j + {})), j ~ binom(9999, 1/2))] <= 1/2", 1, 0, "needs forall"),
        ("E[1/(j + {}), j ~ poisson(300)] <= 1/2", 1, 0, "division by zero"),
        (f"E[log(j - {{}}), j ~ iid_sum(60, {DIE})] <= 9", 59, 60, "log is undefined"),
        # These are undefined only at a value of mass 0.
        ("E[1/(j - {}), j ~ binom(3, 0)] <= 0", 1.5, 1, "division by zero"),
        ("E[log(j + {}), j ~ binom(10^12, 1)] <= 99", 1, 0, "log is undefined"),
        ("E[k/(j + {}), j ~ poisson(0), k ~ uniform(0..1)] <= 1", 1, -1, "division by zero"),
        ("E[1/(X + Y - {}), X ~ table(0: 1, 1: 0), Y ~ table(0: 1, 1: 0)] <= 0", 3, 2, "by zero"),
        ("P[S % 2 == 0, S ~ law(j*{}, j ~ uniform(1..6))] <= 1", 2, 0.5, "integer"),
        ("E[exp(j*{}), j ~ poisson(1)] <= 1e9", 1, "j", "not shown to be finite"),
        ("E[{}(X + Y), X ~ poisson(1), Y ~ poisson(1)] <= 99", "sqrt", "sinh", "to be finite"),
        ("E[P[S > 0, S ~ binom(n - {}, 1/2)], n ~ poisson(300)] <= 2", 0, 1, "needs forall"),
        ("P[X{} > 0, X ~ normal, Y ~ normal] <= 1", " + Y", "*Y", "one sum"),
        ("P[X + {}*Y > 1, X ~ chi2(1), Y ~ chi2(1)] <= 1", 1, 2, "one sum"),
        ("P[X + Y > 0 and {} > 1, X ~ normal, Y ~ normal] <= 1", "X + Y", "X", "one sum"),
        ("P[1 > 0, X ~ normal{}] <= 1", "", "^2", "law of a number"),
        ("P[X + Y > 1, X ~ chi2(1), Y ~ {}(1)] <= 1", "chi2", "exppower", "one sum"),
        ("P[X + Y > 1, X ~ normal, Y ~ {}] <= 1", "normal", "chi2(1)", "one sum"),
        ("P[X + Y > 1, X ~ {0}(1), Y ~ {0}(1)] <= 1", "chi2", "exppower", "one sum"),
        ("P[{}(X) > 1/2, X ~ normal] <= 1", "abs", "sin", "cannot read"),
        ("E[abs(X)*Y, X ~ {}(1), Y ~ poisson(1)] <= 9", "poisson", "chi2", "under a density"),
        ("E[1, X ~ {}] <= 1", DIE, "normal^2", "under a density"),
        ("E[abs(X), X ~ law({}j, j ~ poisson(1))] <= 9", "0*", "-", "to be finite"),
        (f"E[abs(X - Y)*(1 + X)^{{}}, {POISSONS}] <= 99", "(3/2)", "Y", "to be finite"),
        (f"E[floor({{}}X*Y), {POISSONS}] <= 99", "", "-", "to be finite"),
    ],
)
def test_refusals(claim, good, bad, words):
    check(claim.format(good), "compare {}")
    with pytest.raises(Rejected, match=words):
        check(claim.format(bad), "compare {}")


def test_a_law_too_large_to_hold_is_named():
    [verdict] = certify("claim it: P[X*Y > 5, X ~ uniform(1..1e30), Y ~ poisson(1)] > 0").verdicts
    assert verdict.status == "limit" and "too large to hold" in verdict.detail


def test_a_mean_of_too_many_terms_is_refused_before_the_sum():
    [verdict] = certify("claim it: E[sqrt(j), j ~ poisson(2^64)] <= 2^33").verdicts
    assert verdict.status == "limit" and "--max-work" in verdict.detail


def test_an_impossible_event_is_bounded_without_its_digits():
    note = check(f"P[S > 10^6, S ~ iid_sum(10^4, {DIE})] <= 1e-9", "compare {}")
    assert note.startswith("about 0 <")


def test_work_does_not_depend_on_what_was_checked_before():
    claim, spent = parse_claim(f"P[S > 500, S ~ iid_sum(123, {DIE})] < 1/2"), []
    for _ in range(2):
        with limits.metered(limits.Limits()):
            Context().settle(claim, Step("compare", {}))
            spent.append(limits.spent())
    assert spent[0] == spent[1]
    with pytest.raises(LimitReached), limits.metered(limits.Limits(work=spent[0] - 1)):
        Context().settle(claim, Step("compare", {}))


@pytest.mark.parametrize(
    ("claim", "reason"),
    [
        ("forall n in 10..19 where n > 11", "no hypothesis"),
        ("forall n in -inf..19", "a finite low end"),
    ],
)
def test_the_variable_of_blocks(claim, reason):
    """As a side claim, which needs no example of its hypothesis."""
    claim = parse_claim(f"{claim}: P[S >= n, S ~ binom(9, 1/10)] <= 1")
    with pytest.raises(Rejected, match=reason):
        Context().establish(claim, Step("blocks", {"cuts": [node(10), node(20)]}))
