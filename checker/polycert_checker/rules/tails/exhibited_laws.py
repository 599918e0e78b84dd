"""The rules that exhibit one law of kwise(n, k, p)."""

from collections.abc import Callable, Mapping
from functools import partial
from itertools import pairwise

from flint import fmpq

from polycert_checker import limits
from polycert_checker.errors import Rejected, Undecided
from polycert_checker.forms.truth import holds, holds_at
from polycert_checker.kernel import Context, Fields
from polycert_checker.messages import about, brief
from polycert_checker.numbers import balls, constants
from polycert_checker.rules.tails.binomial import binomial_moments, binomial_probability, pay, total
from polycert_checker.rules.tails.events import Runs, contains, integer_runs, read_event
from polycert_checker.rules.tails.interpolant import is_symmetric
from polycert_checker.rules.tails.statement import (
    Bits,
    Statement,
    probability_in,
    read_comparison,
    read_statement,
)
from polycert_checker.rules.tails.weights import enclosed_weights, exact_weights, mass_bounds
from polycert_grammar.numerals import decimal
from polycert_grammar.tree import (
    Bind,
    Node,
    Number,
    Op,
    children,
    map_children,
    minus,
    node,
    op,
    replace,
    substitute,
    walk,
)

SHOWN_POINTS = 6


def read_points(fields: Fields, key: str, n: int) -> list[int]:
    points = fields.integers(key)
    if not points or any(left >= right for left, right in pairwise([-1, *points, n + 1])):
        raise Rejected(f"{key} must be one or more increasing integers of 0..n")
    return points


def mass(law: Mapping[int, fmpq], runs: Runs) -> fmpq:
    limits.spend(2 * len(law))
    return total([weight for point, weight in law.items() if contains(runs, point)])


def average(law: Mapping[int, fmpq], variable: str, function: Node) -> Node:
    limits.spend(5 * len(law) * sum(1 for _ in walk(function)))
    terms = (op("*", weight, substitute(function, variable, node(x))) for x, weight in law.items())
    return op("+", 0, *terms)


def with_probabilities(
    statement: Statement, value: Callable[[Node, Runs], Node], mean: Callable[[Node], Node]
) -> Node:
    """The body, with each P[...] replaced by a function of it and of its event's runs, and each
    E[f] by a function of f."""

    def visit(tree: Node) -> Node:
        if isinstance(tree, Op) and tree.head == "mean":
            return mean(tree.args[0])
        if not (isinstance(tree, Op) and tree.head == "P"):
            return map_children(tree, visit)
        event = read_event(tree.args[0], statement.variable)
        return value(tree, integer_runs(event, statement.bits.n))

    return visit(statement.body)


def require_body(
    statement: Statement,
    probability: Callable[[Runs], fmpq],
    mean: Callable[[Node], Node],
    law: str,
) -> str:
    """The body holds with each P[...] and E[...] at its value under the law so described."""
    values = {}

    def evaluate(tree: Node, runs: Runs) -> Node:
        values[brief(tree, 80)] = value = probability(runs)
        return Number(value)

    def evaluate_mean(function: Node) -> Node:
        value = constants.enclose(found := mean(function), 90)
        values[brief(op("mean", function), 80)] = balls.midpoint(value)
        return found

    is_true = holds_at(with_probabilities(statement, evaluate, evaluate_mean))
    derived = ", ".join([law, *(f"{name} is {about(value)}" for name, value in values.items())])
    if not is_true:
        raise Rejected(f"{derived}, which does not give {brief(statement.body, 200)}")
    return derived


def require_under(statement: Statement, law: Mapping[int, fmpq], name: str) -> str:
    return require_body(
        statement, partial(mass, law), partial(average, law, statement.variable), name
    )


def _require_moments(bits: Bits, points: list[int], weights: list[fmpq]) -> None:
    if len(weights) != len(points):
        raise Rejected(f"there are {len(points)} points but {len(weights)} weights")
    centre, wanted = binomial_moments(bits.n, bits.p, min(bits.k, bits.n))
    terms = weights
    for order, moment in enumerate(wanted):
        if (found := total(terms)) != moment:
            raise Rejected(
                f"moment {order} about {brief(centre)} is {about(found)}, "
                f"and the binomial's is {about(moment)}"
            )
        pay(8 * len(terms), max(term.height_bits() for term in terms), bits.n.bit_length())
        terms = [term * (point - centre) for term, point in zip(terms, points, strict=True)]


def _read_basis(bits: Bits, fields: Fields) -> list[int]:
    if len(points := read_points(fields, "points", bits.n)) != min(bits.k, bits.n) + 1:
        raise Rejected(f"without weights there must be min(k, n) + 1 points, not {len(points)}")
    return points


def read_law(bits: Bits, fields: Fields) -> dict[int, fmpq]:
    """The weight of each point of a law of the model, from `points` and perhaps `weights`."""
    if fields.has("weights"):
        points, weights = read_points(fields, "points", bits.n), fields.rationals("weights")
        _require_moments(bits, points, weights)
    else:
        points = _read_basis(bits, fields)
        weights = exact_weights(bits.n, bits.p, points, points)
    for point, weight in zip(points, weights, strict=True):
        if weight < 0:
            raise Rejected(f"the weight of {brief(point)} is {about(weight)} < 0")
    return {point: weight for point, weight in zip(points, weights, strict=True) if weight != 0}


def _require_under_enclosed(statement: Statement, points: list[int]) -> str:
    """The weights are not negative, and each side's difference has one sign over their enclosures.

    A point weighs nothing if p = 1/2 and the others are symmetric about n/2 and odd in number, as
    the polynomial that vanishes at those is odd about n/2.
    """
    (n, _, p), variable, body = statement
    weights, said = enclosed_weights(n, p, points, points), {}
    for point, weight in weights.items():
        if weight > 0:
            continue
        others = [other for other in points if other != point]
        if not (2 * p == 1 and len(others) % 2 == 1 and is_symmetric(others, n)):
            raise Rejected(f"the weight of {brief(point)} is not shown to be positive")

    def compare(left: Node, right: Node) -> int:
        runs = read_comparison(op("<=", left, right), variable).runs(n)  # so it is affine
        chance = probability_in(difference := minus(left, right))
        ends = mass_bounds(n, p, weights, runs)
        low, high = (constants.sign(replace(difference, chance, Number(end))) for end in ends)
        if low != high:
            raise Undecided(f"{balls.bits()} bits do not decide {brief(body, 200)}")
        said[chance] = f", {brief(chance, 80)} is {about(ends[0])}"
        return low

    is_true = holds(body, compare)
    derived = f"under a law on {len(points)} points{''.join(said.values())}"
    if not is_true:
        raise Rejected(f"{derived}, which does not give {brief(body, 200)}")
    return derived


def moments(claim: Node, fields: Fields, context: Context) -> str:
    """Weights >= 0 on integers of 0..n with the binomial's moments 0 to k are a law of the model.

    The body must hold under it. On min(k, n) + 1 `points`, those moments determine the `weights`,
    which are enclosed if a precision is given in `bits`.
    """
    statement = read_statement(claim, "exists")
    if fields.has("bits"):
        with balls.precision(fields.integer("bits")):
            return _require_under_enclosed(statement, _read_basis(statement.bits, fields))
    law = read_law(statement.bits, fields)
    heaviest = sorted(sorted(law, key=law.__getitem__)[-SHOWN_POINTS:])
    shown = [f"{brief(point)}: {decimal(law[point], 4)}" for point in heaviest]
    shown += [f"and {len(law) - SHOWN_POINTS} lighter points"] * (len(law) > SHOWN_POINTS)
    return require_under(statement, law, f"under the law {{{', '.join(shown)}}}")


def under_binomial(tree: Node, variable: str, bits: Bits) -> Node:
    """`tree` with each P[event] as the number P[event, S ~ binom(n, p)], and so for E[f]."""
    if isinstance(tree, Op) and tree.head in ("P", "mean"):
        head = "Pr" if tree.head == "P" else "E"
        return Bind(head, variable, op("binom", bits.n, bits.p), tree.args[0])
    return map_children(tree, lambda part: under_binomial(part, variable, bits))


def _require_enclosed(statement: Statement, precision: int, law: str) -> str:
    bits, variable, body = statement
    is_true, said = holds_at(under_binomial(body, variable, bits), max_bits=precision), [law]
    for part in dict.fromkeys(walk(body)):
        if isinstance(part, Op) and part.head in ("P", "mean"):
            value = constants.enclose(under_binomial(part, variable, bits), 90)
            said.append(f"{brief(part, 80)} is about {balls.show(value, 25)}")
    if not is_true:
        raise Rejected(f"{', '.join(said)}, which does not give {brief(body, 200)}")
    return ", ".join(said)


def binomial_law(claim: Node, fields: Fields, context: Context) -> str:
    """Binomial(n, p) is a law of the model, and the only one if k >= n, or k >= 1 and p is 0 or 1.

    The body must hold under it. The probabilities are exact, or enclosed with at most `bits` bits.
    """
    statement = read_statement(claim, "forall", "exists")
    n, _, p = statement.bits
    if isinstance(claim, Bind) and claim.head == "forall" and not statement.bits.determined:
        raise Rejected("the model has laws other than the binomial, as k < n")
    law = "under full independence"
    if fields.has("bits"):
        note = _require_enclosed(statement, fields.integer("bits"), law)
        # An enclosure takes its event to be defined, so it is spared no condition.
        for part in (x for x in walk(claim) if isinstance(x, Op) and x.head == "P"):
            alone = Bind("forall", statement.variable, children(claim)[0], op(">=", part, 0))
            context.require_defined(alone)
        return note
    mean = partial(Bind, "E", statement.variable, op("binom", n, p))
    return require_body(statement, partial(binomial_probability, n, p), mean, law)


def nonempty(claim: Node, fields: Fields, context: Context) -> str | None:
    """The binomial is a law of the model, so `exists` follows from `forall` at k = n."""
    (n, _, p), variable, body = read_statement(claim, "exists")
    independent = Op("kwise", (Number(fmpq(n)), Number(fmpq(n)), Number(p)))
    note = context.owe(Bind("forall", variable, independent, body), fields.step("by"))
    return f"under full independence, {note}" if note else None
