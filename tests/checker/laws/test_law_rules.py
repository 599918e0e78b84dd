"""Each condition of `chernoff`, `dominating_law` and `blocks`, and their bounds by brute force."""

import random
from fractions import Fraction
from math import comb

import mpmath
import pytest
from flint import fmpq

from polycert_checker.errors import Rejected
from polycert_checker.forms import scopes
from polycert_checker.formulas import normal_form
from polycert_checker.numbers import constants
from polycert_checker.rules.laws.blocks import Block, is_true, read
from polycert_checker.rules.laws.bounds import cumulants
from polycert_grammar.parser import parse_claim
from polycert_grammar.printer import show
from polycert_grammar.tree import node
from support import check, holds

TAIL = "P[S >= 70, S ~ binom(100, 1/2)] <= 1e-3"
CHERNOFF = "chernoff { place = 1, upper = 1, form = 1, tilts = [1], by = compare {} }"
DOMINATED = "dominating_law { place = 1, upper = 1, parameters = [100, 0.51], by = compare {} }"
SIZES = "forall n in 10..19: P[S >= 0.9*n, S ~ binom(n, 1/10)] <= 1e-2"
BLOCKS = "blocks { cuts = [10, 15, 20] }"
RATES = "forall p in [0, 0.3]: P[S >= 70, S ~ binom(100, p)] <= 1e-9"
MODEL = "forall n in 10..19: forall S ~ kwise(n = n, k = 2): P[abs(S - n/2) >= 30] <= 1"
TERMS = "forall n in 10..19: P[S >= 2*n, S ~ iid_sum(n, table(0: 0.9, 3: 0.1))] <= 1"
TRIVIAL = "moving_sandwich { upper = 1, polynomial = 1, by = compare {} }"
STEPS = "blocks { cuts = [10, 20], steps = [" + TRIVIAL + "] }"


@pytest.mark.parametrize(
    ("claim", "proof", "old", "new", "words"),
    [
        (TAIL, CHERNOFF, "place = 1", "place = 0", "place must be"),
        (TAIL, CHERNOFF, "tilts = [1]", "tilts = [1, 1]", "tilts must list 1"),
        (TAIL, DOMINATED, "binom(100, 1/2)", "table(0: 1)", "moves one way"),
        (SIZES, BLOCKS, "binom(n, 1/10)", "table(n: 1)", "move one way"),
        (TAIL, CHERNOFF, "place = 1", "place = 2", "place must be"),
        (TAIL, CHERNOFF, "upper = 1", "upper = 2", "1 or 0"),
        (TAIL, CHERNOFF, "upper = 1", "upper = 0", "factor"),
        (TAIL, CHERNOFF, "<= 1e-3", ">= 1e-4", "factor"),
        (TAIL, CHERNOFF, "<= 1e-3", "!= 1e-3", "one inequality"),
        (TAIL, CHERNOFF, "] <=", "]^2 <=", "multiplied and added"),
        (TAIL, CHERNOFF, "S >= 70", "S <= 70", "tilt"),
        (TAIL, CHERNOFF, "S >= 70", "S >= 70 and S <= 80", "one tail or two"),
        (TAIL, CHERNOFF, "S >= 70", "S >= 70 or S >= 80", "one tail or two"),
        (TAIL, CHERNOFF, "S >= 70", "S >= 70 or S in R", "one tail or two"),
        (TAIL, CHERNOFF, "S >= 70", "abs(S - 50) <= 20", "one tail or two"),
        (TAIL, CHERNOFF, "S >= 70", "S == 99", "one tail or two"),
        (TAIL, CHERNOFF, "S >= 70", "S == 0", "tilt"),
        (TAIL, CHERNOFF, "S >= 70", "0*S >= -70", "not evident"),
        (TAIL, CHERNOFF, "S >= 70", "S >= 70 or S <= 49", "tilts must list 2"),
        (TAIL, CHERNOFF, "form = 1", "form = 0", "form must be"),
        (TAIL, CHERNOFF, "form = 1", "form = 4", "form must be"),
        (TAIL, CHERNOFF, "binom(100, 1/2)", "uniform(0..9)", "generating function"),
        (TAIL, CHERNOFF, "binom(100, 1/2)", "iid_sum(2, poisson(1))", "rational masses"),
        (TAIL, CHERNOFF, "binom(100, 1/2)", "chi2(2)", "log"),
        (TAIL, CHERNOFF, "1e-3", "1e-4", "side claim"),
        (TAIL, DOMINATED, "0.51", "0.49", "dominating law"),
        (TAIL, DOMINATED, "[100,", "[99,", "dominating law"),
        (TAIL, DOMINATED, "S >= 70", "S <= 30", "dominating law"),
        (TAIL, DOMINATED, "[100, ", "[", "must list 2"),
        (TAIL, DOMINATED, "S >= 70", "abs(S - 50) >= 20", "one tail"),
        (TAIL, DOMINATED, "binom(100, 1/2)", "normal", "moves one way"),
        (TAIL, DOMINATED, "[100,", "[100.5,", "must be an integer"),
        (TAIL, DOMINATED, "0.51", "0.6", "side claim"),
        (SIZES, BLOCKS, "10..19", "10..19 where n > 11", "hypothes"),
        (SIZES, BLOCKS, "10..19", "10..19, m in 1..2", "one variable"),
        (SIZES, BLOCKS, "10..19", "10..19 union 30..31", "one range"),
        (SIZES, BLOCKS, "10..19", "-inf..19", "binom|low end"),
        (SIZES, BLOCKS, "[10, 15, 20]", "[10]", "two or more"),
        (SIZES, BLOCKS, "15,", "10,", "rising"),
        (SIZES, BLOCKS, "15,", "15.5,", "integers"),
        (SIZES, BLOCKS, "10..19", "9..19", "start above"),
        (SIZES, BLOCKS, "10..19", "10..20", "end below"),
        (SIZES, BLOCKS, "10..19", "10..inf", "end below"),
        (SIZES, BLOCKS, "20] }", "20], rest = compare {} }", "side claim"),
        (SIZES, BLOCKS, "1e-2", "1e-7", "a block needs"),
        (SIZES, BLOCKS, "binom(n, 1/10)", "exppower(n)", "move one way"),
        (SIZES, BLOCKS, "<= 1e-2", "!= 1e-2", "one inequality"),
        (SIZES, BLOCKS, "1e-2", "1e-2 and (exists x in R: x > 0)", "right after the variable"),
        (SIZES, BLOCKS, "binom(n, 1/10)", "law(j, j ~ binom(n, 1/10))", "move one way"),
        (TERMS, BLOCKS, "3: 0.1", "n: 0.1", "no variable"),
        (RATES, "blocks { cuts = [0, 0.3] }", "0.3]:", "0.31]:", "end below"),
        (MODEL, STEPS, "[10, 20]", "[10, 15, 20]", "steps must list 2"),
        (MODEL, STEPS, "k = 2", "k = n", "fixed k"),
        (MODEL, STEPS, "k = 2", "k = 2, p = 1/n", "fixed p"),
        (MODEL, STEPS, "] <= 1", "] <= 1 + P[S >= 1]", "one probability"),
        (MODEL, STEPS, "] <= 1", "] <= 1 + E[S]", "no mean"),
        (MODEL, STEPS, "] <= 1", "] <= 1 + E[n]", "no mean"),
        (MODEL, STEPS, "] <= 1", "] <= 1/2", "side claim"),
    ],
)
def test_a_condition(claim, proof, old, new, words):
    check(claim, proof)
    assert (old in claim) != (old in proof)
    with pytest.raises(Rejected, match=words):
        check(claim.replace(old, new), proof.replace(old, new))


@pytest.mark.parametrize(
    ("chance", "parameters", "true", "false"),
    [
        ("P[S == 1, S ~ binom(1, 1/2)]", "[9, 1/2]", "511/512", "1/4"),
        ("P[S == 0, S ~ uniform(0..1)]", "[-8, 1]", "9/10", "1/4"),
        ("P[S != 1, S ~ uniform(0..1)]", "[-8, 1]", "9/10", "1/4"),
        ("P[S != 0, S ~ uniform(0..1)]", "[0, 9]", "9/10", "1/4"),
        ("P[S == min(5, 1), S ~ hypergeom(10, 5, 1)]", "[10, 5, 5]", "251/252", "1/4"),
    ],
)
def test_the_end_of_a_support_stays_a_tail_under_a_wider_law(chance, parameters, true, false):
    """Each chance is 1/2, and the wider law gives a value at its end less than 1/4."""
    proof = DOMINATED.replace("[100, 0.51]", parameters)
    check(f"{chance} <= {true}", proof)
    with pytest.raises(Rejected, match="side claim"):
        check(f"{chance} <= {false}", proof)


@pytest.mark.parametrize("inner", ["S", "T"])
def test_a_count_that_binds_the_name_of_the_draw_keeps_its_value(inner):
    """`blocks` moves the count, 5, into the event. Its abs(S) is no kink of that event."""
    count = f"floor(E[abs({inner}), {inner} ~ table(-4: 1/2, 6: 1/2)])"
    claim = f"forall x in [0, 1]: P[S >= 7 + x, S ~ iid_sum({count}, uniform(1..2))] <= "
    proof = "blocks { cuts = [0, 1], given = [compare {}] }"
    check(claim + "26/32", proof)
    with pytest.raises(Rejected, match="a block needs"):
        check(claim + "25/32", proof)


def test_a_slope_that_may_be_infinite_is_not_cancelled():
    """With an infinite Q, S·Q <= Q always holds. It is not the rare event S <= 1."""
    endless = "sup(x, x in [0, inf))"
    start = f"forall a in [1, 2] where {endless} > 0"
    is_positive = "enclosures { each = [extremes { at = 1, defined = sign_table {} }] }"
    proof = (
        "chernoff { place = 1, upper = 1, form = 1, tilts = [-1], by = evident {}, examples = ["
        f"witness {{ value = 1, by = both {{ parts = [{is_positive}, compare {{}}] }} }}] }}"
    )
    check(f"{start}: P[S*2 <= 2, S ~ chi2(100)] <= 1/2", proof)
    with pytest.raises(Rejected, match="< inf"):
        check(f"{start}: P[S*{endless} <= {endless}, S ~ chi2(100)] <= 1/2", proof)
    with pytest.raises(Rejected, match="is not evident"):
        check(f"{start}: P[S*sup(x, x in [0, 1]) <= 1, S ~ chi2(100)] <= 1/2", proof)


def binomial_masses(n, p):
    return {j: comb(n, j) * p**j * (1 - p) ** (n - j) for j in range(n + 1)}


def urn_masses(total, marked, draws):
    ways = {j: comb(marked, j) * comb(total - marked, draws - j) for j in range(draws + 1)}
    return {j: Fraction(count, comb(total, draws)) for j, count in ways.items()}


def walk_masses(n):
    """Steps of -1, 0 and 1 with the masses 1/4, 1/2 and 1/4."""
    return {j - n: mass for j, mass in binomial_masses(2 * n, Fraction(1, 2)).items()}


LAWS = {
    "binom(n, 1/3)": lambda n: binomial_masses(n, Fraction(1, 3)),
    "binom(20, 1/n)": lambda n: binomial_masses(20, Fraction(1, n)),
    "hypergeom(40, 15, n)": lambda n: urn_masses(40, 15, n),
    "hypergeom(20 + n, n, 10)": lambda n: urn_masses(20 + n, n, 10),
    "iid_sum(n, table(-1: 1/4, 0: 1/2, 1: 1/4))": walk_masses,
    "uniform(-n..n)": lambda n: dict.fromkeys(range(-n, n + 1), Fraction(1, 2 * n + 1)),
}
EVENTS = {
    "S >= n/2": lambda s, n: 2 * s >= n,
    "n - 4*S > 0": lambda s, n: n > 4 * s,
    "abs(S/n - 1/3) > 1/5": lambda s, n: abs(15 * s - 5 * n) > 3 * n,
    "S in [n/5, n/2)": lambda s, n: n <= 5 * s and 2 * s < n,
    "S >= 3 or S <= n - 9": lambda s, n: s >= 3 or s <= n - 9,
}


def test_a_block_claims_no_more_than_each_of_its_points():
    rng, accepted = random.Random(1), 0
    for _ in range(400):
        (law, masses), (event, is_in) = (rng.choice([*table.items()]) for table in (LAWS, EVENTS))
        sizes = range(low := rng.randint(2, 20), low + rng.randint(2, 4))
        values = [n * sum(m for s, m in masses(n).items() if is_in(s, n)) for n in sizes]
        relation, extreme, room = rng.choice([("<", max(values), 4), (">", min(values), -4)])
        for bound in extreme, extreme + room:
            text = f"forall n in 2..30: n*P[{event}, S ~ {law}] {relation} {bound}"
            scope, body = scopes.opened(normal_form(parse_claim(text)))
            claim = Block("n", fmpq(low), fmpq(sizes[-1])).claim(body, read(body, scope))
            assert not is_true(claim) or bound != extreme, (text, sizes)
            accepted += is_true(claim)
    assert accepted > 200


@pytest.mark.parametrize("quantifier", ["forall", "exists"])
@pytest.mark.parametrize("event", EVENTS)
def test_a_block_of_models_claims_no_more_than_each_of_its_points(quantifier, event):
    accepted = 0
    for comparison in "<= 0.3", "<= 0.6", "<= 0.9", ">= 0.1", ">= 0.4", ">= 0.7", "<= 1":
        text = f"forall n in 12..14: {quantifier} S ~ kwise(n = n, k = 3, p = 1/3): P[{event}] "
        scope, body = scopes.opened(normal_form(parse_claim(text + comparison)))
        reading = read(body, scope)
        blocks = [Block("n", fmpq(a), fmpq(b)) for a, b in ((12, 14), (12, 12), (13, 13), (14, 14))]
        whole, *points = (holds(show(block.claim(body, reading))) for block in blocks)
        assert all(points) or not whole
        accepted += whole
    assert accepted


@pytest.mark.parametrize("law", list(LAWS)[:-1])
@pytest.mark.parametrize("s", [-3, -1, 1, 2])
def test_each_form_bounds_the_generating_function(law, s):
    true = mpmath.log(sum(mpmath.exp(s * j) * mass for j, mass in LAWS[law](12).items()))
    tree = parse_claim(f"forall n in 1..20: P[S > 0, S ~ {law}] <= 1").body.args[0].domain
    bounds = [float(constants.enclose(k, 64, {"n": fmpq(12)})) for k in cumulants(tree, node(s))]
    assert min(bounds) >= true - 1e-12
    assert law.startswith("hyper") or bounds[0] == pytest.approx(true)


@pytest.mark.parametrize(
    ("law", "generating"),
    [
        ("normal", mpmath.quad(lambda x: mpmath.npdf(x) * mpmath.exp(x / 4), [-20, 0, 20])),
        ("chi2(2)", mpmath.quad(lambda x: mpmath.exp(-x / 2 + x / 4) / 2, [0, mpmath.inf])),
        ("poisson(3)", sum(mpmath.exp(j / 4 - 3) * 3**j / mpmath.fac(j) for j in range(60))),
    ],
)
def test_the_generating_functions_of_unbounded_laws(law, generating):
    [exponent] = cumulants(
        parse_claim(f"P[S > 0, S ~ {law}] <= 1").args[0].domain, node(fmpq(1, 4))
    )
    assert float(constants.enclose(exponent, 64)) == pytest.approx(mpmath.log(generating))
