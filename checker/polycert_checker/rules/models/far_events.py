"""One probability under a model whose n, k, mean and event may all use the claim's variables.

The event is never solved for S. Where it holds and fails is owed, as claims about a number.
"""

from typing import NamedTuple

from polycert_checker.errors import Unsupported
from polycert_checker.forms import sets
from polycert_checker.forms.affine import affine
from polycert_checker.forms.scopes import Variable
from polycert_checker.formulas import normal_form
from polycert_checker.kernel import Fields, Scoped
from polycert_checker.rules.tails.statement import probability_in
from polycert_grammar.tree import (
    INFINITY,
    Bind,
    Name,
    Node,
    Op,
    free_names,
    minus,
    node,
    op,
    replace,
    substitute,
)


class Model(NamedTuple):
    """`order` is that of the reference law. `n` is INFINITY for any number of terms."""

    order: int
    n: Node
    k: Node
    mean: Node
    rate: Node


class Tail(NamedTuple):
    """`body` is affine in `probability`, which has this `slope` in the left side less the right."""

    model: Model
    variable: str
    body: Op
    probability: Op
    slope: Node

    def covered(self, upper: bool) -> Node:
        """The event, or if not `upper` its complement, as comparisons."""
        return normal_form(self._spelled_out(self.probability.args[0]), negated=not upper)

    def _spelled_out(self, event: Node) -> Node:
        match event:
            case Op("and" | "or" | "not" as head, parts):
                return op(head, *map(self._spelled_out, parts))
            case Op("in", (member, domain)):
                pieces = sets.pieces(domain)
                is_integer = self.model.order == 0 and member == Name(self.variable)
                if not is_integer and any(piece.integers for piece in pieces):
                    raise Unsupported("`in a..b` needs a sum of bits; use an interval")
                return _joined("or", [_joined("and", piece.bounds(member)) for piece in pieces])
        return event

    def at(self, upper: bool, covered: Node) -> Node:
        """The comparison, when the covered event has this probability."""
        return replace(self.body, self.probability, covered if upper else minus(1, covered))


def _joined(head: str, parts: list[Node]) -> Node:
    return op(head, *parts) if len(parts) > 1 else parts[0] if parts else op("==", 0, 0)


def read_model(model: Node) -> Model:
    match model:
        case Op("kwise", (n, k, p)):
            return Model(0, n, k, op("*", n, p), p)
        case Op("kwise_bounded", (n, k, mean)):
            return Model(2, n, k, mean, mean if n == INFINITY else op("/", mean, n))
        case Op("weighted_signs", (k,)):
            return Model(4, INFINITY, k, node(0), node(0))
    raise Unsupported("the model must be kwise(n, k, p), kwise_bounded(...) or weighted_signs(k)")


def read_tail(claim: Node, quantifier: str) -> Tail:
    form = f"the claim must end in `{quantifier} S ~ MODEL:` and one inequality on P[event]"
    match claim:
        case Bind(head, variable, model, Op("<=" | "<" | ">=" | ">", sides) as body):
            probability = probability_in(body)
            if head == quantifier and variable in free_names(probability):
                slope, _ = affine(minus(*sides), probability, variable, form)
                return Tail(read_model(model), variable, body, probability, slope)
    raise Unsupported(form)


def need_degree(model: Model, degree: Node, scoped: Scoped) -> None:
    """A polynomial of this degree has the same mean as under full independence."""
    if model.k != model.n:
        scoped.need(op("<=", degree, model.k), "the polynomial's degree")


def need_between(tail: Tail, formula: Node, stretch: Node, value: Node, scoped: Scoped) -> None:
    """The formula holds at S = `value`, whose own S ranges over the `stretch`."""
    inner = scoped._replace(scope=(*scoped.scope, Variable(tail.variable, stretch)))
    inner.need(substitute(formula, tail.variable, value), "the place of the event")


def conclude(tail: Tail, bound: Node, at_most: bool, fields: Fields, scoped: Scoped) -> None:
    """The comparison holds at `bound`, and at every probability below it or else above it."""
    upper = fields.flag("upper")
    is_rising = (tail.body.head in ("<=", "<")) == (upper == at_most)
    scoped.need(op(">=" if is_rising else "<=", tail.slope, 0), "the direction of the bound")
    scoped.owe(tail.at(upper, bound), fields.step("by"))


def conclude_outside(
    tail: Tail, centre: Node, distance: Node, bound: Node, fields: Fields, scoped: Scoped
) -> None:
    """The comparison follows from P[|S - centre| >= distance] <= bound, for a positive distance."""
    scoped.need(op(">", distance, 0), "the distance to the event")
    inside = op("+", centre, op("*", Name(tail.variable), distance))
    need_between(tail, tail.covered(not fields.flag("upper")), op("()", -1, 1), inside, scoped)
    conclude(tail, bound, True, fields, scoped)
