"""Comparisons of norms that hold for every degree, or for all values of some variables."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import product as combinations

from polycert import search
from polycert.provers.sampled_scope import UNSETTLED, Attempts, SampledScope, tight_constants
from polycert.search import Unproved, step
from polycert_checker.errors import Rejected
from polycert_checker.forms import scopes
from polycert_checker.forms.parameters import tidied
from polycert_checker.forms.products import ONE, product
from polycert_checker.forms.weights import read_exponential
from polycert_checker.rules.norms import chains, classical, domination, growth
from polycert_checker.rules.norms.statement import Comparison, Line, X, read_comparison
from polycert_grammar.tree import (
    INFINITY,
    Bind,
    Name,
    Node,
    Op,
    Step,
    free_names,
    minus,
    node,
    op,
    walk,
)

NO_RULE = (
    "with variables, a comparison of norms needs sups without weights, sups under a Gaussian "
    "weight, a weight exp(-a*abs(x - s)^g) with g < 1, or one set and weight inside the other"
)


def attempts(scope: SampledScope) -> Attempts:
    goal = read_comparison(scope.body, scope)
    for way in _by_weights, _classical, _gaussian, _poisson, _cited:
        yield from _read(way(goal, scope))


def constants(comparison: Comparison) -> list[Node]:
    """Constants that the rules give for a comparison without variables."""
    unknown = comparison._replace(constant=Name("K")).claim()
    return [*tight_constants((), Bind("exists", "K", op("()", 0, INFINITY), unknown), attempts)]


def _read(attempts: Attempts) -> Attempts:
    with suppress(Rejected):  # the claim has another form
        yield from attempts


def _pointwise(comparison: Comparison, scope: SampledScope) -> Step:
    comparison = read_comparison(comparison.claim(), scope)
    claims = domination.domination_claims(comparison, comparison.left.pieces, scope)
    signs = [*map(scope.prove, domination.sign_claims(comparison))]
    return step("pointwise", by=[*map(scope.prove, claims)], **({"signs": signs} if signs else {}))


def _by_weights(goal: Comparison, scope: SampledScope) -> Attempts:
    def attempt() -> Step:
        try:
            return _pointwise(goal, scope)
        except Unproved as reason:
            if UNSETTLED in str(reason):
                raise
            raise Rejected(str(reason)) from None  # any other rule's reason says more

    yield attempt


def _ends(goal: Comparison, scope: SampledScope) -> list[Node]:
    """The finite ends of the left-hand set, in the right-hand variable."""
    images = [domination.image(goal, piece, scope) for piece in goal.left.pieces]
    return [end for piece in images for end in piece[1::-1] if isinstance(end, Node)]


def _reaches(ends: list[Node], centre: Node, radius: Node) -> list[Node]:
    """The distances of the ends from the centre, in units of the radius."""
    ratios = [op("/", minus(end, centre), radius) for end in ends]
    signed = [each for ratio in ratios for each in (ratio, op("neg", ratio))]
    return [*dict.fromkeys(map(tidied, [*signed, *(op("abs", ratio) for ratio in ratios)]))]


def _classical(goal: Comparison, scope: SampledScope) -> Attempts:
    def chebyshev(reach: Node) -> Step:
        scope.need(op(">=", reach, 1), "the reach")
        bound = classical.chebyshev_bound(goal, reach, scope)
        scope.need(tidied(op(">=", goal.constant, bound)), "Chebyshev's bound")
        return step("chebyshev", reach=reach)

    def ehlich_zeller() -> Step:
        low, high = classical.span(goal, True, ONE, scope)
        whole, room = classical.ehlich_zeller_terms(goal.degree_term(), minus(high, low))
        scope.need(tidied(op(">=", op("*", goal.constant, room), whole)), "the constant")
        return step("ehlich_zeller")

    low, high, _, _, integers = goal.right.pieces[0]
    if any(norm.kind != "sup" or norm.weight != ONE for norm in (goal.left, goal.right)):
        return
    if integers:
        yield ehlich_zeller
    elif low is not None and high is not None:
        centre, radius = op("/", op("+", low, high), 2), op("/", minus(high, low), 2)
        for reach in dict.fromkeys([ONE, *_reaches(_ends(goal, scope), centre, radius)]):
            yield partial(chebyshev, reach)


def _gaussian(goal: Comparison, scope: SampledScope) -> Attempts:
    def attempt(radius: Node, reach: Node) -> Step:
        by = _pointwise(growth.gaussian_bridge(goal, radius, reach, scope), scope)
        return step("gaussian_growth", radius=radius, reach=reach, by=by)

    _, rate, centre, power = read_exponential(goal.right.weight, X.id, scope)
    if power != node(2):
        return
    ends = [end for piece in goal.right.pieces for end in piece[1::-1] if isinstance(end, Node)]
    usual = op("sqrt", op("/", goal.degree_term(), rate))
    for radius in dict.fromkeys([*_reaches(ends, centre, ONE)[: 2 * len(ends)], tidied(usual)]):
        for reach in dict.fromkeys([ONE, *_reaches(_ends(goal, scope), centre, radius)]):
            yield partial(attempt, radius, reach)


def _poisson(goal: Comparison, scope: SampledScope) -> Attempts:
    def attempt(base: Node) -> Step:
        by = _pointwise(growth.poisson_bridge(goal, base, scope), scope)
        return step("poisson_growth", base=base, by=by)

    least, power = growth.poisson_base(goal, scope)
    # With the claim's own base, no side claim has to compare two powers with a variable exponent.
    root = tidied(op("/", 1, power))
    powers = [part for part in walk(goal.constant) if isinstance(part, Op) and part.head == "^"]
    if free_names(root) and (bases := [p.args[0] for p in powers if tidied(p.args[1]) == root]):
        yield partial(attempt, product(*bases))
    yield partial(attempt, tidied(least))


def _cited(goal: Comparison, scope: SampledScope) -> Attempts:
    """A comparison above, whose variables take the values of those with the same names."""

    def attempt(name: str, lemma: Comparison, at: list[Node], line: Line) -> Step:
        factor = tidied(op("/", 1, line.slope)) if goal.right.kind == "integral" else ONE
        before, after = chains.bridges(goal, chains.moved(lemma, line), factor)
        steps = {"before": _pointwise(before, scope), "after": _pointwise(after, scope)}
        terms = {"at": at} if at else {}
        return step("via", claim=Name(name), **terms, **line._asdict(), factor=factor, **steps)

    for name, claim in reversed([*search.earlier().items()]):
        variables, body = scopes.opened(claim)
        with suppress(Rejected, Unproved):
            lemma, at = read_comparison(body, scope), list[Node]()
            at += [Name(variable.name) for variable in variables]
            for line in dict.fromkeys([Line(), *_stretches(lemma, goal)]):
                yield partial(attempt, name, lemma, at, line)


def _stretches(lemma: Comparison, goal: Comparison) -> Iterator[Line]:
    """Changes of variable that take the lemma's right-hand set onto the goal's."""
    for own, wanted in combinations(lemma.right.pieces, goal.right.pieces):
        if own.low and own.high and wanted.low and wanted.high:
            slope = tidied(op("/", minus(wanted.high, wanted.low), minus(own.high, own.low)))
            yield Line(slope, tidied(minus(wanted.low, op("*", slope, own.low))))
