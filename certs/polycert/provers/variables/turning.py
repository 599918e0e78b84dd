"""The best value of a `?` under several variables.

The claim fails where its hypotheses and its negation all hold. One of those relations has the hole.
Solved for it, that is an expression to make extreme where the others hold.
"""

from contextlib import suppress

from flint import arb, fmpq

from polycert import search
from polycert.numerics.rounding import approximate, as_rational
from polycert.provers.variables import instances, points
from polycert.provers.variables.extremes import Low, Lowest
from polycert.provers.variables.problem import Problem
from polycert.provers.variables.structure import with_hypotheses
from polycert.search import Guess, put
from polycert.turning.solving import is_rising, solution
from polycert.turning.worst_points import corrected, keeps_growing
from polycert_checker.errors import Rejected
from polycert_checker.forms import sets
from polycert_checker.forms.evident import conjuncts
from polycert_checker.forms.scopes import Scope, Variable
from polycert_checker.formulas import negate
from polycert_checker.numbers import balls
from polycert_grammar.tree import HOLE, Name, Node, op, walk

BOUNDLESS = 10**20  # at a point this far out, a value this large seems to have no bound


def guess(claim: Node, digits: int) -> Guess | None:
    universal = negate(claim) if search.has_head(claim, "exists") else claim
    scope, relation = _failures(Problem.of(universal))
    if relation is None or (threshold := solution(relation)) is None:
        return None
    if (fails_above := _fails_above(scope, relation, threshold)) is None:
        return None
    bits, sign = 4 * digits + 12, 1 if fails_above else -1

    def needed(low: Low | None) -> fmpq | None:
        if low is None:
            return None
        _require_bounded(low)
        points.remember(low.point)
        # The best value is often a short one, and must not be lost to the last bits.
        level = low.value + abs(low.value) / 2**bits
        return fmpq(0) if abs(level) < 2.0 ** (-2 * bits) else sign * as_rational(level)

    def needed_near(point: list[Node]) -> fmpq | None:
        pairs = zip(scope, point, strict=False)
        start = {each.name: arb(approximate(value, balls.bits())) for each, value in pairs}
        found = needed(lowest.near(start)) if len(start) == len(scope) else None
        return first if found is None else found  # a search by proofs would be too slow here

    with balls.precision(points.working_bits(claim) + 2 * bits):
        lowest = Lowest(scope, op("*", sign, threshold), bits)
        if (first := needed(lowest.anywhere())) is None:
            return None
        return corrected(claim, digits, first, not fails_above, needed_near)


def _failures(problem: Problem) -> tuple[Scope, Node | None]:
    """Where the claim fails, but for the relation with the hole, if just one has it."""
    relations, scope = [*problem.hypotheses, *conjuncts(negate(problem.body))], []
    for name, domain, _ in problem.scope:
        if HOLE in walk(domain):
            piece, *others = sets.pieces(domain)
            if others:
                return (), None
            if piece.low is not None and HOLE in walk(piece.low):
                relations += piece._replace(high=None).bounds(Name(name))
                piece = piece._replace(low=None, low_open=True)
            if piece.high is not None and HOLE in walk(piece.high):
                relations += piece._replace(low=None).bounds(Name(name))
                piece = piece._replace(high=None, high_open=True)
            domain = sets.set_node(piece)
        scope.append(Variable(name, domain))
    holed = [each for each in relations if HOLE in walk(each)]
    kept = with_hypotheses(tuple(scope), [each for each in relations if each not in holed])
    return kept, holed[0] if len(holed) == 1 else None


def _fails_above(scope: Scope, relation: Node, threshold: Node) -> bool | None:
    """Whether the relation, and with it a failure, comes about as the hole grows."""
    for point in instances.candidates(scope, simple=12, drawn=6):
        with suppress(Rejected):
            way = is_rising(put(relation, point), approximate(put(threshold, point)))
            if way is not None:
                return way
    return None


def _require_bounded(low: Low) -> None:
    is_far = any(abs(x) > BOUNDLESS or 0 < abs(x) * BOUNDLESS < 1 for x in low.point.values())
    if is_far and low.value < -BOUNDLESS:
        place = ", ".join(f"{name} = {balls.show(x, 3)}" for name, x in low.point.items())
        raise keeps_growing(place)
