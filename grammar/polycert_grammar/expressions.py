"""Parse trees to numbers: arithmetic, calls, and the expansion of definitions."""

from collections.abc import Sequence
from functools import cache

from polycert_grammar.limits import DEFAULT_LIMITS
from polycert_grammar.names import DEFINED, LAWS, OTHER_LAWS
from polycert_grammar.numerals import read_number
from polycert_grammar.scopes import CHARACTERS_PER_NODE, Function, Known, Reader, Reading, Scope
from polycert_grammar.syntax import Part, arguments, error, statements
from polycert_grammar.tree import FUNCTIONS, HOLE, INFINITY, MINUS_INFINITY, Node, Number, Op, op


def number(syntax: Part, scope: Scope) -> Node:
    return scope.below(_number, syntax)


def extended(syntax: Part, scope: Scope) -> Node:
    """A number, or an infinity."""
    if syntax.kind == "NAME" and syntax == "inf":
        return INFINITY
    if syntax.kind == "signed" and syntax.parts[1] == "inf":
        return MINUS_INFINITY if syntax.parts[0] == "-" else INFINITY
    return number(syntax, scope)


def measured(syntax: Part, scope: Scope, read: Reader = number, sort: str = "number") -> Known:
    """Read what a name will stand for. Its size counts where it is used."""
    reading = scope.reading
    size, deepest, reading.deepest = reading.size, reading.deepest, reading.depth
    value = read(syntax, scope)
    known = Known(value, sort, reading.size - size, reading.deepest - reading.depth)
    reading.size, reading.deepest = size, max(deepest, reading.deepest)
    return known


def literal(spelling: str, reading: Reading) -> Number:
    value = read_number(spelling, reading.limits)
    # A short 1e99999 is a long number.
    if size := value.height_bits() // 1024 + len(spelling) // CHARACTERS_PER_NODE:
        reading.grow(size)
    return Number(value, f"0{spelling}" if spelling[0] == "." else spelling)


def _number(syntax: Part, scope: Scope) -> Node:
    match syntax.kind:
        case "NUMBER":
            return literal(str(syntax), scope.reading)
        case "NAME":
            return scope.lookup(syntax, "number")
        case "product":
            return _product(syntax.parts, scope)
        case "power":
            return Op("^", tuple([number(part, scope) for part in syntax.parts]))
        case "sum":
            items = syntax.parts
            terms = [number(items[0], scope)]
            for place in range(1, len(items), 2):
                terms.append(_signed(items[place], number(items[place + 1], scope)))
            return Op("+", tuple(terms))
        case "signed":
            return _signed(syntax.parts[0], number(syntax.parts[1], scope))
        case "call" | "subscript" | "derivative":
            return _call(syntax, scope)
        case "HOLE" if scope.reading.place == "claim":
            scope.reading.holes.append(syntax)
            return HOLE
        case "HOLE":
            raise error("a `?` must stand in the claim itself", syntax)
    raise error("expected a number here", syntax)


def _signed(sign: Part, term: Node) -> Node:
    return Op("neg", (term,)) if sign == "-" else term


def _product(items: Sequence[Part], scope: Scope) -> Node:
    operators = items[1::2]
    if operators.count("*") == len(operators):
        return Op("*", tuple([number(item, scope) for item in items[::2]]))
    if "%" in operators and not scope.in_event:
        reason = "`%` belongs in an event, as in P[S % 3 == 0]; a comment starts with #"
        raise error(reason, items[2 * operators.index("%") + 1])
    levels = len(operators) - operators.count("*")  # a/b/c nests
    scope.reading.depth += levels
    factors = [number(items[0], scope)]
    for operator, item in zip(operators, items[2::2], strict=True):
        if operator == "*":
            factors.append(number(item, scope))
        else:
            factors = [Op(str(operator), (_joined(factors), number(item, scope)))]
    scope.reading.depth -= levels
    return _joined(factors)


def _joined(factors: list[Node]) -> Node:
    return factors[0] if len(factors) == 1 else Op("*", tuple(factors))


def _call(call: Part, scope: Scope) -> Node:
    """A name with round or square brackets after it."""
    name, shape = call.parts[0], call.kind
    own = scope.own(word := str(name))
    if shape == "call" and isinstance(own, Function):
        given = arguments(call, len(own.parameters))
        return _expanded(own, [_argument(each, scope) for each in given], scope)
    if own is None and (shape, word) in scope.reading.forms:
        return scope.reading.forms[shape, word](call, scope)
    if own is None and shape == "call" and (word in FUNCTIONS or word in DEFINED):
        return _function(word, call, scope)
    if own is None and shape == "call" and word in (*LAWS, *OTHER_LAWS):
        raise error(f"a law is no number; draw from it, as in P[S >= 1, S ~ {word}(...)]", call)
    if shape == "subscript":
        return op("index", scope.lookup(name, "vector"), number(arguments(call, 1)[0], scope))
    head, polynomial = "apply" if shape == "call" else shape, scope.lookup(name, "polynomial")
    [point] = arguments(call, 1)
    if (variable := _variable(point, scope)) and variable.sort == "vector":
        return op(head, polynomial, scope.lookup(point, "vector"))
    return op(head, polynomial, number(point, scope))


def _function(word: str, call: Part, scope: Scope) -> Node:
    count = len(arguments(call))
    if word in DEFINED and (word not in FUNCTIONS or count > 1):  # log is in both
        function = _definition(word)
        given = arguments(call, len(function.parameters))
        return _expanded(function, [measured(each, scope) for each in given], scope)
    given = arguments(call, FUNCTIONS[word] or max(2, count))
    return Op(word, tuple([number(each, scope) for each in given]))


@cache
def _definition(word: str) -> Function:
    [(statement, _)] = statements(f"let it = {DEFINED[word]}", DEFAULT_LIMITS)
    return Function(["x", "y"] if "(y)" in DEFINED[word] else ["x"], statement.parts[-1])


def _variable(syntax: Part, scope: Scope) -> Known | None:
    return scope.variables.get(str(syntax)) if syntax.kind == "NAME" else None


def _argument(syntax: Part, scope: Scope) -> Known:
    """A file's own function also takes a polynomial or a vector."""
    if variable := _variable(syntax, scope):
        scope.reading.grow(1)
    return variable or measured(syntax, scope)


def _expanded(function: Function, values: list[Known], scope: Scope) -> Node:
    above = scope.definitions._replace(visible=function.visible)
    variables = dict(zip(function.parameters, values, strict=True))
    return number(function.body, Scope(scope.reading, above, variables))
