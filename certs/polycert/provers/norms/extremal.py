"""The polynomial that attains the best constant of a comparison, for figures and explanations."""

from typing import NamedTuple

from flint import arb, fmpq, fmpq_poly

from polycert.provers.norms import cover, curves, deciding
from polycert.provers.norms.problem import NoConstant
from polycert.search import Unproved
from polycert_checker.forms.products import ONE
from polycert_checker.formulas import negate, normal_form
from polycert_checker.numbers import balls
from polycert_checker.rules.norms.statement import Comparison, read_sides
from polycert_grammar.tree import Bind, Node


class Attained(NamedTuple):
    """What a search in floating point found; nothing here has been checked.

    `polynomial` has right-hand norm about 1 and left-hand norm about `low`. The best constant is in
    low..high. `place` and `samples` are arguments of q: where the left-hand norm is attained, and
    where the right-hand one is (under a sup) or where q changes sign (under a sum or an integral).
    """

    comparison: Comparison
    polynomial: fmpq_poly
    place: fmpq
    samples: list[fmpq]
    low: fmpq
    high: fmpq


def extremal(claim: Node, digits: int = 12) -> Attained:
    """The claim may be negated, and its constant may be anything or `?`.

    Raises Unsupported if it is no comparison, and Unproved if no polynomial is the best.
    """
    claim = normal_form(claim)
    universal = negate(claim) if isinstance(claim, Bind) and claim.head == "exists" else claim
    degree, _, left, _, right = read_sides(universal)
    comparison, gap = Comparison(degree, left, ONE, right), fmpq(1, 20 * 10**digits)
    if not deciding.is_in_reach(comparison):
        raise Unproved(
            f"the best polynomial is sought only up to poly({deciding.REACH[right.kind]})"
        )
    try:
        found = cover.explore(comparison, deciding.accuracy_for(digits), gap)
    except NoConstant:
        raise Unproved("no constant bounds every polynomial of this degree") from None
    if (witness := found.witness) is None:
        raise Unproved("no polynomial is the best")
    problem = found.problem
    with balls.precision(problem.bits):
        slope, shift = (balls.midpoint(curves.number(each)) for each in right.argument)
        poly = problem.polynomial(witness.extremal, witness.x, arb(gap))
        points = [problem.slope * witness.x + problem.shift, *witness.extremal.points]
        place, *samples = (slope * y + shift for y in points)
        low, high = balls.midpoint(found.lower), balls.midpoint(found.upper)
    return Attained(comparison, poly, place, samples, low, high)
