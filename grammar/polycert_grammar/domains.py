"""Parse trees to what a variable ranges over: sets, models and laws."""

from collections.abc import Sequence

from polycert_grammar.expressions import extended, number
from polycert_grammar.names import LAWS, OTHER_LAWS
from polycert_grammar.scopes import Known, Scope
from polycert_grammar.syntax import Part, arguments, callee, error, named
from polycert_grammar.tree import INFINITY, MINUS_INFINITY, MODELS, REALS, Bind, Node, Op, op


def real_set(pieces: Sequence[Part], scope: Scope) -> Node:
    sets = tuple([_piece(piece, scope) for piece in pieces])
    return sets[0] if len(sets) == 1 else Op("union", sets)


def set_or_space(pieces: Sequence[Part], scope: Scope) -> Node:
    if len(pieces) == 1 and pieces[0].kind == "power" and pieces[0].parts[0] == "R":
        return op("space", number(pieces[0].parts[1], scope))
    return real_set(pieces, scope)


def quantified_set(pieces: Sequence[Part], scope: Scope) -> Node:
    if len(pieces) == 1 and pieces[0] == "poly":
        return op("poly")
    if len(pieces) == 1 and callee(pieces[0]) == "poly":
        return op("poly", number(arguments(pieces[0], 1)[0], scope))
    return set_or_space(pieces, scope)


def _piece(syntax: Part, scope: Scope) -> Node:
    match syntax.kind, syntax.parts:
        case "NAME", _ if syntax == "R":
            return REALS
        case "range", [low, high]:
            head = ".."
        case "interval", [left, low, high, right]:
            head = f"{left}{right}"
        case _:
            reason = "expected a set: an interval such as [0, 1), a range such as 0..9, or R"
            raise error(reason, syntax)
    ends = extended(low, scope), extended(high, scope)
    if ends[0] == INFINITY or ends[1] == MINUS_INFINITY:
        raise error("this set is empty", syntax)
    if (head[0], ends[0]) == ("[", MINUS_INFINITY) or (head[1], ends[1]) == ("]", INFINITY):
        raise error("an infinite end is open, as in [0, inf)", syntax)
    return Op(head, ends)


def model(syntax: Part, scope: Scope) -> Node:
    name = callee(syntax)
    if name not in MODELS or name == "kwise_biased" or scope.own(name):
        reason = "expected a model: kwise(...), kwise_bounded(...) or weighted_signs(...)"
        reason += ", or a law such as binom(n, p)"
        raise error(reason, syntax)
    keys = [each.parts[0] for each in arguments(syntax) if each.kind == "keyword"]
    if name == "kwise" and "bias" in keys:
        name = "kwise_biased"
    values: dict[str, Node] = dict.fromkeys(MODELS[name], op("/", 1, 2))  # p's default
    for key, value in named(syntax, MODELS[name], positional=False, optional="p").items():
        read = extended if (name, key) == ("kwise_bounded", "n") else number
        values[key] = read(value, scope)
    return Op(name, tuple(values.values()))


def is_law(syntax: Part, scope: Scope) -> bool:
    if syntax.kind == "NAME":
        own = scope.own(str(syntax))
        return syntax in ("normal", "laplace") or (isinstance(own, Known) and own.sort == "law")
    return callee(syntax) in (*LAWS, *OTHER_LAWS) and not scope.own(callee(syntax))


def discrete_law(syntax: Part, scope: Scope) -> Node:
    found = scope.below(law, syntax)
    if isinstance(found, Op | Bind) and found.head in ("normal", "exppower", "chi2", "copies"):
        raise error("expected a finite law here, such as table(-1: 1/2, 1: 1/2)", syntax)
    return found


def _pairs(call: Part, shape: str, example: str, scope: Scope) -> tuple[Node, ...]:
    """The numbers in arguments that are all a..b, or all a: b."""
    if any(each.kind != shape for each in arguments(call)):
        raise error(f"expected {example}", call)
    return tuple([number(part, scope) for each in arguments(call) for part in each.parts])


def law(syntax: Part, scope: Scope) -> Node:
    if syntax in ("normal", "laplace"):
        return op("normal") if syntax == "normal" else op("exppower", 1)
    if syntax.kind == "NAME" and scope.own(str(syntax)):
        return scope.lookup(syntax, "law")
    if syntax.kind == "power":
        base, count = syntax.parts
        return op("copies", scope.below(law, base), number(count, scope))
    if (name := callee(syntax) if is_law(syntax, scope) else "") in LAWS:
        given = named(syntax, LAWS[name], positional=True)
        return Op(name, tuple([number(given[key], scope) for key in LAWS[name]]))
    match name:
        case "uniform":
            ends = _pairs(syntax, "range", "a range of integers, as in uniform(1..6)", scope)
            arguments(syntax, 1)
            return Op(name, ends)
        case "table":
            example = "values and masses, as in table(-1: 1/2, 1: 1/2)"
            return Op(name, _pairs(syntax, "entry", example, scope))
        case "iid_sum":
            count, term = arguments(syntax, 2)
            return op(name, number(count, scope), discrete_law(term, scope))
        case "law":
            return scope.reading.forms["law", name](syntax, scope)
    forms = ", ".join(f"{name}({', '.join(keys)})" for name, keys in LAWS.items())
    forms += ", uniform(a..b), table(value: mass, ...), law(f, x ~ D), iid_sum(n, D)"
    raise error(f"expected a distribution: normal, laplace, {forms} or D^n", syntax)
