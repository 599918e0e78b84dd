"""Polynomial and algebraic inequalities, and agreement with z3."""

import random

import pytest
import z3

from polycert.search import Unproved
from support import holds

PLANE = "forall x in R, y in R"
OCTANT = "forall a >= 0, b >= 0, c >= 0"
EIGHT = [f"x{i}" for i in range(8)]
# Each holds with 1 for K, and fails with the other value.
SHARP = [
    (f"{PLANE}: K*exp(x - y) <= exp(x)/exp(y)", "1.001"),
    ("forall x in [0, 1], y in [0, 1]: x + y - x*y <= K", "0.999"),
    (f"{OCTANT}: (a + b)*(b + c)*(c + a) >= 8*K*a*b*c", "1.001"),
    (f"{OCTANT}: a^3 + b^3 + c^3 + 3*a*b*c >= K*(a*b*(a + b) + b*c*(b + c) + c*a*(c + a))", "1.01"),
    (f"{OCTANT} where a + b + c == 1: 27*a*b*c <= K", "0.999"),
    (f"{OCTANT}: 3*K*(a*b*c)^(1/3) <= a + b + c", "1.001"),
    ("forall a > 0, b > 0, c > 0: a/(b + c) + b/(a + c) + c/(a + b) >= 3*K/2", "1.001"),
    (f"forall {' >= 0, '.join(EIGHT)} >= 0: {'^8 + '.join(EIGHT)}^8 >= 8*K*{'*'.join(EIGHT)}", "2"),
    (f"{PLANE} where x^2 + y^2 <= 1: x + 2*y <= K*sqrt(5)", "0.999"),
    (f"{PLANE} where x^4 + y^4 <= 2: x + y <= 2*K", "0.999"),
    (f"{PLANE}, z in R: x^4*y^2 + x^2*y^4 + z^6 >= 3*K*x^2*y^2*z^2", "1.001"),
    (f"{PLANE}, z in R: (x^2 + y^2 + z^2)^2 >= 3*K*(x^3*y + y^3*z + z^3*x)", "1.001"),
    (f"{PLANE}: K*abs(abs(x) - abs(y)) <= abs(x - y)", "1.001"),
    (f"{PLANE}: K*sqrt((x + 1)^2 + y^2) <= sqrt(x^2 + y^2) + 1", "1.001"),
    (f"{OCTANT}: K*(sqrt(a) + sqrt(b) + sqrt(c)) <= sqrt(3*(a + b + c))", "1.001"),
    (f"{PLANE}: K*(x^4 + y^4)^(1/4) <= sqrt(x^2 + y^2)", "1.001"),
    (f"{PLANE} where x <= y: floor(x) <= floor(y) + K - 1", "0.999"),
    ("forall p > 0, q > 0: p*log(p/q) >= K*p - q", "1.001"),
    ("forall p in [0, 1], t in R: 1 - p + p*exp(t) <= K*exp(p*(exp(t) - 1))", "0.999"),
]


@pytest.mark.parametrize(("claim", "beyond"), SHARP)
def test_a_sharp_claim_is_proved_and_its_twin_refuted(claim, beyond):
    assert holds(claim.replace("K", "1"))
    assert not holds(claim.replace("K", beyond))


@pytest.mark.parametrize("weights", [(1, 1, 1, 1, 1, 2, 1, 1), (2, 1, 2, 2, 1, 1, 2, 1, 1, 2)])
def test_the_inequality_of_weighted_means_in_many_variables(weights):
    degree, named = sum(weights), [(f"x{i}", weight) for i, weight in enumerate(weights)]
    sets = ", ".join(f"{x} >= 0" for x, _ in named)
    powers = " + ".join(f"{weight}*{x}^{degree}" for x, weight in named)
    mixed = "*".join(f"{x}^{weight}" for x, weight in named)
    assert holds(f"forall {sets}: {powers} >= {degree}*{mixed}")
    assert not holds(f"forall {sets}: {powers} >= {degree + 1}*{mixed}")


def _polynomial(rng, names, degree, terms):
    monomials = (rng.choices(names, k=rng.randint(0, degree)) for _ in range(terms))
    return " + ".join("*".join([f"({rng.randint(-4, 4)})", *each]) for each in monomials)


def _drawn(rng):
    """Squares and a multiple of the hypothesis, often with a small term that may spoil them."""
    names = ["x", "y", "z"][: rng.randint(2, 3)]
    hypothesis = f"{_polynomial(rng, names, 2, 2)} + 5"
    gap = " + ".join(f"({_polynomial(rng, names, 2, 3)})^2" for _ in range(2))
    gap += (
        f" + {rng.randint(0, 2)}*({hypothesis}) + {_polynomial(rng, names, 2, rng.randint(1, 2))}"
    )
    return names, rng.choice([[], names[:1], names]), hypothesis, gap


def test_random_polynomial_claims_agree_with_z3(count=30):
    rng, verdicts = random.Random(14), []
    for _ in range(count):
        names, signed, hypothesis, gap = _drawn(rng)
        symbols = {name: z3.Real(name) for name in names}
        solver = z3.SolverFor("QF_NRA")
        solver.set(timeout=500)
        premise, margin = (
            eval(text.replace("^", "**"), dict(symbols)) for text in (hypothesis, gap)
        )
        solver.add(premise >= 0, *(symbols[name] >= 0 for name in signed))
        if solver.check() != z3.sat:
            continue
        solver.add(margin < 0)
        if (answer := solver.check()) == z3.unknown:
            continue
        scope = ", ".join(f"{name} >= 0" if name in signed else f"{name} in R" for name in names)
        claim = f"forall {scope} where {hypothesis} >= 0: {gap} >= 0"
        try:
            verdicts.append(holds(claim))
        except Unproved:
            verdicts.append(None)
        assert verdicts[-1] in (answer == z3.unsat, None), claim
    assert min(verdicts.count(True), verdicts.count(False)) >= count / 5
    assert verdicts.count(None) <= count / 15
