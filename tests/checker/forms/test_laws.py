"""Each record of a law or a model is complete, and agrees with itself and with mpmath."""

from functools import partial

import pytest
from flint import fmpq
from mpmath import mp

from audit import arithmetic, numeric
from polycert_checker.errors import Rejected, Unsupported
from polycert_checker.forms import laws, sets
from polycert_checker.forms.truth import holds_at
from polycert_grammar import names, tree
from polycert_grammar.parser import parse_claim

# One member of each law, with a point and its density there.
EXAMPLES = {
    "normal": ("normal", 1, lambda: mp.npdf(1)),
    "exppower": ("exppower(1)", -2, lambda: mp.exp(-2) / 2),
    "binom": ("binom(5, 1/3)", 2, lambda: mp.mpf(80) / 243),
    "chi2": ("chi2(4)", 2, lambda: mp.exp(-1) / 2),
    "poisson": ("poisson(3)", 2, lambda: mp.exp(-3) * 9 / 2),
    "hypergeom": ("hypergeom(10, 7, 5)", 3, lambda: mp.mpf(105) / 252),
    "uniform": ("uniform(-2..4)", 3, lambda: mp.mpf(1) / 7),
}


def value(node, scope):
    return arithmetic.rounded(numeric.value(node, scope))


def law(text):
    return parse_claim(f"E[1, x ~ {text}] > 0").args[0].domain


def unmet(domain):
    found = laws.conditions(domain).items()
    return [words for words, formulas in found if not all(map(holds_at, formulas))]


def mean_under(domain, f):
    support, density = laws.read_law(domain, "x")
    [piece] = sets.pieces(support)
    low = -mp.inf if piece.low is None else value(piece.low, {})
    high = mp.inf if piece.high is None else value(piece.high, {})

    def term(x):
        return f(x) * value(density, {"x": mp.mpf(x)})

    if piece.integers:
        return mp.nsum(term, [low, high])
    return mp.quad(term, sorted({low, min(max(0, low), high), high}))


def test_every_law_and_model_of_the_grammar_has_a_record():
    assert set(laws.LAWS) == {"normal", "uniform", *names.LAWS} == set(EXAMPLES)
    assert set(laws.MODELS) == set(tree.MODELS)


@pytest.mark.parametrize("name", laws.LAWS)
def test_the_parts_of_a_record_agree(name):
    text, point, expected = EXAMPLES[name]
    domain, record = law(text), laws.LAWS[name]
    support, density = laws.read_law(domain, "x")
    [piece] = sets.pieces(support)
    assert piece.integers == record.discrete == laws.is_discrete(domain)
    mean = partial(mean_under, domain)
    centre = value(record.mean(*domain.args), {})
    spread = value(record.variance(*domain.args), {})
    found = [value(density, {"x": mp.mpf(point)}), mean(lambda x: 1), mean(lambda x: x)]
    found.append(mean(lambda x: (x - centre) ** 2))
    assert [float(x) for x in found] == pytest.approx([expected(), 1, centre, spread], abs=1e-9)


@pytest.mark.parametrize("name", laws.LAWS)
def test_the_optional_parts_of_a_record_agree_with_its_density(name):
    domain, record = law(EXAMPLES[name][0]), laws.LAWS[name]
    for k in range(5) if record.moment else ():
        expected = mean_under(domain, lambda x, k=k: x**k)
        assert float(value(record.moment(k, *domain.args), {})) == pytest.approx(expected, abs=1e-9)
    for s in (fmpq(-1, 2), fmpq(1, 4)) if record.cumulants else ():
        exact = mp.log(mean_under(domain, lambda x, s=s: mp.exp(x * int(s.p) / int(s.q))))
        bounds = [value(form(s, *domain.args), {}) for form in record.cumulants]
        assert exact - 1e-9 <= min(bounds) <= exact + 0.1
    assert laws.is_flat(domain) == (name == "uniform")


@pytest.mark.parametrize("text", ["binom(4, 0)", "binom(4, 1)", "binom(0, 0)", "poisson(0)"])
def test_a_spread_law_has_the_same_support_and_no_mass_of_0(text):
    domain = law(text)
    spread = tree.op(domain.head, *laws.LAWS[domain.head].spread(*domain.args))
    support, mass = laws.read_law(spread, "x")
    assert support == laws.read_law(domain, "x")[0]
    points = [j for j in range(6) if sets.contains(support, tree.node(j))]
    assert points and all(value(mass, {"x": mp.mpf(j)}) > 0 for j in points)


@pytest.mark.parametrize(
    ("head", "parameters", "words"),
    [
        ("binom", (0, 0), None),
        ("binom", (3, 1), None),
        ("binom", (-1, 1), "n must be an integer, at least 0"),
        ("binom", (tree.op("pi"), 1), "n must be an integer, at least 0"),
        ("binom", (3, 2), "p must be in [0, 1]"),
        ("binom", (3, -1), "p must be in [0, 1]"),
        ("chi2", (0,), "d must be above 0"),
        ("poisson", (-1,), "the mean must be at least 0"),
        ("hypergeom", (5, 5, 5), None),
        ("hypergeom", (5, 2, 6), "there cannot be more draws than items"),
        ("hypergeom", (5, 6, 2), "there cannot be more marked items than items"),
        ("uniform", (3, 2), "the ends must be integers, the lower one first"),
        ("table", (0, 1, 5, 2), "the masses must add to 1, but add to 3"),
        ("table", (0, -1, 5, 2), "each mass must be at least 0"),
        ("iid_sum", (-1, tree.op("table", 0, 1)), "n must be an integer, at least 0"),
        ("exppower", (0,), "g must be above 0"),
        ("kwise", (3, -1, 0), "k must be an integer, at least 0"),
        ("kwise_biased", (3, 1, 0, 0), None),
        ("kwise_biased", (3, 1, 0, -1), "bias must be at least 0"),
        ("kwise_bounded", (3, 1, 3), None),
        ("kwise_bounded", (3, 1, 4), "mean must be in [0, n]"),
        ("kwise_bounded", (3, 1, -1), "mean must be in [0, n]"),
        ("kwise_bounded", (tree.INFINITY, 1, 9), None),
        ("kwise_bounded", (tree.INFINITY, 1, -1), "mean must be in [0, n]"),
        ("weighted_signs", (-2,), "k must be an integer, at least 0"),
        ("copies", (tree.op("exppower", 0), 2), "g must be above 0"),
        ("copies", (tree.op("normal"), 0), "the dimension must be an integer, at least 1"),
        ("space", (0,), "the dimension must be an integer, at least 1"),
        ("poly", (), None),
        ("poly", (-1,), "the degree must be an integer, at least 0"),
    ],
)
def test_conditions(head, parameters, words):
    assert unmet(tree.op(head, *parameters)) == ([words] if words else [])


def test_conditions_may_mention_variables():
    domain = tree.op("exppower", tree.Name("a"))
    assert laws.conditions(domain) == {"g must be above 0": [tree.op(">", tree.Name("a"), 0)]}


def test_only_a_meaningful_law_is_read():
    with pytest.raises(Rejected, match="g must be above 0"):
        laws.read_law(tree.op("exppower", 0), "x")
    for other in tree.op("kwise", 3, 2, 1), tree.Name("normal"):
        with pytest.raises(Unsupported, match="expected a law"):
            laws.read_law(other, "x")
