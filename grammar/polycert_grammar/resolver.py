"""Statements to syntax trees: names are replaced, and every part is checked to be of its sort."""

from typing import cast

from polycert_grammar import domains
from polycert_grammar.errors import shorten
from polycert_grammar.expressions import literal, measured, number
from polycert_grammar.formulas import FORMS, formula
from polycert_grammar.limits import Limits
from polycert_grammar.scopes import Definitions, Function, Known, Reading, Scope
from polycert_grammar.syntax import Part, error, offset
from polycert_grammar.tree import Name, Node, Number, Step, Value, unshadowed


class Resolver:
    def __init__(self, limits: Limits, definitions: Definitions | None = None) -> None:
        self.definitions = definitions or Definitions({}, 0)
        self.reading = Reading("", limits, FORMS, 0)

    def _begin(self, place: str) -> Scope:
        self.reading = Reading(place, self.reading.limits, FORMS, self.reading.total)
        return Scope(self.reading, self.definitions, {})

    def claim(self, syntax: Part) -> tuple[Node, int | None]:
        """The formula, and the offset of its hole."""
        tree = formula(syntax, self._begin("claim"))
        if len(holes := self.reading.holes) > 1:
            raise error("a claim may have only one `?`", holes[1])
        return unshadowed(tree), offset(holes[0]) if holes else None

    def expression(self, syntax: Part, variables: tuple[str, ...]) -> Node:
        scope = self._begin("definition")._replace(variables={x: Known(Name(x)) for x in variables})
        self.reading.in_use.update(variables)
        return number(syntax, scope)

    def define(self, statement: Part) -> None:
        scope, (table, rank) = self._begin("definition"), self.definitions
        name, body = scope.new_name(statement.parts[1]), statement.parts[-1]
        if statement.kind == "let" and domains.is_law(body, scope):
            table[name] = rank, measured(body, scope, domains.law, "law")
        elif statement.kind == "let":
            table[name] = rank, measured(body, scope)
        else:
            parameters: dict[str, Known] = {}
            scope = scope._replace(variables=parameters)
            for word in map(scope.new_name, statement.parts[3].parts):
                parameters[word] = Known(Name(word), "parameter")
            number(body, scope)
            table[name] = rank, Function(list(parameters), body, rank)
        self.definitions = Definitions(table, rank + 1)

    def proof(self, syntax: Part) -> Step:
        return cast(Step, _value(syntax, self._begin("proof")))


def _value(syntax: Part, scope: Scope) -> Value:
    if syntax.kind == "NUMBERS":
        items = str(syntax)[1:-1].split(",")
        return [_fraction(item.strip(), syntax, scope.reading) for item in items if item]
    if syntax.kind not in ("values", "step"):
        return _statement(syntax, scope) if _is_formula(syntax) else number(syntax, scope)
    scope.reading.depth += 1
    scope.reading.grow(1)
    result: Value
    if syntax.kind == "values":
        result = [_value(item, scope) for item in syntax.parts[1:-1]]
    else:
        rule, *written = syntax.parts
        result = Step(str(rule), {})
        for each in written:
            key, content = each.parts
            if (field := str(key)) in result.fields:
                raise error(f"the field {shorten(field)} is given twice", key)
            cites = field == "claim" and content.kind == "NAME"
            result.fields[field] = Name(str(content)) if cites else _value(content, scope)
    scope.reading.depth -= 1
    return result


def _is_formula(syntax: Part) -> bool:
    inner = syntax.parts[1].kind if syntax.kind == "group" else ""
    return inner in ("quantifier", "negation", "conjunction", "disjunction", "chain")


def _statement(syntax: Part, scope: Scope) -> Node:
    """Its binders keep their names, which later steps use, whatever earlier fields have named."""
    scope.reading.in_use.clear()
    return formula(syntax, scope)


def _fraction(item: str, place: Part, reading: Reading) -> Number:
    above, _, below = item.removeprefix("-").partition("/")
    value = literal(above, reading).value
    if below:
        if (divisor := literal(below, reading).value) == 0:
            raise error(f"{shorten(item)} in this list divides by zero", place)
        value /= divisor
    reading.grow(1)
    return Number(-value if item.startswith("-") else value)
