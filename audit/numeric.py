"""Values of expressions. Nothing here comes from the checker but the syntax tree."""

import math
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from fractions import Fraction
from functools import partial, reduce
from itertools import pairwise
from typing import Any, ClassVar

from mpmath import mp

from audit import floats, laws, quadrature, sets
from audit.arithmetic import (
    CannotJudge,
    Estimate,
    NoValue,
    Real,
    Unsteady,
    is_exact,
    is_infinite,
    operate,
    order,
    rounded,
    shaken,
    shaking,
    steady,
    whole,
)
from audit.deadline import OutOfTime
from audit.laws import Table
from audit.sets import Height, Stretch
from polycert_grammar.tree import (
    INFINITY,
    JOINS,
    MINUS_INFINITY,
    RELATIONS,
    Bind,
    Name,
    Node,
    Number,
    Op,
    draws,
    free_names,
    map_children,
    op,
    replace,
    walk,
)

Scope = Mapping[str, Any]
SIGNS = {"<=": (-1, 0), "<": (-1,), ">=": (0, 1), ">": (1,), "==": (0,), "!=": (-1, 1)}
GRID, PEAKS = 240, 24
LONGEST_SUM, FIRST_TERMS = 3000, 256
SMOOTH = {"+", "*", "/", "^", "neg", "sqrt", "exp", "log", "log2", "atan", "tanh", "pi", "e"}
LINE, HALF_LINE = Stretch(-mp.inf, mp.inf, "()"), Stretch(0, mp.inf, "()")
MOST_REMEMBERED = 2000
NEGLIGIBLE = 1e-30  # a sup that cancels to less is taken as 0, give or take that


class _Quantities:
    in_floats = False
    known: ClassVar[dict[tuple, Any]] = {}


@contextmanager
def in_floats() -> Iterator[None]:
    """Let sups and integrals use machine floats, which may cancel."""
    _Quantities.in_floats = True
    try:
        yield
    finally:
        _Quantities.in_floats = False


def value(node: Node, scope: Scope) -> Real:
    """An event has the value 1 or 0. Raises NoValue or CannotJudge."""
    if isinstance(node, Number):
        above, below = int(node.value.p), int(node.value.q)
        return above if below == 1 else Fraction(above, below)
    if isinstance(node, Name):
        return shaken(scope[node.id])
    if isinstance(node, Bind):
        return shaken(*_remembered(_quantity, node, scope))
    match node.head, node.args:
        case "inf", ():
            return mp.inf
        case "neg", (Op("inf"),):
            return -mp.inf
        case "apply", (name, x):
            return scope[name.id].at(value(x, scope))
        case "derivative", (name, x):
            return scope[name.id].derivative().at(value(x, scope))
        case "in", (member, domain):
            return _is_member(value(member, scope), stretches(domain, scope))
        case "index" | "norm" | "P" | "mean", _:
            raise CannotJudge("a vector, or a model's variable under a binder")
    return _applied(node.head, *[value(argument, scope) for argument in node.args])


def _applied(head: str, *arguments: Real) -> Real:
    if head in SIGNS:
        if any(map(is_infinite, arguments)):
            raise CannotJudge("an infinite side of an event")
        return int((0 if laws.is_near(*arguments) else order(*arguments)) in SIGNS[head])
    if head in ("and", "or", "not"):
        return int({"and": all(arguments), "or": any(arguments), "not": not arguments[0]}[head])
    return operate(head, *arguments)


def _is_member(x: Real, domain: list[Stretch]) -> int:
    return int(any(stretch.holds(x) for stretch in domain))


def settled(node: Node, scope: Scope) -> Real:
    """A value that rounding has not spoilt. Raises Unsteady too."""
    return steady(lambda: value(node, scope))


def stretches(domain: Node, scope: Scope) -> list[Stretch]:
    if domain.head == "space":
        raise CannotJudge("a vector")
    if domain.head == "union":
        return [stretch for part in domain.args for stretch in stretches(part, scope)]
    low, high = (settled(end, scope) for end in domain.args)
    for end, node in zip((low, high), domain.args, strict=True):
        if is_infinite(end) and node not in (INFINITY, MINUS_INFINITY):
            raise NoValue
    if domain.head == "..":
        low = low if is_infinite(low) else steady(lambda: operate("ceil", shaken(low)))
        high = high if is_infinite(high) else steady(lambda: operate("floor", shaken(high)))
    return [Stretch(low, high, domain.head)]


def function(node: Node, variable: str, scope: Scope) -> Height:
    """The node as a function of one variable. Its other parts are evaluated once."""
    inner = dict(scope)

    def folded(part: Node) -> Node:
        if not isinstance(part, Op) or part.head in ("in", "apply", "derivative"):
            return part
        if variable in free_names(part):
            return map_children(part, folded)
        try:
            inner[name := f"#{len(inner)}"] = settled(part, scope)
        except Unsteady:
            return part
        return Name(name)

    body = folded(node)

    def at(x: Real) -> Real:
        point = {**inner, variable: mp.mpf(x) if type(x) is float else x}
        try:
            return value(body, point)
        except NoValue:
            return settled(body, point)

    return at


def _heights(node: Node, variable: str, scope: Scope) -> tuple[Height, Height]:
    """The function in the numbers that are allowed now, and in mpmath's."""
    exact = function(node, variable, scope)

    def precise(x: Real) -> Real:
        if is_infinite(height := exact(x)):
            raise NoValue
        return rounded(height)

    def known(part: Node) -> Any:
        return scope[part.id] if isinstance(part, Name) else settled(part, scope)

    quick = _Quantities.in_floats and floats.compiled(node, variable, known)
    return floats.or_else(quick, precise) if quick else precise, precise


def _remembered(compute: Callable[[Node, Scope], Any], node: Node, scope: Scope) -> Any:
    """Most tampered claims share their quantities, and one that took too long would again."""
    bound = tuple((name, type(scope[name]), scope[name]) for name in sorted(free_names(node)))
    key, known = (compute, node, bound, _Quantities.in_floats), _Quantities.known
    if key not in known:
        if len(known) > MOST_REMEMBERED:
            known.clear()
        try:
            with shaking(None):
                result = compute(node, scope)
            known[key] = result
        except (NoValue, CannotJudge) as failure:
            known[key] = type(failure)
        except OutOfTime:
            known[key] = CannotJudge
            raise
    if isinstance(known[key], type):
        raise known[key]
    return known[key]


def _quantity(node: Bind, scope: Scope) -> Estimate:
    if node.domain.head in ("copies", "space"):
        return _quantity(_in_one_dimension(node, scope), scope)
    if node.head in JOINS:
        return _joined(node, scope)
    if node.head == "sup":
        return _sup(node, scope)
    if node.head == "integral":
        return _integral(node.body, node.variable, stretches(node.domain, scope), scope)
    if node.domain.head in laws.DENSITIES:
        return _under_density(node, scope)
    drawn, body = draws(node)
    if not all(law.head in (*laws.NAMED, "law", "iid_sum") for law in drawn.values()):
        drawn, body = {node.variable: node.domain}, node.body
    tables = {name: table(law, scope) for name, law in drawn.items()}
    for name, law in drawn.items():
        if node.head == "E" and law.head not in laws.NAMED:
            # The specification lets a mean pass over the massless points of a built law.
            masses = {x: mass for x, mass in tables[name].masses.items() if mass}
            tables[name] = tables[name]._replace(masses=masses)
    return _mean(_image(body, tables, scope), bounded=node.head == "Pr")


def _in_one_dimension(node: Bind, scope: Scope) -> Bind:
    """A polynomial in a vector is taken to use the one coordinate that the body does."""
    x, n = Name(node.variable), whole(settled(node.domain.args[-1], scope), 1)
    indices = {
        p for p in walk(node.body) if isinstance(p, Op) and p.head == "index" and x in p.args
    }
    if any(not free_names(each.args[1]) <= scope.keys() for each in indices):
        raise CannotJudge("a vector")
    if any(whole(settled(each.args[1], scope), 1) > n for each in indices):
        raise NoValue
    body, norm = reduce(lambda tree, old: replace(tree, old, x), indices, node.body), op("norm", x)
    if node.domain.head == "copies" and len(indices) <= 1 and (n == 1 or norm not in walk(body)):
        return Bind(node.head, x.id, node.domain.args[0], replace(body, norm, op("abs", x)))
    line = op("()", MINUS_INFINITY, INFINITY)
    if node.domain.head == "space" and n == 1:
        return Bind(node.head, x.id, line, replace(body, norm, op("abs", x)))
    is_radial = x.id not in free_names(replace(body, norm, op("e")))
    if node.head == "integral" and is_radial:
        half = op("/", n, 2)
        shell = op("/", op("^", op("pi"), half), op("gamma", half)), op("^", op("abs", x), n - 1)
        return Bind(node.head, x.id, line, op("*", replace(body, norm, op("abs", x)), *shell))
    raise CannotJudge("a vector")


def _sup(node: Bind, scope: Scope) -> Estimate:
    f, precise = _heights(node.body, node.variable, scope)
    exact, seen = function(node.body, node.variable, scope), []
    for stretch in stretches(node.domain, scope):
        heights = [exact(x) for x in stretch.marks()]
        if not heights and not stretch.grid(GRID):
            raise NoValue if order(stretch.low, stretch.high) >= 0 else CannotJudge("a thin set")
        seen += [Estimate(height) for height in heights]
        _, x = sets.largest(f, stretch, GRID, PEAKS)
        if x is not None:
            point = {**scope, node.variable: mp.mpf(x) if type(x) is float else x}
            seen.append(_towards_an_end(precise, stretch, x) or _at(node.body, point))
    best = reduce(lambda a, b: a if order(a.value, b.value) >= 0 else b, seen)
    if all(stretch.count() <= 8 * GRID for stretch in stretches(node.domain, scope)):
        return best
    return Estimate(rounded(best.value), best.error + 1e-9 * abs(rounded(best.value)))


def _at(node: Node, scope: Scope) -> Estimate:
    try:
        return Estimate(settled(node, scope))
    except Unsteady:
        if abs(value(node, scope)) > NEGLIGIBLE:
            raise
        return Estimate(mp.zero, NEGLIGIBLE)


def _towards_an_end(f: Height, stretch: Stretch, x: Real) -> Estimate | None:
    """The best point may be the last one before an open end, and f may rise without bound there."""
    for end, inward in zip(stretch.floats(), (1, -1), strict=True):
        if math.isinf(end) and -inward * x > 1e20:
            steps = [x // 10**power if type(x) is int else x / 10**power for power in (16, 8, 0)]
        elif math.isfinite(end) and 0 < abs(x - end) < 1e-9 and stretch.kind != "..":
            steps = [end + (x - end) * 10**power for power in (4, 2, 0)]
        else:
            continue
        first, second = (b - a for a, b in pairwise(map(f, steps)))
        return Estimate(mp.inf) if second >= 0.99 * first > 0 else Estimate(f(x), abs(second))
    return None


def _levels(body: Node, variable: str) -> list[Node]:
    """The parts whose signs decide the kinks of a body and the ends of an event, inner first."""
    levels = []
    for part in walk(body):
        match part:
            case Op("abs" | "sgn", (inner,)):
                levels.append(inner)
            case Op(head, (left, right)) if head in ("min", "max", *RELATIONS):
                levels.append(op("+", left, op("neg", right)))
            case Op("in", (member, domain)):
                pieces = domain.args if domain.head == "union" else [domain]
                ends = {end for piece in pieces for end in piece.args} - {INFINITY, MINUS_INFINITY}
                levels += [op("+", member, op("neg", end)) for end in ends]
    inner = {part.variable for part in walk(body) if isinstance(part, Bind)}
    return [
        level
        for level in reversed(levels)
        if variable in free_names(level) and inner.isdisjoint(free_names(level))
    ]


def telling_points(event: Node, variable: str, scope: Scope, points: list, at: Height) -> list:
    """The points, with more where the event may change as its variable takes the values `at`."""
    for level in _levels(event, variable):
        f = function(level, variable, scope)
        points = sets.with_crossings(lambda x, f=f: f(at(x)), points, 70)
    return points


def _level_at(level: Height, x: Real) -> Real:
    """An integrand may lack a value at a kink, where bisection can land, as x/abs(x) does at 0."""
    try:
        return level(x)
    except NoValue:
        return 0


def _integral(body: Node, variable: str, domain: list[Stretch], scope: Scope) -> Estimate:
    f, precise = _heights(body, variable, scope)
    levels = (_heights(level, variable, scope)[0] for level in _levels(body, variable))
    kinks = [partial(_level_at, level) for level in levels]
    spans: list[list[float]] = []
    for stretch in sorted(domain, key=Stretch.floats):
        if stretch.kind == ".." or order(stretch.low, stretch.high) > 0:
            raise NoValue
        low, high = stretch.floats()
        if spans and low < spans[-1][1]:
            spans[-1][1] = max(high, spans[-1][1])
        else:
            spans.append([low, high])
    parts = []
    for low, high in spans:
        grid = [x for x in Stretch(mp.mpf(low), mp.mpf(high), "()").grid(GRID) if x]
        cuts = [cut for kink in kinks for cut in sets.roots(kink, grid) if abs(cut) > 1e-11]
        parts.append(quadrature.integral(f, precise, low, high, cuts))
    return Estimate(*map(sum, zip(*parts, strict=True)))


def _under_density(node: Bind, scope: Scope) -> Estimate:
    law, x = node.domain.head, node.variable
    parameter = settled(node.domain.args[0], scope) if node.domain.args else 1
    if parameter <= 0:
        raise NoValue
    support = HALF_LINE if law == "chi2" else LINE
    if node.head == "E" or isinstance(node.body, Bind):
        if law == "chi2" and parameter > 1000:
            raise CannotJudge("a narrow density")
        weighted = op("*", node.body, laws.density(law, x))
        return _integral(weighted, x, [support], {**scope, laws.PARAMETER: parameter})
    points = telling_points(node.body, x, scope, [*map(mp.mpf, support.grid(30))], lambda t: t)
    happens, total, slack = function(node.body, x, scope), mp.zero, mp.zero
    sides = [[t for t in points if t > 0], [t for t in reversed(points) if t < 0]]
    for side in filter(None, sides):
        inside = [happens(t) for t in side]
        turns = [i for i in range(1, len(side)) if inside[i] != inside[i - 1]]
        edges = [0, *(side[i] for i in turns), mp.inf]
        runs = list(pairwise(edges))[1 - inside[0] :: 2]
        total += sum(laws.mass_between(law, parameter, *run) for run in runs)
        slack += sum(laws.mass_between(law, parameter, side[i - 1], side[i]) for i in turns)
    return Estimate(total, slack + 1e-40 * total)


def table(law: Node, scope: Scope) -> Table:
    return _remembered(_table, law, scope)


def _table(law: Node, scope: Scope) -> Table:
    if law.head == "law":
        drawn, body = draws(law)
        return _image(body, {name: table(each, scope) for name, each in drawn.items()}, scope)
    if law.head == "iid_sum":
        return laws.iid_sum(settled(law.args[0], scope), table(law.args[1], scope))
    return laws.named(law.head, *(settled(argument, scope) for argument in law.args))


def _image(node: Node, tables: dict[str, Table], scope: Scope) -> Table:
    """The law of an expression. Parts that share no draw are independent, and are taken apart."""
    used = sorted(free_names(node) & tables.keys())
    if not used:
        return Table({settled(node, scope): 1})
    if isinstance(node, Name):
        return tables[node.id]
    if len(used) == 1:
        return laws.image(function(node, used[0], scope), [tables[used[0]]])
    if isinstance(node, Op) and node.head not in ("apply", "derivative"):
        shares = [free_names(argument) & tables.keys() for argument in node.args]
        if node.head == "in" and not shares[1]:
            domain = stretches(node.args[1], scope)
            return laws.image(
                lambda x: _is_member(x, domain), [_image(node.args[0], tables, scope)]
            )
        if node.head != "in" and sum(map(len, shares)) == len(used):
            parts = [_image(argument, tables, scope) for argument in node.args]
            if node.head == "+":
                return reduce(laws.added, sorted(parts, key=lambda part: len(part.masses)))
            return laws.image(lambda *values: _applied(node.head, *values), parts)
    return laws.image(
        lambda *values: value(node, {**scope, **dict(zip(used, values, strict=True))}),
        [tables[name] for name in used],
    )


def _mean(law: Table, bounded: bool) -> Estimate:
    masses = [mp.mpf(mass) if type(mass) is float else mass for mass in law.masses.values()]
    terms = [operate("*", *pair) for pair in zip(law.masses, masses, strict=True)]
    total = operate("+", *terms)
    if is_exact(total) and not law.missing:
        return Estimate(total)
    size = mp.fsum(abs(rounded(term)) for term in terms)
    rest = law.missing * (1 if bounded else max(abs(rounded(x)) for x in law.masses))
    if not bounded and rest > 1e-20 * size:
        raise CannotJudge("a mean that rests on the far tail")
    return Estimate(rounded(total), size * (law.error + mp.ldexp(1, 40 - mp.prec)) + rest)


def _joined(node: Bind, scope: Scope) -> Estimate:
    """A long sum is its first and last terms, and an integral between. So is a product's log."""
    if node.domain.head != "..":
        raise CannotJudge("a sum over a union")
    first, last = (settled(end, scope) for end in node.domain.args)
    if is_infinite(first):
        raise CannotJudge("a sum from minus infinity")
    first, last = whole(first), math.inf if is_infinite(last) else whole(last)
    join, empty = JOINS[node.head]
    indices = range(first, last + 1) if last - first < LONGEST_SUM else []
    middle = Estimate(empty)
    if last - first >= LONGEST_SUM:
        start, end = first + FIRST_TERMS, last - FIRST_TERMS
        indices = [*range(first, start), *(range(end + 1, last + 1) if last < math.inf else ())]
        body = node.body if node.head == "sum" else op("log", node.body)
        middle = _long_sum(body, node.variable, start, end, scope, is_log=node.head == "prod")
        if node.head == "prod":
            middle = Estimate(mp.exp(middle.value), middle.error)
    terms = list(map(function(node.body, node.variable, scope), indices))
    if len(terms) > laws.EXACT_UP_TO and not all(type(term) is int for term in terms):
        terms = list(map(rounded, terms))
    total = operate(join, middle.value, *terms)
    if is_exact(total) and not middle.error:
        return Estimate(total)
    if node.head == "prod":
        return Estimate(total, abs(total) * (middle.error + mp.ldexp(1, 40 - mp.prec)))
    size = mp.fsum(abs(rounded(term)) for term in terms)
    return Estimate(total, middle.error + mp.ldexp(size, 40 - mp.prec))


def _long_sum(body: Node, j: str, start: int, end: Real, scope: Scope, is_log: bool) -> Estimate:
    """By the midpoint rule if the terms are smooth, and else only if they are small."""
    f = _heights(body, j, scope)[1]
    reach = [start + 4**power for power in range(40) if start + 4**power + 2 <= end]
    try:
        sizes = [max(abs(f(x + i)) for i in range(3)) * (x - start + FIRST_TERMS) for x in reach]
    except NoValue:
        raise CannotJudge("a factor that is not positive") if is_log else NoValue from None
    if end == math.inf and sizes[-1] >= max(sizes[-20:-10]) * (1 - 1e-6) > 0:
        raise NoValue
    parts = [part for part in walk(body) if j in free_names(part) and not isinstance(part, Name)]
    if all(part.head in SMOOTH for part in parts) and max(sizes) > 1e-40:
        edges = start - 0.5, end + 0.5
        try:
            area = quadrature.integral(f, f, *edges, [])
        except NoValue:
            pass  # as between the integers in (-1)^j
        else:
            bend = f(start) - f(start - 1) - (f(end + 1) - f(end) if end < math.inf else 0)
            if mp.isfinite(area.value):
                return Estimate(area.value + bend / 24, area.error + abs(bend) / 1000)
    if end < math.inf:
        raise CannotJudge("a long sum")
    return Estimate(mp.zero, 4 * sum(sizes))
