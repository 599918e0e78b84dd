"""Means of a function of independent draws."""

from contextlib import suppress
from operator import add

from flint import arb, fmpq

from polycert_checker import limits
from polycert_checker.enclosures import intervals
from polycert_checker.errors import Unsupported
from polycert_checker.forms import laws, sets
from polycert_checker.forms.evident import Evident
from polycert_checker.forms.scopes import Variable
from polycert_checker.forms.supports import support
from polycert_checker.messages import brief
from polycert_checker.numbers import balls, constants
from polycert_checker.numbers.patterns import Real
from polycert_checker.rules.laws import finite, named
from polycert_checker.rules.laws.growth import SUBLINEAR
from polycert_checker.rules.laws.tables import TABLE_GUARD_BITS, tables_of
from polycert_grammar.tree import INFINITY, Bind, Name, Node, Number, Op, free_names, op


def mean(body: Node, drawn: dict[str, Node]) -> Real:
    [(name, law), *others] = drawn.items()
    if others or _is_unbounded_count(law):
        with suppress(Unsupported):
            return _polynomial_mean(body, drawn)
    if not all(map(laws.is_discrete, drawn.values())):
        raise Unsupported(
            "E under a density is no plain number, unless of a polynomial in several draws"
        )
    if (spread := {name: _spread(law) for name, law in drawn.items()}) != drawn:
        mean(body, spread)  # f must be defined at the values of mass 0 too, which a sum skips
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
        box = {name: scope.values(Name(name)).range for name in drawn}
        if all(map(intervals.is_finite, bounds := range_over(body, box))):
            return found + missing * bounds.ball()
        # By Cauchy and Schwarz, a mass m adds at most sqrt(m·E[f^2]).
        square = _polynomial_mean(op("^", _majorant(body, box, drawn), 2), drawn)
        return found + balls.ball(missing * square).abs_upper().sqrt() * arb(0, 1)


def _is_unbounded_count(law: Node) -> bool:
    return laws.find(law) is not None and support(law) == op("..", 0, INFINITY)


def _spread(law: Node) -> Node:
    """A law with the same support and no mass of 0 on it, which is `law` itself if it can be."""
    match law:
        case Op(head, parameters) if (record := laws.find(law)) and record.spread:
            if not constants.sign(record.variance(*parameters)):
                return op(head, *record.spread(*parameters))
        case Op("table", entries) if not all(map(constants.sign, entries[1::2])):
            mass = fmpq(2, len(entries))
            return op("table", *(each for value in entries[::2] for each in (value, mass)))
    return law


def _majorant(tree: Node, box: dict[str, intervals.Interval], drawn: dict[str, Node]) -> Node:
    """A polynomial in the unbounded counts that is at least |tree|."""
    low, high = bounds = range_over(tree, box)
    if intervals.is_finite(low) and intervals.is_finite(high):
        return Number(balls.upper(bounds.ball().abs_upper()))
    match tree:
        case Name(name) if _is_unbounded_count(drawn[name]):
            return tree
        case Op("+" | "*" | "neg" | "abs" | "min" | "max" as head, parts):
            return op("*" if head == "*" else "+", *(_majorant(x, box, drawn) for x in parts))
        case Op("/", (top, bottom)) if free_names(top):
            return _majorant(op("*", top, op("/", 1, bottom)), box, drawn)
        case Op("^", (base, power)) if not free_names(power) and constants.sign(power) > 0:
            return op("^", op("+", 1, _majorant(base, box, drawn)), sets.ceil(power))
        case Op(head, (inner,)) if head in SUBLINEAR and intervals.is_finite(low):
            least = balls.upper(abs(balls.ball(low)))
            return op("+", op("*", 2, _majorant(inner, box, drawn)), 1 + least)
    raise Unsupported(f"the mean of {brief(tree)} is not shown to be finite")


def range_over(tree: Node, box: dict[str, intervals.Interval]) -> intervals.Interval:
    """It returns only if `tree` is defined all over the box."""
    if isinstance(tree, Name) and tree.id in box:
        return box[tree.id]
    if isinstance(tree, Bind) and tree.head == "Pr":  # no rule is spared its conditions
        return intervals.Interval(fmpq(0), fmpq(1))
    if isinstance(tree, Op) and free_names(tree):
        return intervals.apply(tree.head, [range_over(part, box) for part in tree.args])
    return intervals.point(constants.value(tree))


def _polynomial_mean(body: Node, drawn: dict[str, Node]) -> Real:
    """By independence, the mean of each term is a product of moments."""

    def moment(name: str, power: int) -> Real:
        law = drawn[name]
        if isinstance(law, Op) and (record := laws.find(law)) and record.moment:
            limits.spend(limits.cap("degree", power) ** 3 // 20)
            return constants.value(record.moment(power, *law.args))
        return constants.value(Bind("E", name, law, op("^", Name(name), power)))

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
