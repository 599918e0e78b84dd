"""The rules `box` and `each_point`, and the enclosures behind them."""

import itertools
import random

import mpmath
import pytest
from flint import fmpq

from polycert_checker.enclosures.boxes import Box, Functions
from polycert_checker.errors import Rejected
from polycert_checker.kernel import Context
from polycert_checker.numbers import balls
from polycert_grammar.parser import HEADER, parse_expression, parse_file
from support import check

SQUARE = "forall x in [0, 1], y in [0, 1]"
BOWL = "forall x in [-1, 1], y in [-1, 1]: x*x + x*y + y*y"


def run(claim, tree):
    """As a side claim, which needs no example of its hypotheses."""
    text = f"{HEADER}\nclaim it: {claim}\nproof box {{ bits = 64, tree = [{tree}] }}"
    [parsed] = parse_file(text).claims
    Context().establish(parsed.formula, parsed.proof.step)


@pytest.mark.parametrize(
    ("claim", "tree"),
    [
        (f"{SQUARE}: x*y <= 1", "8, 0"),
        ("forall x in [0, 0.2], y in [0, 0.3]: x*y <= 0.06", "8, 1"),
        ("forall x in [1, inf), y in R: x + y^2 > 0", "8, 1"),
        (f"{SQUARE}: exp(x + y) <= e^2", "8, 6, 16, 1"),
        (f"{SQUARE}: x - x + y >= -1/2", "8, 2"),
        (f"{SQUARE}: x - x*x + y >= 0", "8, 7, 0, 0"),
        (f"{BOWL} >= 0", "8, 3, 0, 0, 0, 0"),
        (f"{SQUARE} where x <= y: 2*y - x - x >= 0", "9, 1, 2, 2"),
        ("forall x in [0, 1], y in [x, 1]: y - x >= 0", "9, 1, 1, 0, 2"),
        ("forall n in 0..1, x in [0, 1]: n*n - n + x >= 0", "4, 8, 0, 8, 0"),
        ("forall x in [0, 2], y in [0, 1] where x <= 1/2: x*y <= 1", "4, 8, 0, 18, 0"),
        # The upper half rises, and its lower face is inside the root, so it has no child.
        ("forall x in [-1, 3]: x*x >= -1", "8, 4, 4, 0, 0, 5"),
        ("forall x in [0, 2], y in [1, 2]: x + y^(y + 1) >= 0", "8, 4, 1, 5"),
        ("forall x in [0, inf), y in [0, x]: x + y >= 0", "8, 1"),
    ],
)
def test_each_move_is_accepted(claim, tree):
    run(claim, tree)


@pytest.mark.parametrize(
    ("claim", "tree", "reason"),
    [
        ("forall x in [1, 0], y in [0, 1]: x < y", "8, 0", "empty"),
        (f"{SQUARE}: x*y <= 1", "", "ends too soon"),
        (f"{SQUARE}: x*y <= 1", "8, 4, 0", "ends too soon"),
        (f"{SQUARE}: x*y <= 1", "8, 0, 0", "goes on"),
        (f"{SQUARE}: x*y <= 1", "8, 1/2", "natural number"),
        (f"{SQUARE}: x*y <= 1", "8, -10", "natural number"),
        (f"{SQUARE}: x*y <= 1", "8, 24, 0, 0", "no variable that is free"),
        (f"{SQUARE}: x*y <= 1", "8, 6, 6, 0", "no variable that is free"),
        (f"{SQUARE}: x*y <= 1", "8, 10", "no variable that is free"),
        (f"{SQUARE}: x*y <= 1", "0", "pick or weigh"),
        (f"{SQUARE}: x*y <= 1", "8, 8, 0", "pick or weigh"),
        (f"{SQUARE}: x*y >= 2", "9, -1, 0", "weights"),
        (f"{SQUARE}: x*y >= 2", "9, 0, 0", "weights"),
        (f"{SQUARE}: x*y >= 2", "18, 0", "weights"),
        (f"{SQUARE}: x + y <= 1", "8, 5, 0", "rising in x"),
        (f"{SQUARE}: x + y >= 1", "8, 6, 0", "falling in x"),
        ("forall x in [-1, 1]: x*x >= 1", "8, 7, 0, 0", "concave in x"),
        ("forall x in [-1, 1]: abs(x) >= 1", "8, 7, 0, 0", "kink"),
        ("forall x in [-1, 1]: abs(x) >= 1", "8, 5, 0", "rising in x"),
        ("forall x in [0, 3/2]: x - 2*floor(x) >= 0", "8, 5, 1", "jump"),
        ("forall x in [-1, 1] where x != 0: -1/x >= 1", "8, 5, 0", "quotient|finite"),
        ("forall x in [0, inf): x >= 1", "8, 6, 0", "finite|unbounded"),
        (f"{BOWL} >= 0", "8, 3, 2, 0, 0, 0", "not in the box"),
        (f"{BOWL} >= 0", "8, 3, -2, 0, 0, 0", "not in the box"),
        (f"{BOWL} >= 0", "8, 3, 0, 0, -1/4, 0", "curvature is not"),
        (f"{SQUARE} where x <= y: x*y >= 0", "9, 1, -1, 1", "weights"),
        (f"{SQUARE}: x*y <= 1", "19, 1, 0", "no variable that is free"),
        ("forall n in 0..3: (n - 2)^2 >= 1/2", "4, 8, 1, 8, 1", "by [a-z_]+ is too low"),
        (f"{BOWL} >= 1/4", "8, 3, 0, 0, -1/2, -1/2", "curvature is not"),
        (f"{BOWL} + 2*x*y >= 0", "8, 3, 0, 0, 0, 0", "curvature is not"),
        (f"{BOWL} + 2*x*y >= -1/2", "8, 3, 0, 0, 2, 2", "too low"),
        (f"{BOWL} >= 1/8", "8, 3, 1/2, 1/2, 0, 0", "too low"),
        (f"{BOWL} > 0", "8, 3, 0, 0, 0, 0", "too low"),
        (f"{SQUARE}: x*y < 1", "8, 0", "too low"),
        (f"{SQUARE}: x*y < 1", "8, 6, 16, 1", "too low"),
        (f"{SQUARE}: x + y >= 1/2", "8, 2", "too low"),
        (f"{SQUARE}: x <= 1 and y < 1", "8, 0", "too low"),
        (f"{SQUARE}: x <= 1 and y <= 1/2", "8, 0", "too low"),
        (f"{SQUARE}: x == y", "8, 0", "too low"),
        (f"{SQUARE} where x <= y: y > x", "9, 1, 1, 2", "too low"),
        # A real variable is not cut as an integer, nor is an integer below a target.
        ("forall x in [0, 1]: x*x - x >= 0", "4, 8, 0, 8, 0", "too low"),
        ("forall n in 0..1: n*n - n >= 0", "8, 4, 0, 0", "too low"),
        # A face on the root's boundary is never left out, nor is one of a function that jumps.
        (f"{SQUARE}: x + y >= 1", "8, 5", "ends too soon"),
        ("forall x in [0, 1/2]: x + floor(x) >= 0", "8, 4, 0, 5", "ends too soon"),
        ("forall x in [0, 2]: 0*x >= 1", "8, 4, 6, 5", "no variable that is free"),
        ("forall x in [0, 2]: 0*x >= 0", "8, 4, 0, 5", "ends too soon"),
        ("forall x in [0, inf): x >= 0", "8, 4, 1, 4, 5, 1", "ends too soon"),
        ("forall x in [0, 2], y in [0, 1]: x + y^(y + 1) >= 0", "8, 4, 1, 5", "ends too soon"),
        ("forall x in [0, 2], y in [0, 0]: x + xlogy(y, y) >= 0", "8, 4, 1, 5", "ends too soon"),
        # Each jump hides a fall from the slope, and the spread of a mixed derivative counts.
        ("forall x in [0, 1]: x - 2*ceil(x) >= 0", "8, 5, 1", "jump"),
        ("forall x in [-1, 1]: x - 2*sgn(x) >= 0", "8, 5, 1", "jump"),
        ("forall x in [1, 2]: digamma(x) < 0", "8, 5, 1", "jump"),
        (f"{SQUARE}: x*x/4 + 2*y*y + x*y*(y - 1) >= 0", "8, 3, 0, 0, 0, 0", "curvature is not"),
        (f"{SQUARE}: 2*x*x + y*y/4 + x*y*(x - 1) >= 0", "8, 3, 0, 0, 0, 0", "curvature is not"),
        # The hull holds each piece of a union, and each end, be it irrational or dependent.
        ("forall x in [0, pi]: x <= 3.14159265358979323846264338", "8, 1", "too low"),
        ("forall x in [pi, 4]: x >= 3.14159265358979323846264339", "8, 1", "too low"),
        ("forall x in [0, 1] union [2, 3]: x <= 1", "8, 0", "too low"),
        ("forall x in 0..0 union [0, 1]: x*x - x >= 0", "4, 8, 0, 8, 0", "too low"),
        ("forall x in [0, 1], y in [x, 2*x]: y <= 1", "8, 0", "too low"),
        ("forall x in [0, 1], y in [x, 2*x]: y >= 1", "8, 0", "too low"),
        (f"{SQUARE} where x >= 0: x > 1", "18, 0", "too low"),
        (f"{SQUARE}: x != 0", "18, 0", "too low"),
        ("forall x in [0, 2]: abs(x - 1) >= 1", "8, 4, 6, 5", "falling in x"),
    ],
)
def test_each_condition_is_tested(claim, tree, reason):
    with pytest.raises(Rejected, match=reason):
        run(claim, tree)


def test_each_point_follows_dependent_ranges_and_hypotheses():
    check("forall n in 1..9, k in 1..n: binomial(n, k) <= 126", "each_point { }")
    check("exists n in 1..9, k in 1..n where k < 4: binomial(n, k) > 84", "not each_point { }")
    with pytest.raises(Rejected, match="fails at n = 9, k = 4"):
        check("forall n in 1..9, k in 1..n: binomial(n, k) < 126", "each_point { }")
    for endless in ("1..inf", "[1, 2]"):
        with pytest.raises(Rejected, match="finitely many"):
            check(f"forall n in 1..2, k in {endless}: n*k >= 1", "each_point { }")


NAMES = {name: getattr(mpmath, name) for name in ("exp", "sin", "atan", "log", "sqrt", "floor")}
SHAPES = ["({} + {})", "({} - {})", "({}*{})", "({}/(3 + {}))", "({})^2", "({})^3", "exp({}/3)"]
SHAPES += ["sin({})", "atan({})", "log(4 + {})", "sqrt(2 + {})", "abs({})", "floor({})"]
SHAPES += ["min({}, {})", "max({}, {}, 1/3)", "(3 + {})^({}/4)"]


def drawn(rng, depth):
    if depth == 0:
        return rng.choice(("x", "y", "x", "y", "(3/4)"))
    return rng.choice(SHAPES).format(drawn(rng, depth - 1), drawn(rng, depth - 1))


def test_no_bound_exceeds_a_value_by_mpmath():
    rng, bounded = random.Random(1), [0, 0, 0]
    for _ in range(400):
        text, functions = drawn(rng, 3), Functions(["x", "y"])
        lows = [fmpq(rng.randrange(-16, 16), 16) for _ in "xy"]
        spans = [(low, low + fmpq(1, rng.choice((1, 4, 32)))) for low in lows]
        box, bounds = Box(functions, spans), []
        point, shifts = [a + (b - a) / 3 for a, b in spans], [fmpq(rng.choice((1, 9)))] * 2
        with balls.precision(rng.choice((12, 64))):
            try:
                term = functions.term(parse_expression(text, "x", "y"))
                bounds.append(box.range(term)[0])
                bounds.append(box.by_slopes(term))
                bounds.append(box.by_curvature(term, point, shifts))
            except Rejected:
                pass
        grid = [[float(a + (b - a) * k / 4) for k in range(5)] for a, b in spans]
        for place, bound in enumerate(bounds):
            bounded[place] += 1
            for x, y in itertools.product(*grid):
                value = eval(text.replace("^", "**"), {**NAMES, "x": x, "y": y})
                assert not bound > float(value) + 1e-9, (text, spans, place)
    assert min(bounded) > 100


def test_each_point_needs_a_first_integer():
    with pytest.raises(Rejected, match="finitely many integers"):
        check("forall n in -inf..0: n <= 0", "each_point { }")
