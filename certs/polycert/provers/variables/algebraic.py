"""Proofs by the rule `combine`: read a claim as a polynomial in atoms, and find its identity."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from typing import NamedTuple, TypeAlias

from polycert.provers.variables import products, squares, strategy
from polycert.provers.variables.expansions import Expander
from polycert.provers.variables.problem import Problem
from polycert.provers.variables.structure import proved
from polycert.provers.variables.systems import (
    ZERO,
    Identity,
    System,
    power_of,
    product_of,
    terms_of,
)
from polycert.search import Field, Finding, mentions, step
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
from polycert_grammar.tree import Node, Number, Op, Step, minus, node, op

Method: TypeAlias = Callable[[System, Poly, bool], Identity | None]
CONDITIONAL = ("abs", "sgn", "min", "max", "sqrt", "log", "log2", "^", "xlogy", "binomial")


class Support(NamedTuple):
    """A comparison that holds on the scope, and a way to prove it if it turns out to be needed."""

    formula: Op
    proof: Callable[[], Step | None]


def expanded(system: System, goal: Poly, strict: bool, visits: int = 150) -> Identity | None:
    found = Expander(system, visits).shown(goal, strict)
    return None if found is None else Identity(found)


QUICK: tuple[Method, ...] = (expanded, products.linear)
SUMMING: tuple[Method, ...] = (products.linear, partial(expanded, visits=30))
PROMPT: tuple[Method, ...] = (products.means, products.with_squares, squares.few_squares)
THOROUGH: tuple[Method, ...] = (products.nonlinear, squares.sum_of_squares)


def quickly(problem: Problem) -> Finding | None:
    """Identities, and what follows from factors, signs of coefficients and sums of hypotheses."""
    return proved(by_identity(problem, QUICK, simplifying(problem)))


def promptly(problem: Problem) -> Finding | None:
    """Small programs, which cost less than a search for a counterexample."""
    return proved(by_identity(problem, PROMPT, simplifying(problem)))


def thoroughly(problem: Problem) -> Finding | None:
    return proved(by_identity(problem, THOROUGH, simplifying(problem)))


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


def simplifying(problem: Problem) -> list[Support]:
    """Signs that are easy to show but not evident, and with which the normal form goes further."""
    if not is_comparison(problem.body) or not mentions(problem.body, *CONDITIONAL):
        return []
    supports = []
    for atom in read(problem.scope, [], [gap_of(problem.body)[0]]).atoms.values():
        for choices in _conditions(atom):
            for fact in choices:
                claim = problem._replace(body=fact).claim
                if quick(claim) is not None:
                    supports.append(Support(fact, partial(quick, claim)))
                    break
    return supports


def _conditions(atom: Node) -> list[list[Op]]:
    """Of each list, the first that holds is of use."""
    match atom:
        case Op("abs" | "sgn", (inner,)):
            return [[op(">", inner, 0), op(">", 0, inner), op(">=", inner, 0), op(">=", 0, inner)]]
        case Op("^", (base, exponent)) if not isinstance(exponent, Number):
            return [[op(">", base, 0), op(">=", base, 0)]]
        case Op("xlogy", (_, inner)):
            return [[op(">", inner, 0)]]
        case Op("binomial", (n, k)):
            return [[op(">", k, -1)], [op(">", minus(n, k), -1)]]
    return []


def by_identity(
    problem: Problem, methods: Sequence[Method], supports: Sequence[Support] = ()
) -> Step | None:
    """A step of `combine`, with those of the supports that it needs."""
    if not is_comparison(problem.body):
        return None
    supports = list(supports)
    while True:
        for identity in _identities(problem, methods, _formulas(supports)):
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


def follows(problem: Problem, identity: Identity, facts: Sequence[Op]) -> bool:
    ordered = [fact for relation in FACTS.values() for fact in facts if fact.head == relation]
    try:
        require_follows(problem.scope, problem.body, ordered, identity.times, identity.equals)
    except Rejected:
        return False
    return True


def _formulas(supports: Sequence[Support]) -> list[Op]:
    return [each.formula for each in supports]


def _needed(problem: Problem, identity: Identity, supports: list[Support]) -> list[Support] | None:
    """Few supports with which the checker accepts the identity. Ever shorter runs are dropped."""
    if not follows(problem, identity, _formulas(supports)):
        return None
    length = len(supports)
    while length:
        for start in reversed(range(0, len(supports), length)):
            fewer = supports[:start] + supports[start + length :]
            if follows(problem, identity, _formulas(fewer)):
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
    if not follows(problem.assuming(case), identity, []):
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
        if not all(signs for _, signs in goal.ring.known.values()):
            yield Identity(ZERO, times=ZERO)
        if core.is_zero() and not goal.strict:
            yield goal.whole(system.balanced(goal.core, Identity(ZERO)))
        if allowed == NONZERO:
            yield goal.whole(Identity(goal.ring.tree(goal.core)))
        for method in methods if 1 in allowed and -1 not in allowed else ():
            if (found := method(system, core, goal.strict)) is not None:
                yield goal.whole(system.balanced(goal.core, found))
        if (found := _homogenised(goal, system, methods)) is not None:
            yield goal.whole(system.balanced(goal.core, found))


def _homogenised(goal: Goal, system: System, methods: Sequence[Method]) -> Identity | None:
    """Under one equation such as a + b + c == 1, its left side may stand for 1 in every term."""
    if len(system.zeros) != 1 or goal.core.is_zero():
        return None
    [equation], context, top = system.zeros, goal.ring.context, goal.core.total_degree()
    constant = equation[(0,) * context.nvars()]
    degrees = set(map(sum, terms_of(equation - constant)))
    if constant == 0 or len(degrees) != 1:
        return None
    one, raised = 1 - equation / constant, goal.core * 0
    for monomial, coefficient in terms_of(goal.core).items():
        count, rest = divmod(top - sum(monomial), min(degrees))
        if rest:
            return None
        raised += context.term(coefficient, monomial) * one**count
    free = System(goal.ring, goal.core, use_equations=False)
    attempts = (method(free, free.reduced(raised), goal.strict) for method in methods)
    return next(filter(None, attempts), None)
