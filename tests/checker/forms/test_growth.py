"""Which means the judgement of definedness knows to be finite, whatever the polynomial."""

import pytest

from polycert.search import Unproved
from polycert_checker import limits
from polycert_checker.forms import definedness
from polycert_grammar.parser import parse_claim
from support import run_typed


def is_known_finite(quantity):
    with limits.metered(limits.Limits()):
        return not definedness.conditions(parse_claim(f"forall q in poly(4): 1 + {quantity} > 0"))


@pytest.mark.parametrize(
    "quantity",
    [
        "E[q(x) - sgn(x), x ~ normal]",
        "E[abs(q'(2*x + 1))^(3/2)/pi + max(x, 0)*sin(exp(x)), x ~ exppower(1/9)]",
        "E[q(j)^2*exp(-j), j ~ poisson(3)]",
        "integral(q(x)*exp(x), x in [0, 1])",
        "sup(q(x), x in (0, 1))",
    ],
)
def test_polynomial_growth_is_finite(quantity):
    assert is_known_finite(quantity)


@pytest.mark.parametrize(
    "quantity",
    [
        "E[q(x)*exp(x), x ~ laplace]",
        "E[q(exp(x)), x ~ laplace]",
        "E[q(x)*2^x, x ~ exppower(1/2)]",
        "E[q(x)*abs(x)^abs(x), x ~ laplace]",
        "E[q(x)/x, x ~ normal]",
        "E[q(x)*abs(x)^(-1), x ~ normal]",
        "E[q(x)*tan(x), x ~ normal]",
        "E[factorial(j)*q(j), j ~ poisson(3)]",
        "integral(q(x), x in [0, inf))",
        "integral(q(1/x), x in (0, 1))",
        "sup(q(x), x in R)",
        "sup(q(x), x in R^2)",
    ],
)
def test_faster_growth_and_unbounded_sets_are_not(quantity):
    assert not is_known_finite(quantity)


@pytest.mark.parametrize("law", ["{}", "iid_sum(1, {})"])
def test_a_bounded_law_with_infinitely_many_values_can_give_an_infinite_mean(law):
    """The function is defined on [0, 1], and is exp(exp(1 + j)) at y = 1/(1 + j)."""
    values = law.format("law(1/(1 + j), j ~ {})")
    claim = f"0*E[exp(exp(1/(y + 1 + sgn(-y)))), y ~ {values}] + 1 > 0"
    run_typed(claim.format("binom(9, 1/2)"), "evident {}")
    with pytest.raises(Unproved, match="< inf"):
        run_typed(claim.format("poisson(1)"), "evident {}")
