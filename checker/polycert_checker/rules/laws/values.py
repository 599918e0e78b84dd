"""P[event, draws] and E[f, draws] as numbers: exact where that is cheap, and else in a ball."""

from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache
from operator import add
from typing import Any, TypeVar, cast

from flint import fmpq

from polycert_checker import limits
from polycert_checker.enclosures import intervals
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
    children,
    draws,
    free_names,
    minus,
    op,
    replace,
    substitute,
    walk,
)

Tree = TypeVar("Tree", bound=Node)
Result = TypeVar("Result")
TABLE_GUARD_BITS = 16
SUMS_OF_DENSITIES = (
    "several draws with a density may only stand in one sum: of multiples of normals, or of chi2s"
)


@lru_cache(maxsize=128)
def _measured(function: Callable[[Node], object], tree: Node, *settings: object) -> tuple[Any, int]:
    before = limits.spent()
    return function(tree), limits.spent() - before


def _remembered(function: Callable[[Tree], Result]) -> Callable[[Tree], Result]:
    """A repeated call is charged in full, so that no verdict depends on the claims before it."""

    def charged(tree: Tree) -> Result:
        before = limits.spent()
        result, work = _measured(function, tree, balls.bits(), limits.current())
        limits.spend(before + work - limits.spent())
        return cast(Result, result)

    return charged


def _closed(tree: Node, values: Values) -> Node:
    for name in free_names(tree) & values.keys():
        tree = substitute(tree, name, Number(values[name]))
    return tree


def value(tree: Bind, values: Values) -> Real:
    if names := free_names(closed := _closed(tree, values)):
        raise Unsupported(f"a number is needed here, and {min(names)} is a variable")
    return _value(cast(Bind, closed))


@_remembered
def _value(tree: Bind) -> Real:
    drawn, body = draws(tree)
    for law in drawn.values():
        laws.require_meaningful(law)
    found = _probability(cuts.plain(body), drawn) if tree.head == "Pr" else _mean(body, drawn)
    return found if isinstance(found, fmpq) else balls.finite(found, brief(tree))


def tables_of(drawn: dict[str, Node]) -> dict[str, Table]:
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
            return finite.law_of(body, tables_of(drawn))
        case Op(head, parameters) if laws.is_discrete(law):
            bits, variance = balls.bits(), laws.LAWS[head].variance(*parameters)
            finite.reserve(2 * (bits * constants.floor(variance)).isqrt(), bits)
            with balls.precision(bits + named.guard_bits(law)):
                return finite.tabulated(list(named.likely_values(law, bits)))
    raise Unsupported(f"expected a finite law, not {brief(law)}")


def _probability(event: Node, drawn: dict[str, Node]) -> Real:
    """A draw with a density is taken last, at each joint outcome of the discrete ones."""
    used = {name: law for name, law in drawn.items() if name in free_names(event)}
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
    n, term = law.args[0], _table(law.args[1])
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
    heads = {law.head if isinstance(law, Op) else "" for law in dense.values()}
    if dense.keys() & free_names(replace(event, total, offset)):
        raise Unsupported(SUMS_OF_DENSITIES)
    if heads == {"normal"}:
        slopes, law = [op("sqrt", op("+", *(op("*", s, s) for s in slopes)))], op("normal")
    elif heads == {"chi2"} and not any(constants.sign(minus(s, slopes[0])) for s in slopes):
        law = op("chi2", op("+", *(children(each)[0] for each in dense.values())))
    else:
        raise Unsupported(SUMS_OF_DENSITIES)
    return replace(event, total, op("+", op("*", slopes[0], one), offset)), others | {one.id: law}


def _mean(body: Node, drawn: dict[str, Node]) -> Real:
    [(name, law), *others] = drawn.items()
    if others or (isinstance(law, Op) and law.head == "poisson"):
        with suppress(Unsupported):
            return _polynomial_mean(body, drawn)
    if not all(map(laws.is_discrete, drawn.values())):
        raise Unsupported(
            "E under a density is no plain number, unless of a polynomial in several draws"
        )
    if not others and isinstance(law, Op) and laws.find(law):
        with suppress(Unsupported):
            return named.mean(body, name, law)
    with balls.precision(balls.bits() + TABLE_GUARD_BITS):
        tables = tables_of(drawn)
        joint = finite.outcomes(short := finite.merged(body, tables), tables)
        found, missing = joint.mean(joint.column(short))
        if missing == 0:
            return found
        scope = Evident(tuple(Variable(name, support(law)) for name, law in drawn.items()))
        bounds = _range(body, {name: scope.values(Name(name)).range for name in drawn})
        if not all(map(intervals.is_finite, bounds)):
            raise Unsupported(f"the mean of {brief(body)} is not shown to be finite")
        return found + missing * bounds.ball()


def _range(tree: Node, box: dict[str, intervals.Interval]) -> intervals.Interval:
    """It returns only if `tree` is defined all over the box."""
    if isinstance(tree, Name):
        return box[tree.id]
    if isinstance(tree, Op) and free_names(tree):
        return intervals.apply(tree.head, [_range(part, box) for part in tree.args])
    return intervals.point(constants.value(tree))


def _polynomial_mean(body: Node, drawn: dict[str, Node]) -> Real:
    """By independence, the mean of each term is a product of moments."""

    def moment(name: str, power: int) -> Real:
        law = drawn[name]
        if isinstance(law, Op) and (record := laws.find(law)) and record.moment:
            limits.spend(limits.cap("degree", power) ** 2)
            return constants.value(record.moment(power, *law.args))
        return _value(Bind("E", name, law, op("^", Name(name), power)))

    terms = (
        constants.apply("*", [coefficient, *map(moment, drawn, powers)])
        for powers, coefficient in _expanded(body, list(drawn)).items()
    )
    return constants.apply("+", [fmpq(0), *terms])


def _expanded(tree: Node, names: list[str]) -> dict[tuple[int, ...], Real]:
    """The coefficient of each list of powers."""
    match tree:
        case _ if not free_names(tree):
            return {(0,) * len(names): constants.value(tree)}
        case Name(name):
            return {tuple(int(each == name) for each in names): fmpq(1)}
        case Op("neg", (inner,)):
            return _expanded(op("*", -1, inner), names)
        case Op("/", (top, bottom)) if not free_names(bottom):
            return _expanded(op("*", top, op("/", 1, bottom)), names)
        case Op("^", (base, power)) if not free_names(power):
            times = limits.cap("degree", constants.whole_number(power, "a power", 1))
            return _expanded(op("*", *[base] * times), names)
        case Op("+" | "*" as head, (first, *rest)):
            found = _expanded(first, names)
            for other in (_expanded(part, names) for part in rest):
                terms = [*found.items(), *other.items()]
                if head == "*":
                    limits.spend(5 * len(found) * len(other))
                    terms = [
                        (tuple(map(add, p, q)), constants.apply("*", [a, b]))
                        for p, a in found.items()
                        for q, b in other.items()
                    ]
                found = {}
                for powers, coefficient in terms:
                    found[powers] = found.get(powers, 0) + coefficient
            return found
    raise Unsupported(f"{brief(tree)} is no polynomial")
