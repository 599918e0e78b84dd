"""Floors and density for all values of some variables."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from flint import arb, fmpq

from polycert import search
from polycert.numerics.evaluation import Function
from polycert.numerics.rounding import to_digits
from polycert.provers.sampled_scope import Attempts, SampledScope
from polycert.provers.variables.structure import as_read
from polycert.search import Unproved, step
from polycert_checker.errors import Rejected, Unsupported
from polycert_checker.forms import scopes
from polycert_checker.forms.parameters import tidied
from polycert_checker.forms.products import ONE, is_constant, product, split_constant
from polycert_checker.forms.weights import read_exponential
from polycert_checker.formulas import normal_form
from polycert_checker.numbers import balls
from polycert_checker.rules.approximation import statement, transfers
from polycert_checker.rules.approximation.lower_bounds import closed_form
from polycert_checker.rules.approximation.statement import Distance
from polycert_grammar.tree import (
    REALS,
    Name,
    Node,
    Op,
    Step,
    free_names,
    node,
    op,
    substitute,
)

NO_RULE = (
    "with variables, a floor needs one jump at the centre of a weight c*exp(-a*abs(x - s)^g) with "
    "g < 1; for another weight w, state a lemma `forall x in R: c*exp(-a*abs(x)^g) <= w` above it"
)
POWERS = [fmpq(1, 2), fmpq(1, 4), fmpq(3, 4), fmpq(1, 8)]
OFFSETS = 0, 1
MESH = [
    fmpq(side * k, 4) * fmpq(2) ** j for side in (1, -1) for j in range(-12, 64) for k in (4, 6)
]


def attempts(scope: SampledScope) -> Attempts:
    return _attempts(statement.read(scope.body, scope), scope)


def _attempts(distance: Distance, scope: SampledScope) -> Attempts:
    if distance.law is not None:
        for attempt in _attempts(statement.read(distance.claim(), scope), scope):
            yield partial(lambda inner: step("marginal", by=inner()), attempt)
    elif distance.relation in ("<=", "<"):
        yield partial(step, "dense")
    else:
        if distance.size == ONE:
            yield partial(_oscillation, distance, scope)
            if scope.names and not free_names(distance.claim()):
                yield partial(_without_variables, distance)
        else:
            yield partial(_dominate, distance, None, scope)
        for weight in (*_stated_minorants(distance), *_minorants(distance, scope)):
            yield partial(_dominate, distance, weight, scope)


def _without_variables(distance: Distance) -> Step:
    """Only the dimension or the degree varies, so the stronger floors of one weight apply."""
    lemma = as_read(distance.claim())
    # `dominate` restates the floor as the lemma has it, at every degree.
    return step("dominate", by=step("instance", lemma=lemma, by=search.prove(lemma), at=[]))


def _oscillation(distance: Distance, scope: SampledScope) -> Step:
    floor = closed_form(distance, scope)
    scope.need(tidied(op(distance.relation, floor, distance.bound)), "the floor")
    return step("oscillation")


def _dominate(distance: Distance, weight: Node | None, scope: SampledScope) -> Step:
    by = _oscillation(transfers.lighter(distance, weight or distance.weight, scope), scope)
    if weight is None:
        return step("dominate", by=by)
    below = scope.prove(transfers.domination(distance, weight, None))
    return step("dominate", weight=weight, below=below, by=by)


def _stated_minorants(distance: Distance) -> Iterator[Node]:
    """The smaller sides of the inequalities on R above the claim, the nearest first."""
    for claim in reversed([*search.earlier().values()]):
        variables, body = scopes.opened(normal_form(claim))
        match body:
            case Op("<=" | "<", (small, _)) | Op(">=" | ">", (_, small)):
                for name in (each.name for each in variables if each.domain == REALS):
                    yield substitute(small, name, Name(distance.variable))


def _decays(weight: Node, variable: str) -> list[Node]:
    """Terms u with weight = constant·exp(-Σu), if its factors are positive."""
    match split_constant(weight, variable)[1]:
        case Op("*", factors):
            return [term for factor in factors for term in _decays(factor, variable)]
        case Op("/", (top, bottom)):
            return [*_decays(top, variable), *(op("neg", u) for u in _decays(bottom, variable))]
        case Op("^", (base, exponent)) if is_constant(exponent, variable):
            return [op("*", exponent, term) for term in _decays(base, variable)]
        case Op("exp", (exponent,)):
            return [op("neg", exponent)]
        case rest:
            return [] if rest == ONE else [op("neg", op("log", rest))]


def _minorants(distance: Distance, scope: SampledScope) -> Iterator[Node]:
    """If each term is a positive constant times some f(x), bound that f by a·|x|^γ + b."""
    x = distance.variable
    with suppress(Unsupported):
        read_exponential(distance.weight, x, scope)
        return
    scale = split_constant(tidied(distance.weight), x)[0]
    terms = [split_constant(tidied(term), x) for term in _decays(tidied(distance.weight), x)]
    if any(free_names(shape) != {x} for _, shape in terms):
        return
    for offset in OFFSETS:
        for power in POWERS:
            with suppress(Rejected, Unproved):
                rates = [op("*", size, _rate(f, x, power, offset)) for size, f in terms]
                decay = op("*", op("+", 0, *rates), op("^", op("abs", Name(x)), power))
                shift = op("*", offset, op("+", 0, *(size for size, _ in terms)))
                factors = (op("exp", op("neg", each)) for each in (shift, decay))
                yield tidied(product(scale, *factors))


def _rate(shape: Node, variable: str, power: fmpq, offset: int) -> Node:
    """A short a with shape ≤ a·|x|^power + offset on the mesh, and some room."""
    function = Function(shape, variable)
    with balls.precision(64):
        ratios = [(function(x) - offset) / arb(abs(x)) ** arb(power) for x in MESH]
        if not all(ratio.is_finite() for ratio in ratios) or function(fmpq(0)) > offset:
            raise Unproved("the weight has no such minorant")
        return node(to_digits(max(ratio.mid() for ratio in ratios) * 1.015, 3, up=True))
