"""Consequences are proved from the lemmas above them."""

import re
import subprocess
import sys

import pytest

from polycert.certify import certify

HEAD = "let n = 10^6  let d = 7  let L = 900  let B = 6661/L  def w(x) = exp(-x^2)\n"
MASS = (
    "forall j in n/2 - L..n/2 + L: binomial(n, j) >= 2^(n - 6*(j - n/2)^2/n) / (n + 1)",
    "forall j in 0..n: 2^(-6*(j - n/2)^2/n) / (n + 1) <= binomial(n, j)/2^n",
    "forall q in poly: sup(abs(q(j)), j in n/2 - L..n/2 + L)"
    " <= (n + 1)*2^(6*L^2/n) * E[abs(q(j)), j ~ binom(n, 1/2)]",
)
GRID = (
    "forall q in poly(d): sup(abs(q(x)), x in [0, 2*L]) <= 3/2 * sup(abs(q(j)), j in 0..2*L)",
    "forall q in poly(9): sup(abs(q(x)), x in [-1, 1]) <= 3/2 * sup(abs(q(j/L)), j in -L..L)",
    "forall q in poly(d): sup(abs(q(x)), x in [-L, L]) <= 3/2 * sup(abs(q(j)), j in -L..L)",
)
RANGE = (
    "forall q in poly(d): sup(abs(q(x))*w(x), x in [B*sqrt(d), inf))"
    " <= (2*e*B)^d * exp(-B^2*d) * sup(abs(q(x))*w(x), x in [-sqrt(d), sqrt(d)])"
)
TAIL = "S ~ kwise(n = n, k = {k}): P[abs(2*S - n) >= 13321]"


def cited(*claims):
    """The names that the last claim's proof cites."""
    named = zip("abcd", claims, strict=False)
    certificate = certify(HEAD + "\n".join(f"claim {name}: {text}" for name, text in named))
    assert {verdict.status for verdict in certificate.verdicts} == {"verified"}
    return sorted(re.findall(r"claim = (\w+)", certificate.text.rpartition("\nclaim ")[2]))


@pytest.mark.parametrize(("mass", "grid"), list(zip(MASS, GRID, strict=True)))
def test_the_lower_bound_cites_its_three_lemmas(mass, grid):
    assert cited(RANGE, mass, grid, f"not forall {TAIL.format(k=7)} <= 2^-64") == ["a", "b", "c"]


def test_the_lemmas_give_what_the_papers_product_says_and_no_more():
    """1.5·δ·(n + 1)·2^(6L²/n)·(2eB)^d is 0.403, so all three reach a probability of δ/0.403."""
    lemmas = MASS[0], GRID[0], RANGE
    assert cited(*lemmas, f"exists {TAIL.format(k=7)} > 2^-64/0.404") == ["a", "b", "c"]
    assert cited(*lemmas, f"exists {TAIL.format(k=7)} > 2^-64/0.402") == ["b", "c"]
    assert cited(*lemmas, f"exists {TAIL.format(k=8)} > 2^-64") == []


def test_two_comparisons_chain_after_a_change_of_variable():
    markov = (
        "forall q in poly(d): sup(abs(q'(x)), x in [-1, 1]) <= 49 * sup(abs(q(x)), x in [-1, 1])"
    )
    goal = "forall q in poly(d): abs(q'(5)) <= 3/2 * 49/L * sup(abs(q(j)), j in 5..5 + 2*L)"
    assert cited(markov, GRID[0], goal) == ["a", "b"]


def test_a_file_without_polynomials_does_not_load_this_family():
    script = (
        "import sys; from polycert.certify import certify;"
        "certify('claim a: 1 < 2 claim b: exists S ~ kwise(n = 9, k = 2): P[S >= 9] > 0');"
        "sys.exit('polycert.provers.norms.claims' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0
