"""A claim about tails holds on a block of sizes or rates if it does for the extreme laws there."""

from contextlib import suppress
from itertools import pairwise
from typing import NamedTuple

from flint import fmpq

from polycert_checker import limits
from polycert_checker.enclosures.intervals import Interval
from polycert_checker.errors import Rejected, Undecided, Unsupported
from polycert_checker.forms import laws, sets
from polycert_checker.forms.parameters import tidied
from polycert_checker.forms.scopes import Scope
from polycert_checker.forms.truth import holds, holds_at
from polycert_checker.kernel import Fields, Scoped, under_variables
from polycert_checker.messages import brief
from polycert_checker.numbers import balls, constants
from polycert_checker.rules.laws.bounds import exact_masses
from polycert_checker.rules.laws.half_lines import (
    HalfLine,
    excess,
    factor_and_rest,
    half_lines,
    probabilities,
)
from polycert_checker.rules.laws.means import range_over
from polycert_checker.rules.tails.statement import probability_in
from polycert_grammar.tree import (
    Bind,
    Node,
    Op,
    children,
    free_names,
    minus,
    node,
    op,
    substitute,
    walk,
)

BITS = 128  # of an end that is irrational
ROUGH_BITS = 20  # enough for most blocks, and the cost of a tail grows with the precision


@under_variables
def blocks(body: Node, fields: Fields, scoped: Scoped) -> None:
    """The body holds at its worst on each block between two `cuts`, and `rest` covers the rest."""
    if len(scoped.scope) != 1 or scoped.scope[0].where:
        raise Unsupported("the claim must have one variable, and no hypothesis")
    [(name, domain, _)], cuts = scoped.scope, fields.rationals("cuts")
    piece, *others = sets.pieces(domain)
    if others or piece.low is None:
        raise Unsupported("the set must be one range or interval, with a finite low end")
    if not cuts[1:] or any(
        a >= b or (piece.integers and a.q * b.q != 1) for a, b in pairwise(cuts)
    ):
        raise Rejected("cuts must be two or more rising numbers, and integers for a range")
    if not holds_at(op("<=", cuts[0], op("ceil", piece.low) if piece.integers else piece.low)):
        raise Rejected("the cuts start above the set")
    if fields.has("rest"):
        rest = sets.set_node(piece._replace(low=node(cuts[-1]), low_open=False))
        scoped.context.owe(Bind("forall", name, rest, body), fields.step("rest"))
    elif piece.high is None or not holds_at(
        op(">" if piece.integers else ">=", cuts[-1], piece.high)
    ):
        raise Rejected("the cuts end below the set, and there is no step for the rest")
    reading = read(body, scoped.scope)
    spans = [Block(name, low, high - int(piece.integers)) for low, high in pairwise(cuts)]
    claims = (block.claim(body, reading) for block in spans)
    if isinstance(body, Bind):
        fields.owed("steps", list(claims), scoped.context.owe)
    elif failed := next((claim for claim in claims if not is_true(claim)), None):
        raise Rejected(f"a block needs {brief(failed, 300)}, which is false")


def is_true(claim: Node, max_bits: int | None = None) -> bool:
    with suppress(Undecided), balls.precision(ROUGH_BITS):
        return holds(claim, _rough_sign)
    return holds_at(claim, max_bits=max_bits)


def _rough_sign(left: Node, right: Node) -> int:
    if (gap := constants.value(minus(left, right))) > 0 or gap < 0:
        return 1 if gap > 0 else -1
    raise Undecided("more precision is needed")


class Term(NamedTuple):
    """A factor times the mass of the tails or, unless `upper`, of what lies between them."""

    factor: Node
    variable: str
    law: Node
    upper: bool
    lines: list[HalfLine]


class Inequality(NamedTuple):
    """The sum of the terms and the rest is below 0, or at most 0."""

    terms: list[Term]
    rest: Node
    relation: str


Reading = dict[Node, Inequality]


def read(body: Node, scope: Scope) -> Reading:
    """Each inequality that the body joins by `and` and `or`, or its one under a model."""
    if isinstance(body, Op) and body.head in ("and", "or"):
        if any(isinstance(part, Bind) for part in body.args):
            raise Unsupported("a model must stand right after the variable")
        return {key: each for part in body.args for key, each in read(part, scope).items()}
    comparison = body.body if isinstance(body, Bind) else body
    rest, terms = excess(comparison), []
    chances: list[tuple[Node, str, Node, Node]]
    if isinstance(body, Bind):
        chance = probability_in(comparison)
        if len({x for x in walk(rest) if isinstance(x, Op) and x.head in ("P", "mean")}) != 1:
            raise Unsupported("under a model, the inequality must have one probability and no mean")
        chances = [(chance, body.variable, body.domain, children(chance)[0])]
    else:
        chances = [(x, x.variable, x.domain, x.body) for x in probabilities(rest) if free_names(x)]
    for probability, variable, law, event in chances:
        factor, rest = factor_and_rest(rest, probability)
        try:
            upper, lines = True, half_lines(event, variable, law, scope)
        except Unsupported:
            upper, lines = False, half_lines(event, variable, law, scope, upper=False)
        terms.append(Term(tidied(factor), variable, law, upper, lines))
    relation = "<" if isinstance(comparison, Op) and comparison.head in ("<", ">") else "<="
    return {body: Inequality(terms, tidied(rest), relation)}


class Block(NamedTuple):
    name: str
    low: fmpq
    high: fmpq

    def claim(self, body: Node, reading: Reading) -> Node:
        """A claim without the variable, which implies the body all over the block."""
        limits.spend(100 * len(reading))
        if self.low == self.high:
            return substitute(body, self.name, node(self.low))
        if isinstance(body, Op) and body.head in ("and", "or"):
            return op(body.head, *(self.claim(part, reading) for part in body.args))
        (terms, rest, relation), parts = reading[body], []
        for term in terms:
            factor = self.end(term.factor, True)
            most = (constants.sign(factor) >= 0) == term.upper
            if isinstance(body, Bind):
                model, event = self._modelled(term, most)
                chance = op("P", event if term.upper else op("not", event))
                total = op("+", op("*", factor, chance), self.end(rest, True))
                return Bind(body.head, body.variable, model, op(relation, total, 0))
            tails = [self._tail(term, line, (line.side > 0) == most) for line in term.lines]
            mass = op("min", 1, op("+", *tails)) if tails[1:] else tails[0]
            parts.append(op("*", factor, mass if term.upper else minus(1, mass)))
        return op(relation, op("+", 0, *parts, self.end(rest, True)), 0)

    def end(self, tree: Node, up: bool) -> Node:
        """At least, or at most, every value on the block."""
        if not free_names(tree):
            return tree
        with balls.precision(BITS):
            end = range_over(tree, {self.name: Interval(self.low, self.high)})[up]
            return node(end if isinstance(end, fmpq) else (balls.upper if up else balls.lower)(end))

    def _tail(self, term: Term, line: HalfLine, up: bool) -> Node:
        """Under the highest law and with the lowest end, or the reverse."""
        law = term.law
        if isinstance(law, Op) and law.head == "iid_sum":  # less the least terms, it rises with n
            (n, each), least = law.args, min(exact_masses(law.args[1]))
            law = op("iid_sum", count := self.end(n, up), each)
            end = self.end(tidied(minus(line.end, op("*", least, n))), not up)
            line = line._replace(end=op("+", end, op("*", least, count)))
        elif free_names(law):
            if not (isinstance(law, Op) and (record := laws.find(law)) and record.moves):
                raise Unsupported(f"{brief(law)} is not known to move one way")
            ways = zip(law.args, record.moves, strict=True)
            law = op(law.head, *(self.end(each, up == (way > 0)) for each, way in ways))
        event = line._replace(end=self.end(line.end, not up)).event(term.variable)
        return Bind("Pr", term.variable, law, event)

    def _modelled(self, term: Term, most: bool) -> tuple[Node, Node]:
        """Bits may be added, dropped, thinned and filled in, by independent coins."""
        (first, *others), events = term.lines, []
        match term.law:
            case Op("kwise", (n, k, p)) if not free_names(k) and not (others and free_names(p)):
                up = not others and (first.side > 0) == most
            case _:
                raise Unsupported("it needs kwise with a fixed k, and a fixed p for two tails")
        added = minus(self.end(n, True), self.end(n, False))
        for line in term.lines:
            if (line.side > 0) != most:
                end = self.end(line.end, True)
            else:
                end = minus(self.end(line.end, False), added if others else 0)
            events.append(line._replace(end=tidied(end)).event(term.variable))
        event = op("or", *events) if others else events[0]
        return op("kwise", self.end(n, up), k, self.end(p, up)), event
