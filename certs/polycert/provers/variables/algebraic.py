"""Proofs by the rule `combine`: read a claim as a polynomial in atoms, and find its identity."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple, TypeAlias

from polycert.provers.variables import products, strategy
from polycert.provers.variables.expansions import Expander
from polycert.provers.variables.problem import Problem
from polycert.provers.variables.structure import proved
from polycert.provers.variables.systems import (
    ZERO,
    Identity,
    System,
    power_of,
    product_of,
)
from polycert.search import Field, Finding, step
from polycert_checker.errors import Rejected
from polycert_checker.forms.products import ONE
from polycert_checker.forms.scopes import Scope
from polycert_checker.rules.variables.combining import (
    FACTS,
    gap_of,
    is_comparison,
    read,
    require_follows,
)
from polycert_checker.rules.variables.quotients import Crowded, Poly, factored
from polycert_checker.rules.variables.ring import NONZERO, Ring
from polycert_grammar.tree import Node, Op, Step, node, op

Method: TypeAlias = Callable[[System, Poly, bool], Identity | None]


class Support(NamedTuple):
    """A comparison that holds on the scope, and a way to prove it if it turns out to be needed."""

    formula: Op
    proof: Callable[[], Step | None]


def expanded(system: System, goal: Poly, strict: bool) -> Identity | None:
    found = Expander(system).shown(goal, strict)
    return None if found is None else Identity(found)


QUICK: tuple[Method, ...] = (expanded, products.linear)
THOROUGH: tuple[Method, ...] = (products.nonlinear,)


def quickly(problem: Problem) -> Finding | None:
    """Identities, and what follows from factors, signs of coefficients and sums of hypotheses."""
    return proved(by_identity(problem, QUICK))


def thoroughly(problem: Problem) -> Finding | None:
    return proved(by_identity(problem, THOROUGH))


def quick(claim: Node) -> Step | None:
    """A proof of a closed comparison in a few milliseconds, if it is that easy."""
    with suppress(Rejected):
        return by_identity(Problem.of(claim), QUICK)
    return None


def factors(scope: Scope, tree: Node) -> list[tuple[Node, int]]:
    """The normal form of a defined expression as powers of irreducible factors, a number first."""
    ring = read(scope, [], [tree])
    top, bottom = ring.value(tree)
    if top.is_zero():
        return [(ZERO, 1)]
    (above, rising), (below, falling) = factored(top), factored(bottom)
    powers = [*rising, *((factor, -count) for factor, count in falling)]
    return [(node(above / below), 1), *((ring.tree(factor), count) for factor, count in powers)]


def by_identity(
    problem: Problem, methods: Sequence[Method], supports: Sequence[Support] = ()
) -> Step | None:
    """A step of `combine`, with those of the supports that it needs."""
    if not is_comparison(problem.body):
        return None
    supports = list(supports)
    while True:
        for identity in _identities(problem, methods, [each.formula for each in supports]):
            if (needed := _needed(problem, identity, supports)) is not None:
                break
            if (found := _where_multiplier_vanishes(problem, identity, supports)) is not None:
                return found
        else:
            return None
        proofs = [each.proof() for each in needed]
        if None not in proofs:
            return written(
                identity, [(s.formula, p) for s, p in zip(needed, proofs, strict=True) if p]
            )
        supports.remove(needed[proofs.index(None)])


def written(identity: Identity, facts: Sequence[tuple[Op, Step]] = ()) -> Step:
    fields: dict[str, Field] = {} if identity.times == ONE else {"times": identity.times}
    if identity.equals != ZERO:
        fields["equals"] = identity.equals
    for key, relation in FACTS.items():
        if items := [[*fact.args, proof] for fact, proof in facts if fact.head == relation]:
            fields[key] = items
    return step("combine", **fields)


def _follows(problem: Problem, identity: Identity, supports: Sequence[Support]) -> bool:
    facts = [
        each.formula
        for relation in FACTS.values()
        for each in supports
        if each.formula.head == relation
    ]
    try:
        require_follows(problem.scope, problem.body, facts, identity.times, identity.equals)
    except Rejected:
        return False
    return True


def _needed(problem: Problem, identity: Identity, supports: list[Support]) -> list[Support] | None:
    """Few supports with which the checker accepts the identity. Ever shorter runs are dropped."""
    if not _follows(problem, identity, supports):
        return None
    length = len(supports)
    while length:
        for start in reversed(range(0, len(supports), length)):
            if _follows(problem, identity, fewer := supports[:start] + supports[start + length :]):
                supports = fewer
        length = 0 if length == 1 else (length + 1) // 2
    return supports


def _where_multiplier_vanishes(
    problem: Problem, identity: Identity, supports: Sequence[Support]
) -> Step | None:
    """A multiplier such as x^2 + y^2 leaves a case of its own."""
    if supports or identity.times == ONE or not problem.scope:
        return None
    case = op(">", identity.times, 0)
    if not _follows(problem.assuming(case), identity, []):
        return None
    rest = strategy.prove(problem.assuming(op("<=", identity.times, 0)).claim)
    return rest and step("split", on=case, holds=written(identity), fails=rest)


class Goal(NamedTuple):
    """The gap times `times` is `outside` times `core`, and only the core's sign is in doubt."""

    ring: Ring
    core: Poly
    outside: Node
    times: Node
    strict: bool

    def whole(self, identity: Identity) -> Identity:
        equals = product_of([self.outside, identity.equals])
        return Identity(equals, product_of([self.times, identity.times]))


def goal_of(problem: Problem, facts: Sequence[Node] = ()) -> Goal:
    gap, allowed = gap_of(problem.body)
    ring, strict = read(problem.scope, facts, [gap]), 0 not in allowed
    top, bottom = ring.value(gap)
    if top.is_zero():
        return Goal(ring, top, ONE, ONE, strict)
    expander = Expander(System(ring, top * bottom, use_equations=False), visits=30)
    (above, rising), (below, falling) = factored(top), factored(bottom)
    core, outside, times = ring.one * above / below, [], []
    for factor, count in falling:
        sign, tree = _signed(ring, expander, factor, count, True)
        times.append(power_of(tree, count + (sign == 0)))
        core *= sign**count or factor
    for factor, count in rising:
        is_alone = len(rising) == 1 and count == 1
        sign, tree = (0, ONE) if is_alone else _signed(ring, expander, factor, count, strict)
        outside.append(power_of(tree, count) if sign else ONE)
        core *= sign**count or factor**count
    return Goal(ring, core, product_of(outside), product_of(times), strict)


def _signed(
    ring: Ring, expander: Expander, factor: Poly, count: int, strict: bool
) -> tuple[int, Node]:
    """A sign, and sign*factor in a form whose power is evidently not negative; else 0."""
    if count % 2 == 0 and not (strict and 0 in ring.learned(factor)):
        return 1, ring.tree(factor)
    for sign in (1, -1):
        if (tree := expander.shown(sign * factor, strict)) is not None:
            return sign, tree
    return 0, ring.tree(factor)


def _identities(
    problem: Problem, methods: Sequence[Method], facts: Sequence[Node]
) -> Iterator[Identity]:
    goal = goal_of(problem, facts)
    system = System(goal.ring, goal.core)
    core, (_, allowed) = system.reduced(goal.core), gap_of(problem.body)
    with suppress(Crowded):
        if core.is_zero() and not goal.strict:
            yield goal.whole(system.balanced(goal.core, Identity(ZERO)))
        if allowed == NONZERO:
            yield goal.whole(Identity(goal.ring.tree(goal.core)))
        for method in methods if 1 in allowed and -1 not in allowed else ():
            if (found := method(system, core, goal.strict)) is not None:
                yield goal.whole(system.balanced(goal.core, found))
