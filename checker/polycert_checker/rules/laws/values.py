"""P[event, draws] and E[f, draws] as numbers: exact where that is cheap, and else in a ball."""

from functools import reduce
from math import prod

from flint import fmpq

from polycert_checker import limits
from polycert_checker.errors import Unsupported
from polycert_checker.forms import laws
from polycert_checker.forms.affine import affine
from polycert_checker.messages import brief
from polycert_checker.numbers import balls, constants
from polycert_checker.numbers.exact import Values
from polycert_checker.numbers.patterns import Real
from polycert_checker.rules.laws import cuts, finite, named
from polycert_checker.rules.laws.means import mean
from polycert_checker.rules.laws.tables import TABLE_GUARD_BITS, table_of, tables_of
from polycert_grammar.tree import (
    Bind,
    Name,
    Node,
    Number,
    Op,
    children,
    draws,
    free_names,
    minus,
    op,
    replace,
    substitute,
    unshadowed,
    walk,
)

SUMS_OF_DENSITIES = (
    "several draws with a density may only stand in one sum: of multiples of normals, or of chi2s"
)


def _closed(tree: Node, values: Values) -> Node:
    for name in free_names(tree) & values.keys():
        tree = substitute(tree, name, Number(values[name]))
    return tree


def value(tree: Bind, values: Values) -> Real:
    if names := free_names(closed := _closed(tree, values)):
        raise Unsupported(f"a number is needed here, and {min(names)} is a variable")
    # A parameter of a law may bind the draw's own name, and a rule may move it into the event.
    return limits.recall(_value, unshadowed(closed), balls.bits())


def _value(tree: Bind, _: int) -> Real:
    """The second argument is the working precision, on which the result depends."""
    drawn, body = draws(tree)
    for law in drawn.values():
        laws.require_meaningful(law)
    found = _probability(cuts.plain(body), drawn) if tree.head == "Pr" else mean(body, drawn)
    return found if isinstance(found, fmpq) else balls.finite(found, brief(tree))


def _probability(event: Node, drawn: dict[str, Node]) -> Real:
    """A draw with a density is taken last, at each joint outcome of the discrete ones."""
    used = {name: law for name, law in drawn.items() if name in free_names(event)}
    if isinstance(event, Op) and len(used) > 1 and finite.is_disjoint(event, "and", "or"):
        parts = [_probability(part, used) for part in event.args]
        return (
            prod(parts, start=fmpq(1))
            if event.head == "and"
            else reduce(lambda p, q: p + q - p * q, parts)
        )
    event, drawn = _with_one_density(event, used)
    if len(drawn) == 1:
        [(name, law)] = drawn.items()
        if isinstance(law, Op) and law.head == "iid_sum" and (coins := _as_binomial(law, name)):
            return _probability(substitute(event, name, coins[0]), {name: coins[1]})
        if isinstance(law, Op) and laws.find(law):
            try:
                return named.probability(event, name, law)
            except Unsupported:
                if not laws.is_discrete(law):
                    raise
    discrete = {name: law for name, law in drawn.items() if laws.is_discrete(law)}
    rest = {name: law for name, law in drawn.items() if name not in discrete}
    if rest and not discrete:
        raise Unsupported("an event is about numbers, and cannot draw a vector")
    with balls.precision(balls.bits() + TABLE_GUARD_BITS):
        tables = tables_of(discrete)
        joint = finite.outcomes(event := finite.merged(event, tables), tables)
        chances = (_probability(_closed(event, row), rest) for row in joint.rows())
        found, missing = joint.mean(chances if rest else joint.column(event))
        return found + balls.between(0, missing) if missing != 0 else found


def _as_binomial(law: Op, name: str) -> tuple[Node, Node] | None:
    """A sum of draws with two values, as a function of how many are the second, and that law."""
    n, term = law.args[0], table_of(law.args[1])
    if len(term.weights) != 2 or sum(term.weights.values()) != term.total:
        return None
    (first, second), (_, weight) = term.values(), term.weights.values()
    total = op("+", op("*", n, first), op("*", second - first, Name(name)))
    return total, op("binom", n, fmpq(weight, term.total))


def _with_one_density(event: Node, drawn: dict[str, Node]) -> tuple[Node, dict[str, Node]]:
    """A sum of multiples of normals is a multiple of one, and a sum of chi2s is a chi2."""
    dense = {name: law for name, law in drawn.items() if not laws.is_discrete(law)}
    if len(dense) < 2:
        return event, drawn
    one, others = Name(min(dense)), {name: law for name, law in drawn.items() if name not in dense}
    *_, total = (part for part in walk(event) if dense.keys() <= free_names(part) <= drawn.keys())
    offset, slopes = total, []
    for name in dense:
        slope, offset = affine(offset, Name(name), name, SUMS_OF_DENSITIES)
        if dense.keys() & free_names(slope):
            raise Unsupported(SUMS_OF_DENSITIES)
        slopes.append(slope)
    head, *unlike = {law.head if isinstance(law, Op) else "" for law in dense.values()}
    record, law = laws.LAWS.get(head), dense[one.id]
    if unlike or record is None or dense.keys() & free_names(replace(event, total, offset)):
        raise Unsupported(SUMS_OF_DENSITIES)
    if record.is_stable:
        slopes = [op("sqrt", op("+", *(op("*", s, s) for s in slopes)))]
    elif record.is_additive and not any(constants.sign(minus(s, slopes[0])) for s in slopes):
        law = op(head, op("+", *(children(each)[0] for each in dense.values())))
    else:
        raise Unsupported(SUMS_OF_DENSITIES)
    return replace(event, total, op("+", op("*", slopes[0], one), offset)), others | {one.id: law}
