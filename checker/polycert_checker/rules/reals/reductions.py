"""Rules for what cells cannot reach: periods, unknown roots, parity, and sums of any length."""

from typing import NamedTuple

from flint import fmpq_poly

from polycert_checker.enclosures.taylor import Taylor
from polycert_checker.enclosures.terms import Terms
from polycert_checker.errors import Rejected, Unsupported
from polycert_checker.forms import sets
from polycert_checker.forms.piecewise import Resolver
from polycert_checker.formulas import MIRRORED, quantities
from polycert_checker.kernel import Context, Fields
from polycert_checker.numbers import balls, constants, exact
from polycert_grammar.printer import show
from polycert_grammar.tree import (
    INFINITY,
    JOINS,
    Bind,
    Name,
    Node,
    Number,
    Op,
    children,
    free_names,
    minus,
    node,
    op,
    substitute,
)


def frequencies(tree: Node, variable: str) -> list[Node]:
    """The a of each sin, cos or tan of a*x + b. The variable must stand nowhere else."""
    if variable not in free_names(tree):
        return []
    if isinstance(tree, Bind) and (indices := exact.summation_range(tree, {})) is not None:
        tree = op(
            *JOINS[tree.head], *[substitute(tree.body, tree.variable, node(j)) for j in indices]
        )
    if not isinstance(tree, Op):
        raise Rejected(f"{variable} stands outside the sin, cos or tan of a linear function")
    if tree.head in ("sin", "cos", "tan"):
        terms, [angle] = Terms(), tree.args
        if terms.read(angle, {variable: terms.variable}).is_linear_in(terms.variable):
            return [minus(*[substitute(angle, variable, node(x)) for x in (1, 0)])]
    return [found for part in children(tree) for found in frequencies(part, variable)]


def one_period(claim: Bind, period: Node) -> Bind:
    return Bind("forall", claim.variable, op("[]", 0, period), claim.body)


def periodic(claim: Node, fields: Fields, context: Context) -> None:
    """A formula with a positive `period` holds for all x if it does on [0, period]."""
    if not (isinstance(claim, Bind) and claim.head == "forall"):
        raise Unsupported("the claim must start with `forall`")
    sets.pieces(claim.domain)  # the variable must be a number
    if constants.sign(period := fields.expression("period")) <= 0:
        raise Rejected("the period must be positive")
    for frequency in frequencies(claim.body, claim.variable):
        turns = op("/", op("*", frequency, period), op("*", 2, op("pi")))
        if constants.sign(minus(turns, constants.floor(turns))) != 0:
            raise Rejected("an angle does not make whole turns in the period")
    context.owe(one_period(claim, period), fields.step("by"))


def crossing(claim: Node, fields: Fields, context: Context) -> str:
    """exists x: f == g, as f - g is continuous on [low, high] and changes sign there."""
    match claim:
        case Bind("exists", variable, domain, Op("==", sides)):
            ends = fields.rational("low"), fields.rational("high")
        case _:
            raise Unsupported("the claim must be `exists x in SET: f(x) == g(x)`")
    intervals = [piece for piece in sets.pieces(domain) if not piece.integers]
    if not any(all(piece.contains(Number(end)) for end in ends) for piece in intervals):
        raise Rejected("low and high must lie in one interval of the set")
    first, second = (constants.sign(minus(*sides), {variable: end}) for end in ends)
    if first * second >= 0 or ends[0] >= ends[1]:
        raise Rejected("the difference of the sides must change sign from low up to high")
    with balls.precision(128, 4):
        cell = Taylor(terms := Terms(), *ends)
        gap = terms.read(minus(*sides), {variable: terms.variable})
        if not cell.is_analytic(Resolver(terms, cell.signs, ends[0]).resolved(gap)):
            raise Rejected("the sides are not shown to be continuous from low to high")
    return f"between {variable} = {show(Number(ends[0]))} and {show(Number(ends[1]))}"


def _integer_range(claim: Node) -> tuple[Bind, int, int | None]:
    match claim:
        case Bind("forall", _, Op("..", (low, high)), _):
            last = None if high == INFINITY else int(constants.floor(high))
            return claim, int(sets.ceil(low)), last
    raise Unsupported("the claim must be `forall n in a..b`")


def _for_integers(variable: str, first: int, last: int | None, body: Node) -> Bind:
    return Bind("forall", variable, op("..", first, INFINITY if last is None else last), body)


def _at_integers(tree: Node, variable: str) -> Node:
    """Equal at every integer, but with the plain cases of floor, ceil and (-1)^n worked out."""
    if not isinstance(tree, Op):
        return tree
    tree = Op(tree.head, tuple([_at_integers(part, variable) for part in tree.args]))
    is_sign = tree.head == "^" and exact.rational(tree.args[0]) == -1
    if is_sign or tree.head in ("floor", "ceil"):
        poly = exact.polynomial(tree.args[-1], variable)
        if poly is not None and ((poly - poly[0]) / (1 + is_sign)).denom() == 1:
            at_zero = op(tree.head, *tree.args[:-1], poly[0])
            return at_zero if is_sign else op("+", minus(tree.args[0], poly[0]), at_zero)
    return tree


def residue_class(claim: Node, modulus: int, residue: int) -> Bind:
    """The claim about n = modulus*k + residue, as one about k."""
    claim, first, last = _integer_range(claim)
    index = op("+", op("*", modulus, Name(claim.variable)), residue)
    body = _at_integers(substitute(claim.body, claim.variable, index), claim.variable)
    last = None if last is None else (last - residue) // modulus
    return _for_integers(claim.variable, -((residue - first) // modulus), last, body)


def residues(claim: Node, fields: Fields, context: Context) -> None:
    """A claim about integers holds if it does on each class modulo the number of `parts`."""
    if not (steps := fields.steps("parts")):
        raise Rejected("there must be a part for each residue")
    for residue, step in enumerate(steps):
        context.owe(residue_class(claim, len(steps), residue), step)


class PartialSums(NamedTuple):
    """forall n in first..last: sum(t(j), j in a..n + k) RELATION other, where t is free of n."""

    variable: str
    first: int
    last: int | None
    total: Bind
    relation: str
    other: Node
    shift: int

    def term(self) -> Node:
        """What the sum gains on the way from n - 1 to n."""
        index = op("+", Name(self.variable), self.shift)
        return substitute(self.total.body, self.total.variable, index)

    def claims(self, start: int, bound: Node) -> dict[str, Node]:
        def over(low: int, high: int | None, relation: str, *sides: Node) -> Bind:
            return _for_integers(self.variable, low, high, op(relation, *sides))

        weak = self.relation[0] + "="
        gain = minus(bound, substitute(bound, self.variable, minus(Name(self.variable), 1)))
        # Alone on a side, a quantity could be infinite.
        term = op("+", 0, self.term()) if quantities(self.total.body) else self.term()
        return {
            "before": over(self.first, start, self.relation, self.total, self.other),
            "base": substitute(op(weak, self.total, bound), self.variable, node(start)),
            "step": over(start + 1, self.last, weak, term, gain),
            "finish": over(max(self.first, start + 1), self.last, self.relation, bound, self.other),
        }


def _addends(side: Node) -> list[Node]:
    is_sum = isinstance(side, Op) and side.head == "+"
    return [found for part in children(side) for found in _addends(part)] if is_sum else [side]


def read_partial_sums(claim: Node) -> PartialSums:
    claim, first, last = _integer_range(claim)
    if not (isinstance(claim.body, Op) and claim.body.head in MIRRORED.keys() - {"!="}):
        raise Unsupported("the claim must have one relation, which is not !=")
    variable, relation, (left, right) = claim.variable, claim.body.head, claim.body.args
    for head, side, other in ((relation, left, right), (MIRRORED[relation], right, left)):
        parts = _addends(side)
        for place, total in enumerate(parts):
            match total:
                case Bind("sum", index, Op("..", (start, end)), body) if (
                    variable not in free_names(start) | (free_names(body) - {index})
                    and (line := exact.polynomial(end, variable)) is not None
                    and line == fmpq_poly([line[0].floor(), 1])
                ):
                    for rest in parts[:place] + parts[place + 1 :]:
                        other = minus(other, rest)
                    return PartialSums(variable, first, last, total, head, other, int(line[0]))
    raise Unsupported("one side must add a sum up to n + k, whose terms do not depend on n")


def telescope(claim: Node, fields: Fields, context: Context) -> None:
    """A sum that is at most `bound` at n = `start`, and gains no more than it, stays so.

    Likewise for at least, and equal.
    """
    sums = read_partial_sums(claim)
    start, bound = fields.integer("start"), fields.expression("bound", sums.variable)
    if constants.sign(minus(start + 1 + sums.shift, children(sums.total.domain)[0])) < 0:
        raise Rejected("the sum must gain a term at each n after start")
    for key, owed in sums.claims(start, bound).items():
        context.owe(owed, fields.step(key))
