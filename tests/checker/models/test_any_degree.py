"""The tail rules that work under variables: each condition, and each bound against exact optima."""

from fractions import Fraction
from itertools import product
from math import comb, prod
from random import Random

import pytest
from flint import fmpq, fmpq_poly

from polycert.proof_text import show_proof
from polycert.provers.tails.optimum import optimum
from polycert.search import Unproved
from polycert.side_conditions import completed
from polycert_checker import limits
from polycert_checker.errors import Rejected
from polycert_checker.numbers import constants
from polycert_checker.rules.models import any_degree, ranges
from polycert_checker.rules.models.far_events import read_model
from polycert_checker.rules.tails.bounds import moved_inside
from polycert_checker.rules.tails.statement import Bits
from polycert_grammar.parser import parse_claim, parse_file
from polycert_grammar.tree import INFINITY, minus, node, op
from support import check, proof_of

HALF = fmpq(1, 2)
BITS = "S ~ kwise(n = 100, k = 4)"
FAR = f"forall {BITS}: P[abs(S - 50) >= 20] <= 1/2"
SOME = f"exists {BITS}: P[S >= 70] >= 1e-4"
FIELDS = {
    "normal_moment": {"m": 2, "distance": 20, "stirling": 1},
    "poisson_moment": {"m": 1, "distance": 20},
    "krawtchouk": {"m": 2, "deviation": 40},
    "moving_sandwich": {"polynomial": "S^4", "scale": 20, "shift": 0},
    "tilted_law": {"start": 70, "deviation": 40, "rounded": 0, "mirrored": 0},
}
UPPER = [rule for rule in FIELDS if rule != "tilted_law"]
LOOSE = FAR.replace("1/2", "0.6")


def run(claim, rule, **changes):
    """The event's place is proved by a cover, if it is not evident."""
    fields = {"upper": 1, **FIELDS[rule], "by": "compare {}", **changes}
    typed = ", ".join(f"{key} = {value}" for key, value in fields.items())
    [parsed] = parse_file(f"polycert 1\nclaim it: {claim}\nproof {rule} {{ {typed} }}").claims
    with limits.metered(limits.Limits()):
        whole = completed(parsed.formula, parsed.proof.step)
    check(claim, show_proof(whole, False).removeprefix("proof "))


def refused(reason, claim, rule, **changes):
    with pytest.raises((Rejected, Unproved), match=reason):
        run(claim, rule, **changes)


@pytest.mark.parametrize("rule", UPPER)
def test_the_common_conditions_of_an_upper_bound(rule):
    run(LOOSE, rule)
    run(f"forall {BITS}: P[S in 30..70] >= 0.4", rule, upper=0)
    run(f"forall {BITS}: 1 - 2*P[S <= 30] > -0.2", rule)
    refused("must end in", LOOSE.replace("forall", "exists"), rule)
    refused("must end in", LOOSE.replace("<= 0.6", "!= 0.6"), rule)
    refused("must end in", f"forall {BITS}: P[1 >= 0] <= 1", rule)
    refused("cannot read", f"forall {BITS}: P[S >= 70]^2 <= 0.6", rule)
    refused("cannot read", f"forall {BITS}: P[S >= 70] <= P[S >= 0]", rule)
    refused("upper must be 1 or 0", LOOSE, rule, upper=2)
    refused("direction of the bound", f"forall {BITS}: P[S >= 70] >= 1e-9", rule)
    refused("in the side claim", FAR.replace("1/2", "1e-3"), rule)
    refused("degree", LOOSE.replace("k = 4", "k = 1"), rule)
    refused("place of the event", LOOSE.replace(">= 20", ">= 19.9"), rule)
    refused("place of the event", f"forall {BITS}: P[S >= 70 or S == 50] <= 0.6", rule)
    refused("place of the event", f"forall {BITS}: P[S in 32..70] >= 0.4", rule, upper=0)
    refused("needs a sum of bits", f"forall {BITS}: P[S/2 in 15..35] >= 0.4", rule, upper=0)
    refused("model must be", LOOSE.replace("k = 4", "k = 4, bias = 1/2"), rule)


def test_a_range_is_not_an_interval_for_a_real_sum():
    claim = "forall S ~ weighted_signs(k = 4): P[S in {}] >= 0.99"
    run(claim.format("[-20, 20]"), "normal_moment", upper=0)
    refused("needs a sum of bits", claim.format("-20..20"), "normal_moment", upper=0)
    refused("needs a sum of bits", claim.format("-20..0 union [0, 20]"), "normal_moment", upper=0)


@pytest.mark.parametrize(
    ("rule", "key"),
    [
        ("normal_moment", "distance"),
        ("poisson_moment", "distance"),
        ("krawtchouk", "deviation"),
        ("moving_sandwich", "scale"),
    ],
)
def test_the_distance_is_positive(rule, key):
    refused("distance to the event", LOOSE, rule, **{key: -FIELDS[rule][key]})


def test_the_distance_is_not_0():
    refused("distance to the event needs 0 > 0", LOOSE, "normal_moment", distance=0)


@pytest.mark.parametrize("rule", UPPER[:3])
@pytest.mark.parametrize("m", ["3/2", "-1"])
def test_m_is_a_count(rule, m):
    refused("m must be an integer", LOOSE, rule, m=m)


def test_full_independence_allows_any_degree():
    claim = "forall S ~ kwise(n = 4, k = {}): P[abs(S - 2) >= 20] <= 1e-6"
    run(claim.format(4), "normal_moment", m=3)
    refused("degree", claim.format(3), "normal_moment", m=3)


def test_each_rule_keeps_to_its_models():
    tail = "forall S ~ {}: P[abs(S - 50) >= 20] <= 0.6"
    unlimited = tail.format("kwise_bounded(n = inf, k = 4, mean = 50)")
    run(unlimited, "poisson_moment")
    refused("n must be finite", unlimited, "normal_moment")
    refused("p = 1/2", tail.format("kwise_bounded(n = 100, k = 4, mean = 50)"), "krawtchouk")
    refused("p = 1/2", tail.format("kwise(n = 150, k = 4, p = 1/3)"), "krawtchouk")
    refused("p = 1/2", tail.format("kwise(n = 75, k = 4, p = 2/3)"), "krawtchouk")
    refused("p = 1/2", SOME.replace("k = 4", "k = 4, p = 1/3"), "tilted_law")
    refused("model must be kwise", tail.format("weighted_signs(k = 4)"), "poisson_moment")


def test_the_krawtchouk_square_serves_only_beyond_its_roots():
    claim = f"forall {BITS}: P[abs(2*S - 100) >= 20] <= 9"
    run(claim, "krawtchouk", deviation=20)
    refused("growth of the polynomial", claim, "krawtchouk", deviation="19.9")


@pytest.mark.parametrize(
    ("model", "polynomial", "reason"),
    [
        ("kwise(n = 100, k = 4)", "S^2 - 1/2", "polynomial is negative"),
        ("kwise(n = 100, k = 4)", "(S^2 - 4)^2", "falls as it goes outward"),
        ("kwise(n = 100, k = 4)", "(S^2 - 1)^2", "not positive"),
        ("kwise_bounded(n = 100, k = 4, mean = 50)", "(S^2 - 1/4)^2", "derivative of order 2"),
    ],
)
def test_the_polynomial_of_a_shifted_sandwich(model, polynomial, reason):
    claim = f"forall S ~ {model}: P[abs(S - 50) >= 20] <= 0.6"
    run(claim, "moving_sandwich")
    refused(reason, claim, "moving_sandwich", polynomial=polynomial)


def test_the_conditions_of_the_tilted_law():
    run(SOME, "tilted_law")
    run(f"exists {BITS}: P[S <= 30] >= 1e-4", "tilted_law", mirrored=1)
    run(f"exists {BITS}: P[S < 70] <= 1 - 1e-4", "tilted_law", upper=0)
    run(SOME.replace("70", "69.5"), "tilted_law", start="69.5", rounded=1, deviation=41)
    refused("must end in", SOME.replace("exists", "forall"), "tilted_law")
    refused("not rounded", SOME.replace("70", "69.5"), "tilted_law", start="69.5")
    refused("the deviation", SOME.replace("70", "69.5"), "tilted_law", start="69.5", rounded=1)
    refused("the deviation", SOME, "tilted_law", deviation=39)
    refused("start of the tail", SOME.replace("70", "101"), "tilted_law", start=101, deviation=102)
    refused("place of the event", SOME.replace(">= 70", "> 70"), "tilted_law")
    refused("place of the event", SOME.replace(">= 70", "in 70..99"), "tilted_law")
    refused("place of the event", SOME, "tilted_law", mirrored=1)
    refused("direction of the bound", SOME.replace(">= 1e-4", "<= 1/2"), "tilted_law")
    refused("in the side claim", SOME.replace("1e-4", "1e-3"), "tilted_law")


def test_a_variable_that_leaves_its_range_is_refused():
    claim = "forall k in {}: forall S ~ weighted_signs(k = k): P[abs(S) >= 20] <= 1/2"
    run(claim.format("4..inf"), "normal_moment", by="evident {}")
    refused("fails at k", claim.format("[4, inf)"), "normal_moment", by="evident {}")
    refused("degree.*fails at k", claim.format("3..inf"), "normal_moment", by="evident {}")


def test_a_law_moves_inside_only_variables_that_do_not_depend_on_it():
    claim = "forall S ~ kwise(n = 4, k = 2): forall t in 3..4{}: P[S >= t] <= 1/2"
    inner = proof_of("forall t in 3..4: forall S ~ kwise(n = 4, k = 2): P[S >= t] <= 1/2")
    with limits.metered(limits.Limits()):
        assert moved_inside(parse_claim(claim.format(""))).variable == "t"
        with pytest.raises(Rejected, match="the body must be"):
            moved_inside(parse_claim(claim.format(" where P[S >= t] > 0")))
    check(claim.format(""), f"distribute {{ by = {inner} }}")


def at_most(small, large):
    """Ties are allowed, so each side gives way by a hair."""
    return constants.sign(minus(op("*", large, 1 + fmpq(1, 2**60)), small)) >= 0


def worst(n, k, p, runs):
    return optimum(Bits(n, k, p), [run for run in runs if run[0] <= run[1]]).value


def instances():
    yield from ((n, k, t) for n in range(13) for k in range(n + 3) for t in range(n // 2, n + 1))
    random = Random(15)
    for _ in range(1500):
        n = random.randint(13, 10 ** random.randint(2, 9))
        yield n, random.randint(0, 20), n // 2 + round((n // 2) ** random.uniform(0.3, 1))


def test_the_bounds_for_unbiased_bits_hold_of_the_exact_worst_case():
    with limits.metered(limits.Limits(work=10**10)):
        for n, k, t in instances():
            far, m = 2 * t - n, node(k // 2)
            if k * n or far:
                floor = any_degree.TILTED(node(n), node(k), node(max(far, 0) or int(k == 0)))
                assert at_most(floor, worst(n, k, HALF, [(t, n)])), (n, k, t)
            if far <= 1:
                continue
            model, distance = read_model(op("kwise", n, k, HALF)), node(fmpq(far, 2))
            bounds = [any_degree.normal_bound(model, m, distance, way) for way in (False, True)]
            bounds.append(any_degree.POISSON(m, model.mean, distance))
            if far**2 >= 4 * (k // 2 - 1) * n:
                bounds.append(any_degree.KRAWTCHOUK(node(n), m, node(far)))
            exact = worst(n, k, HALF, [(0, n - t), (t, n)])
            assert all(at_most(exact, bound) for bound in bounds), (n, k, t)


def central_moment(terms, order):
    """Of a sum of independent terms, each a table of values and masses, by enumeration."""
    mean = sum(value * mass for term in terms for value, mass in term)
    total = Fraction(0)
    for outcome in product(*terms):
        values, masses = zip(*outcome, strict=True)
        total += prod(masses) * (sum(values) - mean) ** order
    return fmpq(*mean.as_integer_ratio()), fmpq(*total.as_integer_ratio())


def test_the_moment_bounds_hold_of_unlike_terms():
    random, one = Random(2), node(1)
    with limits.metered(limits.Limits()):
        for _ in range(300):
            n, m = random.randint(1, 5), random.randint(1, 6)
            masses = [Fraction(random.randint(0, 8), 8) ** random.choice((1, 4)) for _ in range(n)]
            terms = [[(0, 1 - p), (Fraction(random.choice((1, 3, 3)), 3), p)] for p in masses]
            mean, moment = central_moment(terms, 2 * m)
            finite, unlimited = (
                read_model(op("kwise_bounded", size, 2 * m, mean)) for size in (n, INFINITY)
            )
            power = fmpq_poly([0, 1]) ** (2 * m)
            assert at_most(moment, any_degree.normal_bound(finite, node(m), one, False))
            assert at_most(moment, any_degree.POISSON(m, unlimited.mean, one))
            for model in (finite, unlimited):
                assert at_most(moment, ranges.outside_bound(model, power, one, node(0)))


def test_the_mean_of_a_shifted_sandwich_is_the_binomial_sum():
    random, poly = Random(3), fmpq_poly([1, 0, 2, 1, 3, 0, 1])
    with limits.metered(limits.Limits()):
        for _ in range(50):
            n, p = random.randint(0, 12), fmpq(random.randint(0, 5), 5)
            scale, shift = fmpq(random.randint(1, 9), 2), fmpq(random.randint(-4, 4), 3)
            mean = sum(
                comb(n, j) * p**j * (1 - p) ** (n - j) * poly((j - n * p + shift) / scale)
                for j in range(n + 1)
            )
            model = read_model(op("kwise", n, 6, p))
            bound = ranges.outside_bound(model, poly, node(scale), node(shift))
            assert constants.rational(bound) == mean / poly(-1)
