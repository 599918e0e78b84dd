"""Ways round what no single identity shows: signs under `abs`, square roots, orders, integers."""

from collections.abc import Sequence
from itertools import pairwise, takewhile
from math import lcm

from polycert.provers.variables import algebraic, strategy
from polycert.provers.variables.algebraic import Goal, Support, goal_of, written
from polycert.provers.variables.problem import Problem
from polycert.provers.variables.structure import proved
from polycert.provers.variables.systems import (
    Identity,
    System,
    atoms_of,
    by_powers,
    power_of,
    product_of,
    sum_of,
    unbroken,
)
from polycert.search import Finding, has_head, mentions, step
from polycert_checker.forms.evident import Evident
from polycert_checker.formulas import negate
from polycert_checker.rules.variables.combining import is_comparison
from polycert_checker.rules.variables.quotients import Poly
from polycert_grammar.tree import Name, Node, Op, Step, children, free_names, node, op

MOST_SPLITS = 300
MOST_ORDERED = 4  # variables, whose orders are tried one by one
MOST_RAISED = 6
KINKED = ("abs", "min", "max", "sgn")


def by_signs(problem: Problem) -> Finding | None:
    """Split on the sign under each `abs`, which `min` and `max` are made of too."""
    if not (problem.scope and is_comparison(problem.body) and _kink(problem)):
        return None
    splits = iter(range(MOST_SPLITS))

    def cases(part: Problem) -> Step | None:
        if (found := algebraic.by_identity(part, algebraic.SUMMING)) is not None:
            return found
        if (kink := _kink(part)) is None:
            return strategy.prove(part.claim)
        if next(splits, None) is None:
            return None
        holds = cases(part.assuming(case := op(">=", kink, 0)))
        fails = holds and cases(part.assuming(negate(case)))
        return holds and fails and step("split", on=case, holds=holds, fails=fails)

    return proved(cases(problem))


def _kink(problem: Problem) -> Node | None:
    """First one that lowers the gap, since |u| >= u and |u| >= -u may serve for the others."""
    if not mentions(problem.claim, *KINKED, "sqrt"):
        return None
    goal = goal_of(problem)
    ring, used = goal.ring, atoms_of(goal.core)
    ranked = []
    for index, atom in ring.atoms.items():
        if has_head(atom, "abs", "sgn") and free_names(atom):
            signs = ring.signs_of(ring.value(inner := children(atom)[0]))
            if {-1, 1} <= signs or (signs == {-1, 0} and has_head(atom, "sgn")):
                lowers = any(c < 0 for c in goal.core.derivative(index).coeffs())
                ranked.append((not lowers, index in used, -index, inner))
    return min(ranked)[-1] if ranked else None


def by_squaring(problem: Problem) -> Finding | None:
    """Put a root on one side, and raise both sides to its degree."""
    if problem.gap is None or not is_comparison(problem.body):
        return None
    goal = goal_of(problem)
    ring, core, attempts = goal.ring, goal.core, 0
    degrees = {i: ring.relations[i][0] for i in sorted(atoms_of(core) & ring.roots.keys())}
    for index, degree in degrees.items():
        degree = lcm(*degrees.values()) if len(core) == 2 else degree
        rest = by_powers(core, index)[0]
        for larger in (core - rest, rest) if degree <= MOST_RAISED else ():
            identity, facts = _raised(goal, larger, degree)
            *signs, gain = (problem._replace(body=fact).claim for fact in facts)
            proofs = list(takewhile(bool, map(algebraic.quick, signs)))
            if len(proofs) < len(signs) or not algebraic.follows(problem, identity, facts):
                continue
            if (found := strategy.prove(gain)) is not None:
                steps = [*filter(None, proofs), found]
                return proved(written(identity, list(zip(facts, steps, strict=True))))
            if (attempts := attempts + 1) == 2:
                return None
    return None


def _raised(goal: Goal, larger: Poly, degree: int) -> tuple[Identity, list[Op]]:
    """An identity that gives A >= B from its facts: the signs of the sides, and A^n >= B^n."""
    ring, smaller = goal.ring, larger - goal.core
    above, below = (unbroken(ring.tree(side)) for side in (larger, smaller))
    gain = ring.tree(ring.reduced(larger**degree - smaller**degree))
    facts = [op(">=", above, 0), op(">" if goal.strict else ">=", gain, 0)]
    if degree == 2:  # 2*A*(A - B) = (A^2 - B^2) + (A - B)^2, whatever the sign of B
        equals = sum_of([gain, op("^", ring.tree(goal.core), 2)])
        return goal.whole(Identity(equals, product_of([node(2), above]))), facts
    # Written as A + (B - A), B is seen to be positive wherever the claim fails.
    first = op("^", op("+", above, ring.tree(-goal.core)), degree - 1)
    others = (
        product_of([power_of(above, k), power_of(below, degree - 1 - k)]) for k in range(1, degree)
    )
    return goal.whole(Identity(gain, sum_of([first, *others]))), [op(">=", below, 0), *facts]


def by_orders(problem: Problem) -> Finding | None:
    """Each order of a few like variables, in which their gaps serve as coordinates."""
    if problem.gap is None or not is_comparison(problem.body):
        return None
    if mentions(problem.body, *KINKED):
        return None
    goal = goal_of(problem)
    atoms = [goal.ring.atoms[index] for index in sorted(System(goal.ring, goal.core).all_atoms)]
    names: list[Node] = [atom for atom in atoms if isinstance(atom, Name)]
    domains = {domain for name, domain, _ in problem.scope if Name(name) in names}
    if not 2 <= len(names) <= MOST_ORDERED or len(domains) > 1:
        return None

    def sorted_in(chain: Sequence[Node], place: int, waiting: Sequence[Node]) -> Step | None:
        """The first that waits is known to be above the rising chain up to `place`."""
        if not waiting:
            ordered = problem
            for low, high in pairwise(chain):
                ordered = ordered.assuming(op("<=", low, high))
            return algebraic.by_identity(ordered, [algebraic.expanded])
        below = sorted_in([*chain[:place], waiting[0], *chain[place:]], 0, waiting[1:])
        if below is None or place == len(chain):
            return below
        above = sorted_in(chain, place + 1, waiting)
        return above and step(
            "split", on=op("<=", waiting[0], chain[place]), holds=below, fails=above
        )

    return proved(sorted_in([], 0, names))


def by_integers(problem: Problem) -> Finding | None:
    """An integer above -1 is not negative."""
    gap = problem.gap
    if gap is None or problem.is_strict or not Evident(problem.scope).is_integer(gap):
        return None
    fact = op(">", gap, -1)
    proof = algebraic.quick(problem._replace(body=fact).claim)
    supports = [Support(fact, lambda: proof)]
    return proved(proof and algebraic.by_identity(problem, algebraic.QUICK, supports))
