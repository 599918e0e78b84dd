"""Parse trees to formulas, and to the numbers that hold a formula or bind a variable."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import NamedTuple, cast

from polycert_grammar import domains
from polycert_grammar.expressions import extended, measured, number
from polycert_grammar.scopes import CHARACTERS_PER_NODE, Known, Reader, Scope
from polycert_grammar.syntax import Part, arguments, error
from polycert_grammar.tree import (
    INFINITY,
    MINUS_INFINITY,
    WHERE,
    Bind,
    Name,
    Node,
    Op,
    fresh_name,
    op,
    walk,
)

SORTS = {"poly": "polynomial", "space": "vector", "copies": "vector"}  # of a domain's members
BodyReader = Callable[[Scope], Node]
_OPENINGS = {"<": "(", ">": "(", "<=": "[", ">=": "[", "≤": "[", "≥": "["}
_CLOSINGS = {"<": ")", "<=": "]", "≤": "]"}


def formula(syntax: Part, scope: Scope) -> Node:
    return scope.below(_formula, syntax)


def _formula(syntax: Part, scope: Scope) -> Node:
    match syntax.kind, syntax.parts:
        case "quantifier", [quantifier, variables, *rest] if not scope.in_event:
            found = _quantified(str(quantifier), variables.parts, rest, scope)
            if isinstance(found, Op) and found.head in WHERE.values():
                raise error("`where` needs a variable that ranges over numbers", rest[0])
            return found
        case "negation", [_, inner]:
            return op("not", formula(inner, scope))
        case "conjunction" | "disjunction", items:
            return Op(str(items[1]), tuple([formula(item, scope) for item in items[::2]]))
        case "binding", [member, "in", *pieces] if scope.in_event:
            return op("in", number(member, scope), domains.real_set(pieces[::2], scope))
        case "chain", items:
            return _chain(items, scope)
    raise error("expected a comparison, such as a <= b", syntax)


def _chain(items: Sequence[Part], scope: Scope) -> Node:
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
    """How to read what follows `in` or `~` where it allows them."""

    example: str
    member_of: Callable[[Sequence[Part], Scope], Node] | None = domains.set_or_space
    drawn_from: Reader | None = None
    shape: str = "call"  # the parse tree that it is written as


_QUANTIFIER = Binder("x in R", domains.quantified_set, domains.model, "quantifier")
BINDERS = {
    "forall": _QUANTIFIER,
    "exists": _QUANTIFIER,
    "sum": Binder("j in 1..9"),
    "prod": Binder("j in 1..9"),
    "sup": Binder("x in R"),
    "integral": Binder("x in R"),
}


def _variable(head: str, binding: Part, scope: Scope) -> tuple[Part, Node]:
    """A variable, and what it ranges over."""
    binder = BINDERS[head]
    match binding.kind, binding.parts:
        case "binding", [variable, "in", *pieces] if binder.member_of:
            return variable, binder.member_of(pieces[::2], scope)
        case "binding", [variable, "~", source] if binder.drawn_from:
            return variable, scope.below(binder.drawn_from, source)
        case "chain", [variable, ">" | ">=" | "≥" as below, low] if head in WHERE:
            return variable, op(f"{_OPENINGS[str(below)]})", number(low, scope), INFINITY)
        case "chain", [variable, above, high] if head in WHERE and above in _CLOSINGS:
            return variable, op(f"({_CLOSINGS[str(above)]}", MINUS_INFINITY, number(high, scope))
        case "chain", [low, below, variable, above, high] if (
            head in WHERE and below in _CLOSINGS and above in _CLOSINGS
        ):
            brackets = _OPENINGS[str(below)] + _CLOSINGS[str(above)]
            return variable, op(brackets, number(low, scope), number(high, scope))
    raise error(f"expected a variable and its range, as in {binder.example}", binding)


def _bind(head: str, variable: Part, domain: Node, read: BodyReader, scope: Scope) -> Bind:
    reading, name = scope.reading, scope.new_name(variable)
    actual, size = fresh_name(name, reading.in_use), len(name) // CHARACTERS_PER_NODE
    reading.grow(size)
    known = Known(Name(actual), SORTS.get(cast(Op, domain).head, "number"), 1 + size)
    reading.in_use.add(actual)
    body = read(scope._replace(variables={**scope.variables, name: known}))
    reading.in_use.remove(actual)
    return Bind(head, actual, domain, body)


def _quantified(head: str, variables: Sequence[Part], rest: Sequence[Part], scope: Scope) -> Node:
    """One quantifier for each variable. A bare name shares the next range, as in x, y in R."""
    first, *others = variables
    binding = next((each for each in variables if each.kind != "NAME"), first)

    def read(inner: Scope) -> Node:
        if not others:
            return _under_hypotheses(head, rest, inner)
        return inner.below(lambda _, deeper: _quantified(head, others, rest, deeper), others[0])

    if binding.kind == "binding" and binding.parts[1] == "~":
        variable, _, source, *more = binding.parts
        if not more and domains.is_law(source, scope):
            return _under_law(variable if binding is first else first, source, read, scope)
    variable, domain = _variable(head, binding, scope)
    return _bind(head, variable if binding is first else first, domain, read, scope)


def _under_law(variable: Part, source: Part, read: BodyReader, scope: Scope) -> Node:
    """A model with one member needs no quantifier: each P[...] and E[...] draws from it."""
    known = measured(source, scope, domains.law, "random variable")
    body = read(scope._replace(variables={**scope.variables, scope.new_name(variable): known}))
    if not any(isinstance(part, Bind) and part.domain is known.value for part in walk(body)):
        raise error(f"no P[...] or E[...] uses {variable}", variable)
    return body


def _under_hypotheses(head: str, rest: Sequence[Part], scope: Scope) -> Node:
    if len(rest) == 1:
        return formula(rest[0], scope)
    given = tuple([formula(each, scope) for each in rest[0].parts[1:]])
    hypothesis = given[0] if len(given) == 1 else Op("and", given)
    if any(isinstance(part, Bind) and part.head in WHERE for part in walk(hypothesis)):
        raise error("a hypothesis compares numbers, and has no quantifier of its own", rest[0])
    return op(WHERE[head], hypothesis, formula(rest[1], scope))


def _binder_call(call: Part, scope: Scope) -> Node:
    head, (body, binding) = str(call.parts[0]), arguments(call, 2)
    return _bind(head, *_variable(head, binding, scope), lambda inner: number(body, inner), scope)


def _model_of(name: Part, scope: Scope) -> Known | None:
    """Where S is a number, ~S keeps its law, for the inner mean of E[(S - E[S])^2]."""
    known = scope.variables.get(f"~{name}") or scope.variables.get(str(name))
    return known if known and known.sort == "random variable" else None


def _draws(call: Part, read_law: Reader, scope: Scope) -> list[tuple[Part, Node]]:
    """The draws after the first argument, or else the one of a `forall S ~ LAW` that it uses."""
    body, *bindings = arguments(call)
    for binding in bindings:
        if binding.kind != "binding" or binding.parts[1::2] != ["~"]:
            raise error("expected a variable and its range, as in x ~ normal", binding)
    if bindings:
        return [(each.parts[0], scope.below(read_law, each.parts[2])) for each in bindings]
    used: dict[Part, Node] = {}
    pending = [body]
    for part in pending:
        if part.kind != "subscript" or len(arguments(part)) > 1:  # else it draws for itself
            pending += part.parts
        if part.kind == "NAME" and (known := _model_of(part, scope)):
            scope.reading.grow(known.size, known.height)
            used[part] = known.value
    if len(used) > 1:
        reason = "two models have no joint law; for independent draws write P[..., X ~ A, Y ~ B]"
        raise error(reason, call)
    return list(used.items())


def _drawn(head: str, draws: list[tuple[Part, Node]], read: BodyReader, scope: Scope) -> Node:
    """One binder for each draw. All laws were read outside them, so the draws are independent."""
    if not draws:
        return read(scope)
    (variable, law), *others = draws
    if (known := _model_of(variable, scope)) and known.value is law:
        visible = {word: each for word, each in scope.variables.items() if word != variable}
        scope = scope._replace(variables={**visible, f"~{variable}": known})

    def rest(inner: Scope) -> Node:
        return inner.below(lambda _, deeper: _drawn(head, others, read, deeper), variable)

    return _bind(head, variable, law, rest, scope)


def _probability(call: Part, scope: Scope) -> Node:
    def event(inner: Scope) -> Node:
        return formula(arguments(call)[0], inner._replace(in_event=True))

    draws = _draws(call, domains.law, scope)
    return _drawn("Pr", draws, event, scope) if draws else op("P", event(scope))


def _function_of_draws(call: Part, scope: Scope) -> Node:
    """E[f, x ~ LAW, ...], law(f, x ~ LAW, ...), or E[f] under a model."""
    head = str(call.parts[0])
    if not (draws := _draws(call, domains.law if head == "E" else domains.discrete_law, scope)):
        body, *_ = arguments(call, 1 if head == "E" and scope.variables else 2)
        return op("mean", number(body, scope))
    return _drawn(head, draws, lambda inner: number(arguments(call)[0], inner), scope)


def _norm(call: Part, scope: Scope) -> Node:
    return op("norm", scope.lookup(arguments(call, 1)[0], "vector"))


# The built-in forms NAME(...) and NAME[...] whose arguments are not all numbers.
FORMS: dict[tuple[str, str], Reader] = {
    **{(binder.shape, head): _binder_call for head, binder in BINDERS.items()},
    ("subscript", "P"): _probability,
    ("subscript", "E"): _function_of_draws,
    ("law", "law"): _function_of_draws,  # no number, so only `domains.law` asks for it
    ("call", "norm"): _norm,
}
