"""Each side condition of `polynomial`, of `enclosures` and of its methods."""

import pytest

from polycert_checker.errors import Rejected
from support import check

EXACT = "closed_form { crossings = [[]] }"
HALVES = "closed_form { crossings = [[], []], bits = 64 }"
PEAKS = "extremes { bits = 64, depth = 40 }"
DEFINED = "defined = sign_table {}"


def each(*methods):
    return f"enclosures {{ each = [{', '.join(methods)}] }}"


def cells(cuts="", singular=""):
    sizes = "bits = 64, order = 12, terms = 4"
    return each(f"quadrature {{ {sizes}, singular = [{singular}], cuts = [{cuts}] }}")


def extremes(fields):
    return each(f"extremes {{ {fields} }}")


def terms(first, last):
    return each(f"binomial_sum {{ first = {first}, last = {last}, bits = 64 }}")


def polynomial(coefficients, by="compare {}"):
    return f"polynomial {{ coefficients = [{coefficients}], by = {by} }}"


ACCEPTED = [
    ("integral(x, x in [1, 1]) == 0", cells()),
    (
        "exists q in poly(2): q(2) == 9 and q'(2) == 6",
        polynomial("1, 2, 1", "both { parts = [compare {}, compare {}] }"),
    ),
    ("integral(x, x in [0, 2] union [1, 3]) == 9/2", each(EXACT)),
    ("1/integral(x, x in [0, 1]) == 2", each(EXACT)),
    ("-2*integral(x, x in [0, 1]) == -1", each(EXACT)),
    ("E[x[2]^2, x ~ normal^3] <= 1.001", each(HALVES)),
    ("integral(abs(x^2 - 1), x in [0, 3]) == 22/3", each("closed_form { crossings = [[1]] }")),
    ("integral(1/x, x in (0, 1/2]) == inf", cells(singular="0")),
    (
        "sup(x, x in [0, 1)) >= 1",
        extremes(f"start = 7/8, towards = 1, limit = 1, terms = 2, {DEFINED}"),
    ),
    ("sup(-x, x in R) == inf", extremes(f"start = -8, terms = 2, {DEFINED}")),
    ("sup(abs(j - 1/2)^2*exp(-abs(j - 1/2)), j in 0..99) < 0.52", each(PEAKS)),
    ("sup(1 - abs(j - 1/2), j in 0..1) < 0.6", each(PEAKS)),
    ("sup(x, x in [0, 1] union [2, inf)) == inf", extremes(f"start = 8, terms = 2, {DEFINED}")),
    ("integral(sqrt(2)*exp(-x^2), x in [0, inf)) == sqrt(pi/2)", each(EXACT)),
    ("E[j^3, j ~ binom(10^9, 1/10^9)] < 5", each("binomial_sum {}")),
]
REJECTED = [
    (
        "sum(sup(j*x, x in [0, 1]), j in 1..2) + sup(x, x in [0, 1]) <= 9",
        each(PEAKS, PEAKS),
        "expected one comparison",
    ),
    ("integral(x, x in [0, 1] union [3, 2]) <= 9", each(EXACT), "not empty"),
    ("E[j, j ~ poisson(1)] <= 9", each("binomial_sum {}"), "must be binom"),
    (
        "sup(x*sin(x), x in [1, inf)) == inf",
        extremes(f"start = 8, terms = 2, {DEFINED}"),
        "not shown to be positive",
    ),
    ("integral(sgn(x - 1), x in [0, inf)) <= 9", each(HALVES), "no finite integral"),
    # polynomial
    ("forall q in poly(1): q(0) == 1", polynomial("1"), "must start with `exists q in poly`"),
    ("exists x in [0, 1]: x >= 0", polynomial("1"), "must start with `exists q in poly`"),
    ("exists q in poly(1): q(1) == 1", polynomial("0, 0, 1"), "degree 2, more than 1"),
    ("exists q in poly(-1): q(1) == 0", polynomial(""), "degree 0, more than -1"),
    ("exists q in poly(1): q(1) == 2", polynomial("0, 1"), "in the side claim"),
    ("exists q in poly(1): q(1/0) == 1", polynomial("1"), "division by zero"),
    ("exists q in poly(1): q'(1/0) == 1", polynomial("0, 1"), "division by zero"),
    (
        "exists q in poly(1): E[q'(x), x ~ normal^2] <= 2",
        polynomial("0, 1"),
        "needs a polynomial in one variable",
    ),
    # enclosures
    ("sup(x, x in [0, 1]) <= 2 or 1 < 0", each(PEAKS), "expected one comparison"),
    ("exists y in [0, 1]: sup(x, x in [0, 1]) <= 2", each(PEAKS), "expected one comparison"),
    (
        "sum(sup(j*x, x in [0, 1]), j in 1..2) <= sup(x, x in [0, 9])",
        each(PEAKS, PEAKS),
        "expected one comparison",
    ),
    ("integral(x, x in [0, 1]) <= 1", each(EXACT, EXACT), "a method for each of 1"),
    ("integral(1, x in [0, 1] union 3..4) <= 2", each(HALVES), "use sum for a..b"),
    ("integral(1, x in [0, 1]) <= 2", each(HALVES), "a list for each of 1 cells"),
    ("integral(abs(x), x in [-1, inf)) <= 2", each(HALVES), "no finite integral"),
    ("integral(1, x in [0, 3]) <= 9", cells("1, 1"), "cuts must increase"),
    ("integral(1/x, x in (0, 1]) < inf", cells("1/2", "0"), "does not show <"),
    ("integral(1/3, x in [0, 1]) < 1/3", cells(), "does not show <"),
    ("integral(1/3, x in [0, 1]) > 1/3", cells(), "does not show >"),
    ("integral(exp(x), x in [0, 1]) >= e - 1", cells(), "does not show >="),
    ("integral(exp(x), x in [0, 1]) <= e - 1", cells(), "does not show <="),
    ("sup(x, x in [0, 1] union (2, 2)) <= 9", each(PEAKS), "is empty"),
    # The one turning point is at sqrt(x) = u, just inside the set, where the value is 2*u*exp(-u).
    (
        "sup(abs(x + 2*1.999975 - 1.999975^2)*exp(-sqrt(abs(x))), x in [3.9998, 9])"
        " <= 2*1.999975*exp(-1.999975) - 10^-14",
        each("extremes { bits = 128, depth = 80 }"),
        "does not show <=",
    ),
    ("E[1, j ~ binom(pi, 1/2)] <= 9", each("binomial_sum {}"), "n must be an integer, at least 0"),
    ("exists x in [0, 1]: sup(x, y in [0, 1]) <= 2", each(PEAKS), "expected one comparison"),
    ("sum(sup(j*x, x in [0, 1]), j in 1..2) <= 9", each(PEAKS), "expected one comparison"),
    ("integral(x, x in [0, 1]) <= 1", each(), "a method for each of 1"),
    ("integral(x, x in [0, 1]) <= 1", each(PEAKS), "no method for this integral"),
    ("integral(x, x in [0, 1]) <= 1", each(EXACT[:-1] + ", more = 1 }"), "more does not belong"),
    ("integral(x, x in [0, 1]) < 1/2", each(EXACT), "does not show <"),
    ("-integral(x, x in [0, 1]) >= 0", each(EXACT), "does not show >="),
    ("E[x^2, x ~ normal] <= 1", each(HALVES), "does not show <="),
    ("E[x^2, x ~ normal] >= 1", each(HALVES), "does not show >="),
    ("E[x^2, x ~ normal] + 1 <= 2", each(HALVES), "does not show <="),
    ("E[x^2, x ~ normal] + 1 >= 2", each(HALVES), "does not show >="),
    ("1/integral(x, x in [-1, 1]) <= inf", each(EXACT), "division by zero"),
    ("integral(1/x, x in (0, 1/2]) - 1 >= 0", cells(singular="0"), "only be scaled"),
    ("0*integral(1/x, x in (0, 1/2]) >= 0", cells(singular="0"), "only be scaled"),
    ("-integral(1/x, x in (0, 1/2]) >= 0", cells(singular="0"), "only be scaled"),
    ("integral(1/x, x in (0, 1/2]) >= 1/0", cells(singular="0"), "division by zero"),
    ("E[x[1]*x[2], x ~ normal^2] >= 1/2", each(HALVES), "just one coordinate"),
    ("E[x[3]^2, x ~ normal^2] >= 1/2", each(HALVES), "from 1 to 2"),
    ("E[x[0]^2, x ~ normal^2] >= 1/2", each(HALVES), "from 1 to 2"),
    ("E[norm(x)^2, x ~ normal^2] <= 3/2", each(HALVES), "through one coordinate only"),
    ("integral(exp(-x[1]^2), x in R^2) <= 2", each(HALVES), "intervals or integers"),
    ("E[1, x ~ exppower(-1)] <= 2", each(HALVES), "g must be above 0"),
    ("integral(1, x in 0..1) <= 2", each(EXACT), "use sum for a..b"),
    ("integral(1, x in [1, 0]) <= 2", each(EXACT), "intervals that are not empty"),
    # closed_form
    ("integral(sin(x), x in [0, 1]) <= 1", each(EXACT), "piecewise polynomial times"),
    ("integral(exp(x^2), x in [0, 1]) <= 9", each(EXACT), "piecewise polynomial times"),
    ("integral(exp(-x), x in R) <= 9", each(HALVES), "piecewise polynomial times"),
    ("integral(exp(-x^3), x in R) <= 9", each(HALVES), "piecewise polynomial times"),
    ("integral(exp(-sqrt(x)), x in R) <= 9", each(HALVES), "piecewise polynomial times"),
    ("integral(exp(-x^4 + 9*x^2), x in R) <= 9", each(HALVES), "piecewise polynomial times"),
    ("integral(exp(-x^2 - abs(x)), x in R) <= 9", each(HALVES), "piecewise polynomial times"),
    ("integral(exp(-abs(x) - abs(x - 1)), x in R) <= 9", each(HALVES), "piecewise polynomial"),
    ("integral(exp(-sqrt(x^2 + 1)), x in R) <= 9", each(HALVES), "piecewise polynomial times"),
    ("integral(exp(-abs(x)^-1), x in R) <= 9", each(HALVES), "piecewise polynomial times"),
    ("integral(x, x in [0, pi]) <= 9", each(EXACT), "needs rational ends"),
    ("integral(x, x in [0, inf)) <= 9", each(EXACT), "no finite integral"),
    ("integral(x, x in (-inf, 0]) <= 9", each(EXACT), "no finite integral"),
    ("E[1, x ~ normal] <= 2", each(EXACT), "a list for each of 2 cells"),
    ("integral(abs(x^2 - 1), x in [0, 3]) <= 7", each(EXACT), "changes sign away from"),
    (
        "integral(abs(x^2 - 1), x in [0, 3]) <= 7.3",
        each("closed_form { crossings = [[1/2]] }"),
        "no exact value",
    ),
    (
        "integral(abs(x^2 - 1), x in [0, 3]) <= 7.3",
        each("closed_form { crossings = [[1/2]], bits = 64 }"),
        "does not show",
    ),
    ("integral(exp(-x), x in [1, inf)) == 1", each(EXACT), "no exact value"),
    # quadrature
    ("integral(1, x in [0, 3]) <= 9", cells("2, 1"), "cuts must increase"),
    ("integral(sqrt(x), x in [-1, 1]) <= 9", cells(), "may be undefined"),
    ("integral(1/x, x in [-1, 1]) <= 9", cells(), "finite enclosure"),
    ("integral(1/x, x in [-1/2, 1/2]) >= 0", cells("0", "0"), "not shown to converge"),
    ("integral(sin(x)/x, x in [4, inf)) >= 0", cells(), "not shown to converge"),
    ("integral(1/x, x in (0, 1/2]) <= 10^99", cells(singular="0"), "does not show <="),
    ("integral(1/(x*log(x)), x in [4, inf)) < inf", cells(), "does not show <"),
    ("integral(1/x^2, x in [4, inf)) == inf", cells(), "does not show =="),
    ("integral(max(sin(x), 0)^2/x, x in [4, inf)) == inf", cells(), "not shown to converge"),
    ("integral(exp(-x)*x^99, x in [4, inf)) == inf", cells(), "not yet falling"),
    ("integral(1/x^2, x in [1/2, inf)) <= 9", cells(), "narrower than 1"),
    ("integral(exp(-x^2), x in R) <= 9", cells(), "narrower than 1"),
    # extremes
    ("sup(x, x in (1, 1)) <= 9", each(PEAKS), "is empty"),
    ("sup(x, x in [0, 1)) >= 1", extremes(f"at = 1, {DEFINED}"), "not in the set"),
    ("sup(1/x, x in [0, 1]) >= 1", extremes(f"at = 1, {DEFINED}"), "undefined at x = 0"),
    ("sup(1, x in R) >= 1", extremes(f"at = 1/0, {DEFINED}"), "division by zero"),
    (
        "sup(x, x in [0, 1]) <= 0.9",
        extremes("high = 0.9, everywhere = sign_table {}"),
        "false at x",
    ),
    (
        "sup(x, x in [0, 1)) < 1",
        extremes("high = 1, everywhere = sign_table {}"),
        "does not show <",
    ),
    (
        "sup(x, x in [0, 1]) >= 2",
        extremes(f"start = 3/2, towards = 2, limit = 2, terms = 2, {DEFINED}"),
        "must lie in the set",
    ),
    (
        "sup(-x, x in [0, 1]) >= 1/4",
        extremes(f"start = 1/4, towards = -1/4, limit = 1/4, terms = 2, {DEFINED}"),
        "must lie in the set",
    ),
    (
        "sup(1/(2*j - 1)^2, j in 0..1) >= 2",
        extremes(f"start = 0.4, towards = 1/2, terms = 2, {DEFINED}"),
        "must lie in the set",
    ),
    (
        "sup(x, x in [0, 1)) >= 2",
        extremes(f"start = 7/8, towards = 1, limit = 2, terms = 2, {DEFINED}"),
        "not yet falling",
    ),
    (
        "sup(1 - 1/x, x in [1, inf)) >= 2",
        extremes(f"start = 8, terms = 2, {DEFINED}"),
        "not yet falling",
    ),
    (
        "sup(-x, x in [1, inf)) >= 2",
        extremes(f"start = 8, terms = 2, {DEFINED}"),
        "not shown to be positive",
    ),
    ("sup(x, x in [0, inf)) <= 9", each(PEAKS), "not bounded"),
    ("sup(x*exp(-pi*x^2), x in R) <= 9", each(PEAKS), "must be rational"),
    ("sup(sgn(x) + sgn(-x), x in [-1, 1]) <= 1", each(PEAKS), "does not show <="),
    ("sup(x*sgn(1 - x) - x, x in [0, 1]) + 0 <= -1", each(PEAKS), "only be scaled"),
    ("sup(x - x*sgn(x - 1), x in [0, 1]) <= 1.9", each(PEAKS), "does not show <="),
    ("sup(x, x in [0, sqrt(2)]) <= sqrt(2) - 2^-70", each(PEAKS), "does not show <="),
    # binomial_sum
    ("E[1, j ~ binom(5/2, 1/2)] <= 9", each("binomial_sum {}"), "n must be an integer, at least 0"),
    ("E[1, j ~ binom(-1, 1/2)] <= 9", each("binomial_sum {}"), "n must be an integer, at least 0"),
    ("E[j, j ~ binom(2, 3/2)] <= 9", each("binomial_sum {}"), "p must be in"),
    ("E[j, j ~ binom(2, -1/2)] <= 9", terms(0, 2), "p must be in"),
    ("E[1/j, j ~ binom(2, 1)] <= 9", each("binomial_sum {}"), "division by zero"),
    ("E[j, j ~ binom(9, 1/2)] <= 9", terms(0, 10), "0 <= first <= last <= n"),
    ("E[j, j ~ binom(9, 1/2)] <= 9", terms(-1, 9), "0 <= first <= last <= n"),
    ("E[j, j ~ binom(9, 1/2)] <= 9", terms(5, 3), "0 <= first <= last <= n"),
    ("E[1/j, j ~ binom(9, 1/2)] <= 9", terms(2, 9), "finite enclosure"),
    ("E[1, j ~ binom(9, 1/2)] < 1", terms(1, 9), "does not show <"),
    ("E[1, j ~ binom(9, 1/2)] < 1", terms(0, 8), "does not show <"),
]


@pytest.mark.parametrize(("claim", "proof"), ACCEPTED)
def test_sound_proofs_are_accepted(claim, proof):
    assert check(claim, proof)


@pytest.mark.parametrize(("claim", "proof", "reason"), REJECTED)
def test_each_condition(claim, proof, reason):
    with pytest.raises(Rejected, match=reason):
        check(claim, proof)
