"""The rules along a last variable, `rewrite` and `logarithms`, and the symbolic derivative."""

import mpmath
import pytest
from flint import fmpq

from polycert.numerics.evaluation import Function
from polycert_checker.errors import Rejected
from polycert_checker.forms.derivatives import derivative
from polycert_checker.rules.variables.calculus import logarithm
from polycert_grammar.parser import parse_expression
from support import check


def by(rule, *steps, **fields):
    """A step whose named side claims are evident."""
    fields |= dict.fromkeys(steps, "evident {}")
    return f"{rule} {{ {', '.join(f'{key} = {value}' for key, value in fields.items())} }}"


def valley(least):
    return by("monotone", "there", "falling", "rising", least=least)


def rising(least):
    return by("monotone", "there", "rising", least=least)


def falling(least):
    return by("monotone", "there", "falling", least=least)


CONCAVE = by("concave", "low", "high", "bending")
INDUCTION = by("induction", "first", "next")
LOGARITHMS = by("logarithms", "by")
ACCEPTED = [
    ("forall x in R: exp(x) >= 1 + x", valley(0)),
    ("forall x >= 0: exp(x) >= 1 + x", rising(0)),
    ("forall x > 0: sqrt(x) + x > 0", rising(0)),
    ("forall x < 0: 0 < x^2", falling(0)),
    ("forall a > 0, x >= a: x*a > 0", rising("a")),
    ("forall x in [0, 1]: x - x^2 >= 0", CONCAVE),
    ("forall x >= 0: x > 0 or x == 0", by("ends", "low", "rest")),
    ("forall n in 0..5: n*(5 - n) >= 0", by("ends", "low", "high", "rest")),
    ("forall n in 1..inf: n > 0", INDUCTION),
    ("forall x >= 0: exp(x) >= 1", LOGARITHMS),
    ("forall x < 0: abs(x) > 0", by("rewrite", "by", old="abs(x)", new="-x")),
    ("forall x > 0, y > x: min(x, y) < y", by("rewrite", "by", old="min(x, y)", new="x")),
    ("forall y > 0: xlogy(0, y) == 0", by("rewrite", "by", old="xlogy(0, y)", new=0)),
    ("forall x in [1, 1]: x > 0", by("rewrite", "equal", "by", old="x", new=1)),
]
REFUSED = [
    ("forall x >= 0: abs(x) <= 0", by("rewrite", "by", old="abs(x)", new=0), "no branch"),
    ("forall x > 1: min(x, 2) <= 0", by("rewrite", "by", old="min(x, 2)", new=0), "no branch"),
    ("forall y > 0: xlogy(0, y) > 0", by("rewrite", "by", old="xlogy(0, y)", new=1), "no branch"),
    ("forall x <= 0: 1 - x^2 >= 0", CONCAVE, "finite ends"),
    ("1 >= 0", rising(0), "last variable"),
    ("exists x >= 0 where x != 1: x < 0", "not " + rising(0), "no hypothesis after it"),
    ("forall x in [0, 1] union [2, 3]: x >= 0", rising(0), "union"),
    ("forall x in 0..9: x >= 0", rising(0), "must be real"),
    ("forall x >= 0: x == 0", rising(0), "one inequality"),
    ("forall x >= 0: x - floor(x) >= 0", rising(0), "no derivative"),
    ("forall x >= 0: sum(x, j in 1..2) >= 0", rising(0), "no derivative"),
    ("forall x >= 0: x >= 0", rising("x"), "not defined there"),
    ("forall a in R, x in R: 0*x >= 0", valley("1/a"), "needs"),
    ("forall x in R: 1 >= 0", valley("sup(z, z in R)"), "monotone: sup.* < inf"),
    ("forall x >= 1: x^2 >= 0", valley(0), "the point `least`"),
    ("forall x <= -1: x^2 >= 0", valley(0), "the point `least`"),
    ("forall x > 0: log(x) >= 0", rising(0), "needs"),
    ("forall x in [0, 1]: 0^x >= 1", rising(0), "continuity"),
    ("forall x in [0, 1]: xlogy(0*x, 0*x*x) <= 0", rising(0), "continuity"),
    ("forall x >= 0: x >= 1", rising(0), "not evident"),
    ("forall x >= 0: x > 0", rising(0), "not evident"),
    ("forall x > 0: 0*x > 0", rising(0), "not evident"),
    ("forall x >= 0: 1 >= x", rising(0), "not evident"),
    ("forall x <= 0: x >= -1", falling(0), "not evident"),
    ("forall x in R: x >= 0", valley(0), "not evident"),
    ("forall x < 0: 0*x > 0", falling(0), "not evident"),
    ("forall x in [-1, 1]: 1/x >= -1", rising(-1), "needs .* x != 0"),
    ("forall x in (0, 1]: x^x + x >= 0", rising(0), "continuity"),
    ("forall x in [-1, 1]: sqrt(x^2) >= 1", rising(-1), r"sqrt\(x\^2\) != 0"),
    ("forall x in [0, 1]: sup(z, z in R) >= 0", falling(1), "< inf"),
    ("forall x in R: x >= 0", rising(0), "falling is missing"),
    ("forall x in R: 0 >= x", falling(0), "rising is missing"),
    ("forall x >= 0: 1 - x^2 >= 0", CONCAVE, "finite ends"),
    ("forall x in [0, 1]: 0^x <= 1", CONCAVE, "continuity"),
    ("forall x in (0, 1): 0^x <= 1", CONCAVE, "continuity"),
    ("forall x in [0, 1]: xlogy(0*x, 0) >= 0", CONCAVE, r"log\(0\) is undefined"),
    ("forall x in 0..1: x >= 0", CONCAVE, "must be real"),
    ("forall x in [-1, 1]: abs(x) >= 1", CONCAVE, "no derivative"),
    ("forall x in [0, 1]: x > 0", CONCAVE, "not evident"),
    ("forall x in [0, 1]: x >= 1", CONCAVE, "not evident"),
    ("forall x in [0, 1]: x <= 0", CONCAVE, "not evident"),
    ("forall x in [-1, 1]: x^2 >= 1", CONCAVE, "not evident"),
    ("forall x in [-1, 1]: sqrt(x^2) >= 1", CONCAVE, "needs"),
    ("forall x <= 0: x <= 0", by("ends", "low", "rest"), "no low end"),
    ("forall x >= 0: x > 0", by("ends", "low", "rest"), "not evident"),
    ("forall x >= 0: x == 0", by("ends", "low", "rest"), "not evident"),
    ("forall x >= 0: x >= 0", by("ends", "high", "rest"), "no high end"),
    ("forall x <= 0: x < 0", by("ends", "high", "rest"), "not evident"),
    ("forall n in 0..9: n != 8", by("ends", "high", "rest"), "not evident"),
    ("forall n in 0..17/2: n != 8", by("ends", "high", "rest"), "an end of the range"),
    ("forall n in 0..9: n != 1", by("ends", "low", "rest"), "not evident"),
    ("forall n in 1/2..9: n != 1", by("ends", "low", "rest"), "an end of the range"),
    ("forall x >= 0: x >= 0", INDUCTION, "must be an integer"),
    ("forall n in -inf..0: n <= 0", INDUCTION, "first integer"),
    ("forall n in 1/2..9: n > 0", INDUCTION, "the start of the range"),
    ("forall n in 0..9: n > 0", INDUCTION, "not evident"),
    ("forall n in 0..9: n < 9", INDUCTION, "not evident"),
    ("forall x > 0: x > 0 and x > 0", LOGARITHMS, "one comparison"),
    ("forall x >= 0: exp(x) > 1", LOGARITHMS, "not evident"),
    ("forall x <= -2: x^3 >= 1", LOGARITHMS, "needs"),
    ("forall x in R: abs(x) <= x", by("rewrite", "by", old="abs(x)", new="x"), "needs"),
    ("forall x > 0: abs(x) < 0", by("rewrite", "by", old="abs(x)", new="-x"), "needs"),
    ("forall x > 0: min(x, 1) >= 1", by("rewrite", "by", old="min(x, 1)", new=1), "needs"),
    ("forall x > 0: max(x, 1) <= 1", by("rewrite", "by", old="max(x, 1)", new=1), "needs"),
    ("forall x > 0: xlogy(x, 2) == 0", by("rewrite", "by", old="xlogy(x, 2)", new=0), "needs"),
    ("forall x > 2: min(x, 2, 1) > 1", by("rewrite", "by", old="min(x, 2, 1)", new=2), "needs"),
    ("forall x >= 0: 1 > 0", by("rewrite", "by", old="xlogy(x, x)", new="x*log(x)"), "needs"),
    ("forall x in R: x > 0", by("rewrite", "by", old="x", new=1), "no branch"),
    ("forall x in R: x > 0", by("rewrite", "equal", "by", old="x", new=1), "not evident"),
    ("forall x > 0: abs(x) > 1", by("rewrite", "by", old="abs(x)", new="x"), "not evident"),
]
POINT = fmpq(7, 10), fmpq(13, 4)
PEERS = {
    "x^y*y^x/(1 + x)": lambda x, y: x**y * y**x / (1 + x),
    "x^x*sqrt(x*y)*exp(-x)": lambda x, y: x**x * mpmath.sqrt(x * y) * mpmath.exp(-x),
    "e*binomial(y + x, 2*x)": lambda x, y: mpmath.e * mpmath.binomial(y + x, 2 * x),
    "factorial(x)/gamma(x*y)": lambda x, y: mpmath.factorial(x) / mpmath.gamma(x * y),
    "floor(y) - xlogy(x, x/y)": lambda x, y: 3 - x * mpmath.log(x / y),
    "atan(x*x*x) + tanh(erf(x))": lambda x, y: mpmath.atan(x**3) + mpmath.tanh(mpmath.erf(x)),
}


@pytest.mark.parametrize(("claim", "proof"), ACCEPTED)
def test_accepted(claim, proof):
    check(claim, proof)


@pytest.mark.parametrize(("claim", "proof", "reason"), REFUSED)
def test_refused(claim, proof, reason):
    with pytest.raises(Rejected, match=reason):
        check(claim, proof)


@pytest.mark.parametrize(("text", "peer"), PEERS.items())
def test_derivatives_and_logarithms_agree_with_mpmath(text, peer):
    def value(tree):
        return float(Function(tree, "x", "y").accurately(*POINT, bits=50))

    tree, (x, y) = parse_expression(text, "x", "y"), map(float, POINT)
    slope = derivative(tree, "x")
    assert value(slope) == pytest.approx(float(mpmath.diff(lambda t: peer(t, y), x)))
    assert value(logarithm(tree)) == pytest.approx(float(mpmath.log(peer(x, y))))
