"""Random scopes, claims and steps. Whatever the checker accepts must hold at points, by mpmath."""

import operator
import random
from collections import Counter
from contextlib import suppress

import mpmath
from flint import fmpq

from mpmath_oracle import ORACLE, real
from polycert_checker import limits
from polycert_checker.errors import LimitReached, Rejected
from polycert_checker.forms import definedness, scopes, sets
from polycert_checker.forms.evident import Evident
from polycert_checker.kernel import Context
from polycert_checker.numbers import balls
from polycert_checker.rules.variables import boxes
from polycert_checker.rules.variables.boxes import Move
from polycert_checker.rules.variables.combining import gap_of, read
from polycert_grammar.parser import parse_claim, parse_expression
from polycert_grammar.printer import show
from polycert_grammar.tree import Bind, Name, Number, Step, node, op

GRID = (-3, -2, -1.5, -1, -0.5, -0.25, 0, 0.25, 0.5, 1, 1.5, 2, 3)
BOUNDED = ["[0, 1]", "[-1, 1]", "(0, 2]", "[-2, 0)", "(-1, 3)", "[1, 3]", "0..3", "-2..2", "[1, 1]"]
BOUNDED += ["[-2, -1] union (0, 1]", "1/2..3", "-1..0 union [1, 2]"]
UNBOUNDED = ["R", "[0, inf)", "(0, inf)", "(-inf, 0]", "0..inf", "(1, inf)"]
DEPENDENT = ["[x, 2]", "(0, x)", "[-x, x]", "0..x", "(x, x + 1]", "[0, x] union [2, 3]"]
HYPOTHESES = ["x < y", "x*y >= 0", "x*y > 0", "x + y <= 1", "x != y", "y == x^2", "x*(y - 1) < 0"]
HYPOTHESES += ["x > 0 or y > 0", "abs(x) <= y", "x^2*y <= 0", "floor(y) > x", "x*y == 0"]
LEAVES = ["x", "y"] * 3 + ["(x + 1)", "(y - 1)", "(-y)", "(x*y)", "(x - y)", "0", "1", "2", "(1/2)"]
SMOOTH = ["({} + {})", "({} - {})", "({}*{})"] * 3 + ["({}/{})", "({}^{})", "({}^2)"] * 2
SMOOTH += ["({}^3)", "({}^(-1))", "({}^(1/3))", "({}^(3/2))", "xlogy({}, {})", "binomial({}, {})"]
SMOOTH += [f"{name}({{}})" for name in ("sqrt", "log", "exp") * 2]
SMOOTH += [f"{name}({{}})" for name in ("sin", "cos", "tan", "atan", "asin", "tanh", "erfc")]
SMOOTH += [f"{name}({{}})" for name in ("cosh", "gamma", "lgamma", "factorial")]
FORMS = [*SMOOTH, "min({}, {})", "max({}, {})", "abs({})", "abs({})"]
FORMS += ["sgn({})", "floor({})", "ceil({})"]
SUMS = ["sum({}*j, j in 1..floor(y))", "prod({} + j, j in floor(x)..floor(x) + 1)"]
SUMS += ["(sum(1/(j + x), j in 0..floor(y) + 1) - sum(1/(j + x), j in 0..floor(y) - 1))"]
SUMS += ["(prod(j - x, j in 1..floor(y) + 1) + prod(j - x, j in 1..floor(y)))"]
SUMS += ["(factorial(x + 2) - factorial(x))", "(x^(y + 1) - x^y)", "(x^y*x^(y - 2))"]
RELATIONS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
RELATIONS |= {"==": operator.eq, "!=": operator.ne}
QUICK = limits.Limits(work=300_000)


class NoValue(Exception):
    """The expression is undefined at the point."""


def snapped(number):
    """A near multiple of 1/192, so that zeros and jumps are met exactly."""
    near = mpmath.nint(192 * number) / 192
    return near if abs(number - near) < 1e-60 else number


def value(tree, point):
    """Raises NoValue, or OverflowError where this precision is not to be trusted."""
    if isinstance(tree, Number):
        return real(tree.value)
    if isinstance(tree, Name):
        return mpmath.mpf(point[tree.id])
    if isinstance(tree, Bind):
        first, last = (value(end, point) for end in tree.domain.args)
        indices = range(int(first), int(last) + 1)
        parts = [value(tree.body, {**point, tree.variable: j}) for j in indices]
        return snapped(ORACLE["+" if tree.head == "sum" else "*"](*parts))
    parts = [value(part, point) for part in tree.args]
    if tree.head not in ("+", "*", "/", "neg") and any(abs(part) > 500 for part in parts):
        raise OverflowError
    try:
        found = (ORACLE.get(tree.head) or getattr(mpmath, tree.head))(*parts)
    except (ValueError, ZeroDivisionError):
        raise NoValue from None
    if isinstance(found, mpmath.mpc) or not mpmath.isfinite(found):
        raise NoValue
    is_underflow = tree.head in ("exp", "gamma", "factorial", "^", "*") and 0 < abs(found) < 1e-20
    if is_underflow or abs(found) > 1e20 or (tree.head in ("tanh", "erfc") and abs(parts[0]) > 9):
        raise OverflowError
    return snapped(found)


def is_true(formula, point):
    if formula.head in ("and", "or"):
        truths = [is_true(part, point) for part in formula.args]
        return all(truths) if formula.head == "and" else any(truths)
    left, right = (value(side, point) for side in formula.args)
    return RELATIONS[formula.head](snapped(left - right), 0)


def points_of(scope):
    points = [{}]
    for name, domain, where in scope:
        ways = [piece.members(Name(name)) for piece in sets.pieces(domain)]
        points = [
            point
            for point in ({**earlier, name: place} for earlier in points for place in GRID)
            if any(all(is_true(each, point) for each in way) for way in ways)
            and all(is_true(each, point) for each in where)
        ]
    return points


def drawn_scope(rng, domains):
    first, second = rng.choice(domains), rng.choice(domains + DEPENDENT)
    where = ", ".join(rng.sample(HYPOTHESES, rng.choice((0, 0, 1, 2))))
    text = f"forall x in {first}, y in {second} {where and 'where'} {where}: 0 == 0"
    return scopes.opened(parse_claim(text))[0]


def drawn_tree(rng, forms, depth):
    def text(depth):
        if depth == 0 or rng.random() < 0.15:
            return rng.choice(LEAVES)
        form = rng.choice(forms).replace("j", f"j{depth}")  # no index may shadow another
        return form.format(text(depth - 1), text(depth - 1))

    return parse_expression(text(depth), "x", "y")


def values_on(tree, points):
    """Each point at which the tree has a value, with that value."""
    for point in points:
        with suppress(NoValue, OverflowError):
            yield point, value(tree, point)


def scopes_and_trees(seed, count, forms, domains=BOUNDED + UNBOUNDED):
    """Ten trees on each of `count` scopes, with some of the scope's points."""
    rng = random.Random(seed)
    for _ in range(count):
        points = points_of(scope := drawn_scope(rng, domains))
        for _ in range(10 * bool(points)):
            tree = drawn_tree(rng, forms, rng.choice((1, 2, 2, 3)))
            yield rng, scope, tree, rng.sample(points, min(len(points), 20))


def place(scope, tree, point=None):
    return f"{show(scopes.close(scope, op('>=', tree, 0)))} at {point}"


def outward(end, side):
    if isinstance(end, fmpq):
        return real(end)
    return float(end.upper() if side > 0 else end.lower()) if end.is_finite() else side * mpmath.inf


@mpmath.workdps(100)
def test_what_is_evident_is_true(seed=1, count=25):
    compared = 0
    for _, scope, tree, points in scopes_and_trees(seed, count, FORMS + SUMS):
        evident = Evident(scope)
        (low, high), signs, open_ends = evident.values(tree)
        for point, found in values_on(tree, points):
            where = place(scope, tree, point)
            margin = 1e-9 * (1 + abs(found))
            assert mpmath.sign(found) in signs, where
            assert outward(low, -1) - margin <= found <= outward(high, 1) + margin, where
            for side, end in ((-1, low), (1, high)):
                is_reached = isinstance(end, fmpq) and found == real(end)
                assert not (is_reached and side in open_ends), where
            assert found == int(found) or not evident.is_integer(tree), where
            compared += 1
    assert compared > 40 * count


@mpmath.workdps(100)
def test_what_has_no_condition_is_defined(seed=2, count=25):
    defined = 0
    for _, scope, tree, points in scopes_and_trees(seed, count, FORMS + SUMS):
        with suppress(Rejected, OverflowError):
            if not definedness.conditions(scopes.close(scope, op(">=", tree, 0))):
                for point in points:
                    value(tree, point)  # raises NoValue if the judgement is wrong
                defined += 1
    assert defined > 3 * count


@mpmath.workdps(100)
def test_the_normal_form_keeps_values_and_signs_under_hypotheses(seed=3, count=12):
    compared = 0
    for _, scope, tree, points in scopes_and_trees(seed, count, FORMS + SUMS * 2):
        try:
            with limits.metered(QUICK):
                ring = read(scope, [], [tree])
                normal = ring.tree(ring.value(tree))
                known = [(ring.tree(poly), signs) for poly, signs in ring.known.values()]
        except (Rejected, LimitReached):
            continue
        for point, found in values_on(tree, points[:8]):
            with suppress(OverflowError):
                where = place(scope, tree, point)
                assert mpmath.almosteq(value(normal, point), found, 1e-30, 1e-30), where
                assert all(mpmath.sign(value(part, point)) in signs for part, signs in known), where
                compared += 1
    assert compared > 15 * count


def random_tree_of_boxes(rng, region, box, target, depth):
    """Codes that the checker's own tests accept, from moves that are tried in a random order."""
    if target is None and rng.random() < 0.7:
        weights = [fmpq(rng.choice((1, 2)))]
        weights += [fmpq(rng.choice((0, 0, 1))) for _ in region.gaps[1:]]
        rest = random_tree_of_boxes(rng, region, box, region.target(box, weights), depth)
        return [Move.WEIGH, *weights, *rest]
    moves = [move for move in Move if move < Move.PICK and move != Move.HALVE]
    for move in rng.sample(moves, len(moves)) if target else ():
        try:
            if move < Move.HALVE:
                numbers = [box.ends(k)[rng.randrange(2)] for k in box.free]
                numbers += [fmpq(rng.choice((0, 1, 8))) for _ in box.free]
                if target.is_met_by(boxes._bound(box, target, move, iter(numbers))):
                    return [move, *numbers] if move == Move.CURVATURE else [move]
                continue
            faces = boxes._narrowed(box, target, move, free := rng.choice(box.free))
        except (Rejected, IndexError):
            continue
        rests = [random_tree_of_boxes(rng, region, face, target, depth) for face in faces]
        return [10 * free + move, *(code for rest in rests for code in rest)]
    if depth == 0 or not box.free:
        raise Rejected("no move is left")
    free = rng.choice(box.free)
    halves = region.halves(box, free, target is None and region.integers[free])
    rests = [random_tree_of_boxes(rng, region, half, target, depth - 1) for half in halves]
    return [10 * free + Move.HALVE, *(code for rest in rests for code in rest)]


class Improvising(Context):
    """It finds a step for each side claim and condition, and runs the real rule on it."""

    def __init__(self, rng):
        super().__init__()
        self.rng = rng

    def next_given(self, condition):
        return ANY

    def establish(self, claim, step):
        if step.rule == "box":
            with balls.precision(bits := self.rng.choice((8, 64))):
                region = boxes.Region(*scopes.opened(claim))
                codes = random_tree_of_boxes(self.rng, region, region.box, None, 5)
            step = Step("box", {"bits": node(bits), "tree": [node(code) for code in codes]})
        if step is not ANY:
            return super().establish(claim, step)
        for rule in ("evident", "compare"):
            with suppress(Rejected):
                return super().establish(claim, Step(rule, {}))
        return self.establish(claim, Step("box", {}))


ANY = Step("any", {})


def random_step(rng, scope):
    def step(rule, *steps, **fields):
        return Step(rule, dict.fromkeys(steps, ANY) | fields)

    piece, point = sets.pieces(scope[-1].domain)[0], drawn_tree(rng, FORMS, 0)
    return rng.choice(
        [
            step("box"),
            step("each_point"),
            step("monotone", "there", "rising", least=piece.low or point),
            step("monotone", "there", "falling", least=piece.high or point),
            step("monotone", "there", "falling", "rising", least=point),
            step("concave", "low", "high", "bending"),
            step("ends", "rest", *rng.sample(["low", "high"], rng.randint(1, 2))),
            step("induction", "first", "next"),
            step("logarithms", "by"),
            step("split", "holds", "fails", on=op("<", Name("y"), point)),
        ]
    )


@mpmath.workdps(100)
def test_no_random_step_proves_a_bound_that_fails_at_a_point(seed=4, count=16):
    accepted = Counter()
    for rng, scope, tree, points in scopes_and_trees(seed, count, FORMS + SMOOTH, domains=BOUNDED):
        tree = op("neg", tree) if rng.random() < 0.5 else tree
        least = min((found for _, found in values_on(tree, points)), default=0)
        for _ in range(8):
            bound = fmpq(int(mpmath.floor(64 * least)) + rng.choice((-64, 0, 0, 1)), 64)
            body, step = op(rng.choice((">", ">=")), tree, bound), random_step(rng, scope)
            try:
                with limits.metered(QUICK):
                    Improvising(rng).establish(claim := scopes.close(scope, body), step)
            except (Rejected, LimitReached):
                continue
            accepted[step.rule] += 1
            for point in points:
                with suppress(OverflowError):
                    assert is_true(body, point), f"{step.rule}: {show(claim)} at {point}"
    assert len(accepted) >= 7, accepted


@mpmath.workdps(100)
def test_combine_gives_no_sign_that_fails_at_a_point(seed=5, count=10):
    """The identity is trivial here, so all rests on the signs."""
    accepted = 0
    for rng, scope, tree, points in scopes_and_trees(seed, count, FORMS + SUMS):
        for relation in rng.sample(list(RELATIONS), 3):
            body, times = op(relation, tree, 0), drawn_tree(rng, FORMS, rng.randrange(2))
            fields = {"times": times, "equals": op("*", times, gap_of(body)[0])}
            try:
                with limits.metered(QUICK):
                    claim = scopes.close(scope, body)
                    Improvising(rng).establish(claim, Step("combine", fields))
            except (Rejected, LimitReached):
                continue
            accepted += 1
            for point in points:
                with suppress(OverflowError):
                    assert is_true(body, point), f"{show(claim)} at {point}"
    assert accepted > count
