"""P[event, draws] and E[f, draws] as numbers: exact where that is cheap, and else in a ball."""

from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache, reduce
from typing import TypeVar

from flint import fmpq

from polycert_checker import limits
from polycert_checker.errors import Unsupported
from polycert_checker.forms import laws
from polycert_checker.forms.affine import affine
from polycert_checker.forms.evident import Evident
from polycert_checker.forms.scopes import Variable
from polycert_checker.forms.supports import support
from polycert_checker.messages import brief
from polycert_checker.numbers import balls, constants
from polycert_checker.numbers.exact import Values
from polycert_checker.rules.laws import cuts, finite, named
from polycert_checker.rules.laws.finite import Table
from polycert_checker.rules.laws.log_concave import Real
from polycert_grammar.tree import (
    Bind,
    Name,
    Node,
    Number,
    Op,
    draws,
    free_names,
    minus,
    op,
    replace,
    substitute,
    walk,
)

Result = TypeVar("Result")
TABLE_GUARD_BITS = 16
SUMS_OF_DENSITIES = (
    "several draws with a density may only stand in one sum: of multiples of normals, or of chi2s"
)


def _remembered(function: Callable[[Node], Result]) -> Callable[[Node], Result]:
    """A repeated call is charged in full, so that no verdict depends on the claims before it."""

    @lru_cache(maxsize=64)
    def measured(tree: Node, bits: int, allowed: limits.Limits) -> tuple[Result, int]:
        before = limits.spent()
        return function(tree), limits.spent() - before

    def charged(tree: Node) -> Result:
        before = limits.spent()
        result, work = measured(tree, balls.bits(), limits.current())
        limits.spend(before + work - limits.spent())
        return result

    return charged


def _closed(tree: Node, values: Values) -> Node:
    for name in free_names(tree) & values.keys():
        tree = substitute(tree, name, Number(values[name]))
    return tree


def value(tree: Bind, values: Values) -> Real:
    if names := free_names(closed := _closed(tree, values)):
        raise Unsupported(f"a number is needed here, and {min(names)} is a variable")
    return _value(closed)


@_remembered
def _value(tree: Node) -> Real:
    assert isinstance(tree, Bind)
    drawn, body = draws(tree)
    for law in drawn.values():
        laws.require_meaningful(law)
    found = _probability(cuts.plain(body), drawn) if tree.head == "Pr" else _mean(body, drawn)
    return found if isinstance(found, fmpq) else balls.finite(found, brief(tree))


def _tables(drawn: dict[str, Node]) -> dict[str, Table]:
    return {name: _table(law) for name, law in drawn.items()}


@_remembered
def _table(law: Node) -> Table:
    laws.require_meaningful(law)
    match law:
        case Op("table", entries):
            values, masses = map(named.rational, entries[::2]), map(constants.value, entries[1::2])
            return finite.tabulated(zip(values, masses, strict=True))
        case Op("uniform", ends):
            first, last = map(constants.floor, ends)
            finite.reserve(size := int(last - first) + 1)
            return Table(dict.fromkeys(range(first, last + 1), 1), 1, size)
        case Op("iid_sum", (n, term)):
            count = constants.whole_number(n, "n", 0)
            with balls.precision(balls.bits() + count.bit_length()):
                return finite.repeated(_table(term), count)
        case Bind("law"):
            drawn, body = draws(law)
            return finite.law_of(body, _tables(drawn))
        case Op(head, parameters) if laws.is_discrete(law):
            bits, variance = balls.bits(), laws.LAWS[head].variance(*parameters)
            finite.reserve(2 * (bits * constants.floor(variance)).isqrt(), bits)
            with balls.precision(bits + named.guard_bits(law)):
                return finite.tabulated(list(named.likely_values(law, bits)))
    raise Unsupported(f"expected a finite law, not {brief(law)}")


def _probability(event: Node, drawn: dict[str, Node]) -> Real:
    """A draw with a density is taken last, at each joint outcome of the discrete ones."""
    event, drawn = _with_one_density(event, drawn)
    if len(drawn) == 1:
        [(name, law)] = drawn.items()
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
        tables = _tables(discrete)
        joint = finite.outcomes(event := finite.merged(event, tables), tables)
        chances = (_probability(_closed(event, row), rest) for row in joint.rows())
        found, missing = joint.mean(chances if rest else joint.column(event))
        return found + balls.between(0, missing) if missing else found


def _with_one_density(event: Node, drawn: dict[str, Node]) -> tuple[Node, dict[str, Node]]:
    """A sum of multiples of normals is a multiple of one, and a sum of chi2s is a chi2."""
    dense = {name: law for name, law in drawn.items() if not laws.is_discrete(law)}
    if len(dense) < 2:
        return event, drawn
    one, others = Name(min(dense)), {name: law for name, law in drawn.items() if name not in dense}
    holding = [part for part in walk(event) if dense.keys() <= free_names(part) <= drawn.keys()]
    offset, slopes = holding[-1] if holding else event, []
    for name in dense:
        slope, offset = affine(offset, Name(name), name, SUMS_OF_DENSITIES)
        slopes.append(slope)
    heads = {law.head if isinstance(law, Op) else "" for law in dense.values()}
    if holding and dense.keys().isdisjoint(free_names(op("+", replace(event, holding[-1], offset), *slopes))):
        if heads == {"normal"}:
            scale = op("sqrt", op("+", *(op("*", slope, slope) for slope in slopes)))
            law = op("normal")
        elif heads == {"chi2"} and not any(constants.sign(minus(s, slopes[0])) for s in slopes):
            scale = slopes[0]
            law = op("chi2", op("+", *(children(each)[0] for each in dense.values())))
        else:
            raise Unsupported(SUMS_OF_DENSITIES)
        return replace(event, holding[-1], op("+", op("*", scale, one), offset)), others | {one.id: law}
    raise Unsupported(SUMS_OF_DENSITIES)


def _mean(body: Node, drawn: dict[str, Node]) -> Real:
    if not all(map(laws.is_discrete, drawn.values())):
        raise Unsupported("E is not a plain number under a law with a density")
    if len(drawn) == 1:
        [(name, law)] = drawn.items()
        if isinstance(law, Op) and laws.find(law):
            with suppress(Unsupported):
                return named.mean(body, name, law)
    with balls.precision(balls.bits() + TABLE_GUARD_BITS):
        tables = _tables(drawn)
        joint = finite.outcomes(short := finite.merged(body, tables), tables)
        found, missing = joint.mean(joint.column(short))
        if not missing:
            return found
        scope = tuple(Variable(name, support(law)) for name, law in drawn.items())
        ...
