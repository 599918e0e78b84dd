"""Which way a claim moves as its hole grows, by the claim's form.

Every tree has a trend: the set of ways, 1 and -1, in which it may move between two values of the
hole at which it is defined. A number rises, a formula becomes true, a set gains members, and the
variable of a law rises under some coupling. The empty set is a constant, and both ways is unknown.

A new form needs a case in `_trend`, and a new model a row of `_LAWS`. What is missing is unknown.
"""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import reduce
from typing import NamedTuple, TypeAlias

from polycert import search
from polycert.side_conditions import completed
from polycert_checker import limits
from polycert_checker.errors import LimitReached, Rejected
from polycert_checker.forms import laws
from polycert_checker.formulas import normal_form
from polycert_checker.numbers import constants, exact, patterns
from polycert_checker.numbers.functions import EVERYWHERE, TABLE
from polycert_grammar.tree import (
    HOLE,
    INFINITY,
    INTERVALS,
    MINUS_INFINITY,
    REALS,
    Bind,
    Name,
    Node,
    Number,
    Op,
    bound_names,
    children,
    free_names,
    fresh_name,
    minus,
    op,
    replace,
    substitute,
    unshadowed,
)

# The ways in which a thing may move or, of a number, the signs other than 0 that it may have.
Signs: TypeAlias = frozenset[int]
NONE, UP, DOWN, BOTH = frozenset[int](), frozenset({1}), frozenset({-1}), frozenset({1, -1})
SIDE_WORK = 300_000  # for each small proof of a sign


class _Law(NamedTuple):
    """For each argument as it grows: how the set of laws moves, and how their variable does."""

    members: tuple[Signs, ...]
    variable: tuple[Signs, ...]


# A sum rises with n as a term is added, and with p or the mean as each term is moved towards 1.
_LAWS = {
    "kwise": _Law((NONE, DOWN, NONE), (UP, NONE, UP)),
    "kwise_biased": _Law((NONE, DOWN, BOTH, UP), (UP, NONE, BOTH, NONE)),
    "kwise_bounded": _Law((UP, DOWN, NONE), (NONE, NONE, UP)),
    "weighted_signs": _Law((DOWN,), (NONE,)),
} | {
    name: _Law((NONE,) * len(law.moves), tuple(frozenset({way}) for way in law.moves))
    for name, law in laws.LAWS.items()
    if law.moves
}
_SUMS_OF_BITS = ("kwise", "kwise_biased")
_NEVER_NEGATIVE = ("P", "abs", "norm", "pi", "e", "kwise_bounded", *_SUMS_OF_BITS)


class _Variable(NamedTuple):
    domain: Node
    trend: Signs


Scope: TypeAlias = Mapping[str, _Variable]


def trend(claim: Node, values: Node = REALS) -> Signs:
    """As the hole grows through this set: UP if the claim can only become true, DOWN if false."""
    name = fresh_name("hole", set(bound_names(claim)))
    claim = unshadowed(replace(normal_form(claim), HOLE, Name(name)))
    return _trend(claim, {name: _Variable(values, UP)})


def _times(*factors: Signs) -> Signs:
    return reduce(lambda left, right: frozenset(a * b for a in left for b in right), factors, UP)


def _any_of(parts: Iterable[Signs]) -> Signs:
    return NONE.union(*parts)


def _trend(tree: Node, scope: Scope) -> Signs:
    if not any(scope[name].trend for name in free_names(tree)):
        return NONE

    def of(part: Node, *factors: Node) -> Signs:
        """The trend of a part times factors that stand still."""
        moves = _trend(part, scope)
        return moves and _times(moves, *(_sign(factor, scope) for factor in factors))

    def against(part: Node, *factors: Node) -> Signs:
        return _times(DOWN, of(part, *factors))

    match tree:
        case Name(name):
            return scope[name].trend
        case Bind():
            return _bound_trend(tree, scope)
        case Op("+" | "min" | "max" | "and" | "or" | "meets" | "union" | "P" | "poly", parts):
            return _any_of(map(of, parts))
        case Op("mean", (inner,)):
            return of(inner)
        case Op("neg" | "not", (inner,)):
            return against(inner)
        case Op("implies" | "<=" | "<", (less, more)) | Op(">=" | ">", (more, less)):
            return against(less) | of(more)
        case Op(head, (low, high)) if head in (*INTERVALS, ".."):
            return against(low) | of(high)
        case Op("in", (member, members)) if not of(member):
            return of(members)
        case Op("in", (member, Op(head, (low, high)))) if head in (*INTERVALS, ".."):
            if head != ".." or _is_whole(member, scope):
                ends = [op(">=", member, low)] * (low != MINUS_INFINITY)
                return _any_of(map(of, ends + [op("<=", member, high)] * (high != INFINITY)))
        case Op("*", parts):
            return _any_of(of(part, *parts[:k], *parts[k + 1 :]) for k, part in enumerate(parts))
        case Op("/", (top, bottom)):
            # A divisor that changes its sign passes a pole.
            return of(top, bottom) | against(bottom, top, bottom, bottom)
        case Op("abs", (inner,)):
            return of(inner, inner)
        case Op("^", (base, power)):
            return _power_trend(base, power, scope)
        case Op("factorial", (count,)) if _is_whole(count, scope):
            return of(count)
        case Op("binomial", (n, k)) if not of(k) and all(_is_whole(x, scope) for x in (n, k)):
            return of(n)
        case Op(head, (inner,)) if head in TABLE:
            return _times(of(inner), _slope(head, inner, scope))
    return BOTH


def _bound_trend(tree: Bind, scope: Scope) -> Signs:
    if isinstance(tree.domain, Op) and tree.domain.head in _LAWS:
        trends = [_trend(argument, scope) for argument in tree.domain.args]
        members, moves = (_any_of(map(_times, trends, row)) for row in _LAWS[tree.domain.head])
    elif search.has_head(tree.domain, "iid_sum"):  # one more term, of the sign of its law
        count, term = children(tree.domain)
        members = _times(_trend(term, scope), BOTH)
        moves = _times(_trend(count, scope), _sign_by_form(term, scope))
    else:
        members, moves = _trend(tree.domain, scope), NONE
    inner = {**scope, tree.variable: _Variable(tree.domain, moves)}
    if tree.head in ("sum", "integral"):
        members = members and _times(members, _sign(tree.body, inner))
    elif tree.head == "prod":  # a further factor moves it as that factor's logarithm does
        if _sign(tree.body, inner) != UP:
            return BOTH if members | _trend(tree.body, inner) else NONE
        members = members and _times(members, _sign(minus(tree.body, 1), inner))
    elif tree.head not in ("exists", "sup"):
        members = _times(members, DOWN if tree.head == "forall" else BOTH)
    return members | _trend(tree.body, inner)


def _power_trend(base: Node, power: Node, scope: Scope) -> Signs:
    by_base, by_power, whole = _trend(base, scope), _trend(power, scope), _integer(power)
    if whole is not None and whole < 0:
        return _trend(op("/", 1, op("^", base, -whole)), scope)
    if whole is not None:
        return by_base if whole % 2 else _times(by_base, _sign(base, scope))
    if not _has_no_negative_base(base, power, scope):
        return BOTH
    by_base = by_base and _times(by_base, _sign(power, scope))
    return by_base | (by_power and _times(by_power, _sign(minus(base, 1), scope)))


def _has_no_negative_base(base: Node, power: Node, scope: Scope) -> bool:
    """A negative base has only whole powers."""
    with suppress(Rejected):
        if not free_names(power) and constants.sign(minus(power, constants.floor(power))) != 0:
            return True
    return _sign(base, scope) <= UP


def _slope(head: str, argument: Node, scope: Scope) -> Signs:
    """Which way a function moves over the values that its argument takes."""
    function = TABLE[head]
    if function.direction and function.monotone_where:
        condition = substitute(patterns.formula(function.monotone_where), "u", argument)
        return frozenset({function.direction}) if _always(condition, scope) else BOTH
    if function.direction:
        return frozenset({function.direction})
    if function.domain != EVERYWHERE or not function.derivatives:
        return BOTH
    # Only a sign of the argument tells where it may be between two values, as it can jump.
    side = {UP: op("[)", 0, INFINITY), DOWN: op("(]", MINUS_INFINITY, 0)}
    between = side.get(_sign(argument, scope), REALS)
    return _sign(patterns.expression(function.derivatives[0]), {"u": _Variable(between, NONE)})


def _integer(tree: Node) -> int | None:
    with suppress(Rejected):
        if not free_names(tree) and (value := exact.rational(tree)) is not None and value.q == 1:
            return int(value.p)
    return None


def _members(domain: Node) -> Node:
    """A named law's support. Anything else stands for itself."""
    law = laws.find(domain)
    return domain if law is None else law.support(*children(domain))


def _is_whole(tree: Node, scope: Scope) -> bool:
    match tree:
        case Name(name):
            return search.has_head(_members(scope[name].domain), "..", *_SUMS_OF_BITS)
        case Op("+" | "*" | "neg", parts):
            return all(_is_whole(part, scope) for part in parts)
    return search.has_head(tree, "floor", "ceil") or _integer(tree) is not None


def _sign(tree: Node, scope: Scope) -> Signs:
    """The signs that a number may have where it is defined, at any value of the hole."""
    if (signs := _sign_by_form(tree, scope)) != BOTH:
        return signs
    if _always(op(">=", tree, 0), scope):
        return UP
    return DOWN if _always(op("<=", tree, 0), scope) else BOTH


def _sign_by_form(tree: Node, scope: Scope) -> Signs:
    """Of a set or a law, the signs of its members."""
    match tree := _members(tree):
        case Number(value):
            return UP if value > 0 else DOWN if value < 0 else NONE
        case Name(name):
            return _sign_by_form(scope[name].domain, scope)
        case Bind("sum" | "integral" | "sup" | "E" | "law", variable, domain, body):
            return _sign(body, {**scope, variable: _Variable(domain, NONE)})
        case Bind("Pr"):
            return UP
        case Op("mean", (inner,)):
            return _sign(inner, scope)
        case Op("table", entries):
            return _any_of(_sign_by_form(value, scope) for value in entries[::2])
        case Op("iid_sum", (_, term)):
            return _sign_by_form(term, scope)
        case Op(head) if head in _NEVER_NEGATIVE or tree == INFINITY:
            return UP
        case Op(head, (low, high)) if head in (*INTERVALS, ".."):
            return (_sign_by_form(low, scope) & DOWN) | (_sign_by_form(high, scope) & UP)
        case Op("min" | "max" as head, parts):
            signs = [_sign_by_form(part, scope) for part in parts]
            return BOTH.intersection(*signs) | (_any_of(signs) & (UP if head == "max" else DOWN))
        case Op("+" | "union", parts):
            return _any_of(_sign_by_form(part, scope) for part in parts)
        case Op("neg", (inner,)):
            return _times(DOWN, _sign_by_form(inner, scope))
        case Op("*" | "/", parts):
            return _times(*(_sign(part, scope) for part in parts))
        case Op("^", (base, power)) if (whole := _integer(power)) is not None:
            return _sign_by_form(base, scope) if whole % 2 else UP
        case Op("^", (base, power)) if _has_no_negative_base(base, power, scope):
            return UP
        case Op("factorial" | "binomial", parts) if all(_is_whole(x, scope) for x in parts):
            return UP
        case Op(head) if head in TABLE and TABLE[head].range[0] == 0:
            return UP
    return BOTH


def _always(formula: Node, scope: Scope) -> bool:
    """Whether a quick proof shows the formula at all values of its variables."""
    for name in reversed(list(scope)):
        if name in free_names(formula):
            formula = Bind("forall", name, scope[name].domain, formula)
    return attempt(formula) is not None


def attempt(claim: Node, work: int = SIDE_WORK) -> search.Finding | None:
    """A proof of the claim, if little work finds one."""
    allowed = limits.current()
    quick = allowed._replace(work=min(allowed.work, work))
    with suppress(search.Unproved, Rejected, LimitReached), limits.metered(quick):
        if (finding := search.settle(claim)).holds:
            completed(claim, finding.step)  # "sharp" may rest on it, and no certificate will
            return finding
    return None
