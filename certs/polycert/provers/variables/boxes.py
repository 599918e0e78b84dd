"""The tactics for a claim with room to spare on a box, and for one about few integers."""

from functools import lru_cache
from itertools import islice

from flint import arb

from polycert.provers.variables import points, samples, strategy
from polycert.provers.variables.branching import Brancher, Stuck, middle
from polycert.provers.variables.groups import grouped
from polycert.provers.variables.problem import Problem
from polycert.search import Finding, step
from polycert_checker.forms.examples import TRUE
from polycert_checker.forms.truth import holds_at
from polycert_checker.formulas import negate
from polycert_checker.numbers import balls, constants
from polycert_checker.rules.variables.boxes import Region
from polycert_checker.rules.variables.finite import integer_points
from polycert_grammar.tree import Number, free_names, walk

FEW_BOXES, SOME_BOXES, MANY_BOXES = 150, 800, 12_000
FEW_POINTS, MANY_POINTS = 64, 100_000


def with_room(problem: Problem) -> Finding | None:
    """Boxes come before algebra where they are likely to do."""
    if strategy.depth() > 1 or problem.hypotheses or not samples.has_room(problem):
        return None
    return _by_points(problem, FEW_POINTS) or _by_boxes(problem, SOME_BOXES * _scale(problem))


def under_hypotheses(problem: Problem) -> Finding | None:
    """Later than `with_room`, as samples seldom lie where a hypothesis makes the sides meet."""
    if strategy.depth() > 1 or not problem.hypotheses or not samples.has_room(problem):
        return None
    budget = SOME_BOXES * min(len(problem.scope) - 1, 6)
    return _by_points(problem, FEW_POINTS) or _by_boxes(problem, budget)


def _scale(problem: Problem) -> int:
    """More linked variables need more boxes, and the other tactics take longer to fail on them."""
    groups = [] if problem.gap is None else grouped(problem.gap)[1]
    linked = max((len(free_names(group)) for group in groups), default=0)
    return min(max(linked - 4, 1), 3)


def by_few_boxes(problem: Problem) -> Finding | None:
    return _by_points(problem, FEW_POINTS) or _by_boxes(problem, FEW_BOXES)


def by_many_boxes(problem: Problem) -> Finding | None:
    is_likely = strategy.depth() <= 1 and samples.has_room(problem)
    return _by_boxes(problem, MANY_BOXES * _scale(problem) if is_likely else SOME_BOXES)


def by_many_points(problem: Problem) -> Finding | None:
    return _by_points(problem, MANY_POINTS)


@lru_cache(maxsize=4)
def _brancher(problem: Problem) -> tuple[Brancher, int]:
    """With its precision. Longer numbers may mean a thinner margin, and so smaller boxes."""
    heights = [part.value.height_bits() for part in walk(problem.claim) if isinstance(part, Number)]
    depth = 30 + min(max(heights, default=0), 300)
    with balls.precision(bits := 64 * (depth // 32 + 1)):
        return Brancher(Region(problem.scope, problem.body), depth), bits


def _by_boxes(problem: Problem, budget: int) -> Finding | None:
    if not problem.scope:
        return None
    brancher, bits = _brancher(problem)
    with balls.precision(bits):
        try:
            return Finding(True, step("box", bits=bits, tree=brancher.search(budget)))
        except Stuck as stuck:
            spans = middle(stuck.box).spans
    with balls.precision(points.working_bits(problem.claim)):
        hint = {name: arb(low or 0) for name, (low, _) in zip(problem.names, spans, strict=True)}
    point = points.find(problem.scope, negate(problem.body), points.HINTS_ONLY, [hint])
    return None if point is None else Finding(False, points.witnessed(negate(problem.claim), point))


def _by_points(problem: Problem, most: int) -> Finding | None:
    if not problem.scope or not _has_few_points(problem, most):
        return None
    blocks = constants.Blocks()
    for values in integer_points(problem.scope, {}):
        if not holds_at(problem.body, values, points.CHECK_BITS, blocks):
            point = {name: Number(value) for name, value in values.items()}
            return Finding(False, points.witnessed(negate(problem.claim), {**point}))
    return Finding(True, step("each_point"))


def _has_few_points(problem: Problem, most: int) -> bool:
    """Hypotheses are left out of the count, as the points that miss them cost time too."""
    bare = tuple(variable._replace(where=()) for variable in problem.scope)
    with balls.precision(64):
        region = Region(bare, TRUE)
    is_short = all(a is not None and b is not None and b - a < most for a, b in region.box.spans)
    if not (is_short and all(region.integers)):
        return False
    return next(islice(integer_points(bare, {}), most, None), None) is None
