"""Parse trees to syntax trees: names are replaced, and every part is checked to be of its sort."""

from collections.abc import Callable, Mapping
from functools import reduce
from itertools import pairwise
from typing import NamedTuple, TypeAlias, cast

from flint import fmpq
from lark import Token, Tree

from polycert_grammar.errors import Malformed, shorten
from polycert_grammar.lexer import KEYWORDS
from polycert_grammar.limits import Limits
from polycert_grammar.numerals import read_number
from polycert_grammar.tree import (
    FUNCTIONS,
    HOLE,
    INFINITY,
    MINUS_INFINITY,
    MODELS,
    REALS,
    Bind,
    Name,
    Node,
    Number,
    Op,
    Step,
    Value,
    fresh_name,
    op,
    unshadowed,
)

Syntax: TypeAlias = Tree[Token]
Part: TypeAlias = Syntax | Token

CHARACTERS_PER_NODE = 32  # how a long name or number counts towards the limit on expansion
LAWS = {"exppower": ("g",), "binom": ("n", "p")}
BUILT_INS = frozenset(
    (*FUNCTIONS, *MODELS, *LAWS, "pi", "e", "inf", "R", "E", "P", "poly", "norm")
) | {"sum", "sup", "integral", "normal", "laplace"}
RESERVED = (BUILT_INS | KEYWORDS) - {"kwise_biased"}
OTHER_SPELLINGS = {"ln": "log", "sign": "sgn", "Pr": "P", "choose": "binomial", "binom": "binomial"}


class Known(NamedTuple):
    """What a name stands for, with the size and height of that tree."""

    value: Node
    sort: str = "number"  # or polynomial, vector, or parameter while a def is first read
    size: int = 1
    height: int = 1


class Function(NamedTuple):
    parameters: list[str]
    body: Part


class Definitions(NamedTuple):
    """The first `count` of a file's let and def names, each stored with its rank."""

    table: dict[str, tuple[int, Known | Function]]
    visible: int

    def get(self, name: str) -> Known | Function | None:
        rank, meaning = self.table.get(name, (self.visible, None))
        return meaning if rank < self.visible else None


Scope: TypeAlias = Mapping[str, Known]


def parts(syntax: Part) -> list[Part]:
    return [] if isinstance(syntax, Token) else syntax.children


def tokens_of(syntax: Part) -> list[Token]:
    return [part for part in parts(syntax) if isinstance(part, Token)]


def kind(syntax: Part) -> str:
    return syntax.type if isinstance(syntax, Token) else syntax.data


def offset(syntax: Part) -> int:
    while not isinstance(syntax, Token):
        syntax = syntax.children[0]
    return syntax.start_pos or 0


def arguments(call: Part) -> list[Part]:
    return parts(parts(call)[2])


def callee(syntax: Part) -> str:
    return str(parts(syntax)[0]) if kind(syntax) == "call" else ""


class Resolver:
    def __init__(self, limits: Limits, definitions: Definitions) -> None:
        self.limits = limits
        self.definitions = definitions
        self.total = 0
        self._begin("definition")

    def _begin(self, place: str) -> None:
        self.place = place
        self.size = self.depth = self.deepest = 0
        self.holes: list[int] = []
        self.in_use: set[str] = set()  # the variables that a binder must not capture
        self.expanding = self.in_event = False

    def claim(self, syntax: Part) -> tuple[Node, int, int | None]:
        """The formula, its offset, and the offset of its hole."""
        self._begin("claim")
        formula = self.formula(syntax, {})
        if len(self.holes) > 1:
            raise Malformed("a claim may have only one `?`", self.holes[1])
        return unshadowed(formula), offset(syntax), self.holes[0] if self.holes else None

    def open_expression(self, syntax: Part, variables: list[Name]) -> Node:
        self.in_use = {variable.id for variable in variables}
        return self.number(syntax, {variable.id: Known(variable) for variable in variables})

    def define(self, statement: Syntax) -> None:
        self._begin("definition")
        name, body = self.new_name(statement.children[1], {}), statement.children[-1]
        meaning: Known | Function
        if statement.data == "let":
            meaning = self.known(body, {})
        else:
            scope: dict[str, Known] = {}
            for parameter in parts(statement.children[3]):
                scope[self.new_name(parameter, scope)] = Known(Name(str(parameter)), "parameter")
            self.number(body, scope)
            meaning = Function(list(scope), body)
        table, rank = self.definitions
        table[name] = rank, meaning
        self.definitions = Definitions(table, rank + 1)

    def new_name(self, syntax: Part, scope: Scope) -> str:
        if kind(syntax) != "NAME":
            raise Malformed("expected a variable's name", offset(syntax))
        name = str(syntax)
        # A def's body was checked where it stands, and later names do not reach into it.
        defined = not self.expanding and self.definitions.get(name) is not None
        if name in RESERVED or name in scope or defined:
            what = "built in" if name in RESERVED else "already defined"
            other = fresh_name(f"{name}1", {*scope, *self.definitions.table})
            reason = f"`{shorten(name)}` is {what}; use another name, such as {shorten(other)}"
            raise Malformed(reason, offset(syntax))
        return name

    def grow(self, size: int, height: int = 0) -> None:
        self.size += size
        self.total += size
        self.deepest = max(self.deepest, self.depth + height)
        if self.size > self.limits.expansion or self.total > 4 * self.limits.expansion:
            raise self.limits.reached("expansion")
        if self.deepest > self.limits.nesting:
            raise self.limits.reached("nesting")

    def below(self, read: Callable[[Part, Scope], Node], syntax: Part, scope: Scope) -> Node:
        """Read one level further down."""
        self.depth += 1
        self.grow(1)
        while kind(syntax) == "group":
            syntax = parts(syntax)[1]
            self.grow(1)
        result = read(syntax, scope)
        self.depth -= 1
        return result

    def formula(self, syntax: Part, scope: Scope) -> Node:
        return self.below(self._formula, syntax, scope)

    def number(self, syntax: Part, scope: Scope) -> Node:
        return self.below(self._number, syntax, scope)

    def _formula(self, syntax: Part, scope: Scope) -> Node:
        match kind(syntax), parts(syntax):
            case "quantifier", [quantifier, binding, body] if not self.in_event:
                return self.bind(str(quantifier), binding, body, scope)
            case "negation", [_, inner]:
                return op("not", self.formula(inner, scope))
            case "conjunction" | "disjunction", items:
                return Op(str(items[1]), tuple([self.formula(item, scope) for item in items[::2]]))
            case "binding", [member, "in", *pieces] if self.in_event:
                return op("in", self.number(member, scope), self.set(pieces[::2], scope))
            case "chain", items:
                return self.chain(items, scope)
        raise Malformed("expected a comparison, such as a <= b", offset(syntax))

    def chain(self, items: list[Part], scope: Scope) -> Node:
        relations = [{"≤": "<=", "≥": ">="}.get(str(item), str(item)) for item in items[1::2]]
        directions = {relation[0] for relation in relations} - {"="}
        if len(directions) > 1 or ("!" in directions and len(relations) > 1):
            reason = "a chain cannot change direction; join its comparisons with `and`"
            raise Malformed(reason, offset(items[3]))
        sides = [self.extended(items[0], scope)]
        size = self.size
        sides += [self.extended(item, scope) for item in items[2:-1:2]]
        self.grow(self.size - size)  # an inner side stands in two comparisons
        sides.append(self.extended(items[-1], scope))
        links = tuple(map(Op, relations, pairwise(sides)))
        return links[0] if len(links) == 1 else Op("and", links)

    def extended(self, syntax: Part, scope: Scope) -> Node:
        """A number, or an infinity."""
        if syntax == "inf":
            return INFINITY
        if kind(syntax) == "signed" and parts(syntax)[1] == "inf":
            return MINUS_INFINITY if parts(syntax)[0] == "-" else INFINITY
        return self.number(syntax, scope)

    def _number(self, syntax: Part, scope: Scope) -> Node:
        match kind(syntax), parts(syntax):
            case "NUMBER", _:
                return self.literal(str(syntax))
            case "NAME", _:
                return self.lookup(syntax, scope, "number").value
            case "sum", [first, *rest]:
                terms = [self.number(first, scope)]
                for sign, term in zip(rest[::2], rest[1::2], strict=True):
                    terms.append(self.signed(sign, term, scope))
                return Op("+", tuple(terms))
            case "product", items:
                return self.product(items, scope)
            case "signed", [sign, inner]:
                return self.signed(sign, inner, scope)
            case "power", [base, exponent]:
                return Op("^", (self.number(base, scope), self.number(exponent, scope)))
            case "call", [name, *_]:
                return self.call(name, arguments(syntax), scope)
            case "derivative", [name, *_]:
                return self.applied("derivative", name, arguments(syntax), scope)
            case "subscript", [name, *_]:
                return self.subscript(name, arguments(syntax), scope)
            case "HOLE", _ if self.place == "claim":
                self.holes.append(offset(syntax))
                return HOLE
            case "HOLE", _:
                raise Malformed("a `?` must stand in the claim itself", offset(syntax))
        raise Malformed("expected a number here", offset(syntax))

    def literal(self, spelling: str) -> Number:
        value = read_number(spelling, self.limits)
        # A short 1e99999 is a long number.
        self.grow(value.height_bits() // 1024 + len(spelling) // CHARACTERS_PER_NODE)
        return Number(value, spelling)

    def signed(self, sign: Part, syntax: Part, scope: Scope) -> Node:
        term = self.number(syntax, scope)
        return Op("neg", (term,)) if sign == "-" else term

    def product(self, items: list[Part], scope: Scope) -> Node:
        def joined(factors: list[Node]) -> Node:
            return factors[0] if len(factors) == 1 else Op("*", tuple(factors))

        levels = sum(operator != "*" for operator in items[1::2])  # a/b/c nests
        self.depth += levels
        factors = [self.number(items[0], scope)]
        for operator, item in zip(items[1::2], items[2::2], strict=True):
            if operator == "%" and not self.in_event:
                raise Malformed("`%` belongs in an event, as in P[S % 3 == 0]", offset(operator))
            factor = self.number(item, scope)
            if operator == "*":
                factors.append(factor)
            else:
                factors = [Op(str(operator), (joined(factors), factor))]
        self.depth -= levels
        return joined(factors)

    def meaning(self, name: Part, scope: Scope) -> Known | Function:
        found = scope.get(word := str(name)) or self.definitions.get(word)
        if found is not None:
            return found
        if word in ("pi", "e"):
            return Known(Op(word))
        if self.place == "proof" and word not in RESERVED:
            self.in_use.add(word)  # the rule that reads this field says which names it allows
            return Known(Name(word))
        if word == "inf":
            raise Malformed("`inf` is not a number; it may end a set or be compared", offset(name))
        names = sorted({*scope, *self.definitions.table, *FUNCTIONS, "pi"})
        raise Malformed(_unknown(word, names), offset(name))

    def lookup(self, name: Part, scope: Scope, sort: str) -> Known:
        found = self.meaning(name, scope) if kind(name) == "NAME" else None
        if not isinstance(found, Known) or found.sort not in (sort, "parameter"):
            actual = found.sort if isinstance(found, Known) else "function" if found else "number"
            hint = "; write a product with *" if (sort, actual) == ("polynomial", "number") else ""
            raise Malformed(f"expected a {sort}, but this is a {actual}{hint}", offset(name))
        self.grow(found.size, found.height)
        return found

    def known(self, syntax: Part, scope: Scope) -> Known:
        """Read an expression that a name will stand for. Its size counts where it is used."""
        if kind(syntax) == "NAME" and str(syntax) in scope:
            self.grow(1)
            return scope[str(syntax)]
        size, deepest, self.deepest = self.size, self.deepest, self.depth
        value = self.number(syntax, scope)
        known = Known(value, "number", self.size - size, self.deepest - self.depth)
        self.size, self.deepest = size, max(deepest, self.deepest)
        return known

    def call(self, name: Part, given: list[Part], scope: Scope) -> Node:
        word = str(name)
        if word in FUNCTIONS:
            _count(name, given, FUNCTIONS[word] or max(2, len(given)))
            return Op(word, tuple([self.number(argument, scope) for argument in given]))
        if word in ("sum", "sup", "integral"):
            body, binding = _count(name, given, 2)
            return self.bind(word, binding, body, scope)
        if word == "norm":
            return op("norm", self.lookup(_count(name, given, 1)[0], scope, "vector").value)
        if word in scope or not isinstance(function := self.meaning(name, scope), Function):
            return self.applied("apply", name, given, scope)
        values = [self.known(each, scope) for each in _count(name, given, len(function.parameters))]
        outer, self.expanding = self.expanding, True
        body_value = self.number(function.body, dict(zip(function.parameters, values, strict=True)))
        self.expanding = outer
        return body_value

    def applied(self, head: str, name: Part, given: list[Part], scope: Scope) -> Node:
        polynomial = self.lookup(name, scope, "polynomial").value
        [argument] = _count(name, given, 1)
        if isinstance(argument, Token) and argument in scope and scope[argument].sort == "vector":
            return op(head, polynomial, self.lookup(argument, scope, "vector").value)
        return op(head, polynomial, self.number(argument, scope))

    def subscript(self, name: Part, given: list[Part], scope: Scope) -> Node:
        if name == "E":
            body, binding = _count(name, given, 2)
            return self.bind("E", binding, body, scope)
        if name != "P":
            vector = self.lookup(name, scope, "vector").value
            return op("index", vector, self.number(_count(name, given, 1)[0], scope))
        outer, self.in_event = self.in_event, True
        event = self.formula(_count(name, given, 1)[0], scope)
        self.in_event = outer
        return op("P", event)

    def bind(self, head: str, binding: Part, body: Part, scope: Scope) -> Bind:
        quantifies = head in ("forall", "exists")
        links = ("in", "~") if quantifies else ("~",) if head == "E" else ("in",)
        if kind(binding) != "binding" or parts(binding)[1] not in links:
            example = "x ~ normal" if head == "E" else "j in 1..9" if head == "sum" else "x in R"
            raise Malformed(f"expected a variable and its range, as in {example}", offset(binding))
        variable, link, *pieces = parts(binding)
        if link == "~":
            only = _count(link, pieces[::2], 1)[0]
            domain = self.below(self.model if quantifies else self.distribution, only, scope)
        else:
            domain = self.set(pieces[::2], scope, head)
        name = self.new_name(variable, scope)
        actual = fresh_name(name, self.in_use)
        sorts = {"poly": "polynomial", "space": "vector", "copies": "vector"}
        sort, size = sorts.get(cast(Op, domain).head, "number"), len(name) // CHARACTERS_PER_NODE
        self.grow(size)
        inner = {**scope, name: Known(Name(actual), sort, 1 + size)}
        self.in_use.add(actual)
        value = (self.formula if quantifies else self.number)(body, inner)
        self.in_use.remove(actual)
        return Bind(head, actual, domain, value)

    def set(self, pieces: list[Part], scope: Scope, binder: str = "") -> Node:
        if len(pieces) > 1:
            return Op("union", tuple([self.piece(piece, scope) for piece in pieces]))
        [only] = pieces
        if binder in ("forall", "exists") and (only == "poly" or callee(only) == "poly"):
            degree = _count(only, arguments(only), 1) if callee(only) else []
            return Op("poly", tuple([self.number(each, scope) for each in degree]))
        if binder and kind(only) == "power" and parts(only)[0] == "R":
            return op("space", self.number(parts(only)[1], scope))
        return self.piece(only, scope)

    def piece(self, syntax: Part, scope: Scope) -> Node:
        match kind(syntax), parts(syntax):
            case "NAME", _ if syntax == "R":
                return REALS
            case "range", [low, high]:
                head = ".."
            case "interval", [left, low, high, right]:
                head = f"{left}{right}"
            case _:
                reason = "expected a set: an interval such as [0, 1), a range such as 0..9, or R"
                raise Malformed(reason, offset(syntax))
        ends = self.extended(low, scope), self.extended(high, scope)
        if ends[0] == INFINITY or ends[1] == MINUS_INFINITY:
            raise Malformed("this set is empty", offset(syntax))
        if (head[0], ends[0]) == ("[", MINUS_INFINITY) or (head[1], ends[1]) == ("]", INFINITY):
            raise Malformed("an infinite end is open, as in [0, inf)", offset(syntax))
        return Op(head, ends)

    def model(self, syntax: Part, scope: Scope) -> Node:
        name = callee(syntax)
        if name not in MODELS or name not in RESERVED:
            reason = "expected a model: kwise(...), kwise_bounded(...) or weighted_signs(...)"
            raise Malformed(reason, offset(syntax))
        if any(kind(each) == "keyword" and parts(each)[0] == "bias" for each in arguments(syntax)):
            name = "kwise_biased" if name == "kwise" else name
        given = _named(syntax, MODELS[name], {"p"}, positional=False)
        read = self.extended if name == "kwise_bounded" else self.number
        values = [
            (read if key == "n" else self.number)(given[key], scope)
            if key in given
            else op("/", 1, 2)
            for key in MODELS[name]
        ]
        return Op(name, tuple(values))

    def distribution(self, syntax: Part, scope: Scope) -> Node:
        if syntax in ("normal", "laplace"):
            return op("normal") if syntax == "normal" else op("exppower", 1)
        if kind(syntax) == "power":
            base, count = parts(syntax)
            return op(
                "copies", self.below(self.distribution, base, scope), self.number(count, scope)
            )
        if (name := callee(syntax)) in LAWS:
            given = _named(syntax, LAWS[name], set(), positional=True)
            return Op(name, tuple([self.number(given[key], scope) for key in LAWS[name]]))
        reason = "expected a distribution: exppower(g), normal, laplace, binom(n, p) or D^n"
        raise Malformed(reason, offset(syntax))

    def proof(self, syntax: Part) -> Step:
        self._begin("proof")
        return cast(Step, self.value(syntax))

    def value(self, syntax: Part) -> Value:
        if kind(syntax) == "NUMBERS":
            return [self.fraction(item, syntax) for item in str(syntax)[1:-1].split(",") if item]
        if kind(syntax) not in ("values", "step"):
            return self.number(syntax, {})
        self.depth += 1
        self.grow(1)
        result: Value
        if kind(syntax) == "values":
            result = [self.value(item) for item in parts(syntax)[1:-1]]
        else:
            rule, *written = parts(syntax)
            result = Step(str(rule), {})
            for key, content in map(parts, written):
                if key in result.fields:
                    raise Malformed(f"the field {shorten(str(key))} is given twice", offset(key))
                cites = key == "claim" and kind(content) == "NAME"
                result.fields[str(key)] = Name(str(content)) if cites else self.value(content)
        self.depth -= 1
        return result

    def fraction(self, item: str, place: Part) -> Number:
        item = item.strip()
        terms = [self.literal(term).value for term in item.removeprefix("-").split("/")]
        if 0 in terms[1:]:
            raise Malformed(f"{shorten(item)} in this list divides by zero", offset(place))
        self.grow(1)
        value = reduce(fmpq.__truediv__, terms)
        return Number(-value if item.startswith("-") else value)


def _count(name: Part, given: list[Part], wanted: int) -> list[Part]:
    if len(given) != wanted:
        reason = f"expected {wanted} argument{'s' * (wanted > 1)} here, but found {len(given)}"
        comma = "; a decimal is written with a point, as in 0.5" * (len(given) > wanted)
        raise Malformed(reason + comma, offset(name))
    return given


def _named(
    call: Part, keys: tuple[str, ...], optional: set[str], positional: bool
) -> dict[str, Part]:
    form = f"{callee(call)}({', '.join(f'{key} = ...' for key in keys)})"
    given: dict[str, Part] = {}
    for index, argument in enumerate(arguments(call)):
        if kind(argument) == "keyword":
            key, value = str(parts(argument)[0]), parts(argument)[1]
        elif positional and index < len(keys):
            key, value = keys[index], argument
        else:
            reason = f"expected a named argument, as in {form}; write 0.5 or 1_000, with no comma"
            raise Malformed(reason, offset(argument))
        if key not in keys or key in given:
            raise Malformed(f"expected each argument of {form} once", offset(argument))
        given[key] = value
    if missing := [key for key in keys if key not in given and key not in optional]:
        raise Malformed(f"{missing[0]} is missing from {form}", offset(call))
    return given


def _unknown(word: str, names: list[str]) -> str:
    from difflib import get_close_matches  # slow to import, and only errors need it

    if word in OTHER_SPELLINGS:
        return f"`{word}` is not defined here; write {OTHER_SPELLINGS[word]}"
    if word in RESERVED:
        forms = {"P": "P[event]", "E": "E[f(x), x ~ normal]"}
        example = forms.get(word, f"{word}(...)" if word in FUNCTIONS else "its place in a claim")
        return f"`{word}` is built in and is not a number; it needs {example}"
    close = get_close_matches(word[:50], names[:1000], n=1)
    advice = f"did you mean {close[0]}?" if close else "define it first, with let or forall"
    return f"`{shorten(word)}` is not defined; {advice}"
