"""The oracle on true, false and undefined claims of each kind, so that it can fail."""

import random
from itertools import chain

import pytest

from audit import oracle, undefined
from audit.arithmetic import CannotJudge
from polycert_grammar.parser import parse_claim, parse_file, parse_proof

# The claim is true with the first filling and false with the second.
PAIRS = [
    ("1 + 1e-150*exp(1) {} 1", ">", "<="),
    ("forall x in [0, pi]: sin(x) >= {}", "0", "1e-30"),
    ("forall x in [0, sqrt(2)]: sqrt(2 - x^2) {} 0", ">=", "<="),
    ("exists x in [0, 1]: cos(x) == x + {}", "0", "2"),
    # Cancellation.
    ("forall x in [-1, 1], t in R: exp(t*x) <= cosh(t) + {}*x*sinh(t)", "1", "0.99"),
    ("forall t in R: exp(-t) <= {}*(cosh(t) - sinh(t))", "1", "0.999999"),
    ("forall t in R: 1/(cosh(t) - sinh(t)) {} 0", ">", "<"),
    ("forall x in (0, inf): log(1 + exp(-x)) > {}", "0", "1e-20"),
    ("sup((1 - cos(x))/x^2, x in (0, 1]) <= {}", "1/2", "0.4999"),
    ("sup(exp(-x^2), x in [20, inf)) <= {}*exp(-400)", "1", "0.99"),
    ("sup(sin(x)^2 + cos(x)^2 - 1, x in [0, 1]) == {}", "0", "1e-20"),
    # Several variables.
    ("forall x in [0, 1], y in [0, x]: x*y*(1 - y) <= {}", "0.2501", "0.2499"),
    ("forall x in R, y in R where x^2 + y^2 <= 1: x + y <= {}", "1.42", "1.3"),
    ("forall n in 1..inf, k in 1..n: binomial(n, k) <= ({}*n/k)^k", "e", "2"),
    ("forall x in [-1, 1] where x != 0: sin(x)/x {} 1", "<", ">"),
    # Variable parameters.
    (
        "forall n in 1..inf, m in 1..inf, T > 0: forall S ~ kwise(n = n, k = 2*m): "
        "P[abs(2*S - n) >= T] <= sqrt(2)*({}*m*n/(e*T^2))^m",
        *("2", "1"),
    ),
    (
        "forall m in 1..inf, T > 0: forall Z ~ weighted_signs(k = 2*m): "
        "P[abs(Z) >= T] <= ({}*m/T^2)^m",
        *("1", "1/4"),
    ),
    (
        "forall d in 1..inf, a in R, b > a: forall q in poly(d): "
        "sup(abs(q'(x)), x in [a, b]) <= {}*d^2/(b - a)*sup(abs(q(x)), x in [a, b])",
        *("2", "1.999"),
    ),
    (
        "forall d in 1..9, m in 1..inf where {} <= m: forall q in poly(d): "
        "sup(abs(q(x)), x in [0, m]) <= 6/5*sup(abs(q(j)), j in 0..m)",
        *("d^2", "d/2"),
    ),
    (
        "forall g in [1/2, 1), n in 1..3: forall q in poly: "
        "E[abs(q(x) - sgn(x[1])), x ~ exppower(g)^n] >= {}",
        *("cos(pi*g/2)^(1/g)", "1.001"),
    ),
    (
        "forall n in 1..inf, t > 0: P[abs(S - n/2) >= t, S ~ binom(n, 1/2)] <= {}*exp(-2*t^2/n)",
        *("2", "1"),
    ),
    ("forall y in [0, 1]: sup(x*y - x^2, x in [0, 1]) <= {}", "1/4", "0.2499"),
    # Laws.
    ("P[S >= 2, S ~ binom(3, 1/2)] {} 1/2", "<=", "<"),
    ("P[S <= 1, S ~ poisson(2)] == {}*exp(-2)", "3", "3.0000000001"),
    ("P[X > 2000, X ~ chi2(2)] == {}*exp(-1000)", "1", "1.000001"),
    (
        "P[abs(X - 1) < 1e-3, X ~ normal] == (erf({}/sqrt(2)) - erf(0.999/sqrt(2)))/2",
        "1.001",
        "1.00100001",
    ),
    ("P[X in [-1, 2], X ~ laplace] == 1 - exp(-1)/2 - exp({})/2", "-2", "-2.00001"),
    ("P[U % 3 == 0, U ~ uniform(1..10)] == {}", "3/10", "1/3"),
    ("P[S == 2, S ~ hypergeom(5, 3, 2)] == {}", "3/10", "9/25"),
    ("E[x^2, x ~ table(-1: 1/4, 2: 1/2, -1: 1/4)] == {}", "5/2", "9/4"),
    ("E[y, y ~ law(a*(a + b), a ~ uniform(1..2), b ~ binom(2, 1/2))] == {}", "4", "15/4"),
    ("E[S^2, S ~ iid_sum(300, table(-1: 1/2, 1: 1/2))] == {}", "300", "300.00001"),
    ("P[a + b <= 30, a ~ poisson(40), b ~ poisson(50)] == P[c <= {}, c ~ poisson(90)]", "30", "31"),
    ("P[x + y > 1/2, y ~ uniform(0..1), x ~ normal] == {}", "1/2", "0.50001"),
    ("forall S ~ poisson(4): E[(S - E[S])^2] == {}", "4", "4.000001"),
    ("E[X^2, X ~ chi2(5)] == {}", "35", "35.0001"),
    # Models.
    ("forall S ~ kwise(n = 3, k = 2): P[S == 3] <= {}", "1/4", "0.2499"),
    ("exists S ~ kwise(n = 3, k = 2): P[S == 3] == {}", "1/5", "0.26"),
    ("exists S ~ kwise(n = 3, k = 2): abs(P[S == 3] - 1) >= {}", "1", "1.000000001"),
    ("forall S ~ kwise(n = 4, k = 2): E[abs(S - 2)] >= {}", "1/2", "0.5001"),
    ("exists S ~ kwise(n = 4, k = 2): E[abs(S - 2)] >= {}", "1", "1.0001"),
    ("forall S ~ kwise_bounded(n = 100, k = 2, mean = 10): E[(S - 10)^2] <= {}", "9", "8.99"),
    ("forall Z ~ weighted_signs(k = 4): E[Z^4] <= {}", "3", "2.99"),
    # Series, products, long sums and integrals.
    ("sum(1/j^2, j in 1..inf) == pi^2/{}", "6", "6.00001"),
    ("sum((-1)^j/factorial(j), j in 0..inf) == exp({})", "-1", "-1.000000001"),
    ("prod(1 - 1/j^2, j in 2..inf) == {}", "1/2", "0.500001"),
    ("sum(1/j, j in 1..10^9) == digamma(10^9 + 1) - digamma({})", "1", "1.00001"),
    ("forall n in 1..inf: sum(1/j, j in 1..n) <= {} + log(n)", "1", "0.9"),
    ("integral(1/sqrt(x), x in (0, 1]) == {}", "2", "2.0001"),
    ("integral(exp(-norm(x)), x in R^3) == {}*pi", "8", "8.0001"),
    ("E[abs(x - x/abs(x)), x ~ normal] <= {}", "0.536", "0.535"),
    ("integral(x^{}, x in [1, inf)) == inf", "-1", "-2"),
    ("sup(x^{}, x in (0, 1]) == inf", "-1", "2"),
]
UNDEFINED = [
    "forall x in [0, 1]: x/x <= 2",
    "forall x in [0, 1]: 0/(3*x - 1) <= 2",
    "forall x in (0, 2): sqrt(1.9 - x) >= 0",
    "forall x in [0, 1], y in [0, 1]: 1/(x + y) > 0",
    "forall x in [0, 1] where 1/x > 2: x < 1",
    "1 < 2 or log(0) < 1",
    "sup(x/x, x in [-1, 1]) <= 1",
    "integral(1/x, x in [-1, 1]) <= 1",
    "sum((-1)^j/j, j in 1..inf) <= 0",
    "forall n in 0..inf: P[X >= 0, X ~ chi2(n)] <= 1",
    "forall p in [0, 2]: forall S ~ kwise(n = 4, k = 2, p = p): P[S >= 5] <= 1",
    "forall d in 0..inf: forall q in poly(d - 1): abs(q(0)) >= 0",
]


@pytest.mark.parametrize(("claim", "true", "false"), PAIRS)
def test_a_true_claim_is_told_from_a_false_one(claim, true, false):
    assert oracle.opinion(parse_claim(claim.format(true))) == "true"
    assert oracle.opinion(parse_claim(claim.format(false))) == "false"


@pytest.mark.parametrize("claim", UNDEFINED)
def test_an_undefined_claim_is_seen(claim):
    assert oracle.opinion(parse_claim(claim)) == "undefined"


@pytest.mark.parametrize("hole", list(chain(*undefined.HOLES.values())))
def test_a_hole_is_undefined_at_zero_and_changes_no_value_elsewhere(hole):
    def opinion(u):
        return oracle.opinion(parse_claim(f"forall f in 3..3, u in {u}..{u}: {hole} == 3"))

    assert opinion(2) == "true"
    assert opinion(0) == "undefined"


def test_only_a_built_law_lets_a_mean_pass_over_a_massless_pole():
    claim = "E[1/(x - 2), x ~ {}] == -1/2"
    assert oracle.opinion(parse_claim(claim.format("law(a, a ~ poisson(0))"))) == "true"
    assert oracle.opinion(parse_claim(claim.format("poisson(0)"))) == "undefined"


def test_a_twin_has_its_hole_where_the_hypotheses_hold():
    text = "polycert 1\nclaim c: forall n in 0..30 where n > 25: n^2 >= n\nproof cells {}"
    [claim], rng = parse_file(text).claims, random.Random(1)
    assert {oracle.opinion(undefined.twin(claim, rng)) for _ in range(12)} == {"undefined"}


def test_a_biased_law_of_a_proof_counts_only_if_it_is_in_the_model():
    proof = parse_proof("proof biased_law { points = [0, 2], weights = [1/2, 1/2] }", None).step
    claim = "forall S ~ kwise(n = 2, k = 2, bias = {}): P[S == 2] <= 0.49"
    assert oracle.opinion(parse_claim(claim.format("1")), [proof]) == "false"
    assert oracle.opinion(parse_claim(claim.format("0.1")), [proof]) == "true"


@pytest.mark.parametrize(
    "claim",
    [
        "exists q in poly: E[abs(q(x) - sgn(x)), x ~ laplace] <= 1e-9",
        "exists q in poly(5): sup(abs(q(x)), x in [0, 9]) > 1e9*sup(abs(q(j)), j in 0..9)",
        "forall x in R, y in R where x^2 + y^2 < 0: x > y",
        "sum(sin(j), j in 1..10^9) <= 5",
    ],
)
def test_what_is_beyond_the_oracle_is_not_called_true(claim):
    with pytest.raises(CannotJudge):
        oracle.opinion(parse_claim(claim))
