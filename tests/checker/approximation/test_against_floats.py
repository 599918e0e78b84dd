"""Random statements and witnesses, against floating point that shares no code with the checker."""

import math
import random
from contextlib import suppress

import numpy as np
import pytest
from flint import fmpq
from scipy.optimize import linprog

from polycert_checker.errors import Rejected
from polycert_checker.fields import Fields
from polycert_checker.numbers import constants
from polycert_checker.rules.approximation import lower_bounds
from polycert_checker.rules.approximation.statement import read
from polycert_grammar.parser import parse_claim
from polycert_grammar.tree import Name, node, op, replace

WRAPPERS = ("-({})", "abs({})", "-3*({})", "({})/-2", "({}) - sgn(x)", "x + ({})", "({})*(x - 1)")
WRAPPERS += ("({})/(x + 5)", "({})*pi", "2/({})", "({})^2", "({}) + 1")


@pytest.mark.parametrize("seed", range(4))
def test_the_statement_has_the_value_of_the_body(seed):
    rng, understood = random.Random(seed), 0
    for _ in range(300):
        body = "q(x)"
        for wrapper in rng.choices(WRAPPERS, k=rng.randint(0, 4)):
            body = wrapper.format(body)
        body = rng.choice(WRAPPERS).format(f"abs({body})")
        claim = parse_claim(f"forall q in poly: integral({body}, x in R) >= 0")
        with suppress(Rejected):
            height = node(fmpq(rng.randint(-99, 99), 13))
            written = replace(claim.body.args[0].body, op("apply", Name("q"), Name("x")), height)
            first, second = (
                constants.enclose(tree, 60, {"x": fmpq(-3, 7)})
                for tree in (written, read(claim).error(height).body)
            )
            assert first.overlaps(second), body
            understood += 1
    assert understood > 20


class Problem:
    """A random target and weight, as text and on a grid."""

    def __init__(self, rng):
        self.power, self.degree = fmpq(rng.choice([5, 6, 7, 10, 20]), 10), rng.randint(0, 3)
        scale, rate, centre = rng.randint(1, 5), rng.randint(1, 4), rng.randint(-2, 2)
        cut, slope, bend = centre + rng.choice([0, 0, 1]), rng.choice([0, 1]), rng.choice([0, 0, 1])
        self.ends = sorted({cut, *(fmpq(rng.randint(-30, 30), 7) + centre for _ in range(6))})
        self.text = (
            f"abs(q(x) - 2*sgn(x - {cut}) + {slope}*x + {bend}*abs(x + 1))"
            f"*{scale}*exp(-{rate}*abs(x - {centre})^({self.power}))"
        )
        radii = (np.linspace(0, 1, 500) ** 2 * 50 / rate) ** float(1 / self.power)
        edges = np.unique([*(centre - radii), *(centre + radii), cut, -1])
        self.x, self.lengths = (edges[1:] + edges[:-1]) / 2, np.diff(edges)
        self.f = 2 * np.sign(self.x - cut) - slope * self.x - bend * abs(self.x + 1)
        self.w = scale * np.exp(-rate * abs(self.x - centre) ** float(self.power))

    def least_error(self, measure):
        w = self.w * self.lengths if measure == "integral" else self.w
        basis = np.linalg.qr(np.vander(self.x, self.degree + 1) * w[:, None])[0].T
        target, zeros = self.f * w, np.zeros(len(basis))
        if measure == "integral":
            return -linprog(-target, A_eq=basis, b_eq=zeros, bounds=(-1, 1)).fun
        both, ones = np.hstack([basis, -basis]), np.ones((1, 2 * len(w)))
        return -linprog([*-target, *target], ones, [1], both, zeros).fun


def numbers(rng, count, low, high):
    return [node(fmpq(rng.randint(low, high), 4)) for _ in range(count)]


def rules_that_give_sound_bounds(seed):
    """Try random witnesses. Each rule and measure that gave a positive bound, none too high."""
    rng = random.Random(seed)
    problem, measure = Problem(rng), "sup" if seed % 4 == 0 else "integral"
    claim = f"forall q in poly({problem.degree}): {measure}({problem.text}, x in R) >= 0"
    distance, found = read(parse_claim(claim)), []
    with suppress(Rejected):
        bound = constants.enclose(lower_bounds.closed_form(distance), 53)
        found.append((lower_bounds.closed_form, float(bound)))
    for _ in range(10):
        bits, count = node(rng.choice([12, 30, 64])), rng.randint(1, 2)
        ends = sorted(rng.sample(problem.ends, problem.degree + 1))
        steps = {"ends": list(map(node, ends)), "fixed": [node(rng.randint(0, len(ends)))]}
        waves = {key: numbers(rng, count, -9, 9) for key in ("real", "imaginary")}
        waves |= {key: numbers(rng, count, 0, 3) for key in ("right", "left")}
        waves |= {"mirror": node(rng.randint(-1, 1)), "cuts": numbers(rng, 1, 1, 99)}
        for rule, fields in (lower_bounds.steps_floor, steps), (lower_bounds.waves_floor, waves):
            with suppress(Rejected):
                found.append((rule, float(rule(distance, Fields({**fields, "bits": bits})))))
    least = problem.least_error(measure)
    assert math.isfinite(least)
    assert all(bound <= 1.01 * least for _, bound in found), seed
    return {(rule, measure) for rule, bound in found if bound > 0}


def test_no_floor_is_above_the_best_fit():
    assert set().union(*map(rules_that_give_sound_bounds, range(60))) >= {
        (lower_bounds.closed_form, "integral"),
        (lower_bounds.steps_floor, "integral"),
        (lower_bounds.waves_floor, "integral"),
        (lower_bounds.waves_floor, "sup"),
    }


TARGET = "x*sgn(x - 2) + 3*abs(x + 1) + max(x, 4)"


def grid(cuts=()):
    """Midpoints, lengths, the target and u for the weight 3·exp(-2·|x - 1|^(3/5))."""
    radii = np.linspace(0, 1, 40_001) ** 3 * 200
    edges = np.unique([*(1 - radii), *(1 + radii), -1, 2, 4, *cuts])
    x = (edges[1:] + edges[:-1]) / 2
    f = x * np.sign(x - 2) + 3 * abs(x + 1) + np.maximum(x, 4)
    return x, np.diff(edges), f, 2 * abs(x - 1) ** 0.6


def derived(rule, measure, **fields):
    error = f"{measure}(abs(q(x) - ({TARGET}))*3*exp(-2*abs(x - 1)^0.6), x in R)"
    distance = read(parse_claim(f"forall q in poly(1): {error} >= 0"))
    values = {k: list(map(node, v)) if isinstance(v, list) else node(v) for k, v in fields.items()}
    return float(rule(distance, Fields({**values, "bits": node(64)})))


def test_steps_give_the_floor_of_the_specification():
    ends = [-2, 3]
    x, dx, f, u = grid(ends)
    boxes = (np.searchsorted(ends, x) == np.arange(3)[:, None]) * 3 * np.exp(-u) * dx
    levels = np.cross(boxes.sum(axis=1), boxes @ x)
    expected = abs(levels @ boxes @ f) / abs(levels).max()
    found = derived(lower_bounds.steps_floor, "integral", ends=ends, fixed=[0])
    assert found == pytest.approx(expected, rel=1e-5)


@pytest.mark.parametrize("measure", ["integral", "sup"])
@pytest.mark.parametrize("mirror", [-1, 0, 1])
@pytest.mark.parametrize(("right", "left"), [(1, 4), (4, 1)])
def test_waves_give_the_floor_of_the_specification(measure, mirror, right, left):
    x, dx, f, u = grid()
    cosine, sine = math.cos(0.6 * math.pi), math.sin(0.6 * math.pi)
    ahead, behind = (
        (amplitude * np.exp((1j * (1 + far - (1 + near) * cosine) / sine - near) * u)).real
        for amplitude, near, far in ((1 + 5j, right, left), (1 - 5j, left, right))
    )
    ratio = np.where(x > 1, ahead + mirror * behind, behind + mirror * ahead)
    size = abs(ratio).max() if measure == "integral" else abs(ratio) @ dx
    expected = abs((f * ratio * 3 * np.exp(-u)) @ dx) / size
    wave = {"real": [1], "imaginary": [5], "right": [right], "left": [left], "mirror": mirror}
    found = derived(lower_bounds.waves_floor, measure, **wave, cuts=list(range(1, 13)))
    assert 0.97 * expected <= found <= 1.0001 * expected
