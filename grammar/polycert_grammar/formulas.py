"""Parse trees to formulas, and to the numbers that hold a formula or bind a variable."""

from collections.abc import Callable
from itertools import pairwise
from typing import NamedTuple, cast

from polycert_grammar import domains
from polycert_grammar.expressions import extended, number
from polycert_grammar.scopes import CHARACTERS_PER_NODE, Known, Reader, Scope
from polycert_grammar.syntax import Part, arguments, error, kind, parts
from polycert_grammar.tree import Bind, Name, Node, Op, fresh_name, op

SORTS = {"poly": "polynomial", "space": "vector", "copies": "vector"}  # of a domain's members


def formula(syntax: Part, scope: Scope) -> Node:
    return scope.below(_formula, syntax)


def _formula(syntax: Part, scope: Scope) -> Node:
    match kind(syntax), parts(syntax):
        case "quantifier", [quantifier, binding, body] if not scope.in_event:
            return _bind(str(quantifier), binding, body, scope)
        case "negation", [_, inner]:
            return op("not", formula(inner, scope))
        case "conjunction" | "disjunction", items:
            return Op(str(items[1]), tuple([formula(item, scope) for item in items[::2]]))
        case "binding", [member, "in", *pieces] if scope.in_event:
            return op("in", number(member, scope), domains.real_set(pieces[::2], scope))
        case "chain", items:
            return _chain(items, scope)
    raise error("expected a comparison, such as a <= b", syntax)


def _chain(items: list[Part], scope: Scope) -> Node:
    relations = [{"≤": "<=", "≥": ">="}.get(str(item), str(item)) for item in items[1::2]]
    directions = {relation[0] for relation in relations} - {"="}
    if len(directions) > 1 or ("!" in directions and len(relations) > 1):
        raise error("a chain cannot change direction; join its comparisons with `and`", items[3])
    sides = [extended(items[0], scope)]
    size = scope.reading.size
    sides += [extended(item, scope) for item in items[2:-1:2]]
    scope.reading.grow(scope.reading.size - size)  # an inner side stands in two comparisons
    sides.append(extended(items[-1], scope))
    links = tuple(map(Op, relations, pairwise(sides)))
    return links[0] if len(links) == 1 else Op("and", links)


class Binder(NamedTuple):
    """How to read a binder's body, and what follows `in` or `~` where it allows them."""

    example: str
    body: Reader = number
    member_of: Callable[[list[Part], Scope], Node] | None = domains.set_or_space
    drawn_from: Reader | None = None
    shape: str = "call"  # the parse tree that it is written as


_QUANTIFIER = Binder("x in R", formula, domains.quantified_set, domains.model, "quantifier")
BINDERS = {
    "forall": _QUANTIFIER,
    "exists": _QUANTIFIER,
    "sum": Binder("j in 1..9"),
    "sup": Binder("x in R"),
    "integral": Binder("x in R"),
    "E": Binder("x ~ normal", member_of=None, drawn_from=domains.law, shape="subscript"),
}


def _bind(head: str, binding: Part, body: Part, scope: Scope) -> Bind:
    binder, reading = BINDERS[head], scope.reading
    match kind(binding), parts(binding):
        case "binding", [variable, "in", *pieces] if binder.member_of:
            domain = binder.member_of(pieces[::2], scope)
        case "binding", [variable, "~", source] if binder.drawn_from:
            domain = scope.below(binder.drawn_from, source)
        case _:
            raise error(f"expected a variable and its range, as in {binder.example}", binding)
    name = scope.new_name(variable)
    actual, size = fresh_name(name, reading.in_use), len(name) // CHARACTERS_PER_NODE
    reading.grow(size)
    known = Known(Name(actual), SORTS.get(cast(Op, domain).head, "number"), 1 + size)
    reading.in_use.add(actual)
    value = binder.body(body, scope._replace(variables={**scope.variables, name: known}))
    reading.in_use.remove(actual)
    return Bind(head, actual, domain, value)


def _binder_call(call: Part, scope: Scope) -> Node:
    body, binding = arguments(call, 2)
    return _bind(str(parts(call)[0]), binding, body, scope)


def _probability(call: Part, scope: Scope) -> Node:
    return op("P", formula(arguments(call, 1)[0], scope._replace(in_event=True)))


def _norm(call: Part, scope: Scope) -> Node:
    return op("norm", scope.lookup(arguments(call, 1)[0], "vector"))


# The built-in forms NAME(...) and NAME[...] whose arguments are not all numbers.
FORMS: dict[tuple[str, str], Reader] = {
    **{(binder.shape, head): _binder_call for head, binder in BINDERS.items()},
    ("subscript", "P"): _probability,
    ("call", "norm"): _norm,
}
