"""A claim as a proposition of Coq. This is the one step that Coq cannot check.

`guarded` writes the conditions of definedness into the claim, and `proposition` prints the result.
Neither looks at a proof or computes a value. Both refuse every form that they do not know.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from polycert.coq.protocol import NotExported
from polycert_checker.forms import sets
from polycert_checker.formulas import quantities
from polycert_checker.messages import brief
from polycert_checker.numbers import patterns
from polycert_checker.numbers.functions import EVERYWHERE, TABLE
from polycert_grammar.tree import (
    RELATIONS,
    SETS,
    Bind,
    Name,
    Node,
    Number,
    Op,
    free_names,
    map_children,
    op,
    replace,
    unshadowed,
)

CONSTANTS = {"pi": "PI", "e": "exp 1"}
FUNCTIONS = {"abs": "Rabs", "log": "ln", "min": "Rmin", "max": "Rmax"} | {
    name: name
    for name in (
        *("sqrt", "exp", "log2", "floor", "ceil", "sgn", "factorial", "binomial"),
        *("sin", "cos", "tan", "asin", "acos", "atan", "sinh", "cosh", "tanh"),
    )
}
LONGEST_POWER = 5000  # the exponent of Coq's ^ is written in unary
# No name of these forms is a keyword, or is used by a statement. Coq calls hypotheses H.
PLAIN_NAME = re.compile(
    r"(?![RZ]$|H)[A-Za-z]\d*|alpha|beta|gamma|delta|eps|epsilon|eta|theta|mu|nu|rho|sigma|tau"
)
# Coq's levels of notation. A lower level binds tighter.
ATOM, CALL, POWER, SIGN, PRODUCT, SUM = 0, 10, 30, 35, 40, 50
RELATION, AND, OR, BINDER = 70, 80, 85, 200


class Text(NamedTuple):
    text: str
    level: int = ATOM

    def within(self, level: int) -> str:
        return self.text if self.level <= level else f"({self.text})"


def identifier(name: str) -> str:
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_]*", name):
        raise NotExported("a name has a character that is not exported")
    return name


def variable(name: str) -> str:
    """Any other name gets a prime, so that it can hide no word of Coq or of the library."""
    return identifier(name) + ("" if PLAIN_NAME.fullmatch(name) else "'")


def law(name: str) -> str:
    """The law of a model's variable. No variable has this name, as it has no prime."""
    return f"law_{identifier(name)}"


def term(tree: Node) -> str:
    """A real expression, in brackets unless it is a single word."""
    return _term(tree).within(ATOM)


def proposition(tree: Node) -> str:
    return _proposition(tree).text


def predicate(name: str, event: Node) -> str:
    """An event, as a function from the reals to the booleans."""
    return f"(fun {variable(name)} => {_event(event).text})"


def integer_numeral(tree: Node) -> int | None:
    match tree:
        case Number(value) if value.q == 1:
            return int(value.p)
        case Op("neg", (Number(value),)) if value.q == 1:
            return -int(value.p)
    return None


def _number(number: Number) -> Text:
    value = number.value
    if value.q == 1:
        return Text(str(value), ATOM if value >= 0 else SIGN)
    if re.fullmatch(r"[0-9]+(\.[0-9]+)?(e-?[0-9]+)?", number.spelling):
        return Text(number.spelling)
    return Text(f"{value.p} / {value.q}", PRODUCT)


def _call(function: str, *arguments: Node) -> Text:
    return Text(" ".join([function, *map(term, arguments)]), CALL)


def _power(base: Node, exponent: Node) -> Text:
    whole = integer_numeral(exponent)
    if whole is None or abs(whole) > LONGEST_POWER:
        return _call("exp", exponent) if base == Op("e") else _call("power", base, exponent)
    raised = f"{_term(base).within(ATOM)} ^ {abs(whole)}"
    return Text(raised, POWER) if whole >= 0 else Text(f"/ {raised}", SIGN)


def _added(part: Node) -> str:
    if isinstance(part, Op) and part.head == "neg":
        return f" - {_term(part.args[0]).within(PRODUCT)}"
    return f" + {_term(part).within(PRODUCT)}"


def _term(tree: Node) -> Text:
    match tree:
        case Number():
            return _number(tree)
        case Name(name):
            return Text(variable(name))
        case Op(head, ()) if head in CONSTANTS:
            return Text(CONSTANTS[head], CALL if " " in CONSTANTS[head] else ATOM)
        case Op("+", (first, *others)):
            return Text(_term(first).within(SUM) + "".join(map(_added, others)), SUM)
        case Op("*" | "/" as head, (first, *others)):
            factors = [_term(first).within(PRODUCT), *(_term(x).within(POWER) for x in others)]
            return Text(f" {head} ".join(factors), PRODUCT)
        case Op("neg", (inner,)):
            return Text(f"- {_term(inner).within(CALL)}", SIGN)
        case Op("^", (base, exponent)):
            return _power(base, exponent)
        case Op("%", (dividend, modulus)):
            return _call("remainder", dividend, modulus)
        case Op("min" | "max" as head, (first, second, *others)) if others:
            return _call(FUNCTIONS[head], first, op(head, second, *others))
        case Op(head, arguments) if head in FUNCTIONS:
            return _call(FUNCTIONS[head], *arguments)
        case Op("apply", (Name(name), point)):
            return _call(variable(name), point)
        case Op("sup" | "integral" as head, (Number(index),)):
            return Text(f"{head}_{index}")  # no variable has this name
        case Op("Pr", (Name(name), event)):
            return Text(f"Pr {law(name)} {predicate(name, event)}", CALL)
    raise _unknown(tree)


def _unknown(tree: Node) -> NotExported:
    return NotExported(f"there is no translation of {brief(tree, 120)}")


def membership(point: Node, domain: Node, is_integer: bool = False) -> Node:
    """A formula that says that the point is in a set of numbers. An empty `and` is true."""
    if not (isinstance(domain, Op) and domain.head in SETS):
        raise _unknown(domain)
    cases = []
    for piece in sets.pieces(domain):
        parts = [op("==", point, op("floor", point))] * (piece.integers and not is_integer)
        if piece.low is not None:
            parts.append(op("<" if piece.low_open else "<=", piece.low, point))
        if piece.high is not None:
            parts.append(op("<" if piece.high_open else "<=", point, piece.high))
        cases.append(parts[0] if len(parts) == 1 else op("and", *parts))
    return cases[0] if len(cases) == 1 else op("or", *cases)


def _event(tree: Node) -> Text:
    match tree:
        case Op("and" | "or" as head, ()):
            return Text("true" if head == "and" else "false")
        case Op("and" | "or" as head, parts):
            joint = " && " if head == "and" else " || "
            return Text(joint.join(_event(part).within(CALL) for part in parts), SUM)
        case Op("not", (inner,)):
            return Text(f"negb {_event(inner).within(ATOM)}", CALL)
        case Op("!=", sides):
            return _event(op("not", Op("==", sides)))
        case Op(head, (left, right)) if head in RELATIONS:
            sign = "=?" if head == "==" else f"{head}?"
            return Text(f"{_term(left).text} {sign} {_term(right).text}", RELATION)
    raise _unknown(tree)


def _quantified(head: str, binder: str, hypothesis: Text | None, body: Node) -> Text:
    if hypothesis is None:
        return Text(f"{head} {binder}, {proposition(body)}", BINDER)
    if head == "forall":
        return Text(f"forall {binder}, {hypothesis.within(OR)} ->\n{proposition(body)}", BINDER)
    rest = _proposition(body).within(AND)
    return Text(f"exists {binder}, {hypothesis.within(RELATION)} /\\\n{rest}", BINDER)


def interval_ends(domain: Node) -> tuple[Node, Node]:
    """The ends of the set of an integral."""
    if isinstance(domain, Op) and domain.head in SETS:
        match sets.pieces(domain):
            case [sets.Piece(low, high, integers=False)] if low is not None and high is not None:
                return low, high
    raise NotExported("an integral is exported only over one bounded interval")


def _meaning(quantity: Bind, name: Node) -> str:
    point = variable(quantity.variable)
    function = f"(fun {point} => {_term(quantity.body).text})"
    if quantity.head == "integral":
        return " ".join(
            ["is_integral", function, *map(term, (*interval_ends(quantity.domain), name))]
        )
    inside = proposition(membership(Name(quantity.variable), quantity.domain))
    return f"is_sup {function} (fun {point} => {inside}) {term(name)}"


def _with_quantities(comparison: Op) -> Text:
    """Each sup and integral is a real number, so the theorem also says that it is finite."""
    names, parts = [], []
    rest: Node = comparison
    for index, quantity in enumerate(named(comparison)):
        names.append(name := op(quantity.head, index + 1))
        parts.append(_meaning(quantity, name))
        rest = replace(rest, quantity, name)
    body = " /\\\n".join([*parts, proposition(rest)])
    return Text(f"exists {' '.join(map(term, names))},\n{body}", BINDER)


def named(tree: Node) -> list[Bind]:
    """The quantities that a comparison's theorem names, in its order."""
    return [each for each in dict.fromkeys(quantities(tree)) if each.head in ("sup", "integral")]


def suprema(tree: Node) -> list[Bind]:
    return [each for each in dict.fromkeys(quantities(tree)) if each.head == "sup"]


def _proposition(tree: Node) -> Text:
    match tree:
        case Op("and" | "or" as head, ()):
            return Text("True" if head == "and" else "False")
        case Op(head) if head in RELATIONS and named(tree):
            return _with_quantities(tree)
        case Op("and", (Op("<" | "<=" as a, (low, x)), Op("<" | "<=" as b, (y, high)))) if (
            x == y and not named(tree)
        ):
            return Text(f"{_term(low).text} {a} {_term(x).text} {b} {_term(high).text}", RELATION)
        case Op("and" | "meets" | "defined" | "or" as head, parts):
            joint = {"or": " \\/ ", "defined": " /\\\n"}.get(head, " /\\ ")
            joined = joint.join(_proposition(part).within(RELATION) for part in parts)
            return Text(joined, OR if head == "or" else AND)
        case Op("implies", (hypothesis, body)):
            return Text(f"{_proposition(hypothesis).within(OR)} ->\n{proposition(body)}", BINDER)
        case Op(head, (left, right)) if head in RELATIONS:
            sign = {"==": "=", "!=": "<>"}.get(head, head)
            return Text(f"{_term(left).text} {sign} {_term(right).text}", RELATION)
        case Op("kwise_defined", parameters):
            return _call("kwise_defined", *parameters)
        case Bind("forall" | "exists" as head, name, Op("kwise", parameters), body):
            if name in free_names(_without_events(body)):
                raise NotExported("an event is not defined by its form for each value of the sum")
            model = Text(f"{_call('kwise', *parameters).text} {law(name)}", CALL)
            return _quantified(head, law(name), model, _with_law(body, name))
        case Bind("forall" | "exists" as head, name, Op("poly", (degree,)), body):
            bounded = _call("polynomial", degree, Name(name))
            return _quantified(head, f"{variable(name)} : R -> R", bounded, body)
        case Bind("forall" | "exists" as head, name, domain, body):
            inside = membership(Name(name), domain)
            bounds = None if inside == Op("and") else _proposition(inside)
            return _quantified(head, f"{variable(name)} : R", bounds, body)
    raise _unknown(tree)


def plain_event(event: Node, name: str) -> Node:
    """The event with each `in` written as comparisons. The variable is a sum of bits."""
    match event:
        case Op("and" | "or" | "not" as head, parts):
            return op(head, *(plain_event(part, name) for part in parts))
        case Op("in", (point, domain)):
            return membership(point, domain, is_integer=point == Name(name))
    return event


def probability(tree: Op, name: str) -> Op:
    """A P[...] together with the variable of its model, as `term` needs it."""
    return op("Pr", Name(name), plain_event(tree.args[0], name))


def _without_events(tree: Node) -> Node:
    is_event = isinstance(tree, Op) and tree.head in ("P", "Pr")
    return Op("P") if is_event else map_children(tree, _without_events)


def _with_law(tree: Node, name: str) -> Node:
    if isinstance(tree, Bind):
        return Bind(tree.head, tree.variable, tree.domain, _with_law(tree.body, name))
    if not isinstance(tree, Op):
        return tree
    if (
        tree.head == "P"
        and len(tree.args) == 1
        and (name in free_names(tree) or not free_names(tree))
    ):
        return probability(tree, name)
    return op(tree.head, *(_with_law(part, name) for part in tree.args))


def _is_positive_numeral(tree: Node) -> bool:
    """Such as 3 or 2^53."""
    if isinstance(tree, Op) and tree.head == "^" and integer_numeral(tree.args[1]) is not None:
        tree = tree.args[0]
    return isinstance(tree, Number) and tree.value > 0


def _is_integer(tree: Node, least: int | None = None) -> Iterator[Node]:
    if (whole := integer_numeral(tree)) is None:
        yield op("==", tree, op("floor", tree))
    if least is not None and (whole is None or whole < least):
        yield op(">=", tree, least)


def _domain(tree: Op) -> Iterator[Node]:
    """The conditions of one operation, but for those that a numeral plainly meets."""
    match tree:
        case Op("kwise", parameters):
            yield Op("kwise_defined", parameters)
        case Op("%", (_, modulus)):
            yield from _is_integer(modulus, 1)
        case Op("poly" | "factorial", (count,)):  # the library has factorials of integers only
            yield from _is_integer(count, 0)
        case Op("binomial", (top, bottom)):
            yield from _is_integer(top, 0)
            yield from _is_integer(bottom)
        case Op("^", (base, _)) if _is_positive_numeral(base) or base == Op("e"):
            pass
        case Op("^", (base, exponent)) if (whole := integer_numeral(exponent)) is not None:
            if whole < 0:
                yield op("!=", base, 0)
        case Op("/" | "sqrt" | "log" | "log2", (*_, last)) if _is_positive_numeral(last):
            pass
        case Op(head, arguments) if head in TABLE and TABLE[head].domain != EVERYWHERE:
            condition = patterns.formula(TABLE[head].domain)
            yield patterns.filled(condition, arguments)


def _domains(tree: Node) -> list[Node]:
    """The conditions of an expression, a set or a comparison, from the inside out."""
    match tree:
        case Bind("sup", name, domain, body):
            return _domains(domain) + _over(name, domain, _domains(body))
        case Bind("integral", name, domain, body):
            ends = interval_ends(domain)
            ordered = op("<=" if domain == op("[]", *ends) else "<", *ends)
            return [*_domains(domain), ordered, *_over(name, domain, _domains(body))]
        case Bind():
            raise _unknown(tree)
        case Op(_, parts):
            return [*(each for part in parts for each in _domains(part)), *_domain(tree)]
    return []


def _over(name: str, domain: Node, conditions: list[Node]) -> list[Node]:
    """Conditions on a whole set. One without variables must simply hold."""
    closed = [each for each in conditions if not free_names(each)]
    varying = [each for each in conditions if free_names(each)]
    return closed + ([Bind("forall", name, domain, _both(varying))] if varying else [])


def _all_of(conditions: list[Node], formula: Node) -> Node:
    return op("defined", *dict.fromkeys(conditions), formula) if conditions else formula


def _both(conditions: list[Node]) -> Node:
    distinct = list(dict.fromkeys(conditions))
    return distinct[0] if len(distinct) == 1 else op("and", *distinct)


def _guard(formula: Node) -> tuple[list[Node], Node]:
    """The conditions that stand before a formula, and the formula with those at its witnesses."""
    match formula:
        case Op("and" | "or" as head, parts):
            guards = [_guard(part) for part in parts]
            conditions = [condition for own, _ in guards for condition in own]
            return conditions, op(head, *(part for _, part in guards))
        case Op("implies" | "meets" as head, (hypothesis, body)):
            (outer, hypothesis), (inner, body) = _guard(hypothesis), _guard(body)
            if head == "implies" and (varying := [each for each in inner if free_names(each)]):
                inner = [each for each in inner if not free_names(each)]
                inner.append(op("implies", hypothesis, _both(varying)))
            return outer + inner, op(head, hypothesis, body)
        case Bind("forall" | "exists" as head, name, domain, body):
            inner, body = _guard(body)
            if head == "exists":
                body = _all_of([each for each in inner if free_names(each)], body)
                inner = [each for each in inner if not free_names(each)]
            return _domains(domain) + _over(name, domain, inner), Bind(head, name, domain, body)
        case Op(head) if head in RELATIONS:
            return _domains(formula), formula
    raise _unknown(formula)


def guarded(claim: Node) -> Node:
    """A claim in normal form, as defined(CONDITION, ..., CLAIM) if it has any condition.

    A `forall` is defined on its whole set, and an `exists` at its witness.
    """
    return _all_of(*_guard(unshadowed(claim)))
